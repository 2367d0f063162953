"""What every row of the table of methods must do."""

import json

import numpy as np
import pandas as pd
import pytest
from small_tables import classes, numbers, predictions, save


def fit(slimelm, frame, method, *options):
    return slimelm.json(
        "train", save(slimelm, frame), "-o", "model.json", "--method", method, *options
    )


def probabilities(slimelm, frame):
    table = predictions(slimelm, save(slimelm, frame, "new.csv"), "--proba")
    p = table.filter(like="p_").to_numpy()
    assert np.isfinite(p).all() and (p >= 0).all() and (p <= 1).all()
    np.testing.assert_allclose(p.sum(1), 1, atol=1e-12)
    labels = np.array([name[2:] for name in table.columns[1:]])
    assert list(table["prediction"].astype(str)) == list(labels[p.argmax(1)])
    return p, labels[p.argmax(1)]


def test_learns_classes_with_honest_probabilities(slimelm, classifier):
    fit(slimelm, classes(300), classifier)
    test = classes(1500, seed=1)
    p, labels = probabilities(slimelm, test)
    accuracy = np.mean(labels == test["y"])
    assert accuracy > 0.68  # the best possible is 0.77
    assert abs(p.max(1).mean() - accuracy) < 0.09


def test_learns_two_targets_with_intervals(slimelm, regressor):
    fit(slimelm, numbers(400), regressor, "--target", "u,v")
    test = numbers(1500, seed=1)
    table = predictions(slimelm, save(slimelm, test, "new.csv"), "--interval", 0.9)
    for target in "uv":
        error = table[f"prediction_{target}"] - test[target]
        assert error.abs().median() < 0.35 * test[target].std()
        covered = test[target].between(table[f"lower_{target}"], table[f"upper_{target}"])
        assert 0.83 < covered.mean() < 0.97


def cases(rows, tasks):
    """A table and the options for each of the tasks."""
    labels = numbers(rows).assign(u=lambda f: (f.u > 0) * 1, v=lambda f: (f.v > f.v.median()) * 1)
    every = {
        "classification": (classes(rows),),
        "regression": (numbers(rows).drop(columns="v"),),
        "multilabel": (labels, "--target", "u,v"),
        "anomaly": (classes(rows).drop(columns="y"),),
    }
    return [(*every[task], "--task", task) for task in tasks]


def test_same_file_on_any_threads_and_after_reloading(slimelm, method, method_table):
    for frame, *options in cases(150, method_table[method]["tasks"]):
        summary = fit(slimelm, frame, method, *options, "--threads", 1, "--seed", 7)
        text = (slimelm.folder / "model.json").read_bytes()
        fit(slimelm, frame, method, *options, "--threads", 3, "--seed", 7)
        assert (slimelm.folder / "model.json").read_bytes() == text
        del summary["seconds"]
        assert slimelm.json("inspect", "model.json") == summary


def test_exports(slimelm, method, method_table):
    for frame, *options in cases(120, method_table[method]["tasks"]):
        fit(slimelm, frame, method, *options)
        check = ("--force", "-o", "m.h", "--precision", "double", "--check", "data.csv")
        result = slimelm.json("export", "model.json", *check)
        assert result["max_error"] < 1e-6 and result["labels_changed"] == 0


def test_keep_is_a_cap(slimelm, method, method_table):
    if "keep" not in method_table[method]["options"]:
        arguments = (save(slimelm, classes(30)), "-o", "m.json", "--method", method, "--keep", 2)
        assert "cannot use --keep" in slimelm("train", *arguments, status=2).stderr
        return
    assert 1 <= fit(slimelm, classes(200), method, "--keep", 2)["nodes"] <= 2


def test_weight_zero_removes_a_row(slimelm, method, method_table):
    if "weights" not in method_table[method]["options"]:
        arguments = (save(slimelm, classes(30)), "-o", "m", "--method", method, "--weights", "x1")
        assert "cannot use --weights" in slimelm("train", *arguments, status=2).stderr
        return
    frame = classes(90)
    frame.insert(0, "w", 1.0)
    junk = frame.head(20).assign(w=0.0, x1=1e4)
    fit(slimelm, frame, method, "--weights", "w")
    expected, _ = probabilities(slimelm, frame)
    fit(slimelm, pd.concat([junk, frame]), method, "--weights", "w")
    np.testing.assert_array_equal(probabilities(slimelm, frame)[0], expected)


