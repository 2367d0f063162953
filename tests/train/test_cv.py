"""`cv` and `compare`."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from small_tables import QUICK, classes, numbers, predictions, save, train


def by_hand(slimelm, splits, *options):
    """The predictions of `train` and `predict`, run on files of each fold's rows."""
    for trained, tested in splits:
        train(slimelm, trained, *options)
        yield predictions(slimelm, save(slimelm, tested, "test.csv")).set_index(tested.index)


def test_groups_give_what_training_on_each_fold_gives(slimelm):
    frame = numbers(90).assign(site=["p"] * 40 + ["q"] * 30 + ["r"] * 20, w=[1, 2, 3] * 30)
    frame.loc[0, "x1"] = 40  # would change the scaling, if a test row reached the encoder
    options = ("--target", "u,v", "--weights", "w", "--use", "x1", "--group", "site")
    data = save(slimelm, frame, "all.csv")
    got = slimelm.json("cv", data, *QUICK, *options)
    splits = [(frame[frame.site != s], frame[frame.site == s]) for s in "pqr"]
    out = pd.concat(by_hand(slimelm, splits, *options))
    errors = (out.to_numpy() - frame[["u", "v"]].to_numpy()) ** 2
    mse = np.average(errors, weights=frame.w, axis=0)
    variance = np.diag(np.cov(frame[["u", "v"]].T, aweights=frame.w, ddof=0))
    assert (got["rows"], got["folds"]) == (90, 3)
    assert got["rmse_by_target"] == approx({"u": mse[0] ** 0.5, "v": mse[1] ** 0.5})
    assert got["rmse"] == got["rmse_by_target"]["u"]
    assert got["relative_rmse"] == approx(np.mean(mse / variance) ** 0.5)
    assert got["spread"] == approx(np.std([f["relative_rmse"] for f in got["by_fold"]], ddof=1))


def test_time_order_gives_what_training_on_the_past_gives(slimelm):
    frame = classes(160)
    got = slimelm.json("cv", save(slimelm, frame, "all.csv"), *QUICK, "--time-order", "--folds", 3)
    splits = [(frame[:cut], frame[cut : cut + 40]) for cut in (40, 80, 120)]
    outs = by_hand(slimelm, splits, "--time-order")
    right = [(out.prediction == frame.y[out.index]).mean() for out in outs]
    assert got["rows"] == 120
    assert [fold["accuracy"] for fold in got["by_fold"]] == approx(right)
    assert got["accuracy"] == approx(np.mean(right))


def test_lists_try_every_combination_and_save_the_best(slimelm):
    command = ("cv", save(slimelm, numbers().drop(columns="v")), "--method", "relm")
    lists = ("--nodes", "2, 20", "--lambda", "1000,0.01,100")
    got = slimelm.json(*command, *lists, "-o", "best.json")
    assert [tuple(s["options"].values()) for s in got["settings"]] == [
        (nodes, ridge) for nodes in ("2", "20") for ridge in ("1000", "0.01", "100")
    ]
    assert got["best_options"] == {"nodes": "20", "lambda": "0.01"}
    best = ("--nodes", 20, "--lambda", 0.01)
    assert got["rmse"] == slimelm.json(*command, *best)["rmse"]
    assert got["rmse"] == min(s["rmse"] for s in got["settings"])
    saved = (slimelm.folder / "best.json").read_text()
    assert saved == slimelm("train", *command[1:], *best, "-o", "-").stdout
    marked = [x for x in slimelm(*command, *lists).stdout.splitlines() if x.endswith(" best")]
    assert [line.split()[:2] for line in marked] == [["20", "0.01"]]


@pytest.mark.parametrize("method", ["auto", "sbelm", "cp-relm-2"])
def test_threads_change_nothing(slimelm, method):
    command = ("cv", save(slimelm, classes(50)), "--method", method, "--seed", 7, "--json")
    runs = {
        (slimelm(*command, "--threads", n, "-o", "m").stdout, (slimelm.folder / "m").read_text())
        for n in (1, 2, 1, 2, 1, 2, 7)
    }
    assert len(runs) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--folds", 31), "at most 30"),
        (("--split", "rows", "--time-order"), "not both"),
        (("--nodes", "10,many"), "'many'"),
        (("--nodes", "10,"), "--nodes"),
        (("--method", "relm,rlem"), "rlem"),
        (("--gamma", "1,2"), "--gamma"),
    ],
)
def test_wrong_usage(slimelm, options, message):
    done = slimelm("cv", save(slimelm, classes(30)), *QUICK, *options, status=2)
    assert message in done.stderr


def test_tiny_tables_and_lone_rows(slimelm):
    frame = classes(30)
    frame.loc[0, "y"] = "lone"
    assert slimelm.json("cv", save(slimelm, frame), *QUICK, "--folds", 30)["rows"] == 30
    assert "using 4 folds" in slimelm("cv", save(slimelm, numbers(4)), *QUICK).stderr
    one_group = save(slimelm, classes().assign(site="p"))
    done = slimelm("cv", one_group, *QUICK, "--target", "y", "--group", "site", status=1)
    assert "1 group" in done.stderr


def test_compare_covers_every_method_on_the_folds_of_cv(slimelm):
    data = save(slimelm, numbers(40))
    got = slimelm.json("compare", data, "--folds", 2)
    methods = slimelm.json("methods")
    assert [m["method"] for m in got["methods"]] == [m["name"] for m in methods]
    for row, method in zip(got["methods"], methods, strict=True):
        assert ("error" in row) == ("regression" not in method["tasks"]), row
    scored = {m["method"]: m for m in got["methods"] if "error" not in m}
    alone = slimelm.json("cv", data, "--folds", 2, "--method", "op-elm")
    assert scored["op-elm"]["by_fold"] == alone["by_fold"]
    points = [(round(m["relative_rmse"], 10), m["numbers"]) for m in scored.values()]
    for method, point in zip(scored.values(), points, strict=True):
        beaten = any(p != point and p[0] <= point[0] and p[1] <= point[1] for p in points)
        assert method["best_for_size"] == (not beaten)
    assert round(scored[got["best_method"]]["relative_rmse"], 10) == min(points)[0]


def test_compare_gives_an_unsuitable_method_a_row_that_says_why(slimelm):
    command = ("compare", save(slimelm, classes(60)), "--nodes", 8, "--methods")
    lines = slimelm(*command, "kernel-elm,relm,relm").stdout.splitlines()
    assert lines[1].startswith("relm ") and lines[1].endswith("*")
    assert lines[2].startswith("kernel-elm ") and "--nodes" in lines[2]
    assert lines[3] == ""
    assert "--nodes" in slimelm(*command, "kernel-elm", status=2).stderr
    assert "nonesuch" in slimelm(*command, "relm,nonesuch", status=2).stderr
