"""Anomaly models and guards, on the host."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from machines import ANOMALY, faults, gestures, hum, machine
from sklearn.metrics import roc_auc_score
from small_tables import QUICK, predictions, save


def fit(slimelm, frame, *options):
    return slimelm.json("train", save(slimelm, frame), "-o", "model.json", *options)


def labelled(seed=1):
    return pd.concat([machine(600, seed).assign(state="ok"), faults().assign(state="stuck")])


def test_the_score_is_the_distance_that_the_file_describes(slimelm):
    fit(slimelm, machine(300), *ANOMALY)
    model, new = json.loads((slimelm.folder / "model.json").read_text()), labelled()
    inputs, guard = model["encoder"]["inputs"], model["guard"]
    z = np.column_stack([(new[i["name"]] - i["offset"]) * i["scale"] for i in inputs])
    for u, shrink in zip(np.reshape(guard["directions"], (-1, 4)), guard["shrinks"], strict=True):
        z = z - shrink * np.outer(z @ u, u)
    gaps = z[:, None] - np.reshape(guard["centres"], (-1, 4))
    expected = np.linalg.norm(gaps, axis=2).min(1) / guard["radius"]
    found = predictions(slimelm, save(slimelm, new))
    assert list(found) == ["prediction", "score"]
    np.testing.assert_allclose(found["score"], expected, rtol=1e-6)
    assert ((found["prediction"] == "anomaly") == (expected > 1)).all()


@pytest.mark.parametrize("rate", [0.01, 0.1])
def test_false_alarms_come_as_asked(slimelm, rate):
    fit(slimelm, machine(3000), *ANOMALY, "--false-alarms", rate)
    found = slimelm.json("eval", "model.json", save(slimelm, machine(10000, seed=1)))
    assert rate / 2 < found["false_alarms"] < 1.6 * rate and found["auc"] is None


def test_a_stray_training_row_does_not_become_normal(slimelm):
    fit(slimelm, pd.concat([machine(1000), faults(1)]), *ANOMALY)
    assert predictions(slimelm, save(slimelm, faults(1)))["prediction"][0] == "anomaly"


def test_labels_choose_the_rows_and_score_the_model(slimelm):
    summary = fit(slimelm, labelled(), *ANOMALY, "--target", "state", "--normal", "ok")
    assert summary["rows"] == 600 and summary["task"] == "anomaly"
    new = labelled(seed=2).assign(heat=lambda f: f["heat"] + np.arange(len(f)) % 3)
    scores = predictions(slimelm, save(slimelm, new))["score"]
    found, bad = slimelm.json("eval", "model.json", "data.csv"), (new["state"] != "ok").to_numpy()
    assert found["auc"] == pytest.approx(roc_auc_score(bad, scores)) and found["auc"] > 0.99
    assert found["recall"] == (scores[bad] > 1).mean() > 0.95
    assert found["false_alarms"] == pytest.approx((scores[~bad] > 1).mean())


def test_labels_can_be_named_later(slimelm):
    fit(slimelm, machine(300), *ANOMALY)
    arguments = ("eval", "model.json", save(slimelm, labelled()), "--target", "state")
    assert "--normal" in slimelm(*arguments, status=2).stderr
    assert slimelm.json(*arguments, "--normal", "ok")["anomalies"] == 100
    assert "Recall" in slimelm(*arguments, "--normal", "ok").stdout


def test_cross_validation_tests_every_fold_on_the_anomalies(slimelm):
    arguments = ("cv", save(slimelm, labelled()), *ANOMALY, "--normal", "ok")
    found = slimelm.json(*arguments)
    assert found["auc"] > 0.99 and found["recall"] > 0.95 and found["false_alarms"] < 0.04
    assert "False alarms" in slimelm(*arguments, "--keep", "4,12").stdout
    assert slimelm.json("cv", save(slimelm, machine(200)), *ANOMALY)["auc"] is None


def test_the_odd_input_is_named(slimelm):
    fit(slimelm, machine(), *ANOMALY)
    usual = {"speed": 1000, "current": 2, "heat": 40, "flag": 0}
    rows = pd.DataFrame([usual, usual | {"heat": 60}, usual | {"flag": 1}])
    found = predictions(slimelm, save(slimelm, rows), "--explain")
    assert list(found["prediction"]) == ["normal", "anomaly", "anomaly"]
    assert list(found["because"].fillna("")) == ["", "heat", "flag"]


def test_behind_a_window_the_odd_channel_is_named(slimelm):
    def two_channels(seed, gain):
        return pd.DataFrame({"left": hum(60, seed)["v"], "right": hum(60, seed + 1, gain)["v"]})

    fit(slimelm, two_channels(0, 1), *ANOMALY, "--window", 32)
    found = predictions(slimelm, save(slimelm, two_channels(2, 4)), "--explain")
    assert found["because"].str.startswith("right").mean() > 0.9
    slimelm("report", "model.json", "data.csv", "-o", "page.html")


def test_the_report_plots_scores_and_keeps_names_as_text(slimelm):
    names = {"speed": "<i>speed", "current": "<i>current"}
    fit(slimelm, labelled().rename(columns=names), *ANOMALY, "--normal", "ok")
    slimelm("report", "model.json", "data.csv", "-o", "page.html")
    page = (slimelm.folder / "page.html").read_text()
    assert page.count("<circle class=s1") == 100 and "Threshold" in page
    assert "&#60;i&#62;" in page and "<i>speed" not in page and "<i>current" not in page
    told = slimelm.json(
        "export", "model.json", "-o", "m.h", "--precision", "int8", "--check", "data.csv"
    )
    keys = ("bytes", "flash_bytes", "ram_bytes", "instructions", "labels_changed")
    assert "<th>int8" + "".join(f"<td>{told[key]}" for key in keys) in page


def test_threads_do_not_change_the_model(slimelm):
    models = [
        slimelm("train", save(slimelm, machine(400)), *ANOMALY, "--threads", n, "-o", "-").stdout
        for n in (1, 3)
    ]
    assert models[0] == models[1]


@pytest.mark.parametrize(
    "options",
    [(*ANOMALY, "--normal", "ok"), (*QUICK, "--guard", "--ignore", "flag")],
    ids=["anomaly", "guard"],
)
def test_a_file_larger_than_memory_is_sampled(slimelm, options):
    frame = machine(9000).assign(state=lambda f: np.where(f["speed"] > 2000, "fast", "ok"))
    done = slimelm("train", save(slimelm, frame), "-o", "model.json", *options, "--memory", "13M")
    assert "random sample" in done.stderr
    found = predictions(slimelm, save(slimelm, pd.concat([frame[:400], faults()])), "--explain")
    flagged = found["because"].notna().to_numpy()
    fast = (frame["state"][:400] == "fast").to_numpy()
    assert flagged[400:].all() and flagged[:400][~fast].mean() < 0.05
    assert (flagged[:400][fast].mean() > 0.9) == ("--normal" in options)


def test_a_guard_flags_a_new_class_and_changes_no_prediction(slimelm):
    frame, new = gestures(800), save(slimelm, gestures(800, seed=1), "new.csv")
    fit(slimelm, frame[frame["y"] != "d"], *QUICK)
    plain = predictions(slimelm, new, "--proba")
    assert "--guard" in slimelm("predict", "model.json", new, "--explain", status=1).stderr
    fit(slimelm, frame[frame["y"] != "d"], *QUICK, "--guard")
    guarded = predictions(slimelm, new, "--proba")
    pd.testing.assert_frame_equal(guarded.drop(columns="unfamiliar"), plain)
    unknown = frame["y"] == "d"
    assert guarded["unfamiliar"][unknown].mean() > 0.95
    assert guarded["unfamiliar"][~unknown].mean() < 0.04
    found = slimelm.json("eval", "model.json", new)["unfamiliar"]
    assert found == pytest.approx(guarded["unfamiliar"].mean())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--false-alarms", 0.1), "--guard"),
        (("--factory-rows", 5), "--updatable"),
        (("--updatable", "--forget", 0.5), "at least 0.9"),
        (("--method", "relm", "--updatable", "--factory-rows", 5), "--factory-rows"),
        (("--task", "anomaly", "--method", "relm"), "cannot do anomaly"),
        (("--task", "anomaly", "--guard"), "--guard"),
        (("--task", "anomaly", "--nodes", 5), "--nodes"),
    ],
)
def test_options_that_would_do_nothing_are_refused(slimelm, options, cause):
    arguments = ("train", save(slimelm, gestures(40)), "-o", "model.json", *options)
    assert cause in slimelm(*arguments, status=2).stderr


@pytest.mark.parametrize("options", [(*ANOMALY, "--ignore", "y"), (*QUICK, "--guard")])
def test_a_budget_counts_the_guard(slimelm, options):
    frame = gestures(400)
    for most in (400, 120) if "--guard" in options else (120, 80):
        summary = fit(slimelm, frame, *options, "--max-bytes", most)
        taken = slimelm.json("export", "model.json", "--force", "-o", "m.h")["bytes"]
        assert most / 2 < taken <= most and summary["guard"]["centres"] > 1
    arguments = ("train", "data.csv", "-o", "model.json", *options, "--max-bytes", 20)
    assert "smallest" in slimelm(*arguments, status=1).stderr


@pytest.mark.parametrize("task", [(*ANOMALY, "--ignore", "y"), (*QUICK, "--guard")])
def test_a_rate_too_low_to_measure_is_refused(slimelm, task):
    arguments = ("train", save(slimelm, gestures(300)), "-o", "model.json", *task, "--false-alarms")
    told = slimelm(*arguments, 0.001, status=1).stderr
    assert "999 held-out rows" in told
    assert "too few" not in slimelm(*arguments, re.search(r"ask for (\S+)", told)[1]).stderr


def test_the_usual_rate_holds_for_a_few_rows(slimelm):
    new, alarms = save(slimelm, machine(2000, seed=99), "new.csv"), []
    for seed in range(12):
        fit(slimelm, machine(40, seed), *ANOMALY)
        alarms.append(slimelm.json("eval", "model.json", new)["false_alarms"])
    assert np.mean(alarms) < 0.015  # the farthest of 40 rows would give 0.024


def test_the_usual_rate_holds_for_a_few_rows_with_heavy_tails(slimelm):
    def draw(count):
        return pd.DataFrame(random.standard_t(2, (count, 6))).add_prefix("x")

    random, alarms = np.random.default_rng(0), []
    new = save(slimelm, draw(1000), "new.csv")
    for _ in range(20):
        fit(slimelm, draw(12), *ANOMALY)
        alarms.append(slimelm.json("eval", "model.json", new)["false_alarms"])
    assert np.mean(alarms) < 0.015  # an exponential tail would give 0.056


def test_few_rows_get_a_note_or_an_error(slimelm):
    arguments = ("train", "data.csv", "-o", "model.json", *ANOMALY)
    save(slimelm, machine(30))
    assert "too few to measure --false-alarms" in slimelm(*arguments).stderr
    save(slimelm, machine(5))
    assert "at least 10 rows" in slimelm(*arguments, status=1).stderr


@pytest.mark.parametrize(
    "damage",
    [
        lambda m: m.pop("guard"),
        lambda m: m["guard"].update(radius=0),
        lambda m: m["guard"]["centres"].pop(),
        lambda m: m["guard"].update(centre_count=0, centres=[]),
        lambda m: m["guard"]["directions"].__setitem__(0, 1e9),
        lambda m: m["learner"].update(centres=1),
        lambda m: m["learner"]["state"].__setitem__(2, -1),
    ],
)
def test_a_damaged_file_is_refused(slimelm, damage):
    fit(slimelm, machine(100), *ANOMALY, "--updatable")
    path = slimelm.folder / "model.json"
    model = json.loads(path.read_text())
    damage(model)
    path.write_text(json.dumps(model))
    assert "damaged" in slimelm("predict", path, "data.csv", status=1).stderr
