"""lanekit's side of the jobs that xLearn does too, through the C interface."""

from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_void_p
from pathlib import Path

from compare.arrays import Floats
from compare.native import Lanekit
from compare.scaling import trainers
from compare.scaling.examples import CLICK_SETTINGS, Examples
from compare.scaling.job import Outcome, timed


def fit(library: Path, files: Examples, epochs: int, workers: int, saved: Path) -> Outcome:
    """Without early stopping."""
    settings = {**CLICK_SETTINGS, "epochs": epochs, "patience": 0, "workers": workers}
    return trainers.fit_ffm(Lanekit(library), settings, files, saved)


def predict(library: Path, saved: Path, data: Path, out: Path, threads: int) -> Outcome:
    """Loads, reads, writes and frees the model."""
    lanekit = Lanekit(library)
    with lanekit.on_threads(threads), timed() as outcome, _loaded(lanekit, saved) as model:
        lanekit.call("lk_ffm_predict_file", model, bytes(data), bytes(out), None, None, None)
    return outcome


def predict_in_memory(lanekit: Lanekit, saved: Path, data: Path) -> Floats:
    """What `predict` has to write."""
    with _loaded(lanekit, saved) as model:
        return trainers.predict_ffm(lanekit, model, data)


@contextmanager
def _loaded(lanekit: Lanekit, saved: Path) -> Iterator[c_void_p]:
    lanekit.call("lk_ffm_load", bytes(saved), model := c_void_p())
    try:
        yield model
    finally:
        lanekit["lk_ffm_free"](model)
