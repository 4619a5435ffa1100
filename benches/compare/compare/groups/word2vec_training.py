"""Whole word2vec training against stock gensim, on a large corpus and on a small one."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from gensim.test.utils import datapath

from compare.native import Libraries
from compare.word2vec import corpora, trainer
from compare.word2vec.contest import STOCK, THROUGH_GENSIM, Corpus, Pass, Settings
from compare.workload import Group, LongRow, each

DICTIONARY = Corpus(corpora.dictionary)
LEE = Corpus(lambda: Path(datapath("lee_background.cor")), copies=16)
"""News articles of 60,000 words in all, whose model fits the cache."""

SIZES = 100, 300


class Mode(NamedTuple):
    """A way to train."""

    label: str
    settings: Settings
    subject: str = THROUGH_GENSIM


SKIP_GRAM = Mode("Skip-gram, negative sampling", Settings(sg=True))
CBOW = Mode("CBOW, negative sampling", Settings(sg=False))
SKIP_GRAM_HS = Mode("Skip-gram, hierarchical softmax", Settings(sg=True, hs=True))
CBOW_HS = Mode("CBOW, hierarchical softmax", Settings(sg=False, hs=True))
THREE_WORKERS = Mode("CBOW, three workers", Settings(sg=False, workers=3))
FROM_A_LIST = Mode(
    "CBOW, three workers, from a list", Settings(sg=False, workers=3, in_memory=True)
)
FROM_C = Mode("Skip-gram, shared negatives, from C", Settings(sg=True), trainer.NAME)

Floors = Mapping[Mode, Sequence[float]]
"""The floor of each mode at each of `SIZES`. A mode may have none."""

LARGE_FLOORS: Floors = {
    SKIP_GRAM: (4.2, 3.0),
    CBOW: (2.85, 2.2),
    SKIP_GRAM_HS: (2.7, 2.0),
    CBOW_HS: (2.65, 2.15),
    THREE_WORKERS: (1.8, 1.6),
    FROM_A_LIST: (2.1, 1.65),
    FROM_C: (9.0, 6.3),
}
SMALL_FLOORS: Floors = {
    SKIP_GRAM: (2.9, 2.15),
    CBOW: (2.15, 1.7),
    SKIP_GRAM_HS: (2.4, 1.85),
    CBOW_HS: (1.95, 1.65),
    FROM_C: (6.0, 4.2),
}


def group(libraries: Libraries) -> Group:
    rows, floors = rows_and_floors(libraries, DICTIONARY, LARGE_FLOORS)
    return Group("Training on the dictionaries, per word", rows, each("Training", floors))


def small_group(libraries: Libraries) -> Group:
    rows, floors = rows_and_floors(libraries, LEE, SMALL_FLOORS)
    return Group("Training on a small corpus, per word", rows, each("Small corpus", floors))


def rows_and_floors(
    libraries: Libraries, corpus: Corpus, modes: Floors
) -> tuple[list[LongRow], dict[LongRow, float]]:
    """Equal settings make equal contests, so stock gensim trains once for all rows with them."""
    rows: list[LongRow] = []
    floors: dict[LongRow, float] = {}
    for mode, own_floors in modes.items():
        own = [
            LongRow(
                f"{mode.label}, size {size}",
                Pass(libraries.lanekit, corpus, mode.settings, size),
                mode.subject,
                STOCK,
                through_package=mode.subject == THROUGH_GENSIM,
            )
            for size in SIZES
        ]
        rows += own
        floors.update(zip(own, own_floors, strict=False))
    return rows, floors
