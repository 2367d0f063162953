"""What works from outside an estimator: loading, export of a pipeline, images and comparison."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sklearn.base import clone

from ._base import Supervised
from ._detector import SlimELMOutlierDetector
from ._estimators import SlimELMClassifier, SlimELMRegressor
from ._handles import Model, text_from
from ._library import c_text, lib
from ._pipeline import as_one_estimator


def load(
    path: str | os.PathLike[str],
) -> SlimELMClassifier | SlimELMRegressor | SlimELMOutlierDetector:
    """Reads a model file, from `save` or from the command, as the estimator for its task."""
    model = Model.load(path)
    task = model.describe()["task"]
    if task in SlimELMClassifier._tasks:
        return SlimELMClassifier._around(model)
    if task in SlimELMRegressor._tasks:
        return SlimELMRegressor._around(model)
    return SlimELMOutlierDetector._around(model)


def export(estimator: Any, path: str | os.PathLike[str], **options: Any) -> dict[str, Any]:
    """Exports a fitted estimator, or a pipeline or parameter search that ends in one.

    The export takes the pipeline's own inputs, as `check` does: StandardScaler, MinMaxScaler,
    MaxAbsScaler, RobustScaler, feature selectors and ColumnTransformer are folded in at no cost.
    Any other step is refused by name. `options` and the result are those of the estimator's own
    `export`.
    """
    return as_one_estimator(estimator).export(path, **options)


def image_runtime() -> str:
    """The C header with which firmware runs any image, as `slimelm --generate runtime` prints."""
    return text_from(lib.slimelm_image_runtime).decode()


def inspect_image(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Verifies an image as a device would, and returns what `slimelm inspect --json` prints."""
    image = Path(path).read_bytes()
    return dict(json.loads(text_from(lib.slimelm_image_describe, image, len(image))))


def compare(
    estimator: Supervised,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    methods: Sequence[str] | None = None,
    folds: int = 5,
    groups: Any = None,
) -> dict[str, Any]:
    """Cross-validates `methods`, or all of them, on the same folds, as `slimelm compare` does.

    All get the estimator's other parameters; one that cannot use them has an `error` in place of
    its scores. To give them one pool of nodes, set `nodes`, `scale`, `activation` and
    `weight_scale`. No fold splits a value of `groups`. Returns what `--json` prints.
    """
    if isinstance(methods, str):
        raise ValueError(f"methods takes a list of names, not {methods!r}")
    # That method takes every parameter which is otherwise dropped with a warning.
    reader = clone(estimator).set_params(method="relm")
    table, options, _ = reader._start(X, y, sample_weight, updatable=False, groups=groups)
    options.set({"method": None, "folds": folds})
    names = None if methods is None else c_text(",".join(methods))
    return dict(json.loads(options.text(lib.slimelm_compare, table, names)))
