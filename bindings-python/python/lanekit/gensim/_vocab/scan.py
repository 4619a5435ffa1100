"""The first step of `build_vocab`, which counts the words and Doc2Vec's tags."""

import functools
import itertools
import logging
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from numbers import Real
from typing import Any, NamedTuple

from lanekit._native import scan_objects, scan_text
from lanekit.gensim._models.families import DOC2VEC, family_of
from lanekit.gensim._patches import Function, Patch
from lanekit.gensim._readers import gzip_errors, source_of
from lanekit.gensim._stock import gensim_module, has_stock_attributes, is_int
from lanekit.gensim._vocab import raw_vocab

# Programs watch the scan through gensim's loggers, so the lines are those that gensim logs.
_words_logger = logging.getLogger("gensim.models.word2vec")
_documents_logger = logging.getLogger("gensim.models.doc2vec")
_pruning_logger = logging.getLogger("gensim.utils")


class Rules(NamedTuple):
    """How to scan."""

    progress_per: int
    # With more distinct words than this after a sentence, the rare ones are dropped.
    most_words: int
    # Unless `None`, it decides from a word, its count and the least count whether the word stays.
    keeps: Callable[[Any, int, int], Any] | None
    # It gets the numbers of sentences, words, distinct words, and tags that are not integers.
    on_progress: Callable[[int, int, int, int], None]
    # It gets the least count, and the numbers of distinct words before and after.
    on_prune: Callable[[int, int, int], None]


def scan_vocab(
    stock: Function,
    model: Any,
    /,
    corpus_iterable: Any = None,
    corpus_file: Any = None,
    *args: Any,
    **kwargs: Any,
) -> Any:
    """Replaces the method, to keep the byte-order mark of a `corpus_file` out of the vocabulary."""
    if corpus_file:
        # This imports gensim, which `import lanekit` must not need.
        from lanekit.gensim._sentences import UnmarkedDocuments, UnmarkedSentences

        source = os.fsdecode(corpus_file) if isinstance(corpus_file, bytes) else corpus_file
        reader = UnmarkedDocuments if family_of(model) is DOC2VEC else UnmarkedSentences
        corpus_iterable, corpus_file = reader(source), None
    return stock(model, corpus_iterable, corpus_file, *args, **kwargs)


def scan_sentences(
    stock: Function, model: Any, /, sentences: Any, progress_per: Any, trim_rule: Any
) -> Any:
    """Replaces `Word2Vec._scan_vocab`."""
    rules = _rules(model, progress_per, trim_rule, _log_sentences)
    if not rules:
        return stock(model, sentences, progress_per, trim_rule)
    if (source := source_of(sentences)) and not source.tagged:
        with gzip_errors():
            counted, totals = scan_text(source, rules)
    else:
        counted, totals, _ = scan_objects(_checked(sentences, tagged=False), False, rules)
    raw_vocab.store(model, raw_vocab.RawVocab(*counted))
    return totals


def scan_documents(
    stock: Function, model: Any, /, corpus_iterable: Any, progress_per: Any, trim_rule: Any
) -> Any:
    """Replaces `Doc2Vec._scan_vocab`."""
    rules = _rules(model, progress_per, trim_rule, _DocumentLog())
    if not rules or not has_stock_attributes(model.dv):
        return stock(model, corpus_iterable, progress_per, trim_rule)
    if (source := source_of(corpus_iterable)) and source.tagged:
        with gzip_errors():
            counted, totals = scan_text(source, rules)
        tags = {"highest": totals[1] - 1, "named": {}}
    else:
        counted, totals, tags = scan_objects(_checked(corpus_iterable, tagged=True), True, rules)
    _warn_of_tags(tags, totals[1], model.vector_size)
    _set_tags(model.dv, tags)
    raw_vocab.store(model, raw_vocab.RawVocab(*counted))
    return totals


def _rules(model: Any, progress_per: Any, trim_rule: Any, on_progress: Function) -> Rules | None:
    most = model.max_vocab_size or sys.maxsize
    if not (is_int(progress_per, least=1) and isinstance(most, Real) and float(most) > 0):
        return None
    keeps = functools.partial(gensim_module("utils").keep_vocab_item, trim_rule=trim_rule)
    most_words = int(min(float(most), sys.maxsize))
    rule = None if trim_rule is None else keeps
    return Rules(progress_per, most_words, rule, on_progress, _log_pruning)


def _checked(corpus: Iterable[Any], *, tagged: bool) -> Iterator[Any]:
    """The corpus, with a warning if its first sentence is a string, whose words are letters."""
    rest = iter(corpus)
    first = list(itertools.islice(rest, 1))
    if first and isinstance(words := first[0].words if tagged else first[0], str):
        (_documents_logger if tagged else _words_logger).warning(
            "Each %s should be a list of words (usually unicode strings). "
            "First %s here is instead plain %s.",
            *(("'words'", "'words'") if tagged else ("'sentences' item", "item")),
            type(words),
        )
    return itertools.chain(first, rest)


def _set_tags(dv: Any, tags: dict[str, Any]) -> None:
    """An integer is its own row. The other tags follow the highest of those."""
    first, named = tags["highest"] + 1, tags["named"]
    dv.index_to_key = [*range(first), *named]
    dv.key_to_index.update(zip(named, itertools.count(first)))
    for name in ("word_count", "doc_count") if named else ():
        dv.allocate_vecattrs(attrs=[name], types=[int])
        dv.expandos[name][first:] = tags[name]


def _warn_of_tags(tags: dict[str, Any], documents: int, vector_size: int) -> None:
    if (named := len(tags["named"])) > documents:
        _documents_logger.warning("More unique tags (%i) than documents (%i).", named, documents)
    if (unused := int(tags["highest"]) - documents) > 0:
        _documents_logger.warning(
            "Highest int doctag (%i) larger than count of documents (%i). "
            "This means at least %i excess, unused slots (%i bytes) will be allocated for vectors.",
            *(tags["highest"], documents, unused, 4 * unused * vector_size),
        )


def _log_sentences(sentences: int, words: int, distinct: int, _tags: int) -> None:
    text = "PROGRESS: at sentence #%i, processed %i words, keeping %i word types"
    _words_logger.info(text, sentences, words, distinct)


class _DocumentLog:
    """Logs the progress, with the speed since the line before."""

    def __init__(self) -> None:
        self._time, self._words = time.perf_counter(), 0

    def __call__(self, documents: int, words: int, distinct: int, tags: int) -> None:
        now = time.perf_counter()
        speed = (words - self._words) / max(now - self._time, 1e-9)
        self._time, self._words = now, words
        text = "PROGRESS: at example #%i, processed %i words (%i words/s), %i word types, %i tags"
        _documents_logger.info(text, documents, words, speed, distinct, tags)


def _log_pruning(least: int, before: int, after: int) -> None:
    text = "pruned out %i tokens with count <=%i (before %i, after %i)"
    _pruning_logger.info(text, before - after, least, before, after)


PATCHES = [
    Patch("word2vec.Word2Vec.scan_vocab", scan_vocab),
    Patch("doc2vec.Doc2Vec.scan_vocab", scan_vocab),
    Patch("word2vec.Word2Vec._scan_vocab", scan_sentences),
    Patch("doc2vec.Doc2Vec._scan_vocab", scan_documents),
]
