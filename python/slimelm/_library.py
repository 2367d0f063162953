"""The shared library: where it is, its functions' types, and its errors as exceptions."""

import ctypes
import json
import os
import sys
import warnings
from ctypes import c_char_p, c_double, c_size_t, c_ssize_t, c_void_p
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

from ._messages import spell


class SlimELMWarning(UserWarning):
    """A note from the library, such as a category that training never saw."""

    __module__ = "slimelm"


_SUFFIX = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")


def _find() -> Path:
    name = f"libslimelm{_SUFFIX}"
    installed = Path(str(resources.files(__package__) / name))
    if installed.exists():
        return installed
    build = os.environ.get("SLIMELM_BUILD", Path(__file__).resolve().parents[2] / "build")
    built = Path(build, name).resolve()
    if built.exists():
        return built
    raise ImportError(
        f"found neither {installed} nor {built}: install slimelm with pip, or build it with "
        "CMake and set SLIMELM_BUILD to the build folder"
    )


# Given a whole path, Windows looks beside the library for those that it needs.
lib = ctypes.CDLL(str(_find()))

_P, _TEXT, _SIZE = c_void_p, c_char_p, c_size_t

# These return a status, and take a `slimelm_error *` after the arguments listed.
_CHECKED: dict[str, list[Any]] = {
    "options_set": [_P, _TEXT, _TEXT],
    "options_describe": [_P],
    "message_parts": [_TEXT, _P],
    "table_create": [_SIZE, _P],
    "table_add_numbers": [_P, _TEXT, _P, c_ssize_t],
    "table_add_text": [_P, _TEXT, _P, _P, _SIZE],
    "table_add_sparse": [_P, _TEXT, _P, _P, _SIZE],
    "table_add_dates": [_P, _TEXT, _P, c_ssize_t],
    "table_add_windows": [_P, _P, _P, _SIZE, _SIZE],
    "table_windows": [_P, _P, _P, _P],
    "table_cells": [_P, _TEXT, _P],
    "methods": [_P],
    "train": [_P, _P, _P],
    "update": [_P, _P, _P, _P],
    "predict": [_P, _P, _P, _P],
    "predict_array": [_P, _P, _SIZE, _SIZE, _P],
    "predict_events": [_P, _P, _P, _P, _P],
    "predict_interval": [_P, _P, c_double, _P, _P, _P],
    "predict_faults": [_P, _P, _P, _P],
    "predict_outside": [_P, _P, _P, _P],
    "predict_strangeness": [_P, _P, _P, _P, _P],
    "stream_create": [_P, _P],
    "stream_push": [_P, _P, _SIZE, _P, _P, _P],
    "transform": [_P, _P, _P, _P],
    "evaluate": [_P, _P, c_double, _P, _P],
    "report": [_P, _P, _P, _P],
    "compare": [_P, _TEXT, _P, _P],
    "export": [_P, _TEXT, _P, _P, _P, _P],
    "export_describe": [_P, _TEXT, _P, _P, _P],
    "image_describe": [_TEXT, _SIZE, _P],
    "image_runtime": [_P],
    "model_describe": [_P, _P],
    "model_validate": [_P, _P, _P, _P],
    "model_remap": [_P, _SIZE, _P, ctypes.c_int, _P],
    "model_save": [_P, _TEXT],
    "model_load": [_TEXT, _P],
    "model_to_json": [_P, _P],
    "model_from_json": [_TEXT, _SIZE, _P],
    "accumulator_create": [_P, _P, _P],
    "accumulator_add": [_P, _P, _P],
    "accumulator_merge": [_P, _P],
    "accumulator_finish": [_P, _P, _P, _P, _P],
    "accumulator_to_json": [_P, _P],
    "accumulator_from_json": [_TEXT, _SIZE, _P],
}
_UNCHECKED: dict[str, tuple[Any, list[Any]]] = {
    "version": (_TEXT, []),
    "table_rows": (_SIZE, [_P]),
    "model_outputs": (_SIZE, [_P]),
    "stream_reset": (None, [_P]),
    "stream_free": (None, [_P]),
    "options_create": (_P, []),
    "options_on_progress": (None, [_P, _P, _P]),
    "options_on_note": (None, [_P, _P, _P]),
    **{
        f"{kind}free": (None, [_P]) for kind in ("", "options_", "table_", "model_", "accumulator_")
    },
}
for _name, _arguments in _CHECKED.items():
    getattr(lib, f"slimelm_{_name}").argtypes = [*_arguments, _P]
for _name, (_result, _arguments) in _UNCHECKED.items():
    _function = getattr(lib, f"slimelm_{_name}")
    _function.restype, _function.argtypes = _result, _arguments

ProgressFunction = ctypes.CFUNCTYPE(ctypes.c_int, c_void_p, c_char_p, c_double)
NoteFunction = ctypes.CFUNCTYPE(None, c_void_p, c_char_p)


class _Error(ctypes.Structure):
    _fields_ = (("status", ctypes.c_int), ("message", ctypes.c_char * 508))


_EXCEPTIONS: dict[int, type[Exception]] = {4: OSError, 5: MemoryError, 7: FloatingPointError}


def call(function: Any, *arguments: object) -> None:
    """Calls a function that returns a status, without the GIL, and raises if it fails."""
    error = _Error()
    if function(*arguments, ctypes.byref(error)):
        # Translating is a call too, and may be the one that failed.
        is_own = function is lib.slimelm_message_parts
        message = error.message.decode() if is_own else translated(error.message)
        raise _EXCEPTIONS.get(error.status, ValueError)(message)


def _json_from(function: Any, *arguments: object) -> Any:
    text = c_void_p()
    call(function, *arguments, ctypes.byref(text))
    value = json.loads(ctypes.string_at(text))
    lib.slimelm_free(text)
    return value


@cache
def described(what: str) -> dict[str, dict[str, Any]]:
    """The library's "methods" or "options_describe", by name."""
    return {row["name"]: row for row in _json_from(getattr(lib, f"slimelm_{what}"))}


def translated(message: bytes) -> str:
    """An error or a note of the library's, in Python's terms."""
    parts = _json_from(lib.slimelm_message_parts, message.removeprefix(b"warning: "))
    return "".join(map(spell, parts))


def c_text(text: str) -> bytes:
    if "\0" in text:
        raise ValueError(f"{text!r} holds a NUL character")
    return text.encode()


def c_path(path: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError(f"{path!r} holds a NUL character")
    return encoded


def version() -> str:
    return str(lib.slimelm_version().decode())


def warn(message: str) -> None:
    """Gives a SlimELMWarning that points at the first frame outside this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, SlimELMWarning, stacklevel=level)
