"""Training time: least squares against hpelm and the BLAS limit, and defaults against peers."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import io
from collections.abc import Callable
from typing import Any

import numpy as np

from bench import protocol
from bench.protocol import Array
from bench.reproduce import library
from bench.speed.timing import in_turn, measure, synthetic

ROWS, BLOCK, LAMBDA = 100_000, 512, 1e-3
Work = Callable[[], Callable[[], float]]


def held_out_error(predicted: Array) -> float:
    truth = synthetic(2000, seed=1)[1]
    return protocol.relative_rmse(predicted.ravel(), truth, truth)


def ours(method: str, nodes: int, threads: int = 1) -> Work:
    x, y = synthetic(ROWS)
    test = synthetic(2000, seed=1)[0]
    settings = {"method": method, "nodes": nodes, "lambda": LAMBDA, "threads": threads}
    settings |= {"scale": "none", "weight-scale": 0.5} | ({} if method == "relm" else {"keep": 100})
    library.library()
    return lambda: functools.partial(
        held_out_error, library.train(x, y, [test], settings)["outputs"][0]
    )


def hpelm_fit(nodes: int) -> Work:
    import hpelm

    x, y = synthetic(ROWS)
    weights = np.random.default_rng(2).uniform(-0.5, 0.5, (21, nodes))

    def work() -> Callable[[], float]:
        with contextlib.redirect_stdout(io.StringIO()):
            model = hpelm.ELM(20, 1, norm=LAMBDA, precision="double")
            model.add_neurons(nodes, "sigm", weights[:-1], weights[-1])
            model.train(x, y[:, None])
        return lambda: held_out_error(model.predict(synthetic(2000, seed=1)[0]))

    return work


def blas_limit(routine: str, nodes: int) -> Work:
    """Only the products H'H, on a block that stays in the cache, by the library's own BLAS."""
    blas, one = library.library(), ctypes.c_double(1)
    h, out = np.random.default_rng(0).random((nodes, BLOCK + 8)), np.zeros((nodes, nodes))
    column_major, upper, plain, transposed = 102, 121, 111, 112
    block, result = (h.ctypes, BLOCK + 8), (one, out.ctypes, nodes)

    def work() -> Callable[[], float]:
        for first in range(0, ROWS, BLOCK):
            rows = min(BLOCK, ROWS - first)
            if routine == "syrk":
                blas.cblas_dsyrk(column_major, upper, transposed, nodes, rows, one, *block, *result)
            else:
                shape = (column_major, transposed, plain, nodes, nodes, rows)
                blas.cblas_dgemm(*shape, one, *block, *block, *result)
        return lambda: float("nan")

    return work


def least_squares() -> None:
    """relm against hpelm and the syrk limit; selection against relm."""
    rows, seconds = [], {}
    jobs: list[tuple[Any, ...]] = []
    for nodes in (200, 1000):
        jobs += [("relm", nodes, ours, "relm"), ("hpelm", nodes, hpelm_fit)]
        jobs += [(name, nodes, blas_limit, name) for name in ("syrk", "gemm")]
    jobs += [(name, 1000, ours, name) for name in ("cp-relm-2", "dp-relm-2")]
    results = in_turn([(job, *arguments, nodes) for _, nodes, job, *arguments in jobs])
    for (name, nodes, *_), t in zip(jobs, results, strict=True):
        seconds[name, nodes] = t.seconds
        rate = ROWS * nodes**2 * (2 if name == "gemm" else 1) / t.seconds / 1e9
        rows.append(
            [
                name,
                nodes,
                f"{t.seconds:.2f}",
                f"{rate:.0f}",
                f"{t.megabytes:.0f}",
                f"{t.score:.3f}".replace("nan", ""),
            ]
        )
    print(
        protocol.markdown(
            ["Work", "Nodes", "Seconds", "GFLOP/s of H'H", "Peak MB", "Relative RMSE"], rows
        )
    )
    for nodes in (200, 1000):
        protocol.verdict(
            f"hpelm / relm, {nodes} nodes",
            seconds["hpelm", nodes] / seconds["relm", nodes],
            least=1,
        )
    protocol.verdict(
        "share of the syrk limit", seconds["syrk", 1000] / seconds["relm", 1000], least=0.8
    )
    for name in ("cp-relm-2", "dp-relm-2"):
        protocol.verdict(f"{name} / relm", seconds[name, 1000] / seconds["relm", 1000], most=1.3)


def threads() -> None:
    """Two threads against one."""
    one, two = (t.seconds for t in in_turn([(ours, "relm", 1000, count) for count in (1, 2)]))
    protocol.verdict("relm, 1,000 nodes: one thread / two", one / two, least=1.8)


def default_fit(peer: str, fold: protocol.Fold) -> Work:
    """One fit of a classifier with its defaults, and probabilities for the test rows."""
    import lightgbm
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.neural_network import MLPClassifier
    from sklearn.svm import SVC

    x, labels, x_test, test_labels = fold.arrays()
    classes, y = np.unique(labels, return_inverse=True)
    models: dict[str, Callable[[], Any]] = {
        "LIBSVM": lambda: CalibratedClassifierCV(SVC(), ensemble=False),
        "LightGBM": lambda: lightgbm.LGBMClassifier(n_jobs=1, verbose=-1),
        "scikit-learn MLP": lambda: MLPClassifier(max_iter=300, random_state=0),
    }

    def work() -> Callable[[], float]:
        if peer in models:
            p = models[peer]().fit(x, y).predict_proba(x_test)
        else:
            settings = {"method": peer, "task": "classification"}
            p = library.train(x, y, [x_test], settings)["outputs"][0]
        return lambda: protocol.class_scores(list(classes), p, test_labels)["score"]

    return work


def defaults() -> None:
    """One fit with defaults, on the first fold of six classification sets."""
    names = ("diabetes", "german", "vehicle", "vowel", "segment", "satimage")
    folds, rows = [protocol.folds(name)[0] for name in names], []
    for peer in ("auto", "sbelm", "cp-relm-2", "LIBSVM", "LightGBM", "scikit-learn MLP"):
        timings = [measure(default_fit, peer, fold) for fold in folds]
        seconds = protocol.geometric_mean(t.seconds for t in timings)
        peak, score = max(t.megabytes for t in timings), np.mean([t.score for t in timings])
        rows.append([peer, f"{seconds:.3f}", f"{peak:.0f}", f"{score:.1f}"])
    print(protocol.markdown(["One fit, with defaults", "Seconds", "Peak MB", "Accuracy"], rows))
