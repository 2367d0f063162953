"""Readings in one unit are never taken for readings in another."""

import random

import pytest

VOLTS = [0.2 + (i * 37 % 100) / 33 for i in range(100)]
WAYS = {
    "cells": ("level,y", "{:.2f} UNIT"),
    "name": ("level [UNIT],y", "{:.2f}"),
    "row": ("level,y\n(UNIT),-", "{:.2f}"),
}


def table(way, unit):
    """The values never change, so that nothing but the unit can give a file away."""
    header, cell = WAYS[way]
    rows = [f"{cell.format(v)},{'high' if v > 1.7 else 'low'}" for v in VOLTS]
    return "\n".join([header, *rows, ""]).replace("UNIT", unit)


@pytest.mark.parametrize(
    ("first", "later"), [(way, way) for way in WAYS] + [("cells", "row"), ("row", "cells")]
)
def test_another_unit_is_refused_by_every_command(slimelm, fit, put, first, later):
    fit(table(first, "V"), "--updatable")
    slimelm("eval", "model", put(table(later, "V"), "same"))
    put(table(later, "mV"), "other")
    for command in ("predict", "eval", "update"):
        error = slimelm(command, "model", "other", status=1).stderr
        assert "is in 'mV', and the model learnt it in 'V'" in error


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("first", "later", "same"),
    [("°C", "degC", True), ("rpm", "RPM", True), ("µs", "us", True), ("mW", "MW", False)],
)
def test_a_unit_has_several_spellings(slimelm, fit, put, way, first, later, same):
    fit(table(way, first))
    done = slimelm("predict", "model", put(table(way, later), "new"), status=0 if same else 1)
    assert not same or done.stdout == slimelm("predict", "model", "data").stdout


def test_bare_numbers_are_taken_to_be_in_the_models_unit(slimelm, fit, put):
    fit(table("cells", "V"))
    bare = put(table("cells", "V").replace(" V", ""), "new")
    assert slimelm.json("eval", "model", bare) == slimelm.json("eval", "model", "data")


def test_a_target_keeps_its_currency(slimelm, fit, put):
    text = "x,cost\n" + "".join(f"{v:.2f},${v * 3:.2f}\n" for v in VOLTS)
    fit(text)
    error = slimelm("eval", "model", put(text.replace("$", "€"), "new"), status=1).stderr
    assert "is in '€', and the model learnt it in '$'" in error


def test_a_column_may_not_mix_units(refusal):
    cells = [f"{v:.2f} V" if i % 2 else f"{v * 1000:.0f} mV" for i, v in enumerate(VOLTS)]
    text = "level,x,y\n" + "".join(f"{c},{i % 7},{i % 2}\n" for i, c in enumerate(cells))
    assert "line 3, column 'level': '1.32 V' has another unit" in refusal(text)


def test_joined_files_may_not_mix_units(slimelm, put):
    files = put(table("cells", "V"), "a"), put(table("cells", "mV"), "b")
    error = slimelm("train", *files, "-o", "model", status=1).stderr
    assert "b: column 'level' is in 'mV', and in 'V' in the files before it" in error


def test_a_channel_keeps_its_unit(slimelm, put):
    gauss = random.Random(0).gauss
    for name, size, unit in ("calm", 1, "g"), ("rough", 4, "g"), ("new", 1, "mg"):
        put("accel\n" + "".join(f"{gauss(0, size):.3f} {unit}\n" for _ in range(400)), name)
    options = ("--label-from", "file", "--window", 16, "--effort", "low")
    slimelm("train", "calm", "rough", "-o", "model", *options)
    slimelm("predict", "model", "calm")
    assert "is in 'mg'" in slimelm("predict", "model", "new", status=1).stderr
