"""Whether a method is as good as a person."""

import html

import numpy as np
import polars as pl
import pytest
from scipy.ndimage import label

from segassess import evaluate
from tests.annotators.panel import ANNOTATORS, IMAGES, QUICK, folders, masks, slide
from tests.review.annotator import correct_in_qupath
from tests.support import segassess, write_images

MANY = tuple(f"img{n}" for n in range(20))


@pytest.mark.parametrize(("primary", "margin"), [("region:f1_iou50", None), ("pixel:fnr", 0.12)])
def test_the_four_findings(primary, margin):
    methods = {name: masks(name, MANY, misses) for name, misses in (("good", 0), ("peer", 0.15), ("poor", 0.6))}
    people = {who: masks(who, MANY) for who in ANNOTATORS[:2]}
    found = evaluate(people, methods, primary=primary, margin=margin, **QUICK).versus_annotators
    assert found["verdict"].to_list() == ["better", "within_margin" if margin else "not_shown", "worse"]


def test_only_the_end_that_speaks_for_a_method_allows_for_its_rivals():
    people, method = {who: masks(who, MANY) for who in ANNOTATORS[:2]}, masks("m", MANY)
    alone = evaluate(people, {"m": method}, **QUICK).versus_annotators.row(0, named=True)
    among = evaluate(people, dict.fromkeys("mno", method), **QUICK).versus_annotators.row(0, named=True)
    assert among["difference_low"] < alone["difference_low"]
    assert among["difference_high"] == alone["difference_high"]


def test_one_slide_is_compared_by_blocks():
    found = evaluate({who: {"s": slide(who)} for who in ("ann", "bob")}, {"m": {"s": slide("m", 0)}}, **QUICK)
    row = found.versus_annotators.row(0, named=True)
    assert (row["unit"], row["verdict"]) == ("block", "better")
    assert row["annotators_mean"] == pytest.approx(found.region_annotators["f1_iou50"].mean())


def test_drawn_windows_are_compared_by_their_pooled_counts(tmp_path):
    given = {name: write_images(tmp_path / name, {"s": slide(name)}) for name in ("m", "n", "images")}
    options = {"predDir": [given["m"], given["n"]], "intDir": given["images"], "workers": 1}
    asked = segassess("review", tmp_path / "asked", ask="regions", questions=8, **options)
    table = asked.table("review_regions")
    people = [
        correct_in_qupath(asked.out, table, {"s": label(slide(who))[0]}, tmp_path / who) for who in ("ann", "bob")
    ]
    found = evaluate(people, options["predDir"], **QUICK)
    row = found.versus_annotators.row(0, named=True)
    counts = found.region_annotators.group_by("reference").agg(pl.sum("tp_iou50", "n_gt", "n_pred"))
    assert row["unit"] == "window"
    assert row["mean"] == pytest.approx(found.region_total.filter(method="m")["f1_iou50"].mean())
    assert row["annotators_mean"] == pytest.approx(
        (2 * counts["tp_iou50"] / (counts["n_gt"] + counts["n_pred"])).mean()
    )


def test_the_difference_is_against_the_same_references():
    """In the images that only ann did, the method is perfect; they say nothing about people."""
    references = {"ann": masks("ann"), "bob": masks("bob", IMAGES[:5], 0.4), "cy": masks("cy", IMAGES[2:6])}
    results = evaluate(references, {"m": masks("ann") | masks("m", IMAGES[:6])}, **QUICK)
    people = results.region_annotators.group_by("image", "reference").agg(people=pl.mean("f1_iou50"))
    both = results.region.join(people, on=["image", "reference"]).group_by("image").agg(pl.mean("f1_iou50", "people"))
    row = results.versus_annotators.row(0, named=True)
    assert row["n_units"] == 6
    assert row["annotators_mean"] == pytest.approx(both["people"].mean())
    assert row["difference"] == pytest.approx(np.mean((both["f1_iou50"] - both["people"]).to_numpy()))


def test_the_page_has_the_band_the_finding_and_whose_objects_it_shows(tmp_path):
    options = folders(tmp_path, ann=masks("ann", IMAGES[1:])) | QUICK
    options["predDir"] = options["predDir"][1:]
    run = segassess("run", tmp_path / "out", annotator=["ann", "<b>ob", "cy"], **options)
    page = (run.out / "report.html").read_text(encoding="utf-8")
    assert "is worse than a person" in page
    assert "poor is worse than a person" in run.text
    assert page.count('class="interval banded"') == 2
    agreement = run.table("region_annotators").filter(pl.col("reference") != "ann")
    typical = agreement.group_by("reference").agg(pl.mean("f1")).sort("f1")["reference"][-1]
    assert f"against <b><bdi>{html.escape(typical)}</bdi></b> alone" in page
    assert "<b>ob" not in page
