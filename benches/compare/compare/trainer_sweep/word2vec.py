"""The cases of word2vec and FastText. Each times a training of one epoch, from a file."""

import math
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import numpy as np

from compare.checks import CheckError
from compare.native import Lanekit
from compare.sweep.draw import chance, extent
from compare.trainer_sweep.case import (
    ITEM_UNITS,
    MODEL_BYTES,
    VECTOR_UNITS,
    DivergedError,
    Timing,
)
from compare.trainer_sweep.word2vec_data import LETTERS, Corpus
from compare.word2vec.trainer import Trainer

EPOCH_UNITS = 1.5e9
"""About the arithmetic of an epoch, before subsampling."""

LEAST_WORDS, MOST_WORDS = 10_000, 1_000_000
WORDS_PER_ROW = 4
"""The fewest words of text for each row of the model, so that training is most of the work."""

MIN_N = 3
STILL_RATE = 1e-12
"""With this learning rate, each prediction stays at even odds."""


@dataclass(frozen=True)
class Word2VecCase:
    """The defaults are the best case: skip-gram with long vectors, and a model that is cached."""

    skip_gram: bool = True
    share_negatives: bool = False
    hierarchical_softmax: bool = False
    negative: int = 5
    vector_size: int = 128
    window: int = 5
    shrink_windows: bool = True
    sample: float = 0
    max_n: int = 0
    bucket: int = 1
    vocabulary: int = 4000
    sentence: int = 1000
    """The words of a sentence."""

    @classmethod
    def draw(cls, random: np.random.Generator) -> Self:
        """Draws until a case fits the limits on time and memory."""
        while True:
            skip_gram, has_tree = chance(random, 1 / 2), chance(random, 1 / 4)
            case = cls(
                skip_gram=skip_gram,
                share_negatives=skip_gram and not has_tree and chance(random, 1 / 4),
                hierarchical_softmax=has_tree,
                negative=0 if has_tree and chance(random, 3 / 4) else extent(random, 100),
                vector_size=extent(random, 1024),
                window=extent(random, 100),
                shrink_windows=chance(random, 3 / 4),
                sample=1e-3 if chance(random, 1 / 2) else 0,
                max_n=MIN_N - 1 + extent(random, 4) if chance(random, 1 / 4) else 0,
                bucket=extent(random, 2_000_000),
                vocabulary=extent(random, 250_000),
                sentence=extent(random, 10_000),
            )
            rows = case.vocabulary + case.buckets
            is_long = case.words >= max(LEAST_WORDS, WORDS_PER_ROW * rows, case.sentence)
            if is_long and 3 * 4 * rows * case.vector_size <= MODEL_BYTES:
                return case

    @property
    def buckets(self) -> int:
        return self.bucket if self.max_n else 0

    @property
    def words(self) -> int:
        path = math.log2(self.vocabulary) * self.hierarchical_softmax
        units = self._units(1, 1, min(2 * self.window, self.sentence - 1), path)
        return min(int(EPOCH_UNITS / units), MOST_WORDS)

    def _steps(self, kept: float, pairs: float) -> float:
        return pairs if self.skip_gram else kept

    def _units(self, words: float, kept: float, pairs: float, path: float) -> float:
        """A pair uses an input row, a step its output rows, and a kept word its n-grams' rows."""
        targets = path + (1 + self.negative if self.negative else 0)
        ngrams = sum(LETTERS + 3 - n for n in range(MIN_N, self.max_n + 1))
        vectors = pairs + self._steps(kept, pairs) * targets + kept * ngrams
        return vectors * (self.vector_size + VECTOR_UNITS) + words * ITEM_UNITS

    def __str__(self) -> str:
        remarks = {
            "skip-gram" if self.skip_gram else "CBOW": True,
            "hierarchical": self.hierarchical_softmax,
            f"{self.negative} negatives": self.negative > 0,
            "shared": self.share_negatives,
            f"size {self.vector_size}": True,
            f"{'' if self.shrink_windows else 'fixed '}window {self.window}": True,
            f"{self.vocabulary} words": True,
            f"sentences of {self.sentence}": True,
            "subsampled": self.sample > 0,
            f"n-grams up to {self.max_n} in {self.bucket} buckets": self.max_n > 0,
        }
        return ", ".join(remark for remark, applies in remarks.items() if applies)

    def measure(self, lanekit: Lanekit, random: np.random.Generator) -> list[Timing]:
        with TemporaryDirectory() as folder:
            path = Path(folder, "corpus.txt")
            corpus = Corpus.write(path, random, self.vocabulary, self.sentence, self.words)
            kept, pairs, nodes = corpus.work(random, self.sample, self.window, self.shrink_windows)
            nodes *= self.hierarchical_softmax
            with closing(self._trainer(lanekit, path, alpha=STILL_RATE, min_alpha=0)) as still:
                still.train(corpus.text)
            self._check_predictions(still.loss / math.log(2), self._steps(kept, pairs), nodes)
            with closing(self._trainer(lanekit, path)) as trainer:
                seconds = min(_train(lanekit, trainer, corpus) for _ in range(2))
                # Without a pair, or with one word and so no tree, there is nothing to learn.
                can_learn = pairs > 1000 and still.loss > 0
                if can_learn and not trainer.loss < still.loss:
                    raise CheckError(f"the loss is {trainer.loss}, and untrained {still.loss}")
                if not np.isfinite(trainer.vectors()).all():
                    raise CheckError("a vector is not finite")
        words = corpus.text.words
        return [Timing("word2vec", seconds, self._units(words, kept, pairs, nodes), words, "word")]

    def _check_predictions(self, predictions: float, steps: float, nodes: float) -> None:
        """Checks that the trainer takes the steps whose arithmetic it is credited with.

        A negative that is the target is left out, and in a tiny vocabulary that may be all of them.
        """
        share_kept = 0.75 if self.vocabulary >= 100 else 0
        least, most = (
            steps * (nodes + bool(self.negative) + share * self.negative)
            for share in (share_kept, 1)
        )
        # The steps are counted with other random draws than the trainer's.
        slack = 0.1 + 10 / math.sqrt(1 + steps)
        if not least * (1 - slack) <= predictions <= most * (1 + slack):
            raise CheckError(f"{predictions:.0f} predictions, and not {least:.0f} to {most:.0f}")

    def _trainer(self, lanekit: Lanekit, corpus: Path, **rates: float) -> Trainer:
        of_data = ("vocabulary", "sentence")
        settings = {name: value for name, value in vars(self).items() if name not in of_data}
        return Trainer(lanekit, corpus, min_count=1, epochs=1, min_n=MIN_N, **settings, **rates)


def _train(lanekit: Lanekit, trainer: Trainer, corpus: Corpus) -> float:
    try:
        return trainer.train(corpus.text)
    except CheckError as error:
        refusal = lanekit.refusal()
        raise (
            DivergedError() if "`alpha`" in refusal else CheckError(f"{error}{refusal}")
        ) from error
