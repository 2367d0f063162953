"""Holds an image to the bits of the same model's C export."""

import numpy as np
from exported_calls import Calls

from bench import boards, runtime

STRICT = ("-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic", "-Werror")
FLAGS = {
    boards.HOST: ("-O0", "-fsanitize=undefined", "-fno-sanitize-recover=all", *STRICT),
    boards.M0: ("-Os", *STRICT),
}


def firmware(slimelm, board=boards.HOST):
    return runtime.firmware(slimelm.path, board, FLAGS[board])


def assert_same_bits(slimelm, image, export, rows):
    """Steps through raw rows on the host and a Cortex-M0, and asks any guard of each answer."""
    streams = "push" in export.functions
    function = "push" if streams else "predict_q"
    guard = ["unfamiliar_q"] * ("unfamiliar_q" in export.functions)
    inputs = export.taken_by(function, rows)
    calls = [(function, row) for row in inputs]
    calls += [(name, row) for name in guard for row in export.taken_by(name, rows)]
    done = Calls(boards.HOST, export, [function, *guard], ["-O0"]).run(calls)
    right, flags = done[: len(inputs)], done["result"][len(inputs) :]
    window = int(export.macros.get("WINDOW", 1))
    answered = np.arange(len(inputs))[window - 1 :: export.hop]
    asked = [c for step in runtime.steps(inputs) for c in (step, (runtime.UNFAMILIAR, *step[1:]))]
    for board in FLAGS:
        got = runtime.run(firmware(slimelm, board), image.read_bytes(), asked)
        assert got.labels[::2].tolist() == right["result"].tolist()
        assert (got.out[::2, : export.outputs] == np.stack(right["out"]))[answered].all()
        assert got.labels[1::2][answered].tolist() == (flags.tolist() or [-5] * len(answered))


def assert_same_learning(slimelm, image, export, rows, truths):
    """On the host alone, since each C library has its own exp."""
    calls, asked = [], []
    for row, truth in zip(export.taken_by("learn", rows), truths, strict=False):
        data = np.float32([*row, *truth])
        calls += [("learner_predict", row), ("learn", row, truth)]
        asked += [(runtime.LEARNER_PREDICT, len(row), data), (runtime.LEARN, len(row), data)]
    right = Calls(boards.HOST, export, ["learner_predict", "learn"], ["-O0"]).run(calls)
    got = runtime.run(firmware(slimelm), image.read_bytes(), asked)
    assert got.labels.tolist() == right["result"].tolist()
    out = got.out[::2, : export.outputs].copy().view(np.float32)
    assert np.array_equal(out, np.stack(right["out"][::2]), equal_nan=True)
