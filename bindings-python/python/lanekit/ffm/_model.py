"""A native model with the encoding of its columns and its labels. It needs only numpy."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from lanekit import _native
from lanekit.ffm import _labels
from lanekit.ffm._encoding import Copies, TableEncoding
from lanekit.ffm._examples import Examples
from lanekit.ffm._labels import Classes
from lanekit.ffm._reports import Listener, Report, Scores
from lanekit.ffm._sparse import SparseEncoding, is_sparse
from lanekit.ffm._tables import Numbers, as_table

Path = str | os.PathLike[str]
Settings = Mapping[str, Any]
"""The C library's options, by their names."""

DEFAULTS: Settings = {
    "latent_dim": 4,
    "epochs": 100,
    "learning_rate": 0.2,
    "lambda_linear": 2e-5,
    "lambda_latent": 2e-5,
    "patience": 3,
    "validation_fraction": 0.1,
}
"""Where the estimators and the shell differ from the C library. The first five are libffm's, but
that early stopping chooses the number of epochs."""

ATTACHMENT_VERSION = 1

FEW_ROWS = 200
"""On fewer rows, their order would show in the model. So those are sorted, and a whole-number
weight counts as that many copies of its row."""


class Labelled(NamedTuple):
    """A table or a sparse matrix with its labels and weights, or the path of a libffm file."""

    data: Any
    labels: Any = None
    weights: Any = None


