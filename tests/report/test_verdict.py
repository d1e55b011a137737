"""The verdict says what the tests support, and no more."""

import numpy as np
import polars as pl
import pytest
from scipy import stats

from segassess_pixel.totals import pixel_tables
from tests.compare.tables import pixel_table
from tests.report.pages import Page, compared, page_of, pixel_results
from tests.support import METHODS, NUCLEI, needs_data, segassess

BASE = np.linspace(0.5, 0.7, 12).round(3)
STEPS = np.arange(1, 13) / 1000
WOBBLE = STEPS * (-1) ** np.arange(12)  # its mean is −0.0005


@needs_data
def test_the_nuclei_get_the_known_verdict(tmp_path):
    folders = {"gtDir": NUCLEI / "gt", "predDir": [NUCLEI / method for method in METHODS]}
    page = Page(segassess("run", tmp_path, **folders).out)
    assert page.headline == "classical leads, but cannot be separated from any other method."
    for statement in (
        "classical scores 0.549 on object f1_iou50",
        "0.021 ahead of unet.",
        "classical also leads, with 0.436 against 0.370 for unet",  # 2 × 1355 / (4152 + 2070); 2 × 1142 / (4152 + 2018)
        "Friedman’s p = 0.000531",
        "classical unet-dice +0.035 44 16 0.00273 0.0164",
        "your count of objects would be off by −50%",  # 2,070 of 4,152
        "unet-dice, last by objects, has the highest mean pixel f1 (0.836)",
    ):
        assert statement in page.sections["verdict"]
    assert "classical misses 33%, splits 0.5% and merges 39% of the 4,152 true objects" in page.sections["failures"]
    assert list(page.sections) == ["verdict", "scores", "failures", "gallery", "selection", "notices", "reference"]


@pytest.mark.parametrize(
    ("scores", "headline"),
    [
        ({"a": BASE, "b": BASE + STEPS, "c": BASE - STEPS}, "b is the best method on pixel f1."),
        ({"a": BASE, "b": BASE + WOBBLE}, "a leads, but cannot be separated from b."),
        ({"a": BASE, "b": BASE + WOBBLE, "c": BASE - 0.1}, "a leads, but cannot be separated from b."),
        ({"a": BASE[:5], "b": BASE[:5] + 0.2}, "b leads, but 5 images are too few to call it best."),
        ({"a": BASE[:1], "b": BASE[:1] + 0.2}, "b leads, but 1 image is too few to call it best."),
        ({"a": BASE, "b": BASE}, "No method leads: all score 0.600 on pixel f1."),
        ({"a": BASE, "b": BASE, "c": BASE - 0.1}, "a and b share the lead."),
        ({"a": BASE}, "a scores 0.600 on pixel f1."),
    ],
)
def test_headlines(scores, headline):
    assert page_of(compared(pixel_results(scores))).headline == headline


def test_too_few_images_say_how_many_are_needed():
    verdict = page_of(compared(pixel_results({"a": BASE[:5], "b": BASE[:5] + 0.2}))).sections["verdict"]
    assert "at least 6 are needed" in verdict  # 2 / 2^6 < 0.05 < 2 / 2^5
    assert "cannot be separated" not in verdict


def test_wins_are_counted_for_the_leader_whatever_its_name():
    lead = np.where(np.arange(12) == 0, -0.001, STEPS)
    for leader, other in ("az", "za"):
        verdict = page_of(compared(pixel_results({leader: BASE + lead, other: BASE}))).sections["verdict"]
        assert f"{leader} is separated from {other}. Its lead over {other} is 0.006 (95% interval 0.004 to" in verdict
        assert f"{leader} {other} +0.006 11 1 {stats.wilcoxon(lead).pvalue:.3g}" in verdict


def test_winning_most_images_does_not_take_the_lead():
    steady = np.full(20, 0.8)
    erratic = np.append(steady[1:] + np.arange(1, 20) / 1000, 0)
    page = page_of(compared(pixel_results({"steady": steady, "erratic": erratic})))
    assert page.headline == "steady leads, but cannot be separated from erratic."
    assert "steady erratic +0.031 1 19" in page.text


