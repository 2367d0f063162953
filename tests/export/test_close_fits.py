"""Rounding that is small beside a target's spread can be large beside a close fit's own error."""

import numpy as np
import pandas as pd
from small_tables import save


def test_an_export_that_spoils_a_close_fit_says_so(slimelm):
    x = np.random.default_rng(0).uniform(-1, 1, (1000, 2))
    frame = pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "y": np.sin(2 * x[:, 0]) + x[:, 1] ** 2})
    data = save(slimelm, frame)
    slimelm("train", data, "-o", "m.json", "--method", "sbelm", "--nodes", 40)
    narrow = ("export", "m.json", "-o", "m.h", "--precision", "int8")
    result = slimelm.json(*narrow, "--check", data)
    assert result["exported_rmse"] > 2 * result["rmse"]
    assert "int8 may not hold this model" in slimelm(*narrow).stderr
    assert "int8 raises the RMSE" in slimelm(*narrow, "--check", data).stderr
    wide = slimelm("export", "m.json", "-o", "wide.h", "--precision", "double", "--check", data)
    assert wide.stderr == ""
