"""Keeps the byte-order mark of a `corpus_file` out of the vocabulary."""

import importlib
import os
from collections.abc import Callable, Iterator
from inspect import BoundArguments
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


def scan_vocab(stock: Callable[..., Any], call: BoundArguments) -> Any:
    """Replaces the method."""
    if file := call.arguments.pop("corpus_file", None):
        call.arguments["corpus_iterable"] = _UnmarkedSentences(file)
    return stock(*call.args, **call.kwargs)
