import math
import weakref

import numpy as np
import pytest
import tifffile

from segassess_common.errors import InputError
from segassess_common.images.arrays import open_array
from segassess_common.images.formats import open_file
from segassess_common.images.tiff_segments import TiffImage
from segassess_common.images.windows import WINDOW_PIXELS, grown, window_shape, windows
from segassess_common.options import ImageOptions
from tests.common.reading import LABELS, dataset_of, pixels_of, values_of
from tests.support import random_pair, segassess, use_small_windows, write_images


@pytest.mark.parametrize(
    ("shape", "axes", "expected"),
    [
        ((20, 30), None, (1, (1, 20, 30), 1, False)),
        ((1, 30), None, (1, (1, 1, 30), 1, False)),
        ((1, 1, 20, 30, 1), None, (1, (1, 20, 30), 1, False)),
        ((3, 20, 30), None, (1, (3, 20, 30), 1, False)),
        ((20, 30, 3), None, (1, (1, 20, 30), 3, True)),
        ((20, 30, 2), None, (1, (1, 20, 30), 2, False)),
        ((2, 2, 2), None, (1, (2, 2, 2), 1, False)),
        ((5, 20, 30, 4), None, (1, (5, 20, 30), 4, True)),
        ((20, 30, 3), "ZYX", (1, (20, 30, 3), 1, False)),
        ((3, 20, 30), "cyx", (1, (1, 20, 30), 3, False)),
        ((3, 20, 30), "SYX", (1, (1, 20, 30), 3, True)),
        ((6, 1, 20, 30), "TYX", (6, (1, 20, 30), 1, False)),
        ((6, 1, 20, 30), "TZYX", (6, (1, 20, 30), 1, False)),
        ((30, 20, 5), "XYZ", (1, (5, 20, 30), 1, False)),
        ((20, 30), "TYX", (1, (1, 20, 30), 1, False)),
    ],
)
def test_the_axes_of_an_array(shape, axes, expected):
    images = open_array(np.zeros(shape), "a", axes)
    assert (len(images), images[0].shape, images[0].channels, images[0].colour) == expected


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.zeros((2, 5, 20, 30)), "--axes"),
        (np.zeros(5), "rows"),
        (np.zeros((0, 5)), "rows"),
        ([[1], [1, 2]], "differ"),
    ],
)
def test_arrays_that_are_no_images(array, cause):
    with pytest.raises(InputError, match=cause):
        open_array(array, "a")


@pytest.mark.parametrize(
    "options", [{"axes": "ZY"}, {"axes": "YYX"}, {"axes": "QYX"}, {"shard": "3/2"}, {"threshold": "nan"}]
)
def test_wrong_options_are_refused_at_once(options):
    with pytest.raises(InputError, match=f"--{next(iter(options))}"):
        ImageOptions(**options)


def test_time_points_are_separate_images():
    movie = np.stack([LABELS * time for time in range(11)])
    assert dataset_of({"a": movie > 0}).record()["readings"]["ground_truth"]["line"] == "binary, volumes"
    assert [case.shape for case in dataset_of({"a": movie}, axes="ZYX").cases] == [movie.shape]
    cases = dataset_of({"a": movie}, {"a_masks": movie}, axes="TYX").cases
    assert [(c.name, c.mask_names["m"], values_of(c.truth).max()) for c in cases[9:]] == [
        ("a_t09", "a_masks_t09", 27),
        ("a_t10", "a_masks_t10", 30),
    ]
    with pytest.raises(InputError, match="5 time point"):
        dataset_of(movie, movie[:5], axes="TYX")
    with pytest.raises(InputError, match="both called a_t00"):
        dataset_of({"a": movie, "a_t00": LABELS}, axes="TYX")


