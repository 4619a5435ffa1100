"""`Word2Vec.train` through lanekit.

gensim keeps its loops, threads, logging and callbacks. Two more callbacks enclose each epoch, on
the caller's thread: one sets up what the workers share, and the other waits for the workers and
raises their error. The user's callbacks run outside them.
"""

import logging
import os
from collections.abc import Callable, Iterable
from typing import Any

from lanekit._native import VERSION, isa
from lanekit.gensim import _producer
from lanekit.gensim._calls import Counts, Kernel, Reading, Request
from lanekit.gensim._epoch import Epoch
from lanekit.gensim._threads import current_group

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
    run, arguments = _Run(Request(model, *totals, share_negatives)), list(args)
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
        if is_ours and (source := _producer.source_for(model, data_iterator)):
            return _producer.produce(model, source, *rest, **named)
        data_iterator = group.read(data_iterator)
    return stock(model, data_iterator, *rest, **named)


# These have the parameters of gensim's functions, which a subclass may pass by name.


def train_batch_sg(
    stock: Callable[..., int], model: Any, sentences: Any, alpha: Any, _work: Any, compute_loss: Any
) -> int:
    if epoch := _epoch_of(model):
        kernel = Kernel(skip_gram=True, compute_loss=bool(compute_loss))
        return epoch.run(lambda: epoch.jobs.submit(kernel, sentences, alpha), 0)
    return stock(model, sentences, alpha, _work, compute_loss)


def train_batch_cbow(
    stock: Callable[..., int],
    model: Any,
    sentences: Any,
    alpha: Any,
    _work: Any,
    _neu1: Any,
    compute_loss: Any,
) -> int:
    if epoch := _epoch_of(model):
        kernel = Kernel(skip_gram=False, compute_loss=bool(compute_loss))
        return epoch.run(lambda: epoch.jobs.submit(kernel, sentences, alpha), 0)
    return stock(model, sentences, alpha, _work, _neu1, compute_loss)


def train_epoch(
    stock: Callable[..., Counts],
    model: Any,
    corpus_file: Any,
    offset: Any,
    _cython_vocab: Any,
    _cur_epoch: Any,
    _expected_examples: Any,
    _expected_words: Any,
    _work: Any,
    _neu1: Any,
    compute_loss: Any,
    *,
    skip_gram: bool,
) -> Counts:
    """Replaces `train_epoch_sg` and `train_epoch_cbow`."""
    totals = _expected_examples, _expected_words
    epoch = _epoch_of(model)
    if not epoch:
        scratch = _work, _neu1
        return stock(
            model, corpus_file, offset, _cython_vocab, _cur_epoch, *totals, *scratch, compute_loss
        )

    if current_group() is not epoch and len(rivals := _epochs_of(model)) > 1:
        # The call could belong to any of these, so none may pass for complete.
        for rival in rivals:
            rival.fail(ValueError("lanekit cannot train this model: another thread is training it"))
        return 0, 0, 0

    def work() -> Counts:
        reading = Reading(os.fsdecode(corpus_file), offset, _cur_epoch, *totals)
        return epoch.files.submit(Kernel(skip_gram, bool(compute_loss)), reading)

    return epoch.run(work, (0, 0, 0))


def _epoch_of(model: Any) -> Epoch | None:
    """This thread's epoch. A thread that a subclass has made itself gets any of the model's."""
    group = current_group()
    if isinstance(group, Epoch) and group.model is model:
        return group
    return next(iter(_epochs_of(model)), None)


def _epochs_of(model: Any) -> list[Epoch]:
    return [epoch for epoch in _epochs.copy() if epoch.model is model]
