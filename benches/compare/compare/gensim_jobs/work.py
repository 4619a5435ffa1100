"""What a contender does in its process. This imports little, as all of it counts in the peak."""

import importlib
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from gensim.models import Doc2Vec
from gensim.models.callbacks import CallbackAny2Vec
from numpy.typing import NDArray

from compare import resident
from compare.gensim_jobs.models import DOC2VEC_DBOW, Model

Documents = list[list[str]]


class Training(NamedTuple):
    """A model's constructor, from its call to its return."""

    seconds: float
    epoch_seconds: float
    peak: int
    words: int
    vectors: NDArray[np.float32]
    """Those of the words, or for Doc2Vec those of the documents."""
    word_rows: NDArray[np.float32]
    """The word vectors. DBOW trains none, so its output weights stand in."""


class Inference(NamedTuple):
    """Vectors for some documents. The peak includes the loaded model."""

    seconds: float
    peak: int
    vectors: NDArray[np.float32]


class EpochTimer(CallbackAny2Vec):  # type: ignore[misc]  # gensim ships no types.
    seconds = 0.0

    def on_epoch_begin(self, _model: object) -> None:
        self.seconds -= perf_counter()

    def on_epoch_end(self, _model: object) -> None:
        self.seconds += perf_counter()


def train_one_epoch(model: Model, corpus: Path, workers: int) -> Training:
    epoch, start = EpochTimer(), perf_counter()
    trained = model.train(corpus, epochs=1, workers=workers, callbacks=[epoch])
    seconds, peak = perf_counter() - start, resident.peak()
    vectors = (trained.dv if model.kind == "Doc2Vec" else trained.wv).vectors
    word_rows = trained.syn1neg if model == DOC2VEC_DBOW else trained.wv.vectors
    return Training(seconds, epoch.seconds, peak, trained.corpus_total_words, vectors, word_rows)


def infer(way: Callable[[Any, Documents], Any], saved: Path, documents: Documents) -> Inference:
    trained = Doc2Vec.load(str(saved))
    resident.reset_peak()
    start = perf_counter()
    vectors = way(trained, documents)
    return Inference(perf_counter() - start, resident.peak(), np.asarray(vectors))


def one_by_one(trained: Any, documents: Documents) -> Any:
    return [trained.infer_vector(words) for words in documents]


def in_one_call(trained: Any, documents: Documents) -> Any:
    return importlib.import_module("lanekit.gensim").infer_vectors(trained, documents)