def is_path(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


@dataclass
class Model:
    native: _native.Ffm
    encoding: TableEncoding | SparseEncoding | None
    """None for a model of libffm files."""
    classes: Classes | None
    """None for a regression."""
    label: str | None = None
    """The column of a CSV file that had the labels, if the shell's command fitted the model."""

    @classmethod
    def new(
        cls,
        settings: Settings,
        training: Labelled,
        categorical: Sequence[Hashable] = (),
        fields: Any = None,
        classes: Any = None,
    ) -> Self:
        """A model that has yet to be trained, for data like `training`."""
        is_classifier = settings["objective"] == "classification"
        if is_path(training.data):
            native = _native.Ffm(dict(settings))
            return cls(native, None, np.array([0, 1]) if is_classifier else None)
        data = training.data if is_sparse(training.data) else as_table(training.data)
        rows, width = _shape_of(data)
        if width == 0:
            raise ValueError(
                f"X has 0 feature(s) (shape={rows, 0}) while a minimum of 1 is required."
            )
        native = _native.Ffm(dict(settings))
        fields = _as_fields(fields, width, native.settings["latent_dim"])
        encoding = (
            SparseEncoding(fields)
            if is_sparse(data)
            else TableEncoding.new(data, categorical, fields, native.settings["normalize"])
        )
        if is_classifier:
            _require_rows(rows)
            labels = _labels.as_vector("y", training.labels, rows) if classes is None else classes
            classes = _labels.find_classes(np.asarray(labels))
        return cls(native, encoding, classes)

    @property
    def settings(self) -> dict[str, Any]:
        settings = self.native.settings
        if isinstance(self.encoding, TableEncoding):
            settings["normalize"] = self.encoding.normalize
        return settings

    def train(
        self,
        settings: Settings,
        training: Labelled,
        validation: Labelled | None = None,
        more_epochs: int | None = None,
        listener: Listener | None = None,
    ) -> None:
        """Fits a new model, or continues any for `more_epochs`. An error leaves it as it was."""
        settings = dict(settings)
        if isinstance(self.encoding, TableEncoding):
            if settings.get("normalize", True) != self.encoding.normalize:
                raise ValueError("`normalize` cannot change once the model has been fitted")
            settings["normalize"] = False
        forward = _forwarding(listener)
        if self.encoding is None:
            paths = self._path_of(training), validation and self._path_of(validation)
            self.native.train(settings, paths, more_epochs, 0.0, forward)
            return

        data = self._rows_of(training.data)
        labels, weights = self._labels_of(training, rows := _shape_of(data)[0])
        copies = _copies_of(weights)
        # The native labels are floats, so they are taken from one near their middle.
        is_regression = self.classes is None
        origin = _median(labels if copies is None else np.repeat(labels, copies)) * is_regression
        with self.encoding.learning(data, copies, self.native.has_features) as examples:
            if more_epochs is None and _count(copies, rows) < FEW_ROWS:
                shuffles = settings.get("shuffle", True)
                examples, labels, weights = _canonical(examples, labels, weights, copies, shuffles)
            judged = None
            if validation is not None:
                held_out = self.encoding.encode(self._rows_of(validation.data))
                judged = _input(
                    held_out, *self._labels_of(validation, len(held_out.offsets) - 1), origin
                )
            inputs = _input(examples, labels, weights, origin), judged
            self.native.train(settings, inputs, more_epochs, origin, forward)

    def respond(self, data: Any, workers: int) -> NDArray[np.float32]:
        """The log-odds of the second class, or a regression's standardised label."""
        if self.encoding is None:
            return self.native.respond(self._path_of(Labelled(data)), workers)
        return self.native.respond(self.encoding.encode(self._rows_of(data)), workers)

    def predict(self, data: Any, workers: int) -> Numbers:
        """The probability of the second class, or a regression's label."""
        return self.native.predictions(self.respond(data, workers))

    def predict_to_file(
        self, rows: Labelled, output: Path, workers: int, listener: Listener | None = None
    ) -> Scores:
        """Writes a prediction on each line. Without labels, the scores are NaN."""
        if self.encoding is None:
            paths = self._path_of(rows), output
            return Scores(*self.native.predict_file(paths, workers, _forwarding(listener)))
        responses = self.respond(rows.data, workers)
        labels = np.empty(0) if rows.labels is None else self._labels_of(rows, len(responses))[0]
        self.native.write_predictions(responses, output)
        return Scores(*self.native.score(responses, labels))

    def _path_of(self, given: Labelled) -> Path:
        if not is_path(given.data):
            raise TypeError("the model was fitted to libffm data, so it takes a file's path")
        if given.labels is not None or given.weights is not None:
            raise ValueError("a libffm file has its own labels, and takes no y or sample_weight")
        return os.fspath(given.data)  # type: ignore[no-any-return]

    def _rows_of(self, data: Any) -> Any:
        """The data as the encoding takes it."""
        if is_path(data):
            raise TypeError("the model was fitted to columns, so it takes no libffm file")
        if isinstance(self.encoding, SparseEncoding):
            return data if is_sparse(data) else np.asarray(data)
        return as_table(data.toarray() if is_sparse(data) else data)

    def _labels_of(self, given: Labelled, rows: int) -> tuple[Numbers, Numbers | None]:
        _require_rows(rows)
        labels = _labels.as_vector("y", given.labels, rows)
        weights = _labels.as_weights(given.weights, rows)
        if self.classes is None:
            return _labels.as_numbers(labels), weights
        return _labels.as_bits(labels, self.classes), weights

    def save(self, path: Path, checkpoint: bool = False) -> None:
        self.native.save(path, checkpoint, self._attachment())

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls._around(_native.Ffm.load(path), os.fspath(path))

    def __reduce__(self) -> tuple[Callable[..., Model], tuple[Any, ...]]:
        return _unpickle, (self.native.to_bytes(self._attachment()), self.classes)

    def _attachment(self) -> bytes:
        """JSON with what the native model does not know."""
        if self.encoding is None:
            return b""
        kind = "table" if isinstance(self.encoding, TableEncoding) else "sparse"
        stored = {"version": ATTACHMENT_VERSION, kind: self.encoding.to_json()}
        if (classes := self.classes) is not None:
            plain = classes if classes.dtype.kind in "biufUO" else classes.astype(str)
            stored["classes"] = {"values": plain.tolist(), "dtype": classes.dtype.str}
        if self.label is not None:
            stored["label"] = self.label
        return json.dumps(stored, separators=(",", ":"), default=str).encode()

    @classmethod
    def _around(cls, native: _native.Ffm, source: str) -> Self:
        classes = np.array([0, 1]) if native.settings["objective"] == "classification" else None
        if not (attachment := native.attachment):
            return cls(native, None, classes)
        try:
            stored = json.loads(attachment)
            if stored["version"] > ATTACHMENT_VERSION:
                raise ValueError(f"its version is {stored['version']}, from a later release")
            if classes is not None:
                classes = np.array(stored["classes"]["values"], stored["classes"]["dtype"])
            if "table" in stored:
                encoding = TableEncoding.from_json(stored["table"])
                return cls(native, encoding, classes, stored.get("label"))
            return cls(native, SparseEncoding.from_json(stored["sparse"]), classes)
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(
                f"{source}: the encoding of the columns is unreadable: {error}"
            ) from None


def _unpickle(checkpoint: bytes, classes: Classes | None) -> Model:
    """Pickles name this function, so it must keep its module, name and arguments."""
    model = Model._around(_native.Ffm.from_bytes(checkpoint), "the pickle")
    model.classes = classes
    return model


def _shape_of(data: Any) -> tuple[int, int]:
    shape = data.shape if hasattr(data, "shape") else (data.rows, data.width)
    if len(shape) != 2:
        raise ValueError(f"X has the shape {shape}; it must have two axes")
    return shape[0], shape[1]


def _require_rows(rows: int) -> None:
    if rows == 0:
        raise ValueError("X has 0 sample(s), while a minimum of 1 is required")


def _as_fields(fields: Any, width: int, latent_dim: int) -> list[int]:
    """A field for each column, numbered without gaps in the order of their first columns."""
    if fields is None:
        numbered = list(range(width))
    elif np.shape(fields) == (width,):
        numbers: dict[Hashable, int] = {}
        numbered = [numbers.setdefault(name, len(numbers)) for name in np.asarray(fields).tolist()]
    else:
        raise ValueError(f"`fields` has the shape {np.shape(fields)}; X has {width} columns")
    if (count := max(numbered) + 1) ** 2 * -(-latent_dim // 4) * 4 > 2**24:
        raise ValueError(
            f"{count} fields are too many at `latent_dim` {latent_dim}. Give each column a field "
            "in `fields`, such as the column that it was one-hot encoded from"
        )
    return numbered


def _copies_of(weights: Numbers | None) -> Copies:
    if weights is None:
        return None
    are_copies = weights.sum() < FEW_ROWS and np.all(weights == np.round(weights))
    return (weights if are_copies else weights > 0).astype(np.intp)


def _count(copies: Copies, rows: int) -> int:
    return rows if copies is None else int(copies.sum())


def _median(numbers: Numbers) -> float:
    return float(np.partition(numbers, len(numbers) // 2)[len(numbers) // 2])


def _canonical(
    examples: Examples, labels: Numbers, weights: Numbers | None, copies: Copies, sorts: bool
) -> tuple[Examples, Numbers, Numbers]:
    """The examples with their copies spelt out, and if it `sorts`, in an order of their own."""
    order = np.repeat(np.arange(len(labels)), 1 if copies is None else copies).tolist()
    each = (
        np.ones(len(labels))
        if weights is None or copies is None
        else weights / np.maximum(copies, 1)
    )
    if sorts:
        order.sort(key=lambda row: (examples.content(row), labels[row], each[row]))
    return examples.take(order), labels[order], each[order]


def _input(
    examples: Examples, labels: Numbers, weights: Numbers | None, origin: float
) -> tuple[Examples, NDArray[np.float32], NDArray[np.float32] | None]:
    relative = None if weights is None else (weights / weights.max()).astype(np.float32)
    return examples, (labels - origin).astype(np.float32), relative


def _forwarding(listener: Listener | None) -> Callable[..., None] | None:
    return None if listener is None else lambda *fields: listener(Report(*fields))
