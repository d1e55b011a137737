"""Files that lie on one grid in different ways are laid on each other, and those on different grids are refused."""

import itertools

import nibabel
import numpy as np
import PIL.Image
import PIL.ImageOps
import pytest
import tifffile
import zarr

from segassess_common.collection.opening import open_dataset
from segassess_common.errors import InputError
from segassess_common.images.writing import write_mask
from segassess_common.options import ScanOptions
from segassess_common.pixel_size import describe_grid
from tests.common.reading import LABELS, pixels_of
from tests.support import boxes

VOLUME = boxes(np.s_[1:4, 2:6, 1:5], np.s_[5:11, 6:9, 3:7], shape=(12, 10, 8), dtype=np.uint8)  # x, y, z
CT = np.array([[-0.8, 0, 0, 120.3], [0, 0.7, 0, -80.1], [0, 0, 2.5, 31], [0, 0, 0, 1]])
PHOTO = (LABELS > 0) * np.uint8(120) + np.random.default_rng(0).integers(0, 60, LABELS.shape, np.uint8)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def cases_of(truth, *predictions, intensity=None, **options):
    methods = {f"m{number}": path for number, path in enumerate(predictions)}
    options = ScanOptions.from_values(workers=1, mask_type="labels", **options)
    return open_dataset(options, truth=truth, predictions=methods, intensity=intensity).cases


def laid(*files, **options):
    """The pixels of the masks, and then of the image, as they are scored."""
    (case,) = cases_of(*files, **options)
    return [pixels_of(image, step=(3, 7, 5)).squeeze() for image in case.images]


def assert_all_equal(arrays, expected):
    for array in arrays:
        np.testing.assert_array_equal(array, expected)


def nifti(name, affine=CT, volume=VOLUME, unit=None):
    image = nibabel.Nifti1Image(volume, affine)
    image.header.set_xyzt_units(unit)
    nibabel.save(image, name := f"{name}.nii")
    return name


def reoriented(name, orientation, affine=CT, volume=VOLUME):
    image = nibabel.Nifti1Image(volume, affine).as_reoriented(np.array(orientation))
    return nifti(name, image.affine, np.asarray(image.dataobj))


def moved(x):
    return CT + np.eye(4, k=3) * x


def ome(name, pixels, size, unit="µm", **more):
    sizes = {f"PhysicalSize{axis}{end}": value for axis in "XY" for end, value in (("", size), ("Unit", unit))}
    metadata = {"axes": "ZYX"[-pixels.ndim :], **sizes, **more}
    tifffile.imwrite(name := f"{name}.ome.tif", pixels, metadata=metadata, photometric="minisblack", compression="zlib")
    return name


def ngff(path, pixels, scale, translation=None, axes="yx", unit="micrometer", levels=1):
    group, datasets = zarr.open_group(path, mode="a", zarr_format=2), []
    for level in range(levels):
        group.create_array(str(level), data=pixels[..., :: 2**level, :: 2**level])
        steps = [{"type": "scale", "scale": [*scale[:-2], *(size * 2**level for size in scale[-2:])]}]
        if translation:
            steps.append({"type": "translation", "translation": translation})
        datasets.append({"path": str(level), "coordinateTransformations": steps})
    described = [{"name": name} | ({"unit": unit} if unit and name != "t" else {}) for name in axes]
    group.attrs["multiscales"] = [{"axes": described, "datasets": datasets}]
    return path


def picture(name, upright, orientation=1):
    """Stored so that Pillow, by its tag, shows `upright`."""
    exif = PIL.Image.Exif()
    exif[274] = {6: 8, 8: 6}.get(orientation, orientation)
    (image := PIL.Image.fromarray(upright)).info["exif"] = exif.tobytes()
    stored = np.asarray(PIL.ImageOps.exif_transpose(image))
    exif[274] = orientation
    if name.endswith(".tif"):
        tifffile.imwrite(name, stored, compression="zlib", extratags=[(274, "H", 1, orientation)])
    else:
        PIL.Image.fromarray(stored).save(name, exif=exif)
    return name, stored


