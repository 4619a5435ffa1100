"""What the cases of both trainers have in common.

A cost is a time divided by *units* of arithmetic, so that shapes can be compared. A unit is one
float of a vector that the algorithm must use. Finding a vector, and reading an item of the input,
take time whatever the vectors' length, so those count for some units too.
"""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from compare.native import Lanekit

VECTOR_UNITS = 16
"""What a vector counts for beyond its floats: one cache line."""

ITEM_UNITS = 64
"""What a word, an entry or an example counts for."""

MODEL_BYTES = 200e6
"""The most that a model may take, so that a case stays well below 1 GB with its checks."""


class DivergedError(Exception):
    """The trainer has refused a case as divergent, which is its right."""


@dataclass(frozen=True)
class Timing:
    """The best time of one job, whose result was right."""

    job: str
    seconds: float
    units: float
    items: float
    item: str
    """What `items` counts."""

    @property
    def cost(self) -> float:
        return self.seconds / self.units


class Case(Protocol):
    """Some options and a shape of data. Its `str` describes it."""

    def measure(self, lanekit: Lanekit, random: np.random.Generator) -> list[Timing]:
        """Makes the data, runs each job, and raises `CheckError` if a result is wrong."""
        ...


def zipf(random: np.random.Generator, kinds: int, count: int) -> np.typing.NDArray[np.int64]:
    """Numbers below `kinds`, whose frequencies fall about as one over their rank."""
    ranks = np.exp(random.uniform(0, math.log(kinds + 1), count)).astype(np.int64)
    return np.minimum(ranks, kinds) - 1
