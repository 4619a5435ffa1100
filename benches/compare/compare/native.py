"""ctypes bindings of lanekit and of the C driver."""

import ctypes
import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import (
    CDLL,
    CFUNCTYPE,
    POINTER,
    Structure,
    c_char_p,
    c_double,
    c_float,
    c_int,
    c_int32,
    c_int64,
    c_size_t,
    c_uint8,
    c_uint16,
    c_uint32,
    c_uint64,
    c_void_p,
)
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from compare.arrays import Array
from compare.checks import CheckError
from compare.workload import Contender, Role

SUBJECT = "lanekit"

ROOT = Path(__file__).parents[3]
"""The checkout."""

TARGET = Path(os.environ.get("CARGO_TARGET_DIR") or ROOT / "target")
RELEASE = TARGET / "release/liblanekit.so"


class LkTensor(Structure):
    """DLPack's `DLTensor`, with its two inner structs written out."""

    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class LkLinearOptions(Structure):
    """The options of `lk_linear_new`."""

    _fields_ = (
        ("struct_size", c_size_t),
        ("layout", c_int32),
        ("storage", c_int32),
        ("activation", c_int32),
        ("reserved", c_uint32),
        ("params", c_void_p),
    )


class LkAttentionOptions(Structure):
    """The options of `lk_attention`."""

    _fields_ = (("struct_size", c_size_t), ("causal", c_uint32), ("scale", c_float))


class LkWord2VecProgress(Structure):
    """How far a call of the word2vec trainer has come."""

    _fields_ = (
        ("words_done", c_uint64),
        ("words_total", c_uint64),
        ("seconds", c_double),
        ("loss", c_double),
        ("alpha", c_float),
        ("epoch", c_uint32),
        ("epoch_done", c_uint8),
    )


LkWord2VecProgressFn = CFUNCTYPE(c_int32, c_void_p, POINTER(LkWord2VecProgress))


class LkWord2VecOptions(Structure):
    """The options of `lk_word2vec_new`."""

    _fields_ = (
        ("struct_size", c_size_t),
        ("seed", c_uint64),
        ("sample", c_double),
        ("ns_exponent", c_double),
        ("alpha", c_float),
        ("min_alpha", c_float),
        ("vector_size", c_uint32),
        ("window", c_uint32),
        ("min_count", c_uint32),
        ("epochs", c_uint32),
        ("negative", c_uint32),
        ("hierarchical_softmax", c_uint8),
        ("skip_gram", c_uint8),
        ("cbow_mean", c_uint8),
        ("shrink_windows", c_uint8),
        ("progress", LkWord2VecProgressFn),
        ("progress_context", c_void_p),
        ("workers", c_uint32),
        ("share_negatives", c_uint8),
        ("reserved", c_uint8 * 3),
        ("min_n", c_uint32),
        ("max_n", c_uint32),
        ("bucket", c_uint64),
    )


class LkFfmOptions(Structure):
    """The options of `lk_ffm_new`."""

    _fields_ = (
        ("struct_size", c_size_t),
        ("seed", c_uint64),
        ("memory_limit", c_uint64),
        ("latent_dim", c_uint32),
        ("epochs", c_uint32),
        ("learning_rate", c_float),
        ("lambda_linear", c_float),
        ("lambda_latent", c_float),
        ("normalize", c_uint16),
        ("shuffle", c_uint16),
        ("workers", c_uint32),
        ("patience", c_uint32),
        ("buffer_size", c_uint64),
        ("objective", c_int32),
        ("metric", c_int32),
        ("validation_fraction", c_float),
        ("min_count", c_uint32),
    )


class LkFfmExamples(Structure):
    """Sparse examples."""

    _fields_ = (
        ("count", c_size_t),
        ("offsets", c_void_p),
        ("fields", c_void_p),
        ("features", c_void_p),
        ("values", c_void_p),
        ("labels", POINTER(c_float)),
        ("weights", c_void_p),
    )


_DEVICE_CPU = 1
_CODES = {"i": 0, "f": 2, "V": 4, "b": 6}
"""DLPack's code for each of numpy's kinds of type. That of bfloat16 is V."""
_Tensor = POINTER(LkTensor)
_Options = POINTER(LkLinearOptions)
_Scalar = POINTER(c_float)
_SHAPE = (c_size_t,) * 3
_MATRIX = (c_void_p, c_size_t)
_GEMM_ARGUMENTS = (*_SHAPE, _Scalar, *_MATRIX, *_MATRIX, _Scalar, *_MATRIX)
_GEMM = CFUNCTYPE(None, *_GEMM_ARGUMENTS)
_SLOPED = CFUNCTYPE(None, c_void_p, c_size_t, _Scalar, c_void_p)

