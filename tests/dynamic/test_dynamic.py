"""Models with memory: virtual sensors, forecasts, and their exports."""

import io
import json
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from exported_calls import Calls, Export
from scipy import stats
from scipy.signal import lfilter

from bench import boards
from bench.dynamic import gap_after_long_run

QUICK = ("--effort", "low", "--threads", 1)


def steps(random, count, hold=12):
    return np.repeat(random.uniform(-1, 1, count // hold + 1), hold)[:count]


def lag(x, samples):
    return lfilter([1 / samples], [1, 1 / samples - 1], x)


def spring(random, count):
    """A mass on a spring that stiffens as it stretches, which no filter of the force follows."""
    force, place, speed = random.normal(size=count), np.zeros(count), 0.0
    for t in range(1, count):
        speed += 0.1 * force[t] - 0.2 * speed - 0.3 * place[t - 1] - 0.5 * place[t - 1] ** 3
        place[t] = place[t - 1] + speed
    return pd.DataFrame({"force": force, "place": place})


def write(slimelm, **frames):
    for name, frame in frames.items():
        frame.to_csv(slimelm.folder / f"{name}.csv", index=False, float_format="%.6g")


def train(slimelm, *words, data="a.csv", model="m.json"):
    return slimelm.json("train", data, *words, *QUICK, "-o", model)


def predict(slimelm, *words, data="b.csv"):
    return pd.read_csv(io.StringIO(slimelm("predict", "m.json", data, *words).stdout))


def rms(errors):
    return np.sqrt(np.mean(np.square(errors)))


@pytest.fixture(scope="module")
def spring_model(tmp_path_factory, command):
    slimelm, random = command(tmp_path_factory.mktemp("spring")), np.random.default_rng(0)
    frame = spring(random, 4500)
    frame["place"] += random.normal(0, 0.002, len(frame))
    write(slimelm, a=frame[:3000], b=frame[3000:])
    return slimelm, train(slimelm, "--dynamic"), frame[3000:].reset_index(drop=True)


def test_feedback_reaches_the_noise_and_intervals_hold_once_settled(spring_model):
    slimelm, model, later = spring_model
    settled = slice(model["settling"], None)
    answers, truth = predict(slimelm, "--interval", 0.9)[settled], later["place"][settled]
    assert 0 < model["settling"] < 200 and model["state_bytes"] < 64
    assert rms(answers["prediction"] - truth) < 0.005 < truth.std() / 30
    assert rms(answers["prediction"] - truth) == pytest.approx(model["rmse"], rel=0.35)
    assert 0.83 < np.mean((answers["lower"] <= truth) & (truth <= answers["upper"])) < 0.97
    assert slimelm.json("eval", "m.json", "b.csv")["settling"] == model["settling"]


def inside(answers, truth):
    return ((answers["lower"] <= truth) & (truth <= answers["upper"])).to_numpy()


def test_intervals_hold_from_the_first_sample_of_any_start(spring_model):
    slimelm, _, later = spring_model
    runs = [later[k : k + 40] for k in range(0, 1450, 5)]
    text = "\n".join(run.to_csv(index=False, header=run is runs[0]) for run in runs)
    (slimelm.folder / "starts.csv").write_text(text)  # a blank line ends a recording
    answers, starts = predict(slimelm, "--interval", 0.9, data="starts.csv"), pd.concat(runs)
    held = inside(answers, starts["place"].to_numpy()).reshape(-1, 40)
    for first, end in (0, 2), (2, 8), (8, 20), (20, 40):
        assert 0.82 < held[:, first:end].mean() < 0.98
    widths = (answers["upper"] - answers["lower"]).to_numpy().reshape(-1, 40).mean(0)
    assert widths[0] > 5 * widths[-1]


@pytest.mark.parametrize("precision", ["int16", "float"])
def test_exported_intervals_follow_the_stream(spring_model, precision):
    slimelm, _, later = spring_model
    slimelm(
        "export",
        "m.json",
        "-o",
        "i.h",
        "--name",
        "m",
        "--precision",
        precision,
        "--interval",
        0.9,
        "--force",
    )
    export = Export(slimelm.folder / "i.h")
    opening = export.header.read_text().split("Method")[0]
    assert "m_push(&stream, sample, out);" in opening and "m_predict" not in opening
    run = [
        c
        for row in export.taken_by("push", later[["force"]][:150].to_numpy())
        for c in [("push", row), ("interval",)]
    ]
    done = Calls(boards.HOST, export, ["push", "interval"], ["-O0"]).run([*run, ("reset",), *run])
    bounds = predict(slimelm, "--interval", 0.9)[["lower", "upper"]][:150].to_numpy()
    got = np.stack(done["out"][done["function"] == "interval"])
    assert got == pytest.approx(np.r_[bounds, bounds], abs=1e-3)


def test_answers_depend_on_no_later_sample_and_no_target(spring_model):
    slimelm, _, later = spring_model
    write(slimelm, part=later[["force"]][:700])
    assert predict(slimelm, data="part.csv")["prediction"].equals(
        predict(slimelm)["prediction"][:700]
    )


def test_the_report_plots_against_time(spring_model):
    slimelm, model, later = spring_model
    slimelm("report", "m.json", "b.csv", "-o", "m.html")
    page = (slimelm.folder / "m.html").read_text()
    rmse = slimelm.json("eval", "m.json", "b.csv")["rmse"]
    settled = rms((predict(slimelm)["prediction"] - later["place"])[model["settling"] :])
    assert "Against time" in page and f"<th>b.csv<td>1500<td>{rmse:.3g}<td>{settled:.3g}" in page


def test_the_export_recovers_from_wild_inputs_and_does_not_drift(spring_model):
    """The benchmark runs this for a hundred times as long."""
    slimelm, model, _ = spring_model
    told = slimelm.json("export", "m.json", "-o", "m.h", "--precision", "int16", "--check", "b.csv")
    assert told["max_error"] < model["rmse"] / 10
    checked = ["-fsanitize=undefined", "-fno-sanitize-recover"]
    assert gap_after_long_run(slimelm.folder, 1_000_000, checked) < model["rmse"] / 2


def test_an_integer_model_fits_two_kilobytes(spring_model):
    """Firmware that has only integers links no floating point, so a budget must not count it."""
    slimelm = spring_model[0]
    told = slimelm.json("export", "m.json", "-o", "k.h", "--precision", "int16")
    assert told["flash_bytes"] < 2048


@pytest.mark.parametrize(
    ("key", "value"), [("ages", [2, 1]), ("ages", [1] * 17), ("factors", [1]), ("factors", [1, -1])]
)
def test_a_damaged_widening_is_refused(spring_model, key, value):
    slimelm = spring_model[0]
    file = json.loads((slimelm.folder / "m.json").read_text())
    file["dynamic"]["widening"] = {"ages": [1, 2], "factors": [3, 1], key: value}
    (slimelm.folder / "bad.json").write_text(json.dumps(file))
    done = slimelm("inspect", "bad.json", status=None)
    assert done.returncode and f"'{key}'" in done.stderr


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("terms", [99, 1]),
        ("terms", []),
        ("terms", [1]),
        ("starts", [-1, 1]),
        ("pace", 15),
        ("kind", "x"),
    ],
)
def test_a_damaged_unit_is_refused(spring_model, key, value):
    slimelm = spring_model[0]
    file = json.loads((slimelm.folder / "m.json").read_text())
    file["dynamic"]["units"][0][key] = value
    (slimelm.folder / "bad.json").write_text(json.dumps(file))
    done = slimelm("inspect", "bad.json", status=None)
    assert done.returncode and f"'{key}'" in done.stderr


