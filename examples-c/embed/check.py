"""Tests the example from outside: check.py EMBED WEIGHTS [options of unittest]."""

import codecs
import math
import sys
import unittest
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from common.testing import Outcome, ProgramCase, run
from embed.prepare import HEADER

REFERENCE = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256
VOCABULARY = 30522

LEAST_COSINE = 0.9999
LARGEST_DIFFERENCE = 1e-5
"""In one element. The cosine alone would let a wrong length or a rough GELU pass."""

HERE = Path(__file__).parent
SENTENCES = HERE / "sentences.txt"
LINES = SENTENCES.read_text(encoding="utf-8").splitlines()
HELLO = b"101 7592 102\thello\n"

program: Path
weights: Path


@cache
def reference_model() -> onnxruntime.InferenceSession:
    path = hf_hub_download(REFERENCE, "onnx/model.onnx")
    return onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])


@cache
def reference_tokenizer() -> Tokenizer:
    return Tokenizer.from_file(hf_hub_download(REFERENCE, "tokenizer.json"))


@cache
def reference(sentence: str) -> tuple[int, NDArray[np.float64]]:
    """The number of tokens and the embedding, by way of nothing that `embed` uses."""
    tokenizer = reference_tokenizer().compile()
    encoding = tokenizer.encode(sentence, padding=None, truncation=Truncation(MAX_TOKENS))
    ids = np.array([encoding.ids], np.int64)
    inputs = {
        "input_ids": ids,
        "attention_mask": np.ones_like(ids),
        "token_type_ids": np.zeros_like(ids),
    }
    (states,) = reference_model().run(["last_hidden_state"], inputs)
    mean = states[0].mean(axis=0, dtype=np.float64)
    return ids.size, mean / np.linalg.norm(mean)


class Case(ProgramCase):
    programs = "embed", "prepare"

    def setUp(self) -> None:
        super().setUp()
        self.tokens = self.folder / "tokens"

    def tokenise(self, sentences: Path, *options: str | bytes) -> Outcome:
        return run(sys.executable, HERE / "prepare.py", "tokens", *options, sentences, self.tokens)


class Results(Case):
    def test_embeddings_match_onnxruntime(self) -> None:
        too_long = " ".join(LINES * 3)
        # Short sentences follow the longest, to show anything that it leaves in the buffers.
        sentences = [
            too_long,
            "Bread",
            "Größere Cafés in 東京 и Москве 🍞",
            " ".join(LINES),
            *LINES,
        ]
        self.assertEqual(reference(too_long)[0], MAX_TOKENS)

        tokenised = self.tokenise(self.file("text", "\n".join(sentences).encode()))
        self.output(tokenised)
        self.assertEqual(tokenised.stderr.count(f"only {MAX_TOKENS} of the"), 1)
        lines = self.output(run(program, "vectors", weights, self.tokens))

        print("\ntokens  1 - cosine  largest difference")
        for sentence, line in zip(sentences, lines, strict=True):
            count, expected = reference(sentence)
            actual = np.array(line.split(), np.float64)
            cosine = actual @ expected / np.linalg.norm(actual)
            difference = np.abs(actual - expected).max()
            print(f"{count:6}  {1 - cosine:10.1e}  {difference:18.1e}  {sentence[:40]}", flush=True)
            with self.subTest(sentence[:40]):
                self.assertGreaterEqual(cosine, LEAST_COSINE)
                self.assertLessEqual(difference, LARGEST_DIFFERENCE)

    def test_ranking(self) -> None:
        for query, best in (
            ("How do I bake bread?", "Knead the dough"),
            ("Who won the football match?", "The goalkeeper"),
        ):
            with self.subTest(query):
                self.output(self.tokenise(SENTENCES, "--query", query))
                _, heading, *rows = self.output(run(program, "rank", weights, self.tokens))
                self.assertEqual(heading, f"  query: {query}")
                self.assertIn(best, rows[0])

                expected = [(reference(line)[1] @ reference(query)[1], line) for line in LINES]
                for row, (cosine, line) in zip(rows, sorted(expected, reverse=True), strict=True):
                    similarity, text = row.split(maxsplit=1)
                    self.assertEqual(text, line)
                    # Three decimals are printed.
                    self.assertAlmostEqual(float(similarity), cosine, delta=0.00051)


