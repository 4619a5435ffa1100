"""The columns of a DataFrame or an array, read in one way. It imports no library of its own."""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
Codes = NDArray[np.integer[Any]]

_SECOND = np.timedelta64(1, "s")


class Column(Protocol):
    """Values that can be read as categories, and perhaps as numbers."""

    def is_numeric(self) -> bool:
        """Whether it holds numbers or times, and not categories."""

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


def as_table(data: Any) -> Table:
    """A DataFrame of pandas or polars, or anything that numpy makes a matrix of."""
    if isinstance(data, Table):
        return data
    if _is_instance(data, "pandas", "DataFrame"):
        rows, width = data.shape
        return Table(rows, width, lambda at: PandasColumn(data.iloc[:, at]), list(data.columns))
    if _is_instance(data, "polars", "DataFrame"):
        return Table(data.height, data.width, lambda at: PolarsColumn(data.to_series(at)), data.columns)
    if _is_instance(data, "polars", "LazyFrame"):
        raise TypeError("X is a LazyFrame; `collect` it first")
    matrix = np.asarray(data)
    if matrix.dtype.kind == "U" and isinstance(data, list | tuple):
        # numpy would turn the numbers beside a string into strings too.
        matrix = np.asarray(data, dtype=object)
    if matrix.ndim != 2:
        raise ValueError(
            f"X has the shape {matrix.shape}; it must have a row for each example and a column for "
            "each field. Reshape your data with reshape(-1, 1) for one column, or reshape(1, -1) "
            "for one example"
        )
    return Table(len(matrix), matrix.shape[1], lambda at: ArrayColumn(matrix[:, at]))


def _is_instance(value: object, module: str, name: str) -> bool:
    """`isinstance` without an import: a library that is not loaded has made no value."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def text_of(value: object) -> str:
    """A category as text, so that 7 is the same in an int, a float, a string and a CSV file."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    return str(value)


def is_missing(value: Any) -> bool:
    """Whether it is None, NaN, NaT or pandas' NA, whose comparisons give NA again."""
    is_itself = value == value  # noqa: PLR0124
    return value is None or not (is_itself is True or is_itself is np.True_)


@dataclass(frozen=True)
class ArrayColumn:
    values: NDArray[Any]

    def __post_init__(self) -> None:
        if self.values.dtype.kind == "c":
            raise ValueError("Complex data not supported")

    def is_numeric(self) -> bool:
        if self.values.dtype.kind != "O":
            return self.values.dtype.kind in "iufmM"
        return all(
            is_missing(value) or (isinstance(value, Real | Decimal) and not isinstance(value, bool))
            for value in self.values
        )

    def numbers(self) -> Numbers:
        values = self.values
        if values.dtype.kind == "M":
            values = values - np.datetime64(0, "s")
        if values.dtype.kind == "m":
            return np.asarray(values / _SECOND)
        if values.dtype.kind == "O":
            return np.array([np.nan if is_missing(value) else float(value) for value in values])
        return values.astype(np.float64)

    def categories(self) -> tuple[Codes, list[str]]:
        places: dict[str, int] = {}

        def place_of(value: object) -> int:
            return -1 if is_missing(value) else places.setdefault(text_of(value), len(places))

        if self.values.dtype.kind in "OT":
            return np.fromiter(map(place_of, self.values), np.intp), list(places)
        distinct, codes = np.unique(self.values, return_inverse=True)
        return np.fromiter(map(place_of, distinct), np.intp)[codes], list(places)


@dataclass(frozen=True)
class PandasColumn:
    series: Any

    def is_numeric(self) -> bool:
        return self._kind() in _PANDAS_NUMBERS | _PANDAS_TIMES | _PANDAS_DURATIONS

    def numbers(self) -> Numbers:
        pandas, series, kind = sys.modules["pandas"], self.series, self._kind()
        if kind in _PANDAS_TIMES:
            series = pandas.to_datetime(series, utc=True).dt.tz_localize(None)
            return ArrayColumn(series.to_numpy("datetime64[us]")).numbers()
        if kind in _PANDAS_DURATIONS:
            return ArrayColumn(pandas.to_timedelta(series).to_numpy("timedelta64[us]")).numbers()
        if kind == "categorical":
            series = series.astype(object)
        return np.asarray(series.to_numpy(np.float64, na_value=np.nan))

    def categories(self) -> tuple[Codes, list[str]]:
        codes, distinct = self.series.factorize()
        texts = distinct.tolist()
        return codes, texts if distinct.inferred_type == "string" else list(map(text_of, texts))

    def _kind(self) -> str:
        if self.series.dtype.kind == "c":
            raise ValueError("Complex data not supported")
        return str(sys.modules["pandas"].api.types.infer_dtype(self.series, skipna=True))


_PANDAS_NUMBERS = {"integer", "integer-na", "floating", "mixed-integer-float", "decimal"}
_PANDAS_TIMES = {"datetime64", "datetime", "date"}
_PANDAS_DURATIONS = {"timedelta64", "timedelta"}


@dataclass(frozen=True)
class PolarsColumn:
    series: Any

    def is_numeric(self) -> bool:
        return bool(self.series.dtype.is_numeric() or self._is_time())

    def numbers(self) -> Numbers:
        if self._is_time():
            return ArrayColumn(self.series.to_numpy()).numbers()
        polars = sys.modules["polars"]
        try:
            return np.asarray(self.series.cast(polars.Float64).to_numpy())
        except polars.exceptions.PolarsError as error:
            raise ValueError(str(error).splitlines()[0]) from None

    def categories(self) -> tuple[Codes, list[str]]:
        polars, series = sys.modules["polars"], self.series
        if series.dtype.is_nested():
            raise TypeError(f"it has the nested type {series.dtype}")
        if series.dtype.is_float():
            series = series.fill_nan(None)
        elif series.dtype in (polars.Categorical, polars.Enum, polars.Null):
            series = series.cast(polars.String)
        distinct = series.unique().drop_nulls()
        if distinct.is_empty():
            return np.full(len(series), -1), []
        places = polars.Series(np.arange(len(distinct)))
        codes = series.replace_strict(distinct, places, default=-1).to_numpy()
        return codes, list(map(text_of, distinct.to_list()))

    def _is_time(self) -> bool:
        polars = sys.modules["polars"]
        return self.series.dtype in (polars.Date, polars.Datetime, polars.Duration)
