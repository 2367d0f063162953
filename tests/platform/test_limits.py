"""The limits of the machine, as Linux sets them."""

import ctypes
import math
import os
import resource
import subprocess
import time
from pathlib import Path

import pytest
from small_tables import numbers, save

V2 = "1 0 0:1 / /cg rw shared:9 - cgroup2 cgroup2 rw"
V1 = "1 0 0:1 {0} /cg/m rw - cgroup cgroup rw,memory\n"
V1 += "2 0 0:2 {0} /cg/c rw - cgroup cgroup rw,cpu,cpuacct"


class Limits(ctypes.Structure):
    _fields_ = (("bytes", ctypes.c_double), ("cpus", ctypes.c_double))


@pytest.fixture(scope="module")
def read_cgroups(root, tmp_path_factory):
    library = tmp_path_factory.mktemp("cgroup") / "cgroup.so"
    sources = [root / "src/base/platform" / name for name in ("linux/cgroup.c", "posix/files.c")]
    subprocess.run(
        ["cc", "-shared", "-fPIC", f"-I{root}/src", *sources, "-lm", "-o", library], check=True
    )
    function = ctypes.CDLL(str(library)).slm_read_cgroups
    function.restype = Limits
    return function


@pytest.mark.parametrize(
    ("groups", "mounts", "files", "expected"),
    [
        ("0::/", V2, {"memory.max": "max", "cpu.max": "max 100000"}, (math.inf, math.inf)),
        ("0::/", V2, {"memory.max": 5000, "cpu.max": "150000 100000"}, (5000, 1.5)),
        (
            "0::/a/b",
            V2,
            {"a/memory.max": 70, "a/b/memory.max": 90, "a/b/cpu.max": "2 1", "z/memory.max": 1},
            (70, 2),
        ),
        (
            "5:cpuset:/z\n4:memory:/a\n3:cpu,cpuacct:/b",
            V1.format("/"),
            {"m/a/memory.limit_in_bytes": 80, "c/cpu.cfs_quota_us": -1, "c/cpu.cfs_period_us": 100}
            | {"c/b/cpu.cfs_quota_us": 300, "c/b/cpu.cfs_period_us": 100},
            (80, 3),
        ),
        ("4:memory:/box/a", V1.format("/box"), {"m/a/memory.limit_in_bytes": 60}, (60, math.inf)),
        ("", "", {"memory.max": 1}, (math.inf, math.inf)),
    ],
    ids=["none", "root", "nested", "version 1", "container", "no groups"],
)
def test_control_groups(read_cgroups, tmp_path, groups, mounts, files, expected):
    made = {f"cg/{name}": value for name, value in files.items()}
    for name, value in (made | {"proc/self/cgroup": groups, "proc/self/mountinfo": mounts}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{value}\n")
    limits = read_cgroups(bytes(tmp_path))
    assert (limits.bytes, limits.cpus) == expected


@pytest.mark.parametrize("kind", [resource.RLIMIT_AS, resource.RLIMIT_DATA], ids=["-v", "-d"])
def test_running_out_of_memory_gives_the_size_and_a_remedy(slimelm, kind):
    (slimelm.folder / "long.csv").write_text("a,b,y\n" + "1,2,a\n3,4,b\n" * 4_000_000)

    def limit():
        resource.setrlimit(kind, (200_000_000,) * 2)

    error = slimelm("inspect", "long.csv", "--threads", 1, status=1, preexec_fn=limit).stderr
    assert "200 MB" in error and "fewer rows" in error


def test_the_openmp_build_of_openblas_keeps_to_the_threads(slimelm):
    folder = next(Path("/usr/lib").glob("*/openblas-openmp"), None)
    if not folder:
        pytest.skip("needs libopenblas0-openmp")
    words = ["train", save(slimelm, numbers(20_000)), "-o", "m", "--method", "relm"]
    settings = {
        "LD_LIBRARY_PATH": str(folder),
        "OMP_NUM_THREADS": "4",
        "OMP_WAIT_POLICY": "passive",
    }
    process = subprocess.Popen(
        [slimelm.path, *words, "--nodes", "300", "--threads", "2"],
        cwd=slimelm.folder,
        stdout=subprocess.DEVNULL,
        env=os.environ | settings,
    )
    most = 0
    while process.poll() is None:
        most = max(most, len(os.listdir(f"/proc/{process.pid}/task")))
        time.sleep(0.001)
    assert (process.returncode, most) == (0, 2)
