"""FastText and Doc2Vec models, and their comparison with stock gensim's."""

import numpy as np
from gensim.models import Doc2Vec, FastText
from gensim.models.doc2vec import TaggedDocument

import lanekit
from support import LEE, stock_gensim

# Few buckets, so that words share rows by chance too, and some have a row twice.
BUCKETS = 5000
DOCUMENTS = [TaggedDocument(words, [tag]) for tag, words in enumerate(LEE)]
MODES = {
    "dm": {},
    "dm-sum": {"cbow_mean": 0},
    "concat": {"dm_concat": 1, "window": 2},
    "dbow": {"dm": 0},
    "dbow-words": {"dm": 0, "dbow_words": 1},
}
SMALL = {"workers": 1, "epochs": 2, "vector_size": 20}


def fasttext(sentences=None, **settings):
    return FastText(sentences, **{**SMALL, "bucket": BUCKETS, **settings})


def doc2vec(documents=None, **settings):
    return Doc2Vec(documents, **{**SMALL, **settings})


def weights(model):
    if isinstance(model, FastText):
        inputs = [model.wv.vectors_vocab, model.wv.vectors_ngrams, model.wv.vectors]
    else:
        inputs = [model.wv.vectors, model.dv.vectors]
    return [*inputs, *(vars(model)[name] for name in ("syn1", "syn1neg") if name in vars(model))]


def both(work):
    """What `work` gives through lanekit, and in stock gensim."""
    assert lanekit.gensim.is_enabled()
    ours = work()
    with stock_gensim():
        return ours, work()


def assert_near(found, wanted):
    assert np.linalg.norm(found - wanted) <= 1e-3 * np.linalg.norm(wanted)


def assert_follows(ours, stock):
    for found, wanted in zip(weights(ours), weights(stock), strict=True):
        assert_near(found, wanted)
    # lanekit adds in another order, so equal bits would mean that gensim has done the work.
    assert not have_same_bits(ours, stock)
    assert ours.random.bytes(16) == stock.random.bytes(16)


def have_same_bits(first, second):
    return all(map(np.array_equal, weights(first), weights(second)))


def train(model, corpus, **arguments):
    """Returns the numbers of counted and raw words, which Doc2Vec's `train` does not."""
    totals = {"total_examples": model.corpus_count, "total_words": model.corpus_total_words}
    source = {"corpus_file" if isinstance(corpus, str) else "corpus_iterable": corpus}
    counts = []
    model._log_train_end = lambda raw, counted, *rest: counts.extend((counted, raw))
    try:
        model.train(**source, **totals, epochs=model.epochs, **arguments)
    finally:
        del model._log_train_end
    return tuple(counts)
