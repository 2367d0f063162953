"""Timing a fit in a fresh process, so that its peak memory is its own."""

from __future__ import annotations

import multiprocessing
import re
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from bench.protocol import Array

# Loads what it needs, and returns the work to time. That in turn returns how to score its result.
Job = Callable[..., Callable[[], Callable[[], float]]]


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    score: float


def synthetic(rows: int, seed: int = 0) -> tuple[Array, Array]:
    """Twenty inputs in [-1, 1], and a smooth target with noise."""
    random = np.random.default_rng(seed)
    x = random.uniform(-1, 1, (rows, 20))
    y = np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] + x[:, 3:8].sum(1) / 2
    return x, y + random.normal(0, 0.1, rows)


def memory(field: str, process: int | str = "self") -> float:
    """A field of /proc/PID/status, in megabytes; 0 once the process has ended."""
    found = re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{process}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else 0.0


def _run(job: Job, arguments: tuple[Any, ...], repeats: int) -> Timing:
    work = job(*arguments)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, times = memory("VmRSS"), []
    with threadpool_limits(1):
        for _ in range(repeats):
            start = time.perf_counter()
            score = work()
            times.append(time.perf_counter() - start)
        return Timing(statistics.median(times), memory("VmHWM") - before, score())


def measure(job: Job, *arguments: object, repeats: int = 3) -> Timing:
    """The median wall time, the memory added at the peak, and the score."""
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply(_run, (job, arguments, repeats))


def in_turn(jobs: list[tuple[Any, ...]], rounds: int = 5) -> list[Timing]:
    """Each job's median run. The jobs take turns, so that a slow spell hits them all."""
    runs = [[measure(*job, repeats=1) for job in jobs] for _ in range(rounds)]
    return [sorted(own, key=lambda t: t.seconds)[rounds // 2] for own in zip(*runs, strict=True)]
