"""`Word2Vec.train` through lanekit.

gensim keeps its loops, threads, logging and callbacks. Two more callbacks enclose each epoch, on
the caller's thread: one checks the model and pins its arrays, and the other raises what went wrong
in the workers. The user's callbacks run outside them, and so may change the model freely.
"""

import logging
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from inspect import BoundArguments
from typing import Any, TypeVar

from lanekit._native import VERSION, FileEpoch, Trainer, isa
from lanekit.gensim._errors import Failure, checking_model
from lanekit.gensim._paths import paths_of

T = TypeVar("T")
# Sentences, kept words and raw words.
Counts = tuple[int, int, int]

_logger = logging.getLogger("lanekit.gensim")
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
        self.caller = threading.current_thread()
        self.ended = False

    def read(self, sentences: Iterable[T]) -> Iterator[T]:
        """The sentences, until one cannot be read, a worker fails, or the caller has left."""
        try:
            for sentence in sentences:
                if self.ended or self.failure.happened:
                    return
                if type(sentence) is not list:
                    # gensim's reader counts the words next, where an error would be lost.
                    self.model._raw_word_count([sentence])
                yield sentence
        except GeneratorExit:
            raise
        except BaseException as error:  # noqa: BLE001 (`sys.exit` in an iterator hangs gensim too)
            self.failure.record(error)

    def train_batch(self, sentences: Any, alpha: Any, compute_loss: Any, *, skip_gram: bool) -> int:
        return self.run(
            lambda: self.trainer.train_batch(skip_gram, sentences, alpha, bool(compute_loss)), 0
        )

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
        self._logged = False

    def begin_epoch(self) -> None:
        with checking_model("train"):
            if self._reads_file and _epoch_of(self._model, reads_file=True):
                raise ValueError("another thread is training it from a file")
            self._epoch = _Epoch(self._model, self._reads_file)
        _epochs.append(self._epoch)
        if not self._logged:
            self._logged = True
            _logger.info("training with lanekit %s, on its %s kernels", VERSION, isa())

    def end_epoch(self) -> None:
        epoch, self._epoch = self._epoch, None
        if epoch:
            _epochs.remove(epoch)
            # After a keyboard interrupt, the reader and the workers are still at it.
            epoch.ended = True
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


def read_guarded(
    stock: Callable[..., Any], model: Any, data_iterable: Any, *rest: Any, **named: Any
) -> Any:
    """Replaces `_train_epoch`, which hands the sentences to a reader thread."""
    # Two threads may train one model, and each is to get the errors of its own sentences.
    for epoch in _epochs.copy():
        if epoch.model is model and epoch.caller is threading.current_thread():
            data_iterable = epoch.read(data_iterable)
    return stock(model, data_iterable, *rest, **named)


# These have the parameters of gensim's functions, which a subclass may pass by name.


def train_batch_sg(
    stock: Callable[..., int], model: Any, sentences: Any, alpha: Any, _work: Any, compute_loss: Any
) -> int:
    if epoch := _epoch_of(model, reads_file=False):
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
    if epoch := _epoch_of(model, reads_file=False):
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
    epoch = _epoch_of(model, reads_file=True)
    if not epoch or not (file := epoch.file):
        scratch = _work, _neu1
        return stock(
            model, corpus_file, offset, _cython_vocab, _cur_epoch, *totals, *scratch, compute_loss
        )

    def work() -> tuple[Counts, float]:
        start = os.fsdecode(corpus_file), offset
        return file.train_share(skip_gram, start, _cur_epoch, totals, bool(compute_loss))

    return epoch.run(work, (0, 0, 0))


def _epoch_of(model: Any, reads_file: bool) -> _Epoch | None:
    for epoch in _epochs.copy():
        if epoch.model is model and bool(epoch.file) == reads_file:
            return epoch
    return None
