"""Makes src/compile/prices.def. Run it after a change to src/device or to the straight code:

    PYTHONPATH=.:tests/support python tests/cost/fit_prices.py

It builds random models for each board, and trained ones, on sets that bench/devices.py does not
use. The prices are those that give the least relative error. There are too many for that alone, so
each is a first guess times three factors that are held near 1: one for the part, one for the
board, and one for the pair.
"""

import contextlib
import functools
import itertools
import json
import re

import numpy as np
from made_models import Made, random_inputs, random_model

from bench import boards, data, exporting, protocol

FOLDER = protocol.RESULTS / "prices"
SETS = ("australian", "balance", "cardiotocography", "eucalyptus", "german", "vowel", "wilt")
SETS += ("ionosphere", "mammography", "phoneme", "yeast", "splice", "churn", "bank_marketing")
SETS += ("satimage", "dry_bean", "libras", "arrhythmia", "banknote", "sonar", "liver", "spect")
TARGETS = (
    "autompg",
    "boston",
    "energy",
    "stock",
    "winequality_red",
    "colleges",
    "space_ga",
    "socmob",
)
NORMAL = ("banknote", "yacht", "autompg", "boston", "ionosphere")
TRAININGS = {
    "default": (),
    "tiny": ("--keep", 4),
    "quick": ("--max-instructions", 700),
    "quicker": ("--max-instructions", 400),
}
SHAPE = (160, 16)  # the harness is then built only once
GENERAL = ("token", "item", "term", "item_q", "term_q")  # for functions that have no price yet
SPREADS = (0.5, 1.5, 0.3)  # of those factors' logarithms
NOISE = 0.04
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


