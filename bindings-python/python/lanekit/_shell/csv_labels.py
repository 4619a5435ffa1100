"""The labels and the weights of a CSV file. A bad one is refused with its line."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lanekit._shell.csv_column import BOOLEANS, CsvColumn
from lanekit._shell.messages import listed
from lanekit.ffm._labels import Classes
from lanekit.ffm._tables import Numbers
from lanekit.ffm._values import text_of


def find_classes(column: CsvColumn) -> Classes:
    """The two labels of a new classifier, of the type that they would have in a DataFrame."""
    codes, names = column.categories()
    _require(column, codes >= 0, "is no label")
    classes: Classes = np.array(names, object)
    if set(names) <= set(BOOLEANS.values()):
        classes = np.array([name == "True" for name in names])
    elif column.has_only_numbers():
        classes = np.unique(numbers_of(column))
        if np.all((classes == np.round(classes)) & (np.abs(classes) < 2**53)):
            classes = classes.astype(np.int64)
    if len(classes) == 1:
        raise column.fault(int(column.codes[0]), "is the only label, and a classifier needs two")
    if len(classes) > 2:
        by_count = np.argsort(-np.bincount(codes), kind="stable")
        usual = listed([names[at] for at in by_count[:2]])
        problem = f"is a third label beside {usual}; to predict a number, add --regression"
        _require(column, np.isin(codes, by_count[:2]), problem)
    return classes


def classes_of(column: CsvColumn, classes: Classes) -> NDArray[Any]:
    """Each row's label among the classes."""
    known = [text_of(label) for label in classes.tolist()]
    codes, names = replace(column, known=known).categories()
    places = np.array([known.index(name) if name in known else -1 for name in [*names, None]])[
        codes
    ]
    _require(column, places >= 0, f"is neither of the model's labels, {listed(known)}")
    return np.asarray(classes[places])


def numbers_of(column: CsvColumn) -> Numbers:
    """The labels of a regression."""
    return _numbers_that(column, lambda it: np.abs(it) < 1e38, "is no label: a number within ±1e38")


def weights_of(column: CsvColumn) -> Numbers:
    rule = "is no weight: a finite number from 0 up"
    weights = _numbers_that(column, lambda it: np.isfinite(it) & (it >= 0), rule)
    if not weights.any():
        raise column.fault(int(column.codes[0]), "is the only weight; some must be above 0")
    return weights


def _numbers_that(column: CsvColumn, test: Callable[[Numbers], Any], problem: str) -> Numbers:
    numbers = column.numbers()
    _require(column, test(numbers), problem)
    return numbers


def _require(column: CsvColumn, is_good: NDArray[np.bool_], problem: str) -> None:
    if not is_good.all():
        raise column.fault(int(column.codes[np.argmin(is_good)]), problem)
