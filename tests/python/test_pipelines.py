"""Exporting a pipeline: the firmware takes raw inputs."""

import subprocess

import numpy as np
import pandas as pd
import pytest
import slimelm
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MaxAbsScaler,
    MinMaxScaler,
    RobustScaler,
    StandardScaler,
)
from slimelm import SlimELMClassifier, SlimELMRegressor
from slimelm._pipeline import as_one_estimator


def regressor(**parameters):
    return SlimELMRegressor("relm", nodes=20, **parameters)


@pytest.fixture
def raw(arrays):
    """Inputs far from mean 0 and variance 1, the two that matter being last."""
    x, _, y = arrays
    values = x[:, ::-1] * [1, 0.01, 90, 3] + [-7, 0.2, 1500, 40]
    return pd.DataFrame(values.round(6), columns=["hum", "vib", "rpm", "temp"]), y


STEPS = {
    "standard": lambda: [StandardScaler()],
    "uncentred": lambda: [StandardScaler(with_mean=False), RobustScaler(with_scaling=False)],
    "unscaled": lambda: [StandardScaler(with_std=False), "passthrough", MaxAbsScaler()],
    "selected": lambda: [MinMaxScaler((-3, 5)), SelectKBest(f_regression, k=2), RobustScaler()],
    "by column": lambda: [
        make_column_transformer(
            (make_pipeline(MinMaxScaler(), StandardScaler()), [3, 2]),
            ("drop", [0]),
            remainder="passthrough",
        ).set_params(transformer_weights={"pipeline": 2})
    ],
    "frames": lambda: [StandardScaler().set_output(transform="pandas")],
}


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("steps", STEPS)
def test_folded_steps_change_no_answer(steps, named, raw):
    x, y = raw[0] if named else raw[0].to_numpy(), raw[1]
    pipeline = make_pipeline(*STEPS[steps](), regressor(scale="none", updatable=True)).fit(x, y)
    folded = as_one_estimator(pipeline)
    gaps = x.mask(np.eye(300, 4, dtype=bool)) if named and steps != "selected" else x
    assert_allclose(folded.predict(gaps), pipeline.predict(gaps), atol=1e-8)
    assert not folded.outside(x).any()


@pytest.mark.parametrize(("precision", "tolerance"), [("float", 1e-3), ("int16", 0.02)])
def test_firmware_gives_the_pipelines_answers_from_raw_inputs(precision, tolerance, raw, tmp_path):
    x, y = raw
    x["temp"] = np.exp(x["temp"] / 2 - 20)  # a heavy tail
    steps = SelectKBest(f_regression, k=2), StandardScaler(), SlimELMRegressor(effort="low")
    pipeline = make_pipeline(*steps).fit(x, y)
    summary = slimelm.export(pipeline, tmp_path / "m.h", precision=precision, check=x, y=y)
    assert summary["rmse"] == pytest.approx(np.sqrt(np.mean((pipeline.predict(x) - y) ** 2)))
    rows = "".join(
        f"in[M_IN_RPM] = {row.rpm}; in[M_IN_TEMP] = {row.temp}; m_predict(in, out);"
        'printf("%f ", out[0]);'
        for row in x[:5].itertuples()
    )
    (tmp_path / "main.c").write_text(
        '#include "m.h"\n#include <stdio.h>\n'
        f"int main(void) {{ float in[M_INPUTS], out[1]; {rows} }}"
    )
    subprocess.run(["cc", "main.c", "-o", "main", "-lm"], cwd=tmp_path, check=True)
    answers = np.array(subprocess.check_output(tmp_path / "main").split(), float)
    assert_allclose(answers, pipeline.predict(x[:5]), atol=tolerance)


def test_what_auto_learns_of_each_input_is_folded_too(raw):
    x, y = raw
    x["rpm"] = x["rpm"].mask(y > 1)  # a gap tells of the target
    x["temp"] = np.exp(x["temp"] / 2 - 20)
    pipeline = make_pipeline(RobustScaler(), SlimELMRegressor()).fit(x, y + (x["hum"] > -6.9995))
    assert_allclose(as_one_estimator(pipeline).predict(x), pipeline.predict(x), atol=1e-8)


def test_a_guard_a_learner_and_intervals_need_no_other_units(raw):
    x, y = raw
    last = SlimELMRegressor(effort="low", guard=True, updatable=True)
    pipeline = make_pipeline(StandardScaler(), last).fit(x[:200], y[:200])
    folded, moved = as_one_estimator(pipeline), x * 1.05
    scaled = pipeline[0].transform(moved)
    assert_allclose(folded.predict_interval(moved), last.predict_interval(scaled), atol=1e-8)
    assert_allclose(folded.explain(moved), last.explain(scaled), atol=1e-8)
    learnt = folded.partial_fit(moved, y).predict(moved)
    assert_allclose(learnt, last.partial_fit(scaled, y).predict(scaled), atol=1e-6)