def batteries(random, count):
    """Each starts full. Its voltage tells its charge, but less exactly than counting would."""
    runs = []
    for run in range(count):
        current = 1 + 0.8 * steps(random, 500)
        charge = 100 - np.cumsum(current) / 6
        volts = 3 + charge / 100 - 0.1 * current + random.normal(0, 0.04, 500)
        runs.append(
            pd.DataFrame({"run": run, "volts": volts, "current": current, "charge": charge})
        )
    return runs


def test_a_model_does_not_count_from_the_start_unless_told_to(slimelm):
    runs = batteries(np.random.default_rng(1), 9)
    write(
        slimelm,
        a=pd.concat(runs[:6]),
        b=pd.concat(runs[6:]),
        late=pd.concat(r[200:] for r in runs[6:]),
    )
    errors = {}
    for start in [], ["--from-rest"]:
        model = train(slimelm, "--dynamic", "--recording", "run", *start)
        assert (model["settling"] is None) == bool(start)
        errors[bool(start)] = [
            slimelm.json("eval", "m.json", f)["rmse"] for f in ("b.csv", "late.csv")
        ]
    assert max(errors[False]) < 2.5
    assert errors[True][0] < errors[False][0] and errors[True][1] > 2 * errors[False][1]


def test_intervals_from_rest_grow_as_an_integrator_drifts(slimelm):
    """The rate is noisy, so the error is a random walk. Later runs are four times as long."""
    random = np.random.default_rng(9)

    def runs(count, length):
        rate = steps(random, count * length, 5).reshape(count, length)
        noisy, run = rate + random.normal(0, 0.1, rate.shape), np.repeat(range(count), length)
        return pd.DataFrame({"run": run, "rate": noisy.ravel(), "place": rate.cumsum(1).ravel()})

    later = runs(30, 400)
    write(slimelm, a=runs(30, 100), b=later)
    train(slimelm, "--dynamic", "--from-rest", "--recording", "run")
    answers = predict(slimelm, "--interval", 0.9)
    held = inside(answers, later["place"]).reshape(30, 400)
    assert min(held[:, :25].mean(), held[:, 75:100].mean(), held[:, 300:].mean()) > 0.75
    widths = np.median((answers["upper"] - answers["lower"]).to_numpy().reshape(30, 400), axis=0)
    assert 1.2 * widths[5] < widths[90] < widths[399] / 3


