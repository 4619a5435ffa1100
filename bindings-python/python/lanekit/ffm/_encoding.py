"""Turns a table into examples: each column is a field, and each of its categories a feature.

A column of numbers has a feature for each of some *knots*, which lie at its quantiles. A number
is a blend of the two knots around it (Shtoff et al., 2023):

    knots      0      10      50            1000
    20                3/4     1/4

So the model can follow any curve, its values stay between 0 and 1 however skewed the numbers are,
and close numbers share what is learnt. A missing value is a feature of its own.

As in a CSV file, the spaces around a category do not count, and a blank one is missing.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, repeat, takewhile
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from lanekit.ffm import _schema
from lanekit.ffm._examples import Copies, Examples
from lanekit.ffm._tables import Codes, Column, Numbers, Table, as_table
from lanekit.ffm._values import seconds_in

UNSEEN = 2**32 - 1
"""The feature of a category that has none. No model has weights for it."""

Entry = tuple[NDArray[np.uint32], Numbers | None]
"""A feature for each row, and its value unless that is always 1."""

HasFeatures = Callable[[Sequence[int]], list[bool]]
"""Tells for each feature whether the model has weights for it."""

_BOOLEANS = [("False", "True"), ("0", "1"), ("false", "true"), ("FALSE", "TRUE")]

_MOST_GAPS = 128
"""Between the quantiles of one part. Their number is otherwise a sixth of the root of its rows."""

_STREAM_ROWS = 20_000
"""The first part of a stream gets the knots of at least this many rows, as more are to come."""

_FEW_VALUES, _ROWS_PER_VALUE = 32, 20
"""A column of so few values, such as months, has a knot for each if the rows suffice."""

_MOST_KNOTS = 1024
"""A column with this many knots gets no more from later parts."""

_BLOCK_ROWS = 4096
"""The rows that go from columns into examples at a time, so that they stay in the cache."""


@dataclass
class Categories:
    features: dict[str, int] = field(default_factory=dict)

    def read(self, column: Column) -> tuple[Codes, list[str]]:
        """The categories of a column, spelt as those so far are. A text may occur twice."""
        codes, texts = _stripped(*column.categories())
        for own in _BOOLEANS:
            if self.features and self.features.keys() <= set(own):
                respelt = {pair[at]: own[at] for pair in _BOOLEANS for at in (0, 1)}
                texts = [respelt.get(text, text) for text in texts]
        may_be_dates = self.features and texts and seconds_in(texts[0]) is not None
        if may_be_dates and set(texts).difference(self.features):
            texts = self._respelt_dates(texts) if column.has_date(int(codes.argmax())) else texts
        return codes, texts

    def _respelt_dates(self, texts: list[str]) -> list[str]:
        """A model of a CSV file has its dates as that spelt them, such as 2024-01-31T00:00Z."""
        by_time = {time: it for it in self.features if (time := seconds_in(it)) is not None}
        times = (None if text in self.features else seconds_in(text) for text in texts)
        pairs = zip(texts, times, strict=True)
        return [text if time is None else by_time.get(time, text) for text, time in pairs]

    def entries(self, codes: Codes, texts: list[str], missing: int) -> list[Entry]:
        found = map(self.features.get, texts, repeat(UNSEEN))
        features = np.fromiter(chain(found, [missing]), np.uint32, len(texts) + 1)
        return [(features.take(codes), None)]


def _stripped(codes: Codes, texts: list[str]) -> tuple[Codes, list[str]]:
    """Categories without the spaces around them. Blank ones become missing."""
    texts = list(map(str.strip, texts))
    if all(texts):
        return codes, texts
    is_kept = np.fromiter(map(bool, texts), bool, len(texts))
    places = np.where(is_kept, np.cumsum(is_kept) - 1, -1)
    return np.append(places, -1)[codes], list(filter(None, texts))


@dataclass(frozen=True)
class Knots:
    places: Numbers
    """At least one, rising."""
    features: NDArray[np.uint32]
    are_dates: bool | None
    """Whether the places are the seconds of dates since 1970, or None if a file does not say."""

    def read(self, column: Column) -> Numbers:
        """The numbers of a column. On the wrong scale, they would all lie past one end."""
        numbers = column.numbers()
        if {self.are_dates, _has_dates(column, numbers)} == {True, False}:
            raise ValueError(f"it holds {'numbers' if self.are_dates else 'dates'}")
        return numbers

    def entries(self, numbers: Numbers, missing: int) -> list[Entry]:
        is_missing = np.isnan(numbers)
        numbers = np.clip(np.where(is_missing, self.places[0], numbers), *self.places[[0, -1]])
        below = np.searchsorted(self.places, numbers, side="right") - 1
        # Halves keep the distance between the largest numbers finite.
        halves = self.places / 2
        gaps = np.append(np.diff(halves), 1.0)[below]
        share = (numbers / 2 - halves[below]) / np.maximum(gaps, np.finfo(float).tiny)
        features = np.where(is_missing, np.uint32(missing), self.features[below])
        if not share.any():
            return [(features, None)]
        return [(features, 1 - share), (self.features.take(below + 1, mode="clip"), share)]

    def places_beyond(self, numbers: Numbers) -> Numbers:
        """More knots for the finite numbers of a later part, where many lie past either end.

        Without them, a first part that is tiny, constant or sorted would blind the model for good.
        """
        count, more = len(self.places), [np.empty(0)]
        # An outlier in a short part must not get a knot, which would then hardly be learnt.
        many = 1 if count == 1 else max(len(numbers) / 20, count / 8)
        for side in numbers[numbers < self.places[0]], numbers[numbers > self.places[-1]]:
            if len(side) >= many and count < _MOST_KNOTS:
                more.append(place_knots(side, len(side)))
        return np.concatenate(more)

    def joined(self, other: Knots) -> Knots:
        places = np.append(self.places, other.places)
        order = np.argsort(places)
        return Knots(places[order], np.append(self.features, other.features)[order], self.are_dates)


def _has_dates(column: Column, numbers: Numbers) -> bool | None:
    """None if all its `numbers` are missing."""
    is_missing = np.isnan(numbers)
    return None if is_missing.all() else column.has_date(int(is_missing.argmin()))


def place_knots(numbers: Numbers, rows: int) -> Numbers:
    """The quantiles of some finite numbers. The more `rows` will be learnt, the more there are."""
    ordered = np.sort(numbers)
    count = min(max(math.isqrt(rows) // 6, 2), _MOST_GAPS)
    distinct: Numbers = ordered[np.append(True, ordered[1:] != ordered[:-1])]
    if len(distinct) <= min(_FEW_VALUES, rows // _ROWS_PER_VALUE):
        return distinct
    # Where most numbers are the same, such as 0, the others need quantiles of their own.
    quantiles = [it[np.arange(count + 1) * (len(it) - 1) // count] for it in (ordered, distinct)]
    own = np.unique(quantiles[0])
    places = own if 2 * len(own) > count else np.union1d(own, quantiles[1])
    tails = _before_outliers(places, ordered) + _before_outliers(places[::-1], ordered[::-1])
    return np.union1d(places, tails)


def _before_outliers(places: Numbers, ordered: Numbers) -> list[float]:
    """A knot near the end of the last gap's numbers, if a few outliers stretch that gap so far that
    the others would hardly differ."""
    if len(places) < 2:
        return []
    near_end = ordered[-2 - len(ordered) // 200]
    share = (near_end / 2 - places[-2] / 2) / (places[-1] / 2 - places[-2] / 2 or np.inf)
    return [near_end] if 0 < share < 1 / 4 else []


@dataclass
class TableEncoding:
    """The features of each column. Feature j stands for a missing value in column j."""

    names: list[str] | None
    fields: list[int]
    normalize: bool
    columns: list[Categories | Knots | None]
    """None until a column has had a value, which tells its kind."""
    next_feature: int

    @classmethod
    def new(
        cls, table: Table, categorical: Sequence[Hashable], fields: list[int], normalize: bool
    ) -> Self:
        columns: list[Categories | Knots | None] = [None] * table.width
        for chosen in categorical:
            columns[_schema.place_of(chosen, table)] = Categories()
        return cls(_schema.names_of(table), fields, normalize, columns, next_feature=table.width)

    @property
    def width(self) -> int:
        return len(self.columns)

    def encode(self, data: Any) -> Examples:
        return self._examples_of(data, self._entries)

    @contextmanager
    def learning(
        self, data: Any, copies: Copies, is_part: bool, has_features: HasFeatures
    ) -> Iterator[Examples]:
        """Encodes a table for a fit, and gives features to what is new in it. Afterwards it keeps
        only the new categories that the model has weights for, and so nothing of a failed fit."""
        columns_before, first_new = self.columns.copy(), self.next_feature
        try:
            yield self._examples_of(
                data, lambda at, column: self._learn(at, column, copies, is_part)
            )
        finally:
            # A Ctrl-C may come just after the fit has ended, so ask the model what has happened.
            is_kept = has_features(range(first_new, self.next_feature))
            if not all(is_kept):
                self._forget_categories(first_new, is_kept)
            if not any(is_kept):
                self.columns, self.next_feature = columns_before, first_new

    def _forget_categories(self, first_new: int, is_kept: list[bool]) -> None:
        for known in self.columns:
            if isinstance(known, Categories):
                # The new ones are the last of the dictionary.
                newest = takewhile(lambda it: it[1] >= first_new, reversed(known.features.items()))
                for text in [text for text, it in newest if not is_kept[it - first_new]]:
                    del known.features[text]

    def _learn(self, at: int, column: Column, copies: Copies, is_part: bool) -> list[Entry]:
        known = self.columns[at]
        if isinstance(known, Knots) or (known is None and column.is_numeric()):
            return self._learn_numbers(at, known, column, copies, is_part)
        return self._learn_categories(at, known or Categories(), column)

    def _learn_numbers(
        self, at: int, known: Knots | None, column: Column, copies: Copies, is_part: bool
    ) -> list[Entry]:
        numbers = column.numbers() if known is None else known.read(column)
        counted = numbers if copies is None else np.repeat(numbers, copies)
        if len(finite := counted[np.isfinite(counted)]) > 0:
            rows = max(len(finite), _STREAM_ROWS * is_part)
            places = place_knots(finite, rows) if known is None else known.places_beyond(finite)
            features = np.array(self._take_features(len(places)), np.uint32)
            new = Knots(places, features, _has_dates(column, numbers))
            self.columns[at] = known = new if known is None else known.joined(new)
        return _unknown(np.isnan(numbers), at) if known is None else known.entries(numbers, at)

    def _learn_categories(self, at: int, known: Categories, column: Column) -> list[Entry]:
        codes, texts = known.read(column)
        # In sorted order, the features do not depend on the order of the rows.
        if new := sorted(set(texts).difference(known.features)):
            known.features.update(zip(new, self._take_features(len(new)), strict=True))
            self.columns[at] = known
        return known.entries(codes, texts, missing=at)

    def _take_features(self, count: int) -> range:
        if self.next_feature + count > UNSEEN:
            raise ValueError("the model has had 2**32 features, which is the limit")
        self.next_feature += count
        return range(self.next_feature - count, self.next_feature)

    def _entries(self, at: int, column: Column) -> list[Entry]:
        known = self.columns[at]
        if isinstance(known, Knots):
            return known.entries(known.read(column), missing=at)
        if isinstance(known, Categories):
            return known.entries(*known.read(column), missing=at)
        if column.is_numeric():
            return _unknown(np.isnan(column.numbers()), at)
        return _unknown(Categories().read(column)[0] < 0, at)

    def _examples_of(self, data: Any, entries_of: Callable[[int, Column], list[Entry]]) -> Examples:
        table = as_table(data.toarray() if hasattr(type(data), "toarray") else data)
        by_column = []
        for at, place in enumerate(_schema.places_in(table, self.names, self.width)):
            with self._blaming(at):
                by_column.append(entries_of(at, table.column(place)))
        return self._examples(table.rows, by_column)

    def _examples(self, rows: int, by_column: list[list[Entry]]) -> Examples:
        # The model's own norm would vary with the blends, and so bend the curves between knots.
        unit = 1 / math.sqrt(self.width) if self.normalize else 1.0
        entries = [entry for column in by_column for entry in column]
        fields = np.repeat(np.array(self.fields, np.uint32), [len(it) for it in by_column])
        features = np.empty((rows, len(entries)), np.uint32)
        values = np.full(features.shape, unit, np.float32)
        for start in range(0, rows, _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            for place, (own_features, own_values) in enumerate(entries):
                features[block, place] = own_features[block]
                if own_values is not None:
                    values[block, place] = unit * own_values[block]
        if all(own_values is None for _, own_values in entries):
            offsets = np.arange(rows + 1, dtype=np.uintp) * np.uintp(len(entries))
            return Examples(offsets, np.tile(fields, rows), features.ravel(), values.ravel())
        is_used = values != 0
        offsets = np.append(0, np.cumsum(is_used.sum(axis=1))).astype(np.uintp)
        fields = np.broadcast_to(fields, features.shape)[is_used]
        return Examples(offsets, fields, features[is_used], values[is_used])

    @contextmanager
    def _blaming(self, at: int) -> Iterator[None]:
        """Names the column in an error."""
        try:
            yield
        except (TypeError, ValueError, OverflowError) as error:
            subject = f"column {at if self.names is None else self.names[at]!r}"
            if isinstance(known := self.columns[at], Knots):
                wanted = {True: "dates", False: "numbers", None: "numbers or times"}[
                    known.are_dates
                ]
                subject += f" must hold {wanted}, as in fitting"
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(f"{subject}: {error}") from None


def _unknown(is_missing: NDArray[np.bool_], missing: int) -> list[Entry]:
    """The entries of a column that has had no value in fitting."""
    return [(np.where(is_missing, np.uint32(missing), np.uint32(UNSEEN)), None)]
