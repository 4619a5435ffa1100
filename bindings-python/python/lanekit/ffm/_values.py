"""What one value of a table means, whichever library and type it came in."""

from __future__ import annotations

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

_INSTANTS = date | np.datetime64
_DURATIONS = timedelta | np.timedelta64
_NESTED = (list, set, np.ndarray)


def is_missing(value: Any) -> bool:
    """Whether it is None, NaN, NaT or pandas' NA, whose comparisons give NA again."""
    if isinstance(value, _NESTED):
        raise TypeError(f"it holds a {type(value).__name__}, where a single value must be")
    is_itself = value == value  # noqa: PLR0124
    return value is None or not (is_itself is True or is_itself is np.True_)


def is_blank(value: Any) -> bool:
    """Whether a cell is missing or has only spaces, which a CSV file cannot tell apart."""
    return not value.strip() if isinstance(value, str) else is_missing(value)


def is_instant(value: object) -> bool:
    return isinstance(value, _INSTANTS)


def is_quantity(kind: type) -> bool:
    """Whether the values of a type are numbers or times."""
    return kind is not bool and issubclass(kind, Real | Decimal | _INSTANTS | _DURATIONS | time)


def number_of(value: Any) -> float:
    """A number, NaN for a missing one, and seconds for a time."""
    if is_blank(value):
        return np.nan
    if isinstance(value, _INSTANTS):
        return float(seconds_of(np.array(_in_utc(value))))
    if isinstance(value, _DURATIONS):
        return float(seconds_of(np.array(np.timedelta64(value))))
    if isinstance(value, time):
        return (value.hour * 60 + value.minute) * 60 + value.second + value.microsecond / 1e6
    return float(value)


def seconds_of(times: NDArray[Any]) -> NDArray[np.float64]:
    """Durations, or instants since 1970. They go by microseconds, so that no unit changes a bit."""
    if times.dtype.kind == "M":
        times = times.astype("datetime64[us]") - np.datetime64(0, "us")
    return np.asarray(times.astype("timedelta64[us]") / np.timedelta64(1, "s"))


def seconds_in(text: str) -> float | None:
    """The seconds since 1970, if the text is an ISO date. Without a zone, it counts as UTC."""
    try:
        instant = datetime.fromisoformat(text.strip())
    except ValueError:
        return None
    # Without its hyphens, a date cannot be told from a number.
    return instant.replace(tzinfo=instant.tzinfo or UTC).timestamp() if "-" in text else None


def category_of(value: object) -> str | None:
    """Its `text_of`, or None if it is missing."""
    if is_missing(value):
        return None
    if isinstance(value, float | np.floating):
        exact = 2.0 ** (np.finfo(type(value)).nmant + 1)
        if exact <= abs(float(value)) < np.inf:
            raise ValueError(
                f"the category {value} is a float, too large to have kept all its digits. "
                "Give such ids as integers or strings"
            )
    return text_of(value)


def text_of(value: object) -> str:
    """A category as text, so that 7 is the same in an int, a float, a string and a CSV file."""
    if isinstance(value, float | np.floating):
        # Adding 0 turns -0 into 0.
        return np.format_float_positional(value + type(value)(0), trim="-")
    if isinstance(value, Decimal):
        return f"{value:f}".rstrip("0") if value != value.to_integral() else f"{value:.0f}"
    if isinstance(value, _INSTANTS):
        text = str(_in_utc(value)).replace("T", " ")
        return text.removesuffix(".000000").removesuffix(" 00:00:00")
    if isinstance(value, _DURATIONS):
        return text_of(number_of(value))
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    return str(value)


def _in_utc(instant: Any) -> Any:
    """A date, a datetime or one of numpy's, as numpy's microseconds."""
    if isinstance(instant, datetime) and instant.tzinfo is not None:
        instant = instant.astimezone(UTC).replace(tzinfo=None)
    return np.datetime64(instant, "us")
