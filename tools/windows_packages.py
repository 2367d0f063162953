"""Packs a Windows build as a zip and a wheel: windows_packages.py BUILD DEPENDENCIES DESTINATION"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
STRIP = "x86_64-w64-mingw32-strip"


def run(*words: str | Path) -> None:
    subprocess.run(words, check=True, stdout=subprocess.DEVNULL)


def place(program: Path, dependencies: Path, folder: Path) -> None:
    """Windows looks for a DLL beside the program or library that needs it."""
    shutil.copytree(dependencies / "bin", folder, dirs_exist_ok=True)
    run(STRIP, program, "-o", folder / program.name)


def make_wheel(build: Path, dependencies: Path, destination: Path, scratch: Path) -> str:
    """Adds the binaries to a wheel of the Python files alone. Returns its NAME-VERSION."""
    settings = ("-Cwheel.cmake=false", "-Cwheel.platlib=true")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", *settings, "-w", scratch, ROOT)
    wheel = (sys.executable, "-m", "wheel")
    run(*wheel, "tags", "--remove", "--platform-tag=win_amd64", next(scratch.glob("*.whl")))
    run(*wheel, "unpack", "-d", scratch / "unpacked", next(scratch.glob("*.whl")))
    (top,) = (scratch / "unpacked").iterdir()
    place(build / "libslimelm.dll", dependencies, top / "slimelm")
    place(build / "cli/slimelm.exe", dependencies, top / f"{top.name}.data/scripts")
    licences = top / f"{top.name}.dist-info/licenses"
    shutil.copytree(dependencies / "licences", licences, dirs_exist_ok=True)
    run(*wheel, "pack", "-d", destination, top)
    return top.name


def make_zip(build: Path, dependencies: Path, destination: Path, top: Path) -> None:
    for program in ("libslimelm.dll", "cli/slimelm.exe"):
        place(build / program, dependencies, top / "bin")
    shutil.copytree(ROOT / "include", top / "include")
    shutil.copytree(dependencies / "licences", top / "licences")
    shutil.copy(ROOT / "LICENSE", top / "licences/slimelm.txt")
    (top / "lib").mkdir()
    shutil.copy(build / "libslimelm.dll.a", top / "lib")
    shutil.make_archive(str(destination / top.name), "zip", top.parent, top.name)


def main() -> None:
    build, dependencies, destination = (Path(word).resolve() for word in sys.argv[1:])
    destination.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        name = make_wheel(build, dependencies, destination, Path(scratch))
        make_zip(build, dependencies, destination, Path(scratch, f"{name}-windows-x64"))


if __name__ == "__main__":
    main()
