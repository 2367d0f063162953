"""Classes and groups from outside the files: from their paths, or as intervals."""

import numpy as np
import pandas as pd
import pytest

from tests.conftest import Command
from tests.window.signals import recordings, rows_of

QUICK = ("--keep", 4, "--effort", "low", "-o", "m.json")
RATE = 50


def write_takes(folder, name_of, header=True):
    paths = []
    for k, ((_, label), rows) in enumerate(recordings().groupby(["take", "label"], sort=False)):
        paths.append(name_of(label, f"p{k // 3}", k))
        (folder / paths[-1]).parent.mkdir(parents=True, exist_ok=True)
        rows[["x", "y"]].to_csv(folder / paths[-1], index=False, header=header)
    return paths


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize(
    ("pattern", "name_of"),
    [
        ("{class}/{group}_*", lambda c, g, k: f"all/{c}/{g}_take_{k}.csv"),
        ("*-{group}-{class}", lambda c, g, k: f"day-{k}-{g}-{c}.csv"),
        ("{group}/{class}.csv", lambda c, g, k: f"{g}//{c}.csv"),
    ],
)
def test_a_pattern_gives_classes_and_groups(slimelm, tmp_path, pattern, name_of, header):
    paths = write_takes(tmp_path, name_of, header)
    data = (*paths, "--name-pattern", pattern)
    summary = slimelm.json("train", *data, "--window", 32, *QUICK)
    assert (summary["classes"], summary["channels_offered"]) == (["fast", "middling", "slow"], 2)
    assert "'group'" in slimelm("inspect", "m.json").stdout
    assert slimelm.json("eval", "m.json", *data)["accuracy"] > 0.9
    assert {row["prediction"] for row in rows_of(slimelm("predict", "m.json", paths[0]))} == {
        "slow"
    }


