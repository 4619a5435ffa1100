"""Activations and layer normalisation on their own, against onnxruntime."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from ctypes import c_float
from dataclasses import dataclass
from functools import partial

import numpy as np

from compare import activations, arrays, onnx_peer
from compare.arrays import Doubles, Floats, Shape
from compare.checks import check_output
from compare.native import Libraries, pointer
from compare.workload import Contender, Group, Role, Row, each_and_mean

SHAPE = (128, 1536)
EPSILON = 1e-5
NHWC = 1


@dataclass(frozen=True)
class Activation:
    """One function in lanekit, in onnxruntime and in float64."""

    symbol: str
    parameters: Sequence[float]
    operators: Sequence[str]
    exact: Callable[[Doubles], Doubles]


ACTIVATIONS = {
    "GELU": Activation("SimdSynetGelu32f", [], onnx_peer.GELUS, activations.gelu),
    "Sigmoid": Activation("SimdSynetSigmoid32f", [1], ["Sigmoid"], activations.sigmoid),
    "Tanh": Activation("SimdSynetTanh32f", [1], ["Tanh"], np.tanh),
}


def group(libraries: Libraries) -> Group:
    rows = [
        Row(label, partial(prepare_activation, libraries, activation))
        for label, activation in ACTIVATIONS.items()
    ]
    rows.append(Row("Layer normalisation", partial(prepare_normalisation, libraries)))
    targets = each_and_mean("Activations and layer normalisation", rows, 1.0, 1.5)
    return Group(f"Activations and layer normalisation, {arrays.label(SHAPE)}", rows, targets)


@contextmanager
def prepare_activation(libraries: Libraries, activation: Activation) -> Iterator[list[Contender]]:
    x, y = make_arrays(SHAPE)
    unit = make_arrays((1, 1))
    parameters = map(c_float, activation.parameters)
    contenders = [libraries.subject(activation.symbol, pointer(x), x.size, *parameters, pointer(y))]
    for operator in activation.operators:
        model = partial(onnx_peer.model, f"y = {operator}(x)")
        contenders.append(Contender(onnx_peer.NAME, Role.PEER, model(x, y), model(*unit)))

    expected = activation.exact(x.astype(np.float64))
    check_output(contenders, y, expected, activations.bound(expected))
    yield contenders


@contextmanager
def prepare_normalisation(libraries: Libraries) -> Iterator[list[Contender]]:
    rows, channels = SHAPE
    x, y = make_arrays(SHAPE)
    scale, shift = arrays.uniform(arrays.generator(), (2, channels), 0.5, 1.5)

    arguments = pointer(x), 1, channels, rows, pointer(scale), pointer(shift), c_float(EPSILON)
    symbol = "SimdSynetNormalizeLayerForwardV2"
    nodes = f"y = LayerNormalization<epsilon = {EPSILON:f}>(x, scale, shift)"
    model = onnx_peer.model(nodes, x, y, {"scale": scale, "shift": shift})
    unit = onnx_peer.model(nodes, *make_arrays((1, 1)), {"scale": scale[:1], "shift": shift[:1]})
    contenders = [
        libraries.subject(symbol, *arguments, NHWC, None, pointer(y)),
        Contender(onnx_peer.NAME, Role.PEER, model, unit),
    ]

    centred = x - x.mean(1, np.float64, keepdims=True)
    expected = centred / np.sqrt(centred.var(1, keepdims=True) + EPSILON) * scale + shift
    check_output(contenders, y, expected, activations.bound(expected))
    yield contenders


def make_arrays(shape: Shape) -> tuple[Floats, Floats]:
    """Input and output."""
    return arrays.uniform(arrays.generator(), shape, -5, 5), arrays.zeros(shape)
