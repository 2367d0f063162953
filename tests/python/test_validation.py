"""Groups, time order, rows set aside for the score, and the decision rule."""

import io

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_array_equal
from sklearn.model_selection import GroupKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from slimelm import SlimELMClassifier, SlimELMRegressor, SlimELMWarning, load


@pytest.fixture
def recordings():
    """30 recordings of 10 near copies, whose labels cannot be learnt."""
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(30), 10)
    x = rng.normal(size=(30, 5))[groups] + 0.01 * rng.normal(size=(300, 5))
    return x, groups % 2, groups


def classifier(**parameters):
    return SlimELMClassifier("relm", nodes=60, **parameters)


@pytest.mark.parametrize("weights", [None, np.arange(300) % 2 + 1])
def test_groups_give_an_honest_score_and_are_not_a_column(weights, recordings, tmp_path):
    x, y, groups = recordings
    model = classifier().fit(x, y, weights, groups=[f"run {k}" for k in groups])
    assert model.summary_["validation"]["split"] == "groups"
    assert model.summary_["validation"]["accuracy"] < 0.8
    model.save(tmp_path / "model.json")
    assert load(tmp_path / "model.json").n_features_in_ == 5
    assert_array_equal(load(tmp_path / "model.json").predict(x), model.predict(x))


def test_recordings_are_held_out_unless_split_says_rows(recordings):
    with pytest.warns(SlimELMWarning, match="split='rows'") as caught:
        assert classifier().fit(*recordings[:2]).summary_["validation"]["accuracy"] < 0.8
    assert classifier(split="rows").fit(*recordings[:2]).summary_["validation"]["split"] == "rows"
    assert not any("--" in str(each.message) for each in caught)


def test_groups_and_time_order_are_the_commands(slimelm, tmp_path, recordings):
    x, y, groups = pd.DataFrame(recordings[0], columns=list("abcde")), *recordings[1:]
    x.assign(y=y, groups=groups).to_csv(tmp_path / "data.csv", index=False)
    train = "train", "data.csv", "-o", "m.json", "--target", "y", "--method", "relm", "--nodes", 60
    ours = classifier().fit(x, y, groups=groups).summary_["validation"]
    assert ours == slimelm.json(*train, "--group", "groups")["validation"]
    ours = classifier(time_order=True).fit(x, y).summary_["validation"]
    assert ours == slimelm.json(*train, "--ignore", "groups", "--time-order")["validation"]
    assert ours["split"] == "time"


def test_groups_are_routed_to_the_splitter_and_to_the_estimator(recordings):
    x, y, groups = recordings
    pipeline = make_pipeline(StandardScaler(), classifier())
    with sklearn.config_context(enable_metadata_routing=True):
        results = cross_validate(
            pipeline, x, y, cv=GroupKFold(3), params={"groups": groups}, return_estimator=True
        )
    assert [each[-1].summary_["validation"]["split"] for each in results["estimator"]] == [
        "groups"
    ] * 3


@pytest.mark.parametrize("form", [tuple, lambda pair: [tuple(pair)]])
def test_eval_set_gives_the_score_and_changes_nothing_else(form, arrays):
    x, y, _ = arrays
    model = classifier().fit(x[:200], y[:200], eval_set=form([x[200:], y[200:]]))
    assert model.summary_["validation"]["accuracy"] == pytest.approx(model.score(x[200:], y[200:]))
    assert_array_equal(model.predict_proba(x), classifier().fit(x[:200], y[:200]).predict_proba(x))


def test_a_pipeline_does_not_scale_an_eval_set(arrays):
    x, y = arrays[0] + 100, arrays[2]
    pipeline = make_pipeline(StandardScaler(), SlimELMRegressor("relm", nodes=9))
    with pytest.raises(ValueError, match="rows of eval_set"):
        pipeline.fit(x, y, slimelmregressor__eval_set=(x, y))


@pytest.mark.parametrize(
    ("parameters", "arguments", "message"),
    [
        ({}, {"groups": [1, 2]}, "inconsistent numbers"),
        ({}, {"groups": [None, *range(299)]}, "groups contains NaN"),
        ({}, {"eval_set": [(1, 2), (3, 4)]}, "takes one"),
        ({}, {"eval_set": ([[1, 2]], [0])}, "2 features"),
        ({"recall": 0.9}, {}, "dict by label"),
        ({"cost": {"absent": 2}}, {}, "absent"),
    ],
)
def test_what_is_refused(parameters, arguments, message, arrays):
    model = classifier(**parameters)
    with pytest.raises(ValueError, match=message):
        model.fit(*arrays[:2], **arguments)
    assert not hasattr(model, "summary_")


@pytest.mark.parametrize("rule", [{"recall": {"10": 0.95}}, {"cost": {"10": 20}}])
def test_predict_obeys_the_decision_rule(rule, slimelm, tmp_path, arrays):
    x = arrays[0]
    noisy = x[:, 0] + np.random.default_rng(1).normal(size=300)
    y = np.array(["2", "9", "10"])[np.digitize(noisy, [0, 1.5])]  # Python sorts these otherwise
    plain, model = classifier().fit(x, y), classifier(**rule).fit(x, y)
    assert_array_equal(model.predict_proba(x), plain.predict_proba(x))
    caught = [np.mean(each.predict(x)[y == "10"] == "10") for each in (plain, model)]
    assert caught[0] < 0.7 < 0.85 < caught[1]
    assert model.evaluate(x, y)["accuracy"] == pytest.approx(model.score(x, y))
    model.save(tmp_path / "model.json")
    np.savetxt(tmp_path / "x.csv", x, delimiter=",")
    printed = pd.read_csv(io.StringIO(slimelm("predict", "model.json", "x.csv").stdout))
    assert_array_equal(printed["prediction"].astype(str), model.predict(x))
    assert_array_equal(load(tmp_path / "model.json").predict(x), printed["prediction"])
