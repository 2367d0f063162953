"""--like an image: the next one runs on firmware that has only what the first needed."""

import struct
import zlib

import numpy as np
import pandas as pd
import pytest
from drawn_models import dynamic, spectrum, window

from bench import boards, runtime

QUICK = ("--effort", "low", "--threads", 1)


def write_table(path, *, hard, seed=0):
    """Only the hard one repays rules, logarithms and many nodes."""
    random = np.random.RandomState(seed)
    a, b, c = random.normal(size=(3, 500))
    y = np.tanh(a) + b + c + hard * (3 * (a // 0.7 % 2) + a * b) + random.normal(0, 0.2, 500)
    frame = pd.DataFrame({"a": a, "b": b, "c": np.exp(1.5 * c) if hard else c, "y": y})
    frame.round(4).to_csv(path, index=False)


@pytest.fixture
def old(slimelm, tmp_path):
    write_table(tmp_path / "easy.csv", hard=False)
    write_table(tmp_path / "hard.csv", hard=True)
    slimelm("train", "easy.csv", "-o", "old.json", *QUICK)
    return slimelm.json("export", "old.json", "-o", "old.slm", "--precision", "int16")


def fits(new, old):
    assert new["interface"] == old["interface"]
    return new["memory_bytes"] <= old["memory_bytes"] and set(new["needs"]) <= set(old["needs"])


def test_the_next_image_fits_where_the_model_alone_would_not(slimelm, old):
    slimelm("train", "hard.csv", "-o", "free.json", "--like", "old.json", *QUICK)
    assert not fits(
        slimelm.json("export", "free.json", "-o", "free.slm", "--precision", "int16"), old
    )
    for earlier, name in (("old", "new"), ("new", "next")):
        slimelm("train", "hard.csv", "-o", f"{name}.json", "--like", f"{earlier}.slm", *QUICK)
        assert fits(slimelm.json("export", f"{name}.json", "-o", f"{name}.slm"), old)
    assert slimelm.json("eval", "next.json", "hard.csv")["r2"] > 0.3


def test_a_named_method_is_cut_to_the_memory(slimelm, tmp_path):
    write_table(tmp_path / "d.csv", hard=True)
    how = ("--method", "relm", "--threads", 1, "--nodes")
    slimelm("train", "d.csv", "-o", "old.json", "--precision", "int16", *how, 8)
    old = slimelm.json("export", "old.json", "-o", "old.slm")
    slimelm("train", "d.csv", "-o", "new.json", "--like", "old.slm", *how, 40)
    assert fits(slimelm.json("export", "new.json", "-o", "new.slm"), old)


def test_what_old_firmware_could_not_run_is_refused(slimelm, tmp_path, old):
    words = ("train", "hard.csv", "-o", "new.json", "--like", "old.slm", "--threads", 1)
    for options, status, reason in (
        (["--method", "relm", "--activation", "gaussian"], 1, "the new model needs"),
        (["--precision", "int8"], 2, "an image in int16"),
        (["--guard"], 2, "has no guard"),
    ):
        assert reason in slimelm(*words, *options, status=status).stderr
    slimelm("train", "hard.csv", "-o", "old.json", "--method", "relm", "--ignore", "c")
    assert "another interface" in slimelm(*words, status=2).stderr
    (tmp_path / "old.json").unlink()
    assert "'old.json'" in slimelm(*words, status=1).stderr


@pytest.mark.parametrize(("front", "learns"), [(window, True), (spectrum, False), (dynamic, True)])
def test_the_next_image_of_a_signal_fits_too(slimelm, tmp_path, front, learns):
    frame, signal, options = front(np.random.RandomState(4))
    frame["y"] = signal.round(3)
    options = [*options, *QUICK, *["--guard", "--updatable"] * learns]
    frame[: len(frame) * 2 // 3].to_csv(tmp_path / "old.csv", index=False)
    frame.to_csv(tmp_path / "new.csv", index=False)
    told = {}
    for name, more in (("old", ("--precision", "int16")), ("new", ("--like", "old.slm"))):
        slimelm("train", f"{name}.csv", "-o", f"{name}.json", *options, *more)
        words = ("export", f"{name}.json", "-o", f"{name}.slm", *["--learn"] * learns)
        told[name] = slimelm.json(*words)
    assert fits(told["new"], told["old"])
    assert told["new"]["functions"] == told["old"]["functions"]


def test_an_operation_newer_than_the_old_image_is_done_without(slimelm, tmp_path, root):
    """The stored image dates from before short_numbers_q, which a window's export now prefers."""
    loud = np.arange(480) // 24 % 2
    noise = np.random.RandomState(0).normal(size=(len(loud), 3)) * (100 + 900 * loud)[:, None]
    samples = np.add(noise, [0, 0, 1000]).round().astype(np.int32)
    frame = pd.DataFrame(samples, columns=list("xyz")).assign(label=np.take(["a", "b"], loud))
    frame.to_csv(tmp_path / "d.csv", index=False)
    train = ("train", "d.csv", "--window", 8, "--hop", 4, "--mounting", "any", *QUICK)
    slimelm(*train, "-o", "old.json", "--precision", "int8")
    free = slimelm.json("export", "old.json", "-o", "free.slm")

    # The image's own model was not stored, so a copy is given the interface of this one.
    image = bytearray((root / "tests/compatibility/images-1/window-1.slm").read_bytes())
    struct.pack_into("<I", image, 12, int(free["interface"], 16))
    struct.pack_into("<I", image, 4, zlib.crc32(image[8:]))
    (tmp_path / "old.slm").write_bytes(image)
    old = slimelm.json("inspect", "old.slm")
    assert "SLIMELM_WITH_SHORT_NUMBERS_Q" in set(free["needs"]) - set(old["needs"])

    slimelm(*train, "-o", "new.json", "--like", "old.slm")
    assert fits(slimelm.json("export", "new.json", "-o", "new.slm"), old)

    macros = ("-DSLIMELM_WITH_ALL=0", *(f"-D{macro}=1" for macro in old["needs"]))
    firmware = runtime.firmware(slimelm.path, boards.HOST, ("-O0", *macros))
    got = runtime.run(firmware, (tmp_path / "new.slm").read_bytes(), runtime.steps(samples))
    first, last = loud[:-7:4], loud[7::4]  # the classes at the ends of each window
    assert (got.labels[7::4] == last)[first == last].mean() > 0.95


def test_a_signal_in_a_far_larger_unit_is_refused(slimelm, tmp_path):
    """The old scale would clip most of it, and the old firmware's samples would look like rest."""
    loud = np.arange(480) // 24 % 2
    noise = np.random.RandomState(0).normal(size=len(loud)) * (1 + 9 * loud)
    for name, gain in (("old", 1), ("louder", 2), ("milli", 1000)):
        frame = pd.DataFrame({"v": gain * noise, "label": np.take(["a", "b"], loud)})
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    how = ("--window", 8, *QUICK)
    slimelm("train", "old.csv", "-o", "old.json", *how)
    like = ("-o", "new.json", "--like", "old.json", *how)
    slimelm("train", "louder.csv", *like)
    assert "far past the scale" in slimelm("train", "milli.csv", *like, status=1).stderr


def signal(gain, spare_gain=1, seed=0):
    """The mean of `v` over 8 samples is the target. `spare` tells nothing."""
    random = np.random.RandomState(seed)
    level = np.repeat(random.uniform(-1, 1, 150), 8)
    v, spare = level + random.normal(0, 0.02, 1200), random.uniform(-1, 1, 1200)
    return pd.DataFrame({"v": gain * v, "spare": spare_gain * spare, "y": level})


KINDS = {
    "window": (lambda f: f, ("--window", 8, "--hop", 8)),
    "dynamic": (lambda f: f, ("--dynamic",)),
    "classes": (
        lambda f: f.assign(y=np.where(abs(f.y) > 0.75, "far", "near")),
        ("--window", 8, "--hop", 8),
    ),
    "detector": (lambda f: f.drop(columns="y"), ("--window", 8, "--task", "anomaly")),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("gain", "cause"), [(12, "keeps clips"), (1e-4, "counts in only")])
def test_a_kept_scale_is_refused_if_it_spoils_the_answers(slimelm, tmp_path, kind, gain, cause):
    label, how = KINDS[kind]
    old = signal(1)  # in which both channels are needed, so that both are kept
    old = old.assign(v=(old.v + old.spare) / 2, spare=(old.v - old.spare) / 2)
    frames = {"old": old, "same": signal(1.5, 0.5, 1)}
    frames |= {"needed": signal(gain, 1, 1), "spare": signal(1, gain, 1)}
    for name, frame in frames.items():
        label(frame).to_csv(tmp_path / f"{name}.csv", index=False)
    slimelm("train", "old.csv", "-o", "old.json", *how, *QUICK)
    like = ("-o", "new.json", "--like", "old.json", *how, *QUICK)
    assert "--like" not in slimelm("train", "same.csv", *like).stderr
    refusal = slimelm("train", "needed.csv", *like, status=1).stderr
    assert "'v' now runs from" in refusal and cause in refusal
    # A detector watches every channel. Any other model does not miss one that tells nothing.
    slimelm("train", "spare.csv", *like, status=int(kind == "detector"))
