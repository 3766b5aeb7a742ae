"""What surfaces look like to the camera."""
