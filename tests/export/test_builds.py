"""Exports under the flags, chips and checkers that firmware meets."""

import re
import subprocess

import numpy as np
import pytest
from made_models import MODELS, Made, number, random_model
from misra import ADVISORY, DEVIATIONS

from bench import boards

STRICT = ("-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic", "-Werror")


def export_many(slimelm, seeds, precisions):
    """Source files of many shapes, in both layouts."""
    names = []
    for seed in seeds:
        random_model(seed).save(slimelm.folder / "m.json")
        options = ("--precision", precisions[seed % len(precisions)], "--self-test")
        options += ("--optimise", ("size", "speed")[seed // len(precisions) % 2])
        slimelm("export", "m.json", "-o", f"m{seed}.c", *options)
        names.append(f"m{seed}.c")
    return names


def test_misra_finds_only_the_documented_deviations(slimelm, tmp_path):
    names = export_many(slimelm, range(6), ["int8", "float", "int16"])
    command = ["cppcheck", "-q", "--addon=misra", "--std=c99", "--platform=unix32", "-DPLAIN"]
    found = subprocess.run([*command, *names], cwd=tmp_path, capture_output=True, text=True)
    rules = set(re.findall(r"misra-c2012-([\d.]+)", found.stderr))
    assert rules - ADVISORY == DEVIATIONS
    assert " error: " not in found.stderr


def test_straight_code_is_clean_for_every_compiler(slimelm, tmp_path):
    names = export_many(slimelm, range(20, 38), ["int8", "float", "int16"])
    (tmp_path / "all.c").write_text("".join((tmp_path / name).read_text() for name in names))
    for compiler in (
        "clang -std=c99",
        "clang++ -std=c++11 -x c++",
        "g++ -std=c++11 -x c++",
        "avr-gcc -std=c99 -mmcu=atmega328p",
        "avr-g++ -std=c++11 -mmcu=atmega2560 -x c++",
    ):
        boards.call(*compiler.split(), *STRICT, "-fsyntax-only", "all.c", folder=tmp_path)


@pytest.mark.parametrize("precision", ["double", "float", "int16"])
def test_fast_math_still_sees_missing_values(slimelm, tmp_path, precision):
    made = MODELS["everything-softmax"]
    slimelm("export", made.save(tmp_path / "m.json"), "-o", "m.h", "--precision", precision)
    rows = made.rows(30)
    rows[np.arange(30), np.arange(30) % 5] = np.nan
    value = "float64" if precision == "double" else "float32"
    got = boards.exported(boards.HOST, tmp_path / "m.h", value, made.shape, ["-Ofast"]).run(rows)
    assert got.out == pytest.approx(made.answers(rows), abs=3e-3)


def test_constants_past_64_kb_are_read_on_an_avr(slimelm, tmp_path):
    """Three models of 26 KB on an ATmega2560, whose pointers reach only the first two."""
    for k in range(3):
        made = Made([number(f"x{i}", i, 1) for i in range(60)], ["tanh"] * (100 + k), "linear", 1)
        slimelm("export", made.save(tmp_path / "m.json"), "-o", f"m{k}.h", "--self-test")
    (tmp_path / "main.c").write_text(
        '#include <avr/sleep.h>\n#include "m0.h"\n#include "m1.h"\n#include "m2.h"\n'
        "static void put(int c) { while (!(UCSR0A & 1 << UDRE0)) {} UDR0 = c; }\n"
        "int main(void) { UCSR0B = 1 << TXEN0; put('=');\n"
        "put('0' + m0_self_test()); put('0' + m1_self_test()); put('0' + m2_self_test());\n"
        "put('\\n'); sleep_mode(); }\n"
    )
    boards.call(
        "avr-gcc", "-std=c99", "-mmcu=atmega2560", "-Os", "main.c", "-o", "m.elf", folder=tmp_path
    )
    command = ["simavr", "-m", "atmega2560", "-f", "16000000", "m.elf"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=100)
    assert "=000" in done.stdout + done.stderr


def test_a_double_export_does_not_build_where_double_is_short(slimelm, tmp_path):
    MODELS["links"].save(tmp_path / "m.json")
    slimelm("export", "m.json", "-o", "m.c", "--precision", "double")
    with pytest.raises(RuntimeError, match="32 bits"):
        boards.call("avr-gcc", "-std=c99", "-mmcu=atmega328p", "-c", "m.c", folder=tmp_path)


def test_an_esp8266_keeps_its_constants_in_flash(slimelm, tmp_path):
    MODELS["everything-softmax"].save(tmp_path / "m.json")
    told = slimelm.json("export", "m.json", "-o", "m.c", "--precision", "int8")
    bare = ("-std=c99", "-ffreestanding", "-DESP8266", "-fsyntax-only", "m.c")  # Espressif's SDK
    boards.call("xtensa-lx106-elf-gcc", *bare, folder=tmp_path)
    reads = {"byte": "uint8_t", "word": "uint16_t", "dword": "uint32_t"}
    (tmp_path / "pgmspace.h").write_text(  # the Arduino core's, which Debian does not have
        '#define PROGMEM __attribute__((section(".irom.text")))\n'
        + "".join(f"{kind} pgm_read_{name}(const void *);\n" for name, kind in reads.items())
    )
    flags = (
        "-std=c99",
        "-ffreestanding",
        "-Os",
        "-DESP8266",
        "-DARDUINO",
        "-I.",
        *STRICT,
        "-c",
        "m.c",
    )
    boards.call("xtensa-lx106-elf-gcc", *flags, folder=tmp_path)
    sizes = boards.sections(boards.Board("ESP8266", "xtensa-lx106-elf-", ()), tmp_path / "m.o")
    assert sizes[".irom.text"] == told["bytes"] and ".rodata" not in sizes


@pytest.mark.parametrize(
    ("name", "precision"), [("everything-softmax", "int8"), ("gaussians", "float")]
)
def test_an_arduino_library_builds_with_its_example(slimelm, tmp_path, name, precision):
    MODELS[name].save(tmp_path / "m.json")
    for folder in ("libraries", "built"):
        (tmp_path / folder).mkdir()
    for _ in range(2):  # the second replaces the first
        options = ("--format", "arduino", "--precision", precision)
        assert not slimelm("export", "m.json", "-o", "libraries/Pump/", *options).stderr
    boards.call(
        *("arduino-builder", "-compile", "-fqbn", "arduino:avr:uno", "-libraries", "libraries"),
        *("-hardware", "/usr/share/arduino/hardware", "-hardware", "/usr/share/arduino-builder"),
        *("-tools", "/usr/bin", "-build-path", tmp_path / "built"),
        *("-prefs", "compiler.cpp.extra_flags=-DDECIMAL_DIG=9"),  # Debian's core lacks it
        "libraries/Pump/examples/Pump_example/Pump_example.ino",
        folder=tmp_path,
    )
    assert (tmp_path / "built" / "Pump_example.ino.hex").stat().st_size > 0
    properties = (tmp_path / "libraries/Pump/library.properties").read_text()
    assert re.search(r"^url=https://\S+$", properties, re.M)


@pytest.mark.parametrize("folder", ["My Pump", "-pump", "Pümp", "p" * 64])
def test_a_folder_that_arduino_forbids_is_refused(slimelm, tmp_path, folder):
    MODELS["links"].save(tmp_path / "m.json")
    done = slimelm("export", "m.json", f"--output={folder}", "--format", "arduino", status=2)
    assert "library's folder" in done.stderr and not (tmp_path / folder).exists()
