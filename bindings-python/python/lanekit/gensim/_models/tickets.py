"""Numbers gensim's jobs as its workers take them, so that they can be trained in that order."""

import itertools
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from lanekit.gensim._models.calls import Calls
from lanekit.gensim._models.threads import ThreadGroup

# How far the workers may get ahead of the oldest job that one of them still holds.
MAX_TICKETS = 256

Ticket = TypeVar("Ticket")


class Tickets(ABC, Generic[Ticket]):
    """Gives a worker a ticket with each job, until it asks for the next."""

    def __init__(
        self, group: ThreadGroup, calls: Calls, new_ticket: Callable[[int], Ticket]
    ) -> None:
        self._group, self._calls, self._new_ticket = group, calls, new_ticket
        # Held by the one worker that waits for a job.
        self._taking = threading.Lock()
        # Guards the tickets, the oldest of which is first.
        self._changed = threading.Condition(threading.Lock())
        self._tickets: deque[Ticket] = deque()
        self._held = threading.local()
        # Even numbers for the tickets, and odd ones for the calls that have none.
        self._ticket_numbers, self._call_numbers = itertools.count(0, 2), itertools.count(1, 2)

    def take(self, get: Callable[[], Any]) -> Any:
        """A worker's next job from `get`, or `None` at the end. That finishes its previous one."""
        ticket, self._held.ticket = self._own_ticket(), None
        if ticket:
            with self._changed:
                self._finish(ticket)
        with self._taking:
            self._wait_until(self._has_room)
            job = get()
            if job is None:
                self._flush()
                return None
            self._held.ticket = self._new_ticket(next(self._ticket_numbers))
            with self._changed:
                self._tickets.append(self._held.ticket)
            return job

    def _own_ticket(self) -> Ticket | None:
        return getattr(self._held, "ticket", None)

    def _wait_until(self, is_ready: Callable[[], bool]) -> None:
        with self._changed:
            self._group.wait_until(self._changed, is_ready)

    @abstractmethod
    def _has_room(self) -> bool:
        """Whether another job may be taken."""

    @abstractmethod
    def _finish(self, ticket: Ticket) -> None:
        """Its worker is done with a job. The caller holds `_changed`."""

    @abstractmethod
    def _flush(self) -> None:
        """Returns once all jobs are trained."""