def test_a_volume_stored_in_any_of_the_48_orientations_is_the_same_volume():
    truth = nifti("truth")
    for order, signs in itertools.product(itertools.permutations(range(3)), itertools.product((1, -1), repeat=3)):
        assert_all_equal(laid(truth, reoriented("m", list(zip(order, signs, strict=True)))), VOLUME.T)


def test_an_oblique_volume_may_be_flipped_and_rounded():
    oblique = nibabel.affines.from_matvec(nibabel.eulerangles.euler2mat(0.3, 0.2)) @ CT
    flipped = reoriented("m", [[1, -1], [0, 1], [2, -1]], oblique.round(3))
    assert_all_equal(laid(nifti("truth", oblique), flipped), VOLUME.T)


def test_a_true_identity_affine_counts_where_it_fits():
    flipped = reoriented("m", [[0, -1], [1, 1], [2, 1]], np.eye(4))
    assert_all_equal(laid(nifti("truth", np.eye(4)), flipped), VOLUME.T)


@pytest.mark.parametrize("affine", [np.eye(4), np.diag([-1, -1, 1, 1]), None, moved(0.3)])
def test_placeholders_and_rounding_are_no_other_grid(affine):
    files = nifti("ct"), nifti("script", affine, unit="mm")
    assert_all_equal(laid(*files) + laid(*files[::-1]), VOLUME.T)


@pytest.mark.parametrize(
    ("affine", "cause"),
    [
        (moved(0.8), "origin of m.nii lies 0.8 mm"),
        (CT @ np.diag([-1, 1, 1, 1]), "origin of m.nii lies 8.8 mm"),
        (CT @ np.diag([2, 2, 2, 1]), "5 × 1.4 × 1.6 mm voxels, but .* 2.5 × 0.7 × 0.8 mm voxels"),
        (CT @ np.diag([1, 1, 1.2, 1]), "shapes are equal"),
        (nibabel.affines.from_matvec(nibabel.eulerangles.euler2mat(np.radians(5))) @ CT, "tilted by 5.0°"),
    ],
)
def test_another_grid_is_refused_with_its_cause(affine, cause):
    with pytest.raises(InputError, match=cause):
        laid(nifti("truth"), nifti("m", affine))


def test_two_methods_are_compared_with_each_other_where_the_truth_says_nothing():
    with pytest.raises(InputError, match=r"origin of b\.nii"):
        laid(nifti("truth", None), nifti("a"), nifti("b", moved(40)))


def test_a_misplaced_method_is_blamed_and_not_the_truth(tmp_path):
    for folder, name in itertools.product(("truth", "m"), "ab"):
        (tmp_path / folder).mkdir(exist_ok=True)
        nifti(f"{folder}/{name}", moved(40) if (folder, name) == ("m", "b") else CT)
    dataset = open_dataset(ScanOptions(workers=1, on_error="skip"), truth="truth", predictions={"m": "m"})
    assert dataset.faults == {"b": ["m"]}


def test_a_unit_that_nifti_leaves_unsaid_is_its_partners():
    (case,) = cases_of(nifti("truth"), nifti("m", unit="micron"))
    assert describe_grid(case.truth.image) == ("2.5 × 0.7 × 0.8 µm voxels", [])


def test_a_written_mask_keeps_its_place_in_the_patient(tmp_path):
    (case,) = cases_of(reoriented("m", [[0, -1], [1, 1], [2, -1]]))
    write_mask(tmp_path / "ours.ome.tif", case.shape, np.uint8, case.truth.reader(), case.truth.image.geometry)
    assert_all_equal(laid(nifti("truth"), "ours.ome.tif"), VOLUME.T)


@pytest.mark.parametrize(("size", "unit"), [(325, "nm"), (0.33, "µm"), (1, "µm"), (352.7778, "µm"), (84.6667, "µm")])
def test_the_same_size_in_other_words_and_placeholders_are_accepted(size, unit):
    files = ome("a", LABELS, 0.325), ome("b", LABELS, size, unit)
    assert_all_equal(laid(*files) + laid(*files[::-1]), LABELS)


