"""`prepare_vocab`, which selects the scanned words and gives them their rows.

It leaves the model as gensim does, down to the text of its lifecycle events.
"""

import itertools
import logging
import math
import sys
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lanekit._native import number_keys, subsampling, trim_heap
from lanekit.gensim._models.families import DOC2VEC, family_of
from lanekit.gensim._patches import Function, Patch
from lanekit.gensim._stock import gensim_module, has_stock_attributes, is_int, is_stock
from lanekit.gensim._vocab import raw_vocab

# From this many words on, the temporary tables take megabytes.
_MANY_WORDS = 1 << 15

_logger = logging.getLogger("gensim.models.word2vec")


class _Scanned(NamedTuple):
    """The words of the scan in order of first sight, their counts, and which are selected."""

    words: Sequence[Any]
    counts: NDArray[np.int64]
    selected: NDArray[np.bool_]


class _Placed(NamedTuple):
    """The selected words' counts in the scan, in gensim's order, and their rows in the model."""

    counts: NDArray[np.int64]
    rows: NDArray[np.int64]


def prepare_vocab(
    stock: Function,
    model: Any,
    /,
    update: Any = False,
    keep_raw_vocab: Any = False,
    trim_rule: Any = None,
    min_count: Any = None,
    sample: Any = None,
    dry_run: Any = False,
) -> Any:
    """Replaces the method."""
    settings = min_count or model.min_count, sample or model.sample
    raw = raw_vocab.load(model) if _can_serve(model, update, *settings) else None
    if raw is None:
        raw_vocab.settle(model)
        return stock(model, update, keep_raw_vocab, trim_rule, min_count, sample, dry_run)
    (min_count, sample), wv, distinct = settings, model.wv, len(raw)
    scanned = _select(model, raw, min_count, trim_rule)
    sorts = bool(model.sorted_vocab) and not update
    # Sorting before the words get their rows saves making `key_to_index` twice.
    sorts_first = sorts and not model.null_word and is_stock(wv.sort_by_descending_frequency)
    if update:
        placed = _update(model, scanned, dry_run=dry_run)
    else:
        if not dry_run:
            model.min_count, model.sample = min_count, sample
        placed = _start(model, scanned, sorts=sorts_first, dry_run=dry_run)
    report = {
        "drop_unique": distinct - len(placed.rows),
        "retain_total": int(placed.counts.sum()),
    }
    del raw, scanned

    if not dry_run and not keep_raw_vocab:
        _logger.info("deleting the raw counts dictionary of %i items", distinct)
        model.raw_vocab = defaultdict(int)
    report |= _subsample(model, placed, sample, dry_run=dry_run)
    report["num_retained_words"] = len(placed.rows)
    del placed
    if model.null_word:
        model.add_null_word()
    if sorts and not sorts_first:
        wv.sort_by_descending_frequency()
    if model.hs:
        model.create_binary_tree()
    if model.negative:
        model.make_cum_table()
    if max(distinct, len(wv)) >= _MANY_WORDS:
        trim_heap()
    return report


def add_null_word(stock: Function, model: Any, /) -> None:
    """Replaces the method. An update keeps the null word that has a vector already."""
    if model.wv.key_to_index.get("\0", math.inf) >= len(model.wv.vectors):
        stock(model)


def _can_serve(model: Any, update: Any, min_count: Any, sample: Any) -> bool:
    wv = model.wv
    if not (
        has_stock_attributes(wv)
        and isinstance(min_count, int | float | np.integer)
        and (sample is None or (isinstance(sample, int | float) and 0 <= sample < 2**53))
        and (model.max_final_vocab is None or is_int(model.max_final_vocab))
    ):
        return False
    if not update:
        return not (wv.index_to_key or wv.expandos or len(wv.vectors))
    counts = wv.expandos.get("count")
    return getattr(counts, "dtype", None) == np.int64 and len(wv.key_to_index) == len(wv)


def _select(model: Any, raw: raw_vocab.RawVocab, min_count: Any, trim_rule: Any) -> _Scanned:
    """Sets `effective_min_count`, and applies it."""
    counts, most = raw.counts, model.max_final_vocab
    model.effective_min_count = least = min_count
    if most is not None:
        needed = int(np.partition(counts, -most - 1)[-most - 1]) + 1 if most < len(counts) else 1
        model.effective_min_count = least = max(needed, min_count)
        _record(
            model,
            f"max_final_vocab={most} and min_count={min_count} resulted in "
            f"calc_min_count={needed}, effective_min_count={least}",
        )
    if trim_rule is None:
        selected = counts >= least
    else:
        keeps = gensim_module("utils").keep_vocab_item
        pairs = zip(raw.words, counts.tolist(), strict=True)
        verdicts = (keeps(word, count, least, trim_rule) for word, count in pairs)
        selected = np.fromiter(verdicts, bool, len(counts))
    return _Scanned(raw.words, counts, selected)


