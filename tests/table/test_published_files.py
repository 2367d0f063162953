"""Twelve files as they were published, against their row counts and their clean copies."""

import pytest

QUICK = ("--method", "relm", "--nodes", 50)

# File, options, rows, the number of inputs used, and the clean copy.
FILES = [
    ("heart_scale", "", 270, 13, None),
    ("sample_multiclass_classification_data.txt", "", 150, 4, "classification/iris"),
    ("breast-cancer-wisconsin.data", "", 699, 9, "classification/breast"),
    ("winequality-red.csv", "--task regression", 1599, 11, "regression/winequality_red"),
    ("housing.data", "", 506, 13, "regression/boston"),
    ("auto-mpg.data", "--target 1", 398, 7, "regression/autompg"),
    ("labor.arff", "", 57, 16, None),
    ("credit.g.arff", "", 1000, 20, "classification/german"),
    ("sparseDataSet-train.arff", "", 154, 291, None),
    ("titanic.csv", "--target Survived", 891, 7, None),
    ("Heart.csv", "", 303, 13, None),
    ("iris_df.csv", "--target species_name", 150, 5, "classification/iris"),
]


@pytest.mark.parametrize(("name", "options", "rows", "inputs", "clean"), FILES)
def test_trains_and_scores_like_its_clean_copy(slimelm, shared, name, options, rows, inputs, clean):
    path = shared / "data" / "raw" / name
    model = slimelm.json("train", path, "-o", "model", *QUICK, *options.split())
    assert (model["rows"], len(model["inputs"])) == (rows, inputs)
    assert len(slimelm("predict", "model", path).stdout.splitlines()) == rows + 1
    if not clean:
        return
    raw = slimelm.json("cv", path, *QUICK, *options.split())
    copy = slimelm.json("cv", shared / "data" / f"{clean}.csv", *QUICK, "--task", model["task"])
    if model["task"] == "regression":
        # The clean auto-mpg lacks six rows, so its folds differ.
        same_rows = raw["rows"] == copy["rows"]
        assert raw["rmse"] == pytest.approx(copy["rmse"], rel=1e-9 if same_rows else 0.1)
    elif name == "iris_df.csv":
        assert raw["accuracy"] >= copy["accuracy"]  # species_id gives the class away
    else:
        assert raw["accuracy"] == pytest.approx(copy["accuracy"], abs=0.025)


def test_the_leak_in_iris_df_is_named(slimelm, shared):
    path = shared / "data" / "raw" / "iris_df.csv"
    notes = slimelm("train", path, "-o", "model", *QUICK, "--target", "species_name").stderr
    assert "'species_id' alone gives the target away" in notes
