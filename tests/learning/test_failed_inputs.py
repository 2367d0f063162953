"""Inputs that are missing, stuck or saturated: the host, a stream and a whole window agree."""

import ctypes
import itertools
import json
import os
import subprocess

import numpy as np
import pandas as pd
import pytest
from machines import ANOMALY, gestures, hum, machine
from small_tables import QUICK, predictions, save

WINDOW, HOP, BAD_INPUT = 32, 8, -3
CHANNELS = ["left", "right"]


def compiled(slimelm, precision, *options):
    slimelm("export", "model.json", "--force", "-o", "m.c", "--precision", precision, *options)
    library = slimelm.folder / f"{precision}.so"
    flags = ("-std=c99", "-Wall", "-Wextra", "-Wconversion", "-Werror", "-shared", "-fPIC")
    command = [os.environ.get("CC", "cc"), *flags, "m.c", "-lm", "-o", library]
    subprocess.run(command, cwd=slimelm.folder, check=True)
    return ctypes.CDLL(str(library))


def sensors(seed, windows=30):
    """Two channels that each tell the class."""
    left, right = hum(windows, seed), hum(windows, seed + 1)
    frame = pd.DataFrame({"left": left["v"], "right": right["v"], "y": left["y"]})
    return frame.reset_index(drop=True)


def damaged():
    """Runs of each kind, from too short to count to longer than a window."""
    frame = sensors(5, 60)[:1900].drop(columns="y")
    cases = itertools.product([np.nan, 0.25, 3.5, -1e6], [1, 5, 12, 20, 40])
    for k, (value, length) in enumerate(cases):
        frame.loc[40 + 91 * k : 39 + 91 * k + length, CHANNELS[k % 2]] = value
    return frame


