"""What passes for an array: numpy's, DLPack's and PyTorch's, and the faults of each."""

import sys
from collections import UserList, deque
from types import SimpleNamespace

import numpy as np
import pytest

import lanekit
from arrays import BF16, FLOATS, LAYOUTS, WRITERS, laid_out, no_copy, sample
from producer import Foreign, New, Old, extents

X = sample((4, 6))


@pytest.mark.parametrize(
    ("offer", "dtype"), [(Foreign, np.float32), *((o, t) for o in (Old, New) for t in FLOATS)]
)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_dlpack_is_read_and_written_in_place(offer, dtype, layout):
    x = laid_out(sample((100, 200), dtype), layout)
    offered, wanted = offer(x), laid_out(x, layout)
    assert np.array_equal(lanekit.softmax(offered, 0), lanekit.softmax(x, 0))
    lanekit.softmax(wanted, 0, out=wanted)
    with no_copy(x):
        assert lanekit.softmax(offered, 0, out=offered) is offered
    assert np.array_equal(x, wanted)


def test_every_function_takes_dlpack():
    for function in [
        lanekit.softmax_backward,
        lanekit.log_softmax_backward,
        lanekit.subtract,
        lambda a, b: lanekit.divide_backward(a, b, a),
        lambda a, b: lanekit.Linear(a)(b),
    ]:
        assert np.array_equal(function(Old(X), New(X[::-1])), function(X, X[::-1]))


@pytest.mark.parametrize("offer", [np.asarray, Foreign, lambda x: New(x, flags=1)])
def test_read_only_arrays_with_zero_strides(offer):
    x = np.broadcast_to(X[0], X.shape)
    assert np.array_equal(lanekit.add(offer(x), X), x + X)
    with pytest.raises(ValueError, match="`out` is read-only"):
        lanekit.add(X, X, out=offer(x))


class Readable(Old):
    """Has no item assignment, as TensorFlow's tensors."""

    def __getitem__(self, index):
        return self.array[index]


class Assignable(Readable):
    def __setitem__(self, index, values):
        self.array[index] = values


class ByRow(Readable):
    def __setitem__(self, index, values):
        self.array[int(index)] = values


class ByElement(Readable):
    def __setitem__(self, index, value):
        self.array.flat[np.ravel_multi_index(index, self.array.shape)] = value


class Frozen(Readable):
    """Refuses item assignment, as JAX's arrays do."""

    def __setitem__(self, index, values):
        raise TypeError("immutable")


def buffer(kind, array):
    """An old producer that is also a `bytes` or a `bytearray`."""
    offered = type("Buffer", (kind,), {})(array.tobytes())
    offered.__dlpack__ = Old(array).__dlpack__
    return offered


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
@pytest.mark.parametrize("offer", [Readable, Frozen, lambda x: buffer(bytes, x)])
def test_an_immutable_array_from_before_dlpack_1_is_no_output(offer, write):
    out = X.copy()
    with pytest.raises(ValueError, match=r"`out.*` is read-only"):
        write(X, offer(out))
    assert np.array_equal(lanekit.add(offer(out), 0), X)


@pytest.mark.parametrize("shape", [(), (0,), (4, 6)])
@pytest.mark.parametrize("offer", [Old, Assignable, lambda x: buffer(bytearray, x)])
def test_a_mutable_array_from_before_dlpack_1_is_written(offer, shape):
    out = np.ones(shape, np.float32)
    offered = offer(out)
    assert lanekit.add(offered, 2, out=offered) is offered
    assert (out == 3).all()


@pytest.mark.parametrize("offer", [ByRow, ByElement])
def test_a_mutable_array_that_takes_no_slice_is_written(offer):
    out = X.copy()
    lanekit.add(offer(out), 2, out=offer(out))
    assert np.array_equal(out, X + 2)


def test_a_copy_is_no_output():
    with pytest.raises(ValueError, match="`out` is read-only"):
        lanekit.add(X, X, out=New(X.copy(), flags=2))


def test_null_pointers_that_dlpack_allows():
    assert np.array_equal(lanekit.add(Old(X, strides=None), 1), X + 1)
    assert lanekit.add(Old(np.array(2.0), shape=None, strides=None), 1) == 3
    assert lanekit.softmax(Old(X[:0], data=None, byte_offset=0), None).shape == (0, 6)


def test_capsules_and_arrays_are_let_go():
    x, offered = X.copy(), New(X.copy())
    references = sys.getrefcount(x)
    lanekit.divide_backward(x, offered, x, out=(offered, x))
    with pytest.raises(ValueError, match="shape"):
        lanekit.add(Foreign(x), x[:3], out=offered)
    assert (offered.live_capsules, sys.getrefcount(x)) == (0, references)


@pytest.mark.parametrize("says_so", [True, False])
def test_a_gpu_array_is_refused(says_so):
    x = New(X, device_type=2, data=16)
    if says_so:
        x.__dlpack__ = lambda **_: pytest.fail("exported")
    else:
        x.__dlpack_device__ = lambda: (1, 0)
    with pytest.raises(BufferError, match=r"`x` is on a CUDA GPU .*; it must be on the CPU"):
        lanekit.softmax(x)


def test_pinned_memory_is_the_cpus():
    assert np.array_equal(lanekit.add(New(X, device_type=3), X), X + X)


