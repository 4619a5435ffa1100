"""Turns times into ratios, and ratios into verdicts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from statistics import geometric_mean, median
from typing import NamedTuple

from compare.workload import AnyRow, Role, Rule, Target


class Time(NamedTuple):
    """What one contender took, and its error if float64 judged it."""

    name: str
    role: Role
    seconds: float
    error: float | None = None


@dataclass(frozen=True)
class Run:
    """The times of one race on one row."""

    times: Sequence[Time]

    def fastest(self, name: str) -> Time:
        """Of the contenders with this name."""
        return min((time for time in self.times if time.name == name), key=attrgetter("seconds"))

    def ratio(self, role: Role) -> float:
        """The time of the fastest contender in this role, over lanekit's."""
        return self._least(role) / self._least(Role.SUBJECT)

    def _least(self, role: Role) -> float:
        return min(time.seconds for time in self.times if time.role is role)


Results = Mapping[AnyRow, Sequence[Run]]


def median_ratio(runs: Sequence[Run], role: Role = Role.PEER) -> float:
    """A row's ratio. Times are only ever divided by others of the same run."""
    return median(run.ratio(role) for run in runs)


@dataclass(frozen=True)
class Verdict:
    """How a target fared on those of its rows that were timed."""

    target: Target
    ratio: float
    rows_timed: int

    @property
    def complete(self) -> bool:
        return self.rows_timed == len(self.target.rows)

    @property
    def missed(self) -> bool:
        """Whether the floor is known to be missed. Part of a mean proves nothing."""
        decisive = self.complete or self.target.rule is Rule.EACH
        return decisive and self.ratio < self.target.floor


def judge(target: Target, results: Results) -> Verdict | None:
    """Judges a target on each row's median. None if none of its rows was timed."""
    ratios = [median_ratio(results[row], target.against) for row in target.rows if row in results]
    if not ratios:
        return None
    ratio = min(ratios) if target.rule is Rule.EACH else geometric_mean(ratios)
    return Verdict(target, ratio, len(ratios))


def rows_at_fault(target: Target, results: Results) -> list[AnyRow]:
    """The rows that make a target miss its floor. For a mean, that is all of them."""
    verdict = judge(target, results)
    if not verdict or not verdict.missed:
        return []
    if target.rule is Rule.GEOMETRIC_MEAN:
        return list(target.rows)
    timed = (row for row in target.rows if row in results)
    return [row for row in timed if median_ratio(results[row], target.against) < target.floor]
