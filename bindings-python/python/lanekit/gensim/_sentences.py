"""The sentences or documents of a `corpus_file`, as the scan of the vocabulary reads them."""

from collections.abc import Iterator
from typing import Any

from gensim.models.doc2vec import TaggedLineDocument
from gensim.models.word2vec import LineSentence

_MARK = "\ufeff"


class UnmarkedSentences(LineSentence):  # type: ignore[misc]
    """Drops any byte-order mark at the start of a sentence. Joined files have several."""

    def __iter__(self) -> Iterator[list[str]]:
        for words in super().__iter__():
            _drop_marks(words)
            if words:
                yield words


class UnmarkedDocuments(TaggedLineDocument):  # type: ignore[misc]
    """The same for documents."""

    def __iter__(self) -> Iterator[Any]:
        for document in super().__iter__():
            _drop_marks(document.words)
            yield document


def _drop_marks(words: list[str]) -> None:
    while words and words[0].startswith(_MARK):
        words[:1] = words[0].lstrip(_MARK).split()
