"""The Bayesian methods against their targets: ./dev bench bayes [PART...]

Scores and sizes come from the command. Times are the CPU seconds of one fit on one thread, from
arrays in memory on both sides; `threads` alone uses wall time, and needs an idle machine.
"""

from __future__ import annotations

import argparse
import ctypes
import json
import multiprocessing
import os
import runpy
import signal
import sys
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
from fastrvm import RVC, RVR
from scipy.special import expit
from sklearn.svm import SVC, SVR
from threadpoolctl import threadpool_limits

from bench import data, protocol
from bench.protocol import Array, Fold, geometric_mean, markdown, verdict

SMALL = (  # 500 to 3,000 rows
    *("australian", "balance", "breast", "diabetes", "german", "mushroom", "segment", "vehicle"),
    *("vowel", "airfoil", "boston", "concrete", "energy", "winequality_red"),
)
BIG = (  # 1,000 rows or more
    *("german", "mushroom", "satimage", "segment", "abalone", "airfoil", "concrete", "cpu_act"),
    *("delta_ailerons", "delta_elevators", "kin8nm", "winequality_red", "winequality_white"),
    *protocol.LARGE,
)


class Split:
    """A set's first fold as arrays: class numbers, or a standardised target."""

    def __init__(self, name: str) -> None:
        self.fold: Fold = protocol.folds(name)[0]
        self.classifies = self.fold.task == "classification"
        self.x, y, self.x_test, y_test = self.fold.arrays()
        if self.classifies:
            both = np.unique(np.concatenate([y, y_test]), return_inverse=True)[1]
        else:
            both = (np.concatenate([y, y_test]) - y.mean()) / y.std()
        self.y, self.y_test = both[: len(y)], both[len(y) :]

    def score(self, predicted: Array) -> float:
        if self.classifies:
            return 100 * float(np.mean(predicted == self.y_test))
        return protocol.relative_rmse(predicted, self.y_test, self.y)


def ours(
    split: Split, clock: Callable[[], float] = time.process_time, **settings: object
) -> dict[str, float]:
    """The median `seconds` of calls to the library, and the model's `score` and `nodes`."""
    lib = ctypes.CDLL(str(protocol.BUILD / "libslimelm.so"))
    lib.slimelm_options_create.restype = ctypes.c_void_p
    options, model = ctypes.c_void_p(lib.slimelm_options_create()), ctypes.c_void_p()
    error = ctypes.create_string_buffer(512)

    def call(function: Any, *arguments: object) -> None:
        if function(*arguments, error):
            raise RuntimeError(error.raw[4:].partition(b"\0")[0].decode())

    def matrix(x: Array) -> tuple[object, ...]:
        return (x.ctypes.data_as(ctypes.c_void_p), *map(ctypes.c_size_t, x.shape))

    for name, value in ({"task": split.fold.task, "threads": 1} | settings).items():
        call(lib.slimelm_options_set, options, name.replace("_", "-").encode(), f"{value}".encode())
    y = split.y.astype(float).reshape(-1, 1)
    data = (*matrix(split.x), *matrix(y)[::2])
    times: list[float] = []
    while len(times) < 9 and sum(times) < 1:
        lib.slimelm_model_free(model)
        start = clock()
        call(lib.slimelm_train_array, *data, options, ctypes.byref(model))
        times.append(clock() - start)
    out = np.empty((len(split.x_test), lib.slimelm_model_outputs(model)))
    call(lib.slimelm_predict_array, model, *matrix(split.x_test), matrix(out)[0])
    nodes = lib.slimelm_model_nodes(model)
    lib.slimelm_model_free(model)
    lib.slimelm_options_free(options)
    predicted = np.unique(split.y)[out.argmax(1)] if split.classifies else out[:, 0]
    return {"seconds": float(np.median(times)), "score": split.score(predicted), "nodes": nodes}


