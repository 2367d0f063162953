"""The ranking, growing and kernel methods, each against an independent answer."""

import io
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.stats import chi2_contingency
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import lars_path

GROWING = ["i-elm", "ci-elm", "ei-elm", "em-elm", "ag-elm", "fsa-relm"]
SELECTING = ["op-elm", "trop-elm", "cs-elm", *GROWING]
OWN_MATRIX = ("--nodes", 0, "--direct", "--scale", "none")


def write(path, **blocks):
    blocks = {name: np.reshape(a, (len(a), -1)) for name, a in blocks.items() if a is not None}
    names = [f"{name}{j}" for name, a in blocks.items() for j in range(a.shape[1])]
    table = np.hstack(list(blocks.values()))
    np.savetxt(path, table, "%.17g", ",", header=",".join(names), comments="")


@pytest.fixture
def train(slimelm, tmp_path):
    """Returns the summary, and the predictions (or probabilities) for `at`."""

    def run(method, x, t, *options, weights=None, at=None, classes=False):
        write(tmp_path / "train.csv", x=x, t=t, w=weights)
        write(tmp_path / "at.csv", x=x if at is None else at)
        targets = ",".join(f"t{o}" for o in range(np.size(t) // len(t)))
        task = "classification" if classes else "regression"
        options += ("--method", method, "--target", targets, "--task", task)
        options += ("--weights", "w0") * (weights is not None)
        summary = slimelm.json("train", "train.csv", "-o", "m.json", *options)
        text = slimelm("predict", "m.json", "at.csv", *["--proba"] * classes).stdout
        y = np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1, ndmin=2)
        return SimpleNamespace(**summary, y=y[:, classes:])

    return run


def problem(seed, rows=60, columns=14, targets=1, noise=0.7):
    """Correlated columns of unequal length, of which half matter."""
    rng = np.random.default_rng(seed)
    h = (rng.normal(size=(rows, columns)) + 0.6 * rng.normal(size=(rows, 1)) + 0.3) * rng.uniform(
        0.5, 2, columns
    )
    w = rng.normal(size=(columns, targets)) * (rng.permutation(columns) < columns / 2)[:, None]
    return h, h @ w + noise * rng.normal(size=(rows, targets))


def ridge(h, t, lam=0.0):
    k = h.shape[1]
    stacked = np.vstack([h, np.sqrt(lam) * np.eye(k)])
    return np.linalg.lstsq(stacked, np.vstack([t, np.zeros((k, t.shape[1]))]), rcond=None)[0]


def sse(h, t):
    return ((t - h @ ridge(h, t)) ** 2).sum(0)


def leave_one_out(h, t, lam=0.0, intercept=False):
    errors = []
    for i in range(len(h)):
        a, b = np.delete(h, i, 0), np.delete(t, i, 0)
        a0, b0 = a.mean(0) * intercept, b.mean(0) * intercept
        errors.append(t[i] - b0 - (h[i] - a0) @ ridge(a - a0, b - b0, lam))
    return np.mean(np.square(errors))


def mrsr(h, t):
    """From the definition, finding each step by bisection."""
    h = h / np.linalg.norm(h, axis=0)
    y, order = np.zeros_like(t), [int(np.argmax(np.linalg.norm(t.T @ h, axis=0)))]
    while len(order) < h.shape[1]:
        move = h[:, order] @ ridge(h[:, order], t) - y

        def lead(g, j, y=y, move=move):
            pull = np.linalg.norm((t - y - g * move).T @ h, axis=0)
            return pull[order[0]] - pull[j]

        g, j = min((brentq(lead, 0, 1, (j,)), j) for j in range(h.shape[1]) if j not in order)
        y = y + g * move
        order.append(j)
    return order


def close(actual, expected, tolerance=1e-6):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * np.abs(expected).max())


@pytest.mark.parametrize("method", ["op-elm", "trop-elm", "cs-elm"])
@pytest.mark.parametrize("shape", [(80, 12), (30, 50)])
def test_one_target_follows_lars(train, method, shape):
    h, t = problem(1, *shape, noise=0.05)
    order = lars_path(h / np.linalg.norm(h, axis=0), t[:, 0], method="lar", max_iter=6)[1]
    assert train(method, h, t, *OWN_MATRIX, "--no-intercept", "--keep", 6).kept == order


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("targets", [1, 3])
def test_op_elm_has_least_leave_one_out_error(train, targets, intercept):
    h, t = problem(2, targets=targets)
    h0, t0 = h - intercept * h.mean(0), t - intercept * t.mean(0)
    order = mrsr(h0, t0)
    errors = [leave_one_out(h[:, order[:k]], t, 0, intercept) for k in range(len(order) + 1)]
    kept = order[: np.argmin(errors)]
    fit = train("op-elm", h, t, *OWN_MATRIX, *["--no-intercept"] * (not intercept))
    assert fit.kept == kept
    assert fit.details["press"] == pytest.approx(min(errors), rel=1e-8)
    close(fit.y, t - t0 + h0[:, kept] @ ridge(h0[:, kept], t0))


