"""Clocks, sources and recordings that the user did not name; and tables that only look so."""

import itertools

import numpy as np
import pandas as pd
import pytest
from small_tables import QUICK, classes, numbers, save, train

WIDE = ("--method", "relm", "--nodes", "100")


def recordings(count, rows=30, seed=0, noise=0.15):
    """Each recording has a level of its own, and the first input says a little of its class."""
    random = np.random.default_rng(seed)
    bad = random.permutation(count) % 2
    levels = random.normal(size=(count, 5)) + np.outer(bad, [1.2, 0, 0, 0, 0])
    x = np.repeat(levels, rows, 0) + random.normal(0, noise, (count * rows, 5))
    frame = pd.DataFrame(x.round(3), columns=list("abcde"))
    return frame.assign(y=np.repeat(np.array(["ok", "bad"])[bad], rows))


def drifting(rows=600):
    walk = np.random.default_rng(0).normal(size=(rows, 4)).cumsum(0)
    return pd.DataFrame(walk.round(3), columns=[*"abc", "y"])


def with_column(frame, name, values):
    frame = frame.reset_index(drop=True)
    frame.insert(0, name, values)
    return frame


def fit(slimelm, frame, *options):
    return slimelm.json("train", save(slimelm, frame), "-o", "model.json", *options)


@pytest.mark.parametrize("noise", [0.15, 0.4])
@pytest.mark.parametrize("method", [WIDE, ("--effort", "low"), ("--method", "os-elm")])
def test_the_score_holds_on_new_recordings(slimelm, method, noise):
    stated = fit(slimelm, recordings(40, noise=noise), *method)["validation"]
    new = save(slimelm, recordings(300, 3, seed=1, noise=noise), "new.csv")
    assert stated["accuracy"] < slimelm.json("eval", "model.json", new)["accuracy"] + 0.17
    assert stated["holds_for"] == "new recordings of the same sources"


@pytest.mark.parametrize(("count", "rows", "noise"), [(6, 150, 0.15), (24, 40, 0.9)])
def test_long_or_noisy_recordings_are_held_out_whole(slimelm, count, rows, noise):
    assert (
        train(slimelm, recordings(count, rows, noise=noise))["validation"]["split"] == "recordings"
    )


def test_every_result_says_what_it_holds_for(slimelm):
    words = "other stretches of the same recordings"
    assert train(slimelm, drifting())["validation"]["split"] == "blocks"
    assert words in slimelm("inspect", "model.json").stdout
    assert words in slimelm("cv", "data.csv", *QUICK).stdout
    assert words in slimelm("compare", "data.csv", "--methods", "elm,relm").stdout
    assert words in slimelm("report", "model.json", "data.csv", "-o", "-").stdout


def test_split_rows_overrides_it_all(slimelm):
    frame = with_column(recordings(20), "timestamp", np.arange(600) * 0.02)
    model = fit(slimelm, frame, *WIDE, "--split", "rows")
    assert model["validation"]["split"] == "rows"
    assert model["validation"]["accuracy"] > 0.95
    assert "timestamp" in model["inputs"]
    done = slimelm("cv", "data.csv", "--split", "rows", "--time-order", status=2)
    assert "not both" in done.stderr


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("seconds", np.arange(300) // 20),
        ("Elapsed (ms)", np.random.default_rng(0).exponential(20, 300).cumsum().round(1)),
        ("zeit", np.arange(300) * 0.016),
        ("sample", np.arange(300) + 7000),
        ("t", np.arange(300) % 50 * 0.1),
    ],
)
def test_a_clock_is_left_out_unless_it_is_asked_for(slimelm, name, values):
    frame = with_column(classes(300).sort_values("y"), name, values)
    assert train(slimelm, frame)["inputs"] == ["x1", "x2", "noise"]
    assert name in train(slimelm, frame, "--use", name)["inputs"]


