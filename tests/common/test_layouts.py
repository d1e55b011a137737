"""The folders of real tools and challenges: what pairs, what must not, and what is no input."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from segassess_common.errors import InputError
from segassess_common.output import output_folder
from segassess_common.wildcards import expand_wildcards
from tests.common.reading import dataset_of
from tests.common.test_folders import files, fill
from tests.support import link

NUMBERS = ("000", "001", "012")


def lay_out(folder, template, numbers=NUMBERS):
    return fill(folder, *(f"{template.format(number)}.tif" for number in numbers))


def paired(tmp_path, truth, other, role, numbers=NUMBERS, **options):
    """Each case's two files, below their folders."""
    sources = lay_out(tmp_path / "gt", truth, numbers), lay_out(tmp_path / "p", other, numbers)
    cases = dataset_of(sources[0], **{role: sources[1]}, **options).cases
    return {
        tuple(Path(image.source).relative_to(top).as_posix() for image, top in zip(case.images, sources, strict=True))
        for case in cases
    }


def expected(truth, other, numbers=NUMBERS):
    return {(f"{truth.format(number)}.tif", f"{other.format(number)}.tif") for number in numbers}


@pytest.mark.parametrize("numbers", [NUMBERS, NUMBERS[1:2]], ids=["several", "one"])
@pytest.mark.parametrize(
    ("truth", "prediction"),
    [
        ("BraTS2021_{0}/BraTS2021_{0}_seg", "BraTS2021_{0}"),
        ("BraTS2021_{0}/BraTS2021_{0}_seg", "{0}"),
        ("BraTS-GLI-{0}-000/BraTS-GLI-{0}-000-seg", "BraTS-GLI-{0}-000"),
        ("HGG/Brats18_{0}_1/Brats18_{0}_1_seg", "Brats18_{0}_1/prediction"),
        ("case_{0}/segmentation", "case_{0}"),
        ("case_{0}/segmentation", "prediction_{0}"),
        ("val/ulm/ulm_{0}_000019_gtFine_labelIds", "ulm_{0}_000019_leftImg8bit"),
        ("city{0}/city{0}_19_gtFine_instanceIds", "city{0}_19_leftImg8bit"),
        ("patient{0}/patient{0}_frame01_gt", "patient{0}_frame01"),
        ("sub-{0}/ses-1/anat/sub-{0}_ses-1_T1w_seg", "sub-{0}_ses-1_T1w_pred"),
        ("segmentation-{0}", "test-segmentation-{0}"),
        ("{0}_GT/SEG/man_seg000", "{0}_RES/mask000"),
        ("label{0}", "PANCREAS_{0}"),
        ("ISIC_{0}_segmentation", "ISIC_{0}"),
        ("{0}_manual1", "{0}_test"),
        ("{0}_expert1", "{0}_expert2"),
        ("{0}_raterA", "{0}_raterB"),
        ("{0}_alice", "{0}_bob"),
        ("{0}_nuclei_gt", "{0}_mynet"),
        ("{0}_nuclei", "{0}_cyto3"),
        ("{0}_nuclei", "{0}_DeepCell"),
        ("{0}_nuclei_gt", "{0}_nucleus_pred"),
        ("{0}_cells", "{0}_cyto_cp_masks"),
        ("{0}_control_gt", "{0}_control_mynet"),
        ("{0}_t1_gt", "{0}_t01_pred"),
        ("{0}_gt", "{0}_post"),
        ("f{0}", "mynet_v2_f{0}"),
        ("gt_{0}", "mynet_{0}"),
        ("stardist_{0}", "mynet_{0}"),
        ("cell_{0}_gt", "2024-05-01_mynet_cell_{0}_masks"),
        ("p{0}_gt_slice{0}", "p{0}_pred_slice{0}"),
        ("Well {0} a", "well_{0}_A_masks"),
        ("plate{0}/a", "plate{0}/mynet_a"),
        ("kind{0}/x{0}", "x{0}"),
        ("x{0}", "batch{0}/x{0}_masks"),
        ("train/masks/{0}", "training/{0}"),
        ("test/{0}", "{0}_pred"),
        ("manual/{0}", "mynet/{0}"),
    ],
)
def test_what_belongs_together_pairs(tmp_path, truth, prediction, numbers):
    assert paired(tmp_path, truth, prediction, "prediction", numbers) == expected(truth, prediction, numbers)


