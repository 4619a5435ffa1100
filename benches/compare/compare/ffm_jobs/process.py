"""Runs a contender in a new process, which has no memory or threads from an earlier run."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from multiprocessing import get_context
from typing import TypeVar

from compare.checks import CheckError

T = TypeVar("T")


def fresh(name: str, work: Callable[[], T], cpus: Sequence[int]) -> T:
    """It may use only `cpus`. `work` times itself, which leaves out the start of Python."""
    # Otherwise the system would write earlier files to the disk during this run.
    os.sync()
    with ProcessPoolExecutor(1, get_context("spawn"), os.sched_setaffinity, (0, cpus)) as process:
        try:
            return process.submit(work).result()
        except (BrokenProcessPool, MemoryError) as error:
            raise CheckError(f"{name} crashed or ran out of memory: {error}") from error
