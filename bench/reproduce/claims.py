"""Each claim of the papers, with the rule that decides it. No rule depends on our results."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from bench.protocol import Array, geometric_mean
from bench.reproduce.parsimonious import WIDE, Curves
from bench.reproduce.sbelm import Summary

# The claim, our figure, the rule, and whether it holds (None if its fits have not been run).
Claim = tuple[str, str, str, bool | None]
Sets = Sequence[Summary]


def judge(
    claim: str, rule: str, values: Sequence[object], decide: Callable[[Array], tuple[str, bool]]
) -> Claim:
    if not values:
        return claim, "", rule, None
    figure, holds = decide(np.array(values, float))
    return claim, figure, rule, bool(holds)


def accuracy_gap(sets: Sets, claim: str, other: str, level: bool) -> Claim:
    both = [(s.results["sbelm"], s.results[other]) for s in sets if other in s.results]
    gaps = [(np.mean(a.at_best - b.at_best), np.mean(a.nested - b.nested)) for a, b in both]

    def decide(gap: Array) -> tuple[str, bool]:
        best, nested = gap.mean(0)
        figure = f"{best:+.2f} points (nested {nested:+.2f}); ahead on {sum(gap[:, 0] > 1e-9)}"
        return f"{figure} of {len(gap)} sets", abs(best) <= 1 if level else best > 0

    return judge(claim, "Within 1 point" if level else "Above 0", gaps, decide)


def ratio(claim: str, ratios: list[float], least: float, most: float = np.inf) -> Claim:
    def decide(r: Array) -> tuple[str, bool]:
        mean = geometric_mean(r)
        figure = f"{mean:.3g} times ({r.min():.3g} to {r.max():.3g} over {len(r)} sets)"
        return figure, least < mean < most

    rule = f"{least:g} to {most:g}" if most < np.inf else f"Above {least:g}"
    return judge(claim, rule if least else f"Below {most:g}", ratios, decide)


def size_ratios(sets: Sets, other: str) -> list[float]:
    both = [(s.results[other], s.results["sbelm"]) for s in sets if other in s.results]
    return [a.size[a.best].mean() / b.size[b.best].mean() for a, b in both]


def time_ratios(sets: Sets, other: str) -> list[float]:
    return [s.seconds[other] / s.seconds["sbelm"] for s in sets if other in s.seconds]


def named(claim: str, rule: str, values: dict[str, float], holds: Callable[[float], bool]) -> Claim:
    figure = ", ".join(f"`{name}` {value:.3g}" for name, value in values.items())
    return claim, figure, rule, all(map(holds, values.values())) if values else None


def pool_size_claims(sets: Sets) -> Iterator[Claim]:
    curves = {m: [s.results[m].by_nodes() for s in sets] for m in ("sbelm", "elm", "trop-elm")}
    spans = {m: [np.ptp(accuracy[n >= 50]) for n, accuracy, _ in curves[m]] for m in curves}
    yield judge(
        "2. SBELM's accuracy varies little with L",
        "Range under 3 points",
        spans["sbelm"],
        lambda v: (f"A range of {v.mean():.1f} points from L = 50 on", v.mean() < 3),
    )
    yield judge(
        "2. It is near its best by L = 50",
        "Within 1 point",
        [accuracy.max() - accuracy[n <= 50].max() for n, accuracy, _ in curves["sbelm"]],
        lambda v: (f"{v.mean():.2f} points short (at most {v.max():.1f})", v.mean() <= 1),
    )
    yield judge(
        "2. Plain ELM varies much more",
        "At least twice SBELM's",
        spans["elm"],
        lambda v: (f"A range of {v.mean():.1f} points", v.mean() >= 2 * np.mean(spans["sbelm"])),
    )
    best = {s.data.name: s.results["elm"].settings[s.results["elm"].best][0] for s in sets}
    yield named(
        "2. ELM needs L > 200 on four sets",
        "Its best L is 210",
        {n: best[n] for n in ("segment", "vehicle", "satimage", "vowel") if n in best},
        lambda nodes: nodes > 200,
    )
    left = {s.data.name: c[2].mean() / s.pairs for s, c in zip(sets, curves["sbelm"], strict=True)}
    yield judge(
        "3. About 10 nodes a pair survive",
        "Median of 5 to 20",
        list(left.values()),
        lambda v: (
            f"Median {np.median(v):.1f} ({v.min():.1f} to {v.max():.1f})",
            bool(5 <= np.median(v) <= 20),
        ),
    )
    growth = {m: [size[-1] / size[n >= 50][0] for n, _, size in curves[m]] for m in curves}
    yield ratio("3. ...whatever L (largest L against L = 50)", growth["sbelm"], 0, 1.5)
    german = [
        c[2].max() for s, c in zip(sets, curves["sbelm"], strict=True) if s.data.name == "german"
    ]
    yield judge(
        "3. `german` nears 50",
        "35 to 65",
        german,
        lambda v: (f"Up to {v[0]:.0f}", 35 <= v[0] <= 65),
    )
    yield ratio("3. TROP-ELM's count grows with L (likewise)", growth["trop-elm"], 1.5)


def sbelm_claims(summaries: Sets) -> Iterator[Claim]:
    sets = [s for s in summaries if s.seeds]
    yield accuracy_gap(sets, "1. Accuracy is about the SVM's", "svm", level=True)
    yield accuracy_gap(sets, "1. It is a little above the RVM's", "rvm", level=False)
    yield ratio("1. The RVM's models are larger", size_ratios(sets, "rvm"), 1)
    yield from pool_size_claims(sets)
    yield accuracy_gap(sets, "4. It is more accurate than TROP-ELM", "trop-elm", level=False)
    yield ratio("4. TROP-ELM's models are larger", size_ratios(sets, "trop-elm"), 1)
    yield accuracy_gap(sets, "4. BELM is as accurate", "belm", level=True)
    yield ratio("4. BELM is tens to hundreds of times larger", size_ratios(sets, "belm"), 10)
    yield ratio("5. The SVM's time is of the same order", time_ratios(sets, "svm"), 0.1, 10)
    yield ratio("5. So is BELM's", time_ratios(sets, "belm"), 0.1, 10)
    yield ratio("5. TROP-ELM takes longer", time_ratios(sets, "trop-elm"), 1)
    yield judge(
        "5. The classic RVM takes up to 100 times as long",
        "100 on some set",
        time_ratios(sets, "classic"),
        lambda v: (f"{v.min():.3g} to {v.max():,.0f} times over {len(v)} sets", v.max() >= 100),
    )
    three = [s for s in sets if s.data.name in ("mushroom", "segment", "satimage")]
    yield named(
        "5. The SVM takes longer on three sets",
        "Each ratio above 1",
        {s.data.name: r for s in three for r in time_ratios([s], "svm")},
        lambda value: value > 1,
    )


def fewer(claim: str, cases: Sequence[Curves], method: str, other: str) -> Claim:
    def decide(needed: Array) -> tuple[str, bool]:
        ours, theirs = needed.T
        wins, losses = sum(ours < theirs), sum(ours > theirs)
        figure = f"Fewer in {wins} of {len(needed)} cases, more in {losses}"
        both = np.isfinite(needed).all(1)
        if both.any():
            figure += f"; {geometric_mean(ours[both] / theirs[both]):.2f} times as many"
        return figure, wins > len(needed) / 2

    pairs = [(c.needed(method), c.needed(other)) for c in cases if method in c.rmse]
    return judge(claim, "Fewer in most cases", pairs, decide)


def parsimonious_claims(cases: Sequence[Curves]) -> Iterator[Claim]:
    for number, rival in ((1, "RELM-I"), (2, "ELM")):
        for way in ("CP", "DP"):
            other = f"{way}-{rival}".lower().replace("-i", "-1")
            claim = f"{number}. {way}-RELM-II needs fewer nodes than {way}-{rival}"
            yield fewer(claim, cases, f"{way.lower()}-relm-2", other)
    yield fewer("3. A pool larger than the rows needs fewer still", cases, WIDE, "cp-relm-2")
