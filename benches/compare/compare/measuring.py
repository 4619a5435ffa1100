"""Measures the chosen rows of a group."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from statistics import median

from compare.checks import CheckError
from compare.native import SUBJECT, Libraries
from compare.results import Results, Run, Time
from compare.timing import race
from compare.workload import AnyRow, Contest, LongRow, Role, Row, Survey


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

    def measure(self, rows: Sequence[AnyRow]) -> Results:
        """Goes through the rows once per run, so that one disturbance spoils one run of a row."""
        passes = [dict(self._run_rows(rows)) for _ in range(self.runs)]
        return {row: [done[row] for done in passes] for row in rows}

    def survey(self, survey: Survey, labels: Sequence[str]) -> dict[str, float]:
        """The median of the runs, for each label."""
        with checked(survey.title, self.libraries):
            runs = [survey.measure(self.words) for _ in range(self.runs)]
        return {label: median(run[label] for run in runs) for label in labels}

    def _run_rows(self, rows: Sequence[AnyRow]) -> Iterator[tuple[AnyRow, Run]]:
        contests: dict[Contest, list[LongRow]] = defaultdict(list)
        for row in rows:
            if isinstance(row, LongRow):
                contests[row.contest].append(row)
            else:
                yield row, self._run_row(row)
        for contest, entered in contests.items():
            yield from self._run_contest(contest, entered)

    def _run_row(self, row: Row) -> Run:
        """Prepares, checks and times a row, on data of its own."""
        with checked(row.label, self.libraries), row.prepare() as contenders:
            times = zip(contenders, race(contenders, row.pace), strict=True)
        return Run([Time(who.name, who.role, seconds, who.error) for who, seconds in times])

    def _run_contest(self, contest: Contest, rows: list[LongRow]) -> Iterator[tuple[AnyRow, Run]]:
        with checked(" and ".join(row.label for row in rows), self.libraries):
            seconds = contest([row.subject for row in rows], self.words)
        for row in rows:
            subject = Time(SUBJECT, Role.SUBJECT, seconds[row.subject])
            yield row, Run([subject, Time(row.peer, Role.PEER, seconds[row.peer])])
