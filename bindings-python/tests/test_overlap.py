"""Outputs whose elements share memory are refused, and all others are written."""

import itertools

import numpy as np
import pytest

import lanekit
from arrays import WRITERS, sample

X = sample((4, 6))
each_alignment = pytest.mark.parametrize("shift", [0, 1], ids=["aligned", "misaligned"])


def view(memory, shape, strides, offset):
    return np.ndarray(shape, np.float32, memory, offset, strides)


@each_alignment
@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
@pytest.mark.parametrize("strides", [(4, 4), (20, 4), (400, 200), (-40, 20), (100, 2)], ids=str)
def test_an_output_that_overlaps_itself(strides, write, shift):
    memory = np.zeros(4000, np.uint8)
    with pytest.raises(ValueError, match=r"`out.*` overlaps itself"):
        write(X, view(memory, X.shape, strides, 400 + shift))
    assert not memory.any()


@each_alignment
def test_only_elements_that_meet_are_refused(shift):
    x = sample((2, 3, 2))
    for strides in itertools.product([-28, -8, 4, 8, 12, 16, 24, 48], repeat=3):
        out = view(np.zeros(1000, np.uint8), x.shape, strides, 400 + shift)
        if len({np.dot(index, strides) for index in np.ndindex(x.shape)}) == x.size:
            assert np.array_equal(lanekit.add(x, x, out), x + x)
        else:
            with pytest.raises(ValueError, match="overlaps itself"):
                lanekit.add(x, x, out)


@each_alignment
@pytest.mark.parametrize(("offset", "stride"), [(8, 4), (20, -4), (0, 8), (2, 4)])
def test_gradients_that_overlap(offset, stride, shift):
    memory = np.zeros(100, np.uint8)
    out = view(memory, 6, 4, shift), view(memory, 6, stride, offset + shift)
    with pytest.raises(ValueError, match=r"`out\[0\]` and `out\[1\]` overlap"):
        lanekit.divide_backward(*X[:3], out=out)
    assert not memory.any()


@each_alignment
def test_gradients_that_interleave(shift):
    out = view(np.zeros(100, np.uint8), (2, 6), (4, 8), shift)
    lanekit.divide_backward(*X[:3], out=tuple(out))
    assert np.array_equal(out, lanekit.divide_backward(*X[:3]))


def test_an_axis_of_one_element_makes_no_other_view():
    out, inputs = np.zeros(6, np.float32), (X[:1], X[1], X[2])
    lanekit.divide_backward(*inputs, out=(out[None], out))
    da, db = lanekit.divide_backward(*inputs)
    assert out == pytest.approx(da[0] + db, abs=1e-5)
