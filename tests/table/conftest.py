"""Fixtures for the readers' tests."""

import json

import pytest


class Inspection:
    """What `slimelm inspect` made of a file."""

    def __init__(self, done):
        self.notes = done.stderr
        self.table = json.loads(done.stdout)
        self.rows = self.table["rows"]
        self.columns = {column["name"]: column for column in self.table["columns"]}
        self.names = list(self.columns)

    def range(self, name):
        column = self.columns[name]
        assert not column["unreadable"], column["problem"]
        return column["min"], column["max"]


@pytest.fixture
def put(tmp_path):
    def write(content, name="data"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write


@pytest.fixture
def look(slimelm, put):
    return lambda content, *options: Inspection(
        slimelm("inspect", put(content), "--json", *options)
    )


@pytest.fixture
def fit(slimelm, put):
    """Trains a small model, `model`, and returns its summary with the notes under "notes"."""

    def train(content, *options):
        quick = () if "--nodes" in options else ("--nodes", 5)
        command = ("train", put(content), "-o", "model", "--json", "--method", "relm", *quick)
        done = slimelm(*command, *options)
        return json.loads(done.stdout) | {"notes": done.stderr}

    return train


@pytest.fixture
def refusal(slimelm, put):
    """The error from training on a file."""

    def train(content, *options, status=1):
        command = ("train", put(content), "-o", "model", "--method", "relm", *options)
        return slimelm(*command, status=status).stderr.splitlines()[-1]

    return train
