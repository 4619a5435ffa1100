"""The terms in which a family describes what to time and what to expect."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from enum import Enum, auto

Call = Callable[[], object]


class Role(Enum):
    """What a contender's time is used for."""

    SUBJECT = auto()
    """lanekit."""
    PEER = auto()
    """A rival, or lanekit's plain way to do the work. The fastest one sets the row's ratio."""
    LIMIT = auto()
    """What the hardware allows."""


@dataclass(frozen=True)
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


@dataclass(frozen=True)
class Row:
    """One workload."""

    label: str
    prepare: Callable[[], AbstractContextManager[Sequence[Contender]]]
    """Builds the data and checks each contender's result. The data lives as long as the context."""


class Rule(Enum):
    """How the ratios of several rows become one."""

    EACH = "each"
    GEOMETRIC_MEAN = "geometric mean"


@dataclass(frozen=True)
class Target:
    """The least ratio of another contender's time to lanekit's that some rows must reach."""

    name: str
    rows: Sequence[Row]
    rule: Rule
    floor: float
    against: Role = Role.PEER


@dataclass(frozen=True)
class Family:
    """The rows of one table, and the targets set on them."""

    title: str
    rows: Sequence[Row]
    targets: Sequence[Target]
