"""`most_similar` for many queries at once."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from lanekit import _native
from lanekit.gensim._stock import are_stock

# Keys with their similarities, the best first.
Answer = list[tuple[Any, float]]

# `most_similar`, and the methods that it calls.
SKIPPED = (
    *("most_similar", "__contains__", "fill_norms", "get_index"),
    *("get_mean_vector", "get_vector", "has_index_for"),
)
# The multiply-adds for each thread in one native call, after which Ctrl-C gets its turn.
CALL_WORK = 10**10


def most_similar_batch(
    vectors: Any, queries: Iterable[Any], topn: int = 10, *, restrict_vocab: int | None = None
) -> list[Answer]:
    """`[vectors.most_similar(query, topn=topn, restrict_vocab=restrict_vocab) for query in ...]`,
    as matrix products on lanekit's threads. It needs no `enable`.

    `vectors` is a gensim `KeyedVectors`. A query is a key, a vector, or a list of those and of
    pairs `(key or vector, weight)`. So a matrix is a query for each row.
    """
    if isinstance(queries, str):
        raise TypeError("`queries` is a str; it must be an iterable of queries, such as a list")
    if not isinstance(topn, int | np.integer):
        raise TypeError(f"`topn` is {topn!r}; it must be an integer")

    def ask_gensim(query: Any) -> Any:
        return vectors.most_similar(query, topn=topn, restrict_vocab=restrict_vocab)

    if topn < 1 or not Search.serves(vectors):
        return list(map(ask_gensim, queries))
    search, answers, pending = Search(vectors, restrict_vocab), [], iter(queries)
    while block := list(islice(pending, search.queries_per_call)):
        means = np.zeros((len(block), vectors.vector_size), np.float32)
        named = [_form(vectors, query, mean) for query, mean in zip(block, means, strict=True)]
        is_finite = np.isfinite(means).sum(axis=1) == vectors.vector_size
        means[~is_finite] = 0
        found = search.nearest(means, int(topn) + max(map(len, named)))
        for query, own, is_valid, answer in zip(block, named, is_finite, found, strict=True):
            others = [pair for pair in answer if pair[0] not in own][:topn]
            # gensim fills up with the keys whose similarity is NaN, which lanekit leaves out.
            is_whole = len(others) == topn or len(answer) == len(search.vectors)
            answers.append(others if is_valid and is_whole else ask_gensim(query))
    return answers


def _form(kv: Any, query: Any, mean: NDArray[np.float32]) -> set[Any]:
    """Writes the query's vector, and returns the keys that its answer leaves out."""
    single = str | int | np.integer | np.ndarray
    if isinstance(query, np.ndarray) and query.shape == mean.shape:
        mean[:] = query
        return set()
    if isinstance(query, str) and (row := kv.key_to_index.get(query)) is not None:
        mean[:] = kv.vectors[row] / kv.norms[row]
        return {query}
    if not isinstance(query, single | list):
        raise TypeError(f"a query is {query!r}; it must be a key, a vector or a list")
    is_one = isinstance(query, single) and np.ndim(query) < 2
    items = [query] if is_one else [*cast(Iterable[Any], query)]
    keys = [item if isinstance(item, single) else item[0] for item in items]
    weights = np.array([1.0 if isinstance(item, single) else item[1] for item in items])
    mean[:] = kv.get_mean_vector(keys, weights, post_normalize=True, ignore_missing=False)
    known = (key for key in keys if not isinstance(key, np.ndarray) and kv.has_index_for(key))
    return {kv.index_to_key[kv.get_index(key)] for key in known}


class Search:
    """The native search among the first `restrict_vocab` vectors of a `KeyedVectors`."""

    @staticmethod
    def serves(kv: Any) -> bool:
        """Whether it gives what `kv.most_similar` gives."""
        if not are_stock(kv, SKIPPED):
            return False
        matrix = kv.vectors
        is_dense = matrix.flags.c_contiguous and matrix.flags.aligned
        return bool(matrix.dtype == np.float32 and is_dense and matrix.size)

    def __init__(self, kv: Any, restrict_vocab: int | None) -> None:
        kv.fill_norms()
        rows = slice(restrict_vocab or None)
        self.keys, self.vectors = kv.index_to_key, kv.vectors[rows]
        norms = kv.norms[rows].astype(np.float64)
        # In gensim the similarity of a vector of zeros is NaN.
        self.inverse_norms = 1 / np.where(norms > 0, norms, np.nan)
        per_thread = min(max(CALL_WORK // max(self.vectors.size, 1), 64), 2048)
        self.queries_per_call: int = per_thread * _native.get_num_threads()

    def nearest(self, queries: NDArray[Any], topn: int) -> Iterator[Answer]:
        """Answers rows of float32, or rows a, b, c of uint32 that ask for b - a + c."""
        for start in range(0, len(queries), self.queries_per_call):
            block = queries[start : start + self.queries_per_call]
            pairs = np.zeros((len(block), 2 * min(topn, len(self.vectors))), np.uint32)
            found = _native.nearest_batch(self.vectors, self.inverse_norms, block, pairs)
            rows, similarities = pairs[:, ::2].tolist(), pairs.view(np.float32)[:, 1::2].tolist()
            for length, own, values in zip(found, rows, similarities, strict=True):
                yield list(zip(map(self.keys.__getitem__, own[:length]), values, strict=False))
