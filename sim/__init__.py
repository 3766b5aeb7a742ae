"""Worlds, stages, the judge, looks and the virtual robot."""
