"""What the commands and the Python API both refuse. It imports nothing, so `--help` is quick."""

MAX_TRIALS = 100_000
