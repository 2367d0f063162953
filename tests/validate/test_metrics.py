"""`eval` against scikit-learn, on the predictions that `predict` gives."""

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics
from small_tables import classes, numbers, predictions, save, train


def with_weights(frame, weighted):
    weights = np.random.default_rng(5).uniform(0.1, 3, len(frame)).round(3)
    frame["w"] = weights if weighted else 1.0
    return frame, ("--weights", "w") if weighted else ()


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("labels", [["no", "yes"], ["a", "b", "c", "d"]])
def test_classification_agrees_with_scikit_learn(slimelm, labels, weighted):
    train(slimelm, classes(labels=labels))
    # Whole-number inputs give tied scores.
    test, option = with_weights(classes(300, labels, seed=1).round(0), weighted)
    got = slimelm.json("eval", "model.json", save(slimelm, test, "test.csv"), *option)
    out = predictions(slimelm, "test.csv", "--proba")
    p, y, w = out.iloc[:, 1:].to_numpy(), test.y.to_numpy(str), test.w.to_numpy()
    truth = y[:, None] == np.array(labels)

    assert got["rows"] == 300
    assert got["accuracy"] == approx(metrics.accuracy_score(y, out.prediction, sample_weight=w))
    assert got["log_loss"] == approx(-np.average(np.log(np.maximum(p[truth], 1e-6)), weights=w))
    assert got["log_loss"] == approx(metrics.log_loss(y, p, sample_weight=w), rel=1e-3)
    assert got["auc"] == approx(metrics.roc_auc_score(truth, p, sample_weight=w))
    briers = [
        metrics.brier_score_loss(t, q, sample_weight=w) for t, q in zip(truth.T, p.T, strict=True)
    ]
    assert got["brier"] == approx(briers[1] if len(labels) == 2 else sum(briers))
    assert got["confusion"] == approx(metrics.confusion_matrix(y, out.prediction, sample_weight=w))
    precision, recall, _, rows = metrics.precision_recall_fscore_support(
        y, out.prediction, sample_weight=w
    )
    for key, expected in {"precision": precision, "recall": recall, "rows": rows}.items():
        assert [got["by_class"][label][key] for label in labels] == approx(expected)

    confidence, right = p.max(axis=1), y == out.prediction.to_numpy(str)
    bins = np.minimum((confidence * 10).astype(int), 9)
    weight, gap = np.bincount(bins, w), np.bincount(bins, w * (confidence - right))
    assert got["calibration_error"] == approx(np.abs(gap).sum() / w.sum())
    assert [b["rows"] for b in got["calibration"]] == approx(weight[weight > 0])
    assert [b["probability"] - b["accuracy"] for b in got["calibration"]] == approx(
        gap[weight > 0] / weight[weight > 0]
    )


@pytest.mark.parametrize("weighted", [False, True])
def test_regression_agrees_with_scikit_learn(slimelm, weighted):
    train(slimelm, numbers(), "--target", "u,v")
    test, option = with_weights(numbers(seed=1), weighted)
    save(slimelm, test, "test.csv")
    got = slimelm.json("eval", "model.json", "test.csv", "--interval", 0.8, *option)
    out = predictions(slimelm, "test.csv", "--interval", 0.8)
    for t in "uv":
        y, guess, lower, upper = (
            test[t],
            *(out[f"{c}_{t}"] for c in ("prediction", "lower", "upper")),
        )
        expected = {
            "rmse": metrics.mean_squared_error(y, guess, sample_weight=test.w) ** 0.5,
            "mae": metrics.mean_absolute_error(y, guess, sample_weight=test.w),
            "r2": metrics.r2_score(y, guess, sample_weight=test.w),
            "coverage": np.average((lower <= y) & (y <= upper), weights=test.w),
            "width": np.average(upper - lower, weights=test.w),
        }
        for key, value in expected.items():
            assert got[f"{key}_by_target"][t] == approx(value)
            assert got[key] == got[f"{key}_by_target"]["u"]
    assert "Inside 90% interval" in slimelm("eval", "model.json", "test.csv").stdout


def test_a_label_never_seen_is_wrong_and_a_missing_one_is_skipped(slimelm):
    train(slimelm, classes())
    test = classes(30, seed=2)
    known = slimelm.json("eval", "model.json", save(slimelm, test[3:], "known.csv"))
    test.loc[:2, "y"] = [None, "new", "new"]
    got = slimelm.json("eval", "model.json", save(slimelm, test, "test.csv"))
    assert got["rows"] == 29
    assert got["accuracy"] == approx(known["accuracy"] * 27 / 29)
    assert got["log_loss"] == approx((known["log_loss"] * 27 - 2 * np.log(1e-6)) / 29)
    assert got["confusion"] == known["confusion"]
    assert sum(got["unseen_labels"]) == 2
    shown = slimelm("eval", "model.json", "test.csv")
    assert "skipped 1 row" in shown.stderr
    assert "never saw" in shown.stderr and "line 3" in shown.stderr
    assert "(never seen)" in shown.stdout


def test_undefined_scores_are_null(slimelm):
    train(slimelm, classes())
    got = slimelm.json("eval", "model.json", save(slimelm, classes().query("y == 'a'"), "a.csv"))
    assert got["auc"] is None and got["by_class"]["b"]["recall"] is None
    assert "nan" not in slimelm("eval", "model.json", "a.csv").stdout
    train(slimelm, numbers())
    constant = save(slimelm, numbers().assign(v=0.1), "constant.csv")
    assert slimelm.json("eval", "model.json", constant)["r2"] is None


def test_unusable_rows_are_refused(slimelm):
    train(slimelm, classes())
    for frame, options, message in [
        (classes().drop(columns="y"), (), "'y'"),
        (classes().assign(y=None), (), "'y'"),
        (classes().assign(w=-1), ("--weights", "w"), "line 2"),
        (classes().assign(w=0), ("--weights", "w"), "weight above 0"),
    ]:
        done = slimelm("eval", "model.json", save(slimelm, frame, "bad.csv"), *options, status=1)
        assert message in done.stderr and done.stdout == ""