class Baseline:
    """A direct NumPy statement of SBELM, with the paper's nodes. It lies beside our data folder."""

    FILE = data.FOLDER.parent / "sbelm_baseline.py"

    def __init__(self, x_test: Array) -> None:
        self.code = runpy.run_path(str(self.FILE))
        self.x_test = x_test

    def fit(self, x: Array, y: Array) -> None:
        w, b = self.code["uniform_layer"](np.random.RandomState(1), x.shape[1], 210)
        h, h_test = (
            np.c_[np.ones(len(a)), expit(a @ w + b)] for a in self.code["scale"](x, self.x_test)
        )
        self.p = self.code["sbelm"](h, y, h_test, iterations=200)[0]

    def predict(self, _: Array) -> Array:
        return np.asarray(self.p.argmax(1))


def run_peer(estimator: Any, split: Split, cap: float, pipe: Connection) -> None:
    with threadpool_limits(1):
        signal.setitimer(signal.ITIMER_PROF, cap)
        times: list[float] = []
        while len(times) < 5 and sum(times) < 0.5:
            start = time.process_time()
            estimator.fit(split.x, split.y)
            times.append(time.process_time() - start)
        signal.setitimer(signal.ITIMER_PROF, 0)
        score = split.score(estimator.predict(split.x_test))
    nodes = len(getattr(estimator, "relevance_", ()))
    pipe.send({"seconds": float(np.median(times)), "score": score, "nodes": nodes})


