"""Anomaly models and guards against nearest neighbours: python -m bench.anomaly [SET...]

An anomaly model learns from the normal rows i with RandomState(0).permutation(rows)[i] % 2 == 0,
and its compiled int8 export scores all the other rows.

With --guard, a guard is trained on the protocol's first fold less one class, for each class in
turn. It and the neighbours are scored by the share of that class's rows that they flag, when the
neighbours raise as many false alarms on the fold's other test rows as the guard does.

With --few, a model learns from a few normal rows drawn at random, and is scored by the share of the
other normal rows that it flags, and of the anomalies.
"""

from __future__ import annotations

import argparse
import ctypes
import json
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestNeighbors

from bench import data
from bench.protocol import Array, folds, geometric_mean, markdown, slimelm, verdict

GUARDED = ("segment", "texture", "dry_bean", "gas_drift")
FEW_ROWS, DRAWS = (10, 20, 30, 50, 100, 300), 5


class Export:
    """A model's export, compiled and loaded. Its inputs must be numbers."""

    def __init__(self, model: Path, precision: str, *options: object) -> None:
        source = Path(tempfile.mkdtemp(dir=model.parent)) / "m.c"
        arguments = ("export", model, "-o", source, "--precision", precision, "--json", *options)
        self.facts: dict[str, Any] = json.loads(slimelm(*arguments))
        described = json.loads(slimelm("inspect", model, "--json"))
        self.inputs, self.classes = described["inputs"], described["classes"]
        self.state_bytes = described.get("learner", {}).get("state_bytes")
        library = source.with_suffix(".so")
        subprocess.run(["cc", "-O1", "-shared", "-fPIC", source, "-lm", "-o", library], check=True)
        self.c = ctypes.CDLL(str(library))

    def rows(self, frame: pd.DataFrame) -> Array:
        return np.ascontiguousarray(frame[self.inputs], np.float32)

    def call(self, name: str, frame: pd.DataFrame, *first: object) -> tuple[Array, Array]:
        """What a function returns for each row, and what it writes."""
        out = np.zeros((len(frame), max(len(self.classes), 1)), np.float32)
        function, pairs = getattr(self.c, name), zip(self.rows(frame), out, strict=True)
        return np.array([function(*first, x.ctypes, y.ctypes) for x, y in pairs]), out


def train(frame: pd.DataFrame, model: Path, *options: object) -> dict[str, Any]:
    table = model.with_suffix(".csv")
    frame.to_csv(table, index=False)
    summary: dict[str, Any] = json.loads(
        slimelm("train", table, "-o", model, "--threads", 1, "--json", "--split", "rows", *options)
    )
    return summary


def neighbours(known: pd.DataFrame, new: pd.DataFrame) -> Array:
    """The mean distance to five neighbours, in standardised inputs."""
    mean, spread = known.mean(), known.std(ddof=0).replace(0, 1)
    index = NearestNeighbors(n_neighbors=5).fit(((known - mean) / spread).to_numpy())
    distances: Array = index.kneighbors(((new - mean) / spread).to_numpy())[0]
    return np.asarray(distances.mean(1))


def detect(name: str, model: Path, split: int, seed: int, effort: str) -> dict[str, float]:
    frame = pd.read_csv(data.path(name, "anomaly"))
    strange = frame.pop("target").to_numpy() == 1
    learnt = (np.random.RandomState(split).permutation(len(frame)) % 2 == 0) & ~strange
    summary = train(frame[learnt], model, "--task", "anomaly", "--seed", seed, "--effort", effort)
    export, new, truth = Export(model, "int8"), frame[~learnt], strange[~learnt]
    flagged, scores = export.call("m_predict", new)
    return {
        "auc": roc_auc_score(truth, scores[:, 0]),
        "neighbours": roc_auc_score(truth, neighbours(frame[learnt], new)),
        "bytes": export.facts["bytes"],
        "normal rows": (~truth).sum(),
        "false alarms %": 100 * flagged[~truth].mean(),
        "seconds": summary["seconds"],
    }


def over_seeds(name: str, model: Path, given: argparse.Namespace) -> dict[str, float]:
    seeds = range(1, given.seeds + 1)
    table = pd.DataFrame(detect(name, model, given.split, seed, given.effort) for seed in seeds)
    lead = table["auc"].mean() - table["neighbours"].mean()
    return {**table.mean(), "bytes": table["bytes"].max(), "lead": lead}


