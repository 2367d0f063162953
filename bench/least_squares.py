"""Accuracy of the least-squares methods with their defaults, on the 12 regression sets."""

import argparse

import numpy as np

from bench import data, protocol


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=["relm", "cp-relm-2", "dp-relm-2"])
    names = data.present(protocol.REGRESSION)
    rows, errors = [], {}
    for method in parser.parse_args().methods:
        results = [protocol.measure(name, "--method", method) for name in names]
        errors[method] = float(np.mean([result["score"] for result in results]))
        nodes, numbers, seconds = (
            protocol.geometric_mean(result[key] for result in results)
            for key in ("nodes", "numbers", "seconds")
        )
        rows.append(
            [method, f"{errors[method]:.3f}", f"{nodes:.0f}", f"{numbers:.0f}", f"{seconds:.3f}"]
        )
    print(protocol.markdown(["Method", "Relative RMSE", "Nodes", "Numbers", "Seconds"], rows))
    if "cp-relm-2" in errors:
        protocol.verdict("cp-relm-2, mean relative RMSE", errors["cp-relm-2"], most=0.5)


if __name__ == "__main__":
    main()
