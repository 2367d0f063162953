"""Plots of a fitted estimator. Each draws on `ax`, or on a new figure, and returns the axes."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

try:
    from matplotlib import pyplot
    from matplotlib.axes import Axes
    from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter
except ImportError as error:
    raise ImportError("slimelm.plots needs matplotlib: pip install 'slimelm[plots]'") from error

from ._data import check_values
from ._estimators import SlimELMClassifier, SlimELMRegressor, SlimELMTransformer

__all__ = ["accuracy_by_size", "calibration", "confusion_matrix", "importance", "residuals"]

_Estimator = SlimELMClassifier | SlimELMRegressor | SlimELMTransformer
_GUIDE: dict[str, Any] = {"color": "0.5", "linestyle": "--", "linewidth": 1, "zorder": 1}
_SCORES = {
    "classification": ("accuracy", "Validation accuracy"),
    "regression": ("relative_rmse", "Validation RMSE / deviation"),
    "multilabel": ("log_loss", "Validation log loss"),
}


def _axes(ax: Axes | None, width: float = 5.2) -> Axes:
    return ax or pyplot.figure(figsize=(width, 4), layout="constrained").add_subplot()


def _plain(text: str, most: int = 30) -> str:
    """A user's text, shortened, and safe from being read as mathematics."""
    return (text if len(text) <= most else text[: most - 1] + "…").replace("$", r"\$")


def _require(
    estimator: object, kind: type[SlimELMClassifier | SlimELMRegressor], plot: str
) -> None:
    if not isinstance(estimator, kind):
        raise TypeError(f"{plot} needs a {kind.__name__}, not a {type(estimator).__name__}")
    check_is_fitted(estimator)
    if estimator.summary_["task"] == "multilabel":
        raise ValueError(f"{plot} needs one label a row; report() shows a multilabel model")


def accuracy_by_size(estimator: _Estimator, *, ax: Axes | None = None) -> Axes:
    """Each size that training tried, with its validation accuracy, relative RMSE or log loss."""
    check_is_fitted(estimator)
    summary = estimator.summary_
    if summary["task"] == "anomaly":
        raise ValueError("an outlier detector compares no sizes")
    key, label = _SCORES[summary["task"]]
    tried = sorted((s["numbers"], s[key]) for s in summary["sizes"] if s.get(key) is not None)
    if not tried:
        raise ValueError(f"{summary['method']} compared no sizes; 'auto' and 'cp-relm-1' do")
    ax = _axes(ax)
    ax.plot(*zip(*tried, strict=True), "o-", label="Sizes tried")
    ax.axvline(summary["numbers"], label=f"Chosen: {summary['numbers']} numbers", **_GUIDE)
    ax.set(xscale="log", xlabel="Numbers in the model")
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.xaxis.set_minor_formatter(NullFormatter())
    ax.set_ylabel(label)
    if key == "accuracy":
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend()
    return ax


def calibration(estimator: SlimELMClassifier, X: Any, y: Any, *, ax: Axes | None = None) -> Axes:
    """How often the predicted class is right, against the probability that it was given."""
    _require(estimator, SlimELMClassifier, "calibration")
    scores = estimator.evaluate(X, y)
    claimed, right, rows = (
        np.array([each[key] for each in scores["calibration"]])
        for key in ("probability", "accuracy", "rows")
    )
    ax = _axes(ax)
    ax.plot([0, 1], [0, 1], label="Perfect", **_GUIDE)
    (line,) = ax.plot(claimed, right, "o-", label="Model, with rows in each bin")
    for x, height, count in zip(claimed, right, rows, strict=True):
        ax.annotate(
            f"{count:,}",
            (x, height),
            xytext=(0, 7 if height >= x - 0.02 else -14),  # away from the diagonal
            textcoords="offset points",
            ha="center",
            color=line.get_color(),
            fontsize="small",
        )
    ax.set(xlim=(-0.03, 1.07), ylim=(-0.08, 1.1), ylabel="Share that are right")
    ax.set(xlabel="Probability of the predicted class")
    ax.set_title(f"Calibration error {scores['calibration_error']:.3f}")
    ax.legend()
    return ax


def confusion_matrix(
    estimator: SlimELMClassifier, X: Any, y: Any, *, ax: Axes | None = None
) -> Axes:
    """Rows counted by their true and predicted classes, and shaded by share of the true class."""
    _require(estimator, SlimELMClassifier, "confusion_matrix")
    scores = estimator.evaluate(X, y)
    order = [scores["classes"].index(c) for c in estimator._texts if c in scores["classes"]]
    names = [_plain(scores["classes"][k]) for k in order]
    counts, unseen = np.array(scores["confusion"])[order], any(scores["unseen_labels"])
    counts = (np.vstack([counts, scores["unseen_labels"]]) if unseen else counts)[:, order]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    ax = _axes(ax)
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    size = min(10, 130 / len(counts))
    if len(counts) <= 30:
        for (i, j), count in np.ndenumerate(counts):
            colour = "white" if shares[i, j] > 0.6 else "black" if count else "0.7"
            ax.text(j, i, str(count), ha="center", va="center", color=colour, fontsize=size)
    slant: dict[str, Any] = (
        {"rotation": 40, "ha": "right"} if max(map(len, names)) * len(names) > 36 else {}
    )
    ax.set_xticks(range(len(names)), names, fontsize=size, rotation_mode="anchor", **slant)
    ax.set_yticks(range(len(counts)), names + ["(unseen)"] * unseen, fontsize=size)
    ax.set(xlabel="Predicted", ylabel="True", title=f"Accuracy {scores['accuracy']:.1%}")
    return ax


def residuals(
    estimator: SlimELMRegressor, X: Any, y: Any, *, target: int = 0, ax: Axes | None = None
) -> Axes:
    """True minus predicted values, against the predicted ones, for one target (from 0)."""
    _require(estimator, SlimELMRegressor, "residuals")
    names = estimator.summary_["targets"]
    if target not in range(len(names)):
        raise ValueError(f"target must be from 0 to {len(names) - 1}, not {target!r}")
    rmse = estimator.evaluate(X, y)["rmse_by_target"][names[target]]
    predicted, true = (
        values.reshape(-1, len(names))[:, target]
        for values in (estimator.predict(X), check_values(*estimator._per_answer(X, y)))
    )
    ax = _axes(ax)
    ax.axhline(0, **_GUIDE)
    opacity = float(np.clip(15 / np.sqrt(len(true)), 0.05, 0.8))
    ax.scatter(predicted, true - predicted, s=14, alpha=opacity, linewidths=0, rasterized=True)
    ax.set(xlabel=f"Predicted {_plain(names[target])}", ylabel="True minus predicted")
    ax.set_title(f"RMSE {rmse:.4g}")
    return ax


def importance(estimator: _Estimator, *, most: int = 15, ax: Axes | None = None) -> Axes:
    """The `most` important inputs' shares in what the model does."""
    check_is_fitted(estimator)
    ranked = estimator.summary_["importance"]
    if not ranked:
        raise ValueError("this model has no ranking of its inputs")
    shown = ranked[:most]
    ax = _axes(ax, 8) if estimator._windowed else _axes(ax)  # features have long names
    ax.barh(range(len(shown)), [each["share"] for each in shown])
    ax.set_yticks(range(len(shown)), [_plain(each["input"], 60) for each in shown])
    ax.set(ylim=(len(shown) - 0.4, -0.6), xlabel="Share of importance")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    used = len(estimator.summary_["inputs"]) if estimator._windowed else len(ranked)
    ax.set_title(f"{used} of {estimator.n_features_in_} inputs used")
    return ax
