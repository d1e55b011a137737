"""What must hold for every feature: windows, workers, position and awkward objects do not matter."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from skimage.measure import label

from segassess_common.errors import InputError
from segassess_features import schedule, sweep
from segassess_features.arrays import measure
from tests.features.checks import agree, only
from tests.features.scenes import ragged, textured
from tests.support import boxes, random_pair, use_small_windows

POSITIONS = "^(centroid|bbox|weighted_centroid|extrema)_.*$"


def noise(shape):
    return np.random.default_rng(0).normal(5, 3, shape)


def same(first, second):
    assert len(first)
    assert_frame_equal(first, second, check_exact=True)


@pytest.mark.parametrize("features", ["core", "all"])
@pytest.mark.parametrize("shape", [(56, 64), (20, 18, 22)])
@pytest.mark.parametrize("kind", [{"mask_type": "labels"}, {"mask_type": "binary"}, {"classes": (2, 5, 11)}])
def test_windows_and_workers_change_no_bit(monkeypatch, features, shape, kind):
    labels, image, ignore = ragged(0, shape), noise(shape), ragged(1, shape) == 5
    whole = measure(labels, image, features, ignore=ignore, workers=1, **kind)
    use_small_windows(monkeypatch, 150)
    monkeypatch.setattr(schedule, "BATCH_PIXELS", 700)
    same(measure(labels, image, features, ignore=ignore, workers=3, **kind), whole)


def test_only_positions_change_with_position():
    labels, image = ragged(2), noise((56, 64))
    here = measure(labels, image, "all", mask_type="labels")
    moved = measure(*(np.pad(array, ((1001, 3), (77, 2))) for array in (labels, image)), "all", mask_type="labels")
    same(moved.drop(POSITIONS), here.drop(POSITIONS))
    for column in here.select(pl.col(POSITIONS)):
        assert np.allclose(moved[column.name] - column, 1001 if column.name.endswith("y") else 77)


@pytest.mark.parametrize("turn", [np.flipud, np.fliplr, np.transpose, np.flip])
def test_flips_change_only_what_has_a_direction(turn):
    # Small shapes put many pixels and corners exactly on a border between wedges or rings, or on a chord's line.
    filled = np.linspace(0.05, 0.8, 600)[:, None, None]
    specks = (np.random.default_rng(0).random((600, 8, 60)) < filled) * np.arange(21, 621)[:, None, None]
    specks[:, :, 7:] = 0
    labels = np.vstack([random_pair(5)[0], *specks])
    image = noise(labels.shape)
    directed = (
        r"^(.*_angle|orientation|box_.*|aspect_ratio|.*moment_(raw|central|normalised|hu_7).*"
        r"|(gl|gabor).*_(0|45|90|135))$"
    )
    tables = [measure(f(labels), f(image), "all", mask_type="labels") for f in (turn, np.asarray)]
    assert_frame_equal(*(table.drop(POSITIONS, directed) for table in tables), rel_tol=1e-7, abs_tol=1e-7)


def test_a_binary_masks_objects_are_its_pieces_even_inside_one_another():
    mask = ragged(3) > 0
    mask[10:40, 10:40], mask[13:37, 13:37], mask[20:30, 20:30] = True, False, True
    pieces = measure(label(mask), noise(mask.shape), "all")
    same(measure(mask, noise(mask.shape), "all"), pieces)
    same(measure(mask * textured(0), noise(mask.shape), "all", mask_type="binary"), pieces)


def test_labels_are_the_files_own_in_order():
    labels = boxes(np.s_[0:4, 0:4], np.s_[8:10, 8:10], np.s_[20, 20:22], dtype=np.int64)
    labels[labels == 1] = 2**60 + 1
    assert measure(labels, features="area").rows() == [(2, 4), (2**60 + 1, 16)]


def test_ignored_pixels_are_not_measured():
    labels, ignore = boxes(np.s_[0:10, 0:10], np.s_[20:26, 0:10]), boxes(np.s_[7:12, :], np.s_[20:25, :])
    image = np.where(ignore, np.nan, 2.0)
    assert measure(labels, image, "area,box_height,mean_intensity", ignore=ignore).rows() == [(1, 70, 7, 2)]


def test_an_empty_mask_has_every_column_and_no_row():
    table = measure(np.zeros((9, 9), int), noise((9, 9)), "all")
    assert table.is_empty()
    assert table.schema == measure(boxes(np.s_[2:9, 2:9]), noise((32, 32)), "all").schema


@pytest.mark.parametrize("value", [0, 0.1, -7])
@pytest.mark.parametrize("shape", [(1, 1), (1, 2), (9, 1), (7, 7)])
def test_tiny_and_even_objects_have_undefined_values_but_no_wild_ones(shape, value):
    row = only(np.ones(shape), np.full(shape, value))
    assert not np.isinf(list(row.values())).any()
    agree(row, {"area": np.prod(shape), "mean_intensity": value, "level_entropy": 0, "glszm_entropy": 0})
    assert row["std_intensity"] == row["gabor_mean_0"] == 0
    agree(
        row, dict.fromkeys(("intensity_skewness", "glcm_correlation", "glcm_information_1", "ngtdm_busyness"), np.nan)
    )


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_a_pixel_that_is_no_number_spoils_only_its_objects_intensities(bad):
    labels, image = boxes(np.s_[2:9, 2:9], np.s_[12:19, 2:9]), noise((32, 32))
    clean, shape = measure(labels, image, "all"), measure(labels, features="all")
    image[4, 4] = image[30, 30] = bad
    spoiled = measure(labels, image, "all")
    same(spoiled[1], clean[1])
    same(spoiled.select(shape.columns), shape)
    assert set(spoiled.drop(shape.columns).row(0)) == {None}


def test_each_channel_has_its_own_columns():
    labels, image = random_pair(0)[0], noise((2, 48, 60))
    both = measure(labels, image, "all", axes="CYX")
    for channel in range(2):
        alone = measure(labels, image[channel], "all")
        same(both.rename(lambda name, c=channel: name.removesuffix(f"_c{c}")).select(alone.columns), alone)
    assert both.columns.count("area") == 1
    assert "area_c0" not in both.columns


def test_colours_make_one_grey():
    labels, image = random_pair(0)[0], textured(0, (48, 60, 4))
    assert_frame_equal(measure(labels, image), measure(labels, image[..., :3].mean(axis=-1)))


def test_an_object_too_large_to_hold_gets_its_streamable_features(monkeypatch, caplog):
    labels, image = boxes(np.s_[0:4, 0:4], np.s_[5:28, 2:30], np.s_[29:32, 0:4]), noise((32, 32))
    whole = measure(labels, image, "all")
    use_small_windows(monkeypatch, 150)
    monkeypatch.setattr(schedule, "LARGEST_BOX", 500)
    limited = measure(labels, image, "all")
    same(limited[[0, 2]], whole[[0, 2]])
    streamable = [*measure(labels, image).columns, "feret_max", "neighbour_count", "max_intensity"]
    same(limited.select(streamable), whole.select(streamable))
    assert limited[1].select("glcm_contrast", "intensity_median", "depth_max").row(0) == (None, None, None)
    assert "label 2 " in caplog.text


def test_outlines_too_long_to_hold_are_refused(monkeypatch):
    use_small_windows(monkeypatch, 100)
    monkeypatch.setattr(sweep, "MOST_WAITING_RUNS", 200)
    small = np.arange(1, 401).reshape(20, 20).repeat(3, axis=0).repeat(3, axis=1)
    assert len(measure(small, mask_type="labels")) == 400  # objects that are done do not count
    with pytest.raises(InputError, match="too long to hold in memory"):
        measure(np.indices((60, 60)).sum(axis=0) % 2)


def test_inputs_are_not_changed():
    labels, image = ragged(0), noise((56, 64))
    labels.flags.writeable = image.flags.writeable = False
    assert len(measure(labels, image, "all", mask_type="labels")) == 9
