"""The Bayesian methods against plain NumPy, scikit-learn and brute force."""

import io
import itertools
import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize_scalar
from scipy.spatial.distance import cdist
from scipy.special import expit, log_expit, softmax
from scipy.stats import multivariate_normal, norm
from sklearn.linear_model import BayesianRidge

OWN_MATRIX = ("--nodes", 0, "--direct", "--scale", "none")
SOLVERS = ("mackay", "fast")


@pytest.fixture
def train(slimelm, tmp_path):
    """Whole-number targets are classes. `w` has the bias last, for a user's own matrix."""

    def run(method, x, t, *options, weights=None):
        frame = pd.DataFrame(x).add_prefix("x")
        targets = pd.DataFrame(t).add_prefix("t")
        table = frame.join(targets) if weights is None else frame.join(targets).assign(w=weights)
        table.to_csv(tmp_path / "data.csv", index=False)
        task = "classification" if t.dtype.kind == "i" else "regression"
        options += ("--method", method, "--task", task, "--target", ",".join(targets))
        options += ("--weights", "w") * (weights is not None)
        summary = slimelm.json("train", "data.csv", "-o", "m.json", *options)
        text = (tmp_path / "m.json").read_text()
        fit = SimpleNamespace(**summary, file=text, saved=json.loads(text))
        if "--direct" in options:
            head = fit.saved["head"]
            fit.w = np.zeros((len(head["bias"]), x.shape[1] + 1))
            kept = summary.get("kept", slice(-1))
            fit.w[:, kept] = np.reshape(head["weights"], (len(fit.w), -1))
            fit.w[:, -1] = head["bias"]
        return fit

    return run


def predict(slimelm, *options):
    text = slimelm("predict", "m.json", "data.csv", *options).stdout
    return pd.read_csv(io.StringIO(text))


def with_ones(h):
    return np.c_[h, np.ones(len(h))]


def sparse_problem(seed, classes=0, rows=200, columns=12):
    """Only the first three columns and the bias matter."""
    rng = np.random.default_rng(seed)
    h = rng.normal(size=(rows, columns))
    if not classes:
        return h, h[:, :3] @ [2, -1, 0.5] + 3 + 0.5 * rng.normal(size=rows)
    z = h[:, :3] @ rng.normal(0, 1.5, (3, classes)) + rng.normal(size=classes)
    return h, (z + rng.gumbel(size=z.shape)).argmax(1)


