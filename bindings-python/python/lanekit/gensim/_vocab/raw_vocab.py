"""The words and the counts of a scan, on their way to `prepare_vocab`.

gensim passes them in the dict `raw_vocab`, which `build_vocab` usually deletes at once. With many
words, making that dict takes longer than the scan. So it is made only if something can see it.
"""

import functools
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lanekit.gensim._patches import Function, Patch
from lanekit.gensim._stock import are_stock

# The methods that run while the model has its `raw_vocab`.
_OBSERVERS = ("scan_vocab", "_scan_vocab", "prepare_vocab", "add_lifecycle_event")

# Its `model` is the one whose `build_vocab` this thread is in, if that needs no dict.
_local = threading.local()


class RawVocab(Mapping[Any, int]):
    """The words in order of first sight, and their counts."""

    def __init__(self, words: Sequence[Any], counts: NDArray[np.int64]) -> None:
        self.words, self.counts = words, counts

    @functools.cached_property
    def as_dict(self) -> defaultdict[Any, int]:
        return defaultdict(int, zip(self.words, self.counts.tolist(), strict=True))

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.words)

    def __getitem__(self, word: Any) -> int:
        return self.as_dict[word]


def store(model: Any, scanned: RawVocab) -> None:
    """Sets `raw_vocab`."""
    model.raw_vocab = scanned if getattr(_local, "model", None) is model else scanned.as_dict


def load(model: Any) -> RawVocab | None:
    """`raw_vocab`, if its counts are positive integers whose sum a double holds exactly."""
    raw = model.raw_vocab
    if isinstance(raw, RawVocab):
        return raw
    if type(raw) not in (dict, defaultdict, Counter) or not set(map(type, raw.values())) <= {int}:
        return None
    if min(raw.values(), default=1) < 1 or sum(raw.values()) >= 2**53:
        return None
    return RawVocab(list(raw), np.fromiter(raw.values(), np.int64, len(raw)))


def settle(model: Any) -> None:
    """Makes `raw_vocab` the dict that gensim would have."""
    if isinstance(raw := getattr(model, "raw_vocab", None), RawVocab):
        model.raw_vocab = raw.as_dict


def build_vocab(
    stock: Function,
    model: Any,
    /,
    corpus_iterable: Any = None,
    corpus_file: Any = None,
    update: Any = False,
    progress_per: Any = 10000,
    keep_raw_vocab: Any = False,
    trim_rule: Any = None,
    **kwargs: Any,
) -> Any:
    """Replaces the method."""
    is_seen = keep_raw_vocab or trim_rule is not None or kwargs.get("dry_run")
    is_seen = is_seen or not are_stock(model, _OBSERVERS)
    arguments = corpus_iterable, corpus_file, update, progress_per, keep_raw_vocab, trim_rule
    _local.model = None if is_seen else model
    try:
        return stock(model, *arguments, **kwargs)
    finally:
        _local.model = None
        settle(model)


PATCHES = [
    Patch("word2vec.Word2Vec.build_vocab", build_vocab),
    Patch("doc2vec.Doc2Vec.build_vocab", build_vocab),
]
