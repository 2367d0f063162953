"""The peers of the device benchmark: how each is trained, and made into C for bench/boards.py.

They get standardised inputs, so their figures leave out input scaling. Their accuracy is that of
the Python model, before any rounding.
"""

from __future__ import annotations

import os
import sys
import tempfile
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import emlearn
import m2cgen
from lightgbm import LGBMClassifier
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from bench.protocol import Array

FLAGS = ("-Os", "-w", "-I", emlearn.includedir)
OPENING = "int subject(const VALUE *in, VALUE *out)\n{\n"


@dataclass(frozen=True)
class Peer:
    name: str
    fit: Callable[[Array, Array], Any]
    source: Callable[[Any], str]
    scale: float = 1  # inputs are multiplied by this, and rounded if it is not 1


def fit_forest(x: Array, y: Array) -> Any:
    kind = RandomForestRegressor if y.dtype == float else RandomForestClassifier
    return kind(10, random_state=0).fit(x, y)


def fit_mlp(x: Array, y: Array) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        return MLPClassifier(max_iter=300, random_state=0).fit(x, y)


def fit_lightgbm(x: Array, y: Array) -> Any:
    return LGBMClassifier(n_jobs=1, verbose=-1).fit(x, y)


def fit_svm(x: Array, y: Array) -> Any:
    grid = {"C": [0.25, 2, 16, 128], "gamma": [g / x.shape[1] for g in (1 / 16, 1 / 4, 1, 4)]}
    return GridSearchCV(SVC(decision_function_shape="ovo"), grid, cv=3).fit(x, y).best_estimator_


def forest_source(model: Any) -> str:
    code = emlearn.convert(model, method="inline", dtype="int16_t").save(name="peer")
    call = "peer_predict(x, INPUTS);"
    ending = f"return {call}" if hasattr(model, "classes_") else f"*(float *)out = {call} return 0;"
    return f"""{code}\n{OPENING}
        int16_t x[INPUTS];
        for (int i = 0; i < INPUTS; i++) x[i] = in[i];
        {ending} }}"""


def mlp_source(model: Any) -> str:
    home = os.getcwd()
    with tempfile.TemporaryDirectory() as folder:  # emlearn compiles a copy in the current folder
        os.chdir(folder)
        try:
            code = emlearn.convert(model, method="loadable").save(name="peer")
        finally:
            os.chdir(home)
    return f"{code}\n{OPENING} return eml_net_predict(&peer, in, INPUTS); }}"


def m2cgen_source(model: Any, rest: str) -> str:
    """m2cgen writes `double` only. It is made `float` here, which suits these boards better."""
    sys.setrecursionlimit(100_000)
    code = m2cgen.export_to_c(model).replace("double", "float").replace("exp(", "expf(")
    code = code.replace("pow(", "powf(").replace("#include <math.h>", "")
    single = '#pragma GCC optimize("single-precision-constant")\n#include <math.h>\n'
    return f"{single}{code}\n{OPENING}{rest} }}"


BEST = (
    "int best = 0; for (int k = 1; k < OUTPUTS; k++) if (out[k] > out[best]) best = k; return best;"
)


def lightgbm_source(model: Any) -> str:
    return m2cgen_source(model, f"score((float *)in, out); {BEST}")


def svm_source(model: Any) -> str:
    if len(model.classes_) == 2:
        return m2cgen_source(model, "return score((float *)in) > 0;")
    votes = """float pairs[OUTPUTS * (OUTPUTS - 1) / 2], *pair = pairs;
        score((float *)in, pairs);
        for (int i = 0; i < OUTPUTS; i++) out[i] = 0;
        for (int i = 0; i < OUTPUTS; i++)
            for (int j = i + 1; j < OUTPUTS; j++) out[*pair++ > 0 ? i : j]++;"""
    return m2cgen_source(model, votes + BEST)


FOREST = Peer("emlearn forest", fit_forest, forest_source, 1000)
PEERS = (
    FOREST,
    Peer("emlearn MLP", fit_mlp, mlp_source),
    Peer("m2cgen LightGBM", fit_lightgbm, lightgbm_source),
    Peer("m2cgen SVM", fit_svm, svm_source),
)
