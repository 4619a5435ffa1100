"""Compares all that a model holds, and all that it logs, with stock gensim's."""

import logging
import sys
from contextlib import contextmanager

import numpy as np
import pytest
from gensim.models import KeyedVectors, Word2Vec

from support import stock_gensim


def state(value):
    """A form that is equal for two values only if their types, orders and bits are."""
    if isinstance(value, Word2Vec | KeyedVectors):
        ignored = {"load", "load_fasttext_format", "total_train_time"}
        return state({name: it for name, it in vars(value).items() if name not in ignored})
    if isinstance(value, np.random.RandomState):
        return state(value.get_state())
    if isinstance(value, np.ndarray):
        content = state(value.tolist()) if value.dtype == object else value.tobytes()
        return type(value), value.dtype, value.shape, content, _sharing(value)
    if isinstance(value, dict):
        items = [(state(key), state(it)) for key, it in value.items() if key != "datetime"]
        return type(value), getattr(value, "default_factory", None), items
    if isinstance(value, list | tuple):
        return type(value), [state(it) for it in value]
    return type(value), value


def _sharing(array):
    """For an array of objects, the first place of each one."""
    first = {}
    objects = array if array.dtype == object else []
    return [first.setdefault(id(it), at) for at, it in enumerate(objects)]


@contextmanager
def logged():
    """Collects gensim's lines from INFO up, but for their times."""
    lines, logger = [], logging.getLogger("gensim")

    class Handler(logging.Handler):
        def emit(self, record):
            if "words/s" in record.msg:
                lines.append((record.name, record.msg, record.args[:2], record.args[3:]))
            elif "lifecycle" not in record.msg:
                lines.append((record.name, record.levelno, record.getMessage()))

    handler, level = Handler(), logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield lines
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


@contextmanager
def calls_into_gensim():
    """Collects the names of gensim's functions that this thread calls."""
    names = set()

    def note(frame, event, _):
        if event == "call" and frame.f_globals.get("__name__", "").startswith("gensim."):
            names.add(frame.f_code.co_qualname)

    sys.setprofile(note)
    try:
        yield names
    finally:
        sys.setprofile(None)


def assert_as_gensim(work, without=()):
    """`work` gives and logs the same as in stock gensim, without those functions of gensim's."""
    with logged() as our_lines, calls_into_gensim() as called:
        ours = work()
    with stock_gensim(), logged() as stock_lines:
        stock = work()
    assert state(ours) == state(stock)
    assert our_lines == stock_lines
    assert not called & set(without)
    return ours


def assert_fails_as_gensim(work):
    """`work` raises what it raises in stock gensim. Returns that type."""
    with stock_gensim(), pytest.raises(Exception) as expected:
        work()
    with pytest.raises(Exception) as found:
        work()
    assert found.type is expected.type
    return found.type
