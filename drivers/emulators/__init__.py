"""Devices in software, which the real drivers talk to. See `drivers.catalogue`."""
