"""gensim's vector files, analogies and neighbours, through lanekit and in stock gensim.

The vectors are those of one epoch of CBOW on the dictionaries.
"""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from ctypes import CDLL
from functools import cache, partial
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from gensim.test.utils import datapath

from compare import report, resident
from compare.checks import CheckError
from compare.native import Libraries
from compare.word2vec import corpora, package
from compare.workload import Finding, Part, Study

QUERIES = 2000
M_MMAP_THRESHOLD = -3

Work = Callable[[], Any]


def group(_libraries: Libraries) -> Study:
    parts: dict[str, Part] = {
        "Loading text": partial(loading, "Loading text", False, 10),
        "Loading binary": partial(loading, "Loading binary", True, 4),
        "Saving text": partial(saving, "Saving text", False, 4),
        "Saving binary": partial(saving, "Saving binary", True, 1),
        "Analogies": analogies,
        "Neighbours": neighbours,
    }
    return Study("gensim's vectors: files, analogies and neighbours", parts)


@cache
def trained(limit: int | None) -> Any:
    with TemporaryDirectory() as folder, package.enabled():
        text = corpora.write(Path(folder, "text"), corpora.read_lines(corpora.dictionary(), limit))
        return Word2Vec(corpus_file=str(text.path), epochs=1, workers=1).wv


def race(
    label: str,
    floor: float,
    runs: int,
    work: Work,
    agree: Callable[[Any, Any], bool] = lambda ours, stock: ours == stock,
    stock_work: Work | None = None,
) -> Finding:
    """The two take turns, and the median of the ratios counts."""
    ours, stock = [], []
    for _ in range(runs):
        with package.enabled():
            start = perf_counter()
            result = work()
            ours.append(perf_counter() - start)
        start = perf_counter()
        expected = (stock_work or work)()
        stock.append(perf_counter() - start)
        if not agree(result, expected):
            raise CheckError("the result is not gensim's")
    ratio = median(theirs / own for own, theirs in zip(ours, stock, strict=True))
    times = report.duration(median(ours)), f"gensim {report.duration(median(stock))}"
    return Finding(label, ratio, runs, *times, floor=floor)


def loading(label: str, binary: bool, floor: float, runs: int, limit: int | None) -> list[Finding]:
    def agree(ours: Any, stock: Any) -> bool:
        return ours.key_to_index == stock.key_to_index and np.array_equal(
            ours.vectors, stock.vectors
        )

    with TemporaryDirectory() as folder:
        path = Path(folder, "vectors")
        vectors = trained(limit)
        with package.enabled():
            vectors.save_word2vec_format(path, binary=binary)
        load = partial(KeyedVectors.load_word2vec_format, path, binary=binary)
        time = race(label, floor, runs, load, agree)
        # Each process makes one load, so that none reuses the memory of another.
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as processes:
            ours, stock = processes.map(partial(peak, path, binary), (True, False))
    peaks = f"{ours / 1e6:.1f} MB", f"gensim {stock / 1e6:.1f} MB"
    share = round(ours / stock, 2)
    return [time, Finding(f"{label}, peak memory over gensim's", share, 1, *peaks, ceiling=1)]


def peak(path: Path, binary: bool, through_lanekit: bool) -> int:
    """The most memory that a load adds to the process."""
    # glibc moves this threshold by what was freed before, which moves either peak by a megabyte.
    CDLL(None).mallopt(M_MMAP_THRESHOLD, 128 << 10)
    with package.enabled() if through_lanekit else nullcontext():
        # This one brings in the code.
        KeyedVectors.load_word2vec_format(path, binary=binary, limit=1)
        before = resident.now()
        KeyedVectors.load_word2vec_format(path, binary=binary)
        return resident.peak() - before


def saving(label: str, binary: bool, floor: float, runs: int, limit: int | None) -> list[Finding]:
    vectors = trained(limit)
    with TemporaryDirectory() as folder:
        paths = Path(folder, "ours"), Path(folder, "stock")

        def save(path: Path) -> None:
            vectors.save_word2vec_format(path, binary=binary)

        def agree(*_: None) -> bool:
            return paths[0].read_bytes() == paths[1].read_bytes()

        return [race(label, floor, runs, partial(save, paths[0]), agree, partial(save, paths[1]))]


def analogies(runs: int, limit: int | None) -> list[Finding]:
    vectors, questions = trained(limit), datapath("questions-words.txt")
    label = "`evaluate_word_analogies`"
    return [race(label, 5, runs, lambda: vectors.evaluate_word_analogies(questions))]


def neighbours(runs: int, limit: int | None) -> list[Finding]:
    def agree(ours: Any, stock: Any) -> bool:
        """Near ties may come in another order, so the similarities are compared."""
        found, wanted = ([[it[1] for it in answer] for answer in side] for side in (ours, stock))
        return np.allclose(found, wanted, rtol=0, atol=1e-6)

    vectors = trained(limit)
    words = vectors.index_to_key[:QUERIES]
    with package.enabled():
        ours = partial(import_module("lanekit.gensim").most_similar_batch, vectors, words)
    label = "`most_similar_batch`, against a loop of `most_similar`"
    return [race(label, 3, runs, ours, agree, lambda: list(map(vectors.most_similar, words)))]
