"""Answers a prompt: turns it into tokens, runs `generate`, and prints its tokens as text."""

import argparse
import signal
import sys
from functools import cache
from pathlib import Path
from subprocess import PIPE, Popen
from tempfile import TemporaryFile

from tokenizers import CompiledTokenizer, Tokenizer

from common.arguments import check_text
from common.hub import fetch
from generate.checkpoint import MODEL

SYSTEM = "You are a helpful AI assistant named SmolLM, trained by Hugging Face"
"""What the model's chat template puts before a conversation."""


@cache
def tokenizer() -> CompiledTokenizer:
    return Tokenizer.from_file(fetch(MODEL, "tokenizer.json")).compile()


def encode(text: str) -> list[int]:
    """Text that spells a special token stays text, so a prompt cannot end its own turn."""
    return list(tokenizer().encode(text, encode_special_tokens=True).ids)


def conversation(prompt: str) -> list[int]:
    """The tokens of the chat template, up to where the answer starts."""
    start, end = tokenizer().encode("<|im_start|><|im_end|>").ids
    tokens = []
    for turn in (f"system\n{SYSTEM}", f"user\n{prompt}"):
        tokens += [start, *encode(turn), end, *encode("\n")]
    return [*tokens, start, *encode("assistant\n")]


def answer(command: list[str | Path], prompt: list[int]) -> int:
    """Prints the answer as it comes, and then the program's remarks. Returns its exit status."""
    with TemporaryFile("w+") as ids:
        print(*prompt, file=ids)
        ids.seek(0)
        with Popen(command, stdin=ids, stdout=PIPE, stderr=PIPE) as program:
            assert program.stdout and program.stderr
            # A character may span tokens. The stream holds it back until it is whole.
            stream, ending = tokenizer().decode_stream(), b""
            for line in program.stdout:
                sys.stdout.buffer.write((stream.step(int(line)) or "").encode())
                sys.stdout.buffer.flush()
                ending = b"\n"
            sys.stdout.buffer.write(ending)
            sys.stdout.buffer.flush()
            sys.stderr.buffer.write(program.stderr.read())
    return program.returncode


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("weights", type=Path)
    parser.add_argument("--prompt", required=True)
    parser.add_argument("--storage", required=True, help="f32, bf16, f16, q8_0 or q4_0")
    parser.add_argument("--max-tokens", required=True, help="where the answer is cut off")
    options = parser.parse_args()

    check_text("prompt", options.prompt)
    command = [options.program.absolute(), options.weights, options.storage, options.max_tokens]
    return answer(command, conversation(options.prompt))


if __name__ == "__main__":
    # Ctrl-C, or a reader such as `head` that has had enough, ends the answer without a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        sys.exit(main())
    except (OSError, ValueError) as error:
        sys.exit(f"chat: {error}")
