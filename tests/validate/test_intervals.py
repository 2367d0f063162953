"""Intervals follow the row, keep their level in every part of the data, and stay positive."""

import json

import numpy as np
import pandas as pd
import pytest
from small_tables import predictions, save

RELM = ("--method", "relm", "--nodes", "30")


def skewed(rows, seed):
    random = np.random.default_rng(seed)
    x = random.random(rows)
    return pd.DataFrame({"x": x, "y": np.exp(4 * x + random.normal(0, 0.4, rows))})


def noisy_on_one_side(rows, seed, slope=1.0):
    """The noise grows with `load`, which the mean hardly depends on."""
    random = np.random.default_rng(seed)
    x, load = random.uniform(-1, 1, (2, rows))
    noise = random.normal(size=rows) * 0.2 * np.exp(slope * load)
    return pd.DataFrame({"x": x, "load": load, "y": 3 * x + 0.3 * load + noise})


def bounds(slimelm, training, test, *options):
    slimelm("train", save(slimelm, training), "-o", "model.json", *options)
    found = predictions(slimelm, save(slimelm, test, "test.csv"), "--interval", "0.9")
    return found.assign(
        inside=(found.lower <= test.y) & (test.y <= found.upper), width=found.upper - found.lower
    )


def test_width_follows_the_prediction_and_stays_positive(slimelm):
    found = bounds(slimelm, skewed(1500, 0), skewed(5000, 1), *RELM)
    fifths = found.groupby(pd.qcut(found.prediction, 5, labels=False))
    assert found.lower.min() > 0
    assert 0.87 < found.inside.mean() < 0.93
    assert fifths.inside.mean().min() > 0.84
    assert fifths.width.mean().iloc[-1] > 8 * fifths.width.mean().iloc[0]


def test_width_follows_an_input(slimelm):
    test = noisy_on_one_side(5000, 1)
    found = bounds(slimelm, noisy_on_one_side(2000, 0), test, *RELM)
    thirds = found.groupby(pd.qcut(test.load, 3, labels=False))
    assert thirds.inside.mean().between(0.85, 0.96).all()
    assert thirds.width.mean().iloc[-1] > 2.5 * thirds.width.mean().iloc[0]


def test_even_noise_nearly_always_gets_one_width(slimelm):
    test = noisy_on_one_side(50, 99, 0)
    widths = [bounds(slimelm, noisy_on_one_side(1000, s, 0), test, *RELM).width for s in range(10)]
    assert np.mean(widths) == pytest.approx(2 * 1.645 * 0.2, rel=0.04)
    assert sum(width.std() < 1e-6 for width in widths) >= 9


def test_bayesian_bounds_stay_positive(slimelm):
    found = bounds(slimelm, skewed(300, 0), skewed(300, 1), "--method", "belm")
    assert found.lower.min() > 0


def test_a_symmetric_target_may_go_below_zero(slimelm):
    frame = noisy_on_one_side(200, 0, 0)
    frame["y"] -= frame.y.min() - 0.01
    assert bounds(slimelm, frame, frame, *RELM).lower.min() < 0


@pytest.mark.parametrize(
    "damage",
    [{"knot_count": 4}, {"knot_count": 9}, {"knots": [5, 4, 3, 2, 1]}, {"spread": [-1] * 5}],
)
def test_damaged_intervals_are_refused(slimelm, damage):
    slimelm("train", save(slimelm, skewed(500, 0)), "-o", "model.json", *RELM)
    path = slimelm.folder / "model.json"
    model = json.loads(path.read_text())
    model["intervals"] |= damage
    path.write_text(json.dumps(model))
    assert "damaged" in slimelm("inspect", "model.json", status=1).stderr
