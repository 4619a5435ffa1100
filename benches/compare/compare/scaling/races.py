"""Runs a job in rounds, and turns the runs into findings. A ratio is taken within one round."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import median
from typing import NamedTuple

from compare.native import Lanekit
from compare.report import duration
from compare.scaling import earlier
from compare.scaling.cores import Cores, Distance, busy_programs
from compare.scaling.job import Job, Outcome, Runner
from compare.workload import Finding

MOST_SERIAL_SHARE = 0.05
MOST_ADDED_LOSS = 0.002
MOST_SLOWDOWN = 1.25
"""For more workers than there are cores to run them."""


class Pair(NamedTuple):
    """A run, and the one of the same round that it is compared with."""

    ours: Outcome
    other: Outcome
    distance: Distance | None = None
    """That of the cores, if it was the same before our run and after it."""


class Sampler:
    """Makes runs on two workers, and tries to get as many on near cores as on far ones."""

    def __init__(self, cores: Cores, run: Callable[[], Outcome]) -> None:
        self._cores, self._run = cores, run
        self._counts: Counter[Distance | None] = Counter()
        self._patience = 0.0

    def __call__(self) -> tuple[Outcome, Distance | None]:
        rarer = min(Distance, key=self._counts.__getitem__)
        before = self._cores.wait_for(rarer, self._patience)
        outcome = self._run()
        distance = before if self._cores.distance() is before else None
        self._counts[distance] += 1
        self._patience = min(max(outcome.seconds / 2, 0.1), 1)
        return outcome, distance


def against_release(
    job: Job, run: Runner, lanekit: Lanekit, cores: Cores, runs: int
) -> Iterator[Finding]:
    """A round has the release on one worker, and this build on one and twice on two."""
    two_workers = Sampler(cores, partial(run, lanekit, 2))
    ones, twos = [], []
    for _ in range(runs * job.rounds):
        early = two_workers()
        old, one = run(earlier.release(), 1), run(lanekit, 1)
        ones.append(Pair(one, old))
        twos += [Pair(two, old, distance) for two, distance in (early, two_workers())]

    one_floor, two_floor = job.floors
    yield speed(f"{job.label}, one worker", ones, earlier.RELEASE, one_floor)
    yield from speeds_by_distance(f"{job.label}, two workers", twos, earlier.RELEASE, two_floor)
    yield _distinct_results(job, [pair.ours for pair in ones + twos])
    if job.trains:
        # A disturbance only ever keeps the second worker from running.
        share = min(pair.ours.serial_share for pair in twos)
        label = f"{job.label}, serial share"
        yield Finding(label, share, len(twos), ceiling=MOST_SERIAL_SHARE, digits=3)
    if twos[0].ours.loss is not None:
        yield added_loss(
            job.label, [Pair(twos[0].ours, run(earlier.sequential(), 1))], "sequential"
        )


def against_one_core(
    label: str, run: Runner, lanekit: Lanekit, cores: Cores, rounds: int
) -> Iterator[Finding]:
    """What a second core adds to some work."""
    two_cores, pairs = Sampler(cores, partial(run, lanekit, 2)), []
    for _ in range(rounds):
        two, distance = two_cores()
        pairs.append(Pair(two, run(lanekit, 1), distance))
    return speeds_by_distance(f"{label}, two cores", pairs, "one core", None)


def crowded(job: Job, run: Runner, lanekit: Lanekit, _: Cores, runs: int) -> Iterator[Finding]:
    """Too many workers for two cores, and then too many programs."""

    def pairs(ours: int, other: int) -> list[Pair]:
        return [Pair(run(lanekit, ours), run(lanekit, other)) for _ in range(runs * job.rounds)]

    many = pairs(8, 2)
    with busy_programs(2):
        busy = pairs(2, 1)
    yield _slowdown(f"{job.label}, eight workers", many, "two workers")
    yield _slowdown(f"{job.label}, two workers beside two busy programs", busy, "one worker")
    yield _distinct_results(
        job, [outcome for pair in many + busy for outcome in (pair.ours, pair.other)]
    )


def speeds_by_distance(
    label: str, pairs: Sequence[Pair], other: str, floor: float | None
) -> Iterator[Finding]:
    """The last finding includes the runs during which the cores were moved."""
    for distance in Distance:
        own = [pair for pair in pairs if pair.distance is distance]
        yield speed(f"{label}, {distance.value}", own, other, floor)
    yield speed(f"{label}, all runs", pairs, other, floor)


def speed(label: str, pairs: Sequence[Pair], other: str, floor: float | None) -> Finding:
    """The median of the other side's time over ours."""
    if not pairs:
        return Finding(label, None, 0, floor=floor)
    ratio = median(pair.other.seconds / pair.ours.seconds for pair in pairs)
    return Finding(label, ratio, len(pairs), *_times(pairs, other), floor=floor)


def _slowdown(label: str, pairs: Sequence[Pair], other: str) -> Finding:
    ratio = median(pair.ours.seconds / pair.other.seconds for pair in pairs)
    return Finding(label, ratio, len(pairs), *_times(pairs, other), ceiling=MOST_SLOWDOWN)


def _times(pairs: Sequence[Pair], other: str) -> tuple[str, str]:
    ours, theirs = median(it.ours.seconds for it in pairs), median(it.other.seconds for it in pairs)
    return duration(ours), f"{other} {duration(theirs)}"


def _distinct_results(job: Job, outcomes: Sequence[Outcome]) -> Finding:
    count = len({outcome.digest for outcome in outcomes})
    return Finding(f"{job.label}, distinct results", count, len(outcomes), ceiling=1, digits=0)


def added_loss(label: str, pairs: Sequence[Pair], other: str) -> Finding:
    """How far our highest log-loss lies above the other side's lowest."""
    ours = max(it.ours.loss for it in pairs if it.ours.loss is not None)
    theirs = min(it.other.loss for it in pairs if it.other.loss is not None)
    label, cells = f"{label}, added log-loss", (f"{ours:.4f}", f"{other} {theirs:.4f}")
    return Finding(label, ours - theirs, len(pairs), *cells, ceiling=MOST_ADDED_LOSS, digits=4)
