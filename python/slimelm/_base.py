"""What the three estimators share: training, the fitted model, saving and export."""

import ctypes
import hashlib
import json
import os
import pickle
import sys
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar, Literal, TypeVar

import numpy as np
from sklearn.utils import Bunch, Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _data, _export
from ._columns import Kind, text_of
from ._data import Inputs, Labels
from ._display import Page, Summary
from ._handles import Array, Model, Options, Table
from ._library import c_path, c_text, call, lib
from ._parameters import Parameters
from ._weights import weights_of

Self = TypeVar("Self", bound="Estimator")
Task = Literal["classification", "regression"]

# Up to this many rows, a prediction runs on one thread and takes too little time to interrupt.
FEW_ROWS = 4096


class Estimator(Parameters):
    """An estimator around one of the library's models."""

    _task: ClassVar[Task | None] = None

    n_features_in_: int
    feature_names_in_: Array
    summary_: Summary
    _model: Model
    _inputs: list[str]  # the model's name for each column of X
    _targets: list[str]
    _kinds: Mapping[str, Kind] = {}  # of the inputs; the default serves older pickles
    _from_file: bool
    _by_name: bool  # whether frames are matched by name, as the command matches files
    _weighted: bool  # whether the library expects a column of weights with more rows
    _plain: bool  # whether an array of numbers can go straight to slimelm_predict_array

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.target_tags.required = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __dask_tokenize__(self) -> object:
        """Dask would name a dataclass's tasks by its parameters, whatever it was fitted to."""
        return type(self).__name__, hashlib.sha256(pickle.dumps(vars(self))).hexdigest()

    def _repr_mimebundle_(self, **arguments: Any) -> dict[str, str]:
        """A notebook shows the summary under scikit-learn's diagram."""
        shown: dict[str, str] = super()._repr_mimebundle_(**arguments)
        if "text/html" in shown and hasattr(self, "summary_"):
            shown["text/html"] += Summary(self.summary_)._repr_html_()
        return shown

    def fit(self: Self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Trains on an array, sparse matrix or frame. A row of weight w counts as w rows."""
        with self._all_or_nothing():
            self._train(X, y, sample_weight, updatable=self.updatable)
        return self

    @property
    def feature_importances_(self) -> Array:
        """Each column's share in what the model does. They sum to 1, unless it is constant."""
        check_is_fitted(self)
        shares = {item["input"]: item["share"] for item in self.summary_["importance"]}
        if not shares and self.summary_["nodes"]:
            raise AttributeError("this model has no ranking of its inputs")
        return np.array([shares.get(name, 0.0) for name in self._inputs])

    @property
    def weights_(self) -> Bunch:
        """Copies of the hidden and output weights, and what they apply to.

        A row's `features` are z = (x - `offset`) * `scale`; a category gives features of 0 or 1,
        and a feature that is not affine has NaN there. Node j, of `kinds[j]`, has the weights
        `hidden[:, j]` and `hidden_bias[j]`. For node outputs H, the scores are
        `H @ output + output_bias`, which `head` turns into `outputs`: "linear" leaves them as they
        are, "softmax" gives probabilities, and "pairwise" couples the log odds of each pair.
        """
        check_is_fitted(self)
        return weights_of(self._model.file())

    def evaluate(
        self, X: Any, y: Any, sample_weight: Any = None, *, level: float | None = None
    ) -> dict[str, Any]:
        """Scores on these rows: what `slimelm eval --json` prints.

        With a `level`, such as 0.9, a regressor adds the coverage and width of its intervals.
        """
        table, options = self._scored_rows(X, y, sample_weight)
        scores = options.text(lib.slimelm_evaluate, self._model, table, float(level or 0))
        return dict(json.loads(scores))

    def report(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        path: str | os.PathLike[str] | None = None,
    ) -> str:
        """The page of `slimelm report`, which a notebook displays. It is also saved at `path`."""
        table, options = self._scored_rows(X, y, sample_weight)
        page = options.text(lib.slimelm_report, self._model, table)
        if path is not None:
            _export.write(path, page)
        return Page(page.decode())

    def outside(self, X: Any) -> Array:
        """For each row, how many inputs are outside their training range or of a new category."""
        check_is_fitted(self)
        table = self._input_table(X)
        options, counts = self._options_for(table), np.empty(table.rows, np.intp)
        options.run(lib.slimelm_predict_outside, self._model, table, options, counts.ctypes)
        return counts

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model file that the command reads."""
        check_is_fitted(self)
        call(lib.slimelm_model_save, self._model, c_path(path))

    @classmethod
    def load(cls: type[Self], path: str | os.PathLike[str]) -> Self:
        """Reads a model file from `save` or from the command."""
        return cls._around(Model.load(path))

    def export(
        self,
        path: str | os.PathLike[str],
        *,
        precision: Literal["double", "float", "int16", "int8"] | None = None,
        name: str | None = None,
        self_test: bool = False,
        check: Any = None,
        y: Any = None,
    ) -> dict[str, Any]:
        """Writes the model as C (x.h, or x.c and x.h) or ONNX (x.onnx).

        The default precision is the one that it was trained for, or else float.

        Returns what `slimelm export --json` prints. With rows of X as `check`, that includes
        `max_error`, and `labels_changed` for a classifier; with their `y` too, the scores before
        and after export. To export a whole pipeline, use `slimelm.export`.
        """
        check_is_fitted(self)
        if check is None and y is not None:
            raise ValueError("y needs its rows of X, as check")
        table = None if check is None else self._scored_rows(check, y, None)[0]
        settings = {"precision": precision, "name": name, "self-test": self_test}
        summary = _export.export(self._model, path, table, settings | self._running_settings())
        _export.warn_of_units(self._model, table)
        return summary

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        """Leaves the estimator as it was if training fails or is interrupted."""
        before = dict(vars(self))
        try:
            yield
        except BaseException:
            self.__dict__ = before
            raise

    def _check_targets(self, y: Any) -> Labels | Array:
        raise NotImplementedError

    def _spell(self, classes: Array) -> list[str]:
        """The library's text for each of these labels."""
        return [text_of(label) for label in classes]

    def _task_for(self, targets: Labels | Array) -> Task | None:
        return "classification" if isinstance(targets, Labels) else "regression"

    def _start(
        self, X: Any, y: Any, sample_weight: Any, *, updatable: bool
    ) -> tuple[Table, Options, Labels | Array]:
        """Learns the columns from a first batch, and returns it with the training options."""
        x = _data.check_inputs(X, self)
        validate_data(self, X if _data.is_frame(X) else x, y, skip_check_array=True)
        given = _data.column_names(X) if _data.is_frame(X) else None
        targets = self._check_targets(y)
        count = 1 if isinstance(targets, Labels) or targets.ndim == 1 else targets.shape[1]
        self._from_file = self._by_name = False
        self._inputs = given or [f"x{k + 1}" for k in range(x.shape[1])]
        self._targets = _data.target_names(y, count, self._inputs)
        declared = dict.fromkeys(self._categorical(self._inputs), ())
        table = Inputs(x, self._inputs, declared, named=given is not None)
        self._kinds = table.kinds | declared
        settings = self._training_settings(self._inputs) | {
            "target": ",".join(self._targets),
            "task": self._task_for(targets),
            "weights": self._add_targets(table, targets, sample_weight),
            "updatable": updatable,
        }
        self._weighted = settings["weights"] is not None
        return table, Options(settings, verbose=self.verbose), targets

    def _add_targets(
        self, table: Table, targets: Labels | Array, weights: Any, *, training: bool = True
    ) -> str | None:
        """Completes a table of inputs. Returns the name of its column of weights, if it has one."""
        texts = self._spell(targets.classes) if isinstance(targets, Labels) else []
        _data.add_targets(table, targets, self._targets, texts)
        weights = _data.check_weights(weights, table.rows)
        if training and isinstance(self.class_weight, Mapping):
            if not isinstance(targets, Labels):
                raise ValueError("class_weight is for classification only")
            by_class = np.array([self.class_weight.get(c, 1) for c in targets.classes], np.float64)
            weights = by_class[targets.codes] * (1 if weights is None else weights)
        if weights is None:
            return None
        name = _data.unused_name("sample_weight", {*self._inputs, *self._targets})
        table.add_numbers(c_text(name), weights)
        return name

    def _train(self, X: Any, y: Any, sample_weight: Any, *, updatable: bool) -> None:
        started = time.perf_counter()
        table, options, targets = self._start(X, y, sample_weight, updatable=updatable)
        model = Model()
        options.run(lib.slimelm_train, table, options, model.out)
        self._adopt(model, targets)
        self._report(started)

    def _report(self, started: float) -> None:
        if self.verbose:
            line = "slimelm: {method} kept {nodes} nodes ({numbers} numbers) from {rows} rows"
            seconds = time.perf_counter() - started
            print(f"{line.format(**self.summary_)} in {seconds:.2f} s", file=sys.stderr)

    def _can_update(self) -> bool:
        if not hasattr(self, "_model") and not self._method_takes("updatable"):
            raise AttributeError("partial_fit needs a least-squares method, such as 'reos-elm'")
        if hasattr(self, "_model") and not self.summary_["updatable"]:
            raise AttributeError("partial_fit needs a least-squares model with updatable=True")
        return True

    def _update(self, table: Table, targets: Labels | Array, sample_weight: Any) -> None:
        if sample_weight is None and self._weighted:
            sample_weight = 1
        weights = self._add_targets(table, targets, sample_weight)
        self._weighted = weights is not None
        settings = self._running_settings() | {"weights": weights, "forget": self.forget}
        options, model = Options(settings, verbose=self.verbose), Model()
        options.run(lib.slimelm_update, self._model, table, options, model.out)
        self._adopt(model, None)

    def _adopt(self, model: Model, targets: Labels | Array | None) -> None:
        """Takes a model, with its training targets if it has just been trained from nothing."""
        self._model, self.summary_ = model, Summary(model.describe())
        known = {c["name"]: c["categories"] for c in self.summary_["columns"] if "categories" in c}
        self._kinds = {**self._kinds, **known}
        numeric = all(column["type"] == "number" for column in self.summary_["columns"])
        self._plain = numeric and not hasattr(self, "feature_names_in_")

    @classmethod
    def _around(cls: type[Self], model: Model) -> Self:
        summary, encoder = model.describe(), model.file()["encoder"]
        if cls._task not in (None, summary["task"]):
            raise ValueError(f"the file holds a {summary['task']} model, not a {cls.__name__}")
        self = cls(method=summary["method"], updatable=summary["updatable"])
        # A file names only the columns that the model uses.
        names = {column["column"]: column["name"] for column in encoder["inputs"]}
        taken = {*names.values(), *summary["targets"]}
        places = set(range(encoder["columns"])) - {t["column"] for t in encoder["targets"]}
        self._inputs = [
            names[k] if k in names else _data.unused_name(f"x{k + 1}", taken)
            for k in sorted(places)
        ]
        self._targets, self._by_name = summary["targets"], encoder["named"]
        self._kinds = {c["name"]: "date" if c.get("date") else "number" for c in encoder["inputs"]}
        self._from_file, self._weighted = True, False
        self.n_features_in_ = len(self._inputs)
        self._adopt(model, None)
        return self

    def _input_table(self, X: Any, without: Collection[str] = ()) -> Inputs:
        """Rows for a model whose columns are known."""
        x, framed = _data.check_inputs(X, self), _data.is_frame(X)
        if not (self._by_name and framed and (names := _data.column_names(X))):
            validate_data(self, X if framed else x, reset=False, skip_check_array=True)
            names = self._inputs
        return Inputs(x, names, {**dict.fromkeys(names, ()), **self._kinds}, without=without)

    def _scored_rows(self, X: Any, y: Any, sample_weight: Any) -> tuple[Inputs, Options]:
        """Rows with their targets. A frame for a model from a file may hold those itself."""
        check_is_fitted(self)
        if y is None:
            return self._input_table(X), Options(self._running_settings())
        table = self._input_table(X, without=self._targets)
        weights = self._add_targets(table, self._check_targets(y), sample_weight, training=False)
        return table, Options(self._running_settings() | {"weights": weights})

    def _options_for(self, table: Table) -> Options:
        return Options(self._running_settings() if table.rows > FEW_ROWS else {})

    def _apply(self, function: Any, X: Any, width: int) -> Array:
        table = self._input_table(X)
        options, out = self._options_for(table), np.empty((table.rows, width))
        options.run(function, self._model, table, options, out.ctypes, brief=table.rows <= FEW_ROWS)
        return out

    def _outputs(self, X: Any) -> Array:
        """A probability for each of the model's classes, or a value for each target."""
        if not hasattr(self, "_model"):
            check_is_fitted(self)
        width = len(self.summary_["classes"] or self._targets)
        # scikit-learn's checks would take many times as long as predicting a few rows.
        if (
            self._plain
            and type(X) is np.ndarray
            and X.dtype.kind in "fiu"
            and X.shape[1:] == (self.n_features_in_,)
            and 0 < len(X) <= FEW_ROWS
        ):
            x = X if X.dtype == np.float64 and X.flags.carray else X.astype(np.float64, order="C")
            if not np.count_nonzero(np.isinf(x)):
                out = np.empty((len(x), width))
                call(lib.slimelm_predict_array, self._model, _at(x), *x.shape, _at(out))
                return out
        return self._apply(lib.slimelm_predict, X, width)


def _at(array: Array) -> object:
    """The address of a writable, contiguous array, sooner than `array.ctypes` gives it."""
    return ctypes.byref(ctypes.c_char.from_buffer(array.data))
