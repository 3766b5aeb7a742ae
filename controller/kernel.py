"""How every compiled function is made.

A kernel steps `LANES` independent robots or networks at once. Its innermost loop runs over lanes,
in float32 and without fast-math or library functions, so it vectorises and yet gives the same bits
on every machine. A bare `0.5` would widen the arithmetic to float64: write `f32(0.5)`.
"""

import ctypes
import gc
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numpy.typing import NDArray

from controller.kernel_cache import cache_folder

LANES = 64
CACHE_LINE_BYTES = 64
OBJECTS_A_COLLECTION = 100_000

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


def new_records(dtype: np.dtype[Any], *shape: int) -> Records:
    """Zeroed, and starting on a cache line, so that no vector straddles two."""
    memory = np.zeros(math.prod(shape) * dtype.itemsize + CACHE_LINE_BYTES, np.uint8)
    address = ctypes.addressof(ctypes.c_char.from_buffer(memory.data))  # `memory.ctypes` is slow
    return np.ndarray(shape, dtype, memory, -address % CACHE_LINE_BYTES)


def new_rows(*shape: int) -> Floats:
    """Zeros, with lanes as a further, last axis."""
    return new_records(np.dtype(f32), *shape, LANES)


def new_record(dtype: np.dtype[Any], **values: Any) -> Record:
    record = new_records(dtype, 1)[0]
    for name, value in values.items():
        record[name] = value
    return record


def copies(records: Record | Records, count: int) -> Records:
    """With the copy as a further, first axis."""
    copied = new_records(records.dtype, count, *records.shape)
    whole = np.frombuffer(records.tobytes(), np.uint8)  # numpy would go field by field
    copied.view(np.uint8).reshape(count, -1)[:] = whole
    return copied


class _FewerCollections(event.Listener):  # type: ignore[misc]
    """At its usual pace, Python's garbage collector takes a tenth of a compilation."""

    def __init__(self) -> None:
        self._thresholds: list[tuple[int, int, int]] = []  # compilations nest

    def on_start(self, _: object) -> None:
        self._thresholds.append(gc.get_threshold())
        gc.set_threshold(OBJECTS_A_COLLECTION)

    def on_end(self, _: object) -> None:
        gc.set_threshold(*self._thresholds.pop())


event.register("numba:compile", _FewerCollections())

# Kernels allocate nothing, so they need no reference counting (`_nrt`), which would dominate.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python may call. It releases the GIL and is cached on disk."""
    folder = cache_folder(Path(function.__code__.co_filename), numba.config.CACHE_DIR)
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder
    try:
        return cast(Function, numba.njit(cache=bool(folder), nogil=True, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = users_folder


def part(function: Function) -> Function:
    """Compile a function that only kernels call, into its callers."""
    return cast(Function, numba.extending.register_jitable(forceinline=True, **_OPTIONS)(function))


def selector(function: Function) -> Function:
    """A part that returns records in a tuple. A real call would return copies of them."""
    return cast(Function, numba.extending.register_jitable(inline="always", **_OPTIONS)(function))


@part
def clamp(value: f32, low: f32, high: f32) -> f32:
    return min(max(value, low), high)


def fill_lanes(count: int) -> Integers:
    """Indices [block, lane] for `count` jobs; the last one repeats in any spare lanes."""
    return np.minimum(np.arange(math.ceil(count / LANES) * LANES), count - 1).reshape(-1, LANES)
