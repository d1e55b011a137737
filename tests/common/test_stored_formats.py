import json
import pickle
import re

import nibabel
import numpy as np
import pytest
import zarr

from segassess_common.errors import InputError
from segassess_common.images.formats import EXTENSIONS, open_file
from tests.common.reading import LABELS, dataset_of, pixels_of, printed, read, values_of
from tests.support import ROOT, segassess, write_images

VOLUME = np.random.default_rng(0).integers(0, 500, (5, 20, 30)).astype(np.int16)
KINDS = {"t": "time", "c": "channel"}


def write_zarr(path, array, axes="yx", version=3, scale=None):
    """An OME-Zarr pyramid of two levels: 0.4 in Zarr's version 2, and 0.5 in 3."""
    group = zarr.open_group(path, mode="a", zarr_format=version)
    for level, pixels in enumerate((array, array[..., ::2, ::2])):
        group.create_array(f"s{level}", data=pixels, chunks=(*[2] * (array.ndim - 2), 16, 16))
    scaling = [{"type": "scale", "scale": scale or [1] * array.ndim}]
    pyramid = {
        "axes": [{"name": a, "type": KINDS.get(a, "space")} | ({"unit": "nanometer"} if scale else {}) for a in axes],
        "datasets": [{"path": f"s{level}", "coordinateTransformations": scaling} for level in range(2)],
    }
    described = {"multiscales": [pyramid]}
    group.attrs.update({"ome": described | {"version": "0.5"}} if version == 3 else described)
    return path


def write_labelled(path, version=3, **label_sets):
    write_zarr(path, LABELS + 100, version=version)
    zarr.open_group(path / "labels", mode="a", zarr_format=version).attrs["labels"] = list(label_sets)
    for name, labels in label_sets.items():
        write_zarr(path / "labels" / name, labels, version=version)
    return path


@pytest.mark.parametrize(
    "array", [VOLUME, np.asfortranarray(VOLUME), VOLUME.astype(">i4"), LABELS[None, ..., None] > 0]
)
def test_npy(tmp_path, array):
    np.save(tmp_path / "a.npy", array)
    np.testing.assert_array_equal(read(tmp_path / "a.npy"), array.squeeze())


def test_npy_time_points_can_be_pickled(tmp_path):
    np.save(tmp_path / "a.npy", VOLUME)
    images = pickle.loads(pickle.dumps(open_file(tmp_path / "a.npy", "TYX")))
    np.testing.assert_array_equal(pixels_of(images[3]).squeeze(), VOLUME[3])


def test_a_pickle_is_never_loaded(tmp_path):
    class Marker:
        def __reduce__(self):
            return (tmp_path / "loaded").touch, ()

    np.save(tmp_path / "a_seg.npy", {"masks": LABELS, "marker": Marker()})
    with pytest.raises(InputError, match=r"pickled.*--save_png"):
        dataset_of(tmp_path)
    assert not (tmp_path / "loaded").exists()


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz", "A.NII.GZ"])
def test_nifti(tmp_path, name, kind):
    nibabel.save(kind(VOLUME.T, np.diag([0.1, 0.2, 3, 1])), tmp_path / name)
    np.testing.assert_array_equal(read(tmp_path / name), VOLUME)
    assert open_file(tmp_path / name)[0].geometry[:2] == ((3, 0.2, 0.1), "mm")


def test_nifti_without_a_unit_or_a_size_has_no_pixel_size(tmp_path):
    for scale, expected in [(1, ""), (2, "mm")]:
        nibabel.save(nibabel.Nifti1Image(np.ones((5, 6, 7), np.uint8), np.diag([scale] * 3 + [1])), tmp_path / "a.nii")
        assert open_file(tmp_path / "a.nii")[0].geometry.unit == expected


def test_nifti_time_points_and_scaling(tmp_path):
    series = nibabel.Nifti1Image(np.stack([VOLUME, VOLUME + 1]).T, np.eye(4))
    series.header.set_slope_inter(2, 1)
    nibabel.save(series, tmp_path / "a.nii.gz")
    assert len(open_file(tmp_path / "a.nii.gz")) == 2
    np.testing.assert_array_equal(read(tmp_path / "a.nii.gz"), [2 * VOLUME + 1, 2 * VOLUME + 3])


def test_a_flipped_bit_in_compressed_nifti_is_noticed(tmp_path):
    nibabel.save(nibabel.Nifti1Image(np.tile(VOLUME, (9, 1, 1)).T, np.eye(4)), path := tmp_path / "a.nii.gz")
    content = bytearray(path.read_bytes())
    content[-6] ^= 1
    path.write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        read(path)


