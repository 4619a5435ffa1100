"""Turns the calls of gensim's P workers into one pass over a `corpus_file`.

gensim starts worker p at p / P of the file. Here one of those calls trains all of the file, on
lanekit's own threads, and the others have nothing left to do.

A subclass may give its workers other files or offsets. That shows only when all of them have made
their calls, so they wait for each other. If it has, nothing says where a worker's part ends. Each
call then reads on until it has its part of `total_words`, as gensim's do, and they take turns.
"""

import os
import threading
import time
from collections import Counter, deque
from typing import NamedTuple

from lanekit.gensim._models import threads
from lanekit.gensim._models.calls import Calls, Counts, Kernel, Reading

_NOTHING = 0, 0, 0


class _Start(NamedTuple):
    """Where a call starts."""

    path: str
    offset: float
    # The worker that gensim starts there, if any.
    worker: int | None


class Files:
    """The calls of one set of workers."""

    def __init__(self, group: threads.ThreadGroup, calls: Calls, is_wrapped: bool) -> None:
        """`is_wrapped` tells whether a program's code surrounds the kernel."""
        self._group, self._calls, self._is_wrapped = group, calls, is_wrapped
        self.workers: list[threading.Thread] = []
        self._first = threading.Lock()
        self._changed = threading.Condition()
        self._turns: deque[_Start] = deque()
        self._has_met = False
        # The file that the workers share as in gensim, if they do.
        self._shared_path: str | None = None
        # By `Kernel.skip_gram`: the passes over that file, and the calls of each worker.
        self._passes: Counter[bool] = Counter()
        self._asked: Counter[tuple[bool, int]] = Counter()
        # By the same: the sentences and the words of calls that have read elsewhere.
        self._done = {False: (0, 0), True: (0, 0)}

    def submit(self, kernel: Kernel, reading: Reading) -> Counts:
        """Stands in for gensim's kernel."""
        workers = self._calls.trainers.current().workers
        if workers == 1:
            return self._calls.train_file(kernel, reading)
        if not self._is_wrapped:
            # Only the first call gets this lock, which is never released.
            is_first = self._first.acquire(blocking=False)
            return self._train_whole(kernel, reading) if is_first else _NOTHING
        start = _Start(reading.path, reading.offset, _worker_at(reading, workers))
        self._wait_for_turn(start, workers)
        try:
            if start.path != self._shared_path or start.worker is None:
                return self._train_part(kernel, reading, workers)
            asker = kernel.skip_gram, start.worker
            self._asked[asker] += 1
            if self._asked[asker] <= self._passes[kernel.skip_gram]:
                return _NOTHING
            self._passes[kernel.skip_gram] += 1
            return self._train_whole(kernel, reading)
        finally:
            with self._changed:
                self._turns.popleft()
                self._changed.notify_all()

    def _wait_for_turn(self, start: _Start, workers: int) -> None:
        # A subclass may hold a worker back until this call has returned, as with a lock.
        deadline = time.monotonic() + threads.PATIENCE_SECONDS

        def can_meet() -> bool:
            all_heard = len(self._turns) + self._count_ended() >= workers
            return self._has_met or all_heard or time.monotonic() > deadline

        with self._changed:
            self._turns.append(start)
            self._group.wait_until(self._changed, can_meet)
            if not self._has_met:
                self._meet()
            self._group.wait_until(self._changed, lambda: self._turns[0] is start)

    def _meet(self) -> None:
        """Orders the calls so far, and finds out whether they are as gensim makes them."""
        self._turns = deque(sorted(self._turns, key=lambda start: (start.path, start.offset)))
        paths = {start.path for start in self._turns}
        workers = {start.worker for start in self._turns} - {None}
        if len(paths) == 1 and len(workers) == len(self._turns) and not self._count_ended():
            self._shared_path = paths.pop()
        self._has_met = True
        self._changed.notify_all()

    def _count_ended(self) -> int:
        return sum(worker.ident is not None and not worker.is_alive() for worker in self.workers)

    def _train_whole(self, kernel: Kernel, reading: Reading) -> Counts:
        return self._calls.train_file(kernel, reading._replace(offset=0, first_line=0))

    def _train_part(self, kernel: Kernel, reading: Reading, workers: int) -> Counts:
        before = self._done[kernel.skip_gram]
        reading = reading._replace(quota=reading.total_words / workers, before=before)
        sentences, kept, words = self._calls.train_file(kernel, reading)
        self._done[kernel.skip_gram] = before[0] + sentences, before[1] + words
        return sentences, kept, words


def _worker_at(reading: Reading, workers: int) -> int | None:
    share = os.path.getsize(reading.path) / workers
    offset = reading.offset if reading.share_offset is None else reading.share_offset
    if not 0 <= offset < share * workers:
        return None
    worker = min(round(offset / share), workers - 1)
    return worker if abs(offset - worker * share) < 1 else None
