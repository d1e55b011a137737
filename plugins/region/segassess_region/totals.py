"""Scores and totals, from the sums of each image. `gather` calls this on stacked shards."""

import numpy as np
import polars as pl

from segassess_common import counts as shared
from segassess_common.errors import InputError
from segassess_common.metrics import score
from segassess_common.tables import Tables
from segassess_common.tables.averages import class_averages
from segassess_common.tables.frames import summed, with_scores
from segassess_common.tables.schema import IMAGE_KEYS
from segassess_common.units import PIXEL, UNNAMED, unit_in_words
from segassess_region.boundary.metrics import BOUNDARY_COLUMNS, DIAGONAL, DISTANCES, OPTIONAL, UNIT, BoundaryCounts
from segassess_region.metrics import COUNT_COLUMNS, SWEEP_COLUMNS, SWEEP_PERCENTS, RegionCounts, shown_counts

SWEPT = (shared.precision, shared.sensitivity, shared.f1, shared.iou)


def region_tables(counts: pl.DataFrame, *, by_class: bool) -> Tables:
    """Every table but `objects`, from the `region_counts` table."""
    if UNIT in counts and UNNAMED in counts[UNIT]:  # joined with tables of format 1
        counts = counts.with_columns(pl.col(UNIT).replace("given", UNNAMED))
    counts = _complete(counts)
    totals = _pooled(counts, ["method", "class"])
    tables = {
        "region": scored(counts),
        "region_total": scored(totals),
        "region_sweep": _sweep(counts, totals),
        "region_counts": counts,
    }
    if by_class:
        pooled = scored(_pooled(counts, ["method"]))
        tables["region_average"] = class_averages("region", tables["region_total"], pooled)
    return tables


def untyped_tables(counts: pl.DataFrame) -> Tables:
    """The scores that ignore type, from the `region_untyped_counts` table."""
    counts = _complete(counts)
    return {
        "region_untyped": scored(counts),
        "region_untyped_total": scored(_pooled(counts, ["method"])),
        "region_untyped_counts": counts,
    }


def summands(counts: pl.DataFrame) -> pl.DataFrame:
    """What each row of `region_counts` adds to the totals."""
    return _pooled(_complete(counts), list(IMAGE_KEYS))


def _complete(counts: pl.DataFrame) -> pl.DataFrame:
    """Without the counts that were not measured in every image."""
    return counts.drop(c for columns in OPTIONAL.values() for c in columns if c in counts and counts[c].has_nulls())


def _pooled(counts: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    if UNIT not in counts.columns:
        return summed(counts, keys, COUNT_COLUMNS)
    units = dict(counts.unique(UNIT, keep="first", maintain_order=True).select(UNIT, "image").iter_rows())
    if len(units) > 1:
        found = " and ".join(f"{image} in {unit_in_words(unit)}" for unit, image in units.items())
        if PIXEL in units:
            raise InputError(
                f"Only some ground-truth files give a pixel size: {found}. Give one for all with --spacing."
            )
        raise InputError(f"Distances were measured in different units: {found}. Score all with one --distanceUnit.")
    # Format 1 has no diagonal. A total that needs one is then undefined, rather than a mean over the easy images.
    if DIAGONAL not in counts:
        counts = counts.with_columns(pl.lit(None, pl.Float64).alias(DIAGONAL))
    sums = summed(
        _with_penalties(counts), [*keys, UNIT], [*COUNT_COLUMNS, *(c for c in BOUNDARY_COLUMNS if c in counts)]
    )
    return sums.with_columns(pl.lit(counts[DIAGONAL].max(), pl.Float64).alias(DIAGONAL))


def _with_penalties(counts: pl.DataFrame) -> pl.DataFrame:
    """Charge the diagonal for a missing distance: for the masks, and for each true object if none is overlapped."""
    diagonal = pl.col(DIAGONAL).fill_null(np.nan)
    no_outline = (pl.col("outlined_images") == 0) & (pl.col("surface_pixels") > 0)
    no_elements = (pl.col("weighted_images") == 0) & (pl.col("surface_area") > 0)
    no_match = pl.when(pl.col("aji_intersection") == 0).then("n_gt").otherwise(0)
    missing = {  # by the count that they join: how many distances are missing, and which
        "outlined_images": (no_outline.cast(pl.Int64), [*DISTANCES, "hausdorff95_max"]),
        "weighted_images": (no_elements.cast(pl.Int64), ["hausdorff95_weighted"]),
        "outlined_matches": (no_match, [f"matched_{name}" for name in DISTANCES]),
    }
    charges = {}
    for count, (number, names) in missing.items():
        charges[count] = number
        charges |= {f"{name}_sum": pl.when(number > 0).then(number * diagonal).otherwise(0) for name in names}
    return counts.with_columns(pl.col(name) + charge for name, charge in charges.items() if name in counts)


def scored(counts: pl.DataFrame) -> pl.DataFrame:
    """The rows of `region` for those of `region_counts`, or for sums of them."""

    def rows(columns: tuple[str, ...]) -> np.ndarray:
        return counts.select(columns).to_numpy().T.astype(np.float64)

    evidence = RegionCounts.from_rows(rows(COUNT_COLUMNS))
    shown = {name: values.astype(np.int64) for name, values in shown_counts(evidence).items()}
    table = with_scores(counts.select(key for key in IMAGE_KEYS if key in counts), shown)
    if UNIT not in counts.columns:
        return with_scores(table, score("region", evidence))
    lacking = [name for name in BOUNDARY_COLUMNS if name not in counts]
    counts = counts.with_columns(pl.lit(np.nan).alias(name) for name in lacking)
    scores = score("region", evidence, BoundaryCounts(*rows(BOUNDARY_COLUMNS)))
    scores = {name: values for name, values in scores.items() if {*OPTIONAL.get(name, ())}.isdisjoint(lacking)}
    return with_scores(table, scores).with_columns(counts[name] for name in (UNIT, DIAGONAL) if name in counts)


def _sweep(counts: pl.DataFrame, totals: pl.DataFrame) -> pl.DataFrame:
    """Scores by IoU threshold: pooled, and as `mean_` over the images where they are defined."""
    keys = ["method", "class", "iou_threshold"]
    means = (
        _by_threshold(counts)
        .group_by(keys)
        .agg(
            (pl.col(f.__name__).drop_nulls().cum_sum().last() / pl.col(f.__name__).count()).alias(f"mean_{f.__name__}")
            for f in SWEPT
        )
    )
    return _by_threshold(totals).join(means, on=keys).sort(keys)


def _by_threshold(counts: pl.DataFrame) -> pl.DataFrame:
    table = pl.concat(
        counts.select(
            "method",
            "class",
            iou_threshold=pl.lit(percent / 100),
            tp=column,
            fp=pl.col("n_pred") - pl.col(column),
            fn=pl.col("n_gt") - pl.col(column),
        )
        for percent, column in zip(SWEEP_PERCENTS, SWEEP_COLUMNS, strict=True)
    )
    evidence = shared.Counts(*table.select("tp", "fp", "fn").to_numpy().T.astype(np.float64))
    with np.errstate(invalid="ignore"):
        return with_scores(table, {function.__name__: function(evidence) for function in SWEPT})
