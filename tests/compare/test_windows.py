"""Estimates for a collection from drawn windows, and the forecast of how many more it takes."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

from benchmarks.accuracy import annotating, slides
from benchmarks.accuracy.slides import Errors
from segassess_common.errors import InputError
from segassess_compare.compare import comparison_tables
from segassess_compare.options import Options
from segassess_report.options import PAGE
from segassess_report.options import Options as ReportOptions
from segassess_report.page import report_files
from tests.compare.tables import compared, score_table


def tiles_of(lead=0.1, glass=0.0):
    return slides.collection(np.random.default_rng(0), Errors(lead=lead), glass)


def verdicts(tables, records, **options):
    return comparison_tables(tables, Options(**options), {}, records)


def test_every_estimate_is_the_pooled_score_and_counts_are_the_collections():
    tables, records = slides.drawn(tiles_of(glass=0.5), 64)
    images = tables["region"]["image"].unique().to_list()
    histogram = score_table(["a", "b"], images, n_gt=np.full((2, 64), 20), ks=np.ones((2, 64)))
    ranking = verdicts(tables | {"histogram": histogram.with_columns(feature=pl.lit("area"))}, records)["ranking"]
    assert set(ranking["unit"]) == {"window"}
    assert ranking["median"].count() == 0
    for level, metric in (
        ("pixel", "f1"),
        ("pixel", "mcc"),
        ("pixel", "specificity"),
        ("region", "aji"),
        ("region", "count_error"),
    ):
        rows = ranking.filter(level=level, metric=metric)
        scale = 16 if metric == "count_error" else 1
        assert rows["mean"].to_list() == pytest.approx((scale * tables[f"{level}_total"][metric]).to_list())
        assert ((rows["mean_low"] < rows["mean"]) & (rows["mean"] < rows["mean_high"])).all()


def test_the_interval_of_a_total_is_that_of_a_simple_random_sample():
    tables, records = slides.drawn(tiles_of(), 200)
    errors = tables["region"].filter(method="a")["count_error"].to_numpy()
    row = verdicts(tables, records, metrics="count_error")["ranking"].filter(metric="count_error").row(0, named=True)
    assert row["mean_high"] - row["mean"] == pytest.approx(1024 * 1.98 * stats.sem(errors), rel=0.02)


def test_empty_windows_are_no_evidence():
    tiles = tiles_of(lead=0.5).with_columns(pl.col("tp", "fp", "fn") * (pl.col("image") < "window0004"))
    many, few = (slides.verdict(*slides.drawn(tiles, count)) for count in (40, 4))
    assert many.select("best", "n_units", "more_units").row(0) == (False, 4, 20)
    assert_frame_equal(many.drop("more_units"), few.drop("more_units"))


def test_a_stratum_is_estimated_from_its_own_windows_whatever_the_groups():
    tables, records = slides.drawn(tiles_of(), 40)
    facts = {f"window{n:04}": {"half": str(n // 20), "well": "A"} for n in range(40)}
    found = comparison_tables(tables, Options(stratify_by=("half",), group_by=("well",)), facts, records)["overall"]
    assert_frame_equal(found.filter(stratum="0").drop("stratum"), slides.verdict(*slides.drawn(tiles_of(), 20)))
    assert found["n_units"].max() == 40


def test_windows_of_two_draws_are_refused():
    tables, records = slides.drawn(tiles_of(), 8)
    records[0]["regions"]["window0000"]["probability"] = 0.5
    with pytest.raises(InputError, match="different probabilities"):
        verdicts(tables, records)


def test_the_page_shows_estimates_and_no_mean_over_windows():
    tables, records = slides.drawn(tiles_of(lead=0.02), 30)
    records[0] |= {"stage": "region", "version": "0"}
    for own in (tables, tables | verdicts(tables, records)):
        page = report_files(own, records, ReportOptions())[PAGE].decode()
        assert "On average" not in page
        assert "Mean ±" not in page
        assert f"{tables['region_total']['f1_iou50'][0]:.3f}" in page
    assert "In the whole collection, as estimated from 30 windows" in page


def test_intervals_cover_where_errors_cluster():
    found = annotating.rates(annotating.by_windows(Errors(0.1)), 100)
    assert min(found["score covered"], found["difference covered"]) >= 90


def more_images(lead, count=40, **options):
    """For differences with a standard deviation of 0.1."""
    noise = stats.zscore(stats.norm.ppf((np.arange(count) + 0.5) / count), ddof=1) / 10
    table = score_table(f1_iou50=[0.5 + lead + noise, np.full(count, 0.5)])
    return compared(region=table, options=options)["overall"]["more_units"][0]


def test_the_forecast_is_the_sample_size_of_a_paired_t_test():
    # At a power of 0.8, an effect of a quarter of a standard deviation takes 128 pairs.
    assert 40 + more_images(0.025) == pytest.approx(128, rel=0.15)
    assert 40 + more_images(0, margin=0.025) == pytest.approx(128, rel=0.15)


def test_no_forecast_is_made_for_a_settled_verdict_or_for_methods_that_look_equal():
    assert more_images(0.1) == more_images(0, margin=0.1) == 0
    assert more_images(0.005) is None
    assert more_images(0.1, count=4) == 2