def test_a_pooled_leader_that_differs_is_named():
    tables = pixel_results({"a": [0.9, 0.9, 0.5], "b": [0.6, 0.6, 0.8]}, pixels=[100, 100, 9800])
    assert "b leads instead, with 0.796 against 0.508" in page_of(tables).sections["verdict"]


def test_pooling_may_part_methods_that_share_the_lead():
    tables = pixel_results({"a": [0.5, 0.9], "b": [0.9, 0.5]}, pixels=[100, 900])
    assert "pooled, a leads, with 0.860 against 0.540 for b." in page_of(tables).sections["verdict"]


def test_lower_is_better_where_the_metric_says_so():
    page = page_of(compared(pixel_results({"a": BASE, "b": BASE + STEPS}), primary="pixel:fnr"))
    assert page.headline == "b is the best method on pixel fnr."
    assert "pixel fnr; lower is better" in page.text
    assert "<b>0.394</b>" in page.html


def test_without_a_ranking_no_winner_is_claimed():
    page = page_of(pixel_results({"a": BASE, "b": BASE + 0.2}))
    assert page.headline == "b has the highest mean pixel f1; no tests were run."
    assert "best" not in page.sections["verdict"]
    assert f"0.800 ± {BASE.std(ddof=1):.3f}" in page.sections["scores"]
    assert page.html.count("<b>0.200</b>") > page.html.count("<b>0.400</b>") == 0  # such as fnr, where lower is better


@pytest.mark.parametrize("later", [{"c": BASE + 0.25}, {"a": BASE + 0.25}])
def test_a_ranking_of_other_scores_is_not_believed(later):
    scores = {"a": BASE, "b": BASE + 0.2}
    tables = compared(pixel_results(scores)) | pixel_results(scores | later)
    assert page_of(tables).headline == f"{next(iter(later))} has the highest mean pixel f1; no tests were run."


def test_a_failure_counts_as_the_worst_score():
    counts = pixel_results({"a": [0.5, 0.5], "b": [0.9, 0]})["pixel"]
    found_nothing = counts.with_columns(fp=pl.when(pl.col("tp") > 0).then("fp").otherwise(0))
    verdict = page_of(compared(pixel_tables(found_nothing), primary="pixel:precision")).sections["verdict"]
    assert "a scores 0.500 on pixel precision" in verdict
    assert "it counts as the worst: b on 1 image" in verdict


def test_the_page_reads_the_verdict_and_does_not_decide_it():
    tables = compared(pixel_results({"a": BASE, "b": BASE + WOBBLE}))
    tables["ranking"] = tables["ranking"].with_columns(best=pl.col("rank") == 1)
    assert page_of(tables).headline == "a is the best method on pixel f1."


def test_several_primary_metrics_open_with_their_mean_rank():
    page = page_of(compared(pixel_results({"a": BASE, "b": BASE + STEPS}), primary="pixel:f1,pixel:fnr"))
    assert page.headline == "b is the best method on the mean rank by pixel f1 and pixel fnr."
    assert "pixel fnr b leads, and is separated" in page.text


def test_the_margin_and_the_held_out_score():
    scores = {"a": BASE, "b": BASE + WOBBLE} | dict.fromkeys("cde", BASE - 0.1)
    tables = compared(pixel_results(scores), margin=0.02)
    verdict = page_of(tables, options={"alpha": 0.05, "margin": 0.02}).sections["verdict"]
    assert "b is no worse than a by more than 0.02. That is not shown for c, d or e." in verdict
    assert f"the winner scores {tables['overall']['held_out'][0]:.3f}" in verdict


def test_the_verdict_names_whose_faults_removed_or_emptied_images():
    record = {
        "skipped": {"hard": "no file", "torn": "damaged"},
        "faults": {"hard": ["b"], "torn": ["ground_truth"]},
        "emptied": {"a": {"i003": "no file"}},
    }
    page = page_of(compared(pixel_results({"a": BASE, "b": BASE + STEPS}), records=[record]), **record)
    assert page.headline == "b leads, but it has no result for 1 image, and cannot be called best."
    for statement in (
        "Faults in b removed 1 image (hard).",
        "Faults in the ground truth removed 1 image (torn).",
        "a was scored as empty on 1 image (i003)",
    ):
        assert statement in page.sections["verdict"]


