"""The trainers' jobs, from a text file to a model, through the C interface."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from ctypes import c_void_p, sizeof
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from compare.arrays import Floats
from compare.native import Lanekit, Libraries, LkFfmExamples, LkFfmOptions, pointer
from compare.scaling.examples import Examples, log_loss
from compare.scaling.job import Outcome, Runner, timed
from compare.word2vec import corpora
from compare.word2vec.agreement import check_same_geometry
from compare.word2vec.trainer import Trainer

EPOCHS = 5
"""Those of an FFM. With as much patience, none is left out."""


@contextmanager
def word2vec(mode: Mapping[str, int], _: Libraries, limit: int | None) -> Iterator[Runner]:
    """Counts the dictionaries' words, and trains vectors of size 100 for one epoch.

    Every run must agree with the first, and so both libraries with each other.
    """
    first: Floats | None = None

    def run(lanekit: Lanekit, workers: int) -> Outcome:
        nonlocal first
        with ExitStack() as stack:
            with timed() as outcome:
                model = Trainer(
                    lanekit, text.path, vector_size=100, epochs=1, workers=workers, **mode
                )
                stack.enter_context(closing(model)).train(text)
            vectors = model.vectors().copy()
        first = vectors if first is None else first
        check_same_geometry(f"{lanekit.path.name} on {workers} workers", vectors, first)
        outcome.digest = hashlib.sha256(vectors.data).hexdigest()
        return outcome

    with TemporaryDirectory() as folder:
        lines = corpora.read_lines(corpora.dictionary(), limit)
        text = corpora.write(Path(folder, "corpus"), lines)
        yield run


@contextmanager
def ffm(
    examples: Callable[[], Examples], settings: Mapping[str, float], _: Libraries, limit: int | None
) -> Iterator[Runner]:
    """Reads a libffm file, fits for five epochs and saves. `settings` are of `LkFfmOptions`."""
    whole = examples()

    def run(lanekit: Lanekit, workers: int) -> Outcome:
        options = {**settings, "epochs": EPOCHS, "patience": EPOCHS, "workers": workers}
        outcome = fit_ffm(lanekit, options, files, saved := Path(folder, "model"))
        with saved.open("rb") as file:
            outcome.digest = hashlib.file_digest(file, "sha256").hexdigest()
        saved.unlink()
        return outcome

    with TemporaryDirectory() as folder:
        files = whole.copied_to(Path(folder), limit)
        yield run


def fit_ffm(
    lanekit: Lanekit, settings: Mapping[str, float], files: Examples, saved: Path
) -> Outcome:
    """Times the fit and the save, and then takes the loss on the validation file."""
    options, model = LkFfmOptions(), c_void_p()
    lanekit.call("lk_ffm_options_init", options, sizeof(options))
    for field, value in settings.items():
        setattr(options, field, value)
    watched = bytes(files.validation) if files.validates else None
    lanekit.call("lk_ffm_new", options, model)
    try:
        with timed() as outcome:
            lanekit.call("lk_ffm_fit_file", model, bytes(files.training), watched, None, None)
            lanekit.call("lk_ffm_save", model, bytes(saved))
        outcome.loss = log_loss(predict_ffm(lanekit, model, files.validation), files.validation)
    finally:
        lanekit["lk_ffm_free"](model)
    return outcome


def predict_ffm(lanekit: Lanekit, model: c_void_p, path: Path) -> Floats:
    """The probabilities of a file's examples, which are read into memory first."""
    data, examples = c_void_p(), LkFfmExamples()
    lanekit.call("lk_ffm_data_read", bytes(path), data, examples)
    try:
        probabilities = np.empty(examples.count, np.float32)
        lanekit.call("lk_ffm_predict", model, examples, pointer(probabilities))
    finally:
        lanekit["lk_ffm_data_free"](data)
    return probabilities
