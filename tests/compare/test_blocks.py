"""Verdicts from spatial blocks, where images are too few."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

from benchmarks.accuracy import annotating, slides
from benchmarks.accuracy.slides import Errors
from segassess_compare.blocks import WIDENING
from tests.compare.tables import compared
from tests.support import segassess, write_images

HEADLINES = {"metrics": ("pixel:f1", "region:pq", "region:aji")}


def objects_of(*counts, lead=0.1, seed=0):
    random = np.random.default_rng(seed)
    errors = Errors(lead=lead)
    return pl.concat(slides.slide_objects(random, errors, count, f"s{n}") for n, count in enumerate(counts))


def verdicts(objects, variables=None, **options):
    return compared(variables, options=HEADLINES | options, **slides.slide_tables(objects))


@pytest.mark.parametrize("primary", ["region:f1_iou50", "region:pq", "region:sensitivity", "pixel:f1"])
def test_one_slide_gets_a_verdict_and_keeps_its_score(primary):
    objects = objects_of(2000)
    level, metric = primary.split(":")
    overall = verdicts(objects, primary=primary)["overall"]
    assert overall.select("method", "best", "unit", "n_units").row(0) == ("a", True, "block", 8)
    assert overall["mean"].to_list() == pytest.approx(slides.slide_tables(objects)[level][metric].to_list())
    assert (overall["mean_low"] < overall["mean"]).all()
    assert overall["difference_high"][1] < 0


def test_the_interval_of_a_share_is_the_widened_t_interval_of_the_blocks():
    objects = objects_of(1600).filter(pl.col("outcome") != "fp")
    x, y, found = objects.filter(method="a").select("centroid_x", "centroid_y", pl.col("outcome") == "tp")
    blocks = [np.arange(1600)]
    for along in (x, y, x):
        blocks = [half for block in blocks for half in np.split(block[along.to_numpy()[block].argsort()], 2)]
    shares = np.array([found.to_numpy()[block].mean() for block in blocks])
    row = verdicts(objects, primary="region:sensitivity")["overall"].row(0, named=True)
    assert row["mean_high"] == pytest.approx(shares.mean() + WIDENING * stats.t.ppf(0.975, 7) * stats.sem(shares))


@pytest.mark.parametrize(
    ("counts", "primary"), [([999], ()), ([400] * 6, ()), ([2000], "region:aji"), ([2000], "pq,pixel:f1")]
)
def test_images_stay_the_unit_where_blocks_are_needless_or_cannot_serve(counts, primary):
    assert set(verdicts(objects_of(*counts), primary=primary)["overall"]["unit"]) == {"image"}


def test_slides_weigh_alike_and_what_sets_them_apart_is_taken_as_given():
    random = np.random.default_rng(0)
    parts = [slides.slide_objects(random, Errors(rate=rate), n, f"s{n}") for rate, n in ((0.05, 3000), (0.5, 1000))]
    row = verdicts(pl.concat(parts))["overall"].row(0, named=True)
    assert row["mean_low"] < (0.95 + 0.5) / 2 < row["mean_high"] < row["mean_low"] + 0.08


def test_frames_that_repeat_each_other_add_no_certainty():
    frame = objects_of(1500, lead=0.01)
    film = pl.concat(frame.with_columns(image=pl.lit(f"film_t{time}")) for time in range(7))
    assert_frame_equal(verdicts(film)["overall"], verdicts(frame)["overall"])


def test_each_stratum_has_the_unit_and_the_rows_that_it_would_have_alone():
    objects = objects_of(1200, 100, 100, 100, 100, 100)
    kinds = {f"s{n}": {"kind": "crop" if n else "slide"} for n in range(6)}
    overall = verdicts(objects, kinds, stratify_by="kind")["overall"]
    assert dict(overall["stratum", "unit"].rows()) == {"(all)": "image", "crop": "image", "slide": "block"}
    assert_frame_equal(overall.filter(stratum="slide").drop("stratum"), verdicts(objects.filter(image="s0"))["overall"])


def test_a_rare_class_gets_no_verdict_and_cannot_decide_the_overall_one():
    common = objects_of(2000, lead=0).filter(method="a")
    rare = common.filter(outcome="tp").head(1).with_columns(pl.lit(2, pl.Int32).alias("class"))
    missed = common.filter(outcome="fn").head(1).with_columns(rare.select("class", "gt_label", "^centroid.*$"))
    found = verdicts(pl.concat([common, rare, pl.concat([common, missed]).with_columns(method=pl.lit("b"))]))
    assert dict(found["ranking"].filter("primary")["class", "unit"].rows()) == {1: "block", 2: "image"}
    assert found["overall"].select("unit", "best", "difference").row(1) == ("block", False, pytest.approx(-0.5))
    assert not found["overall"]["best"].any()


def test_a_blank_image_and_the_order_of_rows_change_nothing():
    objects = objects_of(1500)
    tables = slides.slide_tables(objects)
    counts = tables["region"].select("method", "image", "class", "tp", "fp", "fn")
    blank = counts.with_columns(pl.col("tp", "fp", "fn") * 0, image=pl.lit("blank"))
    more = slides.count_tables(pl.concat([counts, blank])) | {
        "objects": objects.sample(fraction=1, shuffle=True, seed=0)
    }
    assert_frame_equal(compared(options=HEADLINES, **more)["overall"], verdicts(objects)["overall"])


def test_intervals_cover_where_errors_cluster():
    found = annotating.rates(annotating.by_blocks(Errors(0.05), objects=1000), 100)
    assert min(found["score covered"], found["difference covered"]) >= 90


def test_run_and_the_stages_agree_and_say_what_the_claim_is_about(tmp_path):
    labels = np.arange(1, 1025, dtype=np.uint16).reshape(32, 32)
    random, cell = np.random.default_rng(0), np.pad(np.ones((4, 4), np.uint16), 1)
    truth, *methods = (
        write_images(tmp_path / name, {"slide": np.kron(labels * (random.random(labels.shape) >= rate), cell)})
        for name, rate in (("gt", 0), ("good", 0.05), ("poor", 0.3))
    )
    run = segassess("run", tmp_path / "run", gtDir=truth, predDir=methods, primary="pixel:f1")
    page = (tmp_path / "run" / "report.html").read_text("utf-8")
    assert "is the best method" in page
    assert "about these images, and not about new ones" in page
    assert "8 spatial blocks with equally many" in page
    assert "8 images" not in page
    apart = segassess("compare", tmp_path / "apart", results=tmp_path / "run", primary="pixel:f1")
    assert_frame_equal(apart.table("overall"), run.table("overall"))
