"""One row through the dense layers of a decoder, as when it generates a token.

The shapes are those of SmolLM2-135M, without its head: 106 million weights in 210 layers.
"""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from ctypes import Array, c_void_p, sizeof
from functools import cache
from math import prod
from typing import NamedTuple

import numpy as np
from ml_dtypes import bfloat16

from compare import arrays
from compare.arrays import Doubles, Floats, Kind
from compare.checks import CheckError
from compare.layers.subjects import STORE_BF16, STORE_F32, LayerCall
from compare.native import Lanekit, Libraries, LkLinearOptions, pointer
from compare.scaling.cores import Cores
from compare.scaling.job import Outcome, Runner, timed

BLOCKS = 30
WIDTHS = {"x": 576, "q": 576, "k": 192, "v": 192, "o": 576, "gate": 1536, "up": 1536}


class Link(NamedTuple):
    """A layer, by the names of the vectors that it reads and writes."""

    source: str
    target: str

    @property
    def shape(self) -> tuple[int, int]:
        return WIDTHS[self.target], WIDTHS[self.source]


BLOCK = [
    *(Link("x", name) for name in ("q", "k", "v")),
    Link("q", "o"),
    *(Link("o", name) for name in ("gate", "up")),
    Link("up", "x"),
]
"""Layers read what earlier ones wrote, so results have to pass from core to core."""

TOKENS = 10
"""The passes through all layers in one run. An idle core needs one to get up to speed."""

TOLERANCE = 1e-3
"""For the norm of the error after all passes, in which 1,200 layers follow each other."""


@contextmanager
def generation(kind: Kind, libraries: Libraries, _limit: int | None) -> Iterator[Runner]:
    """`kind` is the type in which the weights are stored."""
    rng = arrays.generator()
    weights = {link: _random_weights(rng, link, kind) for link in BLOCK}
    vectors = {name: arrays.zeros((width,)) for name, width in WIDTHS.items()}
    first = arrays.uniform(rng, (WIDTHS["x"],), -1, 1)
    expected = _model(weights, first)

    @cache
    def calls(lanekit: Lanekit) -> Array[LayerCall]:
        """Each layer has its own copy of the weights, so all of them come from memory."""
        options, made = LkLinearOptions(), []
        lanekit.call("lk_linear_options_init", options, sizeof(options))
        options.storage = STORE_BF16 if kind is bfloat16 else STORE_F32
        for link in BLOCKS * BLOCK:
            (n, k), layer = link.shape, c_void_p()
            lanekit.call("lk_linear_new", k, n, pointer(weights[link]), None, options, layer)
            layers.callback(lanekit["lk_linear_free"], layer)
            made.append(
                LayerCall(layer, pointer(vectors[link.source]), pointer(vectors[link.target]))
            )
        return (LayerCall * len(made))(*made)

    def run(lanekit: Lanekit, threads: int) -> Outcome:
        own, forward = calls(lanekit), lanekit.address("lk_linear_forward")
        for vector in vectors.values():
            vector[:] = np.nan
        vectors["x"][:] = first
        with lanekit.on_threads(threads), timed() as outcome:
            libraries.driver["forward_layers"](forward, own, len(own), 1, TOKENS)
        outcome.seconds /= TOKENS
        for name, exact in expected.items():
            if not np.linalg.norm(vectors[name] - exact) < TOLERANCE * np.linalg.norm(exact):
                raise CheckError(f"{lanekit.path.name} on {threads} threads gets {name} wrong")
        outcome.digest = hashlib.sha256(np.concatenate([*vectors.values()]).data).hexdigest()
        return outcome

    with ExitStack() as layers:
        yield run


def plain_read(libraries: Libraries, cores: Cores) -> Runner:
    """What memory allows: a loop that only reads as many bytes as the weights in f32 take."""
    words = arrays.zeros_of(np.uint64, (BLOCKS * sum(prod(it.shape) for it in BLOCK) // 2,))
    words[:] = 1
    lines = words.nbytes // 64

    def run(_: Lanekit, threads: int) -> Outcome:
        with timed() as outcome:
            read = libraries.driver["plain_read"](
                cores.cpus, threads, pointer(words), lines, TOKENS
            )
        if read != lines * TOKENS:
            raise CheckError(f"the plain read saw {read:,} cache lines of {lines * TOKENS:,}")
        outcome.seconds /= TOKENS
        return outcome

    return run


def _random_weights(rng: np.random.Generator, link: Link, kind: Kind) -> Floats:
    """They keep a vector's entries at about their size, and are exact in `kind`."""
    return rng.normal(0, WIDTHS[link.source] ** -0.5, link.shape).astype(kind).astype(np.float32)


def _model(weights: Mapping[Link, Floats], first: Floats) -> dict[str, Doubles]:
    exact = {link: matrix.astype(np.float64) for link, matrix in weights.items()}
    vectors = {"x": first.astype(np.float64)}
    for link in TOKENS * BLOCKS * BLOCK:
        vectors[link.target] = exact[link] @ vectors[link.source]
    return vectors
