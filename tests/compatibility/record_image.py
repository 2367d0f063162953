"""record_image.py MODEL DATA PATH [--learn] stores a model's image, as PATH.slm and PATH.txt.

Run it with PYTHONPATH=.:tests/support. test_images.py says what the text holds."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from exported_calls import Export, raw_rows

from bench import boards, protocol, runtime

MOST_STEPS = 200


def calls_of(export, rows):
    streams = "push" in export.functions
    count = int(export.macros.get("WINDOW", 8)) + 12 * export.hop if streams else 8
    steps = export.taken_by("push" if streams else "predict_q", rows)[: min(count, MOST_STEPS)]
    calls = runtime.steps(steps)
    calls += [(asked, 0, np.zeros(0, np.int32)) for asked in (runtime.FAULTS, runtime.UNFAMILIAR)]
    if "learn" in export.functions:
        for row in [[]] if "summary" in export.functions else export.taken_by("learn", rows)[:2]:
            data = np.float32([*row, *np.eye(export.outputs)[0]])
            calls += [(runtime.LEARN, len(row), data), (runtime.LEARNER_PREDICT, len(row), data)]
    return calls


def main(model, data, path, *options):
    image, header = Path(f"{path}.slm"), boards.scratch() / "m.h"
    for output in (image, header):
        protocol.slimelm("export", model, "-o", output, "--optimise", "size", *options)
    export = Export(header)
    calls = calls_of(export, raw_rows(Path(model), pd.read_csv(data)))
    built = runtime.firmware(protocol.COMMAND, boards.HOST, ("-O0",))
    got = runtime.run(built, image.read_bytes(), calls)
    with image.with_suffix(".txt").open("w") as file:
        for (command, count, words), result, out in zip(calls, got.labels, got.out, strict=True):
            gives = command in (runtime.STEP, runtime.LEARNER_PREDICT) and result >= 0
            given = out[: export.outputs * gives]
            print(command, count, *words.view(np.int32), ":", result, *given, file=file)


if __name__ == "__main__":
    main(*sys.argv[1:])
