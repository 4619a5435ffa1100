"""Measures the chosen rows of a group."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from statistics import median

from compare.checks import CheckError
from compare.native import SUBJECT, Libraries
from compare.results import Results, Run, Time, rows_at_fault
from compare.timing import race
from compare.workload import (
    BRISK,
    AnyRow,
    Contest,
    Finding,
    Group,
    LongRow,
    Pace,
    Role,
    Row,
    Study,
    Survey,
)


@contextmanager
def checked(label: str, libraries: Libraries) -> Iterator[None]:
    """Ends the program if a check fails, and says where."""
    try:
        yield
    except CheckError as error:
        sys.exit(f"compare: {label}: {error}{libraries.lanekit.refusal()}")


@dataclass(frozen=True)
class Plan:
    """How often to measure, and after how many words to cut training short, if at all."""

    libraries: Libraries
    runs: int
    words: int | None
    quick: bool
    """Whether to look once and briefly, and to make the runs only where that look misses a mark."""

    def measure(self, group: Group, labels: Sequence[str]) -> Results:
        """The runs of each of the group's rows that has one of the labels."""
        rows = [row for row in group.rows if row.label in labels]
        if not self.quick:
            return self._repeat(rows)
        results = {row: [run] for row, run in self._run_rows(rows, BRISK)}
        suspects = {row for target in group.targets for row in rows_at_fault(target, results)}
        results |= self._repeat([row for row in rows if row in suspects])
        return {row: results[row] for row in rows}

    def survey(self, survey: Survey, labels: Sequence[str]) -> dict[str, float]:
        """The median of the runs, for each label."""
        with checked(survey.title, self.libraries):
            runs = [survey.measure(self.words)]
            if not self.quick or any(survey.exceeded(label, runs[0][label]) for label in labels):
                runs += (survey.measure(self.words) for _ in range(self.runs - 1))
        return {label: median(run[label] for run in runs) for label in labels}

    def study(self, study: Study, labels: Sequence[str]) -> list[Finding]:
        """The findings of the parts with these labels."""
        findings: list[Finding] = []
        for label in labels:
            with checked(label, self.libraries):
                findings += study.parts[label](self.runs, self.words)
        return [it if study.judged else replace(it, floor=None, ceiling=None) for it in findings]

    def _repeat(self, rows: Sequence[AnyRow]) -> dict[AnyRow, list[Run]]:
        """Goes through the rows once per run, so that one disturbance spoils one run of a row."""
        passes = [dict(self._run_rows(rows, None)) for _ in range(self.runs)]
        return {row: [done[row] for done in passes] for row in rows}

    def _run_rows(self, rows: Sequence[AnyRow], pace: Pace | None) -> Iterator[tuple[AnyRow, Run]]:
        contests: dict[Contest, list[LongRow]] = defaultdict(list)
        for row in rows:
            if isinstance(row, LongRow):
                contests[row.contest].append(row)
            else:
                yield row, self._run_row(row, pace or row.pace)
        for contest, entered in contests.items():
            yield from self._run_contest(contest, entered)

    def _run_row(self, row: Row, pace: Pace) -> Run:
        """Prepares, checks and times a row, on data of its own."""
        with checked(row.label, self.libraries), row.prepare() as contenders:
            times = zip(contenders, race(contenders, pace), strict=True)
        return Run([Time(who.name, who.role, seconds, who.error) for who, seconds in times])

    def _run_contest(self, contest: Contest, rows: list[LongRow]) -> Iterator[tuple[AnyRow, Run]]:
        with checked(" and ".join(row.label for row in rows), self.libraries):
            seconds = contest([row.subject for row in rows], self.words)
        for row in rows:
            subject = Time(SUBJECT, Role.SUBJECT, seconds[row.subject])
            yield row, Run([subject, Time(row.peer, Role.PEER, seconds[row.peer])])