@pytest.mark.parametrize(
    ("truth", "image"),
    [
        ("la_{0}", "la_{0}_0000"),
        ("segmentation-{0}", "volume-{0}"),
        ("case_{0}/segmentation", "case_{0}/imaging"),
        ("{0}_nuclei", "{0}_membrane"),
        ("{0}_dapi_masks", "{0}_gfp"),
        ("{0}", "{0}/images/{0}"),
    ],
)
def test_a_mask_pairs_with_an_image_of_any_stain(tmp_path, truth, image):
    assert paired(tmp_path, truth, image, "intensity") == expected(truth, image)


@pytest.mark.parametrize(
    "words",
    [
        ("A1", "B1"),
        ("a01", "b02"),
        ("control", "treated"),
        ("WT", "KO"),
        ("train", "test"),
        ("labelsTr", "labelsTs"),
        ("left", "right"),
        ("L", "R"),
        ("nuclei", "cells"),
        ("nucleiMask", "cellMask"),
        ("liver", "kidney"),
        ("DAPI", "GFP"),
        ("before", "after"),
        ("day1", "day7"),
        ("plateA", "plateB"),
    ],
)
@pytest.mark.parametrize(
    "templates", [("f{{0}}_{}",) * 2, ("{}/f{{0}}",) * 2, ("{}_f{{0}}",) * 2, ("{}/f{{0}}_gt", "f{{0}}_{}_cp_masks")]
)
def test_what_shows_different_things_stops(tmp_path, words, templates):
    truth, prediction = (template.format(word) for template, word in zip(templates, words, strict=True))
    with pytest.raises(InputError, match=r"may be different|no file for"):
        paired(tmp_path, truth, prediction, "prediction")


@pytest.mark.parametrize(
    ("truth", "prediction"),
    [("{0}_dmso", "{0}_taxol"), ("hela_{0}", "u2os_{0}"), ("x{0}/{0}", "y{0}/{0}"), ("{0}", "2_{0}")],
)
def test_unknown_words_do_not_pair_where_a_name_would_keep_them(tmp_path, truth, prediction):
    with pytest.raises(InputError, match=r"may be different|no file for"):
        paired(tmp_path, truth, prediction, "prediction")


def test_patterns_that_spell_out_both_words_settle_it(tmp_path):
    layout = ("{0}_nuclei", "{0}_cells")
    with pytest.raises(InputError, match="cells and nuclei may be different structures"):
        paired(tmp_path, *layout, "prediction", gt_pattern="*_nuclei.tif")
    assert paired(tmp_path, *layout, "prediction", gt_pattern="*_nuclei.*", pred_pattern="*_cells.*") == expected(
        *layout
    )


def test_case_folders_with_several_files_ask_for_a_pattern(tmp_path):
    for kind in ("seg", "flair"):
        cases = lay_out(tmp_path / "cases", f"c{{0}}/c{{0}}_{kind}")
    predicted = lay_out(tmp_path / "p", "c{0}")
    with pytest.raises(InputError, match=r"cases offers two files.*--gtPattern"):
        dataset_of(cases, predicted)
    found = files(dataset_of(cases, predicted, intensity=cases, gt_pattern="*_seg.tif"))
    assert found["c012_c012_seg"] == ["c012_seg.tif", "c012.tif", "c012_flair.tif"]


def test_an_unreadable_subfolder_is_an_error_if_subfolders_are_used(tmp_path, monkeypatch):
    def scandir(folder, real=os.scandir):  # root may read any folder
        if Path(folder).name == "plate2":
            raise PermissionError(13, "Permission denied")
        return real(folder)

    fill(tmp_path, "plate1/a.tif", "plate2/a.tif")
    link(tmp_path / "plate3", tmp_path / "unmounted")
    with pytest.raises(InputError, match="plate3 cannot be opened"):
        dataset_of(tmp_path)
    monkeypatch.setattr(os, "scandir", scandir)
    with pytest.raises(InputError, match="plate2 cannot be opened: Permission denied"):
        dataset_of(tmp_path, on_error="skip")
    assert list(files(dataset_of(fill(tmp_path, "a.tif")))) == ["a"]


