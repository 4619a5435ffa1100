"""`enable`, `disable`, and what they must leave alone."""

import inspect
import logging
import sys
import threading

import gensim
import pytest
from gensim.models import Word2Vec, word2vec

from lanekit.gensim import disable, enable, is_enabled
from support import (
    KERNELS,
    LEE,
    LEE_WORDS,
    AfterEpoch,
    assert_same,
    both,
    run_python,
    train,
    trained,
    untrained,
    write,
)


def functions():
    methods = Word2Vec.train, Word2Vec.score, Word2Vec.scan_vocab, Word2Vec._job_producer
    return [*methods, *(getattr(word2vec, name) for name in [*KERNELS, "threading", "Queue"])]


STOCK = functions()


def test_either_may_be_repeated():
    for _ in range(2):
        enable()
        enable()
        assert is_enabled()
        assert not set(functions()) & set(STOCK)
        disable()
        assert functions() == STOCK
        disable()
        assert not is_enabled()


def test_methods_keep_their_looks():
    for ours, stock in zip(functions(), STOCK[:4], strict=False):
        assert inspect.signature(ours) == inspect.signature(stock)
        assert (ours.__name__, ours.__doc__) == (stock.__name__, stock.__doc__)


def test_someone_elses_later_wrapper_stays(caplog):
    def theirs(*args, **kwargs):
        calls.append(None)
        return ours(*args, **kwargs)

    def work():
        caplog.clear()
        with caplog.at_level(logging.INFO, "lanekit"):
            model = trained()
        return model, [record.name for record in caplog.records].count("lanekit.gensim")

    expected, ours, calls = both(trained), Word2Vec.train, []
    Word2Vec.train = theirs
    try:
        for switch, wanted, lines in (disable, expected[1], 0), (enable, expected[0], 1):
            switch()
            model, logged = work()
            assert_same(model, wanted)
            assert logged == lines
        disable()
        assert (Word2Vec.train, len(calls)) == (theirs, 2)
    finally:
        disable()
        Word2Vec.train = STOCK[0]


def test_an_earlier_wrapper_that_hides_the_parameters(monkeypatch):
    def wrap(stock):
        return lambda *args, **kwargs: stock(*args, **kwargs)

    def work():
        model, ended = untrained(hs=1), []
        model.train(LEE, None, 300, None, 2, None, None, 0, 2, 1, False, [AfterEpoch(ended.append)])
        assert len(ended) == 2
        return model.score(LEE[:5], 5)

    disable()
    for name in "train", "score", "scan_vocab":
        monkeypatch.setattr(Word2Vec, name, wrap(getattr(Word2Vec, name)))
    try:
        ours, stock = both(work)
    finally:
        disable()
    assert ours == pytest.approx(stock, rel=1e-3)


def test_disable_during_a_call():
    expected, model = trained(), untrained()
    train(model, callbacks=[AfterEpoch(lambda _: disable())])
    assert_same(model, expected)
    assert functions() == STOCK


@pytest.mark.parametrize("from_file", [False, True])
def test_enable_during_a_call(from_file, tmp_path):
    corpus = {"corpus_file": write(tmp_path / "lee", LEE)} if from_file else {"sentences": LEE}
    disable()
    expected = Word2Vec(**corpus, workers=1, epochs=2)
    model = Word2Vec(**corpus, workers=1, epochs=2, callbacks=[AfterEpoch(lambda _: enable())])
    assert_same(model, expected)
    assert is_enabled()


def test_another_thread_keeps_switching():
    def switch():
        while not done.wait(0.001):
            (disable if is_enabled() else enable)()

    model, done = untrained(workers=3, sample=0), threading.Event()
    thread = threading.Thread(target=switch)
    thread.start()
    try:
        counts = {train(model) for _ in range(8)}
    finally:
        done.set()
        thread.join()
    assert counts == {(2 * model.wv.expandos["count"].sum(), 2 * LEE_WORDS)}
    disable()
    assert functions() == STOCK


def test_a_callback_that_raises():
    with pytest.raises(ZeroDivisionError):
        train(untrained(), callbacks=[AfterEpoch(lambda _: 1 / 0)])
    disable()
    assert functions() == STOCK


def test_models_load_without_lanekit(tmp_path):
    model = trained(hs=1)
    model.save(str(tmp_path / "model"))
    code = """
import sys
from gensim.models import Word2Vec
sys.modules["lanekit"] = None
model = Word2Vec.load(sys.argv[1])
print(model.wv.vectors.sum())
model.train([["the", "of"]], total_examples=1, epochs=1)
"""
    assert run_python(code, tmp_path / "model") == str(model.wv.vectors.sum())


def test_nothing_is_left_on_the_model():
    ours, stock = both(lambda: trained(LEE[:20], hs=1))
    assert vars(ours).keys() == vars(stock).keys()
    assert vars(ours.wv).keys() == vars(stock.wv).keys()


def test_a_missing_gensim(monkeypatch):
    disable()
    monkeypatch.setitem(sys.modules, "gensim", None)
    with pytest.raises(ImportError, match=r"needs gensim 4\.3 .* cannot be imported"):
        enable()
    assert not is_enabled()


@pytest.mark.parametrize("version", ["3.8.3", "4.2.0", "5.0.0", "5.0.0b1", "unknown"])
def test_another_version(version, monkeypatch):
    disable()
    monkeypatch.setattr(gensim, "__version__", version)
    with pytest.raises(ImportError, match=f"but found {version}"):
        enable()
    assert functions() == STOCK


def test_a_missing_hook(monkeypatch):
    disable()
    monkeypatch.delattr(word2vec, "score_sentence_cbow")
    with pytest.raises(ImportError, match=r"has no word2vec\.score_sentence_cbow"):
        enable()
    monkeypatch.undo()
    assert functions() == STOCK
