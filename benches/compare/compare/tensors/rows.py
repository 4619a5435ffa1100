"""The races that a work on tensors can enter. Each has `memcpy` as its limit."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np

from compare.arrays import Kind
from compare.native import Libraries
from compare.tensors.problem import Work
from compare.workload import BRISK, Contender, Group, Role, Row, Rule, Target


def with_floors(
    libraries: Libraries, title: str, floors: Mapping[str, tuple[Mapping[str, Work], float]]
) -> Group:
    """A group against the peers, from the works and the floor of each target, by its name."""
    targets = [
        Target(name, [against_peers(libraries, *work) for work in works.items()], Rule.EACH, floor)
        for name, (works, floor) in floors.items()
    ]
    return Group.of_targets(title, targets)


def against_peers(libraries: Libraries, label: str, work: Work, kind: Kind = np.float32) -> Row:
    return Row(label, partial(_against_peers, libraries, work, kind))


def against_f32(libraries: Libraries, label: str, work: Work, kind: Kind) -> Row:
    return Row(label, partial(_against_f32, libraries, work, kind), BRISK)


def brisk(row: Row) -> Row:
    return replace(row, pace=BRISK)


@contextmanager
def _against_peers(libraries: Libraries, work: Work, kind: Kind) -> Iterator[list[Contender]]:
    problem, unit = work.problem(kind), work.on_one_element()
    rivals = zip(work.rivals(problem), unit.rivals(unit.problem(kind)), strict=True)
    contenders = [
        problem.subject(libraries),
        *(Contender(name, Role.PEER, call, overhead) for (name, call), (_, overhead) in rivals),
    ]
    problem.check(contenders)
    yield [*contenders, problem.memcpy(libraries)]


@contextmanager
def _against_f32(libraries: Libraries, work: Work, kind: Kind) -> Iterator[list[Contender]]:
    narrow, wide = work.problem(kind), work.problem(np.float32)
    subject = narrow.subject(libraries)
    baseline = replace(wide.subject(libraries), name="f32", role=Role.PEER)
    narrow.check([subject])
    wide.check([baseline])
    yield [subject, baseline, narrow.memcpy(libraries)]
