"""`auto` with its defaults, against every target set for it.

    python -m bench.auto [sets] [speed] [large] [threads] [growth] [parts] [plot]

With no words, all of them run. Times are CPU seconds on one thread; ours are for the whole command.
"""

from __future__ import annotations

import io
import json
import resource
import sys
import time
import warnings
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from bench import data, protocol
from bench.protocol import APART, CLASSIFICATION, REGRESSION, Fold, geometric_mean, verdict

SEEDS = (1, 2, 3)
SETS = (*CLASSIFICATION, *REGRESSION)
SAVED = protocol.RESULTS / "auto.csv"
MODEL = protocol.RESULTS / "auto-model.json"
SWITCHES = (
    *("", "--distil no", "--refine no", "--select-inputs no", "--log-inputs no"),
    *("--draw uniform", "--effort low"),
)


def command_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def coverage(fold: Fold) -> float:
    """The percentage of test rows inside the 90% interval."""
    band = pd.read_csv(
        io.StringIO(protocol.slimelm("predict", MODEL, fold.test, "--interval", 0.9))
    )
    truth = pd.read_csv(fold.test)["target"]
    return 100 * float(truth.between(band["lower"], band["upper"]).mean())


def run_fold(fold: Fold, *options: object) -> dict[str, float]:
    start = command_seconds()
    summary = protocol.train(fold, MODEL, *options)
    result = {"seconds": command_seconds() - start, "numbers": summary["numbers"]}
    result |= protocol.score(fold, MODEL)
    if fold.task == "classification":
        return result | {"expected": 100 * summary["validation"]["accuracy"]}
    expected = summary["validation"]["relative_rmse"]
    return result | {"expected": expected, "coverage": coverage(fold), "rows": summary["rows"]}


def run_sets(names: Sequence[str], *options: object, folds: int = 5) -> pd.DataFrame:
    """A row for each set, with its means over the folds."""
    means = {
        name: pd.DataFrame(run_fold(f, *options) for f in protocol.folds(name)[:folds]).mean()
        for name in names
    }
    return pd.DataFrame(means).T.rename_axis("set")


def headline(results: pd.DataFrame) -> list[float]:
    classes, targets = (results[results.index.isin(s)] for s in (CLASSIFICATION, REGRESSION))
    return [
        *(classes["score"].mean(), classes["log_loss"].mean(), geometric_mean(classes["numbers"])),
        *(targets["score"].mean(), geometric_mean(targets["numbers"])),
        geometric_mean([*classes["seconds"], *targets["seconds"]]),
    ]


def print_headlines(label: str, rows: dict[str, pd.DataFrame]) -> None:
    header = [label, "Accuracy", "Log loss", "Numbers", "Relative RMSE", "Numbers", "Seconds"]
    forms = (".2f", ".3f", ".0f", ".4f", ".0f", ".2f")
    lines = [[name, *map(format, headline(results), forms)] for name, results in rows.items()]
    print(protocol.markdown(header, lines), end="\n\n", flush=True)


def sets() -> list[bool]:
    runs = {str(seed): run_sets((*SETS, *APART), "--seed", seed) for seed in SEEDS}
    mean = pd.concat(runs.values()).groupby("set", sort=False).mean()
    mean.to_csv(SAVED)
    print_headlines("Seed", runs | {"Mean": mean})
    peers = protocol.recorded_peers()["score"]
    mean["svm"], mean["linear"] = peers["svm"], peers["linear"]
    print(mean.drop(columns="rows").to_string(float_format="{:.4g}".format), end="\n\n")
    classes, targets = mean.loc[[*CLASSIFICATION, *APART]], mean.loc[list(REGRESSION)]
    points = classes[["svm", "linear"]].max(axis=1) - classes["score"]
    excess = 100 * (targets["score"] / targets[["svm", "linear"]].min(axis=1) - 1)
    covered = targets.loc[targets["rows"] > 800, "coverage"]  # over 1,000 with the test rows
    accuracy, log_loss, class_numbers, rmse, target_numbers, _ = headline(mean)
    return [
        verdict("mean accuracy", accuracy, least=87.2),
        verdict("mean log loss", log_loss, most=0.300),
        verdict("numbers in a classifier", class_numbers, most=138),
        verdict("mean relative RMSE", rmse, most=0.415),
        verdict("numbers in a regression", target_numbers, most=120),
        verdict(f"most points behind SVM or linear ({points.idxmax()})", points.max(), most=3),
        verdict(f"most % behind in RMSE ({excess.idxmax()})", excess.max(), most=5),
        verdict(f"least coverage ({covered.idxmin()})", covered.min(), least=87),
        verdict(f"most coverage ({covered.idxmax()})", covered.max(), most=93),
    ]


