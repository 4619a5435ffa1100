"""Times the contenders of one row against each other.

A machine's speed drifts, so the contenders and their overheads take short turns in one rotation.
Disturbances only ever add time, so the minimum counts.
"""

import math
from collections.abc import Sequence
from time import perf_counter
from timeit import Timer

from compare.workload import ROW_PACE, Call, Contender, Pace

SAMPLE_SECONDS = 100e-6
"""Short calls are batched to this length, against which reading the clock costs nothing."""

TURN_SAMPLES = 40
"""The most in one turn. Winning the last-level cache back takes dozens of calls."""


class Stopwatch:
    """Keeps the least time of one call over many turns."""

    def __init__(self, call: Call) -> None:
        self.best = math.inf
        self._timer = Timer(call)
        self._batch = 1

    def take_turn(self, turn_seconds: float) -> None:
        deadline = perf_counter() + turn_seconds
        for _ in range(TURN_SAMPLES):
            seconds = self._timer.timeit(self._batch)
            self.best = min(self.best, seconds / self._batch)
            if seconds < SAMPLE_SECONDS:
                self._batch *= 2
            if perf_counter() > deadline:
                break


def race(contenders: Sequence[Contender], pace: Pace = ROW_PACE) -> list[float]:
    """Returns each contender's seconds per unit of work, net of its overhead."""
    watches = {
        call: Stopwatch(call)
        for contender in contenders
        for call in (contender.call, contender.overhead)
        if call
    }
    deadline = perf_counter() + pace.seconds
    rotations = 0
    while rotations < pace.rotations or perf_counter() < deadline:
        for watch in watches.values():
            watch.take_turn(pace.turn_seconds)
        rotations += 1

    def net(contender: Contender) -> float:
        overhead = watches[contender.overhead].best if contender.overhead else 0.0
        return (watches[contender.call].best - overhead) / contender.units

    return [net(contender) for contender in contenders]
