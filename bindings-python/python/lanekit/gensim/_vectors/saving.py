"""Writes to any path that gensim takes, so that a failure leaves a local file as it was."""

import errno
import io
import os
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

from lanekit import _native


def save(
    path: Any,
    append: bool,
    write: Callable[[IO[bytes]], None],
    then: Callable[[], None] = lambda: None,
) -> None:
    """Calls `write` with a stream to `path`, closes that, and calls `then`, which may fail too."""
    from gensim import utils
    from smart_open.compression import compression_wrapper

    def in_place() -> None:
        with utils.open(path, "ab" if append else "wb") as stream:
            write(stream)
        then()

    def fill(sink: Callable[[bytes], None]) -> None:
        with compression_wrapper(_Stream(local, sink), "wb") as stream:
            write(stream)
        then()

    local = _local_file(path)
    if local and append:
        size = os.path.getsize(local) if os.path.exists(local) else 0
        try:
            in_place()
        except BaseException:
            with suppress(OSError):
                os.truncate(local, size)
            raise
    elif local and os.access(os.path.dirname(os.path.realpath(local)), os.W_OK):
        try:
            _native.replace_file(local, fill)
        except OSError as error:
            # A mount point, or another user's file in a sticky folder, can only be overwritten.
            if error.errno not in (errno.EBUSY, errno.EPERM) or error.filename != local:
                raise
            in_place()
    else:
        in_place()


def _local_file(path: object) -> str:
    """The path if it names a regular file, which need not exist yet. Otherwise it is empty."""
    name = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(name, str) or "://" in (name := name.removeprefix("file://")):
        return ""
    name = os.path.expanduser(name)
    return name if os.path.isfile(name) or not os.path.exists(name) else ""


class _Stream(io.RawIOBase):
    """A file whose bytes go to a function. Its name decides how they are compressed."""

    def __init__(self, name: str, sink: Callable[[bytes], None]) -> None:
        self.name, self._sink = name, sink

    def writable(self) -> bool:
        return True

    def write(self, data: Any, /) -> int:
        self._sink(block := bytes(data))
        return len(block)
