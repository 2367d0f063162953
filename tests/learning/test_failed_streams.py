"""Failed channels in models of sound, dynamic models and models of events."""

import ctypes
import subprocess

import numpy as np
import pandas as pd
import pytest
from drawn_models import dynamic, spectrum, window
from exported_calls import Export, raw_rows
from machines import ANOMALY, AUTO
from small_tables import predictions, save

from tests.events.streams import CUT, stream

BAD_INPUT, WAITING = -3, -1
FAILURES = {"missing": np.nan, "stuck": 0.25, "saturated": 1e4}


def exported(slimelm, precision, *options):
    """The library, and what its `push` takes of some rows."""
    for name in ("m.h", "lib.c"):
        words = ("--force", "--name", "m", "--precision", precision, *options)
        slimelm("export", "model.json", "-o", name, *words)
    command = ("cc", "-std=c99", "-Wall", "-Werror", "-shared", "-fPIC", "lib.c", "-lm", "-o")
    subprocess.run([*command, f"{precision}.so"], cwd=slimelm.folder, check=True)
    header = Export(slimelm.folder / "m.h")

    def samples(frame):
        taken = header.taken_by("push", raw_rows(slimelm.folder / "model.json", frame))
        return np.ascontiguousarray(taken, np.float32 if precision == "float" else np.int16)

    return ctypes.CDLL(str(slimelm.folder / f"{precision}.so")), samples


def with_failures(frame, length):
    """`level` fails in each way in turn, with good samples between."""
    frame = pd.concat([frame] * 4, ignore_index=True)[: 7 * length]
    for k, value in enumerate(FAILURES.values()):
        frame.loc[(2 * k + 1) * length : (2 * k + 2) * length - 1, "level"] = value
    return frame


@pytest.mark.parametrize("detects", [False, True], ids=["classifier", "detector"])
@pytest.mark.parametrize("front", [spectrum, dynamic])
def test_a_summary_carries_its_faults(slimelm, front, detects):
    frame, signal, options = front(np.random.RandomState(1))
    frame = frame.assign(
        level=frame["level"] + np.random.RandomState(0).normal(0, 0.01, len(frame))
    )
    labelled = frame if detects else frame.assign(y=np.where(signal > 0, "a", "b"))
    learns = not (detects and front is dynamic)
    task = (*(ANOMALY if detects else (*AUTO, "--guard")), *["--updatable"] * learns)
    inputs = slimelm.json("train", save(slimelm, labelled), "-o", "model.json", *options, *task)
    bit, answer = 1 << inputs["inputs"].index("level"), [100] if detects else [0.5, 0.5]
    damaged = with_failures(frame, 200)
    host = predictions(slimelm, save(slimelm, damaged), *["--proba"] * (not detects))
    failed = (host.filter(regex="^(score|p_)").to_numpy() == answer).all(1)
    assert not failed[0] and not failed[-1] and np.diff(failed).sum() == 2 * len(FAILURES)
    assert detects or host["unfamiliar"][failed].all()

    for precision in ("float", "int8"):
        c, samples = exported(slimelm, precision, *["--learn"] * learns)
        state, learner, truth = np.zeros(2000), np.zeros(5000), np.float32([1, 0])
        summary, out = np.zeros(500, np.float32), np.zeros(len(answer), np.float32)
        whole, own = np.zeros(500, np.int16), np.zeros(len(answer), np.int32)
        c.m_reset(state.ctypes)
        if learns:
            c.m_learner_reset(learner.ctypes)
        found = []
        for sample in samples(damaged):
            pushed = out if precision == "float" else own
            if c.m_push(state.ctypes, sample.ctypes, pushed.ctypes) == WAITING:
                continue
            fails = bool(c.m_faults(state.ctypes) & bit)
            found.append(fails)
            assert (list(out if pushed is out else own / 32768) == answer) == fails
            c.m_summary(state.ctypes, summary.ctypes)
            c.m_predict(summary.ctypes, out.ctypes)
            assert (list(out) == answer) == fails
            assert detects or not fails or c.m_unfamiliar(summary.ctypes) == 1
            if learns:
                c.m_learner_predict(learner.ctypes, summary.ctypes, out.ctypes)
                assert (list(out) == answer) == fails
                assert c.m_learn(learner.ctypes, summary.ctypes, truth.ctypes) == BAD_INPUT * fails
            if precision == "int8":
                given = whole if front is spectrum else state
                if front is spectrum:
                    c.m_summary_q(state.ctypes, whole.ctypes)
                c.m_predict_q(given.ctypes, own.ctypes)
                assert (list(own / 32768) == answer) == fails
                assert detects or not fails or c.m_unfamiliar_q(given.ctypes) == 1
        assert found == list(failed)

    if learns:
        save(slimelm, damaged if detects else damaged.assign(y="a"))
        told = slimelm("update", "model.json", "data.csv", "-o", "updated.json").stderr
        assert int(told.split("refused ")[1].split()[0]) >= failed.sum()