def test_sizes_are_compared_across_formats():
    tifffile.imwrite("m.tif", LABELS, imagej=True, resolution=(2, 2), metadata={"unit": "micron"})
    assert_all_equal(laid(ngff("a.zarr", LABELS, [500, 500], unit="nanometer"), "m.tif"), LABELS)
    with pytest.raises(InputError, match=r"m\.tif has 0\.5 µm pixels, but b\.ome\.tif has 0\.65 µm pixels"):
        laid(ome("b", LABELS, 0.65), "m.tif")


def test_stage_positions_tell_fields_apart():
    def field(name, x):
        return ome(name, LABELS, 0.5, Plane={"PositionX": [x], "PositionY": [20.0]})

    assert_all_equal(laid(field("a", 700.0), field("b", 701.0), ome("c", LABELS, 0.5)), LABELS)
    with pytest.raises(InputError, match="lies 300 µm"):
        laid(field("a", 700.0), field("b", 1000.0))


def test_translations_count_where_both_stores_state_them():
    truth = ngff("a.zarr", LABELS, [0.5, 0.5], [10, 20])
    assert_all_equal(laid(truth, ngff("b.zarr", LABELS, [0.5, 0.5])), LABELS)
    with pytest.raises(InputError, match=r"lies 0\.5 µm"):
        laid(truth, ngff("c.zarr", LABELS, [0.5, 0.5], [10, 20.5]))


