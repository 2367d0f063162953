"""The parsimonious RELM paper's protocol: test error against the nodes kept."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np

from bench.protocol import Array
from bench.reproduce import library
from bench.reproduce.cache import Cache
from bench.reproduce.data import FOLDS, Data, Held

METHODS = ("cp-elm", "dp-elm", "cp-relm-1", "dp-relm-1", "cp-relm-2", "dp-relm-2")
ACTIVATIONS = ("sigmoid", "gaussian")
WIDE = "cp-relm-2, wide pool"
MARGIN = 1.02  # a model matches the full one if its test RMSE is at most this multiple


@dataclass(frozen=True)
class Plan:
    nodes: int = 150
    wide: int = 1000  # for the sets with fewer training rows than this
    sizes: tuple[int, ...] = (*range(2, 20, 2), *range(20, 50, 5), *range(50, 151, 10))
    powers: range = range(-20, 6)


@dataclass(frozen=True)
class Curves:
    """Means over the folds, for one set and kind of node."""

    name: str
    activation: str
    full: float  # the RMSE of the RELM on the whole pool
    kept: dict[str, Array]  # fewer than asked where nodes are dependent
    rmse: dict[str, Array]

    def needed(self, method: str) -> float:
        """The fewest nodes that match the full model, or infinity."""
        return float(self.kept[method][self.rmse[method] <= MARGIN * self.full].min(initial=np.inf))


class Missing(Exception):
    """A fit is not in the cache, and was not to be computed."""


def curves(cache: Cache, data: Data, activation: str, plan: Plan, compute: bool) -> Curves:
    """Each test fold has a pool of its own, and a lambda chosen with the next fold held out too."""
    split = functools.cache(data.split)
    tests = range(1 if len(data.y) > 5000 else FOLDS)

    def fit(held: Held, method: str, nodes: int, **more: object) -> Array:
        settings = {"method": method, "nodes": nodes, "activation": activation, **more}
        settings |= {"seed": held[0] + 1, "weight-scale": 1, "no-intercept": "yes"}
        key = (data.name, settings, held)
        if not compute and cache.get(key) is None:
            raise Missing
        record = cache.ensure(key, lambda: library.regress(split(held), settings))
        return np.array([record["size"], record["rmse"][-1]])

    @functools.cache
    def ridge(test: int, nodes: int) -> dict[str, object]:
        powers = plan.powers if nodes == plan.nodes else plan.powers[::2]
        choices: list[dict[str, object]] = [{"lambda": 2.0**p} for p in reversed(powers)]
        return min(choices, key=lambda c: fit((test, (test + 1) % FOLDS), "relm", nodes, **c)[1])

    def mean(method: str, nodes: int, **more: object) -> Array:
        extra = [ridge(test, nodes) if "relm" in method else {} for test in tests]
        fits = [fit((test,), method, nodes, **extra[test], **more) for test in tests]
        return np.asarray(np.mean(fits, axis=0))

    runs = {method: (method, plan.nodes) for method in METHODS}
    if len(data.y) * (FOLDS - 1) / FOLDS < plan.wide:
        runs[WIDE] = ("cp-relm-2", plan.wide)
    paths = {name: np.array([mean(*run, keep=k) for k in plan.sizes]) for name, run in runs.items()}
    kept, rmse = ({name: path[:, i] for name, path in paths.items()} for i in (0, 1))
    return Curves(data.name, activation, float(mean("relm", plan.nodes)[1]), kept, rmse)
