"""Flash, RAM and instructions on four emulated boards, beside emlearn's forest of ten trees.

A score is the mean over the folds, or fold 0's for a set of over 1,000 rows. The rest is from fold
0's model, built with -Os, for firmware that calls the quickest function.
"""

from __future__ import annotations

import functools
import json
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from bench import boards, data, exporting, protocol
from bench.boards import AVR, ESTIMATED, M4F, Board, Firmware
from bench.device_peers import FLAGS, FOREST, Peer
from bench.exporting import FOLDER
from bench.protocol import Array, Fold

CLASSES = (
    *("breast", "diabetes", "glass", "iris", "segment", "wine", "vehicle"),
    *("car", "page_blocks", "qsar_biodeg", "sick", "steel_plates", "wall_robot"),
)
TARGETS = ("airfoil", "concrete", "fish_toxicity", "insurance")
ROWS = 40
AVR_RAM = 2048 - 256  # the harness has a stack too

Result = dict[str, Any]


def folds_of(name: str) -> list[Fold]:
    folds = protocol.folds(name)
    few = sum(map(len, folds[0].frames())) <= 1000
    return folds[: 5 if few else 1]


def some(rows: Array) -> Array:
    """Evenly spaced, since some sets are sorted by class."""
    return rows[:: max(len(rows) // ROWS, 1)][:ROWS]


def measure(board: Board, build: Callable[[], Firmware], rows: Array, labels: Array) -> Result:
    """The firmware must give nearly the same `labels` as the host."""
    try:
        firmware = build()
    except boards.DoesNotFit:
        return {}
    flash, ram = firmware.added()
    if board is AVR and ram > AVR_RAM:
        return {}
    answers = firmware.run(rows)
    if np.mean(answers.labels == labels) < 0.8:
        raise RuntimeError(f"{firmware.program} gives {answers.labels}, not {labels}")
    return {"flash": flash, "RAM": ram + answers.stack, "instructions": answers.instructions}


def on_boards(model: Any, fold: Fold, count: int, precision: str, *options: object) -> list[Result]:
    """Figures on the first `count` boards."""
    exporting.export(model, fold, precision, "m.h", *options)
    rows = some(exporting.raw_rows(model, fold))
    labels = exporting.firmware(boards.HOST, "float32").run(rows).labels
    value = "float32" if precision == "float" else "int32"
    rows = rows if precision == "float" else exporting.fixed_rows(rows)
    results = []
    for name, board in list(ESTIMATED.items())[:count]:
        try:
            told = exporting.export(model, fold, precision, "m.h", *options, "--board", name)
        except RuntimeError as refusal:
            if "an Uno has" not in str(refusal):
                raise
            continue
        function = told["function"].removeprefix("m_")
        build = functools.partial(exporting.firmware, board, value, function)
        estimates = {"told flash": told["flash_bytes"], "told instructions": told["instructions"]}
        results.append({"board": name} | estimates | measure(board, build, rows, labels))
    return results


def ours(
    folds: list[Fold],
    reuse: bool,
    training: tuple[object, ...],
    *export: str,
    boards: int = len(ESTIMATED),
) -> list[Result]:
    models = [exporting.trained(fold, reuse, *training) for fold in folds]
    checks = [exporting.export(m, f, export[0]) for m, f in zip(models, folds, strict=True)]
    if folds[0].task == "classification":
        scores = [100 * check["exported_accuracy"] for check in checks]
    else:
        spreads = [np.std(fold.frames()[0]["target"]) for fold in folds]
        scores = [check["exported_rmse"] / s for check, s in zip(checks, spreads, strict=True)]
    return [{"score": np.mean(scores)} | r for r in on_boards(models[0], folds[0], boards, *export)]


def theirs(
    folds: list[Fold], peer: Peer, reuse: bool, boards: int = len(ESTIMATED)
) -> list[Result]:
    """A peer's figures on the first few boards."""
    record = FOLDER / f"{folds[0].name} {peer.name} {boards}.results"
    if not (reuse and record.exists()):
        classifies, scores = folds[0].task == "classification", []
        for fold in reversed(folds):
            x, y, x_test, y_test = fold.arrays()
            if peer.scale != 1:
                x, x_test = (np.round(a * peer.scale).clip(-32767, 32767) for a in (x, x_test))
            model = peer.fit(x, y)
            said = model.predict(x_test)
            right = 100 * np.mean(said == y_test)
            scores.append(right if classifies else protocol.relative_rmse(said, y_test, y))
        source, rows = FOLDER / "peer.c", some(x_test)
        source.write_text(peer.source(model))
        labels = np.searchsorted(model.classes_, model.predict(rows)) if classifies else np.zeros(1)
        value = "float32" if peer.scale == 1 else "int32"
        shape = (x.shape[1], len(model.classes_) if classifies else 1)
        results: list[Result] = []
        for name, board in list(ESTIMATED.items())[:boards]:
            if board is not AVR or results[0]["flash"] < 2 * AVR.flash:
                build = functools.partial(Firmware, board, source, value, shape, FLAGS)
                figures = measure(board, build, rows, labels)
                results.append({"board": name, "score": np.mean(scores)} | figures)
        record.write_text(json.dumps(results))
    return list(json.loads(record.read_text()))


def compare(name: str, reuse: bool) -> list[Result]:
    folds = folds_of(name)
    forest = theirs(folds, FOREST, reuse)
    allowed = int(forest[0]["instructions"])
    results = {
        "forest": forest,
        "size": ours(folds, reuse, (), "int8"),
        "speed": ours(folds, reuse, (), "int8", "--optimise", "speed"),
        "budget": ours(folds, reuse, ("--max-instructions", allowed), "int8"),
        "float": ours(folds, reuse, (), "float"),
    }
    return [{"set": name, "model": model} | r for model, rs in results.items() for r in rs]


def judge(table: pd.DataFrame) -> list[bool]:
    m0 = table[table["board"] == "cortex-m0"].set_index(["model", "set"])

    def over_forest(model: str, figure: str) -> pd.Series[float]:
        return m0[figure][model] / m0[figure]["forest"]

    mean = protocol.geometric_mean
    scores = m0["score"].unstack("model")
    accuracy = scores[scores.index.isin(CLASSES)].mean()
    met = [
        protocol.verdict(
            "speed, instructions", mean(over_forest("speed", "instructions")), most=2.5
        ),
        protocol.verdict("speed, flash", mean(over_forest("speed", "flash")), most=0.25),
        protocol.verdict("budget, accuracy", accuracy["budget"], least=accuracy["forest"]),
        protocol.verdict("budget, flash", mean(over_forest("budget", "flash")), most=0.25),
        protocol.verdict(
            "budget, most of it used", over_forest("budget", "instructions").max(), most=1
        ),
    ]
    for figure in ("flash", "instructions"):
        ratio = (table[f"told {figure}"] / table[figure]).dropna()
        what = f"estimates of {figure}, from {ratio.min():.2f} to {ratio.max():.2f} of the truth"
        what += f", and {(abs(ratio - 1) <= 0.15).sum()} of {len(ratio)} within 15%; worst"
        met.append(protocol.verdict(what, abs(ratio - 1).max(), most=0.15))
    return met


def within_budget(name: str, budget: int, board: Board, reuse: bool) -> tuple[float, float]:
    """Accuracy and instructions, with every test row of fold 0 run on the board itself."""
    fold = protocol.folds(name)[0]
    model = exporting.trained(fold, reuse, "--max-bytes", budget, "--precision", "int8")
    told = exporting.export(model, fold, "int8", "m.h", "--optimise", "speed")
    firmware = exporting.firmware(board, "int32", "classify_q")
    answers = firmware.run(exporting.fixed_rows(exporting.raw_rows(model, fold)))
    classes = np.array(json.loads(model.read_text())["encoder"]["classes"])
    print(f"{name}: {told['bytes']} bytes as loops; {firmware.added()[0]} of flash for speed")
    return 100 * np.mean(
        classes[answers.labels] == fold.frames()[1]["target"]
    ), answers.instructions


def main() -> None:
    given = exporting.arguments(__doc__, data.present((*CLASSES, *TARGETS, "letter")))
    met, names = [], [name for name in given.sets if name != "letter"]
    if names:
        table = pd.DataFrame([result for name in names for result in compare(name, given.reuse)])
        table.to_csv(protocol.RESULTS / "devices.csv", index=False)
        print(table[table["board"] == "cortex-m0"].round(2).to_string(index=False, na_rep="-"))
        figures = table[["flash", "RAM", "instructions"]].clip(lower=1)  # rules may need no RAM
        logs = np.log(figures).groupby([table["board"], table["model"]])
        summary = np.exp(logs.mean()).round().assign(sets=logs["flash"].count())
        print(f"\nGeometric means over the sets that fit\n{summary.to_string()}\n")
        met += judge(table)
    if "letter" in given.sets:
        accuracy, instructions = within_budget("letter", 16384, M4F, given.reuse)
        met.append(protocol.verdict("letter, accuracy", accuracy, least=97.25))
        met.append(protocol.verdict("letter, M4F instructions", instructions, most=96297 / 2))
    raise SystemExit(not all(met))


if __name__ == "__main__":
    main()
