"""Random text for word2vec, and how much work an epoch on it is."""

import heapq
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from compare.trainer_sweep.case import zipf
from compare.word2vec.corpora import Text

LETTERS = 6
"""The length of every word."""


@dataclass(frozen=True)
class Corpus:
    text: Text
    words: NDArray[np.int64]
    """A row of word numbers for each sentence."""

    @classmethod
    def write(
        cls, path: Path, random: np.random.Generator, vocabulary: int, sentence: int, count: int
    ) -> Self:
        """Writes about `count` words by Zipf's law, among them every word of the vocabulary.

        So that there is something to learn, a sentence has mostly odd words or mostly even ones.
        """
        words = zipf(random, vocabulary, -(-count // sentence) * sentence).reshape(-1, sentence)
        words = np.minimum(words & ~1 | np.arange(len(words))[:, None] % 2, vocabulary - 1)
        words.flat[random.choice(words.size, vocabulary, replace=False)] = np.arange(vocabulary)
        numbers = random.choice(26**LETTERS, vocabulary, replace=False)
        spellings = np.full((vocabulary, LETTERS + 1), ord(" "), np.uint8)
        spellings[:, :-1] = ord("a") + numbers[:, None] // 26 ** np.arange(LETTERS) % 26
        letters = spellings[words]
        letters[:, -1, -1] = ord("\n")
        letters.tofile(path)
        return cls(Text(path, len(words), words.size), words)

    def work(
        self, random: np.random.Generator, sample: float, window: int, shrink_windows: bool
    ) -> tuple[int, int, float]:
        """The kept words and the pairs of an epoch, and the mean length of a kept word's path."""
        counts = np.bincount(self.words.ravel())
        ratios = sample * self.words.size / counts
        chances = np.sqrt(ratios) + ratios if sample else np.ones(len(counts))
        is_kept = random.random(self.words.shape) < chances[self.words]
        before = is_kept.cumsum(axis=1) - 1
        after = before[:, -1:] - before
        reach = random.integers(1, window + 1, is_kept.shape) if shrink_windows else window
        pairs = (np.minimum(before, reach) + np.minimum(after, reach))[is_kept].sum()
        path = np.average(_path_lengths(counts), weights=counts * np.minimum(chances, 1))
        return int(is_kept.sum()), int(pairs), float(path)


def _path_lengths(counts: NDArray[np.int64]) -> list[int]:
    """The depth of each word in a Huffman tree."""
    heap = sorted((count, word) for word, count in enumerate(counts.tolist()))
    parents = [0] * (2 * len(counts) - 1)
    for node in range(len(counts), len(parents)):
        (first, left), (second, right) = heapq.heappop(heap), heapq.heappop(heap)
        parents[left] = parents[right] = node
        heapq.heappush(heap, (first + second, node))
    depths = [0] * len(parents)
    for node in reversed(range(len(parents) - 1)):
        depths[node] = depths[parents[node]] + 1
    return depths[: len(counts)]