X_TWICE = np.repeat(np.arange(1, 21), 2)
INTERCEPT_ONLY = ("auto", "sbelm", "elm", "relm", "cp-elm", "dp-elm", "cp-relm-1", "dp-relm-2")


def test_classes_that_no_input_tells_apart(slimelm, classifier):
    frame = pd.DataFrame({"x": X_TWICE, "y": ["a", "b"] * 20})
    summary = fit(slimelm, frame, classifier)
    np.testing.assert_allclose(probabilities(slimelm, frame)[0], 0.5, atol=0.02)
    assert summary["nodes"] == 0 or classifier not in INTERCEPT_ONLY


def test_numbers_that_no_input_tells_apart(slimelm, regressor):
    frame = pd.DataFrame({"x": X_TWICE, "y": [-1, 1] * 20})
    options = ("-o", "model.json", "--method", regressor, "--task", "regression")
    done = slimelm("train", save(slimelm, frame), *options)
    np.testing.assert_allclose(predictions(slimelm, "data.csv")["prediction"], 0, atol=0.02)
    assert "intercept only" in done.stderr or regressor not in INTERCEPT_ONLY


def test_dependent_columns_and_an_exact_fit(slimelm, regressor, method_table):
    x = np.repeat([0, 1, 2], 20)
    frame = pd.DataFrame({"a": x, "b": x, "c": 2 * x, "d": 7, "y": x})
    pool = ("--nodes", 200) if "nodes" in method_table[regressor]["options"] else ()
    fit(slimelm, frame, regressor, "--task", "regression", *pool)
    table = predictions(slimelm, "data.csv", "--interval", 0.9)
    assert np.isfinite(table.to_numpy()).all()
    # I-ELM and its kin never refit old weights, so they only approach the answer.
    tolerance = 0.2 if regressor in ("i-elm", "ci-elm", "ei-elm") else 1e-3
    np.testing.assert_allclose(table["prediction"], x, atol=tolerance)


@pytest.mark.parametrize("overlap", [[], [(0, 0), (0, 1)]], ids=["apart", "touching"])
def test_separable_classes(slimelm, classifier, overlap):
    clean = [(x, int(x > 0)) for x in range(-10, 11) if x]
    frame = pd.DataFrame(clean + overlap, columns=["x", "y"])
    fit(slimelm, frame, classifier)
    p, labels = probabilities(slimelm, frame)
    assert list(labels[:20].astype(int)) == [y for _, y in clean]
    assert p[np.arange(len(frame)), frame["y"]].min() > 0
    assert (
        np.abs(json.loads((slimelm.folder / "model.json").read_text())["head"]["bias"]).max() < 1e12
    )


def test_rare_classes_and_inputs_far_away(slimelm, classifier):
    x = np.r_[np.random.default_rng(0).normal(size=500), 6, 6.1, 9, 9.1]
    fit(slimelm, pd.DataFrame({"x": x, "y": ["a"] * 500 + ["b", "b", "c", "c"]}), classifier)
    p, labels = probabilities(slimelm, pd.DataFrame({"x": [0, 1e30, -1e30, 1e308]}))
    assert p.shape == (4, 3) and labels[0] == "a"


def test_a_probability_for_each_of_three_small_classes(slimelm, classifier):
    centres = np.repeat([[0, 0], [4, 0], [0, 4]], 5, axis=0)
    frame = pd.DataFrame(
        centres + np.random.default_rng(0).normal(0, 0.3, (15, 2)), columns=["u", "v"]
    )
    frame["y"] = np.repeat(list("abc"), 5)
    fit(slimelm, frame, classifier)
    p, labels = probabilities(slimelm, frame)
    assert p.shape == (15, 3) and list(labels) == list(frame["y"])


def test_the_label_is_the_most_probable_class(slimelm, classifier):
    patterns = pd.DataFrame([[i >> 2, i >> 1 & 1, i & 1] for i in range(8)], columns=list("pqr"))
    frame = patterns.iloc[np.repeat([0, 3, 5, 6], [30, 20, 3, 3])]
    fit(slimelm, frame.assign(y=np.repeat(list("abcd"), [30, 20, 3, 3])), classifier)
    assert list(probabilities(slimelm, patterns)[1][[0, 3]]) == ["a", "b"]


def test_two_rows(slimelm, method, method_table):
    frame = pd.DataFrame({"x": [0.5, 1.5], "y": [3, 4]})
    for task in {"classification", "regression"} & set(method_table[method]["tasks"]):
        fit(slimelm, frame, method, "--task", task)
        assert predictions(slimelm, "data.csv")["prediction"].between(2, 5).all()
