"""`KeyedVectors` to test with, and what a call on them does in stock gensim."""

import logging
import warnings

import numpy as np
from gensim.models import KeyedVectors

from support import stock_gensim


def keyed(keys, size=7, dtype=np.float32, counts=None):
    """Random vectors for these keys, or for that many."""
    keys = [f"wörd{n}" for n in range(keys)] if isinstance(keys, int) else keys
    kv = KeyedVectors(size, dtype=dtype)
    kv.add_vectors(keys, np.random.default_rng(size).normal(size=(len(keys), size)))
    if counts is not None:
        kv.expandos["count"] = np.array(counts)
    return kv


def outcome(work):
    """What `work` returns or the type of what it raises, and what gensim's vectors log."""
    logger, handler, lines = logging.getLogger(KeyedVectors.__module__), logging.Handler(), []
    handler.emit = lambda record: lines.append(
        (record.levelname, record.msg, *map(str, record.args))
    )
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.DEBUG)
    try:
        with warnings.catch_warnings(action="ignore"):
            return work(), lines
    except Exception as error:  # noqa: BLE001
        return type(error), lines
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


def as_in_gensim(work):
    """Asserts that `work` has the same outcome in stock gensim, and returns its result."""
    ours = outcome(work)
    with stock_gensim():
        assert ours == outcome(work)
    return ours[0]
