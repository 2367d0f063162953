"""Stored images pass the check, and give the answers that were recorded beside them.

Each line of NAME.txt is a call: the command and the count of bench/firmware/image.c, the words that
it reads, a colon, its result, and the words that it gives. Floats are written as their bits."""

from pathlib import Path

import numpy as np
import pytest
from image_calls import firmware

from bench import runtime

IMAGES = sorted(Path(__file__).parent.glob("images-*/*.slm"))


@pytest.mark.parametrize("image", IMAGES, ids=lambda path: path.stem)
def test_a_stored_image_answers_as_it_did(slimelm, image):
    lines = [line.split(":") for line in image.with_suffix(".txt").read_text().splitlines()]
    asked, answers = ([np.int32(line[k].split()) for line in lines] for k in (0, 1))
    calls = [(words[0], words[1], words[2:]) for words in asked]
    got = runtime.run(firmware(slimelm), image.read_bytes(), calls)
    assert got.labels.tolist() == [answer[0] for answer in answers]
    for (command, *_), answer, out in zip(calls, answers, got.out, strict=True):
        own = out[: len(answer) - 1].copy()
        if command == runtime.LEARNER_PREDICT:  # each C library has its own exp
            assert own.view("f4") == pytest.approx(answer[1:].view("f4"), rel=1e-3, abs=1e-4)
        else:
            assert own.tolist() == answer[1:].tolist()


def test_every_operation_that_an_image_may_call_is_in_a_stored_one(slimelm):
    """A change to its number, operands or arithmetic is then noticed. record_image.py adds one."""
    lines = runtime.header(slimelm.path).read_text().splitlines()
    offered = {line.split()[1] for line in lines if line.startswith("#ifndef SLIMELM_WITH_")}
    used = {macro for image in IMAGES for macro in slimelm.json("inspect", image)["needs"]}
    assert offered - used == {"SLIMELM_WITH_ALL"}
