"""Exported C on the host: against NumPy, against the library's simulation, and under sanitizers."""

import re

import numpy as np
import pytest
from made_models import MODELS, Made, number

from bench import boards

STRICT = ("-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic", "-Werror")
CHECKED = ("-O1", "-fsanitize=undefined,float-cast-overflow", "-fno-sanitize-recover=all", *STRICT)
# In probability, or in standard deviations. Steep nodes magnify every rounding.
TOLERANCE = {"double": 1e-11, "float": 2e-5, "int16": 3e-3, "int8": 0.1}


def export(slimelm, made, precision, *options, to="m.h"):
    made.save(slimelm.folder / "m.json")
    return slimelm.json("export", "m.json", "--force", "-o", to, "--precision", precision, *options)


def simulate(build, folder, made, precision, rows):
    program = build / "export_simulate"
    data = boards.call(program, folder / "m.json", precision, rows.dtype, given=rows.tobytes())
    return boards.answers_from(data, str(rows.dtype), made.outputs)


@pytest.mark.parametrize("precision", TOLERANCE)
@pytest.mark.parametrize("name", MODELS)
def test_answers_follow_the_model(slimelm, build, tmp_path, name, precision):
    made = MODELS[name]
    export(slimelm, made, precision)
    value = "float64" if precision == "double" else "float32"
    firmware = boards.exported(boards.HOST, tmp_path / "m.h", value, made.shape, CHECKED)
    rows = made.rows(200)
    got = firmware.run(rows)
    error = abs(got.out - made.answers(rows)) / made.unit
    worst = np.quantile(error, 0.9) if name == "steep-tanh" else error.max()
    assert worst <= TOLERANCE[precision]
    assert (got.labels == (got.out.argmax(1) if made.labels else 0)).all()

    wild = np.float32([1e30, -1e30, np.inf, -np.inf, np.nan, 0, -0.0, 1e-42, 3e9, 0.5, 1.5])
    wild = np.random.RandomState(0).choice(wild, (60, made.shape[0]))
    far = firmware.run(wild).out
    assert np.isfinite(far).all()
    if made.labels:
        assert far.min() >= 0 and far.max() <= 1
        assert far.sum(1) == pytest.approx(1, abs=1e-6)
    if precision != "double":
        both = np.r_[rows, wild] if "int" in precision else rows
        simulated = simulate(build, tmp_path, made, precision, both).out
        difference = abs(simulated - np.r_[got.out, far][: len(both)]).max() / made.unit
        assert difference <= (0 if "int" in precision else 2e-6)


@pytest.mark.parametrize("precision", ["int16", "int8"])
@pytest.mark.parametrize("name", [name for name in MODELS if "every" in name or "steep" in name])
def test_any_integers_give_the_simulated_bits(slimelm, build, tmp_path, name, precision):
    made = MODELS[name]
    export(slimelm, made, precision)
    random = np.random.RandomState(0)
    shape = (2000, made.shape[0])
    rows = random.randint(-(2**31), 2**31, shape) >> random.randint(0, 32, shape)
    rows[:300] = random.choice([-(2**31), 1 - 2**31, -1, 0, 1, 2**31 - 1], (300, shape[1]))
    rows = rows.astype(np.int32)
    got = boards.exported(boards.HOST, tmp_path / "m.h", "int32", made.shape, CHECKED).run(rows)
    simulated = simulate(build, tmp_path, made, precision, rows)
    assert (got.out == simulated.out).all() and (got.labels == simulated.labels).all()
    assert not made.labels or (got.out.sum(1) == 32768).all()


@pytest.mark.parametrize("precision", ["int16", "int8"])
def test_a_thousand_full_weights_do_not_overflow(slimelm, tmp_path, precision):
    made = Made([number(f"x{k}", 0, 1) for k in range(1000)], ["tanh"], "softmax", 2)
    made.w[:], made.b[:], made.v[:], made.c[:] = 0.01, 0, 3, 0
    export(slimelm, made, precision)
    firmware = boards.exported(boards.HOST, tmp_path / "m.h", "float32", made.shape, CHECKED)
    rows = np.outer([1e9, -1e9, 0.03], np.ones(1000))
    assert firmware.run(rows).out == pytest.approx(made.answers(rows), abs=0.01)


def test_exported_scales_lead_to_the_same_answers(slimelm, tmp_path):
    made = MODELS["far-from-zero"]
    export(slimelm, made, "int16")
    text = (tmp_path / "m.h").read_text()
    macros = dict(re.findall(r"#define M_((?:SCALE|OFFSET)_\w+) \(?([-+.\de]+)", text))
    offset, scale = (
        np.array([float(macros[f"{what}_{name}"]) for name in ("IN_TIME", "IN_A", "OUT_Y0")])
        for what in ("OFFSET", "SCALE")
    )
    rows = made.rows(50)
    fixed = np.nan_to_num(np.round((rows - offset[:2]) * scale[:2]), nan=-(2**31))
    got = boards.exported(boards.HOST, tmp_path / "m.h", "int32", made.shape).run(fixed)
    assert offset[0] == 1e6
    assert got.out / scale[2] + offset[2] == pytest.approx(made.answers(rows), abs=0.002 * 40)


def test_every_shape_is_clean_for_every_compiler(slimelm, tmp_path):
    """All go in one unit, which also shows that models do not clash."""
    unit = []
    for k, made in enumerate(MODELS.values()):
        for precision in TOLERANCE:
            export(slimelm, made, precision, "--self-test", to=f"m{k}{precision}.c")
            unit.append(f"m{k}{precision}")
    calls = " + ".join(f"{name}_self_test()" for name in unit)
    sources = "".join((tmp_path / f"{name}.c").read_text() for name in unit)
    (tmp_path / "all.c").write_text(f"{sources}int main(void) {{ return {calls}; }}\n")
    small = [name for name in unit if "double" not in name]
    (tmp_path / "avr.c").write_text("".join((tmp_path / f"{n}.c").read_text() for n in small))
    for compiler in (
        "clang -std=c99 -o all",
        "clang++ -std=c++11 -x c++ -fsyntax-only",
        "g++ -std=c++11 -x c++ -fsyntax-only",
        "arm-none-eabi-gcc -std=c99 -Wdouble-promotion -Wvla -fsyntax-only",
        "avr-gcc -std=c99 -mmcu=atmega328p -fsyntax-only",
        "avr-g++ -std=c++11 -mmcu=atmega328p -x c++ -fsyntax-only",
    ):
        link = ["-lm"] * ("-o" in compiler.split())
        file = "avr.c" if "avr" in compiler else "all.c"
        boards.call(*compiler.split(), *STRICT, file, *link, folder=tmp_path)
    boards.call(tmp_path / "all")


@pytest.mark.parametrize("precision", ["float", "int8"])
def test_the_self_test_notices_a_damaged_constant(slimelm, tmp_path, precision):
    export(slimelm, MODELS["everything-softmax"], precision, "--self-test")
    text = (tmp_path / "m.h").read_text()
    damaged = re.sub(r"(/\* head_bias \*/\s+\{)[^,]+", r"\g<1>1", text)
    (tmp_path / "m.h").write_text(damaged)
    (tmp_path / "main.c").write_text('#include "m.h"\nint main(void) { return !m_self_test(); }\n')
    boards.call("cc", "main.c", "-lm", "-o", "main", folder=tmp_path)
    boards.call(tmp_path / "main")
