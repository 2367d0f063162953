"""Scores, the report, weights, and what a notebook and help() show."""

import html
import inspect
import re

import numpy as np
import pandas as pd
import pytest
import slimelm as package
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, softmax
from sklearn.metrics import accuracy_score, log_loss
from slimelm import (
    SlimELMClassifier,
    SlimELMOutlierDetector,
    SlimELMRegressor,
    SlimELMTransformer,
    load,
)
from slimelm._library import translated


def test_evaluate_report_and_outside_are_the_commands(slimelm, tmp_path, frame):
    x, y = frame
    model = SlimELMClassifier("relm", nodes=20, class_weight={"hot": 2}).fit(x[:50], y[:50])
    model.save(tmp_path / "model.json")
    data = x.assign(state=y)
    data.to_csv(tmp_path / "data.csv", index=False)
    scores = slimelm.json("eval", "model.json", "data.csv")
    assert model.evaluate(x, y) == scores
    for labels in (y, None):
        assert load(tmp_path / "model.json").evaluate(data, labels) == scores

    slimelm("report", "model.json", "data.csv", "-o", "command.html")
    page = model.report(x, y, path=tmp_path / "python.html")
    assert page == (tmp_path / "python.html").read_text()
    drawings = re.findall("<svg.*?</svg>", page, re.DOTALL)
    assert drawings and drawings[0] in (tmp_path / "command.html").read_text()
    assert html.unescape(re.search('srcdoc="([^"]*)"', page._repr_html_())[1]) == page

    numbers = x[["temp", "starts"]].astype(float)
    beyond = (numbers < numbers[:50].min()) | (numbers > numbers[:50].max())
    assert_array_equal(model.outside(x), beyond.sum(axis=1))
    assert beyond.any(axis=None)


def test_weighted_scores_and_intervals(arrays):
    x, y, value = arrays
    model, weights = SlimELMClassifier("relm", nodes=20).fit(x, y), 1 + np.arange(300) % 3
    scores = model.evaluate(x, y, weights)
    assert scores["accuracy"] == pytest.approx(
        accuracy_score(y, model.predict(x), sample_weight=weights)
    )
    assert scores["log_loss"] == pytest.approx(
        log_loss(y, model.predict_proba(x), sample_weight=weights)
    )
    model = SlimELMRegressor("relm", nodes=20).fit(x, value)
    lower, upper = model.predict_interval(x, 0.8)
    inside = np.mean((lower <= value) & (value <= upper))
    assert model.evaluate(x, value, level=0.8)["coverage"] == pytest.approx(inside)


def scores_from(weights, features):
    hidden = expit(
        (features - weights.offset) * weights.scale @ weights.hidden + weights.hidden_bias
    )
    return hidden @ weights.output + weights.output_bias


@pytest.mark.parametrize(("method", "nodes"), [("relm", 20), ("relm", 1100), ("sbelm", 20)])
def test_the_weights_give_the_predictions(method, nodes, arrays):
    x, _, value = arrays
    y = np.c_[value, 50 + 9 * x[:, 2]]
    model = SlimELMRegressor(method, nodes=nodes, activation="sigmoid").fit(x[:60], y[:60])
    assert_allclose(scores_from(model.weights_, x), model.predict(x), atol=1e-7)
    assert not hasattr(model, "coef_")


def test_the_weights_of_categories_and_classes(arrays):
    x, y, _ = arrays
    frame = pd.DataFrame({"a": x[:, 0], "sign": np.where(x[:, 1] > 0, "up", "down")})
    model = SlimELMClassifier("relm", nodes=20).fit(frame, y)
    weights = model.weights_
    assert (weights.features, weights.outputs) == (["a", "sign=down", "sign=up"], ["0", "1", "2"])
    scores = scores_from(weights, np.c_[x[:, 0], x[:, 1] <= 0, x[:, 1] > 0])
    assert_allclose(softmax(scores, axis=1), model.predict_proba(frame), atol=1e-9)
    model = SlimELMClassifier("sbelm", nodes=20).fit(x, y > 0)
    assert_allclose(
        expit(scores_from(model.weights_, x))[:, 0], model.predict_proba(x)[:, 0], atol=1e-6
    )


