"""Reports of a fit, and how they are shown."""

from __future__ import annotations

import math
import shutil
import sys
from collections.abc import Callable
from typing import NamedTuple, Self, TextIO


class Report(NamedTuple):
    """How far a fit has come, as in the C library's `LkFfmProgress`."""

    examples_done: int
    examples_total: int
    """0 while a file is read."""
    seconds: float
    epoch: int
    epoch_done: bool
    loss: float
    validation_loss: float | None
    validation_auc: float | None
    validation_rmse: float | None

    def scores(self) -> dict[str, float]:
        """Those that it has."""
        names = "loss", "validation_loss", "validation_auc", "validation_rmse"
        return {name: it for name in names if (it := getattr(self, name)) is not None}


Listener = Callable[[Report], None]


class Scores(NamedTuple):
    """How well some labels are predicted. A score that does not apply is NaN."""

    loss: float
    auc: float
    rmse: float

    def describe(self, is_classifier: bool) -> str:
        if not is_classifier:
            return f"RMSE {self.rmse:.6g}"
        return f"log-loss {self.loss:.5f}" + f", AUC {self.auc:.5f}" * (not math.isnan(self.auc))


class Display:
    """Writes a line for each epoch. A terminal or a notebook gets a bar for the one under way."""

    def __init__(self, is_classifier: bool, epochs: int, lines: TextIO, bar: TextIO) -> None:
        self.is_classifier, self.epochs, self.lines, self.bar = is_classifier, epochs, lines, bar
        self.has_bar = bar.isatty() or "ipykernel" in sys.modules
        self.shown = 0
        """The length of the bar that is on the screen."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._show("")

    def __call__(self, report: Report) -> None:
        if report.epoch_done:
            self._show("")
            print(self._summary(report), file=self.lines, flush=True)
        elif report.examples_total == 0:
            self._show(f"{report.examples_done:,} examples read")
        else:
            share = report.examples_done * self.epochs / report.examples_total - report.epoch
            share = min(max(share, 0.0), 1.0)
            bar = "#" * int(share * _BAR_WIDTH)
            self._show(f"epoch {report.epoch + 1} [{bar:{_BAR_WIDTH}}] {share:4.0%}")

    def _summary(self, report: Report) -> str:
        training = Scores(report.loss, math.nan, math.sqrt(report.loss))
        line = f"epoch {report.epoch + 1}: {training.describe(self.is_classifier)}"
        if report.validation_loss is not None:
            scores = report.validation_loss, report.validation_auc, report.validation_rmse
            held_out = Scores(*(math.nan if score is None else score for score in scores))
            line += f"; validation {held_out.describe(self.is_classifier)}"
        return f"{line}; {report.seconds:.1f} s"

    def _show(self, text: str) -> None:
        if self.has_bar and (text or self.shown):
            # A line that wraps could not be overwritten.
            text = text[: shutil.get_terminal_size().columns - 1]
            self.bar.write(f"\r{text:{self.shown}}\r")
            self.bar.flush()
            self.shown = len(text)


_BAR_WIDTH = 30
