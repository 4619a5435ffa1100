"""Dense layers and GEMM: against OpenBLAS from C, and against numpy from Python."""

import weakref
from ctypes import byref, c_float, c_void_p, sizeof
from functools import partial

import numpy as np

from compare import arrays
from compare.arrays import Array, Doubles
from compare.layers.peers import BlasJob, blas_job
from compare.native import Lanekit, LkLinearOptions, pointer
from compare.sweep.case import Caller, Case, Loop, Result, checked, in_python, wide
from compare.sweep.draw import MOST_ELEMENTS, Draw, Layout

MOST_ROWS, WIDEST, MOST_PRODUCTS = 1 << 17, 1 << 12, 1 << 28

STORAGES = {"float32": 0.0, "bfloat16": 2**-8, "float16": 2**-11, "q8_0": 2**-7, "q4_0": 2**-3}
"""In the order of `LkWeightStorage`: how far a product of two values under 1 may be off."""

DEVIATIONS = 4
"""A sum of K such errors stays within this many times the root of K."""

IN_ROWS = (Layout.PLAIN, Layout.PADDED)
"""The layouts that the C entry points take."""


def layer(draw: Draw, caller: Caller) -> Case:
    m, n, k = size = _size(draw)
    storage = "float32" if draw.chance(1 / 2) else draw.one_of(list(STORAGES)[1:])
    layouts = tuple(Layout) if caller.package else IN_ROWS
    x = draw.array("x", (m, k), layouts=layouts)
    # Layers come from PyTorch with a row for each output, and from Keras with one for each input.
    transposed = draw.chance(1 / 2)
    stored = draw.array("weights", (n, k) if transposed else (k, n), layouts=[Layout.PLAIN])
    weights = stored.T if transposed else stored
    bias = draw.array("bias", (n,), layouts=[Layout.PLAIN]) if draw.chance(1 / 2) else None
    exact, scale = _product(x, weights)
    exact += 0 if bias is None else bias

    if caller.package:
        y = caller.output(draw, "y", exact, np.float32)
        made = caller.package.Linear(weights.T, bias, storage=storage)
        ours, peer = in_python(made, x, out=y), in_python(_numpy_layer, x, weights, bias, y)
    else:
        y = draw.array("y", (m, n), layouts=IN_ROWS)
        handle = _new_layer(caller.libraries.lanekit, weights, bias, storage)
        ours = caller.from_c("lk_linear_forward", handle, m, *_rows(x), None, 0, *_rows(y))
        scales = (1, 0 if bias is None else 1)
        peer = _openblas(caller, blas_job(x, weights, bias, y, transposed, scales))
    slack = STORAGES[storage] * min(k, DEVIATIONS * k**0.5)
    label = f"layer {arrays.label(size)} {storage}{'' if bias is None else ' with a bias'}"
    return checked(draw, label, ours, peer, [Result(y, exact, scale + 1, slack)])


def gemm(draw: Draw, caller: Caller) -> Case:
    m, n, k = size = _size(draw)
    transposed = draw.chance(1 / 2)
    alpha, beta = scales = draw.one_of([(1, 0), (0.75, 0.5)])
    shapes = {"A": (m, k), "B": (n, k) if transposed else (k, n), "C": (m, n)}
    a, stored, c = (draw.array(*it, layouts=IN_ROWS) for it in shapes.items())
    b = stored.T if transposed else stored
    exact, scale = _product(a, b)

    symbol = "SimdGemm32fNT" if transposed else "SimdGemm32fNN"
    factors = byref(c_float(alpha)), *_rows(a), *_rows(stored), byref(c_float(beta))
    ours = caller.from_c(symbol, *size, *factors, *_rows(c), like="SimdGemm32fNN")
    peer = _openblas(caller, blas_job(a, b, None, c, transposed, scales))
    label = f"{symbol} {arrays.label(size)}, beta {beta}"
    return checked(draw, label, ours, peer, [Result(c, alpha * exact + beta * c, scale + 1)])


def _size(draw: Draw) -> tuple[int, int, int]:
    """M, N and K."""
    while True:
        m, n, k = draw.extent(MOST_ROWS), draw.extent(WIDEST), draw.extent(WIDEST)
        if m * n * k <= MOST_PRODUCTS and max(m * n, m * k, n * k) <= 2 * MOST_ELEMENTS:
            return m, n, k


def _product(a: Array, b: Array) -> tuple[Doubles, float]:
    """The product, and the size of its partial sums: their terms are under 1, of either sign."""
    return wide(a) @ wide(b), len(b) ** 0.5


def _rows(matrix: Array) -> tuple[c_void_p, int]:
    return pointer(matrix), max(matrix.strides[0] // matrix.itemsize, matrix.shape[1])


def _new_layer(lanekit: Lanekit, weights: Array, bias: Array | None, storage: str) -> c_void_p:
    """A handle that frees its layer."""
    options, handle, by_outputs = LkLinearOptions(), c_void_p(), np.ascontiguousarray(weights.T)
    lanekit.call("lk_linear_options_init", options, sizeof(options))
    options.storage = list(STORAGES).index(storage)
    parameters = pointer(by_outputs), None if bias is None else pointer(bias)
    lanekit.call("lk_linear_new", *weights.shape, *parameters, options, handle)
    weakref.finalize(handle, lanekit["lk_linear_free"], handle.value)
    return handle


def _openblas(caller: Caller, job: BlasJob) -> Loop:
    return partial(caller.libraries.driver["repeat_blas_layer"], byref(job))


def _numpy_layer(x: Array, weights: Array, bias: Array | None, out: Array | None) -> Array:
    y: Array = np.matmul(x, weights, out=out)
    if bias is not None:
        y += bias
    return y
