"""The cases of the factorization machine. Each times an epoch and a prediction."""

from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_double,
    c_int32,
    c_uint8,
    c_uint32,
    c_uint64,
    c_void_p,
    cast,
    sizeof,
)
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any, Self

import numpy as np

from compare.arrays import Floats
from compare.checks import CheckError
from compare.native import Lanekit, LkFfmExamples, LkFfmOptions, pointer
from compare.sweep.draw import chance, extent
from compare.trainer_sweep import ffm_data
from compare.trainer_sweep.case import (
    ITEM_UNITS,
    MODEL_BYTES,
    VECTOR_UNITS,
    DivergedError,
    Timing,
    zipf,
)
from compare.trainer_sweep.ffm_data import Examples

EPOCH_UNITS = 4e8
"""About the arithmetic of an epoch."""

LEAST_EXAMPLES, MOST_EXAMPLES, MOST_ENTRIES = 500, 50_000, 2_000_000
EPOCHS = 3
CHECKED_EXAMPLES = 8
TOLERANCE = 1e-4


class _Progress(Structure):
    """The first fields of `LkFfmProgress`."""

    _fields_ = (
        ("examples_done", c_uint64),
        ("examples_total", c_uint64),
        ("seconds", c_double),
        ("loss", c_double),
        ("validation_loss", c_double),
        ("epoch", c_uint32),
        ("epoch_done", c_uint8),
    )


_Listener = CFUNCTYPE(c_int32, c_void_p, POINTER(_Progress))
_PartialFit = CFUNCTYPE(
    c_int32, c_void_p, POINTER(LkFfmExamples), c_void_p, c_uint32, _Listener, c_void_p
)


