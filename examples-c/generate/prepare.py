"""Fetches SmolLM2-135M-Instruct from Hugging Face, and writes the weights that `generate` reads."""

import argparse
import struct
import sys
from collections.abc import Iterator
from pathlib import Path

from generate.checkpoint import Checkpoint, published

HEADER = struct.Struct("<8s8I2f")
"""The mark, and `Config` of model.h."""

FIELDS = (
    "vocab_size",
    "max_position_embeddings",
    "hidden_size",
    "num_attention_heads",
    "num_key_value_heads",
    "intermediate_size",
    "num_hidden_layers",
    "eos_token_id",
    "rms_norm_eps",
    "rope_theta",
)
"""The names that config.json has for the fields of `Config`."""

LAYER = (
    "input_layernorm",
    "self_attn.q_proj",
    "self_attn.k_proj",
    "self_attn.v_proj",
    "self_attn.o_proj",
    "post_attention_layernorm",
    "mlp.gate_proj",
    "mlp.up_proj",
    "mlp.down_proj",
)
"""A layer's modules, in the order of the file. model.c reads q, k and v as one, and gate and up."""


def modules(layers: int) -> Iterator[str]:
    yield "embed_tokens"
    for layer in range(layers):
        yield from (f"layers.{layer}.{module}" for module in LAYER)
    yield "norm"


def write_weights(checkpoint: Checkpoint, path: Path) -> None:
    with path.open("wb") as file:
        file.write(HEADER.pack(b"LKLLAMA1", *(checkpoint.config[field] for field in FIELDS)))
        for module in modules(checkpoint.config["num_hidden_layers"]):
            name = f"model.{module}.weight"
            if module.endswith("norm"):
                file.write(checkpoint.floats(name).astype("<f4").tobytes())
            else:
                file.write(checkpoint.bits[name].astype("<u2").tobytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    output = parser.parse_args().output
    write_weights(published(), output)


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(f"prepare: {error}")
