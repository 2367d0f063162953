"""The stated score: how it is obtained."""

import json

import numpy as np
import pandas as pd
import pytest
from small_tables import QUICK, classes, numbers, predictions, save

LOW = ("--effort", "low")
WIDE = ("--method", "relm", "--nodes", "150")


def recordings(count=40, rows=15, seed=0, shuffled=False):
    """Rows of a recording are near copies, and its class has nothing to do with them."""
    random = np.random.default_rng(seed)
    x = np.repeat(random.normal(size=(count, 4)), rows, 0)
    frame = pd.DataFrame(x + random.normal(0, 0.05, x.shape), columns=list("abcd")).round(4)
    frame.insert(0, "run", np.repeat([f"r{i}" for i in range(count)], rows))
    frame["y"] = np.repeat(random.permutation(["ok", "bad"] * (count // 2)), rows)
    return frame.sample(frac=1, random_state=0) if shuffled else frame


def run(slimelm, frame, *options):
    done = slimelm("train", save(slimelm, frame), "-o", "model.json", "--json", *options)
    return json.loads(done.stdout), done.stderr


@pytest.mark.parametrize(
    "options",
    [
        LOW,
        WIDE,
        ("--method", "sbelm", "--nodes", "40"),
        ("--method", "os-elm", "--nodes", "100"),
        ("--method", "op-elm", "--nodes", "60"),
        ("--method", "kernel-elm"),
        ("--method", "relm", "--nodes", "20", "--refine", "yes"),
    ],
    ids=lambda options: "".join(options),
)
def test_groups_are_not_memorised(slimelm, options):
    model, notes = run(slimelm, recordings(), "--group", "run", *options)
    stated = model["validation"]
    assert stated["accuracy"] < 0.75
    assert (stated["split"], stated["source"]) == ("groups", "run")
    assert "--group" not in notes
    assert "held-out groups of 'run'" in slimelm("inspect", "model.json").stdout


def sensors(count, rows, seed):
    """Each has an offset of its own, which is most of the error."""
    random = np.random.default_rng(seed)
    unit, x = np.repeat(np.arange(count), rows), random.normal(size=count * rows)
    y = 2 * x + random.normal(0, 0.5, count)[unit] + random.normal(0, 0.15, len(x))
    return pd.DataFrame({"unit": np.char.add("u", unit.astype(str)), "x": x, "y": y})


@pytest.mark.parametrize(
    "options", [LOW, ("--method", "relm", "--nodes", "5")], ids=["auto", "relm"]
)
def test_intervals_from_few_groups_hold_on_new_ones(slimelm, options):
    new, held = sensors(500, 1, 100), []
    for seed in range(40):
        run(slimelm, sensors(3, 30, seed), "--group", "unit", *options)
        bounds = predictions(slimelm, save(slimelm, new), "--interval", 0.9)
        held.append(new.y.between(bounds.lower, bounds.upper).mean())
    assert 0.85 < np.mean(held) < 0.96


def test_time_order_scores_later_rows(slimelm):
    frame = recordings().drop(columns="run")
    stated = run(slimelm, frame, "--time-order", *WIDE)[0]["validation"]
    assert stated["split"] == "time"
    assert stated["accuracy"] < 0.75


def test_copies_do_not_raise_the_score(slimelm):
    frame = classes(150)
    once, twice = (
        run(slimelm, f, *LOW)[0]["validation"] for f in (frame, pd.concat([frame, frame]))
    )
    assert twice["split"] == "rows"
    assert twice["accuracy"] == pytest.approx(once["accuracy"], abs=0.06)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("rows", "telling", "idle"), [(200, 3, 0), (200, 3, 3), (400, 4, 0), (800, 5, 0)]
)
def test_a_truth_table_is_learnt_though_its_rows_repeat(slimelm, rows, telling, idle, seed):
    bits = np.random.default_rng(seed).integers(2, size=(rows, telling + idle))
    frame = pd.DataFrame(bits).add_prefix("bit").assign(y=bits[:, :telling].sum(1) % 2)
    assert run(slimelm, frame, *LOW)[0]["validation"]["accuracy"] > 0.97
    assert slimelm.json("eval", "model.json", save(slimelm, frame, "all.csv"))["accuracy"] == 1


def test_one_group_a_class_gives_no_score(slimelm):
    frame = classes(90).assign(run=lambda f: "run-" + f.y)
    model, notes = run(slimelm, frame, "--group", "run", "--target", "y", *QUICK)
    assert "validation" not in model
    assert model["sizes"] == []
    assert "no group of 'run' can be held out" in notes
    done = slimelm("cv", "data.csv", "--group", "run", "--target", "y", *QUICK, status=1)
    assert "no group of 'run' can be held out" in done.stderr


@pytest.mark.parametrize("make", [classes, numbers])
def test_a_separate_file_gives_the_score_and_nothing_else(slimelm, make):
    other = save(slimelm, make(100, seed=1), "other.csv")
    run(slimelm, make(), *QUICK)
    plain = predictions(slimelm, other)
    stated = run(slimelm, make(), "--validate", slimelm.folder / other, *QUICK)[0]["validation"]
    assert predictions(slimelm, other).equals(plain)
    assert (stated["split"], stated["source"]) == ("table", "other.csv")
    scores = slimelm.json("eval", "model.json", other)
    if make is classes:
        assert (stated["accuracy"], stated["log_loss"]) == (scores["accuracy"], scores["log_loss"])
        assert stated["by_class"]["a"]["recall"] == scores["by_class"]["a"]["recall"]
    else:
        assert stated["relative_rmse"] == pytest.approx(scores["rmse"] / make().v.std(ddof=0))
    slimelm("report", "model.json", other, "-o", "page.html")
    assert "separate rows of <b>other.csv</b>" in (slimelm.folder / "page.html").read_text()


def test_a_bad_validation_file_is_refused(slimelm):
    train = ("train", save(slimelm, classes()), "-o", "model.json", *QUICK, "--validate")
    assert "absent.csv" in slimelm(*train, "absent.csv", status=1).stderr
    assert "other rows" in slimelm(*train, "data.csv", status=2).stderr
    assert not (slimelm.folder / "model.json").exists()


@pytest.mark.parametrize("seed", range(3))
def test_sorted_tables_get_no_note(slimelm, seed):
    for frame in (
        classes(seed=seed).sort_values("y"),
        classes(seed=seed).sort_values(["y", "noise"]),
        classes(seed=seed).sort_values("noise"),
        numbers(seed=seed).sort_values("v"),
    ):
        assert run(slimelm, frame, *QUICK)[1] == ""
