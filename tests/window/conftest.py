import pytest


from tests.conftest import Command
from tests.window.signals import recordings


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A folder with train.csv, test.csv and a classifier of their tones, m.json."""
    folder = tmp_path_factory.mktemp("windows")
    recordings(0).to_csv(folder / "train.csv", index=False)
    recordings(1).to_csv(folder / "test.csv", index=False)
    options = ("--window", 32, "--recording", "take", "--rate", 100)
    Command(folder)("train", "train.csv", *options, "-o", "m.json")
    return folder
