"""What `train`, `predict` and `inspect` print."""

import csv
import io
import json
import math
import re

import numpy as np
import pytest
from small_tables import classes, numbers, predictions, save, train


def test_train_and_inspect_agree(slimelm):
    trained = train(slimelm, classes(), "--method", "cp-relm-2")
    assert trained.pop("seconds") > 0
    assert trained == slimelm.json("inspect", "model.json")
    model = (slimelm.folder / "model.json").read_text()
    assert trained == json.loads(slimelm("inspect", "-", "--json", input=model).stdout)
    shown = slimelm("inspect", "model.json").stdout
    assert re.search(r"^Task +classification$", shown, re.M)
    assert f"accuracy {100 * trained['validation']['accuracy']:.1f}%" in shown
    assert re.search(rf"^ +{trained['nodes']} +{trained['numbers']} .* chosen$", shown, re.M)
    assert "is a model" in slimelm("inspect", "model.json", "--skip", 1, status=2).stderr


def test_inspect_shows_how_a_table_is_read(slimelm):
    text = "size;colour\n1,5;red\n;blue\n4,25;red\n"
    (slimelm.folder / "t.csv").write_text(text)
    shown = slimelm("inspect", "t.csv").stdout
    assert re.search(r"Delimiter +semicolon +--delimiter", shown)
    assert re.search(r"size +number +1 +1.5 to 4.25", shown)
    assert re.search(r"colour +text +0 +2: (red, blue|blue, red)", shown)
    assert slimelm("inspect", "-", input=text).stdout == shown
    assert slimelm.json("inspect", "t.csv")["rows"] == 3
    assert "No such file" in slimelm("inspect", "none.csv", status=1).stderr


def test_columns_of_a_classifier(slimelm):
    train(slimelm, classes(labels=["10", "2", "-1"]))
    assert list(predictions(slimelm, "data.csv")) == ["prediction"]
    out = predictions(slimelm, "data.csv", "--proba")
    assert list(out) == ["prediction", "p_-1", "p_2", "p_10"]
    p = out.iloc[:, 1:].to_numpy()
    _, *rows = csv.reader(slimelm("predict", "model.json", "data.csv", "--proba").stdout.split())
    assert max(abs(math.fsum(map(float, row[1:])) - 1) for row in rows) < 4e-16  # no digit lost
    assert (out.prediction == np.array([-1, 2, 10])[p.argmax(axis=1)]).all()
    got = slimelm.json("predict", "model.json", "data.csv", "--proba")
    assert got["rows"] == 240 and got["columns"]["p_2"] == pytest.approx(list(out.p_2), rel=1e-12)
    done = slimelm("predict", "model.json", "data.csv", "--interval", 0.9, status=2)
    assert "--proba" in done.stderr


def test_columns_of_a_regression(slimelm):
    train(slimelm, numbers(), "--target", "u,v")
    new = numbers()[:3][["x2", "x1"]].assign(serial=["007", "1e3", "NA"])
    new.loc[1, ["x1", "x2"]] = 99
    save(slimelm, new, "new.csv")
    options = ("--interval", 0.9, "--id", "serial", "--outside")
    assert slimelm("predict", "model.json", "new.csv", *options, "-o", "out.csv").stdout == ""
    header, *rows = csv.reader((slimelm.folder / "out.csv").read_text().splitlines())
    assert ",".join(header) == (
        "serial,prediction_u,prediction_v,lower_u,upper_u,lower_v,upper_v,outside"
    )
    assert [(row[0], row[-1]) for row in rows] == [("007", "0"), ("1e3", "2"), ("NA", "0")]
    train(slimelm, numbers().rename(columns={"u": "prediction"}))
    out = predictions(slimelm, "data.csv", "--interval", 0.5, "--id", "prediction")
    assert list(out) == ["id_prediction", "prediction", "lower", "upper"]
    assert "--interval" in slimelm("predict", "model.json", "data.csv", "--proba", status=2).stderr


SAFE = ["-1", "+1", "-0.5", "-1e-3", "+", "<=50K", 'a "b", c', "two\nlines", "ü", "a=b"]
FORMULAS = ["=1+1", "@SUM(A1)", "+1+cmd", "-2+3", "-A1", "+e1"]


@pytest.mark.parametrize("label", SAFE + FORMULAS)
def test_text_stays_text(slimelm, label):
    train(slimelm, classes(40, labels=[label, "other"]), "--task", "classification")
    text = slimelm("predict", "model.json", "data.csv", "--proba", "--id", "y").stdout
    rows = list(csv.DictReader(io.StringIO(text)))
    written = label if label in SAFE else "'" + label
    assert {row["prediction"] for row in rows} == {row["y"] for row in rows} == {written, "other"}
    assert f"p_{label}" in rows[0]
    assert label in slimelm.json("predict", "model.json", "data.csv")["columns"]["prediction"]


def test_a_file_cannot_control_the_terminal(slimelm):
    frame = classes(labels=["\x1b[2Jred", "\x9b2J", "日本"]).rename(columns={"x1": "x\x1b[31m"})
    train(slimelm, frame)
    for words in ("inspect data.csv", "inspect model.json", "eval model.json data.csv"):
        shown = slimelm(*words.split()).stdout
        assert "日本" in shown and not re.search("[\x1b\x9b]", shown)
    matrix = shown.splitlines()[-4:]
    assert len({len(line.replace("日本", "wide")) for line in matrix}) == 1


def test_update_works_in_place_or_beside(slimelm):
    train(slimelm, classes(), "--method", "reos-elm")
    model, more = slimelm.folder / "model.json", save(slimelm, classes(60, seed=1), "more.csv")
    before = model.read_text()
    assert slimelm.json("update", "model.json", more, "-o", "new.json")["rows"] == 300
    slimelm("update", "model.json", more, "-o", more, status=2)
    bad = save(slimelm, classes().drop(columns="x2"), "bad.csv")
    assert "x2" in slimelm("update", "model.json", bad, status=1).stderr
    assert model.read_text() == before
    slimelm("update", "model.json", more)
    assert model.read_text() == (slimelm.folder / "new.json").read_text() != before
    assert slimelm.json("update", "model.json", more, "-o", "model.json")["rows"] == 360
