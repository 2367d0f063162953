"""The library's objects, each freed with the Python object that holds it."""

import ctypes
import json
import os
import sys
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from ctypes import byref, c_void_p
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ._library import NoteFunction, ProgressFunction, c_path, c_text, call, lib, translated, warn

Array = NDArray[Any]

# A progress callback in Python would wait for the GIL at every step of a fit. Given a buffer as
# its `user`, C's atoi does the same job without it: it returns non-zero once the buffer reads "1".
_READ_FLAG = ctypes.CDLL("msvcrt" if sys.platform == "win32" else None).atoi


class Handle:
    """A pointer that the library gave. ctypes passes it as an argument; `out` receives it."""

    _free: ClassVar[Any]

    def __init__(self) -> None:
        self._as_parameter_ = c_void_p()

    @property
    def out(self) -> object:
        return byref(self._as_parameter_)

    def __bool__(self) -> bool:
        return bool(self._as_parameter_)

    def __del__(self) -> None:
        self._free(self._as_parameter_)


class Text(Handle):
    _free = lib.slimelm_free

    def read(self, size: int = -1) -> bytes:
        return ctypes.string_at(self._as_parameter_, size)


def text_from(function: Any, *arguments: object) -> bytes:
    """Calls a function whose last argument receives text."""
    text = Text()
    call(function, *arguments, text.out)
    return text.read()


def methods() -> list[dict[str, Any]]:
    """Every training method, with its `name`, `family`, `summary`, `tasks` and `options`."""
    return list(json.loads(text_from(lib.slimelm_methods)))


class Progress:
    """Shows the stages of a call on standard error: on a terminal, with how far each has got."""

    def __init__(self) -> None:
        self.stages: dict[bytes, float] = {}
        self.latest = b""
        self.shown = 0

    def record(self, stage: bytes, fraction: float) -> None:
        self.stages[stage], self.latest = fraction, stage

    def show(self, *, last: bool = False) -> None:
        if not sys.stderr.isatty():
            for stage in list(self.stages)[self.shown :]:
                print(f"slimelm: {stage.decode()}", file=sys.stderr, flush=True)
                self.shown += 1
        elif stage := self.latest:
            line = "" if last else f"slimelm: {stage.decode()} {self.stages[stage]:.0%}"
            print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)


class Options(Handle):
    """Options by the command's names. It makes the calls that take them, and passes on notes."""

    _free = lib.slimelm_options_free

    def __init__(self, settings: Mapping[str, object], *, verbose: bool = False) -> None:
        self._as_parameter_ = c_void_p(lib.slimelm_options_create())
        if not self:
            raise MemoryError
        self.set({name: value for name, value in settings.items() if value is not None})

        notes: list[bytes] = []
        stop, progress = ctypes.create_string_buffer(b"0"), Progress()

        def on_progress(_: object, stage: bytes, fraction: float) -> bool:
            progress.record(stage, fraction)
            return stop.value == b"1"

        self.notes, self._stop, self._progress = notes, stop, progress if verbose else None
        self._on_note = NoteFunction(lambda _, note: notes.append(note))
        self._on_progress = ProgressFunction(on_progress) if verbose else _READ_FLAG
        lib.slimelm_options_on_note(self, self._on_note, None)
        lib.slimelm_options_on_progress(self, self._on_progress, stop)

    def set(self, settings: Mapping[str, object]) -> None:
        """None restores an option's default."""
        for name, value in settings.items():
            if isinstance(value, bool | np.bool_):
                value = "yes" if value else "no"
            text = None if value is None else c_text(str(value))
            call(lib.slimelm_options_set, self, name.encode(), text)

    def run(self, function: Any, *arguments: object, brief: bool = False) -> None:
        """Makes a call that Ctrl-C can stop, unless it is too `brief` for that to matter."""
        if not brief and (self._progress or threading.current_thread() is threading.main_thread()):
            self._run_aside(function, arguments)
        else:
            call(function, *arguments)
        while self.notes:
            warn(translated(self.notes.pop(0)))

    def text(self, function: Any, *arguments: object) -> bytes:
        """Runs a function whose last arguments are the options, and the place for text."""
        text = Text()
        self.run(function, *arguments, self, text.out)
        return text.read()

    def _run_aside(self, function: Any, arguments: Sequence[object]) -> None:
        # Python handles signals on its main thread, and would lose an exception raised inside a
        # callback. So the call runs on another thread, and this one waits.
        with ThreadPoolExecutor(1, "slimelm") as pool:
            try:
                future = pool.submit(call, function, *arguments)
                while wait([future], 0.1).not_done:
                    if self._progress:
                        self._progress.show()
            except BaseException:
                self._stop.value = b"1"
                raise
            finally:
                if self._progress:
                    self._progress.show(last=True)
        future.result()


