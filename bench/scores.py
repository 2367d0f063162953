"""Do stated scores, intervals and recalls hold on rows that training never saw?

    python -m bench.scores [stated|intervals|recall|groups ...] [--sets A,B] [--release COMMAND]

Each set's figures are kept under the build folder until the command is built again. `--release`
names another build of the command, whose intervals' widths are compared.
"""

from __future__ import annotations

import argparse
import io
import json
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bench import data, protocol
from bench.protocol import Fold, geometric_mean, markdown, verdict

FOLDER = protocol.RESULTS / "scores"
SERIES = (
    *("bike_sharing", "eeg_eye", "electricity", "gas_drift"),
    *("gas_turbine", "ozone", "wall_robot"),
)
RARE = ("ai4i", "mammography", "wilt")
CAUSES = {"neighbours": "neighbouring rows", "clock": "like a clock", "category": "nearly gives"}

Figures = dict[str, Any]


def run(command: Path, *arguments: object) -> subprocess.CompletedProcess[str]:
    words = [str(command), *map(str, arguments), "--threads", "1"]
    return subprocess.run(words, capture_output=True, text=True, check=True)


def kept(key: str, command: Path, measure: Callable[[], Figures]) -> Figures:
    file = FOLDER / f"{key}.json"
    if not file.exists() or file.stat().st_mtime < command.stat().st_mtime:
        file.write_text(json.dumps(measure()))
    figures: Figures = json.loads(file.read_text())
    return figures


def task_of(name: str) -> str:
    return data.path(name, "broad").parent.name


def new_rows(fold: Fold) -> Path:
    """The fold's test rows that repeat no training row."""
    seen = set(fold.train.read_text().splitlines()[1:])
    header, *rows = fold.test.read_text().splitlines()
    rows = [row for row in rows if row not in seen]
    file = FOLDER / "new.csv"
    file.write_text("\n".join([header, *rows, ""]))
    return file


def bounds(command: Path, model: Path, fold: Fold) -> pd.DataFrame:
    text = run(command, "predict", model, fold.test, "--interval", 0.9).stdout
    found, truth = pd.read_csv(io.StringIO(text)), pd.read_csv(fold.test)["target"]
    return found.assign(
        inside=truth.between(found["lower"], found["upper"]),
        width=found["upper"] - found["lower"],
        fifth=pd.qcut(found["prediction"].rank(method="first"), 5, labels=False),
    )


def measure_broad(name: str, command: Path) -> Figures:
    """Means over the folds of the stated and the test loss; the notes; and the intervals."""
    model, task = FOLDER / "model.json", task_of(name)
    stated, tested, notes, intervals, rows = [], [], "", [], 0
    for fold in protocol.folds(name):
        done = run(command, "train", fold.train, "-o", model, "--task", task, "--json")
        summary, notes = json.loads(done.stdout), notes or done.stderr
        scores = json.loads(run(command, "eval", model, new_rows(fold), "--json").stdout)
        rows = summary["rows"] + len(fold.test.read_text().splitlines()) - 1
        if task == "classification":
            stated.append(summary["validation"]["log_loss"])
            tested.append(scores["log_loss"])
            continue
        scale = json.loads(model.read_text())["encoder"]["targets"][0]["scale"]
        stated.append(summary["validation"]["relative_rmse"])
        tested.append(scores["rmse"] / scale)
        intervals.append(bounds(command, model, fold))
    figures = {"rows": rows, "stated": np.mean(stated), "test": np.mean(tested), "notes": notes}
    if intervals:
        every = pd.concat(intervals)
        figures["coverage"] = 100 * every["inside"].mean()
        figures["worst_fifth"] = 100 * every.groupby("fifth")["inside"].mean().min()
        figures["width"] = every["width"].mean()
    return figures


def broad(name: str, command: Path = protocol.COMMAND) -> Figures:
    key = name if command == protocol.COMMAND else f"{name}-release"
    return kept(key, command, partial(measure_broad, name, command))


