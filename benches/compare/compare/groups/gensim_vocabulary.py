"""`build_vocab` on a million distinct items, and its update by a thousand, against stock gensim."""

import hashlib
import math
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from functools import partial
from multiprocessing import get_context
from statistics import median
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from gensim.models import Word2Vec

from compare import resident
from compare.checks import CheckError
from compare.native import Libraries
from compare.report import duration
from compare.word2vec import package
from compare.word2vec.contest import STOCK
from compare.workload import Finding, Part, Study

ITEMS, NEW_ITEMS = 1_000_000, 1000
WORDS_PER_ITEM, SENTENCE_WORDS = 3, 20
FLOOR = 10.0

RUNS_PER_ROUND = 3
"""A round takes gensim two minutes, so it stands for this many runs."""

OBJECTIVES = {"Negative sampling": False, "Hierarchical softmax": True}
STEPS = "build_vocab", "an update"


class Step(NamedTuple):
    """One call of `build_vocab`. The peak is that of the process, with the corpus."""

    seconds: float
    peak: int
    digest: str


def group(_: Libraries) -> Study:
    parts: dict[str, Part] = {label: partial(_race, label, hs) for label, hs in OBJECTIVES.items()}
    return Study("A vocabulary of a million items, times as fast as gensim", parts)


def _race(label: str, hs: bool, runs: int, limit: int | None) -> list[Finding]:
    items = min(ITEMS, limit // WORDS_PER_ITEM) if limit else ITEMS
    # Install the package here, so that pip does not run in a contender's process.
    with package.enabled():
        rounds = [
            (_in_a_process(True, hs, items), _in_a_process(False, hs, items))
            for _ in range(math.ceil(runs / RUNS_PER_ROUND))
        ]
    findings = []
    for at, name in enumerate(STEPS):
        pairs = [(ours[at], stock[at]) for ours, stock in rounds]
        if any(ours.digest != stock.digest for ours, stock in pairs):
            raise CheckError(f"{name} leaves another model than in {STOCK}")
        findings += _findings(f"{label}, {name}", pairs)
    return findings


def _findings(label: str, pairs: list[tuple[Step, Step]]) -> list[Finding]:
    sides = list(zip(*pairs, strict=True))
    times = [duration(median(step.seconds for step in side)) for side in sides]
    peaks = [f"{median(step.peak for step in side) / 1e6:.0f} MB" for side in sides]
    speed = median(stock.seconds / ours.seconds for ours, stock in pairs)
    share = median(ours.peak / stock.peak for ours, stock in pairs)
    memory = f"{label}, peak memory over gensim's"
    return [
        Finding(label, speed, len(pairs), times[0], f"{STOCK} {times[1]}", floor=FLOOR),
        Finding(memory, share, len(pairs), peaks[0], f"{STOCK} {peaks[1]}", ceiling=1, digits=3),
    ]


def _in_a_process(with_lanekit: bool, hs: bool, items: int) -> list[Step]:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_build_and_update, with_lanekit, hs, items).result()


def _build_and_update(with_lanekit: bool, hs: bool, items: int) -> list[Step]:
    corpora = _sentences(items), [[f"new{number}" for number in range(NEW_ITEMS)]]
    model, steps = Word2Vec(min_count=1, hs=hs, negative=0 if hs else 5), []
    with package.enabled() if with_lanekit else nullcontext():
        for update, corpus in enumerate(corpora):
            resident.reset_peak()
            start = perf_counter()
            model.build_vocab(corpus, update=bool(update))
            steps.append(Step(perf_counter() - start, resident.peak(), _digest(model)))
    return steps


def _sentences(items: int) -> list[list[str]]:
    """Each item occurs once, and the other words follow Zipf's law. Their order is random."""
    random = np.random.default_rng(1)
    popular = (items ** random.random((WORDS_PER_ITEM - 1) * items)).astype(int) - 1
    numbers = random.permutation(np.concatenate([np.arange(items), popular]))
    sentences = np.split(numbers, range(SENTENCE_WORDS, len(numbers), SENTENCE_WORDS))
    return [[f"item{number}" for number in sentence.tolist()] for sentence in sentences]


def _digest(model: Any) -> str:
    wv, digest = model.wv, hashlib.sha256(" ".join(model.wv.index_to_key).encode())
    arrays = [wv.vectors, wv.expandos["count"], wv.expandos["sample_int"]]
    arrays += [*wv.expandos["code"], *wv.expandos["point"]] if model.hs else [model.cum_table]
    for array in arrays:
        digest.update(array)
    return digest.hexdigest()