def test_a_drift_is_not_taken_for_an_effect_of_the_inputs(slimelm):
    """The inputs wander, and so does an offset that has nothing to do with them."""
    random = np.random.default_rng(10)
    x = random.normal(size=(2, 4, 2000))
    x = 4 * lag(x[0], 8) + 20 * lag(x[1], 200)
    effect = lag(lag(x[0] - x[1], 4), 4)
    frame = pd.DataFrame(x.T).add_prefix("u")
    offset = lag(random.normal(0, 0.04, 2000).cumsum(), 5)
    write(slimelm, a=frame.assign(y=effect + offset)[:1000], b=frame[1000:])
    train(slimelm, "--dynamic")
    assert np.std((predict(slimelm)["prediction"] - effect[1000:])[50:]) < effect.std() / 8


@pytest.mark.parametrize("spread", [0, 0.1])
def test_a_few_lasting_errors_get_the_width_of_students_interval(slimelm, spread):
    """Each recording has its own offset, so there are four errors however many rows there are."""
    random, noise = np.random.default_rng(0), 0.005
    offsets, runs = spread * np.array([0.3, -1.03, 1.03, -0.3]), []
    for k, offset in enumerate(offsets):
        u = random.normal(size=400)
        runs.append(pd.DataFrame({"run": k, "u": u, "y": u + random.normal(offset, noise, 400)}))
    write(slimelm, a=pd.concat(runs))
    # At the usual effort, each recording of so small a log is held out in turn.
    slimelm("train", "a.csv", "--dynamic", "--recording", "run", "--threads", 1, "-o", "m.json")
    answers = predict(slimelm, "--interval", 0.9, data="a.csv")
    half = np.median(answers["upper"] - answers["lower"]) / 2
    students = stats.t.ppf(0.95, 3) * offsets.std(ddof=1) * np.sqrt(1 + 1 / 4)
    assert half == pytest.approx(students if spread else stats.norm.ppf(0.95) * noise, rel=0.2)


