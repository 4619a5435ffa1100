"""Random examples for the factorization machine, and a float64 model of its predictions."""

from ctypes import POINTER, c_float
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from compare.arrays import Doubles, Floats
from compare.native import LkFfmExamples, pointer


@dataclass(frozen=True)
class Examples:
    """Examples that all have the same number of entries, with a row for each in every matrix."""

    fields: NDArray[np.uint32]
    features: NDArray[np.uint32]
    values: Floats
    labels: Floats
    offsets: NDArray[np.uintp]

    def raw(self) -> LkFfmExamples:
        arrays = [pointer(it) for it in (self.offsets, self.fields, self.features, self.values)]
        labels = self.labels.ctypes.data_as(POINTER(c_float))
        return LkFfmExamples(len(self.labels), *arrays, labels, None)


def some_fields(
    random: np.random.Generator, fields: int, used: int, count: int
) -> NDArray[np.int64]:
    """For each example, `used` distinct fields in rising order."""
    # Sorted draws with repeats become distinct when each is moved on by its place.
    chosen = np.sort(random.integers(0, fields - used + 1, (count, used))) + np.arange(used)
    # The greatest field decides how many the model has.
    chosen[0, -1] = fields - 1
    return chosen


def predictions(saved: Path, examples: Examples, chosen: range) -> Doubles:
    """What the manual's formula gives for some examples, whose features the model all has."""
    with safe_open(saved, "numpy") as file:
        facts = file.metadata()
        intercept, features, linear, latent = map(
            file.get_tensor, ("intercept", "features", "linear", "latent")
        )
    by_feature = np.argsort(features)
    responses = np.full(len(chosen), intercept, np.float64)
    for place, example in enumerate(chosen):
        rows = by_feature[np.searchsorted(features, examples.features[example], sorter=by_feature)]
        fields, x = examples.fields[example], examples.values[example].astype(np.float64)
        if facts["normalize"] == "true":
            x /= np.linalg.norm(x)
        responses[place] += linear[rows] @ x
        for i in range(1, len(x)):
            own = latent[rows[i], fields[:i]].astype(np.float64)
            responses[place] += x[i] * x[:i] @ (own * latent[rows[:i], fields[i]]).sum(axis=1)
    if facts["objective"] == "regression":
        return float(facts["label_offset"]) + float(facts["label_scale"]) * responses
    return np.asarray(1 / (1 + np.exp(-responses)))
