"""The memory of lanekit's word2vec trainer, and how that and its time grow with the corpus."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from compare.checks import CheckError
from compare.native import Libraries
from compare.word2vec import corpora, footprint
from compare.word2vec.footprint import Footprint
from compare.workload import Survey

MIN_COUNT = 5

PEAK = "Peak on the corpus, MB"
PEAK_ONE_LINE = "Peak on the corpus as one line, MB"
PEAK_TENFOLD = "Peak on ten times the corpus, MB"
MEMORY_GROWTH = "Growth of the peak in training from twice to ten times the corpus, MB"
TIME_GROWTH = "Growth of the time at ten times the corpus, factor"

CEILINGS = {
    PEAK: 64,
    PEAK_ONE_LINE: 64,
    PEAK_TENFOLD: 64,
    # None, but for one huge page in each matrix. A byte and a half per added line exceeds it.
    MEMORY_GROWTH: 4.2,
    # Ten, and a tenth for the drift of the machine's speed.
    TIME_GROWTH: 11,
}


def group(libraries: Libraries) -> Survey:
    title = "The word2vec trainer's memory beyond its matrices, and its growth"
    return Survey(title, list(CEILINGS), CEILINGS, partial(measure, libraries.lanekit.path))


def measure(library: Path, limit: int | None) -> dict[str, float]:
    corpus = corpora.dictionary()
    lines = corpora.read_lines(corpus, limit)

    def epoch(once: list[bytes], copies: int = 1) -> Footprint:
        with TemporaryDirectory() as folder:
            text = corpora.write(Path(folder, "corpus"), once * copies)
            if limit:
                return footprint.measure(library, corpus, MIN_COUNT, text)
            return footprint.measure(library, text.path, MIN_COUNT * copies, text)

    # The plain corpus goes before and after the long one, which cancels a steady drift.
    before, tenfold, after = epoch(lines), epoch(lines, 10), epoch(lines)
    # The trainer takes a sixteenth of all words at a time, up to a limit that this reaches.
    twofold = epoch(lines, 2)
    one_line = epoch([b" ".join(lines)])
    if any(it.vocabulary != before.vocabulary for it in (twofold, tenfold, one_line)):
        raise CheckError("the forms of the corpus give vocabularies of different sizes")

    return {
        PEAK: before.peak,
        PEAK_ONE_LINE: one_line.peak,
        PEAK_TENFOLD: tenfold.peak,
        MEMORY_GROWTH: tenfold.training_peak - twofold.training_peak,
        TIME_GROWTH: 2 * tenfold.seconds / (before.seconds + after.seconds),
    }
