"""Several yes-or-no targets."""

import numpy as np
import pandas as pd
import pytest
from machines import AUTO
from sklearn.metrics import f1_score
from small_tables import QUICK, predictions, save

LABELS = ["hot", "loose"]
TASK = ("--task", "multilabel", "--target", "hot,loose", *AUTO)


def faults(rows=600, seed=0):
    """The table, and the chances that its labels were drawn with."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 3)).round(4)
    chances = 1 / (1 + np.exp(-np.c_[3 * x[:, 0] - 1, 2 * (x[:, 0] + x[:, 1])]))
    frame = pd.DataFrame(x, columns=["x1", "x2", "noise"])
    frame[LABELS] = (random.uniform(size=(rows, 2)) < chances).astype(int)
    return frame, chances


def test_probabilities_scores_and_exports(slimelm):
    frame = faults()[0].assign(hot=lambda f: f["hot"].map({0: "no", 1: "yes"}))
    stated = slimelm.json("train", save(slimelm, frame), "-o", "model.json", *TASK)["validation"]
    new, chances = faults(3000, seed=1)
    found = predictions(slimelm, save(slimelm, new), "--proba")
    assert list(found) == ["prediction_hot", "prediction_loose", "p_hot", "p_loose"]
    said, p, truth = found.to_numpy()[:, :2], found.to_numpy()[:, 2:], new[LABELS].to_numpy()
    assert (said == (p > 0.5)).all() and abs(p - chances).mean() < 0.04

    scores = slimelm.json("eval", "model.json", "data.csv")
    assert scores["f1"] == pytest.approx(f1_score(truth, said, average="micro"))
    assert scores["log_loss"] == pytest.approx(-np.log(np.where(truth, p, 1 - p)).mean())
    assert scores["exact_match"] == pytest.approx((truth == said).all(1).mean())
    assert stated["log_loss"] == pytest.approx(scores["log_loss"], rel=0.15)

    options = ("-o", "m.h", "--precision", "int8", "--check", "data.csv")
    checked = slimelm.json("export", "model.json", *options)
    assert checked["max_error"] < 0.03 and checked["labels_changed"] < 30 and "rmse" not in checked
    slimelm("report", "model.json", "data.csv", "-o", "page.html")
    page = (slimelm.folder / "page.html").read_text()
    assert "Every label right" in page and "RMSE" not in page


def test_validation_and_cross_validation_state_the_log_loss(slimelm):
    table, held = save(slimelm, faults(200)[0]), save(slimelm, faults(200, 1)[0], "held.csv")
    stated = slimelm.json("train", table, "-o", "model.json", *TASK, "--validate", held)
    found = slimelm.json("eval", "model.json", held)["log_loss"]
    assert stated["validation"]["log_loss"] == pytest.approx(found)
    folds = slimelm.json("cv", table, *TASK, "--folds", 2)
    assert 0.25 < folds["log_loss"] < 0.5 and folds["f1"] > 0.7


def test_without_the_task_it_is_a_regression_with_a_note(slimelm):
    table = save(slimelm, faults(100)[0])
    done = slimelm("train", table, "-o", "model.json", "--target", "hot,loose", *QUICK)
    assert "--task multilabel" in done.stderr and "regression" in done.stdout


def test_an_update_follows_labels_that_have_moved_as_a_device_does(slimelm):
    slimelm("train", save(slimelm, faults()[0]), "-o", "model.json", *TASK, "--updatable")

    def site(rows, seed):
        frame, chances = faults(rows, seed)
        return save(slimelm, frame.assign(x1=frame["x1"] + 0.7)), chances

    slimelm("update", "model.json", site(400, 1)[0], "-o", "updated.json")
    options = ("-o", "m.h", "--learn", "--check", "data.csv")
    checked = slimelm.json("export", "model.json", *options)
    assert checked["rows_learnt"] == 400 and checked["learnt_max_error"] < 1e-3
    table, chances = site(1000, 2)
    before = predictions(slimelm, table, "--proba").to_numpy()[:, 2:]
    (slimelm.folder / "updated.json").replace(slimelm.folder / "model.json")
    after = predictions(slimelm, table, "--proba").to_numpy()[:, 2:]
    assert abs(after - chances).mean() < 0.4 * abs(before - chances).mean()
