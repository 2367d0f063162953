"""Each plot draws the right numbers."""

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import confusion_matrix
from slimelm import SlimELMClassifier, SlimELMRegressor, SlimELMWarning, plots

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def render_and_close():
    yield
    for number in pyplot.get_fignums():
        pyplot.figure(number).canvas.draw()
    pyplot.close("all")


def texts(items):
    return [item.get_text() for item in items]


def test_confusion_follows_classes_and_shows_unseen_labels(arrays):
    x, codes, _ = arrays
    y = np.array(["9", "10", "2"])[codes]
    model = SlimELMClassifier("elm").fit(x, y)
    y[:5] = "zz"
    with pytest.warns(SlimELMWarning, match="5 rows"):
        ax = plots.confusion_matrix(model, x, y)
    counts = np.array(texts(ax.texts), int).reshape(4, 3)
    assert_array_equal(counts, confusion_matrix(y, model.predict(x))[:, :3])
    assert texts(ax.get_yticklabels()) == ["10", "2", "9", "(unseen)"]


def test_calibration_bins(arrays):
    x, y, _ = arrays
    model = SlimELMClassifier("elm").fit(x, y)
    p, right = model.predict_proba(x).max(1), model.predict(x) == y
    expected = pd.DataFrame({"p": p, "right": right}).groupby(np.minimum(p * 10 // 1, 9)).mean()
    assert_allclose(plots.calibration(model, x, y).lines[1].get_xydata(), expected)


def test_residuals_of_a_chosen_target(arrays):
    x, _, value = arrays
    y = np.c_[value, x[:, 2] ** 2]
    model = SlimELMRegressor("elm").fit(x, y)
    _, ax = pyplot.subplots()
    assert plots.residuals(model, x, y, target=1, ax=ax) is ax
    predicted = model.predict(x)[:, 1]
    assert_allclose(ax.collections[0].get_offsets(), np.c_[predicted, y[:, 1] - predicted])
    with pytest.raises(ValueError, match="from 0 to 1"):
        plots.residuals(model, x, y, target=2)
    with pytest.raises(TypeError, match="needs a SlimELMClassifier"):
        plots.calibration(model, x, y)


def test_importance_and_sizes(arrays):
    x, _, y = arrays
    model = SlimELMRegressor().fit(pd.DataFrame(x, columns=["a", r"$\cost$", "c", "d"]), y)
    ax = plots.importance(model, most=2)
    assert_allclose([bar.get_width() for bar in ax.patches], model.feature_importances_[[1, 0]])
    assert texts(ax.get_yticklabels()) == [r"\$\cost\$", "a"]
    sizes = sorted([size["numbers"], size["relative_rmse"]] for size in model.summary_["sizes"])
    assert_allclose(plots.accuracy_by_size(model).lines[0].get_xydata(), sizes)
    with pytest.raises(ValueError, match="compared no sizes"):
        plots.accuracy_by_size(SlimELMRegressor("elm").fit(x, y))


def test_a_multilabel_model_has_sizes_but_no_confusion_matrix(arrays):
    x = arrays[0]
    model = SlimELMClassifier(effort="low").fit(x, x[:, :2] > x[:, 2:])
    sizes = sorted([size["numbers"], size["log_loss"]] for size in model.summary_["sizes"])
    assert_allclose(plots.accuracy_by_size(model).lines[0].get_xydata(), sizes)
    with pytest.raises(ValueError, match="one label a row"):
        plots.confusion_matrix(model, x, x[:, :2] > x[:, 2:])
