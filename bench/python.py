"""What the Python package costs over the C library, and training on a Dask cluster.

Parts: `fit`, `predict`, `agreement` (a cluster against one process), `large` (20 million rows on
workers of 500 MB) and `scaling` (two workers against one, which needs two idle cores). With no part
named, all run.
"""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import c_size_t
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
from distributed import Client, LocalCluster
from sklearn.svm import SVC

from bench.protocol import ROOT, Array, folds, markdown, verdict

sys.path.insert(0, str(ROOT / "python"))

import slimelm.dask
from slimelm import SlimELMClassifier, SlimELMRegressor
from slimelm._handles import Model, Options
from slimelm._library import call, lib

PARTITION_ROWS, INPUTS, NODES = 200_000, 10, 100


def target(x: Array) -> Array:
    return np.asarray(np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] + x[:, 3])


def cpu_seconds(work: Callable[[], object], repeats: int = 1) -> float:
    return timeit.timeit(work, number=repeats, timer=time.process_time) / repeats


def train_in_c(x: Array, y: Array, task: str) -> None:
    options = Options({"method": "relm", "task": task, "threads": 1})
    rows, columns, one = map(c_size_t, (*x.shape, 1))
    model = Model()
    call(lib.slimelm_train_array, x.ctypes, rows, columns, y.ctypes, one, options, model.out)


def fit() -> bool:
    """relm is the quickest of the usual methods, so it shows the package's own cost most."""
    x = np.random.default_rng(0).uniform(-1, 1, (400_000, 20))
    met = True
    for task, estimator, y in (
        ("regression", SlimELMRegressor("relm"), target(x)),
        ("classification", SlimELMClassifier("relm"), np.digitize(target(x), [-0.5, 0.5])),
    ):
        sides = partial(train_in_c, x, y.astype(float), task), partial(estimator.fit, x, y)
        times = np.array([[cpu_seconds(side) for side in sides] for _ in range(5)])
        c, python = np.median(times, axis=0)
        own = cpu_seconds(partial(estimator._start, x, y, None, updatable=False), 5)
        print(f"{task}, 400,000 x 20, median CPU time of 5: C {c:.3f} s, Python {python:.3f} s")
        print(f"  checking the data and making the table: {own:.3f} s, or {own / c:.1%}")
        met &= verdict(f"fit / C call, {task}", python / c, most=1.05)
    return met


def predict() -> bool:
    x = np.random.default_rng(0).uniform(-1, 1, (1000, INPUTS))
    y = np.digitize(target(x), [-0.5, 0.5])
    sides = [partial(model.fit(x, y).predict, x[:1]) for model in (SlimELMClassifier(), SVC())]
    ours, svc = np.min([[cpu_seconds(side, 1000) for side in sides] for _ in range(5)], axis=0)
    print(f"one row: slimelm {ours * 1e6:.1f} us, SVC {svc * 1e6:.1f} us")
    return verdict("one-row predict, times as fast as SVC", svc / ours, least=5)


@contextmanager
def local_cluster(workers: int) -> Iterator[Any]:
    """A client of one-thread worker processes of 500 MB each, on loopback, with no dashboard."""
    with (
        tempfile.TemporaryDirectory() as folder,
        dask.config.set({"distributed.worker.profile.enabled": False}),
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            memory_limit="500MB",
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # else it takes port 8787
            local_directory=folder,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def train_on(client: Any, partitions: int) -> tuple[SlimELMRegressor, float]:
    """Returns a model of rows that the workers generate, and the seconds that it took."""
    shape, chunks = (partitions * PARTITION_ROWS, INPUTS), (PARTITION_ROWS, INPUTS)
    generator = da.random.default_rng(0)
    x = generator.uniform(-1, 1, shape, chunks=chunks)
    y = x.map_blocks(target, drop_axis=1, dtype=float)
    started = time.perf_counter()
    with client.as_current():
        model = slimelm.dask.fit(SlimELMRegressor("relm", nodes=NODES), x, y)
    return model, time.perf_counter() - started


def agreement() -> bool:
    """Two workers against one process, on sets sorted by class and cut into 8 partitions."""
    met = True
    with local_cluster(2) as client, client.as_current():
        for name in ("adult", "shuttle", "skin"):
            train, test = folds(name)[0].frames()
            train = train.sort_values("target", kind="stable", ignore_index=True)
            parts = dd.from_pandas(train, npartitions=8)
            x, y, y_test = train.iloc[:, :-1], train["target"], test.pop("target")
            for method in ("relm", "cp-relm-1", "sbelm"):
                one, many = (SlimELMClassifier(method, nodes=50, split="rows") for _ in range(2))
                one.fit(x, y)
                slimelm.dask.fit(many, parts[list(x)], parts["target"])
                if method == "sbelm":
                    gap = 100 * abs(one.score(test, y_test) - many.score(test, y_test))
                    met &= verdict(f"{name}, sbelm: gap in points", gap, most=0.3)
                else:
                    gap = np.abs(one.predict_proba(test) - many.predict_proba(test)).max()
                    met &= verdict(f"{name}, {method}: worst gap in probability", gap, most=1e-6)
    return met


def peak_megabytes() -> float:
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def large() -> bool:
    partitions, run_pass = 100, slimelm.dask._run_pass
    passes: list[tuple[object, ...]] = []

    def measured(data: Any, job: Any) -> Any:
        before = sum(client.run(time.process_time).values())
        total = run_pass(data, job)
        each = (sum(client.run(time.process_time).values()) - before) / partitions
        merge = cpu_seconds(lambda: slimelm.dask._merge(job, *[[total]] * slimelm.dask._FAN_IN))
        sizes = f"{len(job.empty):,}", f"{len(total.json):,}"
        passes.append((len(passes) + 1, *sizes, f"{each:.3f}", f"{merge:.3f}"))
        return total

    with local_cluster(2) as client:
        processes = client.run(os.getpid)
        train_on(client, 4)  # so that the workers' imports are not counted
        with mock.patch.object(slimelm.dask, "_run_pass", measured):
            model, seconds = train_on(client, partitions)
        restarted = len(set(processes.values()) - set(client.run(os.getpid).values()))
        peak = max(client.run(peak_megabytes).values())
    x = np.random.default_rng(1).uniform(-1, 1, (10_000, INPUTS))
    print(f"{seconds:.1f} s; R2 on new rows {model.score(x, target(x)):.3f}")
    header = "Pass", "Bytes sent", "Bytes of sums", "CPU s a partition", "CPU s a merge of 4"
    print(markdown(header, passes))
    met = verdict("millions of rows trained", model.summary_["rows"] / 1e6, least=20, most=20)
    met &= verdict("workers restarted", restarted, most=0)
    return met & verdict("a worker's peak memory, MB", peak, most=500)


def scaling() -> bool:
    seconds = []
    for workers in (1, 2):
        with local_cluster(workers) as client:
            train_on(client, 4)
            seconds.append(train_on(client, 50)[1])
    print(f"10 million rows: one worker {seconds[0]:.1f} s, two {seconds[1]:.1f} s")
    return verdict("two workers, times as fast as one", seconds[0] / seconds[1], least=1.6)


def main() -> None:
    parts = {part.__name__: part for part in (fit, predict, agreement, large, scaling)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts))
    names = parser.parse_args().parts or list(parts)
    if unknown := set(names) - set(parts):
        parser.error(f"unknown part {unknown.pop()!r}")
    results = [parts[name]() for name in names]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
