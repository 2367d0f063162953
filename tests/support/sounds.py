"""Sweeps and noise at 8 kHz, and files of them."""

import ctypes
import ctypes.util
import wave

import numpy as np

RATE, LENGTH = 8000, 4000
KINDS = ("down", "noise", "up")
NAMES = ("--name-pattern", "{class}/{group}_*")
TRAINING = (*NAMES, "--window", "500ms", "--effort", "low", "--threads", "1")
FORMATS = {  # libsndfile's
    "u8.wav": 0x10005,
    "24.wav": 0x10003,
    "32.wav": 0x10004,
    "float.wav": 0x10006,
    "double.wav": 0x10007,
    "extensible.wav": 0x130002,
    "16.flac": 0x170002,
    "vorbis.ogg": 0x200060,
}


def clip(kind, random, rate=RATE, seconds=LENGTH / RATE):
    """Up and down have the same frequencies, so only their order in time tells them apart."""
    t = np.linspace(0, 1, round(seconds * rate), endpoint=False)
    low, size = random.uniform(600, 900), random.uniform(1000, 8000)
    hertz = low * (1 + 1.5 * (t if kind == "up" else 1 - t))
    sweep = size * np.sin(2 * np.pi * np.cumsum(hertz) / rate) * np.sin(np.pi * t) ** 2
    return np.rint(sweep * (kind != "noise") + random.normal(0, random.uniform(20, 200), len(t)))


def write_wav(path, samples, rate=RATE):
    """`samples` may have a column for each channel."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((samples[0].size, 2, rate, 0, "NONE", ""))
        file.writeframes(samples.astype("<i2").tobytes())


def write_as(path, samples):
    """In the format of FORMATS that has the file's name."""
    library = ctypes.CDLL(ctypes.util.find_library("sndfile"))
    library.sf_open.restype = ctypes.c_void_p
    info = np.array([0, 0, RATE, 1, FORMATS[path.name], 0, 0, 0], np.int32)
    file = ctypes.c_void_p(library.sf_open(bytes(path), 0x20, info.ctypes))
    scaled = samples / 32768
    library.sf_writef_double(file, scaled.ctypes, ctypes.c_int64(len(scaled)))
    assert library.sf_close(file) == 0
