"""The sets of sensor signals, written out as the files that the command reads."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from bench import protocol


class SignalSet(NamedTuple):
    name: str
    window: int
    hop: int
    rate: float
    channels: int
    classes: int

    def read(self) -> pd.DataFrame:
        return pd.read_csv(folder() / f"{self.name}.csv.gz")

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


def folder() -> Path:
    return protocol.SHARED / "data" / "signals"


def sets(names: list[str] | None = None) -> list[SignalSet]:
    rows = pd.read_csv(folder() / "index.csv").fillna(0).itertuples(index=False)
    return [SignalSet(*row) for row in rows if not names or row[0] in names]


def write(rows: pd.DataFrame, path: Path) -> Path:
    rows.drop(columns=["group", "split"]).to_csv(path, index=False)
    return path
