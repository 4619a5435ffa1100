"""Doc2Vec's vectors for new documents."""

import operator
import os
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lanekit._native import Inferrer, get_num_threads
from lanekit.gensim._models.errors import checking_model
from lanekit.gensim._models.families import DOC2VEC, family_of
from lanekit.gensim._models.hooks import wraps_kernels
from lanekit.gensim._models.paths import paths_of
from lanekit.gensim._models.trainers import Tables
from lanekit.gensim._patches import Patch
from lanekit.gensim._stock import is_stock

# The steps of one native call, for each thread. Ctrl-C is seen between two calls.
_STEPS_PER_CALL = 1 << 19


def infer_vectors(
    model: Any,
    documents: Iterable[Iterable[Hashable]],
    *,
    alpha: float | None = None,
    min_alpha: float | None = None,
    epochs: int | None = None,
    seed: int = 0,
) -> NDArray[np.float32]:
    """A row for each document, trained as by `model.infer_vector`, on lanekit's threads.

    A document is a list of words, or a `TaggedDocument`. Its row depends on nothing but the model,
    the words that the model knows, the settings and `seed`. The model is only read, and `enable` is
    not needed.
    """
    if family_of(model) is not DOC2VEC:
        raise TypeError(f"`model` is a {type(model).__name__}; it must be a Doc2Vec")
    if hasattr(documents, "words") and hasattr(documents, "tags"):
        raise TypeError("`documents` is one document; it must be an iterable of them")
    for name, value in ("alpha", alpha), ("min_alpha", min_alpha), ("epochs", epochs):
        if value is not None and not 0 <= value < 2**32:
            raise ValueError(f"`{name}` is {value}; it must be at least 0 and below 2**32")
    seed = operator.index(seed) % 2**64
    inferrer = _new_inferrer(model, None, alpha, min_alpha, epochs)
    words = _STEPS_PER_CALL * get_num_threads() // max(epochs or model.epochs, 1)
    return np.concatenate([inferrer.infer_all(some, seed) for some in _gather(documents, words)])


def infer_vector(
    stock: Callable[..., Any],
    self: Any,
    doc_words: Any,
    alpha: Any = None,
    min_alpha: Any = None,
    epochs: Any = None,
) -> Any:
    """Replaces the method."""
    is_wrapped = wraps_kernels(DOC2VEC, DOC2VEC.job_kernels) or not (
        is_stock(stock) and is_stock(DOC2VEC.module.pseudorandom_weak_vector)
    )
    # gensim refuses a string in its own words.
    if is_wrapped or isinstance(doc_words, str):
        return stock(self, doc_words, alpha, min_alpha, epochs)
    words = list(doc_words)
    text = " ".join(words)
    seed = hash(text) % 2**32 if text else int.from_bytes(os.urandom(4))
    return _new_inferrer(self, words, alpha, min_alpha, epochs).infer(self, words, seed)


def _new_inferrer(model: Any, words: Any, alpha: Any, min_alpha: Any, epochs: Any) -> Inferrer:
    """As in gensim, None or 0 stands for the model's setting."""
    rates = alpha or model.alpha, min_alpha or model.min_alpha
    with checking_model("infer with"):
        tables = Tables(paths_of(model, words) if model.hs else None, None, has_tags=True)
        return Inferrer(model, tables, max(epochs or model.epochs, 0), *rates)


def _gather(documents: Iterable[Any], most_words: int) -> Iterator[list[list[Hashable]]]:
    """The documents' words, in lists of about `most_words`. There is at least one."""
    some: list[list[Hashable]] = []
    count = 0
    for index, document in enumerate(documents):
        words = getattr(document, "words", document)
        if isinstance(words, str | bytes):
            raise TypeError(f"`documents[{index}]` is a string; it must be a list of words")
        some.append(list(words))
        count += 1 + len(some[-1])
        if count >= most_words:
            yield some
            some, count = [], 0
    yield some


PATCHES = [Patch("doc2vec.Doc2Vec.infer_vector", infer_vector)]
