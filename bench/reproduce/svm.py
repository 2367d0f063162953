"""LIBSVM, through scikit-learn, over the SBELM paper's grid of C and exp(-|x - z|^2 / width)."""

from __future__ import annotations

import functools
import time
import warnings

import numpy as np
import sklearn
from scipy.spatial.distance import cdist
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from bench.protocol import Array
from bench.reproduce.cache import Cache, Record
from bench.reproduce.data import OUTER, Data, Held, Split

ITERATIONS = 100_000  # for each pair of classes; only very large C reaches it


def fit(split: Split, kernels: list[Array], cost: float) -> Record:
    """`kernels` are against the training rows: of those rows, then of each held fold."""
    with (
        warnings.catch_warnings(),
        sklearn.config_context(assume_finite=True, skip_parameter_validation=True),
    ):
        warnings.simplefilter("ignore", ConvergenceWarning)
        model = SVC(kernel="precomputed", C=cost, max_iter=ITERATIONS).fit(kernels[0], split.y)
        tests = zip(kernels[1:], split.tests, strict=True)
        accuracy = [100 * float(np.mean(model.predict(k) == y)) for k, (_, y) in tests]
    return {
        "accuracy": accuracy,
        "size": int(np.count_nonzero(model.dual_coef_)),
        "capped": bool(model.fit_status_),
        "bounded": bool(np.abs(model.dual_coef_).max() >= cost),
    }


def search(cache: Cache, data: Data, held: Held, widths: range, costs: range) -> None:
    """Fits each width and C, both given as powers of two."""
    keys = {(w, c): (data.name, "svm", (w, c), held) for w in widths for c in costs}
    if all(cache.get(key) for key in keys.values()):
        return
    split = data.split(held)
    distances = [cdist(x, split.x, "sqeuclidean") for x, _ in [(split.x, split.y), *split.tests]]
    for width in widths:
        kernels = [np.exp(np.maximum(d / -(2.0**width), -60)) for d in distances]
        last: Record = {}
        for cost in costs:
            # Once no coefficient is at its bound, a larger C has the same solution.
            settled = last and not last["bounded"] and not last["capped"]
            compute = last.copy if settled else functools.partial(fit, split, kernels, 2.0**cost)
            last = cache.ensure(keys[width, cost], compute)


def seconds(data: Data, width: int, cost: int) -> Record:
    """The mean CPU time to train on a fold when LIBSVM computes its own kernel."""
    splits = [data.split(held) for held in OUTER]
    start = time.process_time()
    for split in splits:
        SVC(C=2.0**cost, gamma=2.0**-width).fit(split.x, split.y)
    return {"seconds": (time.process_time() - start) / len(splits)}
