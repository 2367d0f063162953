"""Training through the shared library, since starting a process costs more than most fits here."""

from __future__ import annotations

import ctypes
import functools
import json
import time
from collections.abc import Mapping

import numpy as np

from bench import protocol
from bench.protocol import Array
from bench.reproduce.cache import Record
from bench.reproduce.data import Split


class Error(ctypes.Structure):
    _fields_ = (("status", ctypes.c_int), ("message", ctypes.c_char * 508))


@functools.cache
def library() -> ctypes.CDLL:
    loaded = ctypes.CDLL(str(protocol.BUILD / "libslimelm.so"))
    loaded.slimelm_options_create.restype = ctypes.c_void_p
    return loaded


def call(name: str, *arguments: object) -> None:
    error = Error()
    if getattr(library(), f"slimelm_{name}")(*arguments, ctypes.byref(error)):
        raise RuntimeError(error.message.decode())


def matrix(values: Array) -> tuple[object, ctypes.c_size_t, ctypes.c_size_t]:
    rows, columns = map(ctypes.c_size_t, values.shape)
    return np.ascontiguousarray(values, float).ctypes, rows, columns


def train(
    x: Array, y: Array, tests: list[Array], settings: Mapping[str, object], describe: bool = False
) -> Record:
    """The model's `nodes`, CPU `seconds` and `outputs` for each test matrix; and its
    `details` if it is to be described, which on a wide set takes longer than the fit."""
    options = ctypes.c_void_p(library().slimelm_options_create())
    model, text = ctypes.c_void_p(), ctypes.c_char_p()
    try:
        for name, value in {"threads": 1, **settings}.items():
            call("options_set", options, name.encode(), str(value).encode())
        targets, _, count = matrix(y[:, None])
        start = time.process_time()
        call("train_array", *matrix(x), targets, count, options, ctypes.byref(model))
        seconds = time.process_time() - start
        outputs = [np.empty((len(test), library().slimelm_model_outputs(model))) for test in tests]
        for test, out in zip(tests, outputs, strict=True):
            call("predict_array", model, *matrix(test), out.ctypes)
        if describe:
            call("model_describe", model, ctypes.byref(text))
        details = json.loads(text.value)["details"] if text.value else {}
        nodes = library().slimelm_model_nodes(model)
        return {"nodes": nodes, "details": details, "seconds": seconds, "outputs": outputs}
    finally:
        library().slimelm_free(text)
        library().slimelm_model_free(model)
        library().slimelm_options_free(options)


def classify(split: Split, settings: Mapping[str, object]) -> Record:
    """Size is the paper's: nodes summed over the pairs of classes, where there are pairs. A fit
    for inner validation needs only its accuracy."""
    fixed = {"task": "classification", "scale": "none"}
    outer = len(split.tests) == 1
    pairwise = settings["method"] in ("sbelm", "belm", "rvm")
    inputs = [x for x, _ in split.tests]
    model = train(split.x, split.y, inputs, {**fixed, **settings}, describe=outer and pairwise)
    classes = np.unique(split.y)
    tests = zip(model["outputs"], split.tests, strict=True)
    record = {"accuracy": [100 * float(np.mean(classes[p.argmax(1)] == y)) for p, (_, y) in tests]}
    if not outer:
        return record
    pairs = len(classes) * (len(classes) - 1) / 2
    size = model["details"]["nodes_per_pair"] * pairs if pairwise else model["nodes"]
    return {**record, "size": size, "seconds": model["seconds"]}


def regress(split: Split, settings: Mapping[str, object]) -> Record:
    fixed = {"task": "regression", "scale": "none"}
    model = train(split.x, split.y, [x for x, _ in split.tests], {**fixed, **settings})
    tests = zip(model["outputs"], split.tests, strict=True)
    return {
        "rmse": [float(np.sqrt(np.mean((out[:, 0] - y) ** 2))) for out, (_, y) in tests],
        "size": model["nodes"],
    }
