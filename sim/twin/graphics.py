"""Finding MuJoCo, and an OpenGL that needs no screen."""

import ctypes.util
import importlib
import importlib.util
import os
import shlex
import sys
from typing import Any

from controller.documents import BadInputError

_LIBRARIES = {"egl": "EGL", "osmesa": "OSMesa"}
_ADD_GL = "sudo apt install libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri"


def require_mujoco() -> None:
    """Call it before importing the modules that use MuJoCo."""
    if importlib.util.find_spec("mujoco") is None:
        command = shlex.join([sys.executable, "-m", "pip", "install", "mujoco>=4.2"])
        raise BadInputError(f"the twin needs MuJoCo; add it with: {command}")


def open_gl_context(width: int, height: int) -> Any:
    """A new context, current on this thread."""
    # For pictures this small, Mesa's drawing threads cost more than they save.
    os.environ.setdefault("LP_NUM_THREADS", "0")
    try:
        context = importlib.import_module(_backend()).GLContext(width, height)
        context.make_current()
    except (ImportError, AttributeError, RuntimeError, OSError) as error:
        raise BadInputError(f"the twin cannot draw ({error}); add OpenGL with: {_ADD_GL}") from None
    return context


def _backend() -> str:
    if sys.platform != "linux" or os.environ.get("MUJOCO_GL"):
        return "mujoco"
    for name, library in _LIBRARIES.items():
        if ctypes.util.find_library(library):
            return f"mujoco.{name}"
    raise ImportError("neither EGL nor OSMesa is installed")
