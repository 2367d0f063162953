"""Speed and memory beside the peers. Run it on an idle machine."""

import argparse
import ctypes
import re
import warnings
from pathlib import Path

from threadpoolctl import threadpool_info

from bench.reproduce.library import library
from bench.speed.prediction import prediction
from bench.speed.streaming import streaming
from bench.speed.training import defaults, least_squares, threads

PARTS = {part.__name__: part for part in (defaults, least_squares, threads, prediction, streaming)}


def describe_machine() -> None:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    library().openblas_get_corename.restype = ctypes.c_char_p
    print(f"CPU: {model[1] if model else 'unknown'}")
    print(f"slimelm's BLAS kernels: {library().openblas_get_corename().decode()}")
    for pool in threadpool_info():
        if pool["user_api"] == "blas":
            print(f"Loaded: {pool['prefix']} {pool['version']}, {pool.get('architecture')} kernels")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)} (default: all)")
    parts = parser.parse_args().parts or list(PARTS)
    if not set(parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    warnings.simplefilter("ignore")  # the peers' notes on convergence
    describe_machine()
    for name in parts:
        print(f"\n{PARTS[name].__doc__}", flush=True)
        PARTS[name]()


if __name__ == "__main__":
    main()
