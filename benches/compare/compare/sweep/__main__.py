"""Races lanekit against numpy, OpenBLAS and Microsoft's library on random work.

It fails if a result is wrong, if over 1% of the cases take over 1.25 times the peer's time, or if
one takes over twice.
"""

import argparse
import importlib
import os
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from compare import report
from compare.measuring import checked
from compare.native import RELEASE, TARGET, Libraries
from compare.sweep import arithmetic, clock, mlnet, outcome, picture, products, softmax, transformer
from compare.sweep.case import Caller, Family
from compare.sweep.draw import Draw
from compare.sweep.outcome import Outcome
from compare.word2vec import package

FAMILIES: dict[str, Family] = {
    "layers": products.layer,
    "gemm": products.gemm,
    "attention": transformer.attention,
    "transformer-steps": transformer.step,
    "softmax": softmax.forward,
    "softmax-gradients": softmax.backward,
    "arithmetic": arithmetic.binary,
    "division-gradients": arithmetic.division_gradient,
    "mlnet": mlnet.routine,
}

LANGUAGES = {
    "C": list(FAMILIES),
    "Python": [name for name in FAMILIES if name not in ("gemm", "mlnet")],
}

LEAST_FROM_PYTHON = 10e-6
"""A call from Python counts if either contender takes this many seconds."""


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benches/compare/run sweep", description=__doc__)
    add = parser.add_argument
    add("--seed", metavar="N", type=_count, help="default: a new one")
    add("--cases", metavar="N", type=_count, default=300, help="of each family (default: 300)")
    add("--family", nargs="+", choices=FAMILIES, default=FAMILIES, help="default: all")
    add("--language", nargs="+", choices=LANGUAGES, default=LANGUAGES, help="default: both")
    add("--case", nargs="+", type=_case, metavar="NAME", help="only these, such as C:layers:7")
    add("--threads", metavar="N", type=_count, default=1, help="of lanekit and of OpenBLAS")
    add("--worst", metavar="N", type=_count, default=20, help="cases to list (default: 20)")
    add("--library", metavar="PATH", type=Path, default=RELEASE, help="default: the release build")
    add("--picture", metavar="PATH", type=Path, default=TARGET / "sweep.png", help="of the ratios")
    options = parser.parse_args()
    if options.case and options.seed is None:
        parser.error("--case needs the --seed that it was drawn with")
    if not options.picture.parent.is_dir():
        parser.error(f"--picture: there is no directory {options.picture.parent}")
    return options


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number from 1 up")
    return int(text)


def _case(text: str) -> tuple[str, str, int]:
    match text.split(":"):
        case [language, family, number] if family in LANGUAGES.get(language, ()):
            return language, family, _count(number)
    raise argparse.ArgumentTypeError(f"{text} is not LANGUAGE:FAMILY:NUMBER")


def selection(options: argparse.Namespace) -> list[tuple[str, str, int]]:
    return sorted(options.case or ()) or [
        (language, family, number)
        for language, families in LANGUAGES.items()
        for family in families
        for number in range(1, options.cases + 1)
        if language in options.language and family in options.family
    ]


def measure(libraries: Libraries, options: argparse.Namespace, seed: int) -> Iterator[Outcome]:
    cases, callers = selection(options), {"C": Caller(libraries)}
    libraries.lanekit.call("lk_set_num_threads", options.threads)
    threadpool_limits(options.threads, "blas")
    if any(language == "Python" for language, _, _ in cases):
        package.install()
        module = importlib.import_module("lanekit")
        module.set_num_threads(options.threads)
        callers["Python"] = Caller(libraries, module)

    for language, family, number in cases:
        if number == 1:
            print(f"{family}, from {language}", file=sys.stderr)
        # A case depends only on its seed and its name, so that it can be repeated alone.
        draw = Draw(np.random.default_rng([seed, zlib.crc32(family.encode()), number]))
        with checked(f"--seed {seed} --case {language}:{family}:{number}", libraries):
            case = FAMILIES[family](draw, callers[language])
        times = clock.race(case)
        if language == "C" or options.case or max(times) >= LEAST_FROM_PYTHON:
            yield Outcome(language, family, number, case.label, *times)


def main() -> None:
    options = parse_options()
    seed = options.seed or int(np.random.default_rng().integers(1, 1_000_000))
    libraries = Libraries.load(options.library, Path(os.environ["CPUMATH_LIBRARY"]))
    outcomes = list(measure(libraries, options, seed))
    if not outcomes:
        sys.exit("sweep: these options leave no case that counts")
    title = f"{report.machine(libraries)}, seed {seed}"
    if not options.case:
        print(f"# {title}", outcome.summary(outcomes), sep="\n")
        picture.draw(outcomes, title, options.picture)
    print(outcome.worst(outcomes, options.worst, seed))
    if not options.case and not outcome.meet_target(outcomes):
        sys.exit("sweep: the target is missed")


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(f"sweep: {error}")
