"""FastText's n-grams and word vectors have gensim's bits."""

import itertools
import weakref

import numpy as np
import pytest
from gensim.models import FastText, fasttext

import lanekit
from lanekit.gensim._vocab import subwords
from states import assert_as_gensim, assert_fails_as_gensim
from support import LEE

WORDS = ["", "a", "ab", "<>", "é", "naïve", "東京都", "😀x😀", "a\0b", "\x7f\x80", "aaaaaaaaaaaa"]
REPLACED = [
    *("ft_ngram_hashes", "FastText.estimate_memory"),
    *("FastTextKeyedVectors.recalc_char_ngram_buckets", "FastTextKeyedVectors.adjust_vectors"),
]


def built(sentences=(WORDS, *LEE[:3]), **settings):
    model = FastText(**{"vector_size": 5, "min_count": 1, "bucket": 997, **settings})
    model.build_vocab(sentences)
    return model


def test_hashes():
    cases = list(itertools.product(WORDS, [0, 1, 2, 3, 5], [0, 1, 2, 6, 40], [1, 2**32 - 1]))
    assert_as_gensim(lambda: [fasttext.ft_ngram_hashes(*it) for it in cases], without=REPLACED)


@pytest.mark.parametrize(
    "settings",
    [
        {"vector_size": 100},
        {"vector_size": 1, "min_n": 0, "max_n": 2, "hs": 1},
        {"vector_size": 16, "min_n": 1, "max_n": 1, "hs": 1, "negative": 0},
        {"vector_size": 37, "min_n": 9, "max_n": 9, "bucket": 1},
    ],
)
def test_tables(settings):
    def work():
        model = built(**settings)
        return model, model.estimate_memory(7, {"more": 1}), model.wv["unknown-wörd"]

    assert_as_gensim(work, without=REPLACED)


@pytest.mark.parametrize("settings", [{"bucket": 0}, {"max_n": 0}, {"sentences": [[1, "a", 2.5]]}])
def test_without_buckets_or_strings(settings):
    assert_as_gensim(lambda: built(**settings))


def test_many_words_on_several_threads(monkeypatch):
    monkeypatch.setattr("lanekit.gensim._vocab.subwords._BLOCK", 700)
    threads = lanekit.get_num_threads()
    lanekit.set_num_threads(2)
    try:
        assert_as_gensim(lambda: built(LEE[:12], vector_size=100).wv, without=REPLACED)
    finally:
        lanekit.set_num_threads(threads)


def test_arrays_that_a_program_has_replaced():
    def adjusted(name, change):
        wv = built([WORDS]).wv
        setattr(wv, name, change(getattr(wv, name)))
        wv.adjust_vectors()
        return wv

    assert_as_gensim(lambda: adjusted("vectors_ngrams", np.asfortranarray))
    assert_as_gensim(lambda: adjusted("vectors_vocab", np.float64))
    assert_as_gensim(lambda: adjusted("buckets_word", lambda old: [[-1, 3]] * len(old)))
    assert_as_gensim(lambda: adjusted("buckets_word", lambda old: old[::-1]))
    assert_fails_as_gensim(lambda: adjusted("vectors_ngrams", lambda old: old[:5]))


def test_vectors_that_a_program_holds_stay_as_they_are():
    wv = built().wv
    held, before = wv.vectors, wv.vectors.copy()
    wv.vectors_vocab += 1
    wv.adjust_vectors()
    assert np.array_equal(held, before)
    assert (wv.vectors > before).all()


def test_the_old_vectors_are_freed_first_and_an_interrupt_leaves_the_own_rows(monkeypatch):
    def interrupt(*_):
        were_freed.append(old() is None)
        raise KeyboardInterrupt

    model = built()
    were_freed, stood_in = [], []
    old = weakref.ref(model.wv.vectors, lambda _: stood_in.append(model.wv.vectors.copy()))
    monkeypatch.setattr(subwords, "subword_means", interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.train(LEE[:3], total_examples=3, epochs=1)
    assert were_freed == [True]
    assert np.array_equal(stood_in, [model.wv.vectors_vocab])
    assert np.array_equal(model.wv.vectors, model.wv.vectors_vocab)


def test_a_word_that_has_no_utf8():
    assert assert_fails_as_gensim(lambda: built([["a\ud800"]])) is UnicodeEncodeError
