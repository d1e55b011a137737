import os
import sys
import zipfile
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

from segassess_common.errors import InputError
from tests.common.reading import LABELS, dataset_of, values_of
from tests.support import link


def fill(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        PIL.Image.fromarray(LABELS).save(folder / name, "PNG" if name.lower().endswith(".png") else "TIFF")
    return folder


def files(dataset):
    return {case.name: [Path(image.source).name for image in case.images] for case in dataset.cases}


def test_odd_names_and_litter(tmp_path, caplog):
    litter = [
        "._a b.tif",
        ".hidden.tif",
        "Thumbs.db",
        "notes.txt",
        "a b.tif.Zone.Identifier",
        "__MACOSX/x.tif",
        "a b.czi",
    ]
    truth = fill(tmp_path / "gt", "a b.TIF", "1.5x.v2.OME.tiff", "ce\u0301lula.PNG", *litter)
    predicted = fill(tmp_path / "p", "a b.png", "1.5x.v2.tif", "c\u00e9lula.tif", ".ipynb_checkpoints/a b.png")
    np.save(predicted / "a b_seg.npy", {"masks": 1})
    with zipfile.ZipFile(predicted / "backup.zip", "w") as archive:
        archive.writestr("a b.png", "")
    assert list(files(dataset_of(truth, predicted))) == ["1.5x.v2", "a b", "c\u00e9lula"]
    assert not caplog.text


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow only text in names")
def test_a_name_that_is_not_text(tmp_path):
    assert list(files(dataset_of(fill(tmp_path, os.fsdecode(b"caf\xe9.tif"))))) == [r"caf\xe9"]


@pytest.mark.parametrize(
    "patterns",
    [
        {"gt_pattern": "*_gt.png", "pred_pattern": "*_cp_masks.png", "int_pattern": "?.png"},
        {"gt_pattern": "*_gt.png", "pred_pattern": "*_cp_masks.png", "int_pattern": "*.png"},
        {"gt_pattern": "{name:c}_gt.png", "pred_pattern": ".*masks.png"},
    ],
)
def test_images_and_masks_side_by_side(tmp_path, patterns):
    fill(tmp_path, *(name + ending for name in "ab" for ending in (".png", "_gt.png", "_cp_masks.png")))
    found = files(dataset_of(tmp_path, tmp_path, intensity=tmp_path, **patterns))
    assert found == {f"{name}_gt": [f"{name}_gt.png", f"{name}_cp_masks.png", f"{name}.png"] for name in "ab"}


@pytest.mark.parametrize("second", ["a.png", "a_mask.tif", "a - Copy.tif"])
@pytest.mark.parametrize("on_error", ["stop", "skip"])
def test_a_ground_truth_with_two_files_for_one_image(tmp_path, second, on_error):
    with pytest.raises(InputError, match=r"gt offers two files.*--gtPattern"):
        dataset_of(fill(tmp_path / "gt", "a.tif", second), fill(tmp_path / "p", "a.tif"), on_error=on_error)


def test_subfolders_become_part_of_the_name(tmp_path):
    truth = fill(tmp_path / "gt", "plate1/masks/a.tif", "plate2/masks/a.tif")
    predicted = fill(tmp_path / "p", "plate1/a_pred.tif", "plate2/a_pred.tif")
    link(predicted / "plate1" / "loop", predicted)
    cases = dataset_of(truth, predicted).cases
    assert {case.name: Path(case.predictions["m"].image.source).parent.name for case in cases} == {
        "plate1_a": "plate1",
        "plate2_a": "plate2",
    }
    (case,) = dataset_of(truth, gt_pattern="{plate:c+}2/masks/*.tif").cases
    assert (case.name, case.variables) == ("plate2_a", {"plate": "plate"})


def test_a_folders_own_images_come_first(tmp_path, caplog):
    assert list(files(dataset_of(fill(tmp_path, "a.tif", "old/b.tif", "c.nd2")))) == ["a"]
    assert str(tmp_path / "old") in caplog.text
    assert "c.nd2" in caplog.text


def test_a_wipp_collection(tmp_path):
    assert list(files(dataset_of(fill(tmp_path, "images/a.ome.tif", "metadata_files/b.png")))) == ["a"]


def test_only_two_single_files_pair_whatever_their_names(tmp_path):
    truth, predicted = fill(tmp_path / "gt", "a.tif"), fill(tmp_path / "p", "b.tif")
    assert files(dataset_of(truth / "a.tif", predicted / "b.tif")) == {"a": ["a.tif", "b.tif"]}
    for source in (truth, truth / "a.tif"):
        with pytest.raises(InputError, match="no file for the image a"):
            dataset_of(source, predicted)


def test_the_rule_is_recorded_and_an_extra_prediction_is_named(tmp_path, caplog):
    dataset = dataset_of(fill(tmp_path / "gt", "a.tif"), fill(tmp_path / "p", "a_masks.tif", "b_masks.tif"))
    assert "without _masks, such as a and a_masks" in dataset.record()["pairing"][0]
    assert "lack of a partner in the ground truth: b_masks" in caplog.text


def test_lists_of_paths_pair_by_name_and_lists_of_arrays_by_position(tmp_path):
    fill(tmp_path, "gt/a.tif", "gt/b.tif", "p/a_masks.tif", "p/b_masks.tif", "1/m.tif", "2/m.tif")
    truth, predicted = [tmp_path / "gt/a.tif", str(tmp_path / "gt/b.tif")], sorted(tmp_path.glob("p/*"), reverse=True)
    assert files(dataset_of(truth, predicted)) == {"a": ["a.tif", "a_masks.tif"], "b": ["b.tif", "b_masks.tif"]}
    assert list(files(dataset_of(list(tmp_path.glob("*/m.tif"))))) == ["1_m", "2_m"]
    arrays = [LABELS * factor for factor in range(1, 12)]
    assert [values_of(case.predictions["m"]).max() for case in dataset_of(arrays, arrays).cases] == [*range(3, 34, 3)]
    for first, second, cause in (
        (truth, arrays[:2], "no names"),
        (arrays, arrays[:2], "11 images"),
        ([truth[0], LABELS], truth, "mixes"),
        ([tmp_path / "gt", tmp_path / "p"], truth, "collection"),
        ([], truth, "no images"),
    ):
        with pytest.raises(InputError, match=cause):
            dataset_of(first, second)


def test_ignored_areas_for_some_images_and_under_a_pattern(tmp_path):
    truth = fill(tmp_path / "gt", "a_1.tif", "a_2.tif", "b_1.tif")
    ignored = fill(tmp_path / "ignore", "a_2_folds.png", "b_1_folds.png")
    assert [bool(case.ignore) for case in dataset_of(truth, ignore_dir=ignored).cases] == [False, True, True]
    chosen = dataset_of(truth, ignore_dir=ignored, file_pattern="a_{n:d}.tif")
    assert files(chosen) == {"a_1": ["a_1.tif"], "a_2": ["a_2.tif", "a_2_folds.png"]}
    with pytest.raises(InputError, match="named after an image"):
        dataset_of(truth, ignore_dir=fill(tmp_path / "wrong", "x.tif", "y.tif"))


def test_one_file_of_ignored_areas_or_background_serves_every_image_and_time(tmp_path):
    one, movies = fill(tmp_path, "rim.png") / "rim.png", dict.fromkeys("ab", np.stack([LABELS] * 2))
    cases = dataset_of(movies, background=LABELS, ignore_dir=one, axes="TYX").cases
    assert [(case.ignore.image.source, bool(case.background)) for case in cases] == [(str(one), True)] * 4


def test_shards_divide_the_images_and_the_skipped(tmp_path):
    truth, predicted = (
        fill(tmp_path / "gt", *(f"{n}.tif" for n in "abcde")),
        fill(tmp_path / "p", "a.tif", "d.tif", "e.tif"),
    )
    shards = [dataset_of(truth, predicted, shard=f"{i}/2", on_error="skip", input_classes=3) for i in (1, 2)]
    assert [(list(files(shard)), list(shard.skipped), shard.classes) for shard in shards] == [
        (["a", "e"], ["c"], (1, 2, 3)),
        (["d"], ["b"], (1, 2, 3)),
    ]
