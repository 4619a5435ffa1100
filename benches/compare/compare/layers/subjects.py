"""lanekit's ways to compute a layer. Each yields a contender whose result it has checked."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from ctypes import Structure, c_float, c_void_p, sizeof
from dataclasses import replace

from compare.checks import CheckError
from compare.layers.layer import Layer
from compare.native import Libraries, LkLinearOptions, pointer
from compare.workload import Contender, Role

Subject = Callable[[Libraries, Layer], AbstractContextManager[Contender]]

IDENTITY, GELU = 0, 10
TENSOR_32F = 0
OUTPUTS_BY_INPUTS, INPUTS_BY_OUTPUTS = 0, 1
STORE_F32, STORE_BF16, STORE_Q8_0, STORE_Q4_0 = 0, 1, 3, 4


class LayerCall(Structure):
    """Mirrors `LayerCall` in driver.c."""

    _fields_ = (("layer", c_void_p), ("x", c_void_p), ("y", c_void_p))


@contextmanager
def inner_product(libraries: Libraries, layer: Layer) -> Iterator[Contender]:
    """Simd's f32 inner product, with packed weights."""
    m, n, k = layer.size
    x, weights, bias, y = map(pointer, (layer.x, layer.weights, layer.bias, layer.y))
    arguments = m, k, n, layer.transposed, _activation(layer)
    with _simd_context(libraries, "SimdSynetInnerProduct32fInit", *arguments) as context:
        libraries.lanekit["SimdSynetInnerProduct32fSetParams"](context, weights, None, bias, None)
        subject = libraries.subject("SimdSynetInnerProduct32fForward", context, x, y)
        layer.check([subject])
        yield subject


@contextmanager
def inner_product_16b(libraries: Libraries, layer: Layer) -> Iterator[Contender]:
    """Simd's bf16 inner product between f32 arrays. It rounds the input as well as the weights."""
    x, weights, bias, y = map(pointer, (layer.x, layer.weights, layer.bias, layer.y))
    constant_weights = has_bias = True
    arguments = *layer.size, *[TENSOR_32F] * 3, layer.transposed, constant_weights, has_bias
    with _simd_context(libraries, "SimdSynetInnerProduct16bInit", *arguments) as context:
        libraries.lanekit["SimdSynetInnerProduct16bSetParams"](context, weights, bias)
        subject = libraries.subject("SimdSynetInnerProduct16bForward", context, x, None, None, y)
        layer.with_bf16_weights().with_bf16_input().check([subject])
        yield subject


@contextmanager
def linear(libraries: Libraries, layer: Layer) -> Iterator[Contender]:
    """`lk_linear` with f32 weights."""
    with _linear(libraries, layer, STORE_F32) as subject:
        layer.check([subject])
        yield subject


@contextmanager
def linear_bf16(libraries: Libraries, layer: Layer) -> Iterator[Contender]:
    """`lk_linear` with bf16 weights. The input stays f32."""
    with _linear(libraries, layer, STORE_BF16) as subject:
        layer.with_bf16_weights().check([subject])
        yield subject


@contextmanager
def gemm(libraries: Libraries, layer: Layer) -> Iterator[Contender]:
    """The general product, NN or NT as the weights are stored. It adds no bias."""
    m, n, k = layer.size
    symbol = "SimdGemm32fNT" if layer.transposed else "SimdGemm32fNN"
    a, b = (pointer(layer.x), k), (pointer(layer.weights), layer.weight_stride)
    alpha, beta = c_float(1), c_float(0)
    subject = libraries.subject(symbol, m, n, k, alpha, *a, *b, beta, pointer(layer.y), n)
    layer.without_bias().check([subject])
    yield subject


@contextmanager
def f32_baseline(libraries: Libraries, layer: Layer) -> Iterator[Contender]:
    """The f32 inner product, as the peer of lanekit's narrower types."""
    with inner_product(libraries, layer) as subject:
        yield replace(subject, name="f32", role=Role.PEER)


def _activation(layer: Layer) -> int:
    return GELU if layer.gelu else IDENTITY


@contextmanager
def _simd_context(libraries: Libraries, init: str, *arguments: object) -> Iterator[c_void_p]:
    context = c_void_p(libraries.lanekit[init](*arguments))
    if not context:
        raise CheckError(f"{init} returned NULL")
    try:
        yield context
    finally:
        libraries.lanekit["SimdRelease"](context)


@contextmanager
def _linear(libraries: Libraries, layer: Layer, storage: int) -> Iterator[Contender]:
    lanekit = libraries.lanekit
    m, n, k = layer.size
    x, weights, bias, y = map(pointer, (layer.x, layer.weights, layer.bias, layer.y))

    options = LkLinearOptions()
    if lanekit["lk_linear_options_init"](options, sizeof(options)):
        raise CheckError("lk_linear_options_init failed")
    options.layout = OUTPUTS_BY_INPUTS if layer.transposed else INPUTS_BY_OUTPUTS
    options.storage = storage
    options.activation = _activation(layer)

    handle = c_void_p()
    if lanekit["lk_linear_new"](k, n, weights, bias, options, handle):
        raise CheckError("lk_linear_new failed")
    try:
        yield libraries.subject("lk_linear_forward", handle, m, x, k, None, 0, y, n)
    finally:
        lanekit["lk_linear_free"](handle)
