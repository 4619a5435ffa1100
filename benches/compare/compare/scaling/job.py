"""A whole job, and what one run of it tells."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from time import perf_counter, process_time, thread_time

from compare.native import Lanekit, Libraries


@dataclass
class Outcome:
    """One run."""

    seconds: float = 0
    helped_seconds: float = 0
    """The CPU time of all threads but the calling one."""
    digest: str = ""
    """Of every bit of the result."""
    loss: float | None = None
    """The log-loss on examples that were held out."""

    @property
    def serial_share(self) -> float:
        """For two workers: how much of all the work fell where the second one did not run."""
        alone = max(self.seconds - self.helped_seconds, 0)
        return alone / (alone + 2 * self.helped_seconds)


@contextmanager
def timed() -> Iterator[Outcome]:
    """Fills in the times when the block ends."""
    outcome = Outcome()
    start, helped = perf_counter(), process_time() - thread_time()
    yield outcome
    outcome.seconds = perf_counter() - start
    outcome.helped_seconds = process_time() - thread_time() - helped


Runner = Callable[[Lanekit, int], Outcome]
"""Does a job with a library and a number of workers, and checks the result."""


@dataclass(frozen=True)
class Job:
    """Work that a user would time from its start to its end."""

    label: str
    prepare: Callable[[Libraries, int | None], AbstractContextManager[Runner]]
    """Makes the data. The number, unless None, cuts it short after that many words or entries."""
    floors: tuple[float, float]
    """How many times as fast as the release on one worker it must be: on one worker, and on two."""
    rounds: int = 1
    """How many rounds count as one of the benchmark's runs. A short job needs several."""
    trains: bool = True
    """If not, its calls are so short that a worker spins between them, and always seems busy."""
