"""The two cores that the jobs run on: how far apart they are, and who else uses them."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from ctypes import c_int
from enum import Enum
from pathlib import Path
from time import monotonic, sleep

from compare.checks import CheckError
from compare.native import Library

FAR_NANOSECONDS = 120
"""On Zen 3 a cache line takes about 55 ns between cores that share an L3, and else about 230."""


class Distance(Enum):
    """Whether two cores share an L3 cache. A virtual machine's host may change that at any time."""

    NEAR = "near"
    FAR = "far"


class Cores:
    """The first two cores that this process may use. `taskset` chooses others."""

    def __init__(self, driver: Library) -> None:
        self._driver = driver
        first, *others = sorted(os.sched_getaffinity(0))
        second = next((cpu for cpu in others if _core_of(cpu) != _core_of(first)), None)
        if second is None:
            raise CheckError("these rows need two cores")
        self.cpus = (c_int * 2)(first, second)

    def distance(self) -> Distance:
        """Measures it now, in about a millisecond."""
        nanoseconds = self._driver["ping_pong"](self.cpus)
        if nanoseconds < 0:
            raise CheckError("the threads of the ping-pong did not start")
        return Distance.FAR if nanoseconds > FAR_NANOSECONDS else Distance.NEAR

    def wait_for(self, wanted: Distance, seconds: float) -> Distance:
        """Returns the distance as soon as it is the wanted one, or when the time is up."""
        deadline = monotonic() + seconds
        while (distance := self.distance()) is not wanted and monotonic() < deadline:
            # A host tends to move a core when it wakes.
            sleep(0.01)
        return distance

    @contextmanager
    def confining(self) -> Iterator[None]:
        """Keeps this process, and those that it starts, to the two cores."""
        before = os.sched_getaffinity(0)
        _confine(set(self.cpus))
        try:
            yield
        finally:
            _confine(before)


@contextmanager
def busy_programs(count: int) -> Iterator[None]:
    """Programs that never sleep. They also end if this process is killed."""
    with ExitStack() as stack:
        for _ in range(count):
            command = ["sh", "-c", "while kill -0 $PPID; do :; done"]
            stack.callback(stack.enter_context(subprocess.Popen(command)).kill)
        yield


def _core_of(cpu: int) -> str:
    return Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list").read_text()


def _confine(cpus: set[int]) -> None:
    """Each thread has an affinity of its own, and the pool's workers may exist already."""
    for thread in os.listdir("/proc/self/task"):
        with suppress(ProcessLookupError):
            os.sched_setaffinity(int(thread), cpus)
