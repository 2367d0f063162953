"""Seeded tables for the tests of the command."""

import io

import numpy as np
import pandas as pd

QUICK = ("--method", "relm", "--nodes", "12")


def classes(rows=240, labels=("a", "b", "c"), seed=0):
    """Overlapping classes, told apart by x1 and a little by x2. `noise` tells nothing."""
    random = np.random.default_rng(seed)
    y = random.integers(len(labels), size=rows)
    x = random.normal(size=(rows, 3)) + np.outer(y, [1.8, 0.5, 0])
    frame = pd.DataFrame(x.round(4), columns=["x1", "x2", "noise"])
    return frame.assign(y=np.array(labels)[y])


def numbers(rows=240, seed=0):
    """Two targets, u and v, in very different units."""
    random = np.random.default_rng(seed)
    x1, x2, e1, e2 = random.normal(size=(4, rows))
    u, v = np.sin(x1) + 0.3 * x2 + 0.2 * e1, 5000 + 100 * x2 + 30 * e2
    return pd.DataFrame({"x1": x1, "x2": x2, "u": u, "v": v}).round(4)


def save(slimelm, frame, name="data.csv"):
    frame.to_csv(slimelm.folder / name, index=False)
    return name


def train(slimelm, frame, *options):
    """Leaves data.csv and model.json in the test's folder."""
    return slimelm.json("train", save(slimelm, frame), "-o", "model.json", *QUICK, *options)


def predictions(slimelm, data, *options):
    text = slimelm("predict", "model.json", data, *options).stdout
    return pd.read_csv(io.StringIO(text))
