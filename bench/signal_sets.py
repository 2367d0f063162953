"""The sets of sensor signals, written out as the files that the command reads."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from bench import data


class SignalSet(NamedTuple):
    name: str
    window: int
    hop: int
    rate: float
    channels: int
    classes: int

    def read(self) -> pd.DataFrame:
        return pd.read_csv(data.path(self.name, "signals"))

    def options(self) -> list[str]:
        """For `train`, on a file from `write`."""
        rate = ["--rate", f"{self.rate:g}"] if self.rate > 0 else []
        cutting = ["--window", str(self.window), "--hop", str(self.hop)]
        return [*cutting, *rate, "--recording", "recording", "--task", "classification"]

    def windows(self, rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Windows x channels x samples, and their labels."""
        values = rows.iloc[:, 3:-1].to_numpy(float)
        edges = np.flatnonzero(rows.recording.ne(rows.recording.shift()))
        starts = [
            start
            for first, end in zip(edges, [*edges[1:], len(rows)], strict=True)
            for start in range(first, end - self.window + 1, self.hop)
        ]
        cut = np.stack([values[start : start + self.window].T for start in starts])
        return cut, rows.target.to_numpy(str)[starts]


# A rate of 0 is unknown. Where the hop is the window, each recording is one case.
SETS = (
    SignalSet("hapt", 128, 64, 50, 3, 6),
    SignalSet("basic_motions", 100, 100, 10, 6, 4),
    SignalSet("epilepsy", 206, 206, 16, 3, 4),
    SignalSet("uwave", 315, 315, 0, 3, 8),
    SignalSet("natops", 51, 51, 0, 24, 6),
    SignalSet("ering", 65, 65, 0, 4, 6),
    SignalSet("cwru", 1024, 512, 12000, 1, 9),
    SignalSet("cwru_unseen", 1024, 512, 12000, 1, 3),
    SignalSet("gearbox", 256, 128, 0, 4, 2),
    SignalSet("myo", 52, 26, 200, 8, 7),
    SignalSet("ecg5000", 140, 140, 0, 1, 5),
    SignalSet("ecg200", 96, 96, 0, 1, 2),
    SignalSet("wafer", 152, 152, 0, 1, 2),
    SignalSet("mote_strain", 84, 84, 0, 1, 2),
    SignalSet("sony_aibo", 70, 70, 0, 1, 2),
    SignalSet("italy_power", 24, 24, 0, 1, 2),
)


def sets(names: list[str] | None = None) -> list[SignalSet]:
    here = data.present(names or [each.name for each in SETS], "signals")
    return [each for each in SETS if each.name in here]


def recorded() -> pd.DataFrame:
    """The peers' accuracies, with a row for each set."""
    return data.recorded("signals").pivot(index="set", columns="peer", values="accuracy")


def write(rows: pd.DataFrame, path: Path) -> Path:
    rows.drop(columns=["group", "split"]).to_csv(path, index=False)
    return path
