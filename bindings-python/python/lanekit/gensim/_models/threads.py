"""Supervises the threads that gensim starts for an epoch or a score.

gensim waits for ever for a thread that has raised, and leaves its threads running when the caller
raises. So `gensim.models.word2vec` gets its threads and queues from here. The first error in any
of those threads ends them all at their next use of a queue, and is raised in the caller.
"""

import functools
import operator
import threading
from collections.abc import Callable, Iterable, Iterator
from queue import Empty, Full, Queue
from types import ModuleType
from typing import Any, TypeVar

T = TypeVar("T")

# How often a thread that waits on a queue checks whether its group is cancelled.
_POLL_SECONDS = 0.05
# How long the caller waits for a reader that is inside the user's iterator, which may never return.
_READER_SECONDS = 1.0
# How long a worker waits for another that is inside a subclass's code, which may be waiting for it.
PATIENCE_SECONDS = 5.0

_local = threading.local()


class _Cancelled(SystemExit):
    """Ends a thread quietly, past any `except Exception`."""


def current_group() -> "ThreadGroup | None":
    """The group that this thread has opened, or belongs to."""
    return getattr(_local, "group", None)


class ThreadGroup:
    """The threads that gensim makes for this thread, from now until `close`."""

    def __init__(self, reader: Callable[..., object] | None = None) -> None:
        """`reader` is the function whose thread iterates over the user's corpus."""
        self.cancelled = False
        self._errors: list[BaseException] = []
        self._threads: list[threading.Thread] = []
        self._caller = threading.current_thread()
        self._reader = reader
        self._reading: set[threading.Thread] = set()
        self._outer, _local.group = current_group(), self

    def cancel(self) -> None:
        self.cancelled = True

    def fail(self, error: BaseException) -> None:
        self._errors.append(error)
        self.cancel()

    def close(self) -> None:
        """Ends the threads, and waits for them."""
        _local.group = self._outer
        self.cancel()
        for thread in self._threads:
            if thread.is_alive():
                thread.join(_READER_SECONDS if thread in self._reading else None)

    def raise_if_failed(self) -> None:
        if self._errors:
            raise self._errors[0]

    def check(self) -> None:
        """If the group is cancelled, raises its error in the caller, and ends any other thread."""
        if self.cancelled:
            if threading.current_thread() is self._caller:
                self.raise_if_failed()
            raise _Cancelled

    def wait_until(self, changed: threading.Condition, is_ready: Callable[[], object]) -> None:
        """Waits on a condition that this thread holds, unless the group is cancelled."""
        while not is_ready():
            self.check()
            changed.wait(_POLL_SECONDS)

    def read(self, sentences: Iterable[T]) -> Iterator[T]:
        """The sentences, until the group is cancelled."""
        self._reading.add(threading.current_thread())
        self.check()
        for sentence in sentences:
            yield sentence
            if self.cancelled:
                self.check()

    def new_thread(self, target: Callable[..., object], **options: Any) -> threading.Thread:
        @functools.wraps(target)
        def run(*args: Any, **kwargs: Any) -> None:
            _local.group = self
            try:
                self.check()
                target(*args, **kwargs)
            except _Cancelled:
                pass
            except BaseException as error:  # noqa: BLE001 (`sys.exit`, or a Rust panic)
                self.fail(error)

        thread = threading.Thread(target=run, **options)
        self._threads.append(thread)
        if target == self._reader:
            self._reading.add(thread)
        return thread


class GroupQueue(Queue[Any]):
    """A queue on which no thread waits once the group is cancelled."""

    def __init__(self, group: ThreadGroup, maxsize: int) -> None:
        super().__init__(maxsize)
        self._group = group
        # Each `get` goes through this, as a function to call.
        self.around_get: Callable[[Callable[[], Any]], Any] = operator.call

    def get(self, block: bool = True, timeout: float | None = None) -> Any:
        return self.around_get(functools.partial(self._wait, super().get, block, timeout))

    def put(self, item: Any, block: bool = True, timeout: float | None = None) -> None:
        self._wait(functools.partial(super().put, item), block, timeout)

    def _wait(self, attempt: Callable[..., T], block: bool, timeout: float | None) -> T:
        while True:
            self._group.check()
            if not block or timeout is not None:
                return attempt(block, timeout)
            try:
                return attempt(True, _POLL_SECONDS)
            except (Empty, Full):
                pass


def new_queue(stock: Callable[[int], Queue[Any]], maxsize: int = 0) -> Queue[Any]:
    """Replaces `Queue`."""
    group = current_group()
    return GroupQueue(group, maxsize) if group else stock(maxsize)


class Threading:
    """Replaces the module `threading`."""

    def __init__(self, stock: ModuleType) -> None:
        self._stock = stock

    def __getattr__(self, name: str) -> Any:
        group = current_group()
        return group.new_thread if group and name == "Thread" else getattr(self._stock, name)
