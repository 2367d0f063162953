"""The outlier detector."""

import os
from typing import Any

import numpy as np
from sklearn.base import OutlierMixin
from sklearn.utils.metaestimators import available_if

from . import _data
from ._base import Estimator, Targets
from ._data import Labels
from ._fitted import Settings
from ._handles import Array, Model, Table
from ._library import c_text
from ._parameters import documented


@documented
class SlimELMOutlierDetector(OutlierMixin, Estimator):  # type: ignore[misc]
    """A very small model of normal rows or windows, which flags those that are unlike them.

    As in scikit-learn, `predict` gives 1 for a normal row and -1 for an anomaly, and `y` means the
    same in `evaluate`, `report` and `export`. Once fitted it has `offset_`, and `summary_`, which
    is what `slimelm inspect --json` prints.
    """

    _tasks = ("anomaly",)

    offset_: float

    def fit(
        self, X: Any, y: Any = None, *, groups: Any = None, eval_set: Any = None
    ) -> "SlimELMOutlierDetector":
        """Learns from rows that are all taken as normal; `y` is not used.

        Rows with the same value in `groups` are held out together when the threshold is set.
        `eval_set` is (X, y), with y as `predict` gives it: rows that give the stated score.
        """
        held = _data.check_eval_set(eval_set)
        with self._all_or_nothing():
            self._train(X, None, None, updatable=self.updatable, groups=groups)
            if held:
                self._validate(*held)
        return self

    def _can_update(self) -> bool:
        if not (self.summary_["updatable"] if hasattr(self, "_model") else self.updatable):
            raise AttributeError("partial_fit needs updatable=True")
        return True

    @available_if(_can_update)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Any, y: Any = None) -> "SlimELMOutlierDetector":
        """Adapts to more normal rows, such as those of the machine that it is installed on."""
        if not hasattr(self, "_model"):
            return self.fit(X)
        with self._all_or_nothing():
            self._update(self._input_table(X), {})
        return self

    def score_samples(self, X: Any) -> Array:
        """The lower, the stranger: the command's `score`, negated."""
        return -self._outputs(X)[:, 0]

    def decision_function(self, X: Any) -> Array:
        """`score_samples` less `offset_`: negative for an anomaly."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: Any) -> Array:
        """1 for a normal row, and -1 for an anomaly."""
        return np.where(self.decision_function(X) < 0, -1, 1)

    def report(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        path: str | os.PathLike[str] | None = None,
    ) -> str:
        """The page of `slimelm report`, which needs no `y`. It is also saved at `path`."""
        return super().report(X, y, sample_weight, path=path)

    def _begin(self, table: Table, y: Any, sample_weight: Any) -> tuple[Settings, Targets]:
        if table.rows == 1:  # in the words that scikit-learn expects
            raise ValueError("1 sample is too few to learn what is normal")
        self._targets = []
        return {"task": "anomaly"}, None

    def _add_truth(self, table: Table, y: Any, sample_weight: Any) -> Settings:
        labels = _data.check_labels(y)
        if labels.classes.dtype.kind == "b" or not set(labels.classes) <= {-1, 1}:
            raise ValueError("y takes 1 for a normal row and -1 for an anomaly")
        (name,) = self._targets or _data.target_names(y, 1, self._inputs)
        _data.add_targets(table, labels, [name], [str(int(c)) for c in labels.classes])
        settings: Settings = {"target": name, "normal": "1"}
        if (weights := _data.check_weights(sample_weight, table.rows)) is not None:
            settings["weights"] = name = _data.unused_name("sample_weight", {*self._inputs, name})
            table.add_numbers(c_text(name), weights)
        return settings

    def _adopt(self, model: Model, targets: Labels | Array | None) -> None:
        super()._adopt(model, targets)
        self.offset_ = -1.0  # the library's scores are in units of its threshold
