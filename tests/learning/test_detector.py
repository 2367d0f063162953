"""A detector sees faults among several states, and in spite of some among its training rows."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from machines import ANOMALY, AUTO, gestures, hum, machine
from small_tables import predictions, save

WINDOW = 64


def fan(random, windows, size, pitch):
    """Three axes, with gravity on two."""
    turns = np.cumsum(random.normal(2 * np.pi * pitch, 0.02, windows * WINDOW))
    swing = size * np.c_[np.sin(turns), 0.8 * np.cos(turns), 0.3 * np.sin(turns)]
    return pd.DataFrame(swing + random.normal([0, 0.2, 1], 0.002, swing.shape), columns=[*"xyz"])


def flagged(slimelm, frame, column="prediction"):
    found = predictions(slimelm, save(slimelm, frame.round(5), "new.csv"))[column]
    return found.isin(["anomaly", 1]).mean()


def train(slimelm, frame, *options):
    return slimelm("train", save(slimelm, frame.round(5)), "-o", "model.json", *options)


@pytest.mark.parametrize("runs", ["--recording", "--group", "--ignore"])
def test_a_fault_between_two_speeds_is_seen(slimelm, runs):
    random, speeds = np.random.default_rng(0), [(0, 0.01), (0.01, 0.04), (0.04, 0.06), (0.1, 0.09)]
    frame = pd.concat(fan(random, 100, *s).assign(run=f"r{k}") for k, s in enumerate(speeds))
    train(slimelm, frame, *ANOMALY, "--window", WINDOW, "--hop", WINDOW, runs, "run")
    assert slimelm.json("inspect", "model.json")["details"]["states"] == 4
    assert flagged(slimelm, pd.concat(fan(random, 25, *s) for s in speeds)) < 0.05
    assert flagged(slimelm, fan(random, 40, 0.044, 0.06)) < 0.1  # as a warm motor may
    assert flagged(slimelm, fan(random, 40, 0.02, 0.04)) > 0.9
    assert flagged(slimelm, fan(random, 40, 0.027, 0.06)) > 0.9


@pytest.mark.parametrize("guard", [False, True], ids=["detector", "guard"])
def test_a_knock_is_seen_at_any_sample_of_any_channel(slimelm, guard):
    frame = hum(60).assign(idle=np.random.default_rng(0).normal(0, 0.3, 3840))
    options = (*AUTO, "--guard", "--target", "y") if guard else (*ANOMALY, "--ignore", "y")
    train(slimelm, frame, "--window", 32, "--hop", 32, *options)
    for channel, size in (("v", 8), ("v", -8), ("idle", 5)):
        knocked = frame[: 32 * 32].drop(columns="y")
        knocked[channel] += size * np.eye(32).ravel()
        assert flagged(slimelm, knocked, "unfamiliar" if guard else "prediction") == 1


def test_a_few_faults_in_training_are_left_out(slimelm):
    def hot(rows, seed):
        return machine(rows, seed).assign(heat=lambda f: f["heat"] + 20)

    frame = pd.concat([machine(970), hot(30, 1)]).sample(frac=1, random_state=0)
    assert re.search("left out 3[0-3] rows", train(slimelm, frame, *ANOMALY).stderr)
    assert flagged(slimelm, hot(100, 2)) == 1 and flagged(slimelm, machine(1000, 3)) < 0.03
    assert "left out" not in train(slimelm, frame, *ANOMALY, "--use", "heat").stderr
    assert flagged(slimelm, hot(100, 2)) < 0.5


def test_a_long_tail_is_healthy(slimelm):
    frame = pd.DataFrame(np.random.default_rng(0).lognormal(size=(6000, 3)), columns=[*"abc"])
    assert "left out" not in train(slimelm, frame[:2000], *ANOMALY).stderr
    assert 0.004 < flagged(slimelm, frame[2000:]) < 0.02


def test_the_last_rows_of_a_long_tail_are_not_taken_for_faults(slimelm):
    tables = np.random.default_rng(0).lognormal(size=(15, 200, 3))
    notes = [train(slimelm, pd.DataFrame(t, columns=[*"abc"]), *ANOMALY).stderr for t in tables]
    assert sum("left out" in note for note in notes) <= 1


def test_a_guard_watches_an_input_that_the_model_does_not_read(slimelm):
    frame = gestures(400)
    frame.insert(1, "heat", np.random.default_rng(1).normal(40, 1, len(frame)))
    train(slimelm, frame, *AUTO)
    assert slimelm.json("inspect", "model.json")["inputs"] == ["x1", "x2"]
    plain = predictions(slimelm, "data.csv", "--proba")
    train(slimelm, frame, *AUTO, "--guard")
    guarded = predictions(slimelm, "data.csv", "--proba")
    pd.testing.assert_frame_equal(guarded.drop(columns="unfamiliar"), plain)
    assert flagged(slimelm, frame.assign(heat=50.0), "unfamiliar") == 1
    options = ("-o", "m.h", "--precision", "int8", "--check", "new.csv")
    assert slimelm.json("export", "model.json", *options)["unfamiliar_changed"] == 0


@pytest.mark.parametrize(("columns", "skewed"), [(3, False), (30, False), (12, True)])
def test_high_effort_takes_up_to_two_kilobytes(slimelm, columns, skewed):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(2400, columns))).add_prefix("x")
    train(slimelm, np.exp(frame) if skewed else frame, *ANOMALY, "--effort", "high")
    options = ("-o", "m.h", "--precision=int8", "--check", "data.csv")
    told = slimelm.json("export", "model.json", *options)
    assert 1400 < told["bytes"] <= 2048 and told["labels_changed"] <= 8
    for value in (-12, 200) * skewed:  # a logarithm must not hide either side
        assert flagged(slimelm, np.exp(frame[:50]).assign(x0=value)) == 1


def test_high_effort_takes_no_logarithm_of_a_rare_count(slimelm):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.lognormal(size=(400, 2)), columns=["load", "slips"])
    frame["slips"] *= random.random(400) < 0.3
    train(slimelm, frame, *ANOMALY, "--effort", "high", "--use", "load,slips")
    load, slips = json.loads((slimelm.folder / "model.json").read_text())["encoder"]["inputs"]
    assert "log" in load and "log" not in slips


def test_no_centre_of_a_thorough_detector_is_a_training_row(slimelm):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 6))).add_prefix("x")
    train(slimelm, frame, *ANOMALY, "--effort", "high")
    assert slimelm.json("inspect", "model.json")["guard"]["centres"] > 50
    assert predictions(slimelm, "data.csv")["score"].min() > 0.02
