"""The inner product with constant weights and a bias, against OpenBLAS and onnxruntime."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from compare import arrays, onnx_peer
from compare.arrays import Floats
from compare.checks import ROUNDOFF, check_output
from compare.native import Libraries, pointer
from compare.workload import Call, Contender, Family, Role, Row, Rule, Target

SHAPES = (
    (1, 4096, 1024),
    (1, 512, 512),
    (4, 1024, 1024),
    (16, 1536, 384),
    (128, 1536, 384),
    (128, 384, 1536),
    (512, 768, 768),
    (1024, 1024, 1024),
    (37, 129, 255),
)
"""M, N, K: batch, outputs, inputs."""

IDENTITY = 0
FMA_ROUNDS = 500_000


def family(libraries: Libraries) -> Family:
    rows = [Row(arrays.label(shape), partial(prepare, libraries, *shape)) for shape in SHAPES]
    target = Target("Inner product", rows, Rule.GEOMETRIC_MEAN, 0.95)
    return Family("Inner product with bias, MxNxK", rows, [target])


@contextmanager
def prepare(libraries: Libraries, m: int, n: int, k: int) -> Iterator[list[Contender]]:
    x, weights, bias, y = layer = make_layer(m, n, k)
    transposed = arrays.zeros((n, k)).T
    transposed[...] = weights
    unit = make_layer(1, 1, 1)

    expected = x.astype(np.float64) @ weights + bias
    # Rounding errors of mixed sign grow as the root of their number.
    bound = math.sqrt(k) * ROUNDOFF * (np.abs(x) @ np.abs(weights) + np.abs(bias))

    lanekit = libraries.lanekit
    context = lanekit["SimdSynetInnerProduct32fInit"](m, k, n, False, IDENTITY)
    try:
        set_params = lanekit["SimdSynetInnerProduct32fSetParams"]
        set_params(context, pointer(weights), None, pointer(bias), None)
        contenders = [
            libraries.subject("SimdSynetInnerProduct32fForward", context, pointer(x), pointer(y)),
            *(
                Contender("OpenBLAS", Role.PEER, openblas(x, layout, bias, y), openblas(*unit))
                for layout in (weights, transposed)
            ),
            Contender(onnx_peer.NAME, Role.PEER, onnxruntime(*layer), onnxruntime(*unit)),
        ]
        check_output(contenders, y, expected, bound)
        yield [*contenders, fma_peak(libraries, 2 * m * n * k)]
    finally:
        lanekit["SimdRelease"](context)


def make_layer(m: int, n: int, k: int) -> tuple[Floats, Floats, Floats, Floats]:
    """Input, weights, bias and output."""
    random = partial(arrays.uniform, arrays.generator(), low=-1, high=1)
    return random((m, k)), random((k, n)), random((n,)), arrays.zeros((m, n))


def openblas(x: Floats, weights: Floats, bias: Floats, y: Floats) -> Call:
    return lambda: np.add(np.matmul(x, weights, out=y), bias, out=y)


def onnxruntime(x: Floats, weights: Floats, bias: Floats, y: Floats) -> Call:
    return onnx_peer.Model("y = Gemm(x, w, b)", x, y, {"w": weights, "b": bias})


def fma_peak(libraries: Libraries, operations: int) -> Contender:
    """As many floating-point operations as the row has, with no memory traffic."""
    loop = partial(libraries.driver["fma_loop"], FMA_ROUNDS)
    return Contender("FMA peak", Role.LIMIT, loop, units=loop() / operations)
