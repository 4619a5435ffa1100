"""Labels and weights, checked and in the form that the native model takes."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lanekit.ffm._tables import Numbers, is_missing

Classes = NDArray[Any]
"""The two labels of a classifier, sorted. The second is the native label 1."""


def as_vector(name: str, values: Any, rows: int) -> NDArray[Any]:
    if values is None:
        raise ValueError(f"FFM requires {name} to be passed, but the target {name} is None")
    vector = np.asarray(values)
    if vector.shape != (rows,):
        raise ValueError(f"{name} has the shape {vector.shape}; it must be ({rows},), as X has")
    if vector.dtype.kind == "c":
        raise ValueError("Complex data not supported")
    return vector


def find_classes(labels: NDArray[Any]) -> Classes:
    _require_present(labels)
    classes = np.array(sorted(set(labels.tolist()), key=_order), labels.dtype)
    if len(classes) == 1:
        raise ValueError(
            f"the labels have only one class, {classes.tolist()[0]!r}, and a classifier needs two"
        )
    if len(classes) != 2:
        is_continuous = classes.dtype.kind == "f" and np.any(classes != np.round(classes))
        kind = "Unknown label type: continuous. " if is_continuous else ""
        raise ValueError(
            f"{kind}Only binary classification is supported, and the labels have {len(classes)} "
            "values. To predict a number, fit a regression"
        )
    return classes


def _order(label: Any) -> tuple[bool, Any]:
    """Labels that cannot be compared, such as a number and a string, go by their text."""
    return (False, label) if isinstance(label, int | float) else (True, str(label))


def as_bits(labels: NDArray[Any], classes: Classes) -> Numbers:
    """1 for the second class, and 0 for the first."""
    _require_present(labels)
    is_first, is_second = (np.asarray(labels == classes[at : at + 1]) for at in (0, 1))
    if not (is_known := is_first | is_second).all():
        stranger = labels[~is_known].tolist()[0]
        raise ValueError(f"the label {stranger!r} is neither of the classes {classes.tolist()}")
    return is_second.astype(np.float64)


def _require_present(labels: NDArray[Any]) -> None:
    if labels.dtype.kind == "O":
        is_bad = any(map(is_missing, set(labels.tolist())))
    else:
        is_bad = labels.dtype.kind in "fmM" and not np.isfinite(labels).all()
    if is_bad:
        raise ValueError("the labels have a value that is missing, NaN or infinite")


def as_numbers(labels: NDArray[Any]) -> Numbers:
    """The labels of a regression."""
    _require_present(labels)
    try:
        numbers = labels.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"the labels of a regression must be numbers: {error}") from None
    if len(beyond := np.flatnonzero(~(np.abs(numbers) < _LARGEST_LABEL))) > 0:
        raise ValueError(f"the label {numbers[beyond[0]]} is not within ±{_LARGEST_LABEL}")
    return numbers


_LARGEST_LABEL = 1e38
"""The difference of any two labels must fit a float32."""


def as_weights(weights: Any, rows: int) -> Numbers | None:
    if weights is None:
        return None
    weights = np.asarray(weights)
    if weights.ndim == 0:
        weights = np.full(rows, weights)
    numbers = as_vector("sample_weight", weights, rows).astype(np.float64)
    if len(bad := np.flatnonzero(~((numbers >= 0) & np.isfinite(numbers)))) > 0:
        raise ValueError(
            f"sample_weight[{bad[0]}] is {numbers[bad[0]]}; it must be finite and at least 0"
        )
    if not numbers.any():
        raise ValueError("sample_weight is zero throughout; some weight must be above zero")
    return numbers
