"""One signal, saved as many loggers would save it."""

import json

import numpy as np
import pandas as pd
import pytest

from tests.conftest import Command
from tests.window.signals import feature, rows_of

TONES = {"slow": 1.3, "middling": 2.6, "fast": 4.7}  # in hertz
TURN = 8  # seconds of each class
SECONDS = TURN * len(TONES)
NOON = pd.Timestamp("2024-03-01 11:59:50")
MIDNIGHT = pd.Timestamp("2024-03-01 23:59:50")


def signal(times, phase=0.0):
    """The classes one after another, as a function of time."""
    turn = np.minimum(times // TURN, len(TONES) - 1).astype(int)
    hertz = np.array([*TONES.values()])[turn]
    angle = 2 * np.pi * hertz * times + phase
    x = np.sin(angle) + 0.2 * np.sin(2 * np.pi * 0.7 * times + 3 * phase)
    return pd.DataFrame({"x": x, "y": np.cos(angle), "label": np.array([*TONES])[turn]}).round(4)


def sampled(rate=50, phase=0.0):
    times = np.arange(round(SECONDS * rate)) / rate
    return times, signal(times, phase)


def dated(start, pattern):
    return lambda t: (start + pd.to_timedelta(np.round(t * 1e6), "us")).strftime(pattern)


SPELLINGS = [
    ("time", lambda t: t.round(4)),
    ("t_ms", lambda t: np.round(1000 * t)),
    ("millis", lambda t: (np.round(1000 * t) - 7000) % 2**32),
    ("elapsed (µs)", lambda t: np.round(1e6 * t) + 12345),
    ("when", lambda t: np.round(1000 * t) + 1_700_000_000_000),
    ("host", lambda t: (t + 1.7e9).round(4)),
    ("ns", lambda t: np.round(1e9 * t).astype(np.int64) + 1_700_000_000 * 10**9),
    ("date", dated(NOON, "%Y-%m-%dT%H:%M:%S.%fZ")),
    ("date", dated(NOON, "%d/%m/%Y %H:%M:%S.%f")),  # the day or the month may be first
    ("date", dated(NOON, "%Y%m%d_%H%M%S.%f")),
    ("at", dated(MIDNIGHT, "%H:%M:%S.%f")),
    ("at", lambda t: dated(NOON, "%H:%M:%S:%f")(t).str[:-3]),
    ("at", lambda t: dated(NOON, "%M:%S.%f")(t).str[:-2]),
    ("at", lambda t: dated(NOON, "%Y%m%d%H%M%S%f")(t).str[:-3]),
]


def batched(times, size, spacing):
    """Each batch is stamped as it is read."""
    place = np.arange(len(times))
    return times[place // size * size] + place % size * spacing


def held_up(times, random):
    stamps = times.copy()
    for row in random.choice(len(times) - 100, 4):
        stamps[row] += random.uniform(0.1, 0.4)
    return np.maximum.accumulate(stamps)


STAMPINGS = {
    "exact": lambda t, step, random: t,
    "jittered": lambda t, step, random: t + random.uniform(0, 0.6 * step, len(t)),
    "batched": lambda t, step, random: batched(t, random.integers(2, 20), 0),
    "drained": lambda t, step, random: batched(t, random.integers(3, 20), step / 8),
    "held up": lambda t, step, random: held_up(t, random),
    "coarse": lambda t, step, random: np.floor(t + 1e-9),
}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clocks")
    takes = [
        sampled(phase=take)[1].assign(take=take, time=sampled()[0].round(2)) for take in range(4)
    ]
    pd.concat(takes)[["take", "time", "x", "y", "label"]].to_csv(folder / "a.csv", index=False)
    options = ("--window", "2s", "--recording", "take", "--keep", 8, "--threads", 1)
    Command(folder)("train", "a.csv", *options, "-o", "m.json")
    return folder / "m.json"


@pytest.fixture
def predict(slimelm, model, tmp_path):
    def run(frame, *options, status=0, **writing):
        frame.to_csv(tmp_path / "new.csv", index=False, **writing)
        done = slimelm("predict", model, "new.csv", "--threads", 1, *options, status=status)
        return rows_of(done), done.stderr

    return run


@pytest.fixture
def train(slimelm, tmp_path):
    def run(frames, *options, status=0, **writing):
        frames = frames if isinstance(frames, list) else [frames]
        for k, frame in enumerate(frames):
            frame.to_csv(tmp_path / f"{k}.csv", index=False, **writing)
        files = [f"{k}.csv" for k in range(len(frames))]
        quick = ("--keep", 4, "--threads", 1, "-o", "m.json", "--json")
        done = slimelm("train", *files, *options, *quick, status=status)
        return json.loads(done.stdout or "null"), done.stderr

    return run


def check_answers(rows):
    """A window starts at each second, give or take the last, and has the class of its time."""
    assert [int(row["start"]) for row in rows] == [50 * k for k in range(len(rows))]
    assert len(rows) in (SECONDS - 2, SECONDS - 1)
    for second, row in enumerate(rows):
        if (second + 1) % TURN:  # otherwise it has two classes
            assert row["prediction"] == [*TONES][second // TURN]


def draw_log(random, rate, phase):
    stamping = random.choice([*STAMPINGS, "lossy", "uneven", "sparse"])
    times, frame = sampled(rate, phase)
    if stamping == "uneven":
        times = np.cumsum(np.r_[0, random.uniform(0.4, 1.6, len(times) - 1)])
        times *= (SECONDS - 1 / rate) / times[-1]
        frame = signal(times, phase)
    stamps = STAMPINGS.get(stamping, STAMPINGS["exact"])(times, 1 / rate, random)
    frame.insert(0, "stamp", stamps)
    if stamping == "lossy":
        frame = frame.drop(3 * random.choice(np.arange(1, len(frame) // 3), len(frame) // 30))
    return stamping, frame


@pytest.mark.parametrize("seed", range(48))
def test_any_way_to_save_a_signal_gives_the_same_answers(predict, seed):
    random = np.random.default_rng(seed)
    rate = random.choice([25, 40, 50, 62.5, 100, 104, 119, 200])
    name, spell = SPELLINGS[random.integers(len(SPELLINGS))]
    stamping, frame = draw_log(random, rate, phase=0.5)
    order = random.choice(["as taken", "newest first", "late", "shuffled", "two devices"])
    if stamping not in ("exact", "lossy") and order in ("late", "shuffled"):
        order = "as taken"  # such stamps do not say which row is first
    if order == "shuffled" and name in ("millis", "at"):
        order = "newest first"  # nor do these, once they have wrapped
    if order == "two devices":
        other = draw_log(random, rate, phase=2)[1]
        frame = pd.concat([frame.assign(device="a"), other.assign(device="b")])
        frame = frame.sort_index(kind="stable")
    frame = frame.reset_index(drop=True)
    frame["stamp"] = np.array(spell(frame.stamp.to_numpy()), dtype=object)
    if stamping == "sparse" and order != "two devices":
        frame["stamp"] = frame.stamp.mask(frame.index % 10 != 0)
    place = np.arange(len(frame), dtype=float)
    if order == "late":
        place[random.choice(len(frame) - 40, 12)] += random.uniform(2, 30, 12)
    place = {"newest first": -place, "shuffled": random.permutation(place)}.get(order, place)
    frame = frame.iloc[np.argsort(place)][random.permutation(frame.columns)]
    rows, notes = predict(frame.rename(columns={"stamp": name}), sep=random.choice([*",;\t"]))
    print(rate, name, stamping, order, notes)
    recordings = {row["recording"] for row in rows}
    assert len(recordings) == 1 + (order == "two devices")
    for recording in recordings:
        check_answers([row for row in rows if row["recording"] == recording])


@pytest.mark.parametrize("stamping", STAMPINGS)
def test_a_true_gap_is_told_from_uneven_stamps(predict, stamping):
    times, frame = sampled()
    frame.insert(0, "time", STAMPINGS[stamping](times, 0.02, np.random.default_rng(1)).round(4))
    frame.loc[frame.time >= 12, "time"] += 5
    rows, notes = predict(frame)
    gap = int((frame.time < 12).sum())
    assert "1 gap in time" in notes
    assert [int(row["start"]) for row in rows] == [
        *range(0, gap - 99, 50),
        *range(gap, len(frame) - 99, 50),
    ]


def test_a_rate_that_changes_on_the_way(predict):
    times = np.r_[np.arange(0, 14, 0.02), np.arange(14, SECONDS, 0.01)]
    check_answers(predict(signal(times).assign(time=times.round(2)))[0])


def test_resampling_gives_the_samples_that_the_device_would_take(predict):
    def probabilities(rate, hum):
        times, frame = sampled(rate)
        frame = frame.assign(time=times, x=frame.x + hum * np.sin(2 * np.pi * 47 * times))
        rows = predict(frame, "--proba")[0]
        return np.array([[float(row[f"p_{name}"]) for name in TONES] for row in rows])[1:6]

    # At 50 Hz a hum of 47 Hz would pass for 3 Hz, were it not filtered out.
    assert probabilities(160, 3) == pytest.approx(probabilities(50, 0), abs=0.01)


def test_rate_declares_the_rate_of_a_later_file(predict):
    check_answers(predict(sampled(100)[1], "--rate", 100)[0])
    assert "times lower" in predict(sampled(5)[1], "--rate", 5, status=1)[1]


def test_training_takes_the_commonest_rate_or_the_one_given(train):
    frames = [
        signal(t, k).assign(ms=1000 * t) for k, (t, _) in enumerate(map(sampled, (50, 100, 50)))
    ]
    summary, notes = train(frames, "--window", "2s", "--target", "label")
    assert (summary["rate"], summary["window"], summary["rows"]) == (50, 100, 63)
    assert "such as 100 Hz, resampled to 50 Hz" in notes
    summary = train(frames, "--window", "2s", "--target", "label", "--rate", 25)[0]
    assert (summary["rate"], summary["window"], summary["rows"]) == (25, 50, 63)


def test_the_rate_is_part_of_the_interface(train, slimelm, tmp_path):
    def interface(*options):
        train(sampled()[1], "--window", 100, *options)
        return slimelm.json("export", "m.json", "-o", "m.h", "--force")["interface"]

    first = interface("--rate", 50)
    (tmp_path / "m.json").rename(tmp_path / "old.json")
    assert interface("--rate", 100) != first == interface("--like", "old.json")
    assert interface("--rate", 100, "--like", "old.json") == first
    times, frame = sampled(100)
    frame.insert(0, "time", times)
    assert "resampled to 50 Hz" in train(frame, "--window", "2s", "--like", "old.json")[1]
    assert slimelm.json("export", "m.json", "-o", "m.h", "--force")["interface"] == first


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("Packet number", lambda i: 3 + i * 3 // 2),
        ("a", lambda i: i % 256),
        ("a", lambda i: i % 100),
        ("seq", lambda i: (i + 65000) % 65536),
        ("a", lambda i: 1_700_000_000_000 + i // 2 * 40),
    ],
)
def test_a_counter_is_no_channel_and_marks_no_gap(train, name, count):
    frame = sampled()[1]
    frame.insert(1, name, count(frame.index))
    summary, notes = train(frame, "--window", 100)
    assert (summary["channels_offered"], summary["rows"]) == (2, 21), notes


def test_an_index_that_starts_again_with_the_signal_parts_it(predict):
    parts = [sampled(phase=k)[1].head(128).assign(time=np.arange(128) / 50) for k in range(6)]
    assert [int(row["start"]) for row in predict(pd.concat(parts))[0]] == [*range(0, 768, 128)]


def test_what_only_rises_or_falls_is_no_clock(train):
    times, frame = sampled()
    frame = frame.assign(T=20 + np.sqrt(times), left=np.arange(len(times))[::-1])
    summary, notes = train(frame.drop(columns="label"), "--window", 100)
    assert (summary["targets"], summary["channels_offered"]) == (["left"], 3)
    assert "order" not in notes


@pytest.mark.parametrize("length", [16, 24, 100])
def test_a_sensor_named_t_in_short_recordings_is_no_clock(slimelm, tmp_path, length):
    random = np.random.default_rng(0)
    level = np.repeat(random.uniform(20, 30, 40), length)
    frame = pd.DataFrame({"x": random.normal(size=len(level)), "t": random.normal(level, 0.1)})
    frame = frame.assign(
        run=np.repeat(np.arange(40), length), y=np.where(level > 25, "hot", "cool")
    )
    frame.to_csv(tmp_path / "d.csv", index=False)
    options = "--window", length, "--recording", "run", "--effort", "low"
    summary = slimelm.json("train", "d.csv", "-o", "m.json", *options)
    assert "t" in summary["inputs"] and summary["validation"]["accuracy"] > 0.85


def test_a_wave_named_s_is_no_shuffled_clock(train):
    """A rise and a fall give values that are spread about as evenly as a clock's."""
    wave = np.sin(np.r_[0:15:2, 15:0:-2] / 10 - 0.75)
    frames = [pd.DataFrame({"s": wave * size, "y": size}) for size in np.linspace(1, 2, 30)]
    summary, notes = train(frames, "--window", 16)
    assert summary["inputs"] == ["s"] and "order" not in notes


def test_packets_that_came_in_any_order_are_sorted_by_their_clock(train):
    times, frame = sampled()
    packets = np.array_split(np.arange(len(times)), len(times) // 5)
    rows = np.concatenate([packets[k] for k in np.random.default_rng(0).permutation(len(packets))])
    summary, notes = train(
        frame.assign(time=times).iloc[rows], "--window", 100, "--target", "label"
    )
    assert summary["rate"] == pytest.approx(50) and "order of 'time'" in notes


def test_a_clock_is_not_taken_for_the_target(train):
    times, frame = sampled()
    assert "--target" in train(frame.assign(time_s=times), "--window", 100, status=1)[1]


def test_sources_in_turn_are_parted_or_refused(train):
    times = sampled()[0]
    both = pd.concat([signal(times, k).assign(time=times, who="ab"[k // 2]) for k in (0, 2)])
    both = both.sort_index(kind="stable")
    options = ("--window", "2s", "--target", "label")
    summary, notes = train(both, *options)
    assert (summary["rate"], summary["rows"]) == (50, 42)
    assert "parted by 'who'" in notes
    assert "sources in turn" in train(both.drop(columns="who"), *options, status=1)[1]
    arrivals = both.assign(time=np.arange(len(both)) / 100)
    assert "'who' names" in train(arrivals, *options, status=1)[1]
    assert train(arrivals, *options, "--recording", "who")[0]["rate"] == 50


def test_inspect_shows_the_clock_rate_gaps_and_channels(slimelm, tmp_path):
    times, frame = sampled()
    frame = frame.assign(seq=frame.index % 256, t_ms=1000 * (times + 5 * (times >= 12)))
    frame[::-1].to_csv(tmp_path / "a.csv", index=False)
    found = slimelm.json("inspect", "a.csv")["signal"]
    assert (found["clock"], found["rate"], found["order"]) == ("t_ms", 50, "newest first")
    assert found["first_gaps"] == [{"line": 601, "seconds": pytest.approx(5.02)}]
    assert "5.02 s before line 601" in slimelm("inspect", "a.csv").stdout
    frame.to_csv(tmp_path / "a.csv", index=False)
    found = slimelm.json("inspect", "a.csv")["signal"]
    assert (found["channels"], found["other_clocks"]) == (["x", "y"], ["seq"])
    frame[["x", "label"]].to_csv(tmp_path / "a.csv", index=False)
    assert slimelm.json("inspect", "a.csv")["signal"] is None


def test_inspect_gives_features_in_the_units_of_their_channel(slimelm, model, tmp_path):
    """Each kind of feature is given the value that it has for a known tone."""
    saved = json.loads(model.read_text())
    channel = saved["window"]["channels"][0]
    channel.update(offset=3.0, scale=1024.0, min=1.0, max=6.0)
    volts = 3.5 + 2 * np.sin(2 * np.pi * np.arange(100) / 8 + 0.4)
    kinds = {
        "above": ({"threshold": 1024 * 2}, np.mean(volts[:96] > 5)),
        "level": ({"threshold": 512}, np.mean(abs(volts[:96] - 3.5))),
        "sum": ({"threshold": 4}, 3.5),
        "highest": ({}, volts.max()),
        "lowest": ({}, volts.min()),
        "band": ({"threshold": 4096, "size": 5, "count": 3}, 2),
    }
    pairs = zip(kinds, saved["window"]["features"], saved["encoder"]["inputs"], strict=False)
    for kind, own, entry in pairs:
        own.update(statistic=kind, size=1, count=96, stride=1, taps=[[0, 0]], threshold=0)
        own.update(kinds[kind][0], low=-32768, high=32767)
        value = float(feature(own, np.round((volts - 3) * 1024)[:, None]))
        entry.update(min=value, max=value + 1)
    (tmp_path / "m.json").write_text(json.dumps(saved))
    least = [column["min"] for column in slimelm.json("inspect", "m.json")["columns"]]
    assert least[:5] == pytest.approx([value for _, value in kinds.values()][:5], rel=0.01)
    assert least[5] == pytest.approx(2, rel=0.1)


def shuffled_steps(count):
    """A sensor's readings that are evenly spaced once sorted, as a shuffled clock's are."""
    return np.random.default_rng(13).permutation(count) / 50


@pytest.mark.parametrize("name", ["s", "t", "ms", "elapsed"])
def test_a_new_sensor_with_a_clocks_name_does_not_shuffle_the_rows(predict, name):
    frame = sampled(phase=0.5)[1]
    check_answers(predict(frame.assign(**{name: shuffled_steps(len(frame))}))[0])


def test_a_new_column_that_may_be_a_sensor_or_a_clock_is_refused(predict):
    times, frame = sampled(phase=0.5)
    warming = frame.assign(t=20 + 5 * (1 - np.exp(-times / 4)))
    assert "could be a sensor or a clock" in predict(warming, status=1)[1]
    check_answers(predict(warming.assign(time=times))[0])


@pytest.mark.parametrize("header", [True, False])
def test_a_column_that_training_found_no_clock_is_none_later(train, slimelm, tmp_path, header):
    """It is constant, so the model does not read it. Later it falls as a clock at 10 Hz would."""
    frame = sampled()[1]
    frame.insert(0, "s", 1.5)
    summary, _ = train(frame, "--window", 100, "--rate", 50, header=header)
    assert len(summary["channels"]) < 3
    frame.to_csv(tmp_path / "same.csv", index=False, header=header)
    frame["s"] = -np.arange(len(frame)) / 10
    frame.to_csv(tmp_path / "new.csv", index=False, header=header)
    same, new = (rows_of(slimelm("predict", "m.json", f"{n}.csv")) for n in ("same", "new"))
    assert [row["prediction"] for row in new] == [row["prediction"] for row in same]


@pytest.mark.parametrize("overruled", [(), ("--use", "s"), ("--ignore", "s")])
def test_intervals_are_not_placed_by_a_channel(slimelm, tmp_path, overruled):
    frame = sampled()[1].drop(columns="label")
    steps, noise = shuffled_steps(len(frame)), np.random.default_rng(2).standard_cauchy(len(frame))
    frame.assign(s=steps if overruled else noise).to_csv(tmp_path / "a.csv", index=False)
    frame.assign(s=steps).to_csv(tmp_path / "b.csv", index=False)
    spans = [
        (file, TURN * k, TURN * (k + 1), tone)
        for file in ("a.csv", "b.csv")
        for k, tone in enumerate(TONES)
    ]
    pd.DataFrame(spans, columns=["file", "start", "end", "label"]).to_csv(
        tmp_path / "spans.csv", index=False
    )
    options = ("--labels", "spans.csv", "--threads", 1, "--json")
    window = ("--window", "1s", "--rate", 50, "--keep", 8, "--validate", "b.csv")
    trained = slimelm("train", "a.csv", *window, *overruled, *options, "-o", "m.json")
    assert json.loads(trained.stdout)["validation"]["accuracy"] > 0.9
    assert json.loads(slimelm("eval", "m.json", "b.csv", *options).stdout)["accuracy"] > 0.9
