"""Labels and weights, checked and in the form that the native model takes."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lanekit.ffm._tables import Numbers, require_real
from lanekit.ffm._values import is_missing

Classes = NDArray[Any]
"""The two labels of a classifier, sorted. The second is the native label 1."""


def as_array(values: Any) -> NDArray[Any]:
    """`np.asarray`, but a number among strings stays one, and a masked value is missing."""
    if np.ma.is_masked(values):
        values = values.tolist()
    array = np.asarray(values)
    if array.dtype.kind in "US" and isinstance(values, list | tuple):
        objects = np.asarray(values, object)
        return array if all(isinstance(it, str | bytes) for it in objects.flat) else objects
    return array.astype(object) if array.dtype.kind == "T" else array


def as_vector(name: str, values: Any, rows: int) -> NDArray[Any]:
    if values is None:
        raise ValueError(f"FFM requires {name} to be passed, but the target {name} is None")
    vector = as_array(values)
    if vector.shape != (rows,):
        raise ValueError(f"{name} has the shape {vector.shape}; it must be ({rows},), as X has")
    require_real(vector.dtype)
    return vector


def find_classes(labels: NDArray[Any]) -> Classes:
    _require_present(labels)
    classes = _sorted(set(labels.tolist())) if labels.dtype.kind == "O" else np.unique(labels)
    if len(classes) == 1:
        raise ValueError(
            f"the labels have only one class, {classes.tolist()[0]!r}, and a classifier needs two"
            " (a first `partial_fit` can be given them as `classes`)"
        )
    if len(classes) != 2:
        is_continuous = classes.dtype.kind == "f" and np.any(classes != np.round(classes))
        kind = "Unknown label type: continuous. " if is_continuous else ""
        raise ValueError(
            f"{kind}Only binary classification is supported, and the labels have {len(classes)} "
            "values. To predict a number, fit a regression"
        )
    return classes


def _sorted(labels: set[Any]) -> Classes:
    """Labels that cannot be compared, such as a number and a string, go by their text."""
    plain = [it.item() if isinstance(it, np.generic) else it for it in labels]
    try:
        return np.fromiter(sorted(plain), object)
    except TypeError:
        return np.fromiter(sorted(plain, key=repr), object)


def as_bits(labels: NDArray[Any], classes: Classes) -> Numbers:
    """1 for the second class, and 0 for the first."""
    _require_present(labels)
    is_first, is_second = (np.asarray(labels == classes[at : at + 1]) for at in (0, 1))
    if not (is_known := is_first | is_second).all():
        stranger = labels[~is_known].tolist()[0]
        raise ValueError(f"the label {stranger!r} is neither of the classes {classes.tolist()}")
    return is_second.astype(np.float64)


def _require_present(labels: NDArray[Any]) -> None:
    if labels.dtype.kind in "fmM":
        is_bad = ~np.isfinite(labels)
    elif labels.dtype.kind == "O" and any(map(is_missing, set(labels.tolist()))):
        is_bad = np.fromiter(map(is_missing, labels), bool)
    else:
        return
    if is_bad.any():
        row = is_bad.argmax()
        raise ValueError(f"the label of row {row}, counted from 0, is missing, NaN or infinite")


def as_numbers(labels: NDArray[Any]) -> Numbers:
    """The labels of a regression."""
    _require_present(labels)
    numbers = _as_floats("the labels of a regression", labels)
    if len(beyond := np.flatnonzero(~(np.abs(numbers) < _LARGEST_LABEL))) > 0:
        raise ValueError(f"the label {numbers[beyond[0]]} is not within ±{_LARGEST_LABEL}")
    return numbers


_LARGEST_LABEL = 1e38
"""The difference of any two labels must fit a float32."""


def as_weights(weights: Any, rows: int) -> Numbers | None:
    if weights is None:
        return None
    if np.isscalar(weights):
        weights = np.full(rows, weights)
    numbers = _as_floats("sample_weight", as_vector("sample_weight", weights, rows))
    if len(bad := np.flatnonzero(~((numbers >= 0) & np.isfinite(numbers)))) > 0:
        raise ValueError(
            f"sample_weight[{bad[0]}] is {numbers[bad[0]]}; it must be finite and at least 0"
        )
    if not numbers.any():
        raise ValueError("sample_weight is zero throughout; some weight must be above zero")
    return numbers


def _as_floats(name: str, values: NDArray[Any]) -> Numbers:
    if values.dtype.kind in "mM":
        raise ValueError(f"{name} must be numbers, and not {values.dtype}")
    try:
        return values.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must be numbers: {error}") from None
