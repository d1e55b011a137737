"""The page without ground truth."""

import re

import numpy as np
import polars as pl
from PIL import ImageColor

from segassess_common.collection.opening import open_dataset
from segassess_common.options import MaskOptions
from segassess_compare.compare import comparison_tables
from segassess_compare.options import Options as CompareOptions
from segassess_recommend.recommend import recommend_tables
from segassess_report.gallery.painting import SIDE
from segassess_report.reading.fates import COLOURS
from segassess_report.sections.candidates import KEY
from tests.report.pages import Page, page_of, pixel_results, write_collection
from tests.support import segassess


def parseg(ranks_by_method):
    rows = [
        {"image": f"i{image:03}", "method": method, "rank": rank, "score": rank and 1 - rank / 10, "note": None}
        | {"sample_size": 700, "pixels_used": 40_000, "pixels": 1_000_000, "subsets": 3}
        for method, ranks in ranks_by_method.items()
        for image, rank in enumerate(ranks)
    ]
    return pl.DataFrame(rows)


def test_a_run_without_ground_truth_recommends_and_claims_no_accuracy(tmp_path):
    folders = write_collection(tmp_path, ["shifted"], images=4)
    given = {"intDir": folders["intDir"], "predDir": [folders["gtDir"], *folders["predDir"]], "method": ["z", "a"]}
    results = segassess("run", tmp_path / "results", **given).out
    page = Page(results)
    assert page.headline == "z is the provisional pick for all 4 images."
    for part in ("nothing on this page measures accuracy", "not that it is right", "STAPLE", "100% of the pixels"):
        assert part in page.sections["verdict"]
    assert "score = edge_fit × agreement" in page.sections["masks"]
    assert "review.html" in page.sections["verdict"]
    assert len(page.overlays) == 4 + 3 * 3  # the picks; then both masks and their consensus
    assert Page(segassess("report", tmp_path / "again", results=results, **given).out).html == page.html


def test_a_mask_gains_nothing_by_going_unranked():
    page = page_of({"parseg": parseg({"erratic": [1, None, None], "steady": [2, 1, 1], "weak": [3, 2, 2]})})
    assert page.headline == "steady is the most predictable from the colours."
    assert "steady 1.3 0.867 0 erratic 2.3 0.900 2 weak 2.3" in page.text
    assert "PARSEG used 4.0% of the pixels" in page.text


def test_psi_curves_mark_the_chosen_size():
    sizes = {"size": [100, 300, 700, 1000, 320_000], "psi": [0.004, 0.001, 0.0002, 0.0001, 0]}
    page = page_of(
        {"parseg": parseg({"a": [1]}), "parseg_curve": pl.DataFrame({"image": "i000", "method": "a"} | sizes)}
    )
    assert page.figures == ["psi-1"]
    assert "s* = 700" in page.text
    assert "100k" not in page.text


def test_the_ranking_is_held_against_the_true_one():
    tables = pixel_results({"a": [0.9, 0.9], "b": [0.6, 0.6], "c": [0.3, 0.3]})
    page = page_of(tables | {"parseg": parseg({"a": [1, 2], "b": [2, 1], "c": [3, None]})})
    # The first image agrees wholly, and the second in two pairs of three.
    assert "PARSEG partly follows the true order of the masks (mean τx 0.667 over 2 images)" in page.text
    assert "f1 of 0.750, against 0.900 for the best possible choices and 0.600 for random ones" in page.text
    assert page.headline.startswith("a has the highest mean")


def page_for(masks, truth):
    image = (truth > 0) * 150 + np.random.default_rng(0).integers(0, 20, truth.shape)
    dataset = open_dataset(MaskOptions(workers=1), intensity=image, predictions=masks, all_channels=True)
    tables = recommend_tables(dataset, {}, MaskOptions(), None)
    return page_of(tables, dataset), tables["recommend"]


