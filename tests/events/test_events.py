"""Training for events, their detections and their scores."""

import json
import select
import subprocess

import numpy as np
import pandas as pd
import pytest
import slimelm as package

from bench.events import score
from tests.events.streams import (
    CUT,
    RATE,
    WINDOW,
    by_definition,
    detections_of,
    labels_of,
    stream,
    table_of,
)


def test_brief_classes_are_events_that_are_caught_once_each(slimelm, events):
    model = slimelm.json("inspect", events / "m.json")
    assert model["events"]["background"] == "none"
    assert model["validation"]["events"] == 30
    assert model["validation"]["f1"] > 0.9
    assert 0.6 < model["events"]["awake"] < 0.9  # a sixth of each take is at rest
    found = table_of(slimelm("predict", events / "m.json", events / "test.csv", "--events"))
    assert list(found) == ["recording", "at", "prediction", "probability"]
    assert score(labels_of(stream(1)), detections_of(found), WINDOW)["f1"] > 0.9
    assert "accuracy" not in slimelm("inspect", events / "m.json").stdout


def test_the_share_caught_is_as_unsure_as_its_sources_are_few(slimelm, events):
    frame = stream(0, takes=6)
    people = {"r0": "ann", "r1": "ann", "r2": "ann", "r3": "bo", "r4": "bo", "r5": "cy"}
    frame.assign(who=frame["take"].map(people)).to_csv(slimelm.folder / "a.csv", index=False)
    shown = slimelm("train", "a.csv", *CUT, "--target", "label", "--group", "who", "-o", "m.json")
    for model, sources in (events / "m.json", 5), ("m.json", 6**2 / (3**2 + 2**2 + 1)):
        told = slimelm.json("inspect", model)["validation"]
        share = told["caught"] / told["events"]
        # Wilson's ends are the shares that lie 1.645 of their own standard errors from it.
        pull = 1.645**2 / sources
        ends = np.sort(np.roots([1 + pull, -2 * share - pull, share**2]))
        assert told["sources"] == pytest.approx(sources)
        assert told["caught_range"] == pytest.approx(ends)
    assert f"{ends[0]:.0%} to {ends[1]:.0%} caught" in shown.stdout


@pytest.mark.parametrize(
    ("smoothing", "wait", "pause", "level"), [(0, 0, 1, 0.02), (1, 2, 3, 0.3), (2, 1, 9, 0.1)]
)
def test_detections_and_scores_follow_their_definitions(
    slimelm, events, smoothing, wait, pause, level
):
    model, frame = json.loads((events / "m.json").read_text()), stream(2, noise=1.2)
    levels = {"tap": round(level * 32768) / 32768, "swipe": round(level * 16384) / 32768}
    model["events"] |= {"smoothing": smoothing, "wait": wait, "pause": pause, "levels": levels}
    (slimelm.folder / "m.json").write_text(json.dumps(model))
    noisy = events / "noisy.csv"
    found = detections_of(table_of(slimelm("predict", "m.json", noisy, "--events")))
    assert found == by_definition(
        model, frame, table_of(slimelm("predict", "m.json", noisy, "--proba"))
    )
    told, right = slimelm.json("eval", "m.json", noisy), score(labels_of(frame), found, WINDOW)
    assert right["false_detections"] > 0 < right["caught"]
    assert {key: told[key] for key in right} == pytest.approx(right)
    assert told["false_per_hour"] == pytest.approx(
        told["false_detections"] * RATE * 3600 / len(frame)
    )
    assert sum(told["by_class"][name]["caught"] for name in levels) == told["caught"]


def test_a_detection_uses_only_the_past(slimelm, events):
    frame = stream(1, takes=1)
    frame.to_csv(slimelm.folder / "whole.csv", index=False)
    whole = table_of(slimelm("predict", events / "m.json", "whole.csv", "--events"))
    for extra in (0, 1):
        frame[: whole["at"][2] + extra].to_csv(slimelm.folder / "part.csv", index=False)
        part = table_of(slimelm("predict", events / "m.json", "part.csv", "--events"))
        assert part.equals(whole[: 2 + extra])


