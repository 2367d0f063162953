"""What firmware relies on: names, the interface's hash, --like, and the files that are replaced."""

import re

import numpy as np
import pandas as pd
import pytest
from made_models import MODELS, PLAIN, Made, category, number

from bench import boards

RELM = ("--method", "relm", "--nodes", 20, "--lambda", 0.01)


def macros(slimelm, model, *options):
    slimelm("export", model, "-o", "m.h", "--force", *options)
    public = (slimelm.folder / "m.h").read_text().split("/* The rest is private")[0]
    return dict(re.findall(r"#define M_(\w+) (.*)", public))


def class_macros(slimelm, labels):
    Made(PLAIN, [], "softmax", len(labels), labels=labels).save(slimelm.folder / "m.json")
    defined = macros(slimelm, "m.json").items()
    return {name[4:]: labels[int(k)] for name, k in defined if name.startswith("OUT_")}


def test_names_keep_their_meaning(slimelm):
    labels = ["<=50K", ">50K", "A+", "A-", "Größe", "温度", "on-off"]
    spelt = ["LE_50K", "GT_50K", "A_PLUS", "A_MINUS", "GROSSE", "U6E29U5EA6", "ON_OFF"]
    assert class_macros(slimelm, labels) == dict(zip(spelt, labels, strict=True))


def test_names_that_clash_do_not_depend_on_their_order(slimelm):
    first, second = (class_macros(slimelm, ["a b", "A-b"][::step]) for step in (1, -1))
    lasting = {name: label for name, label in first.items() if second.get(name) == label}
    assert sorted(lasting.values()) == ["A-b", "a b"]


def test_the_hash_follows_the_interface_and_not_the_weights(slimelm, tmp_path):
    def hashed(inputs, labels=("no", "yes"), nodes=2, precision="float"):
        Made(inputs, ["tanh"] * nodes, "softmax", 2, labels=list(labels)).save(tmp_path / "m.json")
        return macros(slimelm, "m.json", "--precision", precision)["INTERFACE"]

    inputs = [number("a", 0, 1), category("c", [0, 1])]
    assert hashed(inputs) == hashed(inputs, nodes=5) == "0xc514a6d8u"  # in every release
    others = [
        hashed(inputs),
        hashed(inputs[::-1]),
        hashed(inputs, ("no", "sure")),
        hashed([inputs[0], category("c", [0, 1, 0])]),
        hashed(inputs, precision="int8"),
        hashed([number("a", 0, 100), inputs[1]], precision="int8"),
    ]
    assert len(set(others)) == len(others)


@pytest.fixture
def pump(root):
    return pd.read_csv(root / "examples" / "pump.csv")[:400]


@pytest.mark.parametrize("target", ["state", "bearing_c"])
def test_like_keeps_old_firmware_right(slimelm, tmp_path, pump, target):
    """The new rows have their columns in another order, a wider range, a new category and one
    column more, and lack another."""
    pump.to_csv(tmp_path / "old.csv", index=False)
    new = pump[pump.columns[::-1]].drop(columns="room_c").assign(extra=pump["vib_1x"] ** 2)
    new["rpm"] *= 5
    new.loc[:30, "mount"] = "bolted"
    new.to_csv(tmp_path / "new.csv", index=False)
    new[31:].assign(room_c=20).to_csv(tmp_path / "test.csv", index=False)
    options = ("--target", target, *RELM)
    slimelm("train", "old.csv", "-o", "old.json", *options, "--precision", "int16")
    notes = slimelm("train", "new.csv", "-o", "new.json", *options, "--like", "old.json").stderr
    assert "'extra' is left out" in notes and "'bolted'" in notes
    slimelm("train", "new.csv", "-o", "newer.json", *options, "--like", "new.json", "--seed", 2)
    for precision in ("float", "int8", "int16"):
        old = macros(slimelm, "old.json", "--precision", precision)
        assert macros(slimelm, "newer.json", "--precision", precision) == old

    assert not slimelm("export", "new.json", "-o", "m.h").stderr
    rows = pd.read_csv(tmp_path / "test.csv")
    for name in rows.select_dtypes(exclude="number"):
        rows[name] = [int(old.get(f"IS_{name}_{cell}".upper(), 0)) for cell in rows[name]]
    names = [name[3:].lower() for name in old if name.startswith("IN_")]
    shape = (len(names), int(old["OUTPUTS"]))
    got = boards.exported(boards.HOST, tmp_path / "m.h", "float32", shape).run(
        rows[names].to_numpy()
    )
    proba = ["--proba"] * (target == "state")
    lines = slimelm("predict", "new.json", "test.csv", *proba).stdout.splitlines()[1:]
    expected = np.array([line.split(",")[len(proba) :] for line in lines], float)
    assert got.out == pytest.approx(expected, abs=0.02)
    told = slimelm.json("export", "new.json", "-o", "m.h", "--check", "test.csv")
    assert told["max_error"] == pytest.approx(abs(got.out - expected).max(), abs=1e-4)

    slimelm("train", "new.csv", "-o", "free.json", *options)
    assert "interface differs" in slimelm("export", "free.json", "-o", "m.h", status=2).stderr


