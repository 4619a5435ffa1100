"""Keeps the byte-order mark of a `corpus_file` out of the vocabulary."""

import os
from collections.abc import Callable
from typing import Any

from lanekit.gensim._patches import Patch


def scan_vocab(
    stock: Callable[..., Any],
    model: Any,
    /,
    corpus_iterable: Any = None,
    corpus_file: Any = None,
    *args: Any,
    **kwargs: Any,
) -> Any:
    """Replaces the method."""
    if corpus_file:
        # This imports gensim, which `import lanekit` must not need.
        from lanekit.gensim._sentences import UnmarkedSentences

        source = os.fsdecode(corpus_file) if isinstance(corpus_file, bytes) else corpus_file
        corpus_iterable, corpus_file = UnmarkedSentences(source), None
    return stock(model, corpus_iterable, corpus_file, *args, **kwargs)


PATCHES = [Patch("word2vec.Word2Vec.scan_vocab", scan_vocab)]
