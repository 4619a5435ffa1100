"""The Huffman tree, `cum_table` and the first vectors, which follow once the words have rows."""

import logging
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lanekit._native import are_strings, cumulative_table, fill_uniform, set_huffman_paths
from lanekit.gensim._patches import Function, Patch
from lanekit.gensim._stock import has_stock_attributes, is_int

# The last entry of `cum_table`.
_DOMAIN = 2**31 - 1
# The floats that one native call draws. It is even, as one step of the generator gives two.
_DRAWS = 1 << 24

_logger = logging.getLogger("gensim.models.word2vec")


def make_cum_table(stock: Function, model: Any, /, domain: Any = _DOMAIN) -> None:
    """Replaces the method."""
    exponent = model.ns_exponent
    if domain == _DOMAIN and isinstance(exponent, int | float) and (leaves := _leaves(model.wv)):
        table = cumulative_table(leaves[0], exponent)
        # Otherwise the weights have no finite, positive sum.
        if table[-1] == _DOMAIN:
            model.cum_table = table
            return
    stock(model, domain)


def create_binary_tree(stock: Function, model: Any, /) -> None:
    """Replaces the method."""
    wv = model.wv
    leaves = _leaves(wv) if len(wv) > 1 else None
    if not leaves or np.bincount(leaves[1]).max() > 1:
        stock(model)
        return
    _logger.info("constructing a huffman tree from %i words", len(wv))
    wv.allocate_vecattrs(attrs=["code", "point"], types=[np.ndarray, np.ndarray])
    depth = set_huffman_paths(*leaves, wv.expandos["code"], wv.expandos["point"])
    _logger.info("built huffman tree with maximum node depth %i", depth)


def prep_vectors(
    stock: Function,
    /,
    target_shape: Any,
    prior_vectors: Any = None,
    seed: Any = 0,
    dtype: Any = np.float32,
) -> Any:
    """Replaces the function. It draws no numbers for the rows that `prior_vectors` fills."""
    prior = np.empty((0, 0)) if prior_vectors is None else prior_vectors
    if not (
        dtype is np.float32
        and is_int(seed)
        and type(target_shape) is tuple
        and [is_int(extent, least=1) for extent in target_shape] == [True, True]
        and isinstance(prior, np.ndarray)
        and prior.shape in ((0, 0), (len(prior), target_shape[1]))
        and len(prior) < target_shape[0]
    ):
        return stock(target_shape, prior_vectors, seed, dtype)
    vectors = np.empty(target_shape, np.float32)
    for start in range(prior.size // 2 * 2, vectors.size, _DRAWS):
        state = np.random.PCG64(seed).advance(start // 2).state["state"]
        values = vectors.reshape(-1)[start : start + _DRAWS]
        fill_uniform(values, state["state"], state["inc"], target_shape[1])
    if len(prior):
        vectors[: len(prior)] = prior
    return vectors


def _leaves(wv: Any) -> tuple[NDArray[np.uint64], NDArray[np.int64]] | None:
    """The count and the row that gensim finds for each word's number, if they are plain."""
    counts, words = wv.expandos.get("count"), len(wv)
    if not (
        has_stock_attributes(wv)
        and getattr(counts, "dtype", None) == np.int64
        and counts.shape == (words,)
        and words
        and counts.min() >= 0
        and counts.sum(dtype=float) < 2**53
    ):
        return None
    rows = np.arange(words, dtype=np.int64)
    keys = wv.index_to_key
    if not (type(keys) is list and len(wv.key_to_index) == words and are_strings(keys)):
        # gensim looks a number up as a key first, which finds another row if that key exists.
        rows = np.fromiter(map(wv.key_to_index.get, range(words), range(words)), np.int64, words)
    return counts[rows].view(np.uint64), rows


PATCHES = [
    Patch("word2vec.Word2Vec.make_cum_table", make_cum_table),
    Patch("word2vec.Word2Vec.create_binary_tree", create_binary_tree),
    Patch("keyedvectors.prep_vectors", prep_vectors),
    Patch("fasttext.prep_vectors", prep_vectors),
]
