"""Runs stock gensim and lanekit one after the other, checks their results, and compares them."""

import math
import random
from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from compare import store
from compare.arrays import Floats
from compare.gensim_jobs import process, work
from compare.gensim_jobs.models import DOC2VEC_DBOW, Model
from compare.report import duration
from compare.word2vec import corpora, package
from compare.word2vec.agreement import check_same_geometry, check_same_vectors, check_similar_rows
from compare.word2vec.contest import STOCK, THROUGH_GENSIM
from compare.workload import Finding

RUNS_PER_ROUND = 3
"""A round of training takes up to a minute and a half, so it stands for this many runs."""

DOCUMENTS = 5000
INFERENCE_EPOCHS = 10
"""Doc2Vec's default."""

WAYS_TO_INFER = {"infer_vector": work.one_by_one, "infer_vectors": work.in_one_call}

Pairs = Sequence[tuple[float, float]]
"""lanekit's measurement and stock gensim's, from each round."""


def training(
    label: str, model: Model, workers: int, floor: float, runs: int, limit: int | None
) -> list[Finding]:
    """One epoch weighs the vocabulary more than gensim's default of five or ten does.

    The ratio for more epochs lies between that of the whole call and that of its epoch alone, so
    both have to reach the floor.
    """
    package.install()
    calls, epochs, peaks = [], [], []
    with TemporaryDirectory() as folder:
        lines = corpora.read_lines(corpora.dictionary(), limit)
        text = corpora.write(Path(folder, "corpus"), lines)
        job = partial(work.train_one_epoch, model, text.path, workers)
        for _ in range(math.ceil(runs / RUNS_PER_ROUND)):
            ours, stock = process.with_lanekit(job, workers), process.stock(job)
            text.check_covered(THROUGH_GENSIM, ours.words)
            if workers == 1:
                check_same_vectors(THROUGH_GENSIM, ours.vectors, stock.vectors)
            else:
                expected = _unordered(lines) if model == DOC2VEC_DBOW else stock.word_rows
                check_same_geometry(THROUGH_GENSIM, ours.word_rows, expected)
            calls.append((ours.seconds, stock.seconds))
            epochs.append((ours.epoch_seconds, stock.epoch_seconds))
            peaks.append((ours.peak, stock.peak))
    return [
        _speed(label, calls, floor),
        _speed(f"{label}, the epoch alone", epochs, floor),
        _memory(label, peaks, ceiling=1),
    ]


def inference(
    model: Model, floors: dict[str, float], runs: int, _limit: int | None
) -> list[Finding]:
    """Each of `WAYS_TO_INFER` that has a floor, against a loop of stock gensim's `infer_vector`."""
    package.install()
    lines = corpora.read_lines(corpora.dictionary(), None)
    documents = [lines[i * len(lines) // DOCUMENTS].decode().split() for i in range(DOCUMENTS)]
    job = partial(work.infer, saved=_saved(model), documents=documents)
    stocks: list[work.Inference] = []
    results: dict[str, list[work.Inference]] = {name: [] for name in floors}
    for _ in range(runs):
        stocks.append(process.stock(partial(job, work.one_by_one)))
        for name, own in results.items():
            own.append(process.with_lanekit(partial(job, WAYS_TO_INFER[name]), threads=1))
            check_similar_rows(name, own[-1].vectors, stocks[-1].vectors)
    findings: list[Finding] = []
    for name, own in results.items():
        label, rounds = f"{name}, {model.architecture}", list(zip(own, stocks, strict=True))
        times = [(ours.seconds / DOCUMENTS, stock.seconds / DOCUMENTS) for ours, stock in rounds]
        peaks = [(ours.peak, stock.peak) for ours, stock in rounds]
        # Both sides hold the same model and little else, so lanekit's own code tips the scale.
        findings += _speed(label, times, floors[name]), _memory(label, peaks, ceiling=None)
    return findings


def _unordered(lines: Sequence[bytes]) -> Floats:
    """The output weights of gensim's DBOW after one epoch, with each line's words shuffled.

    A document's vector grows from nothing in that epoch, so its length tells gensim how far into
    the line it is. lanekit's workers take the words in another order, and cannot learn that.
    """

    def make(path: Path) -> None:
        draw = random.Random(1)
        shuffled = [b" ".join(draw.sample(it, len(it))) for it in map(bytes.split, lines)]
        with TemporaryDirectory() as folder:
            text = corpora.write(Path(folder, "corpus"), shuffled)
            trained = DOC2VEC_DBOW.train(text.path, epochs=1, workers=2)
        # Words of one count may have changed places.
        first_seen = dict.fromkeys(word.decode() for line in lines for word in line.split())
        known = [word for word in first_seen if word in trained.wv.key_to_index]
        known.sort(key=lambda word: trained.wv.get_vecattr(word, "count"))
        with path.open("wb") as file:
            np.save(file, trained.syn1neg[[trained.wv.key_to_index[it] for it in known[::-1]]])

    name = f"gensim-{version('gensim')}-DBOW-unordered-{len(lines)}.npy"
    weights: Floats = np.load(store.file(name, make))
    return weights


def _saved(model: Model) -> Path:
    """A model of stock gensim's, after one epoch on the dictionaries."""

    def make(path: Path) -> None:
        trained = model.train(corpora.dictionary(), epochs=1, workers=1)
        trained.epochs = INFERENCE_EPOCHS
        # Given a name, gensim would put large arrays in files of their own.
        with path.open("wb") as file:
            trained.save(file)

    return store.file(f"gensim-{version('gensim')}-{model.architecture}.model", make)


def _speed(label: str, pairs: Pairs, floor: float) -> Finding:
    ours, stock = (duration(median(side)) for side in zip(*pairs, strict=True))
    ratio = median(stock / ours for ours, stock in pairs)
    return Finding(label, ratio, len(pairs), ours, f"{STOCK} {stock}", floor=floor)


def _memory(label: str, pairs: Pairs, ceiling: float | None) -> Finding:
    ours, stock = (f"{median(side) / 1e6:.0f} MB" for side in zip(*pairs, strict=True))
    share = median(ours / stock for ours, stock in pairs)
    label, cells = f"{label}, peak memory over gensim's", (ours, f"{STOCK} {stock}")
    return Finding(label, share, len(pairs), *cells, ceiling=ceiling, digits=3)
