"""No command destroys an input, its user's source, or the only good model."""

import resource
import subprocess

import pytest
from small_tables import QUICK, classes, save, train

ARDUINO = ("export", "model.json", "-o", "Pump", "--format", "arduino")


@pytest.fixture
def folder(slimelm):
    train(slimelm, classes(), "--method", "reos-elm", "--nodes", 5)
    return slimelm.folder


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def refused(slimelm, *words, status=2, **options):
    before = contents(slimelm.folder)
    message = slimelm(*words, status=status, **options).stderr
    assert contents(slimelm.folder) == before
    return message


@pytest.mark.parametrize(
    ("option", "name"), [("--validate", "other.csv"), ("--like", "model.json")]
)
def test_a_file_that_an_option_names_is_an_input(slimelm, folder, option, name):
    save(slimelm, classes(seed=1), "other.csv")
    (folder / "link").symlink_to(name)
    for output in (name, f"../{folder.name}/{name}", "link"):
        words = ("train", "data.csv", *QUICK, option, name, "-o", output)
        assert "is an input" in refused(slimelm, *words)


def test_force_replaces_no_input(slimelm, folder):
    (folder / "model.json").rename(folder / "m.h")
    for output in ("m.h", "m.c"):
        assert "is an input" in refused(slimelm, "export", "m.h", "-o", output, "--force")


@pytest.mark.parametrize(
    ("mine", "output"),
    [
        ("m.h", ["m.h"]),
        ("m.c", ["m.c"]),
        ("m.onnx", ["m.onnx"]),
        ("m.c", ["m.c", "--format", "onnx"]),
        ("Pump/src/Pump.c", ARDUINO[3:]),
        ("Pump/src/Pump.h", ARDUINO[3:]),
        ("Pump/library.properties", ARDUINO[3:]),
    ],
)
def test_only_force_replaces_what_slimelm_did_not_write(slimelm, folder, mine, output):
    (folder / mine).parent.mkdir(parents=True, exist_ok=True)
    (folder / mine).write_text("int mine;\n")
    words = ("export", "model.json", "-o", *output)
    message = refused(slimelm, *words)
    assert mine in message and "--force" in message
    slimelm(*words, "--force")
    assert b"int mine;" not in (folder / mine).read_bytes()
    assert not slimelm(*words).stderr


@pytest.mark.parametrize("name", ["m.h", "m.c"])
def test_an_edited_export_is_kept(slimelm, folder, name):
    words = ("export", "model.json", "-o", "m.c")
    slimelm(*words)
    text = (folder / name).read_bytes()
    for edited in (text + b"int mine;\n", text.replace(b"#include", b"int mine;\n#include", 1)):
        (folder / name).write_bytes(edited)
        assert "was edited" in refused(slimelm, *words)
    (folder / name).write_bytes(text.replace(b"\n", b"\r\n"))
    slimelm(*words)


@pytest.mark.parametrize("output", [["m.h"], ["m.c"], ["m.onnx"], ARDUINO[3:]])
def test_only_force_changes_an_interface(slimelm, folder, output):
    words = ("export", "model.json", "-o", *output)
    slimelm(*words)
    train(slimelm, classes(seed=1), "--method", "relm")
    slimelm(*words)
    train(slimelm, classes().iloc[:, [1, 0, *range(2, classes().shape[1])]], "--method", "relm")
    assert "interface differs" in refused(slimelm, *words)
    slimelm(*words, "--force")


def test_integers_may_follow_floats_but_floats_may_not_follow_integers(slimelm, folder):
    words = ("export", "model.json", "-o", "m.h", "--precision")
    for precision in ("double", "float", "int16", "int8"):  # both integer types have one scale
        slimelm(*words, precision)
    assert "interface differs" in refused(slimelm, *words, "float")


@pytest.mark.parametrize("name", ["examples/Pump_example/Pump_example.ino", "library.properties"])
def test_edits_to_an_arduino_library_stay(slimelm, folder, name):
    slimelm(*ARDUINO)
    edited, source = folder / "Pump" / name, (folder / "Pump/src/Pump.c").read_text()
    text = edited.read_text().replace("9600", "115200").replace("1.0.0", "1.1.0")
    edited.write_text(text)
    train(slimelm, classes(seed=1), "--method", "relm")
    assert name in slimelm(*ARDUINO).stderr
    assert edited.read_text() == text and (folder / "Pump/src/Pump.c").read_text() != source
    slimelm(*ARDUINO, "--force")
    assert edited.read_text() != text


@pytest.mark.parametrize("words", [ARDUINO, ("export", "model.json", "-o", "m.c")])
def test_several_files_that_run_out_of_room(slimelm, folder, words):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    assert "File too large" in refused(slimelm, *words, status=1, preexec_fn=limit)


@pytest.mark.parametrize(
    "words",
    [
        ("update", "model.json", "data.csv"),
        ("train", "data.csv", *QUICK, "-o", "model.json"),
        ("cv", "data.csv", *QUICK, "-o", "model.json"),
        ("report", "model.json", "data.csv", "-o", "r.html"),
        ARDUINO,
    ],
    ids=lambda words: words[0],
)
def test_a_result_that_cannot_be_printed_changes_nothing(slimelm, folder, words):
    before = contents(folder)
    with open("/dev/full", "w") as full:
        command = [slimelm.path, *map(str, words)]
        done = subprocess.run(command, cwd=folder, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1 and "No space left" in done.stderr
    assert contents(folder) == before


def test_an_update_in_place_keeps_every_earlier_model(slimelm, folder):
    model = folder / "model.json"
    model.chmod(0o600)
    (folder / "model.json.1").write_text("mine")
    for copy, output in (("model.json.2", ()), ("model.json.3", ("-o", "./model.json"))):
        before = model.read_text()
        assert copy in slimelm("update", "model.json", "data.csv", *output).stdout
        assert (folder / copy).read_text() == before != model.read_text()
        assert (folder / copy).stat().st_mode & 0o777 == 0o600
    slimelm("update", "model.json", "data.csv", "-o", "new.json")
    assert (folder / "model.json.1").read_text() == "mine"
    assert len(list(folder.glob("*.json.*"))) == 3
