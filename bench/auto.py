"""`auto` with its defaults on the 26 original tables and three large ones, against release 1.

    python -m bench.auto [sets] [large] [threads] [growth]

With no words, all of them run. Times are CPU seconds on one thread, for the whole command.
"""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd

from bench import data, protocol
from bench.protocol import CLASSIFICATION, REGRESSION, Fold, geometric_mean, verdict

SEEDS = (1, 2, 3)
MODEL = protocol.RESULTS / "auto-model.json"


def run_fold(fold: Fold, *options: object) -> dict[str, float]:
    start = protocol.command_seconds()
    protocol.train(fold, MODEL, *options)
    seconds = protocol.command_seconds() - start
    return protocol.score(fold, MODEL) | {"bytes": protocol.int8_bytes(MODEL), "seconds": seconds}


def run_sets(names: Sequence[str]) -> pd.DataFrame:
    """A row for each set, with its means over the folds and seeds."""
    means = {
        name: pd.DataFrame(
            run_fold(fold, "--seed", seed) for fold in protocol.folds(name) for seed in SEEDS
        ).mean()
        for name in data.present(names)
    }
    table = pd.DataFrame(means).T
    print(table.to_string(float_format="{:.5g}".format), end="\n\n", flush=True)
    return table


def sets() -> list[bool]:
    classes, targets = run_sets(CLASSIFICATION), run_sets(REGRESSION)
    for table in (classes, targets):
        print(table[["bytes", "seconds"]].apply(geometric_mean).round(2).to_dict())
    return [
        verdict("mean accuracy", classes["score"].mean(), least=87.65),
        verdict("mean log loss", classes["log_loss"].mean(), most=0.290),
        verdict("mean relative RMSE", targets["score"].mean(), most=0.4152),
    ]


def large() -> list[bool]:
    bounds = {"letter": {"least": 97.48}, "adult": {"least": 87.31}, "california": {"most": 0.3978}}
    scores = run_sets(tuple(bounds))["score"]
    return [verdict(str(name), score, **bounds[str(name)]) for name, score in scores.items()]


def wall_seconds(fold: Fold, threads: int, processes: int = 1) -> float:
    def train(k: int) -> None:
        protocol.train(fold, MODEL.with_stem(f"auto-{k}"), "--threads", threads)

    start = time.perf_counter()
    with ThreadPoolExecutor(processes) as pool:
        list(pool.map(train, range(processes)))
    return time.perf_counter() - start


def threads() -> list[bool]:
    """The least of three wall times. Two processes at once show what the machine itself allows."""
    met = []
    for name in data.present(("california", "adult", "shuttle")):
        fold = protocol.folds(name)[0]
        runs = [[wall_seconds(fold, *way) for way in ((1, 1), (2, 1), (1, 2))] for _ in range(3)]
        one, two, both = np.min(runs, axis=0)
        what = f"{name}: two processes do {2 * one / both:.2f} times the work of one; two threads"
        met.append(verdict(what, one / two, least=1.7))
    return met


def growth() -> list[bool]:
    """Time against rows, on ever larger samples of two sets."""
    met = []
    for name, sizes in (("california", (1000, 4000, 16000)), ("skin", (3000, 24000, 192000))):
        fold = protocol.folds(name)[0]
        rows = pd.read_csv(fold.train).sample(frac=1, random_state=0)
        part = Fold(name, protocol.RESULTS / "auto-part.csv", fold.test)
        seconds = []
        for size in sizes:
            rows[:size].to_csv(part.train, index=False)
            seconds.append(run_fold(part)["seconds"])
        print(name, json.dumps(dict(zip(sizes, np.round(seconds, 2), strict=True))))
        power = np.polyfit(np.log(sizes), np.log(seconds), 1)[0]
        met.append(verdict(f"{name}: time grows as the rows to the power", power, most=1))
    return met


def main() -> int:
    steps: dict[str, Callable[[], list[bool]]] = {
        step.__name__: step for step in (sets, large, threads, growth)
    }
    chosen = sys.argv[1:] or list(steps)
    if not set(chosen) <= set(steps):
        raise SystemExit(__doc__)
    met = [verdict for name in chosen for verdict in steps[name]()]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
