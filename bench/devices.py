"""Flash, RAM and instructions on a Cortex-M0, a Cortex-M4F and an ATmega328P, beside the peers.

Accuracy is the mean over the folds, and the rest is from fold 0's model, built with -Os.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.ticker import NullLocator

from bench import boards, exporting, protocol
from bench.boards import AVR, LARGE_M0, M4F, Board, Firmware
from bench.device_peers import FLAGS, PEERS, Peer
from bench.exporting import FOLDER
from bench.protocol import Array, Fold

SETS = ("breast", "diabetes", "glass", "iris", "segment", "wine")
LADDER = (
    ("--keep", 2),
    ("--keep", 4),
    ("--keep", 8),
    (),
    ("--max-bytes", "4K", "--precision", "int8"),
)
ROWS = 20
AVR_RAM = 2048 - 256  # the harness has a stack too
DEFAULT = "slimelm"

Result = dict[str, Any]


def measure(build: Callable[[Board], Firmware], rows: Array, labels: Array) -> Result:
    """Each board's figures. The firmware must give nearly the same `labels` as the host."""
    result: Result = {}
    for board in (LARGE_M0, M4F, AVR):
        try:
            if board is AVR and result["M0 flash"] > 2 * AVR.flash:
                continue
            firmware = build(board)
        except boards.DoesNotFit:
            continue
        flash, ram = firmware.added()
        if board is AVR and ram > AVR_RAM:
            continue
        answers = firmware.run(rows)
        if np.mean(answers.labels == labels) < 0.8:
            raise RuntimeError(f"{firmware.program} gives {answers.labels}, not {labels}")
        result[f"{board.name} flash"] = flash
        result[f"{board.name} RAM"] = ram + answers.stack
        result[f"{board.name} instructions"] = answers.instructions
    return result


def ours(folds: list[Fold], options: tuple[object, ...], reuse: bool, precision: str) -> Result:
    models = [exporting.trained(fold, reuse, *options) for fold in folds]
    checks = [exporting.export(m, f, precision) for m, f in zip(models, folds, strict=True)]
    exporting.export(models[0], folds[0], precision)
    rows = exporting.raw_rows(models[0], folds[0])[:ROWS]
    labels = exporting.firmware(boards.HOST, "float32").run(rows).labels
    value = "float32" if precision == "float" else "int32"
    rows = rows if precision == "float" else exporting.fixed_rows(rows)
    accuracy = 100 * np.mean([check["exported_accuracy"] for check in checks])
    return {"accuracy": accuracy} | measure(lambda b: exporting.firmware(b, value), rows, labels)


def theirs(folds: list[Fold], peer: Peer, reuse: bool) -> Result:
    record = FOLDER / f"{folds[0].name} {peer.name}.result"
    if not (reuse and record.exists()):
        scores = []
        for fold in reversed(folds):
            x, y, x_test, y_test = fold.arrays()
            if peer.scale != 1:
                x, x_test = (np.round(a * peer.scale).clip(-32767, 32767) for a in (x, x_test))
            model = peer.fit(x, y)
            scores.append(100 * np.mean(model.predict(x_test) == y_test))
        source, rows = FOLDER / "peer.c", x_test[:ROWS]
        source.write_text(peer.source(model))
        labels = np.searchsorted(model.classes_, model.predict(rows))
        value, shape = "float32" if peer.scale == 1 else "int32", (x.shape[1], len(model.classes_))
        result = measure(lambda b: Firmware(b, source, value, shape, FLAGS), rows, labels)
        record.write_text(json.dumps({"accuracy": np.mean(scores)} | result))
    return dict(json.loads(record.read_text()))


def compare(name: str, reuse: bool) -> list[Result]:
    folds = protocol.folds(name)
    results = {peer.name: theirs(folds, peer, reuse) for peer in PEERS}
    for options in LADDER:
        results[" ".join(map(str, (DEFAULT, *options)))] = ours(folds, options, reuse, "int8")
    for precision in ("int16", "float"):
        results[f"{precision} {DEFAULT}"] = ours(folds, (), reuse, precision)
    return [{"set": name, "model": model} | result for model, result in results.items()]


