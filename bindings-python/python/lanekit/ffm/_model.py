"""A native model with the encoding of its columns and its labels. It needs only numpy."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from lanekit import _native
from lanekit.ffm import _attachment, _labels, _schema
from lanekit.ffm._attachment import Attachment
from lanekit.ffm._calls import Calls, fits, reads
from lanekit.ffm._encoding import TableEncoding
from lanekit.ffm._examples import FEW_ROWS, LabelledExamples, copies_of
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
    calls: Calls = field(default_factory=dict, init=False)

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
        native = _native.Ffm(dict(settings))
        if is_path(training.data):
            if len(categorical) > 0 or fields is not None:
                raise ValueError("a libffm file has no columns for `categorical` or `fields`")
            return cls(native, None, _default_classes(native))
        data = _as_columns(training.data)
        encoding = _new_encoding(data, categorical, fields, native.settings)
        if settings["objective"] != "classification":
            return cls(native, encoding, None)
        if classes is None:
            classes = _labels.as_vector("y", training.labels, _require_rows(data))
        return cls(native, encoding, _labels.find_classes(_labels.as_array(classes)))

    @property
    def settings(self) -> dict[str, Any]:
        settings = self.native.settings
        if isinstance(self.encoding, TableEncoding):
            settings["normalize"] = self.encoding.normalize
        return settings

    @fits
    def train(
        self,
        settings: Settings,
        training: Labelled,
        validation: Labelled | None = None,
        more_epochs: int | None = None,
        listener: Listener | None = None,
    ) -> int:
        """Fits a new model, or continues any for `more_epochs`. An error leaves it as it was.

        Returns the epochs that have made the weights.
        """
        settings, forward = self._native_settings(settings), _forwarding(listener)
        if self.encoding is None:
            paths = _path_of(training), None if validation is None else _path_of(validation)
            self.native.train(settings, paths, more_epochs, 0.0, forward)
            return self.native.epoch_count

        data = _as_columns(training.data)
        labels, weights = self._labels_of(training, _require_rows(data))
        copies = copies_of(weights)
        counted = labels if copies is None else np.repeat(labels, copies)
        # The native labels have 32 bits, so a regression's count from one near their middle.
        origin = _middle_of(counted) if self.classes is None else 0.0
        is_part = more_epochs is not None
        with self.encoding.learning(data, copies, is_part, self.native.has_features) as examples:
            learnt = LabelledExamples(examples, labels, weights)
            if more_epochs is None and len(counted) < FEW_ROWS:
                learnt = learnt.spelt_out(copies, sort=settings.get("shuffle", True))
            held_out = None if validation is None else self._held_out(self.encoding, validation)
            inputs = learnt.in_float32(origin), held_out and held_out.in_float32(origin)
            self.native.train(settings, inputs, more_epochs, origin, forward)
        return self.native.epoch_count

    def _native_settings(self, settings: Settings) -> dict[str, Any]:
        """A table's encoding scales the examples itself."""
        if not isinstance(self.encoding, TableEncoding):
            return dict(settings)
        if settings.get("normalize", True) != self.encoding.normalize:
            raise ValueError("`normalize` cannot change once the model has been fitted")
        return {**settings, "normalize": False}

    def _held_out(
        self, encoding: TableEncoding | SparseEncoding, validation: Labelled
    ) -> LabelledExamples:
        try:
            data = _as_columns(validation.data)
            labels, weights = self._labels_of(validation, _require_rows(data))
            return LabelledExamples(encoding.encode(data), labels, weights)
        except (TypeError, ValueError) as error:
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(f"validation: {error}") from None

    def _labels_of(self, given: Labelled, rows: int) -> tuple[Numbers, Numbers | None]:
        labels = _labels.as_vector("y", given.labels, rows)
        weights = _labels.as_weights(given.weights, rows)
        if self.classes is None:
            return _labels.as_numbers(labels), weights
        return _labels.as_bits(labels, self.classes), weights

    @reads
    def respond(self, data: Any, workers: int) -> NDArray[np.float32]:
        """The log-odds of the second class, or a regression's standardised label."""
        return self._respond(data, workers)

    def _respond(self, data: Any, workers: int) -> NDArray[np.float32]:
        if self.encoding is None:
            return self.native.respond(_path_of(Labelled(data)), workers)
        return self.native.respond(self.encoding.encode(_as_columns(data)), workers)

    @reads
    def predict(self, data: Any, workers: int) -> Numbers:
        """The probability of the second class, or a regression's label."""
        return self.native.predictions(self._respond(data, workers))

    @reads
    def predict_to_file(
        self, rows: Labelled, output: Path, workers: int, listener: Listener | None = None
    ) -> Scores:
        """Writes a prediction on each line. Without labels, the scores are NaN."""
        if self.encoding is None:
            paths = _path_of(rows), output
            return Scores(*self.native.predict_file(paths, workers, _forwarding(listener)))
        responses = self._respond(rows.data, workers)
        labels = np.empty(0) if rows.labels is None else self._labels_of(rows, len(responses))[0]
        self.native.write_predictions(responses, output)
        return Scores(*self.native.score(responses, labels))

    @reads
    def save(self, path: Path, checkpoint: bool = False) -> None:
        attachment = _attachment.write(Attachment(self.encoding, self.classes, self.label))
        self.native.save(path, checkpoint, attachment)

    @classmethod
    def load(cls, path: Path) -> Self:
        native = _native.Ffm.load(path)
        encoding, classes, label = _attachment.read(native.attachment, os.fspath(path))
        return cls(
            native, encoding, _default_classes(native) if classes is None else classes, label
        )

    def __reduce__(self) -> tuple[Callable[..., Model], tuple[Any, ...]]:
        # A pickle can hold classes that JSON cannot.
        return _unpickle, (self._checkpoint(), self.classes)

    @reads
    def _checkpoint(self) -> bytes:
        return self.native.to_bytes(_attachment.write(Attachment(self.encoding, None, self.label)))


