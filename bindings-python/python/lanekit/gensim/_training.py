"""`Word2Vec.train` through lanekit.

gensim keeps its loops, threads, logging and callbacks. Two more callbacks enclose each epoch, on
the caller's thread: one checks the model and pins its arrays, and the other raises what went wrong
in the workers. The user's callbacks run outside them, and so may change the model freely.
"""

import threading
from collections.abc import Callable
from inspect import BoundArguments
from typing import Any, TypeVar

from lanekit._native import FileEpoch, Trainer
from lanekit.gensim._errors import Failure, checking_model
from lanekit.gensim._paths import paths_of

T = TypeVar("T")
# Sentences, kept words and raw words.
Counts = tuple[int, int, int]

_loss_lock = threading.Lock()
# The epochs under way. The kernels leave any other call to gensim.
_epochs: list["_Epoch"] = []


class _Epoch:
    """What the workers of one epoch share."""

    def __init__(self, model: Any, reads_file: bool) -> None:
        self.model = model
        self.trainer = Trainer(model, paths_of(model) if model.hs else None)
        self.file = FileEpoch(model, self.trainer) if reads_file else None
        self.failure = Failure()

    def run(self, work: Callable[[], tuple[T, float]], nothing: T) -> T:
        """Does a worker's work, adds its loss to the model's, and returns its counts."""

        def work_and_tally() -> T:
            counts, loss = work()
            with _loss_lock:
                self.model.running_training_loss += loss
            return counts

        return self.failure.guard(work_and_tally, nothing)


class _Run:
    """One call of `train`."""

    def __init__(self, model: Any, reads_file: bool) -> None:
        self._model = model
        self._reads_file = reads_file
        self._epoch: _Epoch | None = None

    def begin_epoch(self) -> None:
        with checking_model("train"):
            if self._reads_file and _epoch_of(self._model, reads_file=True):
                raise ValueError("another thread is training it from a file")
            self._epoch = _Epoch(self._model, self._reads_file)
        _epochs.append(self._epoch)

    def end_epoch(self) -> None:
        epoch, self._epoch = self._epoch, None
        if epoch:
            _epochs.remove(epoch)
            # After a keyboard interrupt, the workers are still at it.
            if epoch.file:
                epoch.file.stop()
            epoch.failure.raise_if_any()


class _Callback:
    """A gensim callback that acts on one event."""

    def __init__(self, event: str, action: Callable[[], None]) -> None:
        setattr(self, event, lambda model: action())

    def _ignore(self, model: Any) -> None:
        pass

    on_train_begin = on_epoch_begin = on_epoch_end = on_train_end = _ignore


def train(stock: Callable[..., Any], call: BoundArguments) -> Any:
    """Replaces the method."""
    run = _Run(call.arguments["self"], reads_file=call.arguments.get("corpus_iterable") is None)
    call.arguments["callbacks"] = (
        _Callback("on_epoch_end", run.end_epoch),
        *call.arguments.get("callbacks", ()),
        _Callback("on_epoch_begin", run.begin_epoch),
    )
    try:
        return stock(*call.args, **call.kwargs)
    finally:
        run.end_epoch()


def train_batch(stock: Callable[..., int], model: Any, *arguments: Any, **named: Any) -> int:
    """Replaces `train_batch_sg` and `train_batch_cbow`."""
    epoch = _epoch_of(model, reads_file=False)
    if not epoch:
        return stock(model, *arguments, **named)

    def work() -> tuple[int, float]:
        given = dict(zip(("sentences", "alpha"), arguments, strict=False), **named)
        compute_loss = named["compute_loss"] if "compute_loss" in named else arguments[-1]
        return epoch.trainer.train_batch(given["sentences"], given["alpha"], bool(compute_loss))

    return epoch.run(work, 0)


def train_epoch(stock: Callable[..., Counts], model: Any, *arguments: Any) -> Counts:
    """Replaces `train_epoch_sg` and `train_epoch_cbow`."""
    epoch = _epoch_of(model, reads_file=True)
    if not epoch or not (file := epoch.file):
        return stock(model, *arguments)
    path, _offset, _vocabulary, number, examples, words, *_scratch, compute_loss = arguments
    return epoch.run(
        lambda: file.train_share(path, number, examples, words, bool(compute_loss)), (0, 0, 0)
    )


def _epoch_of(model: Any, reads_file: bool) -> _Epoch | None:
    for epoch in _epochs.copy():
        if epoch.model is model and bool(epoch.file) == reads_file:
            return epoch
    return None
