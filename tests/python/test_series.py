"""Series of unequal length, and the order of a window's axes."""

import numpy as np
import pytest
from slimelm import SlimELMClassifier, SlimELMRegressor, SlimELMWarning

Y = np.arange(40) % 2


def series(seed, lengths, channels=2):
    random = np.random.default_rng(seed)
    return [
        np.sin((0.3 + 0.7 * kind) * np.arange(length) + random.uniform(0, 7, (channels, 1)))
        + random.normal(0, 0.1, (channels, length))
        for kind, length in zip(Y, random.choice(lengths, len(Y)), strict=True)
    ]


def classifier(**options):
    return SlimELMClassifier(effort="low", keep=3, **options)


@pytest.mark.parametrize("flat", [False, True])
def test_each_series_has_one_answer(flat):
    def made(seed, lengths):
        return [each[0] if flat else each for each in series(seed, lengths)]

    model = classifier().fit(made(0, [30, 37, 48]), Y)
    assert model.summary_["window"] == 48
    assert model.score(made(1, [24, 41]), Y) > 0.95
    assert list(model.predict(made(2, [33])[1:2])) == [1]
    with pytest.warns(SlimELMWarning, match="cut to 48"):
        assert model.score(made(3, [40, 60]), Y) > 0.95
    with pytest.raises(ValueError, match="series of 200 samples"):
        model.predict(made(4, [200]))


def test_samples_are_not_taken_for_channels():
    with pytest.raises(ValueError, match=r"series\.T"):
        classifier().fit([each.T for each in series(0, [30, 37])], Y)
    for channels in (2, 20):
        with pytest.raises(ValueError, match=r"transpose\(0, 2, 1\)"):
            classifier().fit(np.stack(series(0, [48], channels)).transpose(0, 2, 1), Y)
    assert classifier().fit(np.stack(series(0, [20], 24)), Y).summary_["window"] == 20
    assert classifier(window=8).fit(np.stack(series(0, [8], 9)), Y).summary_["window"] == 8


def test_an_array_of_samples_has_the_rows_of_its_windows():
    x = np.random.default_rng(0).normal(size=(200, 1))
    y = np.convolve(x[:, 0], np.ones(8))[:200]
    model = SlimELMRegressor(window=8, effort="low", keep=3).fit(x, y)
    assert list(model.window_rows(x)) == list(range(7, 200, 4))
    assert model.score(x, y) > 0.9
