"""The size of a model of windows follows its task."""

import numpy as np
import pytest
from slimelm import SlimELMClassifier


@pytest.mark.filterwarnings("ignore:.*gives the target away")
def test_two_gestures_that_one_feature_separates_take_few():
    random = np.random.default_rng(0)
    y = np.arange(20) % 2
    x = random.normal(0, 0.1, (20, 3, 1)) + random.normal(0, 0.1, (20, 3, 40))
    x[:, 0] += y[:, None]
    assert SlimELMClassifier().fit(x, y).summary_["features"] <= 4


def test_many_subtle_classes_take_many():
    random = np.random.default_rng(0)
    shapes = random.normal(size=(14, 4, 24))

    def draw(count):
        y = np.arange(count) % len(shapes)
        return shapes[y] + random.normal(0, 2.2, (count, 4, 24)), y

    train, test = draw(210), draw(1400)
    model, small = (SlimELMClassifier(keep=keep, n_jobs=1).fit(*train) for keep in (None, 48))
    assert model.summary_["features"] > 64
    assert model.score(*test) > small.score(*test) + 0.02
