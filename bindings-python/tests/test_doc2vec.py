"""Doc2Vec's training."""

from unittest import mock

import numpy as np
import pytest
from gensim.models import Doc2Vec
from gensim.models import doc2vec as module
from gensim.models.doc2vec import TaggedDocument

from families import DOCUMENTS, MODES, assert_follows, both, doc2vec, have_same_bits, train, weights
from lanekit.gensim import infer_vectors
from support import HS, LEE, write

EACH_MODE = pytest.mark.parametrize("mode", MODES.values(), ids=MODES)
WORKERS = pytest.mark.parametrize("workers", [1, 2])


def built(documents, **settings):
    model = doc2vec(**settings)
    model.build_vocab(documents)
    return model


@EACH_MODE
@pytest.mark.parametrize("objective", [{}, HS, {"hs": 1}], ids=["negative", "hs", "both"])
def test_one_worker_follows_gensim(mode, objective):
    def work():
        model = built(DOCUMENTS[:100], **mode, **objective)
        return model, train(model, DOCUMENTS[:100])

    (ours, our_counts), (stock, counts) = both(work)
    assert_follows(ours, stock)
    assert our_counts == counts


@EACH_MODE
def test_a_window_of_no_words(mode):
    settings = {**mode, "window": 0, "shrink_windows": False}
    assert_follows(*both(lambda: doc2vec(DOCUMENTS[:30], **settings)))
    assert have_same_bits(*(doc2vec(DOCUMENTS, **settings, workers=count) for count in (2, 3)))


def test_a_tag_of_all_documents_is_learnt_as_by_one_worker():
    def share_nearest_own(workers):
        model = doc2vec(documents, dm=0, workers=workers, min_count=1, epochs=12)
        similarities = infer_vectors(model, LEE) @ model.dv.get_normed_vectors().T
        return np.mean(similarities.argmax(axis=1) == np.arange(len(LEE)))

    documents = [TaggedDocument(words, [tag, "all"]) for tag, words in enumerate(LEE)]
    assert share_nearest_own(2) == pytest.approx(share_nearest_own(1), abs=0.05)


@EACH_MODE
def test_any_tags(mode):
    def work():
        model = built(documents, **mode, dm_tag_count=2)
        unknown = [TaggedDocument(LEE[0], ["new", 10**6, -1, 2, "text 1"]), TaggedDocument([], [1])]
        return model, train(model, documents + unknown)

    tags = [[3, "text 1"], ["text 0"], [], [np.int64(7), 7], ["a", "b", 0], [("a", 1), "a"]]
    documents = [TaggedDocument(words, tags[row % 6]) for row, words in enumerate(LEE[:60])]
    (ours, our_counts), (stock, counts) = both(work)
    assert_follows(ours, stock)
    assert our_counts == counts


@pytest.mark.parametrize("name", ["dm", "dm-sum", "dbow", "dbow-words"])
def test_one_worker_follows_gensim_through_a_file(name, tmp_path):
    # From a file, gensim's DM narrows no window, and its concatenation trains the wrong slice.
    path, shrinks = write(tmp_path / "lee", LEE), name.startswith("dbow")
    assert_follows(*both(lambda: doc2vec(corpus_file=path, shrink_windows=shrinks, **MODES[name])))


@EACH_MODE
@WORKERS
def test_a_line_trains_the_row_of_its_number(mode, workers, tmp_path):
    lines = [[], *LEE[:100], [], [], LEE[100] * 150, ["unknown"], [], *LEE[101:]]
    path, model = write(tmp_path / "lee", lines), doc2vec(**mode, workers=workers, epochs=1)
    model.build_vocab(corpus_file=path)
    before = model.dv.vectors.copy()
    _, raw_words = train(model, path)
    assert list((model.dv.vectors != before).any(axis=1)) == [len(it) > 1 for it in lines]
    assert raw_words == sum(map(len, lines))


@EACH_MODE
@pytest.mark.parametrize("from_file", [False, True])
def test_any_number_of_workers_gives_the_same_bits(mode, from_file, tmp_path):
    corpus = {"corpus_file": write(tmp_path / "l", LEE)} if from_file else {"documents": DOCUMENTS}
    two, five = (doc2vec(**corpus, **mode, min_count=1, workers=count) for count in (2, 5))
    assert have_same_bits(two, five)


