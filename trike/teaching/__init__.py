"""Teaching during a deployment.

keys, cockpit -> classroom <-pipes-> __main__ (own process) -> evolve.teaching
                     -> pilot.swap
"""
