"""Puts another build of lanekit in the place of a group's peers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from compare.native import Lanekit
from compare.workload import AnyRow, Contender, Contest, Group, LongRow, Role, Row, each_and_mean

NAME = "baseline"

LEAST, LEAST_MEAN = 0.8, 0.93
"""The builds have their code and their arrays at different addresses, which alone moves a row."""


def load(path: Path) -> Lanekit:
    """Loads a copy with its own SONAME, or the MiniLM encoder would bind to the other build."""
    copy = Path(_folder().name, path.name)
    copy.write_bytes(path.read_bytes().replace(b"liblanekit.so.0\0", b"liblanekit.so.b\0"))
    return Lanekit(copy)


@cache
def _folder() -> TemporaryDirectory[str]:
    return TemporaryDirectory()


def against(group: Group, twin: Group) -> Group:
    """`twin` is the same group on the baseline. Rows that time the Python package drop out."""
    rows: list[AnyRow] = []
    for row, other in zip(group.rows, twin.rows, strict=True):
        if isinstance(row, Row) and isinstance(other, Row):
            rows.append(replace(row, prepare=partial(_prepare_both, row, other)))
        elif isinstance(row, LongRow) and isinstance(other, LongRow) and not row.through_package:
            both = _BothContests(row.contest, other.contest)
            rows.append(replace(row, contest=both, peer=f"{NAME} ({row.subject})"))
    targets = each_and_mean(group.title, rows, LEAST, LEAST_MEAN)
    return Group(group.title, rows, targets, against_itself=True)


@contextmanager
def _prepare_both(row: Row, other: Row) -> Iterator[list[Contender]]:
    with row.prepare() as ours, other.prepare() as theirs:
        peers = (replace(it, name=NAME, role=Role.PEER) for it in theirs if it.role is Role.SUBJECT)
        yield [*(it for it in ours if it.role is Role.SUBJECT), *peers]


@dataclass(frozen=True)
class _BothContests:
    """A `Contest` that runs on one build and then on the other."""

    ours: Contest
    theirs: Contest

    def __call__(self, subjects: Sequence[str], limit: int | None) -> dict[str, float]:
        ours, theirs = self.ours(subjects, limit), self.theirs(subjects, limit)
        return {**ours, **{f"{NAME} ({name})": theirs[name] for name in subjects}}
