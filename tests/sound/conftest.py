"""Made-up sounds, and one model of them."""

import subprocess

import numpy as np
import pytest
from sounds import KINDS, TRAINING, clip, write_wav


@pytest.fixture(scope="session")
def words(tmp_path_factory, build):
    """A folder with clips in train/ and test/, and m.json, which has a guard and can learn."""
    folder, random = tmp_path_factory.mktemp("words"), np.random.RandomState(0)
    for part, speakers in (("train", "abc"), ("test", "d")):
        for kind in KINDS:
            for k in range(8 * len(speakers)):
                path = folder / part / kind / f"{speakers[k // 8]}_{k}.wav"
                write_wav(path, clip(kind, random))
    command = (build / "cli/slimelm", "train", "train", *TRAINING, "--guard", "--updatable")
    subprocess.run([*command, "-o", "m.json"], cwd=folder, check=True, capture_output=True)
    return folder
