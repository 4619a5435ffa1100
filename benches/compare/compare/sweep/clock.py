"""Times a case. The contenders take short turns, and each one's least time counts."""

import math
from time import perf_counter

from compare.sweep.case import Case, Loop

SAMPLE_SECONDS = 200e-6
"""Short calls are batched to this length, against which the trip from Python costs nothing."""

SAMPLES_PER_TURN = 3
"""The first wins the caches back from the other contender."""

SECONDS, TURNS = 0.01, 2
"""A race reaches both."""

CLOSE = 1.1
"""A greater ratio may be a disturbance, so both contenders then run for longer."""

LONGER = 8


class Stopwatch:
    def __init__(self, loop: Loop) -> None:
        self.best = math.inf
        self._loop, self._calls = loop, 1
        while (seconds := self._sample()) < SAMPLE_SECONDS:
            self._calls = math.ceil(self._calls * min(1.5 * SAMPLE_SECONDS / seconds, 16))

    def take_turn(self) -> None:
        for _ in range(SAMPLES_PER_TURN):
            self.best = min(self.best, self._sample() / self._calls)

    def _sample(self) -> float:
        start = perf_counter()
        self._loop(self._calls)
        return perf_counter() - start


def race(case: Case) -> tuple[float, float]:
    """The seconds of one call of lanekit, and of its peer."""
    ours, peer = watches = Stopwatch(case.ours), Stopwatch(case.peer)
    start, turns = perf_counter(), 0
    while True:
        for watch in watches:
            watch.take_turn()
        turns += 1
        factor = LONGER if ours.best > CLOSE * peer.best else 1
        if turns >= min(factor, 3) * TURNS and perf_counter() - start >= factor * SECONDS:
            return ours.best / case.calls, peer.best / case.calls