def test_a_drift_raises_the_stated_error_with_the_intervals(slimelm):
    random = np.random.default_rng(15)
    u = steps(random, 1000, 6)
    y = lag(u, 4) + np.linspace(0, 0.6, 1000) + random.normal(0, 0.1, 1000)
    write(slimelm, a=pd.DataFrame({"u": u, "y": y}))
    assert (
        "the stated error" in slimelm("train", "a.csv", "--dynamic", *QUICK, "-o", "m.json").stderr
    )
    answers = predict(slimelm, "--interval", 0.9, data="a.csv")[100:]
    stated = slimelm.json("inspect", "m.json")["rmse"]
    assert stated > 1.5 * rms(answers["prediction"] - y[100:])
    assert 2.5 < np.median(answers["upper"] - answers["lower"]) / stated < 4


def test_a_short_log_teaches_a_slow_state_and_not_where_its_runs_began(slimelm):
    """A winding whose cooling depends on a fan. Low effort has too few starts for it."""
    random, heat = np.random.default_rng(14), np.zeros(1800)
    amps, fan = 2 * np.abs(steps(random, 1800, 30)), 1.2 + steps(random, 1800, 70)
    for t in range(1, 1800):
        heat[t] = heat[t - 1] + (amps[t] ** 2 - heat[t - 1] * (0.5 + 0.5 * fan[t])) / 30
    frame = pd.DataFrame({"amps": amps, "fan": fan, "heat": heat + random.normal(0, 0.01, 1800)})
    write(slimelm, a=frame[:1000], b=frame[1000:])
    slimelm("train", "a.csv", "--dynamic", "--seed", 1, "--threads", 1, "-o", "m.json")
    assert rms((predict(slimelm)["prediction"] - heat[1000:])[100:]) < 0.13


def test_one_periodic_run_from_rest_gives_a_model_that_bears_pulses(slimelm):
    """A slide with friction goes to and fro. Later, its drive has pulses too."""
    random = np.random.default_rng(16)
    drive = np.tile(np.repeat([1.0, 0.5, -1.0, -0.5], 50), 6)
    pulses = steps(random, 1210, 10)

    def slide(u):
        return pd.DataFrame({"drive": u, "place": lag(u - 0.2 * np.tanh(4 * u), 8).cumsum()})

    later = slide(drive + 0.3 * (pulses[10:] - pulses[:-10]))
    write(slimelm, a=slide(drive + random.normal(0, 0.02, 1200)), b=later)
    train(slimelm, "--dynamic", "--from-rest")
    assert rms(predict(slimelm)["prediction"] - later["place"]) < later["place"].std() / 4


def test_rare_targets_after_a_cold_start(slimelm):
    """No filter can mend the errors of a start, so they must not choose the filters."""
    random = np.random.default_rng(11)
    amps = 5 + 5 * steps(random, 8 * 700, 35).reshape(8, 700)
    heat = 0.6 * lag(amps**2, 32) + random.normal(0, 0.1, amps.shape)
    frame = pd.DataFrame(
        {"run": np.repeat(range(8), 700), "amps": amps.ravel(), "heat": heat.ravel()}
    )
    write(slimelm, a=frame[:4200].assign(heat=frame["heat"][:4200:50]), b=frame[4200:])
    train(slimelm, "--dynamic", "--recording", "run")
    errors = (predict(slimelm)["prediction"] - heat[6:].ravel()).to_numpy().reshape(2, 700)
    assert rms(errors[:, 250:]) < 0.5 < heat.std() / 15


def test_rare_targets_an_age_and_no_needless_memory(slimelm):
    random = np.random.default_rng(2)
    u = steps(random, 6000)
    frame = pd.DataFrame({"u": u, "y": lag(u, 20)})
    write(slimelm, a=frame[:5000].assign(y=frame["y"][:5000:37]), b=frame[5000:])
    assert train(slimelm, "--dynamic")["rows"] == 136
    assert rms((predict(slimelm)["prediction"] - frame["y"][5000:].to_numpy())[200:]) < 0.02

    cycle = np.concatenate([np.arange(1, n) for n in random.integers(60, 140, 10)])
    x = random.normal(size=len(cycle))
    y = 2 * x + cycle / 30 + random.normal(0, 0.3, len(x))
    write(slimelm, a=pd.DataFrame({"unit": np.cumsum(cycle == 1), "cycle": cycle, "x": x, "y": y}))
    model = train(slimelm, "--dynamic", "--recording", "unit")
    assert (model["channels"], model["units"], model["settling"]) == (["cycle", "x"], 0, 0)


