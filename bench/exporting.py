"""Steps that the export and device benchmarks share."""

from __future__ import annotations

import argparse
import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bench import boards, protocol
from bench.protocol import Array, Fold

FOLDER = protocol.RESULTS / "export"


def arguments(description: str | None, sets: tuple[str, ...]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("sets", nargs="*", default=sets)
    parser.add_argument("--reuse", action="store_true", help="keep models from an earlier run")
    FOLDER.mkdir(parents=True, exist_ok=True)
    return parser.parse_args()


def trained(fold: Fold, reuse: bool, *options: object) -> Path:
    model = FOLDER / f"{fold.train.stem}{''.join(map(str, options))}.json"
    if not (reuse and model.exists()):
        protocol.train(fold, model, *options)
    return model


def export(
    model: Path, fold: Fold, precision: str, file: str = "m.h", *more: object
) -> dict[str, Any]:
    """Writes FOLDER/file, and returns the summary of a check on the fold's test rows."""
    options = ("--precision", precision, "--check", fold.test, "--threads", 1, "--json", *more)
    summary: dict[str, Any] = json.loads(
        protocol.slimelm("export", model, "-o", FOLDER / file, "--force", *options)
    )
    return summary


def raw_rows(model: Path, fold: Fold) -> Array:
    """The test rows as exported C takes them."""
    frame = pd.read_csv(fold.test, dtype=str, keep_default_na=False)
    columns = [
        frame[spec["name"]].map({label: k for k, label in enumerate(spec["categories"])})
        if spec["type"] == "category"
        else pd.to_numeric(frame[spec["name"]], errors="coerce")
        for spec in json.loads(model.read_text())["encoder"]["inputs"]
    ]
    return np.array(columns or [np.zeros(len(frame))], float).T


def fixed_rows(rows: Array) -> Array:
    return boards.fixed_rows(FOLDER / "m.h", rows)


def firmware(board: boards.Board, value: str, function: str = "") -> boards.Firmware:
    """FOLDER/m.h, built for a board."""
    text = (FOLDER / "m.h").read_text()
    inputs, outputs = map(int, re.findall(r"#define M_(?:IN|OUT)PUTS (\d+)", text))
    return boards.exported(board, FOLDER / "m.h", value, (inputs, outputs), function=function)
