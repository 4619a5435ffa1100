"""`Word2Vec.train` through lanekit, which FastText and Doc2Vec run too.

gensim keeps its loops, threads, logging and callbacks. Two more callbacks enclose each epoch, on
the caller's thread: one sets up what the workers share, and the other waits for the workers and
raises their error. The user's callbacks run outside them.
"""

import logging
from collections.abc import Callable, Iterable
from typing import Any

from lanekit._native import VERSION, isa
from lanekit.gensim._models import producer
from lanekit.gensim._models.calls import Request
from lanekit.gensim._models.epoch import Epoch
from lanekit.gensim._models.threads import current_group
from lanekit.gensim._models.trainers import Ngrams

# The places of some parameters of `train`, after `self`.
_PLACES = {"total_examples": 2, "total_words": 3, "callbacks": 11}

# What the latest `enable` has asked for.
share_negatives = False

_logger = logging.getLogger("lanekit.gensim")
# The epochs under way. The kernels leave any other call to gensim.
_epochs: set[Epoch] = set()


class _Run:
    """One call of `train`."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._epoch: Epoch | None = None
        self._logged = False

    def enclose(self, callbacks: Iterable[Any]) -> tuple[Any, ...]:
        """The user's callbacks between this run's."""
        callbacks = tuple(callbacks)
        if any(isinstance(callback, _Callback) for callback in callbacks):
            # `train` has two wrappers of lanekit's, with someone else's between them.
            return callbacks
        end = _Callback("on_epoch_end", self._end_epoch)
        return end, *callbacks, _Callback("on_epoch_begin", self._begin_epoch)

    def close_epoch(self) -> None:
        epoch, self._epoch = self._epoch, None
        if epoch:
            try:
                epoch.close()
            finally:
                _epochs.discard(epoch)

    def _begin_epoch(self) -> None:
        self._epoch = Epoch(self._request)
        _epochs.add(self._epoch)
        if not self._logged:
            self._logged = True
            _logger.info("training with lanekit %s, on its %s kernels", VERSION, isa())

    def _end_epoch(self) -> None:
        if epoch := self._epoch:
            self.close_epoch()
            epoch.raise_if_failed()


class _Callback:
    """A gensim callback that acts on one event."""

    def __init__(self, event: str, action: Callable[[], None]) -> None:
        setattr(self, event, lambda model: action())

    def _ignore(self, model: Any) -> None:
        pass

    on_train_begin = on_epoch_begin = on_epoch_end = on_train_end = _ignore


def train(stock: Callable[..., Any], model: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Replaces the method."""
    given = kwargs | {name: args[place] for name, place in _PLACES.items() if place < len(args)}
    totals = given.get("total_examples"), given.get("total_words")
    run, arguments = _Run(Request(model, *totals, share_negatives, Ngrams())), list(args)
    callbacks = run.enclose(given.get("callbacks", ()))
    if len(arguments) > _PLACES["callbacks"]:
        arguments[_PLACES["callbacks"]] = callbacks
    else:
        kwargs["callbacks"] = callbacks
    try:
        return stock(model, *arguments, **kwargs)
    finally:
        run.close_epoch()


def read_guarded(
    stock: Callable[..., Any], model: Any, data_iterator: Any, *rest: Any, **named: Any
) -> Any:
    """Replaces `_job_producer`. A subclass's override runs first, and sees the corpus itself."""
    if group := current_group():
        is_ours = isinstance(group, Epoch) and group.model is model
        if is_ours and (source := producer.source_for(model, data_iterator)):
            return producer.produce(model, source, *rest, **named)
        data_iterator = group.read(data_iterator)
    return stock(model, data_iterator, *rest, **named)


def epochs_of(model: Any) -> list[Epoch]:
    """The model's epochs that are under way."""
    return [epoch for epoch in _epochs.copy() if epoch.model is model]