def _unpickle(checkpoint: bytes, classes: Classes | None) -> Model:
    """Pickles name this function, so it must keep its module, name and arguments."""
    native = _native.Ffm.from_bytes(checkpoint)
    encoding, _, label = _attachment.read(native.attachment, "the pickle")
    return Model(native, encoding, classes, label)


def is_empty(given: Labelled) -> bool:
    """Whether it has neither a row nor a label."""
    if given.labels is None or np.size(given.labels) > 0:
        return False
    return bool(np.shape(given.data)[:1] == (0,))


def _path_of(given: Labelled) -> Path:
    if not is_path(given.data):
        raise TypeError("the model is one of libffm data, so it takes only the path of a file")
    if given.labels is not None or given.weights is not None:
        raise ValueError("a libffm file has its own labels, and takes no y or sample_weight")
    return os.fspath(given.data)  # type: ignore[no-any-return]


def _default_classes(native: _native.Ffm) -> Classes | None:
    """Those of libffm files."""
    return np.array([0, 1]) if native.settings["objective"] == "classification" else None


def _as_columns(data: Any) -> Any:
    """A `Table` or a sparse matrix."""
    if is_path(data):
        raise TypeError("the model is one of columns, so it takes no libffm file")
    if not is_sparse(data):
        return as_table(data)
    if data.ndim != 2:
        raise ValueError(f"X has the shape {data.shape}; it must have two axes")
    return data


def _require_rows(data: Any) -> int:
    if (rows := data.shape[0]) == 0:
        raise ValueError("X has 0 sample(s), while a minimum of 1 is required")
    return int(rows)


def _new_encoding(
    data: Any, categorical: Sequence[Hashable], fields: Any, settings: Settings
) -> TableEncoding | SparseEncoding:
    if (width := data.shape[1]) == 0:
        raise ValueError(
            f"X has 0 feature(s) (shape={data.shape}) while a minimum of 1 is required."
        )
    if is_sparse(data) and len(categorical) > 0:
        raise ValueError("`categorical` is for tables; each column of a sparse X is one feature")
    fields = _schema.number_fields(fields, width, settings["latent_dim"])
    if is_sparse(data):
        return SparseEncoding(fields)
    return TableEncoding.new(data, categorical, fields, settings["normalize"])


def _middle_of(numbers: Numbers) -> float:
    return float(np.partition(numbers, len(numbers) // 2)[len(numbers) // 2])


def _forwarding(listener: Listener | None) -> Callable[..., None] | None:
    return None if listener is None else lambda *fields: listener(Report(*fields))
