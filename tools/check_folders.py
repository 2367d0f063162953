"""Holds the order of the folders, and refuses files that depend on each other in a circle."""

import re
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ORDER = (
    *("platform", "core", "simd", "linalg", "runtime", "cost", "table", "encode", "nodes"),
    *("window", "model", "validate", "solve", "methods", "export", "report", "train"),
)
# Whatever the order allows, these work on a finished model, and so serve every method alike.
APART_FROM_METHODS = ("export", "report")
INCLUDE = re.compile(r'^\s*#\s*include\s*["<](.*)[">]', re.M)
DEFINITION = re.compile(
    r"^(?!static|typedef)\w[^;{}()=#]*?\b((?:slm|slimelm|cli)_\w+)\([^;{}]*\)\n\{", re.M
)
COMMENT_OR_STRING = re.compile(r'/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.S)

Sources = dict[Path, str]


def allowed(path: Path) -> set[str]:
    """The folders of src/ that a file may include from."""
    if path.parts[0] != "src":
        return {"platform"} if path.parts[0] == "cli" else set()
    folder = path.parts[1]
    before = set(ORDER[: ORDER.index(folder) + 1])
    return before - {"methods"} if folder in APART_FROM_METHODS else before


def out_of_order(sources: Sources) -> list[str]:
    return [
        f"{path} may not include {name}"
        for path, text in sources.items()
        for name in INCLUDE.findall(text)
        if ".." in name or ("/" in name and name.split("/")[0] in set(ORDER) - allowed(path))
    ]


def unit(path: Path) -> Path:
    """A source file and its header count as one."""
    return path.with_name(path.name.split(".")[0])


def dependencies(sources: Sources) -> dict[Path, set[Path]]:
    """A file depends on those that it includes, and on those whose functions it names."""
    code = {path: COMMENT_OR_STRING.sub("", text) for path, text in sources.items()}
    home = {name: unit(path) for path in code for name in DEFINITION.findall(code[path])}
    graph: dict[Path, set[Path]] = {unit(path): set() for path in sources}
    for path, text in sources.items():
        included = {
            top / name for name in INCLUDE.findall(text) for top in (Path("src"), path.parent)
        }
        uses = {unit(file) for file in included & sources.keys()}
        if path.suffix != ".h":
            uses |= {
                home[word] for word in re.findall(r"\b\w+(?=[(,;)])", code[path]) if word in home
            }
        graph[unit(path)] |= uses - {unit(path)}
    return graph


def circles(sources: Sources) -> list[str]:
    graph = dependencies(sources)
    found: list[str] = []
    while True:
        try:
            TopologicalSorter(graph).prepare()
            return found
        except CycleError as error:
            circle = error.args[1][::-1]
            found.append("a circle: " + " uses ".join(map(str, circle)))
            graph[circle[0]].discard(circle[1])


def read(*tops: str) -> Sources:
    files = [file for top in tops for file in sorted((ROOT / top).rglob("*.[ch]"))]
    return {file.relative_to(ROOT): file.read_text() for file in files}


def main() -> int:
    faults = out_of_order(read("src", "cli", "include", "python", "examples"))
    faults += circles(read("src")) + circles(read("cli"))
    for fault in faults:
        print(fault)
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
