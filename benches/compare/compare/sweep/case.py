"""One piece of work, as lanekit and its peer do it."""

from collections.abc import Callable, Sequence
from ctypes import byref
from dataclasses import dataclass
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np
from ml_dtypes import bfloat16
from numpy.typing import ArrayLike

from compare.arrays import Array, Doubles
from compare.checks import CheckError
from compare.native import SUBJECT, Libraries, tensor
from compare.sweep.draw import Draw

Loop = Callable[[int], Any]
"""Makes that many calls. If they are from Python, it returns the last one's result."""

ROUNDINGS = 256
"""How many roundings of the working type a result may be off by, beyond its own last one."""


@dataclass(frozen=True)
class Case:
    label: str
    ours: Loop
    peer: Loop
    calls: int = 1
    """How many calls one step of a loop makes."""


@dataclass(frozen=True)
class Caller:
    """The way to lanekit: its C library, or its Python package if there is one here."""

    libraries: Libraries
    package: ModuleType | None = None

    def from_c(self, symbol: str, *arguments: object, like: str = "") -> Loop:
        """A loop in C. An array is passed as an `LkTensor`. `like` has the same prototype."""
        repeat = self.libraries.driver[f"repeat_{like or symbol}"]
        entry = self.libraries.lanekit.address(symbol)
        passed = [byref(tensor(it)) if isinstance(it, np.ndarray) else it for it in arguments]
        # The descriptors hold only addresses, so the loop keeps the arrays.
        return lambda calls, _arrays=arguments: repeat(entry, calls, *passed)  # type: ignore[misc]

    def from_python(self, name: str, *arguments: object, **options: object) -> Loop:
        return in_python(getattr(self.package, name), *arguments, **options)

    def output(self, draw: Draw, name: str, like: Array | Doubles, kind: Any) -> Array | None:
        """An array for a result. From Python, half of the calls make their own."""
        if self.package and draw.chance(1 / 2):
            return None
        return draw.array(name, like.shape, kind)


Family = Callable[[Draw, Caller], Case]
"""Draws a case, and checks both of its results."""


def in_python(function: Callable[..., Any], *arguments: object, **options: object) -> Loop:
    call = partial(function, *arguments, **options)

    def loop(calls: int) -> Any:
        for _ in range(calls - 1):
            call()
        return call()

    return loop


@dataclass(frozen=True)
class Result:
    """What one output must become."""

    array: Array | None
    """None if the call makes its own."""
    exact: Doubles
    scale: ArrayLike
    """The magnitude of the terms of each element, to which its rounding errors are relative."""
    slack: ArrayLike = 0
    """What the method may be off by, apart from rounding."""

    def count_wrong(self, found: Array) -> int:
        working = np.finfo(np.float64 if found.dtype == np.float64 else np.float32)
        # numpy has no facts on bfloat16, which has the range of f32 and 8 bits.
        own = working if found.dtype == bfloat16 else np.finfo(found.dtype)
        epsilon = 2**-7 if found.dtype == bfloat16 else float(own.eps)
        bound = ROUNDINGS * float(working.eps) * np.asarray(self.scale) + self.slack
        bound = bound + epsilon * np.abs(self.exact) + float(own.smallest_subnormal)
        errors = np.abs(found.astype(np.float64) - self.exact)
        return int(errors.size - np.count_nonzero(errors <= bound))


def checked(draw: Draw, label: str, ours: Loop, peer: Loop, results: Sequence[Result]) -> Case:
    """The case, if one call of each contender gives the results from the same start."""
    given = [(it.array, it.array.copy()) for it in results if it.array is not None]
    label = "; ".join([label, *draw.notes])
    for name, loop in (SUBJECT, ours), ("the peer", peer):
        for array, start in given:
            array[...] = start
        returned = loop(1)
        made = returned if isinstance(returned, tuple) else [returned] * len(results)
        for result, own in zip(results, made, strict=True):
            found = np.asarray(own) if result.array is None else result.array
            if found.shape != result.exact.shape or result.count_wrong(found):
                raise CheckError(f"{label}: {name} gives a wrong result")
    return Case(label, ours, peer)


def wide(array: Array) -> Doubles:
    return array.astype(np.float64)


def working(array: Array) -> Array:
    """As a user of numpy computes in 16 bits: in f32, which is both faster and right."""
    return array.astype(np.float32) if array.itemsize == 2 else array


def in_numpy(formula: Callable[..., Array], inputs: Sequence[Array], out: Array | None) -> Loop:
    """The peer for a formula whose last step takes `out`."""
    if inputs[0].itemsize > 2:
        return in_python(formula, *inputs, out=out)

    def by_way_of_f32() -> Array:
        result = formula(*map(working, inputs), out=None)
        if out is None:
            return result.astype(inputs[0].dtype)
        out[...] = result
        return out

    return in_python(by_way_of_f32)
