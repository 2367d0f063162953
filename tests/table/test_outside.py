"""`predict` refuses a file in which an input lies wholly outside training."""

import random

import pytest


def table(rows=60, change=lambda t: t, modes=("idle", "run")):
    temps = [30 + i * 7 % 20 for i in range(rows)]
    cells = [f"{change(t)},{modes[i % 2]},{t / 3 + i % 2}\n" for i, t in enumerate(temps)]
    return "temp,mode,y\n" + "".join(cells)


def fahrenheit(celsius):
    return celsius * 1.8 + 32


def test_only_predict_refuses(slimelm, fit, put):
    fit(table(), "--updatable")
    put(table(change=fahrenheit), "new")
    done = slimelm("predict", "model", "new", status=1)
    assert "new: 'temp' runs from 86 to 120.2, wholly outside" in done.stderr
    assert "--outside" in done.stderr and not done.stdout
    assert slimelm.json("predict", "model", "new", "--outside")["columns"]["outside"] == [1] * 60
    slimelm("eval", "model", "new")
    slimelm("update", "model", "new")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (table(19, fahrenheit), None),
        (table(change=lambda t: t + 19), None),
        (table(change=lambda t: ""), None),
        (table(modes=("idle", "boost")), None),
        (table(change=lambda t: t if t == 30 else t * 1000), "nearly all far outside"),
        (table(modes=("Leerlauf", "Betrieb")), "'mode' has none of the categories"),
    ],
    ids=["few rows", "overlap", "missing", "a new category", "nearly all", "other categories"],
)
def test_what_counts_as_outside(slimelm, fit, put, text, cause):
    fit(table())
    done = slimelm("predict", "model", put(text, "new"), status=1 if cause else 0)
    assert not cause or cause in done.stderr


def test_each_file_is_judged_alone(slimelm, fit, put):
    fit(table())
    put(table(change=fahrenheit), "new")
    assert "new: 'temp'" in slimelm("predict", "model", "data", "new", status=1).stderr


@pytest.mark.parametrize(
    ("options", "column", "answer"),
    [(("--task", "anomaly"), "prediction", "anomaly"), (("--guard",), "unfamiliar", 1)],
)
def test_a_model_that_notices_takes_the_file(slimelm, put, options, column, answer):
    slimelm("train", put(table(300)), "-o", "model", "--effort", "low", *options)
    found = slimelm.json("predict", "model", put(table(change=fahrenheit), "new"))
    assert found["columns"][column] == [answer] * 60


def test_a_channel_outside_training_is_refused(slimelm, put):
    gauss = random.Random(0).gauss
    for name, size, gain in ("calm", 20, 1), ("rough", 60, 1), ("new", 20, 0.001):
        put("accel\n" + "".join(f"{gauss(1000, size) * gain:.4f}\n" for _ in range(400)), name)
    options = ("--label-from", "file", "--window", 16, "--effort", "low")
    slimelm("train", "calm", "rough", "-o", "model", *options)
    assert "new: 'accel' runs from" in slimelm("predict", "model", "new", status=1).stderr
    slimelm("predict", "model", "new", "--outside")
