"""Prediction with auto's model against LIBSVM and LightGBM, C call against C call."""

import ctypes
import subprocess
from pathlib import Path

import lightgbm
import numpy as np
from sklearn.datasets import dump_svmlight_file
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC, SVR

from bench import data, protocol
from bench.protocol import Array
from bench.reproduce.library import matrix

SETS = (*protocol.CLASSIFICATION, *protocol.REGRESSION)
FOLDER = protocol.RESULTS / "prediction"


def harness() -> ctypes.CDLL:
    FOLDER.mkdir(parents=True, exist_ok=True)
    peer = next(Path(lightgbm.__file__).parent.rglob("lib_lightgbm.so"))
    build, output = protocol.BUILD.resolve(), FOLDER / "prediction.so"
    command = ["cc", "-O2", "-shared", "-fPIC", f"-I{protocol.ROOT / 'include'}", "-o", str(output)]
    command += [
        str(Path(__file__).with_suffix(".c")),
        f"-L{build}",
        "-lslimelm",
        "-lsvm",
        str(peer),
    ]
    subprocess.run([*command, f"-Wl,-rpath,{build}:{peer.parent}"], check=True)
    return ctypes.CDLL(str(output.resolve()))


def libsvm_model(fold: protocol.Fold, x: Array, y: Array) -> Path:
    """LIBSVM's model file, with C and gamma by three folds on at most 1,000 rows. It is cached."""
    model, data = FOLDER / f"{fold.name}.svm", FOLDER / "rows.txt"
    if model.exists():
        return model
    classifies = fold.task == "classification"
    grid = {
        "C": [0.25, 2, 16, 128][: 3 + classifies],
        "gamma": np.array([1 / 16, 1 / 4, 1, 4]) / x.shape[1],
    }
    some = np.random.default_rng(0).permutation(len(x))[:1000]
    best = (
        GridSearchCV(SVC() if classifies else SVR(), grid, cv=3).fit(x[some], y[some]).best_params_
    )
    dump_svmlight_file(x, y, str(data), zero_based=False)
    options = ["-b", "1"] if classifies else ["-s", "3"]
    options += ["-q", "-c", str(best["C"]), "-g", str(best["gamma"])]
    subprocess.run(["svm-train", *options, data, model], check=True)
    return model


def time_set(timer: ctypes.CDLL, name: str) -> Array:
    """Seconds a row for slimelm, LIBSVM and LightGBM (rows), in a batch and singly (columns)."""
    fold = protocol.folds(name)[0]
    x, y, x_test, _ = fold.arrays()
    classifies = fold.task == "classification"
    y = np.unique(y, return_inverse=True)[1] if classifies else (y - y.mean()) / y.std()
    trees = (lightgbm.LGBMClassifier if classifies else lightgbm.LGBMRegressor)(
        n_jobs=1, verbose=-1
    )
    booster = trees.fit(x, y).booster_
    protocol.train(fold, FOLDER / "model.json")
    raw = fold.frames()[1].iloc[:, :-1]
    raw = raw.apply(lambda c: c if c.dtype.kind in "if" else c.astype("category").cat.codes)

    results = []
    for function, model, rows in (
        (timer.time_slimelm, bytes(FOLDER / "model.json"), raw.to_numpy(float)),
        (timer.time_libsvm, bytes(libsvm_model(fold, x, y)), x_test),
        (timer.time_lightgbm, booster._handle, x_test),
    ):
        out, seconds = np.empty((len(rows), 32)), np.empty((3, 2))
        for repeat in seconds:
            if function(model, *matrix(rows), out.ctypes, repeat.ctypes) or repeat.min() < 0:
                raise RuntimeError(f"{function.__name__} failed on {name}")
        results.append(np.median(seconds, axis=0))
    return np.array(results)


def prediction() -> None:
    """auto's model against LIBSVM's and LightGBM's, on the first fold of the 26 sets."""
    timer = harness()
    seconds = np.exp(
        np.mean([np.log(time_set(timer, name)) for name in data.present(SETS)], axis=0)
    )
    names = ("slimelm", "LIBSVM", "LightGBM")
    rows = [
        [name, *(f"{1e9 * s:,.0f}" for s in row)] for name, row in zip(names, seconds, strict=True)
    ]
    print(protocol.markdown(["Nanoseconds a row", "In a batch", "One row a call"], rows))
    for peer, targets in ((1, (50, 20)), (2, (10, 10))):
        for way, label in enumerate(("batch", "one row")):
            ratio = seconds[peer, way] / seconds[0, way]
            protocol.verdict(f"{names[peer]} / slimelm, {label}", ratio, least=targets[way])
