"""A pipeline as one model, whose inputs are the pipeline's own.

A step can be folded in if each of its outputs is u = a x + b of one of its inputs, with a > 0.
"""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.feature_selection import SelectorMixin
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MaxAbsScaler,
    MinMaxScaler,
    RobustScaler,
    StandardScaler,
)
from sklearn.utils.validation import check_is_fitted

from ._base import Estimator
from ._data import unused_name
from ._handles import Model


@dataclass(frozen=True)
class _Output:
    """A step's output: `times` the pipeline's input number `source`, and then `plus`."""

    source: int
    times: float = 1.0
    plus: float = 0.0


def _refuse(name: str, step: object, why: str = "") -> ValueError:
    why = why or (
        "only StandardScaler, MinMaxScaler, MaxAbsScaler, RobustScaler, feature selectors and "
        "ColumnTransformer can be folded in. slimelm itself takes categories and missing values"
    )
    return ValueError(f"cannot export the step {name!r} ({type(step).__name__}): {why}")


def _affine(step: Any) -> tuple[Any, Any] | None:
    """A scaler's factors and terms. A subclass is not one, since it may do anything."""
    kind = type(step)
    if kind is MinMaxScaler:
        return step.scale_, step.min_
    if kind is MaxAbsScaler:
        centre, spread = None, step.scale_
    elif kind is StandardScaler:
        centre, spread = step.mean_ if step.with_mean else None, step.scale_
    elif kind is RobustScaler:
        centre, spread = step.center_, step.scale_
    else:
        return None
    times = 1 / np.asarray(1 if spread is None else spread, np.float64)
    return times, 0 if centre is None else -np.asarray(centre, np.float64) * times


def _does_nothing(step: Any) -> bool:
    identity = type(step) is FunctionTransformer and step.func is None
    return identity or step is None or step == "passthrough"


def _through_parts(step: ColumnTransformer, inputs: Sequence[_Output]) -> list[_Output]:
    outputs = []
    for name, part, _ in step.transformers_:
        # The columns as the user gave them may be names, masks, slices or a function.
        places = step._transformer_to_input_indices[name]
        if part != "drop" and len(places):
            weight = (step.transformer_weights or {}).get(name, 1)
            if weight <= 0:
                raise _refuse(name, part, "its weight is not positive")
            outputs += [
                _Output(each.source, each.times * weight, each.plus * weight)
                for each in _through(name, part, [inputs[k] for k in places])
            ]
    return outputs


def _through(name: str, step: Any, inputs: Sequence[_Output]) -> Sequence[_Output]:
    if _does_nothing(step):
        return inputs
    if type(step) is Pipeline:
        for inner_name, inner in step.steps:
            inputs = _through(inner_name, inner, inputs)
        return inputs
    if type(step) is ColumnTransformer:
        return _through_parts(step, inputs)
    if isinstance(step, SelectorMixin) and type(step).transform is SelectorMixin.transform:
        return [inputs[k] for k in step.get_support(indices=True)]
    if (affine := _affine(step)) is None:
        raise _refuse(name, step)
    if getattr(step, "clip", False):
        raise _refuse(name, step, "clip=True is not a change of units")
    factors, terms = (np.broadcast_to(each, len(inputs)).tolist() for each in affine)
    if not all(np.isfinite(factors)) or not all(np.isfinite(terms)):
        raise _refuse(name, step, "it was fitted to a column with no values")
    return [
        replace(each, times=each.times * times, plus=each.plus * times + plus)
        for each, times, plus in zip(inputs, factors, terms, strict=True)
    ]


def _flatten(name: str, step: Any) -> list[tuple[str, Any]]:
    """The steps that do something, out of nested pipelines and parameter searches."""
    if hasattr(step, "best_estimator_"):
        return _flatten(name, step.best_estimator_)
    if type(step) is Pipeline:
        return [each for inner in step.steps for each in _flatten(*inner)]
    return [] if _does_nothing(step) else [(name, step)]


def _fold(last: Estimator, outputs: Sequence[_Output], names: list[str], named: bool) -> Model:
    summary, by_name = last._model.describe(), dict(zip(last._inputs, outputs, strict=True))
    inputs, targets = [by_name[name] for name in summary["inputs"]], summary["targets"]
    sources = [(names[each.source], each.source, each.times, each.plus) for each in inputs]
    sources += [(unused_name(y, names), k, 1, 0) for k, y in enumerate(targets, len(names))]
    return last._model.remap(len(names) + len(targets), sources, named=named)


def as_one_estimator(pipeline: Any) -> Estimator:
    """A fitted estimator that gives the pipeline's answers from the pipeline's inputs."""
    *steps, (name, last) = _flatten("estimator", pipeline) or [("estimator", pipeline)]
    if not isinstance(last, Estimator):
        raise _refuse(name, last, "the last step must be one of slimelm's estimators")
    check_is_fitted(last)
    if not steps:
        alone = copy.copy(last)
        alone._in_pipeline &= last is pipeline  # otherwise its pipeline is here, and does nothing
        return alone
    if last._windowed:
        raise _refuse(*steps[0], "a model of windows takes raw samples, so leave the step out")
    if last._by_name:
        raise _refuse(name, last, "it was loaded from a file, and not fitted in this pipeline")
    first = steps[0][1]
    if not hasattr(first, "n_features_in_"):
        raise _refuse(*steps[0])
    outputs: Sequence[_Output] = [_Output(k) for k in range(first.n_features_in_)]
    for step in steps:
        outputs = _through(*step, outputs)
    named = hasattr(first, "feature_names_in_")
    names = [f"x{k + 1}" for k in range(first.n_features_in_)]
    names = list(first.feature_names_in_) if named else names
    folded = type(last)._around(_fold(last, outputs, names, named))
    folded._inputs, folded.n_jobs, folded.memory = names, last.n_jobs, last.memory
    return folded
