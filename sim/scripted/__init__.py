"""Drivers that need no evolution: one that shows a stage can be done, and controls that must fail.

Each is a pilot for `Simulator.run_pilot`, and goes through the same relays and judge as a Netlist.
"""

from sim.scripted.controls import CONTROLS, Pilot
from sim.scripted.driver import WALL_FOLLOWERS, scripted_driver
from sim.scripted.navigator import navigator

__all__ = ["CONTROLS", "WALL_FOLLOWERS", "Pilot", "navigator", "scripted_driver"]
