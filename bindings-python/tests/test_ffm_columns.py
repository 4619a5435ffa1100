"""How the columns of a table are matched and encoded."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import lanekit
from shop import attachment, bits, classifier, clicks, columns, regressor, sales, saved

X, Y = clicks()


@pytest.fixture(scope="module")
def model():
    return classifier().fit(X, Y)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.from_pandas])
def test_columns_are_matched_by_name(model, frame):
    assert (model.n_features_in_, list(model.feature_names_in_)) == (3, ["user", "item", "price"])
    other = X.assign(extra=[[1]] * len(X))[["price", "extra", "item", "user"]]
    assert bits(model, frame(other)) == bits(model, X)
    with pytest.raises(ValueError, match="X lacks the columns 'user', 'price', which the model"):
        model.predict(frame(X[["item"]]))


def test_a_name_may_occur_twice_only_if_it_is_not_used(model):
    with pytest.raises(ValueError, match="X has 2 columns named 'user'"):
        classifier().fit(X[["user", "item", "user"]], Y)
    with pytest.raises(ValueError, match="X has the column 'user' more than once"):
        model.predict(X[["user", "item", "price", "user"]])
    unused = X.assign(a=1)[["a", "user", "item", "price", "a"]]
    assert bits(model, unused) == bits(model, X)


def test_without_names_columns_are_matched_by_position(model):
    assert bits(model, X.to_numpy()) == bits(model, X)
    with pytest.raises(ValueError, match="X has 2 features, but FFM is expecting 3"):
        model.predict(X.to_numpy()[:, :2])
    refitted = classifier().fit(X, Y).fit(X.to_numpy(), Y)
    assert not hasattr(refitted, "feature_names_in_")
    assert bits(refitted, X) == bits(model, X)


IDS = X.assign(user=X["user"].str[1:].astype(int))


@pytest.mark.parametrize("chosen", [["user"], "user", [0], 0, [-3], pd.Index(["user"]), {"user"}])
def test_ids_can_be_named_as_categorical(model, chosen):
    assert bits(classifier(categorical=chosen).fit(IDS, Y), IDS) == bits(model, X)


def test_in_categorical_a_name_goes_before_a_position(tmp_path):
    numbered = IDS.set_axis([2, 1, 0], axis=1)
    model = classifier(categorical=[2]).fit(numbered, Y)
    assert [*map(list, columns(model).values())] == [["categories"]] * 2 + [
        ["knots", "features", "dates"]
    ]
    model.save(tmp_path / "model")
    refitted = lanekit.FFMClassifier.load(tmp_path / "model").fit(numbered, Y)
    assert bits(refitted, numbered) == bits(model, numbered)


@pytest.mark.parametrize("chosen", ["usr", 3, -4])
def test_categorical_must_name_a_column(chosen):
    with pytest.raises(ValueError, match=f"`categorical` has {chosen!r}, which is no column"):
        classifier(categorical=[chosen]).fit(X, Y)


def test_categorical_is_no_mask():
    with pytest.raises(TypeError, match="not a mask"):
        classifier(categorical=np.array([True, False, False])).fit(X.to_numpy(), Y)


def test_columns_can_share_a_field(model):
    shared = classifier(fields=["who", "what", "what"]).fit(X, Y)
    assert attachment(shared)["table"]["fields"] == [0, 1, 1]
    assert (saved(shared)["latent"].shape[1], saved(model)["latent"].shape[1]) == (2, 3)
    with pytest.raises(ValueError, match="a field for each of the 3 columns"):
        classifier(fields=[0, 1]).fit(X, Y)


def test_a_skewed_price_helps_and_does_not_swamp():
    (train, y), (test, wanted) = clicks(4000), clicks(2000, seed=1)
    assert train["price"].max() > 1e4 * train["price"].median()

    def auc(names):
        fitted = classifier(epochs=10).fit(train[names], y)
        return roc_auc_score(wanted, fitted.decision_function(test[names]))

    best = roc_auc_score(wanted, sales(2000, seed=1)[1])
    assert auc(["user", "item", "price"]) > max(best - 0.02, auc(["user", "item"]) + 0.05)


def test_a_power_of_two_in_the_unit_changes_no_bit(model):
    for factor in 2.0**-200, 2.0**900:
        scaled = X.assign(price=X["price"] * factor)
        assert bits(classifier().fit(scaled, Y), scaled) == bits(model, X)


def test_numbers_past_the_ends_count_as_the_ends(model):
    def at(price):
        return bits(model, X.assign(price=price))

    assert at(np.inf) == at(1e308) == at(X["price"].max()) != at(X["price"].min()) == at(-np.inf)


def test_a_number_can_have_any_curve():
    x = np.random.default_rng(0).uniform(-3, 3, (3000, 1))
    assert regressor().fit(x, np.cos(2 * x[:, 0])).score(x, np.cos(2 * x[:, 0])) > 0.9


def test_an_unseen_category_adds_nothing():
    table, y = pd.DataFrame({"city": ["a", "b", None] * 100}), [10, 30, 80] * 100
    model = regressor(epochs=20).fit(table, y)
    a, b, missing, c, d = model.predict(pd.DataFrame({"city": ["a", "b", None, "c", "d"]}))
    assert (a, b, missing) == pytest.approx((10, 30, 80), abs=1)
    assert c == d == pytest.approx(40, abs=5)


def test_a_missing_value_that_fitting_never_had_adds_nothing(model):
    assert bits(model, X.assign(user=None)) == bits(model, X.assign(user="new")) != bits(model, X)


def test_min_count_keeps_rare_categories_out_of_the_file():
    table = X.assign(user=[f"rare{row // 2}" if row < 200 else "often" for row in range(len(X))])
    every, common = (classifier(min_count=count).fit(table, Y) for count in (2, 3))
    assert len(columns(every)["user"]["categories"]) == 101
    assert list(columns(common)["user"]["categories"]) == ["often"]
    assert len(saved(every)["features"]) - len(saved(common)["features"]) == 100
    assert bits(common, table[:200]) == bits(common, table[:200].assign(user="new"))


def test_a_row_has_the_same_bits_in_any_batch(model):
    table = X[:30].assign(price=[np.nan, X["price"].min(), *X["price"][2:30]])
    assert b"".join(bits(model, table[row : row + 1]) for row in range(30)) == bits(model, table)
    assert model.predict_proba(table[:0]).shape == (0, 2)
