"""The web page of `record`, `deploy` and `virtual`.

static/ <-WebSocket-> server <-pipes-> link <- display <- snapshots
                  own process               -> helm    -> runtime
"""
