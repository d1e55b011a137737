import numpy as np
import pytest
from scipy.stats import hypergeom

from segassess_common.collection.opening import open_dataset
from segassess_parseg.options import Options
from segassess_parseg.samples import draw_split, empty_split, held_out, make_sample, stratify
from segassess_parseg.scoring import score_sample, score_threshold
from segassess_parseg.shuffling import ShuffledPixels
from tests.support import use_small_windows

NUMBERS = np.arange(5 * 40 * 50).reshape(5, 40, 50)  # each pixel's value is its position
MASKS = {"fifth": NUMBERS % 5 == 0, "half": NUMBERS < 5000}


def deal(at_once, image=NUMBERS, hands=10):
    case = open_dataset(Options(), intensity=image, predictions=MASKS).cases[0]
    pixels, dealt = ShuffledPixels(case, Options(), np.uint64(1), at_once, 1), {method: [] for method in MASKS}
    for _ in range(hands):
        for method, found in dealt.items():
            strata = tuple(count // hands for count in pixels.strata[method])
            found.append([part.ravel().tolist() for part in pixels.peek(method, strata)])
            pixels.discard(method, strata)
    return dealt


def test_subsets_are_a_stratified_partition_spread_over_the_image():
    for method, hands in deal(20_000).items():
        assert sorted(pixel for hand in hands for part in hand for pixel in part) == list(range(NUMBERS.size))
        for background, foreground in hands:
            assert len(foreground) == MASKS[method].sum() // 10
            assert MASKS[method].take(foreground).all()
            assert not MASKS[method].take(background).any()
            assert np.bincount(np.array(background + foreground) // 2000).min() > 150


def test_the_order_knows_nothing_of_tiles_or_of_how_much_is_held(monkeypatch):
    expected = deal(20_000)
    use_small_windows(monkeypatch, 300)
    assert deal(700) == expected


def test_pixels_without_a_value_are_never_dealt():
    [[background, foreground]] = deal(3000, np.where(NUMBERS % 3, NUMBERS, np.nan), hands=1)["half"]
    assert sorted(background + foreground) == NUMBERS[NUMBERS % 3 > 0].tolist()


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.float32])
def test_a_sample_holds_its_pixels_as_distinct_rows(dtype):
    colours = np.random.default_rng(0).integers(0, 9, (900, 3)).astype(dtype)
    sample = make_sample(colours[:600], colours[600:])
    rows = np.take_along_axis(sample.levels, sample.bins >> 1, axis=1).T
    assert (rows[sample.pixels] == colours).all()
    assert (sample.bins[:, sample.pixels] & 1 == (np.arange(900) >= 600)).all()
    assert len(rows) == len(np.unique(colours[:600], axis=0)) + len(np.unique(colours[600:], axis=0))


@pytest.mark.parametrize("size", [100, 400])
def test_splits_are_stratified_disjoint_and_hypergeometric(size):
    sample = make_sample(np.repeat([0, 1, 2], [200, 99, 1])[:, None], np.arange(100)[:, None])
    drawn, split, foreground = stratify(size, sample.strata), empty_split(sample), sample.bins[0] % 2 == 1
    tested = []
    for repeat in range(1500):
        train, test = draw_split(sample, drawn, held_out(drawn), np.uint64(5), repeat, split)
        for rows, weights, share in (train, split.train_weights, 0.8), (test, split.test_weights, 0.2):
            assert sorted(rows) == np.flatnonzero(weights).tolist()
            assert (weights.sum(), weights[foreground].sum()) == (size * share, size * share / 4)
        assert (split.train_weights + split.test_weights <= sample.counts).all()
        tested.append(split.test_weights.copy())
    law, commonest = hypergeom(300, 200, held_out(drawn)[0]), np.array(tested)[:, 0]
    assert commonest.mean() == pytest.approx(law.mean(), rel=0.02)
    assert commonest.std() == pytest.approx(law.std(), rel=0.1)
    assert np.mean(tested, axis=0)[foreground] == pytest.approx(size / 2000, rel=0.45)


def test_the_deviation_is_that_of_a_sample_of_repeats():
    # One foreground pixel in fifty looks like background, so a repeat's sensitivity is 0.9 or 1.
    sample = make_sample(np.zeros((50, 1)), np.minimum(np.arange(50), 1)[:, None])
    score = score_sample(sample, 100, np.uint64(0), Options(metric="sensitivity", repeats=20))
    misses = round((1 - score.mean) * 10 * 20)
    assert 0 < misses < 20
    assert score.std == pytest.approx(np.std([0.9] * misses + [1] * (20 - misses), ddof=1))


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("foreground", [30, 1500])
def test_a_threshold_scores_as_it_does_on_all_its_pixels(sign, foreground):
    """Evenly spaced on one side and crowded on the other, so that the two kinds of error differ."""
    colours = sign * np.arange(-4000.0, 0)[:, None], sign * np.arange(foreground)[:, None] ** 2.0
    options, seed = Options(repeats=3000), np.uint64(1)
    quick = score_threshold(*colours, seed, options)
    plain = score_sample(make_sample(*colours), 4000 + foreground, seed, options)
    assert quick.mean == pytest.approx(plain.mean, abs=4 * plain.std * (2 / options.repeats) ** 0.5)
    assert quick.std == pytest.approx(plain.std, rel=0.2)
    assert quick.mean < 1


def test_classes_that_share_a_value_or_have_several_channels_are_no_threshold():
    values, seed = np.arange(100)[:, None], np.uint64(1)
    assert score_threshold(values, values + 99, seed, Options()) is None
    assert score_threshold(values + 99, values, seed, Options()) is None
    assert score_threshold(values.repeat(2, 1), values.repeat(2, 1) + 100, seed, Options()) is None
    assert score_threshold(values, values + 100, seed, Options(classifier="logistic")) is None
