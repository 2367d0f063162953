"""Training across partitions, on Dask's local scheduler and on worker processes."""

import os
import signal
from itertools import pairwise

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import slimelm.dask
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from slimelm import SlimELMClassifier, SlimELMRegressor

from bench.python import local_cluster

LEAST_SQUARES = ["relm", "cp-elm", "dp-elm", "cp-relm-1", "dp-relm-1", "cp-relm-2", "dp-relm-2"]


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(2) as client:
        yield client


@pytest.fixture
def client(cluster):
    with cluster.as_current():
        assert dask.delayed(os.getpid)().compute() != os.getpid()
        yield cluster


def partitioned(frame, edges):
    return dd.from_map(lambda part: part, [frame[a:b] for a, b in pairwise(edges)], meta=frame[:0])


def rings(rows, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 4))
    return x, np.digitize(np.hypot(x[:, 0], x[:, 1]) + 0.2 * rng.normal(size=rows), [0.9, 1.5])


@pytest.mark.parametrize("method", LEAST_SQUARES)
def test_least_squares_matches_one_process_however_rows_are_split(method, client, frame):
    x, y = frame
    # Sorted, most partitions lack a class or a category. Some are empty, and one has one row.
    data = x.assign(state=y).sort_values(["state", "mode"]).reset_index(drop=True)
    x, y = data.drop(columns="state"), data["state"]
    parts = partitioned(data, [0, 0, 1, 40, 40, 150, 330, 400, 400])
    model = SlimELMClassifier(method, nodes=30)
    expected = clone(model).fit(x, y)
    assert slimelm.dask.fit(model, parts[list(x)], parts["state"]) is model
    assert_array_equal(model.classes_, expected.classes_, strict=True)
    assert_allclose(model.predict_proba(x), expected.predict_proba(x), atol=1e-6, rtol=0)


@pytest.mark.parametrize("chunks", [30_000, 1700, (0, 29_990, 0, 10)])
def test_weighted_arrays_with_two_targets(chunks, client):
    x, _ = rings(30_000, 0)
    y, weights = np.c_[x[:, 0] * x[:, 1], 1000 + np.sin(x[:, 2])], np.arange(30_000) % 3
    model = SlimELMRegressor("relm", nodes=40)
    expected = clone(model).fit(x, y, weights)
    parts = da.from_array(x, (chunks, 3)), da.from_array(y, 7000), da.from_array(weights, 30_000)
    slimelm.dask.fit(model, *parts)
    assert model.summary_["rows"] == 20_000
    assert_allclose(model.predict(x), expected.predict(x), atol=1e-6, rtol=0)
    ours, theirs = model.predict_interval(x), expected.predict_interval(x)
    assert_allclose(
        np.array(ours)[:, weights > 0], np.array(theirs)[:, weights > 0], atol=1e-6, rtol=0
    )
    # Outside the training range an interval widens, by an amount that is measured on a sample.
    assert_allclose(ours[1] - ours[0], theirs[1] - theirs[0], rtol=0.2)


def test_sbelm_is_within_three_tenths_of_a_point(client):
    (x, y), test = rings(40_000, 0), rings(50_000, 1)
    order = np.argsort(y, kind="stable")
    model = SlimELMClassifier("sbelm", nodes=40)
    expected = clone(model).fit(x, y).score(*test)
    slimelm.dask.fit(model, da.from_array(x[order], (7000, -1)), da.from_array(y[order], 7000))
    assert expected > 0.75
    assert model.summary_["rows"] == 40_000
    assert model.score(*test) == pytest.approx(expected, abs=0.003)


