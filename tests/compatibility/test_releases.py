"""What releases promised. The files here are records: add to them, and never regenerate them."""

import io
import os
import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

HERE = Path(__file__).parent
UNRELEASED_ABI = HERE / "abi-2.xml"  # after a release, this moves on to a new file
MODELS = sorted(HERE.glob("models-*/*.json"))


def check(slimelm, model, recorded):
    extra = ("--interval", 0.9) if recorded.stem.startswith("linear") else ("--proba",)
    text = slimelm("predict", model, recorded.with_name("rows.csv"), *extra).stdout
    actual, expected = pd.read_csv(io.StringIO(text)), pd.read_csv(recorded)
    pd.testing.assert_frame_equal(actual, expected, rtol=1e-7, atol=1e-9)


@pytest.mark.parametrize("model", MODELS, ids=lambda p: f"{p.parent.name}/{p.stem}")
def test_a_saved_model_predicts_as_it_did(slimelm, model):
    check(slimelm, model, model.with_suffix(".csv"))
    slimelm("export", model, "-o", "model.h")


@pytest.mark.parametrize("folder", sorted({m.parent for m in MODELS}), ids=lambda p: p.name)
def test_a_saved_model_updates_as_it_did(slimelm, folder):
    slimelm("update", folder / "updatable.json", folder / "rows.csv", "-o", "updated.json")
    check(slimelm, "updated.json", folder / "updated.csv")


@pytest.mark.parametrize("precision", ["float", "int16", "int8"])
@pytest.mark.parametrize("folder", sorted({m.parent for m in MODELS}), ids=lambda p: p.name)
def test_firmware_written_for_a_release_still_works(slimelm, folder, precision):
    options = ("-o", "pump.h", "--precision", precision, "--self-test")
    slimelm("export", folder / "softmax.json", *options)
    integers = f"-DINTEGERS={int(precision != 'float')}"
    command = ["gcc", "-std=c99", "-Wall", "-Werror", "-I.", integers, folder / "firmware.c", "-lm"]
    subprocess.run(command, cwd=slimelm.folder, check=True)
    printed = subprocess.run(["./a.out"], cwd=slimelm.folder, capture_output=True, check=True)
    label, *probabilities = printed.stdout.decode().split()
    expected = pd.read_csv(folder / "softmax.csv").iloc[2]
    assert label == expected["prediction"]
    assert list(map(float, probabilities)) == pytest.approx(list(expected.iloc[1:]), abs=0.01)


def test_a_saved_model_keeps_its_precision(slimelm):
    assert (
        slimelm.json("export", HERE / "models-1/remembers.json", "-o", "m.h")["precision"]
        == "int16"
    )


def describe_abi(root, build, folder):
    """A library with one variable for each exported function, of that function's type.

    Built from the public header alone, its debugging information is exactly what a caller compiles
    against, with the opaque types still opaque. SLIMELM_RECORD=1 writes it to UNRELEASED_ABI.
    """
    listing = [
        "nm",
        "-D",
        "--defined-only",
        "-j",
        "--without-symbol-versions",
        build / "libslimelm.so",
    ]
    names = subprocess.run(listing, capture_output=True, text=True, check=True).stdout.split()
    lines = [f"__typeof__({name}) *abi_{name};" for name in names if name.startswith("slimelm_")]
    (folder / "abi.c").write_text("\n".join(["#include <slimelm/slimelm.h>", *lines, ""]))
    command = ["gcc", "-g", "-shared", "-fPIC", f"-I{root}/include", "abi.c", "-o", "abi.so"]
    subprocess.run(command, cwd=folder, check=True)
    return folder / "abi.so"


def abidiff(library, record=HERE / "abi-0.xml"):
    command = ["abidiff", "--no-added-syms", "--no-architecture", record, library]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_abi_only_grows(root, build, tmp_path):
    library, recorded = describe_abi(root, build, tmp_path), ""
    if os.environ.get("SLIMELM_RECORD"):
        plain = ["--no-corpus-path", "--no-comp-dir-path", "--no-show-locs", "--no-architecture"]
        subprocess.run(["abidw", *plain, "--out-file", UNRELEASED_ABI, library], check=True)
    for record in HERE.glob("abi-*.xml"):
        done = abidiff(library, record)
        assert done.returncode == 0, done.stdout
        recorded += record.read_text()
    names = re.findall(r"abi_\w+", (tmp_path / "abi.c").read_text())
    assert [name for name in names if f"'{name}'" not in recorded] == [], (
        "record these with SLIMELM_RECORD=1"
    )


@pytest.mark.parametrize("change", [("message[508]", "message[600]"), ("EIO = 4", "EIO = 44")])
def test_a_changed_abi_is_noticed(root, build, tmp_path, change):
    shutil.copytree(root / "include", tmp_path / "include")
    header = tmp_path / "include/slimelm/base.h"
    header.write_text(header.read_text().replace(*change))
    assert abidiff(describe_abi(tmp_path, build, tmp_path)).returncode & 4