@pytest.mark.parametrize(
    ("x", "error", "text"),
    [
        (None, TypeError, "`x` is of type NoneType"),
        ("text", TypeError, "`x.dtype` is <U4"),
        (X.astype(np.complex64), TypeError, "`x.dtype` is complex64"),
        (X.astype(X.dtype.newbyteorder()), TypeError, "byte order"),
        (np.zeros((1,) * 33), ValueError, "^`x.ndim` is 33"),
        (np.broadcast_to(X[0, 0], 2**59), MemoryError, "allocate"),
        (SimpleNamespace(__dlpack__=lambda **_: 3), BufferError, "not an unused capsule"),
        (New(X, version=(2, 0)), BufferError, r"version 2\.0"),
        (New(X, lanes=4), TypeError, "4 lanes"),
        (New(X, code=5, bits=64), TypeError, "code 5, 64 bits"),
        (New(X, ndim=-1), BufferError, "no valid shape"),
        (New(X, shape=None), BufferError, "no valid shape"),
        (New(X, shape=extents(4, -6)), BufferError, "no valid shape"),
        (New(X, data=None), BufferError, "no data"),
        (New(X, shape=extents(2**40, 2**40), strides=extents(0, 0)), ValueError, "too big"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_inputs(x, error, text):
    with pytest.raises(error, match=text):
        lanekit.softmax(x)


def test_bad_outputs():
    with pytest.raises(TypeError, match="`out` is of type list"):
        lanekit.softmax(X, out=X.tolist())
    with pytest.raises(ValueError, match="`out` has a stride of 0"):
        lanekit.softmax(X, out=Old(X.copy(), strides=extents(0, 1)))


MASKED = np.ma.masked_less(X, 0)


class Lazy:
    def __array__(self, dtype=None, copy=None):
        return MASKED


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_masked_elements_are_refused(write):
    out = X.copy()
    for masked in MASKED, list(MASKED), deque(MASKED), UserList(MASKED), Lazy():
        with pytest.raises(ValueError, match="has masked elements"):
            write(masked, out)
    with pytest.raises(ValueError, match=r"`out.*` has masked elements"):
        write(X, np.ma.array(out, mask=MASKED.mask))
    assert np.array_equal(out, X)


def test_sequences_of_any_kind_are_searched_for_masks():
    with pytest.raises(ValueError, match="`x` has masked elements"):
        lanekit.softmax([deque(MASKED)])
    for plain in deque(X), memoryview(X.copy()), [memoryview(X.copy())]:
        assert np.array_equal(lanekit.softmax(plain).reshape(X.shape), lanekit.softmax(X))
    with pytest.raises(TypeError, match=r"`x\.dtype`"):
        lanekit.softmax(deque(["text"]))


def test_masked_weights_and_numbers_are_refused():
    with pytest.raises(ValueError, match="`weight` has masked elements"):
        lanekit.Linear(MASKED)
    with pytest.raises(ValueError, match="`b` has masked elements"):
        lanekit.add(X, np.ma.masked)


@pytest.mark.parametrize("mask", [np.ma.nomask, False])
def test_a_mask_that_hides_nothing(mask):
    assert np.array_equal(lanekit.softmax(np.ma.array(X, mask=mask)), lanekit.softmax(X))


def test_a_new_bfloat16_array_needs_ml_dtypes(monkeypatch):
    x = New(X.astype(BF16))
    monkeypatch.setitem(sys.modules, "ml_dtypes", None)
    with pytest.raises(TypeError, match="pass `out`, or install ml_dtypes"):
        lanekit.add(x, 1)
    assert np.array_equal(lanekit.add(x, x, out=x).array, 2 * X.astype(BF16))


class Tensor(New):
    """As much of `torch.Tensor` as lanekit uses."""

    negated = False
    offset = 0
    version = 0

    def is_neg(self):
        return self.negated

    def storage_offset(self):
        return self.offset


@pytest.fixture
def pytorch(monkeypatch):
    def empty_strided(shape, strides, dtype, device):
        assert device == "cpu"
        array = np.empty(shape, dtype)
        return Tensor(np.ndarray(shape, dtype, array, strides=np.multiply(strides, array.itemsize)))

    def increment_version(tensor):
        tensor.version += 1

    graph = SimpleNamespace(increment_version=increment_version)
    monkeypatch.setitem(sys.modules, "torch.autograd.graph", graph)
    torch = SimpleNamespace(
        Tensor=Tensor, empty_strided=empty_strided, bfloat16=BF16, float32=np.float32
    )
    monkeypatch.setitem(sys.modules, "torch", torch)


def test_a_tensor_of_pytorchs_gives_one(pytorch):
    x = X.astype(BF16).T
    assert np.array_equal(lanekit.add(x, Tensor(x)).array, x + x)
    assert lanekit.add(x, Tensor(x)).version == 0
    assert isinstance(lanekit.add(x, New(x)), np.ndarray)


def test_a_tensor_that_is_converted_also_gives_one(pytorch):
    x, ones = X[None], np.ones((1, 1))
    assert isinstance(lanekit.rms_norm(X, Tensor(ones)), Tensor)
    found = lanekit.attention(x, x, x, mask=Tensor(ones))
    assert np.array_equal(found.array, lanekit.attention(x, x, x, mask=ones))


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_a_write_to_a_tensor_raises_its_version(pytorch, write):
    x, out = Tensor(X), Tensor(X.copy())
    write(x, out)
    assert (x.version, out.version) == (0, 1)
    with pytest.raises(ValueError, match="shape"):
        write(Tensor(X[:3]), out)
    assert out.version == 1


def test_a_view_of_a_tensor_without_storage_is_refused(pytorch):
    x = Tensor(X)
    x.offset = X.ctypes.data // X.itemsize
    with pytest.raises(BufferError, match="has no data"):
        lanekit.softmax(x)


def test_a_lazily_negated_tensor_is_refused(pytorch):
    x = Tensor(X)
    x.negated = True
    with pytest.raises(BufferError, match=r"pass `x.resolve_neg\(\)`"):
        lanekit.softmax(x)
