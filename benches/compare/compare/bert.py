"""The sentence embedding of all-MiniLM-L6-v2 in float64."""

import json
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.numpy import load_file

from compare.activations import gelu
from compare.arrays import Doubles

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def embed(ids: NDArray[np.uint32]) -> Doubles:
    config = json.loads(Path(hf_hub_download(MODEL, "config.json")).read_bytes())
    stored = load_file(hf_hub_download(MODEL, "model.safetensors"))
    tensors: dict[str, Doubles] = {name: it.astype(np.float64) for name, it in stored.items()}

    def linear(name: str, x: Doubles) -> Doubles:
        return x @ tensors[f"{name}.weight"].T + tensors[f"{name}.bias"]

    def normalise(name: str, x: Doubles) -> Doubles:
        deviation = np.sqrt(x.var(1, keepdims=True) + config["layer_norm_eps"])
        standard: Doubles = (x - x.mean(1, keepdims=True)) / deviation
        return standard * tensors[f"{name}.LayerNorm.weight"] + tensors[f"{name}.LayerNorm.bias"]

    def attend(name: str, x: Doubles) -> Doubles:
        shape = len(x), config["num_attention_heads"], -1
        q, k, v = (linear(f"{name}.{it}", x).reshape(shape) for it in ("query", "key", "value"))
        shares = np.exp(np.einsum("ihd,jhd->hij", q, k) / np.sqrt(q.shape[2]))
        heads: Doubles = np.einsum("hij,jhd->ihd", shares / shares.sum(2, keepdims=True), v)
        return heads.reshape(x.shape)

    def add_output(name: str, inner: Doubles, x: Doubles) -> Doubles:
        return normalise(f"{name}.output", linear(f"{name}.output.dense", inner) + x)

    words, positions, types = (
        tensors[f"embeddings.{it}_embeddings.weight"] for it in ("word", "position", "token_type")
    )
    x = normalise("embeddings", words[ids] + positions[: len(ids)] + types[0])
    for layer in (f"encoder.layer.{index}" for index in range(config["num_hidden_layers"])):
        x = add_output(f"{layer}.attention", attend(f"{layer}.attention.self", x), x)
        x = add_output(layer, gelu(linear(f"{layer}.intermediate.dense", x)), x)
    return pool(x)


def pool(states: Doubles) -> Doubles:
    """The mean of the tokens' states, at length 1."""
    mean: Doubles = states.mean(axis=0)
    return mean / float(np.linalg.norm(mean))
