"""Writes to any path that gensim takes, so that a failure leaves local files as they were.

A new file in the place of the old one would do that too, but a handle that is open on the path, as
a temporary file's is, would not see it. So the new content is first appended to the old. It is cut
off again after a failure, and moved to the start after a success.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from lanekit.gensim._stock import gensim_module

_BLOCK_BYTES = 1 << 20


class _File:
    """A local file that a save is appending to."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._old_size = os.path.getsize(path) if os.path.exists(path) else None
        # The bytes at the start that the new content replaces.
        self.replaced = 0
        # How many bytes have been moved, and the next ones, if those have been read.
        self._moved = 0, b""

    def restore(self) -> None:
        with suppress(OSError):
            if self._old_size is None:
                os.remove(self._path)
            else:
                os.truncate(self._path, self._old_size)

    def finish(self) -> None:
        """Moves the new content to the start. After an interruption, a second call goes on."""
        if not self.replaced:
            return
        with open(self._path, "r+b") as file:
            while True:
                done, block = self._moved
                if not block:
                    file.seek(self.replaced + done)
                    if not (block := file.read(_BLOCK_BYTES)):
                        break
                    self._moved = done, block
                file.seek(done)
                file.write(block)
                self._moved = done + len(block), b""
            file.truncate(done)


_files: ContextVar[dict[str, _File]] = ContextVar("files")


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """What is written through `open_to_save` counts when the outermost of these has succeeded."""
    if _files.get(None) is not None:
        yield
        return
    files: dict[str, _File] = {}
    token = _files.set(files)
    try:
        yield
    except BaseException:
        for file in files.values():
            file.restore()
        raise
    finally:
        _files.reset(token)
    try:
        for file in files.values():
            file.finish()
    except KeyboardInterrupt:
        # The old content is partly gone, so the only way out is forward.
        for file in files.values():
            file.finish()
        raise


def open_to_save(path: Any, append: bool) -> Any:
    """A binary stream, within `all_or_nothing`."""
    if local := _local_file(path):
        file = _files.get().setdefault(local, _File(local))
        if not append and os.path.exists(local):
            file.replaced = os.path.getsize(local)
    return gensim_module("utils").open(path, "ab" if append or local else "wb")


def _local_file(path: object) -> str:
    """The path if it names a regular file that can be read, or none yet. Otherwise it is empty."""
    name = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(name, str) or "://" in (name := name.removeprefix("file://")):
        return ""
    name = os.path.expanduser(name)
    if not os.path.exists(name):
        return os.path.realpath(name)
    return os.path.abspath(name) if os.path.isfile(name) and os.access(name, os.R_OK) else ""
