"""Training from sentences in memory."""

import gc
import logging
import sys
import threading
import weakref

import numpy as np
import pytest
from gensim.models import Word2Vec

import lanekit
from lanekit.gensim._models.paths import paths_of
from support import (
    HS,
    LEE,
    LEE_WORDS,
    SETTINGS,
    AfterEpoch,
    assert_follows,
    assert_same,
    both,
    only_lanekit,
    train,
    trained,
    untrained,
    write,
)

MORE = [[word.upper() if len(word) == 4 else word for word in words] for words in LEE[:100]]


@pytest.mark.parametrize("settings", SETTINGS.values(), ids=SETTINGS)
def test_follows_gensim(settings):
    assert_follows(*both(lambda: trained(**settings)))


def test_each_training_logs_one_line(caplog):
    with caplog.at_level(logging.INFO, "lanekit"):
        both(lambda: trained(LEE[:20], epochs=3))
    line = f"training with lanekit {lanekit.__version__}, on its {lanekit.isa()} kernels"
    ours = [record for record in caplog.record_tuples if record[0].startswith("lanekit")]
    assert ours == [("lanekit.gensim", logging.INFO, line)]


def test_counts_are_gensims():
    ours, stock = both(lambda: train(untrained()))
    assert ours == stock


@pytest.mark.parametrize("window", [1, 2, 3, 4, 5, 8, 9, 16, 17, 100, 257, 65_537, 2**30 + 1])
@pytest.mark.parametrize("bits", [np.random.MT19937, np.random.PCG64])
def test_draws_are_those_of_randint(window, bits):
    def work():
        model = untrained(LEE[:20], window=window, vector_size=8)
        model.random = np.random.RandomState(bits(7))
        train(model, LEE[:20])
        return model

    assert_follows(*both(work))


@pytest.mark.parametrize("sg", [0, 1])
def test_lock_factors(sg):
    def work():
        model = untrained(sg=sg)
        model.wv.vectors_lockf = np.resize(np.float32([0, 0.5, 1]), len(model.wv))
        train(model)
        return model

    ours, stock = both(work)
    assert_follows(ours, stock)
    assert np.array_equal(ours.wv.vectors[::3], untrained().wv.vectors[::3])


def grow(model):
    model.build_vocab(MORE, update=True)


def reset(model):
    model.reset_from(untrained(MORE, hs=1))
    # gensim leaves these out, and cannot train without them.
    model.wv.vectors_lockf = np.ones(1, np.float32)


def rebuild_tree(model):
    model.wv.expandos["count"][:] = 1
    model.create_binary_tree()


def flip_one_code(model):
    model.wv.set_vecattr(7, "code", 1 - model.wv.get_vecattr(7, "code"))


def write_into_a_code(model):
    model.wv.get_vecattr("the", "code")[:] ^= 1


def write_into_a_point(model):
    model.wv.get_vecattr("the", "point")[-1] = 0


WRITES = [write_into_a_code, write_into_a_point]


@pytest.mark.parametrize("write_into", WRITES)
@pytest.mark.parametrize("call", ["short", "file", "score"])
def test_a_write_into_a_path_reaches_every_kind_of_call(write_into, call, tmp_path):
    def work():
        model = trained(epochs=1, sample=0, **HS)
        write_into(model)
        if call == "score":
            return model.score(LEE[:2], 2)
        if call == "file":
            model.train(corpus_file=write(tmp_path / "few", LEE[:2]), total_words=500, epochs=1)
        else:
            train(model, LEE[:2])
        return model.syn1

    ours, stock = both(work)
    assert np.linalg.norm(ours - stock) < 1e-3 * np.linalg.norm(stock)


@pytest.mark.parametrize("change", [grow, reset, rebuild_tree, flip_one_code, *WRITES])
@pytest.mark.parametrize("in_callback", [False, True])
def test_vocabulary_changes(change, in_callback):
    def work():
        model = trained(hs=1, epochs=1)
        changes = [change]
        if not in_callback:
            changes.pop()(model)
        model.epochs = 2
        train(model, MORE, callbacks=[AfterEpoch(lambda _: changes and changes.pop()(model))])
        return model

    assert_follows(*both(work))


