"""The sentences of a `corpus_file`, as the scan of the vocabulary reads them."""

from collections.abc import Iterator

from gensim.models.word2vec import LineSentence

_MARK = "\ufeff"


class UnmarkedSentences(LineSentence):  # type: ignore[misc]
    """Drops any byte-order mark at the start of a sentence. Joined files have several."""

    def __iter__(self) -> Iterator[list[str]]:
        for words in super().__iter__():
            while words and words[0].startswith(_MARK):
                words[:1] = words[0].lstrip(_MARK).split()
            if words:
                yield words
