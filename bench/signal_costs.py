"""Measures the window's runtime on each emulated board, for the rows of src/stage/window/cost.c."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bench import boards, protocol, signal_firmware

FOLDER = protocol.RESULTS / "signals"
FEATURES, CHANNELS, LENGTH = 8, 3, 96
KERNELS = ("above", "above", "above", "level", "level", "sum", "highest", "lowest")
CALL = """#include "m.h"
int subject(const VALUE *in, VALUE *out)
{{
    static int16_t window[M_WINDOW * M_CHANNELS];
    for (int k = 0; k < M_WINDOW * M_CHANNELS && in[0] != 0; k++)
        window[k] = (int16_t)((uint32_t)k * 40503u % 1999u);
    if (in[0] == 0)
        {call};
    return window[in[1]];
}}
"""


def start() -> dict[str, Any]:
    """Any model with that many features and channels."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(LENGTH * 20, CHANNELS)), columns=["x", "y", "z"])
    frame.assign(target=frame.index // LENGTH % 3).to_csv(FOLDER / "costs.csv", index=False)
    options = ("--window", LENGTH, "--keep", FEATURES, "-o", "-")
    model: dict[str, Any] = json.loads(protocol.slimelm("train", FOLDER / "costs.csv", *options))
    assert len(model["window"]["channels"]) == CHANNELS
    return model


def export(
    model: dict[str, Any], kinds: tuple[str, ...], size: int, count: int
) -> tuple[Path, int]:
    for feature, kind in zip(model["window"]["features"], kinds, strict=True):
        taps = [[k % CHANNELS, 2 * k] for k in range(1 if kind == "band" else size)]
        threshold = 4096 if kind == "band" else 3
        feature.update(
            statistic=kind, size=size, count=count, stride=1, threshold=threshold, taps=taps
        )
    (FOLDER / "m.json").write_text(json.dumps(model))
    options = ("-o", FOLDER / "m.h", "--precision", "int8", "--json", "--force")
    return FOLDER / "m.h", json.loads(protocol.slimelm("export", FOLDER / "m.json", *options))[
        "bytes"
    ]


def measure(board: boards.Board, call: str) -> np.ndarray:
    """The flash and instructions of a call on a whole window."""
    source = FOLDER / "costs.c"
    source.write_text(CALL.format(call=call))
    firmware = boards.Firmware(board, source, "int32", (2, FEATURES))
    filling = firmware.run(np.array([[1, 0]])).instructions
    both = firmware.run(np.array([[1, 0], [0, 0]])).instructions
    return np.array([firmware.added()[0], 2 * both - filling])


def fit(board: boards.Board, model: dict[str, Any], bands: bool) -> tuple[float, np.ndarray]:
    """The code's bytes; and instructions for each feature, each place, and each tap or sample."""
    shapes = ((3, 1), (3, 10), (5, 2)) if bands else ((2, 1), (2, 64), (8, 64))
    terms, costs = [], []
    for size, count in shapes:
        constants = export(model, ("band",) * FEATURES if bands else KERNELS, size, count)[1]
        flash, instructions = measure(board, "m_front_(window, out)") - measure(board, "out[0] = 0")
        terms.append([1, count, count * (1 << size if bands else size)])
        costs.append(instructions / FEATURES)
    return flash - constants, np.linalg.solve(terms, costs)


def stream(board: boards.Board, model: dict[str, Any]) -> tuple[float, np.ndarray]:
    """A stream's bytes; and its instructions for each sample, each value and each value moved."""
    terms, costs = [], []
    for channels, hop in ((CHANNELS + 6, LENGTH), (CHANNELS, 1), (CHANNELS, LENGTH)):
        length = LENGTH // 4 if channels > CHANNELS else LENGTH
        window = model["window"]
        more = [window["channels"][0] | {"name": f"unread{k}"} for k in range(channels - CHANNELS)]
        shape = {"length": length, "hop": min(hop, length), "offered": 20, "columns": 20}
        changed = model | {"window": window | shape | {"channels": window["channels"] + more}}
        hop, header = shape["hop"], export(changed, KERNELS, 2, 1)[0]
        whole = measure(board, "m_predict_q_whole_(window, out)") - measure(board, "out[0] = 0")
        firmware = signal_firmware.build(board, header, (channels, 3))
        first, last = (
            firmware.run(np.ones((n, channels))).instructions * n
            for n in (length, length + 8 * hop)
        )
        terms.append([hop, hop * channels, (length - hop) * channels])
        costs.append((last - first) / 8 - whole[1])
    return firmware.added()[0] - whole[0], np.linalg.solve(terms, costs)


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    model = start()
    for board in (boards.M0, boards.M4F, boards.AVR, boards.RISCV):
        parts = (fit(board, model, False), fit(board, model, True), stream(board, model))
        cells = (", ".join([f"{flash:.0f}", *(f"{v:.1f}" for v in rest)]) for flash, rest in parts)
        print(f"{{{{{'}, {'.join(cells)}}}}}, /* {board.name} */")


if __name__ == "__main__":
    main()
