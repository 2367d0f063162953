"""Several labels a row, against a LightGBM for each: python -m bench.multilabel [SET...]

Row i is in fold RandomState(0).permutation(rows)[i] % 5. LightGBM has a rate of 0.05, finds its
rounds by early stopping on a fifth of the training rows, and is then fitted to them all.
"""

from __future__ import annotations

import argparse
import json
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from bench import data
from bench.anomaly import show, train
from bench.protocol import slimelm, verdict
from bench.tables import boost


def measure(known: pd.DataFrame, new: pd.DataFrame, model: Path) -> dict[str, float]:
    labels = [column for column in known if column.startswith("target_")]
    summary = train(known, model, "--task", "multilabel", "--target", ",".join(labels))
    new.to_csv(model.with_suffix(".csv"), index=False)
    scores = json.loads(slimelm("eval", model, model.with_suffix(".csv"), "--json"))
    x, x_new = (frame.drop(columns=labels).to_numpy(float) for frame in (known, new))
    started = time.process_time()
    p = np.column_stack(
        [boost(x, known[label].to_numpy(), x_new, objective="binary") for label in labels]
    )
    chance = np.where(new[labels], p, 1 - p)
    return {
        "log loss": scores["log_loss"],
        "LightGBM's": -np.log(np.maximum(chance, 1e-6)).mean(),
        "F1": scores["f1"],
        "numbers": summary["numbers"],
        "LightGBM's seconds": time.process_time() - started,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*")
    parser.add_argument("--folds", type=int, default=5, help="how many of the five to test")
    given, results = parser.parse_args(), {}
    for name in data.present(given.sets or data.files("multilabel"), "multilabel"):
        frame = pd.read_csv(data.path(name, "multilabel"))
        fold = np.random.RandomState(0).permutation(len(frame)) % 5
        with tempfile.TemporaryDirectory() as folder:
            model = Path(folder) / "model.json"
            each = [measure(frame[fold != k], frame[fold == k], model) for k in range(given.folds)]
        results[name] = pd.DataFrame(each).mean()
    table = pd.DataFrame(results).T
    show(table)
    ratios = table["log loss"] / table["LightGBM's"]
    met = [verdict(f"{name}: log loss over LightGBM's", r, most=1) for name, r in ratios.items()]
    return int(not all(met))


if __name__ == "__main__":
    raise SystemExit(main())
