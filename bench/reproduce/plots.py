"""One panel for each set."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, ScalarFormatter

from bench.reproduce.parsimonious import MARGIN, WIDE, Curves
from bench.reproduce.sbelm import ELMS, Summary

COLOURS = ("#0072b2", "#999999", "#009e73", "#d55e00")  # distinct to colour-blind readers
ACROSS = 4


def panels(names: Sequence[str], x_label: str, y_label: str) -> tuple[Figure, list[Any]]:
    rows = -(-len(names) // ACROSS)
    figure = Figure(figsize=(11, 0.8 + 2.1 * rows), layout="constrained")
    figure.supxlabel(x_label)
    figure.supylabel(y_label)
    axes = [figure.add_subplot(rows, ACROSS, i + 1, title=name) for i, name in enumerate(names)]
    for panel in axes:
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def save(figure: Figure, path: Path) -> None:
    lines = {str(line.get_label()): line for panel in figure.axes for line in panel.get_lines()}
    figure.legend(lines.values(), lines, loc="outside upper center", ncols=4, frameon=False)
    figure.savefig(path, dpi=90)


def accuracy(sets: Sequence[Summary], path: Path) -> None:
    figure, axes = panels([s.data.name for s in sets], "Nodes drawn, L", "Accuracy (%)")
    for panel, summary in zip(axes, sets, strict=True):
        for method, colour in zip(ELMS, COLOURS, strict=True):
            panel.plot(*summary.results[method].by_nodes()[:2], ".-", color=colour, label=method)
    save(figure, path)


def survivors(sets: Sequence[Summary], path: Path) -> None:
    figure, axes = panels([s.data.name for s in sets], "Nodes drawn, L", "Nodes kept")
    for panel, summary in zip(axes, sets, strict=True):
        nodes, _, size = summary.results["sbelm"].by_nodes()
        panel.plot(nodes, size / summary.pairs, ".-", color=COLOURS[0], label="sbelm, in a pair")
        size = summary.results["trop-elm"].by_nodes()[2]
        panel.plot(nodes, size, ".-", color=COLOURS[3], label="trop-elm")
        panel.set_ylim(bottom=0)
    save(figure, path)


def errors(cases: Sequence[Curves], path: Path) -> None:
    y_label = f"Test RMSE over the full RELM's, with {cases[0].activation} nodes"
    figure, axes = panels([c.name for c in cases], "Nodes kept", y_label)
    colours = {"elm": COLOURS[1], "relm-1": COLOURS[3], "relm-2": COLOURS[0]}
    for panel, case in zip(axes, cases, strict=True):
        for method, rmse in case.rmse.items():
            colour = COLOURS[2] if method == WIDE else colours[method[3:]]
            style = "-" if method.startswith("cp") else "--"
            panel.plot(case.kept[method], rmse / case.full, style, color=colour, label=method)
        panel.axhline(MARGIN, color="black", linewidth=0.6, label="matches the full model")
        lowest = min(rmse.min() for rmse in case.rmse.values()) / case.full
        highest = max(
            1.2, case.rmse["cp-relm-2"][len(case.rmse["cp-relm-2"]) // 4] / case.full * 1.2
        )
        panel.set(xscale="log", ylim=(min(lowest, 1) - 0.02, highest))
        panel.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        panel.xaxis.set_major_formatter(ScalarFormatter())
        panel.xaxis.set_minor_formatter(NullFormatter())
    save(figure, path)
