"""Seeded tables of a machine with two speeds, and of classes seen through a sensor that drifts."""

import numpy as np
import pandas as pd

ANOMALY = ("--task", "anomaly", "--threads", 1)
AUTO = ("--effort", "low", "--threads", 1)


def machine(rows=1500, seed=0, offset=0.0):
    """Current follows speed closely. `flag` never moves."""
    random = np.random.default_rng(seed)
    speed = random.choice([1000.0, 3000.0], rows) + random.normal(0, 100, rows)
    return pd.DataFrame(
        {
            "speed": speed,
            "current": speed / 500 + random.normal(offset, 0.05, rows),
            "heat": random.normal(40 + 20 * offset, 2, rows),
            "flag": 0.0,
        }
    ).round(4)


def faults(rows=100, seed=9, offset=0.0):
    """Every input stays within its usual range, but the machine runs between its two speeds."""
    frame = machine(rows, seed, offset)
    return frame.assign(speed=2000 + frame["speed"] % 100, current=4.1 + offset)


def gestures(rows=300, seed=0, drift=0.0):
    """Four classes at the corners of a square. A drift of 1.5 takes each half way to the next."""
    random = np.random.default_rng(seed)
    y = np.arange(rows) % 4
    x = random.normal(0, 0.4, (rows, 2)) + 3.0 * np.c_[y % 2, y // 2] + drift
    return pd.DataFrame(x.round(4), columns=["x1", "x2"]).assign(y=np.array(list("abcd"))[y])


def hum(windows=40, seed=0, gain=1.0, pitches=(0.05, 0.2)):
    """A recording for each pitch, in cycles a sample, of as many windows of 32 samples."""
    random, t = np.random.default_rng(seed), np.arange(32 * windows)
    return pd.concat(
        pd.DataFrame(
            {"v": (gain * np.sin(2 * np.pi * pitch * t) + random.normal(0, 0.3, len(t))).round(3)}
        ).assign(y=name)
        for pitch, name in zip(pitches, "abcd", strict=False)
    )


def levels(rows=300, seed=0, gain=1.0):
    random = np.random.default_rng(seed)
    x1, x2, noise = random.normal(size=(3, rows))
    y = 100 + gain * (10 * x1 + 5 * x2) + 8 * (gain - 1) + noise
    return pd.DataFrame({"x1": x1, "x2": x2, "y": y}).round(4)
