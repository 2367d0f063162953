"""Training on signals: its time beside aeon's MiniRocket, and how time and memory grow.

    python -m bench.signal_speed [SET ...]

Both run on one thread, and are timed in CPU seconds. Our time includes reading the file;
MiniRocket's is its `fit` on windows in memory, after Numba has compiled it. aeon needs other
versions of NumPy and pandas than ours, so run this in an environment of its own, with aeon==1.6.0.
"""

import os
import subprocess
import sys
import time

import numpy as np
import pandas as pd
from aeon.classification.convolution_based import MiniRocketClassifier
from threadpoolctl import threadpool_limits

from bench import protocol, signal_sets, signals


def minirocket_seconds(x: np.ndarray, y: np.ndarray) -> float:
    x = (x - x.mean(axis=(0, 2), keepdims=True)) / x.std(axis=(0, 2), keepdims=True)
    with threadpool_limits(1):
        started = time.process_time()
        MiniRocketClassifier(n_jobs=1, random_state=0).fit(x, y)
        return time.process_time() - started


def compare(names: list[str]) -> bool:
    random = np.random.default_rng(0)
    for channels in (1, 3):
        minirocket_seconds(random.normal(size=(10, channels, 20)), np.arange(10) % 2)
    results = {}
    for data in signal_sets.sets(names):
        signals.write_parts(data)
        rows = data.read()
        own = signals.train(data, signals.FOLDER / "timed.json")["seconds"]
        results[data.name] = own, minirocket_seconds(*data.windows(rows[rows.split == "train"]))
    own, peer = (protocol.geometric_mean(side) for side in zip(*results.values(), strict=True))
    lines = [
        [name, f"{a:.2f}", f"{b:.2f}"] for name, (a, b) in (results | {"mean": (own, peer)}).items()
    ]
    print(protocol.markdown(["set", "slimelm", "MiniRocket"], lines))
    return protocol.verdict("time over MiniRocket's", own / peer, most=1)


def long_recording(minutes: int) -> tuple[float, float]:
    """Seconds and megabytes for six channels at 100 Hz, whose class changes every half minute."""
    random = np.random.default_rng(0)
    t = np.arange(minutes * 6000)
    label = t // 3000 % 5
    tones = np.sin(t[:, None] * (0.2 + 0.03 * label[:, None]) * np.arange(1, 7))
    frame = pd.DataFrame(0.5 * tones + random.normal(size=tones.shape), columns=list("abcdef"))
    path = signals.FOLDER / "long.csv"
    frame.assign(target=label).to_csv(path, index=False, float_format="%.3f")
    options = ("--window", "200", "--threads", "1", "-o", signals.FOLDER / "timed.json")
    # A child of this large process would start with its peak, so a small one stands between.
    report = "print(*resource.getrusage(resource.RUSAGE_CHILDREN)[:3])"
    code = f"import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); {report}"
    command = [sys.executable, "-c", code, protocol.COMMAND, "train", path, *options]
    user, system, peak = map(float, subprocess.check_output(list(map(str, command))).split()[-3:])
    os.remove(path)
    return user + system, peak / 1024


def main() -> int:
    met = compare(sys.argv[1:])
    runs = {minutes: long_recording(minutes) for minutes in (30, 60, 120)}
    lines = [
        [minutes, f"{seconds:.1f}", f"{peak:.0f}"] for minutes, (seconds, peak) in runs.items()
    ]
    print(protocol.markdown(["minutes", "seconds", "MB"], lines))
    met &= protocol.verdict("megabytes for an hour", runs[60][1], most=500)
    met &= protocol.verdict("time for twice the samples", runs[120][0] / runs[60][0], most=2)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
