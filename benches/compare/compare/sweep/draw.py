"""Draws extents, types and layouts."""

import math
from collections.abc import Sequence
from enum import StrEnum, auto
from typing import TypeVar

import numpy as np
from ml_dtypes import bfloat16

from compare import arrays
from compare.arrays import Array, Kind, Shape

Item = TypeVar("Item")

MOST_ELEMENTS = 1 << 21
"""Of one array. With its gaps and the check's copies in float64, a case stays under 1 GB."""

LONGEST = {1: MOST_ELEMENTS, 2: 1 << 15, 3: 1 << 11, 4: 1 << 8}
"""The greatest extent of a tensor with that many axes."""

NAMES: dict[Kind, str] = {
    np.float32: "f32",
    np.float64: "f64",
    np.float16: "f16",
    bfloat16: "bf16",
}


def chance(rng: np.random.Generator, probability: float) -> bool:
    return rng.random() < probability


def extent(rng: np.random.Generator, most: int) -> int:
    """From 1 to `most`, on a log scale."""
    return int((most + 1) ** rng.random())


class Layout(StrEnum):
    PLAIN = auto()
    TRANSPOSED = auto()
    PADDED = auto()
    REVERSED = auto()
    STEPPED = auto()


class Draw:
    """The random choices of one case. In half of the cases, every array is row-major."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self._plain = self.chance(1 / 2)
        self.notes: list[str] = []
        """How each array lies that is not row-major."""

    def chance(self, probability: float) -> bool:
        return chance(self.rng, probability)

    def one_of(self, items: Sequence[Item]) -> Item:
        return items[int(self.rng.integers(len(items)))]

    def extent(self, most: int) -> int:
        return extent(self.rng, most)

    def shape(self, ranks: Sequence[int] = (1, 2, 2, 3, 3, 4)) -> Shape:
        rank = self.one_of(ranks)
        while True:
            shape = tuple(self.extent(LONGEST[rank]) for _ in range(rank))
            if math.prod(shape) <= MOST_ELEMENTS:
                return shape

    def kind(self, *, doubles: bool = True) -> Kind:
        """A type of float, which is f32 half of the time."""
        others = [it for it in NAMES if it is not np.float32 and (doubles or it is not np.float64)]
        return np.float32 if self.chance(1 / 2) else self.one_of(others)

    def array(
        self,
        name: str,
        shape: Shape,
        kind: Kind = np.float32,
        values: tuple[float, float] = (-1, 1),
        layouts: Sequence[Layout] = tuple(Layout),
    ) -> Array:
        """Uniform values in one of the layouts. The alignment is whatever numpy gives."""
        layout = Layout.PLAIN if self._plain or not shape else self.one_of(layouts)
        array = self._empty(shape, kind, layout)
        low, high = values
        array[...] = self.rng.random(shape, np.float32) * (high - low) + low
        if not array.flags.c_contiguous:
            strides = ",".join(str(stride // array.itemsize) for stride in array.strides)
            self.notes.append(f"{name} {layout} ({strides})")
        return array

    def _empty(self, shape: Shape, kind: Kind, layout: Layout) -> Array:
        if layout is Layout.PLAIN:
            return np.zeros(shape, kind)
        if layout is Layout.TRANSPOSED:
            order = self.rng.permutation(len(shape))
            if np.all(np.diff(order) > 0):
                order = order[::-1]
            return np.zeros([shape[axis] for axis in order], kind).transpose(np.argsort(order))
        axis = len(shape) - 1 if layout is Layout.PADDED else int(self.rng.integers(len(shape)))
        extent, step = shape[axis], int(self.rng.integers(2, 4))
        stored, cut = {
            Layout.PADDED: (extent + self.extent(min(2 * extent, 64)), slice(extent)),
            Layout.REVERSED: (extent, slice(None, None, -1)),
            Layout.STEPPED: (extent * step, slice(None, None, step)),
        }[layout]
        whole = np.zeros(replaced(shape, axis, stored), kind)
        return whole[(*[slice(None)] * axis, cut)]


def replaced(shape: Shape, axis: int, extent: int) -> Shape:
    return (*shape[:axis], extent, *shape[axis + 1 :])


def describe(array: Array) -> str:
    """Such as "f32 3x4"."""
    return f"{NAMES[array.dtype.type]} {arrays.label(array.shape) or 'scalar'}"
