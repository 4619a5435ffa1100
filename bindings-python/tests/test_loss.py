"""The training loss, and scores of sentences."""

import numpy as np
import pytest

from support import HS, LEE, LEE_WORDS, AfterEpoch, both, train, trained, untrained, write


def loss_of(model, **arguments):
    train(model, compute_loss=True, **arguments)
    return model.get_latest_training_loss()


@pytest.mark.parametrize("sg", [0, 1])
def test_loss_follows_gensim(sg):
    ours, stock = both(lambda: loss_of(untrained(LEE[:20], sg=sg, hs=1), sentences=LEE[:20]))
    assert ours == pytest.approx(stock, rel=1e-3)


@pytest.mark.parametrize("workers", [1, 2, 8])
@pytest.mark.parametrize("from_file", [False, True])
def test_no_workers_loss_is_lost(workers, from_file, tmp_path):
    # Without learning, each node of each path costs the same: -ln of the sigmoid table at 0.
    model = untrained(workers=workers, alpha=0, min_alpha=0, sample=0, **HS)
    corpus = (
        {"corpus_file": write(tmp_path / "lee", LEE)} if from_file else {"corpus_iterable": LEE}
    )
    model.train(**corpus, total_words=LEE_WORDS, epochs=2, compute_loss=True)
    nodes = model.wv.expandos["count"] @ list(map(len, model.wv.expandos["code"]))
    cost = np.log1p(np.exp(0.024))
    assert model.get_latest_training_loss() == pytest.approx(2 * nodes * cost, rel=1e-6)


def test_loss_grows_beyond_float32():
    def raise_loss(model):
        losses.append(model.running_training_loss)
        model.running_training_loss = 2.0**40

    losses = []
    loss_of(untrained(), callbacks=[AfterEpoch(raise_loss)])
    assert 0.3 * losses[0] < losses[1] - 2**40 < losses[0]


def test_each_call_starts_at_zero():
    model = untrained()
    assert loss_of(model) > loss_of(model) > 0
    train(model)
    assert model.get_latest_training_loss() == 0


@pytest.mark.parametrize("settings", [{"sg": 1}, {}, {"cbow_mean": 0}], ids=["sg", "mean", "sum"])
def test_scores_follow_gensim(settings):
    model = trained(**HS, **settings)
    model.workers = 3
    model.wv.vectors.flags.writeable = model.syn1.flags.writeable = False
    sentences = [*LEE[:150], [], ["unknown-word"], ["the"]]
    ours, stock = both(lambda: model.score(sentences, len(sentences)))
    np.testing.assert_allclose(ours, stock, rtol=1e-3)
    assert (ours[:150] < 0).all()
