"""Checks that two trainers have learnt the same."""

import numpy as np

from compare.arrays import Floats
from compare.checks import CheckError

SAME_STREAM = 0.01
"""Rounding moves a dot product across a slot of the sigmoid table now and then, which adds up to
0.0004 over two million words. Other draws from the same start end 0.17 or more away."""

COMMON_WORDS = 1000
OTHER_STREAM = 0.5
"""Other draws, shared negatives among them, give up to 0.4. No training gives 1, and CBOW on half
of the words 0.6 or more."""

OTHER_START = 0.5
"""Inference from another start gives up to 0.44, and in half as many passes 0.56 or more."""


def check_same_vectors(name: str, vectors: Floats, expected: Floats) -> None:
    """For trainers that start alike and make the same draws."""
    _check(f"the vectors of {name}", vectors, expected, SAME_STREAM)


def check_same_geometry(name: str, vectors: Floats, expected: Floats) -> None:
    """For trainers whose draws differ. A rotation of the vectors leaves their products alone."""

    def products(matrix: Floats) -> Floats:
        common = matrix[:COMMON_WORDS]
        centred: Floats = common - common.mean(axis=0)
        return centred @ centred.T

    _check(f"the inner products of {name}", products(vectors), products(expected), OTHER_STREAM)


def check_similar_rows(name: str, vectors: Floats, expected: Floats) -> None:
    """For inference with one model and other draws. What all rows share proves nothing."""
    mean = expected.mean(axis=0)
    _check(f"the vectors of {name}", vectors - mean, expected - mean, OTHER_START)


def _check(what: str, found: Floats, expected: Floats, bound: float) -> None:
    error = np.linalg.norm(found - expected) / np.linalg.norm(expected)
    if not error < bound:
        raise CheckError(f"{what} differ from the peer's by {error:.3g} of their norm")