def test_frames_count_as_one():
    tables = pixel_results({"a": BASE, "b": BASE + STEPS})
    record = {"series": dict.fromkeys(tables["pixel"]["image"], "cells")}
    page = page_of(compared(tables, records=[record]))
    assert page.headline == "b leads, but 1 time series is too few to call it best."
    assert "--groupBy image" in page.sections["verdict"]


def test_groups_are_the_unit():
    variables = {f"i{image:03}": {"well": "AAAAAAAAAABC"[image]} for image in range(12)}
    tables = compared(pixel_results({"a": BASE, "b": BASE + STEPS}), variables, group_by=("well",))
    page = page_of(tables, options={"groupBy": ["well"]})
    assert page.headline == "b leads, but 3 groups are too few to call it best."
    means = [BASE[:10].mean(), BASE[10], BASE[11]]
    assert f"{np.mean(means):.3f} ± {np.std(means, ddof=1):.3f}" in page.sections["scores"]
    assert "averaged within each well (n = 3)" in page.sections["reference"]


def test_strata_have_their_own_findings():
    variables = {f"i{image:03}": {"tissue": "lung" if image < 6 else "skin"} for image in range(12)}
    lead = np.where(np.arange(12) < 6, -STEPS, 0.1 + STEPS)
    tables = compared(pixel_results({"a": BASE, "b": BASE + lead}), variables, stratify_by=("tissue",))
    verdict = page_of(tables, options={"stratifyBy": ["tissue"]}).sections["verdict"]
    assert "By tissue Another method has the best mean in lung." in verdict
    assert "lung a leads, and is separated from every other method. 6" in verdict
    assert "skin b leads, and is separated from every other method. 6" in verdict


def test_each_class_has_its_own_leader():
    first, second = (
        pixel_results({"a": BASE, "b": BASE + sign * STEPS}, cls=cls)["pixel"] for cls, sign in ((1, 2), (7, -1))
    )
    page = page_of(compared(pixel_tables(pl.concat([first, second]))))
    assert page.headline == "b is the best method on pixel f1 over 2 classes."
    assert "1 b leads, and is separated" in page.text
    assert "7 a leads, and is separated" in page.text
    assert page.figures == ["scores-pixel-class1", "scores-pixel-class7"]


def test_false_alarms_in_blank_images_are_charged_with_or_without_compare():
    good, better, empty, alarm = (80, 20, 20, 80), (90, 10, 10, 90), (0, 0, 0, 200), (0, 1, 0, 199)
    tables = pixel_tables(pixel_table(clean=[good] * 4 + [empty] * 16, eager=[better] * 4 + [alarm] * 16))
    tested = page_of(compared(tables))
    assert tested.headline == "clean is the best method on pixel f1."
    for page in (tested, page_of(tables)):
        for statement in (
            "over 4 images, clean scores 0.800",
            "0.620 ahead of eager",
            "worst score: eager on 16 images",
        ):
            assert statement in page.sections["verdict"]


@pytest.mark.parametrize("also_fails", [False, True])
def test_a_failure_without_a_worst_value_is_named_and_given_no_number(declare, also_fails):
    @declare(better="lower")
    def misses_per_hit(c):
        return c.fn / c.tp

    scores = {"a": np.r_[0 if also_fails else 0.5, BASE], "b": np.r_[0, 0, BASE[1:] - 0.1]}
    page = page_of(compared(pixel_results(scores), primary="pixel:misses_per_hit"))
    assert page.headline == "a is the best method on pixel misses_per_hit."
    assert "a method that failed has no mean" in page.sections["verdict"]
    assert "failed on 2 images" in page.sections["scores"]
    assert "e+0" not in page.sections["verdict"]
