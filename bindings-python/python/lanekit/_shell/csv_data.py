"""Chooses the features, the labels and the weights among the columns of a CSV file."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

import numpy as np

from lanekit._shell import csv_labels
from lanekit._shell.arguments import Arguments, UsageError
from lanekit._shell.csv_column import CsvColumn
from lanekit._shell.csv_file import Body, Layout, open_csv
from lanekit._shell.csv_header import Header
from lanekit._shell.messages import quoted
from lanekit.ffm._encoding import Categories, TableEncoding
from lanekit.ffm._model import Labelled, Model, Settings
from lanekit.ffm._reports import Listener, Report
from lanekit.ffm._tables import Table

_CSV_FLAGS = ("label", "ignore", "categorical", "weight", "delimiter", "no_header")


def is_csv(given: Arguments, model: Model | None, source: str | None) -> bool:
    """Whether the data is CSV. A fitted model, which came from `source`, decides that."""
    if model is None and given.label is not None:
        return True
    if model is not None and model.encoding is not None:
        if not isinstance(model.encoding, TableEncoding):
            raise ValueError(f"{source} was fitted to a sparse matrix, and so takes no file")
        return True
    for name in _CSV_FLAGS:
        if getattr(given, name, None) is not None:
            why = (
                "which needs --label COLUMN"
                if model is None
                else f"but {source} is for libffm text"
            )
            raise UsageError(f"{given.flag(name)} is for CSV, {why}")
    return False


@dataclass(frozen=True)
class Roles:
    """The place of each column that is used."""

    features: list[int]
    label: int | None
    weight: int | None


@dataclass(frozen=True)
class CsvData:
    """The columns that have been read."""

    path: str
    names: list[str]
    roles: Roles
    body: Body
    categorical: list[str]
    """The features that `--categorical` names."""

    @property
    def label(self) -> str | None:
        return None if self.roles.label is None else self.names[self.roles.label]

    def new_model(self, settings: Settings) -> Model:
        """An untrained model for these columns."""
        classes = None
        if settings["objective"] == "classification" and self.roles.label is not None:
            classes = csv_labels.find_classes(self._column(self.roles.label))
        table = self._table([self.names[at] for at in self.roles.features], lambda _: ())
        return Model.new(settings, Labelled(table), self.categorical, classes=classes)

    def labelled(self, model: Model) -> Labelled:
        encoding = model.encoding
        assert isinstance(encoding, TableEncoding)
        table = self._table(encoding.names, lambda at: _categories(encoding, at))
        label, weight = self.roles.label, self.roles.weight
        weights = None if weight is None else csv_labels.weights_of(self._column(weight))
        if label is None:
            return Labelled(table, None, weights)
        if model.classes is None:
            return Labelled(table, csv_labels.numbers_of(self._column(label)), weights)
        return Labelled(table, csv_labels.classes_of(self._column(label), model.classes), weights)

    def without_blank_labels(self) -> CsvData:
        """A file to predict may have the column of labels, and none in it."""
        if self.roles.label is None or self._column(self.roles.label).categories()[1]:
            return self
        return replace(self, roles=replace(self.roles, label=None))

    def _table(self, names: list[str] | None, known: Callable[[int], Collection[str]]) -> Table:
        features = self.roles.features
        rows = len(self.body.lines) - len(self._dropped())
        return Table(rows, len(features), lambda at: self._column(features[at], known(at)), names)

    def _dropped(self) -> list[int]:
        """Beside labelled rows, bare delimiters are a spreadsheet's padding. Without labels they
        are a row of missing values, which needs its line in the output."""
        is_padding = self.roles.label is not None and len(self.body.blank_rows) < len(
            self.body.lines
        )
        return self.body.blank_rows if is_padding else []

    def _column(self, at: int, known: Collection[str] = ()) -> CsvColumn:
        cells, dropped = self.body.columns[at], self._dropped()

        def locate(row: int) -> str:
            line = np.delete(self.body.lines, dropped)[row]
            return f"{self.path}, line {line}, column {quoted(self.names[at])}"

        return CsvColumn(np.delete(cells.codes(), dropped), cells.texts(), locate, known)


def read(
    path: str,
    given: Arguments,
    model: Model | None,
    listener: Listener | None,
    is_training_set: bool = False,
) -> CsvData:
    """Reads the columns that a model takes, or all that a new one could."""
    encoding = None if model is None else model.encoding
    assert encoding is None or isinstance(encoding, TableEncoding)
    layout = Layout(given.delimiter, not given.no_header)
    with open_csv(path, layout) as file:
        header = Header(file)
        roles = _roles(header, given, encoding, model.label if model else None, is_training_set)
        chosen = (given.categorical or ()) if is_training_set else ()
        categorical = {header.require(name, "--categorical") for name in chosen}
        places = [at for at in (*roles.features, roles.label, roles.weight) if at is not None]
        body = file.read(places, _reporting(listener))
    names = [header.names[at] for at in roles.features if at in categorical]
    return CsvData(path, header.names, roles, body, names)


def _roles(
    header: Header,
    given: Arguments,
    encoding: TableEncoding | None,
    fitted_label: str | None,
    is_training_set: bool,
) -> Roles:
    # Only the training set must have every column that a flag names.
    def place_of(name: str, flag: str) -> int | None:
        return header.require(name, flag) if is_training_set else header.find(name)

    ignored = {place_of(name, "--ignore") for name in given.ignore or ()}
    is_training = given.command == "train"
    weight = place_of(given.weight, "--weight") if is_training and given.weight else None
    names = None if encoding is None else encoding.names
    is_by_name = names is not None and (
        header.file.has_header or all(header.find(name) is not None for name in names)
    )

    label = None
    if given.label is not None:
        label = header.require(given.label, "--label")
    elif fitted_label is not None and is_training:
        label = header.require(fitted_label, "the labels")
    elif is_training:
        raise UsageError(f"{given.earlier} does not know the column of labels; add --label COLUMN")
    elif fitted_label is not None and is_by_name and header.find(fitted_label) not in ignored:
        label = header.find(fitted_label)
    if label is not None and label in (weight, *ignored):
        flag = "--weight" if label == weight else "--ignore"
        raise UsageError(f"{flag} names the column of labels, {quoted(header.names[label])}")

    if names is not None and is_by_name:
        features = [header.require(name, "the model") for name in names]
        if used := [header.names[at] for at in features if at in {label, weight, *ignored}]:
            raise UsageError(f"the model needs the column {quoted(used[0])} as a feature")
        return Roles(features, label, weight)
    features = header.all_but({label, weight, *ignored})
    if encoding is not None and len(features) != encoding.width:
        raise ValueError(
            f"{header.where}: the model takes {encoding.width} columns, and not {len(features)}"
            + "; name the others in --label or --ignore" * (len(features) > encoding.width)
        )
    return Roles(features, label, weight)


def _categories(encoding: TableEncoding, at: int) -> Collection[str]:
    known = encoding.columns[at]
    return known.features if isinstance(known, Categories) else ()


def _reporting(listener: Listener | None) -> Callable[[int], None]:
    """Passes on the number of rows ten times a second."""
    start = latest = time.monotonic()

    def report(rows: int) -> None:
        nonlocal latest
        if listener is not None and (now := time.monotonic()) >= latest + 0.1:
            latest = now
            listener(Report(rows, 0, now - start, 0, False, math.nan, None, None, None))

    return report
