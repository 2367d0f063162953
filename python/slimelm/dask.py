"""Training and prediction on Dask arrays and frames that need not fit on any one machine.

A pass sends an empty accumulator to each partition, adds the partition's rows to it where they
are, and merges the results in a tree. The library then gives a model, or asks for another pass.
Every task is a pure function of its arguments, so one that is run again counts nothing twice.
"""

import copy
import time
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar, cast

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

try:
    import dask.array as da
    import dask.dataframe as dd
    import pandas as pd
    from dask.base import compute
    from dask.delayed import delayed
    from dask.sizeof import sizeof
except ImportError as error:
    raise ImportError("slimelm.dask needs Dask: pip install 'slimelm[dask]'") from error

from ._base import Supervised
from ._data import Labels
from ._detector import SlimELMOutlierDetector
from ._estimators import SlimELMClassifier, SlimELMRegressor
from ._handles import Accumulator, Array, Model, Options, Table
from ._library import call, lib

__all__ = ["fit", "predict", "predict_proba"]

_Fitted = TypeVar("_Fitted", bound=SlimELMClassifier | SlimELMRegressor)

_SAMPLE_ROWS, _SAMPLE_CELLS = 20_000, 2_000_000  # the sample stays within both
_CLASS_ROWS = 5  # besides which it has this many rows of each class, however rare
_FAN_IN = 4