def earlier_run(folder, *names):
    with output_folder(folder, "run") as output:
        fill(output.path("."), *names)
    return folder


@pytest.mark.parametrize(
    ("out", "written"),
    [
        ("photos/results", ["otsu/a.ome.tif", "figure-scores.png"]),
        ("photos/masks", ["a.ome.tif"]),
        ("photos", ["otsu/a.ome.tif", "figure-scores.png"]),
        ("photos/plate1", ["figure-scores.png"]),
        (".", ["photos/masks/a.ome.tif"]),
    ],
)
@pytest.mark.parametrize("role", ["truth", "intensity"])
def test_earlier_results_are_no_input(tmp_path, caplog, out, written, role):
    photos = fill(tmp_path / "photos", "plate1/a.tif", "plate2/a.tif")
    earlier_run(tmp_path / out, *written)
    assert list(files(dataset_of(**{"truth": None, role: photos}))) == ["plate1_a", "plate2_a"]
    assert not caplog.text


def test_earlier_masks_are_input_where_the_user_points_at_one_set(tmp_path):
    out = earlier_run(tmp_path / "out", "masks/otsu/a.ome.tif", "masks/li/a.ome.tif", "figure-scores.png")
    one_set = earlier_run(tmp_path / "one", "consensus/a.ome.tif")
    moved = shutil.copytree(out, tmp_path / "moved")
    for source, pattern in ((out / "masks/li", None), (out, "masks/li/*"), (one_set, None)):
        assert list(files(dataset_of(source, gt_pattern=pattern))) == ["a"]
    for sources in ({"truth": moved}, {"truth": out / "masks"}, {"truth": None, "intensity": one_set}):
        with pytest.raises(InputError, match="results of an earlier run"):
            dataset_of(**sources)


def test_a_pattern_of_methods_passes_over_earlier_results(tmp_path):
    earlier_run(tmp_path / "results", "consensus/a.ome.tif", "figure-scores.png")
    earlier_run(tmp_path / "cleaned", "a.ome.tif")
    earlier_run(fill(tmp_path / "unet", "a.png"), "figure-scores.png")
    assert [folder.name for folder in expand_wildcards(tmp_path / "*", masks=True)] == ["cleaned", "unet"]
    assert len(expand_wildcards(tmp_path / "*")) == 3


@pytest.mark.parametrize("name", ["b_masks.h5", "b.nrrd", "b_masks.json", "b_masks.mgz"])
@pytest.mark.parametrize("side", [0, 1])
def test_a_partner_in_an_unread_format_is_named_as_the_cause(tmp_path, name, side):
    sources = [fill(tmp_path / "1", "a_masks.tif", name), fill(tmp_path / "2", "a.tif", "b.tif")][:: 1 - 2 * side]
    for on_error in ("stop", "empty"):
        with pytest.raises(InputError, match=f"^[^\n]*{name} is not in a format"):
            dataset_of(*sources, on_error=on_error)
    (reason,) = dataset_of(*sources, on_error="skip").skipped.values()
    assert name in reason


def test_cellposes_pickle_and_a_folder_of_unknown_files_are_named(tmp_path):
    truth, predicted = fill(tmp_path / "gt", "a.tif", "b.tif"), fill(tmp_path / "p", "a_cp_masks.png")
    for name in "ab":
        np.save(predicted / f"{name}_seg.npy", {"masks": 1})
    with pytest.raises(InputError, match=r"b_seg\.npy holds pickled"):
        dataset_of(truth, predicted)
    with pytest.raises(InputError, match=r"a\.xml is not in a format"):
        dataset_of(fill(tmp_path / "xml", "a.xml"), predicted)


def test_originals_and_notes_do_not_stand_in_for_a_missing_file(tmp_path):
    truth = fill(tmp_path / "gt", "a.tif", "b.tif", "a.h5", "c.h5")
    predicted = fill(tmp_path / "p", "a.tif", "c.tif", "a.czi", "b.czi", "a.json", "b.json", "b.log")
    dataset = dataset_of(truth, predicted, on_error="empty")
    assert (list(files(dataset)), list(dataset.emptied["m"])) == (["a", "b"], ["b"])
