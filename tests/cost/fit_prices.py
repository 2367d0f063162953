"""Prices rows of src/compile/prices.def, by building examples for each board. After a build:

    PYTHONPATH=.:tests/support python tests/cost/fit_prices.py [NAME...]

It prices whatever has no row yet, and the rows that are named, which suits an operation whose code
has changed. `all` names every row. The others stay as they are, so a new operation takes about
a minute. It must be in an export of drawn_models.py or made_models.py, at several sizes.

The prices are those that give the least relative error. Examples cannot tell them all apart, so
each is a first guess times two factors that are held near 1: one for every board, and one for its
own. The guess is the present price, or for a new row goes by the length of its code.
"""

import collections
import contextlib
import functools
import hashlib
import itertools
import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
from drawn_events import models_to_price
from drawn_models import draw, dynamic, spectrum
from exported_calls import Calls, Export, raw_rows
from made_models import MODELS, random_model

from bench import boards, protocol

TABLE = protocol.ROOT / "src/compile/prices.def"
FOLDER = protocol.RESULTS / "prices"
SEEDS = range(1000, 1200)
ANY_EXPORT = ("--force", "--max-ram", "1M")  # even one that an Uno cannot hold
EXAMPLES_A_ROW = 6
WAYS = [("int8", "size"), ("int8", "speed"), ("float", "size"), ("int16", "size")]
WAYS += [("float", "speed"), ("int16", "speed"), ("double", "size")]
DOUBLE = "double over float"  # a factor, not a price
# For each board: the bytes of a token of code, and the instructions of a call, an item and a term.
GUESSES = {
    "integer": [[1.5, 1.4, 3.8, 1.6], [6, 5, 25, 5], [12, 9, 60, 9], [7, 5, 35, 5.5]],
    "real": [[1.6, 1.1, 2.9, 1.8], [60, 5, 60, 50], [200, 8.5, 200, 170], [120, 5, 120, 100]],
}
SPREADS = [(0.5, 0.3), (1.0, 0.3)]  # of the two factors' logarithms, for flash and instructions
NOISE = 0.04


def read_table():
    """Each row's shared code, and its prices by column and board."""
    table = {}
    for name, shared, columns in re.findall(r'{"(.*?)", "(.*?)", (.*)},', TABLE.read_text()):
        prices = np.array(json.loads(columns.replace("{", "[").replace("}", "]")), float)
        table[name] = shared.split(), np.pad(prices, [(0, 4 - len(prices)), (0, 0)])
    return table


def write_table(table):
    lines = [TABLE.read_text().split("*/")[0] + "*/"]
    for name, (shared, prices) in sorted(table.items()):
        columns = [", ".join(f"{round(x, 2) + 0:.4g}" for x in column) for column in prices]
        while len(columns) > 1 and columns[-1] == "0, 0, 0, 0":
            columns.pop()
        lines.append(f'{{"{name}", "{" ".join(shared)}", {{{{{"}, {".join(columns)}}}}}}},')
    TABLE.write_text("\n".join([*lines, ""]))


def operations():
    return re.findall(r"^OP\(\d+, (\w+)", (protocol.ROOT / "src/device/ops.def").read_text(), re.M)


@functools.cache
def kernels():
    """The parameters and the body of each function of src/device."""
    text = "".join(path.read_text() for path in (protocol.ROOT / "src/device").glob("*.h"))
    text = re.sub(r"/\*.*?\*/", "", text, flags=re.S)
    return dict(re.findall(r"^\w[\w ]*\sslm_rt_(\w+)(\(.*?\n})", text, re.S | re.M))


def first_row(name, table):
    """A function needs the shared rows that it calls, and its price covers its other callees."""
    shared = {other for needs, _ in table.values() for other in needs}
    code, needs, waiting = {}, set(), [name]
    while waiting:
        callee = waiting.pop()
        if callee in shared and callee != name:
            needs.add(callee)
        elif callee in kernels() and callee not in code and (callee == name or callee not in table):
            code[callee] = kernels()[callee]
            waiting += re.findall(r"(?:slm_rt_|SLM_RT_MATH\()(\w+)[()]", code[callee])
    text = "".join(code.values())
    real = bool(re.search(r"slm_rt_real|\bfloat\b", text))
    prices = np.array(GUESSES["real" if real else "integer"])
    prices[0] *= len(re.findall(r"[-+*/<>=&|^?[;]", text)) or 20
    return sorted(needs | ({"floats"} if real else set())), prices


