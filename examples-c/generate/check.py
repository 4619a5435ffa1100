"""Tests the example from outside: check.py GENERATE DECODER.so WEIGHTS [options of unittest]."""

import math
import os
import sys
import unittest
from ctypes import CDLL
from functools import cache
from itertools import pairwise, product
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from common.hub import fetch_json
from common.testing import Outcome, ProgramCase, run
from generate import chat, reference
from generate.binding import Decoder
from generate.checkpoint import MODEL, Checkpoint, published
from generate.prepare import FIELDS, HEADER, modules, write_weights

LARGEST_DIFFERENCE = 1e-3
"""In one f32 logit. Logits reach 40, where floats are 4e-6 apart, and 30 layers add errors."""

LARGEST_KL = {"f32": 1e-9, "bf16": 1e-5, "f16": 1e-5, "q8_0": 1e-2, "q4_0": 0.5}
"""From float64. The model is published in bf16, so the 16-bit storages lose only in the cache."""

HERE = Path(__file__).parent
THREADS = sorted({1, 2, len(os.sched_getaffinity(0))})

SMALL: dict[str, Any] = dict(zip(FIELDS, (203, 1100, 120, 6, 2, 72, 3, 2, 1e-5, 1e4), strict=True))
"""A model of random weights, which is quick on a long context. No size is a multiple of 32."""

program: Path
library: CDLL
weights: Path


@cache
def sample() -> list[int]:
    """A conversation of English prose."""
    text = (HERE.parent / "embed/sentences.txt").read_text(encoding="utf-8")
    return chat.conversation(f"Which of these sentences are about food?\n{text}")


@cache
def small_model() -> Checkpoint:
    random = np.random.default_rng(0)
    width, inner = SMALL["hidden_size"], SMALL["intermediate_size"]
    kv = width // SMALL["num_attention_heads"] * SMALL["num_key_value_heads"]
    rows = {"embed_tokens": SMALL["vocab_size"], "k_proj": kv, "v_proj": kv}
    rows |= {"gate_proj": inner, "up_proj": inner}
    bits = {}
    for module in modules(SMALL["num_hidden_layers"]):
        kind = module.rpartition(".")[2]
        if kind.endswith("norm"):
            values = random.uniform(0.5, 1.5, width)
        else:
            shape = rows.get(kind, width), inner if kind == "down_proj" else width
            values = random.normal(0, 0.15, shape)
        whole = values.astype(np.float32).view(np.uint32)
        bits[f"model.{module}.weight"] = (whole >> 16).astype(np.uint16)
    return Checkpoint(SMALL, bits)


def small_tokens(count: int) -> list[int]:
    return list(np.random.default_rng(1).integers(SMALL["vocab_size"], size=count).tolist())


def spell(tokens: list[int]) -> str:
    return " ".join(map(str, tokens))


class Case(ProgramCase):
    programs = "generate", "chat"

    def setUp(self) -> None:
        super().setUp()
        self.small = self.folder / "small"
        write_weights(small_model(), self.small)
        library.lk_set_num_threads(0)

    def assert_same_bits(self, actual: NDArray[np.float32], expected: NDArray[np.float32]) -> None:
        self.assertEqual(actual.shape, expected.shape)
        differing = (actual.view(np.uint32) != expected.view(np.uint32)).any(axis=1)
        self.assertEqual(np.flatnonzero(differing).tolist(), [], "these rows differ")


