"""Fixtures for the pytest suites, which run the built command."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("SLIMELM_BUILD", ROOT / "build")).resolve()


class Command:
    """The built `slimelm`, run in a test's own folder."""

    path = BUILD / "cli" / "slimelm"

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *arguments, status=0, **options):
        """Runs it, checks the exit status, and returns the finished process."""
        options.setdefault("text", True)
        done = subprocess.run(
            [self.path, *map(str, arguments)],
            cwd=self.folder,
            capture_output=True,
            timeout=300,
            **options,
        )
        assert done.returncode == status, done.stderr
        return done

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json").stdout)


@pytest.fixture
def slimelm(tmp_path):
    return Command(tmp_path)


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
