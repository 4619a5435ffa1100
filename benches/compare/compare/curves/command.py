"""What `run --curves` does."""

import sys
from collections.abc import Sequence
from pathlib import Path

from compare import report
from compare.curves import plot
from compare.curves.extents import CURVES
from compare.curves.speeds import Speeds, measure
from compare.measuring import checked
from compare.native import Libraries

DROPS_PER_CURVE = 3


def plot_curves(libraries: Libraries, text: str, runs: int, path: Path) -> None:
    """Measures the curves whose label contains `text`, lists their drops and draws them."""
    curves = [curve for curve in CURVES if text in curve.label]
    if not curves:
        sys.exit(f"compare: no curve's label contains {text!r}")

    results = []
    for curve in curves:
        with checked(curve.label, libraries):
            results.append(measure(libraries, curve, runs))

    title = report.machine(libraries)
    plot.draw(results, title, path)
    print(f"# {title}", drop_table(results), sep="\n")


def drop_table(results: Sequence[Speeds]) -> str:
    records = [
        {
            "Curve": speeds.curve.label,
            "Step": f"{speeds.curve.axis} = {drop.before.extent} to {drop.after.extent}",
            "GFLOP/s": f"{drop.before.gflops:.1f} to {drop.after.gflops:.1f}",
            "Drop": f"{drop.loss:.0%}",
        }
        for speeds in results
        for drop in speeds.largest_drops(DROPS_PER_CURVE)
    ]
    return report.section("The largest drops of each curve", records)
