"""Corpora, comparisons with stock gensim, and proof of who did the work."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import numpy as np
from gensim.models import Word2Vec, word2vec
from gensim.models.callbacks import CallbackAny2Vec
from gensim.test.utils import datapath
from gensim.utils import simple_preprocess

import lanekit

LEE = [
    simple_preprocess(line)
    for line in Path(datapath("lee_background.cor")).read_text("utf-8").splitlines()
]
LEE_WORDS = sum(map(len, LEE))
KERNELS = [
    f"{kind}_{architecture}"
    for kind in ("train_batch", "train_epoch", "score_sentence")
    for architecture in ("sg", "cbow")
]
HS = {"hs": 1, "negative": 0}
SETTINGS = {
    "cbow": {},
    "cbow-hs": HS,
    "sg": {"sg": 1},
    "sg-hs": {"sg": 1, **HS},
    "cbow-both": {"hs": 1},
    "sg-both": {"sg": 1, "hs": 1},
    "sum": {"cbow_mean": 0},
    "whole-windows": {"shrink_windows": False},
    "no-subsampling": {"sample": 0},
    "sample-none": {"sample": None},
    "sample-none-hs": {"sample": None, **HS},
    "float-window": {"window": 2.5},
    "no-sampling-at-all": {"sample": 0, **HS},
    "odd-size": {"vector_size": 37, "window": 1},
}


@contextmanager
def stock_gensim():
    lanekit.gensim.disable()
    try:
        yield
    finally:
        lanekit.gensim.enable()


@contextmanager
def only_lanekit():
    """Fails if any of gensim's own kernels is called."""
    lanekit.gensim.disable()
    spies = {name: mock.Mock(wraps=getattr(word2vec, name)) for name in KERNELS}
    with mock.patch.multiple(word2vec, **spies):
        lanekit.gensim.enable()
        try:
            yield
        finally:
            lanekit.gensim.disable()
    lanekit.gensim.enable()
    assert not [name for name, spy in spies.items() if spy.called]


def both(work):
    """What `work` gives through lanekit, and in stock gensim."""
    with only_lanekit():
        ours = work()
    with stock_gensim():
        return ours, work()


def weights(model):
    return [model.wv.vectors, *(vars(model)[n] for n in ("syn1", "syn1neg") if n in vars(model))]


def assert_follows(ours, stock):
    for found, wanted in zip(weights(ours), weights(stock), strict=True):
        assert np.linalg.norm(found - wanted) < 1e-3 * np.linalg.norm(wanted)
    assert ours.random.bytes(16) == stock.random.bytes(16)


def assert_same(first, second):
    assert all(map(np.array_equal, weights(first), weights(second)))


def untrained(sentences=LEE, **settings):
    model = Word2Vec(**{"workers": 1, "epochs": 2, **settings})
    model.build_vocab(sentences)
    return model


def train(model, sentences=LEE, **arguments):
    """Returns the numbers of kept and raw words."""
    return model.train(sentences, total_examples=len(sentences), epochs=model.epochs, **arguments)


def trained(sentences=LEE, **settings):
    model = untrained(sentences, **settings)
    train(model, sentences)
    return model


def write(path, sentences):
    path.write_text("".join(" ".join(words) + "\n" for words in sentences), "utf-8")
    return str(path)


def run_python(code, *arguments):
    """The output of a fresh interpreter."""
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


class AfterEpoch(CallbackAny2Vec):
    def __init__(self, action):
        self.on_epoch_end = action