@pytest.mark.parametrize(
    ("front", "more"),
    [
        (window, ()),
        (spectrum, ()),
        (dynamic, ()),
        (dynamic, ("--from-rest",)),
        (dynamic, ("--bounds", "0,20")),
    ],
    ids=["window", "spectrum", "dynamic", "from-rest", "bounded"],
)
def test_an_interval_spans_the_training_range_while_a_channel_has_failed(slimelm, front, more):
    frame, signal, options = front(np.random.RandomState(1))
    frame["level"] += np.random.RandomState(0).normal(0, 0.01, len(frame))
    y = (10 + signal).round(3)
    words = (*options, *more, "--effort", "low", "--threads", 1)
    told = slimelm.json("train", save(slimelm, frame.assign(y=y)), "-o", "model.json", *words)
    damaged = with_failures(frame, 200)
    for rows in frame, damaged:
        words = (
            "--interval",
            0.9,
            "--check",
            save(slimelm, rows.assign(y=np.resize(y, len(rows)))),
            "--force",
        )
        checked = slimelm.json("export", "model.json", "-o", "checked.h", *words)
        assert checked["exported_coverage"] == pytest.approx(checked["coverage"], abs=0.02)
        assert rows is damaged or checked["interval_max_error"] < 1e-3
    host = predictions(slimelm, save(slimelm, damaged), "--interval", 0.9)
    wide = ((host["lower"] <= y.min() + 1e-5) & (host["upper"] >= y.max() - 1e-5)).to_numpy()
    least, most = (0, 20) if "--bounds" in more else (-np.inf, np.inf)
    assert host["lower"].min() >= least and host["upper"].max() <= most

    for precision in ("float", "int16"):
        c, samples = exported(slimelm, precision, "--interval", 0.9)
        state, summary, out = np.zeros(2000), np.zeros(500, np.float32), np.zeros(1, np.int32)
        lower, upper = np.zeros((2, 1), np.float32)
        raw = np.ascontiguousarray(raw_rows(slimelm.folder / "model.json", damaged), np.float32)
        c.m_reset(state.ctypes)
        failed, bounds = [], []
        for t, sample in enumerate(samples(damaged)):
            if c.m_push(state.ctypes, sample.ctypes, out.ctypes) == WAITING:
                continue
            given = state if front is dynamic else summary
            if front is window:
                given = raw[t + 1 - options[1] : t + 1]
            elif front is spectrum:
                c.m_summary(state.ctypes, summary.ctypes)
            c.m_interval(given.ctypes, lower.ctypes, upper.ctypes)
            failed.append(c.m_faults(state.ctypes) != 0)
            bounds.append((lower[0], upper[0]))
        failed, bounds = np.array(failed), np.array(bounds)
        assert np.diff(failed).sum() == 2 * len(FAILURES)
        recovery = len(failed) if "--from-rest" in more else told.get("settling", 0)
        spoilt = pd.Series(failed).rolling(recovery + 1, min_periods=1).max().to_numpy() > 0
        assert wide[spoilt].all() and wide[~spoilt].mean() < 0.2
        assert host["prediction"].between(host["lower"], host["upper"])[spoilt].all()
        assert bounds[spoilt, 0].max() <= y.min() + 1e-5
        assert bounds[spoilt, 1].min() >= y.max() - 1e-5
        assert least <= bounds.min() and bounds.max() <= most
        # The mark of a fault takes the place of one number of a spectrum's summary.
        same = ~spoilt if front is spectrum else slice(None)
        if front is window:  # alone, it has no earlier sample with which to fill its first
            same = np.isfinite(raw[:: options[3]]).all(1)[: len(bounds)]
        elif front is dynamic and precision == "int16":  # integers saturate sooner than the host
            same = (damaged["level"] != FAILURES["saturated"]).to_numpy()
        expected = host[["lower", "upper"]].to_numpy()
        assert bounds[same] == pytest.approx(expected[same], rel=0.01, abs=0.02)
        if front is dynamic:
            c.m_reset(state.ctypes)
            for sample in samples(damaged)[:200]:
                c.m_push(state.ctypes, sample.ctypes, out.ctypes)
            c.m_interval(state.ctypes, lower.ctypes, upper.ctypes)
            assert [lower[0], upper[0]] == list(bounds[199])


def test_a_failed_channel_is_no_event(slimelm):
    slimelm("train", save(slimelm, stream(0, takes=3)), *CUT, *AUTO[:2], "-o", "model.json")
    for name, value in FAILURES.items():
        frame = stream(1, takes=1).drop(columns="label")
        frame.loc[240:470, "x"] = value
        told = predictions(slimelm, save(slimelm, frame), "--events")
        assert len(told) >= 3 and not told["at"].between(240 + 24, 470).any(), name
    for precision in ("float", "int8"):
        c, samples = exported(slimelm, precision)
        state, out, at, failing = np.zeros(2000), np.zeros(3, np.int32), [], []
        c.m_reset(state.ctypes)
        for k, sample in enumerate(samples(frame)):
            at += [k] * (c.m_push(state.ctypes, sample.ctypes, out.ctypes) != WAITING)
            failing.append(c.m_faults(state.ctypes) != 0)
        assert all(failing[240 + 24 : 470]) and not any(failing[:240] + failing[470 + 2 * 24 :])
        # A device answers a few samples late, so it may already know of the fault as that starts.
        assert all(abs(told["at"] - k).min() <= 6 for k in at) and len(at) >= 3
        assert not any(240 + 24 <= k <= 470 for k in at)
