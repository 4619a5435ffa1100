"""Tells whether a program's own code runs within an epoch, and around which calls."""

import functools
import importlib
from types import ModuleType
from typing import Any

# The methods from which a kernel is called.
_AROUND_JOBS = ("_worker_loop", "_do_train_job")
_AROUND_FILES = ("_train_epoch_corpusfile", "_worker_loop_corpusfile", "_do_train_epoch")
# The methods that run before or between the kernels' calls.
_ALL = (*_AROUND_JOBS, *_AROUND_FILES, "_train_epoch", "_get_thread_working_mem", "_job_producer")


class Replacement(functools.partial[Any]):
    """What `enable` puts in the place of one of gensim's kernels."""


def has_hooks(model: Any) -> bool:
    """Whether a subclass overrides a method that runs within an epoch."""
    return any(
        getattr(getattr(model, name), "__func__", None) is not getattr(_module().Word2Vec, name)
        for name in _ALL
    )


def wraps_jobs(model: Any) -> bool:
    """Whether other code than gensim's can tell when a job's kernel returns."""
    return _wraps(model, _AROUND_JOBS, ("train_batch_sg", "train_batch_cbow"))


def wraps_files(model: Any) -> bool:
    """Whether other code than gensim's can choose what a worker reads of a `corpus_file`."""
    return _wraps(model, _AROUND_FILES, ("train_epoch_sg", "train_epoch_cbow"))


def _wraps(model: Any, methods: tuple[str, ...], kernels: tuple[str, ...]) -> bool:
    # A function's globals tell where it was written, even if it was put into gensim's own class.
    home = vars(_module())
    return not (
        all(getattr(getattr(model, name), "__globals__", None) is home for name in methods)
        and all(isinstance(home[name], Replacement) for name in kernels)
    )


def _module() -> ModuleType:
    return importlib.import_module("gensim.models.word2vec")
