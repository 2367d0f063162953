"""Writing files and exports."""

import ctypes
import errno
import json
import os
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ._handles import Model, Options, Table, Text
from ._library import c_path, lib


def write(files: Mapping[Path, bytes]) -> None:
    """Writes every file in full before it replaces any, so that a failure leaves them all."""
    with ExitStack() as stack:
        moves = []
        for given, content in files.items():
            path = given.resolve()
            if path.exists() and not path.is_file():
                path.write_bytes(content)
                continue
            if path.exists() and not os.access(path, os.W_OK):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(given))
            path.parent.stat()  # so that an error names the folder
            new = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=path.parent)), path.name)
            new.write_bytes(content)
            if path.exists():
                shutil.copymode(path, new)
            moves.append((new, path))
        for new, path in moves:
            new.replace(path)


def write_folder(folder: Path, files: Mapping[str, str]) -> None:
    """Writes files by their paths within a folder. A failure removes the folders that were made."""
    with ExitStack() as undo:
        for name in files:
            for within in reversed(Path(name).parents):
                if not (folder / within).is_dir():
                    (folder / within).mkdir()
                    undo.callback((folder / within).rmdir)
        write({folder / name: text.encode() for name, text in files.items()})
        undo.pop_all()


def export(
    model: Model, path: str | os.PathLike[str], check: Table | None, settings: Mapping[str, object]
) -> dict[str, Any]:
    options, body, header, size = Options(settings), Text(), Text(), ctypes.c_size_t()
    first = model, c_path(path)
    options.run(lib.slimelm_export, *first, options, body.out, ctypes.byref(size), header.out)
    summary = dict(json.loads(options.text(lib.slimelm_export_describe, *first, check)))
    if summary["format"] == "arduino":
        write_folder(Path(path), json.loads(body.read()))
        return summary
    files = {Path(path): body.read(size.value)}
    if header:
        files[Path(path).with_suffix(".h")] = header.read()
    write(files)
    return summary
