"""The command line and the public API: wires the other packages together and presents."""
