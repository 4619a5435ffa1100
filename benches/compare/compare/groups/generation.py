"""SmolLM2-135M: the decoder of examples-c/generate against llama.cpp, on the same tokens."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from compare.arrays import Floats
from compare.checks import CheckError
from compare.generation import example, llama_peer, texts
from compare.generation.llama_peer import Llama
from compare.layers.blocks import FORMATS, Format
from compare.native import SUBJECT, Libraries
from compare.workload import (
    LONG_CALLS,
    THREADS,
    Contender,
    Group,
    Pace,
    Role,
    Row,
    Rule,
    Target,
)
from generate.binding import Decoder
from generate.reference import kl_divergence

Engine = Decoder | Llama

STEPS = 4
"""The tokens that one timed call generates. They end at the context's length, as llama.cpp rounds
its context up to a multiple of 256."""

STEP_PACE = Pace(turn_seconds=60e-3, seconds=1.5, rotations=6)

MOST_DIVERGENCE = 0.02
"""From float64 on the same rounded weights, in nats. Rounding the inputs costs a tenth of this."""


class Work(NamedTuple):
    """The tokens from `first` up to `end`, `chunk` at a time, with logits after each chunk."""

    first: int
    end: int
    chunk: int

    @property
    def starts(self) -> range:
        return range(self.first, self.end, self.chunk)


WORKS = {
    "a prompt of 512": Work(0, 512, 512),
    **{f"a token at {context}": Work(context - STEPS, context, 1) for context in (64, 1024)},
}


def group(libraries: Libraries) -> Group:
    rows = {
        Row(
            f"{format.name}, {label}, {name}",
            partial(prepare, libraries, format, work, threads),
            LONG_CALLS if work.chunk > 1 else STEP_PACE,
        ): work
        for format in FORMATS
        for label, work in WORKS.items()
        for threads, name in THREADS.items()
    }
    targets = [
        Target("Generation", [row for row, it in rows.items() if it.chunk == 1], Rule.EACH, 1.4),
        Target("A prompt", [row for row, it in rows.items() if it.chunk > 1], Rule.EACH, 1.5),
    ]
    return Group("SmolLM2-135M", list(rows), targets)


class Conversation:
    """An engine that reads the first text. It keeps its context from one row to the next."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._tokens = texts.text(0)
        self._length = 0

    def reach(self, length: int) -> None:
        """Makes sure that the context holds at least so many tokens."""
        if self._length < length:
            self.run(Work(self._length, length, length - self._length))

    def run(self, work: Work) -> Floats:
        self.engine.truncate(work.first)
        self._length = work.end
        chunks = (self._tokens[start : start + work.chunk] for start in work.starts)
        return np.concatenate([self.engine.feed(chunk).copy() for chunk in chunks])


@cache
def ours(libraries: Libraries, format: Format) -> Conversation:
    return Conversation(example.load(libraries.lanekit, format))


@cache
def theirs(format: Format, flash_attention: bool) -> Conversation:
    return Conversation(Llama(format, flash_attention, texts.LENGTH))


@contextmanager
def prepare(
    libraries: Libraries, format: Format, work: Work, threads: int
) -> Iterator[list[Contender]]:
    last_tokens = [start + work.chunk - 1 for start in work.starts]
    expected = texts.logits(texts.text(0), format)[last_tokens].astype(np.float64)

    def enter(name: str, role: Role, conversation: Conversation) -> Contender:
        # The context is not timed, so it may always use both threads.
        with on_threads(libraries, conversation.engine, max(THREADS)):
            conversation.reach(work.first)
        call = partial(conversation.run, work)
        stack.enter_context(on_threads(libraries, conversation.engine, threads))
        if not (divergence := kl_divergence(expected, call())) < MOST_DIVERGENCE:
            raise CheckError(f"{name}'s logits diverge from float64's by {divergence:.3g} nats")
        return Contender(name, role, call, units=len(work.starts))

    # Flash attention speeds a prompt up by a quarter, and slows a token on a long context down.
    flash_settings = (True, False) if work.chunk == 1 else (True,)
    with ExitStack() as stack:
        yield [
            enter(SUBJECT, Role.SUBJECT, ours(libraries, format)),
            *(enter(llama_peer.NAME, Role.PEER, theirs(format, it)) for it in flash_settings),
        ]


def on_threads(libraries: Libraries, engine: Engine, threads: int) -> AbstractContextManager[None]:
    return (engine if isinstance(engine, Llama) else libraries.lanekit).on_threads(threads)
