"""The estimators' parameters, and the library's options that they stand for."""

import inspect
import os
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from numbers import Integral
from typing import Any, Literal, TypeVar

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator

from ._library import described, warn
from ._messages import RENAMED

_OPTION = {parameter: option for option, parameter in RENAMED.items()}
_HEADING = "Parameters\n----------\n"

_Class = TypeVar("_Class", bound=type)


def documented(cls: _Class) -> _Class:
    """Gathers into a docstring the parameters that the class and its bases describe."""
    bases = [base for base in cls.__mro__[1:] if "__dataclass_fields__" in vars(base)]
    parts = [inspect.cleandoc(each.__doc__ or "").partition(_HEADING) for each in (cls, *bases)]
    lists = filter(None, [listed for _, _, listed in (*parts[1:], parts[0])])
    cls.__doc__ = f"{parts[0][0].rstrip()}\n\n{_HEADING}" + "\n".join(lists)
    return cls


def _column(parameter: str, column: Any, inputs: Sequence[str]) -> str:
    if isinstance(column, str) and column in inputs:
        return column
    if np.asarray(column).dtype.kind in "iu" and 0 <= int(column) < len(inputs):
        return inputs[int(column)]
    raise ValueError(f"{parameter} names {column!r}, which is not a column of X")


@dataclass(eq=False, repr=False, kw_only=True)
class Parameters(BaseEstimator):  # type: ignore[misc]
    """Those of every estimator.

    Parameters
    ----------
    keep : int, optional
        The most distinct nodes to keep; by default chosen from the data.
    effort : {"low", "normal", "high"}, optional
        How long "auto" searches. With "high", a detector takes up to 2 KB.
    categorical : list of int or str, optional
        Columns, by name or by place from 0, whose numbers are codes for categories.
    use : list of int or str, optional
        Columns to take as they are, even if they look like ids or clocks, or hold error codes.
    time_order : bool, default=False
        Whether the rows are in time order, so that validation must use later ones.
    split : {"rows"}, optional
        Says that the rows are independent, whatever they look like, and holds them out at random.
    window : int or str, optional
        Makes each row of X a sample, and learns from windows of this many, or of "2s".
        An array of windows x channels x samples needs no `window`.
    hop : int or str, optional
        Samples or seconds from one window to the next; by default half a window.
    rate : float, optional
        Samples a second.
    front : {"kernels", "spectrum"}, optional
        How a window becomes features; by default "kernels". "spectrum" suits sound.
    dynamic : bool, default=False
        Makes each row of X a sample in time order. The model keeps state, and answers at each.
    from_rest : bool, default=False
        With `dynamic`, whether every run will start as the recordings do, and not at any moment.
    horizon : int, str or list of them, optional
        Forecasts this many samples ahead, or this long, as in "6h". It implies `dynamic`, and `y`
        must then also be a column of X.
    recording : int or str, optional
        A column of X, by name or by place from 0, whose changes start a new recording.
    mounting : {"fixed", "loose", "any"}, optional
        How far a sensor of three axes may be turned: not at all, about 15 degrees, or any way.
        Axes are columns whose names differ only by x, y and z; they are "loose" by default, unless
        that merges classes. An array's channels are taken three by three, if this is given.
    false_alarms : float, optional
        The share of normal rows that a guard or an outlier detector flags; by default 0.01.
    max_bytes : int or str, optional
        A budget, such as 2000 or "2K", for the exported model's constants.
    max_flash : int or str, optional
        A budget for all that the export adds to firmware.
    max_instructions : int, optional
        A budget for the instructions that one answer of the export takes.
    max_ram : int or str, optional
        A budget for the export's state and stack together.
    board : {"cortex-m0", "cortex-m4f", "avr", "riscv32"}, optional
        What flash and instructions are estimated for; by default "cortex-m0".
    precision : {"double", "float", "int16", "int8"}, optional
        The arithmetic that budgets assume and that `export` uses; by default "float".
    like : path, optional
        A model file whose inputs, positions, categories, classes and integer scales are kept.
    updatable : bool, default=False
        Whether `fit` keeps what `partial_fit` needs.
    forget : float, optional
        A factor, such as 0.999, by which each new row multiplies the weight of all earlier ones.
    factory_rows : float, optional
        How many rows the training set is worth when `partial_fit` adapts a model of "auto".
    random_state : int or RandomState, optional
        The seed. None means 1, as for the command, so fits repeat by default.
    n_jobs : int, optional
        Threads: None means 1, and -1 all. The model does not depend on it.
    memory : int or str, optional
        Bytes to stay within, such as "500M"; by default what the machine has.
    verbose : bool, default=False
        Whether to show progress on standard error.
    """

    keep: int | None = None
    effort: Literal["low", "normal", "high"] | None = None
    categorical: Sequence[int | str] | None = None
    use: Sequence[int | str] | None = None
    time_order: bool = False
    split: Literal["rows"] | None = None
    window: int | str | None = None
    hop: int | str | None = None
    rate: float | None = None
    front: Literal["kernels", "spectrum"] | None = None
    dynamic: bool = False
    from_rest: bool = False
    horizon: int | str | Sequence[int | str] | None = None
    recording: int | str | None = None
    mounting: Literal["fixed", "loose", "any"] | None = None
    false_alarms: float | None = None
    max_bytes: int | str | None = None
    max_flash: int | str | None = None
    max_instructions: int | None = None
    max_ram: int | str | None = None
    board: Literal["cortex-m0", "cortex-m4f", "avr", "riscv32"] | None = None
    precision: Literal["double", "float", "int16", "int8"] | None = None
    like: str | os.PathLike[str] | None = None
    updatable: bool = False
    forget: float | None = None
    factory_rows: float | None = None
    random_state: int | np.random.RandomState | None = None
    n_jobs: int | None = None
    memory: int | str | None = None
    verbose: bool = False

    def _running_settings(self) -> dict[str, object]:
        if self.n_jobs is not None and (not isinstance(self.n_jobs, Integral) or not self.n_jobs):
            raise ValueError(f"n_jobs takes None or a non-zero whole number, not {self.n_jobs!r}")
        # joblib would answer 1 for any number inside another library's worker process.
        given = self.n_jobs is not None and self.n_jobs > 0
        threads = self.n_jobs if given else effective_n_jobs(self.n_jobs)
        return {"threads": threads, "memory": self.memory}

    def _training_settings(self, inputs: Sequence[str]) -> dict[str, object]:
        """Every parameter as an option. The library checks their values."""
        settings: dict[str, object] = {
            _OPTION.get(field.name, field.name.replace("_", "-")): getattr(self, field.name)
            for field in fields(self)
            if field.name != "verbose"
        }
        for name in ("categorical", "use"):
            settings[name] = ",".join(self._listed(name, inputs)) or None
        if np.ndim(np.asarray(self.horizon, object)):
            settings["horizon"] = ",".join(map(str, np.ravel(np.asarray(self.horizon, object))))
        if self.recording is not None:
            settings["recording"] = _column("recording", self.recording, inputs)
        if self.like is not None:
            if not isinstance(self.like, str | os.PathLike):
                raise ValueError(f"like takes the path of a saved model, not {self.like!r}")
            settings["like"] = os.fspath(self.like)
        if isinstance(self.random_state, np.random.RandomState):
            settings["seed"] = self.random_state.randint(2**32, dtype=np.uint32)
        return settings | self._running_settings()

    def _listed(self, parameter: str, inputs: Sequence[str]) -> list[str]:
        """The names of the columns that a parameter lists."""
        columns = getattr(self, parameter)
        if columns is None:
            return []
        if np.ndim(columns) != 1:
            raise ValueError(f"{parameter} takes a list of columns, not {columns!r}")
        return [_column(parameter, column, inputs) for column in columns]


