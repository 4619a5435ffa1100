"""Runs a command, and turns its end into a status."""

from __future__ import annotations

import io
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from lanekit._shell import arguments, messages
from lanekit._shell.predict import predict
from lanekit._shell.train import train

FAILED, MISUSED, INTERRUPTED = 1, 2, 128 + signal.SIGINT


def main(words: Sequence[str]) -> int:
    """Runs the command with these arguments, and returns its status."""
    given = None
    try:
        given = arguments.parse(words)
        {"train": train, "predict": predict}[given.command](given)
    except KeyboardInterrupt:
        return INTERRUPTED
    except (MemoryError, OSError, ValueError) as error:
        print(f"lanekit: {messages.describe(error, given)}", file=sys.stderr)
        return MISUSED if isinstance(error, arguments.UsageError) else FAILED
    return 0


def run() -> NoReturn:
    """`main` as a whole process."""
    # Python's handler cannot run while the native reader waits on a pipe, so let Ctrl-C kill the
    # process. That leaves nothing behind where unfinished files have no name, as on Linux.
    if hasattr(os, "O_TMPFILE") and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            # The shell has closed it, as with `2>&-`.
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        # The name of a column need not fit the locale.
        sys.stdout.reconfigure(errors="backslashreplace")
    status = main(sys.argv[1:])
    if status != 0:
        # At exit Python would try again to write what stdout has refused, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    sys.exit(status)
