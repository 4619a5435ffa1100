"""Early stopping, the history, the parameters and the bar."""

import io
import re

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.metrics import log_loss, roc_auc_score, root_mean_squared_error

import lanekit
from lanekit.ffm._reports import Display, Report
from shop import bits, classifier, clicks, regressor, sales, state

X, Y = clicks()
HELD_OUT = clicks(400, seed=1)


def test_the_defaults_stop_early_and_come_near_the_best():
    model = lanekit.FFMClassifier().fit(*clicks(5000))
    assert model.n_iter_ < len(model.history_) < model.epochs
    table, y = clicks(3000, seed=1)
    best = log_loss(y, 1 / (1 + np.exp(-sales(3000, seed=1)[1])))
    assert log_loss(y, model.predict_proba(table)) < best + 0.04


def test_the_defaults_do_not_learn_noise():
    random = np.random.default_rng(0)
    ids, y = random.integers(0, 500, (4000, 5)).astype(str), random.integers(0, 2, 4000)
    model = lanekit.FFMClassifier().fit(ids[:2000], y[:2000])
    assert log_loss(y[2000:], model.predict_proba(ids[2000:])) < np.log(2) + 0.01


def test_few_rows_are_neither_learnt_by_heart_nor_underfitted():
    random = np.random.default_rng(0)
    table = random.integers(0, 8, (2150, 12))
    noise, parity = random.normal(size=2150), (table[:, 0] + table[:, 1]) % 2
    fitted = lanekit.FFMRegressor().fit(table[:150].astype(str), noise[:150])
    unchecked = lanekit.FFMRegressor(patience=0).fit(table[:150].astype(str), noise[:150])
    unseen = table[150:].astype(str), noise[150:]
    assert fitted.score(*unseen) > -0.1 and unchecked.score(*unseen) < -0.3
    pairs = (table[:, :2] % 2).astype(str)
    assert lanekit.FFMClassifier().fit(pairs[:40], parity[:40]).score(pairs, parity) == 1


@pytest.mark.parametrize(("metric", "best_of"), [("loss", min), ("auc", max), ("rmse", min)])
def test_early_stopping_keeps_the_best_epoch(metric, best_of):
    model = classifier(epochs=500, metric=metric, patience=3).fit(X, Y, eval_set=HELD_OUT)
    watched = [epoch[f"validation_{metric}"] for epoch in model.history_]
    assert watched.index(best_of(watched)) + 1 == model.n_iter_ == len(watched) - 3
    auc = roc_auc_score(HELD_OUT[1], model.decision_function(HELD_OUT[0]))
    assert auc == pytest.approx(model.history_[model.n_iter_ - 1]["validation_auc"], abs=1e-3)


def test_the_history_has_scikit_learns_scores_with_weights():
    (table, y), weights = HELD_OUT, np.linspace(0, 3, 400)
    # The history is that before shrinking, which so many rows do not need.
    training, labels = clicks(5000)
    model = classifier(patience=0).fit(training, labels, eval_set=(table, y, weights))
    found = model.predict_proba(table)[:, 1]
    assert model.n_iter_ == len(model.history_) == 5
    assert model.history_[-1] == {
        "loss": pytest.approx(log_loss(labels, model.predict_proba(training)), abs=0.05),
        "validation_loss": pytest.approx(log_loss(y, found, sample_weight=weights)),
        "validation_auc": pytest.approx(roc_auc_score(y, found, sample_weight=weights), abs=1e-3),
        "validation_rmse": pytest.approx(root_mean_squared_error(y, found, sample_weight=weights)),
    }


def test_a_regressions_history_is_in_the_labels_unit():
    (table, y), (other, wanted) = sales(), sales(seed=1)
    model = regressor(patience=0).fit(table, 1e9 + 50 * y, eval_set=(other, 1e9 + 50 * wanted))
    error = root_mean_squared_error(1e9 + 50 * wanted, model.predict(other))
    assert model.history_[-1]["validation_rmse"] == pytest.approx(error, rel=1e-5)
    assert "validation_auc" not in model.history_[-1]


def test_without_held_out_rows_every_epoch_runs():
    model = classifier().fit(X, Y)
    assert [list(epoch) for epoch in model.history_] == [["loss"]] * model.n_iter_ == [["loss"]] * 5


def test_the_forms_of_an_eval_set():
    table, y = HELD_OUT
    wanted = classifier().fit(X, Y, eval_set=HELD_OUT).history_
    for form in [HELD_OUT], [table, y], (table[["price", "item", "user"]], y == 1, None):
        assert classifier().fit(X, Y, eval_set=form).history_ == wanted


@pytest.mark.parametrize(
    ("eval_set", "text"),
    [
        (HELD_OUT[0], "`eval_set` must be one set"),
        ([HELD_OUT, HELD_OUT], "`eval_set` must be one set"),
        ((HELD_OUT[0][["user", "item"]], HELD_OUT[1]), "validation: X lacks the column 'price'"),
        ((HELD_OUT[0], HELD_OUT[1] * 2), r"validation: the label 2 is neither .* \[0, 1\]"),
        ((X[:0], Y[:0]), "validation: X has 0 sample"),
    ],
)
def test_a_bad_eval_set(eval_set, text):
    model = classifier()
    with pytest.raises(ValueError, match=text):
        model.fit(X, Y, eval_set=eval_set)
    with pytest.raises(NotFittedError):
        model.predict(X)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("latent_dim", 0),
        ("latent_dim", 2.5),
        ("epochs", -1),
        ("learning_rate", "fast"),
        ("learning_rate", 1e9),
        ("lambda_latent", np.nan),
        ("normalize", "no"),
        ("metric", "f1"),
        ("validation_fraction", 1),
        ("min_count", 10**6),
        ("memory_limit", 100),
        ("n_jobs", 0),
        ("random_state", -1),
        ("random_state", np.random.default_rng(0)),
    ],
)
def test_a_bad_parameter_is_named_and_leaves_the_earlier_fit(name, value):
    model = classifier().fit(X, Y)
    before = state(model)
    with pytest.raises((TypeError, ValueError), match=f"`{name}` is "):
        model.set_params(**{name: value}).fit(X, Y)
    assert state(model) == before


