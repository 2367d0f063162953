"""The exported window: compiled, fed sample by sample, and run on the boards."""

import json
import re
import shutil
import subprocess

import numpy as np
import pytest

from bench import boards, signal_firmware
from tests.window.signals import recordings, rows_of

STRICT = ("-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror")
CUT = ("--window", 32, "--recording", "take")


def export(slimelm, model, precision, *options):
    slimelm("export", model, "--force", "-o", "m.h", "--precision", precision, *options)
    return slimelm.folder / "m.h"


def run_main(folder, body, compiler=("cc", "-std=c99")):
    (folder / "main.c").write_text(f'#include "m.h"\nint main(void) {{ {body} }}\n')
    subprocess.run([*compiler, *STRICT, "main.c", "-lm", "-o", "main"], cwd=folder, check=True)
    return subprocess.run(["./main"], cwd=folder).returncode


def holed_recording():
    frame = recordings(1).drop(columns="take").head(400)
    return frame.assign(x=frame.x.mask((frame.index % 11 < 2) | (frame.index % 40 == 39)))


@pytest.mark.parametrize("precision", ["double", "float", "int16", "int8"])
@pytest.mark.parametrize("hop", [1, 32, 40])
def test_a_stream_gives_what_predict_does(slimelm, trained, tmp_path, precision, hop):
    model = json.loads((trained / "m.json").read_text())
    model["window"]["hop"] = hop
    (tmp_path / "m.json").write_text(json.dumps(model))
    frame = holed_recording()
    frame.to_csv(tmp_path / "new.csv", index=False)
    rows = rows_of(slimelm("predict", "m.json", "new.csv", "--proba"))
    expected = np.array([list(row.values())[3:] for row in rows], float)

    integer = precision.startswith("int")
    value = "int32" if integer else {"float": "float32", "double": "float64"}[precision]
    firmware = signal_firmware.build(
        boards.HOST, export(slimelm, "m.json", precision), (1, 3), value
    )
    answers = firmware.run(
        signal_firmware.scaled(tmp_path / "m.json", frame) if integer else frame[["x"]]
    )
    ready = np.flatnonzero(answers.labels >= 0)
    assert list(ready - 31) == [int(row["start"]) for row in rows]
    error = abs(answers.out[ready] / (32768 if integer else 1) - expected).max()
    assert error < {"double": 1e-12, "float": 1e-5, "int16": 2e-3, "int8": 0.05}[precision]
    check = slimelm.json(
        "export", "m.json", "-o", "m.h", "--precision", precision, "--check", "new.csv"
    )
    assert check["rows"] == len(rows)
    assert check["max_error"] == pytest.approx(error, abs=1e-12 if integer else 1e-6)


def test_whole_windows_agree_with_the_stream(slimelm, varied, tmp_path):
    export(slimelm, varied, "int8")
    body = """m_stream stream;
        int16_t window[M_WINDOW];
        float raw[M_WINDOW], real[M_OUTPUTS];
        int32_t pushed[M_OUTPUTS], whole[M_OUTPUTS];
        int wrong = 0, best = 0;
        for (int holes = 0; holes < 2; holes++) {
            m_reset(&stream);
            for (int t = 0; t < M_WINDOW; t++) {
                int missing = holes && t % 5 == 0;
                window[t] = (int16_t)(missing ? M_MISSING_SAMPLE : t * t * 977 % 6000 - 3000);
                raw[t] = (float)window[t] / M_SCALE_IN_X + M_OFFSET_IN_X;
                raw[t] = missing ? __builtin_nanf("") : raw[t];
                best = m_push(&stream, &window[t], pushed);
            }
            wrong += m_predict_q(window, whole) != best || m_classify_q(window) != best;
            wrong += m_predict(raw, real) != best;
            for (int k = 0; k < M_OUTPUTS; k++)
                wrong += whole[k] != pushed[k] || (int32_t)(real[k] * M_ONE) != pushed[k];
        }
        return wrong + (sizeof stream / 4 != (M_WINDOW + 3) * M_CHANNELS / 2 + 3);"""
    assert run_main(tmp_path, body) == 0


@pytest.mark.parametrize("precision", ["float", "int8"])
def test_the_self_test_notices_a_wrong_feature(slimelm, varied, tmp_path, precision):
    header = export(slimelm, varied, precision, "--self-test")
    assert run_main(tmp_path, "return m_self_test();", ("c++", "-std=c++11", "-xc++")) == 0
    header.write_text(header.read_text().replace("y > threshold", "y > threshold + 300"))
    assert run_main(tmp_path, "return m_self_test();") != 0


@pytest.mark.parametrize(("board", "flag"), [(boards.M0, "-O0"), (boards.AVR, "-Os")])
def test_the_self_test_passes_on_a_board_within_its_stack(slimelm, trained, tmp_path, board, flag):
    options = ("--precision", "int8", "--self-test")
    told = slimelm.json("export", trained / "m.json", "-o", "m.h", *options)
    source = tmp_path / "subject.c"
    source.write_text('#include "m.h"\nint subject(void) { return m_self_test(); }\n')
    got = boards.Firmware(board, source, "int32", (1, 1), [flag]).run(np.zeros((1, 1)))
    assert got.labels[0] == 0
    assert 0 < got.stack <= told["stack_bytes"]


