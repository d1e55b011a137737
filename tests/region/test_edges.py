"""What the edge of a region or of an ignored area does to objects."""

import numpy as np
import polars as pl
import pytest
import tifffile
from scipy import ndimage

from benchmarks.accuracy import edges as benchmark
from segassess import measure, region_metrics
from tests.support import (
    DATA,
    NUCLEI,
    boxes,
    needs_data,
    random_pair,
    segassess,
    use_small_windows,
    write_images,
)

S = np.s_
SHAPE = (40, 60)
INNER, CUT = S[4:12, 4:12], S[20:30, 34:52]
OUTSIDE = boxes(S[:, 40:], shape=SHAPE) > 0
WHOLE_MASK = ("hausdorff", "assd", "surface_dice", "boundary_iou", "nsd")  # like pixel metrics, they see all inside


def scores(truth, prediction, ignore=OUTSIDE, **options):
    masks = (boxes(*own, shape=SHAPE) for own in (truth, prediction))
    return region_metrics(*masks, ignore=ignore, mask_type="labels", **options)


def counts(*masks, **options):
    found = scores(*masks, **options)
    return found["tp_iou50"], found["fp_iou50"], found["fn_iou50"]


def of_objects(found):
    return pytest.approx({name: found[name] for name in found if not name.startswith(WHOLE_MASK)}, nan_ok=True)


@pytest.mark.parametrize(
    "stop", [52, 42, 40, 39, 38, None], ids=["whole", "past", "at", "short", "shorter", "left_out"]
)
def test_a_cut_object_changes_no_score_however_it_was_outlined_or_predicted(stop):
    found, outlined = S[5:13, 4:12], [S[20:30, 34:stop]] if stop else []
    expected = scores([INNER], [found], boundary=True)
    guesses = [[], [CUT], [S[20:25, 34:52], S[25:30, 34:52]], [S[16:38, 20:60]]]
    for guess in guesses + ([[S[20:30, 34:36]]] if stop else []):
        got = scores([INNER, *outlined], [found, *guess], boundary=True)
        assert {name: got[name] for name in got if not name.startswith(WHOLE_MASK)} == of_objects(expected)


def test_an_ignored_label_cuts_as_an_area_does():
    truth = np.where(OUTSIDE, 99, boxes(INNER, CUT, shape=SHAPE))
    found = region_metrics(truth, boxes(INNER, shape=SHAPE), ignore_label=99)
    assert (found["n_gt"], found["f1_iou50"], found["vi_merge"]) == (1, 1, 0)


def test_the_truth_decides_when_only_one_of_a_pair_reaches_the_edge():
    near, poking = S[20:30, 25:37], S[20:30, 25:60]
    assert counts([near], [poking]) == (1, 0, 0)
    assert counts([INNER, poking], [INNER, near]) == (1, 0, 0)


def test_reaching_the_edge_hides_no_error_among_the_objects_that_count():
    truth = [INNER, S[14:22, 4:12], S[4:12, 20:30], CUT]
    assert counts(truth, [S[:, :]]) == (0, 1, 3)
    assert scores(truth, [S[:, :]])["merges"] == 1
    assert counts(truth, [S[4:12, 4:60], S[14:22, 4:60]]) == (0, 2, 3)
    assert counts(truth, [S[32:38, 4:12]]) == (0, 1, 3)


def test_a_cut_prediction_that_brushes_a_neighbour_may_be_of_an_object_that_was_left_out():
    assert counts([S[20:30, 20:30]], [S[20:30, 20:29], S[20:30, 29:52]]) == (1, 0, 0)


def test_the_images_border_is_no_edge():
    assert counts([S[:8, :8], S[32:, 10:20]], [S[:8, 20:28]]) == (0, 1, 2)


@pytest.mark.parametrize("shape", [(50, 70), (14, 30, 34)])
def test_the_cut_objects_are_those_near_an_area_in_any_windows(monkeypatch, shape):
    flat = len(shape) == 2
    for seed in range(6):
        truth, prediction = random_pair(seed, shape, 30)
        ignored = random_pair(seed + 50, shape, 4)[0] > 0
        centres = ndimage.minimum_filter(ignored, 7, mode="constant", cval=True)
        near = ndimage.maximum_filter(centres, 13 if flat else (9, 13, 13), mode="constant") & ~ignored
        inside, outside = (np.bincount(truth[part], minlength=31) for part in (~ignored, ignored))
        expected = sorted(set(np.flatnonzero(inside >= np.maximum(outside, 3))) - {0, *truth[near]})
        options = {"ignore": ignored, "mask_type": "labels"}
        found = region_metrics(truth, prediction, **options)
        assert found["n_gt"] == len(expected)
        with monkeypatch.context() as patch:
            use_small_windows(patch, 300)
            assert measure(truth, features="area", **options)["label"].to_list() == expected
            assert region_metrics(truth, prediction, **options) == pytest.approx(found, nan_ok=True)


@pytest.mark.parametrize("width", [1, 3, 9, 60])
def test_a_rim_or_an_unlabelled_background_cuts_nothing(width):
    cells = boxes(INNER, S[20:30, 20:30], S[20:30, 30:38], shape=SHAPE)
    rim = (ndimage.maximum_filter(cells, 2 * width + 1) > 0) & (cells == 0)
    prediction = cells * (cells > 1)
    for found in (
        region_metrics(cells, prediction, ignore=rim),
        region_metrics(np.where(rim, 255, cells), prediction, ignore_label=255),
    ):
        assert (found["tp"], found["fn"]) == (2, 1)


def test_an_ignored_seam_between_touching_objects_cuts_nothing():
    seam = boxes(S[20:30, 29:32], shape=SHAPE)
    assert counts([S[20:30, 20:30], S[20:30, 30:40]], [S[20:30, 20:40]], ignore=seam) == (1, 0, 1)


