"""Programs depend on the command's options and JSON keys, and on the Python package's signatures.

No line may be taken out of command.txt or python.txt. To add lines for what is new, run this with
SLIMELM_RECORD=1.
"""

import importlib
import inspect
import os
import re
from pathlib import Path

from small_tables import classes, numbers, save

# Objects whose keys are the user's names, or vary with the method.
OPEN = re.compile(r"(by_class|by_target|details|node_kinds|options|columns|decision)$")
TYPES = {bool: "boolean", int: "number", float: "number", str: "string"}

RUNS = """\
train {data} -o online.json --method reos-elm --nodes 8
update online.json {data}
train {data} -o auto.json
train {data} -o model.json --method cp-relm-2 --nodes 8
inspect auto.json
inspect model.json
inspect {data}
predict model.json {data}
eval model.json {data}
cv {data} --method relm --nodes 4,8
compare {data} --methods relm,kernel-elm --nodes 4
export model.json -o model.h --force --check {data}
report model.json {data} -o report.html
methods"""

# What format 2 added, on its recorded models and on a table of steps.
LATER_RUNS = """\
train {step} -o step.json --effort low
inspect {folder}/classes.json
inspect {folder}/numbers.json
inspect {folder}/labels.json
inspect {folder}/normal.json
inspect {folder}/hum.json
eval {folder}/classes.json {folder}/rows.csv
eval {folder}/labels.json {folder}/rows.csv
eval {folder}/normal.json {folder}/rows.csv --target y --normal a
export {folder}/classes.json -o later.h --learn --check {folder}/rows.csv
export {folder}/hum.json -o hum.h --precision int8 --check {folder}/samples.csv"""


def keys(value, path=""):
    if isinstance(value, dict):
        for key, member in value.items():
            yield from keys(member, f"{path}.{'*' if OPEN.search(path) else key}")
    elif isinstance(value, list):
        for member in value:
            yield from keys(member, f"{path}[]")
    elif value is not None:
        yield f"{path} {TYPES[type(value)]}"


def options(slimelm):
    for command in re.findall(r"^  (\w+)  ", slimelm("--help").stdout, re.M):
        text = slimelm(command, "--help").stdout
        for letter, name, argument in re.findall(r"^  (?:(-\w), )?(--\S+)(?: (\S+))?", text, re.M):
            for value in argument.split("|") if "|" in argument else ["VALUE" * bool(argument)]:
                for spelling in filter(None, (letter, name)):
                    yield f"{command} {spelling} {value}".strip()


def check(name, found):
    """Nothing promised is lost, and nothing new goes unrecorded."""
    record = Path(__file__).with_name(name)
    promised = set(record.read_text().splitlines())
    if os.environ.get("SLIMELM_RECORD"):
        promised |= found
        record.write_text("".join(f"{line}\n" for line in sorted(promised)))
    # An option that takes any value still takes each word that it once listed.
    lost = {line for line in promised - found if f"{line.rpartition(' ')[0]} VALUE" not in found}
    assert sorted(lost) == [], "these were promised"
    assert sorted(found - promised) == [], "record these with SLIMELM_RECORD=1"


def test_the_command(slimelm):
    found = set(options(slimelm))
    found |= {f"train --method {method['name']}" for method in slimelm.json("methods")}
    for frame in (classes(), numbers()):
        frame.insert(0, "mode", ["on" if x > 0 else "off" for x in frame.x2])
        frame["x2"] = frame.x2.abs()
        for run in RUNS.format(data=save(slimelm, frame)).splitlines():
            found |= {f"{run.split()[0]} {key}" for key in keys(slimelm.json(*run.split()))}
    # A steep node can stand in for one step, but a corner takes rules.
    inputs = numbers()[["x1", "x2"]]
    corner = (inputs.x1 > 0.2) & (inputs.x2 > 0)
    step = save(slimelm, inputs.assign(y=2.5 * corner + (inputs.x1 < -0.3)), "step.csv")
    folder = Path(__file__).with_name("format-2")
    for run in LATER_RUNS.format(step=step, folder=folder).splitlines():
        found |= {f"{run.split()[0]} {key}" for key in keys(slimelm.json(*run.split()))}
    check("command.txt", found)


def parameters(name, function):
    yield name
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        where = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else f"at {place}"
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
        yield f"{name}({parameter.name}{default}) {where}"


def signatures(name, thing):
    """Leaves out what scikit-learn adds, which changes with its version."""
    if not inspect.isclass(thing):
        yield from parameters(name, thing)
    elif issubclass(thing, Warning):
        yield f"{name} {thing.__base__.__name__}"
    else:
        yield from parameters(name, thing)
        for member, value in inspect.getmembers(thing, inspect.isfunction):
            if not member.startswith("_") and value.__module__.startswith("slimelm"):
                yield from parameters(f"{name}.{member}", value)


def test_the_python_package():
    found = set()
    for module in map(importlib.import_module, ("slimelm", "slimelm.dask", "slimelm.plots")):
        for name in module.__all__:
            found.update(signatures(f"{module.__name__}.{name}", getattr(module, name)))
    check("python.txt", found)
