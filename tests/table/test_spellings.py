"""The spellings of a label or category are one, unless the data tells them apart."""

import random

import pytest


def classes(spellings, rows=240):
    """The labels of spellings[k] have their input around 3k. The first of each is the commonest."""
    rng = random.Random(1)
    chosen = [rng.randrange(len(spellings)) for _ in range(rows)]
    labels = [rng.choice([spellings[k][0], *spellings[k]]) for k in chosen]
    return "x,y\n" + "".join(
        f"{rng.gauss(3 * k, 0.5):.4f},{label}\n" for k, label in zip(chosen, labels, strict=True)
    )


@pytest.mark.parametrize(
    "spellings",
    [
        (("0", "0.0"), ("1", "1.0", "+1")),
        (("Fault", "fault", "FAULT"), ("ok", "OK")),
        (("<=50K", "<=50K."), (">50K", ">50K.")),
        (("d\u00e9faut", "de\u0301faut"), ("ok",)),
        (("n", "N"), ("y", "Y")),
    ],
    ids=["numbers", "case", "full stop", "Unicode", "letters"],
)
def test_spellings_of_a_class_are_one(slimelm, fit, spellings):
    model = fit(classes(spellings))
    assert model["classes"] == [each[0] for each in spellings]
    assert model["notes"].count("was taken as") <= 1
    assert slimelm.json("eval", "model", "data")["accuracy"] > 0.98
    assert slimelm.json("cv", "data", "--method", "relm", "--nodes", 5)["accuracy"] > 0.98


@pytest.mark.parametrize("labels", [("A", "a"), ("CO", "Co"), ("01", "1"), ("hId", "hid")])
def test_classes_that_the_inputs_tell_apart_stay(fit, labels):
    assert fit(classes([(label,) for label in labels]))["classes"] == list(labels)


def test_one_class_in_two_spellings_is_refused(refusal):
    assert "only one class, 'ok'" in refusal(classes([("ok", "OK")]))


def test_a_new_logger_may_spell_and_read_otherwise(fit):
    rng = random.Random(2)
    labels = ["ok", "bad"] * 60 + ["OK", "BAD"] * 40
    rows = [f"{rng.gauss(20 + 9 * label.isupper(), 1):.3f},{label}\n" for label in labels]
    assert fit("t,y\n" + "".join(rows))["classes"] == ["bad", "ok"]


def test_categories_are_one_unless_the_target_differs(fit):
    rng = random.Random(3)
    effect = {"steel": 0, "Steel": 0, "m": 3, "M": 6}
    kinds = rng.choices(list(effect), [2, 1, 2, 2], k=300)
    model = fit("kind,y\n" + "".join(f"{k},{rng.gauss(effect[k], 1):.4f}\n" for k in kinds))
    assert model["columns"][0]["categories"] == ["M", "m", "steel"]


def test_a_file_that_lists_both_spellings_keeps_them(fit):
    head = "@relation r\n@attribute x real\n@attribute y {ok, OK}\n@data\n"
    assert fit(head + classes([("ok", "OK")]).removeprefix("x,y\n"))["classes"] == ["OK", "ok"]


def test_spellings_in_later_batches_and_updates_join_their_class(slimelm, fit, put):
    late = classes([("OK",), ("Fault", "fault.")], 500).removeprefix("x,y\n")
    text = classes([("ok",), ("fault",)], 30_000) + late
    assert fit(text, "--memory", "1M", "--updatable")["classes"] == ["fault", "ok"]
    later = put(classes([("Ok",), ("FAULT",)]), "new")
    assert slimelm.json("update", "model", later)["classes"] == ["fault", "ok"]
    assert slimelm.json("eval", "model", later)["accuracy"] > 0.98
