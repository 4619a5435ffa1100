"""PyTorch as a peer. It lives apart from the other peers, in the folder of `fetch-pytorch`."""

import importlib
import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import CDLL, RTLD_GLOBAL
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from types import ModuleType

NAME = "PyTorch"

_PREFIX = os.environ.get("PYTORCH_PREFIX", "")
_LIBRARIES = Path(_PREFIX, "lib")
_PACKAGES = str(_LIBRARIES / f"python{sysconfig.get_python_version()}/site-packages")


def load_cpp_runtime() -> None:
    """A process has one libstdc++, and PyTorch needs its own. This must run before numpy loads."""
    if _PREFIX:
        CDLL(str(_LIBRARIES / "libstdc++.so.6"))


def version() -> str:
    found = distributions(name="torch", path=[_PACKAGES])
    return next((package.version for package in found), "is not installed")


@cache
def load() -> ModuleType:
    """The module `torch`, on one thread."""
    if not _PREFIX:
        raise OSError("these rows need PyTorch, which fetch-pytorch could not set up")
    # PyTorch would load these through links, from where they do not find their dependencies.
    CDLL(str(_LIBRARIES / "libtorch_global_deps.so"), RTLD_GLOBAL)
    CDLL(str(_LIBRARIES / "libtorch.so"))
    sys.path.append(_PACKAGES)
    torch = importlib.import_module("torch")
    torch.set_num_threads(1)
    return torch


@contextmanager
def on_threads(threads: int) -> Iterator[None]:
    """Sets the thread count for a while."""
    load().set_num_threads(threads)
    try:
        yield
    finally:
        load().set_num_threads(1)
