"""Model files, to and from the command, and export."""

import io
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import dump_svmlight_file
from slimelm import SlimELMClassifier, SlimELMRegressor, SlimELMTransformer, __version__, load


def printed(slimelm, *arguments):
    return pd.read_csv(io.StringIO(slimelm("predict", *arguments).stdout))


def test_the_version_is_the_commands(slimelm):
    assert __version__ in slimelm("--version").stdout.split()


@pytest.mark.parametrize("method", ["auto", "sbelm", "cp-relm-1"])
def test_python_and_the_command_write_the_same_file(method, slimelm, tmp_path, frame):
    x, y = frame
    x.assign(state=y).to_csv(tmp_path / "data.csv", index=False)
    slimelm("train", "data.csv", "-o", "command.json", "--method", method, "--seed", 5)
    model = SlimELMClassifier(method, random_state=5).fit(x, y)
    model.save(tmp_path / "python.json")
    assert (tmp_path / "python.json").read_text() == (tmp_path / "command.json").read_text()
    assert model.summary_.items() <= slimelm.json("inspect", "python.json").items()
    answers = printed(slimelm, "python.json", "data.csv", "--proba")
    assert_allclose(answers[["p_hot", "p_ok"]], model.predict_proba(x), atol=1e-6)


def test_a_weighted_model_from_arrays_reads_any_file_by_position(slimelm, tmp_path, arrays):
    x, _, y = arrays
    model = SlimELMRegressor("relm", nodes=20).fit(x, y, 1 + np.arange(300) % 3)
    model.save(tmp_path / "model.json")
    for header in (False, list("abcd")):
        pd.DataFrame(x).to_csv(tmp_path / "x.csv", index=False, header=header)
        answers = printed(slimelm, "model.json", "x.csv")["prediction"]
        assert_allclose(answers, model.predict(x), rtol=1e-5)
    assert_array_equal(load(tmp_path / "model.json").predict(x), model.predict(x))


def test_the_commands_model_takes_frames_by_name_and_arrays_by_place(slimelm, tmp_path, arrays):
    x, _, y = arrays
    data = pd.DataFrame({"id": range(300), "a": x[:, 0], "y": y, "b": x[:, 1]})
    data.to_csv(tmp_path / "data.csv", index=False)
    slimelm("train", "data.csv", "-o", "model.json", "--target", "y", "--method", "reos-elm")
    expected = printed(slimelm, "model.json", "data.csv")["prediction"]
    model = load(tmp_path / "model.json")
    assert (type(model), model.method, model.n_features_in_) == (SlimELMRegressor, "reos-elm", 3)
    array = data[["id", "a", "b"]].to_numpy()
    for rows in (data, data[["b", "a"]], array, array.tolist()):
        assert_allclose(model.predict(rows), expected, rtol=1e-5)
    with pytest.raises(ValueError, match="no column 'b'"):
        model.predict(data[["a"]])
    nodes = SlimELMTransformer.load(tmp_path / "model.json").transform(data)
    assert nodes.shape == (300, model.summary_["nodes"])

    model.partial_fit(array, y).save(tmp_path / "python.json")
    for name in ("model.json", "model.json", "python.json"):
        slimelm("update", name, "data.csv")
    ours, theirs = (load(tmp_path / name).predict(data) for name in ("python.json", "model.json"))
    assert_allclose(ours, theirs, atol=1e-8)


def test_a_model_from_a_file_with_no_header_takes_frames_by_place(slimelm, tmp_path, arrays):
    x, _, y = arrays
    np.savetxt(tmp_path / "data.csv", np.c_[y, x], delimiter=",")
    slimelm("train", "data.csv", "-o", "model.json", "--target", 1, "--method", "reos-elm")
    expected = load(tmp_path / "model.json").partial_fit(x, y).predict(x)
    model = load(tmp_path / "model.json")
    with pytest.warns(UserWarning, match="fitted without feature names"):
        model.partial_fit(pd.DataFrame(x, columns=list("abcd")), y)
    assert_array_equal(model.predict(x), expected)


def test_a_model_from_a_libsvm_file_takes_sparse_rows(slimelm, tmp_path, arrays):
    x, y = sparse.csr_matrix(np.maximum(arrays[0], 0)), arrays[1]
    for from_zero in (False, True):
        dump_svmlight_file(x, y, str(tmp_path / "data.svm"), zero_based=from_zero)
        slimelm("train", "data.svm", "-o", "model.json", "--method", "relm")
        expected = printed(slimelm, "model.json", "data.svm")["prediction"]
        for rows in (x, x.toarray()):
            assert_array_equal(load(tmp_path / "model.json").predict(rows), expected)


@pytest.mark.parametrize(
    ("written", "classes"),
    [
        (["10", "2"], np.array([2, 10])),
        (["1.0", "2.5"], np.array([1, 2.5])),
        (["+1", "-1"], np.array([-1, 1])),
        (["True", "False"], np.array([False, True])),
        (["007", "10"], np.array(["007", "10"])),
        (["b", "a"], np.array(["a", "b"])),
    ],
)
def test_a_files_labels_get_their_natural_type(written, classes, slimelm, tmp_path):
    x = np.linspace(-1, 1, 40)[:, None]
    (tmp_path / "data.csv").write_text(
        "x,y\n" + "".join(f"{v},{written[int(v > 0)]}\n" for (v,) in x)
    )
    slimelm("train", "data.csv", "-o", "m.json", "--task", "classification", "--method", "reos-elm")
    model = SlimELMClassifier.load(tmp_path / "m.json")
    assert_array_equal(model.classes_, classes, strict=True)
    expected = [float(w) if classes.dtype.kind in "if" else w for w in written]
    first, last = model.predict(x[[0, -1]])
    assert [str(v) if isinstance(v, np.bool_) else v for v in (first, last)] == expected
    if classes.dtype.kind != "f":
        assert sorted(model.partial_fit(x, model.predict(x)).summary_["classes"]) == sorted(written)


