"""An export with a window as firmware: samples go in one at a time, through PREFIX_push."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bench import boards

SUBJECT = """#include "{header}"
int subject(const VALUE *in, VALUE *out)
{{
    static m_stream stream;
    static char started;
    {sample} sample[M_CHANNELS];
    if (!started)
        m_reset(&stream);
    started = 1;
    for (int c = 0; c < M_CHANNELS; c++)
        sample[c] = ({sample})in[c];
    return m_push(&stream, sample, out);
}}
"""


class Usage(NamedTuple):
    flash: int
    spare_ram: int  # static and stack, beyond the window's 16-bit samples
    instructions: float  # from one answer to the next
    labels: list[int]


def front(model: Path) -> dict[str, Any]:
    file = json.loads(model.read_text())
    return dict(file.get("spectrum") or file["window"])


def scaled(model: Path, rows: pd.DataFrame) -> boards.Array:
    """The rows' samples as an integer export takes them."""
    columns = []
    for channel in front(model)["channels"]:
        raw = rows[channel["name"]].to_numpy(np.float32)
        z = ((raw - np.float32(channel["offset"])) * np.float32(channel["scale"])).clip(
            -32767, 32767
        )
        columns.append(np.where(np.isnan(z), -32768, np.trunc(z + np.copysign(np.float32(0.5), z))))
    return np.stack(columns, axis=1).astype(np.int32)


def build(
    board: boards.Board, header: Path, shape: tuple[int, int], value: str = "int32"
) -> boards.Firmware:
    """For a header that was exported with `--name m`. `shape` is its channels and outputs."""
    source = header.with_name(f"{header.stem}-push.c")
    sample = "int16_t" if value == "int32" else "VALUE"
    source.write_text(SUBJECT.format(header=header.name, sample=sample))
    return boards.Firmware(board, source, value, shape)


def usage(
    board: boards.Board, model: Path, header: Path, rows: pd.DataFrame, outputs: int
) -> Usage:
    """Pushes the first four windows of `rows` through an integer export."""
    window = front(model)
    length, hop, channels = window["length"], window["hop"], len(window["channels"])
    samples = scaled(model, rows.head(length + 3 * hop))
    firmware = build(board, header, (channels, outputs))
    answers = firmware.run(samples)
    flash, ram = firmware.added()
    labels = [int(label) for label in answers.labels if label >= 0]
    spare = ram + answers.stack - 2 * length * channels * ("frame" not in window)
    later = (
        answers.instructions * len(samples) - firmware.run(samples[:length]).instructions * length
    )
    return Usage(flash, spare, float(later / 3), labels)
