"""A forward pass and an update of the factorization machine, against Microsoft's library."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import Structure, byref, c_int, c_void_p
from functools import partial

import numpy as np

from compare import arrays
from compare.arrays import Floats
from compare.checks import check_updates
from compare.native import Libraries, Library, pointer
from compare.training import Steps, trainers
from compare.workload import Contender, Family, Row, Rule, Target

SHAPES = ((8, 4), (22, 8), (39, 4), (39, 16), (39, 20))
"""Fields and latent dimension. An example has one entry in each field."""

MODEL_MEGABYTES = (1, 200)
"""The latent weights and their accumulators together."""

STREAM_ENTRIES = 1 << 21
CHUNK_WEIGHTS = 1 << 20
"""The number of weights that one timed call updates."""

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


def family(libraries: Libraries) -> Family:
    rows = [
        Row(f"{arrays.label(shape)}, {size} MB model", partial(prepare, libraries, *shape, size))
        for size in MODEL_MEGABYTES
        for shape in SHAPES
    ]
    targets = [Target("FFM", rows, Rule.EACH, 2.0), Target("FFM", rows, Rule.GEOMETRIC_MEAN, 2.5)]
    return Family("FFM forward and update, fields x latent, per example", rows, targets)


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
    check_updates(partial(subject, 0, chunk), partial(peer, 0, chunk), state, TOLERANCE)
    yield trainers(subject, "ML.NET", peer, examples, chunk)
