"""The dense layer, against numpy in float64."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import lanekit
from arrays import BF16, FLOATS, LAYOUTS, assert_close, laid_out, no_copy, sample, wide

WEIGHT, BIAS = sample((21, 7), seed=1), sample(21, seed=2)
SLOPES = sample(21, seed=3)
ACTIVATIONS = [
    ("identity", None, lambda z: z),
    ("relu", None, lambda z: np.maximum(z, 0)),
    ("leaky_relu", None, lambda z: np.where(z > 0, z, 0.01 * z)),
    ("leaky_relu", 0.25, lambda z: np.where(z > 0, z, 0.25 * z)),
    ("clamp", (-1, 2), lambda z: np.clip(z, -1, 2)),
    ("prelu", SLOPES, lambda z: np.where(z > 0, z, SLOPES * z)),
    ("elu", [2], lambda z: np.where(z > 0, z, 2 * np.expm1(z))),
    ("hard_swish", (2, 0.25), lambda z: np.clip(z + 2, 0, 4) * z / 4),
    ("mish", 30, lambda z: z * np.tanh(np.logaddexp(0, z))),
    ("hard_sigmoid", (0.25, 0.5), lambda z: np.clip(z / 4 + 0.5, 0, 1)),
    ("swish", 2, lambda z: z / (1 + np.exp(-2 * z))),
    ("gelu", None, lambda z: z * (1 + np.vectorize(math.erf)(z / math.sqrt(2))) / 2),
    ("sigmoid", 2, lambda z: 1 / (1 + np.exp(-2 * z))),
    ("tanh", 0.5, lambda z: np.tanh(z / 2)),
    ("softplus", (2, 30), lambda z: np.logaddexp(0, 2 * z) / 2),
]


def assert_layer(found, x, weight=WEIGHT, bias=BIAS, then=lambda z: z):
    x, weight, bias = wide(x), wide(weight), wide(bias)
    assert found.dtype == np.float32
    assert_close(found, then(x @ weight.T + bias), abs(x) @ abs(weight.T) + abs(bias), units=32)


@pytest.fixture
def layer():
    return lanekit.Linear(WEIGHT, BIAS)


@pytest.mark.parametrize("leading", [(), (1,), (5,), (2, 3, 4), (0,), (2, 0)])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_leading_axes_and_layout(layer, leading, layout):
    x, residual = sample((*leading, 7)), sample((*leading, 21), seed=4)
    assert_layer(layer(laid_out(x, layout)), x)
    out = laid_out(residual * np.nan, layout)
    assert layer(x, residual=laid_out(residual, layout), out=out) is out
    assert_layer(out, x, then=lambda z: z + residual)


@pytest.mark.parametrize("axis", [0, 1, -2])
def test_axis(layer, axis):
    x = sample((2, 3, 7))
    assert_layer(np.moveaxis(layer(np.moveaxis(x, -1, axis).copy(), axis=axis), axis, -1), x)


@pytest.mark.parametrize(("name", "params", "function"), ACTIVATIONS)
def test_activations(name, params, function):
    x = sample((5, 7))
    assert_layer(lanekit.Linear(WEIGHT, BIAS, activation=name, params=params)(x), x, then=function)


@pytest.mark.parametrize("dtype", [*FLOATS, np.int8])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_weights_of_any_type_and_layout(dtype, layout):
    x, weight, bias = sample((5, 7)), WEIGHT.astype(dtype), BIAS.astype(dtype)
    layer = lanekit.Linear(laid_out(weight, layout), laid_out(bias, layout))
    assert_layer(layer(x), x, weight, bias)


def test_options_and_properties(layer):
    x, weight = sample((5, 7)), WEIGHT.T.copy()
    other = lanekit.Linear(weight, layout="inputs_by_outputs", storage="bfloat16")
    weight[...] = 0
    assert_layer(other(x), x, WEIGHT.astype(BF16), 0)
    assert (other.inputs, other.outputs) == (layer.inputs, layer.outputs) == (7, 21)
    assert WEIGHT.nbytes / 2 <= other.nbytes < layer.nbytes
    assert repr(layer) == "<lanekit.Linear inputs=7 outputs=21>"


def test_broadcast_inputs(layer):
    x, residual = np.broadcast_to(sample(7), (2, 5, 7)), sample((5, 1))
    assert_layer(layer(x, residual=residual), x, then=lambda z: z + residual)


def test_one_input_and_one_output():
    assert lanekit.Linear([[2]], 1)(np.float32([[1, 2, 3]]).T).tolist() == [[3], [5], [7]]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_out_may_be_the_input_and_the_residual(layout):
    x = sample((2, 5, 7))
    out = laid_out(x, layout)
    lanekit.Linear(WEIGHT[:7])(out, residual=out, out=out)
    assert_layer(out, x, WEIGHT[:7], 0, lambda z: z + x)


def test_dense_rows_need_no_copy(layer):
    both = sample((40, 50, 28)).transpose(1, 0, 2)
    x, out = both[..., :7], both[..., 7:]
    with no_copy(x):
        layer(x, residual=out, out=out)


def test_many_threads_share_a_layer(layer):
    batches = sample((16, 3000, 7))
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(layer, batches)), layer(batches))


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({"weight": BIAS}, r"`weight.shape` is \(21,\); it must have two axes"),
        ({"weight": WEIGHT[:, :0]}, r"^`weight.shape\[1\]` is 0"),
        ({"bias": BIAS[:7]}, r"`bias.shape` is \(7,\); it must be \(21,\)"),
        ({"activation": "ReLU"}, "`activation` is 'ReLU'; it must be one of 'identity', 'relu'"),
        ({"activation": "clamp", "params": 1}, r"`params.shape` is \(\); it must be \(2,\)"),
        ({"activation": "relu", "params": [1]}, r"`params.shape` is \(1,\); it must be \(0,\)"),
        ({"activation": "prelu"}, "`params` is None"),
        ({"layout": "C"}, "`layout` is 'C'"),
        ({"storage": "int8"}, "`storage` is 'int8'"),
    ],
)
def test_bad_options(options, text):
    with pytest.raises(ValueError, match=text):
        lanekit.Linear(**({"weight": WEIGHT} | options))


def test_bad_calls(layer):
    x, out = sample((5, 7)), np.ones((5, 21), np.float32)
    for options, error, text in [
        ({"x": x.T}, ValueError, r"`x.shape` is \(7, 5\); it must have the layer's 7 inputs"),
        ({"x": x[0, 0]}, np.exceptions.AxisError, "`axis` is -1"),
        ({"x": wide(x)}, TypeError, "`x.dtype` is float64; it must be float32"),
        ({"residual": x}, ValueError, "`residual.shape` is"),
        ({"residual": wide(out)}, TypeError, "`residual.dtype` is float64"),
        ({"out": out[:4]}, ValueError, r"`out.shape` is \(4, 21\); it must equal `x.shape`"),
        ({"out": out.astype(np.float16)}, TypeError, "`out.dtype` is float16"),
    ]:
        with pytest.raises(error, match=text):
            layer(**({"x": x, "out": out} | options))
    assert np.all(out == 1)
