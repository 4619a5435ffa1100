"""Draws the ratio of every case."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from compare.sweep.outcome import CLIFF, SLOW, Outcome, by_family

TICKS = (1 / 64, 1 / 16, 1 / 4, 1 / 2, 1, CLIFF, 4)


def draw(outcomes: Sequence[Outcome], title: str, path: Path) -> None:
    """A band of dots for each family, in the format that the path's suffix names."""
    families, rng = by_family(outcomes), np.random.default_rng(0)
    figure = Figure((9, 1 + 0.32 * len(families)), layout="constrained")
    axes = figure.add_subplot()
    for band, own in enumerate(families.values()):
        ratios = np.clip([it.ratio for it in own], TICKS[0], TICKS[-1])
        colours = np.where(ratios > SLOW, "tab:red", "tab:blue").tolist()
        axes.scatter(ratios, band + rng.uniform(-0.3, 0.3, len(own)), 4, colours, linewidths=0)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.axvline(SLOW, color="tab:red", linewidth=0.8, linestyle=":")
    axes.set_xscale("log")
    axes.set_xticks(TICKS, [f"1/{1 / it:g}" if it < 1 else f"{it:g}" for it in TICKS])
    axes.minorticks_off()
    axes.set_yticks(range(len(families)), [f"{family}, from {it}" for it, family in families])
    axes.invert_yaxis()
    axes.set_xlabel("lanekit's time over its peer's. Ratios beyond the scale stand at its ends.")
    axes.set_title(title, fontsize=10)
    figure.savefig(path, dpi=100)
