"""What `run --quality` does: scores the vectors of lanekit's trainer beside gensim's."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from gensim.models import KeyedVectors

from compare import report
from compare.measuring import checked
from compare.native import SUBJECT, Lanekit, Libraries
from compare.word2vec import corpora
from compare.word2vec.scores import Scores, gensim_scores, score
from compare.word2vec.trainer import MODES, Trainer

MOST_LOSS = 0.015
LEAST_SEEDS = 3
"""The seed alone moves a score by up to 0.02, so fewer give no verdict."""


def quality(libraries: Libraries, text: str, runs: int) -> None:
    """Judges the modes whose label contains `text`, on the mean over seeds 1 to `runs`."""
    modes = {label: mode for label, mode in MODES.items() if text in label}
    if not modes:
        sys.exit(f"compare: no row's label contains {text!r}")

    seeds, complete = range(1, runs + 1), runs >= LEAST_SEEDS
    records, missed = [], False
    for label, mode in modes.items():
        with checked(label, libraries):
            corpus = corpora.dictionary()
            ours = mean([trainer_scores(libraries.lanekit, corpus, mode, seed) for seed in seeds])
            theirs = mean([gensim_scores(corpus, mode["skip_gram"], seed) for seed in seeds])
        for test in ours:
            floor = theirs[test] - MOST_LOSS
            below = complete and not ours[test] >= floor
            missed |= below
            figures = {SUBJECT: ours[test], "gensim": theirs[test], "Floor": floor}
            cells = {name: f"{figure:.3f}" for name, figure in figures.items()}
            verdict = report.outcome(below, complete)
            records.append({"Work": f"{label}: {test}", **cells, "Verdict": verdict})

    print("# The quality of lanekit's word vectors")
    print(
        report.section(
            f"gensim's defaults, gensim on one worker, mean of seeds 1 to {runs}", records
        )
    )
    if missed:
        sys.exit("compare: a floor is missed")


def trainer_scores(lanekit: Lanekit, corpus: Path, mode: Mapping[str, int], seed: int) -> Scores:
    """The vectors reach gensim as a user's would, in a file. Any workers give the same ones."""
    model = Trainer(lanekit, corpus, seed=seed, workers=2, **mode)
    with closing(model), TemporaryDirectory() as folder:
        model.train(corpora.write(Path(folder, "corpus"), corpora.read_lines(corpus, None)))
        model.save(path := Path(folder, "vectors"))
        return score(KeyedVectors.load_word2vec_format(path, binary=True))


def mean(scores: Sequence[Scores]) -> Scores:
    return {test: fmean(seed[test] for seed in scores) for test in scores[0]}
