"""Scores of word vectors on the three test sets that gensim ships."""

import hashlib
import json
from collections.abc import Callable, Mapping
from importlib.metadata import version
from pathlib import Path

from gensim.models import KeyedVectors, Word2Vec
from gensim.models.word2vec import LineSentence
from gensim.test.utils import datapath

from compare import store

ANALOGY_WORDS = 30_000

Scores = dict[str, float]


def score(vectors: KeyedVectors) -> Scores:
    """Spearman's correlation with people's ratings of pairs, and the share of analogies solved."""

    def correlation(file: str) -> float:
        _, spearman, _ = vectors.evaluate_word_pairs(datapath(file))
        return float(spearman.statistic)

    solved, _ = vectors.evaluate_word_analogies(datapath("questions-words.txt"), ANALOGY_WORDS)
    return {
        "WordSim-353": correlation("wordsim353.tsv"),
        "SimLex-999": correlation("simlex999.txt"),
        "Analogies": float(solved),
    }


def gensim_scores(skip_gram: bool, corpus: Path, seed: int) -> Scores:
    """Stock gensim's, on its defaults. One worker repeats itself, so they are cached."""
    settings = {"sg": int(skip_gram), "seed": seed, "workers": 1}
    return cached(corpus, settings, lambda: score(Word2Vec(LineSentence(corpus), **settings).wv))


def cached(corpus: Path, settings: Mapping[str, object], compute: Callable[[], Scores]) -> Scores:
    """Computes stock gensim's scores once for each version of it, corpus and settings."""
    with corpus.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    key = json.dumps([version("gensim"), digest, settings, ANALOGY_WORDS])
    path = store.folder() / "gensim-scores" / f"{hashlib.sha256(key.encode()).hexdigest()}.json"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(compute()))
    scores: Scores = json.loads(path.read_text())
    return scores
