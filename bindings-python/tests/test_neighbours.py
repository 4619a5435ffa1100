"""`most_similar_batch` and `evaluate_word_analogies` against stock gensim."""

import gzip
import sys

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors

import lanekit
from keyed import as_in_gensim, keyed, outcome
from lanekit.gensim import most_similar_batch
from support import LEE


def gensims_searches(work):
    """How often `work` calls gensim's own `most_similar`."""
    code, calls = KeyedVectors.most_similar.__code__, []
    sys.setprofile(lambda frame, event, _: calls.append(event == "call" and frame.f_code is code))
    try:
        work()
    finally:
        sys.setprofile(None)
    return sum(calls)


def assert_as_most_similar(kv, queries, **options):
    answers, _ = outcome(lambda: most_similar_batch(kv, queries, **options))
    wanted, _ = outcome(lambda: [kv.most_similar(query, **options) for query in queries])
    for answer, want in zip(answers, wanted, strict=True):
        assert [key for key, _ in answer] == [key for key, _ in want]
        assert dict(answer) == pytest.approx(dict(want), abs=1e-6, nan_ok=True)


@pytest.mark.parametrize("topn", [0, 1, 10, 400])
@pytest.mark.parametrize("restrict_vocab", [None, 0, 20, -3])
def test_each_kind_of_query(topn, restrict_vocab):
    kv = keyed(300, 33)
    a, b, c = kv.index_to_key[1], kv.index_to_key[7], kv.index_to_key[299]
    vector = np.linspace(-1, 2, 33)
    queries = [a, c, 5, np.int64(6), vector, [a], [a, a, b], [b, c, (a, -1)], [(vector, 0.1), c]]
    options = {"topn": topn, "restrict_vocab": restrict_vocab}
    assert_as_most_similar(kv, queries, **options)
    assert_as_most_similar(kv, kv.vectors[:5], **options)
    assert not topn or gensims_searches(lambda: most_similar_batch(kv, queries, **options)) == 0


def test_an_answer_does_not_depend_on_the_batch_or_the_threads():
    kv, threads = keyed(2100, 20), lanekit.get_num_threads()
    answers = most_similar_batch(kv, iter(kv.index_to_key), 3)
    assert answers[::100] == [most_similar_batch(kv, [key], 3)[0] for key in kv.index_to_key[::100]]
    lanekit.set_num_threads(2)
    try:
        assert most_similar_batch(kv, kv.index_to_key, 3) == answers
    finally:
        lanekit.set_num_threads(threads)


@pytest.mark.parametrize("topn", [3, 20])
def test_vectors_without_a_direction(topn):
    kv = keyed(12)
    kv.vectors[3], kv.vectors[5, 0] = 0, np.nan
    assert_as_most_similar(kv, kv.index_to_key, topn=topn)


def test_other_vectors():
    fasttext = FastText(vector_size=16, bucket=500)
    fasttext.build_vocab(LEE[:20])
    assert_as_most_similar(fasttext.wv, ["the", "unheard", ["the", "unheard"]])
    assert_as_most_similar(keyed(30, dtype=np.float64), ["wörd1"])
    assert most_similar_batch(keyed(3), []) == []


def test_bad_queries():
    kv = keyed(3)
    for queries, kind in (["x"], KeyError), ([[]], ValueError), ([np.ones(3)], ValueError):
        with pytest.raises(kind):
            most_similar_batch(kv, queries)
    with pytest.raises(TypeError, match="must be a key, a vector or a list"):
        most_similar_batch(kv, [("wörd1", 2)])
    with pytest.raises(TypeError, match="`queries` is a str"):
        most_similar_batch(kv, "wörd1")
    with pytest.raises(TypeError, match="`topn` is None"):
        most_similar_batch(kv, ["wörd1"], None)


@pytest.fixture
def pairs():
    """y3 is x3 plus an offset and noise. Some words are there in upper case too."""
    keys = [f"{side}{n}" for n in range(150) for side in "xy"] + [f"Y{n}" for n in range(6)]
    kv = keyed(keys, 12)
    kv.vectors[1:300:2] = kv.vectors[:300:2] + 0.5 * kv.vectors[1:300:2] + 1
    kv.vectors[300:] = kv.vectors[1:12:2] + 0.1 * kv.vectors[300:]
    return kv


@pytest.fixture
def questions(tmp_path):
    lines = [f"x{a} y{a} x{b} y{b}" for a in range(12) for b in [*range(12), 140]]
    odd = ["", "x1 y1", "x1 y1 x2 unknown", "X1 Y1 X2 Y2", ": empty", ": second: part"]
    (tmp_path / "questions").write_text("\n".join([": first", *lines[:70], *odd, *lines[70:]]))
    return tmp_path / "questions"


OPTIONS = [
    *({}, {"case_insensitive": False}, {"dummy4unknown": True, "restrict_vocab": 100}),
    *({"restrict_vocab": count} for count in (200, 4, -3)),
    {"similarity_function": "most_similar_cosmul"},
]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_analogies(pairs, questions, options):
    score, sections = as_in_gensim(lambda: pairs.evaluate_word_analogies(questions, **options))
    assert 0 < score < 1
    assert len(sections) == 4


def test_analogies_are_batched_and_leave_nothing(pairs, questions):
    before = dict(vars(pairs))
    assert gensims_searches(lambda: pairs.evaluate_word_analogies(str(questions))) == 0
    assert vars(pairs).keys() == before.keys()
    assert pairs.key_to_index is before["key_to_index"]


def test_analogies_with_ties_and_zeros(pairs, questions):
    pairs.vectors[100:200], pairs.vectors[4] = pairs.vectors[:100], 0
    assert as_in_gensim(lambda: pairs.evaluate_word_analogies(questions))[0] > 0


@pytest.mark.parametrize("text", [b"", b"x1 y1 x2 y2", b": a\nx1 y1 x2 y2\n\xff", b": a\na b c d"])
def test_odd_files_of_analogies(pairs, tmp_path, text):
    (tmp_path / "questions.gz").write_bytes(gzip.compress(text))
    as_in_gensim(lambda: pairs.evaluate_word_analogies(tmp_path / "questions.gz"))


def test_an_override_of_most_similar_is_called(pairs, questions):
    class Stubborn(KeyedVectors):
        def most_similar(self, *args, **kwargs):
            return [("y140", 1.0)]

    pairs.__class__ = Stubborn
    _, sections = as_in_gensim(lambda: pairs.evaluate_word_analogies(questions))
    assert {question[3] for question in sections[-1]["correct"]} == {"Y140"}
    assert most_similar_batch(pairs, ["x1"]) == [[("y140", 1.0)]]
