"""How good FastText and Doc2Vec get on two workers, with gensim's defaults."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from compare import resident
from compare.gensim_jobs import models, process
from compare.gensim_jobs.models import Model
from compare.word2vec import scores
from compare.word2vec.scores import Scores

MODELS = models.FASTTEXT_CBOW, models.FASTTEXT_SKIP_GRAM, models.DOC2VEC_DM, models.DOC2VEC_DBOW
WORKERS = 2

DOCUMENTS = 10_000
"""A share of this many has a standard error of 0.005 at most."""

BATCH = 200
"""The documents whose similarities to all others are held at once."""

PEAK = "Peak memory, MB"
"""Not a score, but it comes from the same training."""


def lanekit_scores(model: Model, corpus: Path, seed: int) -> Scores:
    return process.with_lanekit(partial(_train_and_score, model, corpus, seed), WORKERS)


def gensim_scores(model: Model, corpus: Path, seed: int) -> Scores:
    """Two workers of gensim's never repeat themselves. The first result stays in the cache."""
    settings = {**model.settings, "kind": model.kind, "seed": seed, "workers": WORKERS}
    work = partial(process.stock, partial(_train_and_score, model, corpus, seed))
    return scores.cached(corpus, {**settings, "documents": DOCUMENTS}, work)


def _train_and_score(model: Model, corpus: Path, seed: int) -> Scores:
    trained = model.train(corpus, seed=seed, workers=WORKERS)
    peak = {PEAK: resident.peak() / 1e6}
    if model.kind == "Doc2Vec":
        return {"Nearest to its own vector": _share_nearest_own(trained, corpus), **peak}
    return scores.score(trained.wv) | peak


def _share_nearest_own(trained: Any, corpus: Path) -> float:
    """The share of a sample whose inferred vector is nearest to their trained one, by cosine."""
    lines = corpus.read_bytes().splitlines()
    sample = np.arange(DOCUMENTS) * len(lines) // DOCUMENTS
    inferred = np.array([trained.infer_vector(lines[tag].decode().split()) for tag in sample])
    unit = trained.dv.get_normed_vectors()
    batches = np.split(inferred, range(BATCH, DOCUMENTS, BATCH))
    nearest = np.concatenate([(batch @ unit.T).argmax(axis=1) for batch in batches])
    return float(np.mean(nearest == sample))