def measure(model, precision, layout, function, fold):
    """Each board's flash and instructions."""
    options = ("--precision", precision, "--optimise", layout, "--threads", 1, "--json")
    told = json.loads(protocol.slimelm("export", model, "-o", FOLDER / "m.h", "--force", *options))
    rows = exporting.raw_rows(model, fold) if fold else rows_for(model)
    rows = rows[:: max(len(rows) // 24, 1)]
    rows = boards.fixed_rows(FOLDER / "m.h", rows) if "int" in precision else rows
    rows = np.pad(rows, [(0, 0), (0, SHAPE[0] - rows.shape[1])])
    value = {"double": "float64", "float": "float32"}.get(precision, "int32")
    figures = {}
    for name, board in boards.ESTIMATED.items():
        if board is not boards.AVR or (precision != "double" and told["ram_bytes"] < 1500):
            with contextlib.suppress(boards.DoesNotFit):
                firmware = boards.exported(board, FOLDER / "m.h", value, SHAPE, function=function)
                figures[name] = [firmware.added()[0], firmware.run(rows).instructions]
    return figures


def sample(key, model, precision, layout, quickest=True, fold=None):
    """Those figures, which are kept under `key`, and the parts of the export."""
    classifies = quickest and json.loads(model.read_text())["encoder"].get("classes")
    function = "predict" if "int" not in precision else "classify_q" if classifies else "predict_q"
    record = FOLDER / f"{key}.result"
    if not record.exists():
        record.write_text(json.dumps(measure(model, precision, layout, function, fold)))
    listed = boards.call(protocol.BUILD / "export_simulate", model, precision, layout, function)
    lines = (line.split(",") for line in listed.decode().splitlines())
    parts = {name: [float(a), float(b)] for name, a, b in lines}
    return json.loads(record.read_text()) | {"parts": parts, "precision": precision, "key": key}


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
        samples.append(sample(seed, made.save(FOLDER / "m.json"), *way, seed % 4 > 0))
    for name, training in itertools.product(data.present(SETS + TARGETS), TRAININGS):
        model = FOLDER / f"{name}-{training}.json"
        if not model.exists():
            task = ("--task", "regression" if name in TARGETS else "classification")
            rows = protocol.folds(name)[0].train
            protocol.slimelm(
                "train", rows, "-o", model, "--threads", 1, *task, *TRAININGS[training]
            )
        ways = [("int8", "speed"), ("int8", "size"), ("float", "size")]
        for way in ways[: {"default": 3, "tiny": 2}.get(training, 1)]:
            key = "-".join([model.stem, *way])
            samples.append(sample(key, model, *way, fold=protocol.folds(name)[0]))
    for name in data.present(NORMAL):
        model = FOLDER / f"{name}-normal.json"
        if not model.exists():
            rows = protocol.folds(name)[0].train
            protocol.slimelm("train", rows, "-o", model, "--task", "anomaly", "--ignore", "target")
        for precision in ("int8", "float"):
            samples.append(sample(f"{model.stem}-{precision}", model, precision, "size"))
    return samples


@functools.cache
def tokens():
    """Each runtime function's, counted as src/compile/estimate.c does."""
    text = "".join(path.read_text() for path in (protocol.ROOT / "src/device").glob("*.h"))
    text = re.sub(r"/\*.*?\*/", "", text, flags=re.S)
    found = re.findall(r"inline \w+\s+slm_rt_(\w+)\([^{]*(.*?)\n}", text, re.S)
    return {name: len(re.findall(r"[-+*/<>=&|^?[;]", body)) for name, body in found}


def is_floating(name):
    return "_q" not in name and not re.match(
        "integers|memcpy|argument|position|mask bit|wide|token", name
    )


def first_guess(name, figure):
    """For a board with floating point in hardware. Each pattern has bytes and instructions."""
    guesses = {
        "MATH": (500, 1),
        "floats|integers|memcpy": (30, 15),
        "argument|token": (2, 5),
        "straight (spilt|distant) (term|effect)|straight wide effect": (1.5, 0.7),
        "straight.*(term|effect|copy)": (6, 3),
        "straight (wrapped|wide|far|else)": (3, 1),
        "straight test": (10, 4),
        "straight (log|tanh|sigmoid)": (20, 60),
        "straight": (14, 8),
        "(logs|tanh|sigmoid|gaussian|softmax|labels|couple).* item|logs_q term": (1, 60),
        "(dense|masked|sparse|unrolled|categories).* item": (1, 25),
        "position|wide term|numbers_q term": (6, 2),
        ".*item": (1, 12),
        ".*term|mask bit": (1, 7),
    }
    if name in tokens():
        return 1.7 * tokens()[name]
    return next((g[figure] for pattern, g in guesses.items() if re.match(pattern, name)), 10)


def fit(samples, names, figure):
    """Prices by board and name. `figure` is 0 for flash and 1 for instructions."""
    runs = [
        (s, b, s[name][figure])
        for b, name in enumerate(boards.ESTIMATED)
        for s in samples
        if name in s
    ]
    counts = np.array([[s["parts"].get(n, [0, 0])[figure] for n in names] for s, _, _ in runs])
    counts *= [name not in GENERAL for name in names]
    board, truth = np.array([b for _, b, _ in runs]), np.array([t for _, _, t in runs])
    code = truth - [s["parts"]["apart"][figure] for s, _, _ in runs]
    plain = np.array([s["precision"] != "double" for s, _, _ in runs])
    guess, kind = (
        np.array([first_guess(n, figure) for n in names]),
        np.array([is_floating(n) for n in names]),
    )
    n = len(names)
    # From the factors' logarithms to those of the 4n prices.
    by_board = np.kron(np.eye(4), np.c_[kind, ~kind])
    factors = np.hstack([np.tile(np.eye(n), (4, 1)), by_board, np.eye(4 * n)])
    factors *= np.repeat(SPREADS, [n, 8, 4 * n])
    for shared in (
        "floats",
        "memcpy",
        "MATH(exp)",
        "MATH(log)",
        "MATH(sqrt)",
    ):  # the C library differs far more
        factors[names.index(shared) :: n, n + 8 :] *= 6
    a = (np.eye(4)[board][:, :, None] * counts[:, None, :]).reshape(len(runs), -1) / truth[:, None]
    z = np.zeros(factors.shape[1])
    for _ in range(40):  # Gauss-Newton on the logarithms, with short steps and Cauchy's weights
        terms = a[plain] * np.tile(guess, 4) * np.exp(factors @ z)
        total = terms.sum(1) + (1 - code / truth)[plain]
        weight = 1 / NOISE / np.sqrt(1 + (np.log(total) / 0.15) ** 2)
        slope = (terms / total[:, None] * weight[:, None]) @ factors
        step = np.linalg.solve(
            slope.T @ slope + np.eye(len(z)), slope.T @ (np.log(total) * weight) + z
        )
        z -= step / max(1, abs(factors @ step).max())
    prices = np.tile(guess, 4) * np.exp(factors @ z)
    ratios = code / truth / (a @ prices)
    double = [np.mean(ratios[~plain & (board == b)]) if b != 2 else 1 for b in range(4)]
    return np.c_[prices.reshape(4, n) * ((counts.any(0)) | np.isin(names, GENERAL)), double]


def main():
    FOLDER.mkdir(parents=True, exist_ok=True)
    samples = gather()
    names = sorted(
        {name for sample in samples for name in sample["parts"]} - {"apart"} | set(GENERAL)
    )
    table = np.array([fit(samples, names, figure) for figure in (0, 1)])
    lines = [
        "/* Made by tests/cost/fit_prices.py: each part's bytes of flash and its instructions,",
        " * on the boards of slm_board. A runtime function's name stands for its code. */",
    ]
    for name, prices in zip([*names, "times for double"], table.transpose(2, 0, 1), strict=True):
        halves = ("{" + ", ".join(f"{round(x, 2) + 0:.4g}" for x in half) + "}" for half in prices)
        if abs(prices).max() >= 0.01:
            lines.append(f'{{"{name}", {", ".join(halves)}}},')
    (protocol.ROOT / "src/compile/prices.def").write_text("\n".join([*lines, ""]))


if __name__ == "__main__":
    main()
