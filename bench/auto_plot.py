"""Accuracy against size, for `auto` and the recorded peers."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from bench import protocol

PEERS = {
    "svm": "tuned SVM",
    "lightgbm": "LightGBM",
    "mlp": "scikit-learn MLP",
    "linear": "linear",
    "sbelm210": "SBELM, 210 nodes",
}
OURS, THEIRS = "#c2410c", "#475569"


def panel(
    axes: Axes, ours: pd.DataFrame, names: Sequence[str], form: str, *below_marks: str
) -> None:
    peers = protocol.recorded_peers()
    tables = {label: peers.loc[peer] for peer, label in PEERS.items()} | {"slimelm auto": ours}
    for label, table in tables.items():
        if not set(names) <= set(table.index):
            continue
        rows = table.loc[list(names)]
        size, score = protocol.geometric_mean(rows["numbers"]), rows["score"].mean()
        mine = table is ours
        colour = OURS if mine else THEIRS
        axes.scatter(size, score, s=110 if mine else 45, color=colour, zorder=3)
        below = label in below_marks
        axes.annotate(
            f"{label}\n{score:{form}} with {size:,.0f}",
            (size, score),
            xytext=(0, -9 if below else 9),
            textcoords="offset points",
            ha="center",
            va="top" if below else "bottom",
            fontsize=9,
            color=colour,
            fontweight="bold" if mine else "normal",
        )
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.margins(x=0.14, y=0.2)
    axes.set_xlabel("Numbers in the model (geometric mean)")
    axes.grid(color="#e2e8f0")
    axes.spines[["top", "right"]].set_visible(False)


def draw(ours: pd.DataFrame, path: Path) -> None:
    figure = Figure(figsize=(11, 4.4), layout="constrained")
    left, right = figure.add_subplot(1, 2, 1), figure.add_subplot(1, 2, 2)
    panel(left, ours, protocol.CLASSIFICATION, ".1f", PEERS["mlp"], PEERS["lightgbm"])
    left.set(title="14 classification sets", ylabel="Mean accuracy, %")
    panel(right, ours, protocol.REGRESSION, ".3f", PEERS["mlp"], PEERS["svm"])
    right.set(title="12 regression sets", ylabel="Mean relative RMSE (better is up)")
    right.invert_yaxis()
    figure.savefig(path, dpi=110)
    print(f"drew {path}")
