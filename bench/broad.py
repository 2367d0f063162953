"""`auto` with its defaults on 44 tables, against the best of five peers.

    python -m bench.broad [--seeds N] [--resume] [SET ...]

A set uses its first ceil(5000 / rows) folds. A loss is the log loss or the relative RMSE, plus
0.01. Times are CPU seconds on one thread for the first fold and seed, ours for the whole command.
With --resume, sets that an earlier run finished are not run again.
"""

from __future__ import annotations

import argparse
import io
import json
import sys
import time

import numpy as np
import pandas as pd

from bench import data, protocol
from bench.protocol import Array, Fold, command_seconds, geometric_mean, verdict

SAVED = protocol.RESULTS / "broad"
MODEL = SAVED / "model.json"
FLOOR = 0.01


class BroadFold(Fold):
    @property
    def task(self) -> str:
        return data.path(self.name, "broad").parent.name


def folds(name: str) -> list[BroadFold]:
    rows = data.content(data.path(name, "broad")).count(b"\n") - 1
    return [BroadFold(f.name, f.train, f.test) for f in protocol.folds(name)[: -(-5000 // rows)]]


def row_losses(fold: Fold) -> Array:
    """For each test row, the log loss, or the squared error over the training variance."""
    y, truth = (frame["target"].to_numpy() for frame in fold.frames())
    proba = ["--proba"] * (fold.task == "classification")
    out = pd.read_csv(io.StringIO(protocol.slimelm("predict", MODEL, fold.test, *proba)))
    if not proba:
        return np.asarray((out["prediction"].to_numpy() - truth) ** 2 / np.var(y))
    labels = np.array([name.removeprefix("p_") for name in out.columns[1:]])
    p = out.iloc[:, 1:].to_numpy() * (labels == truth.astype(str)[:, None])
    return np.asarray(-np.log(np.maximum(p.sum(1), 1e-6)))


def run_fold(fold: Fold, seed: int) -> dict[str, float]:
    start = command_seconds()
    summary = protocol.train(fold, MODEL, "--seed", seed)
    seconds = command_seconds() - start
    losses = row_losses(fold)
    seen = set(fold.train.read_text().splitlines())
    fresh = np.array([row not in seen for row in fold.test.read_text().splitlines()[1:]])
    power, key = (1, "log_loss") if fold.task == "classification" else (0.5, "relative_rmse")
    return {
        "loss": losses.mean() ** power,
        "fresh": losses[fresh].mean() ** power,
        "stated": summary["validation"][key],
        "bytes": protocol.int8_bytes(MODEL),
        "rules": summary["node_kinds"].get("rule", 0),
        "rows": len(losses) + summary["rows"],
        "seconds": seconds,
    }


def lightgbm_seconds(fold: Fold) -> float:
    """At rate 0.05: rounds by early stopping on a fifth of the rows, a refit, and a prediction."""
    import lightgbm

    x, y, x_test, _ = fold.arrays()
    settings = {"learning_rate": 0.05, "num_threads": 1, "verbose": -1, "objective": "l2"}
    if fold.task == "classification":
        classes, y = np.unique(y.astype(str), return_inverse=True)
        several = {"objective": "multiclass", "num_class": len(classes)}
        settings |= several if len(classes) > 2 else {"objective": "binary"}
    held = np.random.RandomState(0).permutation(len(y)) % 5 == 0
    start = time.process_time()
    rounds = lightgbm.train(
        settings,
        lightgbm.Dataset(x[~held], y[~held]),
        2000,
        valid_sets=[lightgbm.Dataset(x[held], y[held])],
        callbacks=[lightgbm.early_stopping(50, verbose=False)],
    ).best_iteration
    lightgbm.train(settings, lightgbm.Dataset(x, y), rounds).predict(x_test, num_threads=1)
    return time.process_time() - start


def run_set(name: str, seeds: int, resume: bool) -> dict[str, float]:
    saved = SAVED / f"{name}-{seeds}.json"
    if not (resume and saved.exists()):
        own = folds(name)
        runs = pd.DataFrame(run_fold(f, seed) for seed in range(1, seeds + 1) for f in own)
        times = {"seconds": runs["seconds"][0], "lightgbm": lightgbm_seconds(own[0])}
        saved.write_text(json.dumps(runs.mean().to_dict() | times))
    result: dict[str, float] = json.loads(saved.read_text())
    return result


def recorded_losses(name: str) -> pd.DataFrame:
    table = data.recorded(name)
    classifies = table["task"] == "classification"
    return table.assign(loss=table["logloss"].where(classifies, table["score"]) + FLOOR)


def report(results: pd.DataFrame) -> list[bool]:
    peers, earlier = recorded_losses("broad"), recorded_losses("broad-release-1").set_index("set")
    best = peers.loc[peers.groupby("set")["loss"].idxmin()].set_index("set")
    results["ratio"] = (results["loss"] + FLOOR) / best["loss"]
    results["earlier"], results["peer"] = earlier["loss"] / best["loss"], best["peer"]
    results["task"] = best["task"]
    header = ["Set", "Loss", "Stated", "Ratio", "Release 1", "Best peer", "Bytes", "Rules"]
    forms = {"loss": ".3f", "stated": ".3f", "ratio": ".2f", "earlier": ".2f", "peer": ""}
    forms |= {"bytes": ",.0f", "rules": ".0f", "seconds": ".1f", "lightgbm": ".1f"}
    lines = [
        [f"`{name}`", *(format(row[key], form) for key, form in forms.items())]
        for name, row in results.iterrows()
    ]
    print(protocol.markdown([*header, "Seconds", "LightGBM's"], lines), end="\n\n")

    met = [
        verdict(f"loss over the best peer's, {task}", geometric_mean(rows["ratio"]), most=most)
        for task, most in (("classification", 1), ("regression", 0.87))
        if len(rows := results[results["task"] == task])
    ]
    for label, rows in (("all sets", results), ("under 1,000 rows", results.query("rows < 1000"))):
        if len(rows):
            stated = geometric_mean(rows["stated"] / rows["fresh"])
            met.append(verdict(f"stated over test loss, {label}", stated, least=0.95, most=1.05))
    slower = geometric_mean(results["seconds"] / results["lightgbm"])
    return [
        *met,
        verdict("sets above 1.15", (results["ratio"] > 1.15).sum(), most=2),
        verdict("constant bytes at int8", geometric_mean(results["bytes"]), most=600),
        verdict("time over LightGBM's", slower, most=1.7),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("sets", nargs="*", default=list(data.files("broad")))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--resume", action="store_true")
    given = parser.parse_args()
    SAVED.mkdir(parents=True, exist_ok=True)
    names = data.present(given.sets, "broad")
    results = pd.DataFrame([run_set(n, given.seeds, given.resume) for n in names], index=names)
    return 0 if all(report(results)) else 1


if __name__ == "__main__":
    sys.exit(main())
