"""Fetches all-MiniLM-L6-v2 from Hugging Face, and writes the two files that `embed` reads.

The model is by the sentence-transformers project, under the Apache 2.0 licence.
"""

import argparse
import struct
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer, Truncation

from common.arguments import check_text
from common.hub import fetch, fetch_json

MODEL = "sentence-transformers/all-MiniLM-L6-v2"

HEADER = struct.Struct("<8s6If")
"""The mark, and `BertConfig` of bert.c."""

LAYER = (
    ("attention.self.query", "attention.self.key", "attention.self.value"),
    ("attention.output.dense",),
    ("attention.output.LayerNorm",),
    ("intermediate.dense",),
    ("output.dense",),
    ("output.LayerNorm",),
)
"""A layer's modules, in the order that bert.c loads them. Those of one line become one."""

Floats = NDArray[np.float32]


def fetch_max_tokens() -> int:
    """Where sentence-transformers cuts a sentence off."""
    return int(fetch_json(MODEL, "sentence_bert_config.json")["max_seq_length"])


def matrices(tensors: Mapping[str, Floats], layers: int, max_tokens: int) -> Iterator[Floats]:
    """The body of the file of weights."""
    yield tensors["embeddings.word_embeddings.weight"]
    # Every token of a single sentence has type 0, so that row is added once and for all.
    token_type = tensors["embeddings.token_type_embeddings.weight"][0]
    yield tensors["embeddings.position_embeddings.weight"][:max_tokens] + token_type
    yield tensors["embeddings.LayerNorm.weight"]
    yield tensors["embeddings.LayerNorm.bias"]
    for layer in range(layers):
        for modules in LAYER:
            for part in ("weight", "bias"):
                names = (f"encoder.layer.{layer}.{module}.{part}" for module in modules)
                yield np.concatenate([tensors[name] for name in names])


def write_weights(path: Path) -> None:
    config, max_tokens = fetch_json(MODEL, "config.json"), fetch_max_tokens()
    tensors = load_file(fetch(MODEL, "model.safetensors"))
    header = HEADER.pack(
        b"LKBERT01",
        config["vocab_size"],
        max_tokens,
        config["hidden_size"],
        config["num_attention_heads"],
        config["intermediate_size"],
        config["num_hidden_layers"],
        config["layer_norm_eps"],
    )
    with path.open("wb") as file:
        file.write(header)
        for matrix in matrices(tensors, config["num_hidden_layers"], max_tokens):
            file.write(matrix.astype("<f4").tobytes())


def tidy(text: str) -> str:
    """The words on one line, with one space between them. The tokens stay the same."""
    return " ".join(text.split())


def read_sentences(path: Path) -> list[str]:
    """The lines of a UTF-8 file that are not blank."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8; save it in that encoding ({error})") from error
    if "\0" in text:
        raise ValueError(f"{path} is not UTF-8 text: it has a NUL character, as UTF-16 does")
    sentences = [sentence for line in text.splitlines() if (sentence := tidy(line))]
    if not sentences:
        raise ValueError(f"{path} has no sentences")
    return sentences


def read_query(text: str) -> str:
    check_text("query", text)
    return tidy(text)


def write_tokens(sentences: list[str], path: Path) -> None:
    tokenizer = Tokenizer.from_file(fetch(MODEL, "tokenizer.json")).compile()
    truncation = Truncation(fetch_max_tokens())
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for sentence in sentences:
            ids = tokenizer.encode(sentence, padding=None, truncation=truncation).ids
            whole = len(tokenizer.encode(sentence, padding=None, truncation=None).ids)
            if len(ids) < whole:
                note = f'only {len(ids)} of the {whole} tokens of "{sentence[:40]}..." count'
                print(f"prepare: {note}", file=sys.stderr)
            file.write(f"{' '.join(map(str, ids))}\t{sentence}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    weights = commands.add_parser("weights", help="lay out the model's weights")
    weights.add_argument("output", type=Path)
    tokens = commands.add_parser("tokens", help="tokenise a file with a sentence on each line")
    tokens.add_argument("--query", help="a sentence to put before those of the file")
    tokens.add_argument("sentences", type=Path)
    tokens.add_argument("output", type=Path)
    options = parser.parse_args()

    if options.command == "weights":
        write_weights(options.output)
    else:
        first = [] if options.query is None else [read_query(options.query)]
        write_tokens(first + read_sentences(options.sentences), options.output)


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as error:
        sys.exit(f"prepare: {error}")
