"""Softmax, its logarithm and their gradients, against numpy in float64."""

import numpy as np
import pytest

import lanekit
from arrays import BF16, FLOATS, LAYOUTS, assert_close, laid_out, no_copy, sample, wide

SHAPE = (3, 5, 19)
AXES = [-1, 0, 1, (1, 2), (2, 0), (1,), (), None]


def log_softmax(x, axis=-1):
    shifted = wide(x) - wide(x).max(axis, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("axis", AXES)
def test_values_and_gradients(dtype, layout, axis):
    x, dy = laid_out(sample(SHAPE, dtype), layout), sample(SHAPE, dtype, seed=1)
    y, log_y, wanted = lanekit.softmax(x, axis), lanekit.log_softmax(x, axis), log_softmax(x, axis)
    assert y.dtype == log_y.dtype == dtype
    assert_close(y, np.exp(wanted), units=76)
    assert_close(log_y, wanted, 16 + np.abs(wanted), units=4)

    def total(terms):
        return terms.sum(axis, keepdims=True)

    p, q, g = wide(y), np.exp(wide(log_y)), wide(dy)
    dx = lanekit.softmax_backward(y, dy, axis)
    assert_close(dx, p * (g - total(p * g)), p * (abs(g) + total(abs(p * g))))
    dx = lanekit.log_softmax_backward(log_y, dy, axis)
    assert_close(dx, g - q * total(g), abs(g) + q * total(abs(g)))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("axis", AXES)
def test_out_is_returned_and_may_be_the_input(layout, axis):
    x = sample(SHAPE)
    out, same = laid_out(x * np.nan, layout), laid_out(x, layout)
    assert lanekit.softmax(x, axis=axis, out=out) is out
    assert lanekit.softmax(same, axis=axis, out=(same,)) is same
    for found in out, same:
        assert_close(found, np.exp(log_softmax(x, axis)), units=76)


@pytest.mark.parametrize("function", [lanekit.softmax_backward, lanekit.log_softmax_backward])
@pytest.mark.parametrize("which", [0, 1])
def test_a_gradient_may_replace_an_input(function, which):
    inputs = [sample(SHAPE), sample(SHAPE, seed=1)]
    wanted = function(*inputs)
    assert function(*inputs, out=inputs[which]) is inputs[which]
    assert np.array_equal(inputs[which], wanted)


@pytest.mark.parametrize(
    ("names", "promoted"),
    [("? i1 u1 i2 u2", np.float16), ("i4 u4", np.float32), ("i8 u8", np.float64)],
)
@pytest.mark.parametrize("axis", [0, None])
def test_integers_are_promoted(names, promoted, axis):
    for name in names.split():
        x = laid_out(np.array([[1, 0, 3], [2, 2, 0]]).astype(name), "window")
        y = lanekit.softmax(x, axis)
        assert y.dtype == promoted
        assert_close(y, np.exp(log_softmax(x, axis)))


@pytest.mark.parametrize("dtype", [np.float16, BF16, np.int8])
def test_a_narrow_input_may_have_a_float32_output(dtype):
    x = sample(SHAPE, dtype)
    found = lanekit.softmax(x, out=np.empty(SHAPE, np.float32))
    assert_close(found, np.exp(log_softmax(x)), units=76)


def test_masks_and_nan():
    y = lanekit.softmax([[0, -np.inf, 0], [1, np.nan, 2], [-np.inf] * 3])
    np.testing.assert_array_equal(y, [[0.5, 0, 0.5], [np.nan] * 3, [np.nan] * 3])


@pytest.mark.parametrize("axis", [-1, 0, None])
def test_no_axes_and_no_elements(axis):
    assert lanekit.softmax(np.array(7.0), axis) == 1
    assert lanekit.softmax(np.empty((3, 0, 2)).T, axis).shape == (2, 0, 3)


@pytest.mark.parametrize("axis", AXES)
def test_a_broadcast_input(axis):
    x = np.broadcast_to(sample((3, 1, 19)), SHAPE)
    assert_close(lanekit.softmax(x, axis), np.exp(log_softmax(x, axis)), units=76)


def test_a_new_array_keeps_the_order_of_the_axes():
    x = sample(SHAPE).transpose(1, 2, 0)[::-1]
    y = lanekit.softmax(x)
    assert y.strides == np.exp(x).strides
    assert y.flags.owndata


@pytest.mark.parametrize(
    ("layout", "axis"), [*((name, 0) for name in LAYOUTS), ("transposed", None), ("dense", (0, 1))]
)
def test_no_copy(layout, axis):
    x = laid_out(sample((30, 40, 50)), layout)
    with no_copy(x):
        lanekit.softmax(x, axis, out=x)


@pytest.mark.parametrize("axis", [3, -4, 2**40, (0, 3)])
def test_an_axis_out_of_range(axis):
    with pytest.raises(np.exceptions.AxisError, match="`axis` is"):
        lanekit.softmax(sample(SHAPE), axis)


def test_other_faults_of_an_axis():
    with pytest.raises(ValueError, match="no axis twice"):
        lanekit.softmax(sample(SHAPE), (2, -1))
    with pytest.raises(TypeError, match="integer"):
        lanekit.softmax(sample(SHAPE), 1.0)


@pytest.mark.parametrize("axis", [-1, None])
def test_a_refusal_leaves_out_alone(axis):
    x = sample((4, 6))
    for out, error, text in [
        (np.ones((6, 4), np.float32), ValueError, "shape"),
        (np.ones((6, 4), np.float64).T, TypeError, "^`out.dtype` is float64"),
    ]:
        with pytest.raises(error, match=text):
            lanekit.softmax(x, axis, out=out)
        assert np.all(out == 1)
    with pytest.raises(ValueError, match=r"`dy.*shape"):
        lanekit.softmax_backward(x, x[0], axis)
