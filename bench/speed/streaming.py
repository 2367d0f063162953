"""Time and memory of training from a pipe."""

import io
import subprocess
import time

import numpy as np

from bench import protocol
from bench.speed.timing import memory, synthetic

BLOCK = 100_000


def from_pipe(block: bytes, rows: int) -> tuple[float, float]:
    """Seconds and peak megabytes. The rows are one generated block, repeated."""
    options = ["--method", "cp-relm-2", "--nodes", "200", "--threads", "1"]
    command = [str(protocol.COMMAND), "train", "-", "-o", str(protocol.RESULTS / "pipe.json")]
    start, peak = time.perf_counter(), 0.0
    quiet = subprocess.DEVNULL
    with subprocess.Popen([*command, *options], stdin=subprocess.PIPE, stdout=quiet) as process:
        assert process.stdin
        for _ in range(rows // BLOCK):
            process.stdin.write(block)
        process.stdin.close()
        while process.poll() is None:
            peak = max(peak, memory("VmHWM", process.pid))
            time.sleep(0.002)
    if process.returncode:
        raise RuntimeError("training from the pipe failed")
    return time.perf_counter() - start, peak


def streaming() -> None:
    """cp-relm-2 with 200 nodes on 1 and 10 million rows of 20 inputs from a pipe."""
    text = io.BytesIO()
    np.savetxt(text, np.column_stack(synthetic(BLOCK)), fmt="%.6f", delimiter=",")
    protocol.RESULTS.mkdir(parents=True, exist_ok=True)
    small, large = (from_pipe(text.getvalue(), rows) for rows in (10**6, 10**7))
    print(f"1 million rows: {small[0]:.1f} s, {small[1]:.0f} MB; 10 million: {large[0]:.1f} s")
    protocol.verdict("peak MB for 10 million rows", large[1], most=100)
    protocol.verdict("time of 10 million / 1 million", large[0] / small[0], most=11)
