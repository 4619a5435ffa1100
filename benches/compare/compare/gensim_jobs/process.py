"""Runs a contender in a process of its own, so that its peak memory is its own too."""

import importlib
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import TypeVar

T = TypeVar("T")


def stock(work: Callable[[], T]) -> T:
    """In a process that never imports lanekit."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(work).result()


def with_lanekit(work: Callable[[], T], threads: int) -> T:
    """After `lanekit.gensim.enable()`. The package must be installed."""
    with ProcessPoolExecutor(1, get_context("spawn"), _enable, (threads,)) as process:
        return process.submit(work).result()


def _enable(threads: int) -> None:
    lanekit = importlib.import_module("lanekit")
    lanekit.set_num_threads(threads)
    lanekit.gensim.enable()
