"""FastText's tables: each word's n-gram rows, and the word vectors that follow from them."""

import logging
from typing import Any

import numpy as np

from lanekit._native import are_strings, count_ngrams, ngram_rows, ngram_rows_of_each, subword_means
from lanekit.gensim._patches import Function, Patch
from lanekit.gensim._stock import is_int

# The words whose vectors one native call makes.
_BLOCK = 1 << 12

_logger = logging.getLogger("gensim.models.fasttext")


def ft_ngram_hashes(stock: Function, /, word: Any, minn: Any, maxn: Any, num_buckets: Any) -> Any:
    """Replaces the function."""
    if type(word) is str and _are_plain(minn, maxn, num_buckets):
        return ngram_rows(word, (minn, maxn, num_buckets))
    return stock(word, minn, maxn, num_buckets)


def recalc_char_ngram_buckets(stock: Function, wv: Any, /) -> None:
    """Replaces the method."""
    if settings := _settings(wv):
        wv.buckets_word = ngram_rows_of_each(wv.index_to_key, settings)
    else:
        stock(wv)


def adjust_vectors(stock: Function, wv: Any, /) -> None:
    """Replaces the method."""
    if not (wv.bucket and _set_means(wv)):
        stock(wv)


def estimate_memory(
    stock: Function, model: Any, /, vocab_size: Any = None, report: Any = None
) -> Any:
    """Replaces the method, with gensim's figures. Like gensim, it ignores `vocab_size`."""
    wv = model.wv
    if not (settings := _settings(wv)):
        return stock(model, vocab_size, report)
    words, report = len(wv), report or {}
    report["vocab"] = words * (700 if model.hs else 500)
    report["syn0_vocab"] = words * model.vector_size * 4
    if model.hs:
        report["syn1"] = words * model.layer1_size * 4
    if model.negative:
        report["syn1neg"] = words * model.layer1_size * 4
    report["syn0_ngrams"] = wv.bucket * model.vector_size * 4
    report["buckets_word"] = 64 + 100 * words + 4 * count_ngrams(wv.index_to_key, settings)
    report["total"] = sum(report.values())
    text = "estimated required memory for %i words, %i buckets and %i dimensions: %i bytes"
    _logger.info(text, words, wv.bucket, model.vector_size, report["total"])
    return report


def _are_plain(min_n: Any, max_n: Any, bucket: Any) -> bool:
    return is_int(min_n, 0, 2**32) and is_int(max_n, 0, 2**32) and is_int(bucket, 1, 2**32)


def _settings(wv: Any) -> tuple[int, int, int] | None:
    """The settings of the n-grams, if there are buckets and all words are strings."""
    settings, words = (wv.min_n, wv.max_n, wv.bucket), wv.index_to_key
    is_plain = _are_plain(*settings) and type(words) is list
    return settings if is_plain and are_strings(words) else None


def _set_means(wv: Any) -> bool:
    """Makes a new `vectors`. It gives up if the arrays are not as gensim makes them."""
    own, ngrams, lists = wv.vectors_vocab, wv.vectors_ngrams, wv.buckets_word
    if not (
        _is_matrix(own)
        and _is_matrix(ngrams)
        and own.shape[1] == ngrams.shape[1] > 0
        and type(lists) is list
        and len(lists) == len(own) == len(wv.index_to_key)
    ):
        return False
    # The old array is released before the pages of the new one are touched. As in gensim, another
    # thread or an interrupt finds the words that are not done yet with their own rows.
    means = np.empty_like(own)
    wv.vectors = own
    means[:] = own
    wv.vectors = means
    for start in range(0, len(own), _BLOCK):
        block = slice(start, start + _BLOCK)
        rows = np.concatenate(lists[block])
        if rows.dtype != np.uint32 or rows.ndim != 1 or rows.max(initial=0) >= len(ngrams):
            return False
        offsets = np.cumsum([0, *map(len, lists[block])], dtype=np.uintp)
        subword_means(own[block], ngrams, offsets, rows, means[block])
    return True


def _is_matrix(array: Any) -> bool:
    is_float = isinstance(array, np.ndarray) and array.dtype == np.float32
    return is_float and array.ndim == 2 and array.flags.c_contiguous and array.flags.aligned


PATCHES = [
    Patch("fasttext.ft_ngram_hashes", ft_ngram_hashes),
    Patch("fasttext.FastText.estimate_memory", estimate_memory),
    Patch("fasttext.FastTextKeyedVectors.recalc_char_ngram_buckets", recalc_char_ngram_buckets),
    Patch("fasttext.FastTextKeyedVectors.adjust_vectors", adjust_vectors),
]
