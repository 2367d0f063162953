"""`auto`, and its parts on other methods, against tables whose truth is known."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def rng():
    return np.random.RandomState(0)


class Fit:
    """Trains on arrays, and keeps the summary, the notes and the model file."""

    def __init__(self, slimelm, x, y, *options, **columns):
        self.slimelm = slimelm
        self.frame(x).assign(**columns, y=y).to_csv(slimelm.folder / "train.csv", index=False)
        done = slimelm("train", "train.csv", "-o", "m.json", "--json", *options)
        self.summary, self.notes = json.loads(done.stdout), done.stderr
        self.text = (slimelm.folder / "m.json").read_text()

    @staticmethod
    def frame(x):
        return pd.DataFrame(x).add_prefix("x")

    def predict(self, x, *options):
        (self.slimelm.folder / "own.json").write_text(self.text)
        self.frame(x).to_csv(self.slimelm.folder / "new.csv", index=False)
        printed = self.slimelm("predict", "own.json", "new.csv", *options).stdout
        return pd.read_csv(io.StringIO(printed))

    def rmse(self, x, truth):
        return np.sqrt(np.mean((self.predict(x)["prediction"] - truth) ** 2))

    @property
    def shares(self):
        return {entry["input"]: entry["share"] for entry in self.summary["importance"]}


def wave(x):
    return np.sin(2 * x[:, 0]) + 0.5 * x[:, 1] ** 2


def waves(rng, rows=300, inputs=5):
    x = rng.uniform(-2, 2, (rows, inputs))
    return x, wave(x) + 0.1 * rng.randn(rows)


def sectors(rng, rows=150):
    x = rng.randn(rows, 3)
    angle = np.arctan2(x[:, 0], x[:, 1]) + 0.2 * rng.randn(rows)
    return x, (angle * 3 / (2 * np.pi) % 3).astype(int)


def test_finds_the_curve_its_inputs_and_its_noise(slimelm, rng):
    fit = Fit(slimelm, *waves(rng))
    x, y = waves(rng, 2000)
    assert fit.rmse(x, wave(x)) < 0.07
    assert fit.summary["inputs"] == ["x0", "x1"]
    assert fit.summary["numbers"] < 60
    expected = fit.summary["validation"]["relative_rmse"] * y.std()
    assert expected == pytest.approx(fit.rmse(x, y), rel=0.25)
    band = fit.predict(x, "--interval", 0.9)
    assert 0.85 < np.mean((band["lower"] <= y) & (y <= band["upper"])) < 0.97
    sizes = fit.summary["sizes"]
    assert any(size.items() <= fit.summary["validation"].items() for size in sizes)
    assert [s["numbers"] for s in sizes] == sorted({s["numbers"] for s in sizes})


def test_probabilities_are_near_the_true_ones(slimelm, rng):
    x = rng.randn(2800, 4)
    p = 1 / (1 + np.exp(-2 * x[:, 0] + x[:, 1]))
    fit = Fit(slimelm, x[:800], (rng.rand(800) < p[:800]).astype(int))
    assert np.abs(fit.predict(x[800:], "--proba")["p_1"] - p[800:]).mean() < 0.04
    assert fit.summary["numbers"] <= 12


def test_finds_a_ball_in_many_dimensions(slimelm, rng):
    y = rng.randint(2, size=1200)
    x = rng.randn(1200, 20) * (1 + y[:, None])
    fit = Fit(slimelm, x[:200], y[:200])
    assert np.mean(fit.predict(x[200:])["prediction"] == y[200:]) > 0.93


def test_finds_a_narrow_step(slimelm, rng):
    x = rng.rand(2000, 3)
    truth = (np.abs(x[:, 0] - 0.4) < 0.03) + x[:, 1]
    fit = Fit(slimelm, x[:1000], truth[:1000] + 0.05 * rng.randn(1000), "--effort", "low")
    assert fit.rmse(x[1000:], truth[1000:]) < 0.12  # a line leaves 0.24


def test_finds_a_few_inputs_among_more_than_the_rows(slimelm, rng):
    x = rng.randn(560, 200)
    truth = 2 * x[:, 5] - 2 * x[:, 70]
    fit = Fit(slimelm, x[:60], truth[:60] + 0.3 * rng.randn(60))
    assert fit.rmse(x[60:], truth[60:]) < 0.6
    assert set(list(fit.shares)[:2]) == {"x5", "x70"}
    assert len(fit.summary["inputs"]) < 30


def steps(x):
    return 3.0 * (x[:, 0] > 0.3) + 2.0 * ((x[:, 1] > 0.6) & (x[:, 2] < 0.5))


def test_thresholds_become_rules_that_say_what_the_model_does(slimelm, rng):
    x = rng.rand(3000, 5)
    fit = Fit(slimelm, x[:800], steps(x[:800]) + 0.05 * rng.randn(800))
    assert fit.rmse(x[800:], steps(x[800:])) < 0.2  # two misplaced rows in a thousand give 0.13
    rules = fit.summary["rules"]
    assert len(rules) == fit.summary["node_kinds"]["rule"]
    table = fit.frame(x[800:])
    told = sum(rule["adds"][0] * table.eval(rule["when"]) for rule in rules)
    assert rules[0]["when"] in slimelm("inspect", "m.json").stdout
    model = json.loads(fit.text)
    is_rule = np.array(model["nodes"]["kinds"]) == "rule"
    model["head"]["weights"] = is_rule * model["head"]["weights"]
    fit.text = json.dumps(model, default=list)
    rest = fit.predict(x[800:])["prediction"] - told
    assert np.percentile(np.abs(rest - rest.median()), 99) < 1e-4  # thresholds are rounded


def test_a_model_of_rules_refuses_damage(slimelm, rng):
    x = rng.rand(200, 3)
    model = json.loads(Fit(slimelm, x, steps(x) + 0.05 * rng.randn(200), "--effort", "low").text)
    orphan = [[0, ">", 0.123], [1, ">", 0.456]]
    for rule in ([[99, ">", 0]], [[0, "<=", 0]], [[0, "=", 0]], [], orphan, orphan * 7):
        model["nodes"]["rules"][0] = rule
        (slimelm.folder / "bad.json").write_text(json.dumps(model))
        assert "'rules'" in slimelm("inspect", "bad.json", status=1).stderr


def test_keeps_a_handful_of_a_thousand_inputs(slimelm, rng):
    x = rng.randn(600, 1000).round(2)
    truth = x[:, 0] + np.sin(2 * x[:, 1]) + (x[:, 2] > 0.5) + 0.7 * np.abs(x[:, 3])
    fit = Fit(slimelm, x, truth + 0.3 * rng.randn(600), "--effort", "low")
    assert set(list(fit.shares)[:4]) == {"x0", "x1", "x2", "x3"}
    assert len(fit.summary["inputs"]) <= 8
    assert fit.rmse(x[:100], truth[:100]) < 0.3


def test_the_pump_example_needs_no_room_temperature(slimelm):
    pump = Path(__file__).parents[2] / "examples" / "pump.csv"
    inputs = slimelm.json("train", pump, "-o", "m.json")["inputs"]
    assert "room_c" not in inputs
    assert "vib_1x" in inputs


def test_each_level_of_a_large_category_gets_a_value(slimelm, rng):
    effect, level = rng.randn(200), rng.randint(200, size=2400)
    x = pd.DataFrame({0: rng.randn(2400), 1: [f"s{c}" for c in level]})
    y = x[0].to_numpy() + effect[level] + 0.3 * rng.randn(2400)
    fit = Fit(slimelm, x[:1200], y[:1200])
    error = fit.rmse(x[1200:], y[1200:])
    assert error < 0.4
    assert fit.summary["validation"]["relative_rmse"] * y.std() == pytest.approx(error, rel=0.15)
    assert "pooled" not in fit.notes


def test_a_large_category_of_noise_promises_nothing(slimelm, rng):
    x = pd.DataFrame({0: rng.randn(600), 1: [f"s{c}" for c in rng.randint(200, size=600)]})
    fit = Fit(slimelm, x, x[0] + rng.randn(600))
    assert fit.summary["validation"]["relative_rmse"] > 0.66  # the truth is 0.71


def test_rare_levels_tell_many_classes(slimelm, rng):
    usual, level = rng.randint(4, size=250), rng.randint(250, size=3000)
    y = np.where(rng.rand(3000) < 0.9, usual[level], rng.randint(4, size=3000))
    x = pd.DataFrame({0: rng.randn(3000), 1: [f"s{c}" for c in level]})
    fit = Fit(slimelm, x[:1000], y[:1000], "--use", "x1")
    accuracy = np.mean(fit.predict(x[1000:])["prediction"] == y[1000:])
    assert accuracy > 0.84  # the truth gives 0.925
    assert fit.summary["validation"]["accuracy"] == pytest.approx(accuracy, abs=0.07)
    assert fit.summary["numbers"] < 200
    assert "pooled" not in fit.notes


def test_rare_levels_of_noise_promise_nothing_of_many_classes(slimelm, rng):
    x = pd.DataFrame({0: rng.randn(600), 1: [f"s{c}" for c in rng.randint(200, size=600)]})
    assert Fit(slimelm, x, rng.randint(3, size=600)).summary["validation"]["accuracy"] < 0.42


def three_in_a_row(rng, rows):
    """Boards of nine squares, and whether x holds a line."""
    board = rng.choice(list("xo-"), (rows, 9), p=[0.45, 0.35, 0.2])
    x = (board == "x").reshape(-1, 3, 3)
    lines = [x.all(1), x.all(2), x[:, [0, 1, 2], [[0, 1, 2], [2, 1, 0]]].all(2)]
    return board, np.hstack(lines).any(1).astype(int)


def test_finds_the_conjunctions_of_exact_logic(slimelm, rng):
    x, y = three_in_a_row(rng, 2700)
    fit = Fit(slimelm, x[:700], y[:700])
    assert np.all(fit.predict(x[700:])["prediction"] == y[700:])
    assert fit.summary["nodes"] <= 30  # eight lines of three tests
    assert Fit(slimelm, x[:700], y[:700], "--threads", 8).text == fit.text
    assert 4 <= Fit(slimelm, x[:700], y[:700], "--keep", 6).summary["nodes"] <= 6


def test_rows_of_categories_that_are_learnt_by_heart_earn_no_score(slimelm):
    """Trees count the pairs in a hand of cards, where no few nodes gain anything."""
    hands = np.random.RandomState(3).randint(13, size=(5000, 5))
    y = np.array(["none", "pair", "more"])[[min(5 - len(set(hand)), 2) for hand in hands]]
    x = np.char.add("rank", hands.astype(str))
    fit = Fit(slimelm, x[:3500], y[:3500], "--effort", "low")
    accuracy = np.mean(fit.predict(x[3500:])["prediction"] == y[3500:])
    assert fit.summary["validation"]["accuracy"] < accuracy + 0.1
    assert accuracy > 0.55  # a constant gives 0.48


def test_finds_equal_categories(slimelm, rng):
    x = rng.randint(7, size=(3000, 4))
    y = ((x[:, 0] == x[:, 1]) | (x[:, 2] == x[:, 3])).astype(int)
    x = np.array(list("abcdefg"))[x]
    assert np.mean(Fit(slimelm, x[:900], y[:900]).predict(x[900:])["prediction"] == y[900:]) > 0.995


@pytest.mark.parametrize("seed", [0, 2, 10])  # each can leave the first network linear
def test_uses_a_small_difference_between_inputs(slimelm, seed):
    rng = np.random.RandomState(seed)
    common, own = rng.randn(1400, 1), rng.randn(1400, 8)
    x, truth = common + 0.1 * own, np.sin(own[:, 0] - own[:, 1]) + own[:, 2] - own[:, 3]
    fit = Fit(slimelm, x[:400], truth[:400] + 0.1 * rng.randn(400))
    assert fit.rmse(x[400:], truth[400:]) < 0.15


def test_learns_what_a_gap_means(slimelm, rng):
    x = rng.randn(1200, 2)
    gap = rng.rand(1200) < 0.15
    truth = np.where(gap, 2.5, x[:, 0]) + x[:, 1]
    x[gap, 0] = np.nan
    fit = Fit(slimelm, x[:400], truth[:400] + 0.2 * rng.randn(400))
    assert fit.rmse(x[400:], truth[400:]) < 0.08
    assert json.loads(fit.text)["encoder"]["inputs"][0]["fill"] == pytest.approx(2.5, abs=0.2)


def test_groups_give_the_loss_of_new_groups(slimelm, rng):
    centres = rng.randn(1060, 5)
    y = centres[:, 0] + rng.randn(1060)
    x = np.repeat(centres[:60], 10, axis=0) + 0.03 * rng.randn(600, 5)
    fit = Fit(slimelm, x, np.repeat(y[:60], 10), "--group", "g", g=np.arange(600) // 10)
    error = fit.rmse(centres[60:], y[60:])
    assert error < 1.2  # the noise is 1
    stated = fit.summary["validation"]["relative_rmse"] * y[:60].std()
    assert stated == pytest.approx(error, rel=0.25)


def test_time_order_still_learns_from_the_latest_rows(slimelm, rng):
    x = np.r_[rng.uniform(-1, 1, (350, 1)), rng.uniform(1, 2, (50, 1))]
    fit = Fit(slimelm, x, np.minimum(x, 2 - x)[:, 0] + 0.05 * rng.randn(400), "--time-order")
    assert fit.rmse(np.array([[1.8]]), 0.2) < 0.1


def test_threads_do_not_matter_on_many_rows(slimelm, rng):
    x, y = waves(rng, 2500, 2)
    assert len({Fit(slimelm, x, y, "--threads", threads).text for threads in (1, 3)}) == 1


def test_takes_logarithms_only_where_they_help(slimelm, rng):
    x = np.exp(2 * rng.randn(200, 1))
    noise = 0.01 * rng.randn(200)
    logged = Fit(slimelm, x, np.log1p(4 * x[:, 0]) + noise)
    plain = Fit(slimelm, x, np.log1p(4 * x[:, 0]) + noise, "--log-inputs", "no")
    assert logged.summary["details"]["logged_inputs"] == 1
    assert plain.summary["details"]["logged_inputs"] == 0
    quick = Fit(slimelm, x, np.log1p(4 * x[:, 0]) + noise, "--max-instructions", 79)
    assert quick.summary["details"]["logged_inputs"] == 0
    assert logged.rmse(x, np.log1p(4 * x[:, 0])) < 0.02
    line = Fit(slimelm, x, 3 * x[:, 0] + 1)
    assert line.summary["node_kinds"] == {"input": 1}
    assert line.rmse(x, 3 * x[:, 0] + 1) < 1e-3


def test_dependent_columns_give_an_exact_line(slimelm):
    x = np.repeat([0.0, 1, 2], 20)
    table = np.c_[x, x, 2 * x, np.full(60, 7)]
    fit = Fit(slimelm, table, x, "--task", "regression")
    assert np.abs(fit.predict(table)["prediction"] - x).max() < 1e-3


@pytest.mark.parametrize("keep", [0, 1, 3])
def test_keep_is_a_cap_that_binds(slimelm, rng, keep):
    assert Fit(slimelm, *waves(rng), "--keep", keep).summary["nodes"] == keep


def test_several_targets(slimelm, rng):
    x, y = waves(rng)
    fit = Fit(slimelm, x, y, "--target", "z,y", z=5000 + 100 * x[:, 2])
    got = fit.predict(x)
    assert np.abs(got["prediction_z"] - 5000 - 100 * x[:, 2]).mean() < 5
    assert np.abs(got["prediction_y"] - wave(x)).mean() < 0.08


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_noise_gives_a_constant_and_a_note(slimelm, rng, task):
    fit = Fit(slimelm, rng.randn(200, 6), rng.randint(3, size=200), "--task", task)
    assert fit.summary["nodes"] == 0
    assert "intercept" in fit.notes


def test_ten_rows_give_a_simple_model_and_a_note(slimelm):
    x = np.arange(10.0)[:, None]
    fit = Fit(slimelm, x, list("aaaaabbbbb"))
    assert "".join(fit.predict(x)["prediction"]) == "aaaaabbbbb"
    assert fit.summary["numbers"] <= 4
    assert "10 rows" in fit.notes


def test_a_class_with_one_row_is_named(slimelm, rng):
    x, y = sectors(rng)
    fit = Fit(slimelm, np.r_[x, [[9, 9, 9]]], [*y, 7])
    assert "class '7' has one row" in fit.notes
    assert np.mean(fit.predict(x)["prediction"] == y) > 0.85


def test_classes_of_one_row_each(slimelm):
    fit = Fit(slimelm, np.eye(3), list("abc"))
    assert "".join(fit.predict(np.eye(3))["prediction"]) == "abc"


def test_a_fold_may_lack_a_class(slimelm, rng):
    x, y = sectors(rng, 60)
    Fit(slimelm, np.r_[x, [[9, 9, 9]]], [*y, -1], "--effort", "low")
    assert slimelm.json("cv", "train.csv", "--folds", 3, "--effort", "low")["accuracy"] > 0.7


def test_class_names_do_not_matter(slimelm, rng):
    x, y = sectors(rng)
    one = Fit(slimelm, x, np.array(list("abc"))[y]).predict(x, "--proba")
    other = Fit(slimelm, x, np.array(list("cab"))[y]).predict(x, "--proba")
    np.testing.assert_allclose(one[["p_a", "p_b", "p_c"]], other[["p_c", "p_a", "p_b"]], atol=1e-9)


def test_the_seed_matters_and_threads_do_not(slimelm, rng):
    x, y = sectors(rng, 400)  # enough for some folds to wait for the pilots
    texts = [
        Fit(slimelm, x, y, "--seed", seed, "--threads", threads).text
        for seed, threads in ((1, 1), (1, 3), (1, 5), (2, 1))
    ]
    assert texts[0] == texts[1] == texts[2] != texts[3]


def test_weights_give_the_weighted_mean(slimelm, rng):
    x = rng.randn(400, 1)
    upper = np.arange(400) % 2
    fit = Fit(slimelm, x, 3 * x[:, 0] + upper, "--weights", "w", w=1 + 8 * upper)
    assert fit.rmse(x, 3 * x[:, 0] + 0.9) < 0.06


def test_each_part_can_be_switched(slimelm, rng):
    x, y = waves(rng, 150, 3)
    switches = [("--refine", "no"), ("--select-inputs", "no"), ("--distil", "no")]
    switches += [("--draw", "uniform"), ("--effort", "low"), ("--effort", "high"), ()]
    fits = [Fit(slimelm, x, y, *switch) for switch in switches]
    assert len({fit.text for fit in fits}) == len(fits)
    assert max(fit.rmse(x, wave(x)) for fit in fits) < 0.3
    assert len(fits[1].summary["inputs"]) == 3


@pytest.mark.parametrize("activation", ["sigmoid", "relu", "gaussian"])
def test_refining_another_method_helps_at_the_same_size(slimelm, rng, activation):
    inputs = 2 if activation == "gaussian" else 5  # a round node cannot ignore an input
    x, y = waves(rng, 300, inputs)
    options = ("--method", "relm", "--nodes", 12, "--activation", activation)
    drawn, refined = Fit(slimelm, x, y, *options), Fit(slimelm, x, y, *options, "--refine", "yes")
    x, y = waves(rng, 1000, inputs)
    assert refined.rmse(x, y) < 0.7 * drawn.rmse(x, y)
    assert refined.summary["numbers"] == drawn.summary["numbers"]
    band = refined.predict(x, "--interval", 0.9)
    assert 0.8 < np.mean((band["lower"] <= y) & (y <= band["upper"])) < 0.99


@pytest.mark.parametrize("method", ["sbelm", "relm"])
def test_refining_a_classifier_keeps_its_pruning(slimelm, rng, method):
    x, y = sectors(rng, 1300)
    x = np.c_[x, rng.randn(1300, 5)]
    options = (x[:300], y[:300], "--method", method, "--nodes", 5)
    drawn, refined = Fit(slimelm, *options), Fit(slimelm, *options, "--refine", "yes")
    right = [np.mean(f.predict(x[300:])["prediction"] == y[300:]) for f in (drawn, refined)]
    assert right[1] > right[0] + 0.05
    assert refined.summary["numbers"] == drawn.summary["numbers"]


def test_selecting_inputs_for_another_method(slimelm, rng):
    x, y = waves(rng, inputs=8)
    x[:, 0], y = x[:, 0] / 2, y + x[:, 0]
    fit = Fit(slimelm, x, y, "--method", "relm", "--nodes", 60, "--select-inputs", "yes")
    assert fit.summary["inputs"] == ["x0", "x1"]


def test_importance_of_a_line_is_its_scaled_slopes(slimelm, rng):
    x = rng.randn(100, 3) * [1, 10, 0.1]
    slopes = np.array([1, -0.3, 60])
    fit = Fit(slimelm, x, x @ slopes, "--method", "elm", "--nodes", 0, "--direct")
    expected = np.abs(slopes) * x.std(0)
    got = [fit.shares[f"x{j}"] for j in range(3)]
    np.testing.assert_allclose(got, expected / expected.sum(), rtol=1e-4)


def test_the_classes_of_a_small_model_add_up_to_its_accuracy(slimelm, rng):
    x, y = sectors(rng, 2000)
    fit = Fit(slimelm, x, y, "--keep", 1, "--effort", "low")
    x, y = sectors(rng, 3000)
    accuracy = np.mean(fit.predict(x)["prediction"] == y)
    classes = fit.summary["validation"]["by_class"].values()
    stated = np.average([c["recall"] for c in classes], weights=[c["rows"] for c in classes])
    assert stated == pytest.approx(accuracy, abs=0.05)
