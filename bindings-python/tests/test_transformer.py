"""RMS normalisation, the rotary embedding and the gated activation, against numpy in float64."""

import numpy as np
import pytest

import lanekit
from arrays import BF16, FLOATS, LAYOUTS, assert_close, laid_out, sample, wide
from test_linear import ACTIVATIONS

X, UP, WEIGHT = sample((2, 5, 22)), sample((2, 5, 22), seed=1), sample(22, seed=2)
ANGLES = sample((5, 11), np.float64, seed=3)
COS, SIN = np.cos(ANGLES), np.sin(ANGLES)
CALLS = {
    "rms_norm": lambda x, **options: lanekit.rms_norm(x, WEIGHT, **options),
    "rotary": lambda x, **options: lanekit.rotary(x, COS[0], SIN[0], **options),
    "gated_activation": lambda x, **options: lanekit.gated_activation(x, x, **options),
}
each_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


def normalised(x, epsilon=1e-5):
    return wide(x) / np.sqrt(np.mean(wide(x) ** 2, axis=-1, keepdims=True) + epsilon)


def test_rms_norm():
    # The mean of the squares is near the default epsilon.
    x = X / np.float32(500)
    assert_close(lanekit.rms_norm(x), normalised(x), units=8)
    assert_close(lanekit.rms_norm(x, WEIGHT, epsilon=0), normalised(x, 0) * WEIGHT, units=8)


@pytest.mark.parametrize("dtype", [*FLOATS, np.int64])
def test_a_weight_of_any_type(dtype):
    weight = WEIGHT.astype(dtype)
    for given in weight, weight.tolist():
        assert_close(lanekit.rms_norm(X, given), normalised(X) * wide(weight), units=8)


@pytest.mark.parametrize("pairs", [11, 4])
@pytest.mark.parametrize("options", [{}, {"layout": "halves"}, {"layout": "interleaved"}], ids=str)
def test_rotary(pairs, options):
    first, second = np.s_[..., :pairs], np.s_[..., pairs : 2 * pairs]
    if options.get("layout") == "interleaved":
        first, second = np.s_[..., : 2 * pairs : 2], np.s_[..., 1 : 2 * pairs : 2]
    wanted = wide(X)
    turned = (wanted[first] + 1j * wanted[second]) * np.exp(1j * ANGLES[:, :pairs])
    wanted[first], wanted[second] = turned.real, turned.imag
    found = lanekit.rotary(X, COS[:, :pairs], SIN[:, :pairs], **options)
    assert_close(found, wanted, abs(X).max(), units=8)


@pytest.mark.parametrize("options", [{}, {"base": 1e6, "start": 100_000}], ids=str)
def test_rotary_tables(options):
    frequencies = options.get("base", 10000) ** (-np.arange(12) / 12)
    angles = np.outer(options.get("start", 0) + np.arange(7), frequencies)
    cos, sin = lanekit.rotary_tables(7, 12, **options)
    assert cos.dtype == sin.dtype == np.float32
    assert_close(cos, np.cos(angles), 1, units=1)
    assert_close(sin, np.sin(angles), 1, units=1)


def test_a_row_of_the_tables_follows_from_its_position():
    whole = np.array(lanekit.rotary_tables(9, 4))
    assert np.array_equal(lanekit.rotary_tables(2, 4, start=np.int64(7)), whole[:, 7:])
    assert np.shape(lanekit.rotary_tables(0, 4)) == (2, 0, 4)


@pytest.mark.parametrize(
    ("name", "params", "function"), [case for case in ACTIVATIONS if case[0] != "prelu"]
)
def test_gated_activation(name, params, function):
    found = lanekit.gated_activation(X, UP, activation=name, params=params)
    assert_close(found, function(wide(X)) * UP, abs(X * UP), units=16)


def test_the_default_gate_is_silu_and_none_is_the_identity():
    assert_close(lanekit.gated_activation(X, UP), wide(X) / (1 + np.exp(-wide(X))) * UP, units=16)
    assert np.array_equal(lanekit.gated_activation(X, UP, activation=None), X * UP)


@each_call
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", [np.float32, np.float16, BF16])
def test_any_type_and_layout(call, layout, dtype):
    x = laid_out(X.astype(dtype), layout)
    wanted, found = call(x.astype(np.float32, order="C")), call(x)
    assert found.dtype == dtype
    assert np.array_equal(found, wanted.astype(dtype))
    assert np.array_equal(call(x, out=np.empty_like(X)), wanted)
    assert call(x, out=x) is x
    assert np.array_equal(x, found)


@each_call
def test_a_row_has_the_same_bits_alone_and_beside_a_nan(call):
    x = X[0].copy()
    x[0, 3] = np.nan
    found = call(x)
    assert np.isnan(found[0, 3])
    assert found[1:].tobytes() == np.array([call(row) for row in x[1:]]).tobytes()


@each_call
def test_float64_is_refused(call):
    with pytest.raises(TypeError, match=r"`(x|gate).dtype` is float64; it must be .*float32"):
        call(wide(X))
    with pytest.raises(TypeError, match=r"`out\.dtype` is float64"):
        call(X, out=wide(X))


@pytest.mark.parametrize(
    ("name", "arguments", "options", "text"),
    [
        ("rms_norm", (X, WEIGHT[1:]), {}, r"`weight.shape` is \(21,\); it must broadcast to `x"),
        ("rms_norm", (X,), {"epsilon": -1}, "`epsilon` is -1; it must be finite and at least 0"),
        ("rotary", (X, UP, UP), {}, "`cos.shape` is .* end in a number of pairs up to 11"),
        ("rotary", (X, COS, SIN[1:]), {}, r"`sin.shape` is \(4, 11\); it must equal `cos.shape`"),
        ("rotary", (X, COS, SIN), {"layout": "neox"}, "`layout` is 'neox'; it must be one of"),
        ("rotary_tables", (-1, 4), {}, "`positions` is -1; it must be at least 0"),
        ("rotary_tables", (4, -1), {}, "`pairs` is -1; it must be at least 0"),
        ("rotary_tables", (4, 4), {"base": 0}, "`base` is 0; it must be finite and at least 1"),
        ("gated_activation", (X, UP[0]), {}, r"`up.shape` is \(5, 22\); it must equal `gate"),
        ("gated_activation", (X, UP), {"activation": "prelu"}, "is 'prelu'; .* 'clamp', 'elu'"),
        ("gated_activation", (X, UP), {"params": (1, 2)}, r"`params.shape` is \(2,\)"),
    ],
)
def test_refusals(name, arguments, options, text):
    with pytest.raises(ValueError, match=text):
        getattr(lanekit, name)(*arguments, **options)
