"""Classifiers on another mounting: a ceiling fan, an armband, and a phone that is turned any way.

    python -m bench.mountings [fan|armband|phone ...] [--seeds N]

Each trains on its set's training part. Accuracy is the int8 export's, on each kind of test group.
"""

import argparse
import json
import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation

from bench import data, protocol, signal_sets

FOLDER = protocol.RESULTS / "mountings"
FAN = signal_sets.SignalSet("ceiling_fan", 200, 200, 200, 3, 4)
ARMBAND = signal_sets.SignalSet("myo_days", 50, 25, 200, 8, 8)
PHONE = signal_sets.SETS[0]
AXES = ["ax", "ay", "az"]
TURNS = 6  # of the phone, drawn evenly from all

Parts = Iterator[tuple[str, pd.DataFrame]]


def turned(rows: pd.DataFrame, turn: Rotation) -> pd.DataFrame:
    values = turn.apply(rows[AXES].to_numpy(copy=True)).round(5)
    return rows.assign(**dict(zip(AXES, values.T, strict=True)))


def fan_parts(test: pd.DataFrame) -> Parts:
    run = test.group.str.extract("(-deploy|-moving)", expand=False).fillna("later")
    yield from ((name, test[run == name]) for name in ("later", "-deploy", "-moving"))


def armband_parts(test: pd.DataFrame) -> Parts:
    for letter, name in {"N": "same place", "I": "turned in", "O": "turned out"}.items():
        yield name, test[test.group.str.endswith(letter)]


def phone_parts(test: pd.DataFrame) -> Parts:
    yield "as recorded", test
    quaternions = np.random.default_rng(0).normal(size=(TURNS, 4))
    for number, quaternion in enumerate(quaternions, 1):
        yield f"turn {number}", turned(test, Rotation.from_quat(quaternion))


CASES = {
    "fan": (FAN, "mountings", fan_parts, []),
    "armband": (ARMBAND, "mountings", armband_parts, []),
    "phone": (PHONE, "signals", phone_parts, ["--mounting", "any"]),
}


def measure(case: str, seeds: int) -> pd.DataFrame:
    """Accuracy, with a row for each seed and a column for each part."""
    signal, folder, parts, options = CASES[case]
    rows = pd.read_csv(data.path(signal.name, folder))
    train = rows[rows.split == "train"]
    test = rows[(rows.split == "test") & rows.target.isin(train.target)]
    FOLDER.mkdir(parents=True, exist_ok=True)
    known, model = signal_sets.write(train, FOLDER / "train.csv"), FOLDER / "m.json"
    files = {
        name: signal_sets.write(part, FOLDER / f"test-{k}.csv")
        for k, (name, part) in enumerate(parts(test))
    }
    export = ("export", model, "-o", FOLDER / "m.h", "--precision", "int8", "--force", "--json")
    results = []
    for seed in range(seeds):
        fixed = ("--seed", seed, "--threads", 1, "-o", model)
        protocol.slimelm("train", known, *signal.options(), *options, *fixed)
        checks = {k: json.loads(protocol.slimelm(*export, "--check", f)) for k, f in files.items()}
        results.append({name: 100 * check["exported_accuracy"] for name, check in checks.items()})
    return pd.DataFrame(results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*")
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    met = []
    for case in given.cases or CASES:
        if not data.present([CASES[case][0].name], CASES[case][1]):
            continue
        runs = measure(case, given.seeds)
        rows = [
            [part, f"{runs[part].mean():.1f}", " ".join(f"{each:.1f}" for each in runs[part])]
            for part in runs
        ]
        print(protocol.markdown([case, "accuracy", "by seed"], rows))
        if case == "fan":
            for part, least in zip(runs, (99, 99, 88), strict=True):
                met.append(protocol.verdict(f"the fan, {part}", runs[part].mean(), least=least))
        elif case == "armband":
            met.append(protocol.verdict("the armband's mean", runs.mean().mean(), least=91.3))
        else:
            moved = (runs.max(axis=1) - runs.min(axis=1)).max()
            met.append(protocol.verdict("the most that a turn moves the score", moved, most=2))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