@pytest.mark.parametrize(
    "values", [np.arange(600) // 20, np.random.default_rng(0).integers(10, 40, 600).cumsum()]
)
def test_a_clock_without_a_name_is_left_out_where_classes_come_back(slimelm, values):
    frame = pd.concat([classes(300, seed=seed).sort_values("y") for seed in (0, 1)])
    assert "q" not in train(slimelm, with_column(frame, "q", values))["inputs"]


def test_an_update_states_no_score_for_tied_rows(slimelm):
    assert "validation" in fit(slimelm, recordings(20), "--method", "os-elm")
    new = save(slimelm, recordings(20, seed=1), "new.csv")
    assert "validation" not in slimelm.json("update", "model.json", new, "-o", "later.json")


def test_a_clock_gives_shuffled_rows_their_order(slimelm):
    frame = with_column(recordings(20), "time", np.arange(600) * 0.5)
    model = train(slimelm, frame.sample(frac=1, random_state=0))
    assert "time" not in model["inputs"]
    assert model["validation"]["split"] == "recordings"


def test_an_anomaly_model_has_no_clock(slimelm):
    frame = with_column(numbers(), "timestamp", 1.7e9 + np.arange(240))
    assert "timestamp" not in fit(slimelm, frame, "--task", "anomaly")["inputs"]


@pytest.mark.parametrize(
    ("name", "label"),
    [("pump", "P{:02}".format), ("where", "r{}".format), ("machine_id", int), ("pump", int)],
)
def test_a_column_of_sources_groups_the_rows(slimelm, name, label):
    frame = with_column(recordings(12), name, np.repeat([label(k) for k in range(12)], 30))
    model = train(slimelm, frame.sample(frac=1, random_state=0))
    assert name not in model["inputs"]
    assert (model["validation"]["split"], model["validation"]["source"]) == ("groups", name)
    assert slimelm.json("cv", "data.csv", *QUICK)["source"] == name


def test_a_file_too_large_for_memory_states_no_score_for_tied_rows(slimelm):
    frame = with_column(recordings(400, 100), "timestamp", np.arange(40000) * 0.02)
    model = train(slimelm, frame, "--memory", "16M")
    assert "timestamp" not in model["inputs"]
    assert "validation" not in model


def ordinary_tables():
    random = np.random.default_rng(0)
    axes = np.linspace(0, 3, 30), np.linspace(0, 1, 12)
    grid = pd.DataFrame(itertools.product(*axes), columns=["time", "load"])
    yield grid.assign(y=np.sin(grid.time) + grid.load)
    sweep = pd.DataFrame({"rpm": np.linspace(0, 3000, 240), "load": random.normal(size=240)})
    yield sweep.assign(y=sweep.rpm / 500 + sweep.load)
    yield sweep.assign(y=sweep.rpm / 100 + sweep.load > 15)
    years = sweep.assign(rpm=np.arange(1780, 2020)).rename(columns={"rpm": "year"})
    yield years.assign(y=years.year / 20 + years.load)
    yield classes(400).sort_values("x1")
    yield classes(400).sort_values("y")
    size = np.sort(random.normal(size=300))
    yield pd.DataFrame(
        size[:, None] + random.normal(size=(300, 4)) * [0, 0.1, 0.1, 0.1]
    ).add_prefix("c")
    smell = random.choice(["none", "anise", "almond", "foul", "fishy", "spicy"], 240)
    yield with_column(classes(), "smell", smell).assign(y=np.isin(smell, ["foul", "fishy"]))
    speed = random.integers(8, size=240)
    yield with_column(numbers(), "pump", speed).assign(v=3.1 * speed + random.normal(size=240))


@pytest.mark.parametrize("frame", list(ordinary_tables()))
def test_an_ordinary_table_trains_as_with_split_rows(slimelm, frame):
    found, told = train(slimelm, frame), train(slimelm, frame, "--split", "rows")
    assert found["inputs"] == list(frame.columns[:-1])
    assert found["validation"] == told["validation"]


def test_use_does_not_move_the_target(slimelm):
    assert train(slimelm, numbers(), "--use", "v")["targets"] == ["v"]
