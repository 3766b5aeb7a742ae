"""How every compiled function is made.

A kernel steps `LANES` independent robots or networks at once. Its innermost loop runs over lanes,
in float32 and without fast-math or library functions, so it vectorises and yet gives the same bits
on every machine. A bare `0.5` would widen the arithmetic to float64: write `f32(0.5)`.
"""

import hashlib
import math
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numpy.typing import NDArray

LANES = 64
CACHE_LINE_BYTES = 64

f32 = np.float32
ZERO, HALF, ONE = f32(0), f32(0.5), f32(1)
TINY = f32(1e-9)

Floats: TypeAlias = NDArray[np.float32]
Integers: TypeAlias = NDArray[np.int64]
Record: TypeAlias = Any  # one element of a structured array; kernels read its fields as attributes
Records: TypeAlias = NDArray[Any]

Function = TypeVar("Function", bound=Callable[..., Any])


def per_lane(*names: str, shape: tuple[int, ...] = ()) -> list[tuple[Any, ...]]:
    """Record fields with a value for each lane. Fixed offsets prove to the compiler that they
    do not overlap, which separate arrays cannot."""
    return [(name, f32, (*shape, LANES)) for name in names]


def new_records(dtype: np.dtype[Any], count: int) -> Records:
    """Zeroed, and starting on a cache line, so that no vector straddles two."""
    memory = np.zeros(count * dtype.itemsize + CACHE_LINE_BYTES, np.uint8)
    return np.ndarray(count, dtype, memory, -memory.ctypes.data % CACHE_LINE_BYTES)


def new_rows(*shape: int) -> Floats:
    """Zeros, with lanes as a further, last axis."""
    return new_records(np.dtype(f32), math.prod(shape) * LANES).reshape(*shape, LANES)


def new_record(dtype: np.dtype[Any], **values: Any) -> Record:
    record = new_records(dtype, 1)[0]
    for name, value in values.items():
        record[name] = value
    return record


def _cache_folder() -> str:
    """numba notices an edit only to a kernel's own file, so name the cache after all they use.

    Empty if it cannot be written: kernels are then compiled afresh by each process.
    """
    digest = hashlib.sha256()
    for package in ("controller", "robot", "sim"):
        for path in sorted((Path(__file__).parents[1] / package).rglob("*.py")):
            digest.update(path.read_bytes())
    root = numba.config.CACHE_DIR or platformdirs.user_cache_dir("trike")
    folder = Path(root, digest.hexdigest()[:16])
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return ""
    return str(folder)


_CACHE_FOLDER = _cache_folder()
# Kernels allocate nothing, so they need no reference counting (`_nrt`), which would dominate.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python may call. It releases the GIL and is cached on disk."""
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _CACHE_FOLDER
    try:
        compiled = numba.njit(cache=bool(_CACHE_FOLDER), nogil=True, **_OPTIONS)(function)
        return cast(Function, compiled)
    finally:
        numba.config.CACHE_DIR = users_folder


def part(function: Function) -> Function:
    """Compile a function that only kernels call, into its callers."""
    return cast(Function, numba.extending.register_jitable(forceinline=True, **_OPTIONS)(function))


@part
def clamp(value: f32, low: f32, high: f32) -> f32:
    return min(max(value, low), high)
