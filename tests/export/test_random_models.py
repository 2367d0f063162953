"""Random models of every kind: the compiled export, the library's own run of it, the ONNX graph and
NumPy must all agree."""

import csv

import numpy as np
import onnxruntime
import pytest
from made_models import PLAIN, Made, category, number, random_model

from bench import boards

STRICT = ("-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic", "-Werror")
CHECKED = ("-O0", "-fsanitize=undefined,float-cast-overflow", "-fno-sanitize-recover=all", *STRICT)
# For nine rows in ten, since a rule's threshold may fall between a value and its rounding.
TOLERANCE = {"float": 3e-5, "int16": 3e-3, "int8": 0.08}
WILD = np.float32([1e30, -1e30, np.inf, -np.inf, np.nan, 0, -0.0, 1e-42, 3e9, 0.5, 1.7, -0.3])


def decided(made, probabilities):
    factors = made.parts.get("decision", {})
    return (probabilities * [factors.get(label, 1) for label in made.labels]).argmax(1)


def write_rows(path, made, rows):
    def cell(spec, value):
        if np.isnan(value):
            return ""
        return dict(enumerate(spec["categories"])).get(value, "new") if "slots" in spec else value

    with path.open("w", newline="") as file:
        cells = (map(cell, made.inputs, row.tolist()) for row in rows)
        csv.writer(file).writerows([[spec["name"] for spec in made.inputs], *cells])


@pytest.mark.parametrize("seed", range(36))
def test_the_compiled_export_is_what_was_checked(slimelm, build, tmp_path, seed):
    made = random_model(seed)
    precision, layout = list(TOLERANCE)[seed % 3], ["size", "speed"][seed % 4 > 0]
    made.save(tmp_path / "m.json")
    rows = made.rows(100)
    write_rows(tmp_path / "d.csv", made, rows)
    options = ("--precision", precision, "--optimise", layout, "--check", "d.csv")
    told = slimelm.json("export", "m.json", "-o", "m.h", *options)
    both = np.r_[rows, np.random.RandomState(seed).choice(WILD, (100, made.shape[0]))]
    got = boards.exported(boards.HOST, tmp_path / "m.h", "float32", made.shape, CHECKED).run(both)

    exact = made.answers(rows)
    error = abs(got.out[:100] - exact).max(1)
    assert np.quantile(error, 0.9) <= TOLERANCE[precision] * made.unit
    assert told["max_error"] == pytest.approx(error.max(), abs=3e-5 * made.unit)
    if made.labels:
        assert told["labels_changed"] == (got.labels[:100] != decided(made, exact)).sum()
    if precision != "float":
        command = (build / "export_simulate", tmp_path / "m.json", precision, "float32")
        own = boards.answers_from(
            boards.call(*command, given=both.tobytes()), "float32", made.outputs
        )
        assert (own.out == got.out).all() and (own.labels == got.labels).all()
    if precision != "float" and made.labels:
        fixed = boards.fixed_rows(tmp_path / "m.h", rows.astype(float))
        quick = boards.exported(
            boards.HOST, tmp_path / "m.h", "int32", made.shape, STRICT, "classify_q"
        )
        assert (quick.run(fixed).labels != got.labels[:100]).sum() <= 1  # a tie in rounding


def in_both_layouts(slimelm, made, rows, precision):
    """The export's answers, which the layout must not change, and its text for speed."""
    made.save(slimelm.folder / "m.json")
    header, answers = slimelm.folder / "m.h", []
    for layout in ("size", "speed"):
        slimelm("export", "m.json", "-o", "m.h", "--precision", precision, "--optimise", layout)
        firmware = boards.exported(boards.HOST, header, "float32", made.shape, CHECKED)
        answers.append(firmware.run(rows).out)
    assert (answers[0] == answers[1]).all()
    return answers[0], header.read_text()


def test_a_linear_model_damps_its_features_once(slimelm):
    inputs = [*(number(f"x{k}", 0, 1) for k in range(19)), category("switch", [-1, 0])]
    made = Made(inputs, ["input"] * 20, "linear", 1)
    made.w, made.v[:] = np.eye(20), 0.02
    made.v[0, 0] = 1
    rows = made.rows(100)
    got, text = in_both_layouts(slimelm, made, rows, "int8")
    assert "h19 = x19 >> " in text
    assert abs(got - made.answers(rows)).max() <= TOLERANCE["int8"] * made.unit


@pytest.mark.parametrize(
    ("precision", "accumulator"), [("int8", "int_fast16_t"), ("int16", "int32_t")]
)
def test_rules_add_in_16_bits_only_if_they_must_fit(slimelm, precision, accumulator):
    made = Made(PLAIN, ["rule"] * 100, "linear", 1)
    made.v[:] = 0.01
    _, text = in_both_layouts(slimelm, made, made.rows(30), precision)
    assert f"{accumulator} rules0 = 0;" in text


@pytest.mark.parametrize("rules", [200, 201, 202])
def test_rows_beside_a_threshold_do_not_spoil_the_other_rows(slimelm, rules):
    made = Made(PLAIN, ["rule"] * rules, "linear", 1)
    made.save(slimelm.folder / "m.json")
    assert not slimelm("export", "m.json", "-o", "m.h", "--precision", "int16").stderr
    rows = made.rows(300)
    got = boards.exported(boards.HOST, slimelm.folder / "m.h", "float32", made.shape).run(rows)
    assert np.quantile(abs(got.out - made.answers(rows)), 0.95) <= 1e-3 * made.unit


@pytest.mark.parametrize("seed", range(36))
def test_the_graph_follows_the_model(slimelm, tmp_path, seed):
    made = random_model(seed)
    made.save(tmp_path / "m.json")
    slimelm("export", "m.json", "-o", "m.onnx", "--precision", "double")
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    rows = made.rows(60).astype(float)
    rows[:9] = np.random.RandomState(seed).choice(WILD[4:].clip(-9, 9), (9, made.shape[0]))
    session = onnxruntime.InferenceSession(tmp_path / "m.onnx", settings)
    out, *labels = session.run(None, {"inputs": rows})
    assert out == pytest.approx(made.answers(rows), rel=1e-9, abs=1e-7)
    assert not made.labels or (labels[0] == decided(made, out)).all()


@pytest.mark.parametrize("precision", ["int16", "int8"])
@pytest.mark.parametrize("board", [boards.HOST, boards.M4F], ids=lambda board: board.name)
def test_a_model_too_large_for_straight_code_keeps_its_bits(slimelm, tmp_path, board, precision):
    made = Made([number(f"x{k}", k, 1) for k in range(21)], ["softclip"] * 99, "softmax", 3)
    made.save(tmp_path / "m.json")
    answers = []
    for layout in ("size", "speed"):
        slimelm("export", "m.json", "-o", "m.h", "--precision", precision, "--optimise", layout)
        firmware = boards.exported(board, tmp_path / "m.h", "float32", made.shape, ("-Os", *STRICT))
        answers.append(firmware.run(made.rows(20)))
    assert "m_unrolled_q_(" in (tmp_path / "m.h").read_text()
    assert (answers[0].out == answers[1].out).all()
