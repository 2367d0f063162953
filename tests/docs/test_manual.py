"""The manual's commands and programs run, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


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


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    assert all(f"docs/{page.name}" in PAGES[0].read_text() for page in PAGES[1:])


def test_the_example_table_is_its_generators():
    made = subprocess.run(
        ["python3", ROOT / "examples/make_pump.py"], capture_output=True, check=True
    )
    assert made.stdout == (ROOT / "examples/pump.csv").read_bytes()
