"""Times lanekit beside its peers. Fails if a result is wrong or a floor is missed."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from compare import report
from compare.checks import CheckError
from compare.families import FAMILIES
from compare.native import Libraries
from compare.results import Results, Run, Time, Verdict, judge
from compare.sweep.command import sweep
from compare.timing import race
from compare.workload import Row

RELEASE = Path(__file__).parents[3] / "target/release/liblanekit.so"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benches/compare/run", description=__doc__)
    add = parser.add_argument
    either = parser.add_mutually_exclusive_group().add_argument
    either("--family", nargs="+", choices=FAMILIES, default=FAMILIES, help="default: all")
    either("--sweep", metavar="PLOT", type=Path, help="look for cliffs, and draw a .svg or .png")
    add("--rows", metavar="TEXT", default="", help="only rows or curves whose label contains this")
    add("--runs", metavar="N", type=int, default=3, help="times to measure each (default: 3)")
    add("--library", metavar="PATH", type=Path, default=RELEASE, help="default: the release build")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    if options.sweep and options.sweep.suffix not in (".svg", ".png"):
        parser.error(f"--sweep: {options.sweep} must end in .svg or .png")
    if options.sweep and not options.sweep.parent.is_dir():
        parser.error(f"--sweep: there is no directory {options.sweep.parent}")
    return options


def run_row(row: Row, libraries: Libraries) -> Run:
    """Prepares, checks and times a row, on data of its own."""
    try:
        with row.prepare() as contenders:
            times = zip(contenders, race(contenders), strict=True)
    except CheckError as error:
        sys.exit(f"compare: {row.label}: {error}{libraries.lanekit.refusal()}")
    return Run([Time(contender.name, contender.role, seconds) for contender, seconds in times])


def measure(rows: Sequence[Row], runs: int, libraries: Libraries) -> Results:
    """Goes through the rows once per run, so that one disturbance spoils one run of a row."""
    passes = [{row: run_row(row, libraries) for row in rows} for _ in range(runs)]
    return {row: [done[row] for done in passes] for row in rows}


def compare(libraries: Libraries, options: argparse.Namespace) -> None:
    selection = [
        (family, rows)
        for family in (FAMILIES[name](libraries) for name in options.family)
        if (rows := [row for row in family.rows if options.rows in row.label])
    ]
    if not selection:
        sys.exit(f"compare: no row's label contains {options.rows!r}")

    print(report.header(libraries, options.runs), flush=True)
    verdicts: list[Verdict] = []
    for family, rows in selection:
        results = measure(rows, options.runs, libraries)
        print(report.family_table(family, results), flush=True)
        verdicts += filter(None, (judge(target, results) for target in family.targets))
    if verdicts:
        print(report.summary(verdicts), flush=True)
    if any(verdict.missed for verdict in verdicts):
        sys.exit("compare: a floor is missed")


def main() -> None:
    options = parse_options()
    libraries = Libraries.load(options.library, Path(os.environ["CPUMATH_LIBRARY"]))
    if options.sweep:
        sweep(libraries, options.rows, options.runs, options.sweep)
    else:
        compare(libraries, options)


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(f"compare: {error}")
