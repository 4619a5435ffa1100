"""Stands in for `load_word2vec_format`.

gensim's `utils.open` gives the stream, so every kind of path works. Its blocks are parsed natively.
"""

import codecs
import logging
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from lanekit import _native
from lanekit.gensim._patches import Function, Patch
from lanekit.gensim._stock import are_stock

logger = logging.getLogger("gensim.models.keyedvectors")

BLOCK_BYTES = 32 << 10
# The methods that gensim calls on the new object for each word.
SKIPPED = (
    *("__len__", "add_vector", "allocate_vecattrs"),
    *("get_index", "has_index_for", "set_vecattr"),
)
# In these encodings a word decodes the same without the rest of its line.
WORDWISE = ("utf-8", "ascii", "iso8859-", "cp125")

# Some words, and a row of numbers for each.
Entries = tuple[list[str], NDArray[Any]]


def load(
    stock: Function,
    /,
    cls: type,
    fname: Any,
    fvocab: Any = None,
    binary: bool = False,
    encoding: str = "utf8",
    unicode_errors: str = "strict",
    limit: int | None = sys.maxsize,
    datatype: type = np.float32,
    no_header: bool = False,
    *args: Any,
    **kwargs: Any,
) -> Any:
    """Replaces `_load_word2vec_format`, which the method of `KeyedVectors` calls."""
    given = cls, fname, fvocab, binary, encoding, unicode_errors, limit, datatype, no_header
    if (
        any(datatype is it for it in (np.float16, np.float32, np.float64))
        and isinstance(limit, int | np.integer | None)
        and not (no_header and binary)
        and are_stock(cls, SKIPPED)
    ):
        return _load(*given)
    return stock(*given, *args, **kwargs)


def _load(
    cls: type,
    fname: Any,
    fvocab: Any,
    binary: bool,
    encoding: str,
    unicode_errors: str,
    limit: int | None,
    datatype: type,
    no_header: bool,
) -> Any:
    from gensim import utils

    counts = None
    if fvocab is not None:
        logger.info("loading word counts from %s", fvocab)
        with utils.open(fvocab, "rb") as stream:
            counts = _read_counts(stream, fvocab, unicode_errors)
    logger.info("loading projection weights from %s", fname)
    reader, most = _Reader(fname, encoding, unicode_errors), int(limit or sys.maxsize)
    if no_header:
        with utils.open(fname, "rb") as stream:
            count, size = reader.measure(stream, most)
    with utils.open(fname, "rb") as stream:
        if not no_header:
            count, size = reader.header(stream)
        count = min(count, most)
        kv = cls(size, count, dtype=datatype)
        if binary:
            blocks = reader.binary(stream, count, size)
        else:
            blocks = reader.text(stream, count, size, first_line=1 if no_header else 2)
        for words, rows in blocks:
            _append(kv, words, rows)
    if kv.next_index < count:
        kv.vectors = kv.vectors[: kv.next_index]
        del kv.index_to_key[kv.next_index :]
    if count and counts is None:
        kv.expandos["count"] = np.arange(count, count - kv.next_index, -1)
    elif count and counts is not None:
        kv.expandos["count"] = _look_up(kv.index_to_key, counts, fvocab)
    kv.add_lifecycle_event(
        "load_word2vec_format",
        msg=f"loaded {kv.vectors.shape} matrix of type {kv.vectors.dtype} from {fname}",
        binary=binary,
        encoding=encoding,
    )
    return kv


def _read_counts(stream: IO[bytes], name: object, errors: str) -> dict[str, int]:
    counts = {}
    for number, line in enumerate(stream, 1):
        items = line.decode("utf8", errors).split()
        try:
            word, count = items
            counts[word] = int(count)
        except ValueError:
            problem = f"expected a word and its count, but found {_excerpt(line)}"
            raise ValueError(f"{name}, line {number}: {problem}") from None
    return counts


def _look_up(words: list[str], counts: dict[str, int], name: object) -> NDArray[np.int64]:
    try:
        return np.fromiter(map(counts.__getitem__, words), np.int64, len(words))
    except KeyError as error:
        raise ValueError(f"{name} has no count for the word {error}") from None


