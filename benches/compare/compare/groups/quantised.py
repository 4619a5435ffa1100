"""Layers in Q8_0 and Q4_0: against onnxruntime and the speed of memory, and their size."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial

import numpy as np

from compare import arrays, resident
from compare.checks import CheckError
from compare.layers import nbits
from compare.layers.blocks import FORMATS, Format, Weights
from compare.layers.layer import Size
from compare.layers.subjects import LayerCall
from compare.native import SUBJECT, Libraries, pointer
from compare.workload import (
    LONG_CALLS,
    THREADS,
    Contender,
    Finding,
    Group,
    Role,
    Row,
    Rule,
    Study,
    Target,
)

LARGE = 4096, 4096
SIZES = (1, *LARGE), (4, *LARGE), (32, *LARGE), (128, 1536, 384)

ROTATION_BYTES = 400e6
"""A large layer takes turns with copies of itself that hold this much, so it comes from memory."""

READS = (1, 8), (2, 8), (4, 0), (4, 8), (8, 0), (8, 8)
"""The streams of a plain read, and how many cache lines ahead it prefetches. The fastest counts."""

MODEL_SHAPES = (576, 576), (192, 576), (1536, 576), (576, 1536), (49152, 576)
"""The outputs and inputs of SmolLM2-135M's layers."""

MOST_BYTES = 1.05

random_weights = lru_cache(maxsize=1)(Weights.random)


def group(libraries: Libraries) -> Group:
    rows, single = [], []
    for format in FORMATS:
        for threads, name in THREADS.items():
            for size in SIZES:
                label = f"{format.name} {arrays.label(size)}, {name}"
                row = Row(label, partial(prepare, libraries, format, size, threads), LONG_CALLS)
                rows.append(row)
                if size[0] == 1:
                    single.append(row)
    targets = [
        Target("Quantised layers", rows, Rule.EACH, 1.3),
        Target("One row on large weights, of one core's read", single, Rule.EACH, 0.8, Role.LIMIT),
    ]
    return Group("Quantised layers, MxNxK", rows, targets)


@contextmanager
def prepare(
    libraries: Libraries, format: Format, size: Size, threads: int
) -> Iterator[list[Contender]]:
    lanekit, (m, n, k) = libraries.lanekit, size
    weights = random_weights(format, n, k)
    copies = copies_of(weights)
    x, y = arrays.uniform(arrays.generator(), (m, k), -1, 1), arrays.zeros((copies, m, n))
    with weights.layers(lanekit, copies) as layers, lanekit.on_threads(threads):
        calls = (LayerCall * copies)(
            *(LayerCall(it, pointer(x), pointer(out)) for it, out in zip(layers, y, strict=True))
        )
        forward = lanekit.address("lk_linear_forward")
        run = partial(libraries.driver["forward_layers"], forward, calls, copies, m)
        subject = Contender(SUBJECT, Role.SUBJECT, partial(run, 1), partial(run, 0), copies)
        contenders = [subject, nbits.contender(weights, threads, x, y)]
        weights.check(contenders, x, y)
        yield contenders + (plain_reads(libraries, weights) if m == 1 else [])


def copies_of(weights: Weights) -> int:
    return math.ceil(ROTATION_BYTES / weights.gguf.nbytes) if weights.shape == LARGE else 1


def plain_reads(libraries: Libraries, weights: Weights) -> list[Contender]:
    """One core reads as many bytes as the format has for all copies, on huge pages."""
    copies = copies_of(weights)
    lines = copies * weights.gguf.nbytes // 64
    words = arrays.zeros_of(np.uint64, (lines, 8))
    words[:, 0] = np.arange(lines)

    def read(streams: int, ahead: int) -> None:
        total = libraries.driver["streamed_read"](pointer(words), lines, streams, ahead)
        if total != lines * (lines - 1) // 2:
            raise CheckError(f"the read in {streams} streams misses some cache lines")

    name = "one core's read"
    return [Contender(name, Role.LIMIT, partial(read, *way), units=copies) for way in READS]


def bytes_group(libraries: Libraries) -> Study:
    parts = {format.name: partial(bytes_held, libraries, format) for format in FORMATS}
    return Study("A quantised layer's bytes over its format's, NxK", parts)


def bytes_held(
    libraries: Libraries, format: Format, _runs: int, _limit: int | None
) -> list[Finding]:
    """What each layer says that it holds, and what the system sees of the large ones."""

    def finding(work: str, held: float, weights: Weights) -> Finding:
        label = f"{format.name} {arrays.label(weights.shape)}, {work}"
        least = weights.gguf.nbytes
        sizes = f"{held:,.0f} B", f"GGUF {least:,} B"
        return Finding(label, held / least, 1, *sizes, ceiling=MOST_BYTES, digits=3)

    lanekit, findings = libraries.lanekit, []
    for shape in (*MODEL_SHAPES, LARGE):
        weights = random_weights(format, *shape)
        with weights.layers(lanekit, 1) as (layer,):
            findings.append(finding("lk_linear_bytes", lanekit["lk_linear_bytes"](layer), weights))

    weights = random_weights(format, *LARGE)
    copies = copies_of(weights)
    before = resident.now()
    with weights.layers(lanekit, copies):
        return [*findings, finding("resident", (resident.now() - before) / copies, weights)]
