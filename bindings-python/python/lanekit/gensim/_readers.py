"""Tells which of gensim's readers the native code can stand in for, and how."""

import gzip
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from lanekit._native import DamagedGzip
from lanekit.gensim._stock import gensim_module, is_int, is_stock

_GZIP_MAGIC = b"\x1f\x8b"

_logger = logging.getLogger("gensim.models.word2vec")


class Source(NamedTuple):
    """The files of a reader, and where its sentences end."""

    paths: list[str]
    # The most words of a sentence, and the most lines of each file.
    longest: int = sys.maxsize
    limit: int = sys.maxsize
    # Whether a sentence ends with its line. If not, it can end only at a space or with the file.
    by_lines: bool = True
    # Whether each line is one document, even a blank one.
    tagged: bool = False
    # Whether byte-order marks are dropped at the start of a sentence.
    unmarked: bool = False
    # It is called with the number of each file that has been opened.
    on_open: Callable[[int], None] | None = None


def source_of(corpus: Any) -> Source | None:
    """What the corpus would read in a pass that starts now, or `None` if it must read itself."""
    source = _describe(corpus)
    if not source or not is_int(source.longest, least=1) or not is_int(source.limit):
        return None
    paths = [path for path in map(_local_path, source.paths) if path]
    return source._replace(paths=paths) if len(paths) == len(source.paths) else None


@contextmanager
def gzip_errors() -> Iterator[None]:
    """Turns `DamagedGzip` into what gensim raises, which is the error of Python's `gzip`."""
    try:
        yield
    except DamagedGzip as error:
        reason, path = error.args
        try:
            with gzip.open(path) as file:
                file.seek(0, os.SEEK_END)
        except Exception as theirs:
            theirs.add_note(f"while reading {path}")
            raise theirs from None
        raise gzip.BadGzipFile(f"{path}: {reason}") from None


def _describe(corpus: Any) -> Source | None:
    # This imports gensim, which `import lanekit` must not need.
    from lanekit.gensim._sentences import UnmarkedDocuments, UnmarkedSentences

    word2vec, doc2vec = gensim_module("models.word2vec"), gensim_module("models.doc2vec")
    unmarked = type(corpus) in (UnmarkedSentences, UnmarkedDocuments)
    kind = type(corpus).__base__ if unmarked else type(corpus)
    if not is_stock(getattr(kind, "__iter__", None)):
        return None
    if kind is doc2vec.TaggedLineDocument:
        return Source([corpus.source], tagged=True, unmarked=unmarked)
    if kind is word2vec.Text8Corpus:
        return Source([corpus.fname], corpus.max_sentence_length, by_lines=False)
    if kind not in (word2vec.LineSentence, word2vec.PathLineSentences):
        return None
    lines = corpus.max_sentence_length, sys.maxsize if corpus.limit is None else corpus.limit
    if kind is word2vec.LineSentence:
        return Source([corpus.source], *lines, unmarked=unmarked)
    if not isinstance(corpus.input_files, list | tuple):
        return None
    files = list(corpus.input_files)
    return Source(files, *lines, on_open=lambda file: _logger.info("reading file %s", files[file]))


def _local_path(name: Any) -> str | None:
    """The path of a regular file that can be read, and that is plain or gzip as its name says."""
    if not isinstance(name, str | Path) or "://" in str(name):
        return None
    path = os.path.expanduser(name)
    extension = os.path.splitext(path)[1]
    packed = gensim_module("models.word2vec").get_supported_extensions()
    if (extension != ".gz" and extension.lower() in packed) or not os.path.isfile(path):
        return None
    try:
        with open(path, "rb", buffering=0) as file:
            is_gzip = file.read(len(_GZIP_MAGIC)) == _GZIP_MAGIC
    except OSError:
        return None
    return path if is_gzip == (extension == ".gz") else None
