"""Gives each call of a kernel a `Trainer` that has the model as it is at that moment.

gensim's kernels read the model anew in each call. A `Trainer` reads it once, and builds tables of
the words and their Huffman paths, so it is used again only while the model looks unchanged.
"""

import operator
from typing import Any, NamedTuple

from lanekit._native import NgramRows, Trainer
from lanekit.gensim._models.errors import checking_model
from lanekit.gensim._models.families import DOC2VEC, FASTTEXT, family_of
from lanekit.gensim._models.hooks import has_hooks
from lanekit.gensim._models.paths import Paths, paths_of

# What a `Trainer` reads of the model, of its `wv` and `dv`, and of `wv.expandos`.
_SETTINGS = ("hs", "negative", "sample", "cbow_mean", "window", "shrink_windows", "workers")
_OF_MODEL = (*_SETTINGS, "alpha", "min_alpha", "epochs", "random", "syn1", "syn1neg", "cum_table")
_OF_DOC2VEC = ("sg", "dbow_words", "dm_concat", "dm_tag_count")
_OF_WV = ("vector_size", "vectors", "vectors_lockf", "index_to_key", "key_to_index")
_OF_FASTTEXT = ("vectors_vocab", "vectors_vocab_lockf", "vectors_ngrams", "vectors_ngrams_lockf")
_OF_EXPANDOS = ("sample_int", "code", "point")


class Tables(NamedTuple):
    """What the native code needs of a model besides its own arrays."""

    paths: Paths | None
    ngrams: NgramRows | None
    has_tags: bool


class Ngrams:
    """FastText's `buckets_word` in native form. One call of `train` copies each such list once."""

    def __init__(self) -> None:
        self._last: tuple[Any, int, NgramRows] | None = None

    def of(self, model: Any) -> NgramRows:
        lists, last = model.wv.buckets_word, self._last
        if last is None or last[0] is not lists or last[1] != operator.length_hint(lists):
            last = self._last = lists, operator.length_hint(lists), NgramRows(lists)
        return last[2]


class Trainers:
    """The trainers of one epoch."""

    def __init__(self, model: Any, share_negatives: bool, ngrams: Ngrams) -> None:
        self._model = model
        self._share_negatives = share_negatives
        self._ngrams = ngrams
        # An override may write into the vocabulary or a path, which a snapshot does not show. It
        # may also mend a model that would be refused now.
        self._last = None if has_hooks(model) else (_Snapshot(model), self._new())

    def current(self) -> Trainer:
        """Raises `ValueError` if the model cannot be trained as it is."""
        if self._last is None:
            return self._new()
        (before, trainer), now = self._last, _Snapshot(self._model)
        if not now.matches(before):
            trainer = self._new()
            self._last = now, trainer
        return trainer

    def _new(self) -> Trainer:
        model, family = self._model, family_of(self._model)
        with checking_model("train"):
            ngrams = self._ngrams.of(model) if family is FASTTEXT else None
            tables = Tables(paths_of(model) if model.hs else None, ngrams, family is DOC2VEC)
            return Trainer(model, tables, self._share_negatives)


class _Snapshot:
    """Which objects a `Trainer` would read, and the size of the vocabulary."""

    def __init__(self, model: Any) -> None:
        wv, dv = model.wv, getattr(model, "dv", ())
        self._objects = [getattr(model, name, None) for name in (*_OF_MODEL, *_OF_DOC2VEC)]
        self._objects += [getattr(wv, name, None) for name in (*_OF_WV, *_OF_FASTTEXT)]
        self._objects += [getattr(dv, name, None) for name in _OF_WV]
        self._objects.append(getattr(wv, "buckets_word", None))
        self._objects += map(wv.expandos.get, _OF_EXPANDOS)
        self._sizes = len(wv), len(dv), operator.length_hint(wv.key_to_index)

    def matches(self, other: "_Snapshot") -> bool:
        return self._sizes == other._sizes and all(map(operator.is_, self._objects, other._objects))
