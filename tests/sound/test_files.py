"""Sound files as recordings."""

import io
import struct

import numpy as np
import pandas as pd
import pytest
from sounds import FORMATS, KINDS, LENGTH, NAMES, clip, write_as, write_wav


def predicted(slimelm, words, *files):
    return pd.read_csv(io.StringIO(slimelm("predict", words / "m.json", *files, "--proba").stdout))


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_16_bit_counts_and_a_cut_file_is_named(slimelm, tmp_path, name):
    samples = clip("up", np.random.RandomState(0), seconds=3)
    write_as(tmp_path / name, samples)
    told = slimelm.json("inspect", name)
    (column,) = told["columns"]
    assert (told["format"], told["rows"]) == ("sound", len(samples))
    slack = {"u8.wav": 256, "vorbis.ogg": 0.15 * samples.max()}.get(name, 1)
    assert [column["min"], column["max"]] == pytest.approx(
        [samples.min(), samples.max()], abs=slack
    )

    whole = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(whole[: len(whole) * 3 // 4])
    assert f"{name} is cut short" in slimelm("inspect", name, status=1).stderr
    assert slimelm.json("inspect", name, "--bad-rows", "skip")["rows"] < len(samples)


def test_damaged_headers_are_refused_by_name(slimelm, tmp_path, words):
    write_wav(tmp_path / "good.wav", clip("up", np.random.RandomState(0)))
    good = (tmp_path / "good.wav").read_bytes()
    for content, reason in (
        (good[:40] + struct.pack("<I", 2**31) + good[44:], "less sound than it claims"),
        (good[:30], "damaged"),
        (good[:22] + b"\0\0" + good[24:], "damaged"),
        (good[:4] + struct.pack("<I", 36) + good[8:40] + bytes(4), "holds no sample"),
    ):
        (tmp_path / "bad.wav").write_bytes(content)
        said = slimelm("predict", words / "m.json", "good.wav", "bad.wav", status=1).stderr
        assert "bad.wav" in said and reason in said


def test_a_short_clip_is_centred_in_silence(slimelm, tmp_path, words):
    short = clip("up", np.random.RandomState(1), seconds=0.4)
    write_wav(tmp_path / "short.wav", short)
    write_wav(tmp_path / "padded.wav", np.pad(short, (LENGTH - len(short)) // 2))
    said = predicted(slimelm, words, "short.wav", "padded.wav")
    assert said["prediction"].tolist() == ["up", "up"]
    assert said["p_up"][0] == said["p_up"][1]


def test_rates_and_channels_may_be_mixed_in_a_folder(slimelm, tmp_path, words):
    random = np.random.RandomState(2)
    for kind in KINDS:
        for rate, channels in ((44100, 2), (16000, 1), (8000, 3)):
            samples = np.stack([clip(kind, random, rate)] * channels, axis=1)
            write_wav(tmp_path / "mixed" / kind / f"{rate}_0.WAV", samples, rate)
    (tmp_path / "mixed/up/._8000_0.WAV").write_bytes(b"\0\5\26\7")
    (tmp_path / "mixed/notes.txt").write_text("not a recording")
    scores = slimelm.json("eval", words / "m.json", "mixed", *NAMES)
    assert (scores["rows"], scores["accuracy"]) == (9, 1)


def test_sound_above_16_khz_is_brought_down_to_it(slimelm, tmp_path):
    write_wav(tmp_path / "hum.wav", np.random.RandomState(0).normal(0, 500, (96000, 2)), 48000)
    told = slimelm.json(
        "train", "hum.wav", "--task", "anomaly", "--window", "100ms", "-o", "m.json"
    )
    assert (told["rate"], told["window"], told["channels"]) == (
        16000,
        1600,
        ["channel1", "channel2"],
    )


def test_what_sound_needs_is_asked_for(slimelm, tmp_path, words):
    (tmp_path / "empty").mkdir()
    for arguments, reason in (
        ((words / "train", *NAMES), "--window"),
        ((words / "train", "--window", "1s"), "--name-pattern"),
        ((words / "train", *NAMES, "--window", 20), "--front kernels"),
        ((words / "train", *NAMES, "--window", 4000, "--hop", 10), "63 samples"),
        (("empty", *NAMES, "--window", "1s"), "holds no WAV"),
    ):
        done = slimelm("train", *arguments, "-o", "m.json", status=None)
        assert done.returncode and reason in done.stderr
