"""Prints SIMULATED readings of an installed pump as C: make_site.py MODEL.

It is the pump of ../make_pump.py, with a vibration sensor that reads nearly twice as high. The
first rows are ten of each state, as a technician would label them.
"""

import json
import random
import runpy
import sys
from pathlib import Path

GAIN, TAUGHT_EACH, TESTED = 1.8, 10, 200


def main() -> None:
    pump = runpy.run_path(str(Path(__file__).parent.parent / "make_pump.py"))
    encoder = json.loads(Path(sys.argv[1]).read_text())["encoder"]
    rng, names = random.Random(2), pump["HEADER"].split(",")
    made = (dict(zip(names, pump["reading"](rng).split(","), strict=True)) for _ in range(1000))
    rows = [row for row in made if row["bearing_c"]]
    by_state = [[row for row in rows[TESTED:] if row["state"] == s] for s in encoder["classes"]]
    taught = [same[k] for k in range(TAUGHT_EACH) for same in by_state]
    print(f"#define TAUGHT {len(taught)}\n#define TESTED {TESTED}\n")
    print("static const struct {\n    float in[MODEL_INPUTS];\n    int state;\n} site[] = {")
    for row in taught + rows[:TESTED]:
        values = [
            float(spec["categories"].index(row[spec["name"]]))
            if spec["type"] == "category"
            else float(row[spec["name"]]) * (GAIN if spec["name"].startswith("vib") else 1)
            for spec in encoder["inputs"]
        ]
        cells = ", ".join(f"{value:.4f}f" for value in values)
        print(f"    {{{{{cells}}}, {encoder['classes'].index(row['state'])}}},")
    print("};")


if __name__ == "__main__":
    main()
