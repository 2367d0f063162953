"""A model of a signal, on samples as they arrive."""

import ctypes
from typing import Any, NamedTuple

import numpy as np

from ._handles import Array, Handle, Model
from ._library import call, lib


class Answer(NamedTuple):
    """What a stream gives for a window or, with events, for a detection."""

    at: int
    """The sample that gave it, counted from 0 since the last reset."""
    prediction: Any
    """As `predict` gives it."""
    outputs: Array
    """The model's probabilities, targets or score."""


class _Stream(Handle):
    _free = lib.slimelm_stream_free


class Stream:
    """What an export's stream is on a device. It comes from an estimator's `stream`.

    `channels` names the values that each sample must have, in their order.
    """

    def __init__(self, model: Model, labels: Array | None) -> None:
        summary = model.describe()
        self.channels: list[str] = summary["channels"]
        self._model, self._labels = model, labels  # the library's stream borrows the model
        self._multilabel = summary["task"] == "multilabel"
        self._outputs = lib.slimelm_model_outputs(model)
        self._stream, self._pushed = _Stream(), 0
        call(lib.slimelm_stream_create, model, self._stream.out)

    def reset(self) -> None:
        """Starts a new recording, as after any gap in the samples."""
        lib.slimelm_stream_reset(self._stream)
        self._pushed = 0

    def push(self, samples: Any) -> list[Answer]:
        """Takes one sample, or an array or frame with a row for each, and gives their answers."""
        x = np.atleast_2d(samples[self.channels] if hasattr(samples, "columns") else samples)
        if x.ndim != 2 or x.shape[1] != len(self.channels):
            raise ValueError(f"each sample needs a value for {self.channels}; these are {x.shape}")
        x = np.ascontiguousarray(x, np.float64)
        if np.isinf(x).any():
            raise ValueError("a sample is infinite")
        answers, used, label = [], ctypes.c_size_t(), ctypes.c_int()
        while len(x):
            out = np.empty(self._outputs)
            results = ctypes.byref(used), ctypes.byref(label), out.ctypes
            call(lib.slimelm_stream_push, self._stream, x.ctypes, len(x), *results)
            x, self._pushed = x[used.value :], self._pushed + used.value
            if label.value >= 0:
                answers.append(Answer(self._pushed - 1, self._prediction(label.value, out), out))
        return answers

    def _prediction(self, label: int, out: Array) -> Any:
        if self._labels is not None:
            return self._labels[label]
        if self._multilabel:
            return (out > 0.5).astype(int)
        return out[0] if len(out) == 1 else out
