"""An error code is missing, a glitch does not reach the model, and a real peak is learnt."""

import numpy as np
import pandas as pd
import pytest
from small_tables import QUICK, predictions, save


def readings(rows=400, seed=0):
    random = np.random.default_rng(seed)
    temp, load = random.uniform(18, 26, rows).round(2), random.random(rows).round(3)
    y = np.sin(temp) + load + random.normal(0, 0.1, rows)
    return pd.DataFrame({"temp": temp, "load": load, "y": y.round(4)}).astype(object)


def run(slimelm, frame, *options):
    """The model's answers for clean rows, and the notes of its training."""
    notes = slimelm("train", save(slimelm, frame), "-o", "model.json", *QUICK, *options).stderr
    return answers(slimelm), notes


def answers(slimelm):
    return list(predictions(slimelm, save(slimelm, readings(20, 1), "clean.csv")).prediction)


def codes(slimelm):
    return slimelm.json("inspect", "model.json")["error_codes"]


def rows(slimelm):
    return slimelm.json("inspect", "model.json")["rows"]


@pytest.mark.parametrize("column", ["temp", "y"])
@pytest.mark.parametrize("options", [(), ("--updatable",), ("--scale", "none")])
def test_a_glitch_gives_the_model_of_the_other_rows(slimelm, column, options):
    frame = readings()
    frame.loc[5, column] = "851.5"
    model, notes = run(slimelm, frame, *options)
    assert f"data.csv, line 7, column '{column}': 851.5 is far outside" in notes
    assert (model, "") == run(slimelm, frame.drop(index=5), *options)


@pytest.mark.parametrize("column", ["temp", "y"])
@pytest.mark.parametrize(
    ("code", "every"),
    [("9.9E+37", 400), ("-127", 20), ("-999", 2), ("4294967295", 50), ("-200", 4), ("850", 3)],
)
def test_an_error_code_is_a_missing_cell_now_and_later(slimelm, column, code, every):
    def both(frame):
        coded, blank = frame.copy(), frame.copy()
        coded.loc[5::every, column], blank.loc[5::every, column] = code, ""
        return coded, blank

    coded, blank = both(readings())
    expected = run(slimelm, blank)[0]
    model, notes = run(slimelm, coded)
    assert f"line 7, column '{column}': {code} " in notes and "as an error code" in notes
    assert model == expected
    assert codes(slimelm) == {column: [float(code)]}
    scores = [slimelm.json("eval", "model.json", save(slimelm, f)) for f in both(readings(seed=2))]
    assert scores[0] == scores[1]


def test_codes_on_both_sides_are_shown(slimelm):
    frame = readings()
    frame.loc[::8, "temp"], frame.loc[3, "temp"], frame.loc[9, "y"] = -999, 65535, -127
    assert "line 2, column 'temp': -999 and 49 more cells" in run(slimelm, frame)[1]
    assert codes(slimelm) == {"temp": [-999, 65535], "y": [-127]}
    assert "65535" in slimelm("inspect", "model.json").stdout
    slimelm("report", "model.json", "data.csv", "-o", "report.html")
    assert "In temp, 65535 is an error code" in (slimelm.folder / "report.html").read_text()


def test_a_lone_negative_code_needs_no_gap(slimelm):
    frame = readings().assign(load=lambda f: f.load * 5000)
    frame.loc[::7, "load"] = -200
    slimelm("train", save(slimelm, frame), "-o", "model.json", *QUICK)
    assert codes(slimelm) == {"load": [-200]}


@pytest.mark.parametrize("column", ["temp", "y"])
def test_use_keeps_the_values(slimelm, column):
    frame = readings()
    frame.loc[5, column], frame.loc[9, column] = 851.5, -999
    assert run(slimelm, frame, "--target", "y", "--use", column)[1] == ""
    assert (rows(slimelm), codes(slimelm)) == (400, {})


def test_use_holds_for_updates(slimelm):
    run(slimelm, readings(), "--target", "y", "--use", "temp", "--updatable")
    later = readings(100, 2)
    later.loc[5, "temp"], later.loc[9, "temp"] = 851.5, -999
    slimelm("update", "model.json", save(slimelm, later))
    assert (rows(slimelm), codes(slimelm)) == (500, {})


def test_a_spike_that_marks_a_class_is_kept(slimelm):
    frame = readings().assign(y="ok")
    frame.loc[10:15, ["temp", "y"]] = [5000, "fault"]
    assert "kept, as that goes with the target" in run(slimelm, frame, "--split", "rows")[1]
    assert rows(slimelm) == 400


@pytest.mark.parametrize("method", [("relm", "--nodes", 40), ("auto", "--effort", "low")])
def test_a_code_that_marks_a_class_neither_hides_nor_is_hidden(slimelm, method):
    frame = readings()
    frame["y"] = np.where(frame.temp > 22, "hot", "cold")
    frame.loc[::10, ["temp", "y"]] = [65535, "unplugged"]
    slimelm("train", save(slimelm, frame), "-o", "model.json", "--method", *method)
    assert codes(slimelm) == {"temp": [65535]}
    assert slimelm.json("eval", "model.json", "data.csv")["accuracy"] > 0.95


CAUSES = {
    "one input": lambda f: f.load < 0.04,
    "a band": lambda f: abs(f.temp - 22) < 0.15,
    "two inputs": lambda f: (f.load > 0.8) & (f.temp > 24.4),
    "a resonance": lambda f: abs((f.temp - 18) / 8 - f.load) < 0.025,
}


