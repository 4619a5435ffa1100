"""Times the trainers on random options and shapes of data, beside their best cases.

A ratio is the time for a unit of arithmetic, over that of the best case. It fails if a result is
wrong.
"""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from compare.checks import CheckError
from compare.native import RELEASE, Lanekit
from compare.report import duration, section
from compare.trainer_sweep.case import Case, DivergedError, Timing
from compare.trainer_sweep.ffm import FfmCase
from compare.trainer_sweep.word2vec import Word2VecCase

COMMAND = "benches/compare/run sweep-trainers"
"""What runs `main`."""

BEST_CASES: Sequence[Case] = (FfmCase(), Word2VecCase())
WORST = 6
"""The cases that are listed for each job."""


@dataclass(frozen=True)
class Result:
    number: int
    case: Case
    timing: Timing


def main(arguments: list[str]) -> None:
    options = parse(arguments)
    lanekit = Lanekit(options.library)
    numbers = range(options.cases) if options.case is None else [options.case]
    best, results, diverged, faults = best_timings(lanekit), [], [], []
    for number in numbers:
        random = np.random.default_rng([options.seed, number])
        case: Case = Word2VecCase.draw(random) if number % 2 else FfmCase.draw(random)
        try:
            results += [Result(number, case, it) for it in case.measure(lanekit, random)]
        except DivergedError:
            diverged.append(str(number))
        except CheckError as error:
            faults.append(f"{repeat(options, number)}\n    {case}: {error}")
    best += best_timings(lanekit)

    print(f"# The trainers on one thread: seed {options.seed}, back end {lanekit.text('lk_isa')}")
    for job in dict.fromkeys(timing.job for timing in best):
        baseline = min((it for it in best if it.job == job), key=lambda it: it.cost)
        print(table(options, baseline, [it for it in results if it.timing.job == job]), end="")
    if diverged:
        print(f"\nRefused as divergent, and not timed: case {', '.join(diverged)}")
    if faults:
        sys.exit("\n".join(["\nWrong results:", *faults]))


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog=COMMAND, description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=1, help="of the cases and their data (default: 1)")
    add("--cases", type=int, default=160, help="half of them for each trainer (default: 160)")
    add("--case", type=int, metavar="NUMBER", help="run only this case")
    add("--library", type=Path, default=RELEASE, help="(default: the release build)")
    return parser.parse_args(arguments)


def best_timings(lanekit: Lanekit) -> list[Timing]:
    return [it for case in BEST_CASES for it in case.measure(lanekit, np.random.default_rng(0))]


def repeat(options: argparse.Namespace, number: int) -> str:
    """The command that runs a case again."""
    library = "" if options.library == RELEASE else f" --library {options.library}"
    return f"{COMMAND} --seed {options.seed} --case {number}{library}"


def table(options: argparse.Namespace, best: Timing, results: Sequence[Result]) -> str:
    """The spread of one job's ratios, and its worst cases."""
    if not results:
        return ""
    ratios = np.array([it.timing.cost / best.cost for it in results])
    remark = (
        f"The best case takes {per_item(best)}. Of {len(ratios)} cases, the median has a ratio of "
        f"{np.median(ratios):.1f}, and nine in ten at most {np.quantile(ratios, 0.9):.1f}."
    )
    records = [
        {
            "Case": str(results[index].case),
            "Time": per_item(results[index].timing),
            "Ratio": f"{ratios[index]:.1f}",
            "To repeat": f"`{repeat(options, results[index].number)}`",
        }
        for index in np.argsort(-ratios)[:WORST]
    ]
    return section(best.job, records, remark)


def per_item(timing: Timing) -> str:
    return f"{duration(timing.seconds / timing.items)} per {timing.item}"
