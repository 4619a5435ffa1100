"""What stands in for gensim's kernels during a `train` through lanekit.

Each function takes gensim's own first, and leaves it any call from outside such a `train`. The
other parameters have gensim's names, which a subclass may use.
"""

import functools
import os
from collections.abc import Callable
from typing import Any

from lanekit.gensim._models.calls import Counts, Kernel, Reading
from lanekit.gensim._models.epoch import Epoch
from lanekit.gensim._models.families import DOC2VEC, FASTTEXT, WORD2VEC, Family
from lanekit.gensim._models.hooks import wraps_kernels
from lanekit.gensim._models.threads import current_group
from lanekit.gensim._models.training import epochs_of
from lanekit.gensim._patches import Patch
from lanekit.gensim._stock import is_stock


def train_batch_sg(
    stock: Callable[..., int], model: Any, sentences: Any, alpha: Any, _work: Any, compute_loss: Any
) -> int:
    if epoch := _epoch_of(model, WORD2VEC):
        return _train_job(epoch, Kernel(True, bool(compute_loss)), sentences, alpha)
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
    if epoch := _epoch_of(model, WORD2VEC):
        return _train_job(epoch, Kernel(False, bool(compute_loss)), sentences, alpha)
    return stock(model, sentences, alpha, _work, _neu1, compute_loss)


def train_batch_any(
    stock: Callable[..., int], model: Any, sentences: Any, alpha: Any, _work: Any, _neu1: Any
) -> int:
    if epoch := _epoch_of(model, FASTTEXT):
        return _train_job(epoch, Kernel(bool(model.sg), False), sentences, alpha)
    return stock(model, sentences, alpha, _work, _neu1)


def train_documents(
    stock: Callable[..., tuple[int, int]], self: Any, job: Any, alpha: Any, inits: Any
) -> tuple[int, int]:
    """Replaces `Doc2Vec._do_train_job`."""
    epoch = _epoch_of(self, DOC2VEC)
    if not epoch or not is_stock(stock) or wraps_kernels(DOC2VEC, DOC2VEC.job_kernels):
        return stock(self, job, alpha, inits)
    return _train_job(epoch, Kernel(bool(self.sg), False), job, alpha), self._raw_word_count(job)


def train_epoch(
    family: Family,
    skip_gram: bool,
    stock: Callable[..., Counts],
    /,
    model: Any,
    corpus_file: Any,
    offset: Any,
    _cython_vocab: Any,
    _cur_epoch: Any,
    _expected_examples: Any,
    _expected_words: Any,
    *rest: Any,
    **named: Any,
) -> Counts:
    """Replaces `train_epoch_sg` and `train_epoch_cbow`. Word2Vec's end with `compute_loss`."""
    place = _cur_epoch, _expected_examples, _expected_words
    epoch = _epoch_of(model, family)
    if not epoch:
        return stock(model, corpus_file, offset, _cython_vocab, *place, *rest, **named)
    compute_loss = rest[2] if len(rest) > 2 else named.get("compute_loss")
    kernel = Kernel(skip_gram, bool(compute_loss))
    return _train_file(epoch, kernel, lambda: Reading(os.fsdecode(corpus_file), offset, *place))


def train_lines(
    stock: Callable[..., Counts],
    self: Any,
    corpus_file: Any,
    thread_id: Any,
    offset: Any,
    cython_vocab: Any,
    thread_private_mem: Any,
    cur_epoch: Any,
    total_examples: Any = None,
    total_words: Any = None,
    offsets: Any = None,
    start_doctags: Any = None,
    **kwargs: Any,
) -> Counts:
    """Replaces `Doc2Vec._do_train_epoch`."""
    place = cur_epoch, total_examples, total_words
    epoch = _epoch_of(self, DOC2VEC)
    if not epoch or not is_stock(stock) or wraps_kernels(DOC2VEC, DOC2VEC.file_kernels):
        worker = thread_id, offset, cython_vocab, thread_private_mem
        return stock(self, corpus_file, *worker, *place, offsets, start_doctags, **kwargs)

    def reading() -> Reading:
        start = Reading(os.fsdecode(corpus_file), offsets[thread_id], *place)
        return start._replace(first_line=start_doctags[thread_id], share_offset=offset)

    return _train_file(epoch, Kernel(bool(self.sg), False), reading)


def _train_job(epoch: Epoch, kernel: Kernel, job: Any, alpha: Any) -> int:
    return epoch.run(lambda: epoch.jobs.submit(kernel, job, alpha), 0)


def _train_file(epoch: Epoch, kernel: Kernel, reading: Callable[[], Reading]) -> Counts:
    if current_group() is not epoch and len(rivals := epochs_of(epoch.model)) > 1:
        # The call could belong to any of these, so none may pass for complete.
        for rival in rivals:
            rival.fail(ValueError("lanekit cannot train this model: another thread is training it"))
        return 0, 0, 0
    return epoch.run(lambda: epoch.files.submit(kernel, reading()), (0, 0, 0))


def _epoch_of(model: Any, family: Family) -> Epoch | None:
    """This thread's epoch. A thread that a subclass has made itself gets any of the model's."""
    group = current_group()
    is_own = isinstance(group, Epoch) and group.model is model
    epoch = group if is_own else next(iter(epochs_of(model)), None)
    return epoch if isinstance(epoch, Epoch) and epoch.family is family else None


FUNCTIONS = [
    Patch("word2vec.train_batch_sg", train_batch_sg),
    Patch("word2vec.train_batch_cbow", train_batch_cbow),
    Patch("fasttext.train_batch_any", train_batch_any),
    *(
        Patch(f"{family.module_name}.{name}", functools.partial(train_epoch, family, skip_gram))
        for family in (WORD2VEC, FASTTEXT)
        for name, skip_gram in zip(family.file_kernels.names, (True, False), strict=True)
    ),
]
METHODS = [
    Patch("doc2vec.Doc2Vec._do_train_job", train_documents),
    Patch("doc2vec.Doc2Vec._do_train_epoch", train_lines),
]