@pytest.mark.parametrize("cause", CAUSES)
@pytest.mark.parametrize("noise", [0, 1])
def test_a_peak_that_the_inputs_explain_is_kept(slimelm, cause, noise):
    frame = readings(1000)
    frame["y"] = np.where(CAUSES[cause](frame), 300 + noise * frame.y, frame.y)
    assert "kept, as the inputs explain that" in run(slimelm, frame)[1]
    assert (rows(slimelm), codes(slimelm)) == (1000, {})


def test_a_code_and_a_glitch_are_told_from_a_real_peak(slimelm):
    frame = readings(1000)
    frame["y"] = np.where(frame.load < 0.04, 300 + frame.y, frame.y)
    frame.loc[::25, "y"], frame.loc[7, "y"] = 888, 8e12
    run(slimelm, frame)
    assert (rows(slimelm), codes(slimelm)) == (959, {"y": [888]})


@pytest.mark.parametrize(("count", "code"), [(400, 85), (15, -999)])
def test_a_near_code_repeats_and_a_small_table_needs_a_known_one(slimelm, count, code):
    frame = readings(count)
    frame.loc[::7, "temp"] = code
    run(slimelm, frame)
    assert codes(slimelm) == {"temp": [code]}


def test_peaks_that_nothing_explains_are_left_out(slimelm):
    frame = readings(1000)
    frame.loc[::25, "y"] += 300
    run(slimelm, frame)
    assert (rows(slimelm), codes(slimelm)) == (960, {})


def test_a_target_that_is_often_zero_is_kept(slimelm):
    frame = readings()
    frame["y"] += 230
    frame.loc[::3, "y"] = 0
    run(slimelm, frame)
    assert (rows(slimelm), codes(slimelm)) == (400, {})


def test_too_many_huge_glitches_are_refused(slimelm):
    random = np.random.default_rng(0)
    x = random.normal(size=(400, 8))
    x[np.arange(160), np.arange(160) % 8] = random.uniform(1e8, 1e9, 160)
    frame = pd.DataFrame(x).add_prefix("x").assign(y=readings().y).sample(frac=1, random_state=0)
    done = slimelm("train", save(slimelm, frame), "-o", "model.json", *QUICK, status=1)
    assert "too many rows have such cells" in done.stderr and "--use" in done.stderr


def test_a_sensor_that_seldom_fails_is_still_an_anomaly(slimelm):
    frame = readings().drop(columns="y")
    frame.loc[::40, "temp"] = -127
    slimelm("train", save(slimelm, frame), "-o", "model.json", "--task", "anomaly")
    assert (predictions(slimelm, "data.csv").score[::40] > 1).all()


def spoil(frame, start):
    """Adds codes and glitches from a row on, and returns how many rows cannot be used."""
    frame.loc[start : start + 50, "temp"] = -127
    frame.loc[start + 60 : start + 69, "y"] = -999
    frame.loc[start + 80, "load"] = 7e8
    frame.loc[start + 90, "y"] = 5432.1
    return 12


def test_an_update_finds_new_codes_and_glitches(slimelm):
    run(slimelm, readings(), "--updatable")
    later = readings(300, 2)
    lost = spoil(later, 0)
    slimelm("update", "model.json", save(slimelm, later))
    assert (rows(slimelm), codes(slimelm)) == (700 - lost, {"temp": [-127], "y": [-999]})


def test_a_few_new_rows_lose_a_far_target_and_keep_a_far_input(slimelm):
    run(slimelm, readings(), "--updatable")
    later = readings(4, 2)
    later.loc[0, "y"], later.loc[1, "load"], later.loc[2, "temp"] = 5432.1, 30, -999
    slimelm("update", "model.json", save(slimelm, later))
    assert (rows(slimelm), codes(slimelm)) == (403, {"temp": [-999]})


@pytest.mark.parametrize("piped", [False, True])
def test_a_stream_is_screened_to_its_end(slimelm, piped):
    frame = readings(60_000)
    lost = spoil(frame, 59_000)
    expected = run(slimelm, frame)[0]
    text = (slimelm.folder / "data.csv").read_text()
    arguments = "train", "-" if piped else "data.csv", "-o", "model.json", *QUICK
    slimelm(*arguments, "--memory", "16M", input=text)
    assert (rows(slimelm), codes(slimelm)) == (60_000 - lost, {"temp": [-127], "y": [-999]})
    assert answers(slimelm) == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize(("value", "found"), [(99, {}), (-127, {"temp": [-127]})])
def test_a_file_sorted_by_class_is_judged_as_one_table(slimelm, value, found):
    frame = readings(60_000).sort_values("y", ignore_index=True)
    frame["y"] = np.where(frame.index < 30_000, "low", "high")
    frame.loc[40_000::50, "temp"], frame.loc[50_001, "load"] = value, 7e8
    results = []
    for memory in (), ("--memory", "16M"):
        notes = run(slimelm, frame, "--split", "rows", *memory)[1]
        assert "line 50003, column 'load'" in notes
        assert (rows(slimelm), codes(slimelm)) == (59_999, found)
        results.append(slimelm.json("eval", "model.json", "data.csv")["log_loss"])
    assert results[1] == pytest.approx(results[0], rel=1e-5)


def test_long_tails_are_not_wild(slimelm):
    random = np.random.default_rng(0)
    tails = [
        random.lognormal(0, 3, (400, 20)),
        random.standard_cauchy((400, 20)),
        random.exponential(100, (400, 20)) * (random.random((400, 20)) < 0.03),
    ]
    frame = pd.DataFrame(np.hstack(tails)).add_prefix("x").assign(y=readings().y)
    assert slimelm("train", save(slimelm, frame), "-o", "model.json", *QUICK).stderr == ""