def curved_problem(seed, classes=0, rows=150, nodes=40):
    """Inputs, their nearly dependent sigmoid nodes, and targets."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, (rows, 3))
    h = expit(x @ rng.uniform(-2, 2, (3, nodes)) + rng.uniform(-1, 1, nodes))
    t = np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] + 0.2 * rng.normal(size=rows)
    return x, h, np.digitize(t, np.linspace(-1.2, 1.2, classes + 1)[1:-1]) if classes else t


def plain_sbelm(h, t, one_alpha=False):
    """The published loop, with nothing clever. Float targets take Gaussian noise."""
    rows, gaussian = len(h), t.dtype.kind == "f"
    alpha, w, beta = np.full(h.shape[1], rows**-2.0), np.zeros(h.shape[1]), 10 / t.var()
    for _ in range(600):
        on = alpha < 1e10
        f, w = h[:, on], w * on
        for _ in range(1 if gaussian else 30):
            y = f @ w[on] if gaussian else expit(f @ w[on])
            b = np.full(rows, beta) if gaussian else y * (1 - y)
            s = np.linalg.inv(f.T @ (b[:, None] * f) + np.diag(alpha[on]))
            step = s @ (f.T @ (t - y) * (beta if gaussian else 1) - alpha[on] * w[on])
            w[on] += step
            if np.abs(step).max() < 1e-10:
                break
        gamma = 1 - alpha[on] * np.diag(s)
        alpha[on] = gamma.sum() / (w @ w) if one_alpha else gamma / w[on] ** 2
        beta = (rows - gamma.sum()) / np.sum((t - h @ w) ** 2)
    return SimpleNamespace(w=w, variance=1 / beta + np.sum(f @ s * f, 1))


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("classes", [2, 3])
def test_each_pair_agrees_with_the_published_loop(train, solver, classes):
    h, label = sparse_problem(classes, classes, rows=300)
    fit = train("sbelm", h, label, *OWN_MATRIX, "--solver", solver)
    for w, pair in zip(fit.w, itertools.combinations(range(classes), 2), strict=True):
        rows = np.isin(label, pair)
        expected = plain_sbelm(with_ones(h[rows]), (label[rows] == pair[0]).astype(int)).w
        assert_allclose(w, expected, atol=2e-3 if solver == "mackay" else 0.05)
    assert fit.details["nodes_per_pair"] == np.count_nonzero(fit.w[:, :-1]) / len(fit.w) < 9


def test_each_target_and_its_intervals_agree_with_the_published_loop(train, slimelm):
    h, t = sparse_problem(1)
    t = np.c_[t, h[:, 7] * 40 + 30 * np.random.default_rng(2).normal(size=len(t))]
    fit = train("sbelm", h, t, *OWN_MATRIX)
    got = predict(slimelm, "--interval", 0.9)
    for o in range(2):
        expected = plain_sbelm(with_ones(h), t[:, o])
        assert_allclose(fit.w[o], expected.w, atol=1e-4 * t[:, o].std())
        width = got[f"upper_t{o}"] - got[f"lower_t{o}"]
        assert_allclose(width, 2 * norm.ppf(0.95) * np.sqrt(expected.variance), rtol=1e-4)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("seed", range(3))
def test_the_mode_is_stationary_at_a_fixed_point(train, solver, seed):
    """A zero gradient implies each alpha, and MacKay's update must then give it back."""
    _, h, label = curved_problem(seed, 2)
    fit = train("sbelm", h, label, *OWN_MATRIX, "--solver", solver)
    on = fit.w[0] != 0
    f, w, t = with_ones(h)[:, on], fit.w[0, on], label == 0
    y = expit(f @ w)
    alpha = f.T @ (t - y) / w
    hessian = f.T @ (f * (y * (1 - y))[:, None]) + np.diag(alpha)
    assert_allclose((1 - alpha * np.diag(np.linalg.inv(hessian))) / w**2, alpha, rtol=5e-3)
    occam = np.log(alpha).sum() - np.linalg.slogdet(hessian)[1] - alpha @ w**2
    evidence = log_expit(np.where(t, 1, -1) * (f @ w)).sum() + occam / 2
    assert fit.details["log_evidence"] == pytest.approx(evidence, abs=1e-4)


@pytest.mark.parametrize("shape", [(150, 40), (25, 40), (60, 640)])
def test_belm_is_bayesian_ridge(train, slimelm, shape):
    _, h, t = curved_problem(3, 0, *shape)
    fit = train("belm", h, t, *OWN_MATRIX, "--no-intercept")
    flat = dict.fromkeys(("alpha_1", "alpha_2", "lambda_1", "lambda_2"), 0)
    peer = BayesianRidge(fit_intercept=False, tol=1e-10, max_iter=2000, **flat).fit(h, t)
    assert_allclose(fit.w[0], [*peer.coef_, 0], atol=2e-3 * np.abs(peer.coef_).max())
    got = predict(slimelm, "--interval", 0.9)
    deviation = peer.predict(h, return_std=True)[1]
    assert_allclose(got.upper - got.lower, 2 * norm.ppf(0.95) * deviation, rtol=2e-3)


def test_belm_classifies_with_one_precision(train):
    h, label = sparse_problem(4, 2)
    expected = plain_sbelm(with_ones(h), 1 - label, one_alpha=True).w
    assert_allclose(train("belm", h, label, *OWN_MATRIX).w[0], expected, atol=1e-3)


