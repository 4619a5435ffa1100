"""Times the contenders of one row against each other.

A machine's speed drifts, so the contenders and their overheads take short turns in one rotation.
Disturbances only ever add time, so the minimum counts.
"""

import math
from collections.abc import Sequence
from time import perf_counter
from timeit import Timer

from compare.workload import Call, Contender

SAMPLE_SECONDS = 100e-6
"""Short calls are batched to this length, against which reading the clock costs nothing."""

TURN_SAMPLES = 40
TURN_SECONDS = 25e-3
"""A turn ends at either of these. Winning the last-level cache back takes dozens of calls."""

ROW_SECONDS = 1.0
ROW_ROTATIONS = 8
"""A row reaches both of these."""


class Stopwatch:
    """Keeps the least time of one call over many turns."""

    def __init__(self, call: Call) -> None:
        self.best = math.inf
        self._timer = Timer(call)
        self._batch = 1

    def take_turn(self) -> None:
        deadline = perf_counter() + TURN_SECONDS
        for _ in range(TURN_SAMPLES):
            seconds = self._timer.timeit(self._batch)
            self.best = min(self.best, seconds / self._batch)
            if seconds < SAMPLE_SECONDS:
                self._batch *= 2
            if perf_counter() > deadline:
                break


def race(contenders: Sequence[Contender]) -> list[float]:
    """Returns each contender's seconds per unit of work, net of its overhead."""
    watches = {
        call: Stopwatch(call)
        for contender in contenders
        for call in (contender.call, contender.overhead)
        if call
    }
    deadline = perf_counter() + ROW_SECONDS
    rotations = 0
    while rotations < ROW_ROTATIONS or perf_counter() < deadline:
        for watch in watches.values():
            watch.take_turn()
        rotations += 1

    def net(contender: Contender) -> float:
        overhead = watches[contender.overhead].best if contender.overhead else 0.0
        return (watches[contender.call].best - overhead) / contender.units

    return [net(contender) for contender in contenders]
