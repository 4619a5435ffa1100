"""Keeps the byte-order mark of a `corpus_file` out of the vocabulary."""

import importlib
import os
from collections.abc import Callable, Iterator
from typing import Any

_MARK = "\ufeff"


class _UnmarkedSentences:
    """gensim's sentences of a file, less any mark at their start. Joined files have several."""

    def __init__(self, file: Any) -> None:
        reader = importlib.import_module("gensim.models.word2vec").LineSentence
        self._sentences = reader(os.fsdecode(file) if isinstance(file, bytes) else file)

    def __iter__(self) -> Iterator[list[str]]:
        for words in self._sentences:
            while words and words[0].startswith(_MARK):
                words[:1] = words[0].lstrip(_MARK).split()
            if words:
                yield words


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
        corpus_iterable, corpus_file = _UnmarkedSentences(corpus_file), None
    return stock(model, corpus_iterable, corpus_file, *args, **kwargs)
