"""lanekit's own trainer, through its C interface."""

import sys
from collections.abc import Callable
from ctypes import c_void_p, sizeof
from pathlib import Path
from time import perf_counter
from typing import Any
from unittest.mock import patch

import numpy as np

from compare.arrays import Floats
from compare.checks import CheckError
from compare.native import Lanekit, LkWord2VecOptions, LkWord2VecProgressFn
from compare.word2vec.corpora import Text

NAME = "lanekit's trainer"

TEXT_FORMAT, BINARY_FORMAT, FASTTEXT_FORMAT = 0, 1, 3

MODES = {
    "Skip-gram": {"skip_gram": True},
    "Skip-gram, shared negatives": {"skip_gram": True, "share_negatives": True},
    "CBOW": {"skip_gram": False},
}
"""The settings of each way to train with negative sampling."""


class Trainer:
    """A model with the vocabulary of `corpus`. `settings` are fields of `LkWord2VecOptions`."""

    def __init__(self, lanekit: Lanekit, corpus: Path, **settings: float) -> None:
        self._lanekit = lanekit
        self._model = c_void_p()
        self._words_done = 0
        self.loss = 0.0
        """That of the latest epoch."""
        self._listener: Callable[[int], object] | None = None
        self._errors: list[BaseException] = []
        self._options = LkWord2VecOptions()
        self._call("lk_word2vec_options_init", self._options, sizeof(self._options))
        for field, value in {**settings, "progress": LkWord2VecProgressFn(self._hear)}.items():
            setattr(self._options, field, value)
        self._call("lk_word2vec_new", self._options, bytes(corpus), self._model)

    def close(self) -> None:
        self._lanekit["lk_word2vec_free"](self._model)

    def train(self, text: Text, listener: Callable[[int], object] | None = None) -> float:
        """Returns the seconds that the call took. `listener` hears how many words are done."""
        self._listener = listener
        start = perf_counter()
        self._call("lk_word2vec_train", self._model, bytes(text.path))
        seconds = perf_counter() - start
        text.check_covered(NAME, self._words_done // self._options.epochs)
        return seconds

    def vectors(self) -> Floats:
        """The model's own matrix, which lasts until `close`."""
        rows = self._lanekit["lk_word2vec_word_count"](self._model)
        start = self._lanekit["lk_word2vec_vectors"](self._model)
        return np.ctypeslib.as_array(start, (rows, self._options.vector_size))

    def text_vector(self, word: str) -> Floats:
        vector = np.empty(self._options.vector_size, np.float32)
        self._call("lk_word2vec_text_vector", self._model, word.encode(), vector.ctypes.data)
        return vector

    def save(self, path: Path, file_format: int = BINARY_FORMAT) -> None:
        self._call("lk_word2vec_save", self._model, bytes(path), file_format)

    def _hear(self, _context: object, report: Any) -> bool:
        progress = report.contents
        # A pass that only counts has no total.
        if progress.words_total:
            self._words_done, self.loss = progress.words_done, progress.loss
            if self._listener and not self._errors:
                self._listener(progress.words_done)
        return bool(self._errors)

    def _call(self, symbol: str, *arguments: object) -> None:
        """ctypes drops what a callback raises, Ctrl-C included. Here it cancels the call."""
        with patch.object(sys, "unraisablehook", lambda it: self._errors.append(it.exc_value)):
            status = self._lanekit[symbol](*arguments)
        if self._errors:
            raise self._errors[0]
        if status:
            raise CheckError(f"{symbol} failed")
