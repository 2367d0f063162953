"""A detector's rate of false alarms holds for new recordings, though none is named."""

import numpy as np
import pandas as pd
import pytest
from machines import ANOMALY, machine
from scipy.signal import lfilter
from small_tables import save


def runs(random, rows):
    return random.normal(size=(rows // 100, 5)).repeat(100, 0) + random.normal(0, 0.2, (rows, 5))


def drift(random, rows):
    return lfilter([0.14], [1, -0.99], random.normal(size=(rows, 5)), axis=0)


@pytest.mark.parametrize("make", [runs, drift])
def test_new_recordings_raise_few_alarms_and_a_fault_many(slimelm, make):
    random = np.random.default_rng(0)

    def alarms(values):
        new = save(slimelm, pd.DataFrame(values, columns=list("abcde")), "new.csv")
        return slimelm.json("eval", "model.json", new)["false_alarms"]

    data = save(slimelm, pd.DataFrame(make(random, 2000), columns=list("abcde")))
    assert "held out" in slimelm("train", data, "-o", "model.json", *ANOMALY).stderr
    assert alarms(make(random, 8000)) < 0.15
    assert alarms(make(random, 500) + 10) > 0.9


def test_rows_that_are_only_sorted_by_speed_are_independent(slimelm):
    frame = machine().sort_values("speed", key=lambda speed: speed > 2000, kind="stable")
    assert slimelm("train", save(slimelm, frame), "-o", "model.json", *ANOMALY).stderr == ""
