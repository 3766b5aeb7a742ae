"""The runtime: the clock loop, its pilots and the guardian of the relays."""
