"""Arrays, sparse matrices and frames as the library's tables. The caller's data is only read."""

import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import narwhals.stable.v1 as nw
import numpy as np
from scipy import sparse
from sklearn.utils import assert_all_finite, check_array, column_or_1d

from . import _columns, _series
from ._columns import Categories, Kind, Numbers, factorize, finite, is_missing, text_of
from ._handles import Array, Table
from ._library import c_text


def _unbatched(x: Any) -> Any:
    """pyarrow's RecordBatch as a Table, which narwhals knows; anything else as it is."""
    arrow = sys.modules.get("pyarrow")
    return arrow.Table.from_batches([x]) if arrow and isinstance(x, arrow.RecordBatch) else x


def _from_narwhals(x: object) -> Any:
    """A frame or series of polars, pyarrow and their like; otherwise None."""
    if isinstance(x, np.ndarray | list | tuple) or hasattr(x, "iloc"):
        return None
    wrapped = nw.from_native(_unbatched(x), allow_series=True, pass_through=True)
    return wrapped if isinstance(wrapped, nw.DataFrame | nw.LazyFrame | nw.Series) else None


def is_frame(x: object) -> bool:
    return hasattr(x, "columns")


def column_names(x: Any) -> list[str] | None:
    """The names of a frame's columns, or of a series, if they are all text."""
    wrapped = _from_narwhals(x)
    x = x if wrapped is None else wrapped
    names: list[Any] = list(x.columns) if is_frame(x) else [getattr(x, "name", None)]
    return names if all(isinstance(name, str) and name for name in names) else None


def holds_windows(x: Any, *, flat: bool = False) -> bool:
    """Whether each item of X is a window or a series, and not a row."""
    return _series.are_series(x, flat=flat) or np.ndim(x) == 3


def check_inputs(x: Any, owner: object, window: int | None = None, *, flat: bool = False) -> Any:
    """Returns a frame, a CSC matrix or an array, with two dimensions, or three for windows.

    A list of series becomes windows of `window` samples, or of as many as the longest has.
    """
    if _series.are_series(x, flat=flat):
        x = _series.stacked(x, window)
    if hasattr(x, "__dask_graph__"):
        raise TypeError("X is a Dask collection: use the functions in slimelm.dask, or compute it")
    if isinstance(_from_narwhals(x), nw.LazyFrame):
        raise TypeError("X is a lazy frame: collect it first")
    if (hasattr(x, "iloc") or _from_narwhals(x) is not None) and is_frame(x) and all(x.shape):
        return _unbatched(x)
    if isinstance(x, np.ma.MaskedArray):
        x = np.ma.filled(x.astype(np.float64), np.nan)
    if isinstance(x, list | tuple) and np.asarray(x).dtype.kind == "U":
        x = np.array(x, dtype=object)  # NumPy would turn the numbers into text too
    x = check_array(
        x,
        accept_sparse="csc",
        dtype=None,
        ensure_all_finite=False,
        allow_nd=True,
        estimator=owner,
        input_name="X",
    )
    if x.ndim > 3:
        raise ValueError(f"X has {x.ndim} dimensions, but windows x channels x samples are 3")
    if sparse.issparse(x) and not x.has_canonical_format:
        x = x.copy()
        x.sum_duplicates()
    return x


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


def _as_array(series: Any) -> Array:
    """A series of narwhals. NumPy's types hold its nulls only for floats and times."""
    dtype = series.dtype
    timed = dtype in (nw.Date, nw.Datetime, nw.Duration)
    whole = dtype == nw.Boolean or dtype.is_integer()
    held = whole and dtype not in (nw.Int128, nw.UInt128) and not series.null_count()
    if timed or dtype.is_float() or held:
        return np.asarray(series.to_numpy())
    if whole and series.null_count() == len(series):
        return np.full(len(series), np.nan)
    return np.fromiter(series.to_list(), object, len(series))


def columns_of(x: Any) -> Iterator[tuple[Any, bool]]:
    """Each column, as an array or a pandas series, and whether its type is that of categories."""
    if (frame := _from_narwhals(x)) is not None:
        for series in map(frame.get_column, frame.columns):
            yield _as_array(series), series.dtype in (nw.Categorical, nw.Enum)
    elif is_frame(x):
        for _, column in x.items():
            yield column, column.dtype.name.startswith(("category", "dictionary"))
    else:
        yield from ((column, False) for column in x.T)


