"""The texts to train on, each a file with a sentence per line."""

import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from compare import store
from compare.checks import CheckError

BUILDER = Path(__file__).parents[2] / "dictionary_corpus.py"


def dictionary() -> Path:
    """The dictionary corpus. The first use builds it."""

    def build(path: Path) -> None:
        command = [sys.executable, str(BUILDER), str(path)]
        if subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode:
            raise CheckError(f"{BUILDER.name} failed")

    return store.file("dictionary.txt", build)


def read_lines(path: Path, limit: int | None, copies: int = 1) -> list[bytes]:
    """The lines of some copies of a file, up to the one that reaches `limit` words."""
    lines = path.read_bytes().splitlines() * copies
    if limit is not None:
        for count, line in enumerate(lines, 1):
            limit -= len(line.split())
            if limit <= 0:
                return lines[:count]
    return lines


@dataclass(frozen=True)
class Text:
    """A file, and how much it holds."""

    path: Path
    sentences: int
    words: int

    def check_covered(self, trainer: str, words: int) -> None:
        """Checks a trainer's own count of the words that it went through."""
        if words != self.words:
            raise CheckError(f"{trainer} went through {words:,} words of {self.words:,}")


def write(path: Path, lines: Sequence[bytes]) -> Text:
    with path.open("wb") as file:
        file.writelines(line + b"\n" for line in lines)
    return Text(path, len(lines), sum(len(line.split()) for line in lines))