def test_a_paths_group_is_not_needed_in_later_rows(slimelm, tmp_path):
    paths = [f"{name}_{k}.csv" for k in range(3) for name in ("low", "high")]
    for path in paths:
        values = np.random.default_rng(len(path)).normal(9 * ("high" in path), size=(10, 2))
        np.savetxt(tmp_path / path, values + int(path[-5]) / 7, fmt="%.2f", delimiter=",")
    slimelm("train", *paths, "--name-pattern", "{class}_{group}", "--method", "elm", "-o", "m.json")
    assert {row["prediction"] for row in rows_of(slimelm("predict", "m.json", paths[1]))} == {
        "high"
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--name-pattern", "{class}/*"), "'a_1.csv' does not end as"),
        (("--name-pattern", "{label}_*"), "takes {class} or {group}"),
        (("--name-pattern", "{class}*"), "does not say where"),
        (("--name-pattern", "{class}_*", "--label-from", "file"), "not both"),
        (("--name-pattern", "{class}_*", "--labels", "l.txt"), "not both"),
        (("--name-pattern", "*_{group}", "--split", "rows"), "not both"),
        (("--name-pattern", "*a" * 60 + "b{class}"), "does not end as"),
    ],
)
def test_a_pattern_that_cannot_work_is_refused(slimelm, options, message):
    paths = ["a" * 200] if "aa" in options[1].replace("*", "") else ["a_1.csv"]
    assert message in slimelm("train", *paths, *options, *QUICK, status=2).stderr


SPANS = [(2.0, 4.52, "fall"), (4.52, 6.0, "big step"), (11.04, 15.0, "fall")]


@pytest.fixture(scope="module")
def counter(tmp_path_factory):
    """A model that reads the class from the level of its channel."""
    folder = tmp_path_factory.mktemp("counter")
    names = np.repeat(["background", "fall", "big step"] * 4, 20)
    level = pd.Series(names).map({"background": 0, "fall": 100, "big step": 200})
    noise = np.random.default_rng(0).integers(-3, 4, len(names))
    pd.DataFrame({"v": level + noise, "class": names}).to_csv(folder / "a.csv", index=False)
    Command(folder)("train", "a.csv", "--window", 2, "--hop", 2, "--rate", RATE, *QUICK)
    return folder / "m.json"


def signal(spans=SPANS, count=1000):
    """Levels that spell each sample's true class."""
    level = np.zeros(count, int)
    for start, end, label in spans:
        level[round(start * RATE) : round(end * RATE)] = 100 if label == "fall" else 200
    return pd.DataFrame({"v": level + np.random.default_rng(1).integers(-3, 4, count)})


def lines(form, header="", scale=1, shift=0, spans=SPANS):
    rows = [
        form.format(round(a * scale + shift, 6), round(b * scale + shift, 6), c)
        for a, b, c in spans
    ]
    return header + "\n".join(rows) + "\n"


@pytest.mark.parametrize(
    ("clock", "text"),
    [
        (None, lines("{:.6f}\t{:.6f}\t{}")),
        (None, lines("{:.6f}\t{:.6f}\t{}\n\\\t100.000000\t900.000000")),
        (None, lines("{2},{0},{1}", "label,start,end\n")),
        (None, lines("{},{},{},checked", "start,end,label,Remarks\n")),
        (None, lines("{:.0f},{:.0f},{}", "start_ms,end_ms,label\n", 1000)),
        (None, lines("{:.0f},{:.0f},{}", "", RATE)),
        (None, lines("new,{},{},{}") + "other.csv,1,2,fall\n"),
        (None, lines("{},{},{},data/new.csv")),
        (("t_ms", 7000, 20), lines("{},{},{}")),
        (("t_ms", 1.7e12, 20), lines("{:.0f},{:.0f},{}", "", 1000, 1.7e12)),
        (("time", 3, 0.02), lines("{},{},{}", "start_clock,end_clock,label\n", 1, 3)),
        (("time", 3, 0.02), lines("{},{},{}", "start_elapsed,end_elapsed,label\n")),
    ],
)
def test_intervals_label_exactly_their_samples(slimelm, tmp_path, counter, clock, text):
    frame = signal()
    if clock:
        frame.insert(0, clock[0], (clock[1] + clock[2] * np.arange(len(frame))).round(2))
    frame.to_csv(tmp_path / "new.csv", index=False)
    (tmp_path / "labels.txt").write_text(text)
    scores = slimelm.json("eval", counter, "new.csv", "--labels", "labels.txt")
    assert (scores["rows"], scores["accuracy"]) == (500, 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2,fall\n1.5,3,big step\n", "overlaps 'fall' on line 1"),
        ("1,2,fall\n5,4,fall\n", "line 2: the interval ends before it starts"),
        ("1,2,fall\n5000.5,5001,fall\n", "line 2: the interval lies outside"),
        ("old,1,2,fall\n", "names none of these recordings"),
        ("4,5,fall\n", "start_clock,end_clock or start_elapsed,end_elapsed"),
    ],
)
def test_intervals_that_do_not_fit_are_refused(slimelm, tmp_path, counter, text, message):
    frame = signal()
    frame["time"] = (3 + np.arange(len(frame)) / RATE).round(2)
    frame.to_csv(tmp_path / "new.csv", index=False)
    (tmp_path / "l.txt").write_text(text)
    assert message in slimelm("eval", counter, "new.csv", "--labels", "l.txt", status=1).stderr


def test_times_are_refused_where_the_clock_starts_again(slimelm, tmp_path, counter):
    frame = signal()
    frame["time"] = (np.arange(len(frame)) % (len(frame) // 2) / RATE).round(2)
    frame.to_csv(tmp_path / "new.csv", index=False)
    (tmp_path / "l.txt").write_text("1,2,fall\n")
    said = slimelm("eval", counter, "new.csv", "--labels", "l.txt", status=1).stderr
    assert f"starts again at line {len(frame) // 2 + 2}" in said


def test_a_recording_with_no_interval_must_be_called_background(slimelm, tmp_path, counter):
    for day in ("mon", "tue"):
        signal().to_csv(tmp_path / f"{day}.csv", index=False)
    words = ("eval", counter, "mon.csv", "tue.csv", "--labels", "l.txt")
    (tmp_path / "l.txt").write_text(lines("mon,{},{},{}"))
    assert "no interval in tue.csv" in slimelm(*words, status=1).stderr
    for name in ("tue", "*"):
        (tmp_path / "l.txt").write_text(lines("mon,{},{},{}") + f"{name},0,0,background\n")
        both, alone = slimelm.json(*words), slimelm.json(*words[:2], *words[3:])
        assert alone["by_class"]["background"]["rows"] == alone["rows"] == both["rows"] / 2


def test_intervals_train_several_recordings(slimelm, tmp_path):
    for day in ("mon", "tue", "wed"):
        signal().to_csv(tmp_path / f"{day}.csv", index=False)
    (tmp_path / "l.txt").write_text("".join(lines(d + ",{},{},{}") for d in ("mon", "tue", "wed")))
    train = ("train", "mon.csv", "tue.csv", "--labels", "l.txt", "--window", 16, *QUICK)
    assert "give --rate" in slimelm(*train, status=1).stderr
    summary = slimelm.json(*train, "--rate", RATE, "--validate", "wed.csv")
    assert summary["classes"] == ["background", "big step", "fall"]
    (tmp_path / "l.txt").write_text(lines("{},{},{}"))
    assert "which of the 2 recordings" in slimelm(*train, "--rate", RATE, status=1).stderr
    alone = (*train[:2], *train[3:], "--rate", RATE, "--validate", "wed.csv")
    assert "must say which recording" in slimelm(*alone, status=1).stderr


def test_update_validate_and_check_take_several_files(slimelm, tmp_path):
    paths = write_takes(tmp_path, lambda c, g, k: f"{c}.{k}.csv")
    early, late = paths[:6], paths[6:]
    options = ("--label-from", "file", "--window", 32, "--method", "os-elm", "--nodes", 10)
    train = ("train", *early, *options, "-o", "m.json")
    summary = slimelm.json(*train, "--validate", *late)
    assert summary["rows"] == 30
    scores = slimelm.json("eval", "m.json", *late, "--label-from", "file")
    assert summary["validation"]["accuracy"] == pytest.approx(scores["accuracy"])
    assert "with 5 more files" in slimelm("inspect", "m.json").stdout
    assert "other rows" in slimelm(*train, "--validate", late[0], early[1], status=2).stderr
    assert "is an input" in slimelm(*train[:-1], late[1], "--validate", *late, status=2).stderr
    assert slimelm.json("export", "m.json", "--check", *late, "-o", "m.h")["rows"] == 30
    assert slimelm.json("update", "m.json", *late, "--label-from", "file")["rows"] == 60
    # Before the files to train on, it takes only one.
    assert slimelm.json("train", "--validate", late[0], *train[1:])["rows"] == 30
