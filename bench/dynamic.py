"""Models with memory against three recorded peers: python -m bench.dynamic [SET...] [--seeds N]

Each test recording is run from its first sample, on the inputs alone. The score is the RMSE of
every test row over the training targets' standard deviation. The int16 export is built for the
Cortex-M0, and its instructions are counted on the emulator. A test recording shows only one start,
so the test rows are also run from many random places. With no SET, training is also timed on ever
longer logs of a simulated system.
"""

from __future__ import annotations

import argparse
import io
import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from bench import boards, data
from bench.protocol import command_seconds, geometric_mean, markdown, slimelm, verdict

FROM_REST = {"emps"}
RUN_LONG = "silverbox"  # it has feedback and a resonance, and is quick
DRIFTING = {"air_quality_co", "debutanizer", "sru_so2"}

# The figure that papers give, in the target's units times a factor, and our target for it.
PUBLISHED = {
    "cascaded_tanks": ("V", 1, 0.30),
    "silverbox": ("mV on the multisine", 1000, 0.4),
    "wiener_hammerstein": ("mV", 1000, 1.0),
    "cmapss_fd001": ("cycles on each engine's last row", 1, 12.2),
}
SKIPPED = 50  # samples at the start of each run, which papers leave out
STARTS, START_LENGTH = 200, 100  # runs from random places, and the samples in each
GROWING = [4_000, 16_000, 64_000, 256_000, 1_024_000]  # samples

FIRMWARE = """#include "m.h"
static m_stream stream;
static int started;
int subject(const VALUE *in, VALUE *out)
{
    if (!started++)
        m_reset(&stream);
    return m_push(&stream, (const int16_t *)in, out);
}
"""

LONG_RUN = r"""#include "m.h"
#include <stdio.h>
#include <stdlib.h>
static uint32_t state = 1;
static const int16_t *draw(int reach)
{
    static int16_t sample[M_CHANNELS];
    for (int c = 0; c < M_CHANNELS; c++) {
        state = state * 1664525u + 1013904223u;
        sample[c] = (int16_t)((int)(state >> 16) % (2 * reach + 1) - reach);
    }
    return sample;
}
int main(int count, char **words)
{
    m_stream old, young;
    int32_t a[1], b[1];
    m_reset(&old);
    for (long t = 0, end = atol(words[count - 1]); t < end; t++) /* calm, and wild, in turn */
        m_push(&old, draw(t >> 12 & 1 ? 32767 : 3000), a);
    m_reset(&young);
    for (int t = 0; t < 2000 + 10 * M_SETTLING; t++) {
        const int16_t *sample = draw(3000);
        m_push(&old, sample, a);
        m_push(&young, sample, b);
    }
    printf("%ld\n", labs((long)a[0] - b[0]));
}
"""
LONG_SAMPLES = 100_000_000


def gap_after_long_run(folder: Path, samples: int, flags: list[str]) -> float:
    """How far the answer of a stream that has run so long lies from that of a fresh one."""
    (folder / "long.c").write_text(LONG_RUN)
    subprocess.run(["cc", "-O2", *flags, "long.c", "-o", "long"], cwd=folder, check=True)
    (scale,) = re.findall(r"M_SCALE_OUT_\w+ ([\d.e+-]+)", (folder / "m.h").read_text())
    return int(subprocess.check_output([folder / "long", str(samples)])) / float(scale)


def published_error(name: str, test: pd.DataFrame) -> float:
    runs = test.groupby("recording")
    rows = runs.tail(1) if name == "cmapss_fd001" else test[runs.cumcount() >= SKIPPED]
    if name == "silverbox":
        rows = rows[rows["recording"].str.contains("multisine")]
    return float(PUBLISHED[name][1] * np.sqrt(np.mean(rows["error"] ** 2)))


def on_board(folder: Path, channels: int) -> tuple[float, float]:
    """Flash, and the instructions of a push, for samples that wander within the usual range."""
    source = folder / "push.c"
    source.write_text(FIRMWARE)
    words = (channels + 1) // 2
    samples = np.random.default_rng(0).integers(-2000, 2000, (40, 2 * words)).astype(np.int16)
    firmware = boards.Firmware(boards.ESTIMATED["cortex-m0"], source, "int32", (words, 1), ["-Os"])
    return firmware.added()[0], float(firmware.run(samples.view(np.int32)).each[1:].mean())


def timed_training(rows: Path, model: Path, *options: object) -> tuple[dict[str, Any], float]:
    """The summary, and the CPU seconds."""
    started = command_seconds()
    summary = slimelm("train", rows, "--dynamic", *options, "--threads", 1, "-o", model, "--json")
    return json.loads(summary), command_seconds() - started


def errors_and_coverage(model: Path, test: pd.DataFrame, rows: Path) -> tuple[pd.Series, float]:
    """Writes the test to `rows`. Gives its errors, and the percentage inside 90% intervals."""
    test.to_csv(rows, index=False)
    said = pd.read_csv(io.StringIO(slimelm("predict", model, rows, "--interval", 0.9, "--outside")))
    truth = test["target"]
    said.index = truth.index
    inside = (said["lower"] <= truth) & (truth <= said["upper"])
    return said["prediction"] - truth, 100 * float(inside[truth.notna()].mean())