class Bench:
    def __init__(self, cap: float, reuse: bool) -> None:
        self.cap = cap
        self.record = protocol.RESULTS / "bayes-peers.json"
        self.known = json.loads(self.record.read_text()) if reuse and self.record.exists() else {}

    def peer(self, name: str, estimator: Any, split: Split) -> dict[str, float]:
        """A peer is stopped at the cap: its time is then a lower bound, and it has no score."""
        key = f"{name} {split.fold.name}"
        if key not in self.known:
            receiver, sender = multiprocessing.Pipe(duplex=False)
            child = multiprocessing.get_context("fork").Process(
                target=run_peer, args=(estimator, split, self.cap, sender)
            )
            child.start()
            child.join()
            if child.exitcode not in (0, -signal.SIGPROF):
                raise RuntimeError(f"{key} failed")
            stopped = {"seconds": self.cap, "score": np.nan, "nodes": np.nan}
            self.known[key] = stopped if child.exitcode else receiver.recv()
            self.record.write_text(json.dumps(self.known))
        return dict(self.known[key])

    def race(
        self, peer: str, make: Callable[[Split], Any], names: tuple[str, ...], **settings: object
    ) -> dict[str, tuple[dict[str, float], dict[str, float]]]:
        results, rows = {}, []
        for name in data.present(names):
            split = Split(name)
            width = {"gamma": 1 / split.x.shape[1]} if settings["method"] == "rvm" else {}
            a = ours(split, time.process_time, **settings, **width)
            b = self.peer(peer, make(split), split)
            results[name] = a, b
            bound = "> " * bool(np.isnan(b["score"]))
            rows.append(
                (
                    *(name, f"{1e3 * a['seconds']:.1f}", f"{bound}{1e3 * b['seconds']:.0f}"),
                    f"{bound}{b['seconds'] / a['seconds']:.1f}",
                    *(f"{a['score']:.4g}", f"{b['score']:.4g}", a["nodes"], b["nodes"] or ""),
                )
            )
        header = ("set", "ms", f"{peer} ms", "ratio", "score", "its score", "nodes", "its nodes")
        print(markdown(header, rows), flush=True)
        return results

    def accuracy(self) -> list[bool]:
        options = ("--method", "sbelm", "--nodes", 210)
        names = data.present((*protocol.CLASSIFICATION, "colon"))
        all_ = {n: protocol.measure(n, *options) for n in names}
        if "colon" in names:
            all_["colon, scale 1"] = protocol.measure("colon", *options, "--weight-scale", 1)
        keys = ("score", "log_loss", "numbers")
        rows = [(n, *(f"{r[k]:.4g}" for k in keys)) for n, r in all_.items()]
        print(markdown(("set", "accuracy", "log loss", "numbers"), rows))
        score, loss, size = ([all_[n][k] for n in names if n != "colon"] for k in keys)
        met = [
            verdict("mean accuracy", float(np.mean(score)), least=86),
            verdict("mean log loss", float(np.mean(loss)), most=0.38),
            verdict("numbers, geometric mean", geometric_mean(size), most=450),
        ]
        if "colon" in names:
            gain = all_["colon"]["score"] - all_["colon, scale 1"]["score"]
            met.append(verdict("points gained on colon by the default weight scale", gain, least=0))
        return met

    def baseline(self) -> list[bool]:
        if not Baseline.FILE.exists():
            print(f"Skipped: there is no {Baseline.FILE}")
            return []
        names = ("vehicle", "vowel", "segment", "satimage")
        paper = {"method": "sbelm", "nodes": 210, "weight_scale": 1}
        results = self.race("NumPy", lambda split: Baseline(split.x_test), names, **paper)
        return [verdict("times as fast as NumPy", mean_ratio(results), least=10)]

    def libsvm(self) -> list[bool]:
        def make(split: Split) -> Any:
            if split.classifies:
                return SVC(probability=True, cache_size=1000, random_state=0)
            return SVR(cache_size=1000)

        results = self.race("LIBSVM", make, BIG, method="sbelm")
        ratios = {name: b["seconds"] / a["seconds"] for name, (a, b) in results.items()}
        met = [verdict("times as fast as LIBSVM, on the worst set", min(ratios.values()), least=1)]
        if "adult" in ratios:
            met.append(verdict("times as fast as LIBSVM on adult", ratios["adult"], least=10))
        return met

    def fastrvm(self) -> list[bool]:
        results = self.race("fastrvm", make_fastrvm, SMALL, method="sbelm")
        return [verdict("sbelm, times as fast as fastrvm", mean_ratio(results), least=100)]

    def rvm(self) -> list[bool]:
        results = self.race("fastrvm", make_fastrvm, SMALL, method="rvm", scale="none")
        scores = {name: (a["score"], b["score"]) for name, (a, b) in results.items()}
        lost = [b - a for name, (a, b) in scores.items() if name not in protocol.REGRESSION]
        error = [a / b for name, (a, b) in scores.items() if name in protocol.REGRESSION]
        return [
            verdict("rvm, times as fast as fastrvm", mean_ratio(results), least=5),
            verdict("points of accuracy below fastrvm", float(np.nanmean(lost)), most=1),
            verdict("RMSE over fastrvm's", float(np.nanmean(error)), most=1.03),
        ]

    def threads(self) -> list[bool]:
        met = []
        targets = {"satimage": 1.6, "letter": 1.8, "adult": 1}
        for name in data.present(targets):
            split, files, least = Split(name), [], targets[name]
            one, two = (
                ours(split, time.perf_counter, method="sbelm", nodes=210, threads=n)["seconds"]
                for n in (1, 2)
            )
            for n in (1, 2):
                model = protocol.RESULTS / f"bayes-{os.getpid()}.json"
                protocol.train(split.fold, model, "--method", "sbelm", "--threads", n)
                files.append(model.read_bytes())
                model.unlink()
            met.append(verdict(f"two threads against one on {name}", one / two, least=least))
            met.append(verdict("distinct model files", len(set(files)), most=1))
        return met


def make_fastrvm(split: Split) -> Any:
    return (RVC if split.classifies else RVR)(gamma=1 / split.x.shape[1], fit_intercept=True)


def mean_ratio(results: dict[str, tuple[dict[str, float], dict[str, float]]]) -> float:
    return geometric_mean(b["seconds"] / a["seconds"] for a, b in results.values())


def main() -> None:
    parts = ("accuracy", "baseline", "libsvm", "fastrvm", "rvm", "threads")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}")
    parser.add_argument("--cap", type=float, default=30, help="CPU seconds for one peer's fit")
    parser.add_argument("--reuse", action="store_true", help="take peers' figures from last time")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no part '{min(unknown)}'; choose from {', '.join(parts)}")
    bench, met = Bench(arguments.cap, arguments.reuse), []
    for part in arguments.parts or parts:
        print(f"\n## {part}\n", flush=True)
        met += getattr(bench, part)()
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
