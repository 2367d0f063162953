"""Prints the first rows of a CSV file as C, to stand in for sensors: readings.py MODEL DATA."""

import csv
import itertools
import json
import sys
from pathlib import Path
from typing import Any

ROWS = 8


def literal(spec: dict[str, Any], cell: str) -> str:
    if spec["type"] == "category":
        return str(spec["categories"].index(cell)) if cell in spec["categories"] else "NAN"
    return "NAN" if cell in ("", "?", "NA") else f"{float(cell)!r}f"


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    inputs = json.loads(Path(sys.argv[1]).read_text())["encoder"]["inputs"]
    with open(sys.argv[2], newline="") as file:
        rows = list(itertools.islice(csv.DictReader(file), ROWS))
    print(f"#include <math.h>\n\n#define READINGS {len(rows)}\n")
    print("#ifndef PROGMEM\n#define PROGMEM\n#endif\n")
    print("static const float readings[READINGS][MODEL_INPUTS] PROGMEM = {")
    for row in rows:
        print("    {" + (", ".join(literal(i, row[i["name"]]) for i in inputs) or "0") + "},")
    print("};")


if __name__ == "__main__":
    main()
