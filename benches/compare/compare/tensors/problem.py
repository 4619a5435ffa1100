"""One call on tensors: its arrays, what it must compute, and `memcpy` of as many bytes."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Protocol, Self

import numpy as np
from ml_dtypes import bfloat16
from numpy.typing import ArrayLike

from compare.arrays import Array, Doubles, Kind
from compare.checks import check_output
from compare.native import Libraries, pointer, tensor
from compare.workload import Call, Contender, Role

HALVES: dict[str, Kind] = {"f16": np.float16, "bf16": bfloat16}

BATCH_BYTES = 1 << 20
"""Shorter copies repeat in C up to this length, or the call from Python would hide them."""


class Output(NamedTuple):
    """An array that a call takes from `initial` to within `bound` of `expected`."""

    array: Array
    expected: ArrayLike
    bound: ArrayLike
    initial: ArrayLike = math.nan
    exact: ArrayLike | None = None

    @classmethod
    def rounded(cls, array: Array, exact: Doubles) -> Self:
        """The result of one IEEE operation in the working type."""
        return cls(array, exact.astype(_working_type(array)).astype(array.dtype), 0, exact=exact)

    @classmethod
    def within(
        cls, array: Array, expected: Doubles, roundoffs: Doubles, initial: ArrayLike = math.nan
    ) -> Self:
        """A result whose error is some roundoffs of the working type, and one of a 16-bit type."""
        bound = roundoffs * (float(np.finfo(_working_type(array)).eps) / 2)
        if array.itemsize == 2:
            least, epsilon = map(float, np.spacing(np.array([0, 1], array.dtype)))
            bound += np.maximum(epsilon * (np.abs(expected) + bound), least) / 2
        return cls(array, expected, bound, initial)


def _working_type(array: Array) -> Kind:
    return np.float64 if array.dtype == np.float64 else np.float32


@dataclass(frozen=True)
class Problem:
    """The entry point takes the inputs, the outputs and the scalars, in this order."""

    symbol: str
    inputs: Sequence[Array]
    outputs: Sequence[Output]
    scalars: Sequence[float]

    @property
    def arrays(self) -> list[Array]:
        return [*self.inputs, *(output.array for output in self.outputs)]

    def subject(self, libraries: Libraries) -> Contender:
        return libraries.subject(self.symbol, *map(tensor, self.arrays), *self.scalars)

    def check(self, contenders: Iterable[Contender]) -> None:
        for contender in contenders:
            for output in self.outputs:
                check_output([contender], *output)

    def memcpy(self, libraries: Libraries) -> Contender:
        """Reads and writes as many bytes in all as the arrays hold: from inputs to an output."""
        target = self.outputs[0].array
        left = sum(array.nbytes for array in self.arrays) // 2
        copies = []
        for source in self.inputs:
            if size := min(left, source.nbytes, target.nbytes):
                copies.append((pointer(target), pointer(source), size))
                left -= size

        repeat, batch = libraries.driver["repeat_memcpy"], max(1, BATCH_BYTES // target.nbytes)

        def copy(calls: int) -> None:
            for arguments in copies:
                repeat(calls, *arguments)

        return Contender("memcpy", Role.LIMIT, partial(copy, batch), partial(copy, 0), batch)


Rival = tuple[str, Call]
"""A peer's name, and one of its ways to solve a problem."""


class Work(Protocol):
    """An operation at one size and layout, in any type."""

    def problem(self, kind: Kind) -> Problem:
        """Builds the data, and the result in float64."""

    def rivals(self, problem: Problem) -> list[Rival]:
        """Prepares the peers, on the problem's own arrays."""

    def on_one_element(self) -> Self:
        """The same work with every extent 1, which shows what calling a peer costs."""
