"""Arrays, sparse matrices and frames as the library's tables. The caller's data is only read."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import assert_all_finite, check_array, column_or_1d

from ._handles import Array, Table
from ._library import c_text

_NUMBERS = (Real, Decimal, np.bool_)


def is_frame(x: object) -> bool:
    return hasattr(x, "iloc") and hasattr(x, "columns")


def column_names(x: Any) -> list[str] | None:
    """The names of a frame's columns, or of a series, if they are all text."""
    names: list[Any] = list(x.columns) if hasattr(x, "columns") else [getattr(x, "name", None)]
    return names if all(isinstance(name, str) and name for name in names) else None


def check_inputs(x: Any, owner: object) -> Any:
    """Returns a pandas frame, a CSC matrix or an array, with two dimensions."""
    if hasattr(x, "__dask_graph__"):
        raise TypeError("X is a Dask collection: use the functions in slimelm.dask, or compute it")
    if is_frame(x) and x.size:
        return x
    if isinstance(x, np.ma.MaskedArray):
        x = np.ma.filled(x.astype(np.float64), np.nan)
    if isinstance(x, list | tuple) and np.asarray(x).dtype.kind == "U":
        x = np.array(x, dtype=object)  # NumPy would turn the numbers into text too
    x = check_array(
        x,
        accept_sparse="csc",
        dtype=None,
        ensure_all_finite=False,
        estimator=owner,
        input_name="X",
    )
    if sparse.issparse(x) and not x.has_canonical_format:
        x = x.copy()
        x.sum_duplicates()
    return x


def text_of(value: object) -> str:
    """A label or category as the command would read it from a file: 1 and 1.0 are both "1"."""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def labels_from(texts: Sequence[str]) -> Array:
    """A model file's labels, as booleans or numbers if nothing is lost by that."""
    if set(texts) <= {"False", "True"}:
        return np.array([text == "True" for text in texts])
    for kind in (np.int64, np.uint64, np.float64):
        try:
            numbers = np.array(texts).astype(kind)
        except (ValueError, OverflowError):
            continue
        pairs = zip(numbers, texts, strict=True)
        plain = all(text.removeprefix("+") in (text_of(n), str(n)) for n, text in pairs)
        if plain and np.isfinite(numbers).all() and len(set(numbers)) == len(texts):
            return numbers
    return np.array(texts)


def _is_missing(value: object) -> bool:
    same = value == value  # pandas' NA gives NA, which is not a boolean
    return value is None or not (isinstance(same, bool | np.bool_) and same)


def _factorize(column: Any) -> tuple[Array, list[Any]]:
    """The distinct values, and each cell's place among them: -1 if it is missing."""
    if hasattr(column, "factorize"):
        codes, distinct = column.factorize()
        return codes, list(distinct)
    places: dict[object, int] = {}
    codes = np.array(
        [-1 if _is_missing(v) else places.setdefault(v, len(places)) for v in column.tolist()],
        dtype=np.int32,
    )
    return codes, list(places)


def _finite(values: Array) -> Array:
    assert_all_finite(values, allow_nan=True, input_name="X")
    return values


def _numbers(column: Any) -> Array:
    """A column of numbers as it is; dates as days since 1970, and durations as days."""
    kind = column.dtype.kind
    if kind in "mM":
        times = np.asarray(column, dtype=f"{kind}8[us]").view("m8[us]")
        return np.asarray(times / np.timedelta64(1, "D"))
    if isinstance(column.dtype, np.dtype):
        return _finite(np.asarray(column, dtype=np.float64))
    return _finite(column.to_numpy(dtype=np.float64, na_value=np.nan))


def _add_column(table: Table, name: bytes | None, column: Any, place: int) -> None:
    if column.dtype.kind in "biufmM":
        return table.add_numbers(name, _numbers(column))
    wrong = (
        f"the X argument must be all strings or real numbers, and column {place} (from 0) is not"
    )
    try:
        codes, values = _factorize(column)
    except TypeError as error:
        raise TypeError(wrong) from error
    if column.dtype.name != "category":
        if not all(isinstance(value, (str, bytes, *_NUMBERS)) for value in values):
            raise TypeError(wrong)
        if values and all(isinstance(value, _NUMBERS) for value in values):
            return table.add_numbers(name, _finite(np.array([*values, np.nan], np.float64))[codes])
    return table.add_text(name, codes, [text_of(value) for value in values])