def flash_share(table: pd.DataFrame, peer: str) -> bool:
    """The smallest model of the ladder within 0.5 points of the peer, over the peer's M0 flash."""
    shares, unmatched = [], []
    for name, rows in table.groupby("set"):
        rival = rows[rows["model"] == peer].iloc[0]
        close = rows["model"].str.startswith(DEFAULT) & (
            rows["accuracy"] >= rival["accuracy"] - 0.5
        )
        if close.any():
            shares.append(rows[close]["M0 flash"].min() / rival["M0 flash"])
        else:
            unmatched.append(str(name))
    what = f"{peer}, sets where its accuracy is not reached {unmatched}"
    matched = protocol.verdict(what, len(unmatched), most=0)
    what = f"{peer}, share of its flash on the other {len(shares)}"
    return protocol.verdict(what, protocol.geometric_mean(shares), most=0.2) and matched


def plot(table: pd.DataFrame) -> None:
    groups = list(table.groupby("set"))
    figure, axes = plt.subplots(-(-len(groups) // 3), 3, figsize=(10, 6), layout="constrained")
    for axis, (name, rows) in zip(axes.flat, groups, strict=False):
        ladder = rows[rows["model"].str.startswith(DEFAULT)].sort_values("M0 flash")
        axis.plot(
            ladder["M0 flash"], ladder["accuracy"], "o", ms=5, label="slimelm int8, at five sizes"
        )
        for peer, marker in zip(PEERS, "s^Dv", strict=True):
            rival = rows[rows["model"] == peer.name]
            axis.plot(rival["M0 flash"], rival["accuracy"], marker, label=peer.name)
        top = rows["accuracy"].max()
        axis.set(title=name, xscale="log", xlim=(300, 1.5e6), ylim=(top - 13, top + 1))
        axis.set_xticks(
            [2**10, 10 * 2**10, 100 * 2**10, 2**20], ["1 KB", "10 KB", "100 KB", "1 MB"]
        )
        axis.xaxis.set_minor_locator(NullLocator())
        axis.grid(alpha=0.3)
    figure.supxlabel("Flash on a Cortex-M0: code, constants and the C library's part")
    figure.supylabel("Accuracy (%), within 13 points of the best")
    figure.legend(*axes.flat[0].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    figure.savefig(protocol.RESULTS / "devices.png", dpi=100)


def within_budget(name: str, budget: int, least: float, board: Board, reuse: bool) -> bool:
    """Scores every test row on the board itself."""
    scores, sizes = [], []
    for fold in protocol.folds(name):
        model = exporting.trained(fold, reuse, "--max-bytes", budget, "--precision", "int8")
        exporting.export(model, fold, "int8")
        firmware = exporting.firmware(board, "float32")
        answers = firmware.run(exporting.raw_rows(model, fold))
        classes = json.loads(model.read_text())["encoder"]["classes"]
        truth = fold.frames()[1]["target"].to_numpy()
        scores.append(protocol.class_scores(classes, answers.out, truth)["score"])
        sizes.append(boards.constant_data(board, firmware.object))
    print(
        f"{name} on the {board.name}: {firmware.added()[0]} bytes of flash, {answers.stack} of "
        f"stack, {answers.instructions:.0f} instructions"
    )
    fits = protocol.verdict(f"{name}, bytes of constants", max(sizes), most=budget)
    return protocol.verdict(f"{name}, accuracy", float(np.mean(scores)), least=least) and fits


def main() -> None:
    given = exporting.arguments(__doc__, SETS)
    table = pd.DataFrame([result for name in given.sets for result in compare(name, given.reuse)])
    table.to_csv(protocol.RESULTS / "devices.csv", index=False)
    print(table.round(1).to_string(index=False, na_rep="-"))
    figures = table.drop(columns=["set", "model", "accuracy"])
    summary = np.exp(np.log(figures).groupby(table["model"]).mean()).round()
    summary.insert(0, "accuracy", table.groupby("model")["accuracy"].mean().round(1))
    summary["fit the AVR"] = table.groupby("model")["AVR flash"].count()
    print(f"\nMeans over the sets (for the AVR, those that fit)\n{summary.to_string()}\n")
    plot(table)
    met = [flash_share(table, peer.name) for peer in PEERS]
    met.append(within_budget("segment", 1024, 96, AVR, given.reuse))
    met.append(within_budget("letter", 16384, 97.1, M4F, given.reuse))
    raise SystemExit(not all(met))


if __name__ == "__main__":
    main()