@EACH_MODE
@pytest.mark.parametrize("classes", [False, True], ids=["ids", "classes"])
def test_workers_learn_the_topics_of_documents(mode, classes):
    """With `classes`, a few tags take part in all steps."""

    def share_in_topic(model):
        similarities = infer_vectors(model, texts[:200]) @ model.dv.get_normed_vectors().T
        return np.mean((similarities.argmax(axis=1) - np.arange(200)) % topics == 0)

    random, topics = np.random.default_rng(1), 8
    words = np.array([f"w{number}" for number in range(4000)]).reshape(topics, -1)
    texts = [list(random.choice(words[row % topics], 60)) for row in range(1600)]
    documents = [TaggedDocument(it, [n % topics if classes else n]) for n, it in enumerate(texts)]
    in_order, model = (doc2vec(documents, **mode, workers=count, epochs=10) for count in (1, 2))
    for ours, wanted in zip(weights(model), weights(in_order), strict=True):
        assert np.linalg.norm(ours) == pytest.approx(np.linalg.norm(wanted), rel=0.2)
    found, wanted = (share_in_topic(it) for it in (model, in_order))
    assert found >= wanted - 0.1
    assert wanted > 3 / topics


@pytest.mark.parametrize("dm", [0, 1])
def test_workers_draw_each_word_as_a_negative_as_often_as_inference_does(dm):
    """At a tiny rate, with equal inputs, an output row counts its draws less its occurrences."""

    def draws(workers):
        settings = {"dm": dm, "workers": workers, "alpha": 1e-5, "min_alpha": 1e-5, "epochs": 20}
        model = built(DOCUMENTS, **settings, vector_size=1, min_count=1, sample=1e-2)
        for vectors in model.wv, model.dv:
            vectors.vectors[:], vectors.vectors_lockf[:] = 1, 0
        train(model, DOCUMENTS)
        return model.syn1neg[:10, 0]

    in_order = draws(1)
    assert np.abs(draws(2) - in_order).max() < 0.05 * np.abs(in_order).max()


@EACH_MODE
@WORKERS
def test_each_matrix_has_its_own_locks(mode, workers):
    model = built(DOCUMENTS, **mode, workers=workers, min_count=1, epochs=1)
    model.wv.vectors_lockf, model.dv.vectors_lockf = np.float32([1, 0, 1]), np.float32([0, 1])
    before = model.wv.vectors.copy(), model.dv.vectors.copy()
    train(model, DOCUMENTS)
    words, tags = (model.wv.vectors != before[0]).any(1), (model.dv.vectors != before[1]).any(1)
    assert list(tags) == [False, True] * 150
    assert not words[1::3].any()
    assert words[:300:3].all() == (mode is not MODES["dbow"])


@WORKERS
def test_a_long_document_is_trained_whole(workers):
    documents = [TaggedDocument([word for words in LEE for word in words], [0])]
    model = built(documents, workers=workers, epochs=1, sample=0, min_count=1)
    before = model.wv.vectors.copy()
    assert train(model, documents) == (len(documents[0].words) + 1, len(documents[0].words))
    assert (model.wv.vectors != before).any(axis=1).all()


@WORKERS
def test_a_tag_without_a_row_is_refused(workers):
    model = built(DOCUMENTS[:20], workers=workers)
    model.dv.vectors = model.dv.vectors[:10].copy()
    with pytest.raises(ValueError, match="the tag 10 has row 10; it must be below the rows"):
        train(model, DOCUMENTS[:20])


def test_a_bad_document_is_an_error_and_no_hang():
    model = built(DOCUMENTS, workers=2)
    with pytest.raises(TypeError):
        train(model, [*DOCUMENTS, TaggedDocument(LEE[0], None)])


def test_a_wrapper_of_gensims_kernel_is_called():
    with mock.patch.object(module, "train_document_dm", wraps=module.train_document_dm) as spy:
        model = doc2vec(DOCUMENTS[:20])
        model.infer_vector(LEE[0])
    assert spy.call_count == 2 * 21


def test_an_override_around_a_file_changes_no_bit(tmp_path):
    class Counting(Doc2Vec):
        def _do_train_epoch(self, *args, **kwargs):
            calls.append(None)
            return super()._do_train_epoch(*args, **kwargs)

    calls, settings = [], {"corpus_file": write(tmp_path / "l", LEE), "epochs": 2, "workers": 3}
    assert have_same_bits(Counting(**settings), Doc2Vec(**settings))
    assert len(calls) == 6
