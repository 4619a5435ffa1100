"""Gives each call of a kernel a `Trainer` that has the model as it is at that moment.

gensim's kernels read the model anew in each call. A `Trainer` reads it once, and builds tables of
the words and their Huffman paths, so it is used again only while the model looks unchanged.
"""

import importlib
import operator
from typing import Any

from lanekit._native import Trainer
from lanekit.gensim._errors import checking_model
from lanekit.gensim._paths import paths_of

# What a `Trainer` reads of the model, of its `wv`, and of `wv.expandos`.
_SETTINGS = ("hs", "negative", "sample", "cbow_mean", "window", "shrink_windows", "workers")
_OF_MODEL = (*_SETTINGS, "alpha", "min_alpha", "epochs", "random", "syn1", "syn1neg", "cum_table")
_OF_WV = ("vector_size", "vectors", "vectors_lockf", "index_to_key", "key_to_index")
_OF_EXPANDOS = ("sample_int", "code", "point")

# The methods that run before or between the kernels' calls, within an epoch.
_HOOKS = (
    "_train_epoch",
    "_train_epoch_corpusfile",
    "_worker_loop",
    "_worker_loop_corpusfile",
    "_get_thread_working_mem",
    "_do_train_job",
    "_do_train_epoch",
    "_job_producer",
)


class Trainers:
    """The trainers of one epoch."""

    def __init__(self, model: Any) -> None:
        self._model = model
        # An override may write into the vocabulary or a path, which a snapshot does not show. It
        # may also mend a model that would be refused now.
        self._last = None if _has_overrides(model) else (_Snapshot(model), _new_trainer(model))

    def current(self) -> Trainer:
        """Raises `ValueError` if the model cannot be trained as it is."""
        if self._last is None:
            return _new_trainer(self._model)
        (before, trainer), now = self._last, _Snapshot(self._model)
        if not now.matches(before):
            trainer = _new_trainer(self._model)
            self._last = now, trainer
        return trainer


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


def _new_trainer(model: Any) -> Trainer:
    with checking_model("train"):
        return Trainer(model, paths_of(model) if model.hs else None)


def _has_overrides(model: Any) -> bool:
    stock = importlib.import_module("gensim.models.word2vec").Word2Vec
    return any(
        getattr(getattr(model, name), "__func__", None) is not getattr(stock, name)
        for name in _HOOKS
    )
