"""The C trainer with character n-grams against the `fasttext` program, from text to saved model.

Both have the program's defaults, but for one epoch: 100 floats, a window of 5, 5 negatives, words
seen 5 times, sample 1e-4, a rate from 0.05 to 0, and n-grams of 3 to 6 characters in 2,000,000
buckets. Both write the `.bin` and the vectors as text. Only lanekit waits for the disk.
"""

import subprocess
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_model
from gensim.test.utils import datapath

from compare.arrays import Floats
from compare.checks import CheckError
from compare.native import Lanekit, Libraries
from compare.word2vec import corpora, trainer
from compare.word2vec.corpora import Text
from compare.word2vec.trainer import Trainer
from compare.workload import Group, LongRow, each

PEER = "fasttext"
INSTALL = Path(__file__).parents[4] / "scripts" / "apt-install"
FLOOR = 3.0

MODES = {"CBOW": "cbow", "Skip-gram": "skipgram"}
THREADS = {"one thread": 1, "two threads": 2}
SETTINGS = {"epochs": 1, "sample": 1e-4, "alpha": 0.05, "min_alpha": 0, "max_n": 6}
"""Where the program's differ from lanekit's defaults."""

WORDS = "the", "of", "dictionaryish", "naïveté"
"""Two words of every vocabulary, and two of none."""

MOST_LOSS = 0.05
"""How far lanekit's score on WordSim-353 may lie below the program's, in a single run."""


def group(libraries: Libraries) -> Group:
    rows = [
        LongRow(
            f"{mode}, {label}",
            partial(contest, libraries.lanekit, command, threads),
            trainer.NAME,
            PEER,
        )
        for mode, command in MODES.items()
        for label, threads in THREADS.items()
    ]
    floors = dict.fromkeys(rows, FLOOR)
    return Group("FastText from text to saved model, per word", rows, each("FastText", floors))


def contest(
    lanekit: Lanekit, command: str, threads: int, _subjects: Sequence[str], limit: int | None
) -> dict[str, float]:
    subprocess.run([INSTALL, PEER], check=True)
    with TemporaryDirectory() as folder:
        text = corpora.write(
            Path(folder, "corpus"), corpora.read_lines(corpora.dictionary(), limit)
        )
        ours, theirs = Path(folder, "ours"), Path(folder, "theirs")
        seconds = {
            trainer.NAME: run_trainer(lanekit, command, threads, text, ours),
            PEER: run_program(command, threads, text, theirs),
        }
        # A part of the corpus teaches too little for a score.
        if limit is None:
            check_quality(ours, theirs)
        check_gensim_reads(lanekit, command, Path(folder))
    return {name: time / text.words for name, time in seconds.items()}


def run_program(command: str, threads: int, text: Text, stem: Path) -> float:
    files = ["-input", str(text.path), "-output", str(stem)]
    settings = ["-epoch", "1", "-thread", str(threads), "-verbose", "0"]
    start = perf_counter()
    subprocess.run([PEER, command, *files, *settings], check=True)
    seconds = perf_counter() - start
    # Otherwise the system would write it to the disk during the next run.
    stem.with_suffix(".bin").unlink()
    return seconds


def run_trainer(lanekit: Lanekit, command: str, threads: int, text: Text, stem: Path) -> float:
    """Afterwards it checks that the program finds the same vectors in the file."""
    path, start = stem.with_suffix(".bin"), perf_counter()
    model = Trainer(
        lanekit, text.path, skip_gram=command == "skipgram", workers=threads, **SETTINGS
    )
    with closing(model):
        model.train(text)
        model.save(path, trainer.FASTTEXT_FORMAT)
        model.save(stem.with_suffix(".vec"), trainer.TEXT_FORMAT)
        vectors = [model.text_vector(word) for word in WORDS]
    seconds = perf_counter() - start
    check_program_reads(path, vectors)
    return seconds


def check_program_reads(path: Path, vectors: Sequence[Floats]) -> None:
    command = [PEER, "print-word-vectors", str(path)]
    printed = subprocess.check_output(command, input="\n".join(WORDS), encoding="utf-8")
    found = np.array([line.split()[1:] for line in printed.splitlines()], dtype=float)
    # It prints five digits.
    if not np.allclose(found, vectors, rtol=1e-4, atol=1e-6):
        raise CheckError(f"{PEER} finds other vectors in lanekit's file")


def check_gensim_reads(lanekit: Lanekit, command: str, folder: Path) -> None:
    """On a small model, as gensim is slow to load a large one."""
    text = corpora.write(folder / "small", corpora.read_lines(corpora.dictionary(), 20_000))
    model = Trainer(lanekit, text.path, skip_gram=command == "skipgram", bucket=5000, **SETTINGS)
    with closing(model):
        model.train(text)
        model.save(path := folder / "small.bin", trainer.FASTTEXT_FORMAT)
        found = load_facebook_model(str(path)).wv
        same_unknown = all(np.array_equal(found[word], model.text_vector(word)) for word in WORDS)
        if not (same_unknown and np.array_equal(found.vectors, model.vectors())):
            raise CheckError("gensim finds other vectors in lanekit's file")


def check_quality(ours: Path, theirs: Path) -> None:
    def score(stem: Path) -> float:
        vectors = KeyedVectors.load_word2vec_format(stem.with_suffix(".vec"))
        return float(vectors.evaluate_word_pairs(datapath("wordsim353.tsv"))[1].statistic)

    own, peers = score(ours), score(theirs)
    if not own >= peers - MOST_LOSS:
        raise CheckError(f"lanekit scores {own:.3f} on WordSim-353, and {PEER} {peers:.3f}")
