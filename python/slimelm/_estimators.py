"""The classifier, the regressor and the transformer."""

import inspect
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from sklearn.base import (
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    RegressorMixin,
    TransformerMixin,
)
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from . import _data
from ._base import FEW_ROWS, Estimator, Task
from ._columns import text_of
from ._data import Labels
from ._handles import Array, Model
from ._library import lib
from ._parameters import Parameters

_Class = TypeVar("_Class", bound=type)


def _documented(cls: _Class) -> _Class:
    """Puts the shared parameters into a docstring, before the class's own."""
    about, _, own = inspect.cleandoc(cls.__doc__ or "").partition("\n\nParameters\n----------")
    cls.__doc__ = f"{about}\n\n{inspect.cleandoc(Parameters.__doc__ or '')}{own}"
    return cls


@_documented
class SlimELMClassifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    """A very small classifier, with calibrated probabilities.

    Once fitted it has `classes_`, in np.unique order, and `summary_`, which is what
    `slimelm inspect --json` prints.
    """

    _task = "classification"

    classes_: Array
    _texts: list[str]  # the library's text for each of `classes_`
    _places: Array | None  # of the model's classes in `classes_`; None if they are the same

    def predict(self, X: Any) -> Array:
        """The most probable class of each row, and the first in `classes_` of those that tie."""
        best: Array = self.predict_proba(X).argmax(axis=1)
        return self.classes_.take(best)

    def predict_proba(self, X: Any) -> Array:
        """Each row's probability for each of `classes_`."""
        known = self._outputs(X)
        if self._places is None:
            return known
        everything = np.zeros((len(known), len(self.classes_)))
        everything[:, self._places] = known
        return everything

    @available_if(Estimator._can_update)  # type: ignore[untyped-decorator]
    def partial_fit(
        self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None
    ) -> "SlimELMClassifier":
        """Learns from more rows, with a least-squares method.

        New labels are added as they come. `classes` gives them their columns beforehand, and a
        label that is not among them is refused.
        """
        with self._all_or_nothing():
            labels = self._check_targets(y)
            listed = labels.classes if classes is None else _data.check_labels(classes).classes
            if strangers := set(labels.classes) - set(listed):
                raise ValueError(f"y has labels that are not in classes: {sorted(strangers)}")
            if hasattr(self, "_model"):
                table = self._input_table(X)
                self._add_classes(listed)
                self._update(table, labels, sample_weight)
            else:
                self._train(X, y, sample_weight, updatable=True)
                self._add_classes(listed)
                self._place_classes()
        return self

    def _check_targets(self, y: Any) -> Labels:
        return _data.check_labels(y)

    def _spell(self, classes: Array) -> list[str]:
        if not self._from_file:
            return super()._spell(classes)
        known = dict(zip(self.classes_, self._texts, strict=True))  # the file may say "1.0"
        return [known.get(label, text_of(label)) for label in classes]

    def _add_classes(self, labels: Array) -> None:
        if set(labels) <= set(self.classes_):
            return
        if isinstance(labels[0], str) != isinstance(self.classes_[0], str):
            raise ValueError(f"the labels {labels} are not of the type of {self.classes_}")
        classes = np.union1d(self.classes_, labels)
        self.classes_, self._texts = classes, self._spell(classes)

    def _place_classes(self) -> None:
        place = {text: k for k, text in enumerate(self._texts)}
        places = [place[text] for text in self.summary_["classes"]]
        self._places = None if places == list(range(len(self._texts))) else np.array(places)

    def _adopt(self, model: Model, targets: Labels | Array | None) -> None:
        super()._adopt(model, targets)
        if isinstance(targets, Labels):
            self.classes_, self._texts = targets.classes, self._spell(targets.classes)
            weighted = set(self.class_weight) if isinstance(self.class_weight, Mapping) else set()
            # As in scikit-learn, a spare key is allowed, since a fold may lack a class.
            if weighted - set(self.classes_) and set(self.classes_) - weighted:
                raise ValueError(f"class_weight's keys are not the classes, {self.classes_}")
        elif not hasattr(self, "classes_"):
            texts = self.summary_["classes"]
            self.classes_, order = np.unique(_data.labels_from(texts), return_index=True)
            self._texts = [texts[k] for k in order]
        self._place_classes()


@_documented
class SlimELMRegressor(RegressorMixin, Estimator):  # type: ignore[misc]
    """A very small regression model of one or more targets, with prediction intervals.

    Once fitted it has `summary_`, which is what `slimelm inspect --json` prints.
    """

    _task = "regression"

    _flat: bool  # whether y had one dimension

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def predict(self, X: Any) -> Array:
        """A value for each row, or a column for each target if `y` had two dimensions."""
        return self._shaped(self._outputs(X))

    def predict_interval(self, X: Any, level: float = 0.9) -> tuple[Array, Array]:
        """Lower and upper bounds, meant to hold the target with probability `level`."""
        check_is_fitted(self)
        table = self._input_table(X)
        options = self._options_for(table)
        lower, upper = np.empty((2, table.rows, len(self._targets)))
        arguments = self._model, table, float(level), options, lower.ctypes, upper.ctypes
        options.run(lib.slimelm_predict_interval, *arguments, brief=table.rows <= FEW_ROWS)
        return self._shaped(lower), self._shaped(upper)

    @available_if(Estimator._can_update)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> "SlimELMRegressor":
        """Learns from more rows, with a least-squares method."""
        with self._all_or_nothing():
            if hasattr(self, "_model"):
                self._update(self._input_table(X), self._check_targets(y), sample_weight)
            else:
                self._train(X, y, sample_weight, updatable=True)
        return self

    def _shaped(self, values: Array) -> Array:
        return values[:, 0] if self._flat else values

    def _check_targets(self, y: Any) -> Array:
        return _data.check_values(y)

    def _adopt(self, model: Model, targets: Labels | Array | None) -> None:
        super()._adopt(model, targets)
        if isinstance(targets, np.ndarray):
            self._flat = targets.ndim == 1
        elif not hasattr(self, "_flat"):
            self._flat = len(self._targets) == 1


@_documented
@dataclass(eq=False, repr=False)
class SlimELMTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):  # type: ignore[misc]
    """Trains a model, and gives the outputs of the nodes that it kept.

    Parameters
    ----------
    task : {"classification", "regression"}, optional
        By default classification if `y` is not numbers, or is at most 20 distinct whole numbers.
    """

    task: Task | None = field(default=None, kw_only=True)

    def transform(self, X: Any) -> Array:
        """A column for each kept node."""
        check_is_fitted(self)
        return self._apply(lib.slimelm_transform, X, self._n_features_out)

    @property
    def _n_features_out(self) -> int:
        return int(self.summary_["nodes"])

    def _check_targets(self, y: Any) -> Labels | Array:
        by_label = self.task == "classification" or isinstance(self.class_weight, Mapping)
        values = np.asarray(y)
        words = values.size and isinstance(values.flat[0], str | bytes)
        return _data.check_labels(y) if by_label or words else _data.check_values(y)

    def _task_for(self, targets: Labels | Array) -> Task | None:
        return self.task or ("classification" if isinstance(targets, Labels) else None)


def load(path: str | os.PathLike[str]) -> SlimELMClassifier | SlimELMRegressor:
    """Reads a model file, from `save` or from the command, as the estimator for its task."""
    model = Model.load(path)
    if model.describe()["classes"]:
        return SlimELMClassifier._around(model)
    return SlimELMRegressor._around(model)
