"""One module per table of the report. Each has a function `family` that lists its rows."""

from collections.abc import Callable

from compare.families import dense, division, ffm, softmax, word2vec
from compare.native import Libraries
from compare.workload import Family

FAMILIES: dict[str, Callable[[Libraries], Family]] = {
    "dense": dense.family,
    "softmax": softmax.family,
    "division": division.family,
    "ffm": ffm.family,
    "word2vec": word2vec.family,
}
