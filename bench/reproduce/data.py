"""The sets as the papers prepare them, and the splits of five fixed folds."""

from __future__ import annotations

import functools
import itertools
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn import datasets

from bench import protocol
from bench.data import path
from bench.protocol import Array

FOLDS = 5
LARGE_ROWS = 1000

# The folds that a fit does not see. One is an outer test. With two, each is the inner
# validation fold when the other is the test, so that one fit serves both.
Held = tuple[int, ...]
OUTER: list[Held] = [(k,) for k in range(FOLDS)]
ALL_PAIRS: list[Held] = list(itertools.combinations(range(FOLDS), 2))
FEW_PAIRS: list[Held] = [(0, 1), (2, 3), (3, 4)]


@dataclass(frozen=True)
class Split:
    x: Array
    y: Array
    tests: list[tuple[Array, Array]]  # X and y of each held fold


@dataclass(frozen=True)
class Data:
    name: str
    x: Array
    y: Array
    regression: bool

    @functools.cached_property
    def fold(self) -> Array:
        return np.random.RandomState(0).permutation(len(self.y)) % FOLDS

    @property
    def large(self) -> bool:
        return len(self.y) >= LARGE_ROWS

    @property
    def inner(self) -> list[Held]:
        return FEW_PAIRS if self.large else ALL_PAIRS

    def inner_of(self, test: int) -> list[Held]:
        """The fits that choose a setting for a test fold: four, or one on a large set."""
        pairs = [pair for pair in self.inner if test in pair]
        return pairs[:1] if self.large else pairs

    def split(self, held: Held) -> Split:
        """Inputs go to [-1, 1] and regression targets to [0, 1], by the training rows' range."""
        seen = ~np.isin(self.fold, held)
        low, span = self.x[seen].min(0), np.ptp(self.x[seen], axis=0)
        x = 2 * (self.x - low)[:, span > 0] / span[span > 0] - 1
        y = self.y
        if self.regression:
            y = (y - y[seen].min()) / np.ptp(y[seen])
        x = np.ascontiguousarray(x)
        return Split(x[seen], y[seen], [(x[self.fold == k], y[self.fold == k]) for k in held])


def load(name: str) -> Data:
    """Text columns are one-hot coded, and classes are numbered from 0."""
    frame = pd.read_csv(path(name)).drop(columns="target2", errors="ignore")
    x = pd.get_dummies(frame.iloc[:, :-1], dtype=float).to_numpy(float)
    y = frame.iloc[:, -1].to_numpy()
    if name not in protocol.REGRESSION:
        y = np.unique(y, return_inverse=True)[1]
    return Data(name, x, y.astype(float), name in protocol.REGRESSION)


def bundled(name: str) -> Data:
    """One of scikit-learn's own small sets, which need no download."""
    x, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    return Data(name, x, y.astype(float), name == "diabetes")
