"""The outlier detector, the guard, multilabel targets, and adapting a model of auto."""

import io

import numpy as np
import pandas as pd
import pytest
import slimelm as package
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics import f1_score, get_scorer, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from slimelm import SlimELMClassifier, SlimELMOutlierDetector, SlimELMRegressor, load


@pytest.fixture
def machine():
    """Normal rows; and new rows with their truth, of which the last 50 have a high `vib`."""
    values = np.random.default_rng(0).normal(size=(2000, 3)) * [3, 90, 0.1] + [40, 1500, 2]
    values[-50:, 2] += 0.8
    x = pd.DataFrame(values, columns=["temp", "rpm", "vib"])
    return x[:1000], x[1000:], np.r_[np.ones(950, int), -np.ones(50, int)]


def test_the_detector_flags_what_is_strange_and_says_why(machine):
    normal, new, truth = machine
    model = SlimELMOutlierDetector(false_alarms=0.05).fit(normal)
    answers = model.predict(new)
    assert 0.02 < np.mean(answers[:950] == -1) < 0.09
    assert (answers[950:] == -1).all()
    assert_array_equal(model.explain(new[950:]).argmax(axis=1), 2)
    scores = model.evaluate(new, truth)
    assert scores["auc"] == pytest.approx(roc_auc_score(truth, model.score_samples(new)))
    assert scores["false_alarms"] == pytest.approx(np.mean(answers[:950] == -1))
    assert "<svg" in model.report(new) and "<svg" in model.report(new, truth)
    with pytest.raises(ValueError, match="-1 for an anomaly"):
        model.evaluate(new, (truth < 0).astype(int))


def test_the_commands_detector_loads(slimelm, tmp_path, machine):
    _, new, truth = machine
    data = new.assign(state=np.where(truth > 0, "ok", "worn"))
    data.to_csv(tmp_path / "data.csv", index=False)
    options = "--task", "anomaly", "--target", "state", "--normal", "ok"
    slimelm("train", "data.csv", "-o", "m.json", *options)
    printed = pd.read_csv(io.StringIO(slimelm("predict", "m.json", "data.csv").stdout))
    model = load(tmp_path / "m.json")
    assert_allclose(-model.score_samples(data), printed["score"], rtol=1e-5)
    assert_array_equal(model.predict(new.to_numpy()) < 0, printed["prediction"] == "anomaly")
    assert model.evaluate(data, None) == model.evaluate(data, truth)


def test_a_detector_learns_its_own_machine(machine):
    normal, new, _ = machine
    moved = new[:950] + np.array([15, 0, 0])
    assert not hasattr(SlimELMOutlierDetector(), "partial_fit")
    model = SlimELMOutlierDetector(updatable=True).fit(normal)
    assert np.mean(model.predict(moved) < 0) > 0.5
    assert np.mean(model.partial_fit(moved[:500]).predict(moved[500:]) < 0) < 0.1


def test_a_scaled_detector_exports_whole(machine, tmp_path):
    normal, new, truth = machine
    pipeline = make_pipeline(StandardScaler(), SlimELMOutlierDetector()).fit(normal)
    folded = package._pipeline.as_one_estimator(pipeline)
    assert_allclose(folded.score_samples(new), pipeline.score_samples(new), atol=1e-8)
    assert package.export(pipeline, tmp_path / "m.h", check=new, y=truth)["labels_changed"] == 0


def test_a_guard_leaves_the_answers_and_flags_strange_rows(machine, tmp_path):
    normal, new, truth = machine
    y = 30 * normal["temp"] + normal["rpm"] > 2700
    plain = SlimELMClassifier("relm", nodes=9).fit(normal, y)
    assert not hasattr(plain, "unfamiliar")
    model = SlimELMClassifier("relm", nodes=9, guard=True).fit(normal, y)
    assert_array_equal(model.predict_proba(new), plain.predict_proba(new))
    assert np.mean(model.unfamiliar(new) == (truth < 0)) > 0.97
    assert model.unfamiliar(new[950:]).all()
    model.save(tmp_path / "m.json")
    assert_array_equal(load(tmp_path / "m.json").unfamiliar(new), model.unfamiliar(new))


def test_auto_adapts_as_the_command_does(slimelm, tmp_path, arrays):
    x, _, y = arrays
    model = SlimELMRegressor(updatable=True, effort="low", factory_rows=5).fit(x[:200], y[:200])
    model.save(tmp_path / "m.json")
    assert model.score(x[250:], y[250:] + 3) < 0
    assert model.partial_fit(x[200:250], y[200:250] + 3).score(x[250:], y[250:] + 3) > 0.8
    np.savetxt(tmp_path / "new.csv", np.c_[x, y + 3][200:250], delimiter=",")
    slimelm("update", "m.json", "new.csv")
    assert_allclose(load(tmp_path / "m.json").predict(x), model.predict(x))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, pd.DataFrame])
def test_several_columns_of_yes_and_no_are_multilabel(form, arrays, tmp_path):
    x = arrays[0]
    y = np.c_[x[:, 0] > 0, x[:, 1] > 1, x[:, 0] + x[:, 2] > 0.5]
    model = SlimELMClassifier(effort="low").fit(x, form(y))
    answers = model.predict(x)
    assert_array_equal(answers, model.predict_proba(x) > 0.5, strict=True)
    assert model.score(x, y) > 0.9
    assert model.evaluate(x, y)["f1"] == pytest.approx(f1_score(y, answers, average="micro"))
    model.save(tmp_path / "m.json")
    assert_array_equal(load(tmp_path / "m.json").predict(x), answers)
    with pytest.raises(ValueError, match="0 and 1"):
        model.fit(x, y * 2)


def test_scorers_take_two_labels_as_two(arrays):
    x = arrays[0]
    y = (x[:, :2] > 0).astype(int)
    assert get_scorer("roc_auc")(SlimELMClassifier(effort="low").fit(x, y), x, y) > 0.95


def test_a_multilabel_model_takes_more_rows():
    x = np.random.default_rng(0).normal(size=(300, 2))
    model = SlimELMClassifier(updatable=True, effort="low").partial_fit(x[:100], x[:100] > 0)
    before = np.mean(model.predict(x) == (x > 0.6))
    model.partial_fit(x[100:], x[100:] > 0.6)
    assert model.summary_["rows"] == 300 and np.mean(model.predict(x) == (x > 0.6)) > before


def test_a_detector_states_the_scores_of_its_eval_set():
    x = np.random.default_rng(0).normal(size=(200, 2))
    held, y = np.r_[x[150:], x[:10] + 9], np.repeat([1, -1], [50, 10])
    stated = SlimELMOutlierDetector().fit(x[:150], eval_set=(held, y)).summary_["validation"]
    assert stated["recall"] == stated["auc"] == 1 and stated["false_alarms"] < 0.2
