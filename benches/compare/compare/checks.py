"""Checks of each contender's result, made on the very call that is then timed."""

import math
from collections.abc import Callable, Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from compare.arrays import Array, Doubles, Floats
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
    exact: ArrayLike | None = None,
) -> None:
    """Checks that each contender takes `output` from `initial` to within `bound` of `expected`.

    Notes its error too. `exact` is the result in float64, if `expected` is a rounding of that.
    """
    for contender in contenders:
        output[...] = initial
        contender.call()
        right = np.count_nonzero(np.abs(np.subtract(output, expected)) <= np.asarray(bound))
        if right < output.size:
            raise CheckError(
                f"{contender.name} has {output.size - right} of {output.size} elements wrong"
            )
        _note_error(contender, output, expected if exact is None else exact, initial)


def check_training(
    trials: Iterable[tuple[Contender, Call]],
    state: Mapping[str, Floats],
    model: Callable[[Mapping[str, Doubles]], None],
    tolerance: float,
) -> None:
    """Checks that each contender's call changes every array of `state` as `model` does a copy.

    The tolerance is relative to the norm of the change, so doing nothing never passes.
    """
    before = {name: array.copy() for name, array in state.items()}
    expected = {name: array.astype(np.float64) for name, array in state.items()}
    model(expected)
    for contender, call in trials:
        for name, array in state.items():
            array[...] = before[name]
        call()
        for name, array in state.items():
            change = np.linalg.norm(expected[name] - before[name])
            error = np.linalg.norm(array - expected[name])
            if not error < tolerance * change:
                raise CheckError(
                    f"{name} should move by {change:.3g}, and {contender.name} is {error:.3g} off"
                )
            _note_error(contender, array, expected[name], before[name])


def _note_error(contender: Contender, found: Array, exact: ArrayLike, initial: ArrayLike) -> None:
    """The norm of the error over that of the elements that change. The worst array counts."""
    exact = np.asarray(exact, np.float64)
    error = float(np.linalg.norm(found.astype(np.float64) - exact))
    relative = error and error / float(np.linalg.norm(exact[exact != np.asarray(initial)]))
    contender.error = max(contender.error or 0.0, relative)
