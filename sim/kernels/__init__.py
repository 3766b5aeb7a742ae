"""One tick of the simulator, a phase to a file. `loop.py` joins them."""