def alarms_after(rows: int, names: Sequence[str], model: Path, effort: str) -> dict[str, float]:
    found, test = [], model.with_name("test.csv")
    for name in names:
        frame = pd.read_csv(data.path(name, "anomaly"))
        normal = frame[frame["target"] == 0]
        for draw in range(DRAWS if len(normal) >= rows + 100 else 0):
            known = normal.sample(rows, random_state=draw)
            train(known.drop(columns="target"), model, "--task", "anomaly", "--effort", effort)
            frame.drop(known.index).sample(frac=1, random_state=draw)[:2000].to_csv(
                test, index=False
            )
            labels = ("--target", "target", "--normal", 0)
            found.append(json.loads(slimelm("eval", model, test, *labels, "--json")))
    shares = 100 * pd.DataFrame(found)[["false_alarms", "recall"]]
    return {
        "false alarms %": shares["false_alarms"].mean(),
        "in nine of ten, at most": shares["false_alarms"].quantile(0.9),
        "caught %": shares["recall"].mean(),
    }


def guard(name: str, model: Path) -> dict[str, float]:
    known, test = folds(name)[0].frames()
    known_class, test_class, results = known["target"], test.pop("target"), []
    for left_out in sorted(set(known_class)):
        train(known[known_class != left_out], model, "--task", "classification", "--guard")
        export, unknown = Export(model, "int8"), (test_class == left_out).to_numpy()
        flagged = export.call("m_unfamiliar", test)[0]
        distances = neighbours(known[known_class != left_out].drop(columns="target"), test)
        limit = np.sort(distances[~unknown])[-1 - flagged[~unknown].sum()]
        plain = json.loads(model.read_text())
        del plain["guard"]
        model.write_text(json.dumps(plain))
        arguments = ("export", model, "-o", model.with_suffix(".h"), "--precision=int8", "--force")
        results.append(
            {
                "caught %": 100 * flagged[unknown].mean(),
                "neighbours %": 100 * (distances[unknown] > limit).mean(),
                "false alarms %": 100 * flagged[~unknown].mean(),
                "bytes": export.facts["bytes"],
                "without": json.loads(slimelm(*arguments, "--json"))["bytes"],
            }
        )
    table = pd.DataFrame(results)
    return {**table.mean(), "most growth": (table["bytes"] / table["without"]).max()}


def show(table: pd.DataFrame) -> None:
    rows = (
        [name, *(f"{value:.0f}" if value > 1000 else f"{value:.4g}" for value in row)]
        for name, row in table.iterrows()
    )
    print(markdown(["Set", *table.columns], rows))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*")
    parser.add_argument("--guard", action="store_true")
    parser.add_argument("--few", action="store_true")
    parser.add_argument("--split", type=int, default=0, help="another split, to develop on")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--effort", default="normal")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model.json"
        if given.guard:
            results = {name: guard(name, model) for name in data.present(given.sets or GUARDED)}
        else:
            names = data.present(given.sets or data.files("anomaly"), "anomaly")
            if given.few:
                results = {
                    f"{n} rows": alarms_after(n, names, model, given.effort) for n in FEW_ROWS
                }
            else:
                results = {n: over_seeds(n, model, given) for n in names}
    table = pd.DataFrame(results).T
    show(table)
    if given.few:
        return int(not verdict("false alarms %", table["false alarms %"].max(), most=2))
    if given.guard:
        shares = table["caught %"] / table["neighbours %"]
        met = [verdict(f"{n}: caught, over neighbours", s, least=0.9) for n, s in shares.items()]
        return int(not all([*met, verdict("growth in bytes", table["most growth"].max(), most=2)]))
    print(f"Mean AUC of the neighbours: {table['neighbours'].mean():.4f}")
    alarms = table["false alarms %"][table["normal rows"] > 1000]
    ahead = (table["auc"] > table["neighbours"]).mean()
    met = [
        verdict("mean AUC", table["auc"].mean(), least=0.911),
        *(
            [
                verdict("share ahead", ahead, least=0.5),
                verdict("bytes", table["bytes"].max(), most=2048),
            ]
            if given.effort == "high"
            else [verdict("bytes", geometric_mean(table["bytes"]), most=600)]
        ),
        *(verdict(f"{n}: false alarms %", rate, least=0.5, most=2) for n, rate in alarms.items()),
    ]
    return int(not all(met))


if __name__ == "__main__":
    raise SystemExit(main())
