"""FastText's training."""

import numpy as np
import pytest
from gensim.models import FastText

import lanekit
from families import assert_follows, both, fasttext, have_same_bits, train, weights
from support import HS, LEE, stock_gensim, write

SETTINGS = {
    "cbow": {},
    "cbow-sum": {"cbow_mean": 0},
    "cbow-hs": HS,
    "cbow-both": {"hs": 1},
    "sg": {"sg": 1},
    "sg-hs": {"sg": 1, **HS},
    "sg-both": {"sg": 1, "hs": 1},
    "sg-repeated-rows": {"sg": 1, "bucket": 40, "alpha": 0.005},
    "no-ngrams": {"sg": 1, "max_n": 0},
    "words-without-ngrams": {"sg": 1, "min_n": 7, "max_n": 9},
    "wide": {"window": 12, "negative": 17, "shrink_windows": False, "vector_size": 37},
}
ARCHITECTURES = pytest.mark.parametrize("sg", [0, 1])


@pytest.mark.parametrize("settings", SETTINGS.values(), ids=SETTINGS)
def test_one_worker_follows_gensim(settings):
    assert_follows(*both(lambda: fasttext(LEE[:120], **settings)))


@ARCHITECTURES
def test_one_worker_follows_gensim_through_a_file(sg, tmp_path):
    path = write(tmp_path / "lee", LEE)
    assert_follows(*both(lambda: fasttext(corpus_file=path, sg=sg, epochs=1)))


@ARCHITECTURES
def test_products_beyond_the_table_are_as_in_gensim(sg):
    def work():
        model = fasttext(sg=sg, epochs=1, alpha=1e-6, min_alpha=1e-6, cbow_mean=0)
        model.build_vocab(LEE[:30])
        model.syn1neg[:] = np.random.default_rng(1).normal(
            0, 100 if sg else 10, model.syn1neg.shape
        )
        before = model.wv.vectors_ngrams.copy()
        train(model, LEE[:30])
        return model.wv.vectors_ngrams - before

    ours, stock = both(work)
    assert np.linalg.norm(ours - stock) < 0.02 * np.linalg.norm(stock)


def with_locks(sg, workers):
    model = fasttext(sg=sg, workers=workers, min_count=2, epochs=1)
    model.build_vocab(LEE)
    model.wv.vectors_vocab_lockf = np.float32([1, 0, 0.5])
    model.wv.vectors_ngrams_lockf = np.float32([0, 1, 0.25, 1])
    before = model.wv.vectors_vocab[1::3].copy(), model.wv.vectors_ngrams[::4].copy()
    train(model, LEE)
    assert np.array_equal(model.wv.vectors_vocab[1::3], before[0])
    assert np.array_equal(model.wv.vectors_ngrams[::4], before[1])
    return model


@ARCHITECTURES
def test_locks(sg):
    assert_follows(*both(lambda: with_locks(sg, 1)))
    with_locks(sg, 2)


@ARCHITECTURES
@pytest.mark.parametrize("from_file", [False, True])
def test_any_number_of_workers_gives_the_same_bits(sg, from_file, tmp_path):
    corpus = {"corpus_file": write(tmp_path / "lee", LEE)} if from_file else {"sentences": LEE}
    two, five = (fasttext(**corpus, sg=sg, min_count=1, workers=count) for count in (2, 5))
    assert have_same_bits(two, five)


def test_shared_negatives_give_the_same_bits_from_one_worker_on():
    own = fasttext(LEE, sg=1, min_count=1, workers=2)
    lanekit.gensim.enable(share_negatives=True)
    one, three = (fasttext(LEE, sg=1, min_count=1, workers=count) for count in (1, 3))
    assert have_same_bits(one, three)
    assert not have_same_bits(one, own)


