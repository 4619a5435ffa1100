"""llama.cpp's binding and `gguf`. They live apart from the other peers."""

import importlib
import sys
from functools import cache
from pathlib import Path
from types import ModuleType

from compare import mlnet_app


@cache
def folder() -> Path:
    """The first use builds llama.cpp."""
    return Path(mlnet_app.script("benches/compare/fetch-llama-cpp", sys.executable))


@cache
def load(name: str) -> ModuleType:
    """`llama_cpp` or `gguf`."""
    sys.path.append(str(folder()))
    return importlib.import_module(name)