@pytest.mark.parametrize("factor", [2, 3, 4])
@pytest.mark.parametrize("rounded_down", [False, True])
def test_a_pyramid_level_is_enlarged_whichever_side_it_is(factor, rounded_down):
    height, width = LABELS.shape
    coarse = LABELS[::factor, ::factor][: height // factor + (not rounded_down), : width // factor + (not rounded_down)]
    expected = np.pad(np.kron(coarse, np.ones((factor, factor), np.uint8)), (0, factor), "edge")[:height, :width]
    fine, small = ome("fine", LABELS, 0.25), ome("small", coarse, 250 * factor, "nm")
    assert_all_equal([laid(fine, small)[1], laid(small, fine)[0]], expected)
    size = cases_of(small, fine)[0].truth.image
    assert size.geometry.spacing[1:] == (250, 250)
    assert describe_grid(size) == (f"{250 * factor} nm pixels", ["enlarged to its partners' grid"])


def test_a_coarser_volume_may_also_be_flipped():
    coarse = CT @ nibabel.affines.from_matvec(np.diag([2, 2, 1]), [0.5, 0.5, 0])
    flipped = reoriented("m", [[0, -1], [1, -1], [2, 1]], coarse, VOLUME[::2, ::2])
    np.testing.assert_array_equal(laid(nifti("truth"), flipped)[1], VOLUME[::2, ::2].repeat(2, 0).repeat(2, 1).T)


def test_a_mask_that_states_nothing_is_on_the_grid_that_has_its_shape():
    np.save("small.npy", LABELS[::2, ::2])
    found = laid(ome("truth", LABELS, 0.25), "small.npy", ome("m", LABELS[::2, ::2], 0.5))
    np.testing.assert_array_equal(found[1], found[2])
    with pytest.raises(InputError, match="rescaled"):
        laid("truth.ome.tif", "small.npy")


@pytest.mark.parametrize(
    ("shape", "size", "cause"), [((22, 27), 0.375, "whole multiple"), ((10, 21), 0.5, "different regions")]
)
def test_other_scales_are_refused(shape, size, cause):
    with pytest.raises(InputError, match=cause):
        laid(ome("truth", LABELS, 0.25), ome("m", np.zeros(shape, np.uint8), size))


@pytest.mark.parametrize(
    ("scale", "translation", "unit"),
    [([1.3, 1.3], None, "micrometer"), ([1.3, 1.3], [5.325, 7.325], ""), ([1, 1], None, "")],
)
def test_a_nested_coarser_label_set_lies_on_its_image(scale, translation, unit):
    store = ngff("a.zarr", PHOTO, [0.65, 0.65], [5, 7], levels=2)
    zarr.open_group("a.zarr/labels/original", mode="a", zarr_format=2)
    ngff("a.zarr/labels/original/0", LABELS[::2, ::2], scale, translation, unit=unit)
    (case,) = cases_of(".", "a.zarr/labels/original/0", intensity=store, gt_pattern="original")
    assert case.name == "a"
    np.testing.assert_array_equal(pixels_of(case.truth.image).squeeze()[::2, ::2], LABELS[::2, ::2])


def test_a_label_set_of_one_time_point_and_plane_serves_all_of_its_image():
    store = ngff("a.zarr", np.tile(PHOTO, (3, 2, 1, 1)), [1, 2, 0.5, 0.5], axes="tzyx")
    ngff("a.zarr/labels/cells", LABELS[None, None], [1, 2, 0.5, 0.5], axes="tzyx")
    cases = cases_of(store, intensity=store)
    assert [case.name for case in cases] == ["a_t0", "a_t1", "a_t2"]
    np.testing.assert_array_equal(pixels_of(cases[2].truth.image).squeeze(), [LABELS, LABELS])
    assert [case.shape for case in cases_of(store)] == [(1, *LABELS.shape)]


@pytest.mark.parametrize("name", ["photo.png", "photo.tif"])
@pytest.mark.parametrize("orientation", range(2, 9))
@pytest.mark.parametrize("columns", [33, 41], ids=["square", "oblong"])
def test_masks_of_the_upright_and_of_the_stored_picture_both_lie_on_it(name, orientation, columns):
    labels, upright = LABELS[:, :columns], PHOTO[:, :columns]
    photo, stored_photo = picture(name, upright, orientation)
    np.save("upright.npy", labels)
    np.save("stored.npy", stored := picture("scratch.png", labels, orientation)[1])
    *masks, image = laid("upright.npy", "stored.npy", intensity=photo)
    assert_all_equal(masks, labels)
    np.testing.assert_array_equal(image, upright)
    mask, image = laid("stored.npy", intensity=photo)
    np.testing.assert_array_equal([mask, image], [stored, stored_photo])


def test_a_photo_alone_is_upright():
    (case,) = open_dataset(ScanOptions(workers=1), intensity=picture("photo.png", PHOTO, 6)[0]).cases
    np.testing.assert_array_equal(pixels_of(case.intensity.image).squeeze(), PHOTO)


def test_a_mask_that_fits_neither_way_follows_its_partners_or_is_refused():
    photo, _ = picture("photo.png", PHOTO, 3)
    np.save("truth.npy", LABELS)
    np.save("wrong.npy", wrong := boxes(np.s_[14:17, 19:23], shape=LABELS.shape))
    np.save("empty.npy", 0 * LABELS)
    np.testing.assert_array_equal(laid("truth.npy", "wrong.npy", "empty.npy", intensity=photo)[1], wrong)
    with pytest.raises(InputError, match=r"orientation 3.*wrong\.npy was made from the upright picture or the stored"):
        laid("wrong.npy", intensity=photo)


def test_an_empty_mask_says_nothing_about_its_partners():
    photo, _ = picture("photo.png", PHOTO, 3)
    np.save("empty.npy", 0 * LABELS)
    np.save("wrong.npy", boxes(np.s_[14:17, 19:23], shape=LABELS.shape))
    assert cases_of("empty.npy", intensity=photo)
    with pytest.raises(InputError, match="orientation 3"):
        laid("empty.npy", "wrong.npy", intensity=photo)


@pytest.mark.parametrize("orientation", [3, 6])
@pytest.mark.parametrize("on_upright", [False, True])
def test_outlines_lie_on_the_picture_that_they_were_drawn_on(tmp_path, orientation, on_upright):
    photo, _ = picture("photo.png", PHOTO, orientation)
    rows, columns = np.nonzero((LABELS if on_upright else picture("scratch.png", LABELS, orientation)[1]) == 3)
    top, left, bottom, right = rows.min(), columns.min(), rows.max() + 1, columns.max() + 1
    ring = f"[[{left},{top}],[{right},{top}],[{right},{bottom}],[{left},{bottom}],[{left},{top}]]"
    (tmp_path / "a.geojson").write_text(f'{{"type": "Polygon", "coordinates": [{ring}]}}')
    np.testing.assert_array_equal(laid("a.geojson", intensity=photo)[0], LABELS == 3)
