"""Noticing when a model meets other units than it was trained on, as a pipeline's last step can."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._data import Inputs
from ._handles import Model, Table
from ._library import warn


def _was_scaled(column: Mapping[str, Any]) -> bool:
    """Whether it has just what a scaler leaves: mean 0 and variance 1, or the range 0 to 1."""
    least, most, mean, deviation = (
        float(column[key]) for key in ("min", "max", "mean", "deviation")
    )
    if math.isclose(deviation**2, (most - mean) * (mean - least)):  # it has only two values
        return False
    return max(abs(mean), abs(deviation - 1)) < 1e-5 or max(abs(least), abs(most - 1)) < 1e-6


def _numeric_inputs(model: Model) -> list[dict[str, Any]]:
    """None for a model of windows, whose channels the library itself looks over."""
    file = model.file()
    inputs = [] if "window" in file else file["encoder"]["inputs"]
    return [each for each in inputs if each["type"] == "number"]


def check_exported(model: Model) -> None:
    columns = _numeric_inputs(model)
    if sum(map(_was_scaled, columns)) > len(columns) / 2:
        warn(
            "this model learnt from scaled inputs, so firmware must scale too. If a pipeline "
            "scales them, export all of it with slimelm.export(pipeline, path)"
        )


def check_eval_set(model: Model, rows: Table) -> None:
    if not isinstance(rows, Inputs):
        return
    for column in _numeric_inputs(model):
        values, least, most = rows.numbers.get(column["name"]), column["min"], column["max"]
        if values is None or least == most:
            continue
        margin = (most - least) / 10  # a few rows may well lie just outside
        beyond = np.count_nonzero((values < least - margin) | (values > most + margin))
        if beyond > np.count_nonzero(~np.isnan(values)) / 2:
            warn(
                f"in most rows of eval_set, {column['name']!r} is outside its training range of "
                f"{least:.4g} to {most:.4g}. If a pipeline scales the inputs, scale these rows too"
            )
            return
