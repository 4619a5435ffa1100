"""`Word2Vec.train` through lanekit.

gensim keeps its loops, threads, logging and callbacks. Two more callbacks enclose each epoch, on
the caller's thread: one sets up what the workers share, and the other waits for the workers and
raises their error. The user's callbacks run outside them.
"""

import logging
import os
import threading
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from lanekit._native import VERSION, FileEpoch, isa
from lanekit.gensim._threads import ThreadGroup, current_group
from lanekit.gensim._trainers import Trainers

T = TypeVar("T")
# Sentences, kept words and raw words.
Counts = tuple[int, int, int]

# The place of `callbacks` among the parameters of `train`, after `self`.
_CALLBACKS = 11

_logger = logging.getLogger("lanekit.gensim")
_loss_lock = threading.Lock()
# The epochs under way. The kernels leave any other call to gensim.
_epochs: set["_Epoch"] = set()


class _Epoch(ThreadGroup):
    """What the workers of one epoch share."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self.trainers = Trainers(model)
        self.file = FileEpoch()
        super().__init__(reader=model._job_producer)

    def cancel(self) -> None:
        super().cancel()
        self.file.stop()

    def train_batch(self, sentences: Any, alpha: Any, compute_loss: Any, *, skip_gram: bool) -> int:
        arguments = skip_gram, sentences, alpha, bool(compute_loss)
        return self.run(lambda: self.trainers.current().train_batch(*arguments), 0)

    def run(self, work: Callable[[], tuple[T, float]], nothing: T) -> T:
        """Does a worker's work, adds its loss to the model's, and returns its counts."""

        def work_and_tally() -> T:
            counts, loss = work()
            with _loss_lock:
                self.model.running_training_loss += loss
            return counts

        if current_group() is self:
            return work_and_tally()
        # A subclass has made this thread itself, and would wait for ever if it raised.
        try:
            return nothing if self.cancelled else work_and_tally()
        except BaseException as error:  # noqa: BLE001 (a Rust panic is no Exception)
            self.fail(error)
            return nothing


class _Run:
    """One call of `train`."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._epoch: _Epoch | None = None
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
        self._epoch = _Epoch(self._model)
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
    run, arguments = _Run(model), list(args)
    if len(arguments) > _CALLBACKS:
        arguments[_CALLBACKS] = run.enclose(arguments[_CALLBACKS])
    else:
        kwargs["callbacks"] = run.enclose(kwargs.get("callbacks", ()))
    try:
        return stock(model, *arguments, **kwargs)
    finally:
        run.close_epoch()


def read_guarded(
    stock: Callable[..., Any], model: Any, data_iterator: Any, *rest: Any, **named: Any
) -> Any:
    """Replaces `_job_producer`. A subclass's override runs first, and sees the corpus itself."""
    if group := current_group():
        data_iterator = group.read(data_iterator)
    return stock(model, data_iterator, *rest, **named)


# These have the parameters of gensim's functions, which a subclass may pass by name.


def train_batch_sg(
    stock: Callable[..., int], model: Any, sentences: Any, alpha: Any, _work: Any, compute_loss: Any
) -> int:
    if epoch := _epoch_of(model):
        return epoch.train_batch(sentences, alpha, compute_loss, skip_gram=True)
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
        return epoch.train_batch(sentences, alpha, compute_loss, skip_gram=False)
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
        # The share could belong to any of these, so none may pass for complete.
        for rival in rivals:
            rival.fail(ValueError("lanekit cannot train this model: another thread is training it"))
        return 0, 0, 0

    def work() -> tuple[Counts, float]:
        trainer, start = epoch.trainers.current(), (os.fsdecode(corpus_file), offset)
        return epoch.file.train_share(
            trainer, skip_gram, start, _cur_epoch, totals, bool(compute_loss)
        )

    return epoch.run(work, (0, 0, 0))


def _epoch_of(model: Any) -> _Epoch | None:
    """This thread's epoch. A thread that a subclass has made itself gets any of the model's."""
    group = current_group()
    if isinstance(group, _Epoch) and group.model is model:
        return group
    return next(iter(_epochs_of(model)), None)


def _epochs_of(model: Any) -> list[_Epoch]:
    return [epoch for epoch in _epochs.copy() if epoch.model is model]
