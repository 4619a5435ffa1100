"""A forward pass and an update of the factorization machine, against Microsoft's library."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from ctypes import Structure, byref, c_int, c_void_p
from functools import partial

import numpy as np

from compare import arrays
from compare.arrays import Array, Doubles, Floats
from compare.checks import check_training
from compare.native import Libraries, Library, pointer
from compare.training import Steps, trainers
from compare.workload import Contender, Group, Row, each_and_mean

SHAPES = ((8, 4), (22, 8), (39, 4), (39, 16), (39, 20))
"""Fields and latent dimension. An example has one entry in each field."""

MODEL_MEGABYTES = (1, 200)
"""The latent weights and their accumulators together."""

STREAM_ENTRIES = 1 << 21
CHUNK_WEIGHTS = 1 << 20
"""The number of weights that one timed call updates."""

PENALTY, LEARNING_RATE = 1e-4, 0.1
"""As in the driver."""

TOLERANCE = 2e-3
"""Either side's reciprocal root may be 4e-4 off, and later steps build on earlier ones."""


class Job(Structure):
    """`FfmJob` of the driver."""

    _fields_ = (
        ("fields", c_int),
        ("latent", c_int),
        ("field_indices", c_void_p),
        ("values", c_void_p),
        ("feature_indices", c_void_p),
        ("labels", c_void_p),
        ("responses", c_void_p),
        ("latent_sum", c_void_p),
        ("linear_weights", c_void_p),
        ("latent_weights", c_void_p),
        ("linear_accum", c_void_p),
        ("latent_accum", c_void_p),
    )


def group(libraries: Libraries) -> Group:
    rows = [
        Row(f"{arrays.label(shape)}, {size} MB model", partial(prepare, libraries, *shape, size))
        for size in MODEL_MEGABYTES
        for shape in SHAPES
    ]
    return Group("FFM step, fields x latent", rows, each_and_mean("FFM", rows, 1.7, 2.3))


@contextmanager
def prepare(
    libraries: Libraries, fields: int, latent: int, megabytes: int
) -> Iterator[list[Contender]]:
    rng = arrays.generator()
    per_field = megabytes * 10**6 // (2 * 4 * fields * latent * fields)
    examples = STREAM_ENTRIES // fields
    chunk = CHUNK_WEIGHTS // (fields * fields * latent)

    field_indices = np.arange(fields, dtype=np.int32)
    choices = rng.integers(per_field, size=(examples, fields), dtype=np.int32)
    inputs = {
        "field_indices": field_indices,
        "values": np.full(fields, 1 / math.sqrt(fields), np.float32),
        "feature_indices": field_indices * per_field + choices,
        "labels": rng.choice(np.array([-1, 1], np.float32), examples),
    }
    # The model starts as in ML.NET's trainer.
    features = per_field * fields
    initial: dict[str, Floats] = {
        "linear_weights": np.zeros(features, np.float32),
        "linear_accum": np.ones(features, np.float32),
        "latent_weights": rng.random((features, fields, latent), np.float32) * np.float32(0.5),
        "latent_accum": np.ones((features, fields, latent), np.float32),
        "latent_sum": np.zeros((fields, fields, latent), np.float32),
        "responses": np.zeros(examples, np.float32),
    }
    state = {name: arrays.as_dotnet(values) for name, values in initial.items()}
    job = Job(fields, latent, **{name: pointer(array) for name, array in (inputs | state).items()})

    def steps(library: Library) -> Steps:
        forward = library.address("CalculateIntermediateVariablesNative")
        update = library.address("CalculateGradientAndUpdateNative")
        return partial(libraries.driver["ffm_steps"], byref(job), forward, update)

    subject, peer = steps(libraries.lanekit), steps(Library(libraries.cpumath))
    contenders = trainers(subject, "ML.NET", peer, examples, chunk)
    first_chunks = (partial(side, 0, chunk) for side in (subject, peer))
    stream = zip(inputs["feature_indices"][:chunk], inputs["labels"], strict=False)
    model = partial(train_in_float64, stream, float(inputs["values"][0]))
    check_training(zip(contenders, first_chunks, strict=True), state, model, TOLERANCE)
    yield contenders


def train_in_float64(
    stream: Iterable[tuple[Array, float]], value: float, state: Mapping[str, Doubles]
) -> None:
    """The driver's steps, on examples that have a feature of this value in each field."""
    for number, (features, label) in enumerate(stream):
        sums = state["latent_sum"]
        sums[...] = value * state["latent_weights"][features]
        facing = sums.transpose(1, 0, 2) * (1 - np.eye(len(features)))[..., np.newaxis]
        response = value * state["linear_weights"][features].sum() + np.vdot(sums, facing) / 2
        state["responses"][number] = response
        slope = -label / (1 + np.exp(label * response))
        for part, by_weight in (("linear", value), ("latent", value * facing)):
            weights, accumulated = state[f"{part}_weights"], state[f"{part}_accum"]
            gradient = PENALTY * weights[features] + slope * by_weight
            accumulated[features] += gradient**2
            weights[features] -= LEARNING_RATE * gradient / np.sqrt(accumulated[features])
