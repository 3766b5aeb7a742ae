"""What the simulator and the real robot share: description, retina, relays, recordings."""
