"""Firmware that calls any of the functions of an export named `m`, as its prototypes declare them.

Each row that the harness reads is one call: the function's number, and the arrays that it reads.
"""

import json
import re

import numpy as np
import pandas as pd

from bench import boards

TYPES = {"double": "f8", "float": "f4", "int32_t": "i4", "int16_t": "i2"}
WORDS = (130, 32)  # read and written in a call; the harness is then built only once


class Export:
    def __init__(self, header):
        self.header = header
        public = header.read_text().split("/* The rest is private")[0]
        self.macros = dict(re.findall(r"#define M_(\w+) \(?([-+.\de]+)", public))
        self.functions = {
            name: (returns == "int", [word.strip() for word in parameters.split(",")])
            for returns, name, parameters in re.findall(r"(int|void) m_(\w+)\((.*)\);", public)
            if name != "push_many"  # its arrays have no fixed length
        }
        self.inputs, self.outputs = int(self.macros["INPUTS"]), int(self.macros["OUTPUTS"])
        self.hop = int(self.macros.get("HOP", 1))

    def arrays(self, function, read):
        """The type and length of each array that a function reads, or writes."""
        found = (
            re.fullmatch(r"(const )?(\w+) \w+\[(\d*)]", p) for p in self.functions[function][1]
        )
        return [(np.dtype(TYPES[m[2]]), int(m[3])) for m in found if m and bool(m[1]) == read]

    def resets(self, function):
        """The functions that start the state which this one takes."""
        state = [p.removeprefix("const ") for p in self.functions[function][1] if "*" in p]
        return [n for n, (_, own) in self.functions.items() if n.endswith("reset") and own == state]

    def taken_by(self, function, rows):
        """Raw rows, as the first array of a function. A window takes several, a hop on
        from the last window."""
        kind, length = self.arrays(function, True)[0]
        if "summary" in self.functions and function != "push":
            return self.summaries("summary_q" if kind.kind == "i" else "summary", rows)
        if kind.kind == "i":
            (offset, scale), least = self.scales("IN_", 1), np.iinfo(kind).min
            scaled = np.float64((np.float32(rows) - offset) * scale).clip(least + 1, -1 - least)
            rows = np.where(np.isnan(rows), least, np.trunc(scaled + np.copysign(0.5, scaled)))
        stride = rows.shape[1] * (1 if function == "push" else self.hop)
        return np.lib.stride_tricks.sliding_window_view(rows.ravel(), length)[::stride]

    def summaries(self, function, rows):
        """What that function copies from a stream of the rows, at each window's end."""
        calls, first = [], int(self.macros.get("WINDOW", 1)) - 1
        for k, row in enumerate(self.taken_by("push", rows)):
            calls += [("push", row), *[(function,)] * (k >= first and (k - first) % self.hop == 0)]
        done = Calls(boards.HOST, self, ["push", function], ["-O0"]).run(calls)
        return list(done["out"][done["function"] == function])

    def scales(self, group, otherwise):
        """The offsets and the scales of the inputs' integers, or the outputs'."""
        names = [name for name in self.macros if name.startswith(group)] or [""]
        offsets = [self.macros.get(f"OFFSET_{name}", 0) for name in names]
        scales = [self.macros.get(f"SCALE_{name}", otherwise) for name in names]
        return np.array([offsets, scales], float).astype(np.float32)


def raw_rows(model, frame):
    """A frame's inputs, in the order and the units of the export."""
    file = json.loads(model.read_text())
    front = file.get("window") or file.get("spectrum") or file.get("dynamic")
    columns = [
        frame[spec["name"]].map({label: k for k, label in enumerate(spec["categories"])})
        if "categories" in spec
        else pd.to_numeric(frame[spec["name"]])
        for spec in (front["channels"] if front else file["encoder"]["inputs"])
    ]
    return np.array(columns or [np.zeros(len(frame))], float).T


def words(kind, length):
    """Each array starts where a double may."""
    return (kind.itemsize * length + 7) // 8 * 2


class Calls:
    def __init__(self, board, export, functions, flags=("-Os",)):
        self.export = export
        self.functions = list(dict.fromkeys(n for f in functions for n in (*export.resets(f), f)))
        read = max(2 + sum(words(*a) for a in export.arrays(f, True)) for f in self.functions)
        wrote = max(sum(words(*a) for a in export.arrays(f, False)) for f in self.functions)
        self.shape = (max(read, WORDS[0]), max(wrote, WORDS[1]))
        states = {p.split()[-2] for f in self.functions for p in export.functions[f][1] if "*" in p}
        lines = [f'#include "{export.header.name}"', *(f"static {s} {s}_;" for s in states)]
        lines.append("int subject(const VALUE *in, VALUE *out)\n{")
        for k, function in enumerate(self.functions):
            test = f"if (in[0] == {k}) " * (function != self.functions[-1])
            lines.append(f"    {test}return {self.call(function)};")
        source = export.header.with_name("calls.c")
        source.write_text("\n".join([*lines, "}\n"]))
        self.firmware = boards.Firmware(board, source, "int32", self.shape, flags)

    def call(self, function):
        returns, parameters = self.export.functions[function]
        arguments = [f"&{p.split()[-2]}_" for p in parameters if "*" in p]
        for read, name, place in ((True, "in", 2), (False, "out", 0)):
            for array in self.export.arrays(function, read):
                arguments.append(f"(void *)({name} + {place})")
                place += words(*array)
        return f"m_{function}({', '.join(arguments)}){'' if returns else ', 0'}"

    @property
    def flash(self):
        return self.firmware.added()[0]

    def run(self, calls):
        """Makes the calls, each a function's name and the arrays that it reads, after resetting any
        state. Returns a frame of each one's `function`, `result`, `out` and `instructions`."""
        resets = [(name,) for name in self.functions if name.endswith("reset")]
        calls = [*resets, *calls]
        rows = np.zeros((len(calls), self.shape[0]), np.int32)
        for row, (function, *arrays) in zip(rows, calls, strict=True):
            row[0], place = self.functions.index(function), 2
            for values, (kind, n) in zip(arrays, self.export.arrays(function, True), strict=True):
                row[place:].view(kind)[:n] = values
                place += words(kind, n)
        answers = self.firmware.run(rows)
        done = {"function": [call[0] for call in calls], "result": answers.labels}
        done["out"] = list(map(self.written, done["function"], answers.out))
        return pd.DataFrame(done | {"instructions": answers.each})[len(resets) :]

    def written(self, function, out):
        parts, place = [np.zeros(0)], 0
        for kind, length in self.export.arrays(function, False):
            parts.append(out[place:].copy().view(kind)[:length])
            place += words(kind, length)
        return np.concatenate(parts)

    def instructions(self, function, rows):
        """For one answer, on raw rows. A stream's answer takes a hop of calls."""
        export = self.export
        read = export.arrays(function, True)
        if function != "push" and "summary" in export.functions:
            rows = rows[: int(export.macros.get("WINDOW", 1)) + 15 * export.hop]
        truths = [np.eye(length)[0] for _, length in read[1:]]
        calls = (
            [(function, row, *truths) for row in export.taken_by(function, rows)] if read else []
        )
        if function != "push":
            return self.run(calls[:16] or [(function,)])["instructions"].mean()
        first = int(export.macros.get("WINDOW", 1))
        return self.run(calls[: first + 3 * export.hop])["instructions"][first:].sum() / 3
