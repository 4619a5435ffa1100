"""Models and input that lanekit cannot serve raise on the caller's thread."""

import copy
import itertools
import operator
import re

import numpy as np
import pytest

from support import HS, LEE, AfterEpoch, assert_same, train, trained, untrained, write

FEW = LEE[:20]


def read_only(array):
    array.flags.writeable = False
    return array


def misaligned(array):
    return np.frombuffer(bytearray(b"\0" + array.tobytes()), array.dtype, offset=1).reshape(
        array.shape
    )


ANY_ARRAY = {
    "has dtype float64": lambda array: array.astype(np.float64),
    "has dtype >": lambda array: array.astype(array.dtype.newbyteorder(">")),
    "is not contiguous": lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
    "is misaligned": misaligned,
    "has shape": lambda array: np.stack([array, array]),
    "is of type list": lambda array: array.tolist(),
}
MATRIX = {
    "is read-only": read_only,
    "has shape": lambda array: array[:, 1:].copy(),
    "is not contiguous": np.asfortranarray,
}
MATRICES = ["wv.vectors", "syn1", "syn1neg"]
TABLES = ["wv.vectors_lockf", "cum_table", "sample_int"]
FAULTS = [
    *((name, *fault) for name in MATRICES + TABLES for fault in ANY_ARRAY.items()),
    *((name, *fault) for name in MATRICES for fault in MATRIX.items()),
    ("wv.vectors_lockf", "has shape", lambda array: array[:0]),
    ("cum_table", "has shape", lambda array: array[1:]),
    ("sample_int", "has shape", lambda array: array[1:]),
    ("window", "is 0", lambda _: 0),
    ("window", "is '5'", str),
    ("negative", "is -1", lambda _: -1),
    ("cum_table", "", np.zeros_like),
    ("random", "must be a numpy.random.RandomState", lambda _: np.random.default_rng(1)),
]


def home_of(model, name):
    """The dict that holds an array or a setting."""
    return next(d for d in (model.wv.expandos, vars(model), vars(model.wv)) if name in d)


@pytest.fixture
def model():
    model = untrained(FEW, hs=1, vector_size=8, workers=2)
    model.wv.vectors_lockf = np.ones(len(model.wv), np.float32)
    return model


def assert_refused(model, message, **corpus):
    before = copy.deepcopy(model)
    with pytest.raises(ValueError, match=f"lanekit cannot train this model: .*{message}"):
        model.train(**corpus or {"corpus_iterable": FEW}, total_words=1, epochs=1)
    assert_same(model, before)


@pytest.mark.parametrize(("name", "fault", "spoil"), FAULTS, ids=[f"{n} {f}" for n, f, _ in FAULTS])
def test_a_spoilt_attribute(model, name, fault, spoil):
    key = name.removeprefix("wv.")
    home = home_of(model, key)
    home[key] = spoil(home[key])
    assert_refused(model, f"`{name}.*{fault}")


@pytest.mark.parametrize(
    "name", ["syn1", "syn1neg", "vectors_lockf", "sample_int", "code", "point"]
)
def test_a_missing_array(model, name):
    del home_of(model, name)[name]
    assert_refused(model, f"{name}`")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (operator.itemgetter(slice(1, None)), "of one length"),
        (lambda _: 0, "of one length"),
        (lambda point: point + 10_000, "names node"),
    ],
)
def test_a_spoilt_path(model, spoil, message):
    model.wv.expandos["point"][3] = spoil(model.wv.expandos["point"][3])
    assert_refused(model, message)


def test_a_file_is_refused_alike(model, tmp_path):
    read_only(model.syn1neg)
    assert_refused(model, "`syn1neg` is read-only", corpus_file=write(tmp_path / "few", FEW))


@pytest.mark.parametrize("name", TABLES)
def test_a_table_within_the_weights(model, name):
    key = name.removeprefix("wv.")
    home = home_of(model, key)
    table = model.syn1neg.ravel()[: len(model.wv)].view(home[key].dtype)
    table[:], home[key] = 1, table
    assert_refused(model, f"`{name}` overlaps the weights")


