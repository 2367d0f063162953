"""Labels, categories, missing cells and the matching of columns."""

import json

import numpy as np
import pandas as pd
import pytest
from small_tables import QUICK, classes, numbers, predictions, save, train


@pytest.mark.parametrize(
    ("labels", "order"),
    [
        (["10", "2", "-1"], ["-1", "2", "10"]),
        (["10", "2", "b"], ["10", "2", "b"]),
        (["+1", "02", "-1.0"], ["-1.0", "+1", "02"]),
        (["hid", "hId", "é"], ["hId", "hid", "é"]),
    ],
)
def test_class_order_ignores_row_order(slimelm, labels, order):
    frame = classes(60, labels)
    for rows in (frame, frame[::-1]):
        assert train(slimelm, rows)["classes"] == order
        assert list(predictions(slimelm, "data.csv", "--proba"))[1:] == [f"p_{c}" for c in order]


def test_columns_match_by_name(slimelm):
    frame = classes().drop(columns="noise").set_axis(["temp", "rpm", "y"], axis=1)
    train(slimelm, frame)
    expected = predictions(slimelm, "data.csv", "--proba")
    for other in (
        frame[["rpm", "temp"]],
        frame.set_axis([" TEMP", "Rpm ", "y"], axis=1).assign(z=1),
    ):
        assert predictions(slimelm, save(slimelm, other, "new.csv"), "--proba").equals(expected)
    done = slimelm("predict", "model.json", save(slimelm, frame[["temp"]], "new.csv"), status=1)
    assert "'rpm'" in done.stderr and "new.csv" in done.stderr
    twice = frame.set_axis(["Temp", "rpm", "TEMP"], axis=1)
    assert "letter case" in slimelm("predict", "model.json", save(slimelm, twice), status=1).stderr


def test_columns_without_names_match_by_place(slimelm):
    frame = numbers()[["u", "x1", "x2"]]
    frame.to_csv(slimelm.folder / "all.csv", header=False, index=False)
    frame[["x1", "x2"]].to_csv(slimelm.folder / "inputs.csv", header=False, index=False)
    frame[["x1"]].to_csv(slimelm.folder / "short.csv", header=False, index=False)
    slimelm("train", "all.csv", "-o", "model.json", "--target", 1, *QUICK)
    assert predictions(slimelm, "inputs.csv").equals(predictions(slimelm, "all.csv"))
    assert "1 column" in slimelm("predict", "model.json", "short.csv", status=1).stderr


def test_unknown_and_missing_values(slimelm):
    frame = numbers().drop(columns="v")
    frame.insert(0, "mode", np.where(frame["x1"] > 0, "run", "idle"))
    train(slimelm, frame)
    new = pd.DataFrame(
        {"mode": ["stall", None, "run", "run"], "x1": [1, 1, None, frame["x1"].mean()], "x2": 0.5}
    )
    values = predictions(slimelm, save(slimelm, new, "new.csv"))["prediction"]
    assert values[0] == values[1] != values[2] == pytest.approx(values[3])
    assert "new.csv, line 2" in slimelm("predict", "model.json", "new.csv").stderr


@pytest.mark.parametrize(("cell", "kind"), [("yes", "words"), ("2024-03-01", "dates")])
def test_a_word_or_date_is_not_taken_for_a_measurement(slimelm, cell, kind):
    frame = numbers(60).drop(columns="v")
    new = save(slimelm, pd.DataFrame({"x1": [cell], "x2": 1}), "new.csv")
    train(slimelm, frame)
    assert f"'x1' holds {kind}" in slimelm("predict", "model.json", new, status=1).stderr
    like = ["yes", "no"] * 30 if kind == "words" else pd.date_range("2024-02-01", periods=60)
    train(slimelm, frame.assign(x1=like), "--use", "x1")
    assert len(predictions(slimelm, new)) == 1


def test_rare_categories_share_a_feature(slimelm):
    frame = numbers(400).drop(columns="v")
    frame.insert(0, "site", [f"rare{i}" for i in range(20)] + ["north", "south"] * 190)
    train(slimelm, frame)
    site = json.loads((slimelm.folder / "model.json").read_text())["encoder"]["inputs"][0]
    assert site["slots"] == [0] + [2] * 20 + [1]


@pytest.mark.parametrize("method", ["relm", "cp-relm-2", "sbelm"])
def test_units_and_class_names_do_not_matter(slimelm, method):
    frame = classes()
    train(slimelm, frame, "--method", method)
    expected = predictions(slimelm, "data.csv", "--proba")
    changed = frame.assign(x1=frame["x1"] * 1.8e6 + 32, x2=frame["x2"] * 1e-150)
    train(slimelm, changed.replace({"a": "z", "b": "m", "c": "k"}), "--method", method)
    actual = predictions(slimelm, "data.csv", "--proba")
    np.testing.assert_allclose(
        actual[["p_z", "p_m", "p_k"]], expected[["p_a", "p_b", "p_c"]], atol=1e-5
    )


def test_extreme_magnitudes(slimelm):
    frame = numbers().drop(columns="v")
    train(slimelm, frame)
    expected = predictions(slimelm, "data.csv")["prediction"]
    train(slimelm, frame * [1e300, 1e-250, 1e200])
    np.testing.assert_allclose(
        predictions(slimelm, "data.csv")["prediction"] / 1e200, expected, atol=1e-7
    )


def test_a_libsvm_model_keeps_its_index_base(slimelm):
    lines = [f"{2 * a + b} 1:{a} 2:{b}" for a, b in np.random.default_rng(0).normal(size=(40, 2))]
    (slimelm.folder / "data.svm").write_text("\n".join(lines))
    slimelm("train", "data.svm", "-o", "model.json", *QUICK)
    assert json.loads((slimelm.folder / "model.json").read_text())["encoder"]["index_base"] == 1
    results = []
    for line in ("0 1:0.5", "0 1:0.5 2:0 7:3"):
        (slimelm.folder / "new.svm").write_text(line + "\n")
        results.append(predictions(slimelm, "new.svm")["prediction"][0])
    assert results[0] == results[1] == pytest.approx(1, abs=0.1)
    (slimelm.folder / "new.svm").write_text("0 0:0.5 1:2\n")
    assert "from 0" in slimelm("predict", "model.json", "new.svm", status=1).stderr
