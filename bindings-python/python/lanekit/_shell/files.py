"""A command's paths: their checks, which come before any work, and stdout as one of them."""

from __future__ import annotations

import errno
import os
import sys
import tempfile
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import TextIO

from lanekit._shell.arguments import UsageError

_STDOUT = 1


@contextmanager
def naming(action: str, path: str) -> Iterator[None]:
    """Words the system's errors as the native library does."""
    try:
        yield
    except OSError as error:
        raise OSError(f"cannot {action} {path or repr(path)}: {error.strerror or error}") from None


def check(inputs: Mapping[str, str | None], role: str, output: str) -> None:
    """Refuses an absent input, and an output that is one of them or cannot be written."""
    for input_role, path in inputs.items():
        if path is None:
            continue
        with naming("read", path):
            found = os.stat(path)
        # A terminal may well be both.
        if os.path.isfile(output) and os.path.samestat(found, os.stat(output)):
            raise UsageError(f"{role} would overwrite {input_role}: {output} is the same file")
    if not is_stdout(output):
        with naming("write", output):
            _try_writing(output)


def _try_writing(path: str) -> None:
    """Needs what a save does: the right to change the old file, and a new file in its folder."""
    if os.path.isdir(path) or path.endswith(os.sep):
        raise OSError(os.strerror(errno.EISDIR))
    if os.path.exists(path) and not os.path.isfile(path):
        # Opening a named pipe would wait for its reader, and closing it would send that away.
        if not os.access(path, os.W_OK):
            raise OSError(os.strerror(errno.EACCES))
        return
    with suppress(FileNotFoundError):
        os.close(os.open(path, os.O_WRONLY))
    if not os.path.basename(path) or not os.path.isdir(os.path.dirname(path) or os.curdir):
        raise OSError(os.strerror(errno.ENOENT))
    with tempfile.TemporaryFile(dir=os.path.dirname(os.path.realpath(path)), buffering=0) as new:
        new.write(b"A full disk refuses this.")


def is_stdout(path: str) -> bool:
    try:
        return os.path.samestat(os.stat(path), os.fstat(_STDOUT))
    except OSError:
        return False


def stream_beside(output: str) -> TextIO:
    """Where reports go, so that they stay out of the output."""
    return sys.stderr if is_stdout(output) else sys.stdout


@contextmanager
def destination(output: str) -> Iterator[str]:
    """The path to which the library should write. For stdout, it is a pipe that leads there.

    The library would open /dev/stdout anew. That fails for a socket or another user's pipe, and in
    a file it loses the position that the next writer shares.
    """
    if not is_stdout(output):
        yield output
        return
    reader, writer = os.pipe()
    with ThreadPoolExecutor(1) as thread:
        copying = thread.submit(_copy_to_stdout, reader)
        try:
            yield f"/dev/fd/{writer}"
        finally:
            os.close(writer)
            # If stdout has failed, that is the cause of the library's error too.
            copying.result()


def _copy_to_stdout(reader: int) -> None:
    with open(reader, "rb", buffering=0) as pipe, open(_STDOUT, "wb", closefd=False) as stdout:
        while block := pipe.read(1 << 16):
            stdout.write(block)
            stdout.flush()