class Logits(Case):
    def test_every_storage_is_near_float64(self) -> None:
        tokens = sample()
        expected = reference.logits(published(), tokens)
        print(f"\nOn {len(tokens)} tokens:\nstorage  KL divergence  largest difference")
        for storage, bound in LARGEST_KL.items():
            with self.subTest(storage), Decoder(library, weights, storage) as decoder:
                actual = decoder.feed(tokens, len(tokens))
                divergence = reference.kl_divergence(expected, actual)
                difference = np.abs(actual - expected).max()
                print(f"{storage:7}  {divergence:13.1e}  {difference:18.1e}", flush=True)
                self.assertLessEqual(divergence, bound)
                if storage == "f32":
                    self.assertLessEqual(difference, LARGEST_DIFFERENCE)

    def test_a_full_context_is_near_float64(self) -> None:
        tokens = small_tokens(SMALL["max_position_embeddings"])
        with Decoder(library, self.small, "f32") as decoder:
            actual = decoder.feed(tokens, len(tokens))
        difference = np.abs(actual - reference.logits(small_model(), tokens)).max()
        self.assertLessEqual(difference, LARGEST_DIFFERENCE)

    def check_chunks_and_threads(self, path: Path, tokens: list[int], chunks: list[int]) -> None:
        for storage in LARGEST_KL:
            with Decoder(library, path, storage) as decoder:
                library.lk_set_num_threads(1)
                whole = decoder.feed(tokens, len(tokens), chunk=len(tokens))
                self.assertTrue(np.isfinite(whole).all())
                for threads, chunk in product(THREADS, chunks):
                    with self.subTest(storage=storage, threads=threads, chunk=chunk):
                        library.lk_set_num_threads(threads)
                        decoder.truncate(0)
                        self.assert_same_bits(decoder.feed(tokens, len(tokens), chunk), whole)

    def test_same_bits_for_any_chunk_and_threads(self) -> None:
        self.check_chunks_and_threads(weights, sample()[:70], [1, 3, 17, 64])

    def test_same_bits_on_a_full_context(self) -> None:
        tokens = small_tokens(SMALL["max_position_embeddings"])
        chunks = [*range(10), 15, 16, 33, 64, 257, len(tokens), 10**9]
        self.check_chunks_and_threads(self.small, tokens, chunks)

    def test_same_bits_after_a_long_prompt(self) -> None:
        tokens, last = (sample() * 10)[:1100], 20
        with Decoder(library, weights, "q8_0") as decoder:
            expected = decoder.feed(tokens, last)
            for threads in THREADS:
                library.lk_set_num_threads(threads)
                decoder.truncate(len(tokens) - last)
                self.assert_same_bits(decoder.feed(tokens[-last:], last, chunk=1), expected)

    def test_same_bits_for_any_calls_and_wanted_rows(self) -> None:
        tokens = small_tokens(300)
        with Decoder(library, self.small, "q8_0") as decoder:
            whole = decoder.feed(tokens, len(tokens))
            for wanted in (0, 1, 44, 45, 299):
                decoder.truncate(0)
                self.assert_same_bits(decoder.feed(tokens, wanted), whole[len(tokens) - wanted :])
            decoder.truncate(0)
            for start, end in pairwise((0, 1, 131, 132, 300)):
                # A detour leaves other keys and values in the cache, past the end of the context.
                decoder.feed(tokens[::-1], 0)
                decoder.truncate(start)
                self.assert_same_bits(decoder.feed(tokens[start:end]), whole[end - 1 : end])

    def test_a_refusal_keeps_the_context(self) -> None:
        with Decoder(library, self.small, "q8_0") as decoder:
            expected = decoder.feed([5, 6])
            decoder.truncate(1)
            decoder.truncate(99)
            for tokens, wanted, cause in (
                ([7] * 1100, 1, "1100 tokens are too many: the context has room for 1099"),
                ([7] * 200 + [203], 1, "token id 203 is out of range"),
                ([7], 2, "wanted for 2 tokens out of 1"),
            ):
                self.assertRaisesRegex(ValueError, cause, decoder.feed, tokens, wanted)
            self.assert_same_bits(decoder.feed([6]), expected)