@pytest.mark.parametrize("given", [None, 8.0])
def test_trop_elm_has_least_leave_one_out_error(train, given):
    h, t = problem(3, rows=30, columns=8, targets=2, noise=2)
    order = mrsr(h, t)
    lambdas = [given] if given else np.logspace(-2, 3, 16)
    least = min(leave_one_out(h[:, order[:k]], t, lam) for k in range(9) for lam in lambdas)
    fit = train("trop-elm", h, t, *OWN_MATRIX, "--no-intercept", *["--lambda", given] * bool(given))
    lam, chosen = fit.details["lambda"], h[:, fit.kept]
    assert fit.kept == order[: fit.nodes]
    assert lam == given or not given
    assert fit.details["press"] == pytest.approx(leave_one_out(chosen, t, lam), rel=1e-8)
    assert fit.details["press"] <= least * (1 + 1e-4)
    close(fit.y, chosen @ ridge(chosen, t, lam))


@pytest.mark.parametrize("targets", [1, 3])
def test_cs_elm_has_least_cp(train, targets):
    h, t = problem(4, targets=targets)
    t *= [1, 10, 0.2][:targets]
    (n, size), order = h.shape, mrsr(h, t)
    noise = sse(h, t) / (n - size)
    cp = [(sse(h[:, order[:k]], t) / noise - n + 2 * k).sum() for k in range(size + 1)]
    fit = train("cs-elm", h, t, *OWN_MATRIX, "--no-intercept")
    assert fit.kept == order[: np.argmin(cp)]
    assert fit.details["cp"] == pytest.approx(min(cp), rel=1e-8)


def test_p_elm_ranks_by_chi_squared_and_stops_by_aic(train):
    h, t = problem(5, rows=300, targets=3)
    labels = t.argmax(1)
    one_hot, n = np.eye(3)[labels], len(h)

    def relevance(column):
        counts = np.histogram2d(column, labels, [10, 3])[0]
        return chi2_contingency(counts[counts.any(1)]).statistic

    order = list(np.argsort([-relevance(column) for column in h.T]))
    aic = [
        n * np.log(sse(h[:, order[:k]], one_hot).sum() / n) + 2 * k * n / (n - k - 1)
        for k in range(15)
    ]
    fit = train("p-elm", h, labels, *OWN_MATRIX, "--no-intercept", classes=True)
    assert fit.kept == order[: np.argmin(aic)]
    scores = h[:, fit.kept] @ ridge(h[:, fit.kept], one_hot)
    assert (fit.y.argmax(1) == scores.argmax(1)).all()


def test_i_elm_projects_the_residual_on_each_node(train):
    h, t = problem(6, targets=2)
    e = t.copy()
    for column in h.T[:12]:
        e -= np.outer(column, column @ e / (column @ column))
    fit = train("i-elm", h, t, *OWN_MATRIX, "--no-intercept", "--keep", 12)
    assert fit.kept == list(range(12))
    close(fit.y, t - e)


def test_ei_elm_takes_the_best_of_each_ten(train):
    h, t = problem(7, columns=40, targets=2)
    e, kept = t.copy(), []
    for group in np.arange(40).reshape(4, 10):
        kept.append(min(group, key=lambda j: sse(h[:, [j]], e).sum()))
        e -= h[:, kept[-1:]] @ ridge(h[:, kept[-1:]], e)
    fit = train("ei-elm", h, t, *OWN_MATRIX, "--no-intercept", "--keep", 4)
    assert fit.kept == kept
    close(fit.y, t - e)


def test_ci_elm_takes_the_best_point_on_the_line_to_each_node(train):
    h, t = problem(8)
    f = np.zeros_like(t)
    for j in range(12):
        w = ridge(h[:, [j]] - f, t - f)
        f = (1 - w) * f + w * h[:, [j]]
    close(train("ci-elm", h, t, *OWN_MATRIX, "--no-intercept", "--keep", 12).y, f)


def test_em_elm_is_batch_least_squares_on_an_ill_conditioned_matrix(train):
    x = np.linspace(0, 1, 1200)
    h = np.vander(x, 14, increasing=True)[:, 1:]
    h[:, 2] = h[:, 0] - h[:, 1]
    t = np.column_stack([np.sin(9 * x), np.abs(x - 0.4)])
    fit = train("em-elm", h, t, *OWN_MATRIX, "--keep", 11)
    assert fit.kept == [0, 1, *range(3, 12)]
    design = np.column_stack([np.ones_like(x), h[:, fit.kept]])
    close(fit.y, design @ ridge(design, t))