@pytest.mark.parametrize("precision", ["float", "int8"])
@pytest.mark.parametrize("task", [("--guard",), ("--task", "anomaly", "--ignore", "label")])
def test_guards_and_learners_take_windows(slimelm, trained, tmp_path, precision, task):
    slimelm("train", trained / "train.csv", *CUT, *task, "--updatable", "-o", "m.json")
    export(slimelm, "m.json", precision, "--learn", "--self-test")
    guard = "--guard" in task
    agrees = "m_learner_predict(&learner, in, out) == m_predict(in, out)"
    learns = f"({agrees} ? m_learn(&learner, in, truth) : 1)" if guard else "0"
    body = f"""static m_learner learner;
        float in[M_WINDOW * M_CHANNELS], truth[M_OUTPUTS] = {{1}}, out[M_OUTPUTS];
        for (int k = 0; k < M_WINDOW * M_CHANNELS; k++)
            in[k] = k / M_CHANNELS % 2 ? 3.0f : -3.0f;
        m_learner_reset(&learner);
        (void)out, (void)truth;
        return m_self_test() + !{"m_unfamiliar(in)" if guard else "m_predict(in, out)"}
            + {learns};"""
    assert run_main(tmp_path, body) == 0


def test_onnx_is_refused_by_name(slimelm, trained):
    assert "--window" in slimelm("export", trained / "m.json", "-o", "m.onnx", status=2).stderr


def needs(*tools):
    return pytest.mark.skipif(not all(map(shutil.which, tools)), reason=f"needs {tools}")


@needs("arm-none-eabi-gcc", "qemu-system-arm", "avr-gcc")
def test_the_boards_give_the_hosts_bits(slimelm, varied):
    header = export(slimelm, varied, "int8")
    samples = signal_firmware.scaled(varied, holed_recording().head(100))
    samples[50:60] = [[32767], [-32767]] * 5
    host, *others = (
        signal_firmware.build(board, header, (1, 3)).run(samples)
        for board in (boards.HOST, boards.M0, boards.AVR)
    )
    for answers in others:
        assert (answers.labels == host.labels).all()
        assert (answers.out == host.out).all()


@needs("arm-none-eabi-gcc", "qemu-system-arm")
@pytest.mark.parametrize("options", [(), ("--method", "elm", "--nodes", 20)])
def test_budgets_hold_on_the_board(slimelm, trained, tmp_path, options):
    budgets = ("--max-flash", 2300, "--max-instructions", 12000, "--validate", trained / "test.csv")
    summary = slimelm.json("train", trained / "train.csv", *CUT, *budgets, *options, "-o", "m.json")
    assert summary["validation"]["accuracy"] > 0.9
    header = export(slimelm, "m.json", "int8")
    used = signal_firmware.usage(boards.M0, tmp_path / "m.json", header, recordings(1), 3)
    assert used.flash <= 2300
    assert used.instructions <= 12000
    assert used.spare_ram <= 600


def test_a_budget_of_bytes_counts_the_plan(slimelm, trained):
    slimelm("train", trained / "train.csv", *CUT, "--max-bytes", 200, "-o", "m.json")
    assert 160 < slimelm.json("export", "m.json", "-o", "m.h")["bytes"] <= 200
    done = slimelm(
        "train", trained / "train.csv", *CUT, "--max-bytes", 20, "-o", "m.json", status=1
    )
    assert re.search(r"no auto model fits 20 bytes.* smallest takes \d+", done.stderr)


@needs("arm-none-eabi-gcc", "qemu-system-arm", "avr-g++", "simavr")
def test_the_example_runs_on_both_boards(slimelm, root, tmp_path):
    make = ["make", "-sf", root / "examples/signal/Makefile", f"SLIMELM={slimelm.path}"]
    for target in ("cortex-m0", "arduino"):
        text = subprocess.run(
            [*make, target], cwd=tmp_path, capture_output=True, text=True, check=True
        ).stdout
        answers = re.findall(r"(\w+) -> (\w+) [01]\.\d{3}", text)
        assert len(answers) == 8
        assert all(truth == answer for truth, answer in answers)


@pytest.mark.parametrize("statistic", ["above", "level", "sum", "highest", "lowest", "longest"])
def test_each_statistic_is_priced_within_a_budgets_margin(slimelm, varied, tmp_path, statistic):
    model, path = json.loads(varied.read_text()), tmp_path / "m.json"
    for feature in model["window"]["features"]:
        feature.update(statistic=statistic, size=2, count=30, stride=1, threshold=0)
        feature.update(taps=[[0, 0], [0, 2]])
    path.write_text(json.dumps(model))
    told = slimelm.json("export", "m.json", "-o", "m.h", "--precision", "int8")
    used = signal_firmware.usage(boards.M0, path, tmp_path / "m.h", recordings(1), 3)
    assert 1 / 1.12 < told["instructions"] / used.instructions < 1.15


def test_a_feature_is_encoded_in_three_bytes(slimelm, trained):
    text = export(slimelm, trained / "m.json", "int8").read_text()
    assert "int16_t centre[" in text and "uint8_t shift[" in text and " gain[" not in text


@pytest.mark.parametrize("precision", ["float", "int8"])
def test_the_headers_opening_shows_how_to_push(slimelm, trained, tmp_path, precision):
    export(slimelm, trained / "m.json", precision)
    opening = (tmp_path / "m.h").read_text().split("*/")[0]
    assert "m_push(&stream, sample, out);" in opening and "m_predict" not in opening
    assert ("(raw - OFFSET) * SCALE" in opening) == (precision == "int8")