@dataclass(eq=False, repr=False)
class MethodParameters(Parameters):
    """Those of the estimators that learn from a target.

    Parameters
    ----------
    method : str, default="auto"
        A name from `slimelm.methods()`. It refuses the parameters that it cannot use.
    nodes : int, optional
        The candidate nodes to draw.
    alpha : float, optional
        The ridge term of H'H + alpha I, as in `Ridge`; by default chosen from the data.
    gamma : float, optional
        The width in the kernel exp(-gamma d^2); by default chosen from the data.
    activation : {"sigmoid", "tanh", "relu", "gaussian"}, optional
        The kind of node to draw.
    weight_scale : float, optional
        Draws weights from [-weight_scale, weight_scale]; by default suited to the inputs.
    draw : {"uniform", "pairs"}, optional
        Draws nodes at random, or between pairs of rows whose targets differ.
    direct : bool, default=False
        Whether the encoded inputs are candidate nodes too.
    solver : {"mackay", "fast"}, optional
        For the Bayesian methods: MacKay's update, or Tipping and Faul's for large pools.
    scale : {"minmax", "standard", "none"}, optional
        Scales inputs to [-1, 1], or to mean 0 and variance 1, or scales nothing. The default
        depends on the method, so set it if methods are to draw the same nodes.
    fit_intercept : bool, default=True
        Whether to fit a constant term.
    class_weight : "balanced" or dict, optional
        Gives every class the same total weight, or a weight by label. For classification only.
    refine : bool, optional
        Whether to optimise the kept nodes' own weights; by default only "auto" does.
    select_inputs : bool, optional
        Whether to drop inputs that do not help; by default only "auto" does.
    distil : bool, optional
        Whether "auto" fits its model to larger ones; by default it does.
    log_inputs : bool, optional
        Whether "auto" may take logarithms of heavy-tailed inputs; by default it may.
    guard : bool, default=False
        Whether the model also tells which rows are `unfamiliar`.
    increasing : list of int or str, optional
        Columns, by name or by place from 0, whose rise never lowers the answer. With two classes,
        the answer is the probability of the second.
    decreasing : list of int or str, optional
        Columns whose rise never raises the answer.
    """

    method: str = "auto"
    _: KW_ONLY
    nodes: int | None = None
    alpha: float | None = None
    gamma: float | None = None
    activation: Literal["sigmoid", "tanh", "relu", "gaussian"] | None = None
    weight_scale: float | None = None
    draw: Literal["uniform", "pairs"] | None = None
    direct: bool = False
    solver: Literal["mackay", "fast"] | None = None
    scale: Literal["minmax", "standard", "none"] | None = None
    fit_intercept: bool = True
    class_weight: Literal["balanced"] | Mapping[Any, float] | None = None
    refine: bool | None = None
    select_inputs: bool | None = None
    distil: bool | None = None
    log_inputs: bool | None = None
    guard: bool = False
    increasing: Sequence[int | str] | None = None
    decreasing: Sequence[int | str] | None = None

    def _method_has(self, key: Literal["options", "tasks"], name: str) -> bool:
        return name in described("methods").get(str(self.method), {key: ()})[key]

    def _training_settings(self, inputs: Sequence[str]) -> dict[str, object]:
        settings = super()._training_settings(inputs)
        for name in ("increasing", "decreasing"):
            settings[name] = ",".join(self._listed(name, inputs)) or None
        if not isinstance(self.fit_intercept, bool | np.bool_):
            raise ValueError(f"fit_intercept takes True or False, not {self.fit_intercept!r}")
        settings["no-intercept"] = not self.fit_intercept
        if isinstance(self.class_weight, Mapping):
            settings["class-weight"] = None  # it goes into the rows' weights
        # scikit-learn's checks set `alpha` on any regressor that has one, so it cannot be refused.
        known = str(self.method) in described("methods")
        if known and self.alpha is not None and not self._method_has("options", "lambda"):
            warn(f"{self.method} has no ridge term to set, so alpha is not used")
            settings["lambda"] = None
        return settings