@pytest.mark.parametrize("version", [2, 3])
def test_zarr_axes_and_pixel_size(tmp_path, version):
    array = np.stack([np.stack([VOLUME, VOLUME + 1])] * 2) + np.array([0, 7], np.int16).reshape(2, 1, 1, 1, 1)
    first, second = open_file(write_zarr(tmp_path / "a.zarr", array, "tczyx", version, [1, 1, 900, 200, 100]))
    assert first.geometry[:2] == ((900, 200, 100), "nm")
    for cache_bytes in (0, 10_000):
        pixels = pixels_of(second, step=(3, 13, 20), cache_bytes=cache_bytes)
        np.testing.assert_array_equal(pixels, np.moveaxis(array[1], 0, -1))


def test_a_bare_sharded_zarr_array(tmp_path):
    zarr.create_array(tmp_path / "labels", data=LABELS, chunks=(8, 8), shards=(32, 32))
    np.testing.assert_array_equal(values_of(dataset_of(tmp_path / "labels").cases[0].truth), LABELS)


@pytest.mark.parametrize("version", [2, 3])
def test_a_store_gives_its_labels_as_mask_and_its_pixels_as_image(tmp_path, version):
    store = write_labelled(tmp_path / "a.ome.zarr", version, nuclei=LABELS)
    for truth in (tmp_path, store, store / "labels" / "nuclei"):
        (case,) = dataset_of(truth, intensity=tmp_path).cases
        assert case.name == "a"
        np.testing.assert_array_equal(values_of(case.truth), LABELS)
        np.testing.assert_array_equal(pixels_of(case.intensity.image).squeeze(), LABELS + 100)


def test_a_pattern_chooses_among_label_sets(tmp_path):
    store = write_labelled(tmp_path / "a.zarr", drawn=LABELS, model=LABELS * 2)
    for source in (tmp_path, store):
        with pytest.raises(InputError, match=r"labels.drawn and .*labels.model.*label set's name"):
            dataset_of(source)
        (case,) = dataset_of(source, source, gt_pattern="drawn", pred_pattern="*/labels/model").cases
        assert (case.name, values_of(case.truth).max(), values_of(case.predictions["m"]).max()) == ("a", 3, 6)


def test_the_fields_of_plates_pair_by_well_also_in_forked_workers(tmp_path):
    wells = [f"{row}/0{column}" for row in "AB" for column in (1, 2, 3)]
    for plate in ("truth.zarr", "model.zarr"):
        for number, well in enumerate(wells):
            for group in ("", well[0], well):
                zarr.open_group(tmp_path / plate / group, mode="a")
            write_labelled(tmp_path / plate / well / "0", nuclei=np.minimum(LABELS, number % 3 + 1))
    run = segassess(
        "region", tmp_path / "out", gtDir=tmp_path / "truth.zarr", predDir=tmp_path / "model.zarr", workers=2
    )
    assert run.table("region")["image"].to_list() == [f"{well.replace('/', '_')}_0" for well in wells]
    assert run.table("region")["tp"].to_list() == [1, 2, 3] * 2


def test_a_store_cannot_point_outside_itself(tmp_path):
    write_zarr(tmp_path / "other.zarr", LABELS)
    (store := tmp_path / "a.zarr").mkdir()
    (store / ".zattrs").write_text(json.dumps({"multiscales": [{"datasets": [{"path": "../other.zarr/s0"}]}]}))
    with pytest.raises(InputError, match="outside the store"):
        open_file(store)


def test_a_format_costs_no_import_until_a_file_needs_it(tmp_path):
    script = """
        import sys
        from segassess_common.collection.opening import open_dataset
        from segassess_common.options import ScanOptions
        open_dataset(ScanOptions(), truth=sys.argv[1])
        print(sorted({"zarr", "nibabel", "roifile", "PIL", "filepattern"} & set(sys.modules)))
    """
    assert printed(script, write_images(tmp_path, {"a": LABELS})) == "[]\n"


def test_the_manual_lists_every_format_that_is_read():
    listed = set(re.findall(r"\.[a-z0-9.]+", (ROOT / "docs" / "reference" / "inputs.md").read_text("utf-8")))
    read = {extension.removeprefix(".ome") for extension, found in EXTENSIONS.items() if found.opener}
    assert read - listed == {".fake"}  # Bio-Formats' made-up images, for tests
