"""The four element-wise functions, against numpy."""

import numpy as np
import pytest

import lanekit
from arrays import FLOATS, LAYOUTS, assert_close, laid_out, no_copy, sample, wide

SHAPES = [
    ((4, 19), (4, 19)),
    ((4, 19), (19,)),
    ((4, 1), (4, 19)),
    ((4, 1, 3), (5, 1)),
    ((2, 1, 2, 1, 2, 1, 3), (2, 2, 1, 2, 1)),
    ((), (3,)),
    ((), ()),
    ((0, 3), (1, 3)),
]


@pytest.fixture(params=["divide", "multiply", "add", "subtract"])
def functions(request):
    return getattr(lanekit, request.param), getattr(np, request.param)


def assert_rounded_once(found, reference, a, b):
    wanted = reference(wide(a), wide(b)).astype(found.dtype)
    np.testing.assert_array_equal(wide(found), wide(wanted), strict=True)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("shapes", SHAPES)
def test_broadcasting(functions, dtype, shapes):
    ours, reference = functions
    a, b = sample(shapes[0], dtype), sample(shapes[1], dtype, seed=1)
    assert ours(a, b).dtype == dtype
    assert_rounded_once(ours(a, b), reference, a, b)


@pytest.mark.parametrize("first", LAYOUTS)
@pytest.mark.parametrize("second", LAYOUTS)
def test_layouts_need_no_copy(functions, first, second):
    ours, reference = functions
    a, b = laid_out(sample((70, 90)), first), laid_out(sample((70, 90), seed=1), second)
    out = laid_out(a * np.nan, second)
    with no_copy(a):
        assert ours(a, b, out) is out
    assert_rounded_once(out, reference, a, b)
    assert_rounded_once(ours(a, b), reference, a, b)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("number", [3, 0.1, True, np.float64(0.1), np.float32(0.3), np.int8(7)])
def test_a_number_takes_the_arrays_type(functions, dtype, number):
    ours, reference = functions
    x, rounded = sample((2, 9), dtype), dtype(number)
    assert ours(x, number).dtype == ours(number, x).dtype == dtype
    assert_rounded_once(ours(x, number), reference, x, rounded)
    assert_rounded_once(ours(number, x), reference, rounded, x)


def test_two_numbers():
    np.testing.assert_array_equal(lanekit.divide(1, 3), np.array(1 / 3), strict=True)
    assert lanekit.add(1, 2, np.empty(2, np.float16)).tolist() == [3, 3]


def test_a_number_that_overflows_warns():
    with pytest.warns(RuntimeWarning, match="`b` is -1e9, which overflows float16"):
        assert lanekit.add(np.ones(1, np.float16), -1e9) == -np.inf


def test_inputs_broadcast_to_out(functions):
    ours, reference = functions
    a, b = sample(3), sample(3, seed=1)
    assert_rounded_once(ours(a, b, np.empty((2, 3), np.float32)), reference, [a, a], b)


@pytest.mark.parametrize("other", [lambda x: x, lambda x: x[0], lambda x: x.T, np.flip])
def test_out_may_overlap_the_inputs(functions, other):
    ours, reference = functions
    x = sample((9, 9))
    old = x.copy()
    assert_rounded_once(ours(x, other(x), out=x), reference, old, other(old))


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("scale", [0.1, -2])
def test_scales(dtype, scale):
    a, b, old = (sample(shape, dtype, seed) for seed, shape in enumerate([(3, 9), 9, (3, 9)]))
    x, y, z = wide(a), wide(b), wide(old)
    for found, first, second in [
        (lanekit.divide(a, b, old.copy(), out_scale=scale), x / y, scale * z),
        (lanekit.multiply(a, b, old.copy(), out_scale=scale), x * y, scale * z),
        (lanekit.add(a, b, b_scale=scale), x, scale * y),
        (lanekit.subtract(a, b, b_scale=scale), x, -scale * y),
        (lanekit.divide(a, b, a, out_scale=scale), x / y, scale * x),
    ]:
        assert_close(found, first + second, abs(first) + abs(second), units=5)


def test_division_by_zero():
    np.testing.assert_array_equal(lanekit.divide([1.0, -1, 0], 0), [np.inf, -np.inf, np.nan])


def test_a_new_array_has_the_order_of_the_larger_input():
    x = sample((5, 7)).T
    assert lanekit.divide(x, 2).strides == lanekit.divide(x[0], x).strides == x.strides


def test_refusals(functions):
    ours, _ = functions
    x, out = sample((2, 3)), np.ones((2, 3), np.float32)
    for arguments, error, text in [
        ((x, x.T), ValueError, r"`a.shape` is \(2, 3\) and `b.shape` is \(3, 2\)"),
        (
            (x, x[:, 0], out),
            ValueError,
            r"`b.shape` is \(2,\); it must broadcast to `out.shape`, \(2, 3\)",
        ),
        (
            (x, x, out[0]),
            ValueError,
            r"`a.shape` is \(2, 3\); it must broadcast to `out.shape`, \(3,\)",
        ),
        ((x, wide(x), out), TypeError, "^`b.dtype` is float64; it must be float32, as `a.dtype`"),
        ((wide(x), 2, out), TypeError, "^`out.dtype` is float32; it must be float64"),
        ((np.arange(3), 2), TypeError, "^`a.dtype` is int64; it must be float32 or float64"),
        ((2, np.arange(3)), TypeError, "^`b.dtype` is int64; it must be float32 or float64"),
        ((x, 1j), TypeError, "`b.dtype` is complex128"),
        ((x, 10**400), OverflowError, "too large"),
    ]:
        with pytest.raises(error, match=text):
            ours(*arguments)
    assert np.all(out == 1)


def test_only_a_given_output_can_be_scaled():
    with pytest.raises(ValueError, match="`out_scale` is 1; it must be 0"):
        lanekit.multiply(sample(3), 2, out_scale=1)
