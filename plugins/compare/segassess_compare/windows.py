"""Drawn windows as the units. All had the same chance, so their pooled counts estimate those of the collection."""

from collections.abc import Collection, Mapping

import numpy as np
import polars as pl

from segassess_common.tables.frames import summed
from segassess_common.tables.scores import ImageScores, image_scores
from segassess_compare.intervals import ROUNDING
from segassess_compare.jackknife import as_scores, jackknife_values, owners, without_each
from segassess_compare.units import Stratum
from segassess_pixel import totals as pixel
from segassess_pixel.metrics import COUNTS
from segassess_region import totals as region
from segassess_region.boundary.metrics import DIAGONAL, UNIT

SOURCES = {"pixel": "pixel", "region": "region_counts"}  # by level, the table with its counts


def window_scores(
    tables: Mapping[str, pl.DataFrame], scored: Collection[ImageScores], stratum: Stratum, probability: float
) -> list[ImageScores]:
    """For the classes of one level. A count, such as `count_error`, is that of the whole collection."""
    some = next(iter(scored))
    windows = [image for image in some.images if image in stratum.units]
    if SOURCES.get(some.level) not in tables or not windows:
        return []
    counts = tables[SOURCES[some.level]].filter(pl.col("image").is_in(windows))
    keys = owners(counts)
    parts = _summands(some.level, counts)
    shared = parts.select(pl.col(name).max() for name in (UNIT, DIAGONAL) if name in parts).to_dicts()
    parts = parts.drop(UNIT, DIAGONAL, strict=False).with_columns(pl.exclude(*keys, "image") / probability)
    whole = summed(parts, keys, parts.drop(*keys, "image").columns).with_columns(image=pl.lit(""))

    def scores_of(sums: pl.DataFrame) -> list[ImageScores]:
        sums = sums.with_columns(pl.lit(value).alias(name) for row in shared for name, value in row.items())
        table = pixel.scored(sums) if some.level == "pixel" else region.scored(sums)
        return image_scores(some.level, table.with_columns(sums.select(keys)), some.metrics)

    occupied = parts.filter(pl.sum_horizontal("tp", "fp", "fn") > 0)
    return [
        _of_class(pooled, left_out, set(occupied.filter(pl.col("class") == pooled.cls)["image"]))
        for pooled, left_out in zip(
            scores_of(whole), scores_of(without_each(parts, keys, "image", windows)), strict=True
        )
    ]


def _summands(level: str, counts: pl.DataFrame) -> pl.DataFrame:
    if level == "pixel":
        return counts.select(*owners(counts), "image", *COUNTS)
    if "reference" not in counts:
        return region.summands(counts)
    parts = counts.partition_by("reference", as_dict=True)
    return pl.concat(region.summands(part).with_columns(reference=pl.lit(name)) for (name,), part in parts.items())


def _of_class(pooled: ImageScores, left_out: ImageScores, occupied: set[str]) -> ImageScores:
    """An empty window that does not move a score is no evidence, and must not count as a win for its leader."""
    moves = ~np.isclose(left_out.values, pooled.values, 1000 * ROUNDING, 1000 * ROUNDING, equal_nan=True)
    kept = moves.any(axis=1, keepdims=True) | np.isin(left_out.images, list(occupied))
    values = jackknife_values(list(pooled.metrics.values()), pooled.values[..., 0], left_out.values, kept)
    return as_scores(pooled, left_out.images, values)