class Text(Case):
    def test_marks_line_ends_and_blank_lines_change_nothing(self) -> None:
        self.output(self.tokenise(self.file("clean", "A café.\nTwo words\n".encode())))
        clean = self.tokens.read_bytes()
        self.assertEqual(clean.count(b"\n"), 2)
        messy = "A café. \r\n\r\n \t\r\nTwo\twords"
        for content in (
            codecs.BOM_UTF8 + messy.encode(),
            codecs.BOM_UTF8 + f"\r\n{messy}\r\n\r\n".encode(),
        ):
            with self.subTest(content):
                self.tokens.unlink()
                self.output(self.tokenise(self.file("messy", content)))
                self.assertEqual(self.tokens.read_bytes(), clean)

    def test_bad_sentences(self) -> None:
        for content, cause in (
            (codecs.BOM_UTF8 + b"\r\n \n", "has no sentences"),
            ("café".encode("latin-1"), "is not UTF-8"),
            ("cafe".encode("utf-16"), "is not UTF-8"),
            ("cafe".encode("utf-16-le"), "has a NUL character"),
        ):
            with self.subTest(cause):
                self.assert_refused(self.tokenise(self.file("text", content)), cause)
        self.assert_refused(self.tokenise(self.folder / "absent"), "No such file")

    def test_bad_queries(self) -> None:
        self.assert_refused(self.tokenise(SENTENCES, "--query", " "), "the query is empty")
        self.assert_refused(self.tokenise(SENTENCES, "--query", b"caf\xe9"), "is not Unicode text")


class Refusals(Case):
    def test_bad_tokens(self) -> None:
        for content, cause in (
            (b"", "is empty"),
            (HELLO[:-3], "is truncated"),
            (b"LKBERT01\0\0\n", "is not a file of tokens"),
            (b"Plain text\n", "line 1: expected a token id"),
            (HELLO + b"101 -1 102\tx\n", "line 2: expected a token id"),
            (HELLO + b"101 102\n", "line 2: expected a space or a tab"),
            (HELLO + b"%d\tx\n" % VOCABULARY, f"line 2: token id {VOCABULARY} is out of range"),
            (HELLO + b"%d\tx\n" % 2**32, "line 2: a token id is out of range"),
            (HELLO + b"1 " * MAX_TOKENS + b"1\tx\n", f"has {MAX_TOKENS + 1} tokens"),
            (HELLO, "no sentence to rank"),
        ):
            with self.subTest(cause):
                self.assert_refused(run(program, "rank", weights, self.file("t", content)), cause)

    def test_the_last_id_and_a_single_token_are_taken(self) -> None:
        tokens = self.file("t", b"%d\tx\n" % (VOCABULARY - 1))
        (line,) = self.output(run(program, "vectors", weights, tokens))
        self.assertAlmostEqual(math.hypot(*map(float, line.split())), 1, places=6)

    def test_bad_weights(self) -> None:
        good = weights.read_bytes()
        tokens = self.file("t", HELLO)
        names = "mark", "vocabulary", "max_tokens", "width", "heads", "inner", "layers", "epsilon"
        header = dict(zip(names, HEADER.unpack_from(good), strict=True))

        def changed(**fields: float) -> bytes:
            return HEADER.pack(*(header | fields).values()) + good[HEADER.size :]

        def check(content: bytes, cause: str) -> None:
            with self.subTest(cause):
                self.assert_refused(run(program, "vectors", self.file("w", content), tokens), cause)

        check(b"", "ends within the header")
        check(good[: HEADER.size - 1], "ends within the header")
        check(good[:1000], "ends within the words")
        check(good[:-1_000_000], "ends within a layer's weights")
        check(good[:-1], "ends within a normalisation's shift")
        check(good + b"more", "has 4 bytes more")
        check(HELLO, "is not a file of weights")
        check(changed(heads=0), "heads is 0")
        check(changed(heads=7), "7 heads do not divide")
        check(changed(width=2**31), f"width is {2**31}")
        check(changed(vocabulary=2**20, width=2**20, heads=1), "ends within the words")
        check(changed(epsilon=math.nan), "epsilon is nan")
        check(good[:-4] + b"\xff" * 4, "the weights are damaged")

    def test_bad_arguments(self) -> None:
        tokens = self.file("t", HELLO)
        for path, cause in ((self.folder / "absent", "No such file"), (self.folder, "directory")):
            with self.subTest(cause):
                self.assert_refused(run(program, "vectors", path, tokens), cause)
                self.assert_refused(run(program, "vectors", weights, path), cause)
        self.assert_refused(run(program, "sort", weights, tokens), "usage")
        self.assert_refused(run(program), "usage")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    program, weights = (Path(argument).resolve() for argument in sys.argv[1:3])
    unittest.main(argv=[sys.argv[0], *sys.argv[3:]])