@pytest.mark.parametrize("seed", range(20))
def test_windows_cover_each_pixel_once(monkeypatch, seed):
    rng = np.random.default_rng(seed)
    use_small_windows(monkeypatch, int(rng.integers(1, 300)))
    shape, *chunks = map(tuple, rng.integers(1, [12, 40, 40], (3, 3)).tolist())
    covered = np.zeros(shape, int)
    for window in windows(shape, window_shape(shape, chunks)):
        covered[window] += 1
        outer, inner = grown(window, (1, 2, 3), shape)
        assert np.indices(shape)[:, *outer][:, *inner].tolist() == np.indices(shape)[:, *window].tolist()
    assert (covered == 1).all()


@pytest.mark.parametrize(
    ("chunks", "expected"),
    [
        ([(1, 512, 512), (1, 256, 256)], (1, 1024, 1024)),
        ([(1, 1, 65536), (1, 2, 65536)], (1, 16, 65536)),
        ([(1, 1, 65536), (1, 1024, 1024)], (1, 1024, 1024)),
        ([(1, 65536, 65536), (1, 1, 65536)], (1, 16, 65536)),
        ([(1, 1, 65536), (1, 1, 65536), (1, 1024, 1024)], (1, 16, 65536)),
        ([(1, 65536, 65536)], (1, 1024, 1024)),
    ],
)
def test_no_layout_makes_a_slides_windows_large(chunks, expected):
    assert window_shape((1, 65536, 65536), chunks) == expected
    assert math.prod(expected) == WINDOW_PIXELS


def test_a_volumes_windows_are_whole_chunks():
    assert window_shape((900, 4000, 4000), [(64, 64, 64), (1, 1, 1)]) == (64, 384, 320)


@pytest.mark.parametrize("rows", [1, 48])
def test_strips_beside_tiles_are_decoded_once_and_score_the_same(tmp_path, monkeypatch, rows):
    truth, prediction = random_pair(0, shape=(48, 640), count=60)
    folders = {
        "gtDir": write_images(tmp_path / "gt", {"a": truth}, rowsperstrip=rows, compression="zlib"),
        "predDir": write_images(tmp_path / "p", {"a": prediction}, tile=(16, 16), compression="zlib"),
    }
    expected = segassess("region", tmp_path / "whole", **folders).table("objects")
    use_small_windows(monkeypatch, 256)
    decoded, decode = [], TiffImage._decode_plain
    monkeypatch.setattr(TiffImage, "_decode_plain", lambda self, *rest: decoded.append(self) or decode(self, *rest))
    assert segassess("region", tmp_path / "cut", workers=1, **folders).table("objects").equals(expected)
    sampled = 16 if rows == 1 else 1  # strips, to settle the meaning
    assert sum(not image.encoding.tiled for image in decoded) == 48 // rows + sampled


def test_only_two_blocks_are_kept(tmp_path, monkeypatch):
    use_small_windows(monkeypatch, 16)
    tifffile.imwrite(tmp_path / "a.tif", np.ones((50, 200), np.uint8), rowsperstrip=5, compression="zlib")
    read = open_file(tmp_path / "a.tif")[0].reader((0,))
    blocks = [weakref.ref(read(np.s_[0:1, top : top + 5, 0:5]).base) for top in range(0, 50, 5)]
    assert [block() is not None for block in blocks] == [False] * 8 + [True] * 2


def test_kept_blocks_serve_windows_in_any_order(tmp_path, monkeypatch):
    use_small_windows(monkeypatch, 16)
    image = np.random.default_rng(0).integers(0, 999, (50, 200), np.uint16)
    tifffile.imwrite(tmp_path / "a.tif", image, rowsperstrip=7, compression="zlib")
    (opened,) = open_file(tmp_path / "a.tif")
    read, parts = opened.reader((0,)), windows(opened.shape, (1, 9, 31))
    for index in np.random.default_rng(0).permutation(len(parts)):
        np.testing.assert_array_equal(read(parts[index])[0, ..., 0], image[parts[index][1:]])
    np.testing.assert_array_equal(pixels_of(opened).squeeze(), image)
