"""A row's answer has the same bits wherever it stands, among any number of rows."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from slimelm import SlimELMClassifier, SlimELMOutlierDetector, SlimELMRegressor


def assert_same_in_any_batch(answer, x):
    together = answer(x)
    for size in 1, 3, 7, 17, 70:
        parts = [answer(x[first : first + size]) for first in range(0, len(x), size)]
        assert_array_equal(np.concatenate(parts), together)


@pytest.mark.parametrize(
    "parameters",
    [
        {"effort": "low"},
        {"method": "sbelm", "nodes": 30},
        {"method": "relm", "nodes": 45, "activation": "tanh", "direct": True},
        {"method": "relm", "nodes": 45, "activation": "gaussian"},
    ],
    ids=str,
)
def test_probabilities_values_and_intervals(parameters, arrays):
    x, y, value = arrays
    assert_same_in_any_batch(SlimELMClassifier(**parameters).fit(x, y).predict_proba, x[:100])
    model = SlimELMRegressor(**parameters).fit(x, value)
    assert_same_in_any_batch(model.predict, x[:100])
    assert_same_in_any_batch(lambda rows: np.column_stack(model.predict_interval(rows)), x[:100])


def test_anomaly_scores(arrays):
    assert_same_in_any_batch(SlimELMOutlierDetector().fit(arrays[0]).score_samples, arrays[0])
