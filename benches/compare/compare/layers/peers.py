"""The peers' ways to compute a layer. Each function returns contenders that it has checked."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np

from compare import onnx_peer
from compare.layers.layer import Layer
from compare.native import Library, pointer
from compare.workload import Call, Contender, Role

OPENBLAS = "OpenBLAS"
ROW_MAJOR, NO_TRANSPOSE, TRANSPOSE = 101, 111, 112

Form = Callable[[Layer], Call]


def openblas(layer: Layer) -> list[Contender]:
    """The product and bias, from each layout of the weights.

    numpy sends a single row or column to the vector routines. Any other product is faster when it
    is added to the bias, which saves a pass over the output.
    """
    m, n, _ = layer.size
    form = _product_then_bias if 1 in (m, n) else _bias_then_product
    layouts = layer, layer.with_transposed_weights()
    return [peer for layout in layouts for peer in _checked(OPENBLAS, [form], layout)]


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
    return onnx_peer.Model(nodes, layer.x, layer.y, {"w": layer.weights, "b": layer.bias})


def _product(layer: Layer) -> Call:
    return partial(np.matmul, layer.x, layer.weights, out=layer.y)


def _product_then_bias(layer: Layer) -> Call:
    x, weights, bias, y = layer.x, layer.weights, layer.bias, layer.y
    return lambda: np.add(np.matmul(x, weights, out=y), bias, out=y)


def _bias_then_product(layer: Layer) -> Call:
    """numpy's products only overwrite, so this calls the OpenBLAS of its wheel directly."""
    (path,) = Path(np.__file__).parents[1].glob("numpy.libs/libscipy_openblas*.so")
    m, n, k = layer.size
    layouts = ROW_MAJOR, NO_TRANSPOSE, TRANSPOSE if layer.transposed else NO_TRANSPOSE
    a, b = (pointer(layer.x), k), (pointer(layer.weights), layer.weight_stride)
    sgemm = Library(path)["scipy_cblas_sgemm64_"]
    add_product = partial(sgemm, *layouts, m, n, k, 1, *a, *b, 1, pointer(layer.y), n)

    def call() -> None:
        np.copyto(layer.y, layer.bias)
        add_product()

    return call
