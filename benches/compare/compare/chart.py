"""Draws the tables' ratios against other libraries: a dot for each row, a line for each group."""

from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean

from matplotlib import rc_context
from matplotlib.figure import Figure

from compare.report import Table

COLOURS = "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#d55e00"
"""One for each family, from Okabe and Ito's palette for the colour-blind."""

TICKS = 0.25, 0.5, 1, 1.5, 2, 3, 5, 10, 20
MARGIN = 1.15
WIDTH_INCHES, LINE_INCHES, FRAME_INCHES = 9, 0.26, 1.5


def draw(tables: Sequence[Table], subtitle: str, path: Path) -> None:
    """Without such a ratio there is no chart, and none of an earlier run stays."""
    tables = [table for table in tables if table.charted]
    if not tables:
        path.unlink(missing_ok=True)
        return
    families = dict.fromkeys(table.family for table in tables)
    colours = dict(zip(families, COLOURS, strict=False))
    figure = Figure((WIDTH_INCHES, FRAME_INCHES + LINE_INCHES * len(tables)), layout="constrained")
    axes = figure.add_subplot(xscale="log")

    dots, everything = {}, [1.0]
    for place, table in enumerate(tables):
        ratios = [float(record["Ratio"]) for record in table.records]
        places, colour = [place] * len(ratios), colours[table.family]
        dots[table.family] = axes.scatter(ratios, places, color=colour, alpha=0.7, lw=0, zorder=3)
        axes.plot(geometric_mean(ratios), place, "|k", markersize=12, zorder=4)
        everything += ratios

    least, greatest = min(everything) / MARGIN, max(everything) * MARGIN
    axes.axvspan(least, 1, color="0.92", linewidth=0)
    axes.axvline(1, color="0.3", linewidth=1)
    axes.set_xticks(TICKS, [f"{tick:g}" for tick in TICKS])
    axes.set_yticks(range(len(tables)), [table.title for table in tables])
    axes.set(xlim=(least, greatest), ylim=(len(tables) - 0.4, -0.6))
    axes.set_xlabel("A dot is a workload, and a bar their geometric mean.\nOn grey, lanekit loses.")
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    figure.suptitle(f"Times as fast as the fastest peer\n{subtitle}")
    figure.legend(dots.values(), dots, loc="outside lower center", ncols=len(dots), frameon=False)
    # Text stays text, and the same figures give the same file.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "lanekit"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
