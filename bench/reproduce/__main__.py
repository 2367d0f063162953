"""Reruns the experiments of the SBELM and parsimonious RELM papers.

Every fit is cached, so the command may be interrupted and run again. The report covers whatever is
finished. Cheap work comes first: each seed runs on all sets before the next seed starts.
"""

from __future__ import annotations

import argparse
import contextlib
import functools
import sys
import time
from collections.abc import Callable, Iterator, Sequence

from threadpoolctl import threadpool_limits

from bench import protocol
from bench.data import present
from bench.reproduce import claims, data, parsimonious, report, sbelm
from bench.reproduce.cache import Cache

SETS = (*protocol.CLASSIFICATION, *protocol.APART, *protocol.REGRESSION)
PARTS = ("parsimonious", *sbelm.METHODS, "classic")
PAGE = protocol.ROOT / "docs" / "benchmarks" / "papers.md"
MARK = "<!-- The rest of this page is written by ./dev reproduce --publish. -->\n"

Job = tuple[str, str, Callable[[], object]]  # the part, a label, and the work


def jobs(
    cache: Cache, sets: Sequence[data.Data], grids: sbelm.Grids, plan: parsimonious.Plan
) -> Iterator[Job]:
    bind = functools.partial
    classes = [d for d in sets if not d.regression]
    for d in (d for d in sets if d.regression):
        for kind in parsimonious.ACTIVATIONS:
            work = bind(parsimonious.curves, cache, d, kind, plan, compute=True)
            yield "parsimonious", f"{d.name}, {kind}", work
    for seed in range(1, grids.seeds + 1):
        for d in classes:
            for m in sbelm.ELMS:
                yield m, f"{d.name}, seed {seed}", bind(sbelm.run, cache, d, grids, m, seed)
        for d in classes if seed == 1 else ():
            for m, timing in (("svm", "svm"), ("rvm", "classic")):
                yield m, d.name, bind(sbelm.run, cache, d, grids, m)
                yield timing, f"{d.name}, timed", bind(sbelm.time_best, cache, d, grids, m)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev reproduce", description=__doc__)
    add = parser.add_argument
    add("--quick", action="store_true", help="small grids on scikit-learn's sets, with no cache")
    add("--sets", nargs="+", choices=SETS, metavar="SET", help="fit only these sets")
    add("--only", nargs="*", choices=PARTS, default=PARTS, help="fit only these parts, or none")
    add("--seeds", type=int, choices=range(1, 11), default=10, metavar="N", help="the paper has 10")
    add("--fresh", action="store_true", help="empty the cache, as after changing a method")
    add("--publish", action="store_true", help=f"write the results into {PAGE.name}")
    args = parser.parse_args()
    if args.quick and (args.publish or args.sets):
        parser.error("--quick cannot go with --publish or --sets")
    return args


def main() -> int:
    args = parse()
    folder = protocol.RESULTS / ("reproduce-quick" if args.quick else "reproduce")
    cache = Cache(folder / "fits.sqlite")
    if args.quick or args.fresh:
        cache.clear()
    if args.quick:
        sets = [data.bundled(name) for name in ("iris", "wine", "diabetes")]
        grids = sbelm.Grids(nodes=range(10, 91, 40), seeds=2, powers=range(-1, 9, 3))
        plan = parsimonious.Plan(40, 400, (2, 4, 6, 8, 12, 20, 40), range(-12, 3, 3))
    else:
        sets = sorted(map(data.load, present(SETS)), key=lambda d: len(d.y))
        grids, plan = sbelm.Grids(seeds=args.seeds), parsimonious.Plan()

    chosen = [d for d in sets if not args.sets or d.name in args.sets]
    with threadpool_limits(1):
        for part, label, work in jobs(cache, chosen, grids, plan):
            if part in args.only:
                start = time.process_time()
                work()
                print(f"{part}: {label}: {time.process_time() - start:.1f} s", file=sys.stderr)

    summaries = [sbelm.summarise(cache, d, grids) for d in sets if not d.regression]
    cases = []
    for d in (d for d in sets if d.regression):
        for kind in parsimonious.ACTIVATIONS:
            with contextlib.suppress(parsimonious.Missing):
                cases.append(parsimonious.curves(cache, d, kind, plan, compute=False))
    if args.publish:
        path, start_of_page = PAGE, PAGE.read_text().partition(MARK)[0] + MARK
    else:
        path, start_of_page = folder / "report.md", "# The papers' experiments\n"
    path.write_text(start_of_page + "\n" + report.render(summaries, cases, path.parent))
    print(report.claim_table([*claims.sbelm_claims(summaries), *claims.parsimonious_claims(cases)]))
    if args.quick:
        print(f"\nThese small sets and grids only check the machinery: see {PAGE}.")
    print(f"\nTables and plots: {path}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
