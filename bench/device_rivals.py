"""Accuracy against flash on a Cortex-M0, for five sizes of model and four peers."""

from __future__ import annotations

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.ticker import NullLocator

from bench import data, exporting, protocol
from bench.device_peers import PEERS
from bench.devices import Result, ours, theirs

SETS = ("breast", "diabetes", "glass", "iris", "segment", "wine")
LADDER = (
    ("--keep", 2),
    ("--keep", 4),
    ("--keep", 8),
    (),
    ("--max-bytes", "4K", "--precision", "int8"),
)
DEFAULT = "slimelm"


def compare(name: str, reuse: bool) -> list[Result]:
    folds = protocol.folds(name)
    results = {peer.name: theirs(folds, peer, reuse, boards=1)[0] for peer in PEERS}
    for options in LADDER:
        results[" ".join(map(str, (DEFAULT, *options)))] = ours(
            folds, reuse, options, "int8", boards=1
        )[0]
    return [
        {"set": name, "model": model, "accuracy": result["score"], "M0 flash": result["flash"]}
        for model, result in results.items()
    ]


def flash_share(table: pd.DataFrame, peer: str) -> list[str]:
    """The smallest model of the ladder within 0.5 points of the peer, over the peer's M0 flash."""
    shares, unmatched = [], []
    for name, rows in table.groupby("set"):
        rival = rows[rows["model"] == peer].iloc[0]
        close = rows["model"].str.startswith(DEFAULT) & (
            rows["accuracy"] >= rival["accuracy"] - 0.5
        )
        if close.any():
            shares.append(rows[close]["M0 flash"].min() / rival["M0 flash"])
        else:
            unmatched.append(str(name))
    return [peer, f"{protocol.geometric_mean(shares):.2g}", ", ".join(unmatched)]


def plot(table: pd.DataFrame) -> None:
    groups = list(table.groupby("set"))
    figure, axes = plt.subplots(-(-len(groups) // 3), 3, figsize=(10, 6), layout="constrained")
    for axis, (name, rows) in zip(axes.flat, groups, strict=False):
        ladder = rows[rows["model"].str.startswith(DEFAULT)].sort_values("M0 flash")
        axis.plot(
            ladder["M0 flash"], ladder["accuracy"], "o", ms=5, label="slimelm int8, at five sizes"
        )
        for peer, marker in zip(PEERS, "s^Dv", strict=True):
            rival = rows[rows["model"] == peer.name]
            axis.plot(rival["M0 flash"], rival["accuracy"], marker, label=peer.name)
        top = rows["accuracy"].max()
        axis.set(title=name, xscale="log", xlim=(120, 1.5e6), ylim=(top - 13, top + 1))
        axis.set_xticks(
            [2**10, 10 * 2**10, 100 * 2**10, 2**20], ["1 KB", "10 KB", "100 KB", "1 MB"]
        )
        axis.xaxis.set_minor_locator(NullLocator())
        axis.grid(alpha=0.3)
    figure.supxlabel("Flash on a Cortex-M0: code, constants and the C library's part")
    figure.supylabel("Accuracy (%), within 13 points of the best")
    figure.legend(*axes.flat[0].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    figure.savefig(protocol.RESULTS / "devices.png", dpi=100)


def main() -> None:
    given = exporting.arguments(__doc__, data.present(SETS))
    table = pd.DataFrame([result for name in given.sets for result in compare(name, given.reuse)])
    print(table.round(1).to_string(index=False))
    plot(table)
    header = ["Peer", "Share", "Sets where none comes that close"]
    print(protocol.markdown(header, [flash_share(table, peer.name) for peer in PEERS]))


if __name__ == "__main__":
    main()