def test_a_worker_killed_in_mid_fit_changes_nothing(client, tmp_path):
    x, y = rings(12_000, 0)
    log = tmp_path / "reads"

    def read(part, block_id=None):
        with log.open("a") as file:
            file.write(f"{block_id[0]}\n")
        # The first pass has read 12 partitions by now, so this worker holds sums of the second.
        if len(log.read_text().split()) >= 20:
            try:
                (tmp_path / "killed").mkdir()
            except FileExistsError:
                return part
            os.kill(os.getpid(), signal.SIGKILL)
        return part

    parts, labels = da.from_array(x, (1000, -1)), da.from_array(y, 1000)
    model = SlimELMClassifier("relm", nodes=30)
    expected = slimelm.dask.fit(clone(model), parts, labels).predict_proba(x)
    before = set(client.run(os.getpid).values())
    slimelm.dask.fit(model, parts.map_blocks(read, meta=x[:0]), labels)
    client.wait_for_workers(2, timeout=60)
    assert len(before - set(client.run(os.getpid).values())) == 1
    assert len(log.read_text().split()) > 25
    assert model.summary_["rows"] == 12_000
    assert_array_equal(model.predict_proba(x), expected)


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_files_on_the_local_scheduler_and_lazy_answers(kind, tmp_path, frame):
    x, y = frame
    data = x.assign(state=y, starts=x["starts"].astype(float))
    for k in range(3):
        getattr(data[k * 150 : k * 150 + 150], f"to_{kind}")(tmp_path / f"{k}.{kind}", index=False)
    parts = getattr(dd, f"read_{kind}")(str(tmp_path / f"*.{kind}"))
    model = SlimELMClassifier("relm", nodes=30, class_weight="balanced")
    expected = clone(model).fit(x, y)
    slimelm.dask.fit(model, parts[list(x)], parts["state"])
    labels = slimelm.dask.predict(model, parts[list(x)])
    p = slimelm.dask.predict_proba(model, parts[list(x)])
    model.fit(x, y[::-1])
    assert (labels.npartitions, list(p.columns)) == (3, ["hot", "ok"])
    assert list(labels.compute()) == list(expected.predict(x))
    assert list(labels.index.compute()) == list(parts.index.compute())
    assert_allclose(p.compute(), expected.predict_proba(x), atol=1e-6)


def test_rows_are_read_twice_to_fit_and_not_at_all_until_a_prediction_is_computed(arrays):
    x, _, y = arrays
    data, reads = pd.DataFrame(x, columns=list("abcd")).assign(y=y), []

    def read(k):
        reads.append(k)
        return data[k * 100 : k * 100 + 100]

    parts = dd.from_map(read, range(3), meta=data[:0])
    model = slimelm.dask.fit(SlimELMRegressor("cp-relm-1"), parts[list("abcd")], parts["y"])
    assert sorted(reads) == [0, 0, 0, 1, 1, 2, 2]  # and a look at the first, for its columns
    lazy = slimelm.dask.predict(model, parts[list("abcd")])
    assert len(reads) == 7
    assert_allclose(lazy.compute(), model.predict(data[list("abcd")]))


def test_mixed_collections_unknown_sizes_and_sparse_blocks(arrays):
    x, y, _ = arrays
    frame = dd.from_pandas(pd.DataFrame(x).assign(y=y), npartitions=3)
    inputs, blocks = frame[[0, 1, 2, 3]], da.from_array(x, (100, -1))
    model = SlimELMClassifier("relm", nodes=20)
    expected = clone(model).fit(x, y).predict_proba(x)
    for parts, labels in (
        (inputs.values, frame["y"].values),
        (blocks, frame["y"]),
        (inputs, da.from_array(y, 100)),
        (blocks.map_blocks(sparse.csr_matrix), da.from_array(y)),
    ):
        slimelm.dask.fit(model, parts, labels)
        assert_allclose(slimelm.dask.predict_proba(model, parts).compute(), expected, atol=1e-6)
    lazy = slimelm.dask.predict(model, da.from_array(x, ((0, 299, 1), 2)))
    assert lazy.shape == (300,)
    assert_array_equal(lazy.compute(), model.predict(x), strict=True)


