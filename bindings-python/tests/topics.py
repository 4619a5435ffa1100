"""A corpus whose vocabulary is large and even enough to be dealt into many parts."""

import copy
import functools

import numpy as np
from gensim.models import Word2Vec

TOPICS, TOPIC_WORDS, LENGTH = 400, 20, 25


def _sentences(count):
    """The words of a sentence are all from one topic."""
    random = np.random.default_rng(1)
    topics = random.integers(TOPICS, size=(count, 1))
    numbers = topics * TOPIC_WORDS + random.integers(TOPIC_WORDS, size=(count, LENGTH))
    words = [f"w{number}" for number in range(TOPICS * TOPIC_WORDS)]
    return [[words[number] for number in row] for row in numbers.tolist()]


TEXT = _sentences(12_000)
WORDS = len(TEXT) * LENGTH


@functools.cache
def _prototype(**settings):
    model = Word2Vec(**{"vector_size": 16, "window": 3, "sample": 3e-5, **settings})
    model.build_vocab(TEXT)
    return model


def new_model(workers, kind=Word2Vec, **settings):
    model = copy.deepcopy(_prototype(**settings))
    model.workers, model.__class__ = workers, kind
    return model


def outcome(model, corpus=TEXT, epochs=2, **arguments):
    """All that a training leaves behind, in a form that compares bit for bit."""
    source = "corpus_file" if isinstance(corpus, str) else "corpus_iterable"
    arguments = {source: corpus, "total_words": WORDS, "compute_loss": True, **arguments}
    counts = model.train(**arguments, epochs=epochs)
    weights = model.wv.vectors.tobytes(), model.syn1neg.tobytes()
    return counts, model.get_latest_training_loss(), hash(weights), model.random.bytes(16)


def accuracy(model):
    """How often a word's nearest neighbour is of its own topic."""
    vectors = model.wv.get_normed_vectors()
    topics = np.array([int(word[1:]) // TOPIC_WORDS for word in model.wv.index_to_key])
    sample = np.arange(0, len(vectors), 16)
    similarities = vectors[sample] @ vectors.T
    similarities[np.arange(len(sample)), sample] = -1
    return np.mean(topics[similarities.argmax(1)] == topics[sample])
