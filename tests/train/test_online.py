"""Updates and streams give what one fit to all the rows would."""

import numpy as np
import pandas as pd
import pytest
from small_tables import QUICK, classes, numbers, predictions, save

SMALL_MEMORY = ("--memory", "1M")


def feed(slimelm, frame, sizes, *options, update=()):
    ends = np.cumsum(sizes)
    slimelm("train", save(slimelm, frame[: ends[0]], "part.csv"), "-o", "model.json", *options)
    for end, size in zip(ends[1:], sizes[1:], strict=True):
        slimelm("update", "model.json", save(slimelm, frame[end - size : end], "part.csv"), *update)
    assert slimelm.json("inspect", "model.json")["rows"] == len(frame)
    extra = ["--proba"] if frame.iloc[:, -1].dtype.kind != "f" else ["--interval", 0.9]
    return predictions(slimelm, save(slimelm, frame), *extra).select_dtypes("number")


def assert_same_weights(parts, whole):
    """The intervals and the temperature come from held-out rows, which differ with the batches."""
    if "prediction" in whole:
        np.testing.assert_allclose(parts["prediction"], whole["prediction"], atol=1e-6)
        return
    ours, theirs = (np.log(p).diff(axis=1).iloc[:, 1:].to_numpy() for p in (parts, whole))
    factor = np.sum(ours * theirs) / np.sum(theirs**2)
    np.testing.assert_allclose(ours, factor * theirs, atol=1e-4)
    return factor


def test_batches_smaller_than_the_pool(slimelm):
    x = np.linspace(0, 0.1, 60)
    frame = pd.DataFrame({"x": x, "y": np.sin(x)})
    options = (
        "--method",
        "reos-elm",
        "--nodes",
        100,
        "--lambda",
        1e-4,
        "--scale",
        "none",
        "--task",
        "regression",
    )
    whole = feed(slimelm, frame, [60], *options)
    np.testing.assert_allclose(whole["prediction"], frame["y"], atol=1e-3)
    for sizes in ([1] * 60, [7] * 8 + [4]):
        assert_same_weights(feed(slimelm, frame, sizes, *options), whole)


@pytest.mark.parametrize(
    "method", ["os-elm", "reos-elm", "relm", "cp-relm-2", "dp-relm-2", "cp-elm"]
)
@pytest.mark.parametrize(
    "frame", [numbers(2500).drop(columns="v"), classes(2500)], ids=["numbers", "classes"]
)
def test_updates_equal_one_fit(slimelm, method, frame):
    options = ("--method", method, "--nodes", 15, "--scale", "none")
    options += ("--keep", 8) if method.startswith(("cp", "dp")) else ()
    plain = {"os-elm": "elm", "reos-elm": "relm"}.get(method, method)
    whole = feed(slimelm, frame, [2500], *options, "--method", plain)
    parts = feed(slimelm, frame, [10, 2290, 199, 1], *options, "--updatable")
    factor = assert_same_weights(parts, whole)
    if factor is None:
        factor = (parts["upper"] - parts["lower"]).mean() / (whole["upper"] - whole["lower"]).mean()
    assert factor == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("method", ["cp-relm-1", "cp-relm-2", "dp-elm"])
def test_an_update_of_one_row_keeps_the_size_and_the_coverage(slimelm, method):
    frame, new = numbers(603).drop(columns="v"), numbers(3000, seed=1).drop(columns="v")
    feed(slimelm, frame, [600, 1, 1, 1], "--method", method, "--nodes", 30, "--updatable")
    scores = slimelm.json("eval", "model.json", save(slimelm, new), "--interval", 0.9)
    stated = slimelm.json("inspect", "model.json")["validation"]["relative_rmse"]
    assert scores["r2"] > 0.9 and scores["coverage"] == pytest.approx(0.9, abs=0.04)
    assert stated == pytest.approx(np.sqrt(1 - scores["r2"]), rel=0.15)


@pytest.mark.parametrize("method", ["reos-elm", "relm"])
@pytest.mark.parametrize("labels", [("b", "c", "a"), ("2", "10", "1x")])
def test_a_later_class_is_added(slimelm, method, labels):
    frame = classes(4500, labels)
    late = frame["y"] == labels[2]
    frame = pd.concat([frame[~late][:2800], frame[late], frame[~late][2800:]])
    options = ("--method", method, "--nodes", 10, "--scale", "none", "--updatable")
    sizes = [2800, late.sum(), 1700 - late.sum()]
    parts, whole = feed(slimelm, frame, sizes, *options), feed(slimelm, frame, [4500], *options)
    assert list(parts) == list(whole) and len(parts.columns) == 3
    assert assert_same_weights(parts, whole) == pytest.approx(1, abs=0.3)


def test_no_score_is_stated_from_rows_that_predate_a_class(slimelm):
    frame = classes(600).sort_values("y")
    early = (frame["y"] != "c").sum()
    feed(slimelm, frame, [early, 600 - early], "--method", "reos-elm", "--nodes", 10)
    assert not slimelm.json("inspect", "model.json").get("validation")


