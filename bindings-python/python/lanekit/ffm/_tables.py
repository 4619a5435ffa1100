"""The columns of a DataFrame or an array, read in one way. It imports no library of its own."""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from lanekit import _native
from lanekit.ffm._values import (
    category_of,
    is_blank,
    is_instant,
    is_quantity,
    number_of,
    seconds_of,
)

Numbers = NDArray[np.float64]
Codes = NDArray[np.integer[Any]]


class Column(Protocol):
    """Values that can be read as categories, and perhaps as numbers."""

    def is_numeric(self) -> bool:
        """Whether it holds numbers or times, and not categories."""

    def has_date(self, row: int) -> bool:
        """Whether the value of a row, which is not missing, is a date with or without a time."""

    def numbers(self) -> Numbers:
        """The values, with NaN for a missing one and seconds for a time."""

    def categories(self) -> tuple[Codes, list[str]]:
        """For each value its place in a list of `text_of` them, or -1 if it is missing."""


@dataclass(frozen=True)
class Table:
    """Columns of one length. They are read only when they are asked for."""

    rows: int
    width: int
    column: Callable[[int], Column]
    names: Sequence[Hashable] | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.width


def as_table(data: Any) -> Table:
    """A DataFrame of pandas or polars, or anything that numpy makes a matrix of."""
    if isinstance(data, Table):
        return data
    if _is_instance(data, "pandas", "DataFrame"):
        return Table(len(data), data.shape[1], lambda at: _of_pandas(data.iloc[:, at]), list(data))
    if _is_instance(data, "polars", "DataFrame"):
        return Table(len(data), data.width, lambda at: _of_polars(data.to_series(at)), data.columns)
    if hasattr(type(data), "columns"):
        # numpy would take some of these, but lose the names and the types of their columns.
        library, kind = type(data).__module__.partition(".")[0], type(data).__name__
        raise TypeError(f"X is a {kind} of {library}; make a DataFrame of pandas or polars of it")
    if np.ma.is_masked(data):
        data = data.tolist()
    # In one type, the numbers beside a string would be strings, and ids beside a float rounded.
    matrix = np.asarray(data, object if isinstance(data, list | tuple) else None)
    if matrix.ndim != 2:
        raise ValueError(
            f"X has the shape {matrix.shape}; it must have a row for each example and a column for "
            "each field. Reshape your data with reshape(-1, 1) for one column, or reshape(1, -1) "
            "for one example"
        )
    return Table(len(matrix), matrix.shape[1], lambda at: _of_array(matrix[:, at]))


def _is_instance(value: object, module: str, name: str) -> bool:
    """`isinstance` without an import: a library that is not loaded has made no value."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def require_real(dtype: np.dtype[Any]) -> None:
    if dtype.kind == "c":
        raise ValueError("Complex data not supported")


@dataclass(frozen=True)
class ArrayColumn:
    """The other columns pass their distinct values through this one, so that all agree."""

    values: NDArray[Any]

    def __post_init__(self) -> None:
        require_real(self.values.dtype)

    def is_numeric(self) -> bool:
        if self.values.dtype.kind != "O":
            return self.values.dtype.kind in "iufmM"
        others = {kind for kind in set(map(type, self.values)) if not is_quantity(kind)}
        return not others or all(is_blank(it) for it in self.values if type(it) in others)

    def has_date(self, row: int) -> bool:
        return is_instant(self.values[row])

    def numbers(self) -> Numbers:
        if self.values.dtype.kind in "mM":
            return seconds_of(self.values)
        if self.values.dtype.kind in "biuf" or set(map(type, self.values)) <= {int, float}:
            return self.values.astype(np.float64)
        return np.fromiter(map(number_of, self.values.tolist()), np.float64)

    def categories(self) -> tuple[Codes, list[str]]:
        places: dict[str, int] = {}

        def place_of(value: object) -> int:
            text = str(value) if type(value) in (str, int) else category_of(value)
            return -1 if text is None else places.setdefault(text, len(places))

        if self.values.dtype.kind in "OT":
            return np.fromiter(map(place_of, self.values), np.intp), list(places)
        distinct, codes = np.unique(self.values, return_inverse=True)
        if distinct.dtype.kind in "iuU":
            return codes, list(map(str, distinct.tolist()))
        return np.fromiter(map(place_of, distinct), np.intp)[codes], list(places)


@dataclass(frozen=True)
class _Factorized:
    """A column as its distinct values, and each row's place among them, or -1 if it is missing."""

    codes: Codes
    distinct: NDArray[Any]

    def numbers(self) -> Numbers:
        return np.append(ArrayColumn(self.distinct).numbers(), np.nan)[self.codes]

    def categories(self) -> tuple[Codes, list[str]]:
        if set(map(type, self.distinct)) <= {str}:
            return self.codes, self.distinct.tolist()
        places, texts = ArrayColumn(self.distinct).categories()
        return np.append(places, -1)[self.codes], texts