@pytest.mark.parametrize("stamped", [False, True])
def test_a_pipe_is_answered_as_its_samples_arrive(slimelm, events, stamped):
    frame = stream(1, takes=1)[["x", "y"]]
    frame = frame.assign(time_ms=20 * frame.index) if stamped else frame
    text = frame.to_csv(index=False).encode()
    (slimelm.folder / "d.csv").write_bytes(text)
    right = table_of(slimelm("predict", events / "m.json", "d.csv", "--events"))
    assert len(right) >= 5
    lines, sent = text.splitlines(keepends=True), 0
    command = [slimelm.path, "predict", events / "m.json", "-", "--events"]
    with subprocess.Popen(command, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        for at, label in zip(right["at"], right["prediction"], strict=True):
            end = at + 2
            run.stdin.write(b"".join(lines[sent:end]))
            assert select.select([run.stdout], [], [], 60)[0]  # a limit, in case it hangs
            if not sent:
                assert run.stdout.readline() == b"recording,at,prediction,probability\n"
            assert run.stdout.readline().decode().split(",")[1:3] == [str(at), label]
            sent = end
        run.stdin.close()
    assert run.returncode == 0


def test_recall_and_false_per_hour_set_the_trade_off(slimelm, events):
    frame = stream(3, takes=10, noise=1.1).replace({"label": {"swipe": "none"}})
    frame.to_csv(slimelm.folder / "d.csv", index=False)
    train = ("train", "d.csv", *CUT, "--keep", 6, "-o", "m.json")
    eager = slimelm.json(*train, "--recall", "tap=0.9")["validation"]
    wary = slimelm.json(*train, "--false-per-hour", 250)["validation"]
    assert eager["caught"] >= 0.9 * eager["events"]
    assert wary["false_per_hour"] <= 250
    assert wary["caught"] > 0


def two_shapes(seed, event, other):
    """Takes in which one shape is the event, and the other is part of the background."""
    random, x, label = np.random.default_rng(seed), np.zeros((24, 60)), np.full((24, 60), "none")
    x[::2, 30:38], x[1::2, 30:38], label[::2, 30:38] = event, other, "bump"
    x += random.normal(0, 0.1, x.shape)
    return pd.DataFrame({"take": np.repeat(list("abcd"), 360), "x": x.ravel(), "y": label.ravel()})


BUMP = np.sin(np.linspace(0.3, 2.8, 8))


@pytest.mark.parametrize("other", [1.6 * BUMP, -2 * BUMP], ids=["weaker", "upside down"])
def test_variants_do_not_blur_what_tells_an_event_apart(slimelm, other):
    for seed, name in enumerate(["train.csv", "test.csv"]):
        two_shapes(seed, 2 * BUMP, other).to_csv(slimelm.folder / name, index=False)
    slimelm("train", "train.csv", *CUT, "-o", "m.json")
    assert slimelm.json("eval", "m.json", "test.csv")["f1"] > 0.9


def test_an_event_is_caught_at_a_size_and_level_that_training_never_had(slimelm):
    two_shapes(0, 2 * BUMP, 0).to_csv(slimelm.folder / "train.csv", index=False)
    new = two_shapes(1, 1.4 * BUMP, 0)
    new.assign(x=new["x"] - 0.2).to_csv(slimelm.folder / "test.csv", index=False)
    assert "upside down" not in slimelm("train", "train.csv", *CUT, "-o", "m.json").stderr
    assert slimelm.json("eval", "m.json", "test.csv")["f1"] > 0.9


@pytest.mark.parametrize("lengths", [(300, 250, 20), (30, 28, 20)], ids=["states", "clips"])
def test_one_class_of_short_recordings_does_not_make_events(slimelm, lengths):
    random = np.random.default_rng(0)
    takes = [
        pd.DataFrame({"take": f"{name}{k}", "x": random.normal(size=length), "y": name})
        for k in range(4)
        for name, length in zip("abc", lengths, strict=True)
    ]
    pd.concat(takes).to_csv(slimelm.folder / "d.csv", index=False)
    said = slimelm("train", "d.csv", *CUT, "-o", "m.json", status=1).stderr
    assert "'c' never lasts for a whole window" in said
    assert "--background" in said


def test_intervals_and_points_of_one_recording_give_events(slimelm):
    frame = stream(4, takes=1, each=24)
    starts = np.flatnonzero(frame["label"].ne(frame["label"].shift()) & frame["label"].ne("none"))
    marks = [f"{(s + 3) / RATE}\t{(s + 3) / RATE}\t{frame['label'][s]}\n" for s in starts]
    (slimelm.folder / "marks.txt").write_text("".join(marks))
    frame[["x", "y"]].to_csv(slimelm.folder / "d.csv", index=False)
    options = ("--labels", "marks.txt", "--background", "rest", "--rate", RATE, "--window", WINDOW)
    model = slimelm.json("train", "d.csv", *options, "--hop", 3, "--threads", 1, "-o", "m.json")
    assert model["classes"] == ["rest", "swipe", "tap"]
    assert (model["validation"]["split"], model["validation"]["events"]) == ("blocks", 24)
    assert model["validation"]["f1"] > 0.85
    assert slimelm.json("eval", "m.json", "d.csv", "--labels", "marks.txt")["caught"] > 21


def test_a_short_file_for_each_event_trains_a_model_of_streams(slimelm, events):
    frame, paths = stream(5), []
    runs = frame["label"].ne(frame["label"].shift()).cumsum()
    for number, run in frame.groupby(runs):
        label, first, last = run["label"].iloc[0], run.index[0], run.index[-1]
        clip = run if label == "none" else frame.loc[first - 4 : last + 4]
        (slimelm.folder / label).mkdir(exist_ok=True)
        paths.append(f"{label}/{number}.csv")
        clip[["x", "y"]].to_csv(slimelm.folder / paths[-1], index=False)
    options = ("--label-from", "folder", "--window", WINDOW, "--threads", 1)
    assert slimelm.json("train", *paths, *options, "-o", "m.json")["validation"]["events"] == 30
    test = stream(1, takes=1, each=30)
    test[["x", "y"]].to_csv(slimelm.folder / "r0", index=False)
    found = detections_of(table_of(slimelm("predict", "m.json", "r0", "--events")))
    assert score(labels_of(test), found, WINDOW)["f1"] > 0.85
    assert slimelm.json("eval", "m.json", *paths, "--label-from", "folder")["caught"] > 26


def test_cv_and_a_validation_file_score_events(slimelm, events):
    options = (events / "train.csv", *CUT, "--keep", 6)
    folds = slimelm.json("cv", *options, "--folds", 2)
    best = folds["settings"][0] if "settings" in folds else folds
    assert sum(fold["events"] for fold in best["by_fold"]) == best["events"] == 30
    assert best["f1"] > 0.8
    stated = slimelm.json("train", *options, "--validate", events / "noisy.csv", "-o", "m.json")
    told = slimelm.json("eval", "m.json", events / "noisy.csv")
    for key in ("caught", "false_detections", "latency"):
        assert stated["validation"][key] == told[key]


def test_the_report_draws_recordings_and_the_trade_off(slimelm, events):
    slimelm("report", events / "m.json", events / "noisy.csv", "-o", "r.html")
    page = (slimelm.folder / "r.html").read_text()
    told = slimelm.json("eval", events / "m.json", events / "noisy.csv")
    assert f"{told['caught']} of 30 events" in page
    assert "Caught against false" in page
    assert page.count("<svg class=strip") == 5
    assert page.count("y=10 width=3 ") == told["caught"] + told["false_detections"]
    assert "Accuracy" not in page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--background", "nothing"), "no class 'nothing'; the classes are 'none', 'swipe'"),
        (("--hop", WINDOW + 1), "--hop can be at most the window"),
        (("--cost", "tap=3"), "--cost is not for events"),
        (("--recall", "none=0.9"), "'none' is the background"),
        (("--false-per-hour", 60), "cannot be shown by 0.0158 hours"),
        (("--updatable",), "cannot be updatable"),
        (("--background", "none", "--task", "anomaly"), "--background is for classification"),
    ],
)
def test_what_events_cannot_use_is_refused(slimelm, events, options, message):
    done = slimelm("train", events / "train.csv", *CUT, *options, "-o", "m.json", status=None)
    assert done.returncode
    assert message in done.stderr


