"""A seeded table, written in any dialect or format, gives the same model file."""

import gzip
import io
import random

import pytest

TRAIN = ("--method", "relm", "--nodes", 6, "--lambda", 0.1)
NAMES = ["flow rate", "débit", "count", "mode", "ok", "état"]


def make_rows(rng):
    rows = []
    for _ in range(rng.randint(25, 60)):
        numbers = [round(rng.gauss(0, 3), 2), round(rng.uniform(0, 4e6), 1), rng.randint(0, 5000)]
        mode = rng.choice(["idle", "run, fast", 'a "b"', "x;y|z", "two\nlines", "it's"])
        row = [*numbers, mode, rng.random() < 0.5]
        rows.append([None if rng.random() < 0.04 else v for v in row] + [rng.choice(["+1", "-1"])])
    return rows


def delimited(rows, rng):
    delimiter = rng.choice([",", ";", "\t", "|", "  "])
    group, mark = rng.choice([("", "."), (",", "."), ("", ","), (".", ","), ("\xa0", ",")])
    missing = rng.choice(["NA", "?", "NaN", "null", "#N/A", ""])
    truth = rng.choice([("false", "true"), ("FALSE", "TRUE"), ("No", "Yes"), ("0", "1")])
    quote_all, padding = rng.random() < 0.3, rng.choice(["", "", " "])

    def cell(value):
        if value is None or isinstance(value, bool):
            text = missing if value is None else truth[value]
        elif isinstance(value, str):
            text = value
        else:
            text = f"{value:,}".translate({ord(","): group, ord("."): mark})
        if (
            quote_all
            or any(c in text for c in (delimiter[0], '"', "\n"))
            or (not text and delimiter == "  ")
        ):
            text = '"' + text.replace('"', '""') + '"'
        return padding + text + padding

    end = delimiter * rng.choice([0, 0, 2])
    lines = [delimiter.join(map(cell, row)) + end for row in [NAMES, *rows]]
    for _ in range(rng.choice([0, 3])):
        lines.insert(rng.randint(1, len(lines)), rng.choice(["", delimiter * 5]))
    above = [[], [], ["Pump tests", ""], ["# rig 7, bay 2", "# 2024"], ["sep=" + delimiter[0]]]
    text = "\n".join(rng.choice(above) + lines) + rng.choice(["", "\n", "\n\n"])
    text = text.replace("\n", rng.choice(["\n", "\r\n", "\r"]))
    mark = rng.choice(["", "\ufeff"])
    return (mark + text).encode(
        rng.choice(["utf-8", "utf-16-le", "utf-16-be"]) if mark else "utf-8"
    )


def arff(rows, rng):
    def cell(value):
        if isinstance(value, str):
            return "'" + value.replace("'", "\\'").replace("\n", "\\n") + "'"
        return "?" if value is None else str(value + 0)

    types = ["real", "numeric", "integer", "string", "numeric", "{+1, -1}"]
    lines = [f"@attribute {cell(n)} {t}" for n, t in zip(NAMES, types, strict=True)] + ["@data"]
    sparse = rng.random() < 0.5
    for row in rows:
        listed = [f"{j} {cell(v)}" for j, v in enumerate(row) if v not in (0, "+1")]
        lines.append("{" + ", ".join(listed) + "}" if sparse else ",".join(map(cell, row)))
    return "\n".join(["@relation pumps", *lines]).encode()


def xlsx(rows, rng):
    book = pytest.importorskip("openpyxl").Workbook()
    margin = [None] * rng.randint(0, 2)
    for row in [*rng.choice([[], [["Pump tests"], []]]), NAMES, *rows]:
        book.active.append(margin + row)
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


@pytest.mark.parametrize("seed", range(8))
def test_same_model(slimelm, put, tmp_path, seed):
    rng = random.Random(seed)
    rows = make_rows(rng)
    expected = None
    for write in [arff, arff, xlsx] + [delimited] * 15:
        data = write(rows, rng)
        packed = gzip.compress(data) if rng.random() < 0.2 else data
        path = "-" if rng.random() < 0.3 else put(packed)
        slimelm("train", path, "-o", "model", *TRAIN, input=packed, text=False)
        model = (tmp_path / "model").read_text()
        expected = expected or model
        assert model == expected, data
