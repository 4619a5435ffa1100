import os
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, Literal, Protocol, Self, SupportsIndex, TypeAlias, TypeVar, final, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lanekit.ffm._examples import Examples
from lanekit.gensim._models.calls import Kernel, Reading
from lanekit.gensim._models.paths import Paths
from lanekit.gensim._models.trainers import Tables
from lanekit.gensim._readers import Source
from lanekit.gensim._vocab.scan import Rules

__all__ = [
    "VERSION",
    "DamagedGzip",
    "Ffm",
    "Inferrer",
    "Job",
    "Linear",
    "NgramRows",
    "Scorer",
    "TextJob",
    "TextReader",
    "Trainer",
    "Workers",
    "add",
    "are_strings",
    "attention",
    "count_ngrams",
    "cumulative_table",
    "divide",
    "divide_backward",
    "factorize_strings",
    "fill_uniform",
    "format_vectors",
    "gated_activation",
    "get_num_threads",
    "isa",
    "log_softmax",
    "log_softmax_backward",
    "multiply",
    "nearest_batch",
    "ngram_rows",
    "ngram_rows_of_each",
    "number_keys",
    "parse_binary_vectors",
    "parse_text_vectors",
    "rms_norm",
    "rotary",
    "rotary_tables",
    "scan_objects",
    "scan_text",
    "set_huffman_paths",
    "set_num_threads",
    "softmax",
    "softmax_backward",
    "subsampling",
    "subtract",
    "subword_means",
    "trim_heap",
]

class _DLPack(Protocol):
    def __dlpack__(self) -> Any: ...

_Input: TypeAlias = _DLPack | ArrayLike
_Axis: TypeAlias = SupportsIndex | tuple[SupportsIndex, ...] | None
_Out = TypeVar("_Out", bound=_DLPack)
# A PyTorch tensor if an input is one, and else a numpy array.
_New: TypeAlias = Any
_Storage: TypeAlias = Literal["float32", "bfloat16", "float16", "q8_0", "q4_0"]
_RotaryLayout: TypeAlias = Literal["halves", "interleaved"]
_Function: TypeAlias = Literal[
    "identity",
    "relu",
    "leaky_relu",
    "clamp",
    "elu",
    "hard_swish",
    "mish",
    "hard_sigmoid",
    "swish",
    "gelu",
    "sigmoid",
    "tanh",
    "softplus",
]
_Activation: TypeAlias = _Function | Literal["prelu"]

VERSION: str

def isa() -> str: ...
def get_num_threads() -> int: ...
def set_num_threads(threads: int) -> None: ...
@overload
def softmax(x: _Input, axis: _Axis = -1, *, out: None = None) -> _New: ...
@overload
def softmax(x: _Input, axis: _Axis = -1, *, out: _Out | tuple[_Out]) -> _Out: ...
@overload
def softmax_backward(y: _Input, dy: _Input, axis: _Axis = -1, *, out: None = None) -> _New: ...
@overload
def softmax_backward(
    y: _Input, dy: _Input, axis: _Axis = -1, *, out: _Out | tuple[_Out]
) -> _Out: ...
@overload
def log_softmax(x: _Input, axis: _Axis = -1, *, out: None = None) -> _New: ...
@overload
def log_softmax(x: _Input, axis: _Axis = -1, *, out: _Out | tuple[_Out]) -> _Out: ...
@overload
def log_softmax_backward(y: _Input, dy: _Input, axis: _Axis = -1, *, out: None = None) -> _New: ...
@overload
def log_softmax_backward(
    y: _Input, dy: _Input, axis: _Axis = -1, *, out: _Out | tuple[_Out]
) -> _Out: ...
@overload
def divide(a: _Input, b: _Input, out: None = None, *, out_scale: float = 0.0) -> _New: ...
@overload
def divide(a: _Input, b: _Input, out: _Out | tuple[_Out], *, out_scale: float = 0.0) -> _Out: ...
@overload
def multiply(a: _Input, b: _Input, out: None = None, *, out_scale: float = 0.0) -> _New: ...
@overload
def multiply(a: _Input, b: _Input, out: _Out | tuple[_Out], *, out_scale: float = 0.0) -> _Out: ...
@overload
def add(a: _Input, b: _Input, out: None = None, *, b_scale: float = 1.0) -> _New: ...
@overload
def add(a: _Input, b: _Input, out: _Out | tuple[_Out], *, b_scale: float = 1.0) -> _Out: ...
@overload
def subtract(a: _Input, b: _Input, out: None = None, *, b_scale: float = 1.0) -> _New: ...
@overload
def subtract(a: _Input, b: _Input, out: _Out | tuple[_Out], *, b_scale: float = 1.0) -> _Out: ...
def divide_backward(
    a: _Input,
    b: _Input,
    dc: _Input,
    *,
    out: tuple[_DLPack | None, _DLPack | None] | None = None,
    accumulate: bool = False,
    needs_grad: tuple[bool, bool] = (True, True),
) -> tuple[_New, _New]: ...
@overload
def attention(
    q: _Input,
    k: _Input,
    v: _Input,
    *,
    causal: bool = False,
    scale: float | None = None,
    mask: _Input | None = None,
    out: None = None,
) -> _New: ...
@overload
def attention(
    q: _Input,
    k: _Input,
    v: _Input,
    *,
    causal: bool = False,
    scale: float | None = None,
    mask: _Input | None = None,
    out: _Out | tuple[_Out],
) -> _Out: ...
@overload
def rms_norm(
    x: _Input, weight: _Input | None = None, *, epsilon: float = 1e-5, out: None = None
) -> _New: ...
@overload
def rms_norm(
    x: _Input, weight: _Input | None = None, *, epsilon: float = 1e-5, out: _Out | tuple[_Out]
) -> _Out: ...
@overload
def rotary(
    x: _Input, cos: _Input, sin: _Input, *, layout: _RotaryLayout = "halves", out: None = None
) -> _New: ...
@overload
def rotary(
    x: _Input,
    cos: _Input,
    sin: _Input,
    *,
    layout: _RotaryLayout = "halves",
    out: _Out | tuple[_Out],
) -> _Out: ...
def rotary_tables(
    positions: SupportsIndex,
    pairs: SupportsIndex,
    *,
    base: float = 10000.0,
    start: SupportsIndex = 0,
) -> tuple[NDArray[np.float32], NDArray[np.float32]]: ...
@overload
def gated_activation(
    gate: _Input,
    up: _Input,
    *,
    activation: _Function | None = "swish",
    params: _Input | None = None,
    out: None = None,
) -> _New: ...
@overload
def gated_activation(
    gate: _Input,
    up: _Input,
    *,
    activation: _Function | None = "swish",
    params: _Input | None = None,
    out: _Out | tuple[_Out],
) -> _Out: ...

