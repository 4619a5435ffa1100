"""`build_vocab` leaves a model exactly as stock gensim does."""

import random
import signal
import tracemalloc
from collections import Counter
from itertools import repeat

import numpy as np
import pytest
from gensim.models import Doc2Vec, FastText, KeyedVectors, Word2Vec, keyedvectors
from gensim.models.doc2vec import TaggedDocument
from gensim.models.word2vec import LineSentence
from gensim.utils import RULE_DEFAULT, RULE_DISCARD, RULE_KEEP

from states import assert_as_gensim, assert_fails_as_gensim, calls_into_gensim
from support import LEE, stock_gensim, write

# What lanekit stands in for.
REPLACED = [
    *("Word2Vec._scan_vocab", "Doc2Vec._scan_vocab", "Word2Vec.prepare_vocab", "prune_vocab"),
    *("Word2Vec.create_binary_tree", "Word2Vec.make_cum_table", "KeyedVectors.get_vecattr"),
]
FIRST, SECOND = [*LEE[:8], [], *LEE[8:12]], LEE[12:18]


def rule(word, count, min_count):
    return [RULE_DEFAULT, RULE_DISCARD, RULE_KEEP][(len(word) + count + int(min_count)) % 3]


def new(kind=Word2Vec, **settings):
    buckets = {"bucket": 101} if kind is FastText else {}
    return kind(**{"vector_size": 3, "min_count": 2, **buckets, **settings})


def corpus_for(kind, sentences):
    if kind is not Doc2Vec:
        return sentences
    return [TaggedDocument(words, [at, f"tag{at % 3}"]) for at, words in enumerate(sentences)]


def test_the_replaced_functions_are_the_ones_that_gensim_calls():
    with stock_gensim(), calls_into_gensim() as called:
        for kind in Word2Vec, Doc2Vec:
            new(kind, hs=1, max_vocab_size=50).build_vocab(corpus_for(kind, SECOND))
    assert called >= set(REPLACED)


CASES = {
    "defaults": ({}, {}),
    "hs": ({"hs": 1, "negative": 0}, {"progress_per": 5}),
    "both-unsorted": ({"hs": 1, "sorted_vocab": 0, "ns_exponent": -0.5}, {}),
    "no-sample": ({"sample": 0, "ns_exponent": 0, "min_count": 0}, {"keep_raw_vocab": True}),
    "sample-as-count": ({"sample": 3, "min_count": 1.5}, {}),
    "overridden": ({}, {"min_count": 3, "sample": 1e-5}),
    "max-vocab": ({"max_vocab_size": 150}, {"keep_raw_vocab": True, "progress_per": 1}),
    "max-vocab-rule": ({"max_vocab_size": 2e2}, {"trim_rule": rule}),
    "max-final": ({"max_final_vocab": 40, "min_count": 1}, {"trim_rule": rule}),
    "max-final-loose": ({"max_final_vocab": 10**6}, {}),
}


@pytest.mark.parametrize("kind", [Word2Vec, FastText, Doc2Vec])
@pytest.mark.parametrize("case", CASES)
def test_a_vocabulary_and_its_update(kind, case):
    settings, arguments = CASES[case]

    def work():
        models = new(kind, **settings), new(kind, **settings)
        for model in models:
            model.build_vocab(corpus_for(kind, FIRST), **arguments)
        models[1].build_vocab(corpus_for(kind, SECOND), update=True, **arguments)
        return models

    assert_as_gensim(work, without=REPLACED)


@pytest.mark.parametrize("update", [False, True])
@pytest.mark.parametrize("dry_run", [False, True])
@pytest.mark.parametrize("settings", [{}, {"hs": 1}, {"min_count": 1000}, {"max_final_vocab": 0}])
def test_the_report_of_prepare_vocab(update, dry_run, settings):
    def work():
        model = new(**settings)
        if update:
            model.build_vocab(FIRST)
        totals = model.scan_vocab(SECOND)
        return model, totals, model.prepare_vocab(update=update, dry_run=dry_run)

    assert_as_gensim(work)


