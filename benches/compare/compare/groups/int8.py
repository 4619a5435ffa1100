"""The 8-bit inner product, against lanekit's own in f32."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import numpy as np

from compare import arrays
from compare.checks import check_output
from compare.layers import subjects
from compare.layers.layer import Layer
from compare.native import Libraries, pointer
from compare.workload import Contender, Group, Row, each

SIZE = (128, 1536, 384)


@dataclass(frozen=True)
class Mode:
    """A `SimdSynetCompatibilityType`, and the widest values for which its sums are exact."""

    name: str
    compatibility: int
    inputs: tuple[int, int]
    weights: tuple[int, int]


NARROWED = Mode("8iNarrowed", 8, (0, 180), (-90, 90))
PRECISE = Mode("8iPrecise", 0, (0, 255), (-128, 127))


def group(libraries: Libraries) -> Group:
    narrowed, precise = (
        Row(f"{mode.name} {arrays.label(SIZE)}", partial(prepare, libraries, mode))
        for mode in (NARROWED, PRECISE)
    )
    targets = each("int8", {narrowed: 1.55, precise: 0.97})
    return Group("Inner product in int8, MxNxK", [narrowed, precise], targets, against_itself=True)


@contextmanager
def prepare(libraries: Libraries, mode: Mode) -> Iterator[list[Contender]]:
    m, n, k = SIZE
    x = arrays.zeros_of(np.uint8, (m, k))
    weights = arrays.zeros_of(np.int8, (n, k))
    y = arrays.zeros_of(np.int32, (m, n))
    rng = arrays.generator()
    x[...] = rng.integers(*mode.inputs, size=x.shape, endpoint=True)
    weights[...] = rng.integers(*mode.weights, size=weights.shape, endpoint=True)

    operands = pointer(x), pointer(weights), pointer(y)
    subject = libraries.subject("SimdSynetInnerProduct8i", *SIZE, *operands, mode.compatibility)
    expected = x.astype(np.float64) @ weights.T
    check_output([subject], y, expected, 0, initial=np.iinfo(np.int32).min)

    layer = Layer.random(SIZE)
    with subjects.f32_baseline(libraries, layer) as f32:
        yield [subject, f32]