def test_a_model_that_keeps_an_interface_is_not_rescaled(raw, tmp_path):
    x, y = raw[0].to_numpy(), raw[1]
    make_pipeline(StandardScaler(), regressor()).fit(x, y)[-1].save(tmp_path / "old.json")
    pipeline = make_pipeline(StandardScaler(), regressor(like=tmp_path / "old.json")).fit(x, y)
    with pytest.raises(ValueError, match="trained with like"):
        slimelm.export(pipeline, tmp_path / "m.h")


@pytest.mark.parametrize(
    ("first", "message"),
    [
        (("a", 9, 1, 0), "needs a name, a column"),
        (("a", 0, 0, 0), "positive factor"),
        (("a", 0, 1, np.nan), "positive factor"),
        (("a", 1, 1, 0), "more than once"),
        (("b", 0, 1, 0), "'b' more than once"),
    ],
)
def test_the_library_refuses_sources_that_do_not_fit(first, message):
    x = np.random.default_rng(0).normal(size=(40, 2))
    model = regressor().fit(x, x.sum(axis=1))._model
    with pytest.raises(ValueError, match=message):
        model.remap(3, [first, ("b", 1, 2, 0), ("y", 2, 1, 0)], named=True)


def test_a_search_over_a_pipeline_with_categories(frame, tmp_path):
    x, y = frame
    columns = make_column_transformer((StandardScaler(), ["temp"]), remainder="passthrough")
    pipeline = make_pipeline(columns.set_output(transform="pandas"), SlimELMClassifier("relm"))
    search = GridSearchCV(pipeline, {"slimelmclassifier__nodes": [2, 30]}, cv=2).fit(x, y)
    summary = slimelm.export(search, tmp_path / "m.h", check=x, y=y)
    assert summary["exported_accuracy"] == pytest.approx(search.score(x, y))
    assert "M_IN_MODE" in (tmp_path / "m.h").read_text()


class Shifted(StandardScaler):
    def transform(self, X):
        return super().transform(X) ** 3


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([StandardScaler(), PCA(2), regressor()], r"step 'pca' \(PCA\)"),
        ([SimpleImputer(), regressor()], "simpleimputer"),
        ([Shifted(), regressor()], "shifted"),
        ([FunctionTransformer(np.abs), regressor()], "functiontransformer"),
        ([MinMaxScaler(clip=True), regressor()], "clip=True"),
        ([make_column_transformer((PCA(1), [0, 1])), regressor()], "'pca'"),
        (
            [make_column_transformer((MinMaxScaler(), [1]), ("passthrough", [1])), regressor()],
            "'vib' more than once",
        ),
        ([StandardScaler(), Ridge()], "'ridge'.*last step"),
    ],
)
def test_other_steps_are_refused_by_name(steps, message, raw, tmp_path):
    with pytest.raises(ValueError, match=message):
        slimelm.export(make_pipeline(*steps).fit(*raw), tmp_path / "m.h")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("scaler", [StandardScaler, MinMaxScaler, MaxAbsScaler, RobustScaler])
def test_exporting_the_last_step_alone_is_refused(scaler, raw, tmp_path):
    x, y = raw[0].to_numpy(), raw[1]
    pipeline = make_pipeline(scaler(), regressor()).fit(x, y)
    with pytest.raises(ValueError, match=r"its pipeline.*slimelm\.export"):
        pipeline[-1].export(tmp_path / "m.h")
    with pytest.raises(ValueError, match=r"outside its training range.*slimelm\.export"):
        pipeline[-1].export(tmp_path / "m.h", check=x)
    assert not list(tmp_path.iterdir())
    pipeline[-1].export(tmp_path / "scaled.h", check=pipeline[0].transform(x))
    slimelm.export(pipeline, tmp_path / "raw.h")


def test_inputs_that_were_standardised_by_hand_are_refused_but_shares_are_not(raw, tmp_path):
    x, y = raw
    with pytest.raises(ValueError, match="learnt from scaled inputs"):
        regressor().fit(StandardScaler().fit_transform(x), y).export(tmp_path / "m.h")
    regressor().fit(MinMaxScaler().fit_transform(x), y).export(tmp_path / "shares.h")
    slimelm.export(make_pipeline(regressor()).fit(x, y), tmp_path / "alone.h")
    assert {path.name for path in tmp_path.iterdir()} == {"shares.h", "alone.h"}
