"""Gives each call of a kernel a `Trainer` that has the model as it is at that moment.

gensim's kernels read the model anew in each call. A `Trainer` reads it once, and builds tables of
the words and their Huffman paths, so it is used again only while the model looks unchanged.
"""

import operator
from typing import Any

from lanekit._native import Trainer
from lanekit.gensim._errors import checking_model
from lanekit.gensim._hooks import has_hooks
from lanekit.gensim._paths import paths_of

# What a `Trainer` reads of the model, of its `wv`, and of `wv.expandos`.
_SETTINGS = ("hs", "negative", "sample", "cbow_mean", "window", "shrink_windows", "workers")
_OF_MODEL = (*_SETTINGS, "alpha", "min_alpha", "epochs", "random", "syn1", "syn1neg", "cum_table")
_OF_WV = ("vector_size", "vectors", "vectors_lockf", "index_to_key", "key_to_index")
_OF_EXPANDOS = ("sample_int", "code", "point")


class Trainers:
    """The trainers of one epoch."""

    def __init__(self, model: Any, share_negatives: bool) -> None:
        self._model = model
        self._share_negatives = share_negatives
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
        model = self._model
        with checking_model("train"):
            return Trainer(model, paths_of(model) if model.hs else None, self._share_negatives)


class _Snapshot:
    """Which objects a `Trainer` would read, and the size of the vocabulary."""

    def __init__(self, model: Any) -> None:
        wv = model.wv
        self._objects = [getattr(model, name, None) for name in _OF_MODEL]
        self._objects += [getattr(wv, name, None) for name in _OF_WV]
        self._objects += map(wv.expandos.get, _OF_EXPANDOS)
        self._sizes = len(wv), operator.length_hint(wv.key_to_index)

    def matches(self, other: "_Snapshot") -> bool:
        return self._sizes == other._sizes and all(map(operator.is_, self._objects, other._objects))
