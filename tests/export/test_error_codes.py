"""Exports read error codes as missing, and widen their intervals, as the host does."""

import io

import numpy as np
import onnxruntime
import pandas as pd
import pytest

from bench import boards

STRICT = ("-O1", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic", "-Werror")
TOLERANCE = {"double": 1e-4, "float": 1e-3, "int16": 0.05, "int8": 0.6}  # the target's sd is 10
ODD = [[-127, 0.5], [65535, 0.5], [20, 9.9e37], [-127, 9.9e37], [np.nan, 0.5], [37, 1.1]]


def train(slimelm, *options):
    """Returns some rows, the odd ones first, and what the host says of them."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"temp": random.uniform(15, 35, 400), "load": random.random(400)})
    frame["y"] = frame.temp + 30 * frame.load**2 + random.normal(0, 0.3, 400)
    frame.loc[::40, "temp"], frame.loc[7, "temp"], frame.loc[9::90, "load"] = -127, 65535, 9.9e37
    frame.loc[11, "y"] = -999
    frame.to_csv(slimelm.folder / "d.csv", index=False)
    slimelm("train", "d.csv", "-o", "m.json", "--effort", "low", *options)
    rows = np.r_[ODD, frame[["temp", "load"]][:40]]
    pd.DataFrame(rows, columns=["temp", "load"]).to_csv(slimelm.folder / "r.csv", index=False)
    text = slimelm("predict", "m.json", "r.csv", "--interval", 0.9).stdout
    return rows, pd.read_csv(io.StringIO(text))


def run(folder, body, value, rows, outputs):
    source = folder / "s.c"
    source.write_text(f'#include "m.h"\nint subject(const VALUE *in, VALUE *out)\n{{ {body} }}\n')
    shape = rows.shape[1], outputs
    return boards.Firmware(boards.HOST, source, value, shape, STRICT).run(rows.astype(value))


@pytest.mark.parametrize("layout", ["size", "speed"])
@pytest.mark.parametrize("precision", TOLERANCE)
def test_c_follows_the_host(slimelm, tmp_path, precision, layout):
    rows, said = train(slimelm, "--guard")
    options = "--precision", precision, "--optimise", layout, "--interval", 0.9
    slimelm("export", "m.json", "-o", "m.h", *options)
    assert "missing if -127, 65535" in (tmp_path / "m.h").read_text()
    body = "m_predict(in, out); m_interval(in, out + 1, out + 2); return m_unfamiliar(in);"
    got = run(tmp_path, body, "float64" if precision == "double" else "float32", rows, 3)
    expected = said[["prediction", "lower", "upper"]].to_numpy()
    assert got.out == pytest.approx(expected, abs=TOLERANCE[precision])
    assert not got.labels[:5].any()


def test_onnx_follows_the_host(slimelm, tmp_path):
    rows, said = train(slimelm)
    slimelm("export", "m.json", "-o", "m.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "m.onnx")
    out = session.run(None, {"inputs": rows.astype(np.float32)})[0]
    assert out[:, 0] == pytest.approx(said.prediction.to_numpy(), abs=1e-3)


@pytest.mark.parametrize("precision", ["float", "int16"])
def test_a_learner_refuses_codes(slimelm, tmp_path, precision):
    train(slimelm, "--updatable")
    slimelm("export", "m.json", "-o", "m.h", "--learn", "--precision", precision)
    body = (
        "static m_learner l; m_learner_reset(&l); int status = m_learn(&l, in, in + 2); out[0] = 0;"
        "return status == M_BAD_INPUT ? 1 : status == M_BAD_TRUTH ? 2 : status;"
    )
    rows = np.array([[20, 0.5, 27], [-127, 0.5, 27], [20, 0.5, -999]])
    assert list(run(tmp_path, body, "float32", rows, 1).labels) == [0, 1, 2]