def input_table(x: Any, names: Sequence[str] | None) -> Table:
    """A table of what `check_inputs` returned."""
    rows, count = x.shape
    table = Table(rows)
    c_names = [None] * count if names is None else [c_text(name) for name in names]
    if sparse.issparse(x):
        values = _finite(x.data)
        for name, start, end in zip(c_names, x.indptr[:-1], x.indptr[1:], strict=True):
            table.add_sparse(name, values[start:end], x.indices[start:end])
    elif not is_frame(x) and x.dtype.kind in "biuf":
        for name, values in zip(c_names, _numbers(x).T, strict=True):
            table.add_numbers(name, values)
    else:
        columns = (column for _, column in x.items()) if is_frame(x) else x.T
        for place, (name, column) in enumerate(zip(c_names, columns, strict=True)):
            _add_column(table, name, column, place)
    return table


@dataclass(frozen=True)
class Labels:
    """Row i has the label classes[codes[i]], and `classes` is in np.unique order."""

    classes: Array
    codes: Array


def check_labels(y: Any) -> Labels:
    y = np.asarray(y)
    if y.ndim != 1:
        y = column_or_1d(y, warn=True)
    if y.dtype.kind == "O":
        codes, values = _factorize(y)
        if (codes < 0).any():
            raise ValueError("Input y contains NaN or another missing label")
        try:
            classes, places = np.unique(np.fromiter(values, object), return_inverse=True)
        except TypeError as error:
            raise ValueError("Unknown label type: y mixes labels of several types") from error
        labels = Labels(classes, places[codes])
    else:
        classes = np.unique(y)
        labels = Labels(classes, np.searchsorted(classes, y))
    if classes.dtype.kind == "c":
        raise ValueError("Complex data not supported")
    if any(map(_is_missing, classes)):
        raise ValueError("Input y contains NaN or another missing label")
    fractions = [c for c in classes if isinstance(c, float | np.floating)]
    assert_all_finite(np.array(fractions, np.float64), input_name="y")
    if any(value % 1 for value in fractions):
        raise ValueError("Unknown label type: continuous. For such a target, use SlimELMRegressor")
    return labels


def check_values(y: Any) -> Array:
    """Regression targets, in one or two dimensions."""
    return np.asarray(check_array(y, ensure_2d=False, dtype=np.float64, input_name="y"))


def check_weights(weights: Any, rows: int) -> Array | None:
    if weights is None:
        return None
    values = np.asarray(weights, dtype=np.float64)
    if values.ndim == 0:
        values = np.broadcast_to(values, rows)
    if values.shape != (rows,):
        raise ValueError(f"sample_weight.shape == {values.shape}, expected {(rows,)}!")
    assert_all_finite(values, input_name="sample_weight")
    if (values < 0).any():
        raise ValueError("Negative values in data passed to `sample_weight`")
    return values


def unused_name(name: str, taken: Collection[str]) -> str:
    while name in taken:
        name += "_"
    return name


def target_names(y: Any, count: int, inputs: Iterable[str]) -> list[str]:
    """The names that `y` brings, or else y, or y1, y2, ...; none is an input's."""
    given = column_names(y) if hasattr(y, "iloc") else None
    taken, names = set(inputs), []
    for name in given or (["y"] if count == 1 else [f"y{k + 1}" for k in range(count)]):
        names.append(unused_name(name, taken))
        taken.add(names[-1])
    return names


def add_targets(table: Table, y: Labels | Array, names: Sequence[str], texts: list[str]) -> None:
    """`texts` spell the classes of `y`, if it has any."""
    if isinstance(y, Labels):
        return table.add_text(c_text(names[0]), y.codes, texts)
    columns = [y] if y.ndim == 1 else list(y.T)
    if len(columns) != len(names):
        raise ValueError(f"y has {len(columns)} targets, but the model has {len(names)}")
    for name, column in zip(names, columns, strict=True):
        table.add_numbers(c_text(name), column)
