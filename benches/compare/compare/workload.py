"""The terms in which a group of rows says what to time and what to expect."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Self, TypeVar

Call = Callable[[], object]


class Role(Enum):
    """What a contender's time is used for."""

    SUBJECT = auto()
    """lanekit."""
    PEER = auto()
    """A rival, or lanekit's plain way to do the work. The fastest one sets the row's ratio."""
    LIMIT = auto()
    """What the hardware allows."""


@dataclass
class Contender:
    """One way to do a row's work. Of several with the same name, the fastest counts."""

    name: str
    role: Role
    call: Call
    overhead: Call | None = None
    """The same trip from Python with no work in it, whose time is subtracted.

    None if `call` runs a long loop in C.
    """
    units: float = 1
    """How many times one call does the row's work."""
    error: float | None = None
    """How far its result is from float64's. A check sets it."""


@dataclass(frozen=True)
class Pace:
    """A turn ends after `turn_seconds`. A race reaches both `seconds` and `rotations`."""

    turn_seconds: float
    seconds: float
    rotations: int
    cutoff: float = math.inf
    """A peer's way of working drops out if it takes this many times as long as its fastest way."""


ROW_PACE = Pace(turn_seconds=25e-3, seconds=1.0, rotations=8)

BRISK = Pace(turn_seconds=12e-3, seconds=0.25, rotations=4)
"""For a quick run, and for the groups that repeat some workloads in another function or type."""

LONG_CALLS = Pace(turn_seconds=25e-3, seconds=0.7, rotations=2, cutoff=1.5)
"""For the groups in which one call may take a second."""

THREADS = {1: "one thread", 2: "two threads"}
"""The counts for a row that is timed on each, as its label words them."""


@dataclass(frozen=True)
class Row:
    """One workload."""

    label: str
    prepare: Callable[[], AbstractContextManager[Sequence[Contender]]]
    """Builds the data and checks each contender's result. The data lives as long as the context."""
    pace: Pace = ROW_PACE


Contest = Callable[[Sequence[str], int | None], Mapping[str, float]]
"""Runs and checks the named subjects beside their peer. Returns seconds per word, by name.

The number, unless None, cuts the work short after that many words.
"""


@dataclass(frozen=True)
class LongRow:
    """A workload that is too long to repeat. Rows with the same contest share one call of it."""

    label: str
    contest: Contest
    subject: str
    peer: str
    through_package: bool = False
    """Whether it times the Python package, which carries a library of its own."""


AnyRow = Row | LongRow
SomeRow = TypeVar("SomeRow", bound=AnyRow)


class Rule(Enum):
    """How the ratios of several rows become one."""

    EACH = "each"
    GEOMETRIC_MEAN = "geometric mean"


@dataclass(frozen=True)
class Target:
    """The least ratio of another contender's time to lanekit's that some rows must reach.

    A floor guards against regressions on a Zen 3 with AVX2. It lies about a tenth under the figure
    in docs/performance-rows.md, and further where memory or a second core makes that figure vary.
    """

    name: str
    rows: Sequence[AnyRow]
    rule: Rule
    floor: float
    against: Role = Role.PEER


def each(prefix: str, floors: Mapping[SomeRow, float]) -> list[Target]:
    """A target for each row, named after it."""
    return [
        Target(f"{prefix}: {row.label}", [row], Rule.EACH, floor) for row, floor in floors.items()
    ]


def each_and_mean(name: str, rows: Sequence[AnyRow], least: float, mean: float) -> list[Target]:
    """For rows whose ratios lie far apart, where a floor under the lowest guards only that one."""
    return [Target(name, rows, Rule.EACH, least), Target(name, rows, Rule.GEOMETRIC_MEAN, mean)]


@dataclass(frozen=True)
class Group:
    """Rows that belong together, and the targets set on them."""

    title: str
    rows: Sequence[AnyRow]
    targets: Sequence[Target]
    against_itself: bool = False
    """Whether the peer is lanekit in another type, or on fewer threads."""

    @classmethod
    def of_targets(cls, title: str, targets: Sequence[Target]) -> Self:
        """A group in which each row has a target."""
        rows = dict.fromkeys(row for target in targets for row in target.rows)
        return cls(title, list(rows), targets)

    @property
    def labels(self) -> list[str]:
        return [row.label for row in self.rows]

    def trial(self, remark: str) -> Self:
        """The same rows, marked and without targets."""
        return replace(self, title=f"{self.title} ({remark})", targets=[])


@dataclass(frozen=True)
class Survey:
    """Figures of lanekit alone, and their ceilings."""

    title: str
    labels: Sequence[str]
    ceilings: Mapping[str, float]
    measure: Callable[[int | None], Mapping[str, float]]
    """Returns the figure for each label. The number is that of a `Contest`."""

    def exceeded(self, label: str, figure: float) -> bool:
        return figure > self.ceilings.get(label, math.inf)

    def trial(self, remark: str) -> Self:
        """The same figures, marked and without ceilings."""
        return replace(self, title=f"{self.title} ({remark})", ceilings={})


@dataclass(frozen=True)
class Finding:
    """A figure, and the bound that it has to keep."""

    label: str
    figure: float | None
    """None if the machine was never in the state that it is for."""
    runs: int
    ours: str = ""
    other: str = ""
    """With `ours`, the two measurements that the figure compares."""
    floor: float | None = None
    ceiling: float | None = None
    digits: int = 2

    @property
    def missed(self) -> bool:
        if self.figure is None:
            return False
        high_enough = self.floor is None or self.figure >= self.floor
        return not (high_enough and (self.ceiling is None or self.figure <= self.ceiling))


Part = Callable[[int, int | None], Sequence[Finding]]
"""Makes that many runs. The second number is that of a `Contest`."""


@dataclass(frozen=True)
class Study:
    """Work that is run in its own way, and whose runs give findings of several kinds."""

    title: str
    parts: Mapping[str, Part]
    judged: bool = True

    @property
    def labels(self) -> list[str]:
        return list(self.parts)

    def trial(self, remark: str) -> Self:
        """The same findings, marked and without bounds."""
        return replace(self, title=f"{self.title} ({remark})", judged=False)


AnyGroup = Group | Survey | Study
