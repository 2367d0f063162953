"""Whatever stops the command, an output is whole or as it was, and the status is honest."""

import contextlib
import os
import pty
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest
from small_tables import QUICK, classes, numbers, save, train

TRAIN = ("train", "data.csv", *QUICK)
WRITERS = [
    TRAIN,
    ("cv", "data.csv", *QUICK),
    ("predict", "model.json", "data.csv", "--proba"),
    ("report", "model.json", "data.csv"),
    ("export", "model.json", "--force"),
]
each_writer = pytest.mark.parametrize("words", WRITERS, ids=lambda words: words[0])


@pytest.fixture
def folder(slimelm):
    train(slimelm, classes())
    (slimelm.folder / "out.h").write_text("old")
    return slimelm.folder


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def start(slimelm, *words, **options):
    return subprocess.Popen([slimelm.path, *map(str, words)], cwd=slimelm.folder, **options)


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None, "it ended too soon"
        time.sleep(0.001)


@each_writer
def test_a_full_disk(slimelm, folder, words):
    before = contents(folder)

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    done = slimelm(*words, "-o", "out.h", status=1, preexec_fn=limit)
    assert "cannot write out.h" in done.stderr and done.stdout == ""
    assert contents(folder) == before


@pytest.mark.parametrize("words", [WRITERS[2], ("methods",), ("--help",), (*TRAIN, "-o", "-")])
def test_standard_output_that_is_full_or_closed(slimelm, folder, words):
    with open("/dev/full", "w") as full:
        process = start(slimelm, *words, stdout=full, stderr=subprocess.PIPE, text=True)
    assert "No space left" in process.communicate()[1] and process.returncode == 1
    reader, writer = os.pipe()
    os.close(reader)
    assert start(slimelm, *words, stdout=writer).wait() == -signal.SIGPIPE
    os.close(writer)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_while_writing(slimelm, folder, number):
    header, *lines = (folder / "data.csv").read_text().splitlines(keepends=True)
    (folder / "data.csv").write_text(header + "".join(lines) * 1000)
    before = contents(folder)

    def default_signals():  # a shell's background jobs, and nohup's, ignore these
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.signal(signal.SIGHUP, signal.SIG_DFL)

    def is_writing():
        with contextlib.suppress(FileNotFoundError):
            return any(path.stat().st_size for path in folder.glob(".slimelm-*"))

    process = start(slimelm, *WRITERS[2], "-o", "out.h", preexec_fn=default_signals)
    wait_for(is_writing, process)
    process.send_signal(number)
    assert process.wait() == -number
    assert (folder / "out.h").read_text() == "old"
    assert number == signal.SIGKILL or contents(folder) == before


@each_writer
def test_an_input_is_never_the_output(slimelm, folder, words):
    (folder / "link.h").symlink_to(words[1])
    os.link(folder / words[1], folder / "twin.h")
    before = contents(folder)
    for name in [word for word in words if word in before] + ["link.h", "twin.h"]:
        assert "is an input" in slimelm(*words, "-o", f"./{name}", status=2).stderr
    with open(folder / words[1]) as given:
        slimelm(words[0], "-", *words[2:], "-o", words[1], stdin=given, status=2)
    assert contents(folder) == before


def test_the_data_to_check_is_an_input_too(slimelm, folder):
    slimelm("export", "model.json", "--check", "data.csv", "-o", "data.csv", status=2)


@pytest.mark.parametrize("path", ["nowhere/m.json", ".", "data.csv/m", "", "x" * 300])
def test_an_unwritable_output_is_found_before_the_data_is_read(slimelm, folder, path):
    assert "cannot write" in slimelm("train", "absent.csv", "-o", path, status=1).stderr


def test_bad_input_leaves_the_output_alone(slimelm, folder):
    (folder / "cut.json").write_text((folder / "model.json").read_text()[:300])
    (folder / "ragged.csv").write_text((folder / "data.csv").read_text() + "1,2\n1,2,3,a\n")
    (folder / "word.csv").write_text((folder / "data.csv").read_text() + "1,hot,3,a\n")
    save(slimelm, classes(labels=["a"]), "one.csv")
    before = contents(folder)
    for words, message in [
        ("train absent.csv", "absent.csv"),
        ("train ragged.csv", "line 242"),
        ("train one.csv", "'y'"),
        ("predict cut.json data.csv", "cut.json"),
        ("predict model.json word.csv", "line 242"),
    ]:
        done = slimelm(*words.split(), "-o", "out.h", status=1)
        assert message in done.stderr and done.stderr.count("slimelm:") == 1
    assert contents(folder) == before


def test_links_and_modes_are_kept(slimelm, folder):
    (folder / "out.h").chmod(0o640)
    (folder / "link").symlink_to("out.h")
    (folder / "ahead").symlink_to("later")
    for name in ("link", "ahead"):
        slimelm(*TRAIN, "-o", name, umask=0o022)
        assert (folder / name).is_symlink()
        assert (folder / name).read_text() == (folder / "model.json").read_text()
    assert [(folder / name).stat().st_mode & 0o777 for name in ("out.h", "later")] == [0o640, 0o644]


def test_dev_stdout_is_written_and_not_replaced(slimelm, folder):
    with open(folder / "out.h", "a") as log:
        assert start(slimelm, *WRITERS[2], "-o", "/dev/stdout", stdout=log).wait() == 0
    assert (folder / "out.h").read_text().startswith("oldprediction,")


@pytest.mark.parametrize(("option", "pinned", "most"), [(1, False, 1), (2, False, 2), (0, True, 1)])
def test_threads_stay_within_the_limit(slimelm, option, pinned, most):
    cpus = os.sched_getaffinity(0)
    allowed = {min(cpus)} if pinned else cpus
    words = ["cv", save(slimelm, numbers(3000)), "--method", "relm", "--nodes", 300]
    process = start(
        slimelm,
        *words,
        *(["--threads", option] if option else []),
        stdout=subprocess.DEVNULL,
        env={k: v for k, v in os.environ.items() if not k.endswith("_NUM_THREADS")},
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
    )
    counts, masks = set(), []
    while process.poll() is None:
        counts.add(len(list(Path(f"/proc/{process.pid}/task").iterdir())))
        masks.append(os.sched_getaffinity(process.pid))
        time.sleep(0.001)
    assert process.returncode == 0 and max(counts) == most
    assert masks[-1] == allowed


def test_long_work_shows_progress_on_a_terminal_only(slimelm):
    words = ["cv", save(slimelm, numbers(1000)), "--method", "relm", "--folds", 1000]
    words += ["--seed", ",".join(map(str, range(50))), "--threads", 1]
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm"}
    hidden = start(slimelm, *words, stderr=subprocess.PIPE, env=environment)
    shown = start(slimelm, *words, stderr=theirs, env=environment)
    os.close(theirs)
    try:
        text = b""
        while text.count(b"% cross-validating") < 2:
            text += os.read(ours, 100)
    finally:
        for process in (shown, hidden):
            process.kill()
        shown.wait()
        os.close(ours)
    assert hidden.communicate()[1] == b""