def expected_faults(frame, described):
    """Each window's bits, by looking at every run in it."""
    bits = np.zeros((len(frame) - WINDOW) // HOP + 1, int)
    for w, (c, limits) in itertools.product(range(len(bits)), enumerate(described["faults"])):
        samples = frame[limits["channel"]].fillna(np.inf)[w * HOP : w * HOP + WINDOW]
        for value, run in itertools.groupby(samples):
            kind = "missing" if value == np.inf else "stuck" if abs(value) < 3 else "saturated"
            bits[w] |= (len(list(run)) >= limits[kind]) << c
    return bits


def as_samples(slimelm, rows):
    channels = json.loads((slimelm.folder / "model.json").read_text())["window"]["channels"]
    offset, scale = np.array([[c["offset"], c["scale"]] for c in channels]).T
    scaled = np.round((rows - offset) * scale).clip(-32767, 32767)
    return np.ascontiguousarray(np.where(np.isnan(rows), -32768, scaled), np.int16)


@pytest.mark.parametrize("precision", ["float", "int8"])
@pytest.mark.parametrize("detects", [False, True], ids=["classifier", "detector"])
def test_a_failed_channel_is_known_everywhere(slimelm, detects, precision):
    task = (*ANOMALY, "--ignore", "y") if detects else ("--guard", "--effort", "low")
    arguments = (save(slimelm, sensors(0)), "--window", WINDOW, "--hop", HOP, "--updatable", *task)
    described = slimelm.json("train", *arguments, "-o", "model.json")
    frame = damaged()
    bits = expected_faults(frame, described)
    failed, answer = bits > 0, [100] if detects else [0.5, 0.5]
    assert 0.1 < failed.mean() < 0.6 and set(bits) == {0, *range(1, len(described["inputs"]) + 1)}

    host = predictions(slimelm, save(slimelm, frame), "--explain", *["--proba"] * (not detects))
    given = host.filter(regex="^(score|p_)").to_numpy()
    assert ((given == answer).all(1) == failed).all()
    assert list(host["because"][failed]) == [described["inputs"][b - 1] for b in bits[failed]]
    assert "stuck or saturated" in slimelm("predict", "model.json", "data.csv").stderr

    c, integer = compiled(slimelm, precision, "--learn"), precision == "int8"
    rows = np.ascontiguousarray(frame[described["inputs"]], np.float32)
    samples = as_samples(slimelm, rows) if integer else rows
    stream, learner = np.zeros(1000), np.zeros(5000)
    out, own = np.zeros(len(answer), np.float32), np.zeros(len(answer), "i4" if integer else "f4")
    c.m_reset(stream.ctypes)
    c.m_learner_reset(learner.ctypes)
    streamed = [
        (c.m_faults(stream.ctypes), list(own / (32768 if integer else 1)) == answer)
        for sample in samples
        if c.m_push(stream.ctypes, sample.ctypes, own.ctypes) >= 0
    ]
    assert streamed == list(zip(bits, failed, strict=True))
    refused = 0
    for w, fails in enumerate(failed):
        window, truth = rows[w * HOP :][:WINDOW], np.float32([1, 0])
        for call in ((c.m_predict,), (c.m_learner_predict, learner.ctypes)):
            label = call[0](*call[1:], window.ctypes, out.ctypes)
            assert (list(out) == answer) == fails and (label == detects or not fails)
        if integer:
            c.m_predict_q(samples[w * HOP :].ctypes, own.ctypes)
            assert (list(own / 32768) == answer) == fails
        assert detects or not fails or c.m_unfamiliar(window.ctypes) == 1
        status = c.m_learn(learner.ctypes, window.ctypes, truth.ctypes)
        assert status == BAD_INPUT * (fails or np.isnan(window).any())
        refused += status != 0

    save(slimelm, frame if detects else frame.assign(y="a"))
    updated = slimelm.json("update", "model.json", "data.csv", "-o", "updated.json")
    options = ("--force", "--learn", "--precision", precision, "--check", "data.csv")
    checked = slimelm.json("export", "model.json", "-o", "m.c", *options)
    assert updated["rows"] - described["rows"] == checked["rows_learnt"] == len(bits) - refused
    assert checked["labels_changed"] <= 2


def test_what_training_showed_is_no_fault(slimelm):
    frame = sensors(0).assign(switch=lambda f: np.arange(len(f)) // 100 % 2)
    frame.loc[frame.index % 200 < 10, "left"] = np.nan
    arguments = (save(slimelm, frame), *ANOMALY, "--ignore", "y", "--window", WINDOW)
    limits = slimelm.json("train", *arguments, "-o", "model.json")["faults"]
    assert [c["missing"] for c in limits] == [21, 8, 8]
    assert [c["stuck"] is None for c in limits] == [False, False, True]
    assert predictions(slimelm, "data.csv")["score"].max() < 100


@pytest.mark.parametrize("precision", ["float", "int8"])
@pytest.mark.parametrize("detects", [False, True], ids=["guard", "detector"])
def test_a_missing_input_is_an_alarm_unless_training_had_gaps(slimelm, detects, precision):
    frame = machine(300).drop(columns="flag") if detects else gestures(300).assign(heat=40.0)
    frame = frame[sorted(frame)].assign(heat=machine(300)["heat"].mask(frame.index % 10 == 0))
    options = (*ANOMALY, "--updatable") if detects else (*QUICK, "--guard")
    inputs = slimelm.json("train", save(slimelm, frame), "-o", "model.json", *options)["inputs"]
    new = pd.concat([frame[1:2].assign(**{name: np.nan}) for name in inputs])
    host = predictions(slimelm, save(slimelm, new), "--explain")
    assert list(host["because"].fillna("heat")) == inputs
    assert list(host["because"].isna()) == [name == "heat" for name in inputs]
    c = compiled(slimelm, precision, *["--learn"] * detects)
    out, learner = np.zeros(1, np.float32), np.zeros(1000)
    for name, row in zip(inputs, np.ascontiguousarray(new[inputs], np.float32), strict=True):
        if detects:
            c.m_learner_reset(learner.ctypes)
            assert c.m_learner_predict(learner.ctypes, row.ctypes, out.ctypes) == (name != "heat")
            assert c.m_predict(row.ctypes, out.ctypes) == (out[0] == 100) == (name != "heat")
        else:
            assert c.m_unfamiliar(row.ctypes) == (name != "heat")


def test_python_names_the_failed_inputs():
    from slimelm import SlimELMOutlierDetector

    frame = machine(200)
    detector = SlimELMOutlierDetector().fit(frame)
    new = frame[:3].assign(heat=[40, np.nan, 40])
    assert (detector.faults(new) == new.isna().to_numpy()).all()
    assert detector.predict(new)[1] == -1