def random_starts(test: pd.DataFrame) -> pd.DataFrame:
    runs = []
    for k, first in enumerate(np.random.default_rng(0).integers(0, len(test), STARTS)):
        run = test.iloc[first : first + START_LENGTH]
        runs.append(run[run["recording"] == run["recording"].iloc[0]].assign(recording=f"run{k}"))
    return pd.concat(runs, ignore_index=True)


def steepest_growth(folder: Path) -> float:
    """The most that training's time grows from one log to the next, over what its samples do."""
    random, seconds = np.random.default_rng(0), []
    for count in GROWING:
        u = random.normal(size=count)
        y = lfilter([0.2], [1, -0.8], np.tanh(lfilter([0.3], [1, -1.4, 0.7], u)))
        log = pd.DataFrame({"u": u, "y": y + random.normal(0, 0.01, count)})
        log.to_csv(folder / "log.csv", index=False, float_format="%.6g")
        seconds.append(timed_training(folder / "log.csv", folder / "m.json")[1])
    print(markdown(["samples", *map(str, GROWING)], [["seconds", *(f"{s:.1f}" for s in seconds)]]))
    each = np.array(seconds) / GROWING
    return float(np.max(each[1:] / each[:-1]))


def measure(name: str, seed: int, folder: Path) -> dict[str, float]:
    whole = pd.read_csv(data.path(name, "dynamic"))
    train, test = (
        whole[whole["split"] == part].drop(columns="split") for part in ("train", "test")
    )
    train.to_csv(folder / "train.csv", index=False)
    model, rows = folder / "m.json", folder / "test.csv"
    options = ["--recording", "recording", "--task", "regression", "--seed", seed]
    options += ["--from-rest"] * (name in FROM_REST)
    summary, seconds = timed_training(folder / "train.csv", model, *options)
    young, young_coverage = errors_and_coverage(model, random_starts(test), rows)
    test["error"], coverage = errors_and_coverage(model, test, rows)
    settled = test["error"][test.groupby("recording").cumcount() >= (summary["settling"] or 0)]
    starts = {
        "started": float(np.sqrt(np.mean(young**2)) / np.std(train["target"])),
        "started coverage": young_coverage,
    }
    export = ("-o", folder / "m.h", "--precision", "int16", "--force", "--check", rows, "--json")
    told = json.loads(slimelm("export", model, *export))
    flash, instructions = on_board(folder, len(summary["channels"]))
    if name == RUN_LONG and seed == 0:
        gap = gap_after_long_run(folder, LONG_SAMPLES, []) / summary["rmse"]
        print(f"After {LONG_SAMPLES:,} samples, {name} is {gap:.3g} RMSEs from a fresh stream")
    return {
        "score": float(np.sqrt(np.mean(test["error"] ** 2)) / np.std(train["target"])),
        "stated": summary["rmse"] / float(np.std(train["target"])),
        "settled": float(np.sqrt(np.mean(settled**2)) / np.std(train["target"])),
        "published": published_error(name, test) if name in PUBLISHED else np.nan,
        "coverage": coverage,
        **({} if name in FROM_REST else starts),
        "export": told["exported_rmse"] / told["rmse"],
        "settling": summary["settling"] or 0,
        "flash": flash,
        "state": told["state_bytes"],
        "instructions": instructions,
        "seconds": seconds,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=0)
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.seeds)
    peers, means = data.recorded("dynamic").set_index("set"), {}
    with tempfile.TemporaryDirectory() as folder:
        for name in data.present(given.sets or list(data.files("dynamic")), "dynamic"):
            runs = pd.DataFrame([measure(name, seed, Path(folder)) for seed in seeds])
            means[name] = runs.mean()
            print(name, runs.round(4).to_json(orient="records"), flush=True)
        growth = None if given.sets else steepest_growth(Path(folder))
    table = pd.DataFrame(means).T
    table["ratio"] = table["score"] / peers["score"].groupby("set").min()
    table["time"] = table["seconds"] / peers[peers["peer"] == "gru"]["seconds"]
    print(
        markdown(["set", *table], [[k, *(f"{x:.4g}" for x in row)] for k, row in table.iterrows()])
    )
    met = [
        verdict("Error over the best peer's", geometric_mean(table["ratio"]), most=0.65),
        verdict("The worst such ratio", table["ratio"].max(), most=1.15),
        verdict("Flash", geometric_mean(table["flash"]), most=2048),
        verdict("State", geometric_mean(table["state"]), most=128),
        verdict("Instructions", geometric_mean(table["instructions"]), most=3000),
        verdict("The export's error over the model's", table["export"].max(), most=1.1),
        verdict("Time over the GRU's recorded time", geometric_mean(table["time"]), most=0.25),
    ]
    if growth is not None:
        met.append(verdict("Growth of the time over that of the samples", growth, most=1))
    for name, row in table.iterrows():
        if name in PUBLISHED:
            unit, _, most = PUBLISHED[name]
            met.append(verdict(f"{name}, in {unit}", row["published"], most=most))
        if name not in DRIFTING:
            met.append(verdict(f"{name}, 90% coverage", row["coverage"], least=85, most=95))
    return int(not all(met))


if __name__ == "__main__":
    raise SystemExit(main())
