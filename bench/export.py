"""How closely each precision follows `auto`'s model, and whether the stated sizes are true."""

from __future__ import annotations

import io
from pathlib import Path

import numpy as np
import onnxruntime
import pandas as pd

from bench import boards, exporting, protocol
from bench.exporting import FOLDER
from bench.protocol import Fold

SETS = (*protocol.CLASSIFICATION, *protocol.APART, *protocol.REGRESSION, *protocol.LARGE)
DEVICE_ROWS = 20


def fidelity(model: Path, fold: Fold) -> dict[str, float]:
    """The worst error of compiled float C and of ONNX, and what each integer precision loses."""
    classifies = fold.task == "classification"
    text = protocol.slimelm("predict", model, fold.test, *["--proba"] * classifies)
    exact = pd.read_csv(io.StringIO(text)).iloc[:, int(classifies) :].to_numpy(float)
    unit = 1 if classifies else float(np.std(fold.frames()[0]["target"]))
    rows = exporting.raw_rows(model, fold).astype(np.float32)

    exporting.export(model, fold, "float")
    compiled = exporting.firmware(boards.HOST, "float32").run(rows).out
    protocol.slimelm("export", model, "-o", FOLDER / "m.onnx", "--force")
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    graph = onnxruntime.InferenceSession(FOLDER / "m.onnx", settings).run(None, {"inputs": rows})[0]
    result = {"float": abs(compiled - exact).max() / unit, "onnx": abs(graph - exact).max() / unit}
    for precision in ("int16", "int8"):
        s = exporting.export(model, fold, precision)
        result[precision] = 100 * (
            s["accuracy"] - s["exported_accuracy"]
            if classifies
            else s["exported_rmse"] / s["rmse"] - 1
        )
    return result


def on_the_m0(model: Path, fold: Fold) -> dict[str, float]:
    """Stated sizes against built ones, and int16's share of float's instructions."""
    rows = exporting.raw_rows(model, fold)[:DEVICE_ROWS]
    size_error, stack_share, instructions = 0.0, 0.0, {}
    for precision in ("float", "int8", "int16"):
        summary = exporting.export(model, fold, precision)
        firmware = exporting.firmware(boards.M0, "float32")
        built = boards.constant_data(boards.M0, firmware.object)
        answers = firmware.run(rows)
        size_error = max(size_error, abs(built - summary["bytes"]) / max(0.05 * built, 32))
        stack_share = max(stack_share, answers.stack / summary["stack_bytes"])
        instructions[precision] = answers.instructions
    integer = exporting.firmware(boards.M0, "int32").run(exporting.fixed_rows(rows)).instructions
    return {
        "size error": size_error,
        "stack share": stack_share,
        "int16_q/float": integer / instructions["float"],
        "int16/float": instructions["int16"] / instructions["float"],
    }


def main() -> None:
    given = exporting.arguments(__doc__, SETS)
    results, tasks = {}, {}
    for name in given.sets:
        folds = protocol.folds(name)
        models = [exporting.trained(fold, given.reuse) for fold in folds]
        each = pd.DataFrame(map(fidelity, models, folds))
        results[name] = dict(each[["float", "onnx"]].max()) | dict(each[["int16", "int8"]].mean())
        results[name] |= on_the_m0(models[0], folds[0])
        tasks[name] = folds[0].task
        print(name, *(f"{key} {value:.3g}" for key, value in results[name].items()), flush=True)
    table = pd.DataFrame(results).T
    table.to_csv(protocol.RESULTS / "export.csv")
    classes = table[pd.Series(tasks) == "classification"]
    targets = table[pd.Series(tasks) == "regression"]
    print(f"\n{len(classes)} classification and {len(targets)} regression sets")
    for precision in ("int16", "int8"):
        lost = targets[precision]
        print(f"{precision}: RMSE grows by {lost.mean():.2f}%, and at most {lost.max():.2f}%")
    print(f"int8: at most {classes['int8'].max():.2f} points lost on a set")
    print(f"ONNX: worst error {table['onnx'].max():.2g}")
    for key in ("int16_q/float", "int16/float"):
        mean = protocol.geometric_mean(table[key])
        print(f"M0 instructions, {key}: geometric mean {mean:.3f}, at most {table[key].max():.3f}")
    met = [
        protocol.verdict("float, worst error", table["float"].max(), most=1e-4),
        protocol.verdict("int16, mean points lost", classes["int16"].mean(), most=0.1),
        protocol.verdict("int16, most points lost", classes["int16"].max(), most=0.5),
        protocol.verdict("int8, mean points lost", classes["int8"].mean(), most=0.5),
        protocol.verdict("bytes, error over allowance", table["size error"].max(), most=1),
        protocol.verdict("stack used over stack_bytes", table["stack share"].max(), most=1),
        protocol.verdict(
            "M0 instructions, worst int16_q/float", table["int16_q/float"].max(), most=0.2
        ),
    ]
    raise SystemExit(not all(met))


if __name__ == "__main__":
    main()