def test_a_volume_that_is_annotated_in_one_plane_keeps_its_objects():
    truth, ignored = boxes(S[8, 4:12, 4:12], shape=(17, 20, 20)), np.arange(17)[:, None, None] != np.full((20, 20), 8)
    assert region_metrics(truth, boxes(S[4:13, 4:12, 4:12], shape=truth.shape), ignore=ignored)["tp_iou50"] == 1


@pytest.mark.parametrize("whole", [True, False])
def test_tissue_that_runs_out_of_the_region_is_scored_on_its_visible_part(whole):
    tissue = boxes(S[:20, 30:], S[20:], shape=SHAPE)
    found = region_metrics(tissue * (whole | ~OUTSIDE), tissue * (tissue == 1), ignore=OUTSIDE, classes=[1, 2])
    assert [(found[cls]["tp"], found[cls]["fn"]) for cls in (1, 2)] == [(1, 0), (0, 1)]


def test_cells_in_a_class_mask_are_cut_like_any_others():
    cells = np.minimum(boxes(INNER, S[4:12, 20:28], CUT, shape=SHAPE), 2)
    assert region_metrics(cells, cells * (np.arange(60) < 30), ignore=OUTSIDE, classes=[1, 2])[2]["f1"] == 1


def test_among_classes_the_ignored_label_is_the_void_of_panoptic_quality():
    """Void pixels are in no union, and an unmatched prediction is spurious unless most of it is void."""
    truth = np.where(OUTSIDE, 255, boxes(CUT, shape=SHAPE))
    prediction = boxes(CUT, S[2:6, 30:45], S[10:14, 36:50], shape=SHAPE) > 0
    found = region_metrics(truth, prediction.astype(np.uint8), ignore_label=255, classes=[1, 2])[1]
    assert found["pq"] == pytest.approx(1 / 1.5)


@pytest.mark.parametrize("option", ["ignoreDir", "regionDir"])
def test_no_table_of_a_run_lists_a_cut_object(tmp_path, option):
    labels = boxes(INNER, CUT, S[20:30, 10:20], shape=SHAPE)
    folders = {"gtDir": labels * ~OUTSIDE, "predDir": labels, option: np.uint8((option == "ignoreDir") == OUTSIDE)}
    folders = {name: write_images(tmp_path / name, {"a": image}) for name, image in folders.items()}
    run = segassess("run", tmp_path / "out", **folders, features="area", boundary=True)
    assert run.table("objects")["gt_label"].to_list() == [1, 3]
    assert run.table("features")["area"].to_list() == [64, 100] * 2
    assert run.table("region").select(pl.col("f1_iou50", "hausdorff")).row(0) == (1, 0)
    assert run.table("pixel")["tp"].item() == 64 + 100 + 60


@pytest.mark.parametrize("shape", [(60, 70), (24, 36, 40)])
def test_a_region_scores_as_if_all_else_were_ignored(tmp_path, shape):
    rng, found = np.random.default_rng(0), {"gtDir": {}, "predDir": {}, "regionDir": {}}
    for seed in range(8):
        box = tuple(slice(rng.choice([0, 4, 7]), size - rng.choice([0, 4, 7])) for size in shape)
        for images, image in zip(found.values(), (*random_pair(seed, shape, 30), boxes(box, shape=shape)), strict=True):
            images[f"a{seed}"] = image
    folders = {name: write_images(tmp_path / name, images, photometric="minisblack") for name, images in found.items()}
    table = segassess("region", tmp_path / "out", **folders, maskType="labels").table("region")
    masks = zip(*(images.values() for images in found.values()), strict=True)
    for row, (truth, prediction, inside) in zip(table.iter_rows(named=True), masks, strict=True):
        expected = region_metrics(truth * inside, prediction, ignore=inside == 0, mask_type="labels")
        assert all(row[name] == expected[name] for name in ("n_gt", "n_pred", "tp", "tp_iou50", "merges"))


def test_a_regions_edge_cuts_a_lone_object_and_objects_with_a_rim(tmp_path):
    cells = boxes(S[6:14, 6:14], S[20:30, 8:18], CUT, shape=SHAPE)
    truths = {"corner": boxes(S[:20, 30:], shape=SHAPE), "filled": boxes(S[1:, 1:], shape=SHAPE), "rim": cells}
    images = {
        "gtDir": truths,
        "predDir": truths,
        "regionDir": dict.fromkeys(truths, boxes(S[1:36, 1:40], shape=SHAPE)),
        "ignoreDir": {"rim": np.uint8(cells == 0)},
    }
    folders = {name: write_images(tmp_path / name, own) for name, own in images.items()}
    table = segassess("region", tmp_path / "out", **folders, maskType="labels").table("region")
    assert table["n_gt"].to_list() == [0, 0, 2]


@needs_data
def test_the_gaps_of_a_dense_volume_cut_nothing_as_an_area_either():
    truth, prediction = (tifffile.imread(DATA / "em-volume" / f"{name}.tif") for name in ("gt", "pred_gala_1ch"))
    found = region_metrics(truth, prediction, ignore=truth == 0, match="iou")
    assert (found["vi_merge"], found["vi_split"]) == pytest.approx((0.36488187, 0.30453861))


@needs_data
def test_random_rectangles_on_the_nuclei_score_as_the_whole_images_do():
    truths, predictions = (benchmark.read_labels(NUCLEI / name) for name in ("gt", "unet"))
    assert benchmark.errors(truths[:8], truths[:8], 128, 1)["pq"] == 0
    assert abs(benchmark.errors(truths, predictions, 128, 1)["f1_iou50"]) < 0.015  # 0.036 if cut objects count
