"""The model file means what docs/model-format.md says, and a damaged one is refused."""

import copy
import itertools
import json

import numpy as np
import pytest
from scipy.special import expit, softmax
from small_tables import classes, predictions, train


def read(slimelm):
    return json.loads((slimelm.folder / "model.json").read_text())


def couple(r, k):
    q = np.zeros((k + 1, k + 1))
    q[k, :k] = q[:k, k] = 1
    for (i, j), p in zip(
        itertools.combinations(range(k), 2), np.clip(r, 1e-7, 1 - 1e-7), strict=True
    ):
        q[i, i] += (1 - p) ** 2
        q[j, j] += p**2
        q[i, j] = q[j, i] = -p * (1 - p)
    return np.linalg.solve(q, np.eye(k + 1)[k])[:k]


@pytest.mark.parametrize("method", ["relm", "sbelm"])
@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "relu", "gaussian"])
def test_predictions_follow_from_the_file(slimelm, method, activation):
    frame = classes(labels=list("abcd"))
    train(slimelm, frame, "--method", method, "--activation", activation)
    model = read(slimelm)
    x = np.array(
        [(frame[i["name"]] - i["offset"]) * i["scale"] for i in model["encoder"]["inputs"]]
    ).T
    b = np.array(model["nodes"]["bias"])
    w = np.reshape(model["nodes"]["weights"], (len(b), -1))
    if activation == "gaussian":
        h = np.exp(-b * ((x[:, None] - w) ** 2).sum(2))
    else:
        h = {"sigmoid": expit, "tanh": np.tanh, "relu": lambda z: z.clip(0)}[activation](
            x @ w.T + b
        )
    scores = h @ np.reshape(model["head"]["weights"], (-1, len(b))).T + model["head"]["bias"]
    if method == "sbelm":
        expected = [couple(r, 4) for r in expit(scores)]
    else:
        expected = softmax(np.c_[np.zeros(len(x)), scores], axis=1)
    np.testing.assert_allclose(
        predictions(slimelm, "data.csv", "--proba").iloc[:, 1:], expected, atol=1e-9
    )
    count = w.size + b.size + np.count_nonzero(model["head"]["weights"] + model["head"]["bias"])
    assert slimelm.json("inspect", "model.json")["numbers"] == count


DAMAGE = {
    "version": (["version"], 4, "version 4"),
    "format": (["format"], "other", "not a slimelm-model"),
    "short": (["nodes", "weights"], [1.0], "'weights'"),
    "kind": (["nodes", "kinds", 0], "wavelet", "'kinds'"),
    "link": (["nodes", "kinds", 0], "input", "out of range"),
    "huge": (["head", "bias", 0], 1e300, "out of range"),
    "text": (["head", "bias", 0], "1", "'bias'"),
    "head": (["head", "kind"], "linear", "'head'"),
    "place": (["encoder", "inputs", 0, "column"], 99, "'column'"),
    "twice": (["encoder", "classes", 1], "a", "'classes'"),
    "base64": (["head", "bias"], "!" * 24, "'bias'"),
    "method": (["training", "method"], "*/", "'method'"),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_damage_is_named(slimelm, name):
    train(slimelm, classes(40))
    (*path, last), value, message = DAMAGE[name]
    part = model = copy.deepcopy(read(slimelm))
    for key in path:
        part = part[key]
    part[last] = value
    (slimelm.folder / "model.json").write_text(json.dumps(model))
    error = slimelm("predict", "model.json", "data.csv", status=1).stderr
    assert message in error and "model.json" in error


def test_a_file_saved_by_an_editor_still_loads(slimelm):
    train(slimelm, classes(40))
    expected = predictions(slimelm, "data.csv", "--proba")
    text = json.dumps(read(slimelm), indent=1, sort_keys=True).replace("\n", "\r\n")
    (slimelm.folder / "model.json").write_text(text, encoding="utf-8-sig")
    assert predictions(slimelm, "data.csv", "--proba").equals(expected)
