"""One column of X as numbers or as categories, by its values and not by the library that holds it.

Training decides from the column. After that the model's kind wins, so equal values in another
dtype give the same predictions.
"""

import datetime
import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any, Literal

import numpy as np
from sklearn.utils import assert_all_finite

from ._handles import Array
from ._library import warn

# What is known of a column: that it is a number or a date, or else any categories that it has.
Kind = Literal["number", "date"] | Sequence[str]

_NUMBERS = (Real, Decimal, np.bool_)
_DATES = (datetime.date, np.datetime64)
_TIMES = (*_DATES, datetime.time, datetime.timedelta, np.timedelta64)
_EPOCH, _DAY = datetime.datetime(1970, 1, 1), datetime.timedelta(1)
_TRUTHS = {"false": 0.0, "no": 0.0, "true": 1.0, "yes": 1.0}
# What stands for no value among numbers, as in the files that the command reads.
_NOTHING = re.compile(r"#?n[/.]?a\.?|-?nan|nat|<na>|null|none|nil|missing|[-.?]*", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_FEW = 20  # distinct numbers may be codes; the command allows as many for classes


@dataclass(frozen=True)
class Numbers:
    values: Array
    dates: bool = False


@dataclass(frozen=True)
class Categories:
    """Row i is texts[codes[i]], or missing if its code is -1."""

    codes: Array
    texts: list[str]


def text_of(value: object) -> str:
    """A label or category as the command would read it from a file: 1 and 1.0 are both "1"."""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def is_missing(value: object) -> bool:
    same = value == value  # pandas' NA gives NA, which is not a boolean
    return value is None or not (isinstance(same, bool | np.bool_) and same)


def factorize(column: Any) -> tuple[Array, list[Any]]:
    """Each cell's place among the distinct values, or -1 if it is missing; and those values."""
    if hasattr(column, "factorize"):
        codes, distinct = column.factorize()
        return codes, list(distinct)
    cells = column.tolist()
    places = dict.fromkeys(cells, -1)
    values = [value for value in places if not is_missing(value)]
    places.update((value, k) for k, value in enumerate(values))
    return np.fromiter(map(places.__getitem__, cells), np.int32, len(cells)), values


def finite(values: Array) -> Array:
    assert_all_finite(values, allow_nan=True, input_name="X")
    return values


def _typed_numbers(column: Any) -> Numbers:
    """A column of numbers as it is; dates as days since 1970, and durations as days."""
    kind = column.dtype.kind
    if kind in "mM":
        if hasattr(column.dtype, "pyarrow_dtype"):  # pandas cannot convert these if any is null
            column = column.array.__arrow_array__().to_numpy()
        times = np.asarray(column, f"{kind}8[us]").view("m8[us]")
        return Numbers(times / np.timedelta64(1, "D"), dates=kind == "M")
    if isinstance(column.dtype, np.dtype):
        return Numbers(finite(np.asarray(column, np.float64)))
    return Numbers(finite(column.to_numpy(dtype=np.float64, na_value=np.nan)))


def _days(value: Any) -> float:
    if isinstance(value, np.datetime64 | np.timedelta64):
        return float(_typed_numbers(np.array([value])).values[0])
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(_EPOCH, value)
    if isinstance(value, datetime.datetime):
        value = value.replace(tzinfo=None) - _EPOCH - (value.utcoffset() or 0 * _DAY)
    elif isinstance(value, datetime.date):
        value = value - _EPOCH.date()
    return float(value / _DAY)


def _number(value: Any, *, date: bool = False) -> float | None:
    """What a cell means in a column of numbers: NaN for no value, and None for any other word."""
    if isinstance(value, _TIMES):
        return _days(value)
    if isinstance(value, _NUMBERS):
        return float(value)
    text = text_of(value).strip()
    if _NUMBER.fullmatch(text):
        return float(text)
    if date:
        try:
            return _days(datetime.datetime.fromisoformat(text.replace("Z", "+00:00")))
        except ValueError:
            pass
    return math.nan if _NOTHING.fullmatch(text) else _TRUTHS.get(text.lower())


def _holds_numbers(values: Sequence[Any], name: str) -> bool:
    """Whether a column of these distinct values is of numbers, though some or all are text."""
    texts = [text_of(value).strip() for value in values if isinstance(value, str | bytes)]
    typed = len(values) - len(texts)
    written = [text for text in texts if _NUMBER.fullmatch(text)]
    words = [text for text in texts if not _NUMBER.fullmatch(text)]
    count = typed + len(written)
    if typed and all(map(_NOTHING.fullmatch, words)):
        return True
    if count <= len(words) or any(re.match(r"0\d", text) for text in written):
        return False
    if count > _FEW and (words or not all(text.isdigit() for text in written)):
        return True
    if words or count > _FEW:
        cause = f"{words[0]!r} is not a number" if words else "its numbers are written as text"
        warn(
            f"column {name!r} is taken as categories, since {cause}: convert it to numbers, or "
            "list it in categorical"
        )
    return False


def _as_numbers(codes: Array, values: Sequence[Any], name: str, kind: Kind | None) -> Numbers:
    numbers = [_number(value, date=kind == "date") for value in values]
    for code, number in enumerate(numbers):
        if number is None:
            row = np.flatnonzero(codes == code)[0]
            remedy = "" if kind else "; make it NaN, or list the column in categorical"
            raise ValueError(
                f"column {name!r}, row {row} (from 0): {text_of(values[code])!r} is not a "
                f"{'date' if kind == 'date' else 'number'}{remedy}"
            )
    dates = any(isinstance(value, _DATES) for value in values)
    return Numbers(finite(np.array([*numbers, np.nan], np.float64))[codes], dates)


def _spelt(value: Any, known: Collection[str]) -> str:
    """The library matches categories that are equal numbers; here True and 1 match as well."""
    text = text_of(value)
    if text not in known and isinstance(value, _NUMBERS) and value in (0, 1):
        truth = str(bool(value))
        spellings = str(int(bool(value))), truth, truth.lower(), truth.upper()
        return next((each for each in spellings if each in known), text)
    return text


def read(
    column: Any, name: str, place: int, kind: Kind | None, declared: bool
) -> Numbers | Categories:
    """Reads an array or a pandas series, whose type may have `declared` it to be categories."""
    known = frozenset(() if kind is None or isinstance(kind, str) else kind)
    if column.dtype.kind in "biufmM":
        numbers = _typed_numbers(column)
        if not known:
            return numbers
        if column.dtype.kind not in "biu":  # those may be too large for a double
            column = numbers.values
    wrong = (
        f"the X argument must be all strings or real numbers, and column {place} (from 0) is not"
    )
    try:
        codes, values = factorize(column)
    except TypeError as error:
        raise TypeError(wrong) from error
    if not declared and not all(isinstance(v, (str, bytes, *_NUMBERS, *_TIMES)) for v in values):
        raise TypeError(wrong)
    if declared or known:
        numeric = isinstance(kind, str)
    elif kind is None:
        numeric = _holds_numbers(values, name)
    else:
        texts = any(isinstance(value, str | bytes) for value in values)
        numeric = isinstance(kind, str) or (bool(values) and not texts)
    if numeric:
        return _as_numbers(codes, values, name, kind)
    return Categories(codes, [_spelt(value, known) for value in values])
