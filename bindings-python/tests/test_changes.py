"""A model that changes within an epoch is trained as it is at each call of a kernel."""

import itertools

import numpy as np
import pytest
from gensim.models import Word2Vec

from support import LEE, LEE_WORDS, assert_follows, both, only_lanekit, train, untrained, write


def setting(name, value):
    return lambda model: setattr(model, name, value)


def scaling(name):
    def change(model):
        owner = model if hasattr(model, name) else model.wv
        array = getattr(owner, name)
        setattr(owner, name, (array * 0.5).astype(array.dtype))

    return change


def new_thresholds(model):
    model.wv.expandos["sample_int"] = model.wv.expandos["sample_int"] // 2


def new_generator(model):
    model.random = np.random.RandomState(5)


def forget_a_word(model):
    del model.wv.key_to_index["said"]


def swap_words(model):
    numbers = model.wv.key_to_index
    numbers["the"], numbers["said"] = numbers["said"], numbers["the"]


def write_into_a_code(model):
    model.wv.get_vecattr("the", "code")[:] ^= 1


def replace_a_code(model):
    model.wv.set_vecattr("the", "code", 1 - model.wv.get_vecattr("the", "code"))


VALUES = {"window": 2, "negative": 2, "hs": 0, "sample": 0, "cbow_mean": 0, "shrink_windows": False}
ARRAYS = ["vectors", "vectors_lockf", "syn1", "syn1neg", "cum_table"]
OF_MODEL = {
    **{name: setting(name, value) for name, value in VALUES.items()},
    **{name: scaling(name) for name in ARRAYS},
    "random": new_generator,
}
REPLACEMENTS = {**OF_MODEL, "sample_int": new_thresholds, "forget": forget_a_word}
WRITES = {"swap": swap_words, "write-code": write_into_a_code, "replace-code": replace_a_code}
OF_FILE = {
    **{name: change for name, change in OF_MODEL.items() if name != "sample"},
    **{name: setting(name, 0.01) for name in ("alpha", "min_alpha")},
    "epochs": setting("epochs", 3),
}


def small():
    model = untrained(hs=1, epochs=1, vector_size=16)
    # They start at zero, which scaling would not change.
    model.syn1[:] = model.syn1neg[:] = model.wv.vectors
    return model


def changing(method, change, at_call=0):
    """A model whose override of `method` makes the change before one of its calls."""
    calls = itertools.count()

    def override(model, *args, **kwargs):
        if next(calls) == at_call:
            change(model)
        return getattr(Word2Vec, method)(model, *args, **kwargs)

    model = small()
    model.__class__ = type("Changing", (Word2Vec,), {method: override})
    return model


@pytest.mark.parametrize("name", REPLACEMENTS | WRITES)
@pytest.mark.parametrize(("method", "at_call"), [("_train_epoch", 0), ("_do_train_job", 3)])
def test_an_override_changes_the_model(method, at_call, name):
    def work():
        model = changing(method, (REPLACEMENTS | WRITES)[name], at_call)
        train(model)
        return model

    assert_follows(*both(work))


@pytest.mark.parametrize("name", OF_FILE)
@pytest.mark.parametrize("method", ["_train_epoch_corpusfile", "_do_train_epoch"])
def test_an_override_changes_the_model_before_a_file(method, name, tmp_path):
    def work():
        model = changing(method, OF_FILE[name])
        model.train(corpus_file=write(tmp_path / "lee", LEE), total_words=LEE_WORDS, epochs=1)
        return model

    assert_follows(*both(work))


@pytest.mark.parametrize("name", REPLACEMENTS)
def test_the_corpus_changes_the_model(name):
    def sentences(model):
        REPLACEMENTS[name](model)
        yield from LEE

    def work():
        model = small()
        model.train(sentences(model), total_examples=len(LEE), epochs=1)
        return model

    assert_follows(*both(work))


def test_an_override_mends_a_model_that_would_be_refused():
    def work():
        model = changing("_train_epoch", scaling("vectors"))
        model.wv.vectors.flags.writeable = False
        train(model)
        return model

    assert_follows(*both(work))


def test_an_override_spoils_the_model():
    model = changing("_do_train_job", setting("syn1neg", np.zeros((2, 3), "f")), at_call=2)
    with only_lanekit(), pytest.raises(ValueError, match=r"cannot train .* `syn1neg` has shape"):
        train(model)
