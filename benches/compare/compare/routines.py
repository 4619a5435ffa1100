"""One of ML.NET's vector routines as a row: its operands, its check and its two contenders."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from ctypes import Structure, byref, c_float, c_int, c_void_p
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from compare import arrays
from compare.arrays import Doubles
from compare.checks import CheckError, check_output
from compare.native import SUBJECT, Libraries, Library, pointer
from compare.workload import Contender, Role, Row

FACTOR = 0.75
CONSTANT = 0.25

LINE = 16
"""The floats of a cache line."""

CHUNK_ELEMENTS = 1 << 18
"""About the number of elements that one timed call goes through."""

TOLERANCE = 1e-4
"""Relative to the result, or to 1 if that is more. Operands lie between -1 and 1."""


class Job(Structure):
    """`Job` of routines.c."""

    _fields_ = (
        ("factors", c_float * 2),
        ("constant", c_float),
        *((name, c_int) for name in ("count", "rows", "columns", "stride")),
        *((name, c_void_p) for name in ("idx", "mat", "x", "y", "dst", "w", "result")),
    )


@dataclass(frozen=True)
class Operands:
    """The arrays of a job before a call. Those that the routine does not take are empty."""

    idx: NDArray[np.int32]
    mat: Doubles
    x: Doubles
    y: Doubles
    dst: Doubles
    w: Doubles
    result: Doubles


Formula = Callable[[Operands], Mapping[str, ArrayLike]]
"""The new content of each array that the first call changes."""


@dataclass(frozen=True)
class Work:
    """A routine at one size."""

    routine: str
    formula: Formula
    lengths: Mapping[str, int]
    """Of the float arrays, by their names in `Operands`."""
    count: int = 0
    slots: int = 0
    """If not 0, there are `count` rising indices below this number."""
    matrix: Mapping[str, int] = field(default_factory=dict)
    """`rows`, `columns` and `stride`, for a routine that takes them."""
    factors: tuple[float, float] = (FACTOR, -FACTOR)


def row(libraries: Libraries, work: Work, size: str) -> Row:
    return Row(f"{work.routine}, {size}", partial(prepare, libraries, work))


def shrink(values: Doubles) -> Doubles:
    """The weights that SDCA derives from its sums."""
    return np.sign(values) * np.maximum(np.abs(values) - CONSTANT, 0)


def lay_out(lengths: Mapping[str, int]) -> dict[str, slice]:
    """Puts the arrays one after another as .NET's heap does, a whole number of lines apart."""
    places, start = {}, 0
    for name in ("mat", "x", "y", "dst", "w", "result"):
        length = lengths.get(name, 0)
        places[name] = slice(start, start + length)
        start += length + -length % LINE
    return places


class Workspace:
    """A routine's operands in one heap, and what a first call must make of them."""

    def __init__(self, libraries: Libraries, work: Work) -> None:
        rng, self._count = arrays.generator(), work.count
        places = lay_out({**work.lengths, "result": 1})
        self._initial = arrays.uniform(rng, (places["result"].stop,), -1, 1)
        self.heap = arrays.as_dotnet(self._initial)
        chosen = np.sort(rng.permutation(work.slots)[: work.count]).astype(np.int32)
        idx = arrays.as_dotnet(chosen.view(np.float32)).view(np.int32)
        pointers = {name: pointer(self.heap[place]) for name, place in places.items()}
        job = Job(work.factors, CONSTANT, work.count, idx=pointer(idx), **work.matrix, **pointers)
        job.arrays = idx, self.heap  # The fields hold only addresses.

        self._expected = expected = self._initial.astype(np.float64)
        before = Operands(idx, **{name: expected[place].copy() for name, place in places.items()})
        for name, values in work.formula(before).items():
            expected[places[name]] = values

        repeat = libraries.driver.function(f"repeat_{work.routine}", like="repeat")
        self.loops = [
            partial(repeat, byref(job), library.address(work.routine))
            for library in (libraries.lanekit, Library(libraries.cpumath))
        ]
        """lanekit's and Microsoft's. Each takes the number of calls."""

    def checked(self) -> list[Contender]:
        """One call of each library."""
        sides = zip((SUBJECT, "ML.NET"), (Role.SUBJECT, Role.PEER), self.loops, strict=True)
        once = [Contender(name, role, partial(it, 1), partial(it, 0)) for name, role, it in sides]
        bound = TOLERANCE * np.maximum(np.abs(self._expected), 1)
        check_output(once[:1], self.heap, self._expected, bound, self._initial)
        # The heap ends in the scalar result. Where the terms of a long sum cancel, Microsoft's
        # rounding errors follow the partial sums, which are about the root of the terms' number.
        bound[-1] = max(bound[-1], TOLERANCE * self._count**0.5)
        check_output(once[1:], self.heap, self._expected, bound, self._initial)
        return once


@contextmanager
def prepare(libraries: Libraries, work: Work) -> Iterator[list[Contender]]:
    space = Workspace(libraries, work)
    calls = 2 * (1 + CHUNK_ELEMENTS // (2 * work.lengths.get("mat", work.count)))
    yield [
        replace(once, call=partial(loop, calls), units=calls)
        for once, loop in zip(space.checked(), space.loops, strict=True)
    ]

    sizes = np.abs(space.heap[space.heap != 0])
    if not np.all(np.isfinite(sizes) & (sizes >= np.finfo(np.float32).smallest_normal)):
        raise CheckError("the repeated calls drifted out of the normal numbers")
