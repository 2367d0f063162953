"""The SBELM paper's protocol: running its grids, and reading the results back."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bench.protocol import Array
from bench.reproduce import library, svm
from bench.reproduce.cache import Cache, Record
from bench.reproduce.data import FOLDS, OUTER, Data

ELMS = ("sbelm", "elm", "belm", "trop-elm")
METHODS = (*ELMS, "rvm", "svm")

# (L, seed) for an ELM; the power of two of the width for the RVM; and of width and C for the SVM.
Setting = tuple[int, ...]


@dataclass(frozen=True)
class Grids:
    nodes: range = range(10, 211, 20)
    seeds: int = 10
    powers: range = range(-5, 16)

    def widths(self, data: Data) -> range:
        return self.powers[::2] if data.large else self.powers

    def costs(self, data: Data) -> range:
        return self.powers[::4] if data.large else self.powers

    def settings(self, data: Data, method: str, seeds: Sequence[int] = ()) -> list[Setting]:
        """Simplest first, as the first of equal scores wins."""
        if method == "svm":
            return [(w, c) for c in self.costs(data) for w in reversed(self.widths(data))]
        if method == "rvm":
            return [(w,) for w in reversed(self.widths(data))]
        return [(nodes, seed) for nodes in self.nodes for seed in seeds]


def options(method: str, setting: Setting) -> dict[str, object]:
    if method == "rvm":
        return {"method": method, "gamma": 2.0 ** -setting[0]}
    pool = {"nodes": setting[0], "seed": setting[1], "activation": "sigmoid", "weight-scale": 1}
    return {"method": method, **pool}


def run(cache: Cache, data: Data, grids: Grids, method: str, seed: int = 0) -> None:
    """Fits a method's grid, for one seed if it is an ELM, on the outer and inner splits."""
    for held in OUTER + data.inner:
        if method == "svm":
            svm.search(cache, data, held, grids.widths(data), grids.costs(data))
            continue
        split = data.split(held)
        for setting in grids.settings(data, method, [seed]):
            fit = functools.partial(library.classify, split, options(method, setting))
            cache.ensure((data.name, method, setting, held), fit)


@dataclass(frozen=True)
class Result:
    """A method's grid on one set. Arrays are settings x test folds."""

    settings: list[Setting]
    accuracy: Array
    inner: Array
    size: Array
    seconds: Array
    capped: Array

    @property
    def best(self) -> int:
        """The paper's choice, which has seen the test folds."""
        return int(self.accuracy.mean(1).round(9).argmax())

    @property
    def at_best(self) -> Array:
        return np.asarray(self.accuracy[self.best])

    @property
    def nested(self) -> Array:
        return np.asarray(self.accuracy[self.inner.round(9).argmax(0), np.arange(FOLDS)])

    def by_nodes(self) -> tuple[Array, Array, Array]:
        """Each L, with the accuracy and size of its best seed."""
        nodes = np.unique([setting[0] for setting in self.settings])
        accuracy, size = (a.mean(1).reshape(len(nodes), -1) for a in (self.accuracy, self.size))
        return nodes, accuracy.max(1), size[np.arange(len(nodes)), accuracy.argmax(1)]


def read(cache: Cache, data: Data, method: str, settings: list[Setting]) -> Result | None:
    """None unless every fit is in the cache."""
    splits = OUTER + data.inner
    found = {(s, h): cache.get((data.name, method, s, h)) for s in settings for h in splits}
    fits = {key: record for key, record in found.items() if record}
    if not fits or len(fits) < len(found):
        return None

    def outer(field: str) -> Array:
        values = [[fits[s, held].get(field, np.nan) for held in OUTER] for s in settings]
        return np.array(values, float).reshape(-1, FOLDS)

    def inner(s: Setting, test: int) -> float:
        return float(np.mean([fits[s, p]["accuracy"][p[0] == test] for p in data.inner_of(test)]))

    scores = np.array([[inner(s, test) for test in range(FOLDS)] for s in settings])
    return Result(
        settings, outer("accuracy"), scores, outer("size"), outer("seconds"), outer("capped")
    )


def time_best(cache: Cache, data: Data, grids: Grids, method: str) -> None:
    """Times the real thing where the grid took a short cut: the SVM with its own kernel, and the
    RVM with the paper's solver, on one fold since that is slow."""
    result = read(cache, data, method, grids.settings(data, method))
    if result is None:
        return
    setting = result.settings[result.best]

    def measure() -> Record:
        if method == "svm":
            return svm.seconds(data, *setting)
        return library.classify(data.split((0,)), options(method, setting) | {"solver": "mackay"})

    cache.ensure((data.name, method, setting, "timed"), measure)


@dataclass(frozen=True)
class Summary:
    """All that is finished on one set. The ELMs are compared on the same seeds."""

    data: Data
    seeds: int
    results: dict[str, Result]
    seconds: dict[str, float]  # at the best setting; "classic" is the RVM with the paper's solver

    @property
    def pairs(self) -> int:
        classes = len(np.unique(self.data.y))
        return classes * (classes - 1) // 2


def summarise(cache: Cache, data: Data, grids: Grids) -> Summary:
    seeds = 0
    while seeds < grids.seeds and all(
        read(cache, data, m, grids.settings(data, m, [seeds + 1])) for m in ELMS
    ):
        seeds += 1
    results, seconds = {}, {}
    for method in METHODS:
        result = read(cache, data, method, grids.settings(data, method, range(1, seeds + 1)))
        if result is None:
            continue
        results[method] = result
        if method != "svm":
            seconds[method] = float(result.seconds[result.best].mean())
        if timed := cache.get((data.name, method, result.settings[result.best], "timed")):
            seconds["classic" if method == "rvm" else method] = timed["seconds"]
    return Summary(data, seeds, results, seconds)
