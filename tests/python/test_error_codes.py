"""Error codes are missing values in arrays, pipelines, later batches and partitions too."""

import dask.array as da
import numpy as np
import pytest
import slimelm.dask
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from slimelm import SlimELMRegressor
from slimelm._pipeline import as_one_estimator

pytestmark = pytest.mark.filterwarnings("ignore:.*far outside the others")


def readings(code, rows=600):
    random = np.random.default_rng(0)
    x = random.uniform([15, 0], [35, 1], (rows, 2))
    y = x[:, 0] + 30 * x[:, 1] + random.normal(0, 0.3, rows)
    x[rows // 2 :: 9, 0] = code
    return x, y


def regressor(**options):
    return SlimELMRegressor(method="relm", nodes=12, **options)


def reads_as_missing(model, code):
    rows = np.array([[code, 0.5], [np.nan, 0.5]])
    return np.ptp(model.predict(rows)) < 1e-9 and np.ptp(model.predict(np.float32(rows))) < 1e-9


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_code_is_known_at_either_precision(dtype):
    x, y = readings(-999.9)
    assert reads_as_missing(regressor().fit(x.astype(dtype), y), -999.9)


def test_a_later_batch_brings_a_code():
    x, y = readings(-127)
    model = SlimELMRegressor(method="reos-elm", nodes=12).partial_fit(x[:200], y[:200])
    assert reads_as_missing(model.partial_fit(x[200:], y[200:]), -127)


def test_partitions_pool_their_codes():
    x, y = readings(-127)
    model = slimelm.dask.fit(regressor(), da.from_array(x, (100, 2)), da.from_array(y, 100))
    assert reads_as_missing(model, -127)
    assert model.predict(x) == pytest.approx(regressor().fit(x, y).predict(x))


def test_a_folded_pipeline_has_the_code_in_its_own_units():
    pipeline = make_pipeline(StandardScaler(), regressor()).fit(*readings(-999))
    folded = as_one_estimator(pipeline)
    assert reads_as_missing(folded, -999)
