"""Do stated scores, intervals and recalls hold on rows that training never saw?

    python -m bench.scores [notes|intervals|recall|groups ...] [--sets A,B]

Each set's figures are kept under the build folder until the command is built again.
"""

from __future__ import annotations

import argparse
import io
import json
import subprocess
from collections.abc import Callable

import numpy as np
import pandas as pd

from bench import data, protocol

FOLDER = protocol.RESULTS / "scores"
MODEL = FOLDER / "model.json"
RARE = ("ai4i", "mammography", "wilt")
CAUSES = {
    "blocks": "neighbouring rows",
    "recordings": "come in",
    "clock": "a clock",
    "groups": "rows' sources",
}

Figures = dict[str, str]  # a set's row of a table, which is empty if the set does not suit


def predicted(*arguments: object) -> pd.DataFrame:
    return pd.read_csv(io.StringIO(protocol.slimelm("predict", MODEL, *arguments)))


def notes(name: str) -> Figures:
    """Why training says that a set's rows are not independent, if it does."""
    file = data.path(name, "broad")
    options = ("--task", file.parent.name, "--effort", "low", "--threads", "1")
    command = [str(word) for word in (protocol.COMMAND, "train", file, "-o", MODEL, *options)]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    causes = [cause for cause, words in CAUSES.items() if words in said]
    return {"Ties": ", ".join(causes)} if causes else {}


def intervals(name: str) -> Figures:
    """Of 90%, on the regressions of over 2,000 rows."""
    file = data.path(name, "broad")
    if file.parent.name != "regression" or data.content(file).count(b"\n") <= 2001:
        return {}
    bands = []
    for fold in protocol.folds(name):
        protocol.train(fold, MODEL)
        band, truth = predicted(fold.test, "--interval", 0.9), pd.read_csv(fold.test)["target"]
        fifth = pd.qcut(band["prediction"].rank(method="first"), 5, labels=False)
        bands.append(band.assign(inside=truth.between(band["lower"], band["upper"]), fifth=fifth))
    every = pd.concat(bands)
    return {
        "Coverage": f"{100 * every['inside'].mean():.1f}",
        "Worst fifth": f"{100 * every.groupby('fifth')['inside'].mean().min():.1f}",
    }


def recall(name: str) -> Figures:
    """Pooled over all five folds, since one holds only about 50 rows of the class."""
    if name not in RARE:
        return {}
    frame = pd.read_csv(data.path(name, "broad"))
    rare = frame["target"].value_counts().idxmin()
    place = np.random.RandomState(0).permutation(len(frame)) % 5
    fold = protocol.Fold(name, FOLDER / "train.csv", FOLDER / "test.csv")
    truth, said = [], []
    for k in range(5):
        frame[place != k].to_csv(fold.train, index=False)
        frame[place == k].to_csv(fold.test, index=False)
        protocol.train(fold, MODEL, "--recall", f"{rare}=0.9")
        said += list(predicted(fold.test)["prediction"] == rare)
        truth += list(frame["target"][place == k] == rare)
    hits = float(np.sum(np.logical_and(truth, said)))
    return {"Recall": f"{hits / sum(truth):.3f}", "Precision": f"{hits / sum(said):.2f}"}


def groups(name: str) -> Figures:
    """Training on a random half of the groups and testing on the rest, as a mean of six draws."""
    frame = pd.read_csv(data.path(name, "drift"))
    fold = protocol.Fold(name, FOLDER / "train.csv", FOLDER / "test.csv")
    every, scores = frame["batch"].unique(), []
    for seed in range(6):
        known = frame["batch"].isin(np.random.RandomState(seed).permutation(every)[::2])
        frame[known].to_csv(fold.train, index=False)
        frame[~known].to_csv(fold.test, index=False)
        stated = protocol.train(fold, MODEL, "--group", "batch")["validation"]
        new = json.loads(protocol.slimelm("eval", MODEL, fold.test, "--json"))
        scores.append([100 * stated["accuracy"], 100 * new["accuracy"]])
    gaps = -np.diff(scores)
    return {
        "Groups trained on": str(len(every[::2])),
        **dict(
            zip(("Stated", "New groups"), map("{:.1f}".format, np.mean(scores, 0)), strict=True)
        ),
        "Stated less new, by draw": f"{gaps.min():+.1f} to {gaps.max():+.1f}",
    }


def kept(measure: Callable[[str], Figures], name: str) -> Figures:
    file = FOLDER / f"{name}-{measure.__name__}.json"
    if not file.exists() or file.stat().st_mtime < protocol.COMMAND.stat().st_mtime:
        file.write_text(json.dumps(measure(name)))
    figures: Figures = json.loads(file.read_text())
    return figures


def main() -> None:
    measures = {measure.__name__: measure for measure in (notes, intervals, recall, groups)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="*", metavar="|".join(measures))
    parser.add_argument("--sets", help="only these, between commas")
    given = parser.parse_args()
    FOLDER.mkdir(parents=True, exist_ok=True)
    for measure in given.measures or measures:
        kind = "drift" if measure == "groups" else "broad"
        wanted = [n for n in data.files(kind) if not given.sets or n in given.sets.split(",")]
        names = data.present(wanted, kind) if wanted else ()
        rows = {name: row for name in names if (row := kept(measures[measure], name))}
        if rows:
            header = ["Set", *next(iter(rows.values()))]
            lines = [[f"`{name}`", *row.values()] for name, row in rows.items()]
            print(protocol.markdown(header, lines), end="\n\n")


if __name__ == "__main__":
    main()
