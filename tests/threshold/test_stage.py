import numpy as np
import PIL.Image
import pytest
import tifffile
from skimage import filters

from segassess_common.collection.opening import open_dataset
from segassess_common.errors import InputError
from segassess_common.images import writing
from segassess_threshold.arrays import threshold
from segassess_threshold.masks import threshold_dataset
from segassess_threshold.options import ALGORITHMS, Options
from tests.support import DATA, boxes, needs_data, segassess, use_small_windows, write_images

OBJECTS = boxes(np.s_[8:20, 10:30], np.s_[30:44, 35:50], shape=(50, 60)) > 0
SCENE = (np.where(OBJECTS, 180, 50) + np.random.default_rng(0).normal(0, 9, OBJECTS.shape)).astype(np.uint8)


def written(folder, name="a"):
    return tifffile.imread(folder / f"{name}.ome.tif")


@pytest.mark.parametrize(
    "image",
    [
        SCENE,
        255 - SCENE,
        SCENE.astype(np.uint16) * 250,
        SCENE.astype(np.int16) * -100 + 3000,
        (SCENE.astype(int) - 128).astype(np.int8),
        SCENE.astype(np.int64) << 50,
        SCENE / 255,
        (SCENE * 1e-30).astype(np.float32),
        SCENE.astype(np.float16) * np.float16(250),
        OBJECTS,
        np.dstack([SCENE, SCENE // 2, SCENE, 255 - SCENE]),
        np.dstack([SCENE.astype(np.uint16) * 255] * 3),
    ],
    ids=lambda image: f"{image.dtype}{image.shape}",
)
def test_objects_are_found_in_every_type_and_on_either_side(image):
    np.testing.assert_array_equal(threshold(image), OBJECTS, strict=True)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_type_that_bytes_were_saved_in_changes_nothing(algorithm):
    for saved in (SCENE.astype(np.uint16), SCENE.astype(np.float32), np.dstack([SCENE] * 3)):
        assert np.array_equal(threshold(saved, algorithm), threshold(SCENE, algorithm))


def test_the_border_decides_the_side_even_if_objects_are_the_majority():
    large = boxes(np.s_[2:-2, 2:-2]) > 0
    for image in (large * 200, ~large * 200):
        assert np.array_equal(threshold(image), large)
    assert np.array_equal(threshold(large * 200, foreground="dark"), ~large)
    assert np.array_equal(threshold(~large * 200, foreground="bright"), ~large)


@pytest.mark.parametrize("algorithm", ["otsu", "sauvola"])
@pytest.mark.parametrize("sign", [1, -1])
def test_nan_and_infinity_are_background(algorithm, sign):
    image = SCENE / 7 * sign
    image[:3], image[12, 15], image[40, 5] = np.nan, np.inf, -np.inf
    assert np.array_equal(threshold(image, algorithm), OBJECTS & np.isfinite(image))
    assert not threshold(np.full((5, 5), np.nan), algorithm).any()


def test_objects_are_what_two_backdrops_leave_unchanged(tmp_path):
    rng = np.random.default_rng(1)
    seeds = rng.integers(0, 256, (*OBJECTS.shape, 3))
    # Equally grey backdrops, so that only a subtraction by channel sees the change.
    red, blue = (np.where(OBJECTS[..., None], seeds, c).astype(np.uint8) for c in ((200, 0, 0), (0, 0, 200)))
    folders = {
        "intDir": write_images(tmp_path / "r", {"a": red}),
        "backgroundDir": write_images(tmp_path / "b", {"a": blue}),
    }
    segassess("threshold", tmp_path / "out", algorithm="otsu", **folders)
    assert np.array_equal(written(tmp_path / "out"), OBJECTS * 255)
    assert np.array_equal(threshold(SCENE, background=np.full_like(SCENE, 50)), OBJECTS)  # an empty scene works too
    write_images(tmp_path / "b", {"a": blue.astype(np.uint16) * 257})
    assert "cannot be subtracted" in segassess("threshold", tmp_path / "out", **folders, status=2).text


@pytest.mark.parametrize("shape", [(150, 131), (11, 40, 70)])
def test_tiles_and_workers_change_nothing(monkeypatch, shape):
    rng = np.random.default_rng(3)
    image = rng.normal(900, 60, shape) + 500 * (rng.random(shape) < np.linspace(0, 0.6, shape[-1]))
    own = {name: {"sauvola_radius": 40} if name == "sauvola" else {} for name in ALGORITHMS}
    whole = [threshold(image, name, workers=1, **own[name]) for name in ALGORITHMS]
    use_small_windows(monkeypatch, 256)
    monkeypatch.setattr(writing, "TILE", 32)
    assert len(writing.mask_windows((1, 150, 131))) == 25
    for name, expected in zip(ALGORITHMS, whole, strict=True):
        assert expected.any()
        assert np.array_equal(threshold(image, name, workers=3, **own[name]), expected)


def test_the_table_describes_the_masks(tmp_path):
    images = {"a": SCENE, "b": 60_000 - SCENE.astype(np.uint16) * 99, "c": SCENE / 255, "d": SCENE.T, "e": SCENE[::-1]}
    run = segassess("threshold", tmp_path / "out", intDir=write_images(tmp_path / "in", images), workers=2)
    table = run.table("threshold")
    assert table.select("image", "method").rows() == [(name, method) for name in images for method in ALGORITHMS]
    for row in table.iter_rows(named=True):
        image, mask = images[row["image"]], written(run.out / row["method"], row["image"])
        np.testing.assert_array_equal(mask, threshold(image, row["method"]) * np.uint8(255), strict=True)
        assert row["foreground"] == ("dark" if row["image"] == "b" else "bright")
        assert row["foreground_fraction"] == pytest.approx(mask.mean() / 255)
        if row["method"] != "sauvola":
            assert np.array_equal((image >= row["threshold"]) == (row["foreground"] == "bright"), mask > 0)


def test_a_method_that_fails_writes_an_empty_mask_and_the_others_go_on(tmp_path):
    hump = np.repeat(np.arange(100, 109), [1, 3, 8, 20, 36, 20, 8, 3, 1]).reshape(10, 10).astype(np.uint8)
    folder = write_images(tmp_path / "in", {"hump": hump, "flat": np.zeros((10, 10), np.uint8)})
    run = segassess("threshold", tmp_path / "out", intDir=folder)
    assert "intermodes, minimum found no threshold in hump" in run.text
    assert "in flat: the image is flat" in run.text
    for image, method, note in run.table("threshold").select("image", "method", "note").rows():
        assert bool(note) == (image == "flat" or method in ("intermodes", "minimum"))
        assert method == "sauvola" or written(run.out / method, image).any() != bool(note)
    assert not written(run.out / "sauvola", "flat").any()


def test_a_rotated_photo_gets_an_upright_mask(tmp_path):
    exif = PIL.Image.Exif()
    exif[0x0112] = 6  # a quarter turn
    PIL.Image.fromarray(np.dstack([SCENE] * 3)).save(tmp_path / "a.jpg", exif=exif, quality=95)
    segassess("threshold", tmp_path / "out", intDir=tmp_path / "a.jpg", algorithm="otsu")
    assert np.array_equal(written(tmp_path / "out") > 0, np.rot90(OBJECTS, -1))


def test_channels_and_time_points(tmp_path):
    movie = np.array([[SCENE[::-1], SCENE], [SCENE, SCENE[:, ::-1]]])
    folder = write_images(tmp_path / "in", {"a": movie}, imagej=True, metadata={"axes": "TCYX"})
    assert "--channel" in segassess("threshold", tmp_path / "out", intDir=folder, status=2).text
    segassess("threshold", tmp_path / "out", intDir=folder, channel=1, algorithm="otsu")
    assert np.array_equal(written(tmp_path / "out", "a_t0") > 0, OBJECTS)
    assert np.array_equal(written(tmp_path / "out", "a_t1") > 0, OBJECTS[:, ::-1])


def test_the_returned_dataset_reads_the_masks_as_they_are(tmp_path):
    options = Options(algorithm="otsu,mean", threshold=300, axes="CYX")
    channels = np.array([SCENE // 2] * 4 + [SCENE])
    dataset = open_dataset(options, intensity={"a": channels}, truth={"a": OBJECTS}, all_channels=True)
    made, _ = threshold_dataset(dataset, options, tmp_path)
    (case,) = made.cases
    assert made.methods == tuple(case.predictions) == ("mean", "otsu")
    assert (case.truth, case.intensity) == (dataset.cases[0].truth, dataset.cases[0].intensity)
    assert np.array_equal(case.predictions["otsu"].reader()(np.s_[0:1, 0:50, 0:60])[0] > 0, OBJECTS)


def test_a_fixed_threshold_is_not_passed_over(tmp_path):
    folder = write_images(tmp_path / "in", {"a": SCENE})
    assert "segassess cleanup" in segassess("threshold", tmp_path / "out", intDir=folder, threshold=55, status=2).text
    segassess("cleanup", tmp_path / "out", segDir=folder, threshold=55)
    assert np.array_equal(written(tmp_path / "out"), SCENE > 55)


def test_bad_arguments_are_named():
    with pytest.raises(InputError, match=r"renyi_entropy.*'ostu'"):
        threshold(SCENE, "ostu")
    with pytest.raises(InputError, match="one algorithm"):
        threshold(SCENE, "all")
    with pytest.raises(InputError, match="shape"):
        threshold(SCENE, background=SCENE.T)


@needs_data
def test_a_real_photo_across_tiles_equals_scikit_image(tmp_path):
    path = DATA / "photos/yeast_colonies_6-1.jpg"
    segassess("threshold", tmp_path, intDir=path, algorithm="otsu,sauvola", foreground="dark")
    grey = np.asarray(PIL.Image.open(path)).mean(axis=-1).round().astype(np.uint8)
    assert np.array_equal(written(tmp_path / "otsu", path.stem) > 0, grey <= filters.threshold_otsu(grey))
    assert np.array_equal(written(tmp_path / "sauvola", path.stem) > 0, grey <= filters.threshold_sauvola(grey, 101))


@pytest.mark.parametrize("ragged", ["image", "background"])
def test_ragged_rows_are_refused(ragged):
    with pytest.raises(InputError, match=f"The {ragged} is not an array"):
        threshold(**{"image": np.eye(2), ragged: [[1], [1, 0]]})


def test_objects_are_bright_where_the_border_is_evenly_split():
    right = boxes(np.s_[:, 16:]) > 0
    assert np.array_equal(threshold(right * 200), right)


@pytest.mark.parametrize("inverted", [False, True])
def test_crowded_objects_are_on_the_more_varied_side(inverted):
    rng = np.random.default_rng(0)
    cells = (np.indices((60, 60)) % 12 < 8).all(axis=0)
    cells[:, 24:36] = False
    cells = np.roll(cells, (5, 5), (0, 1))  # they cover 60% of the border
    image = np.where(cells, rng.integers(120, 200, cells.shape), rng.integers(15, 25, cells.shape)).astype(np.uint8)
    assert np.array_equal(threshold(255 - image if inverted else image, "otsu"), cells)
