"""Series of any length as windows x channels x samples, and the order of those axes."""

from typing import Any

import numpy as np

from ._handles import Array
from ._library import warn

# With this few samples and more channels than that, the axes are surely the wrong way round.
FEW_SAMPLES = 16
# A later series may be this many windows long, and still be judged by its first.
LONGEST = 2


def are_series(x: Any, *, flat: bool = False) -> bool:
    """Whether `x` lists series, each channels x samples or of one channel.

    Lists of one dimension and one length are a table's rows, unless the model takes them `flat`.
    """
    listed = isinstance(x, list | tuple) or (
        isinstance(x, np.ndarray) and x.dtype == object and x.ndim == 1
    )
    if not listed or not len(x) or not all(isinstance(each, np.ndarray) for each in x):
        return False
    if {each.ndim for each in x} == {1}:
        return len({each.shape for each in x}) > 1 or (flat and len(x[0]) > 1)
    return all(each.ndim == 2 for each in x)


def stacked(series: Any, length: int | None) -> Array:
    """Windows of `length` samples, or as many as the longest has. A shorter series repeats."""
    arrays = [np.atleast_2d(np.asarray(each, np.float64)) for each in series]
    shapes = sorted({each.shape for each in arrays})
    if shapes[0][0] != shapes[-1][0] or not all(each.size for each in arrays):
        turned = len({shape[1] for shape in shapes}) == 1
        raise ValueError(
            f"each series must be channels x samples, but X has {shapes[0]} and {shapes[-1]}"
            + ("; transpose them, with [series.T for series in X]" if turned else "")
        )
    longest = shapes[-1][1]
    length = length or longest
    if longest > LONGEST * length:
        raise ValueError(
            f"X has a series of {longest} samples, and the window has {length}; cut it, or pass "
            "a table with a row for each sample"
        )
    if longer := sum(each.shape[1] > length for each in arrays):
        warn(f"{longer} series are longer than the window, and were cut to {length} samples")
    return np.stack([each[:, np.arange(length) % each.shape[1]] for each in arrays])


def check_axes(x: Array) -> None:
    """Refuses windows with more channels than samples, if time seems to run along the channels."""
    _, channels, samples = x.shape
    if channels <= samples:
        return
    some = np.nan_to_num(np.asarray(x[:: len(x) // 32 + 1], np.float64), posinf=0, neginf=0)
    if samples <= FEW_SAMPLES or _disorder(some, 1) < _disorder(some, 2):
        raise ValueError(
            f"X has the shape {x.shape}, which is {channels} channels of {samples} samples: its "
            "axes must be windows x channels x samples. If the channels are last, pass "
            f"X.transpose(0, 2, 1); if not, say window={samples}"
        )


def _disorder(x: Array, axis: int) -> float:
    """How far neighbours along an axis differ, against the spread along it."""
    x = x - x.mean(axis=0)
    return float(np.mean(np.diff(x, axis=axis) ** 2) / (x.var(axis=axis).mean() or 1))
