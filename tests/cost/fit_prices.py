"""Makes src/cost/prices.def. Run it after a change to src/runtime or to the straight code:

    PYTHONPATH=.:tests/support python tests/cost/fit_prices.py [MODEL...]

It builds random models for each board, and any that are named. The prices of their parts are those
that give the least relative error, with a ridge term that holds each function to the general price.
"""

import json
import sys
from pathlib import Path

import numpy as np
from made_models import Made, random_inputs, random_model

from bench import boards, protocol

FOLDER = protocol.RESULTS / "prices"
SHAPE = (160, 16)  # the harness is then built only once
GENERAL = ("token", "argument", "item", "term", "item_q", "term_q", "integers", "floats")
WAYS = [("int8", "size")] * 4 + [("int8", "speed")] * 3 + [("int16", "size"), ("int16", "speed")]
WAYS += [("float", "size")] * 3 + [("float", "speed")]


def rows_for(model):
    """Rows within the model's ranges."""
    random = np.random.RandomState(0)
    columns = [
        random.randint(len(spec["categories"]), size=12)
        if spec["type"] == "category"
        else random.normal(spec["mean"], spec["deviation"], 12).clip(spec["min"], spec["max"])
        for spec in json.loads(model.read_text())["encoder"]["inputs"]
    ]
    return np.array(columns, float).T


def measure(model, precision, layout, quickest=True):
    """The parts of an export, and each board's flash and instructions."""
    options = ("--precision", precision, "--optimise", layout, "--threads", 1, "--json")
    told = json.loads(protocol.slimelm("export", model, "-o", FOLDER / "m.h", *options))
    integers = "int" in precision
    function = told["function"][2:] if quickest or not integers else "predict_q"
    listed = boards.call(protocol.BUILD / "export_simulate", model, precision, layout, function)
    lines = (line.split(",") for line in listed.decode().splitlines())
    sample = {"parts": {name: [float(a), float(b)] for name, a, b in lines}, "precision": precision}
    rows = boards.fixed_rows(FOLDER / "m.h", rows_for(model)) if integers else rows_for(model)
    rows = np.pad(rows, [(0, 0), (0, SHAPE[0] - rows.shape[1])])
    value = {"double": "float64", "float": "float32"}.get(precision, "int32")
    for name, board in boards.ESTIMATED.items():
        try:
            if board is not boards.AVR or (precision != "double" and told["ram_bytes"] < 1500):
                firmware = boards.exported(board, FOLDER / "m.h", value, SHAPE, function=function)
                sample[name] = [firmware.added()[0], firmware.run(rows).instructions]
        except boards.DoesNotFit:
            pass
    return sample


def remembered(key, *arguments):
    record = FOLDER / f"{key}.result"
    if not record.exists():
        record.write_text(json.dumps(measure(*arguments)))
    return json.loads(record.read_text())


def gather():
    samples = []
    for seed in range(134):
        large = seed % 11 == 0
        made = random_model(1000 + seed, inputs=40, nodes=30, outputs=8, usual=0.5)
        if large:  # too much for straight code
            random = np.random.RandomState(seed)
            inputs = random_inputs(random, random.randint(16, 60))
            kinds = ["softclip"] * random.randint(140, 240)
            made = Made(inputs, kinds, "softmax", random.randint(2, 16), density=random.rand())
        way = ("double", "size") if seed >= 130 else WAYS[seed % len(WAYS)]
        way = (way[0], "speed") if large else way
        idle = ~made.w.any(1) & ~np.isin(made.kinds, ["rule"])
        if way[1] == "speed":  # a compiler would fold away a node that reads nothing
            made.w[idle, np.arange(idle.sum()) % made.w.shape[1]] = 0.7
        samples.append(remembered(seed, made.save(FOLDER / "m.json"), *way, seed % 4 > 0))
    for model in map(Path, sys.argv[1:]):
        for way in sorted(set(WAYS)):
            if way[0] == "int8" or way == ("float", "size"):
                samples.append(remembered("-".join([model.stem, *way]), model, *way))
    return samples


def fit(samples, names, board, figure):
    """`figure` is 0 for flash and 1 for instructions."""
    samples = [sample for sample in samples if board in sample]
    counts = np.array([[s["parts"].get(name, [0, 0])[figure] for name in names] for s in samples])
    truth = np.array([sample[board][figure] for sample in samples])
    code = truth - [sample["parts"]["apart"][figure] for sample in samples]
    double = np.array([sample["precision"] == "double" for sample in samples])
    a = (counts / truth[:, None])[~double]
    size = np.sqrt((a**2).sum(0) / np.maximum((a != 0).sum(0), 1))
    free = np.array([name in GENERAL or name.startswith(("straight", "MATH")) for name in names])
    ridge = np.diag(np.where(size > 0, size, 1) * np.where(free, 0.01, 0.15))
    wanted = np.r_[(code / truth)[~double], np.zeros(len(names))]
    prices = np.linalg.lstsq(np.vstack([a, ridge]), wanted, rcond=None)[0]
    errors = (counts @ prices - code)[~double] / truth[~double]
    print(
        f"{board} {figure}: errors from {errors.min():.2f} to {errors.max():.2f}, rms {errors.std():.3f}"
    )
    factor = np.mean(code[double] / (counts @ prices)[double]) if double.any() else 1
    return [*prices, factor]


def main():
    FOLDER.mkdir(parents=True, exist_ok=True)
    samples = gather()
    names = sorted({name for sample in samples for name in sample["parts"]} - {"apart"})
    table = np.array([[fit(samples, names, b, k) for b in boards.ESTIMATED] for k in (0, 1)])
    lines = [
        "/* Made by tests/cost/fit_prices.py: each part's bytes of flash and its instructions, on the boards",
        " * of slm_board. A function's price corrects that of its tokens, items and terms. */",
    ]
    for name, prices in zip([*names, "times for double"], table.transpose(2, 0, 1), strict=True):
        halves = ("{" + ", ".join(f"{round(x, 2) + 0:.4g}" for x in half) + "}" for half in prices)
        if abs(prices).max() >= 0.01:
            lines.append(f'{{"{name}", {", ".join(halves)}}},')
    (protocol.ROOT / "src/cost/prices.def").write_text("\n".join([*lines, ""]))


if __name__ == "__main__":
    main()
