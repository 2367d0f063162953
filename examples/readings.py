"""Prints the first rows of a CSV file as C, to stand in for sensors: readings.py MODEL DATA.

With the model's integer export, model.h, as a third argument, the rows are scaled integers."""

import csv
import itertools
import json
import re
import sys
from pathlib import Path
from typing import Any

ROWS = 8


def literal(spec: dict[str, Any], cell: str) -> str:
    if "categories" in spec:
        return str(spec["categories"].index(cell)) if cell in spec["categories"] else "NAN"
    return "NAN" if cell in ("", "?", "NA") else f"{float(cell)!r}f"


def scaled(spec: dict[str, Any], cell: str, macro: str) -> str:
    raw = literal(spec, cell)
    if raw == "NAN" or "categories" in spec:
        return raw.replace("NAN", "MODEL_MISSING")
    return f"(int32_t)(({raw} - MODEL_OFFSET_{macro}) * MODEL_SCALE_{macro})"


def main() -> None:
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    model = json.loads(Path(sys.argv[1]).read_text())
    inputs = model.get("like", model["encoder"])["inputs"]  # --like keeps the earlier ones
    with open(sys.argv[2], newline="") as file:
        rows = list(itertools.islice(csv.DictReader(file), ROWS))
    print(f"#include <math.h>\n\n#define READINGS {len(rows)}\n")
    print("#ifndef PROGMEM\n#define PROGMEM\n#endif\n")
    header = Path(sys.argv[3]).read_text() if len(sys.argv) == 4 else ""
    macros = re.findall(r"#define MODEL_(IN_\w+)", header)
    kind = "int32_t" if header else "float"
    print(f"static const {kind} readings[READINGS][MODEL_INPUTS] PROGMEM = {{")
    for row in rows:
        cells = [
            scaled(spec, row[spec["name"]], macros[k])
            if header
            else literal(spec, row[spec["name"]])
            for k, spec in enumerate(inputs)
        ]
        print("    {" + (", ".join(cells) or "0") + "},")
    print("};")


if __name__ == "__main__":
    main()
