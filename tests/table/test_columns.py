"""Which columns and rows are used, and what is said about the others."""

import random

import pytest

N = 60
RANDOM = random.Random(1)
X = [round(RANDOM.gauss(0, 1), 2) for _ in range(N)]
Y = [RANDOM.choice("pq") for _ in range(N)]


def table(y=Y, **columns):
    columns = {**columns, "y": y}
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("n", range(N), "row numbers"),
        ("n", RANDOM.sample(range(1, N + 1), N), "row numbers"),
        ("PumpId", RANDOM.sample(range(9999), N), "ids"),
        ("remark", [f"seen by {i}" for i in range(N)], "ids or free text"),
        ("day", [f"2024-03-{i % 28 + 1:02}" for i in range(N)], "dates"),
        ("k", [7] * N, "constant"),
        ("k", ["on"] * N, "constant"),
    ],
)
def test_left_out_with_a_note_unless_forced_or_alone(fit, name, cells, reason):
    text = table(**{name: cells}, x=X)
    model = fit(text)
    assert model["inputs"] == ["x"]
    assert f"left out '{name}': {reason}" in model["notes"]
    assert "left out" not in fit(table(**{name: cells}))["notes"]
    assert "left out" not in fit(text, "--use", name)["notes"]
    assert "left out" not in fit(text, "--nodes", 0, "--direct", "--scale", "none")["notes"]


def test_measurements_are_not_taken_for_ids(fit):
    distinct = RANDOM.sample(range(10_000, 99_999), N)
    model = fit(table(pressure=distinct, humid=distinct[::-1], year=range(1960, 1960 + N)))
    assert model["inputs"] == ["pressure", "humid", "year"]


def test_a_date_in_use_is_days_since_1970(fit):
    model = fit(table(day=[f"1970-01-{i % 9 + 2:02}" for i in range(N)], x=X), "--use", "day")
    assert (model["columns"][0]["min"], model["columns"][0]["max"]) == (1, 9)


@pytest.mark.parametrize("count", [1, 5, 25])
def test_stray_words_never_become_categories(fit, refusal, count):
    text = table(x=X[:3] + ["err"] * count + X[3 + count :])
    assert "line 5, column 'x': 'err' is not a number" in refusal(text)
    assert fit(text, "--missing", "err")["columns"][0]["type"] == "number"


def test_codes_among_words_are_categories(slimelm, fit, put):
    model = fit(table(doors=["2", "03", "4", "5more"] * (N // 4), x=X))
    assert "line 5, column 'doors': '5more' is not a number, so" in model["notes"]
    both = slimelm("predict", "model", put("doors,x\n03,1\n5more,1\n"), "--proba")
    alone = slimelm("predict", "model", put("x,doors\n1,03\n"), "--proba")
    assert alone.stdout.splitlines() == both.stdout.splitlines()[:2]
    assert "not seen" not in alone.stderr


def test_bounds_are_plain_categories(fit):
    assert (
        "number" not in fit(table(income=["<=50K"] * 3 * (N // 4) + [">50K"] * (N // 4)))["notes"]
    )


def test_text_in_a_numeric_column_at_prediction(slimelm, fit, put):
    fit(table(x=X))
    error = slimelm("predict", "model", put("x\nhigh\n"), status=1).stderr
    assert "line 2, column 'x': 'high' is not a number" in error


def test_categorical_marks_codes(fit):
    model = fit(table(k=[1, 5, 9] * (N // 3), x=X), "--categorical", "k")
    assert model["columns"][0]["categories"] == ["1", "5", "9"]


def test_labels_stay_as_written(fit):
    assert fit(table(["+1", "02", "3.0", "-1"] * (N // 4), x=X))["classes"] == [
        "-1",
        "+1",
        "02",
        "3.0",
    ]
    assert fit(table(["+", "-"] * (N // 2), x=X))["classes"] == ["+", "-"]


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (list(range(20)) * 3, "classification"),
        ([i % 21 for i in range(N)], "regression"),
        ([0.5, 1] * 30, "regression"),
        (["TRUE", "FALSE"] * 30, "classification"),
    ],
)
def test_task(fit, y, task):
    assert fit(table(y, x=X))["task"] == task


def test_rows_without_a_target_or_weight_are_skipped(fit):
    model = fit(table([*Y[:-3], "", "?", "NA"], n=range(N), x=X, w=[0] + [1] * 59), "--weights=w")
    assert (model["rows"], model["inputs"]) == (N - 4, ["x"])
    assert "skipped 3 rows with no target (the first is data, line 59)" in model["notes"]


def test_columns_by_name_number_or_case(fit):
    text = table(**{'"a, b"': X, "2": X[::-1], "Flow": X[1:] + X[:1]})
    assert fit(text, "--target", "a, b,flow")["targets"] == ["a, b", "Flow"]
    assert fit(text, "--ignore", "1,2")["inputs"] == ["Flow"]
    assert fit(text, "--ignore", "y")["targets"] == ["Flow"]


@pytest.mark.parametrize(
    ("text", "options", "status", "message"),
    [
        (table(["p"] * N, x=X), "", 1, "only one class, 'p'"),
        (table([""] * N, x=X), "", 1, "no row has a value for the target 'y'"),
        (table(), "", 1, "no column to learn from"),
        (table(x=X), "--task regression", 1, "line 2, column 'y': 'p' is not a number"),
        (table(x=X, w=[1, -1] * 30), "--weights w", 1, "line 3: the weight in column 'w' is neg"),
        (table(x=X, w=[0] * N), "--weights w", 1, "every weight is zero"),
        (table([f"c{i}" for i in range(1001)], x=range(1001)), "", 1, "past the limit of 1000"),
        (table(speed=X), "--target sped", 2, "did you mean 'speed'?"),
        (table(rpm=X), "--target rmp", 2, "did you mean 'rpm'?"),
        (table(x=X), "--target 3", 2, "no column '3'; it has 2: x, y"),
        (table(x=X), "--target y --ignore y", 2, "to --target and again to --ignore"),
        (table(x=X, z=X), "--target x,z --task classification", 2, "takes one --target"),
    ],
    ids=range(12),
)
def test_refusals(refusal, text, options, status, message):
    assert message in refusal(text, *options.split(), status=status)


def test_a_column_that_gives_the_target_away(fit):
    warning = "column 'leak' alone gives the target away"
    assert warning in fit(table(x=X, leak=[y.upper() for y in Y]))["notes"]
    assert (
        warning
        in fit(table(x=X, leak=[x + 99 * (y == "p") for x, y in zip(X, Y, strict=True)]))["notes"]
    )
    assert warning in fit(table(X, x=X[::-1], leak=[32 + 1.8 * x for x in X]))["notes"]
    assert "gives the target" not in fit(table(x=X, k=list("uvw") * 20))["notes"]


def test_measurements_are_not_made_categories_by_many_kinds_of_word(refusal):
    words = ["err", "ovf", "<0.1", "fail", "x"]
    level = [words[i // 4 % 5] if i % 4 == 3 else i / 8 + 0.01 for i in range(N)]
    assert "'err' is not a number" in refusal(table([0, 1] * (N // 2), level=level, x=X))