@pytest.mark.parametrize("levels", [3, 60])
def test_like_trains_a_new_category_as_the_unknown_that_it_exports(slimelm, tmp_path, levels):
    random = np.random.RandomState(0)
    kind, x = random.randint(0, levels, 600), random.normal(size=600)
    rows = pd.DataFrame({"kind": [f"k{k}" for k in kind], "x": x, "y": x + 3 * (kind % 3)})
    rows[kind % 3 < 2].to_csv(tmp_path / "old.csv", index=False)
    rows.to_csv(tmp_path / "new.csv", index=False)
    slimelm("train", "old.csv", "-o", "old.json", "--effort", "low", "--split", "rows")
    slimelm(
        "train",
        "new.csv",
        "-o",
        "new.json",
        "--effort",
        "low",
        "--split",
        "rows",
        "--like",
        "old.json",
    )
    told = slimelm.json("export", "new.json", "-o", "m.h", "--check", "new.csv")
    own = slimelm.json("eval", "new.json", "new.csv")
    assert told["exported_rmse"] == pytest.approx(own["rmse"], abs=1e-4)


def test_like_refuses_other_classes(slimelm, tmp_path, pump):
    pump.to_csv(tmp_path / "old.csv", index=False)
    pump.replace("healthy", "fine").to_csv(tmp_path / "new.csv", index=False)
    slimelm("train", "old.csv", "-o", "old.json", *RELM)
    refusal = slimelm("train", "new.csv", "-o", "new.json", "--like", "old.json", status=1).stderr
    assert "'healthy'" in refusal and "'fine'" in refusal


def test_a_header_with_no_hash_of_its_interface_is_kept(slimelm, tmp_path):
    MODELS["links"].save(tmp_path / "m.json")
    slimelm("export", "m.json", "-o", "m.h")
    text = re.sub(r"#define M_INTERFACE.*|.*checksum.*", "", (tmp_path / "m.h").read_text())
    (tmp_path / "m.h").write_text(text)
    assert "--force" in slimelm("export", "m.json", "-o", "m.h", status=2).stderr


def test_a_header_that_is_no_export_is_kept(slimelm, tmp_path):
    MODELS["links"].save(tmp_path / "m.json")
    (tmp_path / "pump.h").write_text("void pump_start(void);\n")
    assert "pump.h" in slimelm("export", "m.json", "-o", "pump.c", status=2).stderr
    assert (tmp_path / "pump.h").read_text() == "void pump_start(void);\n"
    assert not (tmp_path / "pump.c").exists()


def test_an_unknown_ending_needs_a_format(slimelm, tmp_path):
    MODELS["links"].save(tmp_path / "m.json")
    assert "--format c" in slimelm("export", "m.json", "-o", "m.tflite", status=2).stderr
    assert not slimelm("export", "m.json", "-o", "m.txt", "--format", "c").stderr
