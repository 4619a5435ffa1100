"""The gradients of a division, against numpy in float64."""

import numpy as np
import pytest

import lanekit
from arrays import FLOATS, LAYOUTS, assert_close, laid_out, no_copy, sample, wide

FULL = (3, 4, 9)
PARTS = [FULL, (9,), (4, 1), (3, 4, 1), (3, 1, 9), (4, 9), (1, 1, 1), ()]


def summed(terms, shape):
    padded = (1,) * (terms.ndim - len(shape)) + shape
    return terms.sum(tuple(axis for axis, n in enumerate(padded) if n == 1)).reshape(shape)


def assert_gradients(found, a, b, dc, old=0):
    x, y, g = wide(a), wide(b), wide(dc)
    for gradient, terms, shape in zip(
        found, [g / y, -g * x / y**2], [x.shape, y.shape], strict=True
    ):
        assert_close(gradient, old + summed(terms, shape), old + summed(abs(terms), shape), 128)


def operands(a_shape=FULL, b_shape=FULL, dtype=np.float32):
    shapes = [a_shape, b_shape, np.broadcast_shapes(a_shape, b_shape)]
    return [sample(shape, dtype, seed) for seed, shape in enumerate(shapes)]


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("a_shape", PARTS)
@pytest.mark.parametrize("b_shape", PARTS)
def test_every_broadcast(dtype, a_shape, b_shape):
    inputs = operands(a_shape, b_shape, dtype)
    found = lanekit.divide_backward(*inputs)
    assert found[0].dtype == found[1].dtype == dtype
    assert_gradients(found, *inputs)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shapes", [(FULL, FULL), (FULL, (3, 1, 9)), ((4, 9), FULL)])
@pytest.mark.parametrize("accumulate", [False, True])
def test_out(layout, shapes, accumulate):
    inputs = [laid_out(x, layout) for x in operands(*shapes)]
    old = 5 if accumulate else np.nan
    out = tuple(laid_out(np.full(shape, old, np.float32), layout) for shape in shapes)
    da, db = lanekit.divide_backward(*inputs, out=out, accumulate=accumulate)
    assert da is out[0] and db is out[1]
    assert_gradients(out, *inputs, old=5 * accumulate)


@pytest.mark.parametrize(("da", "db"), [(0, 1), (2, 1), (1, 0), (0, 2)])
def test_out_may_be_inputs(da, db):
    inputs = operands()
    assert_gradients(lanekit.divide_backward(*inputs, out=(inputs[da], inputs[db])), *operands())


def test_one_array_receives_both():
    a, b, out = np.array([6.0]), np.array([2.0]), np.array([9.0])
    lanekit.divide_backward(a, b, 1, out=(out, out))
    assert out == 1 / 2 - 6 / 4


def test_numbers_and_unneeded_gradients_give_none():
    x = np.array([2.0, 4.0])
    for found, wanted in [
        (lanekit.divide_backward(x, 4, 1), [[0.25, 0.25], None]),
        (lanekit.divide_backward(1, x, x), [None, [-0.5, -0.25]]),
        (lanekit.divide_backward(x, x, 1, needs_grad=(False, True)), [None, [-0.5, -0.25]]),
        (lanekit.divide_backward(x, x, 1, needs_grad=(False, False)), [None, None]),
        (lanekit.divide_backward(x, x, 1, accumulate=True), [[0.5, 0.25], [-0.5, -0.25]]),
    ]:
        assert [part if part is None else part.tolist() for part in found] == wanted


def test_a_sum_of_nothing_is_zero():
    da, db = lanekit.divide_backward(*operands((0, 3), (3,)))
    assert (da.shape, db.tolist()) == ((0, 3), [0, 0, 0])


@pytest.mark.parametrize("b_shape", [(20, 30, 40), (30, 1), (20, 30, 1), ()])
def test_no_copy(b_shape):
    a, b, dc = operands((20, 30, 40), b_shape)
    out = np.empty_like(a), np.empty_like(b)
    with no_copy(a):
        lanekit.divide_backward(a, b, dc, out=out)


def test_a_refusal_leaves_out_alone():
    a, b, dc = operands((2, 3), (3,))
    da, db = np.ones_like(a), np.ones_like(b)
    for inputs, out, error, text in [
        ((a, b, dc.T), (da, db), ValueError, r"`dc.shape` is \(3, 2\)"),
        ((a, b, wide(dc)), (da, db), TypeError, "^`dc.dtype` is float64"),
        ((a, b, dc), (da, wide(db)), TypeError, r"^`out\[1\].dtype` is float64"),
        (
            (a, b, dc),
            (da, da),
            ValueError,
            r"`out\[1\].shape` is \(2, 3\); it must equal `b.shape`",
        ),
        ((a, 2, dc), (da, db), ValueError, r"`out\[1\]` must be None"),
        ((a, b, dc), da, TypeError, "`out` must be a tuple"),
    ]:
        with pytest.raises(error, match=text):
            lanekit.divide_backward(*inputs, out=out)
        assert np.all(da == 1) and np.all(db == 1)