def ids_in_topics(prefix):
    """Sentences of ids that share n-grams by chance. Each sentence has one of 8 topics."""
    random = np.random.default_rng(1)
    topics = np.array([f"{prefix}{number}" for number in random.permutation(1200)]).reshape(8, -1)
    return topics, [list(random.choice(topics[row % 8], 12)) for row in range(4000)]


@ARCHITECTURES
def test_workers_learn_the_topics_of_ids(sg):
    topics, sentences = ids_in_topics("i")
    wv = fasttext(sentences, sg=sg, workers=2, bucket=50_000, epochs=10 if sg else 30).wv
    nearest = [wv.most_similar(word, topn=1)[0][0] in it for it in topics for word in it[:20]]
    assert np.mean(nearest) > 0.9


def test_cbow_learns_ids_with_a_common_prefix_as_soon_as_one_worker_does():
    sentences = ids_in_topics("SKU-000")[1]
    in_order, two = (fasttext(sentences, workers=count, epochs=8, alpha=0.05) for count in (1, 2))
    assert np.linalg.norm(two.syn1neg) == pytest.approx(np.linalg.norm(in_order.syn1neg), rel=0.15)


@ARCHITECTURES
def test_ngrams_that_all_words_share_do_not_overshoot(sg):
    sentences = ids_in_topics("customer-item-00")[1]
    in_order, two = (fasttext(sentences, sg=sg, workers=count, bucket=50_000) for count in (1, 2))
    for ours, wanted in zip(weights(two), weights(in_order), strict=True):
        assert np.abs(ours).max() < 3 * np.abs(wanted).max()


@ARCHITECTURES
@pytest.mark.parametrize("workers", [1, 2])
def test_a_nan_stays_in_its_row(sg, workers):
    model = fasttext(sg=sg, workers=workers, min_count=1, epochs=1)
    model.build_vocab(LEE)
    model.wv.vectors_ngrams[model.wv.buckets_word[20][0], 3] = np.nan
    train(model, LEE)
    own, ngrams, _, outputs = (np.isnan(matrix).sum() for matrix in weights(model))
    assert (own, ngrams, outputs) == (0, 1, 0)


def test_a_vocabulary_that_has_grown():
    def work():
        model = fasttext(LEE[:40])
        model.build_vocab(LEE[40:80], update=True)
        train(model, LEE[40:80])
        return model

    assert_follows(*both(work))


def test_an_error_of_the_iterator_is_raised():
    def sentences():
        yield from LEE
        raise ZeroDivisionError

    model = fasttext(workers=2, epochs=1)
    model.build_vocab(LEE)
    with pytest.raises(ZeroDivisionError):
        train(model, sentences())


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("vectors_ngrams", lambda rows: rows[:10], "`wv.vectors_ngrams` has shape"),
        ("vectors_vocab", lambda rows: rows.astype(float), "`wv.vectors_vocab` has dtype"),
        ("vectors_ngrams_lockf", lambda locks: locks[:0], "`wv.vectors_ngrams_lockf` has shape"),
        ("buckets_word", lambda lists: lists[:5], "`wv.buckets_word` has 5 arrays"),
        ("buckets_word", lambda lists: None, "`wv.buckets_word` must have an array"),
    ],
)
def test_refusals(name, change, message):
    model = fasttext()
    model.build_vocab(LEE[:30])
    setattr(model.wv, name, change(getattr(model.wv, name)))
    with pytest.raises(ValueError, match=f"lanekit cannot train this model: {message}"):
        train(model, LEE[:30])
    assert not model.syn1neg.any()


def test_an_override_sees_every_job():
    class Counting(FastText):
        def _do_train_job(self, sentences, alpha, inits):
            jobs.append(len(sentences))
            return super()._do_train_job(sentences, alpha, inits)

    jobs, settings = [], {"bucket": 1000, "vector_size": 8, "epochs": 1, "workers": 1}
    ours = Counting(LEE, **settings)
    assert sum(jobs) == len(LEE)
    with stock_gensim():
        assert_follows(ours, Counting(LEE, **settings))
