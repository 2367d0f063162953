"""The results as Markdown, with plots under images/."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from bench.protocol import Array, geometric_mean, markdown
from bench.reproduce import claims, parsimonious, plots
from bench.reproduce.parsimonious import Curves
from bench.reproduce.sbelm import METHODS, Grids, Result, Summary

NOT_RUN = "not run"
VERDICTS = {True: "Holds", False: "**Does not hold**", None: "Not run"}


def claim_table(rows: Iterable[claims.Claim]) -> str:
    header = ("Claim", "Our figure", "Rule", "Verdict")
    return markdown(header, ((*row[:3], VERDICTS[row[3]]) for row in rows))


def accuracy_table(sets: Sequence[Summary], folds: Callable[[Result], Array]) -> str:
    def cell(result: Result | None) -> str:
        return (
            f"{folds(result).mean():.1f} ± {folds(result).std(ddof=1):.1f}" if result else NOT_RUN
        )

    rows = [[f"`{s.data.name}`", *(cell(s.results.get(m)) for m in METHODS)] for s in sets]
    if whole := [s for s in sets if len(s.results) == len(METHODS)]:
        means = (f"{np.mean([folds(s.results[m]) for s in whole]):.2f}" for m in METHODS)
        rows.append([f"Mean of {len(whole)}", *means])
    return markdown(("Set", *METHODS), rows)


def amount_table(values: dict[str, dict[str, float]], columns: Sequence[str]) -> str:
    def cell(value: float | None) -> str:
        return NOT_RUN if value is None else f"{value:,.0f}" if value >= 10 else f"{value:.1f}"

    rows = [[f"`{name}`", *(cell(row.get(c)) for c in columns)] for name, row in values.items()]
    if whole := [row for row in values.values() if len(row) == len(columns)]:
        means = (cell(geometric_mean(row[c] for row in whole)) for c in columns)
        rows.append([f"Geometric mean of {len(whole)}", *means])
    return markdown(("Set", *columns), rows)


def coverage(sets: Sequence[Summary]) -> str:
    def row(s: Summary) -> list[object]:
        counts = (len(s.results[m].settings) if m in s.results else 0 for m in METHODS[-3:])
        svm = s.results.get("svm")
        capped = f"{svm.capped.mean():.0%}" if svm else NOT_RUN
        return [f"`{s.data.name}`", len(s.data.y), s.seeds, *counts, capped]

    header = ("Set", "Rows", "Seeds", "Settings of each ELM", "Of the RVM", "Of the SVM")
    return markdown((*header, "SVM fits at the iteration cap"), map(row, sets))


def sbelm_section(sets: Sequence[Summary], images: Path) -> Iterator[str]:
    yield "## SBELM: claims"
    if (seeds := min(s.seeds for s in sets)) < Grids.seeds:
        yield (
            f"These figures cover {seeds} of the paper's {Grids.seeds} seeds on every set; the "
            "[next table](#what-the-figures-cover) has the details. More seeds can only raise the "
            "ELMs' best accuracy, and would smooth their curves, so a close verdict may change."
        )
    yield "Accuracies are SBELM's less the other's; ratios are geometric means over the sets."
    yield claim_table(claims.sbelm_claims(sets))
    yield "## SBELM: measurements"
    yield "### What the figures cover"
    yield coverage(sets)
    yield "### Accuracy of the best setting on the test folds (%, mean ± deviation over folds)"
    yield accuracy_table(sets, lambda result: result.at_best)
    yield "### Accuracy under nested validation"
    yield accuracy_table(sets, lambda result: result.nested)
    yield "### Size at the best setting"
    sizes = {s.data.name: {m: r.size[r.best].mean() for m, r in s.results.items()} for s in sets}
    yield amount_table(sizes, METHODS)
    yield "### Milliseconds to train at the best setting"
    times = {s.data.name: {m: 1000 * value for m, value in s.seconds.items()} for s in sets}
    yield amount_table(times, (*METHODS[:-1], "classic", "svm"))
    if drawn := [s for s in sets if s.seeds]:
        plots.accuracy(drawn, images / "sbelm-accuracy.png")
        plots.survivors(drawn, images / "sbelm-nodes.png")
        yield "### Against the size of the pool, for the best seed at each size"
        yield "![Accuracy against nodes drawn](images/sbelm-accuracy.png)"
        yield "![Nodes kept against nodes drawn](images/sbelm-nodes.png)"


def parsimonious_section(cases: Sequence[Curves], images: Path) -> Iterator[str]:
    def cell(case: Curves, method: str) -> str:
        if method not in case.rmse:
            return ""
        return f"{case.needed(method):.0f}" if np.isfinite(case.needed(method)) else "never"

    yield "## Parsimonious RELM: claims"
    yield claim_table(claims.parsimonious_claims(cases))
    yield "## Parsimonious RELM: measurements"
    columns = (*parsimonious.METHODS, parsimonious.WIDE)
    for activation in parsimonious.ACTIVATIONS:
        if some := [case for case in cases if case.activation == activation]:
            rows = ([f"`{c.name}`", f"{c.full:.4f}", *(cell(c, m) for m in columns)] for c in some)
            plots.errors(some, images / f"parsimonious-{activation}.png")
            yield f"### Nodes needed to match the full model: {activation} nodes"
            yield markdown(("Set", "Full RMSE", *columns), rows)
            yield f"![Test error against nodes kept](images/parsimonious-{activation}.png)"


def render(sets: Sequence[Summary], cases: Sequence[Curves], folder: Path) -> str:
    images = folder / "images"
    images.mkdir(parents=True, exist_ok=True)
    return "\n\n".join([*sbelm_section(sets, images), *parsimonious_section(cases, images)]) + "\n"
