"""Measures a curve, and finds where it falls."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from compare.checks import CheckError
from compare.curves.extents import Curve
from compare.native import Libraries
from compare.timing import race
from compare.workload import Pace

TURN_SECONDS = 3e-3
SECONDS_PER_RUN = 0.5
ROTATIONS_PER_RUN = 2


class Point(NamedTuple):
    """The speed at one extent."""

    extent: int
    gflops: float


class Drop(NamedTuple):
    """Two neighbouring points, of which the second is slower."""

    before: Point
    after: Point

    @property
    def loss(self) -> float:
        return 1 - self.after.gflops / self.before.gflops


@dataclass(frozen=True)
class Speeds:
    """A measured curve."""

    curve: Curve
    points: Sequence[Point]

    def largest_drops(self, count: int) -> list[Drop]:
        drops = [Drop(a, b) for a, b in pairwise(self.points) if b.gflops < a.gflops]
        return sorted(drops, key=lambda drop: drop.loss, reverse=True)[:count]


def measure(libraries: Libraries, curve: Curve, runs: int) -> Speeds:
    """Races the points against each other, so that drift does not look like a cliff."""
    layers = curve.layers()
    with ExitStack() as stack:
        contenders = []
        for extent, layer in zip(curve.extents, layers, strict=True):
            try:
                contenders.append(stack.enter_context(curve.subject(libraries, layer)))
            except CheckError as error:
                raise CheckError(f"at {curve.axis} = {extent}, {error}") from error
        # The trip from Python is the same at every size, so it is timed once.
        contenders = [replace(each, overhead=contenders[0].overhead) for each in contenders]
        pace = Pace(TURN_SECONDS, SECONDS_PER_RUN * runs, ROTATIONS_PER_RUN * runs)
        times = race(contenders, pace)

    gflops = (layer.operations / time / 1e9 for layer, time in zip(layers, times, strict=True))
    return Speeds(curve, list(map(Point, curve.extents, gflops)))
