"""Equal values give equal models, whichever library or dtype holds them."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from slimelm import SlimELMClassifier, SlimELMRegressor, SlimELMWarning, load

ROWS = 120
START = datetime.datetime(2024, 1, 1)
DATES = ["day", "moment", "zoned"]  # of `table`; they are inputs only if `use` names them


def regressor(**parameters):
    return SlimELMRegressor("relm", nodes=20, **parameters)


@pytest.fixture(scope="module")
def table():
    """Every type of column, each with a null, and a target."""
    rng = np.random.default_rng(0)
    counts = [rng.integers(0, 300, ROWS).tolist() for _ in range(11)]
    east = datetime.timezone(datetime.timedelta(hours=2))
    makers = {
        "real": lambda n: n / 8,
        "whole": int,
        "truth": lambda n: n < 150,
        "decimal": lambda n: Decimal(n) / 4,
        "word": lambda n: "abc"[n % 3],
        "code": lambda n: str(n % 4),
        "day": lambda n: START.date() + datetime.timedelta(n),
        "moment": lambda n: START + datetime.timedelta(hours=n),
        "zoned": lambda n: (START + datetime.timedelta(hours=n)).replace(tzinfo=east),
        "age": lambda n: datetime.timedelta(hours=7 * n),
        "clock": lambda n: datetime.time(n % 24, 30),
    }
    columns = {
        name: [None if row == k else make(n) for row, n in enumerate(counts[k])]
        for k, (name, make) in enumerate(makers.items())
    }
    x = pa.table(columns)
    x = x.set_column(5, "code", x["code"].dictionary_encode())
    x = x.set_column(8, "zoned", x["zoned"].cast(pa.timestamp("us", "Europe/Athens")))
    return x, np.sum(counts, axis=0) / 100


HOLDERS = {
    "polars": pl.from_arrow,
    "pyarrow": lambda x: x,
    "batch": lambda x: x.to_batches()[0],
    "128 bits": lambda x: pl.from_arrow(x).cast({"whole": pl.Int128}),
    "chunked": lambda x: pa.concat_tables([x[:50], x[50:]]),
    "pandas on arrow": lambda x: x.to_pandas(types_mapper=pd.ArrowDtype),
    "pandas, nullable": lambda x: x.to_pandas().convert_dtypes(),
    "pandas, objects": lambda x: x.to_pandas().astype(object),
    "pandas, dates as times": lambda x: x.to_pandas(date_as_object=False),
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_every_holder_gives_the_same_model_and_predictions(holder, table):
    x, y = table
    frame, other = x.to_pandas(), HOLDERS[holder](x)
    expected, model = regressor(use=DATES).fit(frame, y), regressor(use=DATES).fit(other, y)
    assert list(model.feature_names_in_) == x.column_names
    assert model.summary_ == expected.summary_
    assert_array_equal(expected.predict(other), expected.predict(frame))
    assert_array_equal(model.predict(frame), expected.predict(frame))


def test_times_are_days(table):
    x, y = table
    least = {c["name"]: c.get("min") for c in regressor(use=DATES).fit(x, y).summary_["columns"]}
    first = {name: min(filter(None, x[name].to_pylist())) for name in ("day", "zoned", "clock")}
    assert least["day"] == (first["day"] - datetime.date(1970, 1, 1)).days
    assert least["zoned"] == pytest.approx(first["zoned"].timestamp() / 86400, abs=1e-9)
    assert least["clock"] == pytest.approx(first["clock"].hour / 24 + 1 / 48)


def test_the_command_reads_dates_for_a_model_from_a_frame(slimelm, tmp_path, table):
    x, y = table[0].select(["real", "day"]).to_pandas(), table[1]
    model = regressor(use=["day"]).fit(x, y)
    model.save(tmp_path / "model.json")
    x.to_csv(tmp_path / "x.csv", index=False)
    answers = slimelm("predict", "model.json", "x.csv").stdout.split()[1:]
    assert_allclose(np.array(answers, float), model.predict(x), rtol=1e-5)
    as_text = pd.read_csv(tmp_path / "x.csv")
    assert_array_equal(load(tmp_path / "model.json").predict(as_text), model.predict(x))


@pytest.mark.parametrize("holder", [pl.DataFrame, pd.DataFrame])
def test_a_target_keeps_its_name(holder, table):
    x, y = table[0].drop_columns(DATES), table[1]
    labels = np.where(y > np.median(y), "high", "low")
    model = SlimELMClassifier("relm", nodes=20).fit(x, holder({"level": labels})["level"])
    assert (model.summary_["targets"], list(model.classes_)) == (["level"], ["high", "low"])
    both = {"a": y, "b": -y}
    for targets in (pl.DataFrame(both), pa.table(both)):
        assert regressor().fit(x, targets).summary_["targets"] == ["a", "b"]
    chunks = pa.chunked_array([labels[:9], labels[9:]])
    assert_array_equal(
        model.predict(x), SlimELMClassifier("relm", nodes=20).fit(x, chunks).predict(x)
    )


TRUTHS, CODES = np.arange(ROWS) % 2 == 0, np.arange(ROWS) % 3
DAYS = pd.Series(pd.date_range(START, periods=ROWS))


@pytest.mark.parametrize(
    ("trained", "given"),
    [
        (pd.Categorical(TRUTHS), TRUTHS),
        (pd.Categorical(TRUTHS), TRUTHS.astype(float)),
        (pd.Categorical(TRUTHS.astype(int)), TRUTHS),
        (np.where(TRUTHS, "true", "false"), TRUTHS),
        (TRUTHS, np.where(TRUTHS, "True", "False")),
        (TRUTHS, pd.Categorical(TRUTHS)),
        (pd.Categorical(CODES), CODES.astype("f4")),
        (pd.Categorical(CODES + 2**60), CODES + 2**60),
        (pd.Categorical((CODES + 1) / 10), ((CODES + 1) / 10).astype("f4")),
        (pd.Categorical(((CODES + 1) / 10).astype("f4")), (CODES + 1) / 10),
        (pd.Categorical(DAYS[CODES]), DAYS[CODES].to_numpy()),
        (pd.Categorical(DAYS[CODES]), DAYS[CODES].dt.date.to_numpy()),
        (np.where(TRUTHS, "yes", "no"), TRUTHS),
        (CODES.astype(str), CODES),
        (CODES, CODES.astype(str)),
        (CODES, pd.Categorical(CODES)),
        (DAYS, DAYS.astype("M8[s]")),
        (DAYS, DAYS.dt.date),
        (DAYS, DAYS.astype(str)),
        (DAYS, DAYS.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")),
    ],
)
def test_the_models_kind_of_column_wins(trained, given):
    x, y = pd.DataFrame({"a": trained}), TRUTHS + CODES + np.arange(ROWS) / ROWS
    model = regressor().fit(x, y)
    assert_array_equal(model.predict(pd.DataFrame({"a": given})), model.predict(x))


@pytest.mark.parametrize("word", ["n/a", "", " - ", "NULL"])
@pytest.mark.parametrize("written", [float, str, lambda value: str(round(value * 1000))])
def test_a_word_for_no_value_among_numbers_is_missing(word, written, arrays):
    x, _, y = arrays
    cells = [written(value) for value in x[:, 0].tolist()]
    clean = pd.DataFrame({"vib": [*map(float, cells[:7]), np.nan, *map(float, cells[8:])]})
    stray = pd.DataFrame({"vib": [*cells[:7], word, *cells[8:]]})
    expected = regressor().fit(clean, y)
    assert regressor().fit(stray, y).summary_ == expected.summary_
    assert_allclose(expected.predict(stray), expected.predict(clean))


@pytest.mark.parametrize("holder", [pd.DataFrame, pl.DataFrame, pa.table])
def test_any_other_word_among_numbers_is_named(holder, arrays):
    x, _, y = arrays
    cells = x[:, 0].astype(str).tolist()
    stray = holder({"vib": [*cells[:7], "ERR", *cells[8:]]})
    with pytest.raises(ValueError, match=r"'vib', row 7 \(from 0\): 'ERR' .* in categorical"):
        regressor().fit(stray, y)
    with pytest.warns(SlimELMWarning, match="pooled"):
        assert regressor(categorical=["vib"]).fit(stray, y).summary_["columns"][0]["categories"]
    model = regressor().fit(holder({"vib": cells}), y)
    assert model.summary_["columns"][0]["type"] == "number"
    with pytest.raises(ValueError, match="'ERR' is not a number"):
        model.predict(stray)


@pytest.mark.parametrize("holder", [np.asarray, pd.DataFrame, pl.DataFrame])
def test_codes_held_as_float32_are_spelt_as_in_a_file(holder):
    x = (CODES[:, None] + 1) / 10
    model = regressor(categorical=[0]).fit(holder(x.astype("f4")), CODES % 2)
    assert model.summary_["columns"][0]["categories"] == ["0.1", "0.2", "0.3"]
    assert_array_equal(model.predict(holder(x)), model.predict(holder(x.astype("f4"))))


def test_whole_numbers_of_128_bits_with_no_null():
    x = pl.DataFrame({"a": CODES})
    model = regressor().fit(x.cast(pl.Int128), CODES)
    assert model.summary_ == regressor().fit(x, CODES).summary_


@pytest.mark.parametrize(
    "levels", [["2", "3", "4", "5more"], ["001", "002", "003"], [1, 2, "a", "b"]]
)
def test_a_few_codes_stay_categories(levels):
    x = pd.DataFrame({"a": np.resize(np.array(levels, object), ROWS)})
    (column,) = regressor().fit(x, np.arange(ROWS) % len(levels)).summary_["columns"]
    assert column["categories"] == list(map(str, levels))


@pytest.mark.parametrize(("rows", "form"), [(ROWS, "{}"), (ROWS, "{:05}"), (15, "{}")])
def test_counts_held_as_text_are_numbers(rows, form):
    counts = np.random.default_rng(0).integers(100, 4000, rows)
    text = pd.DataFrame({"adc": map(form.format, counts)})
    expected = regressor().fit(pd.DataFrame({"adc": counts}), np.sqrt(counts))
    assert regressor().fit(text, np.sqrt(counts)).summary_ == expected.summary_


@pytest.mark.parametrize("form", ["{},5", "{}.5 mV", "{}%"])
def test_numbers_with_a_comma_or_a_unit_are_refused(form):
    with pytest.raises(ValueError, match=r"'a', row 0 .* convert it"):
        regressor().fit(pd.DataFrame({"a": map(form.format, range(ROWS))}), CODES)


def test_a_loaded_model_takes_any_holder_by_name(table, tmp_path):
    x, y = table
    model = regressor(use=DATES).fit(x, y)
    model.save(tmp_path / "model.json")
    shuffled = pl.from_arrow(x.select(x.column_names[::-1]))
    assert_array_equal(load(tmp_path / "model.json").predict(shuffled), model.predict(x))
    with pytest.raises(TypeError, match="collect it"):
        model.predict(shuffled.lazy())
    with pytest.raises(ValueError, match="same order"):
        model.predict(shuffled)
