"""onnxruntime's `MatMulNBits` on the same integers and scales as lanekit's layer."""

from functools import lru_cache

import numpy as np

from compare import arrays, onnx_peer
from compare.arrays import Array, Floats
from compare.layers.blocks import BLOCK, Q4_0, Weights
from compare.timing import race
from compare.workload import Contender, Pace, Role

ACCURACY_LEVELS = 1, 4
"""Arithmetic in f32, and in int8. The levels between them ask for 16-bit floats."""

TRIAL = Pace(turn_seconds=5e-3, seconds=0, rotations=3, cutoff=1.5)


def contender(weights: Weights, threads: int, x: Floats, y: Floats) -> Contender:
    """Computes each matrix of `y` from its own copy of the weights, at the faster level."""
    trials = [_bind(_session(weights, threads, it, 1), x, y[:1]) for it in ACCURACY_LEVELS]
    _, level = min(zip(race(trials, TRIAL), ACCURACY_LEVELS, strict=True))
    peer = _bind(_latest_session(weights, threads, level, len(y)), x, y)

    least = _session(Weights.random(weights.format, 1, BLOCK), threads, level, len(y))
    peer.overhead = _bind(least, arrays.zeros((1, BLOCK)), arrays.zeros((len(y), 1, 1))).call
    return peer


def _bind(session: onnx_peer.Session, x: Floats, y: Floats) -> Contender:
    return Contender(onnx_peer.NAME, Role.PEER, session.bind({"x": x}, _outputs(y)), units=len(y))


def _outputs(y: Floats) -> dict[str, Floats]:
    return {f"y{copy}": matrix for copy, matrix in enumerate(y)}


def _session(weights: Weights, threads: int, level: int, copies: int) -> onnx_peer.Session:
    (n, k), bits = weights.shape, weights.format.bits
    packed, scales = weights.unsigned, weights.scales.astype(np.float32)
    if weights.format is Q4_0:
        packed = (packed[..., ::2] | packed[..., 1::2] << 4).astype(np.uint8)
    attributes = f"K={k}, N={n}, bits={bits}, block_size={BLOCK}, accuracy_level={level}"
    nodes = ""
    constants: dict[str, Array] = {}
    for copy in range(copies):
        nodes += f"y{copy} = com.microsoft.MatMulNBits<{attributes}>(x, w{copy}, s{copy}) "
        constants[f"w{copy}"] = np.roll(packed, copy, axis=0)
        constants[f"s{copy}"] = np.roll(scales, copy, axis=0)
    inputs, outputs = {"x": arrays.zeros((1, k))}, _outputs(arrays.zeros((copies, 1, n)))
    model = onnx_peer.graph(nodes, inputs, outputs, constants, any_rows=True)
    return onnx_peer.Session(model, threads)


_latest_session = lru_cache(maxsize=1)(_session)
"""Packing hundreds of megabytes takes seconds, and the next row often has the same weights."""
