"""Checks that the command line leaves to its option parser."""

import os
from numbers import Integral

from controller.documents import BadInputError

PathLike = str | os.PathLike[str]


def require_count(name: str, value: int, least: int = 1, most: float = float("inf")) -> None:
    if not (isinstance(value, Integral) and least <= value <= most):
        limits = f"from {least} up" if most == float("inf") else f"from {least} to {most}"
        raise BadInputError(f"{name}: is {value!r}, but must be a whole number {limits}")
