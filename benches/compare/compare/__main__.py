"""Times lanekit beside its peers. Fails if a result is wrong or a floor is missed."""

import argparse
import os
import sys
from pathlib import Path

from compare import report
from compare.families import FAMILIES
from compare.measuring import Plan
from compare.native import Libraries
from compare.results import Verdict, judge
from compare.sweep.command import sweep
from compare.word2vec.quality import quality
from compare.workload import Survey

RELEASE = Path(__file__).parents[3] / "target/release/liblanekit.so"

LEAST_WORDS = 100_000
"""Fewer teach word2vec too little for its checks to tell from chance."""


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benches/compare/run", description=__doc__)
    add = parser.add_argument
    either = parser.add_mutually_exclusive_group().add_argument
    either("--family", nargs="+", choices=FAMILIES, default=FAMILIES, help="default: all")
    either("--sweep", metavar="PLOT", type=Path, help="look for cliffs, and draw a .svg or .png")
    either("--quality", action="store_true", help="score word2vec's vectors, with a seed per run")
    add("--rows", metavar="TEXT", default="", help="only rows or curves whose label contains this")
    add("--runs", metavar="N", type=int, default=3, help="times to measure each (default: 3)")
    add(
        "--library",
        metavar="PATH",
        type=Path,
        default=RELEASE,
        help="the C library; rows through gensim build their own (default: the release build)",
    )
    add("--words", metavar="N", type=int, help="a trial without verdicts: train on N words only")
    options = parser.parse_args()
    if options.words is not None and (options.sweep or options.quality):
        parser.error("--words goes with neither --sweep nor --quality")
    if options.words is not None and options.words < LEAST_WORDS:
        parser.error(f"--words must be at least {LEAST_WORDS}")
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    if options.sweep and options.sweep.suffix not in (".svg", ".png"):
        parser.error(f"--sweep: {options.sweep} must end in .svg or .png")
    if options.sweep and not options.sweep.parent.is_dir():
        parser.error(f"--sweep: there is no directory {options.sweep.parent}")
    return options


def compare(libraries: Libraries, options: argparse.Namespace) -> None:
    tables = [FAMILIES[name](libraries) for name in options.family]
    selection = [
        (table, chosen)
        for table in tables
        if (chosen := [label for label in table.labels if options.rows in label])
    ]
    if not selection:
        sys.exit(f"compare: no row's label contains {options.rows!r}")

    print(report.header(libraries, options.runs), flush=True)
    plan = Plan(libraries, options.runs, options.words)
    verdicts: list[Verdict] = []
    exceeded = False
    for table, chosen in selection:
        if options.words:
            table = table.trial(f"a trial on {options.words:,} words")
        if isinstance(table, Survey):
            figures = plan.survey(table, chosen)
            print(report.survey_table(table, figures), flush=True)
            exceeded |= any(table.exceeded(*figure) for figure in figures.items())
        else:
            results = plan.measure([row for row in table.rows if row.label in chosen])
            print(report.family_table(table, results), flush=True)
            verdicts += filter(None, (judge(target, results) for target in table.targets))
    if options.words:
        print("\nTraining was cut short by --words, so no floor or ceiling is judged.")
    if verdicts:
        print(report.summary(verdicts), flush=True)
    if exceeded or any(verdict.missed for verdict in verdicts):
        sys.exit("compare: a floor or a ceiling is missed")


def main() -> None:
    options = parse_options()
    libraries = Libraries.load(options.library, Path(os.environ["CPUMATH_LIBRARY"]))
    if options.sweep:
        sweep(libraries, options.rows, options.runs, options.sweep)
    elif options.quality:
        quality(libraries, options.rows, options.runs)
    else:
        compare(libraries, options)


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(f"compare: {error}")