def _by_falling_count(counts: Any) -> Any:
    """Of two equal counts the later comes first, but gensim 4.3 leaves their order to numpy."""
    is_stable = not sys.modules["gensim"].__version__.startswith("4.3.")
    return np.argsort(counts, kind="stable" if is_stable else None)[::-1]


def _start(model: Any, scanned: _Scanned, *, sorts: bool, dry_run: bool) -> _Placed:
    """Makes a new vocabulary of the selected words."""
    _logger.info("Creating a fresh vocabulary")
    wv, places = model.wv, np.flatnonzero(scanned.selected)
    counts = scanned.counts[places]
    order = _by_falling_count(counts) if sorts else np.arange(len(counts))
    rows = np.empty(len(counts), np.int64)
    rows[order] = np.arange(len(counts))
    if not dry_run:
        tags = model.dv.index_to_key if family_of(model) is DOC2VEC else ()
        tags = list(itertools.islice(tags, len(counts)))
        wv.index_to_key, wv.key_to_index = number_keys(scanned.words, places[order], tags)
        if len(counts):
            wv.expandos["count"] = counts[order]

    setting = f"effective_min_count={model.effective_min_count}"
    for text, kept, whole in (
        ("retains {} unique words", len(counts), len(scanned.counts)),
        ("leaves {} word corpus", int(counts.sum()), int(scanned.counts.sum())),
    ):
        _record(
            model, f"{setting} {text.format(kept)} ({_share(kept, whole)}, drops {whole - kept})"
        )
    return _Placed(counts, rows)


def _update(model: Any, scanned: _Scanned, *, dry_run: bool) -> _Placed:
    """Appends the selected words that are new, and adds the scan's counts to all words'."""
    _logger.info("Updating model with new vocabulary")
    wv, (words, counts, selected) = model.wv, scanned
    keys, numbers = wv.index_to_key, wv.key_to_index
    own_rows = np.fromiter(map(numbers.get, words, itertools.repeat(-1)), np.int64, len(words))
    rows, is_new = own_rows.copy(), selected & (own_rows < 0)
    new_words: list[Any] = []
    for place in np.flatnonzero(is_new).tolist():
        word, end = words[place], len(keys) + (0 if dry_run else len(new_words))
        # gensim takes an integer that is no key, but the number of a row, for that row's word.
        if isinstance(word, int | np.integer) and 0 <= word < end:
            rows[place], is_new[place] = word, False
        else:
            new_words.append(word)
    own_rows[is_new] = rows[is_new] = np.arange(len(keys), len(keys) + len(new_words))
    if not dry_run:
        numbers.update(zip(new_words, itertools.count(len(keys))))
        keys.extend(new_words)
        wv.allocate_vecattrs(attrs=["count"], types=[int])
        wv.expandos["count"][own_rows[own_rows >= 0]] += counts[own_rows >= 0]

    old = np.flatnonzero(selected & ~is_new)
    _record(
        model,
        f"added {len(new_words)} new unique words ({_share(len(new_words), len(words))}) and "
        f"increased the count of {len(old)} pre-existing words ({_share(len(old), len(words))})",
    )
    places = np.concatenate([np.flatnonzero(is_new), old])
    return _Placed(counts[places], rows[places])


def _subsample(model: Any, placed: _Placed, sample: Any, *, dry_run: bool) -> dict[str, int]:
    """Sets `sample_int`, and returns its part of the report."""
    thresholds, thinned, kept = subsampling(placed.counts.view(np.uint64), sample or 0)
    if len(thresholds) and not dry_run:
        model.wv.allocate_vecattrs(attrs=["sample_int"], types=[np.uint32])
        model.wv.expandos["sample_int"][placed.rows] = thresholds
    _logger.info("sample=%g downsamples %i most-common words", sample or 0, thinned)
    total = int(placed.counts.sum())
    _record(
        model,
        f"downsampling leaves estimated {kept if thinned else total} word corpus "
        f"({kept * 100 / max(total, 1):.1f}%% of prior {total})",
    )
    return {"downsample_unique": thinned, "downsample_total": int(kept)}


def _share(part: int, whole: int) -> str:
    return f"{part * 100 / max(whole, 1):.2f}% of original {whole}"


def _record(model: Any, message: str) -> None:
    model.add_lifecycle_event("prepare_vocab", msg=message)


PATCHES = [
    Patch("word2vec.Word2Vec.prepare_vocab", prepare_vocab),
    Patch("word2vec.Word2Vec.add_null_word", add_null_word),
]
