"""The worked examples, on an emulated Cortex-M0."""

import io
import os
import re
import shutil
import subprocess

import pandas as pd
import pytest


def make(slimelm, root, folder):
    examples = shutil.copytree(root / "examples", slimelm.folder / "examples")
    environment = os.environ | {"PATH": f"{slimelm.path.parent}{os.pathsep}{os.environ['PATH']}"}
    command = ["make", "-s", "-C", examples / folder]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_board_scores_as_the_host_does(slimelm, root):
    verdicts, scores = zip(
        *map(str.split, make(slimelm, root, "anomaly").splitlines()), strict=True
    )
    text = slimelm("predict", "examples/anomaly/normal.json", "examples/pump.csv").stdout
    host = pd.read_csv(io.StringIO(text))[: len(scores)]
    assert set(verdicts) == {"normal", "anomaly"} and list(verdicts) == list(host["prediction"])
    assert list(map(float, scores)) == pytest.approx(list(host["score"]), abs=0.04)


def test_the_board_learns_its_own_pump_and_refuses_damaged_state(slimelm, root):
    printed = make(slimelm, root, "learning")
    factory, learnt, damaged = map(float, re.findall(r"([\d.]+)% right", printed))
    assert learnt > factory + 15 and damaged == factory and "refused" not in printed
