"""Integer ranges, intervals, and what --check says of them."""

import io

import numpy as np
import onnxruntime
import pandas as pd
import pytest

from bench import boards


def train(slimelm, x, y, *options):
    frame = pd.DataFrame(x).add_prefix("x").join(pd.DataFrame(y).add_prefix("y"))
    frame.to_csv(slimelm.folder / "d.csv", index=False)
    targets = ",".join(name for name in frame if name[0] == "y")
    slimelm("train", "d.csv", "-o", "m.json", "--target", targets, "--threads", 1, *options)


def checked(slimelm, *options, to="m.h", rows="d.csv"):
    done = slimelm("export", "m.json", "-o", to, "--check", rows, "--json", *options)
    return pd.read_json(io.StringIO(done.stdout), typ="series"), done.stderr


@pytest.mark.parametrize("way", [("--draw", "pairs"), ("--updatable",)])
def test_inputs_that_move_together_do_not_saturate_a_node(slimelm, way):
    random = np.random.RandomState(0)
    s = random.normal(size=300)
    x = s[:, None] + random.normal(0, 0.01, (300, 200))
    train(
        slimelm, x, s + 0.3 * s**2, "--method", "relm", "--activation", "relu", "--nodes", 20, *way
    )
    assert checked(slimelm, "--precision", "int16")[0]["max_error"] < 0.02


@pytest.mark.parametrize("seed", [0, 5])
def test_an_input_of_ten_decades_is_held_or_named(slimelm, tmp_path, seed):
    """32 bits resolve about nine decades."""
    random = np.random.RandomState(seed)
    e = random.uniform(-7, 3, 600)
    train(slimelm, 10**e, np.sin(e) + random.normal(0, 0.08, 600))
    refusal = slimelm("export", "m.json", "-o", "m.h", "--precision", "int16", status=1).stderr
    assert "'x0'" in refusal and "--precision float" in refusal
    assert not (tmp_path / "m.h").exists()
    assert checked(slimelm, "--precision", "float")[0]["exported_rmse"] < 0.1


def test_an_input_of_seven_decades_is_held(slimelm):
    random = np.random.RandomState(0)
    e = random.uniform(-4, 3, 600)
    train(slimelm, 10**e, np.sin(e) + random.normal(0, 0.08, 600))
    told = checked(slimelm, "--precision", "int16")[0]
    assert told["exported_rmse"] < min(1.02 * told["rmse"], 0.1)


def test_rules_that_integers_cannot_part_are_refused(slimelm):
    random = np.random.RandomState(0)
    e = random.uniform(-7, 3, 600)
    train(slimelm, 10**e, np.sin(e) + random.normal(0, 0.08, 600), "--log-inputs", "no")
    refusal = slimelm("export", "m.json", "-o", "m.h", "--precision", "int16", status=1).stderr
    assert "'x0'" in refusal and "--precision float" in refusal


def test_rows_in_other_units_are_noticed(slimelm, tmp_path):
    x = np.random.RandomState(0).normal(size=(200, 2))
    train(slimelm, x, x.sum(1), "--method", "relm")
    assert not checked(slimelm)[1]
    pd.DataFrame({"x0": x[:, 0], "x1": 1000 * x[:, 1]}).to_csv(tmp_path / "raw.csv", index=False)
    assert "'x1' lies far outside" in checked(slimelm, rows="raw.csv")[1]


def test_gaussians_far_from_zero_are_the_same_in_onnx(slimelm, tmp_path):
    x, y = 1e9 + np.arange(60.0)[:, None], np.sin(np.arange(60) / 3)
    options = ("--scale", "none", "--gamma", 0.1, "--lambda", 0.001, "--use", "x0")
    train(slimelm, x, y, "--method", "kernel-elm", *options)
    told = checked(slimelm, "--precision", "double", to="m.onnx")[0]
    out = onnxruntime.InferenceSession(tmp_path / "m.onnx").run(None, {"inputs": x})[0]
    assert told["exported_rmse"] == pytest.approx(np.sqrt(np.mean((out[:, 0] - y) ** 2)), abs=1e-6)


@pytest.mark.parametrize(("precision", "tolerance"), [("float", 1e-4), ("int16", 0.01)])
@pytest.mark.parametrize(
    "method",
    [
        ("cp-relm-2", "--nodes", 30, "--direct"),
        ("sbelm", "--nodes", 30),
        ("auto", "--effort", "low"),
    ],
    ids=lambda method: method[0],
)
def test_intervals_are_those_of_predict(slimelm, tmp_path, method, precision, tolerance):
    random = np.random.RandomState(0)
    x = random.uniform(0, 2, (500, 3)).astype(np.float32)
    y = np.c_[
        np.exp(x[:, 0] + random.normal(0, 0.4, 500)), x[:, 1] + x[:, 2] * random.normal(size=500)
    ]
    train(slimelm, x, y, "--method", *method)
    options = "--interval", 0.8, "--precision", precision, "--check", "d.csv"
    told = slimelm.json("export", "m.json", "-o", "m.h", *options)
    (tmp_path / "s.c").write_text(
        '#include "m.h"\nint subject(const float *in, float *out)\n'
        "{ m_interval(in, out, out + 2); return 0; }\n"
    )
    flags = ("-Wall", "-Wextra", "-Wconversion", "-Werror")
    got = boards.Firmware(boards.HOST, tmp_path / "s.c", "float32", (3, 4), flags).run(x)
    said = pd.read_csv(io.StringIO(slimelm("predict", "m.json", "d.csv", "--interval", 0.8).stdout))
    bounds = np.c_[said.filter(like="lower"), said.filter(like="upper")]
    assert np.quantile(abs(got.out - bounds), 0.99) < tolerance * y.std()
    assert told["interval_max_error"] == pytest.approx(abs(got.out - bounds).max(), abs=1e-4)
    for key, ends in ("coverage", bounds), ("exported_coverage", got.out):
        inside = (ends[:, :2] <= y) & (y <= ends[:, 2:])
        assert told[key] == pytest.approx(inside.mean(), abs=0.003)


def train_on_a_plane(slimelm, noise):
    random = np.random.RandomState(0)
    x = random.uniform(0, 2, (2000, 6)).astype(np.float32)
    y = x @ random.normal(size=6) + random.choice([-noise, noise], 2000)
    train(slimelm, x, y, "--method", "relm", "--nodes", 12, "--direct")
    return "export", "m.json", "-o", "m.h", "--force", "--precision"


def test_intervals_bear_less_rounding_than_answers_do(slimelm):
    export = train_on_a_plane(slimelm, 0.009)
    slimelm(*export, "int8")
    refusal = slimelm(*export, "int8", "--interval", 0.9, status=1).stderr
    assert "would typically move" in refusal and "--precision int16" in refusal
    slimelm(*export, "int16", "--interval", 0.9)


def test_an_export_whose_intervals_hold_too_little_is_refused(slimelm):
    """Each target lies just inside the model's bound, so rounding takes many past it."""
    export = train_on_a_plane(slimelm, 0.1)
    slimelm("predict", "m.json", "d.csv", "--interval", 0.9, "-o", "bounds.csv")
    rows, bounds = (pd.read_csv(slimelm.folder / name) for name in ("d.csv", "bounds.csv"))
    edge = np.where(rows.index % 2, bounds.upper - 1e-3, bounds.lower + 1e-3)
    rows.assign(y0=edge).to_csv(slimelm.folder / "edge.csv", index=False)
    check = "--interval", 0.9, "--check", "edge.csv"
    assert "the intervals hold" in slimelm(*export, "int8", *check, status=1).stderr
    slimelm(*export, "float", *check)
