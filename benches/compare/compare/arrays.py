"""Test data, placed alike in every run: alignment and page size both change timings."""

import math
import mmap
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Array = NDArray[Any]
Kind = type[Any]
"""The type of an `Array`'s elements."""
Shape = tuple[int, ...]
Scalar = TypeVar("Scalar", bound=np.generic)

DOTNET_OFFSET = 16


def generator() -> np.random.Generator:
    """A generator that starts from the same state every time."""
    return np.random.default_rng(1)


def zeros_of(kind: type[Scalar], shape: Shape) -> NDArray[Scalar]:
    """An array that starts on a page, in numpy's memory: huge pages, if it is large."""
    size = np.dtype(kind).itemsize * math.prod(shape)
    memory = np.zeros(size + mmap.PAGESIZE, np.uint8)
    return np.ndarray(shape, kind, memory.data, -memory.ctypes.data % mmap.PAGESIZE)


def zeros(shape: Shape) -> Floats:
    """Floats, placed like `zeros_of`."""
    return zeros_of(np.float32, shape)


def uniform_of(
    kind: type[Scalar], rng: np.random.Generator, shape: Shape, low: float, high: float
) -> NDArray[Scalar]:
    """Random values, placed like `zeros_of`."""
    array = zeros_of(kind, shape)
    array[...] = rng.uniform(low, high, shape)
    return array


def uniform(rng: np.random.Generator, shape: Shape, low: float, high: float) -> Floats:
    """Random floats, placed like `zeros_of`."""
    return uniform_of(np.float32, rng, shape, low, high)


def as_dotnet(values: Floats) -> Floats:
    """A copy placed as .NET hands arrays over: 16 bytes past a cache line, on ordinary pages."""
    memory = mmap.mmap(-1, DOTNET_OFFSET + values.nbytes, flags=mmap.MAP_PRIVATE)
    memory.madvise(mmap.MADV_NOHUGEPAGE)
    array: Floats = np.ndarray(values.shape, np.float32, memory, DOTNET_OFFSET)
    array[...] = values
    return array


def label(shape: Shape) -> str:
    """A shape as the report writes it."""
    return "x".join(map(str, shape))