def meaning_at(overlay, y, x, side):
    *colour, opacity = overlay[y * SIDE // side, x * SIDE // side].tolist()
    return (
        {ImageColor.getrgb(COLOURS[outcome]): word for word, outcome in KEY.items()}[tuple(colour)] if opacity else ""
    )


def squares(side=96, top=0):
    labels = np.zeros((side, side), np.uint16)
    labels[top + 16 : top + 48, top + 16 : top + 80] = np.kron([[1, 2, 3, 4], [5, 6, 7, 8]], np.ones((16, 16)))
    labels[top + 64 : top + 80, top + 16 : top + 32] = 9
    return labels


def test_objects_are_drawn_apart_and_coloured_by_what_the_others_say():
    truth = squares()
    flawed = np.where(truth == 9, 0, np.where(truth <= 4, truth > 0, truth)).astype(np.uint16)
    page, table = page_for({"true": truth, "flawed": flawed}, truth)
    drawn = dict(zip(table.sort("rank")["method"], page.overlays, strict=True))
    places = (24, 24), (40, 24), (72, 24), (72, 72)
    assert [meaning_at(drawn["true"], *at, 96) for at in places] == ["disputed", "agreed", "disputed", ""]
    assert [meaning_at(drawn["flawed"], *at, 96) for at in places] == ["disputed", "agreed", [*KEY][2], ""]
    seam = 24 * SIDE // 96, 32 * SIDE // 96, 3
    assert drawn["true"][seam] == 255 > drawn["flawed"][seam]
    for row in table.to_dicts():
        numbers = (f"{row[name]:.3f}" for name in ("score", "edge_fit", "agreement"))
        assert f"{row['method']} {row['rank']} {' '.join(numbers)} {row['family']}" in page.sections["masks"]


def test_one_odd_method_does_not_put_the_others_in_dispute():
    truth = squares()
    page, table = page_for({"a": truth, "b": np.roll(truth, 1, 1), "odd": truth * (truth > 4)}, truth)
    drawn = dict(zip(table.sort("rank")["method"], page.overlays, strict=True))
    assert [meaning_at(drawn[name], 24, 24, 96) for name in ("a", "b", "odd")] == ["agreed", "agreed", [*KEY][2]]


def test_a_large_image_is_shown_where_the_methods_disagree():
    truth = squares(2100, 1900)
    page, _ = page_for({"true": truth, "flawed": np.where(truth > 6, 0, truth)}, truth)
    assert "rows 1063–2086, columns 1063–2086" in page.sections["masks"]


def test_a_recommendation_of_format_1_shows_its_own_rule():
    columns = "image method recommended rank score note foreground edge_fit smoothness consensus_dice parseg_score"
    rows = [
        ("i", "a", True, 1, 0.36, None, 0.2, 0.8, 0.5, 0.6, 1.0),
        ("i", "b", False, None, None, "all background", 0.0, *[None] * 4),
    ]
    page = page_of({"recommend": pl.DataFrame(rows, columns.split(), orient="row")})
    assert page.headline == "a is the provisional pick."
    assert "a 1 0.360 0.800 0.500 0.600" in page.sections["masks"]
    assert "edge_fit × smoothness × (3 + consensus_dice) / 4" in page.sections["masks"]


def test_show_chooses_the_images_with_and_without_ground_truth(tmp_path):
    folders = write_collection(tmp_path, ["near", "far"], images=6)
    results = segassess("run", tmp_path / "run", parseg=True, repeats=2, show=["img4.tif", "img[12]"], **folders)
    page = Page(results.out)
    for section in ("gallery", "masks"):
        assert set(re.findall(r"img\d", page.sections[section])) == {"img1", "img2", "img4"}
    assert not (results.out / "recommended").exists()
    picks = results.table("recommend").filter("recommended").join(results.table("region"), on=["image", "method"])
    assert "The provisional pick" in page.sections["no-reference"]
    assert f"f1_iou50 of {picks['f1_iou50'].mean():.3f}, against" in page.sections["no-reference"]
    numbers = Page(segassess("report", tmp_path / "again", results=results.out, show="*").out).sections["masks"]
    assert numbers.count("score = edge_fit × agreement") == 6
    refused = segassess("run", tmp_path / "typo", show="img9", status=2, **folders)
    assert "--show img9 matches none of the images" in " ".join(refused.text.split())


def test_the_check_follows_the_direction_of_the_primary_metric():
    tables = pixel_results({"a": [0.9, 0.9], "b": [0.6, 0.6]})
    tables |= comparison_tables(tables, CompareOptions(primary=("pixel:fdr",), metrics=("pixel:fdr",)), {})
    page = page_of(tables | {"parseg": parseg({"a": [1, 1], "b": [2, 2]})})
    best = tables["pixel"]["fdr"].min()
    assert "closely follows the true order of the masks (mean τx 1.000" in page.text
    assert f"fdr of {best:.3f}, against {best:.3f} for the best" in page.text