def streams_of_channels():
    """Windows whose features take next to nothing, so that the cost is that of their pushes."""
    source, model = FOLDER / "drawn.csv", FOLDER / "channels.json"
    for channels, hops in ((12, (24, 4)), (4, (24,)), (1, (24, 4))):
        random, signal = np.random.RandomState(channels), np.arange(40) % 4
        x = random.normal(size=(4, 24, channels))[signal] + random.normal(0, 2, (40, 24, channels))
        frame = pd.DataFrame(x.reshape(-1, channels)).add_prefix("c").round(3)
        frame.assign(take=np.arange(960) // 24, y=np.repeat(signal, 24)).to_csv(source, index=False)
        options = ("--window", 24, "--recording", "take", "--task", "classification")
        protocol.slimelm("train", source, "-o", model, *options, "--keep", 2 * channels + 2)
        file = json.loads(model.read_text())
        for feature in file["window"]["features"]:
            feature["count"] = 1
        for hop in hops:
            file["window"]["hop"] = hop
            model.write_text(json.dumps(file))
            yield model, {"precision": "int8"}, raw_rows(model, frame)


def kernels_of_one_statistic():
    """Trained windows mix statistics and sizes alike, so they cannot tell those prices apart."""
    source, model = FOLDER / "drawn.csv", FOLDER / "kernels.json"
    for length, taps in ((120, 2), (48, 8)):
        random = np.random.RandomState(length)
        signal = np.repeat(np.arange(40) % 2, length)
        frame = pd.DataFrame(random.normal(size=(len(signal), 2)), columns=["u", "v"]).round(3)
        frame.assign(y=signal).to_csv(source, index=False)
        options = ("--window", length, "--keep", 12, "--task", "classification")
        protocol.slimelm("train", source, "-o", model, *options)
        file = json.loads(model.read_text())
        kernels = [f for f in file["window"]["features"] if f["statistic"] != "band"]
        for statistics in (["above"], ["level"], ["sum", "highest", "lowest", "runs", "longest"]):
            for feature, statistic in zip(kernels, itertools.cycle(statistics), strict=False):
                own = (feature["taps"] * taps)[:taps]
                feature.update(statistic=statistic, threshold=0, size=taps, taps=own)
            model.write_text(json.dumps(file))
            yield model, {"precision": "int8"}, raw_rows(model, frame)


def spectra():
    """Windows as long as those of sound, which the drawn models' are not."""
    for length, precision in ((8000, "int8"), (600, "int8"), (2000, "int16"), (100, "int8")):
        frame, signal, options = spectrum(np.random.RandomState(length), length)
        model, source = FOLDER / f"spectrum-{length}.json", FOLDER / "drawn.csv"
        if not model.exists():
            frame.assign(y=signal).to_csv(source, index=False)
            protocol.slimelm("train", source, "-o", model, *options, "--effort", "low")
        for way in (precision, "float")[: 1 + (length < 1000)]:
            yield model, {"precision": way}, raw_rows(model, frame[: 5 * length])


def memories():
    """Dynamic models of several sizes, and forecasts, which have delays and the clock's waves."""
    for seed in range(8):
        frame, signal, options = dynamic(np.random.RandomState(seed))
        model, source = FOLDER / f"dynamic-{seed}.json", FOLDER / "drawn.csv"
        time = pd.date_range("2024-01-01", periods=len(frame), freq="2h")
        frame["y"] = signal
        if seed % 2:
            frame["y"] += np.cos(time.hour * np.pi / 12) + np.sin(time.hour * np.pi / 6) * (
                seed > 3
            )
            options = ["--horizon", ",".join("135"[: 1 + seed // 3])]
        if not model.exists():
            frame.assign(time=time).to_csv(source, index=False)
            protocol.slimelm(
                "train", source, "-o", model, *options, "--target", "y", "--effort", "low"
            )
        frame["clock.hour"], frame["clock.weekday"] = time.hour, time.day_of_week
        for precision in ("int16", "float")[: 1 + (seed % 4 < 2)]:
            more = {"interval": 0.9} if seed % 4 != 1 else {}
            yield model, {"precision": precision, **more}, raw_rows(model, frame)


def exports():
    """Yields a model, its export's options and raw rows for it."""
    stored = protocol.ROOT / "tests/compatibility/models-1/linear-posterior.json"
    for precision in ("int8", "int16", "float"):  # what the random models never hold
        made = MODELS["no-nodes"]
        yield made.save(FOLDER / "m.json"), {"precision": precision}, made.rows(16)
        rows = raw_rows(stored, pd.read_csv(stored.with_name("rows.csv")))
        yield stored, {"precision": precision, "interval": 0.9}, rows
    yield from streams_of_channels()
    yield from kernels_of_one_statistic()
    yield from models_to_price(FOLDER)
    yield from spectra()
    yield from memories()
    for seed in SEEDS:
        made = random_model(seed, inputs=40, nodes=30, outputs=8, usual=0.5)
        way = dict(zip(("precision", "optimise"), WAYS[seed % len(WAYS)], strict=True))
        yield made.save(FOLDER / "m.json"), way, np.nan_to_num(made.rows(16))
        drawn, model = draw(seed), FOLDER / "drawn.json"
        drawn.frame.to_csv(FOLDER / "drawn.csv", index=False)
        words = map(str, ("train", FOLDER / "drawn.csv", "-o", model, *drawn.basis, *drawn.train))
        if subprocess.run([protocol.COMMAND, *words], capture_output=True).returncode == 0:
            precision = protocol.slimelm(
                "export", model, "-o", FOLDER / "m.h", *ANY_EXPORT, "--json"
            )
            options = drawn.export | {"precision": json.loads(precision)["precision"]}
            yield model, options, raw_rows(model, drawn.clean_frame())


def workloads(model, options):
    """For each public function: each name's bytes, calls, items and terms."""
    pairs = (word for pair in options.items() for word in pair)
    listed = boards.call(protocol.BUILD / "export_simulate", model, "work", *pairs).decode()
    loads = collections.defaultdict(dict)
    for function, name, *counts in (line.split(",") for line in listed.splitlines()):
        loads[function][name] = np.array(counts, float)
    return loads


def measure(header, function, rows):
    """Each board's flash and instructions, or NaN where it does not fit. They are kept on disk."""
    record = FOLDER / hashlib.sha256(header.read_bytes() + function.encode()).hexdigest()
    if not record.exists():
        figures, export = np.full((2, len(boards.ESTIMATED)), np.nan), Export(header)
        stack = int(re.search(r"(\d+) bytes of stack", header.read_text())[1])
        for b, board in enumerate(boards.ESTIMATED.values()):
            if board is boards.AVR and "in double" in header.read_text():
                continue
            with contextlib.suppress(boards.DoesNotFit):
                calls = Calls(board, export, [function])
                figures[0, b] = calls.flash
                if board is not boards.AVR or stack + calls.firmware.added()[1] < 1350:
                    figures[1, b] = calls.instructions(function, rows)
        np.savetxt(record, figures)
    return np.loadtxt(record)


def gather(names, table):
    """Examples of those names, and of any others with no row, which it adds to them."""
    examples, seen = [], collections.Counter()
    for model, options, rows in exports():
        loads, double = workloads(model, options), options["precision"] == "double"
        for function, load in loads.items():
            names |= load.keys() - table.keys() - {"constants"}
            used = names & ({DOUBLE} if double else load.keys())
            # With no push to fill a dynamic stream, a compiler works its summary out beforehand.
            if function == "summary" and "pick_values" in load:
                continue
            if function.endswith("reset") or all(seen[name] >= EXAMPLES_A_ROW for name in used):
                continue
            words = (w for k, v in options.items() for w in [f"--{k}", *[v] * (v != "yes")])
            protocol.slimelm("export", model, "-o", FOLDER / "m.h", *ANY_EXPORT, *words)
            for reset in Export(FOLDER / "m.h").resets(function):
                for name in loads[reset].keys() - load.keys():
                    load[name] = loads[reset][name] * [1, 0, 0, 0]
            examples.append((load, measure(FOLDER / "m.h", function, rows), double, function))
            seen.update(names & ({DOUBLE} if double else load.keys()))
        if names and all(seen[name] >= EXAMPLES_A_ROW for name in names):
            break
    return examples


def estimate(load, table):
    """Flash and instructions on each board, without the constants."""
    total = sum(counts[:, None] * table[name][1] for name, counts in load.items() if name in table)
    return np.array([total[0], total[1:].sum(0)])


def fit(examples, names, table, figure):
    """Changes the table. `figure` is 0 for flash and 1 for instructions."""
    cells = [(name, column) for name in names for column in ([1, 2, 3] if figure else [0])]
    guess = np.array([table[name][1][column] for name, column in cells])
    truth = np.array([measured[figure] for _, measured, *_ in examples])
    counts = np.array([[e[0][n][c] if n in e[0] else 0 for n, c in cells] for e in examples])
    known = np.array([estimate(e[0], table)[figure] + e[0]["constants"][figure] for e in examples])
    known -= counts @ guess
    # From the factors' logarithms to those of the prices, which lie cell by cell.
    common, own = SPREADS[figure]
    factors = np.c_[common * np.kron(np.eye(len(cells)), np.ones((4, 1))), own * np.eye(guess.size)]
    held = truth.ravel() > 0
    a = np.kron(counts, np.eye(4))[held] / truth.ravel()[held, None]
    rest = (known / truth).ravel()[held]
    z = np.zeros(factors.shape[1])
    for _ in range(40):  # Gauss-Newton on the logarithms, with short steps and Cauchy's weights
        terms = a * guess.ravel() * np.exp(factors @ z)
        total = terms.sum(1) + rest
        weight = 1 / NOISE / np.sqrt(1 + (np.log(total) / 0.15) ** 2)
        slope = (terms / total[:, None] * weight[:, None]) @ factors
        gradient = slope.T @ (np.log(total) * weight) + z
        step = np.linalg.solve(slope.T @ slope + np.eye(len(z)), gradient)
        z -= step / max(1, abs(factors @ step).max())
    for (name, column), prices in zip(
        cells, guess * np.exp(factors @ z).reshape(-1, 4), strict=True
    ):
        table[name][1][column] = prices


def main():
    FOLDER.mkdir(parents=True, exist_ok=True)
    table = read_table()
    names = set(table if sys.argv[1:] == ["all"] else sys.argv[1:]) | {*operations()} - {*table}
    examples = gather(names, table)
    for name in sorted(names - table.keys()):
        needs, prices = first_row(name, table)
        turns = sum(load[name] for load, *_ in examples if name in load) + np.zeros(4)
        if turns.any():
            prices[2:] *= turns[2:, None] > 0
        else:
            print(f"No example uses {name}, so its price is a guess.")
        table[name] = needs, prices
    for load, *_ in examples:  # the library did not know what the new rows need
        waiting = [shared for name in names & load.keys() for shared in table[name][0]]
        for shared in waiting:
            waiting += table[shared][0]
            load.setdefault(shared, np.array([1.0, 0, 0, 0]))
    single = [example for example in examples if not example[2]]
    for figure in (0, 1) * bool(single):
        fit(single, sorted(names - {DOUBLE}), table, figure)
    ratios = []
    for load, measured, *_ in (example for example in examples if example[2]):
        real = {n: load[n] for n in load.keys() & table.keys() if "floats" in [n, *table[n][0]]}
        excess = measured - load["constants"][:2, None] - estimate(load, table)
        ratios.append(1 + excess / estimate(real, table))
    if ratios:
        table[DOUBLE][1][:2] = np.nan_to_num(np.mean(ratios, 0), nan=1)
    write_table(table)
    print("The estimate over the truth on each board, for flash and for instructions:")
    for load, measured, _, function in single:
        ratio = (estimate(load, table) + load["constants"][:2, None]) / measured
        print(f"{function:16}", *ratio.round(2), *sorted(names & load.keys())[:5])


if __name__ == "__main__":
    main()
