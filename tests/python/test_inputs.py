"""The kinds of X and y, and what is refused."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.exceptions import NotFittedError
from slimelm import SlimELMClassifier, SlimELMRegressor, SlimELMWarning


def classifier(**parameters):
    return SlimELMClassifier("relm", **{"nodes": 30} | parameters)


def regressor(**parameters):
    return SlimELMRegressor("relm", **{"nodes": 30} | parameters)


def read_only(x):
    x = x.copy()
    x.flags.writeable = False
    return x


def unaligned(x):
    packed = np.zeros(x.shape, [("pad", "u1"), ("value", "f8")])
    packed["value"] = x
    return packed["value"]


def with_duplicates(x):
    """A CSC matrix that lists each entry as two halves, with its rows falling."""
    rows, columns = x.shape
    halves = np.repeat(x[::-1].T.ravel() / 2, 2)
    places = np.tile(np.repeat(np.arange(rows)[::-1], 2), columns)
    return sparse.csc_matrix((halves, places, 2 * rows * np.arange(columns + 1)), x.shape)


LAYOUTS = {
    "fortran": np.asfortranarray,
    "strided": lambda x: np.repeat(np.repeat(x, 2, 0), 3, 1)[::2, ::3],
    "reversed": lambda x: x[::-1, ::-1].copy()[::-1, ::-1],
    "read-only": read_only,
    "unaligned": unaligned,
    **{kind: lambda x, kind=kind: x.astype(kind) for kind in ("f2", "f4", "g", ">f8", "i2", "O")},
    "lists": lambda x: x.tolist(),
    "unnamed frame": pd.DataFrame,
    "csr": sparse.csr_matrix,
    "coo": sparse.coo_array,
    "csc of floats": lambda x: sparse.csc_array(x.astype("f4")),
    "csc with duplicates": with_duplicates,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_model_and_is_left_alone(layout, arrays):
    x, y = (arrays[0] * 4).round() + 0, arrays[2]
    other = LAYOUTS[layout](x)
    before = (other.data if sparse.issparse(other) else np.asarray(other)).copy()
    expected = regressor().fit(x, y).predict(x)
    assert_allclose(regressor().fit(other, y).predict(other), expected, atol=1e-9)
    assert_array_equal(other.data if sparse.issparse(other) else other, before)


@pytest.mark.parametrize("layout", [np.asarray, np.asfortranarray, pd.DataFrame])
def test_doubles_are_not_copied(layout):
    values = np.random.default_rng(0).random((20_000, 25))
    x, y = layout(values), values.sum(1)
    tracemalloc.start()
    regressor(nodes=2).fit(x, y).predict(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.nbytes / 5


def test_few_rows_and_many_take_different_paths_to_one_answer(arrays):
    x, y, _ = arrays
    x[::7, 1] = np.nan
    model = classifier().fit(x, y)
    many = model.predict_proba(np.tile(x, (20, 1)))
    assert_allclose(model.predict_proba(x), many[:300], atol=1e-12)
    assert_allclose(model.predict_proba(x[7:8]), many[7:8], atol=1e-12)
    masked = np.ma.array(np.nan_to_num(x, nan=1e9), mask=np.isnan(x))
    assert_allclose(model.predict_proba(masked), many[:300], atol=1e-12)


def test_a_frame_keeps_its_kinds_and_names(frame):
    x, y = frame
    before = x.copy()
    model = classifier(nodes=60).fit(x, y)
    kinds = {column["name"]: column.get("categories") for column in model.summary_["columns"]}
    assert kinds == {
        "temp": None,
        "mode": ["idle", "run", "stall"],
        "site": ["Köln", "a, b", "x"],
        "starts": None,
        "wet": None,
    }
    assert model.summary_["targets"] == ["state"]
    assert model.score(x, y) > 0.9
    pd.testing.assert_frame_equal(x, before)

    expected = model.predict_proba(x)
    reordered = x.assign(mode=x["mode"].cat.reorder_categories(["stall", "run", "idle"]))
    for same in (reordered, x.astype(object)):
        assert_array_equal(model.predict_proba(same), expected)
    for cells in (x.to_numpy(), x.to_numpy().tolist()):
        assert_array_equal(classifier(nodes=60).fit(cells, y).predict_proba(cells), expected)


def test_an_unknown_category_counts_as_missing_with_a_warning(frame):
    x, y = frame
    model = classifier().fit(x, y)
    with pytest.warns(SlimELMWarning, match="'mode' has 3 cells of a category not seen") as caught:
        unknown = model.predict_proba(x[:3].assign(mode="flooded"))
    assert caught[0].filename == __file__
    assert_array_equal(unknown, model.predict_proba(x[:3].assign(mode=None)))


def test_codes_are_categories_by_value_and_not_by_place():
    codes = np.tile([30.0, 10.0, 1.0], 20)[:, None]
    y = np.tile([5.0, -1.0, 2.0], 20)
    as_frame = pd.DataFrame({"code": pd.Categorical(codes[:, 0].astype(int))})
    for x, columns in ((codes, [0]), (as_frame, None), (as_frame.astype(float), ["code"])):
        model = regressor(categorical=columns).fit(x, y)
        assert model.summary_["columns"][0]["categories"] == ["1", "10", "30"]
        assert_allclose(model.predict(x), y, atol=0.01)


def test_dates_are_days_since_1970():
    days = pd.Series(pd.date_range("1970-01-11", periods=30, tz="UTC")).mask(np.arange(30) == 4)
    x = pd.DataFrame({"when": days, "age": days - days[0]})
    when, age = regressor(use=["when"]).fit(x, np.arange(30)).summary_["columns"]
    assert (when["min"], when["max"], age["min"], age["max"]) == (10, 39, 0, 29)


def test_names_that_clash_with_the_target_or_the_weights(arrays):
    x, _, y = arrays
    named = pd.DataFrame(x, columns=["y", "sample_weight", "1", "a,b"])
    expected = regressor().fit(x, y).predict(x)
    assert_allclose(regressor().fit(named, y, np.ones(300)).predict(named), expected)
    for name in ("x1", "2", "a,b"):
        assert_allclose(regressor().fit(x, pd.Series(y, name=name)).predict(x), expected)


@pytest.mark.parametrize(
    "names",
    [
        np.array([10, 2, -1]),
        np.array([2**63 + 1, 2**63, 0], np.uint64),
        np.array([10, 2, -1], np.float32),
        np.array([10, 2, -1], object),
        np.array([True, False, False]),
        np.array(["10", "2", "-1"]),
        np.array(["1", "1.0", "01"]),
        np.array(["", "NA", " é\n"], object),
        np.array([b"b", b"\xff", b"a"]),
        np.array(["2024-03-01", "2023-01-01", "2024-01-01"], "M8[D]"),
    ],
    ids=str,
)
@pytest.mark.filterwarnings("ignore:.*(kept apart|kept as two)")
def test_labels_come_back_as_they_were_in_np_unique_order(names, arrays):
    x, codes, _ = arrays
    y = names[codes]
    model = classifier().fit(x, y)
    assert_array_equal(model.classes_, np.unique(y), strict=True)
    ranks = np.unique(y, return_inverse=True)[1]
    assert_allclose(model.predict_proba(x), classifier().fit(x, ranks).predict_proba(x), atol=1e-6)
    assert model.predict(x).dtype == y.dtype
    assert np.mean(model.predict(x) == y) > 0.75


def test_a_class_with_no_weight_keeps_its_column(arrays):
    x, y, _ = arrays
    model = classifier().fit(x, y, sample_weight=y != 1)
    without = classifier().fit(x[y != 1], y[y != 1]).predict_proba(x)
    assert_allclose(model.predict_proba(x), np.insert(without, 1, 0, axis=1), atol=1e-9)


def changed(values, value):
    values = values.astype(float if isinstance(value, float) else object)
    values.flat[5] = value
    return values


@pytest.mark.parametrize(
    ("spoil", "error", "message"),
    [
        (lambda x, y: (changed(x, np.inf), y), ValueError, "infinity"),
        (lambda x, y: (pd.DataFrame(changed(x, -np.inf)), y), ValueError, "infinity"),
        (lambda x, y: (sparse.csr_array(changed(x, np.inf)), y), ValueError, "infinity"),
        (lambda x, y: (pd.DataFrame(x * 1j), y), TypeError, "real numbers"),
        (lambda x, y: (changed(x, (1, 2)), y), TypeError, r"column 1 \(from 0\)"),
        (lambda x, y: (changed(np.full(x.shape, "a"), "a\0b"), y), ValueError, "NUL"),
        (lambda x, y: (pd.DataFrame(x, columns=[*"abca"]), y), ValueError, "'a'"),
        (lambda x, y: (x[:, 0], y), ValueError, "Expected 2D array"),
        (lambda x, y: (x[None, None], y), ValueError, "4 dimensions"),
        (lambda x, y: (pd.DataFrame(x)[:0], y[:0]), ValueError, "0 sample"),
        (lambda x, y: (x, y[1:]), ValueError, "inconsistent numbers of samples"),
        (lambda x, y: (x, changed(y, np.nan)), ValueError, "NaN"),
        (lambda x, y: (x, changed(y, None)), ValueError, "missing label"),
        (lambda x, y: (x, changed(y, "a")), ValueError, "several types"),
        (lambda x, y: (x, y + 0.5), ValueError, "Unknown label type: continuous"),
        (lambda x, y: (x, y * 0), ValueError, "only one class"),
        (lambda x, y: (x, y, -np.ones(300)), ValueError, "Negative"),
        (lambda x, y: (x, y, np.ones(3)), ValueError, "sample_weight.shape"),
    ],
)
def test_bad_data_is_refused_and_the_earlier_fit_stands(spoil, error, message, arrays, frame):
    model = classifier().fit(*frame)
    expected = model.predict(frame[0])
    with pytest.raises(error, match=message):
        model.fit(*spoil(*arrays[:2]))
    assert_array_equal(model.predict(frame[0]), expected)


def test_bad_rows_to_predict(arrays):
    x, _, y = arrays
    for use in (lambda m: m.predict(x), lambda m: m.predict_interval(x), lambda m: m.save("x")):
        with pytest.raises(NotFittedError):
            use(regressor())
    model = SlimELMRegressor().fit(x, y)
    assert "x4" not in model.summary_["inputs"]
    with pytest.raises(ValueError, match="infinity"):
        model.predict(np.array([[0, 0, 0, np.inf]]))
    with pytest.raises(ValueError, match="X has 3 features, but SlimELMRegressor is expecting 4"):
        model.predict(x[:, :3])
    with pytest.raises(ValueError, match="'high' is not a number"):
        model.predict([["high", 0, 0, 0]])


def test_a_wild_cell_is_named_and_use_keeps_it(arrays):
    x, _, y = arrays
    x[9, 2] = 7e12
    with pytest.warns(SlimELMWarning, match=r"left out that row \(use keeps"):
        assert SlimELMRegressor(effort="low").fit(x, y).summary_["rows"] == 299
    assert SlimELMRegressor(effort="low", use=[2]).fit(x, y).summary_["rows"] == 300
