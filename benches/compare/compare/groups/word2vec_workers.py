"""lanekit's word2vec trainer on two workers, against itself on one."""

from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from compare.arrays import Floats
from compare.native import Lanekit, Libraries
from compare.word2vec import corpora
from compare.word2vec.agreement import check_same_geometry
from compare.word2vec.trainer import Trainer
from compare.workload import Group, LongRow, Rule, Target

TWO, ONE = "two workers", "one worker"


def group(libraries: Libraries) -> Group:
    rows = [
        LongRow(f"{name}, size {size}", partial(contest, libraries.lanekit, sg, size), TWO, ONE)
        for name, sg in (("Skip-gram", True), ("CBOW", False))
        for size in (100, 300)
    ]
    # On cores that share no L3 cache, two workers can be slower than one.
    target = Target("word2vec on two workers", rows, Rule.EACH, 0.7)
    return Group("The C trainer on two workers, per word", rows, [target], against_itself=True)


def contest(
    lanekit: Lanekit, skip_gram: bool, size: int, _subjects: Sequence[str], limit: int | None
) -> dict[str, float]:
    """A second worker cannot be paused for turns, so two train both before and after one does.

    The mean of the two times cancels a steady drift in the machine's speed.
    """
    corpus = corpora.dictionary()
    new = partial(Trainer, lanekit, corpus, skip_gram=skip_gram, vector_size=size, epochs=1)
    with TemporaryDirectory() as folder:
        text = corpora.write(Path(folder, "corpus"), corpora.read_lines(corpus, limit))

        def epoch(workers: int) -> tuple[float, Floats]:
            with closing(new(workers=workers)) as model:
                return model.train(text) / text.words, model.vectors().copy()

        (before, first), (one, expected), (after, second) = map(epoch, (2, 1, 2))
    for vectors in first, second:
        check_same_geometry("two workers", vectors, expected)
    return {TWO: (before + after) / 2, ONE: one}
