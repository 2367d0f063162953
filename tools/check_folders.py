"""Holds the order of the folders: each may include only itself and those before it."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ORDER = (
    *("platform", "core", "simd", "linalg", "runtime", "cost", "table", "encode", "nodes"),
    *("window", "model", "validate", "solve", "methods", "export", "report", "train"),
)
# Whatever the order allows, these work on a finished model, and so serve every method alike.
APART_FROM_METHODS = ("export", "report")


def allowed(path: Path) -> set[str]:
    """The folders of src/ that a file may include from."""
    if path.parts[0] != "src":
        return {"platform"} if path.parts[0] == "cli" else set()
    folder = path.parts[1]
    before = set(ORDER[: ORDER.index(folder) + 1])
    return before - {"methods"} if folder in APART_FROM_METHODS else before


def main() -> int:
    faults = 0
    for top in ("src", "cli", "include", "python", "examples"):
        for file in sorted((ROOT / top).rglob("*.[ch]")):
            path = file.relative_to(ROOT)
            for name in re.findall(r'^\s*#\s*include\s*["<](.*)[">]', file.read_text(), re.M):
                folder = name.split("/")[0]
                if ".." in name or (
                    "/" in name and folder in ORDER and folder not in allowed(path)
                ):
                    print(f"{path} may not include {name}")
                    faults += 1
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
