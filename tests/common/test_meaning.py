"""A folder of masks is read as it was meant, or refused with the one option that settles it."""

import json
import re

import nibabel
import numpy as np
import PIL.Image
import pytest
import tifffile
from scipy import ndimage

from segassess import region_metrics
from segassess_common.collection import opening
from tests.report.pages import Page
from tests.support import DATA, needs_data, segassess, use_small_windows


def discs(n=4, step=24, radius=8):
    y, x = np.mgrid[: n * step, : n * step]
    inside = (y % step - step // 2) ** 2 + (x % step - step // 2) ** 2 <= radius**2
    return ((y // step * n + x // step + 1) * inside).astype(np.uint16)


CELLS, TOUCHING = discs(), discs(6, 16, 8)
WHITE = (CELLS > 0) * np.uint8(255)


def save(folder, masks, suffix=".tif", **options):
    folder.mkdir(exist_ok=True)
    for number, mask in enumerate(masks if isinstance(masks, list) else [masks]):
        path = folder / f"{number:02}{suffix}"
        if suffix == ".tif":
            tifffile.imwrite(path, mask, photometric="minisblack", **options)
        elif suffix == ".nii.gz":
            nibabel.save(nibabel.Nifti1Image(mask, np.diag([0.8, 0.8, 2.5, 1])), path)
        else:
            PIL.Image.fromarray(mask).save(path, **options)
    return folder


def score(tmp_path, truth, prediction, *words, suffix=".tif", stage="region", **options):
    folders = {"gtDir": save(tmp_path / "gt", truth, suffix), "predDir": save(tmp_path / "m", prediction, suffix)}
    return segassess(stage, tmp_path / "out", *words, **folders | options)


def f1(run, **where):
    table = run.table("region_total")
    return (table.filter(**where) if where else table)["f1_iou50"].item()


def resized(mask, side, how=PIL.Image.Resampling.BILINEAR):
    return np.array(PIL.Image.fromarray(mask).resize((side, side), how))


def with_pixel(mask, value, at=(12, 12)):
    mask = mask.copy()
    mask[at] = value
    return mask


LARGE = (discs(4, 60, 20) > 0) * np.uint8(255)
CLEAR = {
    "bilinear": resized(LARGE, 96),
    "Lanczos": resized(LARGE, 96, PIL.Image.Resampling.LANCZOS),
    "enlarged": resized(resized(LARGE, 48), 96),
    "a stray 254": with_pixel(WHITE, 254),
    "a stray 1": with_pixel(WHITE, 1, (0, 0)),
    "a stray 2": with_pixel(WHITE // 255, 2),
    "a stray 255": with_pixel(WHITE // 255, 255),
    "counted from 1": CELLS + 1,
    "offset": CELLS + 32768,
    "on white": np.where(CELLS, CELLS, 255).astype(np.uint8),
}


@pytest.mark.parametrize("mask", CLEAR.values(), ids=CLEAR)
@pytest.mark.parametrize("where", ["all", "outside the sample", "array"])
def test_where_one_reading_is_clearly_right_it_is_taken(tmp_path, monkeypatch, mask, where):
    monkeypatch.setattr(opening, "SAMPLE", 2)
    if where == "array":
        assert region_metrics(CELLS, mask)["f1_iou50"] == 1
    else:
        masks = [mask] * 4 if where == "all" else [CELLS, mask, CELLS, CELLS]
        assert f1(score(tmp_path, [CELLS] * 4, masks)) == 1


@pytest.mark.parametrize("quality", [75, 95])
@pytest.mark.parametrize("options", [{}, {"maskType": "binary"}])
def test_a_black_and_white_jpeg_is_a_binary_mask_on_either_side(tmp_path, quality, options):
    jpeg, exact = save(tmp_path / "jpeg", WHITE, ".jpg", quality=quality), save(tmp_path / "png", WHITE, ".png")
    for truth, method in ((jpeg, exact), (exact, jpeg)):
        run = segassess("pixel", tmp_path / truth.name / "out", gtDir=truth, predDir=method, **options)
        assert run.table("pixel")["f1"].item() == 1


MANY, SHIFTED = discs(20, 10, 4), np.roll(CELLS, 12, (0, 1))
DOUBTFUL = {
    "8 bits": (discs(17, 10, 4), discs(17, 10, 4).astype(np.uint8), "overflowed"),
    "clipped to 8 bits": (MANY, np.minimum(MANY, 255).astype(np.uint8), "overflowed"),
    "tiles": (MANY, np.tile(discs(10, 10, 4), (2, 2)), "used again"),
    "inverted": (CELLS, 255 - WHITE, "inverted"),
    "inverted 0 and 1": (CELLS, (CELLS == 0).astype(np.uint8), "inverted"),
    "ilastik": (CELLS, (2 - (CELLS > 0)).astype(np.uint8), "ilastik"),
    "probabilities": (CELLS, ndimage.gaussian_filter((CELLS > 0) * np.float32(1), 1), "fractions"),
    "dark truth": (255 - WHITE, CELLS, "blobs of 0"),
    "void": (np.pad(CELLS[2:-2, 2:-2], 2, constant_values=255), CELLS, "not annotated"),
    "fields": (np.stack([CELLS, SHIFTED]), np.stack([CELLS, (SHIFTED > 0) * (17 - SHIFTED)]), "first axis"),
}
ADVICE = r"(--maskType \w+=components|--backgroundLabel \w+=\d+|--threshold 0.5|--ignoreLabel 255|--axes TYX)"


@pytest.mark.parametrize(("truth", "mask", "cause"), DOUBTFUL.values(), ids=DOUBTFUL)
def test_the_option_that_a_refusal_names_settles_it_and_spares_a_rival(tmp_path, truth, mask, cause):
    refused = score(tmp_path, truth, mask, status=2).text
    assert cause in refused
    advice = re.search(ADVICE, refused)[0].split() if "fractions" not in refused else ["--threshold", "0.5"]
    rival = save(tmp_path / "rival", CELLS if truth.shape == CELLS.shape else truth)
    run = score(tmp_path, truth, mask, *advice, "--predDir", rival)
    assert f1(run, method="m") > 0.99
    assert f1(run, method="rival") == 1


def test_labels_that_were_resized_like_a_picture_are_refused(tmp_path):
    blurred = resized((discs(4, 60, 20) * 13).astype(np.uint8), 96)
    assert "nearest neighbours" in score(tmp_path, CELLS, blurred, status=2).text


@pytest.mark.parametrize("cut", [0.5, 127])
@pytest.mark.parametrize("rival", [TOUCHING, TOUCHING.astype(np.uint8), TOUCHING.astype(np.float32), TOUCHING > 0])
def test_a_threshold_cuts_only_probabilities(tmp_path, cut, rival):
    soft = np.rint(ndimage.gaussian_filter((TOUCHING > 0) * 255.0, 1)).astype(np.uint8)
    run = score(tmp_path, TOUCHING, soft, "--predDir", save(tmp_path / "rival", rival), stage="pixel", threshold=cut)
    assert run.table("pixel")["f1"].round(1).to_list() == [1, 1]
    alone = score(tmp_path, rival, rival, threshold=cut).table("region")
    assert alone["tp"].item() == (1 if rival.dtype == bool else 36)


def test_a_threshold_above_every_probability_is_refused(tmp_path):
    assert "as a fraction" in score(tmp_path, CELLS, (CELLS > 0) * 0.9, threshold=127, status=2).text


def test_insisting_on_labels_for_one_folder_leaves_a_binary_rival_its_objects(tmp_path):
    assert f1(score(tmp_path, CELLS, WHITE, maskType="labels")) == 1
    assert score(tmp_path, CELLS, WHITE, maskType="m=labels").table("region")["n_pred"].item() == 1


def test_an_option_for_a_folder_that_is_not_there_is_refused(tmp_path):
    assert "names unet" in score(tmp_path, CELLS, CELLS, stage="run", maskType="unet=binary", status=2).text


UNLIKE_THE_SAMPLE = {
    "0 and 1": WHITE // 255,
    "labels below the cut": CELLS.astype(np.uint8),
    "labels on both sides of it": np.where(CELLS, CELLS + 120, 0).astype(np.uint8),
    "blurred, and never white": (CLEAR["bilinear"] * 0.98).astype(np.uint8),
}


@pytest.mark.parametrize("other", UNLIKE_THE_SAMPLE.values(), ids=UNLIKE_THE_SAMPLE)
def test_the_cut_of_a_blurred_folder_spoils_no_other_mask(tmp_path, monkeypatch, other):
    monkeypatch.setattr(opening, "SAMPLE", 1)
    table = score(tmp_path, [CELLS] * 3, [CLEAR["bilinear"], other, 0 * WHITE]).table("region")
    assert table.select("tp", "fp").rows() == [(16, 0), (16, 0), (0, 0)]


def test_nor_does_it_in_stages_that_read_only_the_foreground(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "SAMPLE", 1)
    folders = [save(tmp_path / "m", [CLEAR["bilinear"], WHITE // 255])]
    folders += [save(tmp_path / name, [WHITE] * 2) for name in "ab"]
    merged = segassess("consensus", tmp_path / "merged", predDir=folders).table("consensus")
    assert merged.filter(image="01")["dice"].to_list() == [1, 1, 1]
    images = save(tmp_path / "images", [WHITE] * 2)
    ranked = segassess("parseg", tmp_path / "ranked", predDir=folders, intDir=images).table("parseg")
    assert ranked.filter(image="01")["score"].to_list() == [1, 1, 1]


def test_the_folder_says_whether_one_value_is_one_object(tmp_path):
    lone = np.zeros_like(CELLS)
    lone[20:60, 10:40] = lone[20:60, 44:74] = 1
    for others, objects in ((CELLS, 1), (np.minimum(CELLS, 1), 2)):
        masks = [others, others, lone, WHITE]
        assert score(tmp_path, masks, masks).table("region")["n_gt"].to_list() == [16, 16, objects, 16]


def organs(seed, shape=(48, 40)):
    rng, mask = np.random.default_rng(seed), np.zeros(shape, np.uint8)
    mask[4 : rng.integers(22, 27), 6:34], mask[32 : rng.integers(38, 42), 10:22] = 1, 2
    return mask


@pytest.mark.parametrize(
    ("masks", "suffix"),
    [
        ([organs(0, (48, 40, 6))], ".nii.gz"),
        ([organs(0)] * 3, ".png"),
        ([organs(seed) for seed in range(8)], ".png"),
    ],
)
def test_organs_are_not_taken_for_objects(tmp_path, masks, suffix):
    swapped = [np.array([0, 2, 1], np.uint8)[mask] for mask in masks]
    assert "--inputClasses" in score(tmp_path, masks, swapped, suffix=suffix, status=2).text
    run = score(tmp_path, masks, swapped, suffix=suffix, stage="pixel", inputClasses=2)
    assert run.table("pixel_total")["f1"].to_list() == [0, 0]


def test_a_few_pieces_of_each_class_add_up_over_a_folder(tmp_path):
    classes = np.array([0, 1, 0, 0, 2, *[0] * 8, 2, 0, 0, 1])[CELLS]
    assert "--inputClasses" in score(tmp_path, [classes] * 3, [classes] * 3, status=2).text


CLASSES = np.where(CELLS, CELLS % 2 + 1, 0).astype(np.uint8)
BORDERED = np.pad(CLASSES[2:-2, 2:-2], 2, constant_values=255)


@pytest.mark.parametrize("options", [{"inputClasses": 20}, {"classes": "1,2"}])
def test_255_after_a_few_classes_is_void(tmp_path, monkeypatch, options):
    spilled = np.where(BORDERED == 255, 1, CLASSES).astype(np.uint8)
    run = score(tmp_path, BORDERED, spilled, stage="pixel", **options)
    assert run.table("pixel").select("class", "f1").rows() == [(1, 1), (2, 1)]
    monkeypatch.setattr(opening, "SAMPLE", 1)
    assert "--ignoreLabel 255" in score(tmp_path, [CLASSES, BORDERED], [CLASSES] * 2, status=2, **options).text


@pytest.mark.parametrize(("mask", "cause"), [(CLASSES * 100, "100, 200"), (CLASSES + 1, "counted from 1")])
def test_classes_must_be_numbered_alike(tmp_path, mask, cause):
    assert cause in score(tmp_path, CLASSES, mask, inputClasses=2, status=2).text


def test_palettes_that_differ_by_file_are_read_by_their_colours(tmp_path):
    greys = [np.array([0, 128, 255], np.uint8)[classes] for classes in (CLASSES, (CLASSES > 0) * 2)]
    folders = {"gtDir": save(tmp_path / "gt", greys, ".gif"), "predDir": save(tmp_path / "m", greys, ".png")}
    run = segassess("pixel", tmp_path / "out", inputClasses=2, **folders)
    assert run.table("pixel_total").select("class", "f1").rows() == [(128, 1), (255, 1)]


def label_images(kind, rng):
    y, x = np.mgrid[:64, :80]
    centres = rng.random((rng.integers(1, 4) if kind == "few" else rng.integers(3, 14), 2, 1, 1)) * [[[64]], [[80]]]
    distances = np.hypot(y - centres[:, 0], x - centres[:, 1])
    labels = distances.argmin(axis=0) + 1
    if kind != "no background":
        labels *= distances.min(axis=0) < rng.uniform(6, 12)
    return labels * (x % 11 != 0) if kind == "in pieces" else labels


@pytest.mark.parametrize("kind", ["few", "in pieces", "no background"])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("count", [1, 3, 8])
def test_ordinary_label_images_need_no_option(tmp_path, kind, dtype, count):
    rng = np.random.default_rng(count)
    masks = [label_images(kind, rng).astype(dtype) for _ in range(count)]
    renumbered = [np.append(0, rng.permutation(mask.max()) + 1).astype(dtype)[mask] for mask in masks]
    table = score(tmp_path, masks, renumbered, minArea=0).table("region")
    assert table["tp"].to_list() == table["n_pred"].to_list() == [len(np.unique(mask[mask > 0])) for mask in masks]


@pytest.mark.parametrize("poor", [np.ones_like(CELLS), 1 * (np.roll(CELLS, 12, (0, 1)) == 0), 0 * CELLS])
def test_a_poor_method_gets_a_poor_score_and_no_refusal(tmp_path, poor):
    assert f1(score(tmp_path, CELLS, poor)) == 0


def test_our_own_masks_are_never_doubted(tmp_path):
    images = save(tmp_path / "images", WHITE)
    made = segassess("threshold", tmp_path / "made", intDir=images, algorithm="otsu", foreground="dark").out
    folder = next(made.rglob("*.ome.tif")).parent
    assert f1(segassess("region", tmp_path / "out", gtDir=save(tmp_path / "gt", CELLS), predDir=folder)) == 0


def test_a_large_image_is_read_alike(tmp_path, monkeypatch):
    use_small_windows(monkeypatch, 400)
    assert f1(score(tmp_path, CELLS, CELLS + 1)) == 1
    assert "used again" in score(tmp_path, MANY, np.tile(discs(10, 10, 4), (2, 2)), status=2).text


def test_the_log_the_record_and_the_page_say_how_each_folder_was_read(tmp_path):
    pairs = np.zeros((40, 40), np.uint16)
    pairs[2:10, 2:10], pairs[2:10, 10:19], pairs[2:10, 19:27], pairs[20:30, 20:30] = 1, 2, 3, 4
    masks, sizes = [pairs, pairs * (pairs > 3)], {"axes": "YX", "PhysicalSizeX": 0.65, "PhysicalSizeY": 0.65}
    truth, method = save(tmp_path / "gt", masks, ome=True, metadata=sizes), save(tmp_path / "m", [m > 0 for m in masks])
    run = segassess("run", tmp_path / "out", gtDir=truth, predDir=method)
    readings, page = json.loads((run.out / "run.json").read_text())["readings"], Page(run.out)
    for name, line in (("ground_truth", "labels, 1 to 4 objects an image, 0.65 µm pixels"), ("m", "binary, 1 to 2")):
        assert line in readings[name]["line"]
        assert line in run.text
        assert line in page.text
    assert readings["m"]["f1_ceiling"] == f1(run) == 0.5  # 2 matches, of 5 true objects and 3 pieces
    assert "0.50" in page.sections["verdict"].partition("binary")[2]


@needs_data
def test_real_masks_need_no_option_and_real_class_maps_are_refused(tmp_path):
    neubias = DATA / "formats" / "imagej-neubias"
    files = [*neubias.glob("*labels*"), *neubias.glob("*binary*"), *(DATA / "formats" / "labels-haase").iterdir()]
    files += [*(DATA / "em-volume").glob("[gp]*"), DATA / "formats" / "ometiff-polus" / "seg"]
    for folder in ("nuclei", "stained", "seven-methods", "experts"):
        files += [path for path in (DATA / folder).iterdir() if path.is_dir() and path.name != "images"]
    for path in files:
        assert segassess("pixel", tmp_path / "out", gtDir=path, predDir=path).table("pixel_total")["f1"].item() == 1
    for path in (DATA / "organs" / "full", DATA / "formats" / "semantic-histomicstk"):
        assert "--inputClasses" in segassess("pixel", tmp_path / "out", gtDir=path, predDir=path, status=2).text


@pytest.mark.parametrize(
    ("mask", "option"),
    [
        (np.tile(TOUCHING[:32, :32], (3, 3)), {"maskType": "components"}),
        (np.tile(TOUCHING[:32, :32], (3, 3)), {"maskType": "binary"}),
        (np.tile(TOUCHING[:32, :32], (3, 3)), {"maskType": "labels"}),
        (2 - (CELLS > 0).astype(np.uint8), {"backgroundLabel": 2}),
        (255 - WHITE, {"backgroundLabel": 255}),
    ],
)
def test_an_option_that_names_no_folder_spares_those_that_are_clear(tmp_path, mask, option):
    truth = discs(4, 24, 12) * (np.arange(96) != 8)  # they touch, and some are in two pieces
    truth = CELLS if "backgroundLabel" in option else truth
    run = score(tmp_path, truth, mask, "--predDir", save(tmp_path / "rival", truth + 1), **option)
    assert run.table("region").filter(method="rival").select("n_gt", "n_pred", "tp").row(0) == (16, 16, 16)


def test_an_option_that_no_folder_needs_holds_for_all(tmp_path):
    touching = discs(4, 24, 12)
    assert score(tmp_path, touching, touching, maskType="binary").table("region")["n_gt"].item() == 1


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("place", [0, 1])
def test_one_inverted_file_is_refused(tmp_path, monkeypatch, side, place):
    monkeypatch.setattr(opening, "SAMPLE", 3)
    masks = [[WHITE] * 6, [WHITE] * 6]
    masks[side][place] = 255 - WHITE
    assert f"0{place}.tif is the reverse of" in score(tmp_path, *masks, status=2).text
    assert f1(score(tmp_path, *masks, backgroundLabel="m=0")) < 1


def test_a_folders_background_serves_its_empty_and_lone_fields_but_not_a_file_on_0(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "SAMPLE", 3)
    truth = [CELLS, CELLS, 0 * CELLS, 0 * CELLS, CELLS * (CELLS == 6), CELLS * (CELLS == 6)]
    assert f1(score(tmp_path, truth, [CELLS + 1, CELLS, *(mask + 1 for mask in truth[2:])])) == 1


def test_a_background_may_have_any_value_and_lie_in_pieces():
    assert region_metrics(CELLS, np.where(CELLS, 2 * CELLS, 7))["f1_iou50"] == 1
    assert region_metrics(TOUCHING, TOUCHING + 1)["f1_iou50"] == 1


def test_a_cell_that_reaches_all_sides_is_no_background():
    y, x = np.mgrid[:60, :60]
    for cells in (np.where(abs(y - x) < 15, 1, 2 + (y > x)), 1 + (y > x + 9)):
        assert region_metrics(cells, cells)["tp"] == cells.max()


@pytest.mark.parametrize("odd", ["counted from 1", "bilinear"])
def test_the_consensus_does_not_misread_a_file_outside_the_sample(tmp_path, monkeypatch, odd):
    monkeypatch.setattr(opening, "SAMPLE", 1)
    labels = [save(tmp_path / name, [CELLS, CLEAR[odd] if name == "a" else CELLS]) for name in "abc"]
    assert segassess("consensus", tmp_path / "fused", predDir=labels).table("consensus")["dice"].min() > 0.9
    folders = [save(tmp_path / name, [CELLS > 0, CLEAR[odd] if name == "d" else CELLS > 0]) for name in "def"]
    assert "01.tif has" in segassess("consensus", tmp_path / "out", predDir=folders, status=2).text


def test_pieces_far_apart_are_one_object_where_both_sides_join_them(tmp_path):
    pairs = np.append(0, np.random.default_rng(0).permutation(36) // 2 + 1).astype(np.uint16)[discs(6, 16, 5)]
    assert score(tmp_path, pairs, pairs * 2).table("region")["tp"].item() == 18
    assert "used again" in score(tmp_path, pairs, pairs.T, status=2).text


def test_stray_pixels_of_each_label_leave_a_label_image():
    stray = CELLS.copy()
    stray[:8:2, ::6] = np.arange(1, 17) * (CELLS[:8:2, ::6] == 0) + CELLS[:8:2, ::6]
    stray[-2, ::6] = np.arange(1, 17)
    assert region_metrics(CELLS, stray)["tp"] == 16


def test_cells_in_nifti_are_labels_though_their_sizes_differ(tmp_path):
    cells = np.zeros((48, 40, 8), np.uint8)
    cells[4:24, 4:24, 2:6], cells[30:34, 4:8, 2:6], cells[30:40, 20:30, 2:6] = 1, 2, 3
    masks = [np.array([0, *np.roll([1, 2, 3], turn)], np.uint8)[cells] for turn in range(3)]
    assert f1(score(tmp_path, masks, masks[::-1], suffix=".nii.gz")) == 1
    assert "--inputClasses" in score(tmp_path, [cells] * 3, [cells] * 3, suffix=".nii.gz", status=2).text


def test_parts_of_an_organ_that_always_touch_are_not_cells(tmp_path):
    masks = [np.pad(np.repeat([1, 2, 3], 5 + n)[:, None, None] + np.zeros((9, 4), int), 3) for n in range(3)]
    masks = [mask.astype(np.uint8) for mask in masks]
    assert "--inputClasses" in score(tmp_path, masks, masks, suffix=".nii.gz", status=2).text


def test_organs_that_are_swapped_in_one_scan_are_refused(tmp_path):
    scan = np.zeros((48, 40, 8), np.uint8)
    scan[4:18, 6:30, 2:6], scan[28:42, 6:30, 2:6] = 1, 2
    masks = [np.roll(scan, shift, 1) for shift in range(8)]
    swapped = [*masks[:7], np.array([0, 2, 1], np.uint8)[masks[7]]]
    assert "other places" in score(tmp_path, masks, swapped, suffix=".nii.gz", status=2).text


def test_one_files_pixel_size_is_not_given_as_the_folders(tmp_path):
    truth = save(tmp_path / "gt", [CELLS] * 2)
    save(truth, CELLS, ome=True, metadata={"axes": "YX", "PhysicalSizeX": 0.65, "PhysicalSizeY": 0.65})
    assert "0.65 µm pixels in some files" in segassess("pixel", tmp_path / "out", gtDir=truth, predDir=truth).text