@pytest.mark.parametrize("seed", range(2))
def test_no_single_change_betters_the_fast_solvers_evidence(train, seed):
    x, _, t = curved_problem(seed, rows=40)
    h = np.exp(-2 * cdist(x, x, "sqeuclidean"))
    fit = train("sbelm", h, t, *OWN_MATRIX, "--solver", "fast")
    h, w, noise = with_ones(h), fit.w[0], fit.saved["intervals"]["noise"][0]
    prior = w * noise / (h.T @ (t - h @ w))

    def evidence(variances):
        return multivariate_normal.logpdf(t, cov=noise * np.eye(len(t)) + h * variances @ h.T)

    assert 3 < fit.nodes < 25
    assert fit.details["log_evidence"] == pytest.approx(evidence(prior), abs=1e-6)
    for j in range(len(w)):
        best = minimize_scalar(
            lambda v, j=j: -evidence(np.where(np.arange(len(w)) == j, np.exp(v), prior)),
            bounds=(-20, 5),
            options={"xatol": 0.02},
        )
        assert -best.fun < evidence(prior) + 0.01


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("classes", [0, 2])
def test_rvm_is_sbelm_on_the_kernel_matrix(train, solver, classes):
    x, _, t = curved_problem(5, classes, rows=70)
    rvm = train("rvm", x, t, "--gamma", 1.5, "--scale", "none", "--solver", solver)
    kernel = np.exp(-1.5 * cdist(x, x, "sqeuclidean"))
    sbelm = train("sbelm", kernel, t, *OWN_MATRIX, "--solver", solver)
    assert rvm.kept == sbelm.kept
    assert_allclose(rvm.saved["head"]["weights"], sbelm.saved["head"]["weights"], rtol=1e-5)


def test_an_rvm_pair_has_centres_of_its_own_classes(train):
    x, _, label = curved_problem(6, 3)
    fit = train("rvm", x, label, "--gamma", 1)
    weights = np.reshape(fit.saved["head"]["weights"], (3, -1))
    for w, outsider in zip(weights, (2, 1, 0), strict=True):
        assert w.any() and outsider not in label[fit.kept][w != 0]


@pytest.mark.parametrize("waves", [1, 12])
def test_rvm_suits_gamma_to_the_curve(train, slimelm, waves):
    x = np.linspace(-1, 1, 200)
    t = np.sin(waves * x) + 0.1 * np.random.default_rng(0).normal(size=200)
    assert (train("rvm", x[:, None], t).details["gamma"] > 5) == (waves > 1)
    assert np.std(predict(slimelm).prediction - np.sin(waves * x)) < 0.05


def test_the_fast_solver_does_not_stall_on_a_wide_kernel(train, slimelm):
    x, _, label = curved_problem(7, 2)
    train("rvm", x, label, "--gamma", 0.002)
    assert np.mean(predict(slimelm).prediction == label) > 0.8


def test_mbelm_is_stationary_and_prunes_whole_nodes(train):
    h, label = sparse_problem(8, 4, rows=400)
    fit = train("mbelm", h, label, *OWN_MATRIX)
    assert fit.kept[:3] == [0, 1, 2] and fit.nodes < 9
    on = fit.w.any(0)
    assert fit.w[:, on].all()
    f, w = with_ones(h)[:, on], np.c_[np.zeros(on.sum()), fit.w[:, on].T]
    w -= w.mean(1, keepdims=True)
    p = softmax(f @ w, axis=1)
    gradient = f.T @ (np.eye(4)[label] - p)
    alpha = np.sum(gradient * w, 1) / np.sum(w * w, 1)
    assert_allclose(gradient, alpha[:, None] * w, atol=1e-6)
    bend = p[:, :, None] * (np.eye(4) - p[:, None, :])
    hessian = np.einsum("ij,icd,ik->jckd", f, bend, f).reshape(w.size, -1)
    variance = np.diag(np.linalg.inv(hessian + np.diag(alpha.repeat(4)))).reshape(w.shape)
    assert_allclose(np.sum(1 - alpha[:, None] * variance, 1) / np.sum(w * w, 1), alpha, rtol=5e-3)


