"""Fixtures for the pytest suites, which run the built command."""

import functools
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("SLIMELM_BUILD", ROOT / "build")).resolve()
# Added to every seed of training, to find tests that pass by luck: see `./dev vary`.
SEED_SHIFT = int(os.environ.get("SLIMELM_SEED_SHIFT", "0"))


def _shifted(seed):
    """None is the default seed, 1. What is not a seed is left to be refused."""
    text = "1" if seed is None else str(seed)
    valid = text.isdecimal() and int(text) < 2**32
    return (int(text) + SEED_SHIFT) % 2**32 if valid else seed


def _with_shifted_seed(words):
    if not SEED_SHIFT or not words or words[0] not in ("train", "cv", "compare"):
        return words
    if "--seed" not in words[:-1]:
        return [words[0], "--seed", str(_shifted(None)), *words[1:]]
    place = words.index("--seed") + 1
    return [*words[:place], str(_shifted(words[place])), *words[place + 1 :]]


@pytest.fixture(scope="session", autouse=bool(SEED_SHIFT))
def _shift_the_seeds_of_estimators():
    from slimelm._parameters import Parameters

    unshifted = Parameters._training_settings

    def shifted(self, inputs):
        settings = unshifted(self, inputs)
        return settings | {"seed": _shifted(settings["seed"])}

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Parameters, "_training_settings", shifted)
        yield


class Command:
    """The built `slimelm`, run in a test's own folder."""

    path = BUILD / "cli" / "slimelm"

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *arguments, status=0, **options):
        """Runs it, checks the exit status unless that is None, and returns the finished process."""
        options.setdefault("text", True)
        done = subprocess.run(
            [self.path, *_with_shifted_seed([*map(str, arguments)])],
            cwd=self.folder,
            capture_output=True,
            timeout=300,
            **options,
        )
        assert status in (None, done.returncode), done.stderr
        return done

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json").stdout)


@pytest.fixture
def slimelm(tmp_path):
    return Command(tmp_path)


@pytest.fixture(scope="session")
def command():
    """Makes a `slimelm` for a folder, as a fixture that outlives one test needs."""
    return Command


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def build():
    return BUILD


@pytest.fixture(scope="session")
def shared():
    """The folder of public data beside the checkout."""
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the public data in ../shared")
    return folder


def pytest_generate_tests(metafunc):
    """A test that takes `method`, `classifier` or `regressor` runs on every such method."""
    for name, task in (
        ("method", ""),
        ("classifier", "classification"),
        ("regressor", "regression"),
    ):
        if name in metafunc.fixturenames and not _is_parametrised(metafunc, name):
            rows = [m["name"] for m in _methods() if not task or task in m["tasks"]]
            metafunc.parametrize(name, rows)


def _is_parametrised(metafunc, name):
    marks = metafunc.definition.iter_markers("parametrize")
    return any(name in re.findall(r"\w+", str(mark.args[0])) for mark in marks)


@functools.cache
def _methods():
    return Command(ROOT).json("methods")


@pytest.fixture(scope="session")
def method_table():
    return {row["name"]: row for row in _methods()}
