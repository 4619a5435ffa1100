"""The example's model as `gguf` quantises it: as a file for llama.cpp, and as floats again."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from compare import store
from compare.arrays import Floats
from compare.generation import packages
from compare.layers.blocks import Q8_0, Format
from generate.checkpoint import Checkpoint, published


def file(format: Format) -> Path:
    return store.file(f"smollm2-135m-{format.name}.gguf", lambda path: _write(format, path))


@dataclass(frozen=True)
class Rounded(Checkpoint):
    """A model whose matrices have the values that their blocks stand for."""

    format: Format

    def floats(self, name: str) -> Floats:
        floats: Floats = super().floats(name)
        if floats.ndim == 2:
            quants, kind = packages.load("gguf").quants, _kind(self.format, name)
            floats = quants.dequantize(quants.quantize(floats, kind), kind)
        return floats


def _kind(format: Format, name: str) -> Any:
    """The embeddings are also the head, which is Q8_0 in both formats."""
    own = Q8_0 if name == "model.embed_tokens.weight" else format
    return packages.load("gguf").GGMLQuantizationType[own.name]


def _write(format: Format, path: Path) -> None:
    gguf, model = packages.load("gguf"), published()
    config = model.config
    size = config["hidden_size"] // config["num_attention_heads"]
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_tokenizer_model("none")
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(size)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name in sorted(model.bits):
        floats, own_name = model.floats(name), names.get_name(name, try_suffixes=[".weight"])
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            floats = _interleaved(floats, size)
        if floats.ndim == 2:
            kind = _kind(format, name)
            writer.add_tensor(own_name, gguf.quants.quantize(floats, kind), raw_dtype=kind)
        else:
            writer.add_tensor(own_name, floats)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _interleaved(weights: Floats, size: int) -> Floats:
    """For rotation, Hugging Face pairs a head's two halves, and GGUF neighbouring outputs."""
    halves = weights.reshape(-1, 2, size // 2, weights.shape[1])
    return np.ascontiguousarray(halves.swapaxes(1, 2)).reshape(weights.shape)
