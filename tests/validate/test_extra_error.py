"""Intervals hold where an input is missing, unknown or outside its training range."""

import numpy as np
import pandas as pd
import pytest
from small_tables import predictions, save


def table(seed, low=0, high=4):
    random = np.random.default_rng(seed)
    x, kind = random.uniform(low, high, 400), random.integers(2, size=400)
    y = x**2 + 10 * kind + random.normal(0, 0.1, 400)
    return pd.DataFrame({"x": x, "kind": np.array(["a", "b"])[kind], "y": y})


@pytest.mark.parametrize(
    "method", [("auto", "--effort", "low"), ("sbelm",), ("reos-elm",), ("kernel-elm",)]
)
def test_intervals_widen_enough_and_only_then(slimelm, method):
    slimelm("train", save(slimelm, table(0)), "-o", "model.json", "--method", *method)
    cases = {
        "good": table(1),
        "missing": table(1).assign(x=np.nan),
        "unknown": table(1).assign(kind="c"),
        "outside": table(1, 5, 8),
    }
    frame = pd.concat(cases)
    said = predictions(slimelm, save(slimelm, frame), "--interval", 0.9).set_index(frame.index)
    held = ((said.lower <= frame.y) & (frame.y <= said.upper)).groupby(level=0).mean()
    assert held.min() > 0.8, held
    assert (said.upper - said.lower)["good"].median() < 1
