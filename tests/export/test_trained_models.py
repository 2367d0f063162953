"""Trained models with every combination of parts: the compiled export and the ONNX graph must give
what `predict` gives, on values that lie on thresholds too."""

import io
import itertools
import json

import numpy as np
import onnxruntime
import pandas as pd
import pytest

from bench import boards

# In probability, or in the target's standard deviations.
TOLERANCE = {"double": 1e-5, "float": 2e-4, "int16": 0.01, "int8": 0.15}
SPEEDS = [1450.1, 1800.3, 2900.7]


def table(random, rows, *, logs, rules, classes):
    """`level` holds even thousandths, so a threshold starts on an odd one. `speed` takes a few set
    points, and `supply` one."""
    size = random.normal(0, 1.5, rows)
    frame = pd.DataFrame(
        {
            "level": random.randint(0, 1000, rows) / 500,
            "vib": (np.exp(size) if logs else size).round(4),
            "speed": random.choice(SPEEDS, rows),
            "supply": 3.3,
        }
    )
    level = frame["level"]
    shape = 5.0 * (level // 0.37 % 2) if rules else 2 * level
    y = size + shape + (frame["speed"] > 2000) + random.normal(0, 0.3, rows)
    return frame.assign(y=np.where(y > y.median(), "high", "low") if classes else y)


def thresholds(model):
    """The name of each rule's input, with the raw value that it is divided at."""
    inputs = model["encoder"]["inputs"]
    for tests in model["nodes"].get("rules", []):
        feature, _, z = tests[-1]
        spec = inputs[feature]
        if "log" in spec:
            z = z / spec["log"]["scale"] + spec["log"]["offset"]
            z = np.copysign(np.expm1(abs(z)), z)
        yield spec["name"], spec["offset"] + z / spec["scale"]


def predicted(slimelm, frame, *options):
    frame.to_csv(slimelm.folder / "new.csv", index=False)
    return pd.read_csv(io.StringIO(slimelm("predict", "m.json", "new.csv", *options).stdout))


def compiled(slimelm, precision, rows, outputs, *options, guard):
    """The outputs, then any bounds, and the guard's flags as the labels."""
    slimelm("export", "m.json", "-o", "m.h", "--precision", precision, *options)
    real, value = ("double", "float64") if precision == "double" else ("float", "float32")
    interval = "m_interval(in, out + 1, out + 2);" * ("--interval" in options)
    (slimelm.folder / "s.c").write_text(
        f'#include "m.h"\nint subject(const {real} *in, {real} *out)\n'
        f"{{ m_predict(in, out); {interval} return {'m_unfamiliar(in)' if guard else 0}; }}\n"
    )
    shape = (rows.shape[1], outputs)
    firmware = boards.Firmware(boards.HOST, slimelm.folder / "s.c", value, shape, ("-O0",))
    (slimelm.folder / "m.h").unlink()
    return firmware.run(rows)


def check_flags(flags, said, precision):
    """Rounding may flip a row that lies on the guard's border."""
    differ = flags != said["unfamiliar"].to_numpy()
    assert differ.mean() <= {"int8": 0.03, "int16": 0.015}.get(precision, 0)


@pytest.mark.parametrize(
    ("guard", "logs", "rules", "classes"), list(itertools.product([0, 1], repeat=4))
)
def test_a_table_model_and_its_exports_agree(slimelm, tmp_path, guard, logs, rules, classes):
    random = np.random.RandomState(8 * guard + 4 * logs + 2 * rules + classes)
    frame = table(random, 500, logs=logs, rules=rules, classes=classes)
    frame.loc[::80, "level"] = -127 if guard != classes else np.nan  # an error code, or a gap
    frame.to_csv(tmp_path / "d.csv", index=False)
    how = ("--threads", 1, "--effort", "low", *["--guard"] * guard)
    slimelm("train", "d.csv", "-o", "m.json", *how)
    model = json.loads((tmp_path / "m.json").read_text())
    names = [spec["name"] for spec in model["encoder"]["inputs"]]
    edges = list(thresholds(model))
    assert edges or not rules
    assert any("log" in spec for spec in model["encoder"]["inputs"]) == logs or rules

    # Readings have a few decimals. Floating point must also follow the floats around a threshold.
    readings, floats = [frame[:200], frame[:4].assign(supply=[3.31, 3.6, 0, 5])], []
    for name, edge in edges:
        near = np.round(np.round(edge, 3) + np.array([-0.001, 0, 0.001]), 3)
        readings += [frame.sample(3, random_state=random).assign(**{name: near})] * (
            name == "level"
        )
        around = np.float32(edge) + np.spacing(np.float32(edge)) * np.float32([-1, 0, 1])
        floats += [frame.sample(3, random_state=random).assign(**{name: around.astype(float)})] * (
            name != "vib" or not logs  # a library's logarithm has its own last bit
        )
    new = pd.concat(readings + floats)
    # Integers count an input in steps, which are coarser than the four decimals of `vib`.
    resolved = np.arange(len(new)) < sum(map(len, readings))
    for name, edge in edges:
        resolved &= (name != "vib") | (abs(new["vib"].to_numpy() - edge) > frame["vib"].std() / 500)
    level = model["encoder"]["inputs"][names.index("level")]  # and one step stands for a gap
    resolved &= ~(abs(new["level"].to_numpy() - level.get("fill", level["mean"])) < 0.001)
    assert resolved.sum() > 150
    interval = () if classes else ("--interval", 0.9)
    said = predicted(slimelm, new, *interval or ["--proba"])
    exact = said.drop(columns="unfamiliar", errors="ignore").select_dtypes("number").to_numpy()
    exact = exact[:, : 2 if classes else 3]
    unit, rows = 1 if classes else frame["y"].std(), new[names].to_numpy()

    for k, (precision, tolerance) in enumerate(TOLERANCE.items()):
        options = (*interval, "--optimise", ["size", "speed"][(k + guard + classes) % 2])
        got = compiled(slimelm, precision, rows, exact.shape[1], *options, guard=guard)
        held = resolved if "int" in precision else slice(None)
        assert abs(got.out - exact)[held].max() <= tolerance * unit, precision
        if guard:
            check_flags(got.labels, said, precision)
    for precision, kind in (("double", np.float64), ("float", np.float32)):
        slimelm("export", "m.json", "-o", f"{precision}.onnx", "--precision", precision)
        session = onnxruntime.InferenceSession(tmp_path / f"{precision}.onnx")
        out = session.run(None, {"inputs": rows.astype(kind)})
        assert abs(out[0] - exact[:, : out[0].shape[1]]).max() <= TOLERANCE[precision] * unit
        if guard:
            check_flags(out[-1], said, precision)


@pytest.mark.parametrize("logs", [0, 1])
@pytest.mark.parametrize("precision", ["float", "int16", "int8"])
def test_an_anomaly_model_notices_a_moved_set_point(slimelm, tmp_path, precision, logs):
    frame = table(np.random.RandomState(logs), 400, logs=logs, rules=0, classes=0).drop(columns="y")
    frame.to_csv(tmp_path / "d.csv", index=False)
    names = slimelm.json("train", "d.csv", "-o", "m.json", "--task", "anomaly")["inputs"]
    new = pd.concat([frame[:100], frame[:20].assign(supply=np.linspace(2.8, 3.8, 20))])
    exact = predicted(slimelm, new)["score"].to_numpy()
    got = compiled(slimelm, precision, new[names].to_numpy(), 1, guard=False).out[:, 0]
    assert exact.max() > 2
    assert got.clip(0, 2) == pytest.approx(exact.clip(0, 2), abs=TOLERANCE[precision] * 2)


@pytest.mark.parametrize(("network", "classes"), [(0, 0), (0, 1), (1, 0)])
def test_a_window_model_and_its_exports_agree(slimelm, tmp_path, network, classes):
    random, length, count = np.random.RandomState(network), 16, 240
    size = random.normal(0, 1, count)
    wave = np.exp(size)[:, None] * np.sin(np.arange(length) + random.uniform(0, 6, (count, 1)))
    y = size + 3 * (abs(size) < 0.5) + random.normal(0, 0.2, count)
    frame = pd.DataFrame(
        {
            "v": (wave + random.normal(0, 0.05, wave.shape)).ravel().round(3),
            "speed": random.choice(SPEEDS, count).repeat(length),
            "y": (np.where(y > 1.5, "high", "low") if classes else y).repeat(length),
        }
    )
    frame.to_csv(tmp_path / "d.csv", index=False)
    how = ("--window", length, "--hop", length, "--guard", "--effort", "low", "--threads", 1)
    slimelm("train", "d.csv", "-o", "m.json", *how, *["--log-inputs", "yes"] * network)
    interval = () if classes else ("--interval", 0.9)
    said = predicted(slimelm, frame, *interval or ["--proba"])
    exact = said.filter(regex="^(high|low|p_|prob)" if classes else "^(prediction|lower|upper)")
    channels = json.loads((tmp_path / "m.json").read_text())["window"]["channels"]
    rows = frame[[channel["name"] for channel in channels]].to_numpy().reshape(count, -1)
    for precision, tolerance in TOLERANCE.items():
        got = compiled(slimelm, precision, rows, 2 if classes else 3, *interval, guard=True)
        assert abs(got.out - exact.to_numpy()).max() <= tolerance * (1 if classes else y.std())
        check_flags(got.labels, said, precision)