class Command(Case):
    def test_the_answer_is_the_likeliest_tokens_until_the_context_is_full(self) -> None:
        prompt = small_tokens(SMALL["max_position_embeddings"] - 10)
        outcome = run(program, self.small, "f32", "99", stdin=spell(prompt))
        answer = [int(line) for line in self.output(outcome)]
        expected = reference.logits(small_model(), prompt + answer[:-1])[-11:].argmax(axis=1)
        self.assertEqual(answer, expected.tolist())
        self.assertIn("the context is full", outcome.stderr)

    def test_bad_prompts(self) -> None:
        for ids, cause in (
            (" \n", "the prompt is empty"),
            ("1 " * 1101, "the prompt is too long: the model takes at most 1100 tokens"),
            ("1 203", "token id 203 is out of range"),
            ("1 -1", 'a token id must be a number from 0 to 4294967295, not "-1"'),
            (f"{2**32}", "a token id must be a number"),
            ("Plain text", 'not "Plain"'),
        ):
            with self.subTest(cause):
                self.assert_refused(run(program, self.small, "f32", "1", stdin=ids), cause)

    def test_bad_weights(self) -> None:
        good = self.small.read_bytes()

        def changed(**fields: float) -> bytes:
            return HEADER.pack(b"LKLLAMA1", *(SMALL | fields).values()) + good[HEADER.size :]

        for content, cause in (
            (good[: HEADER.size - 1], "ends within the header"),
            (good[:1000], "ends within the embeddings"),
            (good[:-1000], "ends within a layer's weights"),
            (good[:-1], "ends within the final norm"),
            (good + b"more", "has 4 bytes more"),
            (b"LKBERT01" + good[8:], "is not a file of weights"),
            (changed(num_key_value_heads=0), "kv_heads is 0"),
            (changed(num_key_value_heads=4), "4 kv_heads do not divide 6 heads"),
            (changed(num_attention_heads=8), "8 heads do not divide a width of 120 into even"),
            (changed(eos_token_id=203), "end_token is 203"),
            (changed(rope_theta=math.nan), "rotary_base is nan"),
            (good[:-4] + b"\xff" * 4, "the weights are damaged"),
        ):
            with self.subTest(cause):
                outcome = run(program, self.file("w", content), "q4_0", "1", stdin="1")
                self.assert_refused(outcome, cause)

    def test_bad_arguments(self) -> None:
        self.assert_refused(run(program), "usage")
        self.assert_refused(run(program, self.folder / "absent", "f32", "1"), "No such file")
        self.assert_refused(run(program, self.small, "q5", "1"), 'q8_0 or q4_0, not "q5"')
        self.assert_refused(run(program, self.small, "f32", "0"), "MAX_TOKENS must be a number")


class Chat(Case):
    def ask(self, prompt: str | bytes, storage: str = "q8_0", max_tokens: int = 100) -> Outcome:
        options = "--prompt", prompt, f"--storage={storage}", f"--max-tokens={max_tokens}"
        return run(sys.executable, HERE / "chat.py", program, weights, *options)

    def test_the_template_is_the_published_one(self) -> None:
        template = fetch_json(MODEL, "tokenizer_config.json")["chat_template"]
        self.assertIn(f"<|im_start|>system\n{chat.SYSTEM}<|im_end|>\n", template)
        spelt = (
            f"<|im_start|>system\n{chat.SYSTEM}<|im_end|>\n"
            "<|im_start|>user\n\n 12 cafés <|im_end|>\n<|im_start|>assistant\n"
        )
        self.assertEqual(
            chat.conversation("\n 12 cafés "), list(chat.tokenizer().encode(spelt).ids)
        )
        end = published().config["eos_token_id"]
        self.assertEqual(chat.conversation("<|im_end|>").count(end), 2)

    def test_every_storage_answers_and_ends_its_turn(self) -> None:
        for storage in LARGEST_KL:
            with self.subTest(storage):
                outcome = self.ask("What is the capital of France? Answer briefly.", storage)
                self.assertIn("Paris", self.output(outcome)[0])
                self.assertNotIn("<|", outcome.stdout)
                self.assertNotIn("cut off", outcome.stderr)
                self.assertRegex(outcome.stderr, r"answer: \d+ tokens, \d+ a second")

    def test_a_character_of_several_tokens_comes_whole_or_not_at_all(self) -> None:
        prompt = 'Repeat this exactly: "東京"'
        self.assertGreater(len(chat.encode("京")), 1)
        whole = self.output(self.ask(prompt, "f16"))[0]
        self.assertIn("東京", whole)
        before = whole.partition("京")[0]
        outcome = self.ask(prompt, "f16", len(chat.encode(before)) + 1)
        self.assertEqual(self.output(outcome), [before])
        self.assertIn("cut off at MAX_TOKENS", outcome.stderr)

    def test_bad_prompts(self) -> None:
        self.assert_refused(self.ask(" \n"), "the prompt is empty")
        self.assert_refused(self.ask(b"caf\xe9"), "the prompt is not Unicode text")
        self.assert_refused(self.ask("1" * 8192), "too long: the model takes at most 8192 tokens")


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    program, shared_object, weights = (Path(argument).resolve() for argument in sys.argv[1:4])
    library = CDLL(str(shared_object))
    unittest.main(argv=[sys.argv[0], *sys.argv[4:]])