class Colliding:
    """Words that differ, but have one hash."""

    def __init__(self, name):
        self.name = name

    def __hash__(self):
        return 7

    def __eq__(self, other):
        return isinstance(other, Colliding) and self.name == other.name


WORDS = {
    "small-ints": list(range(40)),
    "some-ints": [*range(1, 30), *range(1000, 1010)],
    "large-ints": [1 << shift for shift in range(10, 100)],
    "mixed": [1, 1.0, True, "1", b"1", (1, 2), None, "\ud800", "a\0b", "", np.str_("x"), "x", 2.5],
    "colliding": [Colliding(at % 20) for at in range(40)],
    "many": [f"é{at}" for at in range(3000)],
}


@pytest.mark.parametrize("name", WORDS)
@pytest.mark.parametrize("hs", [0, 1])
def test_any_hashable_words(name, hs):
    draw, words = random.Random(1), WORDS[name]
    first = [tuple(draw.choices(words[: len(words) * 3 // 4], k=30)) for _ in words[::6]]
    second = [draw.choices(words, k=30) for _ in words[::30]]

    def work():
        model = new(hs=hs, min_count=1)
        model.build_vocab(first)
        model.build_vocab(second, update=True)
        return model

    assert_as_gensim(work, without=REPLACED[:3])


@pytest.mark.parametrize(
    "frequencies",
    [
        Counter(word for words in FIRST for word in words),
        {f"w{at}": 1 + at * at * 7919 % 10**9 for at in range(2000)},
        {"a": np.int32(3), "b": np.int32(5)},
        {"a": 2**60, "b": 5},
        {"one": 4},
        {},
    ],
)
def test_from_frequencies(frequencies):
    def work():
        model = new(hs=1)
        model.build_vocab_from_freq(frequencies, corpus_count=7)
        return model

    assert_as_gensim(work)


def test_a_second_vocabulary_and_added_vectors():
    def work():
        again, added = new(), new()
        for model in again, added:
            model.build_vocab(FIRST)
            model.wv.set_vecattr("the", "colour", 1.5)
        again.build_vocab(FIRST[:2])
        added.wv.add_vectors(["novel"], np.ones((1, 3), np.float32))
        added.build_vocab(SECOND, update=True)
        return again, added

    assert_as_gensim(work)


@pytest.mark.parametrize(
    "tags",
    [
        [[5], [2]],
        [["b", "a", "b"], [], ["a"]],
        [[-5, True, np.int64(2), "x"], [1.0, (1, 2), 2]],
        ["xyx", np.array([1, 0])],
        [],
    ],
)
def test_tags(tags):
    def work():
        model = new(Doc2Vec, min_count=1)
        model.build_vocab([TaggedDocument(*pair) for pair in zip(LEE, tags, strict=False)])
        return model

    assert_as_gensim(work, without=REPLACED[:3])


def test_words_and_tags_share_their_numbers():
    model = new(Doc2Vec, min_count=1)
    model.build_vocab([TaggedDocument([f"word{tag}"], [tag]) for tag in range(1000)])
    assert model.wv.key_to_index[model.wv.index_to_key[999]] is model.dv.index_to_key[999]


def test_the_rare_words_of_a_file_never_become_strings(tmp_path):
    rare = 50_000
    path = write(tmp_path / "text", [["common", f"{number:0100}"] for number in range(rare)])
    model = new()
    tracemalloc.start()
    try:
        model.build_vocab(LineSentence(path))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert model.wv.index_to_key == ["common"]
    assert peak < 100 * rare / 4


def test_the_null_word_is_added_once():
    def work():
        model = new(Doc2Vec, dm_concat=1, hs=1)
        model.build_vocab(corpus_for(Doc2Vec, FIRST))
        return model

    model = assert_as_gensim(work, without=REPLACED)
    row = model.wv.key_to_index["\0"]
    model.build_vocab(corpus_for(Doc2Vec, SECOND), update=True)
    assert [at for at, word in enumerate(model.wv.index_to_key) if word == "\0"] == [row]
    assert len(model.wv.key_to_index) == len(model.wv.vectors) == len(model.cum_table)


@pytest.mark.parametrize("kind", [Word2Vec, Doc2Vec])
def test_strings_as_sentences_get_a_warning(kind):
    assert_as_gensim(lambda: new(kind).scan_vocab(corpus_for(kind, ["one text", "another"])))


def test_an_iterator_may_fill_one_list_again_and_again():
    def sentences():
        words = []
        for sentence in FIRST:
            words[:] = sentence
            yield words

    assert_as_gensim(lambda: ((model := new()).scan_vocab(sentences()), model))


@pytest.mark.parametrize(
    "work",
    [
        lambda: new().build_vocab([["a"], [["unhashable"]]]),
        lambda: new().build_vocab([["a"], None]),
        lambda: new().build_vocab([iter("ab")]),
        lambda: new().build_vocab(FIRST, progress_per=0),
        lambda: new().build_vocab(FIRST, update=True),
        lambda: new(max_vocab_size=5).build_vocab(FIRST, trim_rule=lambda *_: 1 / 0),
        lambda: new(Doc2Vec).build_vocab(FIRST),
        lambda: new(min_count=0).build_vocab_from_freq({"a": 0, "b": 3}),
    ],
)
def test_errors(work):
    assert_fails_as_gensim(work)


def test_overrides_are_called():
    def work():
        calls = []

        class Vectors(KeyedVectors):
            def set_vecattr(self, key, attr, val):
                calls.append((key, attr))
                super().set_vecattr(key, attr, val)

        class Model(Word2Vec):
            def make_cum_table(self):
                calls.append(len(self.wv))
                super().make_cum_table(domain=1000)

        models = new(Model), new(hs=1)
        models[1].wv = Vectors(3)
        for model in models:
            model.build_vocab(SECOND)
        return calls, [model.cum_table for model in models]

    assert len(assert_as_gensim(work)[0]) > 100


@pytest.mark.parametrize(("prior", "shape"), [(0, (700, 3)), (5, (700, 3)), (6, (7, 100))])
def test_initial_vectors(prior, shape, monkeypatch):
    monkeypatch.setattr("lanekit.gensim._vocab.tables._DRAWS", 1000)
    rows = np.ones((prior, shape[1]), np.float32)
    assert_as_gensim(lambda: keyedvectors.prep_vectors(shape, rows, 42), without=["prep_vectors"])


def test_a_signal_ends_an_endless_scan():
    def interrupt(*_):
        raise KeyboardInterrupt

    before = signal.signal(signal.SIGALRM, interrupt)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        with pytest.raises(KeyboardInterrupt):
            new().scan_vocab([repeat("word")])
    finally:
        signal.signal(signal.SIGALRM, before)


def test_raw_vocab_is_gensims_dict_wherever_it_can_be_seen():
    def work():
        seen = []

        class Model(Word2Vec):
            def prepare_vocab(self, **arguments):
                seen.append(self.raw_vocab)
                return super().prepare_vocab(**arguments)

        new(Model).build_vocab(SECOND)
        (ruled := new()).build_vocab([["a"]], trim_rule=lambda *_: seen.append(ruled.raw_vocab))
        with pytest.raises(TypeError):
            (failed := new()).build_vocab(SECOND, no_such_argument=1)
        return seen, failed

    assert_as_gensim(work)


def test_the_order_of_ties_is_that_of_gensim_4_3_there(monkeypatch):
    counts, model = np.random.default_rng(1).integers(1, 9, 3000), Word2Vec(min_count=1)
    monkeypatch.setattr("gensim.__version__", "4.3.3")
    model.build_vocab_from_freq({str(word): int(count) for word, count in enumerate(counts)})
    assert model.wv.index_to_key == list(map(str, np.argsort(counts)[::-1]))
