"""Runs clang-tidy on the project's C files, once each, with the flags that the build uses."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"


def check(file: str) -> bool:
    command = ["clang-tidy", "--quiet", "-p", str(BUILD / "tidy"), file]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        print(done.stdout or done.stderr, flush=True)
    return done.returncode == 0


def main() -> int:
    # A kernel is compiled once for each instruction set; one of them is enough here.
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    own = {c["file"]: c for c in commands[::-1] if not Path(c["file"]).is_relative_to(BUILD)}
    (BUILD / "tidy").mkdir(exist_ok=True)
    (BUILD / "tidy" / "compile_commands.json").write_text(json.dumps(list(own.values())))
    files = [str(Path(name).resolve()) for name in sys.argv[1:]] or sorted(own)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return int(not all(list(pool.map(check, files))))


if __name__ == "__main__":
    sys.exit(main())
