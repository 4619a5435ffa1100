"""Times lanekit beside its peers. Fails if a result is wrong or a floor is missed."""

import argparse
import os
import sys
from collections.abc import Mapping
from pathlib import Path

from compare import chart, report
from compare.families import FAMILIES
from compare.figures import Block
from compare.measuring import Plan
from compare.native import ROOT, Libraries
from compare.results import Verdict, judge
from compare.sweep.command import sweep
from compare.word2vec.quality import quality
from compare.workload import Survey

RELEASE = ROOT / "target/release/liblanekit.so"
OUTPUT = ROOT / "target/compare"

GROUPS = [name for family in FAMILIES.values() for name in family.groups]

LEAST_WORDS = 100_000
"""Fewer teach word2vec too little for its checks to tell from chance."""


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benches/compare/run", description=__doc__)
    add = parser.add_argument
    either = parser.add_mutually_exclusive_group().add_argument
    either("--family", nargs="+", choices=FAMILIES, default=FAMILIES, help="default: all")
    either("--group", nargs="+", choices=GROUPS, default=GROUPS, metavar="NAME", help="%(choices)s")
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
    add(
        "--output",
        metavar="FOLDER",
        type=Path,
        default=OUTPUT,
        help="for report.md and chart.svg (default: target/compare)",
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
    groups = [
        (family.title, make(libraries))
        for family in (family for name, family in FAMILIES.items() if name in options.family)
        for name, make in family.groups.items()
        if name in options.group
    ]
    selection = [
        (family, group, chosen)
        for family, group in groups
        if (chosen := [label for label in group.labels if options.rows in label])
    ]
    if not selection:
        sys.exit(f"compare: no row's label contains {options.rows!r}")
    options.output.mkdir(parents=True, exist_ok=True)

    plan = Plan(libraries, options.runs, options.words)
    caption = report.caption(libraries, options.runs)
    blocks: list[Block] = []
    surveys: list[tuple[Survey, Mapping[str, float]]] = []
    verdicts: list[Verdict] = []
    for number, (family, group, chosen) in enumerate(selection, 1):
        print(f"[{number}/{len(selection)}] {family}: {group.title}", file=sys.stderr)
        if options.words:
            group = group.trial(f"a trial on {options.words:,} words")
        if isinstance(group, Survey):
            surveys.append((group, plan.survey(group, chosen)))
        else:
            results = plan.measure([row for row in group.rows if row.label in chosen])
            blocks.append(Block.of(family, group, results))
            verdicts += filter(None, (judge(target, results) for target in group.targets))
        # A run takes long, so one that is cut short leaves what it has.
        tables = report.comparison(blocks), report.floors(verdicts), report.ceilings(surveys)
        text = f"# lanekit beside its peers\n\n{caption}\n{''.join(tables)}"
        (options.output / "report.md").write_text(text, encoding="utf-8")
        chart.draw(blocks, report.machine(libraries), options.output / "chart.svg")

    print(text)
    print(f"compare: the report and its chart are in {options.output}", file=sys.stderr)
    exceeded = (survey.exceeded(*it) for survey, figures in surveys for it in figures.items())
    if any(exceeded) or any(verdict.missed for verdict in verdicts):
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