@dataclass(frozen=True)
class FfmCase:
    """The defaults are the best case: click data with long vectors, and a model that is cached."""

    fields: int = 24
    used: int = 24
    """The fields of an example."""
    per_field: int = 1
    """The entries in each of those."""
    features: int = 8
    """The features of a field."""
    latent_dim: int = 32
    regression: bool = False
    real_values: bool = False
    unsorted: bool = False
    """Whether an example's entries come in any order."""
    shared_features: bool = False
    """Whether all fields have the same features."""
    normalize: bool = True
    shuffle: bool = True
    lambda_latent: float = 1e-4

    @classmethod
    def draw(cls, random: np.random.Generator) -> Self:
        """Draws until a case fits the limits on time and memory."""
        while True:
            fields = extent(random, 2000)
            case = cls(
                fields=fields,
                used=fields if chance(random, 1 / 3) else extent(random, fields),
                per_field=extent(random, 64) if chance(random, 1 / 3) else 1,
                features=extent(random, 100_000),
                latent_dim=extent(random, 256),
                regression=chance(random, 1 / 3),
                real_values=chance(random, 1 / 2),
                unsorted=chance(random, 1 / 4),
                shared_features=chance(random, 1 / 5),
                normalize=chance(random, 4 / 5),
                shuffle=chance(random, 4 / 5),
                lambda_latent=(0, 1e-5, 1e-4, 1e-3)[random.integers(4)],
            )
            is_valid = fields**2 * case.padded_dim <= 1 << 24
            if is_valid and case.count >= LEAST_EXAMPLES and case.bytes <= MODEL_BYTES:
                return case

    @property
    def entries(self) -> int:
        return self.used * self.per_field

    @property
    def padded_dim(self) -> int:
        return -(-self.latent_dim // 4) * 4

    @property
    def units(self) -> int:
        """Those of an example. Adding up each field first takes fewer vectors, if it has many."""
        vectors = self.entries * min(self.entries - 1, self.used)
        return vectors * (self.latent_dim + VECTOR_UNITS) + (self.entries + 1) * ITEM_UNITS

    @property
    def count(self) -> int:
        return min(int(EPOCH_UNITS / self.units), MOST_EXAMPLES, MOST_ENTRIES // self.entries)

    @property
    def bytes(self) -> int:
        """The most that the model and its sums take."""
        rows = self.features * (1 if self.shared_features else self.fields)
        return 4 * min(rows, self.count * self.entries) * self.fields * (self.padded_dim + 1)

    def __str__(self) -> str:
        remarks = {
            f"{self.used} of {self.fields} fields": True,
            f"{self.per_field} entries in each": self.per_field > 1,
            f"{self.features} features a field": True,
            "shared": self.shared_features,
            f"dimension {self.latent_dim}": True,
            "regression": self.regression,
            "real values": self.real_values,
            "unsorted": self.unsorted,
            "no norm": not self.normalize,
            "no shuffle": not self.shuffle,
            f"lambda {self.lambda_latent:g}": self.lambda_latent != 1e-4,
            f"up to {self.bytes / 1e6:.0f} MB": self.bytes > 1e6,
        }
        return ", ".join(remark for remark, applies in remarks.items() if applies)

    def measure(self, lanekit: Lanekit, random: np.random.Generator) -> list[Timing]:
        examples = self._examples(random)
        with self._model(lanekit) as model:
            epoch = _fit(lanekit, model, examples)
            predicted, times = np.full(self.count, np.nan, np.float32), []
            for _ in range(3):
                start = perf_counter()
                lanekit.call("lk_ffm_predict", model, examples.raw(), pointer(predicted))
                times.append(perf_counter() - start)
            _check_predictions(lanekit, model, examples, predicted)
        _check_learning(examples, predicted, has_signal=self.features > 1)
        pairs = self.entries * (self.entries - 1) // 2
        work = self.count * self.units, self.count * max(pairs, 1), "pair" if pairs else "example"
        return [Timing("FFM epoch", epoch, *work), Timing("FFM prediction", min(times), *work)]

    def _examples(self, random: np.random.Generator) -> Examples:
        """Nine labels in ten say whether the features in the first field are odd."""
        fields = ffm_data.some_fields(random, self.fields, self.used, self.count)
        fields = fields.repeat(self.per_field, axis=1)
        features = zipf(random, self.features, fields.size).reshape(fields.shape)
        values = np.ones(fields.shape)
        if self.real_values:
            values = random.uniform(0.5, 1.5, fields.shape)
        first = features[:, : self.per_field]
        first[:] = np.minimum(first & ~1 | first[:, :1] % 2, self.features - 1)
        labels = random.random(self.count) < np.where(features[:, 0] % 2, 0.9, 0.1)
        if not self.shared_features:
            features += fields * self.features
        if not self.normalize:
            values /= self.entries**0.5
        if self.unsorted:
            order = random.random(fields.shape).argsort()
            fields, features = (np.take_along_axis(it, order, 1) for it in (fields, features))
        return Examples(
            fields.astype(np.uint32),
            features.astype(np.uint32),
            values.astype(np.float32),
            labels.astype(np.float32),
            np.arange(0, fields.size + 1, self.entries, dtype=np.uintp),
        )

    @contextmanager
    def _model(self, lanekit: Lanekit) -> Iterator[c_void_p]:
        options = LkFfmOptions()
        lanekit.call("lk_ffm_options_init", options, sizeof(options))
        options.objective = int(self.regression)
        for name in ("latent_dim", "normalize", "shuffle", "lambda_latent"):
            setattr(options, name, getattr(self, name))
        lanekit.call("lk_ffm_new", options, model := c_void_p())
        try:
            yield model
        finally:
            lanekit["lk_ffm_free"](model)


def _fit(lanekit: Lanekit, model: c_void_p, examples: Examples) -> float:
    """Returns the time of the quickest epoch after the first, which also writes the first weights.

    A partial fit is the same trainer as a whole one, but never adds fits to check itself.
    """
    ends: list[tuple[float, int]] = []

    def hear(_context: object, report: Any) -> int:
        if report.contents.epoch_done:
            ends.append((report.contents.seconds, report.contents.examples_done))
        return 0

    partial_fit = cast(lanekit.address("lk_ffm_partial_fit"), _PartialFit)
    if partial_fit(model, examples.raw(), None, EPOCHS, _Listener(hear), None):
        refusal = lanekit.refusal()
        raise DivergedError if "`learning_rate`" in refusal else CheckError(f"no fit{refusal}")
    seconds, done = np.diff(ends, axis=0).T
    if list(done) != [len(examples.labels)] * (EPOCHS - 1):
        raise CheckError(f"the epochs took {done} of {len(examples.labels)} examples")
    return float(seconds.min())


def _check_predictions(
    lanekit: Lanekit, model: c_void_p, examples: Examples, predicted: Floats
) -> None:
    chosen = range(0, len(predicted), len(predicted) // CHECKED_EXAMPLES)
    with TemporaryDirectory() as folder:
        saved = Path(folder, "model.safetensors")
        lanekit.call("lk_ffm_save", model, bytes(saved))
        error = np.abs(predicted[chosen] - ffm_data.predictions(saved, examples, chosen)).max()
    if not error <= TOLERANCE:
        raise CheckError(f"a prediction is {error:.1e} from that of the saved weights")


def _check_learning(examples: Examples, predicted: Floats, has_signal: bool) -> None:
    """The model must tell the labels better than a constant, unless the features tell nothing."""
    error, of_constant = np.mean((predicted - examples.labels) ** 2), examples.labels.var()
    if not error < of_constant * (1 if has_signal else 1.1):
        raise CheckError(f"the squared error is {error:.4f}, and a constant's {of_constant:.4f}")