def svm_seconds(fold: Fold) -> float:
    """The peer's grid search, by three folds on at most 4,000 rows, and its final fit."""
    from sklearn.model_selection import GridSearchCV
    from sklearn.svm import SVC, SVR

    warnings.filterwarnings("ignore", "The `probability` parameter")
    x, y, _, _ = fold.arrays()
    classifies = fold.task == "classification"
    y = y.astype(str) if classifies else (y - y.mean()) / y.std()
    grid = {
        "C": [0.25, 2, 16, 128] if classifies else [0.25, 2, 16],
        "gamma": [g / x.shape[1] for g in (1 / 16, 1 / 4, 1, 4)],
    }
    some = np.random.RandomState(0).permutation(len(y))[:4000]
    start = time.process_time()
    search = GridSearchCV(SVC() if classifies else SVR(), grid, cv=3, refit=False)
    best = search.fit(x[some], y[some]).best_params_
    (SVC(probability=True, **best) if classifies else SVR(**best)).fit(x, y)
    return time.process_time() - start


def speed() -> list[bool]:
    first = [protocol.folds(name)[0] for name in SETS]
    times = {f.name: {"auto": run_fold(f)["seconds"], "svm": svm_seconds(f)} for f in first}
    table = pd.DataFrame(times).T
    table.loc["geometric mean"] = ours, theirs = table.apply(geometric_mean)
    print(table.to_string(float_format="{:.2f}".format))
    return [verdict("time as a share of the SVM's", ours / theirs, most=1)]


def large() -> list[bool]:
    """`letter` is close to its target, so takes the mean of all the seeds."""
    runs = [run_sets(("letter",), "--seed", seed) for seed in SEEDS]
    results = pd.concat([*runs, run_sets(("adult", "california"))]).groupby("set").mean()
    print("letter by seed:", *(f"{run['score']['letter']:.3f}" for run in runs))
    print(results.to_string(float_format="{:.5g}".format))
    score, trees = results["score"], protocol.recorded_peers()["score"]["lightgbm"]
    excess = 100 * (score["california"] / trees["california"] - 1)
    return [
        verdict("letter accuracy", score["letter"], least=97.5),
        verdict("letter numbers", results["numbers"]["letter"], most=16000),
        verdict("adult, points behind LightGBM", trees["adult"] - score["adult"], most=1),
        verdict("california, % behind LightGBM", excess, most=10),
        verdict("california coverage", results["coverage"]["california"], least=87, most=93),
    ]


def threads() -> list[bool]:
    """Wall time on one thread and on two, which needs an idle machine."""
    met = []
    for name in data.present(("california", "adult")):
        fold = protocol.folds(name)[0]
        one, two = (protocol.train(fold, MODEL, "--threads", n)["seconds"] for n in (1, 2))
        met.append(verdict(f"{name}: {one:.1f} s over two threads' time", one / two, least=1.7))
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


def parts() -> list[bool]:
    """What each part is worth, on two folds of each set of under 2,000 rows."""
    small = [name for name in SETS if len(pd.read_csv(data.path(name))) < 2000]
    rows = {switch or "Defaults": run_sets(small, *switch.split(), folds=2) for switch in SWITCHES}
    print_headlines("Options", rows)
    return []


def plot() -> list[bool]:
    """Draws the results that `sets` saved."""
    from bench.auto_plot import draw

    draw(pd.read_csv(SAVED, index_col="set"), protocol.RESULTS / "accuracy-size.png")
    return []


def main() -> int:
    steps: dict[str, Callable[[], list[bool]]] = {
        step.__name__: step for step in (sets, speed, large, threads, growth, parts, plot)
    }
    chosen = sys.argv[1:] or list(steps)
    if not set(chosen) <= set(steps):
        raise SystemExit(__doc__)
    met = [verdict for name in chosen for verdict in steps[name]()]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
