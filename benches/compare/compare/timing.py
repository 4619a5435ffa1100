"""Times the contenders of one row against each other.

A machine's speed drifts, so the contenders and their overheads take short turns in one rotation.
Disturbances only ever add time, so the minimum counts.
"""

import math
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from time import perf_counter
from timeit import Timer

from compare.workload import ROW_PACE, Call, Contender, Pace, Role

SAMPLE_SECONDS = 100e-6
"""Short calls are batched to this length, against which reading the clock costs nothing."""

TURN_SAMPLES = 40
"""The most in one turn. Winning the last-level cache back takes dozens of calls."""

SPIN_SECONDS = 1.0
"""The longest wait for another contender's threads to go to sleep."""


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

    def net(contender: Contender) -> float:
        overhead = watches[contender.overhead].best if contender.overhead else 0.0
        return (watches[contender.call].best - overhead) / contender.units

    def outrun(contender: Contender) -> bool:
        fastest = min(net(it) for it in contenders if it.name == contender.name)
        return contender.role is not Role.SUBJECT and net(contender) > pace.cutoff * fastest > 0

    deadline = perf_counter() + pace.seconds
    running, rotations = contenders, 0
    while rotations < pace.rotations or perf_counter() < deadline:
        for call in dict.fromkeys(call for it in running for call in (it.call, it.overhead)):
            if call:
                _wait_for_idle_threads()
                watches[call].take_turn(pace.turn_seconds)
        running = [it for it in running if not outrun(it)]
        rotations += 1

    return [net(contender) for contender in contenders]


def _wait_for_idle_threads() -> None:
    """A pool's workers spin after a call, and would take a core from the next contender."""
    deadline = perf_counter() + SPIN_SECONDS
    while _running_threads() > 1 and perf_counter() < deadline:
        pass


def _running_threads() -> int:
    running = 0
    for thread in os.listdir("/proc/self/task"):
        with suppress(FileNotFoundError, ProcessLookupError):
            status = Path(f"/proc/self/task/{thread}/stat").read_text()
            running += status.rpartition(") ")[2].startswith("R")
    return running
