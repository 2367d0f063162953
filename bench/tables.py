"""`auto` on one table: the export that a user would ship, and its time beside LightGBM's."""

from __future__ import annotations

import io
import json
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd

from bench import protocol
from bench.protocol import Array, Fold

SAVED = protocol.RESULTS / "tables"


def shipped(model: Path, fold: Fold) -> dict[str, Any]:
    """What `export --check` says at the narrowest precision that it does not refuse."""
    options = ("-o", model.with_suffix(".h"), "--name", "m", "--force", "--json", "--threads", 1)
    for precision in ("int8", "int16", "float", "double"):
        try:
            checked = (*options, "--precision", precision, "--check", fold.test)
            told: dict[str, Any] = json.loads(protocol.slimelm("export", model, *checked))
        except RuntimeError as refusal:
            if "use --precision" not in str(refusal):
                raise
        else:
            return told
    raise RuntimeError(f"no precision holds {model}")


def fresh_loss(model: Path, fold: Fold, y: Array, truth: Array) -> float:
    """The saved model's loss on the test rows that repeat no training row."""
    seen = set(fold.train.read_text().splitlines())
    fresh = np.array([row not in seen for row in fold.test.read_text().splitlines()[1:]])
    proba = ["--proba"] * (fold.task == "classification")
    out = pd.read_csv(io.StringIO(protocol.slimelm("predict", model, fold.test, *proba)))[fresh]
    if not proba:
        return protocol.relative_rmse(out["prediction"].to_numpy(), truth[fresh], y)
    classes = [name.removeprefix("p_") for name in out.columns[1:]]
    return protocol.class_scores(classes, out.iloc[:, 1:].to_numpy(), truth[fresh])["log_loss"]


def run_fold(fold: Fold, seed: int) -> dict[str, float]:
    """A loss is the log loss or the relative RMSE: the export's, but for `saved` and `fresh`."""
    model = SAVED / f"{fold.name}.model.json"
    start = protocol.command_seconds()
    validation = protocol.train(fold, model, "--seed", seed)["validation"]
    seconds = protocol.command_seconds() - start
    told = shipped(model, fold)
    y, truth = (frame["target"].to_numpy() for frame in fold.frames())
    classifies = fold.task == "classification"
    key, unit = ("log_loss", 1.0) if classifies else ("rmse", float(np.std(y)))
    return {
        "loss": told[f"exported_{key}"] / unit,
        "saved": told[key] / unit,
        "fresh": fresh_loss(model, fold, y, truth),
        "stated": validation["log_loss" if classifies else "relative_rmse"],
        "accuracy": 100 * told.get("exported_accuracy", np.nan),
        "bytes": told["bytes"],
        "wider": told["precision"] != "int8",
        "seconds": seconds,
    }


def boost(x: Array, y: Array, new: Array, **objective: object) -> Array:
    """LightGBM at rate 0.05: rounds by early stopping on a fifth of the rows, then a refit."""
    settings = {"learning_rate": 0.05, "num_threads": 1, "verbose": -1, **objective}
    held = np.random.RandomState(0).permutation(len(y)) % 5 == 0
    rounds = lightgbm.train(
        settings,
        lightgbm.Dataset(x[~held], y[~held]),
        2000,
        valid_sets=[lightgbm.Dataset(x[held], y[held])],
        callbacks=[lightgbm.early_stopping(50, verbose=False)],
    ).best_iteration
    model = lightgbm.train(settings, lightgbm.Dataset(x, y), rounds)
    return np.asarray(model.predict(new, num_threads=1))


def lightgbm_seconds(fold: Fold) -> float:
    x, y, x_test, _ = fold.arrays()
    objective: dict[str, object] = {"objective": "l2"}
    if fold.task == "classification":
        classes, y = np.unique(y.astype(str), return_inverse=True)
        several = {"objective": "multiclass", "num_class": len(classes)}
        objective = several if len(classes) > 2 else {"objective": "binary"}
    start = time.process_time()
    boost(x, y, x_test, **objective)
    return time.process_time() - start


def run_seed(folds: Sequence[Fold], seed: int, resume: bool, timed: bool) -> dict[str, float]:
    """Means over the folds. Times are the first fold's, where LightGBM runs just before us."""
    saved = SAVED / f"{folds[0].name}-{seed}.json"
    if not (resume and saved.exists()):
        times = {"lightgbm": lightgbm_seconds(folds[0])} if timed else {}
        runs = pd.DataFrame(run_fold(fold, seed) for fold in folds)
        saved.write_text(
            json.dumps(runs.mean().to_dict() | times | {"seconds": runs["seconds"][0]})
        )
    result: dict[str, float] = json.loads(saved.read_text())
    return result


def measure(
    sets: Mapping[str, Sequence[Fold]], seeds: int, resume: bool, timed: bool = True
) -> pd.DataFrame:
    """A row for each set, with its means over the seeds. Times are the first seed's."""
    SAVED.mkdir(parents=True, exist_ok=True)
    rows = {}
    for name, folds in sets.items():
        runs = [run_seed(folds, seed, resume, timed and seed == 1) for seed in range(1, seeds + 1)]
        rows[name] = pd.DataFrame(runs).mean().to_dict() | {"seconds": runs[0]["seconds"]}
    return pd.DataFrame(rows).T
