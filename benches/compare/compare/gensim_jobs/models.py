"""gensim's models, each made by the one call that a user's script has."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import gensim.models
from gensim.models.doc2vec import TaggedLineDocument
from gensim.models.word2vec import LineSentence


class Model(NamedTuple):
    """A class of `gensim.models`, and where it leaves its defaults."""

    kind: str
    architecture: str
    settings: Mapping[str, int]

    @property
    def label(self) -> str:
        return f"{self.kind}, {self.architecture}"

    def train(self, corpus: Path, **settings: object) -> Any:
        """Builds the vocabulary of a file with a sentence per line, and trains on it."""
        reader = TaggedLineDocument if self.kind == "Doc2Vec" else LineSentence
        return getattr(gensim.models, self.kind)(reader(str(corpus)), **self.settings, **settings)


WORD2VEC_CBOW = Model("Word2Vec", "CBOW", {"sg": 0})
WORD2VEC_SKIP_GRAM = Model("Word2Vec", "skip-gram", {"sg": 1})
FASTTEXT_CBOW = Model("FastText", "CBOW", {"sg": 0})
FASTTEXT_SKIP_GRAM = Model("FastText", "skip-gram", {"sg": 1})
DOC2VEC_DM = Model("Doc2Vec", "DM", {"dm": 1})
DOC2VEC_DBOW = Model("Doc2Vec", "DBOW", {"dm": 0})
