"""Single word2vec steps with negative sampling, against gensim's kernels."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from ctypes import Structure, byref, c_int, c_ulonglong, c_void_p
from dataclasses import dataclass
from functools import partial

import numpy as np
from gensim.models import word2vec_inner
from numpy.typing import NDArray

from compare import arrays
from compare.arrays import Doubles, Floats
from compare.checks import CheckError, check_training
from compare.native import Libraries, capsule_address, pointer
from compare.training import Steps, trainers
from compare.workload import Contender, Group, Row, each

Words = NDArray[np.uint32]

NEGATIVES, ALPHA = 5, 0.025
"""As in the driver."""

WORDS = 70_000
STREAM_STEPS = 1 << 20
CHUNK_STEPS = 2000
FIRST_RANDOM = 1

TOLERANCE = 1e-3
"""A dot product at the edge of a slot of the sigmoid table may fall on either side."""

SIGMOID_RANGE = 6
LEAST_SHARE_IN_RANGE = 0.99


@dataclass(frozen=True)
class Mode:
    """A kernel, the driver's loop for it, and the number of context words in a step."""

    name: str
    kernel: str
    loop: str
    contexts: int


SKIP_GRAM = Mode("Skip-gram", "w2v_fast_sentence_sg_neg", "skip_gram_steps", 1)
# gensim's default window reaches 1 to 5 words to either side: 6 contexts on average.
CBOW = Mode("CBOW", "w2v_fast_sentence_cbow_neg", "cbow_steps", 6)

FLOORS = {(SKIP_GRAM, 100): 3.4, (SKIP_GRAM, 300): 2.45, (CBOW, 100): 2.55, (CBOW, 300): 2.0}


class Job(Structure):
    """`Word2vecJob` of the driver."""

    _fields_ = (
        ("words", c_int),
        ("size", c_int),
        ("contexts", c_int),
        ("tokens", c_void_p),
        ("cum_table", c_void_p),
        ("syn0", c_void_p),
        ("syn1neg", c_void_p),
        ("work", c_void_p),
        ("neu1", c_void_p),
        ("next_random", c_ulonglong),
    )


def group(libraries: Libraries) -> Group:
    floors = {
        Row(f"{mode.name}, size {size}", partial(prepare, libraries, mode, size)): floor
        for (mode, size), floor in FLOORS.items()
    }
    return Group("Single steps with five negatives", list(floors), each("Step", floors))


@contextmanager
def prepare(libraries: Libraries, mode: Mode, size: int) -> Iterator[list[Contender]]:
    rng = arrays.generator()
    zipf = 1 / np.arange(1, WORDS + 1)
    tokens = rng.choice(WORDS, STREAM_STEPS + mode.contexts, p=zipf / zipf.sum()).astype(np.uint32)
    noise = np.cumsum(zipf**0.75)
    cum_table = np.rint(noise / noise[-1] * (2**31 - 1)).astype(np.uint32)
    syn0, syn1neg = (arrays.uniform(rng, (WORDS, size), -0.2, 0.2) for _ in range(2))
    work, neu1 = np.zeros((2, size), np.float32)
    buffers = map(pointer, (tokens, cum_table, syn0, syn1neg, work, neu1))
    job = Job(WORDS, size, mode.contexts, *buffers)

    loop = partial(libraries.driver[mode.loop], byref(job))
    subject = partial(loop, libraries.lanekit.address(mode.kernel))
    peer = partial(loop, capsule_address(word2vec_inner.__pyx_capi__[mode.kernel]))

    final_states = set()

    def first_chunk(steps: Steps) -> None:
        job.next_random = FIRST_RANDOM
        steps(0, CHUNK_STEPS)
        final_states.add(job.next_random)

    contenders = trainers(subject, "gensim", peer, STREAM_STEPS, CHUNK_STEPS)
    first_chunks = (partial(first_chunk, side) for side in (subject, peer))
    state = {"syn0": syn0, "syn1neg": syn1neg}
    model = partial(train_in_float64, *first_steps(mode, tokens), cum_table)
    check_training(zip(contenders, first_chunks, strict=True), state, model, TOLERANCE)
    if len(final_states) > 1:
        raise CheckError("lanekit and gensim end in different random states")

    yield contenders
    check_still_learning(*first_steps(mode, tokens), cum_table, syn0, syn1neg)


def first_steps(mode: Mode, tokens: Words) -> tuple[Words, Words]:
    """The word that each step of the first chunk predicts, and its contexts."""
    windows = np.lib.stride_tricks.sliding_window_view(tokens, mode.contexts + 1)[:CHUNK_STEPS]
    middle = mode.contexts // 2
    return windows[:, middle], np.delete(windows, middle, axis=1)


def train_in_float64(
    words: Words, contexts: Words, cum_table: Words, state: Mapping[str, Doubles]
) -> None:
    """The driver's steps. gensim's random stream and its stepped sigmoid are part of them."""
    syn0, syn1neg, random = state["syn0"], state["syn1neg"], FIRST_RANDOM
    for word, around in zip(words, contexts, strict=True):
        targets = [(word, 1)]
        for _ in range(NEGATIVES):
            drawn = cum_table.searchsorted(np.uint32((random >> 16) % int(cum_table[-1])))
            random = (25214903917 * random + 11) % 2**48
            if drawn != word:
                targets.append((drawn, 0))
        hidden, error = syn0[around].mean(axis=0), np.zeros(syn0.shape[1])
        for row, label in targets:
            if abs(product := hidden @ syn1neg[row]) < SIGMOID_RANGE:
                slot = math.floor(83 * (product + SIGMOID_RANGE))
                step = ALPHA * (label - 1 / (1 + math.exp(SIGMOID_RANGE * (1 - slot / 500))))
                error += step * syn1neg[row]
                syn1neg[row] += step * hidden
        np.add.at(syn0, around, error)


def check_still_learning(
    words: Words, contexts: Words, cum_table: Words, syn0: Floats, syn1neg: Floats
) -> None:
    """Checks that training has not saturated: a target outside the sigmoid's range is skipped."""
    inputs = syn0[contexts].mean(axis=1)
    negatives = cum_table.searchsorted(arrays.generator().integers(cum_table[-1], size=CHUNK_STEPS))
    dots = np.vecdot(inputs, syn1neg[np.stack([words, negatives])])
    share = np.mean(np.abs(dots) < SIGMOID_RANGE)
    if share < LEAST_SHARE_IN_RANGE:
        raise CheckError(f"only {share:.1%} of the dot products are in the sigmoid's range")
