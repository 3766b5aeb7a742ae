"""Cameras. Open one with `drivers.catalogue.open_camera`."""
