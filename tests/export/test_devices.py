"""Exported C on simulated microcontrollers, and the examples that run there."""

import csv
import io
import os
import shutil
import subprocess

import numpy as np
import pytest
from made_models import MODELS, Made, number

from bench import boards

BOARDS = [boards.M0, boards.M4F, boards.AVR, boards.RISCV]
by_name = {"ids": lambda board: board.name}


def export(slimelm, made, precision, to="m.h"):
    made.save(slimelm.folder / "m.json")
    return slimelm.json("export", "m.json", "--force", "-o", to, "--precision", precision)


@pytest.mark.parametrize("board", BOARDS, **by_name)
@pytest.mark.parametrize(
    ("name", "precision", "level"),
    [
        ("everything-softmax", "int16", "-O2"),
        ("everything-softmax", "float", "-Os"),
        ("everything-pairwise", "int8", "-O0"),
        ("everything-pairwise", "float", "-O0"),
        ("everything-targets", "int8", "-Os"),
        ("far-from-zero", "int16", "-Os"),
    ],
)
def test_a_device_agrees_with_the_host(slimelm, tmp_path, board, name, precision, level):
    made = MODELS[name]
    summary = export(slimelm, made, precision)
    rows = made.rows(24)
    if precision != "float":
        rows[:4] = np.random.RandomState(0).choice([-1e30, 1e30], (4, made.shape[0]))
    host, device = (
        boards.exported(b, tmp_path / "m.h", "float32", made.shape, [level]).run(rows)
        for b in (boards.HOST, board)
    )
    assert abs(device.out - host.out).max() <= (2e-5 if precision == "float" else 0)
    assert (device.labels == host.labels).all()
    assert 0 < device.stack <= summary["stack_bytes"]


def test_double_stays_within_its_stack(slimelm, tmp_path):
    made = MODELS["everything-pairwise"]
    summary = export(slimelm, made, "double")
    rows = made.rows(10)
    got = boards.exported(boards.M0, tmp_path / "m.h", "float64", made.shape, ["-O0"]).run(rows)
    assert got.out == pytest.approx(made.answers(rows), abs=1e-11)
    assert got.stack <= summary["stack_bytes"]


@pytest.mark.parametrize("precision", ["float", "int16", "int8"])
def test_stated_sizes_match_the_build_of_a_large_model(slimelm, tmp_path, precision):
    made = Made([number(f"x{k}", k, 1) for k in range(100)], ["sigmoid"] * 200, "pairwise", 10)
    summary = export(slimelm, made, precision, "m.c")
    assert f"{summary['bytes']} bytes of constant data" in (tmp_path / "m.h").read_text()
    for board in (boards.HOST, boards.M0):
        flags = ("-Os", "-Wvla", "-Werror", "-fstack-usage", "-c", "m.c")
        boards.call(f"{board.tools}gcc", *board.flags, *flags, folder=tmp_path)
        assert 0 <= boards.constant_data(board, tmp_path / "m.o") - summary["bytes"] <= 64
        sizes = boards.sections(board, tmp_path / "m.o")
        assert sizes[".data"] == sizes[".bss"] == 0
        frames = [line.split("\t") for line in (tmp_path / "m.su").read_text().splitlines()]
        assert {kind for _, _, kind in frames} <= {"static", "dynamic,bounded"}  # pushed arguments
        assert sum(int(size) for _, size, _ in frames) <= summary["stack_bytes"]
        assert b"alloc" not in boards.call(f"{board.tools}nm", "-u", tmp_path / "m.o")


@pytest.mark.parametrize(("precision", "nodes"), [("float", 60), ("int16", 120)])
def test_six_kilobytes_of_weights_stay_in_an_avrs_flash(slimelm, tmp_path, precision, nodes):
    made = Made([number(f"x{k}", k, 1) for k in range(22)], ["tanh"] * nodes, "softmax", 4)
    summary = export(slimelm, made, precision)
    firmware = boards.exported(boards.AVR, tmp_path / "m.h", "float32", made.shape)
    assert summary["bytes"] > 6000
    assert boards.constant_data(boards.AVR, firmware.object) == pytest.approx(
        summary["bytes"], abs=3
    )
    assert firmware.added()[1] == 0
    rows = made.rows(4)
    assert firmware.run(rows).out == pytest.approx(made.answers(rows), abs=2e-3)


