"""Builds a predictor for the host or a microcontroller, and runs rows through it.

A predictor is C source that defines `int subject(const VALUE *in, VALUE *out)`. Its flash and RAM
are what it adds to firmware/harness.c, so they include the C library's part.
"""

from __future__ import annotations

import atexit
import functools
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

FIRMWARE = Path(__file__).resolve().parent / "firmware"
CORTEX = FIRMWARE.parent.parent / "examples" / "cortex-m"
C_TYPES = {"int32": "int32_t", "float32": "float", "float64": "double"}

Array = NDArray[Any]


@dataclass(frozen=True)
class Board:
    name: str
    tools: str
    flags: tuple[str, ...]
    machine: str = ""
    instructions_a_tick: float = 1  # QEMU counts a nanosecond for each instruction
    flash: int = 1 << 22


HOST = Board("host", "", ())
M0 = Board("M0", "arm-none-eabi-", ("-mthumb", "-mcpu=cortex-m0"), "microbit", 62.5, 1 << 18)
M4F = Board(
    "M4F",
    "arm-none-eabi-",
    ("-mthumb", "-mcpu=cortex-m4", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"),
    "mps2-an386",
    40,
)
# The same M0 code on a board with more flash. Its M3 runs the same instructions.
LARGE_M0 = Board("M0", M0.tools, M0.flags, "mps2-an385", 40)
AVR = Board("AVR", "avr-", ("-mmcu=atmega328p",), flash=1 << 15)
RISCV = Board(
    "RISC-V",
    "riscv64-unknown-elf-",
    ("-march=rv32imac", "-mabi=ilp32", "-misa-spec=2.2", "--specs=picolibc.specs"),
    "virt",
)
# By their names for --board.
ESTIMATED = {"cortex-m0": LARGE_M0, "cortex-m4f": M4F, "avr": AVR, "riscv32": RISCV}


@dataclass(frozen=True)
class Answers:
    labels: Array
    out: Array
    instructions: float
    stack: int
    each: Array  # each row's instructions


class DoesNotFit(Exception):
    pass


def call(*command: object, folder: Path | None = None, given: bytes = b"") -> bytes:
    done = subprocess.run(
        list(map(str, command)), cwd=folder, input=given, capture_output=True, timeout=900
    )
    if done.returncode:
        raise RuntimeError(f"{command[0]} ended with {done.returncode}: {done.stderr.decode()}")
    return done.stdout


def sections(board: Board, file: Path) -> dict[str, int]:
    lines = call(f"{board.tools}size", "-A", file).decode().splitlines()
    return {line.split()[0]: int(line.split()[1]) for line in lines if line.startswith(".")}


def constant_data(board: Board, file: Path) -> int:
    """The bytes of constants in an object file."""
    return sum(n for name, n in sections(board, file).items() if name.startswith((".ro", ".prog")))


def scratch() -> Path:
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    return Path(folder)


@functools.cache
def compiled(*command: object) -> Path:
    """An object file that many programs share."""
    path = scratch() / "shared.o"
    call(*command, "-c", "-o", path)
    return path


@functools.cache
def avr_runner() -> Path:
    path = scratch() / "avr_runner"
    call("cc", "-O2", FIRMWARE / "avr_runner.c", "-lsimavr", "-o", path)
    return path


def answers_from(data: bytes, value: str, outputs: int, board: Board = HOST) -> Answers:
    rows = np.frombuffer(data, np.dtype([("facts", "<i4", 3), ("out", value, (outputs,))]))
    labels, ticks, stack = rows["facts"].T
    each = ticks * board.instructions_a_tick
    return Answers(labels, rows["out"], each.mean(), int(stack.max()), each)


class Firmware:
    """A predictor, linked with the harness. `value` is the NumPy name of its number type."""

    _bare: ClassVar[dict[object, tuple[int, int]]] = {}  # the harness's own sizes

    def __init__(
        self,
        board: Board,
        source: Path,
        value: str,
        shape: tuple[int, int],
        flags: Sequence[str] = ("-Os",),
    ) -> None:
        self.board, self.value, self.shape, self.flags = board, value, shape, flags
        self.folder = source.parent
        self.object = source.with_suffix(f".{board.name}.o")
        self.program = source.with_suffix(f".{board.name}.elf")
        try:
            call(*self._compiler(), *self._shape(), "-c", source, "-o", self.object)
            self._link(self.object, self.program)
        except RuntimeError as error:
            signs = ("overflowed", "will not fit", "not within region", "too large", "out of range")
            if any(sign in str(error) for sign in signs):
                raise DoesNotFit from error
            raise
        if board.tools and self._sizes(self.program)[0] > board.flash:
            raise DoesNotFit

    def _compiler(self) -> tuple[str, ...]:
        options = ("-std=c99", "-ffunction-sections", "-fdata-sections", *self.flags)
        return (f"{self.board.tools}gcc", *self.board.flags, *options)

    def _shape(self) -> tuple[str, ...]:
        inputs, outputs = self.shape
        return (f"-DVALUE={C_TYPES[self.value]}", f"-DINPUTS={inputs}", f"-DOUTPUTS={outputs}")

    def _link(self, subject: Path, program: Path) -> None:
        compiler = (*self._compiler(), "-w", "-I", CORTEX)
        parts: list[object] = [compiled(*compiler, *self._shape(), FIRMWARE / "harness.c"), subject]
        if self.board is RISCV:
            parts += [compiled(*compiler, FIRMWARE / "riscv.c"), "-nostartfiles"]
            parts += ["-T", FIRMWARE / "riscv.ld"]
        elif self.board.machine:
            parts += [
                compiled(*compiler, CORTEX / "board.c"),
                "-nostartfiles",
                "--specs=nano.specs",
            ]
            parts += [f"-Wl,--defsym=flash_size={self.board.flash}", "-T", CORTEX / "board.ld"]
        call(*compiler, *parts, "-Wl,--gc-sections", "-lm", "-o", program)

    def _sizes(self, program: Path) -> tuple[int, int]:
        text, data, bss = map(int, call(f"{self.board.tools}size", program).split()[6:9])
        return text + data, data + bss

    def added(self) -> tuple[int, int]:
        """The flash and the static RAM that the predictor adds."""
        key = (self.board, self.value, self.shape, *self.flags)
        if key not in self._bare:
            empty, bare = self.folder / "empty.c", self.folder / "empty.elf"
            empty.write_text("int subject(void) { return 0; }\n")
            self._link(empty, bare)
            self._bare[key] = self._sizes(bare)
        (flash, ram), (bare_flash, bare_ram) = self._sizes(self.program), self._bare[key]
        return flash - bare_flash, ram - bare_ram

    def run(self, rows: Array) -> Answers:
        given = np.ascontiguousarray(rows, self.value).tobytes()
        if self.board.machine:
            (self.folder / "rows").write_bytes(given)
            riscv = ("qemu-system-riscv32", "-bios", "none")
            emulator = riscv if self.board is RISCV else ("qemu-system-arm",)
            call(
                *(*emulator, "-M", self.board.machine, "-display", "none", "-nodefaults"),
                *("-semihosting", "-icount", "shift=0", "-kernel", self.program),
                folder=self.folder,
            )
            data = (self.folder / "answers").read_bytes()
        elif self.board is AVR:
            data = call(avr_runner(), self.program, given=given)
        else:
            data = call(self.program, given=given)
        answers = answers_from(data, self.value, self.shape[1], self.board)
        if len(answers.labels) != len(rows):
            raise RuntimeError(f"{self.program} answered {len(answers.labels)} of {len(rows)} rows")
        return answers


def exported(
    board: Board,
    header: Path,
    value: str,
    shape: tuple[int, int],
    flags: Sequence[str] = ("-Os",),
    function: str = "",
) -> Firmware:
    """An exported header's `function`: by default predict, or predict_q if `value` is "int32"."""
    function = function or "predict" + "_q" * (value == "int32")
    source = header.with_name(f"{header.stem}-{function}.c")
    arguments = "((void)out, in)" if function == "classify_q" else "in, out"
    source.write_text(
        f'#include "{header.name}"\nint subject(const VALUE *in, VALUE *out)\n'
        f"{{ return {header.stem}_{function}({arguments}); }}\n"
    )
    return Firmware(board, source, value, shape, flags)


def fixed_rows(header: Path, rows: Array) -> Array:
    """Raw rows as m_predict_q takes them, by the scales in a header."""
    text = header.read_text()
    values = dict(re.findall(r"#define M_(\w+) \(?([-+.\de]+)", text))
    names = re.findall(r"#define M_(IN_\w+)", text) or [""]
    offset = np.array([float(values.get(f"OFFSET_{name}", 0)) for name in names])
    scale = np.array([float(values.get(f"SCALE_{name}", 1)) for name in names])
    fixed: Array = np.nan_to_num(np.round((rows - offset) * scale).clip(-1e9, 1e9), nan=-(2**31))
    return fixed
