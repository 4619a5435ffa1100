"""Reads a column's texts as the numbers or categories that a DataFrame would have there."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from lanekit._shell.messages import quoted
from lanekit.ffm._tables import Codes, Numbers
from lanekit.ffm._values import seconds_in, text_of

_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "?", r"\n"}
"""In lower case. Among other texts, only the first is missing: NA is also Namibia."""
BOOLEANS = {"false": "False", "true": "True"}

_FORMATTED_NUMBER = re.compile(
    r"[-+]?[$€£¥]?(\d{1,3}([,.'\s]\d{3})+|\d+)([.,]\d+)?(\s?[%$€£]|\s[^\W\d]{1,4})?"
)
"""Such as 1,234.5 or 12,5 kg. Which number it is depends on the locale."""
_NO_TIME = "is not a date such as 2024-01-31, as the column's others are"
_MANY_NUMBERS = 20
"""Fewer distinct numbers or dates are as good as categories."""


@dataclass(frozen=True)
class CsvColumn:
    """A `Column` of a CSV file. All work is done on its list of texts, and none for each cell."""

    codes: NDArray[np.uint32]
    texts: list[str]
    locate: Callable[[int], str]
    """The file, line and column of a row."""
    known: Collection[str] = ()
    """The categories that a model has for it."""

    def is_numeric(self) -> bool:
        """Whether every present cell is a number, or one of many dates. It refuses numbers that are
        written badly."""
        if self._has_many_dates():
            return True
        if not self.has_only_numbers():
            self._refuse_damaged_numbers()
        return self.has_only_numbers()

    def has_date(self, row: int) -> bool:
        return self._numbers is None and seconds_in(self.texts[self.codes[row]]) is not None

    def has_only_numbers(self) -> bool:
        return self._numbers is not None

    def numbers(self) -> Numbers:
        """A column of times in ISO's form gives seconds."""
        if self._numbers is not None:
            return self._numbers[self.codes]
        first = next(text for text in self.texts if not _is_missing(text))
        parse, problem = (
            (_number, "is not a number") if seconds_in(first) is None else (seconds_in, _NO_TIME)
        )
        parsed = [math.nan if _is_missing(text) else parse(text) for text in self.texts]
        if None in parsed:
            code = parsed.index(None)
            may_be_time = parse is _number and self.texts[code] == first
            raise self.fault(code, problem + ", nor a date such as 2024-01-31" * may_be_time)
        return np.array(parsed, np.float64)[self.codes]

    def categories(self) -> tuple[Codes, list[str]]:
        places: dict[str, int] = {}
        own = [-1 if it is None else places.setdefault(it, len(places)) for it in self._names()]
        return np.array(own, np.intp)[self.codes], list(places)

    def fault(self, code: int, problem: str) -> ValueError:
        """An error about the first cell that has the text with this code."""
        text, row = self.texts[code].strip(), int(np.argmax(self.codes == code))
        return ValueError(f"{self.locate(row)}: {quoted(text) if text else 'a blank'} {problem}")

    def _names(self) -> list[str | None]:
        """The category of each text, or None if it is missing."""
        if not (known := self.known):
            return self._new_names()
        if all(text in known for text in self.texts):
            return list(self.texts)
        pairs = zip(self.texts, self._new_names(), strict=True)
        return [text if text in known else self._recognise(text, name) for text, name in pairs]

    def _new_names(self) -> list[str | None]:
        texts = [text.strip() for text in self.texts]
        if all(text.lower() in BOOLEANS or _is_missing(text) for text in texts):
            return [BOOLEANS.get(text.lower()) for text in texts]
        if self._numbers is not None:
            # pandas writes 7.0 for the id 7 if any id is missing.
            return [
                None if math.isnan(number) else text_of(number) if text == str(number) else text
                for text, number in zip(texts, self._numbers.tolist(), strict=True)
            ]
        if not all(map(str.isascii, texts)):
            # An accent may be part of its letter in one cell, and follow it in another.
            present = set(texts)
            texts = [it if (it := normalize("NFC", text)) in present else text for text in texts]
        return [text or None for text in texts]

    def _recognise(self, text: str, name: str | None) -> str | None:
        """The known category that a text spells in another way, or else its own `name`."""
        if name in self.known:
            return name
        if (found := self._known_by_key.get(_key(text))) is not None:
            return found
        if _is_missing(text):
            return None
        if self._known_by_time and any(map(str.isdigit, text)):
            # 01/02/2024 has two readings, and as a new category it would be ignored unnoticed.
            if (time := seconds_in(text)) is None:
                problem = "is not a date such as 2024-01-31, as those of training were"
                raise self.fault(self.texts.index(text), problem)
            return self._known_by_time.get(time, name)
        # A model that was fitted to integers has 7 where the file has 007.
        number = _plain_number(text)
        return number if number in self.known and self._knows_only_numbers else name

    @cached_property
    def _known_by_key(self) -> dict[str, str]:
        return {_key(name): name for name in self.known}

    @cached_property
    def _known_by_time(self) -> dict[float | None, str]:
        """Empty unless every known category is a time."""
        are_times = all(seconds_in(name) is not None for name in self.known)
        return {seconds_in(name): name for name in self.known} if are_times else {}

    @cached_property
    def _knows_only_numbers(self) -> bool:
        return all(name == _plain_number(name) for name in self.known)

    @cached_property
    def _numbers(self) -> Numbers | None:
        """The number of each text, unless one is neither a number nor missing."""
        numbers = []
        for text in self.texts:
            if (number := _number(text)) is None:
                return None
            numbers.append(number)
        return np.array(numbers, np.float64)

    def _has_many_dates(self) -> bool:
        if self._numbers is not None or len(set(self.texts)) < _MANY_NUMBERS:
            return False
        return all(_is_missing(text) or seconds_in(text) is not None for text in self.texts)

    def _refuse_damaged_numbers(self) -> None:
        """As categories, measurements with one stray word would lose their order unnoticed."""
        texts = dict.fromkeys(self.texts)
        words = (
            text
            for text in texts
            if _number(text) is None and not _FORMATTED_NUMBER.fullmatch(text.strip())
        )
        most = len(texts) // _MANY_NUMBERS
        if most > 0 and len(strays := list(islice(words, most + 1))) <= most:
            first = strays[0] if strays else next(it for it in texts if _number(it) is None)
            raise self.fault(
                self.texts.index(first),
                "is not a plain number, in a column that seems to hold numbers; write it like "
                "1234.5, or name the column in --categorical",
            )


def _is_missing(text: str) -> bool:
    return text.strip().lower() in _MISSING


def _number(text: str) -> float | None:
    """NaN for a missing value, and None for a text that is no number."""
    try:
        # To Python, 1_2 is 12.
        return None if "_" in text else float(text)
    except ValueError:
        return math.nan if _is_missing(text) else None


def _key(text: str) -> str:
    """The same for texts that differ only in padding, in how accents are stored, or as TRUE does
    from True. Quotes count as padding, since pandas keeps those that follow a space."""
    text = normalize("NFC", text.strip().strip('"'))
    return BOOLEANS.get(text.lower(), text)


def _plain_number(text: str) -> str | None:
    """The category of the number that a text stands for."""
    if (number := _number(text)) is None:
        return None
    with suppress(ValueError):
        # A float would round a long id.
        return str(int(text))
    return text_of(number)
