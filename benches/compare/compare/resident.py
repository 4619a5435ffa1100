"""The peak of this process's resident memory."""

import re
from ctypes import CDLL
from pathlib import Path


def reset_peak() -> None:
    """Freed memory goes back to the system first, or its reuse would not show."""
    CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")


def peak() -> int:
    """The most bytes that were resident since `reset_peak`."""
    (kibibytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return 1024 * int(kibibytes)
