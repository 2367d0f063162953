"""The scale of the rows' weights."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from small_tables import numbers, predictions, save

TRAIN = ("-o", "model.json", "--weights", "w", "--nodes", 12)


def weighted(rows, mean, seed=0):
    frame = numbers(rows, seed=seed)
    frame.insert(0, "w", np.resize([0.5, 1.5], rows) * mean)
    return frame


@pytest.mark.parametrize("method", ["sbelm", "belm", "cs-elm", "cp-relm-1"])
def test_shares_give_the_model_of_a_mean_of_one(slimelm, method):
    answers = []
    for mean in 1, 1 / 256:
        slimelm("train", save(slimelm, weighted(256, mean)), *TRAIN, "--method", method)
        answers.append(predictions(slimelm, "data.csv", "--interval", 0.8))
    assert_allclose(*answers, rtol=1e-6)


def test_an_update_keeps_the_scale(slimelm):
    answers = []
    for mean in 1, 1 / 256:
        slimelm("train", save(slimelm, weighted(256, mean)), *TRAIN, "--method", "reos-elm")
        slimelm("update", "model.json", save(slimelm, weighted(64, 4 * mean, seed=1)))
        answers.append(predictions(slimelm, "data.csv"))
    assert_allclose(*answers, rtol=1e-6)


@pytest.mark.parametrize(
    ("mean", "options", "cause"),
    [
        (1000, ("--method", "sbelm"), "too sure"),
        (1 / 256, ("--method", "relm", "--lambda", 1), "outweigh"),
        (1 / 256, ("--method", "reos-elm", "--lambda", 1), "outweigh"),
    ],
)
def test_a_scale_that_misleads_is_refused(slimelm, mean, options, cause):
    error = slimelm("train", save(slimelm, weighted(256, mean)), *TRAIN, *options, status=1).stderr
    assert cause in error and "mean of 1" in error
