"""`infer_vector`, and `infer_vectors`."""

import copy
import functools
from unittest import mock

import numpy as np
import pytest

import lanekit
from families import DOCUMENTS, MODES, assert_near, both, doc2vec, have_same_bits, weights
from lanekit.gensim import infer_vectors
from lanekit.gensim._models import inference
from support import HS, LEE, run_python, trained

OBJECTIVES = {"negative": {}, "hs": HS, "both": {"hs": 1}}
EACH_MODE = pytest.mark.parametrize("mode", MODES)


@functools.cache
def model_of(mode, objective="negative"):
    return doc2vec(DOCUMENTS, **MODES[mode], **OBJECTIVES[objective], epochs=10)


@EACH_MODE
@pytest.mark.parametrize("objective", OBJECTIVES)
def test_infer_vector_follows_gensim_and_writes_no_weight(mode, objective):
    def work():
        model = copy.deepcopy(model_of(mode, objective))
        for matrix in weights(model):
            matrix.flags.writeable = False
        vectors = [
            model.infer_vector(LEE[0]),
            model.infer_vector(tuple(LEE[1]), 0.05, 0.01, 1),
            model.infer_vector(LEE[2] * 30, alpha=0.002, epochs=12),
            model.infer_vector(["unknown"]),
        ]
        assert have_same_bits(model, model_of(mode, objective))
        return vectors, model.random.bytes(16)

    with mock.patch.object(inference, "Inferrer", wraps=inference.Inferrer) as spy:
        (ours, our_state), (stock, state) = both(work)
    assert spy.call_count == 4
    for found, wanted in zip(ours, stock, strict=True):
        assert found.dtype == wanted.dtype
        assert_near(found, wanted)
    assert our_state == state


@pytest.mark.parametrize("mode", ["dm", "dbow"])
def test_a_model_without_the_arrays_that_inference_does_not_read(mode):
    model = copy.deepcopy(model_of(mode))
    model.dv.vectors = None
    if mode == "dbow":
        model.wv.vectors = np.empty((0, 20), np.float32)
    assert np.array_equal(infer_vectors(model, LEE[:3]), infer_vectors(model_of(mode), LEE[:3]))


def test_a_document_without_a_known_word_keeps_gensims_very_start():
    for number in range(20):
        work = functools.partial(model_of("dm").infer_vector, ["unknown", f"x{number}"])
        assert np.array_equal(*both(work))


def test_a_new_tree_counts_at_once():
    def work():
        model = copy.deepcopy(model_of("dbow", "hs"))
        model.infer_vector(LEE[0])
        model.wv.expandos["count"][:] = model.wv.expandos["count"][::-1].copy()
        model.create_binary_tree()
        return model.infer_vector(LEE[0])

    assert_near(*both(work))


@EACH_MODE
def test_a_row_depends_on_its_words_and_the_seed_alone(mode):
    model = model_of(mode)
    state, threads = model.random.get_state()[1].copy(), lanekit.get_num_threads()
    vectors = infer_vectors(model, LEE)
    lanekit.set_num_threads(2)
    try:
        assert np.array_equal(infer_vectors(model, reversed(DOCUMENTS))[::-1], vectors)
    finally:
        lanekit.set_num_threads(threads)
    assert np.array_equal(infer_vectors(model, [["unknown", *LEE[7]]]), vectors[7:8])
    assert (infer_vectors(model, LEE[:9], seed=1) != vectors[:9]).any(axis=1).all()
    assert np.array_equal(model.random.get_state()[1], state)


def test_the_salt_of_pythons_hash_changes_nothing(tmp_path, monkeypatch):
    code = """
import sys, lanekit, gensim
model = gensim.models.Doc2Vec.load(sys.argv[1], mmap="r")
print(lanekit.gensim.infer_vectors(model, [sys.argv[2:]]).tobytes().hex())
"""
    model_of("dm").save(str(tmp_path / "model"), sep_limit=0)
    monkeypatch.setenv("PYTHONHASHSEED", "12345")
    found = run_python(code, tmp_path / "model", *LEE[0])
    assert found == infer_vectors(model_of("dm"), LEE[:1]).tobytes().hex()


@EACH_MODE
def test_a_batch_is_as_near_to_single_calls_as_they_are_to_each_other(mode):
    model = copy.deepcopy(model_of(mode))
    first, second = (np.array([model.infer_vector(it, 0.05) for it in LEE]) for _ in range(2))
    batch = infer_vectors(model, LEE, alpha=0.05)
    assert np.linalg.norm(batch - first) < 1.2 * np.linalg.norm(second - first)


def test_a_batch_of_many_calls_and_an_empty_one():
    model = model_of("dbow")
    vectors = infer_vectors(model, iter(LEE), epochs=25)
    assert np.array_equal(vectors[-1:], infer_vectors(model, LEE[-1:], epochs=25))
    assert (vectors.shape, vectors.dtype) == ((300, 20), np.float32)
    assert infer_vectors(model, []).shape == (0, 20)


def test_refusals():
    model = model_of("dm")
    with pytest.raises(TypeError, match="list of strings"):
        model.infer_vector("a text")
    with pytest.raises(TypeError, match=r"`documents\[1\]` is a string"):
        infer_vectors(model, [["a"], "a text"])
    with pytest.raises(TypeError, match="`documents` is one document"):
        infer_vectors(model, DOCUMENTS[0])
    with pytest.raises(TypeError, match="`model` is a Word2Vec"):
        infer_vectors(trained(LEE[:20]), LEE)
    with pytest.raises(ValueError, match="`alpha` is nan"):
        infer_vectors(model, LEE, alpha=float("nan"))
    with pytest.raises(ValueError, match="`dm_tag_count` must be 1"):
        infer_vectors(doc2vec(DOCUMENTS[:20], dm_concat=1, dm_tag_count=2), LEE)