class Inputs(Table):
    """The table for what `check_inputs` returned, less the columns named in `without`.

    `kinds` is what is known of the columns; the values of the others decide theirs. A table for
    training is `dated`, so that the model remembers which columns were dates.
    """

    def __init__(
        self,
        x: Any,
        names: Sequence[str],
        kinds: Mapping[str, Kind],
        *,
        named: bool = True,
        dated: bool = False,
        without: Collection[str] = (),
    ) -> None:
        super().__init__(x.shape[0])
        self.kinds: dict[str, Kind] = dict.fromkeys(names, "number")
        self.numbers: dict[str, Array] = {}
        c_names = [c_text(name) if named else None for name in names]
        if sparse.issparse(x):
            values = finite(x.data)
            for c_name, start, end in zip(c_names, x.indptr[:-1], x.indptr[1:], strict=True):
                self.add_sparse(c_name, values[start:end], x.indices[start:end])
            return
        columns = zip(names, c_names, self._read(x, names, kinds, without), strict=True)
        for name, c_name, column in columns:
            if isinstance(column, Categories):
                self.add_text(c_name, column.codes, column.texts)
                self.kinds[name] = ()
            elif column is not None:
                codes = dated and kinds.get(name) == ()
                values = _columns.as_written(column.values) if codes else column.values
                self.add_numbers(c_name, values, dates=dated and column.dates)
                self.kinds[name] = "date" if column.dates else "number"
                self.numbers[name] = column.values

    @staticmethod
    def _read(
        x: Any, names: Sequence[str], kinds: Mapping[str, Kind], without: Collection[str]
    ) -> Iterator[Numbers | Categories | None]:
        coded = any(kind and not isinstance(kind, str) for kind in kinds.values())
        if not is_frame(x) and x.dtype.kind in "biuf" and not coded:
            yield from map(Numbers, finite(np.asarray(x, np.float64)).T)
            return
        for place, (name, (column, declared)) in enumerate(zip(names, columns_of(x), strict=True)):
            kind = kinds.get(name)
            yield None if name in without else _columns.read(column, name, place, kind, declared)


class Windows(Table):
    """The table for an array of windows x channels x samples."""

    def __init__(self, x: Array) -> None:
        super().__init__(len(x))
        self.kinds: dict[str, Kind] = {}
        self.add_windows(finite(np.require(x, np.float64, ["C", "A"])))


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
        codes, values = factorize(y)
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
    if any(map(is_missing, classes)):
        raise ValueError("Input y contains NaN or another missing label")
    fractions = [c for c in classes if isinstance(c, float | np.floating)]
    assert_all_finite(np.array(fractions, np.float64), input_name="y")
    if any(value % 1 for value in fractions):
        raise ValueError("Unknown label type: continuous. For such a target, use SlimELMRegressor")
    return labels


def check_values(y: Any, *, gaps: bool = False) -> Array:
    """Regression targets, in one or two dimensions. With `gaps`, NaN is a missing one."""
    finite = "allow-nan" if gaps else True
    return np.asarray(
        check_array(y, ensure_2d=False, dtype=np.float64, ensure_all_finite=finite, input_name="y")
    )


def column_holding(table: Table, names: Sequence[str], y: Array) -> str:
    """The name of the column that a forecast's `y` is."""
    for name in names:
        try:
            values = np.array([cell or "nan" for cell in table.cells(name)], np.float64)
        except ValueError:
            continue
        if values.size == y.size and np.allclose(values, y.ravel(), 1e-6, 0, equal_nan=True):
            return name
    raise ValueError("with horizon, y is the series itself, and must also be a column of X")


def check_indicators(y: Any) -> Array:
    """Several yes-or-no targets, as 0 and 1."""
    values = check_values(y.toarray() if sparse.issparse(y) else y)
    if not np.isin(values, (0, 1)).all():
        raise ValueError("y has several columns, so each must be of 0 and 1, or of booleans")
    return values


def check_groups(groups: Any) -> tuple[Array, list[str]]:
    """Each row's code, and the text of each code."""
    codes, values = factorize(column_or_1d(np.asarray(groups)))
    if (codes < 0).any():
        raise ValueError("Input groups contains NaN or another missing value")
    return codes, [text_of(value) for value in values]


def check_eval_set(held: Any) -> tuple[Any, Any, Any] | None:
    """X, y and the weights. LightGBM's list of sets is taken too, if it holds just one."""
    if held is None:
        return None
    if isinstance(held, list) and len(held) == 1:
        held = held[0]
    pairs = isinstance(held, list) and any(isinstance(each, tuple) for each in held)
    if pairs or not isinstance(held, tuple | list) or len(held) not in (2, 3) or held[1] is None:
        raise ValueError("eval_set takes one (X, y), or one (X, y, sample_weight)")
    return held[0], held[1], held[2] if len(held) == 3 else None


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
    given = column_names(y)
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
