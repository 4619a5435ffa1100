"""Whole word2vec training against stock gensim, on a large corpus and on a small one."""

from collections.abc import Sequence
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
    """A way to train, with its floor at each of `SIZES`."""

    label: str
    settings: Settings
    floors: tuple[float, float]
    subject: str = THROUGH_GENSIM


ONE_WORKER = (
    Mode("Skip-gram, negative sampling", Settings(sg=True), (4.0, 2.7)),
    Mode("CBOW, negative sampling", Settings(sg=False), (2.8, 2.0)),
    Mode("Skip-gram, hierarchical softmax", Settings(sg=True, hs=True), (2.7, 2.1)),
    Mode("CBOW, hierarchical softmax", Settings(sg=False, hs=True), (2.7, 2.1)),
)
OTHERS = (
    Mode("CBOW, three workers", Settings(sg=False, workers=3), (2.3, 1.8)),
    Mode(
        "CBOW, three workers, from a list",
        Settings(sg=False, workers=3, in_memory=True),
        (2.3, 1.8),
    ),
    Mode("Skip-gram, shared negatives, from C", Settings(sg=True), (7.0, 5.0), trainer.NAME),
)

SMALL_SHARE = 0.75
"""The share of each floor that remains where gensim does not wait for memory."""


def group(libraries: Libraries) -> Group:
    floors = rows(libraries, DICTIONARY, ONE_WORKER + OTHERS, 1)
    title = "Training on the dictionaries, per word"
    return Group(title, list(floors), each("Training", floors))


def small_group(libraries: Libraries) -> Group:
    floors = rows(libraries, LEE, ONE_WORKER, SMALL_SHARE)
    title = "Training on a small corpus, per word"
    return Group(title, list(floors), each("Small corpus", floors))


def rows(
    libraries: Libraries, corpus: Corpus, modes: Sequence[Mode], share: float
) -> dict[LongRow, float]:
    """Equal settings make equal contests, so stock gensim trains once for all rows with them."""
    floors = {}
    for mode in modes:
        for size, floor in zip(SIZES, mode.floors, strict=True):
            contest = Pass(libraries.lanekit, corpus, mode.settings, size)
            row = LongRow(f"{mode.label}, size {size}", contest, mode.subject, STOCK)
            floors[row] = round(share * floor, 3)
    return floors
