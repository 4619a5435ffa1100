"""Trains gensim's jobs in their order, whichever of its workers has taken them.

    the producer      the workers, at once     in the jobs' order     one more thread
    reads the     ->  look the words up,   ->  gather a stretch   ->  trains the stretch on
    iterator          and subsample            of jobs                lanekit's own threads

So a kernel returns before its job is trained. A worker learns of the epoch's end only when all of
it is.
"""

import threading
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any

from lanekit._native import Job
from lanekit.gensim._models import threads
from lanekit.gensim._models.calls import Calls, Kernel
from lanekit.gensim._models.tickets import MAX_TICKETS, Tickets

# The stretches that are in training or wait for it, at which the workers pause.
_MAX_STRETCHES = 2
# The most jobs of a stretch. Only a tiny `batch_words` gets there.
_MAX_JOBS = 1 << 14


@dataclass
class _Ticket:
    """A job that a worker has taken from the queue."""

    number: int
    result: tuple[Kernel, Job] | None = None
    is_finished: bool = False


class Jobs(Tickets[_Ticket]):
    """The jobs of one epoch. `_changed` guards the stretch too."""

    def __init__(self, group: threads.ThreadGroup, calls: Calls) -> None:
        super().__init__(group, calls, _Ticket)
        self._stretch: list[Job] = []
        self._kernel = Kernel(skip_gram=False, compute_loss=False)
        self._words = 0
        self._words_wanted: int | None = None
        self._untrained = 0
        self._stretches: SimpleQueue[tuple[Kernel, list[Job]] | None] = SimpleQueue()
        self._thread: threading.Thread | None = None

    def submit(self, kernel: Kernel, sentences: Any, alpha: Any) -> int:
        """Stands in for gensim's kernel, and returns the number of kept words."""
        trainer = self._calls.trainers.current()
        if self._calls.follows_gensim(trainer, kernel, sentences):
            return self._calls.train_batch(trainer, kernel, sentences, alpha)
        ticket = self._own_ticket()
        if ticket and not ticket.result:
            job = self._calls.subsample(trainer, sentences, alpha, ticket.number)
            ticket.result = kernel, job
            return job.kept
        job = self._calls.subsample(trainer, sentences, alpha, next(self._call_numbers))
        self._calls.train_jobs(trainer, kernel, [job])
        return job.kept

    def stop(self) -> None:
        """Ends the thread that trains."""
        self._stretches.put(None)

    def _has_room(self) -> bool:
        return len(self._tickets) < MAX_TICKETS and self._untrained < _MAX_STRETCHES

    def _finish(self, ticket: _Ticket) -> None:
        ticket.is_finished = True
        while self._tickets and self._tickets[0].is_finished:
            if result := self._tickets.popleft().result:
                self._gather(*result)
        self._changed.notify()

    def _gather(self, kernel: Kernel, job: Job) -> None:
        if not job.words:
            return
        if self._words_wanted is None:
            self._words_wanted = self._calls.stretch_words(kernel, job)
        if self._stretch and kernel != self._kernel:
            self._hand_over()
        self._kernel = kernel
        self._stretch.append(job)
        self._words += job.words
        if self._words >= self._words_wanted or len(self._stretch) == _MAX_JOBS:
            self._hand_over()

    def _hand_over(self) -> None:
        self._stretches.put((self._kernel, self._stretch))
        self._stretch, self._words = [], 0
        self._untrained += 1
        if not self._thread:
            self._thread = self._group.new_thread(self._train_stretches, daemon=True)
            self._thread.start()

    def _flush(self) -> None:
        self._wait_until(lambda: not self._tickets and not self._untrained)
        # The rest needs no thread of its own, and so a short epoch starts none.
        stretch, self._stretch, self._words = self._stretch, [], 0
        if stretch:
            self._train(self._kernel, stretch)

    def _train_stretches(self) -> None:
        for kernel, stretch in iter(self._stretches.get, None):
            self._train(kernel, stretch)
            with self._changed:
                self._untrained -= 1
                self._changed.notify()

    def _train(self, kernel: Kernel, stretch: list[Job]) -> None:
        self._group.check()
        # The model as it is now: an array that has been replaced meanwhile would take the updates
        # with it.
        self._calls.train_jobs(self._calls.trainers.current(), kernel, stretch)
