"""The customary route on the same board: statistics and spectra, then a network from emlearn.

    python -m bench.signal_customary [SET ...]

The network has layers of 20 and 10 nodes, and is trained on what the firmware's own C computes.
Accuracy is the firmware's, on the host. Flash and instructions are an emulated Cortex-M0's.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from bench import boards, device_peers, protocol, signal_sets

FOLDER = protocol.RESULTS / "signals"
SOURCE = Path(__file__).with_name("signal_customary_features.h")
SUBJECT = "int subject(const VALUE *in, VALUE *out)"


def table(kind: str, name: str, values: boards.Array) -> str:
    return f"static const {kind} {name}[] = {{{', '.join(map(str, values))}}};\n"


def opening(data: signal_sets.SignalSet) -> str:
    size = max(32, 1 << (data.window - 1).bit_length())
    sines = np.rint(32767 * np.sin(2 * np.pi * np.arange(3 * size // 4) / size)).astype(int)
    return (
        f"#include <stdint.h>\n#define WINDOW {data.window}\n#define CHANNELS {data.channels}\n"
        f'#define SIZE {size}\n{table("int16_t", "sines", sines)}#include "{SOURCE}"\n'
    )


def measure(data: signal_sets.SignalSet) -> tuple[float, int, float]:
    rows = data.read()
    (x, y), (x_test, y_test) = (data.windows(rows[rows.split == s]) for s in ("train", "test"))
    scale = 8192 / np.abs(x).max(axis=(0, 2), keepdims=True)
    train, test = (
        np.rint(part * scale).clip(-32767, 32767).transpose(0, 2, 1).reshape(len(part), -1)
        for part in (x, x_test)
    )
    source = FOLDER / f"{data.name}-customary.c"
    source.write_text(f"{opening(data)}{SUBJECT} {{ customary_features(in, out); return 0; }}\n")
    shape = (train.shape[1], 22 * data.channels)
    features = boards.Firmware(boards.HOST, source, "float32", shape).run(train).out
    mean, gain = features.mean(axis=0), 1 / np.maximum(features.std(axis=0), 1e-6)
    with warnings.catch_warnings(), np.errstate(under="ignore"):  # emlearn makes that an error
        warnings.simplefilter("ignore", ConvergenceWarning)
        network = MLPClassifier((20, 10), max_iter=500, random_state=0)
        network.fit((features - mean) * gain, y)
    code = device_peers.mlp_source(network).partition(SUBJECT)[0]
    source.write_text(
        f"{opening(data)}{code}{table('float', 'mean', mean)}{table('float', 'gain', gain)}"
        f"""{SUBJECT} {{
            float x[FEATURES];
            customary_features(in, x);
            for (int f = 0; f < FEATURES; f++) x[f] = (x[f] - mean[f]) * gain[f];
            return eml_net_predict(&peer, x, FEATURES); }}\n"""
    )
    shape = (train.shape[1], 1)
    host = boards.Firmware(boards.HOST, source, "int32", shape, device_peers.FLAGS)
    board = boards.Firmware(boards.M0, source, "int32", shape, device_peers.FLAGS)
    accuracy = 100 * float(np.mean(network.classes_[host.run(test).labels] == y_test))
    return accuracy, board.added()[0], board.run(test[:4]).instructions


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    results = {data.name: measure(data) for data in signal_sets.sets(sys.argv[1:])}
    accuracies, flash, instructions = zip(*results.values(), strict=True)
    rows = [[name, f"{a:.1f}", f"{f:,}", f"{i:,.0f}"] for name, (a, f, i) in results.items()]
    sizes = (f"{protocol.geometric_mean(values):,.0f}" for values in (flash, instructions))
    rows.append(["mean", f"{np.mean(accuracies):.1f}", *sizes])
    print(protocol.markdown(["set", "accuracy", "flash", "instructions"], rows))


if __name__ == "__main__":
    main()
