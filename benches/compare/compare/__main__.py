"""Times lanekit beside its peers. Fails if a result is wrong or a floor is missed.

Whole groups of this checkout's library, measured three times or more, also replace their rows in
docs/performance-rows.md, unless they miss a floor.
"""

import argparse
import os
import sys
from dataclasses import replace
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from compare import baseline, chart, manual, report
from compare.curves.command import plot_curves
from compare.families import FAMILIES, SLOW
from compare.measuring import Plan
from compare.native import RELEASE, TARGET, Libraries
from compare.report import Table
from compare.results import Verdict, judge
from compare.word2vec.quality import quality
from compare.workload import AnyGroup, Group, Study, Survey

OUTPUT = TARGET / "compare"

GROUPS = [name for family in FAMILIES.values() for name in family.groups]

RUNS = 3

LEAST_WORDS = 100_000
"""Fewer teach word2vec too little for its checks to tell from chance."""


class Selection(NamedTuple):
    """A group, and the labels of those of its rows that are to be measured."""

    family: str
    group: AnyGroup
    twin: AnyGroup | None
    """The same group on the baseline, if there is one."""
    labels: list[str]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benches/compare/run", description=__doc__)
    add = parser.add_argument
    either = parser.add_mutually_exclusive_group().add_argument
    either("--family", nargs="+", choices=FAMILIES, default=FAMILIES, help="default: all")
    either("--group", nargs="+", choices=GROUPS, default=GROUPS, metavar="NAME", help="%(choices)s")
    either("--curves", metavar="PLOT", type=Path, help="speed over M, N and K, as .svg or .png")
    either("--quality", action="store_true", help="score trained vectors, with a seed per run")
    add("--rows", metavar="TEXT", default="", help="only rows or curves whose label contains this")
    add("--runs", metavar="N", type=int, default=RUNS, help="times to measure each (default: 3)")
    add(
        "--quick",
        action="store_true",
        help="leave out the whole jobs, and repeat only what misses its floor in one short run",
    )
    add(
        "--baseline",
        metavar="PATH",
        type=Path,
        help="another build of the C library, to time in place of the peers",
    )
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
    add("--accept", action="store_true", help="replace the manual's rows even if they miss a floor")
    add("--words", metavar="N", type=int, help="a trial without verdicts: train on N words only")
    options = parser.parse_args()
    for name in "words", "quick", "baseline":
        if getattr(options, name) and (options.curves or options.quality):
            parser.error(f"--{name} goes with neither --curves nor --quality")
    if options.words is not None and options.words < LEAST_WORDS:
        parser.error(f"--words must be at least {LEAST_WORDS}")
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    if options.curves and options.curves.suffix not in (".svg", ".png"):
        parser.error(f"--curves: {options.curves} must end in .svg or .png")
    if options.curves and not options.curves.parent.is_dir():
        parser.error(f"--curves: there is no directory {options.curves.parent}")
    return options


def select(
    libraries: Libraries, other: Libraries | None, options: argparse.Namespace
) -> list[Selection]:
    selection = []
    for key, family in FAMILIES.items():
        for name, make in family.groups.items():
            left_out = options.quick and name in SLOW
            if key not in options.family or name not in options.group or left_out:
                continue
            group, twin = make(libraries), make(other) if other else None
            if isinstance(twin, Study):
                continue  # It chooses for itself what to compare with.
            if isinstance(group, Group) and isinstance(twin, Group):
                group = baseline.against(group, twin)
            elif isinstance(group, Group):
                group = manual.with_row_floors(libraries, family.title, group)
            if options.words:
                group = group.trial(f"a trial on {options.words:,} words")
            if labels := [label for label in group.labels if options.rows in label]:
                selection.append(Selection(family.title, group, twin, labels))
    if not selection:
        sys.exit("compare: these options leave no row to time")
    return selection


def belongs_in_manual(options: argparse.Namespace) -> bool:
    in_part = options.rows or options.words or options.quick or options.runs < RUNS
    return not in_part and not options.baseline and options.library.resolve() == RELEASE.resolve()


def compare(libraries: Libraries, options: argparse.Namespace) -> None:
    other = (
        replace(libraries, lanekit=baseline.load(options.baseline)) if options.baseline else None
    )
    selection = select(libraries, other, options)
    options.output.mkdir(parents=True, exist_ok=True)

    plan = Plan(libraries, options.runs, options.words, options.quick)
    machine, runs = report.machine(libraries), f"{options.runs}; each figure is their median"
    if options.quick:
        runs = f"a short one; where that missed a floor, {runs}"
    if other:
        peers = f"- Baseline: {options.baseline}"
    else:
        peers = f"{report.peers(libraries)}\n{report.openblas_kernels()}"
    caption = f"# lanekit beside its peers\n\n- {machine}\n{peers}\n- Runs: {runs}\n"
    tables: list[Table] = []
    verdicts: list[Verdict] = []
    failed, start = False, monotonic()
    for number, (family, group, twin, labels) in enumerate(selection, 1):
        progress = f"{number}/{len(selection)}, at {monotonic() - start:.0f} s"
        print(f"[{progress}] {family}: {group.title}", file=sys.stderr)
        if isinstance(group, Study):
            findings = plan.study(group, labels)
            tables.append(report.findings(family, group, findings))
            missed = any(finding.missed for finding in findings)
        elif isinstance(group, Survey):
            figures = plan.survey(group, labels)
            before = plan.survey(twin, labels) if isinstance(twin, Survey) else {}
            tables.append(report.ceilings(family, group, figures, before))
            missed = any(group.exceeded(*it) for it in figures.items())
        else:
            results = plan.measure(group, labels)
            tables.append(report.comparison(family, group, results))
            own = [it for target in group.targets if (it := judge(target, results))]
            missed = any(verdict.missed for verdict in own)
            verdicts += own
        failed |= missed
        # A run takes long, so one that is cut short leaves what it has.
        sections = (report.section(table.heading, table.records) for table in tables)
        text = "".join([caption, *sections, report.floors(verdicts)])
        (options.output / "report.md").write_text(text, encoding="utf-8")
        if belongs_in_manual(options) and (options.accept or not missed):
            # A study makes its own numbers of runs, and lists them.
            count = "each row's" if isinstance(group, Study) else options.runs
            manual.update(libraries, tables[-1], f"{machine}; the median of {count} runs.")

    chart.draw(tables, machine, options.output / "chart.svg")
    print(text)
    print(f"compare: the report is in {options.output}", file=sys.stderr)
    if failed:
        sys.exit("compare: a floor or a ceiling is missed")


def main() -> None:
    options = parse_options()
    libraries = Libraries.load(options.library, Path(os.environ["CPUMATH_LIBRARY"]))
    if options.curves:
        plot_curves(libraries, options.rows, options.runs, options.curves)
    elif options.quality:
        quality(libraries, options.rows, options.runs)
    else:
        compare(libraries, options)


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(f"compare: {error}")
