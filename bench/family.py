"""OP-ELM against hpelm's, and the time that `compare` takes with every method.

Both sides get the same standardised folds and the same number of candidates: the inputs, and equal
numbers of tanh and Gaussian nodes. hpelm draws its own. Times are CPU times on one thread.
"""

from __future__ import annotations

import contextlib
import io
import json
import resource
import sys
import time
import warnings

import numpy as np
from threadpoolctl import threadpool_limits

from bench import data, protocol
from bench.protocol import Array
from bench.reproduce import library


def pool_size(x: Array) -> int:
    """Well under the number of rows, since hpelm does not guard against singular fits."""
    return 2 * min(100, len(x) // 4)


def hpelm_fit(x: Array, t: Array, x_test: Array, classes: bool) -> tuple[Array, int, float]:
    """Predictions, nodes kept and seconds."""
    with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
        warnings.simplefilter("ignore")
        import hpelm

        vars(np.linalg).setdefault("linalg", np.linalg)  # a name of NumPy 1 that hpelm uses
        np.random.seed(1)
        start = time.process_time()
        model = hpelm.ELM(x.shape[1], t.shape[1])
        model.add_neurons(x.shape[1], "lin")
        model.add_neurons(pool_size(x) // 2, "tanh")
        model.add_neurons(pool_size(x) // 2, "rbf_l2")
        model.train(x, t, "LOO", "OP", "c" if classes else "r")
        seconds = time.process_time() - start
        return model.predict(x_test), model.nnet.L, seconds


def both(fold: protocol.Fold) -> list[float]:
    """Score, nodes and seconds: ours, then hpelm's."""
    x, y, x_test, y_test = fold.arrays()
    classes = fold.task == "classification"
    if classes:
        labels, y = np.unique(y, return_inverse=True)
        t = np.eye(len(labels))[y]
    else:
        y, y_test = ((v - y.mean()) / y.std() for v in (y, y_test))
        t = y[:, None]

    def score(out: Array) -> float:
        if classes:
            return 100 * float(np.mean(labels[out.argmax(1)] == y_test))
        return protocol.relative_rmse(out[:, 0], y_test, y)

    ours = library.train(
        x, y, [x_test], {"method": "op-elm", "nodes": pool_size(x), "task": fold.task}
    )
    out, nodes, seconds = hpelm_fit(x, t, x_test, classes)
    return [score(ours["outputs"][0]), ours["nodes"], ours["seconds"], score(out), nodes, seconds]


def against_hpelm() -> list[bool]:
    with_classes = data.present(protocol.CLASSIFICATION)
    names = (*with_classes, *data.present(protocol.REGRESSION))
    with threadpool_limits(1):
        table = np.array([np.mean([both(f) for f in protocol.folds(n)], axis=0) for n in names])
    header = ("Set", "Score", "Nodes", "Seconds", "hpelm's score", "Nodes", "Seconds")
    rows = ([name, *(f"{v:.3g}" for v in row)] for name, row in zip(names, table, strict=True))
    print(protocol.markdown(header, rows))
    classes, values = (part.mean(0).tolist() for part in np.split(table, [len(with_classes)]))
    speed = protocol.geometric_mean(table[:, 5] / table[:, 2])
    return [
        protocol.verdict("op-elm, mean accuracy", classes[0], least=classes[3]),
        protocol.verdict("op-elm, mean relative RMSE", values[0], most=values[3]),
        protocol.verdict("op-elm, times as fast as hpelm", speed, least=10),
    ]


def compare_everything() -> list[bool]:
    def cpu() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start = cpu()
    print(protocol.slimelm("compare", data.path("vehicle"), "--split", "rows", "--threads", 1))
    count = len(json.loads(protocol.slimelm("methods", "--json")))
    return [
        protocol.verdict(f"compare, {count} methods on vehicle, seconds", cpu() - start, most=60)
    ]


def main() -> int:
    return 0 if all(against_hpelm() + compare_everything()) else 1


if __name__ == "__main__":
    sys.exit(main())
