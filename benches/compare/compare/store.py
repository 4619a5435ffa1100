"""Files that take long to make, and are kept in the user's cache."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory


def folder() -> Path:
    return Path(os.environ["COMPARE_CACHE"])


def file(name: str, make: Callable[[Path], object]) -> Path:
    """On first use `make` writes it, in an empty folder. Only a whole file enters the cache."""
    path = folder() / name
    if not path.exists():
        print(f"Building {path}", file=sys.stderr)
        with TemporaryDirectory(dir=path.parent) as scratch:
            make(made := Path(scratch, name))
            made.replace(path)
    return path