class Table(Handle):
    """Columns for the library. It keeps alive the arrays that the library borrows."""

    _free = lib.slimelm_table_free

    def __init__(self, rows: int) -> None:
        super().__init__()
        self.rows = rows
        self._borrowed: list[Array] = []
        call(lib.slimelm_table_create, rows, self.out)

    def _check(self, column: Array) -> None:
        if column.shape != (self.rows,):
            raise ValueError(
                "Found input variables with inconsistent numbers of samples: "
                f"{[self.rows, len(column)]}"
            )

    def add_numbers(self, name: bytes | None, values: Array, *, dates: bool = False) -> None:
        self._check(values)
        if values.dtype != np.float64 or not values.flags.aligned:
            values = values.astype(np.float64)
        self._borrowed.append(values)
        stride = values.strides[0] // values.itemsize
        add = lib.slimelm_table_add_dates if dates else lib.slimelm_table_add_numbers
        call(add, self, name, values.ctypes.data, stride)

    def add_text(self, name: bytes | None, codes: Array, levels: Sequence[str]) -> None:
        self._check(codes)
        codes = np.require(codes, np.int32, ["C", "A"])
        texts = (ctypes.c_char_p * len(levels))(*map(c_text, levels))
        call(lib.slimelm_table_add_text, self, name, codes.ctypes, texts, len(levels))

    def add_sparse(self, name: bytes | None, values: Array, rows: Array) -> None:
        values = np.require(values, np.float64, ["C", "A"])
        rows = np.require(rows, np.int64, ["C", "A"])
        self._borrowed.append(values)
        call(lib.slimelm_table_add_sparse, self, name, values.ctypes, rows.ctypes, len(rows))

    def add_windows(self, x: Array) -> None:
        """`x` is rows x channels x samples, of doubles in C's order."""
        self._borrowed.append(x)
        call(lib.slimelm_table_add_windows, self, None, x.ctypes, *x.shape[1:])

    def windows(self, model: "Model", options: Options) -> "Table":
        """These samples, cut as the model's were."""
        cut = Table.__new__(Table)
        Handle.__init__(cut)
        options.run(lib.slimelm_table_windows, model, self, options, cut.out)
        cut.rows = lib.slimelm_table_rows(cut)
        return cut

    def cells(self, name: str) -> list[bytes]:
        text, cells = Text(), []
        call(lib.slimelm_table_cells, self, c_text(name), text.out)
        address = text._as_parameter_.value or 0
        for _ in range(self.rows + 1):
            cells.append(ctypes.string_at(address))
            address += len(cells[-1]) + 1
        return cells[1:]


class _Source(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("column", ctypes.c_size_t),
        ("times", ctypes.c_double),
        ("plus", ctypes.c_double),
    )


class Model(Handle):
    """A trained model. It never changes, and pickles as the text of its file."""

    _free = lib.slimelm_model_free

    def __getstate__(self) -> bytes:
        return text_from(lib.slimelm_model_to_json, self)

    def __setstate__(self, text: bytes) -> None:
        self._as_parameter_ = c_void_p()
        call(lib.slimelm_model_from_json, text, len(text), self.out)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Model":
        os.stat(path)  # for FileNotFoundError
        model = Model()
        call(lib.slimelm_model_load, c_path(path), model.out)
        return model

    def remap(
        self,
        columns: int,
        sources: Sequence[tuple[str, int, float, float]] = (),
        *,
        named: bool = False,
    ) -> "Model":
        """The same model for other columns: see slimelm_model_remap."""
        array = (_Source * len(sources))(*(_Source(c_text(name), *rest) for name, *rest in sources))
        model = Model()
        call(lib.slimelm_model_remap, self, columns, array if sources else None, named, model.out)
        return model

    def describe(self) -> dict[str, Any]:
        return dict(json.loads(text_from(lib.slimelm_model_describe, self)))

    def file(self) -> dict[str, Any]:
        """What its file holds: see docs/model-format.md."""
        return dict(json.loads(self.__getstate__()))


def front_in(file: dict[str, Any]) -> dict[str, Any] | None:
    """The front in a model's file, whichever kind it is: the stage that has channels."""
    stages = (stage for stage in file.values() if isinstance(stage, dict))
    return next((stage for stage in stages if "channels" in stage and "hop" in stage), None)


class Accumulator(Handle):
    """What one pass has learnt from some of the rows."""

    _free = lib.slimelm_accumulator_free

    @staticmethod
    def from_json(text: bytes) -> "Accumulator":
        accumulator = Accumulator()
        call(lib.slimelm_accumulator_from_json, text, len(text), accumulator.out)
        return accumulator

    def to_json(self) -> bytes:
        return text_from(lib.slimelm_accumulator_to_json, self)
