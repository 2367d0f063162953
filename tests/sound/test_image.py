import numpy as np
from exported_calls import Calls, Export
from image_calls import assert_same_bits, firmware
from sounds import KINDS, LENGTH, clip

from bench import boards, runtime


def test_an_image_hears_guards_and_learns_as_the_export_does(slimelm, tmp_path, words):
    for name in ("m.h", "m.slm"):
        slimelm("export", words / "m.json", "-o", name, "--precision", "int8", "--learn")
    image, export = tmp_path / "m.slm", Export(tmp_path / "m.h")
    rows = clip(KINDS[0], np.random.RandomState(1)).reshape(LENGTH, 1)
    assert assert_same_bits(slimelm, image, export, rows, [boards.HOST]) == 1

    summary, truth = export.taken_by("learn", rows)[0], np.eye(export.outputs, dtype="f4")[1]
    calls = [("learn", summary, truth)] * 5 + [("learner_predict", summary)]
    right = Calls(boards.HOST, export, ["learn", "learner_predict"], ["-O0"]).run(calls)
    asked = runtime.steps(export.taken_by("push", rows))
    asked += [(runtime.LEARN, 0, truth)] * 5 + [(runtime.LEARNER_PREDICT, 0, truth)]
    got = runtime.run(firmware(slimelm), image.read_bytes(), asked)
    assert got.labels[-6:].tolist() == right["result"].tolist()
    assert (got.out[-1, : export.outputs].view("f4") == right["out"].iloc[-1]).all()
