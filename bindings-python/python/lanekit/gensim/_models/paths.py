"""The Huffman paths of a model's words, end to end. gensim has two small arrays for each word."""

import weakref
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Paths(NamedTuple):
    """The flat tables, and the words' own arrays, from which the native code refreshes them."""

    offsets: NDArray[np.uint64]
    bits: NDArray[np.uint8]
    nodes: NDArray[np.uint32]
    codes: list[Any]
    points: list[Any]


class _Entry(NamedTuple):
    # Of the words' arrays. While `paths` holds those, no other object can have such an address.
    addresses: list[bytes]
    paths: Paths


# By the `id` of the model's `wv`. Flattening takes longer than a short call of `train` does.
_cache: dict[int, _Entry] = {}


def paths_of(model: Any, keys: list[Any] | None = None) -> Paths:
    """Where each word's path starts, and the bits and the nodes of all paths.

    With `keys`, only the paths of those words need be up to date, which is far quicker to check.
    """
    wv = model.wv
    # Words that `add_vector` has appended are not in the tree.
    shape = np.shape(getattr(model, "syn1", ()))
    words = min(len(wv), shape[0]) if len(shape) == 2 else len(wv)
    tables = [wv.expandos.get(name) for name in ("code", "point")]
    if any(np.ndim(table) != 1 or len(table) < words for table in tables):
        raise ValueError("`hs` is set, but the words have no Huffman `code` and `point`")
    tables = [table[:words] for table in tables]
    entry = _cache.get(id(wv))
    if entry and keys is not None and len(entry.paths.codes) == words:
        rows = [row for key in keys if (row := wv.key_to_index.get(key, words)) < words]
        held = zip(tables, (entry.paths.codes, entry.paths.points), strict=True)
        if all(table[row] is arrays[row] for table, arrays in held for row in rows):
            return entry.paths
    # The bytes of an array of objects are their addresses. A new tree consists of new objects.
    addresses = [table.tobytes() for table in tables]
    if entry is None or entry.addresses != addresses:
        paths = _flatten(*map(list, tables))
        if entry is None:
            weakref.finalize(wv, _cache.pop, id(wv), None)
        entry = _cache[id(wv)] = _Entry(addresses, paths)
    return entry.paths


def _flatten(codes: list[Any], points: list[Any]) -> Paths:
    try:
        lengths = list(map(len, codes))
        is_valid = lengths == list(map(len, points))
    except TypeError:
        is_valid = False
    if not is_valid:
        raise ValueError("each word must have a Huffman `code` and `point` of one length")
    nodes = np.concatenate(points, dtype=np.uint32, casting="unsafe")
    if nodes.max(initial=0) >= len(points):
        raise ValueError(f"a `point` names node {nodes.max()}; it must be below {len(points)}")
    bits = np.concatenate(codes, dtype=np.uint8, casting="unsafe")
    return Paths(np.cumsum([0, *lengths], dtype=np.uint64), bits, nodes, codes, points)