VARIANTS = [
    (method, classes, options)
    for method, options in [
        ("sbelm", ("--nodes", 30)),
        ("sbelm", ("--nodes", 30, "--solver", "fast")),
        ("belm", ("--nodes", 30)),
        ("mbelm", ("--nodes", 15)),
        ("rvm", ()),
    ]
    for classes in (0, 3)
    if classes or method != "mbelm"
]


@pytest.mark.parametrize(("method", "classes", "options"), VARIANTS)
def test_a_weight_is_that_many_copies(train, slimelm, method, classes, options):
    x, _, t = curved_problem(9, classes, rows=80)
    copies = np.random.default_rng(1).integers(0, 4, len(t))
    wanted = ["--proba"] if classes else ["--interval", 0.8]
    train(method, x.repeat(copies, 0), t.repeat(copies), *options)
    expected = predict(slimelm, *wanted)
    train(method, x, t, *options, weights=copies)
    assert_allclose(predict(slimelm, *wanted).to_numpy().repeat(copies, 0), expected, atol=1e-6)


@pytest.mark.parametrize(("method", "classes", "options"), VARIANTS)
def test_no_intercept(train, method, classes, options):
    x, _, t = curved_problem(10, classes)
    fit = train(method, x, t + 5, *options, "--no-intercept")
    assert fit.nodes > 0 and not any(fit.saved["head"]["bias"])


@pytest.mark.parametrize(("method", "classes", "options"), VARIANTS[:-2])
def test_a_pool_of_no_nodes_gives_the_base_rates(train, slimelm, method, classes, options):
    x, _, t = curved_problem(11, classes)
    t = t.repeat(1 + 3 * (t > 0.5) + 8 * (t > 1.5))
    train(method, np.resize(x, (len(t), 3)), t, *options, "--nodes", 0)
    got = predict(slimelm, *["--proba"] * bool(classes)).to_numpy()[0]
    expected = np.bincount(t) / len(t) if classes else t.mean()
    assert_allclose(got[bool(classes) :], expected, atol=0.02)


@pytest.mark.parametrize(("method", "classes"), [("sbelm", 0), ("sbelm", 4), ("mbelm", 4)])
def test_a_cap_keeps_the_columns_that_matter(train, method, classes):
    h, t = sparse_problem(12, classes, rows=400, columns=30)
    assert train(method, h, t, *OWN_MATRIX).nodes > 3
    assert train(method, h, t, *OWN_MATRIX, "--keep", 3).kept == [0, 1, 2]


@pytest.mark.parametrize(("method", "classes"), [("sbelm", 0), ("sbelm", 2), ("mbelm", 3)])
def test_threads_over_row_blocks_change_no_bit(train, method, classes):
    x, _, t = curved_problem(13, classes, rows=17000, nodes=1)
    files = {train(method, x, t, "--nodes", 16, "--threads", n).file for n in (1, 3)}
    assert len(files) == 1


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (("--method", "sbelm", "--nodes", 20000), "--solver fast"),
        (("--method", "mbelm", "--nodes", 2000), "fewer --nodes"),
        (("--method", "rvm", "--solver", "mackay"), "--method sbelm"),
    ],
)
def test_work_too_large_for_memory_is_refused(slimelm, tmp_path, options, advice):
    x, _, label = curved_problem(14, 2, rows=1500, nodes=1)
    pd.DataFrame(x).add_prefix("x").assign(t=label).to_csv(tmp_path / "data.csv", index=False)
    done = slimelm("train", "data.csv", "-o", "m.json", "--memory", "40M", *options, status=1)
    assert "of memory" in done.stderr and advice in done.stderr
