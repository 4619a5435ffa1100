"""Labels and weights."""

from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.exceptions import DataConversionWarning

import lanekit
from shop import bits, classifier, clicks, columns, regressor, sales

X, Y = clicks()
SCORES = sales()[1]


@pytest.fixture(scope="module")
def model():
    return classifier().fit(X, Y)


def objects(values):
    return np.array(values, object)


@pytest.mark.parametrize(
    ("classes", "make"),
    [
        (["no", "yes"], list),
        (["no", "yes"], pd.Series),
        (["no", "yes"], pl.Series),
        (["no", "yes"], lambda it: pd.Categorical(it, ["yes", "unused", "no"])),
        (["no", "yes"], lambda it: pl.Series(it, dtype=pl.Categorical)),
        (["no", "yes"], lambda it: np.array(it, "T")),
        ([b"no", b"yes"], np.array),
        ([False, True], list),
        ([False, True], lambda it: pd.Series(it, dtype="boolean")),
        ([False, True], pl.Series),
        ([-1, 1], lambda it: pd.Series(it, index=range(len(it), 0, -1))),
        ([0.25, 0.5], np.float32),
        ([2**62, 2**62 + 1], lambda it: pd.Series(it, dtype="Int64")),
        ([np.int64(9), np.int64(10)], objects),
        (["none", 7], list),
        ([date(2020, 1, 1), date(2021, 1, 1)], pl.Series),
    ],
)
def test_any_two_values(model, tmp_path, classes, make):
    fitted = classifier().fit(X, make([classes[bit] for bit in Y]))
    fitted.save(tmp_path / "model")
    for it in fitted, lanekit.FFMClassifier.load(tmp_path / "model"):
        assert (it.classes_.tolist(), it.classes_.dtype) == (classes, fitted.classes_.dtype)
        assert bits(it, X) == bits(model, X)
        assert it.predict(X).tolist() == [classes[bit] for bit in model.predict(X)]


def test_a_column_of_labels_is_taken_with_a_warning(model):
    with pytest.warns(DataConversionWarning):
        assert bits(classifier().fit(X, pd.DataFrame({"y": Y})), X) == bits(model, X)


@pytest.mark.parametrize(
    ("y", "text"),
    [
        (None, "the target y is None"),
        (Y[1:], r"y has the shape \(599,\); it must be \(600,\)"),
        (["a"] * 600, "only one class, 'a'"),
        (np.arange(600) % 3, "Only binary .* 3 values"),
        (SCORES, "To predict a number, fit a regression"),
        (["a", "a", np.nan] * 200, "the label of row 2, counted from 0, is missing"),
        (pd.Series([True, False, None] * 200, dtype="boolean"), "row 2, .* is missing"),
        (pl.Series([1, None, 0] * 200), "row 1, .* is missing"),
        (np.ma.masked_equal([0, 1, 1] * 200, 1), "row 1, .* is missing"),
    ],
)
def test_bad_classes(y, text):
    with pytest.raises(ValueError, match=text):
        classifier().fit(X, y)


@pytest.mark.parametrize(
    ("y", "text"),
    [
        (["a", "b"] * 300, "must be numbers: .*'a'"),
        (np.arange(600).astype("m8[s]"), r"must be numbers, and not timedelta64\[s\]"),
        ([1, np.inf] * 300, "row 1, .* infinite"),
        ([1, 1e39] * 300, r"the label 1e\+39 is not within"),
    ],
)
def test_bad_numbers(y, text):
    with pytest.raises(ValueError, match=text):
        regressor().fit(X, y)


@pytest.mark.parametrize(("scale", "offset"), [(1, 1e9), (1e6, 3e7), (1e-12, 0), (1e30, -1e33)])
def test_the_scale_and_the_offset_of_a_regression_need_no_tuning(scale, offset):
    plain = regressor().fit(X, SCORES).predict(X)
    assert np.std(plain - SCORES) < 0.5 * np.std(SCORES)
    found = regressor().fit(X, SCORES * scale + offset).predict(X)
    assert (found - offset) / scale == pytest.approx(plain, abs=1e-3)


def test_a_constant_label_is_predicted():
    assert set(regressor().fit(X, np.full(len(X), 1e9 + 0.25)).predict(X)) == {1e9 + 0.25}


def test_weights_move_the_predictions():
    same = np.zeros((len(Y), 1))
    weights = np.where(Y == 1, 4 / Y.sum(), 1 / (1 - Y).sum())
    assert classifier().fit(same, Y, weights).predict_proba(same[:1])[0, 1] == pytest.approx(
        0.8, abs=0.05
    )


def test_only_the_ratios_of_weights_count(model):
    weights = np.linspace(1, 2, len(Y))
    wanted = bits(classifier().fit(X, Y, weights), X)
    for same in weights * 2.0**1020, weights * 2.0**-900, pl.Series(weights), weights.tolist():
        assert bits(classifier().fit(X, Y, same), X) == wanted
    assert bits(classifier().fit(X, Y, 3), X) == bits(model, X) != wanted


def test_a_row_without_weight_leaves_no_trace():
    junk = pd.DataFrame({"user": ["junk"] * 50, "item": "i0", "price": 1e30})
    table, weights = pd.concat([X, junk]), [1] * len(X) + [0] * 50
    fitted = regressor().fit(table, [*SCORES, *[1e20] * 50], weights)
    assert "junk" not in columns(fitted)["user"]["categories"]
    assert columns(fitted)["price"]["knots"][-1] <= X["price"].max()
    assert fitted.score(X, SCORES) > regressor().fit(X, SCORES).score(X, SCORES) - 0.03


@pytest.mark.parametrize(
    ("weights", "text"),
    [
        ([1, -1] * 300, r"sample_weight\[1\] is -1.0"),
        ([1, np.nan] * 300, r"sample_weight\[1\] is nan"),
        ([1, 2], r"sample_weight has the shape \(2,\)"),
        ([0] * 600, "zero throughout"),
        (["heavy"] * 600, "sample_weight must be numbers"),
    ],
)
def test_bad_weights(weights, text):
    with pytest.raises(ValueError, match=text):
        classifier().fit(X, Y, weights)