def test_updates_state_no_score_for_rows_in_groups(slimelm):
    frame = numbers(300).drop(columns="v")
    frame.insert(0, "pump", np.arange(300) // 10)
    options = ("--method", "reos-elm", "--nodes", 10, "--group", "pump")
    before = feed(slimelm, frame[:200], [200], *options)
    assert slimelm.json("inspect", "model.json")["validation"]["split"] == "groups"
    after = feed(slimelm, frame, [200, 50, 50], *options)
    assert not slimelm.json("inspect", "model.json").get("validation")
    widths = [(each["upper"] - each["lower"])[:200].mean() for each in (before, after)]
    assert widths[1] == pytest.approx(widths[0], rel=0.02)


def test_forgetting_is_a_falling_weight(slimelm):
    frame = numbers(300).drop(columns="v")
    options = ("--method", "reos-elm", "--nodes", 8, "--lambda", 0.1, "--scale", "none")
    forgetful = feed(slimelm, frame, [100, 150, 50], *options, "--forget", 0.98)["prediction"]
    frame.insert(0, "w", 0.98 ** np.arange(299, -1, -1))
    weighted = feed(slimelm, frame, [300], *options, "--weights", "w")["prediction"]
    np.testing.assert_allclose(forgetful, weighted, atol=1e-8)


def test_a_refused_update_leaves_the_model(slimelm):
    frame, model = numbers().drop(columns="v"), slimelm.folder / "model.json"
    slimelm("train", save(slimelm, frame), "-o", model, "--method", "relm")
    assert "--updatable" in slimelm("update", model, "data.csv", status=1).stderr
    slimelm("train", "data.csv", "-o", model, "--method", "reos-elm")
    before = model.read_bytes()
    broken = frame.astype({"x1": object})
    broken.loc[200, "x1"] = "oops"
    assert "line 202" in slimelm("update", model, save(slimelm, broken), status=1).stderr
    assert model.read_bytes() == before
    far = save(slimelm, frame.assign(x2=frame["x2"] + 50))
    assert "'x2' now runs" in slimelm("update", model, far).stderr


@pytest.mark.parametrize("options", [(), ("--class-weight", "balanced")])
def test_a_streamed_file_equals_one_in_memory(slimelm, options):
    frame = classes(9000).sort_values("y")
    frame.insert(0, "site", np.where(np.arange(9000) > 7000, "late", "early"))
    frame.loc[frame.index[::50], "x2"] = None
    options = ("--method", "cp-relm-2", "--nodes", 20, *options)
    whole = feed(slimelm, frame, [9000], *options)
    np.testing.assert_allclose(
        feed(slimelm, frame, [9000], *options, *SMALL_MEMORY), whole, atol=1e-6
    )


def test_a_pipe_sorted_by_class(slimelm):
    frame = classes(9000).sort_values("y")
    options = ("--method", "relm", "--nodes", 20, "--scale", "none")
    whole = feed(slimelm, frame, [9000], *options)
    done = slimelm(
        "train", "-", "-o", "model.json", *options, *SMALL_MEMORY, input=frame.to_csv(index=False)
    )
    assert "read once" in done.stderr
    np.testing.assert_allclose(
        predictions(slimelm, "data.csv", "--proba").iloc[:, 1:], whole, atol=1e-6
    )


def test_a_guess_of_classes_must_hold_for_the_whole_stream(slimelm):
    frame = (
        numbers(3000).drop(columns="v").assign(u=np.r_[np.arange(2000) % 2, np.arange(1000) % 50])
    )
    arguments = ("train", save(slimelm, frame), "-o", "m.json", *QUICK, *SMALL_MEMORY)
    assert "--task" in slimelm(*arguments, status=1).stderr


@pytest.mark.parametrize("method", ["auto", "sbelm"])
@pytest.mark.parametrize("piped", [False, True])
def test_other_methods_sample_what_does_not_fit(slimelm, method, piped):
    frame = classes(20000).sort_values("y")
    source = "-" if piped else save(slimelm, frame)
    options = ("-o", "model.json", "--method", method, "--memory", "14M")
    done = slimelm("train", source, *options, input=frame.to_csv(index=False) if piped else "")
    assert "random sample of" in done.stderr and "of the 20000 rows" in done.stderr
    assert (
        slimelm.json("eval", "model.json", save(slimelm, classes(2000, seed=1)))["accuracy"] > 0.73
    )


def sloped(rows, b, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"a": rng.uniform(-1, 1, rows), "b": 7 + b * rng.uniform(-1, 1, rows)})
    return frame.assign(y=frame["a"] + 4 * frame["b"] + rng.normal(0, 0.1, rows))


@pytest.mark.parametrize("first", [sloped(100, 0, 0), sloped(1, 1, 0)], ids=["constant", "one row"])
@pytest.mark.parametrize("scale", ["minmax", "standard"])
def test_an_input_that_was_constant_is_learnt(slimelm, first, scale):
    options = ("--method", "reos-elm", "--task", "regression", "--scale", scale)
    slimelm("train", save(slimelm, first), "-o", "model.json", *options)
    slimelm("update", "model.json", save(slimelm, sloped(1000, 1, 1)))
    assert slimelm.json("eval", "model.json", save(slimelm, sloped(500, 1, 2)))["r2"] > 0.98


def test_nodes_from_pairs_cannot_learn_an_input_that_was_constant(slimelm):
    options = ("-o", "model.json", "--method", "reos-elm", "--draw", "pairs")
    slimelm("train", save(slimelm, sloped(100, 0, 0)), *options)
    done = slimelm("update", "model.json", save(slimelm, sloped(100, 1, 1)), status=1)
    assert "'b' was constant" in done.stderr


def test_the_stated_error_is_relative_to_all_the_rows(slimelm):
    rng = np.random.default_rng(0)
    first, later = (
        pd.DataFrame({"a": rng.uniform(-1, 1, rows), "y": rng.normal(0, spread, rows)})
        for rows, spread in ((100, 1), (1000, 5))
    )
    slimelm("train", save(slimelm, first), "-o", "model.json", "--method", "reos-elm")
    stated = slimelm.json("update", "model.json", save(slimelm, later))["validation"]
    assert stated["relative_rmse"] == pytest.approx(1, abs=0.03)
