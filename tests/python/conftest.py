import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def arrays():
    """300 rows of 4 inputs; labels 0, 1 and 2; and a smooth target."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(300, 4)).round(3)
    value = np.sin(x[:, 0]) + x[:, 1] + 0.1 * rng.normal(size=300)
    return x, np.digitize(value, [-0.5, 0.5]), value


@pytest.fixture
def frame():
    """Every kind of column, with gaps. The state depends on `temp` and on `mode`."""
    rng = np.random.default_rng(1)
    rows = 400
    x = pd.DataFrame(
        {
            "temp": rng.normal(60, 10, rows).round(2),
            "mode": pd.Categorical(rng.choice(["run", "idle", "stall"], rows)),
            "site": pd.array(rng.choice(["Köln", "a, b", "x"], rows), dtype="string"),
            "starts": pd.array(rng.integers(0, 9, rows), dtype="Int64"),
            "wet": rng.random(rows) < 0.5,
        }
    )
    y = pd.Series(np.where(x["temp"] + 20 * (x["mode"] == "stall") > 66, "hot", "ok"), name="state")
    for name in ("temp", "mode", "site", "starts"):
        x.loc[rng.choice(rows, 8), name] = None
    return x, y
