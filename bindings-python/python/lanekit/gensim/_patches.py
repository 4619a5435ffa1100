"""How a module names the functions of gensim's that it stands in for."""

from collections.abc import Callable
from typing import Any, NamedTuple

Function = Callable[..., Any]


class Patch(NamedTuple):
    """While lanekit is enabled, `function` gets the calls, with gensim's own function first."""

    # A function or a method, below `gensim.models`, such as "word2vec.Word2Vec.train".
    path: str
    function: Function
