"""How far the quantised language model strays from the published one, beside llama.cpp."""

from functools import partial
from pathlib import Path
from statistics import mean

import numpy as np

from compare import store
from compare.generation import example, llama_peer, texts
from compare.generation.llama_peer import Llama
from compare.layers.blocks import FORMATS, Format
from compare.native import Libraries
from compare.workload import Finding, Study
from generate.binding import Decoder
from generate.reference import kl_divergence

TEXTS = 2
CEILING = 1.1


def group(libraries: Libraries) -> Study:
    parts = {format.name: partial(compare, libraries, format) for format in FORMATS}
    return Study("SmolLM2-135M's KL divergence from float64, over llama.cpp's", parts)


def compare(libraries: Libraries, format: Format, _runs: int, _limit: int | None) -> list[Finding]:
    """Both engines give the same logits in every run, so one run is enough."""
    with example.load(libraries.lanekit, format) as decoder, libraries.lanekit.on_threads(2):
        ours = divergence(decoder)
    theirs = min(peer_divergence(format, flash_attention) for flash_attention in (True, False))
    label = f"{format.name}, {TEXTS * texts.LENGTH:,} tokens"
    figures = f"{ours:.3g} nats", f"{llama_peer.NAME} {theirs:.3g}"
    return [Finding(label, ours / theirs, 1, *figures, ceiling=CEILING, digits=3)]


def peer_divergence(format: Format, flash_attention: bool) -> float:
    def make(path: Path) -> None:
        llama = Llama(format, flash_attention, texts.LENGTH)
        with llama.on_threads(2):
            path.write_text(str(divergence(llama)))

    way = "flash" if flash_attention else "plain"
    name = f"{llama_peer.build()}-{format.name}-{way}-{TEXTS}x{texts.LENGTH}.divergence"
    return float(store.file(name, make).read_text())


def divergence(engine: Decoder | Llama) -> float:
    """The mean over every token of the texts."""

    def of_text(tokens: list[int]) -> float:
        engine.truncate(0)
        expected = texts.logits(tokens).astype(np.float64)
        return kl_divergence(expected, engine.feed(tokens, wanted=len(tokens)))

    return mean(of_text(texts.text(number)) for number in range(TEXTS))
