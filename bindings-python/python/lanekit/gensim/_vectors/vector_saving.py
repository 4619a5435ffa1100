"""Stands in for `save_word2vec_format`."""

import logging
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from lanekit import _native
from lanekit.gensim._patches import Function, Patch
from lanekit.gensim._stock import are_stock
from lanekit.gensim._vectors.saving import all_or_nothing, open_to_save

logger = logging.getLogger("gensim.models.keyedvectors")

BLOCK_FLOATS = 16 << 10
# The methods that gensim calls for each key.
SKIPPED = "__getitem__", "get_index", "get_vecattr", "get_vector"


def save_word2vec_format(
    _stock: Function,
    kv: Any,
    /,
    fname: Any,
    fvocab: Any = None,
    binary: bool = False,
    total_vec: int | None = None,
    write_header: bool = True,
    prefix: str = "",
    append: bool = False,
    sort_attr: str = "count",
) -> None:
    """Replaces the method."""
    if sort_attr in kv.expandos:
        keys = _sorted_keys(kv, sort_attr)
    elif fvocab is not None:
        raise ValueError(
            f"Cannot store vocabulary with '{sort_attr}' because that attribute does not exist"
        )
    else:
        message = "attribute %s not present in %s; will store in internal index_to_key order"
        logger.warning(message, sort_attr, kv)
        keys = kv.index_to_key
    total = len(kv.index_to_key) if total_vec is None else total_vec

    def write_counts(stream: IO[bytes]) -> None:
        lines = (f"{prefix}{key} {kv.get_vecattr(key, sort_attr)}\n" for key in keys)
        while block := "".join(islice(lines, 1024)):
            stream.write(block.encode())

    def write_vectors(stream: IO[bytes]) -> None:
        if write_header:
            stream.write(f"{total} {kv.vector_size}\n".encode())
        for block in _blocks(kv, keys):
            words = [f"{prefix}{key} ".encode() for key in block]
            rows = _rows(kv, block)
            stream.write(_as_binary(words, rows) if binary else _as_text(words, rows))

    with all_or_nothing():
        if fvocab is not None:
            logger.info("storing vocabulary in %s", fvocab)
            with open_to_save(fvocab, append) as stream:
                write_counts(stream)
        logger.info("storing %sx%s projection weights into %s", total, kv.vector_size, fname)
        if kv.vectors.shape != (shape := (len(kv.index_to_key), kv.vector_size)):
            raise AssertionError(f"`vectors` has shape {kv.vectors.shape}; it must have {shape}")
        with open_to_save(fname, append) as stream:
            write_vectors(stream)


def save_words_and_tags(stock: Function, /, *args: Any, **kwargs: Any) -> None:
    """Replaces Doc2Vec's method, which saves the words and then appends the tags."""
    with all_or_nothing():
        stock(*args, **kwargs)


def _sorted_keys(kv: Any, attribute: str) -> list[Any]:
    """The keys of `key_to_index`, stably sorted by falling attribute."""
    values, numbers = kv.expandos[attribute], kv.key_to_index
    if not (are_stock(kv, SKIPPED) and values.dtype.kind == "i"):
        return sorted(numbers, key=lambda key: -kv.get_vecattr(key, attribute))
    values = values[np.fromiter(numbers.values(), np.intp, len(numbers))]
    keys = np.fromiter(numbers, object, len(numbers))
    return list(keys[np.argsort(-values, kind="stable")])


def _blocks(kv: Any, keys: Sequence[Any]) -> Iterator[list[Any]]:
    """First the leading keys that are their own row's number, and then the other `keys`."""
    mismatches = (row for row, key in enumerate(kv.index_to_key) if key != row)
    leading = range(next(mismatches, len(kv.index_to_key)))
    others = (
        key for key in keys if not (isinstance(key, int | np.integer) and int(key) in leading)
    )
    ordered = chain(leading, others if leading else keys)
    length = max(1, BLOCK_FLOATS // max(16, kv.vector_size))
    return iter(lambda: list(islice(ordered, length)), [])


def _rows(kv: Any, keys: list[Any]) -> Any:
    """The vectors of some keys."""
    are_plain = all(issubclass(kind, str | int | np.integer) for kind in set(map(type, keys)))
    if are_plain and are_stock(kv, SKIPPED):
        numbers = list(map(kv.key_to_index.get, keys))
        if None not in numbers:
            return kv.vectors[numbers]
    return np.array([kv[key] for key in keys])


def _as_binary(words: list[bytes], rows: NDArray[Any]) -> bytes:
    floats = np.ascontiguousarray(rows, np.float32)
    return b"".join(chain.from_iterable(zip(words, map(np.ndarray.tobytes, floats), strict=True)))


def _as_text(words: list[bytes], rows: NDArray[Any]) -> bytes:
    # numpy's legacy printing has fewer digits.
    is_native = str(np.float32(1 / 3)) == "0.33333334" and rows.dtype == np.float32
    texts = _native.format_vectors(np.ascontiguousarray(rows)) if is_native else [None] * len(rows)
    return b"".join(
        word + (texts[at] or " ".join(map(str, rows[at])).encode()) + b"\n"
        for at, word in enumerate(words)
    )


PATCHES = [
    Patch("keyedvectors.KeyedVectors.save_word2vec_format", save_word2vec_format),
    Patch("doc2vec.Doc2Vec.save_word2vec_format", save_words_and_tags),
]