def test_the_sample_is_bounded_and_has_every_class(monkeypatch):
    x, y = rings(5000, 0)
    y[4321] = 7
    sizes, table = [], slimelm.dask._table

    def spy(reader, x, *rest):
        sizes.append(len(x))
        return table(reader, x, *rest)

    monkeypatch.setattr(slimelm.dask, "_SAMPLE_ROWS", 200)
    monkeypatch.setattr(slimelm.dask, "_table", spy)
    model = SlimELMClassifier("relm", nodes=60, draw="pairs")
    slimelm.dask.fit(model, da.from_array(x, (500, -1)), da.from_array(y))
    assert list(model.classes_) == [0, 1, 2, 7]
    (sample,) = (size for size in sizes if size != 500)
    assert 200 <= sample <= 220
    # One draw of nodes scores from 0.73 to 0.77, so means are compared.
    drawn = [clone(model).set_params(random_state=seed) for seed in range(8)]
    parts = da.from_array(x, (500, -1)), da.from_array(y)
    many = np.mean([slimelm.dask.fit(each, *parts).score(x, y) for each in drawn])
    assert many > np.mean([each.fit(x, y).score(x, y) for each in drawn]) - 0.015


@pytest.mark.filterwarnings("error")
def test_the_first_rows_raise_no_false_alarm():
    x, y = rings(1000, 0)
    y[:100] = x[:100, 3] > 0
    model = SlimELMClassifier("relm", nodes=20)
    slimelm.dask.fit(model, da.from_array(x, (500, -1)), da.from_array(y))
    assert model.summary_["rows"] == 1000


def test_what_cannot_be_done_is_refused(arrays):
    x, y, _ = arrays
    parts, labels = da.from_array(x, (100, -1)), da.from_array(y, 100)
    model = SlimELMClassifier("relm")
    infinite = da.from_array(np.r_[x[1:], [[np.inf] * 4]], (100, -1))
    for arguments, error, message in [
        ((SlimELMClassifier(), parts, labels), ValueError, "sbelm"),
        ((model, x, labels), TypeError, "expected a Dask"),
        ((model, parts[:, 0], labels), ValueError, "2D"),
        ((model, parts, labels[1:]), ValueError, "inconsistent"),
        ((model, parts, dd.from_pandas(pd.Series(y), npartitions=2)), ValueError, "partitions"),
        ((model, parts[:0], labels[:0]), ValueError, "0 sample"),
        ((model, infinite, labels), ValueError, "infinity"),
        ((model, parts, labels * 0), ValueError, "one class"),
    ]:
        with pytest.raises(error, match=message):
            slimelm.dask.fit(*arguments)
    with pytest.raises(NotFittedError):
        slimelm.dask.predict(model, parts)
    with pytest.raises(TypeError, match=r"slimelm\.dask"):
        model.fit(parts, labels)


@pytest.mark.parametrize("split", [lambda x: da.from_array(x, (100, 4)), dd.from_array])
def test_models_with_equal_parameters_keep_their_own_tasks(split, arrays):
    x, y, _ = arrays
    # Python's labels differ in the third, and the library's model does not.
    models = [SlimELMClassifier("relm", nodes=9).fit(x, t) for t in (y, 2 - y, y.astype(str))]
    assert len({dask.base.tokenize(model) for model in models}) == 3
    for lazy in (
        [slimelm.dask.predict(model, split(x)) for model in models],
        [dask.delayed(model.predict, pure=True)(x) for model in models],
    ):
        for answer, model in zip(dask.compute(*lazy, scheduler="sync"), models, strict=True):
            assert list(answer) == list(model.predict(x))


@pytest.mark.parametrize(
    "parameters",
    [
        {"window": 8},
        {"guard": True},
        {"recall": {1: 0.9}},
        {"max_flash": 900},
    ],
    ids=str,
)
def test_what_needs_all_the_rows_at_once_is_refused_by_name(parameters, arrays):
    x, y, _ = arrays
    model = SlimELMClassifier("relm", nodes=9, **parameters)
    with pytest.raises(ValueError, match=next(iter(parameters))):
        slimelm.dask.fit(model, da.from_array(x, (100, -1)), da.from_array(y, 100))
