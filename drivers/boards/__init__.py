"""Relay boards. Open one with `drivers.catalogue.open_board`."""
