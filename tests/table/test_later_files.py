"""A file given to a model is read as its training file was, however few rows it has."""

import json

import pytest

LINEAR = ("--nodes", 0, "--direct", "--lambda", 1e-9, "--task", "regression")


def lines(header, rows):
    return "".join(f"{row}\n" for row in (header, *rows))


@pytest.fixture
def ask(slimelm, put):
    """The predictions of `model` for a file, and the notes."""

    def predict(content, *options):
        done = slimelm("predict", "model", put(content, "new"), "--json", *options)
        return json.loads(done.stdout)["columns"]["prediction"], done.stderr

    return predict


@pytest.mark.parametrize("cell", ["-999", "-999.0", "-9.99e2", "err"])
def test_missing_words_are_remembered(fit, ask, cell):
    fit(lines("x,y", [f"{i / 2},{i}" for i in range(21)]), *LINEAR, "--missing=-999,err")
    assert ask(lines("x", [cell, 1.5]))[0] == pytest.approx([10, 3])


def test_missing_words_given_again_replace_the_remembered_ones(fit, ask):
    fit(lines("x,y", [f"{i / 2},{i}" for i in range(21)]), *LINEAR, "--missing=-999")
    assert ask(lines("x", [-999, 1]), "--missing=1")[0] == pytest.approx([-1998, 10])


def test_every_command_that_reads_for_a_model_remembers(slimelm, fit):
    rows = [f"{i / 2},{i}" for i in range(21)]
    fit(lines("x,y", [*rows, "-999,10"]), *LINEAR, "--missing=-999", "--updatable")
    slimelm("update", "model", "data")
    assert slimelm.json("eval", "model", "data")["rmse"] < 1e-6
    assert slimelm.json("export", "model", "-o", "m.h", "--check", "data")["max_error"] < 1e-5
    slimelm("report", "model", "data", "-o", "page")
    assert "-1988" not in (slimelm.folder / "page").read_text().replace("\u2212", "-")


@pytest.mark.parametrize(("cell", "value"), [("1.500", 1500), ("1,500", 1.5), ("1.5", 1.5)])
def test_the_decimal_mark_settles_only_doubts(fit, ask, cell, value):
    fit(lines("x\ty", [f"{i},5\t{i},5" for i in range(21)]), *LINEAR, "--decimal", "comma")
    assert ask(lines("x\ty", [f"{cell}\t0"]))[0] == pytest.approx([value])


def test_a_remembered_comma_leaves_points_between_commas_alone(fit, ask):
    fit(lines("x\ty", [f"{i},5\t{i},5" for i in range(21)]), *LINEAR, "--decimal", "comma")
    assert ask(lines("x,y", ["1.500,0"]))[0] == pytest.approx([1.5])


@pytest.mark.parametrize(("cell", "day"), [("02/01/2024", 2), ("01/25/2024", 25)])
def test_the_date_order_settles_only_doubts(fit, ask, cell, day):
    rows = [f"{i:02}/01/2024,{i}" for i in range(1, 13)]
    fit(lines("when,y", rows), *LINEAR, "--use", "when", "--date-order", "day-first")
    assert ask(lines("when", [cell]))[0] == pytest.approx([day])


def test_a_few_rows_of_words_have_no_header_if_training_had_none(fit, ask):
    fit("idle,cold,0\nrun,warm,6\nidle,warm,2\nrun,cold,4\n" * 8, *LINEAR)
    assert ask("run,warm\nidle,cold\n")[0] == pytest.approx([6, 0], abs=1e-6)


def test_exported_c_gives_the_unit_of_a_date(slimelm, fit):
    fit(lines("when,y", [f"1970-01-{i + 1:02},{i}" for i in range(12)]), *LINEAR, "--use", "when")
    slimelm("export", "model", "-o", "m.h")
    assert "from 0 to 11 days since 1970-01-01" in (slimelm.folder / "m.h").read_text()


def test_a_category_may_be_spelt_a_little_differently(fit, ask):
    fit(lines("mode,y", ["idle,0", "Full load,6", "off,3"] * 10), *LINEAR)
    predictions, notes = ask(lines("mode", ["FULL LOAD", "idle.", "fullload"]))
    assert predictions == pytest.approx([6, 0, 6], abs=1e-6)
    assert "was taken as the model's" in notes


@pytest.mark.parametrize("spelt", ["Ko\u0308ln", "K\u00d6LN", "\uff2b\u00f6ln", "K\u00f6ln\u200b"])
def test_unicode_forms_and_cases_of_a_word_are_alike(fit, ask, spelt):
    rows = ["Köln,6", "Koln,0", "Bonn,3"] * 10
    model = fit(lines("Köln,y", [*rows, f"{spelt},6"]), *LINEAR)
    assert model["columns"][0]["categories"] == ["Bonn", "Koln", "Köln"]
    assert ask(lines(f"n,{spelt}", [f"1,{spelt}"]))[0] == pytest.approx([6])
    assert fit(
        lines("x,Köln,z", [f"{i % 7},{i / 2},{i % 3}" for i in range(30)]), "--target", spelt
    )["targets"] == ["Köln"]


def test_a_spelling_that_fits_two_categories_is_unknown(fit, ask):
    fit(lines("unit,y", ["mw,0", "MW,6", "kW,9"] * 10), *LINEAR)
    predictions, notes = ask(lines("unit", ["MW", "mw", "Mw"]))
    assert predictions[:2] == pytest.approx([6, 0], abs=1e-6)
    assert "not seen in training" in notes and "was taken as the model's" not in notes


def test_labels_with_a_final_stop_are_scored(slimelm, fit, put):
    rows = [f"{i / 2},{'<=50K' if i < 15 else '>50K'}" for i in range(30)]
    fit(lines("x,y", rows))
    dotted = slimelm.json("eval", "model", put(lines("x,y", [f"{r}." for r in rows]), "new"))
    assert dotted == slimelm.json("eval", "model", "data")


def test_a_category_named_na_stays_one(fit, ask):
    fit(lines("region,y", ["NA,0", "EU,6", "AS,9"] * 10), *LINEAR, "--missing", "")
    assert ask(lines("region", ["NA", "EU"]))[0] == pytest.approx([0, 6], abs=1e-6)