@final
class Linear:
    def __new__(
        cls,
        weight: _Input,
        bias: _Input | None = None,
        *,
        activation: _Activation | None = None,
        params: _Input | None = None,
        layout: Literal["outputs_by_inputs", "inputs_by_outputs"] = "outputs_by_inputs",
        storage: _Storage = "float32",
    ) -> Self: ...
    @staticmethod
    def from_blocks(
        blocks: _Input,
        bias: _Input | None = None,
        *,
        storage: _Storage,
        inputs: SupportsIndex | None = None,
        activation: _Activation | None = None,
        params: _Input | None = None,
    ) -> Linear: ...
    def to_blocks(self) -> NDArray[np.uint8]: ...
    @overload
    def __call__(
        self,
        x: _Input,
        *,
        axis: SupportsIndex = -1,
        residual: _Input | None = None,
        out: None = None,
    ) -> _New: ...
    @overload
    def __call__(
        self,
        x: _Input,
        *,
        axis: SupportsIndex = -1,
        residual: _Input | None = None,
        out: _Out | tuple[_Out],
    ) -> _Out: ...
    @property
    def inputs(self) -> int: ...
    @property
    def outputs(self) -> int: ...
    @property
    def storage(self) -> _Storage: ...
    @property
    def nbytes(self) -> int: ...
    def __reduce__(self) -> tuple[Callable[..., Self], tuple[Any, ...]]: ...

class DamagedGzip(OSError): ...  # noqa: N818

@final
class TextJob:
    @property
    def first_line(self) -> int: ...
    @property
    def words(self) -> int: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Any]: ...

@final
class TextReader:
    def __new__(cls, source: Source) -> Self: ...
    def next_job(self, batch_words: int) -> TextJob | None: ...

_Counted: TypeAlias = tuple[Sequence[Any], NDArray[np.int64]]

