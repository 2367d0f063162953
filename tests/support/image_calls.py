"""Holds an image to the bits of the same model's C export."""

import copy

import numpy as np
from exported_calls import Calls

from bench import boards, runtime

ABSENT = -5
STRICT = ("-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic", "-Werror")
FLAGS = {
    boards.HOST: ("-O0", "-fsanitize=undefined", "-fno-sanitize-recover=all", *STRICT),
    boards.M0: ("-Os", *STRICT),
}


def firmware(slimelm, board=boards.HOST):
    return runtime.firmware(slimelm.path, board, FLAGS[board])


def assert_same_bits(slimelm, image, export, rows, on=tuple(FLAGS)):
    """Steps through raw rows on each board, and after each asks for the faults and the guard.
    Returns the number of answers."""
    function = "push" if "push" in export.functions else "predict_q"
    watch = ["faults"] * (" m_faults(" in export.header.read_text())
    export = copy.copy(export)
    export.functions = export.functions | dict.fromkeys(watch, (True, ["const m_stream *stream"]))
    guard = ["unfamiliar_q"] * ("unfamiliar_q" in export.functions)
    inputs = export.taken_by(function, rows)
    of_stream = [name for name in watch + guard if not export.arrays(name, True)]
    calls = [call for row in inputs for call in [(function, row), *[(name,) for name in of_stream]]]
    calls += [(n, row) for n in guard if n not in of_stream for row in export.taken_by(n, rows)]
    done = Calls(boards.HOST, export, [function, *watch, *guard], ["-O0"]).run(calls)
    right, faults, flags = (
        done[done["function"] == n] for n in (function, "faults", "unfamiliar_q")
    )
    answered = right["result"].to_numpy() >= 0
    ends = np.arange(len(inputs))[int(export.macros.get("WINDOW", 1)) - 1 :: export.hop]
    asked = [
        (command, 0, row)
        for _, _, row in runtime.steps(inputs)
        for command in (runtime.STEP, runtime.FAULTS, runtime.UNFAMILIAR)
    ]
    for board in on:
        got = runtime.run(firmware(slimelm, board), image.read_bytes(), asked)
        assert got.labels[::3].tolist() == right["result"].tolist()
        assert (got.out[::3, : export.outputs] == np.stack(right["out"]))[answered].all()
        assert got.labels[1::3].tolist() == (faults["result"].tolist() or [0] * len(inputs))
        if not guard:
            assert (got.labels[2::3] == ABSENT).all()
        elif answered[ends].all():  # a model of events answers at other times
            assert got.labels[2::3][ends].tolist() == flags["result"].tolist()
    return answered.sum()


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
