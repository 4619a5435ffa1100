"""Trains gensim's jobs one by one, if a program's code surrounds the kernel.

That code may look at the model or change it. So a worker gets its job only when the previous one is
finished, and the kernel returns when the job is trained.

The code may also wait for another job to start, which looks just like being slow. After some
seconds the workers therefore get their jobs at once. A job that reaches the kernel before its turn
is then put aside, and the kernel returns. The jobs are still trained in order, to the same bits.
"""

import logging
import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from lanekit._native import Job
from lanekit.gensim._models import threads
from lanekit.gensim._models.calls import Calls, Kernel
from lanekit.gensim._models.tickets import MAX_TICKETS, Tickets

# Sets the calls for one job apart, in the numbers that seed them.
_CALL_STEP = 1 << 40

_logger = logging.getLogger("lanekit.gensim")


@dataclass
class _Ticket:
    """A job that a worker has taken from the queue."""

    number: int
    holder: threading.Thread = field(default_factory=threading.current_thread)
    # Since when the holder has been outside the kernel.
    outside_since: float = field(default_factory=time.monotonic)
    # The holder's calls of the kernel, and those that came before their turn.
    calls: int = 0
    put_aside: list[tuple[Kernel, Job]] = field(default_factory=list)
    is_finished: bool = False


class HookedJobs(Tickets[_Ticket]):
    """The jobs of one epoch. The first ticket has the turn, and `_changed` is held to train."""

    def __init__(self, group: threads.ThreadGroup, calls: Calls) -> None:
        super().__init__(group, calls, _Ticket)
        self._max_tickets = 1

    def submit(self, kernel: Kernel, sentences: Any, alpha: Any) -> int:
        """Stands in for gensim's kernel, and returns the number of kept words."""
        ticket = self._own_ticket() or _Ticket(next(self._call_numbers), is_finished=True)
        ticket.outside_since = math.inf
        try:
            trainer = self._calls.trainers.current()
            if self._calls.follows_gensim(trainer, kernel, sentences):
                return self._calls.train_batch(trainer, kernel, sentences, alpha)
            number = ticket.number + ticket.calls * _CALL_STEP
            job = self._calls.subsample(trainer, sentences, alpha, number)
            with self._changed:
                if ticket.is_finished or ticket is self._tickets[0]:
                    self._calls.train_jobs(trainer, kernel, [job])
                else:
                    ticket.put_aside.append((kernel, job))
            return job.kept
        finally:
            ticket.calls += 1
            ticket.outside_since = time.monotonic()

    def stop(self) -> None:
        """The workers do the training, so there is no thread to end."""

    def _wait_until(self, is_ready: Callable[[], bool]) -> None:
        def look() -> bool:
            if self._tickets:
                self._check_holder(self._tickets[0])
            return is_ready()

        super()._wait_until(look)

    def _has_room(self) -> bool:
        return len(self._tickets) < self._max_tickets

    def _flush(self) -> None:
        self._wait_until(lambda: not self._tickets)

    def _check_holder(self, ticket: _Ticket) -> None:
        """Lets the other workers go on if the holder of the turn may never come back."""
        if not ticket.holder.is_alive():
            self._finish(ticket)
        elif time.monotonic() - ticket.outside_since > threads.PATIENCE_SECONDS:
            if self._max_tickets == 1:
                _logger.warning("a training hook has not returned; this epoch's hooks now overlap")
                self._max_tickets = MAX_TICKETS
            if ticket.calls:
                self._finish(ticket)

    def _finish(self, ticket: _Ticket) -> None:
        """Passes the turn on, and trains what has been put aside for it."""
        ticket.is_finished = True
        while self._tickets and self._tickets[0].is_finished:
            self._tickets.popleft()
            while self._tickets and self._tickets[0].put_aside:
                self._group.check()
                kernel, job = self._tickets[0].put_aside.pop(0)
                self._calls.train_jobs(self._calls.trainers.current(), kernel, [job])
        self._changed.notify()
