"""Checks of each contender's result, made on the very call that is then timed."""

import math
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from compare.arrays import Array, Floats
from compare.workload import Call, Contender

ROUNDOFF = 2.0**-24
"""The unit roundoff of f32."""


class CheckError(Exception):
    """A contender did not do the work that it is timed for."""


def check_output(
    contenders: Iterable[Contender],
    output: Array,
    expected: ArrayLike,
    bound: ArrayLike,
    initial: ArrayLike = math.nan,
) -> None:
    """Checks that each contender takes `output` from `initial` to within `bound` of `expected`."""
    for contender in contenders:
        output[...] = initial
        contender.call()
        right = np.count_nonzero(np.abs(np.subtract(output, expected)) <= np.asarray(bound))
        if right < output.size:
            raise CheckError(
                f"{contender.name} has {output.size - right} of {output.size} elements wrong"
            )


def check_updates(subject: Call, peer: Call, state: Mapping[str, Floats], tolerance: float) -> None:
    """Checks that from one starting point both calls change each array of `state` alike.

    The tolerance is relative to the norm of the peer's change, so doing nothing never passes.
    """
    before = {name: array.copy() for name, array in state.items()}
    peer()
    expected = {name: array.copy() for name, array in state.items()}
    for name, array in state.items():
        array[...] = before[name]
    subject()
    for name, array in state.items():
        change = np.linalg.norm(expected[name] - before[name])
        error = np.linalg.norm(array - expected[name])
        if not error < tolerance * change:
            raise CheckError(
                f"the peer moves {name} by {change:.3g}, and lanekit ends {error:.3g} from it"
            )
