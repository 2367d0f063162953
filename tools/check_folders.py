"""Holds the order of the folders, and refuses files that depend on each other in a circle."""

import re
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# What each folder of src/ may include from, besides itself. The model, its stages and the compiler
# know each other through tables of functions, so among those three only files keep an order.
CHAIN = {"base", "device", "data", "stage", "model", "compile"}
USES = {
    "device": set[str](),
    "base": set[str](),
    "data": {"base"},
    "stage": CHAIN,
    "model": CHAIN,
    "compile": CHAIN,
    "emit": CHAIN,
    "fit": CHAIN,
    "report": CHAIN | {"emit"},
    "train": CHAIN | {"fit"},
}
SHARED_WITH_COMMAND = ("base/platform/", "base/digits.h", "base/json.h", "base/text.h")
# An optional stage X is known only to stage/X, fit/X and report/X.c, and to those named here.
STAGE_ROW = re.compile(r"^(?:FRONT|STAGE)\((\w+),", re.M)
STAGES = set(STAGE_ROW.findall((ROOT / "src/stage/stages.def").read_text()))
ALSO_KNOWN_TO = {
    "decision": ("",),  # it is part of every answer that names a class
    "events": (
        "stage/window/paced.",
        "model/read",
        "model/stream.",
        "fit/interface.",
        "fit/kept_scales.",
        "train/cv/",
    ),
    "guard": ("stage/learner/", "compile/quantise/", "emit/onnx/", "train/"),
    "learner": ("train/",),
    "window": ("fit/events/",),
}
INCLUDE = re.compile(r'^\s*#\s*include\s*["<](.*)[">]', re.M)
DEFINITION = re.compile(
    r"^(?!static|typedef)\w[^;{}()=#]*?\b((?:slm|slimelm|cli)_\w+)\([^;{}]*\)\n\{", re.M
)
COMMENT_OR_STRING = re.compile(r'/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.S)

Sources = dict[Path, str]


def may_know_stage(path: Path, stage: str) -> bool:
    own = (f"stage/{stage}/", f"fit/{stage}/", f"report/{stage}.")
    users = own + ALSO_KNOWN_TO.get(stage, ())
    return stage not in STAGES or path.relative_to("src").as_posix().startswith(users)


def may_include(path: Path, name: str) -> bool:
    folder = name.split("/")[0]
    if ".." in name:
        return False
    if folder not in USES:
        return True
    if path.parts[0] == "src":
        if folder == "stage" and not may_know_stage(path, name.split("/")[1]):
            return False
        return folder == path.parts[1] or folder in USES[path.parts[1]]
    return path.parts[0] == "cli" and name.startswith(SHARED_WITH_COMMAND)


def out_of_order(sources: Sources) -> list[str]:
    return [
        f"{path} may not include {name}"
        for path, text in sources.items()
        for name in INCLUDE.findall(text)
        if not may_include(path, name)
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
