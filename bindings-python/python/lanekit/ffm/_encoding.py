"""Turns a table into examples: each column is a field, and each of its categories a feature.

A column of numbers has a feature for each of some *knots*, which lie at its quantiles. A number
is a blend of the two knots around it (Shtoff et al., 2023):

    knots      0      10      50            1000
    20                3/4     1/4

So the model can follow any curve, its values stay between 0 and 1 however skewed the numbers are,
and close numbers share what is learnt. A missing value is a feature of its own.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from lanekit.ffm._examples import Examples
from lanekit.ffm._tables import Codes, Column, Numbers, Table, as_table

UNSEEN = 2**32 - 1
"""The feature of a category that has none. No model has weights for it."""

Copies = NDArray[np.intp] | None
"""How often each row counts in placing the knots. None is once."""

Entry = tuple[NDArray[np.uint32], Numbers | None]
"""A feature for each row, and its value unless that is always 1."""


@dataclass
class Categories:
    features: dict[str, int] = field(default_factory=dict)

    def entries(self, codes: Codes, texts: list[str], missing: int) -> list[Entry]:
        find = self.features.get
        features = np.array([*(find(text, UNSEEN) for text in texts), missing], np.uint32)
        return [(features.take(codes), None)]


@dataclass(frozen=True)
class Knots:
    places: Numbers
    """At least one, rising."""
    first: int
    """The feature of the first. Those of the others follow."""

    def entries(self, numbers: Numbers, missing: int) -> list[Entry]:
        is_missing = np.isnan(numbers)
        numbers = np.clip(np.where(is_missing, self.places[0], numbers), *self.places[[0, -1]])
        below = np.searchsorted(self.places, numbers, side="right") - 1
        # Halves keep the distance between the largest numbers finite.
        halves = self.places / 2
        gaps = np.append(np.diff(halves), 1.0)[below]
        share = (numbers / 2 - halves[below]) / np.maximum(gaps, np.finfo(float).tiny)
        features = np.where(is_missing, missing, self.first + below).astype(np.uint32)
        if not share.any():
            return [(features, None)]
        return [(features, 1 - share), (features + np.uint32(1), share)]


def place_knots(numbers: Numbers) -> Numbers:
    """The quantiles of some finite numbers. More numbers get more knots."""
    ordered = np.sort(numbers)
    count = _knot_count(len(ordered))
    distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
    # Where most numbers are the same, such as 0, the others need quantiles of their own.
    quantiles = [it[np.arange(count + 1) * (len(it) - 1) // count] for it in (ordered, distinct)]
    own = np.unique(quantiles[0])
    return own if 2 * len(own) > count else np.union1d(own, quantiles[1])


def _knot_count(numbers: int) -> int:
    import os

    return max(
        2,
        min(
            128,
            round(float(os.environ.get("KF", 1)) * numbers ** float(os.environ.get("KP", 1 / 3))),
        ),
    )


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
        names = None if table.names is None else [str(name) for name in table.names]
        for name, count in Counter(names or ()).items():
            if count > 1:
                raise ValueError(f"X has {count} columns named {name!r}")
        columns: list[Categories | Knots | None] = [None] * table.width
        for chosen in categorical:
            columns[_place_of(chosen, table)] = Categories()
        return cls(names, fields, normalize, columns, next_feature=table.width)

    @property
    def width(self) -> int:
        return len(self.columns)

    def encode(self, data: Any) -> Examples:
        table = as_table(data)
        entries = []
        for at, place in enumerate(self._places_in(table)):
            with self._blaming(at):
                entries.append(self._entries(at, table.column(place)))
        return self._examples(table.rows, entries)

    @contextmanager
    def learning(
        self, data: Any, copies: Copies, has_features: Callable[[list[int]], list[bool]]
    ) -> Iterator[Examples]:
        """Encodes a table, and gives features to what is new in it. Afterwards it keeps only the
        new categories that the model has weights for."""
        table, before = as_table(data), (self.columns.copy(), self.next_feature)
        added: list[tuple[Categories, list[str]]] = []
        try:
            entries = []
            for at, place in enumerate(self._places_in(table)):
                with self._blaming(at):
                    entries.append(self._learn(at, table.column(place), copies, added))
            examples = self._examples(table.rows, entries)
            del entries
            yield examples
        finally:
            # A Ctrl-C may come just after the fit has ended, so ask the model what has happened.
            is_kept = has_features(list(range(before[1], self.next_feature)))
            for categories, texts in added:
                for text in texts:
                    if not is_kept[categories.features[text] - before[1]]:
                        del categories.features[text]
            if not any(is_kept):
                self.columns, self.next_feature = before

    def _learn(
        self, at: int, column: Column, copies: Copies, added: list[tuple[Categories, list[str]]]
    ) -> list[Entry]:
        known = self.columns[at]
        if known is None and column.is_numeric():
            numbers = column.numbers()
            counted = numbers if copies is None else np.repeat(numbers, copies)
            if len(finite := counted[np.isfinite(counted)]) > 0:
                places = place_knots(finite)
                self.columns[at] = Knots(places, self._take_features(len(places)))
        elif not isinstance(known, Knots):
            (codes, texts), known = column.categories(), known or Categories()
            # In sorted order, the features do not depend on the order of the rows.
            if new := sorted(set(texts).difference(known.features)):
                first = self._take_features(len(new))
                known.features.update(zip(new, range(first, self.next_feature), strict=True))
                added.append((known, new))
                self.columns[at] = known
            return known.entries(codes, texts, missing=at)
        return self._entries(at, column)

    def _take_features(self, count: int) -> int:
        first = self.next_feature
        if first + count > UNSEEN:
            raise ValueError("the model has had 2**32 features, which is the limit")
        self.next_feature += count
        return first

    def _entries(self, at: int, column: Column) -> list[Entry]:
        known = self.columns[at]
        if isinstance(known, Knots):
            return known.entries(column.numbers(), missing=at)
        return (known or Categories()).entries(*column.categories(), missing=at)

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

    def _places_in(self, table: Table) -> Sequence[int]:
        """Where a table has each column: by name if both have names, and else by position."""
        if self.names is None or table.names is None:
            require_width(table.width, self.width)
            return range(self.width)
        names = [str(name) for name in table.names]
        counts, places = Counter(names), {name: place for place, name in enumerate(names)}
        if absent := [name for name in self.names if name not in places]:
            raise ValueError(f"X lacks {_listed(absent)}, which the model was fitted to")
        if repeated := [name for name in self.names if counts[name] > 1]:
            raise ValueError(f"X has {_listed(repeated)} more than once")
        return [places[name] for name in self.names]

    @contextmanager
    def _blaming(self, at: int) -> Iterator[None]:
        try:
            yield
        except (TypeError, ValueError) as error:
            name = at if self.names is None else self.names[at]
            rule = (
                " must hold numbers, as in fitting" if isinstance(self.columns[at], Knots) else ""
            )
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(f"column {name!r}{rule}: {error}") from None

    def to_json(self) -> dict[str, Any]:
        def describe(known: Categories | Knots | None) -> dict[str, Any] | None:
            if isinstance(known, Knots):
                return {"knots": known.places.tolist(), "first": known.first}
            return None if known is None else {"categories": known.features}

        return {**vars(self), "columns": list(map(describe, self.columns))}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        def restore(known: dict[str, Any] | None) -> Categories | Knots | None:
            if known is not None and "knots" in known:
                return Knots(np.array(known["knots"], np.float64), known["first"])
            return None if known is None else Categories(known["categories"])

        return cls(**{**stored, "columns": list(map(restore, stored["columns"]))})


_BLOCK_ROWS = 4096
"""The rows that go from columns into examples at a time, so that they stay in the cache."""


def require_width(width: int, fitted: int) -> None:
    if width != fitted:
        raise ValueError(f"X has {width} features, but FFM is expecting {fitted} features as input")


def _place_of(name: Hashable, table: Table) -> int:
    if table.names is not None and name in table.names:
        return table.names.index(name)
    # A mask of booleans is no list of positions.
    if isinstance(name, int | np.integer) and not isinstance(name, bool) and name < table.width:
        return range(table.width)[name]
    raise ValueError(f"`categorical` has {name!r}, which is no column of X")


def _listed(names: list[str]) -> str:
    shown = ", ".join(map(repr, names[:5])) + (f" and {len(names) - 5} more" * (len(names) > 5))
    return f"the column{'s' * (len(names) > 1)} {shown}"
