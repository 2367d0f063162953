"""A dynamic model carries its state across the blocks in which a long recording is read."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from tests.support.blocks import assert_same_answers, assert_same_scores


@pytest.mark.parametrize("words", [("--dynamic",), ("--horizon", "1,40")], ids=lambda w: w[0])
def test_blocks_give_the_answers_and_scores_of_the_whole(slimelm, words):
    random = np.random.default_rng(0)
    u = random.normal(size=16_000)
    y = lfilter([0.1], [1, -0.9], u) + random.normal(0, 0.01, len(u))
    frame = pd.DataFrame({"time": np.arange(len(u)) / 10, "u": u, "y": y}).round(3)
    frame[:700].to_csv(slimelm.folder / "short.csv", index=False)
    slimelm("train", "short.csv", *words, "--effort", "low", "--threads", 1, "-o", "m.json")
    frame.loc[13_000:, "time"] += 60
    frame.loc[4_000:8_300, "y"] = np.nan  # a whole block has nothing to score
    frame.loc[frame.index % 40 < 30, "u"] = frame["u"].where(frame.index < 11_000)  # failures
    padding = pd.DataFrame(np.zeros((len(frame), 29), int)).add_prefix("spare")
    frame.join(padding).to_csv(slimelm.folder / "a.csv", index=False)
    assert_same_answers(slimelm, "a.csv", "m.json", "--interval", 0.9)
    assert assert_same_scores(slimelm, "a.csv", "m.json")["rows"] > 11_000
