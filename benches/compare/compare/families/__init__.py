"""One module per table of the report. Each has a function `family` that lists its rows."""

from collections.abc import Callable

from compare.families import (
    activations,
    bf16,
    dense,
    division,
    ffm,
    fused,
    gemm,
    int8,
    minilm,
    narrow,
    softmax,
    threads,
    word2vec,
)
from compare.native import Libraries
from compare.workload import Family

FAMILIES: dict[str, Callable[[Libraries], Family]] = {
    "dense": dense.family,
    "narrow": narrow.family,
    "fused": fused.family,
    "gemm": gemm.family,
    "bf16": bf16.family,
    "int8": int8.family,
    "activations": activations.family,
    "threads": threads.family,
    "minilm": minilm.family,
    "softmax": softmax.family,
    "division": division.family,
    "ffm": ffm.family,
    "word2vec": word2vec.family,
}
