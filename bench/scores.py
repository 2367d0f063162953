"""Do stated scores, intervals and recalls hold on rows that training never saw?

    python -m bench.scores [notes|intervals|recall|groups ...] [--sets A,B] [--release COMMAND]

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
from bench.protocol import Fold, verdict

FOLDER = protocol.RESULTS / "scores"
SERIES = (
    *("bike_sharing", "eeg_eye", "electricity", "gas_drift"),
    *("gas_turbine", "ozone", "wall_robot"),
)
RARE = ("ai4i", "mammography", "wilt")
CAUSES = {
    "blocks": "neighbouring rows",
    "recordings": "come in",
    "clock": "a clock",
    "groups": "rows' sources",
}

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


def bounds(command: Path, model: Path, fold: Fold) -> pd.DataFrame:
    text = run(command, "predict", model, fold.test, "--interval", 0.9).stdout
    found, truth = pd.read_csv(io.StringIO(text)), pd.read_csv(fold.test)["target"]
    return found.assign(
        inside=truth.between(found["lower"], found["upper"]),
        width=found["upper"] - found["lower"],
        fifth=pd.qcut(found["prediction"].rank(method="first"), 5, labels=False),
    )


def measure_intervals(name: str, command: Path) -> Figures:
    model, bands = FOLDER / "model.json", []
    for fold in protocol.folds(name):
        random = ("--split", "rows") if command == protocol.COMMAND else ()
        run(command, "train", fold.train, "-o", model, "--task", "regression", *random)
        bands.append(bounds(command, model, fold))
    every = pd.concat(bands)
    return {
        "coverage": 100 * every["inside"].mean(),
        "worst_fifth": 100 * every.groupby("fifth")["inside"].mean().min(),
        "width": every["width"].mean(),
    }


def intervals(name: str, command: Path = protocol.COMMAND) -> Figures:
    key = name if command == protocol.COMMAND else f"{name}-release"
    return kept(key, command, partial(measure_intervals, name, command))


def check_notes(names: Sequence[str], _: Path | None) -> bool:
    """Which sets get the note that their rows are not independent."""
    noted = set()
    for name in names:
        options = ("-o", FOLDER / "model.json", "--task", task_of(name), "--effort", "low")
        notes = run(protocol.COMMAND, "train", data.path(name, "broad"), *options).stderr
        if causes := [cause for cause, words in CAUSES.items() if words in notes]:
            print(f"        {name}: {', '.join(causes)}")
            noted.add(name)
    series = set(SERIES) & set(names)
    print("Noted, and not a series:", sorted(noted - series))
    return verdict(f"series not noted: {sorted(series - noted)}", len(series - noted), most=0)


def check_intervals(names: Sequence[str], release: Path | None) -> bool:
    met, widths = True, []
    for name in names:
        if task_of(name) != "regression" or data.content(data.path(name)).count(b"\n") <= 2001:
            continue
        figures = intervals(name)
        met &= verdict(f"{name}: coverage, %", figures["coverage"], least=87, most=93)
        met &= verdict(f"{name}: in the worst fifth, %", figures["worst_fifth"], least=82)
        if release:
            widths.append(figures["width"] / intervals(name, release)["width"])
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
        run(
            protocol.COMMAND,
            "train",
            train,
            "-o",
            model,
            "--recall",
            f"{rare}=0.9",
            "--split",
            "rows",
        )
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
        "notes": check_notes,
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
