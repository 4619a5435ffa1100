"""The peak of this process's resident memory, and a cap on what it may allocate."""

import re
import resource
from ctypes import CDLL
from pathlib import Path


def reset_peak() -> None:
    """Freed memory goes back to the system first, or its reuse would not show."""
    CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")


def peak() -> int:
    """The most bytes that were resident since `reset_peak`."""
    return _status("VmHWM")


def now() -> int:
    """The bytes that are resident and not freed. It resets the peak."""
    reset_peak()
    return peak()


def cap(extra: int) -> None:
    """From now on, the process can allocate only `extra` bytes beyond what it has."""
    limit = _status("VmData") + extra
    resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))


def _status(name: str) -> int:
    (kibibytes,) = re.findall(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())
    return 1024 * int(kibibytes)
