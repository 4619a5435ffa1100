"""The tables of the report. For each, a function of one of these modules lists its rows."""

from collections.abc import Callable

from compare.families import (
    activations,
    bf16,
    dense,
    division,
    ffm,
    ffm_fit,
    fused,
    gemm,
    int8,
    matvec,
    minilm,
    narrow,
    softmax,
    sparse,
    threads,
    vectors,
    word2vec,
    word2vec_memory,
    word2vec_training,
    word2vec_workers,
)
from compare.native import Libraries
from compare.workload import Family, Survey

FAMILIES: dict[str, Callable[[Libraries], Family | Survey]] = {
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
    "vectors": vectors.family,
    "vectors-rest": vectors.rest_family,
    "sparse": sparse.family,
    "matvec": matvec.family,
    "ffm": ffm.family,
    "ffm-fit": ffm_fit.family,
    "word2vec": word2vec.family,
    "word2vec-small": word2vec_training.small_family,
    "word2vec-training": word2vec_training.family,
    "word2vec-workers": word2vec_workers.family,
    "word2vec-memory": word2vec_memory.family,
}
