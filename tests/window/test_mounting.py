"""Training for a sensor of three axes that may be turned."""

import json
import math

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.transform import Rotation
from slimelm import SlimELMClassifier

from bench import signal_firmware
from tests.window.signals import as_table_model, feature, rows_of

AXES = ["accX", "accY", "accZ"]
CUT = ("--window", 32, "--hop", 32, "--recording", "take", "--keep", 12, "--threads", 1)
LENGTH = 64


def machine(states, seed=0, each=10, turn=(0, 0, 0)):
    """A state is a vibration's size, and a tilt about x in degrees. `turn` is a rotation vector."""
    random = np.random.default_rng(seed)
    frames = []
    for take in range(each * len(states)):
        label, (size, tilt) = list(states.items())[take % len(states)]
        phase = 0.7 * np.arange(LENGTH) + random.uniform(0, 7)
        v = size * np.c_[np.sin(phase), 0.8 * np.cos(phase), 0.3 * np.sin(phase)] + [0, 0.2, 0.98]
        v += random.normal(0, 0.002, v.shape)
        for degrees in ((tilt, 0, 0), turn):
            v = Rotation.from_rotvec(degrees, degrees=True).apply(v)
        frames.append(pd.DataFrame(v.round(5), columns=AXES).assign(take=take, label=label))
    return pd.concat(frames, ignore_index=True)


SPEEDS = {"low": (0.010, 0), "high": (0.015, 0.5)}  # the tilt is an accident of recording
ANGLES = {"shut": (0.01, 0), "ajar": (0.01, 4), "open": (0.01, 8)}


@pytest.fixture
def write(tmp_path):
    def to_file(name, frame):
        frame.to_csv(tmp_path / name, index=False)
        return name

    return to_file


def test_a_classifier_does_not_learn_gravity_unless_it_is_fixed(slimelm, write):
    data = write("train.csv", machine(SPEEDS))
    later = write("later.csv", machine(SPEEDS, 1, turn=(10, 0, 5)))
    assert slimelm.json("train", data, *CUT, "-o", "m.json")["mounting"] == "loose"
    done = slimelm("eval", "m.json", later, "--json")
    assert json.loads(done.stdout)["accuracy"] == 1
    assert "training range" not in done.stderr
    fixed = slimelm.json("train", data, *CUT, "--mounting", "fixed", "-o", "m.json")
    assert fixed["mounting"] == "fixed"
    assert "outside its training range" in slimelm("eval", "m.json", later).stderr


def test_a_task_about_the_angle_is_not_blurred(slimelm, write):
    data = write("train.csv", machine(ANGLES))
    assert "mounting is taken as fixed" in slimelm("train", data, *CUT, "-o", "m.json").stderr
    assert slimelm.json("eval", "m.json", write("later.csv", machine(ANGLES, 1)))["accuracy"] == 1
    frame = machine(ANGLES)
    tilts = frame.assign(label=[ANGLES[label][1] for label in frame.label])
    options = (*CUT, "--task", "regression", "--effort", "low", "-o", "m.json")
    summary = slimelm.json("train", write("tilts.csv", tilts), *options)
    assert summary["mounting"] == "fixed"
    assert slimelm.json("eval", "m.json", "tilts.csv")["r2_by_target"]["label"] > 0.99


def test_a_detector_bears_a_tilt_and_sees_a_fault(slimelm, write):
    def flagged(size, turn):
        later = write("later.csv", machine({"": (size, 0)}, 1, 50, turn))
        answers = rows_of(slimelm("predict", "m.json", later))
        return np.mean([row["prediction"] == "anomaly" for row in answers])

    normal = write("train.csv", machine({"": (0.01, 0)}, each=200).drop(columns="label"))
    slimelm("train", normal, *CUT[:6], "--task", "anomaly", "-o", "m.json")
    assert flagged(0.01, (4, 3, 0)) <= 0.05
    assert flagged(0.03, (4, 3, 0)) >= 0.95


@pytest.mark.parametrize("factor", [1, 16384])
def test_no_turn_saturates_an_axis(slimelm, write, tmp_path, factor):
    frame = machine(SPEEDS, each=4)
    frame[AXES] = (frame[AXES] * factor).round(0 if factor > 1 else 5)
    options = (*CUT, "--mounting", "loose", "-o", "m.json")
    slimelm("train", write("train.csv", frame), *options)
    longest = np.linalg.norm(frame[AXES], axis=1).max()
    for channel in json.loads((tmp_path / "m.json").read_text())["window"]["channels"]:
        assert channel["offset"] == 0
        assert 2000 < longest * channel["scale"] < 32767
        assert factor == 1 or channel["scale"] == 1  # counts stay as they are


