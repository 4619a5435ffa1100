#!/usr/bin/env python3
"""Builds the word2vec benchmark corpus from Debian's dict-gcide and dict-wn packages.

Each line is one definition, as lower-case words. GCIDE is under the GPL, so the corpus is built
where it is needed and never distributed. If the packages are not installed, they are downloaded to
a temporary folder, which needs no root.
"""

import argparse
import gzip
import hashlib
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

MIN_WORDS = 3
PACKAGES = "dict-gcide", "dict-wn"
INSTALLED = Path("/usr/share/dictd")


class Dictionary(NamedTuple):
    """A dictd file, the pattern that separates its pieces, and that of the markup in them."""

    file: str
    separator: str
    markup: str


DICTIONARIES = (
    Dictionary("gcide.dict.dz", r"\n\s*\n", r"\\[^\\]*\\|\[[^\]]*\]"),
    Dictionary("wn.dict.dz", r"\n(?=\S)", r"(?m)^\s+(?:(?:n|v|adj|adv) )?\d+:|\[(?:syn|ant):"),
)


def find_dictionaries(scratch: Path) -> Path:
    """The folder of the installed dictionaries, or else of a download into `scratch`."""
    if all((INSTALLED / dictionary.file).exists() for dictionary in DICTIONARIES):
        return INSTALLED
    try:
        subprocess.run(["apt-get", "download", *PACKAGES], cwd=scratch, check=True)
        for package in list(scratch.glob("*.deb")):
            subprocess.run(["dpkg-deb", "-x", package, scratch], check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        files = " and ".join(dictionary.file for dictionary in DICTIONARIES)
        raise OSError(
            f"cannot download the dictionaries: {error}\n"
            f"Install Debian's {' and '.join(PACKAGES)} (after `apt-get update`), "
            f"or put their {files} in {INSTALLED}."
        ) from error
    return scratch / INSTALLED.relative_to("/")


def sentences(folder: Path) -> Iterator[str]:
    """Yields the words of each piece of each dictionary, joined by spaces."""
    for dictionary in DICTIONARIES:
        text = gzip.decompress((folder / dictionary.file).read_bytes()).decode("latin-1")
        for piece in re.split(dictionary.separator, text):
            words = re.findall("[a-z]+", re.sub(dictionary.markup, " ", piece).lower())
            if len(words) >= MIN_WORDS:
                yield " ".join(words)


def digest(sentence: str) -> bytes:
    """A sort key that shuffles the corpus alike on every machine."""
    return hashlib.md5(sentence.encode(), usedforsecurity=False).digest()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the corpus file to write")
    parser.add_argument(
        "--dictd",
        type=Path,
        help=f"the folder of the dictionaries (default: {INSTALLED}, or else a download)",
    )
    options = parser.parse_args()

    try:
        with TemporaryDirectory() as scratch:
            folder = options.dictd or find_dictionaries(Path(scratch))
            lines = sorted(set(sentences(folder)), key=digest)
        options.output.parent.mkdir(parents=True, exist_ok=True)
        options.output.write_text("".join(f"{line}\n" for line in lines), encoding="ascii")
    except OSError as error:
        parser.exit(1, f"{parser.prog}: {error}\n")
    tokens = sum(len(line.split()) for line in lines)
    print(f"{options.output}: {len(lines):,} lines, {tokens:,} tokens")


if __name__ == "__main__":
    main()
