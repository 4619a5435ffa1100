"""One pass over a corpus by stock gensim and by lanekit, in turns.

The machine's speed drifts within a pass. So the corpus is cut into slices, each contender trains
on one slice before any starts the next, and a contender's times add up.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from gensim.models.word2vec import LineSentence, Word2Vec

from compare.arrays import Floats
from compare.native import Lanekit
from compare.word2vec import corpora, package, trainer
from compare.word2vec.agreement import check_same_geometry, check_same_vectors
from compare.word2vec.corpora import Text

STOCK = "gensim"
THROUGH_GENSIM = "lanekit in gensim"

SLICES = 8


@dataclass(frozen=True)
class Settings:
    """Where a model leaves gensim's defaults. Hierarchical softmax replaces negative sampling."""

    sg: bool
    hs: bool = False
    workers: int = 1
    in_memory: bool = False
    """Whether the sentences are a list, rather than read by `LineSentence`."""


@dataclass(frozen=True)
class Corpus:
    """The file that gives the vocabulary, and how many copies of it make a pass."""

    path: Callable[[], Path]
    copies: int = 1


@cache
def vocabulary(corpus: Path, hs: bool) -> Word2Vec:
    """A model to borrow the words and their tables from."""
    model = Word2Vec(vector_size=1, hs=int(hs))
    model.build_vocab(LineSentence(corpus))
    return model


class Gensim:
    """A model that trains a slice at a time, each with its part of the falling learning rate."""

    def __init__(self, name: str, corpus: Path, settings: Settings, size: int) -> None:
        self.name = name
        self.seconds = 0.0
        self._in_memory = settings.in_memory
        objective = {"hs": 1, "negative": 0} if settings.hs else {}
        self._model = Word2Vec(
            vector_size=size, sg=int(settings.sg), workers=settings.workers, **objective
        )
        self._model.reset_from(vocabulary(corpus, settings.hs))
        self._model.wv.vectors_lockf = np.ones(1, np.float32)  # `reset_from` leaves it out.
        first, last = self._model.alpha, self._model.min_alpha
        self._rates = pairwise(first + (last - first) * i / SLICES for i in range(SLICES + 1))

    def vectors(self) -> Floats:
        vectors: Floats = self._model.wv.vectors
        return vectors

    def take_turn(self, text: Text) -> None:
        first, last = next(self._rates)
        lines = LineSentence(text.path)
        sentences = list(lines) if self._in_memory else lines
        with self._kernels():
            start = perf_counter()
            _, words = self._model.train(
                sentences,
                total_examples=text.sentences,
                epochs=1,
                start_alpha=first,
                end_alpha=last,
            )
            self.seconds += perf_counter() - start
        text.check_covered(self.name, words)

    def _kernels(self) -> AbstractContextManager[None]:
        return nullcontext() if self.name == STOCK else package.enabled()


class Turns:
    """Takes some models through the slices, and knows how long that took."""

    def __init__(self, models: Sequence[Gensim], slices: Sequence[Text]) -> None:
        self.seconds = 0.0
        self._models = models
        self._slices = iter(slices)
        self._words_done = 0

    def catch_up(self, words: int) -> None:
        """Trains on each slice that starts before this many words, and has not had its turn."""
        start = perf_counter()
        while self._words_done < words and (text := next(self._slices, None)):
            for model in self._models:
                model.take_turn(text)
            self._words_done += text.words
        self.seconds += perf_counter() - start


@dataclass(frozen=True)
class Pass:
    """A `Contest`. lanekit's trainer enters with shared negatives."""

    lanekit: Lanekit
    corpus: Corpus
    settings: Settings
    size: int

    def __call__(self, subjects: Sequence[str], limit: int | None) -> dict[str, float]:
        source = self.corpus.path()
        names = [STOCK, *(name for name in subjects if name != trainer.NAME)]
        stock, *others = models = [Gensim(name, source, self.settings, self.size) for name in names]
        seconds = {}
        with TemporaryDirectory() as folder:
            whole, slices = self._write(Path(folder), limit)
            turns = Turns(models, slices)
            if trainer.NAME in subjects:
                seconds[trainer.NAME] = self._host(whole, turns, stock)
            else:
                turns.catch_up(whole.words)
        check = check_same_vectors if self.settings.workers == 1 else check_same_geometry
        for model in others:
            check(model.name, model.vectors(), stock.vectors())
        seconds |= {model.name: model.seconds for model in models}
        return {name: total / whole.words for name, total in seconds.items()}

    def _write(self, folder: Path, limit: int | None) -> tuple[Text, list[Text]]:
        lines = corpora.read_lines(self.corpus.path(), limit, self.corpus.copies)
        bounds = pairwise(len(lines) * i // SLICES for i in range(SLICES + 1))
        slices = [corpora.write(folder / str(start), lines[start:end]) for start, end in bounds]
        return corpora.write(folder / "whole", lines), slices

    def _host(self, whole: Text, turns: Turns, stock: Gensim) -> float:
        """The trainer makes one call, and the others take their turns in its progress callback."""
        model = trainer.Trainer(
            self.lanekit,
            self.corpus.path(),
            vector_size=self.size,
            skip_gram=True,
            share_negatives=True,
            epochs=1,
            workers=1,
        )
        with closing(model):
            seconds = model.train(whole, turns.catch_up) - turns.seconds
            check_same_geometry(trainer.NAME, model.vectors(), stock.vectors())
        return seconds
