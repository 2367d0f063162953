"""Writing exports, and noticing when firmware would be given other units than the model's."""

import ctypes
import json
import math
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ._data import Inputs
from ._handles import Model, Options, Text
from ._library import c_path, lib, warn

_REMEDY = "If a pipeline scales the inputs, export all of it with slimelm.export(pipeline, path)"


def write(path: str | os.PathLike[str], content: bytes) -> None:
    """Replaces a file whole, or leaves it as it was."""
    path = Path(path).resolve()
    if path.exists() and not path.is_file():
        path.write_bytes(content)
        return
    path.parent.stat()  # so that an error names the folder
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        Path(folder, path.name).write_bytes(content)
        Path(folder, path.name).replace(path)


def export(
    model: Model, path: str | os.PathLike[str], check: Inputs | None, settings: Mapping[str, object]
) -> dict[str, Any]:
    options, body, header, size = Options(settings), Text(), Text(), ctypes.c_size_t()
    first = model, c_path(path)
    options.run(lib.slimelm_export, *first, options, body.out, ctypes.byref(size), header.out)
    summary = options.text(lib.slimelm_export_describe, *first, check)
    if header:
        write(Path(path).with_suffix(".h"), header.read())
    write(path, body.read(size.value))
    return dict(json.loads(summary))


def _was_scaled(column: Mapping[str, Any]) -> bool:
    """Whether it has just what a scaler leaves: mean 0 and variance 1, or the range 0 to 1."""
    least, most, mean, deviation = (
        float(column[key]) for key in ("min", "max", "mean", "deviation")
    )
    if math.isclose(deviation**2, (most - mean) * (mean - least)):  # it has only two values
        return False
    return max(abs(mean), abs(deviation - 1)) < 1e-5 or max(abs(least), abs(most - 1)) < 1e-6


def warn_of_units(model: Model, check: Inputs | None) -> None:
    columns = [each for each in model.file()["encoder"]["inputs"] if each["type"] == "number"]
    if check is None:
        if sum(map(_was_scaled, columns)) > len(columns) / 2:
            warn(f"this model learnt from scaled inputs, so firmware must scale too. {_REMEDY}")
        return
    for column in columns:
        values, least, most = check.numbers.get(column["name"]), column["min"], column["max"]
        if values is None or least == most:
            continue
        margin = (most - least) / 10  # a few rows may well lie just outside
        beyond = np.count_nonzero((values < least - margin) | (values > most + margin))
        if beyond > np.count_nonzero(~np.isnan(values)) / 2:
            return warn(
                f"in most rows of check, {column['name']!r} is outside its training range of "
                f"{least:.4g} to {most:.4g}. {_REMEDY}"
            )
