"""Refuses other units than a model was trained on, which a pipeline's last step can meet."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._data import Inputs
from ._handles import Model, Table, front_in

Column = Mapping[str, Any]  # an input in a model's file


def _has_two_values(column: Column) -> bool:
    mean = column["mean"]
    return math.isclose(column["deviation"] ** 2, (column["max"] - mean) * (mean - column["min"]))


def _is_standardised(column: Column) -> bool:
    error = max(abs(column["mean"]), abs(column["deviation"] - 1))
    return error < 1e-5 and not _has_two_values(column)


def _reaches_one(column: Column) -> bool:
    """As MinMaxScaler and MaxAbsScaler leave it, though a share may do so too."""
    return abs(max(-column["min"], column["max"]) - 1) < 1e-6 and not _has_two_values(column)


def _numeric_inputs(file: dict[str, Any]) -> list[Column]:
    """None for a model of windows, whose channels the library itself looks over."""
    inputs = [] if front_in(file) else file["encoder"]["inputs"]
    return [each for each in inputs if each["type"] == "number"]


def _unscaled_input(model: Model, rows: Table) -> str | None:
    """Describes an input that a scaler may have made, and that most of these rows lie outside."""
    if not isinstance(rows, Inputs):
        return None
    file, detects = model.file(), model.describe()["head"] == "score"
    for column in _numeric_inputs(file):
        values, least, most = rows.numbers.get(column["name"]), column["min"], column["max"]
        centred = least < 0 < most and not detects  # anomalies are meant to lie outside
        if values is None or not (centred or _is_standardised(column) or _reaches_one(column)):
            continue
        values = values[~np.isin(values, column.get("error_codes", []))]
        margin = (most - least) / 10  # a few rows may well lie just outside
        beyond = np.count_nonzero((values < least - margin) | (values > most + margin))
        if beyond > np.count_nonzero(~np.isnan(values)) / 2:
            return f"{column['name']!r} is outside its training range of {least:.4g} to {most:.4g}"
    return None


def check_export(model: Model, check: Table | None, *, in_pipeline: bool) -> None:
    remedy = (
        "Export a whole pipeline with slimelm.export(pipeline, path). If "
        "firmware will give the model what it was trained on, pass such rows as check"
    )
    if check is not None:
        if cause := _unscaled_input(model, check):
            raise ValueError(f"in most rows of check, {cause}. {remedy}")
    elif in_pipeline:
        raise ValueError(f"this model takes what its pipeline gives it, not raw inputs. {remedy}")
    elif any(map(_is_standardised, _numeric_inputs(model.file()))):
        raise ValueError(f"this model learnt from scaled inputs, and raw ones would fail. {remedy}")


def check_eval_set(model: Model, rows: Table) -> None:
    if cause := _unscaled_input(model, rows):
        raise ValueError(
            f"in most rows of eval_set, {cause}. If a pipeline scales the inputs, scale these rows "
            "too; otherwise score them with evaluate"
        )
