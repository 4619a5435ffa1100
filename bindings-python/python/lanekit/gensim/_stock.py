"""Tells gensim's own code, and plain values, from what a program has put in their place."""

import functools
import importlib
from collections.abc import Iterable
from typing import Any, TypeGuard


@functools.cache
def gensim_module(name: str) -> Any:
    """A module below `gensim`, which `import lanekit` must not need."""
    return importlib.import_module(f"gensim.{name}")


def is_stock(function: Any) -> bool:
    """Whether a function or a method is gensim's, with no wrapper but lanekit's around it."""
    # A function's globals tell where it was written, even if it was put into gensim's own class.
    home = getattr(function, "__globals__", {}).get("__name__", "")
    if home.startswith("lanekit."):
        return is_stock(getattr(function, "__wrapped__", None))
    return bool(home.startswith("gensim."))


def are_stock(owner: object, names: Iterable[str]) -> bool:
    """Whether these methods of a class or an object are all gensim's."""
    return all(is_stock(getattr(owner, name, None)) for name in names)


def has_stock_attributes(vectors: Any) -> bool:
    """Whether gensim's own methods look up the keys of a `KeyedVectors`, and keep `expandos`."""
    names = "get_index", "has_index_for", "get_vecattr", "set_vecattr", "allocate_vecattrs"
    return are_stock(vectors, (*names, "__len__"))


def is_int(value: Any, least: int = 0, below: int = 2**63) -> TypeGuard[int]:
    """Whether it is one of Python's own integers, in that range."""
    return type(value) is int and least <= value < below
