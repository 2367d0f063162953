"""Wild cells are judged as in one table, however the rows are cut into partitions or batches."""

import warnings

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import slimelm.dask
from numpy.testing import assert_allclose
from sklearn.base import clone
from slimelm import SlimELMClassifier, SlimELMRegressor

ROWS = 30_000


def readings():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"temp": random.uniform(18, 26, ROWS), "load": random.random(ROWS)})
    frame["y"] = np.sin(frame.temp) + frame.load + random.normal(0, 0.1, ROWS)
    return frame.sort_values("y", ignore_index=True)


def classes():
    return readings().assign(y=lambda f: np.where(f.index < ROWS // 2, "low", "high"))


def spoilt(frame, *cells):
    for rows, column, value in cells:
        frame.loc[rows, column] = value
    return frame


# Each gives a table that is sorted by its target, its error codes, and the rows that are lost.
CASES = {
    "a top-coded reading of one class": lambda: (
        spoilt(classes(), (slice(20_000, None, 40), "temp", 99)),
        {},
        0,
    ),
    "spikes of one class": lambda: (
        spoilt(classes(), (slice(29_000, None, 10), "load", 500 + np.arange(100.0))),
        {},
        0,
    ),
    "a code that marks a class": lambda: (
        spoilt(classes(), (slice(20_000, None, 40), "temp", -127)),
        {"temp": [-127]},
        0,
    ),
    "a code that fills a partition": lambda: (
        spoilt(readings(), (slice(3000, 5999), "temp", -999)),
        {"temp": [-999]},
        0,
    ),
    "a code that is alone in each partition": lambda: (
        spoilt(classes(), (slice(500, None, 3000), "temp", 850)),
        {"temp": [850]},
        0,
    ),
    "glitches among common codes": lambda: (
        spoilt(
            classes(),
            (slice(0, None, 3), "temp", -127),
            (10, "temp", 7e8),
            (20_002, "temp", 5432.1),
            (25_000, "load", -400.5),
        ),
        {"temp": [-127]},
        3,
    ),
    "many glitches": lambda: (
        spoilt(classes(), (slice(0, None, 20), "load", np.geomspace(1e4, 1e9, ROWS // 20))),
        {},
        ROWS // 20,
    ),
    "a code and a glitch in the target": lambda: (
        spoilt(readings(), (slice(7, None, 100), "y", -999), (12_000, "y", 5432.1)),
        {"y": [-999]},
        ROWS // 100 + 1,
    ),
}


def answers(model):
    return getattr(model, "predict_proba", model.predict)(readings()[["temp", "load"]][::100])


@pytest.mark.parametrize("case", CASES)
def test_partitions_give_the_model_of_one_table(case):
    frame, codes, lost = CASES[case]()
    kind = SlimELMRegressor if frame.y.dtype == float else SlimELMClassifier
    one = kind("relm", nodes=20, split="rows")
    parts = dd.from_pandas(frame, npartitions=10)
    with warnings.catch_warnings(), dask.config.set(scheduler="synchronous"):
        warnings.simplefilter("ignore", slimelm.SlimELMWarning)
        many = slimelm.dask.fit(clone(one), parts[["temp", "load"]], parts["y"])
        one.fit(frame[["temp", "load"]], frame.y)
    for model in one, many:
        assert (model.summary_["error_codes"], model.summary_["rows"]) == (codes, ROWS - lost)
    assert_allclose(answers(many), answers(one), atol=1e-6, rtol=0)
