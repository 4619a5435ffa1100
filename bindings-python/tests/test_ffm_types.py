"""The same values give the same bits, whichever library and type hold them."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from shop import bits, columns, regressor, tensor_bytes

ROWS = np.arange(240)
# Each column has four values and then a missing one, in turn. Each of the five has its own label.
Y = np.array([3.0, -1.0, 4.0, 1.0, -5.0])[ROWS % 5]
TOKYO = ZoneInfo("Asia/Tokyo")


def pandas(dtype=None, then=lambda series: series):
    def make(values):
        series = then(pd.Series(values, dtype=dtype))
        return series.iloc[ROWS % 5].set_axis(ROWS[::-1] // 2).to_frame("x")

    return make


def arrow(kind):
    return lambda values: pandas()(pd.arrays.ArrowExtensionArray(pa.array(values, kind)))


def polars(dtype=None, then=lambda series: series):
    return lambda values: then(pl.Series("x", values, dtype=dtype))[ROWS % 5].to_frame()


def numpy(dtype):
    return lambda values: np.array(values, dtype)[ROWS % 5, None]


def converted(convert, make):
    return lambda values: make([None if it is None else convert(it) for it in values])


def missing_as(marker):
    return lambda values: pandas(object)([*values[:-1], marker])


def lists(values):
    return [[values[row % 5]] for row in ROWS]


def with_unused(values):
    return pandas(pd.CategoricalDtype(["unused", *values[-2::-1]]))(values)


OBJECTS = [pandas(object), numpy(object), lists, polars(), polars(pl.Object)]
OBJECTS += map(missing_as, [np.nan, pd.NA, pd.NaT])
TEXTS = [pandas("str"), pandas("string[python]"), arrow(pa.large_string()), polars(pl.String)]
CATEGORY = pandas(object, lambda it: it.astype("category"))
FLOATS = [pandas(float), pandas("Float64"), numpy(float), polars(pl.Float64)]
FLOATS += [pandas("float32"), numpy("float32"), polars(pl.Float32), pandas("Sparse[float]")]
NANS = [
    lambda values, make=make: make([*map(float, values[:-1]), np.nan])
    for make in (arrow(pa.float64()), polars(pl.Float64))
]
DECIMALS = [
    converted(lambda it: Decimal(f"{it:.3f}"), make)
    for make in (pandas(), arrow(pa.decimal128(12, 3)), polars(pl.Decimal(12, 3)))
]
INSTANTS = [pandas(f"datetime64[{unit}]") for unit in ("ms", "us", "ns")]
INSTANTS += [numpy("datetime64[ms]"), numpy("datetime64[ns]"), polars(pl.Datetime("ns"))]
ZONED = [
    converted(lambda it: it.replace(tzinfo=UTC).astimezone(TOKYO), make)
    for make in (pandas(), pandas(object), arrow(pa.timestamp("ms", "Asia/Tokyo")), polars())
]
WORDS = ["b", " a b", "é\n", "nan"]

# The values; whether they are numbers; the types that hold them so; and the types that hold them
# only for a model that knows their kind.
CASES = {
    "strings": (
        WORDS,
        False,
        [
            *TEXTS,
            CATEGORY,
            with_unused,
            polars(pl.Categorical),
            polars(pl.Enum(["unused", *WORDS])),
            arrow(pa.dictionary(pa.int8(), pa.string())),
            converted(str.encode, polars()),
        ],
        [],
    ),
    "booleans": (
        [True, False, False, True],
        False,
        [pandas("boolean"), arrow(pa.bool_()), CATEGORY],
        [*FLOATS, converted(int, polars()), converted(lambda it: str(it).lower(), pandas())],
    ),
    "integers": (
        [7, -20, 0, 3000],
        True,
        [pandas("Int16"), arrow(pa.int32()), polars(pl.Int128), *FLOATS, *NANS, *DECIMALS],
        [CATEGORY, with_unused, *(converted(str, it) for it in TEXTS)],
    ),
    "fractions": ([0.5, -2.25, 1024.125, 3.0], True, [*FLOATS, *NANS, *DECIMALS], [CATEGORY]),
    "tenths": (
        [0.1, 0.7, 4.35, 1e-3],
        True,
        [pandas(float), *DECIMALS],
        [converted(str, polars())],
    ),
    "long ids": (
        [2**62 + 1, 2**62 + 2, 2**62 + 2**20, 5],
        True,
        [pandas("Int64"), pandas("UInt64"), arrow(pa.int64()), polars(pl.UInt64)],
        [CATEGORY, converted(str, pandas())],
    ),
    "infinities": ([np.inf, -np.inf, 1.0, 2.0], True, FLOATS, []),
    "dates": (
        [date(2024, 2, 29), date(1969, 1, 1), date(2024, 3, 1), date(2100, 1, 1)],
        True,
        [arrow(pa.date32()), numpy("datetime64[D]"), pandas("datetime64[s]"), *INSTANTS[:3]],
        [CATEGORY],
    ),
    "instants": (
        [datetime(2024, 3, 1, hour, 0, 7, 123_000 * hour % 10**6) for hour in (0, 1, 5, 23)],
        True,
        [*INSTANTS, *ZONED],
        [CATEGORY],
    ),
    "durations": (
        [timedelta(days=3), timedelta(milliseconds=1), timedelta(hours=-1), timedelta(0)],
        True,
        [pandas(), pandas("m8[ns]"), numpy("m8[ms]"), arrow(pa.duration("ms"))],
        [CATEGORY],
    ),
    "times": ([time(0), time(9, 30), time(9, 30, 1), time(23)], True, [arrow(pa.time64("us"))], []),
}


def tables(case):
    values, _, alike, others = CASES[case]
    return ([make([*values, None]) for make in makers] for makers in (OBJECTS + alike, others))


@pytest.mark.parametrize("case", CASES)
def test_each_type_gives_the_same_model_and_the_same_predictions(case):
    alike, others = tables(case)
    model = regressor().fit(alike[0], Y)
    assert ("knots" in columns(model)["x"]) == CASES[case][1]
    wanted = bits(model, alike[0])
    for number, X in enumerate(alike):
        assert bits(regressor().fit(X, Y), X) == wanted, number
    for number, X in enumerate(alike + others):
        assert bits(model, X) == wanted, number


@pytest.mark.parametrize("case", [case for case in CASES if case != "booleans"])
def test_each_type_gives_the_same_categories(case):
    alike, others = tables(case)
    model = regressor(categorical=[0], epochs=20).fit(alike[0], Y)
    assert model.predict(alike[0]) == pytest.approx(Y, abs=0.1)
    wanted = bits(model, alike[0])
    for number, X in enumerate(alike + others):
        assert bits(regressor(categorical=[0], epochs=20).fit(X, Y), X) == wanted, number
        assert bits(model, X) == wanted, number


def test_pandas_and_polars_save_the_same_file():
    table = {name: [[*CASES[name][0], None][row % 5] for row in ROWS] for name in CASES}
    frames = pd.DataFrame(table, dtype=object), pl.DataFrame(table)
    first, second = (regressor(categorical=["long ids"]).fit(X, Y) for X in frames)
    assert tensor_bytes(first) == tensor_bytes(second)


@pytest.mark.parametrize("make", [CATEGORY, with_unused])
def test_a_category_of_numbers_has_categories_and_only_those_in_use(make):
    model = regressor().fit(make([7, 8, 10, 9, None]), Y)
    assert columns(model)["x"]["categories"].keys() == {"7", "8", "9", "10"}


def test_a_float32_category_is_the_number_that_it_prints_as():
    values = [0.1, 0.7, 4.35, 1e-3, None]
    model = regressor(categorical=[0]).fit(pandas(float)(values), Y)
    assert len({bits(model, make(values)) for make in FLOATS}) == 1


@pytest.mark.parametrize(("dtype", "id_"), [("float64", 2**53 + 1), ("float32", 2**24 + 1)])
def test_an_id_that_a_float_has_rounded_is_refused(dtype, id_):
    values = [id_, 1, 2, 3, None]
    model = regressor(categorical=["x"]).fit(pandas("Int64")(values), Y)
    with pytest.raises(ValueError, match=r"column 'x': .* Give such ids as integers or strings"):
        model.predict(pandas(dtype)(values))


def test_mixed_objects_are_categories_whatever_their_order():
    values = [True, 1, "a", 2.5, None]
    models = [regressor().fit(pandas(object)(it), Y) for it in (values, values[::-1])]
    for model in models:
        assert columns(model)["x"]["categories"].keys() == {"True", "1", "a", "2.5"}


EMPTY = [*OBJECTS, *TEXTS, *FLOATS, *INSTANTS, CATEGORY, arrow(pa.null()), pandas("boolean")]


@pytest.mark.parametrize("case", ["strings", "integers", "instants"])
def test_a_column_with_no_value_is_missing_in_any_type(case):
    X = pandas(object)([*CASES[case][0], None])
    model = regressor().fit(X, Y)
    for number, make in enumerate(EMPTY):
        assert set(model.predict(make([None] * 5))) == {model.predict(X)[4]}, number


@pytest.mark.parametrize("value", [None, 1e300, "a", np.inf])
def test_a_column_that_never_varies_predicts_the_mean(value):
    for make in pandas(), polars():
        model = regressor().fit(make([value] * 5), Y)
        found = model.predict(make([value, value, None, *["b" if value == "a" else -1e300] * 2]))
        assert found == pytest.approx(np.full(len(Y), Y.mean()), abs=0.5)


@pytest.mark.parametrize("make", [pandas(object), arrow(pa.list_(pa.int64())), polars()])
def test_lists_in_a_column_are_refused(make):
    with pytest.raises(TypeError, match=r"column 'x': it holds a .*, where a single value must be"):
        regressor().fit(make([[1, 2], [3], [], [4], None]), Y)


@pytest.mark.parametrize("make", [pandas(), polars(), CATEGORY])
def test_words_where_there_were_numbers_are_refused(make):
    model = regressor().fit(pandas()([1, 2, 3, 4, None]), Y)
    with pytest.raises(ValueError, match=r"column 'x' must hold numbers, .* 'many'"):
        model.predict(make(["1", "2", "many", "4", None]))


@pytest.mark.parametrize("make", [*OBJECTS, *TEXTS, CATEGORY])
def test_padding_does_not_count_and_a_blank_is_missing(make):
    clean, padded = make(["a", "a", "b c", None, None]), make([" a", "a\t", "b c ", "", " "])
    model = regressor().fit(clean, Y)
    assert bits(model, padded) == bits(model, clean)
    assert tensor_bytes(regressor().fit(padded, Y)) == tensor_bytes(model)


@pytest.mark.parametrize("values", [[1.5, 2, 3, 4], [None] * 4])
def test_a_blank_is_missing_among_numbers_and_alone(values):
    clean, blank = (pandas(object)([*values, it]) for it in (None, ""))
    model = regressor().fit(clean, Y)
    assert bits(model, blank) == bits(model, clean)
    assert tensor_bytes(regressor().fit(blank, Y)) == tensor_bytes(model)


@pytest.mark.parametrize("make", [*OBJECTS, pandas()])
def test_dates_and_numbers_do_not_stand_for_each_other(make):
    dates, serials = make([None, *CASES["instants"][0]]), make([None, 45301, 45302, 45303, 45304])
    for fitted, given, cause in [
        (dates, serials, "must hold dates, as in fitting: it holds numbers"),
        (serials, dates, "must hold numbers, as in fitting: it holds dates"),
    ]:
        model = regressor().fit(fitted, Y)
        with pytest.raises(ValueError, match=cause):
            model.predict(given)
        with pytest.raises(ValueError, match=cause):
            model.partial_fit(given, Y)
