"""The figures of a row, reduced over the runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Self

from compare.results import Run, median_ratio
from compare.workload import AnyRow, Role, Rule, Target


@dataclass(frozen=True)
class Line:
    """One row of the table."""

    label: str
    seconds: float
    peers: Mapping[str, float]
    """The seconds of each, the fastest first."""
    ratio: float
    shares: Mapping[str, float]
    """How much of its speed lanekit reaches, for the limit if there is one."""
    floors: Sequence[tuple[Target, bool]]
    """The targets that the row has to reach by itself, and whether it misses each."""
    error: float | None
    peer_error: float | None

    @classmethod
    def of(cls, row: AnyRow, runs: Sequence[Run], targets: Sequence[Target]) -> Self:
        def names(role: Role) -> list[str]:
            return [time.name for time in runs[0].times if time.role is role]

        def seconds(name: str) -> float:
            return median(run.fastest(name).seconds for run in runs)

        def error(name: str) -> float | None:
            errors = (run.fastest(name).error for run in runs)
            return max((error for error in errors if error is not None), default=None)

        subject, peers = names(Role.SUBJECT)[0], sorted(names(Role.PEER), key=seconds)
        own = (target for target in targets if target.rule is Rule.EACH and row in target.rows)
        return cls(
            label=row.label,
            seconds=seconds(subject),
            peers={name: seconds(name) for name in peers},
            ratio=median_ratio(runs),
            shares={name: median_ratio(runs, Role.LIMIT) for name in names(Role.LIMIT)},
            floors=[(target, median_ratio(runs, target.against) < target.floor) for target in own],
            error=error(subject),
            peer_error=error(peers[0]),
        )