def lengths(window):
    """As slm_rt_window_lengths defines them."""
    v = window.astype(np.int64)
    mean = (v.sum(axis=0) + len(v) // 2) // len(v)
    parts = v, v - mean, v - np.vstack([v[1], v[:-1]])
    return np.array([[math.isqrt(int(row @ row)) for row in part] for part in parts]).T


def test_any_mounting_reads_lengths_on_the_host_and_the_device(slimelm, write, tmp_path):
    slimelm("train", write("train.csv", machine(SPEEDS)), *CUT, "--mounting", "any", "-o", "m.json")
    assert "(accX, accY, accZ)" in slimelm("inspect", "m.json").stdout
    frame = machine(SPEEDS, 1, turn=(100, -70, 40))
    later = write("later.csv", frame)
    assert slimelm.json("eval", "m.json", later)["accuracy"] == 1
    check = slimelm.json("export", "m.json", "-o", "m.h", "--precision", "int8", "--check", later)
    assert check["exported_accuracy"] == 1

    model, window = as_table_model(tmp_path / "m.json")
    (tmp_path / "plain.json").write_text(json.dumps(model))
    samples = signal_firmware.scaled(tmp_path / "m.json", frame).reshape(-1, 32, 3)
    rows = [[feature(f, each) for f in window["features"]] for each in map(lengths, samples)]
    names = [each["name"] for each in model["encoder"]["inputs"]]
    features = write("features.csv", pd.DataFrame(rows, columns=names))
    expected = rows_of(slimelm("predict", "plain.json", features, "--proba", "--outside"))
    given = rows_of(slimelm("predict", "m.json", later, "--proba"))
    columns = given[0].keys() & expected[0].keys()
    assert len(columns) >= 3
    assert [[r[c] for c in columns] for r in given] == [[r[c] for c in columns] for r in expected]

    for damage in ([[0, 1, 1]], [[0, 1, 3]], [[0, 1]], [[0, 1, 2], [0, 1, 2]]):
        bad = model | {"window": window | {"lengths": damage}}
        (tmp_path / "bad.json").write_text(json.dumps(bad))
        assert "damaged" in slimelm("inspect", "bad.json", status=1).stderr


def test_like_turns_a_sensor_of_which_it_keeps_some_axes(slimelm, write):
    data = write("train.csv", machine(SPEEDS))
    wide = machine({"low": (0.5, 0), "high": (0.9, 0)}, each=3).drop(columns="accZ")
    slimelm("train", write("wide.csv", wide), *CUT, "-o", "old.json")
    like = (*CUT, "--like", "old.json", "-o", "m.json")
    assert slimelm.json("train", data, *like)["mounting"] == "loose"
    later = write("later.csv", machine(SPEEDS, 1, turn=(5, 5, 0)))
    assert slimelm.json("eval", "m.json", later)["accuracy"] > 0.9
    assert "all three axes" in slimelm("train", data, *like, "--mounting", "any", status=2).stderr


def test_a_mounting_that_cannot_be_had_is_refused(slimelm, write):
    frame = machine(SPEEDS, each=3)
    loose = ("--mounting", "loose", "-o", "m.json")
    named = write("named.csv", frame.rename(columns={"accY": "gyroY"}))
    assert "three axes" in slimelm("train", named, *CUT, *loose, status=1).stderr
    far = write("far.csv", frame.assign(accX=frame.accX + 5000))
    assert "one 16-bit scale" in slimelm("train", far, *CUT, *loose, status=1).stderr
    assert slimelm.json("train", far, *CUT, "-o", "m.json")["mounting"] == "fixed"
    assert "--window" in slimelm("train", named, *loose, status=2).stderr


@pytest.mark.filterwarnings("ignore:.*gives the target away")
def test_an_array_has_its_axes_three_by_three():
    def windows(frame):
        return frame[AXES].to_numpy().reshape(-1, LENGTH, 3).swapaxes(1, 2), frame.label[::LENGTH]

    model = SlimELMClassifier(mounting="any", keep=12, n_jobs=1).fit(*windows(machine(SPEEDS)))
    assert model.score(*windows(machine(SPEEDS, 1, turn=(90, 0, 90)))) == 1
