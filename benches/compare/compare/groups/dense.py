"""The inner product with constant weights and a bias, against OpenBLAS and onnxruntime."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from compare import arrays
from compare.layers import peers, subjects
from compare.layers.layer import NINE_SIZES, Layer, Size
from compare.native import Libraries
from compare.workload import Contender, Group, Role, Row, Rule, Target


def group(libraries: Libraries) -> Group:
    rows = [Row(arrays.label(size), partial(prepare, libraries, size)) for size in NINE_SIZES]
    batches = {row: m for row, (m, _, _) in zip(rows, NINE_SIZES, strict=True)}
    single = [row for row in rows if batches[row] == 1]
    several = [row for row in rows if batches[row] > 1]
    large = [row for row in rows if batches[row] >= 128]
    targets = [
        # One row waits for an L3 that other machines share: 1x512x512 takes from 14 to 19 µs.
        Target("Inner product, M of 1", single, Rule.EACH, 0.75),
        Target("Inner product, M of 4 or more", several, Rule.EACH, 0.92),
        Target("Inner product", rows, Rule.GEOMETRIC_MEAN, 0.97),
        Target("Share of FMA peak, M of 128 or more", large, Rule.EACH, 0.88, Role.LIMIT),
    ]
    return Group("Inner product with bias, MxNxK", rows, targets)


@contextmanager
def prepare(libraries: Libraries, size: Size) -> Iterator[list[Contender]]:
    layer = Layer.random(size)
    with subjects.inner_product(libraries, layer) as subject:
        peak = fma_peak(libraries, layer.operations)
        yield [subject, *peers.openblas(libraries, layer), *peers.onnxruntime(layer), peak]


def fma_peak(libraries: Libraries, operations: int) -> Contender:
    """As many floating-point operations as the row has, with no memory traffic.

    They make one sample: a shorter one would slip between disturbances that lanekit's cannot.
    """
    loop = libraries.driver["fma_loop"]
    call = partial(loop, math.ceil(operations / loop(1)))
    return Contender("FMA peak", Role.LIMIT, call, partial(loop, 0), units=call() / operations)
