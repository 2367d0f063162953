"""An overload reading or an error code is named, and does not reach the model."""

import numpy as np
import pandas as pd
import pytest
from small_tables import QUICK, save


def readings(rows=400):
    random = np.random.default_rng(0)
    temp, load = random.uniform(18, 26, rows).round(2), random.random(rows).round(3)
    y = np.sin(temp) + load + random.normal(0, 0.1, rows)
    return pd.DataFrame({"temp": temp, "load": load, "y": y.round(4)}).astype(object)


def run(slimelm, frame, *options):
    notes = slimelm("train", save(slimelm, frame), "-o", "model.json", *QUICK, *options).stderr
    return (slimelm.folder / "model.json").read_text(), notes


@pytest.mark.parametrize("column", ["temp", "y"])
@pytest.mark.parametrize("value", ["9.9E+37", "-127", "-999", "4294967295", "851.5"])
def test_the_model_is_that_of_the_other_rows(slimelm, column, value):
    frame = readings()
    frame.loc[5, column] = value
    model, notes = run(slimelm, frame)
    assert f"data.csv, line 7, column '{column}': {value} is far outside" in notes
    assert (model, "") == run(slimelm, frame.drop(index=5))


def test_many_error_codes_on_both_sides(slimelm):
    frame = readings()
    frame.loc[::8, "temp"], frame.loc[3, "temp"] = -999, 65535
    model, notes = run(slimelm, frame)
    assert "line 2, column 'temp': -999 and 50 more cells" in notes
    assert model == run(slimelm, frame[frame.temp.abs() < 100])[0]


def test_too_many_to_lose_are_kept_with_advice(slimelm):
    frame = readings()
    frame.loc[::3, "temp"] = -999
    assert "kept, though that can spoil the model" in run(slimelm, frame)[1]
    assert run(slimelm, frame, "--missing", "-999")[1] == ""


@pytest.mark.parametrize("column", ["temp", "y"])
def test_use_keeps_the_values(slimelm, column):
    frame = readings()
    frame.loc[5, column] = 851.5
    assert run(slimelm, frame, "--target", "y", "--use", column)[1] == ""
    assert slimelm.json("inspect", "model.json")["rows"] == 400


def test_a_spike_that_marks_a_class_is_kept(slimelm):
    frame = readings().assign(y="ok")
    frame.loc[10:15, ["temp", "y"]] = [5000, "fault"]
    assert "kept, as that goes with the target" in run(slimelm, frame)[1]
    assert slimelm.json("inspect", "model.json")["rows"] == 400


def test_long_tails_are_not_wild(slimelm):
    random = np.random.default_rng(0)
    tails = [
        random.lognormal(0, 3, (400, 20)),
        random.standard_cauchy((400, 20)),
        random.exponential(100, (400, 20)) * (random.random((400, 20)) < 0.03),
    ]
    frame = pd.DataFrame(np.hstack(tails)).add_prefix("x").assign(y=readings().y)
    assert run(slimelm, frame)[1] == ""
