"""Runs images on the host or an emulated board, in firmware that is built once."""

from __future__ import annotations

import functools
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from bench import boards

# As in firmware/image.c.
START, APPEND, CHECK, STEP, UNFAMILIAR, FAULTS, LEARN, LEARNER_PREDICT = range(8)
SHAPE = (130, 32)

Call = tuple[int, int, boards.Array]  # a command, a count, and 32-bit data


@functools.cache
def header(command: Path) -> Path:
    path = boards.scratch() / "runtime.h"
    path.write_bytes(boards.call(command, "--generate", "runtime"))
    return path


def only(needs: Sequence[str]) -> str:
    """The lines of C that leave out all but what is needed. With no needs, they leave all in."""
    lines = [f"#define SLIMELM_WITH_ALL {int(not needs)}", *(f"#define {n} 1" for n in needs)]
    return "\n".join([*lines, ""])


@functools.cache
def firmware(command: Path, board: boards.Board, flags: tuple[str, ...]) -> boards.Firmware:
    folder = boards.scratch()
    shutil.copy(header(command), folder)
    source = Path(shutil.copy(boards.FIRMWARE / "image.c", folder))
    return boards.Firmware(board, source, "int32", SHAPE, flags)


def loading(image: bytes) -> list[Call]:
    """The calls that send an image. The last returns the check's result, and gives its info."""
    most = 4 * (SHAPE[0] - 2)
    pieces = [image[at : at + most] for at in range(0, max(len(image), 1), most)]
    calls: list[Call] = [
        (APPEND if k else START, len(piece), np.frombuffer(piece.ljust(most), "<i4"))
        for k, piece in enumerate(pieces)
    ]
    return [*calls, (CHECK, 0, np.zeros(0, np.int32))]


def make(built: boards.Firmware, calls: Sequence[Call]) -> boards.Answers:
    rows = np.zeros((len(calls), SHAPE[0]), np.int32)
    for row, (command, count, data) in zip(rows, calls, strict=True):
        row[: 2 + len(data)] = [command, count, *data.view(np.int32)]
    return built.run(rows)


def run(built: boards.Firmware, image: bytes, calls: Sequence[Call]) -> boards.Answers:
    """The answers to the calls, of an image that must pass the check."""
    first = len(loading(image))
    done = make(built, [*loading(image), *calls])
    if done.labels[:first].any():
        raise RuntimeError(f"the image was refused, with {done.labels[:first]}")
    return replace(done, labels=done.labels[first:], out=done.out[first:], each=done.each[first:])


def steps(rows: boards.Array) -> list[Call]:
    return [(STEP, 0, row) for row in np.asarray(rows).astype(np.int32)]