def _append(kv: Any, words: list[str], rows: NDArray[Any]) -> None:
    """Of two equal words, the first wins."""
    start, known = kv.next_index, kv.key_to_index
    numbers = range(start, start + len(words))
    if list(map(known.setdefault, words, numbers)) != list(numbers):
        # The words after a repeated one have got numbers that are too high.
        kept: list[int] = []
        for at, word in enumerate(words):
            if known[word] == start + at:
                known[word] = start + len(kept)
                kept.append(at)
            else:
                logger.warning("duplicate word '%s' in word2vec file, ignoring all but first", word)
        words, rows = [words[at] for at in kept], rows[kept]
    kv.next_index = end = start + len(words)
    kv.index_to_key[start:end] = words
    kv.vectors[start:end] = rows


def _excerpt(line: bytes) -> str:
    return repr(line[:40]) + ("..." if len(line) > 40 else "")


@dataclass
class _Reader:
    """Reads the parts of a vector file. Messages call it `name`."""

    name: object
    encoding: str
    errors: str

    def header(self, stream: IO[bytes]) -> tuple[int, int]:
        """The number of words, and the size of a vector."""
        line = self._unmarked(stream.readline())
        items = line.decode(self.encoding).split()
        try:
            count, size = map(int, items)
        except ValueError:
            advice = ". A file without that line needs `no_header=True`." if len(items) > 2 else ""
            raise ValueError(
                f"{self.name}, line 1: expected the number of words and the size of a vector, but "
                f"found {_excerpt(line)}{advice}"
            ) from None
        return count, size

    def measure(self, stream: IO[bytes], most: int) -> tuple[int, int]:
        """What the header of a text file would say. The count may stop anywhere beyond `most`."""
        if not (first := stream.readline()):
            raise EOFError(f"{self.name} is empty")
        count = 1
        while count < most and (block := stream.read(BLOCK_BYTES) + stream.readline()):
            count += block.count(b"\n") + (not block.endswith(b"\n"))
        return count, len(self._split(first, 1)[1])

    def text(self, stream: IO[bytes], count: int, size: int, first_line: int) -> Iterator[Entries]:
        is_wordwise = codecs.lookup(self.encoding).name.startswith(WORDWISE)
        block, start, done = b"", 0, 0
        while done < count:
            if start == len(block):
                block, start = stream.read(BLOCK_BYTES) + stream.readline(), 0
                if first_line + done == 1:
                    block = self._unmarked(block)
                if not block:
                    raise self._early_end(done, count)
            most = count - done if is_wordwise else 0
            words, numbers, start = _native.parse_text_vectors(block, start, size, most)
            if words:
                rows = np.frombuffer(numbers, np.float64).reshape(len(words), size)
                yield [word.decode(self.encoding, self.errors) for word in words], rows
                done += len(words)
            else:
                end = block.find(b"\n", start) + 1 or len(block)
                yield self._unusual_line(block[start:end], first_line + done, size)
                start, done = end, done + 1

    def binary(self, stream: IO[bytes], count: int, size: int) -> Iterator[Entries]:
        pending, done = b"", 0
        while done < count:
            # An entry that is longer than a block doubles the next read.
            if not (more := stream.read(max(BLOCK_BYTES, len(pending)))):
                raise self._early_end(done, count)
            block = pending + more
            words, floats, end = _native.parse_binary_vectors(block, size, count - done)
            rows = np.frombuffer(floats, np.float32).reshape(len(words), size)
            yield [word.decode(self.encoding, self.errors).lstrip("\n") for word in words], rows
            pending, done = block[end:], done + len(words)

    def _unmarked(self, start: bytes) -> bytes:
        """The start of a file without the byte-order mark that some editors put there."""
        if start.startswith(codecs.BOM_UTF8) and codecs.lookup(self.encoding).name == "utf-8":
            return start.removeprefix(codecs.BOM_UTF8)
        return start

    def _split(self, line: bytes, number: int) -> tuple[str, list[float]]:
        word, *items = line.rstrip().decode(self.encoding, self.errors).split(" ")
        try:
            return word, list(map(float, items))
        except ValueError as error:
            raise ValueError(f"{self.name}, line {number}: {error}") from None

    def _unusual_line(self, line: bytes, number: int, size: int) -> Entries:
        word, numbers = self._split(line, number)
        if len(numbers) != size:
            raise ValueError(
                f"{self.name}, line {number}: {_excerpt(line)} has {len(numbers)} numbers after "
                f"single spaces, but the size of a vector is {size}"
            )
        return [word], np.array([numbers])

    def _early_end(self, done: int, count: int) -> EOFError:
        return EOFError(f"unexpected end of input: {self.name} has {done} of {count} vectors")


PATCHES = [Patch("keyedvectors._load_word2vec_format", load)]
