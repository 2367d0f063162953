"""The least-squares methods on a matrix of the test's own, against NumPy and brute force."""

import numpy as np
import pandas as pd
import pytest
from small_tables import classes, numbers, predictions, save

OWN_MATRIX = ("--nodes", 0, "--direct", "--scale", "none", "--task", "regression")
LAMBDA = 0.7


def problem(rows, columns, targets, seed):
    random = np.random.default_rng(seed)
    h = (
        random.normal(size=(rows, columns))
        @ (np.eye(columns) + 0.4 * random.normal(size=(columns,) * 2))
        + 1
    )
    t = h @ random.normal(size=(columns, targets)) + 2 * random.normal(size=(rows, targets)) + 3
    return h, t


def fit(slimelm, h, t, *options):
    """Returns the summary and the predictions for `h`."""
    names = [f"t{o}" for o in range(t.shape[1])]
    frame = pd.DataFrame(np.c_[h, t], columns=[f"h{j}" for j in range(h.shape[1])] + names)
    target = ("--target", ",".join(names))
    summary = slimelm.json(
        "train", save(slimelm, frame), "-o", "model.json", *OWN_MATRIX, *target, *options
    )
    return summary, predictions(slimelm, "data.csv").to_numpy()


def system(method, h, t):
    n = h.shape[1]
    if method.endswith("-1"):
        return h.T @ h + LAMBDA * np.eye(n), h.T @ t
    if method.endswith("-2"):
        return np.r_[h, np.sqrt(LAMBDA) * np.eye(n)], np.r_[t, np.zeros((n, t.shape[1]))]
    return h, t


def brute_force(method, a, b, keep):
    def error(columns):
        return np.sum((a[:, columns] @ np.linalg.lstsq(a[:, columns], b)[0] - b) ** 2)

    everything = list(range(a.shape[1]))
    kept = [] if method.startswith("cp") else everything
    while len(kept) < keep:
        kept = min(([*kept, j] for j in everything if j not in kept), key=error)
    while len(kept) > keep:
        kept = min(([k for k in kept if k != j] for j in kept), key=error)
    return kept


SELECTING = ("cp-elm", "dp-elm", "cp-relm-1", "dp-relm-1", "cp-relm-2", "dp-relm-2")
SHAPES = [(60, 14, 1, 5, True), (50, 12, 3, 4, False), (2600, 9, 2, 3, True)]


@pytest.mark.parametrize(
    ("method", "shape"),
    [(m, s) for m in SELECTING for s in SHAPES]
    + [(m, (12, 25, 2, 6, True)) for m in SELECTING[2:]],
)
def test_selects_as_brute_force_does(slimelm, method, shape):
    rows, columns, targets, keep, intercept = shape
    h, t = problem(rows, columns, targets, seed=rows)
    options = ["--method", method, "--keep", keep, *["--no-intercept"] * (not intercept)]
    summary, predicted = fit(slimelm, h, t, *options, *["--lambda", LAMBDA] * ("relm" in method))
    centred, level = h - intercept * h.mean(0), intercept * t.mean(0)
    a, b = system(method, centred, t - level)
    kept = brute_force(method, a, b, keep)
    assert (summary["kept"] if method.startswith("cp") else sorted(summary["kept"])) == kept
    expected = centred[:, kept] @ np.linalg.lstsq(a[:, kept], b)[0] + level
    np.testing.assert_allclose(predicted, expected, atol=1e-7)


def test_deletion_stays_exact_through_a_large_pool(slimelm):
    h, t = problem(300, 150, 2, seed=1)
    summary, _ = fit(
        slimelm, h, t, "--method", "dp-relm-2", "--keep", 20, "--lambda", LAMBDA, "--no-intercept"
    )
    kept = list(range(150))
    while len(kept) > 20:
        inverse = np.linalg.inv(h[:, kept].T @ h[:, kept] + LAMBDA * np.eye(len(kept)))
        kept.pop(np.argmin(((inverse @ h[:, kept].T @ t) ** 2).sum(1) / np.diag(inverse)))
    assert sorted(summary["kept"]) == kept


@pytest.mark.parametrize("method", ["cp-elm", "dp-elm"])
def test_dependent_columns_are_never_kept_together(slimelm, method):
    h, t = problem(40, 4, 1, seed=2)
    h = np.c_[h, h[:, 0], h[:, 1] - h[:, 2], np.full(40, 7.0)]
    summary, _ = fit(slimelm, h, t, "--method", method, "--keep", 7)
    assert len(summary["kept"]) == np.linalg.matrix_rank((h - h.mean(0))[:, summary["kept"]]) == 4