_REPEATED: dict[str, list[Any]] = {
    "hpt_softmax": [_Tensor, _Tensor, c_int64],
    "hpt_log_softmax": [_Tensor, _Tensor, c_int64],
    "hpt_softmax_backward": [*[_Tensor] * 3, c_int64],
    "hpt_log_softmax_backward": [*[_Tensor] * 3, c_int64],
    "nts_Div": [*[_Tensor] * 3, c_float, c_int],
    "nts_DivDim": [*[_Tensor] * 3, c_int, c_float],
    "nts_DivBackward": [_Tensor] * 5,
    "nts_DivDimBackward": [*[_Tensor] * 5, c_int],
    "nts_Multiply": [*[_Tensor] * 3, c_float, c_int],
    "nts_Sum": [*[_Tensor] * 3, c_float],
    "nts_SumDim": [*[_Tensor] * 3, c_int, c_float],
    "lk_attention": [*[_Tensor] * 4, POINTER(LkAttentionOptions), _Tensor],
    "lk_rms_norm": [_Tensor, _Tensor, c_float, _Tensor],
    "lk_rotary": [*[_Tensor] * 3, c_int32, _Tensor],
    "lk_gated_activation": [_Tensor, _Tensor, c_int32, c_void_p, _Tensor],
    "lk_linear_forward": [c_void_p, c_size_t, *_MATRIX * 3],
}
"""The arguments of the entry points that return a status, and that the driver can repeat."""

