"""What `run --quality` does: scores the vectors that lanekit trains beside gensim's."""

import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from gensim.models import KeyedVectors

from compare import report
from compare.gensim_jobs import quality as gensim_jobs
from compare.gensim_jobs.models import Model
from compare.measuring import checked
from compare.native import SUBJECT, Lanekit, Libraries
from compare.word2vec import corpora, package
from compare.word2vec.scores import Scores, gensim_scores, score
from compare.word2vec.trainer import MODES, Trainer

MOST_LOSS = 0.015
LEAST_SEEDS = 3
"""The seed alone moves a score by up to 0.02, so fewer give no verdict."""

Scorer = Callable[[Path, int], Scores]
"""Trains on a corpus with a seed."""


def quality(libraries: Libraries, text: str, runs: int) -> None:
    """Judges the modes whose label contains `text`, on the mean over seeds 1 to `runs`."""
    modes = {label: pair for label, pair in scorers(libraries.lanekit).items() if text in label}
    if not modes:
        sys.exit(f"compare: no row's label contains {text!r}")

    seeds, complete = range(1, runs + 1), runs >= LEAST_SEEDS
    records, missed = [], False
    for label, pair in modes.items():
        with checked(label, libraries):
            corpus = corpora.dictionary()
            ours, theirs = (mean([scorer(corpus, seed) for seed in seeds]) for scorer in pair)
        for test in ours:
            cells = {SUBJECT: f"{ours[test]:.3f}", "gensim": f"{theirs[test]:.3f}"}
            if test == gensim_jobs.PEAK:
                cells = {SUBJECT: f"{ours[test]:.0f}", "gensim": f"{theirs[test]:.0f}"}
                fails = ours[test] > theirs[test]
                verdict = report.outcome(fails)
            else:
                floor = theirs[test] - MOST_LOSS
                cells["Floor"] = f"{floor:.3f}"
                fails = complete and not ours[test] >= floor
                verdict = report.outcome(fails, complete)
            missed |= fails
            records.append({"Work": f"{label}: {test}", **cells, "Verdict": verdict})

    print("# The quality of lanekit's vectors")
    print(report.section(f"gensim's defaults, mean of seeds 1 to {runs}", records))
    if missed:
        sys.exit("compare: a floor or a ceiling is missed")


def scorers(lanekit: Lanekit) -> dict[str, tuple[Scorer, Scorer]]:
    """lanekit's and stock gensim's, for each mode."""
    from_c: dict[str, tuple[Scorer, Scorer]] = {
        label: (partial(trainer_scores, lanekit, mode), partial(gensim_scores, mode["skip_gram"]))
        for label, mode in MODES.items()
    }
    return from_c | {
        f"{model.label}, two workers": (
            partial(package_scores, model),
            partial(gensim_jobs.gensim_scores, model),
        )
        for model in gensim_jobs.MODELS
    }


def package_scores(model: Model, corpus: Path, seed: int) -> Scores:
    package.install()
    return gensim_jobs.lanekit_scores(model, corpus, seed)


def trainer_scores(lanekit: Lanekit, mode: Mapping[str, int], corpus: Path, seed: int) -> Scores:
    """The vectors reach gensim as a user's would, in a file. Any workers give the same ones."""
    model = Trainer(lanekit, corpus, seed=seed, workers=2, **mode)
    with closing(model), TemporaryDirectory() as folder:
        model.train(corpora.write(Path(folder, "corpus"), corpora.read_lines(corpus, None)))
        model.save(path := Path(folder, "vectors"))
        return score(KeyedVectors.load_word2vec_format(path, binary=True))


def mean(scores: Sequence[Scores]) -> Scores:
    return {test: fmean(seed[test] for seed in scores) for test in scores[0]}
