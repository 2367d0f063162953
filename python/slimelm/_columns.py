"""One column of X as numbers or as categories, by its values and not by the library that holds it.

Training decides from the column. After that the model's kind wins, so equal values in another
dtype give the same predictions.
"""

import datetime
import math
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any, Literal

import numpy as np
from sklearn.utils import assert_all_finite

from ._handles import Array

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
# A number with a comma or a unit in it, which the user must convert.
_DRESSED = re.compile(r"[-+]?\d[\d.]*(,\d[\d.,]*|(,\d+)?(\s*[%°]\w?|\s+[^\d\s]{1,5}))")
_FEW = 20  # distinct numbers may be codes; the command allows as many for classes
_EXACT = 2.0**53  # beyond this, a double cannot tell whole numbers apart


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


def _holds_numbers(values: Sequence[Any], rows: int) -> bool:
    """Whether a column of these distinct values is of numbers, though some or all are text."""
    texts = [text_of(value).strip() for value in values if isinstance(value, str | bytes)]
    words = [text for text in texts if not _NUMBER.fullmatch(text)]
    numbers = len(values) - len(words)
    if numbers and all(map(_NOTHING.fullmatch, words)):
        return len(texts) < len(values) or numbers > min(_FEW, rows / 2)  # codes would repeat
    numbers += sum(bool(_DRESSED.fullmatch(word)) for word in words)
    return numbers > max(_FEW, len(values) / 2)


def _as_numbers(codes: Array, values: Sequence[Any], name: str, kind: Kind | None) -> Numbers:
    numbers = [_number(value, date=kind == "date") for value in values]
    for code, number in enumerate(numbers):
        if number is None:
            row = np.flatnonzero(codes == code)[0]
            remedy = "" if kind else "; convert it, make it NaN, or list the column in categorical"
            raise ValueError(
                f"column {name!r}, row {row} (from 0): {text_of(values[code])!r} is not a "
                f"{'date' if kind == 'date' else 'number'}{remedy}"
            )
    dates = any(isinstance(value, _DATES) for value in values)
    return Numbers(finite(np.array([*numbers, np.nan], np.float64))[codes], dates)


def _spelt(values: Sequence[Any], known: Collection[str]) -> list[str]:
    """Each value's text, or that of the one known category which means the same.

    So True matches 1, a date matches its midnight, and a float32 the number that it was made from.
    """
    texts = [text_of(value) for value in values]
    if not known or all(text in known for text in texts):
        return texts
    meanings = defaultdict(list)
    for text in known:
        meanings[_meaning(text)].append(text)
    for place, value in enumerate(values):
        meaning = None if texts[place] in known else _meaning(value)
        if meaning is not None and len(meanings[meaning]) == 1:
            texts[place] = meanings[meaning][0]
    return texts


def _meaning(value: Any) -> float | None:
    """What equal numbers, truths or dates share; None for a word."""
    number = _number(value, date=True)
    if number is None or not abs(number) < _EXACT:
        return None
    if number.is_integer() or float(np.float32(number)) != number:
        return number
    return float(str(np.float32(number)))


def as_written(values: Array) -> Array:
    """Codes that were held as float32, as a file spells them: 0.1, and not 0.10000000149."""
    distinct, places = np.unique(values, return_inverse=True)
    return np.array([_meaning(value) or value for value in distinct], np.float64)[places]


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
        numeric = _holds_numbers(values, len(codes))
    else:
        texts = any(isinstance(value, str | bytes) for value in values)
        numeric = isinstance(kind, str) or (bool(values) and not texts)
    if numeric:
        return _as_numbers(codes, values, name, kind)
    return Categories(codes, _spelt(values, known))