_PROTOTYPES = {
    # lanekit
    "lk_version": CFUNCTYPE(c_char_p),
    "lk_isa": CFUNCTYPE(c_char_p),
    "lk_last_error": CFUNCTYPE(c_char_p),
    "lk_take_status": CFUNCTYPE(c_int32),
    "lk_get_num_threads": CFUNCTYPE(c_int32),
    "lk_set_num_threads": CFUNCTYPE(c_int32, c_int32),
    "lk_linear_options_init": CFUNCTYPE(c_int32, _Options, c_size_t),
    "lk_linear_new": CFUNCTYPE(
        c_int32, c_size_t, c_size_t, c_void_p, c_void_p, _Options, POINTER(c_void_p)
    ),
    "lk_linear_from_blocks": CFUNCTYPE(
        c_int32, c_size_t, c_size_t, c_void_p, c_size_t, c_void_p, _Options, POINTER(c_void_p)
    ),
    "lk_linear_bytes": CFUNCTYPE(c_size_t, c_void_p),
    "lk_linear_free": CFUNCTYPE(None, c_void_p),
    "lk_attention_options_init": CFUNCTYPE(c_int32, POINTER(LkAttentionOptions), c_size_t),
    "lk_ffm_options_init": CFUNCTYPE(c_int32, POINTER(LkFfmOptions), c_size_t),
    "lk_ffm_new": CFUNCTYPE(c_int32, POINTER(LkFfmOptions), POINTER(c_void_p)),
    "lk_ffm_fit_file": CFUNCTYPE(c_int32, c_void_p, c_char_p, c_char_p, c_void_p, c_void_p),
    "lk_ffm_predict": CFUNCTYPE(c_int32, c_void_p, POINTER(LkFfmExamples), c_void_p),
    "lk_ffm_save": CFUNCTYPE(c_int32, c_void_p, c_char_p),
    "lk_ffm_load": CFUNCTYPE(c_int32, c_char_p, POINTER(c_void_p)),
    "lk_ffm_predict_file": CFUNCTYPE(
        c_int32, c_void_p, c_char_p, c_char_p, c_void_p, c_void_p, c_void_p
    ),
    "lk_ffm_free": CFUNCTYPE(None, c_void_p),
    "lk_ffm_data_read": CFUNCTYPE(c_int32, c_char_p, POINTER(c_void_p), POINTER(LkFfmExamples)),
    "lk_ffm_data_free": CFUNCTYPE(None, c_void_p),
    "lk_word2vec_options_init": CFUNCTYPE(c_int32, POINTER(LkWord2VecOptions), c_size_t),
    "lk_word2vec_new": CFUNCTYPE(c_int32, POINTER(LkWord2VecOptions), c_char_p, POINTER(c_void_p)),
    "lk_word2vec_train": CFUNCTYPE(c_int32, c_void_p, c_char_p),
    "lk_word2vec_word_count": CFUNCTYPE(c_size_t, c_void_p),
    "lk_word2vec_vectors": CFUNCTYPE(POINTER(c_float), c_void_p),
    "lk_word2vec_text_vector": CFUNCTYPE(c_int32, c_void_p, c_char_p, c_void_p),
    "lk_word2vec_save": CFUNCTYPE(c_int32, c_void_p, c_char_p, c_int32),
    "lk_word2vec_free": CFUNCTYPE(None, c_void_p),
    "SimdCpuDesc": CFUNCTYPE(c_char_p, c_int),
    "SimdRelease": CFUNCTYPE(None, c_void_p),
    "SimdSynetInnerProduct32fInit": CFUNCTYPE(c_void_p, c_size_t, c_size_t, c_size_t, c_int, c_int),
    "SimdSynetInnerProduct32fSetParams": CFUNCTYPE(None, *[c_void_p] * 5),
    "SimdSynetInnerProduct32fForward": CFUNCTYPE(None, *[c_void_p] * 3),
    "SimdSynetInnerProduct16bInit": CFUNCTYPE(c_void_p, *_SHAPE, *[c_int] * 6),
    "SimdSynetInnerProduct16bSetParams": CFUNCTYPE(None, *[c_void_p] * 3),
    "SimdSynetInnerProduct16bForward": CFUNCTYPE(None, *[c_void_p] * 5),
    "SimdSynetInnerProduct8i": CFUNCTYPE(None, *_SHAPE, *[c_void_p] * 3, c_int),
    "SimdGemm32fNN": _GEMM,
    "SimdGemm32fNT": _GEMM,
    "SimdSynetGelu32f": CFUNCTYPE(None, c_void_p, c_size_t, c_void_p),
    "SimdSynetSigmoid32f": _SLOPED,
    "SimdSynetTanh32f": _SLOPED,
    "SimdSynetNormalizeLayerForwardV2": CFUNCTYPE(
        None, c_void_p, *_SHAPE, c_void_p, c_void_p, _Scalar, c_int, c_void_p, c_void_p
    ),
    **{symbol: CFUNCTYPE(c_int32, *types) for symbol, types in _REPEATED.items()},
    # The driver
    "fma_loop": CFUNCTYPE(c_double, c_size_t),
    "blas_layer": CFUNCTYPE(None, c_void_p),
    "forward_layers": CFUNCTYPE(None, c_void_p, c_void_p, *[c_size_t] * 3),
    "ping_pong": CFUNCTYPE(c_double, c_void_p),
    "plain_read": CFUNCTYPE(c_uint64, c_void_p, c_int, c_void_p, c_size_t, c_size_t),
    "streamed_read": CFUNCTYPE(c_uint64, c_void_p, *[c_size_t] * 3),
    "ffm_steps": CFUNCTYPE(None, c_void_p, c_void_p, c_void_p, c_size_t, c_size_t),
    "repeat": CFUNCTYPE(None, c_void_p, c_void_p, c_size_t),
    **{
        f"repeat_{symbol}": CFUNCTYPE(None, c_void_p, c_size_t, *types)
        for symbol, types in _REPEATED.items()
    },
    "repeat_SimdSynetSoftmax32f": CFUNCTYPE(
        None, c_void_p, c_size_t, c_void_p, *[c_size_t] * 3, c_void_p
    ),
    "repeat_SimdGemm32fNN": CFUNCTYPE(None, c_void_p, c_size_t, *_GEMM_ARGUMENTS),
    "repeat_blas_layer": CFUNCTYPE(None, c_void_p, c_size_t),
    "repeat_memcpy": CFUNCTYPE(None, c_size_t, c_void_p, c_void_p, c_size_t),
    "skip_gram_steps": CFUNCTYPE(None, c_void_p, c_void_p, c_size_t, c_size_t),
    "cbow_steps": CFUNCTYPE(None, c_void_p, c_void_p, c_size_t, c_size_t),
}