def scan_objects(
    corpus: Iterable[Any], tagged: bool, rules: Rules
) -> tuple[_Counted, tuple[int, int], dict[str, Any]]: ...
def scan_text(source: Source, rules: Rules) -> tuple[_Counted, tuple[int, int]]: ...
def are_strings(keys: list[Any]) -> bool: ...
def number_keys(
    keys: Sequence[Any], places: NDArray[np.int64], tags: list[Any]
) -> tuple[list[Any], dict[Any, int]]: ...
def trim_heap() -> None: ...
def subsampling(
    counts: NDArray[np.uint64], sample: float
) -> tuple[NDArray[np.uint32], int, float]: ...
def cumulative_table(counts: NDArray[np.uint64], exponent: float) -> NDArray[np.uint32]: ...
def set_huffman_paths(
    counts: NDArray[np.uint64], rows: NDArray[np.int64], codes: Any, points: Any
) -> int: ...
def fill_uniform(values: NDArray[np.float32], state: int, increment: int, size: float) -> None: ...
def ngram_rows(word: str, settings: tuple[int, int, int]) -> list[int]: ...
def ngram_rows_of_each(
    words: list[str], settings: tuple[int, int, int]
) -> list[NDArray[np.uint32]]: ...
def count_ngrams(words: list[str], settings: tuple[int, int, int]) -> int: ...
def subword_means(
    own: NDArray[np.float32],
    ngrams: NDArray[np.float32],
    offsets: NDArray[np.uintp],
    rows: NDArray[np.uint32],
    means: NDArray[np.float32],
) -> None: ...
def nearest_batch(
    vectors: NDArray[Any], inverse_norms: NDArray[Any], queries: NDArray[Any], answers: NDArray[Any]
) -> list[int]: ...
def parse_text_vectors(
    block: bytes, start: int, size: int, most: int
) -> tuple[list[bytes], bytes, int]: ...
def parse_binary_vectors(block: bytes, size: int, most: int) -> tuple[list[bytes], bytes, int]: ...
def format_vectors(vectors: NDArray[Any]) -> list[bytes | None]: ...

@final
class Job:
    @property
    def sentences(self) -> int: ...
    @property
    def words(self) -> int: ...
    @property
    def kept(self) -> int: ...

@final
class Trainer:
    def __new__(cls, model: Any, tables: Tables, share_negatives: bool) -> Self: ...
    @property
    def workers(self) -> int: ...
    def follows_gensim(self, skip_gram: bool) -> bool: ...
    def draw_seed(self) -> int: ...
    def stretch_words(self, kernel: Kernel, epoch_words: int) -> int: ...
    def subsample(
        self, sentences: Iterable[Iterable[Hashable]], alpha: float, seed: int, number: int
    ) -> Job: ...

@final
class NgramRows:
    def __new__(cls, buckets_word: Iterable[ArrayLike]) -> Self: ...

@final
class Inferrer:
    def __new__(
        cls, owner: Any, tables: Tables, epochs: int, alpha: float, min_alpha: float
    ) -> Self: ...
    def infer(self, owner: Any, words: Iterable[Hashable], seed: int) -> NDArray[np.float32]: ...
    def infer_all(self, documents: list[list[Hashable]], seed: int) -> NDArray[np.float32]: ...

@final
class Scorer:
    def __new__(cls, model: Any, paths: Paths) -> Self: ...
    def score(self, skip_gram: bool, sentence: Iterable[Hashable]) -> float: ...

@final
class Workers:
    def __new__(cls) -> Self: ...
    def train_batch(
        self,
        trainer: Trainer,
        kernel: Kernel,
        sentences: Iterable[Iterable[Hashable]],
        alpha: float,
    ) -> tuple[int, float]: ...
    def train_jobs(
        self, trainer: Trainer, kernel: Kernel, jobs: list[Job], epoch_words: int
    ) -> float: ...
    def train_file(
        self, trainer: Trainer, kernel: Kernel, reading: Reading
    ) -> tuple[tuple[int, int, int], float]: ...
    def stop(self) -> None: ...
    def close(self) -> None: ...

_Path: TypeAlias = str | os.PathLike[str]
_FfmInput: TypeAlias = tuple[Examples, NDArray[np.float32], NDArray[np.float32] | None] | _Path

@final
class Ffm:
    def __new__(cls, settings: dict[str, Any]) -> Self: ...
    @staticmethod
    def load(path: _Path) -> Ffm: ...
    def save(self, path: _Path, with_sums: bool, attachment: bytes) -> None: ...
    @staticmethod
    def from_bytes(bytes: bytes) -> Ffm: ...
    def to_bytes(self, attachment: bytes) -> bytes: ...
    @property
    def attachment(self) -> bytes: ...
    @property
    def settings(self) -> dict[str, Any]: ...
    @property
    def epoch_count(self) -> int: ...
    @property
    def has_sums(self) -> bool: ...
    def has_features(self, features: Sequence[int]) -> list[bool]: ...
    def train(
        self,
        settings: dict[str, Any],
        inputs: tuple[_FfmInput, _FfmInput | None],
        more_epochs: int | None,
        label_origin: float,
        listener: Callable[..., None] | None,
    ) -> None: ...
    def respond(self, rows: Examples | _Path, workers: int) -> NDArray[np.float32]: ...
    def predictions(self, responses: NDArray[np.float32]) -> NDArray[np.float64]: ...
    def score(self, responses: NDArray[np.float32], labels: NDArray[np.float64]) -> list[float]: ...
    def predict_file(
        self, paths: tuple[_Path, _Path], workers: int, listener: Callable[..., None] | None
    ) -> list[float]: ...
    def write_predictions(self, responses: NDArray[np.float32], output: _Path) -> None: ...

def factorize_strings(
    column: NDArray[np.object_], missing: object
) -> tuple[NDArray[np.intp], list[str]] | None: ...
