"""Grow a controller stage by stage: for a small robot, or for a problem of your own.

The names in `__all__` are the public API. Each is imported on first use, so that the command starts
quickly.
"""

import importlib
from typing import TYPE_CHECKING

__all__ = [  # noqa: F405
    "BadInputError",
    "Controller",
    "Finished",
    "FitnessError",
    "Netlist",
    "Networks",
    "Problem",
    "Result",
    "Score",
    "Solution",
    "Stage",
    "Status",
    "Targets",
    "environment",
    "evaluate",
    "evolve",
    "load",
]

if TYPE_CHECKING:
    from trike.api.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'trike' has no attribute {name!r}")
        return getattr(importlib.import_module("trike.api.public"), name)

    def __dir__() -> list[str]:
        return __all__
