"""What one epoch of CBOW costs lanekit's trainer, in a process of its own.

It has one worker, because the time of two depends on where their cores lie.
"""

from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np

from compare import resident
from compare.checks import CheckError
from compare.native import Lanekit
from compare.word2vec.corpora import Text
from compare.word2vec.trainer import Trainer


class Footprint(NamedTuple):
    """The peaks are resident megabytes beyond the two matrices, so they include the vocabulary."""

    peak: float
    training_peak: float
    """Without the counting of the words, whose table could hide a growth."""
    seconds: float
    vocabulary: int


def measure(library: Path, corpus: Path, min_count: int, text: Text) -> Footprint:
    """Builds the vocabulary of `corpus`, and trains on `text`."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_measure_here, library, corpus, min_count, text).result()


def _measure_here(library: Path, corpus: Path, min_count: int, text: Text) -> Footprint:
    lanekit = Lanekit(library)
    before = resident.now()
    try:
        with closing(Trainer(lanekit, corpus, min_count=min_count, epochs=1, workers=1)) as model:
            building = resident.peak()
            vectors = model.vectors()
            commonest = vectors[0].copy()
            resident.reset_peak()
            seconds = model.train(text)
            training = resident.peak()
            if not np.linalg.norm(vectors[0]) > 2 * np.linalg.norm(commonest):
                raise CheckError("the vector of the commonest word has not grown")
    except CheckError as error:
        raise CheckError(f"{error}{lanekit.refusal()}") from error
    given = before + 2 * vectors.nbytes
    peaks = (max(building, training) - given) / 1e6, (training - given) / 1e6
    return Footprint(*peaks, seconds, len(vectors))
