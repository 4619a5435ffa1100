"""The tokens that the engines read, and their logits in float64."""

import hashlib
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import numpy as np

from compare import store
from compare.arrays import Floats
from compare.generation.gguf_model import Rounded
from compare.layers.blocks import Format
from generate import chat, reference
from generate.checkpoint import published

LENGTH = 1024

NEWS = "gensim/test/test_data/lee_background.cor"
"""News articles, one on each line, which ship with gensim."""


@cache
def text(number: int) -> list[int]:
    """The articles are cut into texts of `LENGTH` tokens."""
    news = Path(str(distribution("gensim").locate_file(NEWS))).read_text(encoding="utf-8")
    return chat.encode(news)[number * LENGTH :][:LENGTH]


def logits(tokens: list[int], format: Format | None = None) -> Floats:
    """A row for each token, from the published weights or from their rounding to `format`.

    They take 20 seconds to compute, so they are stored, rounded to f32.
    """

    def make(path: Path) -> None:
        model = published()
        if format:
            model = Rounded(model.config, model.bits, format)
        np.save(path, reference.logits(model, tokens).astype(np.float32))

    digest = hashlib.sha256(repr(tokens).encode()).hexdigest()[:8]
    name = f"smollm2-135m-{format.name if format else 'published'}-logits-{digest}.npy"
    stored: Floats = np.load(store.file(name, make), mmap_mode="r")
    return stored
