"""scikit-learn's own checks, and its tools."""

import multiprocessing
import pickle
import warnings

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone, is_outlier_detector
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks
from slimelm import SlimELMClassifier, SlimELMOutlierDetector, SlimELMRegressor, SlimELMTransformer

SPLITS = {
    f"check_sample_weight_equivalence_on_{kind}_data": "repeated rows change the validation split"
    for kind in ("dense", "sparse")
}


@pytest.mark.parametrize(
    ("estimator", "expected_failures"),
    [
        (SlimELMClassifier(), SPLITS),
        (SlimELMRegressor(), SPLITS),
        (SlimELMTransformer(), SPLITS),
        (SlimELMOutlierDetector(), {}),
        (SlimELMOutlierDetector(updatable=True), {}),
        (SlimELMClassifier("sbelm", nodes=30), {}),
        (SlimELMClassifier("reos-elm", nodes=30), {}),
        (SlimELMRegressor("reos-elm", nodes=30), {}),
    ],
    ids=lambda value: "" if isinstance(value, dict) else repr(value),
)
def test_check_estimator(estimator, expected_failures):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        results = estimator_checks.check_estimator(
            estimator, expected_failed_checks=expected_failures, on_fail=None
        )
        estimator_checks.check_dataframe_column_names_consistency("slimelm", estimator)
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}
    assert sum(r["status"] == "passed" for r in results) > (
        40 if is_outlier_detector(estimator) else 45
    )


def test_the_detector_flags_a_training_row_on_any_seed_and_keeps_its_rate():
    x, _, centres = make_blobs(300, random_state=0, return_centers=True)
    new = make_blobs(2000, centers=centres, random_state=1)[0]
    models = [SlimELMOutlierDetector(random_state=seed).fit(x) for seed in range(40)]
    assert all(-1 in model.predict(x) for model in models)
    assert 0.007 < np.mean([model.predict(new) < 0 for model in models]) < 0.014


def test_grid_search_in_two_processes_matches_one(arrays):
    x, y, _ = arrays
    pipeline = make_pipeline(StandardScaler(), SlimELMClassifier("relm", nodes=30))
    grid = {"slimelmclassifier__alpha": [1e5, 0.01]}
    one, two = (GridSearchCV(pipeline, grid, cv=3, n_jobs=n).fit(x, y) for n in (1, 2))
    assert_array_equal(one.cv_results_["mean_test_score"], two.cv_results_["mean_test_score"])
    assert two.best_params_ == {"slimelmclassifier__alpha": 0.01}


def test_the_transformer_gives_the_nodes_that_the_model_weighs(arrays):
    x, y, value = arrays
    nodes = SlimELMTransformer("cp-elm", nodes=40, keep=7).set_output(transform="pandas")
    h = nodes.fit_transform(x, value)
    assert list(h.columns) == [f"slimelmtransformer{k}" for k in range(7)]
    design = np.c_[h, np.ones(len(x))]
    expected = SlimELMRegressor("cp-elm", nodes=40, keep=7).fit(x, value).predict(x)
    np.testing.assert_allclose(
        design @ np.linalg.lstsq(design, value, None)[0], expected, atol=1e-8
    )
    pipeline = make_pipeline(SlimELMTransformer("sbelm"), LogisticRegression(C=100, max_iter=500))
    assert pipeline.fit(x, y).score(x, y) > 0.85
    assert pipeline[0].summary_["task"] == "classification"
    assert SlimELMTransformer("elm", task="regression").fit(x, y).summary_["task"] == "regression"


def test_pickle_and_clone(frame):
    x, y = frame
    model = SlimELMClassifier("relm", nodes=20).fit(x, y)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(x), model.predict_proba(x))
    assert_array_equal(clone(model).fit(x, y).predict_proba(x), model.predict_proba(x))
    assert not hasattr(clone(model), "summary_")


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_loads_predicts_and_fits(tmp_path):
    x = np.random.default_rng(0).normal(size=(6000, 5))
    y = x[:, 0] * x[:, 1]
    model = SlimELMRegressor("relm", nodes=60, n_jobs=2).fit(x, y)
    model.save(tmp_path / "model.json")
    expected = model.predict(x)

    def child():
        for other in (model, model.load(tmp_path / "model.json"), clone(model).fit(x, y)):
            assert_array_equal(other.predict(x), expected)

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(20)
    assert process.exitcode == 0
