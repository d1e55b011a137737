import numpy as np
import polars as pl
import pytest

from tests.support import boxes, random_pair, segassess, write_images

S = np.s_


def region(tmp_path, truth, prediction, **options):
    folders = [write_images(tmp_path / name, {"a": mask}) for name, mask in (("gt", truth), ("m", prediction))]
    return segassess("region", tmp_path / "out", gtDir=folders[0], predDir=folders[1], **options)


def test_a_row_for_each_match_miss_and_false_alarm(tmp_path):
    truth = 10 * boxes(S[0:10, 0:10], S[14:18, 0:12], S[18:22, 0:12], S[28:30, 28:32])
    prediction = boxes(S[0:10, 7:10], S[14:22, 0:12], S[0:10, 0:7])
    objects = region(tmp_path, truth, prediction).table("objects")
    assert objects["merged_into"].to_list() == [2, 2, None, None, None, None]
    assert objects["fragment_of"].to_list() == [None, None, None, 10, None, 10]
    assert objects.drop("method", "image", "class", "^.*_(iou|iou50|covered|into|of)$").rows() == [
        ("fn", 20, None, None, 48, None, False, True, 15.5, 5.5, 14, 0, 18, 12),
        ("fn", 30, None, None, 48, None, False, True, 19.5, 5.5, 18, 0, 22, 12),
        ("fn", 40, None, None, 8, None, False, False, 28.5, 29.5, 28, 28, 30, 32),
        ("fp", None, 1, None, None, 30, True, False, 4.5, 8.0, 0, 7, 10, 10),
        ("fp", None, 2, None, None, 96, False, True, 17.5, 5.5, 14, 0, 22, 12),
        ("tp", 10, 3, 0.7, 100, 70, True, False, 4.5, 4.5, 0, 0, 10, 10),
    ]


def test_binary_objects_are_numbered_in_raster_order(tmp_path):
    mask = (boxes(S[9:12, 0:3], S[2:5, 20:23], S[0, 0]) > 0).astype(np.uint8) * 255
    objects = region(tmp_path, mask, mask).table("objects")
    assert objects.select("gt_label", "y_start").rows() == [(2, 2), (3, 9)]


def test_volumes_have_a_third_coordinate(tmp_path):
    mask = boxes(S[2:5, 3:6, 4:9], shape=(7, 9, 11))
    objects = region(tmp_path, mask, mask).table("objects")
    assert objects.select("centroid_z", "z_start", "z_stop", "gt_area").rows() == [(3, 2, 5, 45)]


def test_time_points_are_separate_images(tmp_path):
    mask = boxes(S[0:2, 3:6, 4:9], shape=(5, 9, 11))
    table = region(tmp_path, mask, mask, axes="TYX").table("region")
    assert table.select("image", "tp").rows() == [(f"a_t{time}", int(time < 2)) for time in range(5)]


def test_the_rows_add_up_to_the_counts(tmp_path):
    run = region(tmp_path, *random_pair(1, count=30), boundary=True)
    objects, counts = run.table("objects"), run.table("region").row(0, named=True)
    assert dict(objects["outcome"].value_counts().iter_rows()) == {name: counts[name] for name in ("tp", "fp", "fn")}
    means = objects.select(pl.col("iou", "hausdorff").mean()).row(0)
    assert means == pytest.approx((counts["mean_matched_iou"], counts["matched_hausdorff"]))


@pytest.mark.parametrize("rule", [{}, {"radiusFactor": 5}, {"match": "iou", "iouScore": 0.7}], ids=str)
def test_whatever_the_rule_the_outcomes_at_iou_50_are_those_of_the_iou_rule(tmp_path, rule):
    masks = random_pair(3, (70, 90), count=70)
    strict = region(tmp_path, *masks, match="iou").table("objects")
    run = region(tmp_path, *masks, **rule)
    objects = run.table("objects")
    assert objects["outcome"].to_list() != strict["outcome"].to_list()
    for side, other in (("gt", "pred"), ("pred", "gt")):
        found, expected = (table.drop_nulls(f"{side}_label").sort(f"{side}_label") for table in (objects, strict))
        assert found[f"{side}_outcome_iou50"].to_list() == expected["outcome"].to_list()
        assert found[f"{side}_partner_iou50"].to_list() == expected[f"{other}_label"].to_list()
        assert side == "pred" or found["gt_partner_iou"].to_list() == expected["iou"].to_list()
    counts = tuple((strict["outcome"] == outcome).sum() for outcome in ("tp", "fp", "fn"))
    for name in ("region", "region_total"):
        assert run.table(name).select("tp_iou50", "fp_iou50", "fn_iou50").row(0) == counts


def test_covered_pixels_are_those_on_any_object_of_the_other_mask(tmp_path):
    masks = dict(zip(("gt", "pred"), random_pair(3, (70, 90), count=70), strict=True))
    objects, both = region(tmp_path, *masks.values()).table("objects"), (masks["gt"] > 0) & (masks["pred"] > 0)
    for side, mask in masks.items():
        for label, covered in objects.select(f"{side}_label", f"{side}_covered").drop_nulls().rows():
            assert covered == both[mask == label].sum()