def test_random_state():
    def fitted(seed):
        return bits(classifier(random_state=seed).fit(X, Y), X)

    assert fitted(2**64 - 1) == fitted(np.uint64(2**64 - 1)) != fitted(0)
    assert fitted(np.random.RandomState(3)) == fitted(np.random.RandomState(3))
    assert fitted(None) != fitted(None)


def test_only_verbose_writes_a_line_for_each_epoch(capfd):
    classifier().fit(X, Y)
    assert capfd.readouterr() == ("", "")
    model = classifier(verbose=True, patience=0).fit(X, Y, eval_set=HELD_OUT)
    out, err = capfd.readouterr()
    assert out == ""
    assert re.sub(r"; [\d.]+ s", "", err) == "".join(
        f"epoch {number}: log-loss {it['loss']:.5f}; "
        f"validation log-loss {it['validation_loss']:.5f}, AUC {it['validation_auc']:.5f}\n"
        for number, it in enumerate(model.history_, 1)
    )


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_terminal_gets_a_bar_which_is_wiped(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    half = Report(150, 400, 1.0, 1, False, 4.0, None, None, None)
    bar = f"epoch 2 [{'#' * 15:30}]  50%"
    drawn, wiped = f"\r{bar}\r", f"\r{' ' * len(bar)}\r"
    line = "epoch 2: RMSE 2; 1.0 s\n"
    for stream, wanted in (Terminal(), drawn + wiped + line + drawn + wiped), (io.StringIO(), line):
        with Display(False, 4, stream, stream) as display:
            for report in half, half._replace(epoch_done=True), half:
                display(report)
        assert stream.getvalue() == wanted


def test_a_long_epoch_shows_its_bar(monkeypatch):
    class Impatient(Terminal):
        def write(self, text):
            super().write(text)
            if "%" in text:
                raise KeyboardInterrupt

    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr("sys.stderr", screen := Impatient())
    wide = np.random.default_rng(0).integers(0, 2, (20_000, 16))
    with pytest.raises(KeyboardInterrupt):
        regressor(latent_dim=4096, verbose=True).fit(wide, wide[:, 0])
    assert re.fullmatch(r"\repoch 1 \[#* *\] +\d+%\r.*", screen.getvalue(), re.DOTALL)


def test_python_strings_are_the_categories_that_numpys_are():
    words = ["a", "a\0b", "é" * 3, "東京", "x" * 70_000, "\ud800"]
    for count in (4, 5, 6):
        chosen = np.random.default_rng(0).integers(0, count, (60, 2))
        objects, y = np.array(words, object)[chosen], chosen[:, 0] % 2
        want = bits(classifier().fit(objects.astype(str), y), objects[::-1].astype(str))
        assert bits(classifier().fit(objects, y), objects[::-1]) == want


def test_a_short_file_is_not_learnt_by_heart(tmp_path):
    random, paths = np.random.default_rng(0), [tmp_path / "short.ffm", tmp_path / "long.ffm"]
    y, ids = random.integers(0, 2, 2190), random.integers(0, 9, (2190, 12))
    entries = (" ".join(f"{at}:{9 * at + it}:1" for at, it in enumerate(row)) for row in ids)
    lines = [f"{label} {text}\n" for label, text in zip(y, entries, strict=True)]
    paths[0].write_text("".join(lines[:190])), paths[1].write_text("".join(lines[190:]))
    model = lanekit.FFMClassifier().fit(paths[0])
    assert log_loss(y[190:], model.predict_proba(paths[1])) < np.log(2) + 0.03


def test_a_files_labels_keep_their_digits_far_from_0(tmp_path):
    path, kinds = tmp_path / "far.ffm", np.arange(1000) % 4
    path.write_text("".join(f"{1e9 + kind / 2} 0:{kind}:1\n" for kind in kinds))
    model = lanekit.FFMRegressor().fit(path, eval_set=path)
    assert np.abs(model.predict(path) - 1e9 - kinds / 2).max() < 0.01


def test_each_month_has_a_knot_and_a_sentinel_flattens_no_curve():
    random = np.random.default_rng(0)
    months, x = random.integers(1, 13, (1500, 1)), random.uniform(0, 100, (1500, 1))
    assert (
        lanekit.FFMRegressor().fit(months, months[:, 0] % 2).score(months, months[:, 0] % 2) > 0.99
    )
    model = lanekit.FFMRegressor().fit(np.append(x, [[999_999]], axis=0), np.append(x, 50))
    assert np.abs(model.predict([[88], [97]]) - [88, 97]).max() < 1.5


def test_a_stream_of_short_parts_follows_a_skewed_column():
    x = np.random.default_rng(0).lognormal(0, 2, (20_480, 1))
    model, y = lanekit.FFMRegressor(), np.sin(np.log(x[:, 0]))
    for start in range(0, len(x), 256):
        model.partial_fit(x[start : start + 256], y[start : start + 256])
    assert model.score(x, y) > 0.97