def test_a_numbered_sensor_is_not_taken_for_seconds(spring_model):
    """Its values are evenly spaced, as those of a clock in a shuffled file would be."""
    slimelm, _, later = spring_model
    write(slimelm, extra=later.assign(s2=np.random.default_rng(13).permutation(len(later))))
    assert predict(slimelm, data="extra.csv")["prediction"].equals(predict(slimelm)["prediction"])


def test_a_forecast_reads_the_calendar_and_stands_beside_persistence(slimelm):
    random, time = (
        np.random.default_rng(3),
        pd.date_range("2024-01-03 05:00", periods=1500, freq="h"),
    )
    hour, day = time.hour.to_numpy(), time.day_of_week.to_numpy()
    load = 50 + 10 * np.sin(hour * np.pi / 12) + 6 * np.cos((24 * day + hour) * np.pi / 84)
    frame = pd.DataFrame({"time": time, "load": (load + random.normal(0, 1, 1500)).round(2)})
    write(slimelm, a=frame[:1000], b=frame[1000:], bare=frame[["load"]])
    model = train(slimelm, "--horizon", "1h,6h")
    assert model["channels"] == ["load", "clock.hour", "clock.weekday"]
    scores, answers = slimelm.json("eval", "m.json", "b.csv"), predict(slimelm)
    later = frame["load"][1000:].to_numpy()
    for name, ahead in ("1h", 1), ("6h", 6):
        truth = later[ahead:][:494]
        assert scores["rmse_by_horizon"][name] == pytest.approx(
            rms(answers[f"prediction_{name}"][:494] - truth)
        )
        assert scores["persistence_rmse_by_horizon"][name] == pytest.approx(
            rms(later[:494] - truth)
        )
        assert scores["rmse_by_horizon"][name] < 1.2
        assert 0.83 < scores["coverage_by_target"][f"load+{name}"] < 0.97
    told = slimelm.json("export", "m.json", "-o", "m.h", "--precision", "int16", "--check", "b.csv")
    assert told["max_error"] < 0.05 and "M_IN_CLOCK_HOUR" in (slimelm.folder / "m.h").read_text()
    slimelm("report", "m.json", "b.csv", "-o", "m.html")
    plain = scores["persistence_rmse_by_horizon"]["6h"]
    assert (
        f"Repeating the latest value gives {plain:.5g}" in (slimelm.folder / "m.html").read_text()
    )
    assert "no column of dates" in slimelm("predict", "m.json", "bare.csv", status=None).stderr


def test_a_random_walk_is_forecast_by_its_latest_value(slimelm):
    walk = pd.DataFrame({"y": np.random.default_rng(4).normal(size=3000).cumsum()})
    write(slimelm, a=walk[:2000], b=walk[2000:])
    train(slimelm, "--horizon", 3)
    scores = slimelm.json("eval", "m.json", "b.csv")
    assert scores["rmse_by_horizon"]["3"] < 1.02 * scores["persistence_rmse_by_horizon"]["3"]


def test_classes_that_depend_on_the_past(slimelm):
    u = np.random.default_rng(5).normal(size=2000)
    frame = pd.DataFrame({"u": u, "state": np.where(lag(u, 16) > 0, "hot", "cold")})
    write(slimelm, a=frame[:1200], b=frame[1200:])
    stated = train(slimelm, "--dynamic")["validation"]["accuracy"]
    assert min(stated, slimelm.json("eval", "m.json", "b.csv")["accuracy"]) > 0.88


