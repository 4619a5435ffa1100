"""Draws the curves."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from compare.curves.speeds import Speeds

PANEL_INCHES = (14, 3.6)


def draw(results: Sequence[Speeds], title: str, path: Path) -> None:
    """Writes the panels one above the other, in the format that the path's suffix names."""
    panels = [list(panel) for _, panel in groupby(results, lambda speeds: speeds.curve.panel)]
    width, height = PANEL_INCHES
    figure = Figure((width, height * len(panels)), layout="constrained")
    figure.suptitle(f"{title}. A ring marks the largest drop of each curve.")
    for row, panel in enumerate(panels, 1):
        _draw_panel(figure.add_subplot(len(panels), 1, row), panel)
    figure.savefig(path)


def _draw_panel(axes: Axes, panel: Sequence[Speeds]) -> None:
    """The points are evenly spaced, as no scale would tell 8191 from 8192."""
    curve = panel[0].curve
    for speeds in panel:
        gflops = [point.gflops for point in speeds.points]
        (line,) = axes.plot(gflops, ".-", linewidth=1, label=speeds.curve.name)
        for _, after in speeds.largest_drops(1):
            place = curve.extents.index(after.extent), after.gflops
            axes.plot(*place, "o", markersize=11, fillstyle="none", color=line.get_color())

    ticks = [extent for extent in curve.extents if extent == 1 or extent % 4 == 0]
    axes.set_xticks([curve.extents.index(tick) for tick in ticks], map(str, ticks), fontsize=8)
    axes.set(title=curve.panel, xlabel=curve.axis, ylabel="GFLOP/s")
    axes.set_xlim(-1, len(curve.extents))
    axes.set_ylim(bottom=0)
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
