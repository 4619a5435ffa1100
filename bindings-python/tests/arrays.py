"""Arrays of every type and layout, and their comparison with a result in float64."""

import tracemalloc
from contextlib import contextmanager

import ml_dtypes
import numpy as np

import lanekit

BF16 = ml_dtypes.bfloat16
FLOATS = [np.float32, np.float64, np.float16, BF16]
STORAGES = ["float32", "bfloat16", "float16", "q8_0", "q4_0"]


def _in_window(x):
    wide = np.zeros([extent + 3 for extent in x.shape], x.dtype)
    return wide[tuple(slice(1, 1 + extent) for extent in x.shape)]


# Each makes an array with the shape and type of its argument.
LAYOUTS = {
    "dense": lambda x: np.empty(x.shape, x.dtype),
    "transposed": lambda x: np.empty(x.shape, x.dtype, order="F"),
    "reversed": lambda x: np.flip(np.empty(x.shape, x.dtype)),
    "stepped": lambda x: np.empty((*x.shape, 2), x.dtype)[..., 0],
    "window": _in_window,
}


# A call of each kind, which reads `x` and writes `out`. Both are float32 with six columns.
WRITERS = {
    "softmax": lambda x, out: lanekit.softmax(x, out=out),
    "two-axes": lambda x, out: lanekit.log_softmax(x, None, out=out),
    "backward": lambda x, out: lanekit.softmax_backward(x, x, out=out),
    "arithmetic": lambda x, out: lanekit.multiply(x, x, out, out_scale=0.5),
    "da": lambda x, out: lanekit.divide_backward(x, 2, x, out=(out, None), accumulate=True)[0],
    "db": lambda x, out: lanekit.divide_backward(2, x, x, out=(None, out))[1],
    "linear": lambda x, out: lanekit.Linear(np.tri(6))(x, residual=x, out=out),
    "rms_norm": lambda x, out: lanekit.rms_norm(x, x, out=out),
    "rotary": lambda x, out: lanekit.rotary(x, [0.6, 0, 1], [0.8, 1, 0], out=out),
    "gated": lambda x, out: lanekit.gated_activation(x, x, out=out),
}


def laid_out(x, layout):
    view = LAYOUTS[layout](x)
    view[...] = x
    return view


def sample(shape, dtype=np.float32, seed=0):
    """Values of either sign, with magnitudes from 0.5 to 3."""
    random = np.random.default_rng(seed)
    return np.asarray(random.uniform(0.5, 3, shape) * random.choice([-1, 1], shape)).astype(dtype)


def wide(x):
    return np.array(x, np.float64)


def assert_close(found, wanted, scale=None, units=64):
    """Allows `units` roundoffs of the working type times `scale`, and then the last rounding."""
    scale = np.abs(wanted) if scale is None else scale
    working = np.finfo(np.float64 if found.dtype == np.float64 else np.float32).eps / 2
    stored = ml_dtypes.finfo(found.dtype)
    rounding = float(stored.eps) / 2 * np.abs(wanted) + float(stored.smallest_subnormal)
    assert found.shape == np.shape(wanted)
    assert np.all(np.abs(wide(found) - wanted) <= units * float(working) * scale + rounding)


@contextmanager
def no_copy(x):
    """Fails if numpy allocates as much as half of `x`."""
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < x.nbytes / 2
    finally:
        tracemalloc.stop()
