"""Arrays whose elements do not lie at multiples of their size give what aligned ones do."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided

import lanekit
from arrays import FLOATS, WRITERS, sample
from producer import New

X, Y = sample((4, 6)), sample((4, 6), seed=1)


def shifted(x):
    return np.frombuffer(bytearray(b"\0" + x.tobytes()), x.dtype, offset=1).reshape(x.shape)


def packed(x):
    field = np.zeros(x.shape, [("value", x.dtype), ("flag", "u1")])["value"]
    field[...] = x
    return field


KINDS = {
    "shifted": shifted,
    "transposed": lambda x: shifted(x.T).T,
    "reversed": lambda x: shifted(x[::-1])[::-1],
    "packed": packed,
    "dlpack": lambda x: New(shifted(x)),
}
each_kind = pytest.mark.parametrize("misalign", KINDS.values(), ids=KINDS)


def values(array):
    return getattr(array, "array", array)


@each_kind
@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_inputs_and_outputs(write, misalign):
    wanted, x, out = write(X, Y.copy()), misalign(X), misalign(Y)
    assert np.array_equal(write(x, Y.copy()), wanted)
    assert write(X, out) is out
    assert np.array_equal(values(out), wanted)
    assert np.array_equal(values(write(x, x)), write(X, X.copy()))


@each_kind
@pytest.mark.parametrize("dtype", FLOATS)
def test_every_type(misalign, dtype):
    x = X.astype(dtype)
    assert np.array_equal(lanekit.add(misalign(x), x), x + x)
    assert np.array_equal(values(lanekit.add(x, x, misalign(x))), x + x)
    assert np.array_equal(lanekit.Linear(misalign(x))(Y), lanekit.Linear(x)(Y))


@each_kind
def test_both_gradients_in_one_view(misalign):
    wanted, out = Y.copy(), misalign(Y)
    lanekit.divide_backward(X, Y, X, out=(wanted, wanted), accumulate=True)
    lanekit.divide_backward(X, Y, X, out=(out, out), accumulate=True)
    assert np.array_equal(values(out), wanted)


def test_read_only_and_repeating_arrays_are_inputs_only():
    read_only = np.frombuffer(b"\0" + X.tobytes(), X.dtype, offset=1).reshape(X.shape)
    repeating = as_strided(shifted(X), strides=(0, 4))
    for x, fault in (read_only, "is read-only"), (repeating, "has a stride of 0"):
        assert np.array_equal(lanekit.add(x, X), x + X)
        with pytest.raises(ValueError, match=f"`out` {fault}"):
            lanekit.add(X, X, x)