def test_paths_are_kept_until_the_model_goes():
    model = trained(LEE[:20], **HS)
    offsets = weakref.ref(paths_of(model)[0])
    train(model, LEE[:20])
    assert paths_of(model)[0] is offsets()
    del model
    gc.collect()
    assert offsets() is None


def test_integer_tokens():
    numbers = {}
    walks = [[numbers.setdefault(word, len(numbers)) for word in words] for words in LEE]
    ours, stock = both(lambda: trained(walks, sg=1))
    assert_same(ours, trained([np.array(walk) for walk in walks], sg=1))
    assert_follows(ours, stock)


@pytest.mark.parametrize("kind", [tuple, np.array, lambda words: dict(enumerate(words)).values()])
def test_sentences_of_any_type(kind):
    sentences = [*LEE[:30], [], ["unknown-word"]]
    model = untrained(sentences)
    train(model, list(map(kind, sentences)))
    assert_same(model, trained(sentences))


@pytest.mark.parametrize("known", [False, True])
@pytest.mark.parametrize(
    "odd", ["", "the\0of", "\ud800", "東京", "x" * 99, b"the", 7, np.str_("of")]
)
def test_odd_words_are_looked_up_as_a_dict_does(odd, known):
    """Lists of strings leave the dict for a native table after the first batch; tuples never do."""
    sentences = [
        [*words, odd, str(odd)] if index % 40 == 0 else words for index, words in enumerate(LEE)
    ]
    sentences[200:200] = [[], [odd]]
    models = [untrained(sentences if known else LEE, epochs=1) for _ in range(2)]
    train(models[0], sentences)
    train(models[1], list(map(tuple, sentences)))
    assert_same(*models)


def test_training_leaves_no_copy_in_a_word():
    sentences = [[f"{word}é" for word in words] for words in LEE]
    model = untrained([[word.upper().lower() for word in words] for words in sentences])
    size = sum(sys.getsizeof(word) for words in sentences for word in words)
    train(model, sentences)
    assert sum(sys.getsizeof(word) for words in sentences for word in words) == size


@pytest.mark.parametrize("settings", [{}, HS])
def test_a_word_that_was_added_by_hand(settings):
    model = untrained(**settings)
    model.wv["<pad>"] = np.ones(100, np.float32)
    train(model)
    assert np.array_equal(model.wv.vectors, [*trained(**settings).wv.vectors, np.ones(100)])
    with pytest.raises(ValueError, match="add_vector"):
        train(model, [["the", "<pad>"]])


def test_several_workers_look_up_every_word():
    model = untrained(workers=3, sample=0)
    known = sum(word in model.wv for words in LEE for word in words)
    assert train(model)[0] == 2 * known


def test_a_long_sentence_is_trained_to_its_end():
    sentence = [word for words in LEE for word in words]
    model = untrained([sentence], min_count=1, sample=0, epochs=1)
    assert train(model, [sentence]) == (LEE_WORDS, LEE_WORDS)


def test_a_vocabulary_of_one_word():
    assert train(untrained([["a"] * 9], sample=0, **HS), [["a"] * 9]) == (18, 18)


def test_subclasses_are_served():
    class Mine(Word2Vec):
        __hash__ = None

        def train(self, *args, **kwargs):
            return super().train(*args, **kwargs)

    with only_lanekit():
        assert_same(Mine(LEE, workers=1, epochs=2, hs=1), trained(hs=1))


def test_models_train_side_by_side():
    models = [untrained(sg=sg) for sg in (0, 1)]
    threads = [threading.Thread(target=train, args=[model]) for model in models]
    with only_lanekit():
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    for model in models:
        assert_same(model, trained(sg=model.sg))


def test_a_callback_may_train_and_score():
    def more(model):
        model.score(LEE[:5], 5)
        train(model, LEE[:5])

    def work():
        model = untrained(hs=1)
        train(model, callbacks=[AfterEpoch(more)])
        return model

    assert_follows(*both(work))
