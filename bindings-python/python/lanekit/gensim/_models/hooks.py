"""Tells whether a program's own code runs within an epoch, and around which calls."""

import functools
from typing import Any

from lanekit.gensim._models.families import Family, Kernels, family_of
from lanekit.gensim._stock import are_stock, gensim_module

# The methods from which a kernel is called.
_AROUND_JOBS = ("_worker_loop", "_do_train_job")
_AROUND_FILES = ("_train_epoch_corpusfile", "_worker_loop_corpusfile", "_do_train_epoch")
# The methods that run before or between the kernels' calls.
_ALL = (*_AROUND_JOBS, *_AROUND_FILES, "_train_epoch", "_get_thread_working_mem", "_job_producer")


class Replacement(functools.partial[Any]):
    """What `enable` puts in the place of one of gensim's kernels."""


def has_hooks(model: Any) -> bool:
    """Whether a program has overridden a method that runs within an epoch."""
    return not are_stock(model, _ALL)


def wraps_jobs(model: Any) -> bool:
    """Whether other code than gensim's can tell when a job's kernel returns."""
    family = family_of(model)
    return not are_stock(model, _AROUND_JOBS) or wraps_kernels(family, family.job_kernels)


def wraps_files(model: Any) -> bool:
    """Whether other code than gensim's can choose what a worker reads of a `corpus_file`."""
    family = family_of(model)
    return not are_stock(model, _AROUND_FILES) or wraps_kernels(family, family.file_kernels)


def wraps_kernels(family: Family, kernels: Kernels) -> bool:
    """Whether a program has put functions of its own in the place of some of these."""
    present = vars(family.module)
    if not kernels.home:
        return not all(isinstance(present[name], Replacement) for name in kernels.names)
    stock = vars(gensim_module(kernels.home))
    return any(present[name] is not stock[name] for name in kernels.names)