def test_the_integer_function_links_no_floating_point_or_long_arithmetic(slimelm, tmp_path):
    made = MODELS["everything-softmax"]
    export(slimelm, made, "int16")
    firmware = boards.exported(boards.M0, tmp_path / "m.h", "int32", made.shape)
    assert boards.call("arm-none-eabi-nm", "-u", firmware.object) == b""


@pytest.mark.parametrize("board", [*BOARDS, boards.LARGE_M0], **by_name)
def test_instructions_and_stack_are_measured_truly(tmp_path, board):
    (tmp_path / "s.c").write_text(
        "int subject(void) { volatile char a[300]; a[0] = a[1] = a[2] = a[3] = 0;\n"
        '__asm__ volatile(".rept 900\\n nop\\n .endr"); return a[0]; }\n'
    )
    got = boards.Firmware(board, tmp_path / "s.c", "float32", (1, 1)).run(np.zeros((20, 1)))
    assert 880 <= got.instructions <= 970
    assert 300 <= got.stack <= 320


def make(slimelm, root, folder, *settings):
    examples = shutil.copytree(root / "examples", slimelm.folder / "examples")
    environment = os.environ | {"PATH": f"{slimelm.path.parent}{os.pathsep}{os.environ['PATH']}"}
    command = ["make", "-s", "-C", examples / folder, *settings]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout


def assert_prints_predictions(printed, predicted, tolerance):
    expected = list(csv.DictReader(io.StringIO(predicted)))
    lines = [line.split() for line in printed.splitlines()]
    assert len(lines) >= 4
    for (label, probability), row in zip(lines, expected, strict=False):
        assert label == row["prediction"]
        assert float(probability) == pytest.approx(float(row[f"p_{label}"]), abs=tolerance)


@pytest.mark.parametrize(
    ("folder", "settings"),
    [
        ("cortex-m", "BOARD=microbit PRECISION=int16"),
        ("cortex-m", "BOARD=mps2-an386 PRECISION=float"),
        ("arduino", "PRECISION=int16"),
    ],
)
def test_an_example_prints_what_the_host_predicts(slimelm, root, tmp_path, folder, settings):
    data = root / "examples" / "pump.csv"
    slimelm("train", data, "-o", "m.json", "--method", "relm", "--nodes", 30, "--lambda", 0.1)
    files = (f"MODEL={tmp_path / 'm.json'}", f"DATA={data}")
    printed = make(slimelm, root, folder, *files, *settings.split())
    assert_prints_predictions(printed, slimelm("predict", "m.json", data, "--proba").stdout, 0.003)


def test_the_pump_example_names_each_fault_within_a_kilobyte(slimelm, root, tmp_path):
    printed = make(slimelm, root, "pump")
    folder = tmp_path / "examples" / "pump"
    header, *rows = (root / "examples" / "pump.csv").read_text().splitlines()
    worn = "2400,31,rigid,1.05,0.56,1.2,4.9,60,21,bearing"
    (tmp_path / "rows.csv").write_text("\n".join([header, *rows[:3], worn]))
    predicted = slimelm("predict", folder / "pump.json", "rows.csv", "--proba").stdout
    assert_prints_predictions(printed, predicted, 0.03)
    assert printed.split()[::2] == ["healthy", "unbalance", "misaligned", "bearing"]
    summary = slimelm.json("export", folder / "pump.json", "-o", "p.h", "--precision", "int8")
    assert summary["bytes"] <= 1024
    assert b"__aeabi_f" not in boards.call("arm-none-eabi-nm", folder / "microbit.elf")
