"""The Llama architecture in float64, with none of lanekit's calls, and without a cache."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from generate.checkpoint import Checkpoint

Doubles = NDArray[np.float64]


def logits(checkpoint: Checkpoint, tokens: Sequence[int]) -> Doubles:
    """A row for each token, with the logits of the token after it."""
    config = checkpoint.config
    count, heads = len(tokens), config["num_attention_heads"]
    size = config["hidden_size"] // heads
    angles = np.outer(np.arange(count), config["rope_theta"] ** (-np.arange(0, size, 2) / size))
    future = np.triu(np.full((count, count), -np.inf), 1)

    def weight(name: str) -> Doubles:
        return checkpoint.floats(f"model.{name}.weight").astype(np.float64)

    def normalise(name: str, x: Doubles) -> Doubles:
        root: Doubles = np.sqrt(np.mean(x * x, axis=1, keepdims=True) + config["rms_norm_eps"])
        return x / root * weight(name)

    def split(x: Doubles) -> Doubles:
        """(heads, tokens, size). A head of keys or values is repeated for each of its queries."""
        own = x.reshape(count, -1, size).swapaxes(0, 1)
        return own.repeat(heads // len(own), axis=0)

    def rotate(x: Doubles) -> Doubles:
        """A head's two halves are the real and the imaginary parts of complex numbers."""
        turned = (x[..., : size // 2] + 1j * x[..., size // 2 :]) * np.exp(1j * angles)
        return np.concatenate([turned.real, turned.imag], axis=-1)

    def attend(name: str, x: Doubles) -> Doubles:
        q, k, v = (split(x @ weight(f"{name}.{it}_proj").T) for it in "qkv")
        scores = rotate(q) @ rotate(k).swapaxes(1, 2) / np.sqrt(size) + future
        mixed = np.exp(log_softmax(scores)) @ v
        return mixed.swapaxes(0, 1).reshape(count, -1) @ weight(f"{name}.o_proj").T

    def feed_forward(name: str, x: Doubles) -> Doubles:
        gate, up = (x @ weight(f"{name}.{it}_proj").T for it in ("gate", "up"))
        inner: Doubles = gate / (1 + np.exp(-gate)) * up
        return inner @ weight(f"{name}.down_proj").T

    embeddings = weight("embed_tokens")
    x = embeddings[list(tokens)]
    for layer in (f"layers.{index}" for index in range(config["num_hidden_layers"])):
        x = x + attend(f"{layer}.self_attn", normalise(f"{layer}.input_layernorm", x))
        x = x + feed_forward(f"{layer}.mlp", normalise(f"{layer}.post_attention_layernorm", x))
    return normalise("norm", x) @ embeddings.T


def log_softmax(x: Doubles) -> Doubles:
    shifted: Doubles = x - x.max(axis=-1, keepdims=True)
    total: Doubles = np.exp(shifted).sum(axis=-1, keepdims=True)
    return shifted - np.log(total)


def kl_divergence(expected: Doubles, actual: NDArray[np.float32]) -> float:
    """KL(expected || actual) between rows of logits, in nats, as the mean over the rows."""
    p, q = log_softmax(expected), log_softmax(actual.astype(np.float64))
    return float((np.exp(p) * (p - q)).sum(axis=-1).mean())