def fit(estimator: _Fitted, X: Any, y: Any, sample_weight: Any = None) -> _Fitted:
    """Fits `estimator`, whose method must be least squares or "sbelm", and returns it.

    X, y and `sample_weight` are Dask collections whose partitions hold the same rows. The work
    runs on the current `Client`, or else on Dask's local scheduler.
    """
    started = time.perf_counter()
    data = _aligned([X, y] if sample_weight is None else [X, y, sample_weight])
    with estimator._all_or_nothing():
        x, targets, weights = (*_first_rows(data), None)[:3]
        table, options, _ = estimator._start(x, targets, weights, updatable=estimator.updatable)
        accumulator, model = Accumulator(), Model()
        call(lib.slimelm_accumulator_create, table, options, accumulator.out)
        options.notes.clear()  # what holds for the first few rows need not hold for the rest

        reader = copy.copy(estimator)
        reader.__dict__.pop("_model", None)
        size = max(min(_SAMPLE_ROWS, _SAMPLE_CELLS // estimator.n_features_in_), 100)
        total = _run_pass(data, _Job(reader, accumulator.to_json(), size, _count(data[0])))
        assert total.sample
        sample, seen = _table(reader, *total.sample.data)
        while True:
            arguments = Accumulator.from_json(total.json), sample, options
            accumulator = Accumulator()
            options.run(lib.slimelm_accumulator_finish, *arguments, accumulator.out, model.out)
            if model:
                break
            total = _run_pass(data, _Job(reader, accumulator.to_json()))
        estimator._adopt(model, seen)
    estimator._report(started)
    return estimator


def predict(
    estimator: SlimELMClassifier | SlimELMRegressor | SlimELMOutlierDetector, X: Any
) -> Any:
    """Lazy predictions: an array for an array, and a series or frame with the index of a frame."""
    check_is_fitted(estimator)
    if isinstance(estimator, SlimELMOutlierDetector):
        return _lazily(estimator.predict, X, np.dtype(int), None)
    if isinstance(estimator, SlimELMClassifier):
        if estimator.summary_["task"] == "multilabel":
            return _lazily(estimator.predict, X, estimator._answers, estimator._targets)
        return _lazily(estimator.predict, X, estimator.classes_.dtype, None)
    columns = None if estimator._flat else estimator._targets
    return _lazily(estimator.predict, X, np.dtype(np.float64), columns)


def predict_proba(estimator: SlimELMClassifier, X: Any) -> Any:
    """Lazy probabilities, with a column for each of `classes_`."""
    check_is_fitted(estimator)
    classes = estimator.classes_
    columns = list(classes if classes.ndim == 1 else range(len(classes)))
    return _lazily(estimator.predict_proba, X, np.dtype(np.float64), columns)


def _is_array(data: object) -> bool:
    return isinstance(data, da.Array)


def _count(data: Any) -> int:
    return int(data.numblocks[0] if _is_array(data) else data.npartitions)


def _whole_rows(data: Any) -> Any:
    if not isinstance(data, da.Array | dd.DataFrame | dd.Series):
        raise TypeError(f"expected a Dask array, frame or series, not {type(data).__name__}")
    if data.ndim > 2:
        raise ValueError(f"expected at most 2 dimensions, not {data.ndim}")
    collection: Any = data
    split = _is_array(data) and data.ndim == 2 and collection.numblocks[1] > 1
    return collection.rechunk({1: -1}) if split else data


def _aligned(data: Sequence[Any]) -> list[Any]:
    """Collections of X's kind, with X's partitions."""
    x, *others = map(_whole_rows, data)
    if x.ndim != 2:
        raise ValueError("Expected 2D array, got 1D array instead")
    result = [x]
    for other in others:
        if _is_array(x) and _is_array(other) and not np.isnan(x.shape[0] + other.shape[0]):
            if x.shape[0] != other.shape[0]:
                counts = [x.shape[0], other.shape[0]]
                raise ValueError(f"Found inputs with inconsistent numbers of samples: {counts}")
            other = other.rechunk({0: x.chunks[0]})
        if _count(other) != _count(x):
            counts = [_count(x), _count(other)]
            raise ValueError(f"X, y and the weights need the same partitions, not {counts} of them")
        if _is_array(x) and not _is_array(other):
            other = other.map_partitions(np.asarray)
        elif _is_array(other) and not _is_array(x):
            other = dd.from_dask_array(other)
        result.append(other)
    return result


def _in_box(function: Callable[..., object], framed: bool, *parts: Any) -> Any:
    box = [function(*parts)]
    return pd.Series(box, dtype=object) if framed else box


def _each_partition(function: Callable[..., object], data: Sequence[Any]) -> Any:
    """A delayed `function(*parts)` for each partition, in a list or series of one.

    It is built as one collection, so Dask fuses it with the reading, and reads X and y together.
    """
    task = partial(_in_box, function, not _is_array(data[0]))
    if not _is_array(data[0]):
        meta = pd.Series([], dtype=object)
        return (
            data[0].map_partitions(task, *data[1:], meta=meta, enforce_metadata=False).to_delayed()
        )
    axes = ["i" + "jkl"[k] * (array.ndim - 1) for k, array in enumerate(data)]
    out = "i" + "".join(axis[1:] for axis in axes)
    results = da.blockwise(
        task,
        out,
        *(item for pair in zip(data, axes, strict=True) for item in pair),
        adjust_chunks=dict.fromkeys(out, 1),
        align_arrays=False,
        meta=np.empty((0,) * len(out), object),
    )
    return list(results.to_delayed().ravel())


def _take(part: Any, rows: Array) -> Any:
    if sparse.issparse(part):
        return part.tocsr()[rows]
    return part.iloc[rows] if hasattr(part, "iloc") else part[rows]


def _join(parts: Sequence[Any]) -> Any:
    if sparse.issparse(parts[0]):
        return sparse.vstack(parts)
    return pd.concat(parts) if hasattr(parts[0], "iloc") else np.concatenate(parts)


def _rows_in(parts: Sequence[Any]) -> int:
    counts = [part.shape[0] for part in parts]
    if len(set(counts)) > 1:
        raise ValueError(f"Found a partition with inconsistent numbers of samples: {counts}")
    return int(counts[0])


def _head(*parts: Any) -> list[Any]:
    rows = np.arange(min(_rows_in(parts), 100))
    return [_take(part, rows) for part in parts]


def _first_rows(data: Sequence[Any]) -> list[Any]:
    """A few rows of the first partition that has any. They settle the columns."""
    heads, start = _each_partition(_head, data), 0
    while start < len(heads):
        for (head,) in compute(*heads[start : 2 * start + 1]):
            if head[0].shape[0]:
                return list(head)
        start = 2 * start + 1
    raise ValueError("Found 0 sample(s) in all the partitions, while a minimum of 1 is required")


@dataclass(frozen=True)
class _Sample:
    """Rows with random keys. Those with the least keys are a uniform sample, however merged."""

    data: list[Any]  # X, y and perhaps the weights
    keys: Array

    def least(self, size: int, reader: Supervised) -> "_Sample":
        order = np.argsort(self.keys)
        chosen = [order[:size]]
        targets = reader._check_targets(self.data[1])
        if isinstance(targets, Labels):
            codes = targets.codes[order]
            chosen += [order[codes == k][:_CLASS_ROWS] for k in range(len(targets.classes))]
        rows = np.unique(np.concatenate(chosen))
        return _Sample([_take(part, rows) for part in self.data], self.keys[rows])


@dataclass(frozen=True)
class _Job:
    """A pass. The first one also draws the sample."""

    reader: Supervised
    empty: bytes
    sample_size: int = 0
    partitions: int = 1


@dataclass(frozen=True)
class _Sum:
    json: bytes
    sample: _Sample | None = None

    def __sizeof__(self) -> int:
        """Lets Dask account for the memory, and move the smaller of two sums."""
        return len(self.json) + int(sizeof(self.sample.data) if self.sample else 0)


def _table(reader: Supervised, x: Any, y: Any, weights: Any = None) -> tuple[Table, Labels | Array]:
    table, targets = reader._input_table(x), reader._check_targets(y)
    reader._add_targets(table, targets, weights)
    return table, targets


def _add(job: _Job, *parts: Any) -> _Sum:
    rows = _rows_in(parts)
    if not rows:
        return _Sum(job.empty)
    accumulator = Accumulator.from_json(job.empty)
    options = Options(job.reader._running_settings())
    options.run(lib.slimelm_accumulator_add, accumulator, _table(job.reader, *parts)[0], options)
    json = accumulator.to_json()
    if not job.sample_size:
        return _Sum(json)
    # The sums hold the seed and differ between partitions, so they can seed this one's keys.
    keys = np.random.default_rng(zlib.crc32(json)).random(rows)
    # Twice an even share keeps the sample nearly uniform, and bounds the rows that ever move.
    share = min(2 * job.sample_size // job.partitions + 1, job.sample_size)
    return _Sum(json, _Sample(list(parts), keys).least(share, job.reader))


def _merge(job: _Job, *boxes: Any) -> list[_Sum]:
    sums: list[_Sum] = [only for (only,) in boxes]
    total = Accumulator.from_json(sums[0].json)
    for other in sums[1:]:
        call(lib.slimelm_accumulator_merge, total, Accumulator.from_json(other.json))
    samples = [each.sample for each in sums if each.sample]
    if not samples:
        return [_Sum(total.to_json())]
    data = [_join(parts) for parts in zip(*(sample.data for sample in samples), strict=True)]
    joined = _Sample(data, np.concatenate([sample.keys for sample in samples]))
    return [_Sum(total.to_json(), joined.least(job.sample_size, job.reader))]


def _run_pass(data: Sequence[Any], job: _Job) -> _Sum:
    level = _each_partition(partial(_add, job), data)
    merge = delayed(partial(_merge, _Job(job.reader, b"", job.sample_size)))
    while len(level) > 1:
        level = [merge(*level[k : k + _FAN_IN]) for k in range(0, len(level), _FAN_IN)]
    (total,) = level[0].compute()
    return cast(_Sum, total)


def _predict_part(
    part: Any, method: Callable[[Any], Array], dtype: np.dtype[Any], columns: list[Any] | None
) -> Any:
    shape = (0,) if columns is None else (0, len(columns))
    values = method(part) if part.shape[0] else np.empty(shape, dtype)
    if not hasattr(part, "iloc"):
        return values
    if columns is None:
        return pd.Series(values, part.index, name="prediction")
    return pd.DataFrame(values, part.index, columns)


def _lazily(method: Any, X: Any, dtype: np.dtype[Any], columns: list[Any] | None) -> Any:
    if method.__self__._windowed:
        raise ValueError("a model of windows cannot predict by partition: one may span two")
    (x,) = _aligned([X])
    # The copy keeps the answer the same if the estimator is fitted again before it is computed.
    method = getattr(copy.copy(method.__self__), method.__name__)
    function = partial(_predict_part, method=method, dtype=dtype, columns=columns)
    if not _is_array(x):
        return x.map_partitions(function, meta=function(x._meta), enforce_metadata=False)
    meta = function(np.empty((0, 0)))
    if columns is None:
        return x.map_blocks(function, drop_axis=1, meta=meta)
    return x.map_blocks(function, chunks=(x.chunks[0], (len(columns),)), meta=meta)
