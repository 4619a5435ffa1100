"""Stands in for `evaluate_word_analogies`.

gensim's own method still reads the questions, judges the answers and logs. It runs on a shallow
copy of the vectors, whose `most_similar` answers all of the file's questions at its first call.
"""

import os
from itertools import pairwise
from typing import Any

import numpy as np

from lanekit.gensim._patches import Function, Patch
from lanekit.gensim._vectors.neighbours import Answer, Search

# Similarities that are closer than this may have another order in gensim's arithmetic.
NEAR_TIE = 1e-6

Question = tuple[str, ...]


def evaluate_word_analogies(
    stock: Function,
    kv: Any,
    /,
    analogies: Any,
    restrict_vocab: int | None = 300000,
    case_insensitive: bool = True,
    *args: Any,
    **kwargs: Any,
) -> Any:
    """Replaces the method."""
    path, args = analogies, (analogies, restrict_vocab, case_insensitive, *args)
    # The file is read twice, which a pipe does not allow.
    is_file = isinstance(path, str | os.PathLike) and os.path.isfile(os.path.expanduser(path))
    if not (is_file and Search.serves(kv)):
        return stock(kv, *args, **kwargs)
    kv.fill_norms()
    twin = object.__new__(type(kv))
    vars(twin).update(vars(kv))
    twin.most_similar = _Answers(twin, path, case_insensitive).most_similar
    try:
        return stock(twin, *args, **kwargs)
    finally:
        del twin.most_similar


class _Answers:
    """The answers to the questions in a file."""

    def __init__(self, kv: Any, path: Any, in_upper_case: bool) -> None:
        self.kv, self.path, self.in_upper_case = kv, path, in_upper_case
        self.known: dict[Question, Answer] | None = None

    def most_similar(
        self, positive: list[str], negative: list[str], topn: int, restrict_vocab: int | None
    ) -> Any:
        """The calls of one evaluation differ only in their words."""
        if self.known is None:
            self.known = self._answer_all(topn, restrict_vocab)
        return self.known.get((*negative, *positive)) or type(self.kv).most_similar(
            self.kv, positive, negative, topn=topn, restrict_vocab=restrict_vocab
        )

    def _answer_all(self, topn: int, restrict_vocab: int | None) -> dict[Question, Answer]:
        """Leaves to gensim each answer that has a near tie, or too few keys."""
        # During its call, gensim puts the words that take part here, in the questions' case.
        rows = self.kv.key_to_index
        questions = self._read(rows)
        search = Search(self.kv, restrict_vocab)
        triples = np.array([rows[word] for it in questions for word in it], np.uint32)
        answers = search.nearest(triples.reshape(-1, 3), topn + 1)
        return {
            question: answer[:topn]
            for question, answer in zip(questions, answers, strict=True)
            if len(answer) > topn and min(a[1] - b[1] for a, b in pairwise(answer)) > NEAR_TIE
        }

    def _read(self, rows: dict[str, int]) -> list[Question]:
        """The first three words of each line that has four known ones."""
        from gensim import utils

        with utils.open(self.path, "rb") as stream:
            lines = (line.decode(errors="replace") for line in stream)
            items = map(str.split, map(str.upper, lines) if self.in_upper_case else lines)
            return [
                tuple(it[:3]) for it in items if len(it) == 4 and all(map(rows.__contains__, it))
            ]


PATCHES = [Patch("keyedvectors.KeyedVectors.evaluate_word_analogies", evaluate_word_analogies)]
