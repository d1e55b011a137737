"""Scores and totals, from the counts of each image. `gather` calls this on stacked shards."""

import polars as pl

from segassess_common.metrics import score
from segassess_common.tables import Tables
from segassess_common.tables.averages import class_averages
from segassess_common.tables.frames import summed, with_scores
from segassess_common.tables.schema import IMAGE_KEYS
from segassess_pixel.metrics import COUNTS, PixelCounts


def pixel_tables(counts: pl.DataFrame, confusion: pl.DataFrame | None = None) -> Tables:
    """`counts` has the keys and counts of the `pixel` table; `confusion` exists only for class masks."""
    counts = counts.select(*IMAGE_KEYS, *COUNTS)
    totals = scored(summed(counts, ["method", "class"], COUNTS))
    in_a_mask = (pl.col("tp") + pl.col("fp") + pl.col("fn") > 0).any().over("class")
    totals = totals.with_columns(pl.when(in_a_mask).then(pl.exclude("method", "class", *COUNTS)))
    tables = {"pixel": scored(counts), "pixel_total": totals}
    if confusion is not None:
        pooled = scored(summed(counts, ["method"], COUNTS))
        tables["pixel_average"] = class_averages("pixel", tables["pixel_total"], pooled)
        tables["confusion"] = confusion
        tables["confusion_total"] = summed(confusion, ["method", "gt_class", "pred_class"], ["pixels"])
    return tables


def scored(counts: pl.DataFrame) -> pl.DataFrame:
    evidence = PixelCounts(*(counts[name].cast(pl.Float64).to_numpy() for name in COUNTS))
    return with_scores(counts, score("pixel", evidence))
