"""A long recording is read in blocks, which must not show."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from tests.conftest import Command
from tests.window.signals import rows_of

ROWS = 70_000  # more than two blocks
# A child's peak memory starts at its parent's, so a small process must start the command.
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def long_log(rate, rows=ROWS):
    random = np.random.default_rng(0)
    times = np.arange(rows) / rate
    fast = times // 7 % 2 == 1
    x = np.sin(2 * np.pi * np.where(fast, 9, 8) * times) + random.normal(0, 0.8, rows)
    label = np.where(fast, "fast", "slow")
    return pd.DataFrame({"time": times.round(5), "take": "a", "x": x.round(3), "label": label})


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("long")
    long_log(100, 6000).to_csv(folder / "a.csv", index=False)
    options = ("--window", 64, "--hop", 48, "--recording", "take", "--keep", 4, "--guard")
    Command(folder)("train", "a.csv", *options, "--threads", 1, "-o", "m.json")
    return folder / "m.json"


def rough(frame):
    """With gaps, missing values and new recordings, so that some meet a block's end."""
    frame = frame.assign(
        time=frame.time + frame.index // 2731, x=frame.x.mask(frame.index % 97 == 5)
    )
    frame["take"] = frame.index // 24_000
    return frame.drop(range(32_000, 33_500, 75))


@pytest.mark.parametrize(
    ("rate", "change"),
    [
        (100, lambda frame: frame),
        (100, rough),
        (100, lambda frame: frame[::-1]),
        (100, lambda frame: frame.assign(time=frame.time // 1)),
        (160, lambda frame: frame),
        (62.5, rough),
    ],
)
def test_blocks_give_the_answers_of_the_whole(slimelm, model, tmp_path, rate, change):
    change(long_log(rate)).to_csv(tmp_path / "a.csv", index=False)
    words = ("predict", model, "a.csv", "--proba", "--threads", 1)
    blocks, whole = slimelm(*words), slimelm(*words, "--json")
    rows, columns = rows_of(blocks), json.loads(whole.stdout)["columns"]
    assert [(row["recording"], int(row["start"])) for row in rows] == [
        *zip(columns["recording"], columns["start"], strict=True)
    ]
    p = [float(row["p_fast"]) for row in rows]
    assert p == pytest.approx(columns["p_fast"], abs=0 if rate == 100 else 0.02)
    assert blocks.stderr == whole.stderr


def test_eval_scores_what_predict_answers(slimelm, model, tmp_path):
    frame = long_log(100)
    frame.loc[:40_000, "label"] = None
    frame.to_csv(tmp_path / "a.csv", index=False)
    answers = slimelm.json("predict", model, "a.csv", "--id", "label")["columns"]
    answers = pd.DataFrame(answers).query("label != ''")
    done = slimelm("eval", model, "a.csv", "--json")
    scores = json.loads(done.stdout)
    assert scores["rows"] == len(answers)
    assert scores["accuracy"] == pytest.approx((answers.label == answers.prediction).mean())
    assert scores["unfamiliar"] == pytest.approx(answers.unfamiliar.mean())
    assert "skipped 833 rows" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs the peak memory of a process")
@pytest.mark.parametrize("command", ["predict", "eval"])
def test_memory_does_not_grow(slimelm, model, tmp_path, command):
    def peak(copies):
        header, lines = long_log(100).drop(columns="time").to_csv(index=False).split("\n", 1)
        (tmp_path / "a.csv").write_text(header + "\n" + lines * copies)
        words = [slimelm.path, command, model, tmp_path / "a.csv", "--threads", "1"]
        done = subprocess.run(
            [sys.executable, "-S", "-c", PEAK, *words], capture_output=True, check=True
        )
        return int(done.stdout)

    assert peak(12) < 1.25 * peak(2)


def test_a_window_on_each_line_is_read_as_that_from_a_pipe(slimelm, model, tmp_path):
    lines = pd.DataFrame(long_log(100, 64 * 30).x.to_numpy().reshape(30, 64))
    lines.rename(columns=lambda k: f"x_{k}").to_csv(tmp_path / "a.csv", index=False)
    piped = slimelm("predict", model, "-", "--proba", input=(tmp_path / "a.csv").read_text())
    whole = slimelm.json("predict", model, "a.csv", "--proba")["columns"]["p_fast"]
    assert [float(row["p_fast"]) for row in rows_of(piped)] == whole
    assert len(whole) == 30
