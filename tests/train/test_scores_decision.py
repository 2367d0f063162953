"""Rare classes: what the summary shows, and the rule of --recall and --cost."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score
from small_tables import QUICK, classes, numbers, predictions, save, train


def rare(rows, seed=0, name="failure", apart=2.0):
    random = np.random.default_rng(seed)
    failed = random.random(rows) < 0.08
    x = random.normal(size=(rows, 2)) + np.outer(failed, [apart, 0])
    return pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "y": np.where(failed, name, "ok")})


def scores_on(slimelm, frame):
    return slimelm.json("eval", "model.json", save(slimelm, frame, "test.csv"))


def test_uneven_classes_are_shown_one_by_one(slimelm):
    text = slimelm("train", save(slimelm, rare(1000)), "-o", "model.json", *QUICK).stdout
    assert "Always guessing the commonest class gives 9" in text
    assert "Recall" in text
    assert "Recall" not in slimelm("train", save(slimelm, classes()), "-o", "m.json", *QUICK).stdout


def test_class_scores_match_their_definitions(slimelm):
    test = rare(1000, 1)
    train(slimelm, rare(1000))
    scores = scores_on(slimelm, test)
    found, own = predictions(slimelm, "test.csv", "--proba"), scores["by_class"]["failure"]
    failed, p = test.y == "failure", found.p_failure
    assert scores["baseline_accuracy"] == pytest.approx(1 - failed.mean())
    assert own["average_precision"] == pytest.approx(average_precision_score(failed, p))
    assert own["confidence"] == pytest.approx(p[found.prediction == "failure"].mean())
    assert own["calibration"][0]["frequency"] == pytest.approx(failed[p < 0.1].mean())


@pytest.mark.parametrize("recall", [0.2, 0.9])
def test_recall_holds_on_new_rows_and_leaves_probabilities_alone(slimelm, recall):
    test = save(slimelm, rare(10000, 1), "test.csv")
    train(slimelm, rare(4000))
    plain = predictions(slimelm, test, "--proba")
    model = train(slimelm, rare(4000), "--recall", f"failure={recall}")
    ruled = predictions(slimelm, test, "--proba")
    assert ruled.p_failure.equals(plain.p_failure)
    assert model["validation"]["by_class"]["failure"]["recall"] == pytest.approx(recall, abs=0.01)
    caught = (ruled.prediction == "failure")[rare(10000, 1).y == "failure"].mean()
    assert caught == pytest.approx(recall, abs=0.05)
    assert slimelm.json("eval", "model.json", test)["by_class"]["failure"]["recall"] == caught


def test_recall_that_costs_nothing_is_not_thrown_away(slimelm):
    train(slimelm, rare(1000, apart=12), "--recall", "failure=0.5")
    own = scores_on(slimelm, rare(1000, 1, apart=12))["by_class"]["failure"]
    assert own["recall"] > 0.95
    assert own["precision"] == 1


@pytest.mark.parametrize("name", ["failure", "x=1", "worn, badly"])
def test_a_cost_moves_the_threshold(slimelm, name):
    model = train(slimelm, rare(1000, name=name), "--cost", f"ok=2,{name}=18")
    assert model["decision"] == {name: 18, "ok": 2}
    found = predictions(slimelm, "data.csv", "--proba")
    assert ((found.prediction == name) == (found[f"p_{name}"] > 0.1)).all()


def test_several_recalls_are_met_together_or_refused(slimelm):
    stated = train(slimelm, classes(900), "--recall", "a=0.9,c=0.9")["validation"]["by_class"]
    assert [stated[c]["recall"] for c in "ac"] == pytest.approx([0.9, 0.9], abs=0.01)
    too_much = ("--recall", "a=0.99,b=0.99,c=0.99")
    done = slimelm("train", "data.csv", "-o", "m.json", *QUICK, *too_much, status=1)
    assert "cannot be met" in done.stderr


def test_cv_applies_the_rule_and_does_not_try_a_list_in_turn(slimelm):
    cv = ("cv", save(slimelm, classes()), *QUICK)
    ruled = slimelm.json(*cv, "--cost", "a=50,c=50", "-o", "model.json")
    assert "settings" not in ruled
    assert ruled["accuracy"] < slimelm.json(*cv)["accuracy"] - 0.05
    assert slimelm.json("inspect", "model.json")["decision"] == {"a": 50, "b": 1, "c": 50}


@pytest.mark.parametrize("method", [("--effort", "low"), ("--method", "cp-relm-2")])
def test_the_rule_fits_within_a_budget(slimelm, method):
    train = ("train", save(slimelm, classes(120)), "-o", "model.json", *method)
    slimelm(*train, "--max-bytes", 200)
    plain = slimelm.json("export", "model.json", "-o", "m.h")["bytes"]
    slimelm(*train, "--max-bytes", plain, "--cost", "a=5")
    assert slimelm.json("export", "model.json", "--force", "-o", "m.h")["bytes"] <= plain


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--recall", "a"), "as in failure=0.9"),
        (("--recall", "a=90"), "up to 1"),
        (("--recall", "a=0.9,b"), "as in failure=0.9"),
        (("--cost", "a=0"), "a cost from"),
        (("--cost", "d=2"), "no class 'd'; the classes are 'a', 'b', 'c'"),
        (("--cost", "a=2", "--recall", "a=0.9"), "given twice"),
    ],
)
def test_wrong_rules_are_refused(slimelm, options, message):
    train = ("train", save(slimelm, classes(60)), "-o", "model.json", *QUICK)
    assert message in slimelm(*train, *options, status=2).stderr


def test_a_regression_has_no_rule(slimelm):
    done = slimelm("train", save(slimelm, numbers()), "-o", "m.json", "--cost", "a=2", status=2)
    assert "classification only" in done.stderr


@pytest.mark.parametrize("rule", [{"a": 1}, {"a": 1, "b": 0, "c": 1}, [1, 1, 1]])
def test_a_damaged_rule_is_refused(slimelm, rule):
    train(slimelm, classes(60))
    path = slimelm.folder / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"decision": rule}))
    assert "'decision'" in slimelm("inspect", "model.json", status=1).stderr
