import pytest

from tests.conftest import Command
from tests.events.streams import CUT, stream


@pytest.fixture(scope="session")
def events(tmp_path_factory):
    """A folder with train.csv, test.csv, noisy.csv, and a model of their events, m.json."""
    folder = tmp_path_factory.mktemp("events")
    stream(0).to_csv(folder / "train.csv", index=False)
    stream(1).to_csv(folder / "test.csv", index=False)
    stream(2, noise=1.2).to_csv(folder / "noisy.csv", index=False)
    Command(folder)("train", "train.csv", *CUT, "-o", "m.json")
    return folder