def test_options_for_events_need_them(slimelm, events):
    train = ("train", events / "train.csv", "--ignore", "take", "-o", "m.json")
    for options, message in [
        (("--background", "none"), "--background needs a row for each sample"),
        (("--window", 4, "--false-per-hour", 1), "--false-per-hour is for events"),
        (("--window", WINDOW, "--false-per-hour", 1), "--false-per-hour needs --rate"),
        (("--window", 4, "--like", events / "m.json"), "--like needs the earlier --background"),
    ]:
        assert message in slimelm(*train, *options, status=2).stderr


def test_python_has_the_same(slimelm, events):
    train, test = stream(0), stream(2, noise=1.2)
    codes = {"none": 7, "tap": 10, "swipe": 9}  # as text, they would sort another way
    model = package.SlimELMClassifier(window=WINDOW, rate=RATE, recording="take", background=7)
    model.fit(train.drop(columns="label"), train["label"].map(codes))
    model.save(slimelm.folder / "m.json")
    found = pd.DataFrame(model.predict_events(test.drop(columns="label")))
    told = table_of(slimelm("predict", "m.json", events / "noisy.csv", "--events"))
    pd.testing.assert_frame_equal(found, told, check_dtype=False)
    right = score(
        labels_of(test),
        detections_of(found.replace({10: "tap", 9: "swipe"}).assign(at=found["at"])),
        WINDOW,
    )
    assert model.score(test.drop(columns="label"), test["label"].map(codes)) == right["f1"]

    live, pushed = model.stream(), []
    for name, take in test.groupby("take"):
        live.reset()
        pieces = (take[first : first + 37] for first in range(0, len(take), 37))
        pushed += [(name, a.at, a.prediction) for piece in pieces for a in live.push(piece)]
    assert pushed == detections_of(found)