def test_tables_may_be_read_only():
    model = untrained(FEW)
    for table in model.cum_table, model.wv.vectors_lockf, model.wv.expandos["sample_int"]:
        read_only(table)
    train(model, FEW)
    assert_same(model, trained(FEW))


def test_a_callback_that_spoils_the_model(model):
    with pytest.raises(ValueError, match="`syn1` is read-only"):
        train(model, FEW, callbacks=[AfterEpoch(lambda model: read_only(model.syn1))])


@pytest.mark.parametrize("workers", [1, 3])
def test_an_unhashable_token_ends_the_call(workers):
    model, finished = untrained(workers=workers), []
    with pytest.raises(TypeError, match="unhashable"):
        train(model, [*LEE, ["the", ["list"]], *LEE], callbacks=[AfterEpoch(finished.append)])
    assert not finished
    assert train(model)[0] > 0


class Unreadable:
    """Sentences that end in an error."""

    def __init__(self, error, after):
        self.error, self.after = error, after

    def __iter__(self):
        yield from LEE[: self.after]
        raise self.error


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize("after", [0, 200])
@pytest.mark.parametrize("error", [OSError("disk"), SystemExit(3)], ids=repr)
def test_an_iterator_that_raises(workers, after, error):
    model, finished = untrained(workers=workers), []
    callbacks = [AfterEpoch(finished.append)]
    with pytest.raises(type(error)) as raised:
        model.train(Unreadable(error, after), total_examples=300, epochs=2, callbacks=callbacks)
    assert raised.value is error
    assert not finished
    assert train(model)[0] > 0


@pytest.mark.parametrize("sentence", [None, iter(["the"])], ids=["none", "iterator"])
def test_a_sentence_without_a_length(model, sentence):
    with pytest.raises(TypeError, match="has no len"):
        train(model, [*FEW, sentence])


def test_an_error_ends_the_reading(model):
    endless = itertools.chain([[["unhashable"]]], itertools.cycle(FEW))
    with pytest.raises(TypeError, match="unhashable"):
        model.train(endless, total_examples=1, epochs=1)


def test_a_write_that_spoils_a_path(model):
    train(model, FEW)
    model.wv.get_vecattr("the", "point")[0] = 10_000
    with pytest.raises(ValueError, match=r"`point` is \[10000 .* values below"):
        train(model, FEW)


@pytest.mark.parametrize("workers", [1, 3])
def test_a_word_of_a_file_that_has_no_output_weights(workers, tmp_path):
    model = untrained(FEW, workers=workers)
    model.syn1neg = model.syn1neg[:-1].copy()
    with pytest.raises(ValueError, match="add_vector"):
        model.train(corpus_file=write(tmp_path / "few", FEW), total_words=4000, epochs=1)


def test_a_number_beyond_the_vocabulary(model):
    model.wv.key_to_index["the"] = len(model.wv)
    words = len(model.wv)
    message = f"`wv.key_to_index[word]` is {words}; it must be below the number of trainable words"
    with pytest.raises(ValueError, match=re.escape(message)) as raised:
        train(model, FEW)
    assert "w2v_" not in str(raised.value)


def test_scores_are_refused_alike(model):
    with pytest.raises(TypeError, match="unhashable"):
        model.score([*FEW, [["list"]]], 21)
    model.syn1 = model.syn1.astype(np.float64)
    with pytest.raises(ValueError, match="cannot score with this model: `syn1` has dtype float64"):
        model.score(FEW, 20)


def test_gensims_own_refusals_remain():
    with pytest.raises(RuntimeError, match="hierarchical softmax"):
        untrained(FEW).score(FEW, 20)
    with pytest.raises(RuntimeError, match="build vocabulary"):
        train(untrained([["rare"]], **HS), FEW)