@pytest.mark.parametrize("method", ["elm", "os-elm"])
@pytest.mark.parametrize("rows", [8, 80])
def test_elm_has_the_minimum_norm(slimelm, method, rows):
    h, t = problem(rows + 10, 15, 2, seed=3)
    fit(slimelm, h[:rows], t[:rows], "--method", method, "--no-intercept")
    new = save(slimelm, pd.DataFrame(h, columns=[f"h{j}" for j in range(15)]), "new.csv")
    np.testing.assert_allclose(
        predictions(slimelm, new), h @ np.linalg.pinv(h[:rows]) @ t[:rows], atol=1e-8
    )


@pytest.mark.parametrize("method", ["relm", "reos-elm"])
@pytest.mark.parametrize("rows", [10, 9000])
def test_relm_is_ridge_regression(slimelm, method, rows):
    h, t = problem(rows, 15, 2, seed=4)
    _, predicted = fit(slimelm, h, t, "--method", method, "--lambda", LAMBDA)
    a, b = system("-2", h - h.mean(0), t - t.mean(0))
    np.testing.assert_allclose(
        predicted, a[:rows] @ np.linalg.lstsq(a, b)[0] + t.mean(0), atol=1e-8
    )


def test_lambda_minimises_generalised_cross_validation(slimelm):
    h, t = problem(60, 30, 2, seed=5)
    summary, _ = fit(slimelm, h, t, "--method", "relm")
    h, t = h - h.mean(0), t - t.mean(0)

    def score(value):
        hat = h @ np.linalg.solve(h.T @ h + value * np.eye(30), h.T)
        return np.sum((t - hat @ t) ** 2) / (60 - 1 - 1.4 * np.trace(hat)) ** 2

    assert score(summary["details"]["lambda"]) <= 1.002 * min(score(2.0**p) for p in range(-12, 10))


def test_validation_does_not_flatter_a_selection_from_noise(slimelm):
    random = np.random.default_rng(6)
    h, t = random.normal(size=(80, 300)), random.normal(size=(80, 1))
    summary, predicted = fit(slimelm, h, t, "--method", "cp-relm-2", "--keep", 20, "--lambda", 1)
    assert np.std(predicted - t) < 0.5 * t.std() < t.std() < summary["validation"]["relative_rmse"]
    assert fit(slimelm, h, t, "--method", "cp-relm-2")[0]["nodes"] <= 1


@pytest.mark.parametrize("method", ["relm", "cp-relm-2", "dp-elm", "sbelm"])
@pytest.mark.parametrize("weights", [np.full(20, 10), np.arange(20) % 3], ids=["ten", "0-1-2"])
def test_a_weight_is_that_many_copies(slimelm, method, weights):
    random = np.random.default_rng(7)
    x = random.uniform(0, 5, 20)
    frame = pd.DataFrame({"w": weights, "x": x, "y": 2 * x + random.normal(size=20)})
    options = ("-o", "model.json", "--method", method, "--nodes", 4, "--scale", "standard")
    slimelm("train", save(slimelm, frame), *options, "--weights", "w")
    weighted = predictions(slimelm, "data.csv", "--interval", 0.8)
    copies = frame.loc[frame.index.repeat(weights)].drop(columns="w")
    slimelm("train", save(slimelm, copies, "copies.csv"), *options)
    np.testing.assert_allclose(
        predictions(slimelm, "data.csv", "--interval", 0.8), weighted, atol=1e-5
    )


def test_balanced_classes_are_weights_of_equal_total(slimelm):
    frame = classes(200, labels=list("aaaaab"))
    options = (
        "-o",
        "model.json",
        "--method",
        "relm",
        "--nodes",
        8,
        "--lambda",
        1,
        "--scale",
        "none",
    )
    slimelm("train", save(slimelm, frame), *options, "--class-weight", "balanced")
    balanced = predictions(slimelm, "data.csv")
    frame.insert(0, "w", 100 / frame.groupby("y")["y"].transform("size"))
    slimelm("train", save(slimelm, frame), *options, "--weights", "w")
    assert balanced.equals(predictions(slimelm, "data.csv"))
    slimelm("train", "data.csv", *options, "--ignore", "w")
    assert (balanced["prediction"] == "b").sum() > (
        predictions(slimelm, "data.csv")["prediction"] == "b"
    ).sum()


@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "relu", "gaussian"])
@pytest.mark.parametrize("draw", ["uniform", "pairs"])
def test_every_kind_of_node_learns_a_curve(slimelm, activation, draw):
    options = ("--method", "cp-relm-2", "--activation", activation, "--draw", draw)
    summary = slimelm.json(
        "train", save(slimelm, numbers(500).drop(columns="v")), "-o", "m.json", *options
    )
    assert list(summary["node_kinds"]) == [activation]
    assert summary["validation"]["relative_rmse"] < 0.33  # a line gets 0.43, and the noise is 0.27