def pointer(array: NDArray[np.generic]) -> c_void_p:
    """The address of an array, which the caller keeps alive."""
    return c_void_p(array.ctypes.data)


def tensor(array: Array) -> LkTensor:
    """Describes an array, which the caller keeps alive."""
    extents = c_int64 * array.ndim
    return LkTensor(
        data=pointer(array),
        device_type=_DEVICE_CPU,
        ndim=array.ndim,
        code=_CODES[array.dtype.kind],
        bits=8 * array.itemsize,
        lanes=1,
        shape=extents(*array.shape),
        strides=extents(*(stride // array.itemsize for stride in array.strides)),
    )


def capsule_address(capsule: object) -> c_void_p:
    """The pointer inside a Python capsule."""
    name_of = ctypes.PYFUNCTYPE(c_char_p, ctypes.py_object)
    pointer_of = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)
    name = name_of(("PyCapsule_GetName", ctypes.pythonapi))(capsule)
    return c_void_p(pointer_of(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, name))


class Library:
    """A shared library. Symbols bind on use, so it needs only those of the rows that run."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self._handle = CDLL(str(self.path))

    def __getitem__(self, symbol: str) -> Callable[..., Any]:
        return self.function(symbol, like=symbol)

    def function(self, symbol: str, like: str) -> Callable[..., Any]:
        """Binds a function with the prototype of the one named `like`."""
        try:
            return _PROTOTYPES[like]((symbol, self._handle))
        except AttributeError as error:
            raise OSError(f"{self.path} does not export {symbol}") from error

    def address(self, symbol: str) -> c_void_p:
        """The address of a function, for the driver to call."""
        return ctypes.cast(self._handle[symbol], c_void_p)


class Lanekit(Library):
    """The library under test."""

    def text(self, symbol: str, *arguments: object) -> str:
        """Calls a function that returns a C string."""
        text: bytes = self[symbol](*arguments)
        return text.decode()

    def call(self, symbol: str, *arguments: object) -> None:
        """Calls a function that returns a status, and must succeed."""
        if self[symbol](*arguments):
            raise CheckError(f"{symbol} failed{self.refusal()}")

    @contextmanager
    def on_threads(self, threads: int) -> Iterator[None]:
        """Sets the thread count for a while."""
        before = self["lk_get_num_threads"]()
        self.call("lk_set_num_threads", threads)
        try:
            yield
        finally:
            self.call("lk_set_num_threads", before)

    def compile(self, *sources: Path) -> CDLL:
        """Loads an example's code. The loader binds it to this library, by its SONAME."""
        flags = ["-std=c99", "-O2", "-shared", "-fPIC", f"-I{ROOT / 'include'}"]
        with TemporaryDirectory() as folder:
            path = Path(folder, "example.so")
            subprocess.run(["cc", *flags, *sources, self.path, "-lm", "-o", path], check=True)
            return CDLL(str(path))

    def refusal(self) -> str:
        """A remark on the latest refusal, to end an error message with. Empty if there is none."""
        message = self.text("lk_last_error")
        status = self["lk_take_status"]()
        return f" (status {status}: {message})" if status else ""


@dataclass(frozen=True)
class Libraries:
    """The native code that a group may need."""

    lanekit: Lanekit
    driver: Library
    cpumath: Path
    """Microsoft's library. It is for x86-64 alone, so only the rows that need it load it."""

    @classmethod
    def load(cls, lanekit: Path, cpumath: Path) -> Self:
        """Loads lanekit, and compiles and loads the driver."""
        sources = sorted(Path(__file__).parent.glob("*.c"))
        flags = ["-O2", "-march=native", "-ffp-contract=fast", "-pthread", "-shared", "-fPIC"]
        with TemporaryDirectory() as folder:
            driver = Path(folder, "driver.so")
            subprocess.run(["cc", *flags, *sources, "-o", driver, "-lm"], check=True)
            return cls(Lanekit(lanekit), Library(driver), cpumath)

    def subject(self, symbol: str, *arguments: object) -> Contender:
        """One call of lanekit.

        Its overhead passes the same arguments to an empty function, so lanekit's own validation
        and dispatch count against it.
        """
        return Contender(
            SUBJECT,
            Role.SUBJECT,
            call=partial(self.lanekit[symbol], *arguments),
            overhead=partial(self.driver.function("do_nothing", like=symbol), *arguments),
        )
