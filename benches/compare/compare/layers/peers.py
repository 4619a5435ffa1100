"""The peers' ways to compute a layer. Each function returns contenders that it has checked."""

from collections.abc import Callable, Iterable
from ctypes import Structure, byref, c_float, c_int, c_int64, c_void_p
from functools import cache, partial
from pathlib import Path

import numpy as np

from compare import onnx_peer
from compare.arrays import Floats
from compare.layers.layer import Layer
from compare.native import Libraries, Library, pointer
from compare.workload import Call, Contender, Role

OPENBLAS = "OpenBLAS"
ROUTINES = ("sdot", "sgemv", "sgemm")

Form = Callable[[Layer], Call]


class BlasJob(Structure):
    """Mirrors `BlasJob` in driver.c."""

    _fields_ = (
        *((name, c_void_p) for name in ROUTINES),
        *((name, c_int64) for name in ("m", "n", "k", "ldx", "ldw", "ldy")),
        ("transposed", c_int),
        *((name, c_float) for name in ("alpha", "beta")),
        *((name, c_void_p) for name in ("x", "weights", "bias", "y")),
    )


def openblas(libraries: Libraries, layer: Layer) -> list[Contender]:
    """The product and bias, from each layout of the weights. It is called as lanekit is."""
    driver = libraries.driver
    contenders = []
    for layout in (layer, layer.with_transposed_weights()):
        job = byref(blas_job(layout.x, layout.weights, layout.bias, layout.y, layout.transposed))
        call = partial(driver["blas_layer"], job)
        overhead = partial(driver.function("do_nothing", like="blas_layer"), job)
        contenders.append(Contender(OPENBLAS, Role.PEER, call, overhead))
    layer.check(contenders)
    return contenders


def openblas_product(layer: Layer) -> list[Contender]:
    """The product alone, from the weights as they are stored."""
    return _checked(OPENBLAS, [_product], layer.without_bias())


def onnxruntime(layer: Layer) -> list[Contender]:
    """The whole layer, with pre-packed weights. The bias may join the product or the GELU."""
    if layer.gelu:
        graphs = [f"sum = Gemm(x, w, b) y = {gelu}(sum)" for gelu in onnx_peer.GELUS]
        graphs.append("product = MatMul(x, w) y = com.microsoft.BiasGelu(product, b)")
    else:
        graphs = ["y = Gemm(x, w, b)"]
    return _checked(onnx_peer.NAME, [partial(_model, nodes) for nodes in graphs], layer)


def _checked(name: str, forms: Iterable[Form], layer: Layer) -> list[Contender]:
    unit = Layer.random((1, 1, 1))
    contenders = [Contender(name, Role.PEER, form(layer), form(unit)) for form in forms]
    layer.check(contenders)
    return contenders


def _model(nodes: str, layer: Layer) -> Call:
    return onnx_peer.model(nodes, layer.x, layer.y, {"w": layer.weights, "b": layer.bias})


def _product(layer: Layer) -> Call:
    return partial(np.matmul, layer.x, layer.weights, out=layer.y)


def blas_job(
    x: Floats,
    weights: Floats,
    bias: Floats | None,
    y: Floats,
    transposed: bool,
    scales: tuple[float, float] = (1, 1),
) -> BlasJob:
    """What the driver needs for y = alpha x @ weights + beta y, where y starts as the bias if any.

    `transposed` says that `weights` is a view of an array that is stored N by K.
    """
    stored = (x, weights.T if transposed else weights, y)
    strides = (max(it.strides[0] // it.itemsize, it.shape[1]) for it in stored)
    operands = (None if it is None else pointer(it) for it in (x, weights, bias, y))
    job = BlasJob(*_routines(), *y.shape, len(weights), *strides, transposed, *scales, *operands)
    job.arrays = x, weights, bias, y  # The fields hold only addresses.
    return job


@cache
def _routines() -> list[c_void_p]:
    """Those of the OpenBLAS in numpy's wheel."""
    (path,) = Path(np.__file__).parents[1].glob("numpy.libs/libscipy_openblas64_*.so")
    return [Library(path).address(f"scipy_cblas_{name}64_") for name in ROUTINES]