@pytest.mark.parametrize("hop", [3, 11])
def test_a_stream_answers_any_window_model_as_predict_does(hop):
    frame = stream(6, takes=1)
    x = frame[["x", "y"]].to_numpy(copy=True)
    model = package.SlimELMRegressor(window=8, hop=hop, effort="low").fit(x, abs(x[:, 0]))
    x[[0, 1, 200], 0] = np.nan
    live = model.stream()
    answers = live.push(x[:, [int(name[1]) - 1 for name in live.channels]])
    with pytest.warns(package.SlimELMWarning, match="missing"):
        assert [a.prediction for a in answers] == list(model.predict(x))
    assert [a.at for a in answers] == list(range(7, len(x), hop))


@pytest.mark.parametrize("mounting", ["fixed", "loose"])
def test_the_mounting_is_fixed_only_where_events_differ_by_a_small_angle(slimelm, mounting):
    frame = stream(takes=4)
    happens, random = frame.label != "none", np.random.default_rng(0)
    if mounting == "fixed":  # every event is one jolt in z, and only a lasting tilt tells its class
        happens &= ~happens.shift(6, fill_value=False)
        frame["label"] = frame.label.where(happens, "none")
        tilt = frame.label.map({"tap": 0.035, "swipe": -0.035})
        frame["x"] = tilt.ffill(limit=WINDOW).bfill().ffill() * (1 + happens)
    x, y, z = random.normal(0, 0.005, (3, len(frame)))
    frame = frame.assign(x=frame.x + x, y=y, z=1 + happens + z).round(4)
    frame[["take", *"xyz", "label"]].to_csv(slimelm.folder / "d.csv", index=False)
    done = slimelm("train", "d.csv", *CUT, "--background", "none", "-o", "m.json")
    assert done.stderr.count("taken as fixed") == (mounting == "fixed")
    told = slimelm.json("inspect", "m.json")
    assert told["mounting"] == mounting
    assert told["validation"]["f1"] > 0.85