def check_stated(names: Sequence[str], _: Path | None) -> bool:
    sets = {name: broad(name) for name in names}
    ratios = {name: f["stated"] / f["test"] for name, f in sets.items()}
    causes = {n: [c for c, words in CAUSES.items() if words in f["notes"]] for n, f in sets.items()}
    header = ("Set", "Stated", "Test", "Ratio", "Note", "Wild cells")
    rows = [
        (
            *(name, f"{f['stated']:.4f}", f"{f['test']:.4f}", f"{ratios[name]:.2f}"),
            *(", ".join(causes[name]), "yes" * ("far outside" in f["notes"])),
        )
        for name, f in sets.items()
    ]
    print(markdown(header, rows))
    print("Noted, and not a series:", [n for n in names if causes[n] and n not in SERIES])
    print("A series, and not noted:", [n for n in names if not causes[n] and n in SERIES])
    met = verdict("stated / test loss", geometric_mean(ratios.values()), least=0.95, most=1.05)
    if small := [ratios[name] for name in names if sets[name]["rows"] < 1000]:
        met &= verdict("the same under 1,000 rows", geometric_mean(small), least=0.95, most=1.05)
    return met


def check_intervals(names: Sequence[str], release: Path | None) -> bool:
    met, widths = True, []
    for name in names:
        if task_of(name) != "regression" or data.content(data.path(name)).count(b"\n") <= 2001:
            continue
        figures = broad(name)
        met &= verdict(f"{name}: coverage, %", figures["coverage"], least=87, most=93)
        met &= verdict(f"{name}: in the worst fifth, %", figures["worst_fifth"], least=82)
        if release:
            widths.append(figures["width"] / broad(name, release)["width"])
            print(f"        {name}: width over the release's: {widths[-1]:.3f}")
    if widths:
        met &= verdict("mean width over the release's", float(np.mean(widths)), most=1)
    return met


def measure_recall(name: str) -> Figures:
    """Pooled over all five folds, since one holds only about 50 rows of the class."""
    frame = pd.read_csv(data.path(name, "broad"))
    rare = frame["target"].value_counts().idxmin()
    place = np.random.RandomState(0).permutation(len(frame)) % 5
    train, test, model = (FOLDER / file for file in ("train.csv", "test.csv", "model.json"))
    truth, predicted = [], []
    for k in range(5):
        frame[place != k].to_csv(train, index=False)
        frame[place == k].to_csv(test, index=False)
        run(protocol.COMMAND, "train", train, "-o", model, "--recall", f"{rare}=0.9")
        text = run(protocol.COMMAND, "predict", model, test).stdout
        predicted += list(pd.read_csv(io.StringIO(text))["prediction"] == rare)
        truth += list(frame["target"][place == k] == rare)
    hits = float(np.sum(np.logical_and(truth, predicted)))
    return {"recall": hits / sum(truth), "precision": hits / sum(predicted)}


def check_recall(names: Sequence[str], _: Path | None) -> bool:
    met = True
    for name in (name for name in RARE if name in names):
        figures = kept(f"{name}-recall", protocol.COMMAND, partial(measure_recall, name))
        what = f"{name}: recall, at a precision of {figures['precision']:.2f}"
        met &= verdict(what, figures["recall"], least=0.85, most=0.95)
    return met


def measure_groups(name: str) -> Figures:
    common = (data.path(name, "drift"), "--task", "classification", "--group", "batch", "--json")
    model = run(protocol.COMMAND, "train", *common, "-o", FOLDER / "model.json").stdout
    nested = run(protocol.COMMAND, "cv", *common).stdout
    return {
        "stated": 100 * json.loads(model)["validation"]["accuracy"],
        "nested": 100 * json.loads(nested)["accuracy"],
    }


def check_groups(names: Sequence[str], _: Path | None) -> bool:
    met = True
    for name in (name for name in data.files("drift") if name in names):
        figures = kept(f"{name}-groups", protocol.COMMAND, partial(measure_groups, name))
        what = f"{name}: stated {figures['stated']:.1f}% less nested {figures['nested']:.1f}%"
        met &= verdict(what, figures["stated"] - figures["nested"], least=-5, most=5)
    return met


def main() -> int:
    checks = {
        "stated": check_stated,
        "intervals": check_intervals,
        "recall": check_recall,
        "groups": check_groups,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", metavar="|".join(checks))
    parser.add_argument("--sets", help="only these, between commas")
    parser.add_argument("--release", type=Path)
    arguments = parser.parse_args()
    FOLDER.mkdir(parents=True, exist_ok=True)
    met = True
    for check in arguments.checks or checks:
        known = data.files("drift" if check == "groups" else "broad")
        wanted = [n for n in known if not arguments.sets or n in arguments.sets.split(",")]
        names = [name for name in wanted if known[name].exists()]
        if len(names) < len(wanted):
            print(f"{check}: {len(wanted) - len(names)} sets are not in {data.FOLDER}")
        if names:
            met &= checks[check](names, arguments.release)
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
