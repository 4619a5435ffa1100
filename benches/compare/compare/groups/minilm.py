"""A sentence through all-MiniLM-L6-v2: the encoder of examples-c/embed against onnxruntime.

lanekit's time includes pooling the tokens' states into an embedding; onnxruntime's does not.
"""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import CDLL, c_bool, c_char_p, c_size_t, c_void_p, create_string_buffer
from dataclasses import replace
from functools import cache, partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from onnxruntime.transformers.optimizer import optimize_model

from compare import arrays, bert, onnx_peer
from compare.arrays import Floats
from compare.checks import CheckError, check_output
from compare.native import ROOT, SUBJECT, Lanekit, Libraries, pointer
from compare.workload import THREADS, Call, Contender, Group, Role, Row, Rule, Target

EXAMPLE = ROOT / "examples-c/embed"
ONNX_MODEL = "Xenova/all-MiniLM-L6-v2"

LENGTHS = 16, 128
WIDTH = 384

FAILURE_BYTES = 1024
"""The size of the example's `Failure`."""

BOUND = 1e-5
"""On each element of an embedding, whose length is 1. It implies a cosine above 0.9999999."""


def group(libraries: Libraries) -> Group:
    rows = [
        Row(f"{length} tokens, {name}", partial(prepare, libraries, length, threads))
        for threads, name in THREADS.items()
        for length in LENGTHS
    ]
    return Group("MiniLM, one sentence", rows, [Target("MiniLM", rows, Rule.EACH, 1.2)])


@contextmanager
def prepare(libraries: Libraries, length: int, threads: int) -> Iterator[list[Contender]]:
    first, *words, last = sample_tokens()
    ids = np.array([first, *islice(cycle(words), length - 2), last], np.uint32)
    states, embedding = arrays.zeros((1, length, WIDTH)), arrays.zeros((WIDTH,))

    def pool(peer: Call) -> None:
        states[...] = np.nan
        peer()
        embedding[...] = bert.pool(states[0].astype(np.float64))

    expected = bert.embed(ids)
    peers = []
    for peer in (bind_peer(model, threads, ids, states) for model in onnx_models()):
        pooled = Contender(onnx_peer.NAME, Role.PEER, partial(pool, peer))
        check_output([pooled], embedding, expected, BOUND)
        peers.append(replace(pooled, call=peer))

    encoder = compile_encoder(libraries.lanekit)
    failure = create_string_buffer(FAILURE_BYTES)
    with TemporaryDirectory() as folder:
        weights = Path(folder, "weights")
        run_prepare("weights", weights)
        handle = encoder.bert_load(bytes(weights), failure)
    if not handle:
        raise CheckError(failure.value.decode())
    try:
        embed = partial(
            encoder.bert_embed, handle, pointer(ids), length, pointer(embedding), failure
        )
        if not embed():
            raise CheckError(failure.value.decode())
        subject = Contender(SUBJECT, Role.SUBJECT, embed)
        with libraries.lanekit.on_threads(threads):
            check_output([subject], embedding, expected, BOUND)
            # Nothing is subtracted: a call from Python takes microseconds, and these milliseconds.
            yield [subject, *peers]
    finally:
        encoder.bert_free(handle)


def run_prepare(*arguments: str | Path) -> None:
    """Runs the example's script, which says itself what went wrong."""
    if subprocess.run([sys.executable, EXAMPLE / "prepare.py", *arguments], check=False).returncode:
        raise CheckError("the example's prepare.py failed")


@cache
def sample_tokens() -> list[int]:
    """The example's sentences as one, from [CLS] to [SEP]."""
    with TemporaryDirectory() as folder:
        text, tokens = Path(folder, "text"), Path(folder, "tokens")
        text.write_bytes(b" ".join((EXAMPLE / "sentences.txt").read_bytes().splitlines()))
        run_prepare("tokens", text, tokens)
        return [int(token) for token in tokens.read_bytes().partition(b"\t")[0].split()]


@cache
def compile_encoder(lanekit: Lanekit) -> CDLL:
    encoder = lanekit.compile(EXAMPLE / "bert.c", EXAMPLE.parent / "common/weights.c")
    encoder.bert_load.argtypes = c_char_p, c_void_p
    encoder.bert_load.restype = c_void_p
    encoder.bert_embed.argtypes = c_void_p, c_void_p, c_size_t, c_void_p, c_void_p
    encoder.bert_embed.restype = c_bool
    encoder.bert_free.argtypes = (c_void_p,)
    encoder.bert_free.restype = None
    return encoder


@cache
def onnx_models() -> tuple[bytes, bytes]:
    """The model as published, and after onnxruntime's offline optimiser has fused its attention."""
    path = hf_hub_download(ONNX_MODEL, "onnx/model.onnx")
    # Level 0 leaves the general optimisations to the session, which applies them all.
    fused = optimize_model(path, model_type="bert", opt_level=0)
    return Path(path).read_bytes(), fused.model.SerializeToString()


def bind_peer(model: bytes, threads: int, ids: NDArray[np.uint32], states: Floats) -> Call:
    """Computes the tokens' last states, in the caller's array."""
    batch = ids.astype(np.int64)[np.newaxis]
    inputs = {
        "input_ids": batch,
        "attention_mask": np.ones_like(batch),
        "token_type_ids": np.zeros_like(batch),
    }
    return onnx_peer.Session(model, threads).bind(inputs, {"last_hidden_state": states})
