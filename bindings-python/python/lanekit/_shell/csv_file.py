"""Reads a CSV file into columns of texts, with the standard library's reader."""

from __future__ import annotations

import csv
import gzip
import io
import marshal
import re
import zlib
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, count, islice
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from lanekit._shell.files import naming

_CHUNK_CELLS = 8192
"""The cells that are strings at one time. More of them would leave the cache."""
_MOST_UNPACKED = 1 << 16
_LINE_END = re.compile("\r\n?|\n")


class Cells:
    """A column, as a list of texts and each cell's place in that.

    In a column of measurements, nearly every cell has a text of its own. So that those do not all
    stay strings, a long list is packed and another is begun. A text may thus be listed again.
    """

    def __init__(self) -> None:
        self._codes = array("I")
        self._places: dict[str, int] = defaultdict(count().__next__)
        self._packed: list[bytes] = []

    def extend(self, cells: Sequence[str]) -> None:
        self._codes.fromlist(list(map(self._places.__getitem__, cells)))
        if len(self._places) > _MOST_UNPACKED:
            self._packed.append(marshal.dumps(list(self._places)))
            self._places.clear()

    def codes(self) -> NDArray[np.uint32]:
        return np.frombuffer(self._codes, np.uint32)

    def texts(self) -> list[str]:
        return list(chain(*map(marshal.loads, self._packed), self._places))


@dataclass(frozen=True)
class Body:
    """The rows below the header."""

    columns: dict[int, Cells]
    lines: NDArray[np.int64]
    """The line on which each row starts."""
    blank_rows: list[int]
    """Those that have only delimiters."""


@dataclass(frozen=True)
class Layout:
    delimiter: str | None
    """None stands for the comma, the semicolon or the tab, whichever the first line has most."""
    has_header: bool


@contextmanager
def open_csv(path: str, layout: Layout) -> Iterator[CsvFile]:
    with naming("read", path):
        raw = open(path, "rb")  # noqa: SIM115
    with raw:
        with naming("read", path):
            # A pipe may show only one byte at first. No text starts with this one.
            is_gzip = raw.peek(1).startswith(b"\x1f")
        content = gzip.GzipFile(fileobj=raw) if is_gzip else raw
        with io.TextIOWrapper(content, "utf-8-sig", newline="") as text:
            yield CsvFile(path, text, layout)


class CsvFile:
    """An open file. Its `names` are known before its rows are read."""

    def __init__(self, path: str, text: TextIO, layout: Layout) -> None:
        self.path, self.has_header = path, layout.has_header
        self._reader = csv.reader(())
        start: list[str] = []
        with self._reading([]):
            for line in text:
                start.append(line)
                if line.strip():
                    break
            else:
                raise ValueError(f"{path}: the file is empty")
            delimiter = layout.delimiter or max(",;\t", key=re.sub('"[^"]*"', "", line).count)
        # Unless the reader is strict, a quote that is never closed swallows the rows after it.
        self._reader = csv.reader(
            chain(start, text), delimiter=delimiter, skipinitialspace=True, strict=True
        )
        self.first_line = len(start)
        self._first_row = self._chunk(len(start))[0][-1]
        width = len(self._first_row)
        self.names = self._first_row if self.has_header else list(map(str, range(width)))

    def read(self, places: Collection[int], report: Callable[[int], None]) -> Body:
        """Reads the columns at these places. `report` hears of the number of rows so far."""
        columns, lines, blank_rows = {at: Cells() for at in places}, array("q"), []
        for rows, own_lines in self._chunks():
            if not all(map(any, rows)):
                blank_rows += [at for at, row in enumerate(rows, len(lines)) if not any(row)]
            for at, cells in enumerate(zip(*rows, strict=True)):
                if at in columns:
                    columns[at].extend(cells)
            lines.extend(own_lines)
            report(len(lines))
        if not lines:
            raise ValueError(f"{self.path}: the file has no row below its header")
        return Body(columns, np.frombuffer(lines, np.int64), blank_rows)

    def _chunks(self) -> Iterator[tuple[list[list[str]], Sequence[int]]]:
        """Some rows of the full width at a time, with their lines."""
        width = len(self.names)
        if not self.has_header:
            yield [self._first_row], [self.first_line]
        while (chunk := self._chunk(max(_CHUNK_CELLS // width, 32)))[0]:
            rows, lines = chunk
            if set(map(len, rows)) != {width}:
                kept = [at for at, row in enumerate(rows) if self._is_row(row, lines[at])]
                rows, lines = [rows[at] for at in kept], [lines[at] for at in kept]
            yield rows, lines

    def _is_row(self, cells: list[str], line: int) -> bool:
        """False for a blank line."""
        if len(cells) != len(self.names) and any(map(str.strip, cells)):
            raise ValueError(
                f"{self.path}, line {line}: the row has {len(cells)} cell{'s' * (len(cells) > 1)}, "
                f"but line {self.first_line} has {len(self.names)}"
            )
        return len(cells) == len(self.names)

    def _chunk(self, most: int) -> tuple[list[list[str]], Sequence[int]]:
        first = self._reader.line_num + 1
        rows: list[list[str]] = []
        with self._reading(rows):
            rows.extend(islice(self._reader, most))
        lines = range(first, self._reader.line_num + 1)
        return rows, lines if len(lines) == len(rows) else _lines_of(rows, first)[:-1]

    @contextmanager
    def _reading(self, rows: list[list[str]]) -> Iterator[None]:
        """Words the errors of reading. `rows` gets those that are read before an error."""
        first = self._reader.line_num + 1
        try:
            with naming("read", self.path):
                yield
        except csv.Error as error:
            place = f"{self.path}, line {_lines_of(rows, first)[-1]}"
            raise ValueError(f"{place}: {error}; check the row's quotes") from None
        except UnicodeDecodeError as error:
            # The decoder is a block ahead of the reader.
            ahead = len(_LINE_END.findall(error.object[: error.start].decode()))
            place = f"{self.path}, line {self._reader.line_num + ahead + 1}"
            raise ValueError(f"{place}: the text is not UTF-8; save it as that") from None
        except (EOFError, zlib.error) as error:
            raise ValueError(f"{self.path}: the gzip data is damaged: {error}") from None


def _lines_of(rows: list[list[str]], first: int) -> list[int]:
    """The line on which each row starts, and then that of the next. A cell may hold line ends."""
    lines = [first]
    for row in rows:
        lines.append(lines[-1] + 1 + len(_LINE_END.findall(" ".join(row))))
    return lines
