"""An error code among a channel's samples is a missing sample, on the host and in firmware."""

import numpy as np
import pytest

from bench import boards
from tests.window.signals import recordings

OPTIONS = ("--window", 32, "--recording", "take", "--keep", 6, "-o", "m.json")
STRICT = ("-O1", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic", "-Werror")


def train(slimelm, value):
    frame = recordings()
    frame.loc[5::13, "x"] = value
    frame.to_csv(slimelm.folder / "d.csv", index=False)
    slimelm("train", "d.csv", *OPTIONS)
    return frame, slimelm("predict", "m.json", "d.csv", "--proba")


def test_the_model_is_that_of_missing_samples(slimelm):
    assert train(slimelm, np.nan)[1].stdout == train(slimelm, -127)[1].stdout
    assert slimelm.json("inspect", "m.json")["error_codes"] == {"x": [-127]}


@pytest.mark.parametrize(
    ("precision", "value", "gap", "code"),
    [("float", "float32", "NAN", "-127.0f"), ("int16", "int32", "M_MISSING_SAMPLE", "-32767")],
)
def test_firmware_takes_a_code_as_a_gap(slimelm, tmp_path, precision, value, gap, code):
    train(slimelm, -127)
    slimelm("export", "m.json", "-o", "m.h", "--precision", precision, "--self-test")
    sample, q = ("float", "") if precision == "float" else ("int16_t", "_q")
    (tmp_path / "s.c").write_text(f"""#include <math.h>
#include "m.h"
int subject(const VALUE *in, VALUE *out)
{{
    static m_stream stream;
    {sample} window[M_INPUTS];
    m_reset(&stream);
    for (int k = 0; k < M_INPUTS; k++)
        window[k] = ({sample})(k % 3 * {1 if precision == "float" else 2000});
    for (int t = 3; t < M_WINDOW && in[0] > 0; t += 4)
        window[t * M_CHANNELS + M_IN_X] = in[0] > 1 ? {code} : {gap};
    for (int t = 0; t < M_WINDOW; t++)
        (void)m_push(&stream, &window[t * M_CHANNELS], out);
    (void)m_predict{q}(window, out + 3);
    return m_self_test();
}}
""")
    firmware = boards.Firmware(boards.HOST, tmp_path / "s.c", value, (1, 6), STRICT)
    got = firmware.run(np.array([[0], [1], [2]], value))
    whole, with_gaps, with_codes = map(list, got.out)
    assert with_codes == with_gaps != whole
    assert not got.labels.any()