class _Strings(_Factorized):
    """A column of Python's strings, and of missing values."""

    def is_numeric(self) -> bool:
        return False

    def has_date(self, row: int) -> bool:
        return False


def _as_strings(values: NDArray[Any]) -> _Strings | None:
    missing = getattr(sys.modules.get("pandas"), "NA", None)
    found = _native.factorize_strings(values, missing) if values.dtype.kind == "O" else None
    return _Strings(found[0], np.array(found[1], object)) if found and found[1] else None


def _of_array(values: NDArray[Any]) -> Column:
    return _as_strings(values) or ArrayColumn(values)


def _of_pandas(series: Any) -> Column:
    require_real(series.dtype)
    has_objects = series.dtype == object or getattr(series.dtype, "storage", None) == "python"
    if has_objects and (strings := _as_strings(np.asarray(series))):
        return strings
    content = sys.modules["pandas"].api.types.infer_dtype(series, skipna=True)
    # pandas would take True and 1 for the same category, and cannot hash a list.
    if content.startswith("mixed") or series.dtype.type in (list, dict):
        return ArrayColumn(series.to_numpy(object))
    return PandasColumn(series, content)


@dataclass(frozen=True)
class PandasColumn:
    series: Any
    content: str
    """What pandas' `infer_dtype` calls it."""

    def is_numeric(self) -> bool:
        return self.content in _PANDAS_QUANTITIES

    def has_date(self, row: int) -> bool:
        return is_instant(self.series.array[row])

    def numbers(self) -> Numbers:
        kind = self.series.dtype.kind
        if kind in "biuf":
            return np.asarray(self.series.to_numpy(np.float64, na_value=np.nan))
        if self.content in ("datetime64", "timedelta64") and kind in "mM":
            return seconds_of(self.series.to_numpy(f"{kind}8[us]", na_value=_NOT_A_TIME[kind]))
        return self._factorized().numbers()

    def categories(self) -> tuple[Codes, list[str]]:
        return self._factorized().categories()

    def _factorized(self) -> _Factorized:
        codes, distinct = self.series.factorize()
        return _Factorized(codes, np.asarray(distinct))


_PANDAS_QUANTITIES = {
    *("integer", "integer-na", "floating", "decimal"),
    *("datetime64", "datetime", "date", "time", "timedelta64", "timedelta"),
}
_NOT_A_TIME = {"M": np.datetime64("NaT", "us"), "m": np.timedelta64("NaT", "us")}


def _of_polars(series: Any) -> Column:
    if series.dtype.is_nested():
        raise TypeError(f"it holds a {series.dtype}, where a single value must be")
    return ArrayColumn(series.to_numpy()) if series.dtype.is_object() else PolarsColumn(series)


@dataclass(frozen=True)
class PolarsColumn:
    series: Any

    def is_numeric(self) -> bool:
        return bool(self.series.dtype.is_numeric() or self.series.dtype.is_temporal())

    def has_date(self, row: int) -> bool:
        polars = sys.modules["polars"]
        return self.series.dtype in (polars.Date, polars.Datetime)

    def numbers(self) -> Numbers:
        polars, dtype = sys.modules["polars"], self.series.dtype
        if dtype.is_integer() or dtype.is_float():
            return np.asarray(self.series.cast(polars.Float64).to_numpy())
        if dtype.is_decimal():
            # Through its text, a decimal is rounded once, as Python does it.
            return np.asarray(self.series.cast(polars.String).cast(polars.Float64).to_numpy())
        if dtype in (polars.Date, polars.Datetime, polars.Duration):
            return seconds_of(self.series.to_numpy())
        return self._factorized().numbers()

    def categories(self) -> tuple[Codes, list[str]]:
        return self._factorized().categories()

    def _factorized(self) -> _Factorized:
        polars, series = sys.modules["polars"], self.series
        if series.dtype in (polars.Categorical, polars.Enum, polars.Null):
            series = series.cast(polars.String)
        distinct = series.unique().drop_nulls()
        if distinct.is_empty():
            return _Factorized(np.full(len(series), -1), np.empty(0))
        places = polars.Series(np.arange(len(distinct)))
        codes = series.replace_strict(distinct, places, default=-1).to_numpy()
        if series.dtype.is_float():
            return _Factorized(codes, distinct.to_numpy())
        return _Factorized(codes, np.array(distinct.to_list(), object))