def test_files_that_cannot_be_used(tmp_path, arrays):
    x, y, _ = arrays
    model = SlimELMClassifier("elm").fit(x, y)
    with pytest.raises(FileNotFoundError):
        load(tmp_path / "absent.json")
    for write in (model.save, model.export):
        with pytest.raises(OSError, match="absent"):
            write(tmp_path / "absent" / "model.h")
    model.save(tmp_path / "model.json")
    with pytest.raises(ValueError, match="classification model"):
        SlimELMRegressor.load(tmp_path / "model.json")
    (tmp_path / "cut.json").write_text((tmp_path / "model.json").read_text()[:200])
    with pytest.raises(ValueError, match=r"cut\.json"):
        load(tmp_path / "cut.json")


@pytest.mark.parametrize("file", ["pump.h", "pump.c", "pump.onnx"])
def test_export_writes_what_the_command_does(file, slimelm, tmp_path, frame):
    x, y = frame
    model = SlimELMClassifier("cp-relm-1", keep=6).fit(x, y)
    model.save(tmp_path / "model.json")
    x.to_csv(tmp_path / "x.csv", index=False)
    (tmp_path / "python").mkdir()
    summary = model.export(tmp_path / "python" / file, check=x)
    assert summary == slimelm.json("export", "model.json", "-o", file, "--check", "x.csv")
    ours = {path.name: path.read_bytes() for path in (tmp_path / "python").iterdir()}
    assert ours == {path.name: path.read_bytes() for path in tmp_path.glob("pump.*")}


def test_exported_c_predicts_as_python_does_within_its_budget(tmp_path, arrays):
    x, _, y = arrays
    model = SlimELMRegressor(max_bytes=300, precision="int16").fit(x[:, :2], y)
    summary = model.export(tmp_path / "model.h", name="fan", self_test=True)
    assert summary["precision"] == "int16"
    assert model.export(tmp_path / "plain.h")["bytes"] <= 300
    (tmp_path / "main.c").write_text(
        '#include "model.h"\n#include <stdio.h>\nint main(void) { float in[] = {0.5f, -1}, out[1];'
        'fan_predict(in, out); printf("%f", out[0]); (void)fan_self_test(); }'
    )
    subprocess.run(["cc", "main.c", "-o", "main", "-lm"], cwd=tmp_path, check=True)
    answer = float(subprocess.check_output(tmp_path / "main"))
    assert answer == pytest.approx(model.predict([[0.5, -1]])[0], abs=0.01)


def test_a_failed_export_replaces_neither_file(tmp_path, arrays, monkeypatch):
    x, _, y = arrays
    SlimELMRegressor("relm", nodes=5).fit(x, y).export(tmp_path / "m.c")
    before, write = {path: path.read_bytes() for path in tmp_path.iterdir()}, Path.write_bytes

    def full_at_the_header(path, content):
        if path.suffix == ".h":
            raise OSError("no space left")
        write(path, content)

    monkeypatch.setattr(Path, "write_bytes", full_at_the_header)
    with pytest.raises(OSError, match="no space"):
        SlimELMRegressor("relm", nodes=9).fit(x, y).export(tmp_path / "m.c")
    with pytest.raises(OSError, match="no space"):
        SlimELMRegressor("relm", nodes=9).fit(x, y).export(tmp_path / "Fan", format="arduino")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    "options",
    [
        {"format": "arduino", "precision": "int8", "board": "avr"},
        {"optimise": "speed", "interval": 0.9},
    ],
)
def test_export_options_are_the_commands(options, slimelm, tmp_path, arrays):
    x, _, y = arrays
    model = SlimELMRegressor("cp-relm-2", keep=4).fit(x, y)
    model.save(tmp_path / "model.json")
    name, written = "fan" if "format" in options else "fan.h", []
    for folder in ("ours", "theirs"):
        (tmp_path / folder).mkdir()
    flags = [f"--{option}={value}" for option, value in options.items()]
    theirs = slimelm.json("export", "model.json", "-o", f"theirs/{name}", *flags)
    assert model.export(tmp_path / "ours" / name, **options) == theirs
    for folder in (tmp_path / "ours", tmp_path / "theirs"):
        files = filter(Path.is_file, folder.rglob("*"))
        written.append({path.relative_to(folder): path.read_bytes() for path in files})
    assert written[0] == written[1]


def test_budgets_and_a_kept_interface(tmp_path, arrays):
    x, _, y = arrays
    first = SlimELMRegressor("cp-relm-2", max_flash="2K", max_instructions=3000, board="avr")
    summary = first.fit(x, y).export(tmp_path / "m.h")
    assert summary["board"] == "avr"
    assert summary["flash_bytes"] <= 2048 and summary["instructions"] <= 3000
    first.save(tmp_path / "first.json")
    again = SlimELMRegressor("cp-relm-2", precision="int8", like=tmp_path / "first.json")
    assert again.fit(1.5 * x, y).export(tmp_path / "m.h")["interface"] == summary["interface"]
    with pytest.raises(ValueError, match=r"interface.*force=True"):
        again.set_params(like=None).fit(9 * x, y).export(tmp_path / "m.h")
    assert again.export(tmp_path / "m.h", force=True)["interface"] != summary["interface"]
    with pytest.raises(ValueError, match="path of a saved model"):
        again.set_params(like=first).fit(x, y)
