"""The manual's commands and programs run, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FIGURES = sorted((ROOT / "docs/benchmarks").glob("*.md"))
PAGES = MANUAL + FIGURES


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def commands(page):
    return [b for b in blocks(page, "sh") if not b.startswith(("./dev", "pip "))]


def programs(page):
    return [b for b in blocks(page, "c") if "int main" in b and "<slimelm/" in b]


def pages_with(find):
    return pytest.mark.parametrize("page", [p for p in PAGES if find(p)], ids=lambda p: p.name)


@pages_with(commands)
def test_commands(page, slimelm, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = f"{slimelm.path.parent}{os.pathsep}{os.environ['PATH']}"
    script = ["bash", "-euxo", "pipefail", "-c", "\n".join(commands(page))]
    done = subprocess.run(
        script,
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr


@pages_with(programs)
def test_programs(page, build, tmp_path):
    for program in programs(page):
        (tmp_path / "main.c").write_text(program)
        link = (f"-L{build}", f"-Wl,-rpath,{build}", "-lslimelm")
        subprocess.run(
            ["cc", "-Wall", "-Werror", f"-I{ROOT}/include", "main.c", *link],
            cwd=tmp_path,
            check=True,
        )
        assert subprocess.run("./a.out", cwd=tmp_path, capture_output=True, check=True).stdout


# What the Python page's fragments take as given, made after its first, complete example.
GIVEN = """
import pandas, slimelm
batches = [(X_train[:70], y_train[:70]), (X_train[70:], y_train[70:])]
classifier, regressor = model, slimelm.SlimELMRegressor().fit(X_train, y_train)
table = pandas.read_csv("pump.csv").iloc[:300]
table.to_parquet("readings/0.parquet")
"""


def test_python_examples(build, tmp_path):
    first, *others = blocks(ROOT / "docs/python.md", "python")
    (tmp_path / "readings").mkdir()
    shutil.copy(ROOT / "examples/pump.csv", tmp_path)
    paths = {"PYTHONPATH": str(ROOT / "python"), "SLIMELM_BUILD": str(build), "MPLBACKEND": "agg"}
    script = "\n".join([first, GIVEN, *(f"model = classifier\n{block}" for block in others)])
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env=os.environ | paths,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    assert all(f"docs/{page.name}" in MANUAL[0].read_text() for page in MANUAL[1:])
    index = ROOT / "docs/benchmarks/README.md"
    assert all(f"({page.name})" in index.read_text() for page in FIGURES if page != index)


def test_the_example_table_is_its_generators():
    made = subprocess.run(
        ["python3", ROOT / "examples/make_pump.py"], capture_output=True, check=True
    )
    assert made.stdout == (ROOT / "examples/pump.csv").read_bytes()
