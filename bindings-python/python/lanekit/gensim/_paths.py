"""The Huffman paths of a model's words, end to end. gensim has two small arrays for each word."""

import weakref
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Paths = tuple[NDArray[np.uint64], NDArray[np.uint8], NDArray[np.uint32]]


class _Entry(NamedTuple):
    # The words' arrays. While they are held, no other object can have one of their addresses.
    sources: NDArray[np.object_]
    paths: Paths


# By the `id` of the model's `wv`. Flattening takes longer than a short call of `train` does.
_cache: dict[int, _Entry] = {}


def paths_of(model: Any) -> Paths:
    """Where each word's path starts, and the bits and the nodes of all paths."""
    wv = model.wv
    tables = [wv.expandos.get(name) for name in ("code", "point")]
    if any(getattr(table, "shape", None) != (len(wv),) for table in tables):
        raise ValueError("`hs` is set, but the words have no Huffman `code` and `point`")
    sources = np.stack(tables)
    entry = _cache.get(id(wv))
    # The bytes of an array of objects are their addresses. A new tree consists of new objects.
    if entry is None or entry.sources.tobytes() != sources.tobytes():
        paths = _flatten(*tables)
        if entry is None:
            weakref.finalize(wv, _cache.pop, id(wv), None)
        entry = _cache[id(wv)] = _Entry(sources, paths)
    return entry.paths


def _flatten(codes: NDArray[np.object_], points: NDArray[np.object_]) -> Paths:
    try:
        lengths = list(map(len, codes))
        is_valid = lengths == list(map(len, points))
    except TypeError:
        is_valid = False
    if not is_valid:
        raise ValueError("each word must have a Huffman `code` and `point` of one length")
    nodes = np.concatenate(list(points), dtype=np.uint32, casting="unsafe")
    if nodes.max(initial=0) >= len(points):
        raise ValueError(f"a `point` names node {nodes.max()}; it must be below {len(points)}")
    bits = np.concatenate(list(codes), dtype=np.uint8, casting="unsafe")
    return np.cumsum([0, *lengths], dtype=np.uint64), bits, nodes
