"""ONNX files, checked by onnx and run by onnxruntime."""

import json

import numpy as np
import onnx
import onnxruntime
import pytest
from made_models import MODELS


@pytest.mark.parametrize(("precision", "tolerance"), [("float", 2e-5), ("double", 1e-9)])
@pytest.mark.parametrize("name", MODELS)
def test_the_graph_follows_the_model(slimelm, tmp_path, name, precision, tolerance):
    made = MODELS[name]
    made.save(tmp_path / "m.json")
    summary = slimelm.json("export", "m.json", "-o", "m.onnx", "--precision", precision)
    model = onnx.load(tmp_path / "m.onnx")
    onnx.checker.check_model(model, full_check=True)
    assert summary["bytes"] == sum(len(tensor.raw_data) for tensor in model.graph.initializer)

    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(tmp_path / "m.onnx", settings)
    rows = made.rows(100).astype(np.float64 if precision == "double" else np.float32)
    out, *labels = session.run(None, {"inputs": rows})
    assert abs(out - made.answers(rows)).max() / made.unit <= tolerance
    if made.labels:
        assert (labels[0] == out.argmax(1)).all()
        far = np.random.RandomState(0).choice([1e30, -1e30, np.inf], rows.shape)
        out = session.run(["probabilities"], {"inputs": far.astype(rows.dtype)})[0]
        assert out.min() >= 0 and out.sum(1) == pytest.approx(1, abs=1e-5)


def test_names_travel_with_the_graph(slimelm, tmp_path):
    made = MODELS["everything-softmax"]
    made.save(tmp_path / "m.json")
    slimelm("export", "m.json", "-o", "graph.bin", "--format", "onnx")
    model = onnx.load(tmp_path / "graph.bin")
    names = {entry.key: json.loads(entry.value) for entry in model.metadata_props}
    assert names["inputs"] == [spec["name"] for spec in made.inputs]
    assert names["categories"]["switch"] == ["v000", "v001"]
    assert names["outputs"] == made.labels


@pytest.mark.parametrize("option", [["--precision", "int8"], ["--self-test"]])
def test_what_only_c_can_do_is_refused(slimelm, tmp_path, option):
    MODELS["links"].save(tmp_path / "m.json")
    assert "for C" in slimelm("export", "m.json", "-o", "m.onnx", *option, status=2).stderr
    assert not (tmp_path / "m.onnx").exists()