def test_a_reading_that_departs_from_its_prediction_is_an_alarm(slimelm):
    random = np.random.default_rng(6)
    u = steps(random, 4000, 6)
    frame = pd.DataFrame({"u": u, "y": lag(u, 8) + random.normal(0, 0.01, 4000)})
    frame.loc[3500:, "y"] *= 0.6  # well within its usual range
    write(slimelm, a=frame[:3000], b=frame[3000:])
    train(slimelm, "--dynamic", "--task", "anomaly")
    answers = predict(slimelm, "--explain")
    alarms = answers["prediction"] == "anomaly"
    assert alarms[:500].mean() < 0.05 and alarms[500:].mean() > 0.6
    assert answers["because"][500:].mode()[0] == "y"


def test_an_update_does_not_learn_the_errors_of_a_start(slimelm):
    random = np.random.default_rng(12)
    u = 3 + steps(random, 6 * 500, 25).reshape(6, 500)
    y = lag(u, 16) + random.normal(0, 0.01, u.shape)
    frame = pd.DataFrame({"run": np.repeat(range(6), 500), "u": u.ravel(), "y": y.ravel()})
    write(slimelm, a=frame[:1500], b=frame[1500:].assign(y=frame["y"] + 0.2))
    train(slimelm, "--dynamic", "--recording", "run", "--updatable")
    assert "an unsettled state" in slimelm("update", "m.json", "b.csv", "-o", "m.json").stderr
    errors = (predict(slimelm)["prediction"] - y[3:].ravel() - 0.2).to_numpy().reshape(3, 500)
    assert rms(errors[:, 150:]) < 0.02


def test_a_budget_takes_a_smaller_design_and_like_keeps_the_interface(spring_model, slimelm):
    whole, model, _ = spring_model
    shutil.copy(whole.folder / "a.csv", slimelm.folder)
    size = whole.json("export", "m.json", "-o", "w.h", "--precision", "int16")
    limit = size["bytes"] * 2 // 3
    like = ("--like", whole.folder / "m.json", "--precision", "int16")
    small = train(slimelm, "--dynamic", "--max-bytes", limit, *like)
    told = slimelm.json("export", "m.json", "-o", "w.h")
    assert told["bytes"] <= limit and told["interface"] == size["interface"]
    assert small["numbers"] < model["numbers"] and small["validation"]["relative_rmse"] < 0.6


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--from-rest"], "is for --dynamic"),
        (["--dynamic", "--window", 8], "cannot use --window"),
        (["--dynamic", "--split", "rows"], "cannot be --split rows"),
        (["--horizon", 1, "--task", "anomaly"], "forecasts numbers"),
        (["--horizon", 1, "--target", "word"], "one column of numbers"),
        (["--horizon", "1h"], "needs --rate"),
        (["--horizon", "2,2"], "twice"),
        (["--horizon", 500], "shorter --horizon"),
    ],
)
def test_refusals(slimelm, words, message):
    x = np.random.default_rng(7).normal(size=(60, 2))
    write(slimelm, a=pd.DataFrame({"word": ["a", "b"] * 30, "u": x[:, 0], "y": x[:, 1]}))
    done = slimelm("train", "a.csv", *words, "-o", "m.json", status=None)
    assert done.returncode and message in done.stderr


def test_threads_change_no_bit(slimelm):
    write(slimelm, a=spring(np.random.default_rng(8), 400))
    for threads in 1, 3:
        slimelm(
            "train",
            "a.csv",
            "--dynamic",
            "--effort",
            "low",
            "--threads",
            threads,
            "-o",
            f"{threads}.json",
        )
    assert (slimelm.folder / "1.json").read_bytes() == (slimelm.folder / "3.json").read_bytes()


def test_the_example_runs_on_the_uno(slimelm, root):
    examples = shutil.copytree(root / "examples", slimelm.folder / "examples")
    command = ["make", "-s", "-C", examples / "dynamic", f"SLIMELM={slimelm.path}"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0 and "self-test passed" in done.stdout, done.stderr
    pairs = np.array(re.findall(r"estimate (\S+)\ntruth (\S+)", done.stdout), float)
    assert len(pairs) > 40 and pairs[:, 1].std() > 5
    assert rms(pairs[:, 0] - pairs[:, 1]) < pairs[:, 1].std() / 5
