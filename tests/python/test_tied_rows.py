"""Frames lose their ids and clocks, as files do."""

import numpy as np
import pandas as pd
import pytest
from slimelm import SlimELMClassifier


@pytest.fixture
def readings():
    y = np.repeat([0, 1], 100)
    x = np.random.default_rng(0).normal(size=(200, 2)) + y[:, None]
    return pd.DataFrame(x, columns=["temp", "vib"]), y


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("SampleId", np.arange(401, 601)),
        ("timestamp", np.arange(200) * 0.016),
        ("taken", pd.date_range("2024-01-01", periods=200, freq="min")),
    ],
)
def test_a_frame_loses_an_id_or_a_clock(readings, name, values):
    x, y = readings
    x = x.assign(**{name: values})
    with pytest.warns(UserWarning, match=f"left out '{name}'"):
        model = SlimELMClassifier("relm", nodes=10).fit(x, y)
    assert model.summary_["inputs"] == ["temp", "vib"]
    assert (model.predict(x) == model.predict(x.assign(**{name: values[::-1]}))).all()
    with pytest.warns(UserWarning, match="gives the target away"):
        assert name in model.set_params(use=[name]).fit(x, y).summary_["inputs"]
