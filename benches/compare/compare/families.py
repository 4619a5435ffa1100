"""The families and the library itself, each with its groups of rows by name."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from compare.groups import (
    activations,
    attention,
    bf16,
    dense,
    divergence,
    division,
    fasttext,
    ffm,
    ffm_fit,
    ffm_jobs,
    fused,
    gemm,
    generation,
    gensim_jobs,
    gensim_vocabulary,
    halves,
    int8,
    loading,
    matvec,
    minilm,
    narrow,
    quantised,
    scratch,
    short_calls,
    softmax,
    sparse,
    tensors_rest,
    threads,
    vectors,
    word2vec,
    word2vec_memory,
    word2vec_training,
    word2vec_vectors,
    workers,
)
from compare.native import Libraries
from compare.workload import AnyGroup


class Family(NamedTuple):
    """The groups of one kind of work."""

    title: str
    groups: Mapping[str, Callable[[Libraries], AnyGroup]]


FAMILIES = {
    "dense": Family(
        "Dense layers",
        {
            "inner-product": dense.group,
            "narrow": narrow.group,
            "fused": fused.group,
            "gemm": gemm.group,
            "activations": activations.group,
            "minilm": minilm.group,
            "bf16": bf16.group,
            "int8": int8.group,
            "inner-product-threads": threads.inner_product_group,
            "decoder": workers.decoder_group,
            "decoder-crowded": workers.decoder_crowded_group,
        },
    ),
    "language": Family(
        "Language models",
        {
            "generation": generation.group,
            "generation-divergence": divergence.group,
            "quantised": quantised.group,
            "quantised-bytes": quantised.bytes_group,
            "attention": attention.group,
        },
    ),
    "softmax": Family(
        "Softmax",
        {
            "softmax": softmax.group,
            "log-softmax": softmax.log_group,
            "softmax-gradient": softmax.gradient_group,
            "log-softmax-gradient": softmax.log_gradient_group,
            "softmax-f64": tensors_rest.softmax_group,
            "softmax-16": halves.softmax_group,
            "softmax-threads": threads.softmax_group,
        },
    ),
    "elementwise": Family(
        "Element-wise",
        {
            "division": division.group,
            "arithmetic": tensors_rest.arithmetic_group,
            "division-16": halves.division_group,
            "division-threads": threads.division_group,
        },
    ),
    "mlnet": Family(
        "ML.NET",
        {
            "ffm": ffm.group,
            "ffm-fit": ffm_fit.group,
            "ffm-workers": workers.ffm_group,
            "ffm-crowded": workers.ffm_crowded_group,
            "ffm-xlearn": ffm_jobs.xlearn_group,
            "ffm-frame": ffm_jobs.frame_group,
            "ffm-large": ffm_jobs.large_group,
            "vectors": vectors.group,
            "vectors-rest": vectors.rest_group,
            "sparse": sparse.group,
            "matvec": matvec.group,
        },
    ),
    "word2vec": Family(
        "word2vec",
        {
            "word2vec-steps": word2vec.group,
            "word2vec-small": word2vec_training.small_group,
            "word2vec-training": word2vec_training.group,
            "word2vec-workers": workers.word2vec_group,
            "word2vec-crowded": workers.word2vec_crowded_group,
            "word2vec-memory": word2vec_memory.group,
            "gensim-word2vec": gensim_jobs.word2vec_group,
            "gensim-fasttext": gensim_jobs.fasttext_group,
            "gensim-doc2vec": gensim_jobs.doc2vec_group,
            "gensim-inference": gensim_jobs.inference_group,
            "gensim-vocabulary": gensim_vocabulary.group,
            "fasttext-program": fasttext.group,
            "word2vec-vectors": word2vec_vectors.group,
        },
    ),
    "library": Family(
        "The library",
        {"loading": loading.group, "short-calls": short_calls.group, "scratch": scratch.group},
    ),
}

SLOW = (
    *("generation", "generation-divergence", "quantised", "attention"),
    *("decoder", "decoder-crowded", "ffm-workers", "ffm-crowded"),
    *("ffm-xlearn", "ffm-frame", "ffm-large"),
    *("word2vec-training", "word2vec-workers", "word2vec-crowded", "word2vec-memory"),
    *("gensim-word2vec", "gensim-fasttext", "gensim-doc2vec", "gensim-inference"),
    "gensim-vocabulary",
    "word2vec-vectors",
    "fasttext-program",
)
"""The groups that time whole jobs, large models or long texts. A quick run leaves them out."""