def test_ag_elm_replaces_nodes_and_only_improves(train):
    h, t = problem(9, rows=100, columns=40)
    fits = [train("ag-elm", h, t, *OWN_MATRIX, "--no-intercept", "--keep", k) for k in range(1, 13)]
    for k, fit in enumerate(fits, 1):
        assert len(set(fit.kept)) == k
        close(fit.y, h[:, fit.kept] @ ridge(h[:, fit.kept], t))
    assert (np.diff([np.sum((fit.y - t) ** 2) for fit in fits]) < 0).all()
    assert not set(fits[0].kept + fits[3].kept) <= set(fits[-1].kept)


def test_fsa_relm_scores_raw_candidates_and_refits(train):
    h, t = problem(10, targets=2)
    kept, e = [], t
    for _ in range(9):
        gain = ((h.T @ e) ** 2).sum(1) / ((h**2).sum(0) + 30)
        gain[kept] = -1
        kept.append(int(gain.argmax()))
        e = t - h[:, kept] @ ridge(h[:, kept], t, 30)
    fit = train("fsa-relm", h, t, *OWN_MATRIX, "--no-intercept", "--keep", 9, "--lambda", 30)
    assert fit.kept == kept
    close(fit.y, t - e)


@pytest.mark.parametrize("rows", [40, 1100])
def test_kernel_elm_is_kernel_ridge(train, rows):
    x, t = problem(11, rows, columns=4, targets=2)
    weights, at = 0.5 + np.arange(rows) % 3, x[:20] + 0.1
    options = ("--scale", "none", "--gamma", 0.2, "--lambda", 0.05)
    peer = KernelRidge(alpha=0.05, kernel="rbf", gamma=0.2).fit(x, t, weights)
    close(train("kernel-elm", x, t, *options, weights=weights, at=at).y, peer.predict(at))


def test_kernel_elm_tunes_by_leave_one_out(train):
    x = np.random.default_rng(12).uniform(-1, 1, (50, 1))
    t = np.sin(9 * x[:, 0]) + np.random.default_rng(13).normal(0, 0.1, 50)

    def error(gamma, lam):
        k = np.exp(-gamma * (x - x.T) ** 2)
        others = [np.arange(50) != i for i in range(50)]
        fits = [k[~o][0, o] @ np.linalg.solve(k[o][:, o] + lam * np.eye(49), t[o]) for o in others]
        return np.sqrt(np.mean((t - fits) ** 2))

    fit = train("kernel-elm", x, t, "--scale", "none")
    ours = error(fit.details["gamma"], fit.details["lambda"])
    assert fit.validation["relative_rmse"] == pytest.approx(ours, rel=1e-6)
    assert ours < 1.05 * min(error(g, v) for g in (1, 4, 16, 64) for v in (1e-5, 1e-3, 0.1, 1))


@pytest.mark.parametrize(
    ("rows", "options", "words"), [(3000, ("--memory", "20M"), "72 MB"), (30001, (), "rows")]
)
def test_kernel_elm_refuses_a_large_table(slimelm, tmp_path, rows, options, words):
    write(tmp_path / "t.csv", x=np.arange(rows), t=np.sqrt(np.arange(rows)))
    done = slimelm("train", "t.csv", "-o", "m", "--method", "kernel-elm", *options, status=1)
    assert words in done.stderr
    assert "--method relm" in done.stderr


@pytest.mark.parametrize("method", SELECTING)
def test_a_weight_is_so_many_copies(train, method):
    x, t = problem(14, columns=4)
    weights = 1 + np.arange(len(x)) % 3
    options = ("--nodes", 20, "--keep", 8, *("--lambda", 0.1) * (method == "fsa-relm"))
    weighed = train(method, x, t, *options, weights=weights)
    copied = train(method, x.repeat(weights, 0), t.repeat(weights, 0), *options, at=x)
    assert weighed.kept == copied.kept
    close(weighed.y, copied.y)


@pytest.mark.parametrize("method", SELECTING)
def test_the_score_reported_for_noise_is_not_optimistic(train, method):
    rng = np.random.default_rng(15)
    h, t = rng.normal(size=(150, 300)), rng.normal(size=150)
    assert train(method, h, t, *OWN_MATRIX).validation["relative_rmse"] > 0.95 * t.std()


def test_a_growing_method_stops_where_more_nodes_do_not_help(train):
    rng = np.random.default_rng(16)
    h = rng.normal(size=(200, 60))
    fit = train("em-elm", h, h[:, :5].sum(1) + 0.3 * rng.normal(size=200), *OWN_MATRIX)
    assert 5 <= fit.nodes <= 8
    assert [trial["nodes"] for trial in fit.sizes[:3]] == [0, 1, 2]


@pytest.mark.parametrize("method", ["trop-elm", "fsa-relm"])
def test_the_lambda_chosen_follows_the_units(train, method):
    h, t = problem(17)
    close(train(method, 1e-9 * h, t, *OWN_MATRIX).y, train(method, h, t, *OWN_MATRIX).y)
