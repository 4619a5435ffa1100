"""SmolLM2-135M-Instruct as Hugging Face publishes it, under the Apache 2.0 licence."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import deserialize

from common.hub import fetch, fetch_json

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@dataclass(frozen=True)
class Checkpoint:
    """A Llama model whose head is tied to its embeddings, with Hugging Face's names."""

    config: dict[str, Any]
    bits: dict[str, NDArray[np.uint16]]
    """The tensors in bfloat16, for which numpy has no type."""

    def floats(self, name: str) -> NDArray[np.float32]:
        return (self.bits[name].astype(np.uint32) << 16).view(np.float32)


@cache
def published() -> Checkpoint:
    content = Path(fetch(MODEL, "model.safetensors")).read_bytes()
    tensors = deserialize(content)  # type: ignore[no-untyped-call]
    bits = {name: np.frombuffer(it["data"], "<u2").reshape(it["shape"]) for name, it in tensors}
    return Checkpoint(fetch_json(MODEL, "config.json"), bits)
