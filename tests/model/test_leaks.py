"""Models, exports and reports hold no training rows and no folder names."""

import base64
import json
import re

import numpy as np
import pandas as pd
import pytest
from small_tables import QUICK, classes, numbers, save, train

ANOMALY = ("--task", "anomaly", "--updatable")


def arrays(item):
    if isinstance(item, dict):
        for each in item.values():
            yield from arrays(each)
    elif isinstance(item, list) and all(isinstance(each, int | float) for each in item):
        yield np.array(item, float)
    elif isinstance(item, str) and len(item) > 400 and len(raw := base64.b64decode(item)) % 8 == 0:
        yield np.frombuffer(raw)


def rows_held(path, frame):
    """How many rows' encoded inputs stand side by side in any array of the file."""
    model, found = json.loads(path.read_text()), set()
    inputs = model["encoder"]["inputs"]
    rows = np.column_stack([(frame[i["name"]] - i["offset"]) * i["scale"] for i in inputs])
    for values in arrays(model):
        if len(values) >= len(inputs):
            runs = np.lib.stride_tricks.sliding_window_view(values, len(inputs))
            found |= {k for k, row in enumerate(rows) if abs(runs - row).max(1).min() < 1e-7}
    return len(found)


def heavy_tailed(rows, seed):
    values = np.random.default_rng(seed).standard_t(2, (rows, 3))
    return pd.DataFrame(values.round(4), columns=["a", "b", "c"])


@pytest.mark.parametrize("method", ["os-elm", "reos-elm", "cp-relm-2", "auto"])
@pytest.mark.parametrize("make", [classes, numbers])
def test_an_updatable_model_holds_no_rows(slimelm, method, make):
    first, later = make(60), make(30, seed=1)
    size = ("--effort", "low") if method == "auto" else ("--nodes", 12)
    options = ("-o", "model.json", "--method", method, "--updatable", *size)
    slimelm("train", save(slimelm, first), *options)
    assert rows_held(slimelm.folder / "model.json", first) == 0
    slimelm("update", "model.json", save(slimelm, later))
    assert rows_held(slimelm.folder / "model.json", pd.concat([first, later])) == 0


def test_a_track_record_holds_no_target(slimelm):
    frame = numbers()
    train(slimelm, frame, "--updatable", "--scale", "none")
    record = json.loads((slimelm.folder / "model.json").read_text())["update"]["sums"]["record"]
    assert len(record["targets"]) == len(frame)
    assert np.isin(np.round(record["targets"], 4), frame["v"]).sum() < 3


def test_the_rows_of_a_kernel_are_found(slimelm):
    slimelm("train", save(slimelm, classes(40)), "-o", "model.json", "--method", "kernel-elm")
    assert rows_held(slimelm.folder / "model.json", classes(40)) == 40


def test_an_update_takes_the_rows_out_of_an_older_file(slimelm, root):
    old = root / "tests/compatibility/models-1"
    slimelm("update", old / "updatable.json", old / "rows.csv", "-o", "model.json")
    sums = json.loads((slimelm.folder / "model.json").read_text())["update"]["sums"]
    assert sums["sample_features"] == sums["sample_targets"] == []


@pytest.mark.parametrize("seed", range(4))
def test_no_centre_of_a_guard_is_a_row(slimelm, seed):
    first, later = heavy_tailed(120, seed), 3 * heavy_tailed(30, seed + 10)
    slimelm("train", save(slimelm, first), "-o", "model.json", *ANOMALY)
    assert rows_held(slimelm.folder / "model.json", first) == 0
    slimelm("update", "model.json", save(slimelm, later))
    assert rows_held(slimelm.folder / "model.json", later) == 0


@pytest.mark.parametrize("options", [QUICK, (*ANOMALY, "--ignore", "y")])
def test_reports_and_exports_hold_no_inputs_and_no_folders(slimelm, options):
    (slimelm.folder / "secret").mkdir()
    frame = classes().assign(x1=lambda f: (f.x1 + 500).round(3))
    paths = [save(slimelm, frame[k::2], f"secret/{k}.csv") for k in range(2)]
    slimelm("train", *paths, "-o", "secret/m.json", *options)
    slimelm("report", "secret/m.json", *paths, "-o", "secret/r.html")
    slimelm("export", "secret/m.json", "-o", "secret/m.h", "--self-test", "--precision", "double")
    inner = set(frame.x1.sort_values()[1:-1].astype(str))  # the ends are its range
    for name in ("m.json", "r.html", "m.h"):
        text = (slimelm.folder / "secret" / name).read_text()
        assert "secret" not in text
        assert len(inner & set(re.findall(r"\d+\.\d{3}\b", text))) < 2
    assert re.search(r"<th>[01]\.csv, line \d+", (slimelm.folder / "secret/r.html").read_text())


@pytest.mark.parametrize("count", [1, 2])
def test_a_report_of_recordings_names_no_folder(slimelm, count):
    (slimelm.folder / "secret").mkdir()
    noise, paths = np.random.default_rng(0).normal(0, 0.2, (4, 200)), []
    for k in range(4):
        frame = pd.DataFrame({"x": np.sin(np.arange(200) * (0.2 + 0.3 * (k % 2))) + noise[k]})
        paths.append(slimelm.folder / save(slimelm, frame, f"secret/k{k % 2}.{k}.csv"))
    slimelm("train", *paths, "--label-from", "file", "--window", 16, "-o", "m.json")
    slimelm("report", "m.json", *paths[:count], "--label-from", "file", "-o", "r.html")
    page = (slimelm.folder / "r.html").read_text()
    assert "Recording k0.0.csv" in page
    assert "secret" not in page + (slimelm.folder / "m.json").read_text()