def test_the_weights_and_rules_of_auto_give_its_predictions(arrays):
    x, _, value = arrays
    model = SlimELMRegressor(log_inputs=False).fit(x, value + 4 * (x[:, 2] > 0) * (x[:, 3] > 0))
    weights = model.weights_
    z = (x[:, [int(name[1]) - 1 for name in weights.features]] - weights.offset) * weights.scale
    sums, rules, nodes = z @ weights.hidden + weights.hidden_bias, iter(weights.rules), []
    for kind, total in zip(weights.kinds, sums.T, strict=True):
        if kind == "rule":
            tests = [(z[:, k] > edge) == (sign == ">") for k, sign, edge in next(rules)]
            nodes.append(np.all(tests, axis=0))
        else:
            c = np.clip(total, -1, 1)
            nodes.append({"softclip": c * (3 - c * c) / 2, "input": total, "linear": total}[kind])
    assert "rule" in weights.kinds
    scores = np.transpose(nodes) @ weights.output + weights.output_bias
    assert_allclose(scores[:, 0], model.predict(x), atol=1e-9)


def test_mostly_zero_weights_are_unpacked():
    x = np.random.default_rng(0).normal(size=(100, 70))
    model = SlimELMRegressor("relm", nodes=0, direct=True).fit(x, x.sum(1))
    assert_array_equal(model.weights_.hidden, np.eye(70))


def test_methods_share_a_pool_once_its_options_are_set(arrays):
    x, _, y = arrays
    pool = {"nodes": 30, "scale": "standard", "activation": "tanh", "weight_scale": 1}
    whole = SlimELMRegressor("relm", **pool).fit(x, y).weights_.hidden
    for method in ("sbelm", "cp-relm-2", "cs-elm", "op-elm", "i-elm", "em-elm", "fsa-relm"):
        model = SlimELMRegressor(method, **pool).fit(x, y)
        assert_array_equal(model.weights_.hidden, whole[:, model.summary_["kept"]])


def test_compare_is_the_commands(slimelm, tmp_path, frame):
    x, y = frame
    x.assign(state=y).to_csv(tmp_path / "data.csv", index=False)
    options = "--methods", "relm,cp-relm-2", "--nodes", 9, "--lambda", 3, "--folds", 3
    theirs = slimelm.json("compare", "data.csv", *options)
    estimator = SlimELMClassifier(nodes=9, alpha=3)
    ours = package.compare(estimator, x, y, methods=["relm", "cp-relm-2"], folds=3)
    for each in ours["methods"] + theirs["methods"]:
        del each["seconds"]
    assert ours == theirs
    assert not hasattr(estimator, "n_features_in_")


def test_a_notebook_shows_the_summary_as_text(arrays):
    x, y, _ = arrays
    model = SlimELMClassifier("relm", nodes=20)
    assert "Importance" not in model._repr_mimebundle_()["text/html"]
    model.fit(pd.DataFrame(x, columns=["<b>", "b", "c", "d"]), y)
    shown = model.summary_._repr_html_()
    assert "&lt;b&gt;" in shown and "<b>" not in shown
    assert f"{model.summary_['validation']['accuracy']:.1%}" in shown
    assert shown in model._repr_mimebundle_()["text/html"]


@pytest.mark.parametrize(
    "kind", [SlimELMClassifier, SlimELMRegressor, SlimELMTransformer, SlimELMOutlierDetector]
)
def test_help_lists_every_parameter(kind):
    listed = re.findall(r"^(\w+) : ", inspect.getdoc(kind), re.MULTILINE)
    assert sorted(listed) == sorted(kind().get_params())


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("use fewer --nodes, or --solver fast", "use fewer nodes, or solver='fast'"),
        ("use --method cp-relm-1 or --refine no", "use method='cp-relm-1' or refine=False"),
        (
            "give --time-order, or leave it out (--ignore)",
            "give time_order=True, or leave it out (drop it from X)",
        ),
        ("give --group COL, or see 'slimelm update'", "give groups, or see partial_fit"),
        ("--time-order takes no|yes, not 'é' in x--y", "time_order takes no|yes, not 'é' in x--y"),
        ("--task anomaly cannot use --", "SlimELMOutlierDetector cannot use --"),
        ("--lambda takes a number, not '--lambda'", "alpha takes a number, not '--lambda'"),
        (
            "a model's --max-bytes and rows' --no-intercept",
            "a model's max_bytes and rows' fit_intercept=False",
        ),
    ],
)
def test_messages_use_pythons_names_and_leave_quoted_text(message, expected):
    assert translated(message.encode()) == expected
