"""How far each method's count of objects and their mean area lie from the true ones."""

from collections.abc import Mapping

import polars as pl
from scipy.special import stdtrit

from segassess_common.tables.references import REFERENCE
from segassess_compare.intervals import TAIL

OBJECT_COLUMNS = (REFERENCE, "method", "image", "class", "gt_area", "pred_area")
BIAS = pl.Schema(
    {"class": pl.Int64, "method": pl.String, "n_units": pl.Int64}
    | {f"{name}_{end}": pl.Float64 for name in ("count", "area") for end in ("percent", "low", "high")}
)


def bias_table(tables: Mapping[str, pl.DataFrame], groups: pl.DataFrame) -> pl.DataFrame:
    """With the objects of all images pooled. Intervals are t intervals of the log ratio, by the delta method."""
    if "region" not in tables or not {"n_gt", "n_pred"} <= set(tables["region"].columns):
        return BIAS.to_frame()
    units = _unit_totals(tables["region"], tables.get("objects"), groups)
    ratios = {"count": (["n_pred"], ["n_gt"]), "area": (["pred_area", "n_gt"], ["gt_area", "n_pred"])}
    rows = units.group_by("class", "method").agg(
        pl.len().alias("n_units"), *(column for name, terms in ratios.items() for column in _log_ratio(name, *terms))
    )
    critical = pl.Series(stdtrit(rows["n_units"].cast(pl.Float64).to_numpy() - 1, 1 - TAIL))
    for name in ratios:
        for end, side in (("percent", 0), ("low", -1), ("high", 1)):
            reach = side * critical * pl.col(f"{name}_error") if side else 0
            percent = 100 * ((pl.col(name) + reach).exp() - 1)
            rows = rows.with_columns(pl.when(percent.is_finite()).then(percent).alias(f"{name}_{end}"))
    return rows.select(BIAS.names()).cast(BIAS).sort("class", "method")


def _unit_totals(region: pl.DataFrame, objects: pl.DataFrame | None, groups: pl.DataFrame) -> pl.DataFrame:
    """Counts and areas for each class, method and unit, from the images that every method has.

    Those of an image are the means over its annotators.
    """
    cases, areas = [key for key in (REFERENCE, "image", "class") if key in region], ["gt_area", "pred_area"]
    keys = ["method", *cases]
    counts = region.select(*keys, "n_gt", "n_pred").filter(pl.len().over(cases) == pl.n_unique("method"))
    if objects is None or objects.is_empty():
        counts = counts.with_columns(pl.lit(0).alias(name) for name in areas)
    else:
        counts = counts.join(
            objects.group_by(keys).agg(pl.col(areas).cast(pl.Int64).sum()), on=keys, how="left", maintain_order="left"
        )
    if REFERENCE in counts:
        counts = counts.with_columns(pl.col("n_gt", "n_pred", *areas) / pl.n_unique(REFERENCE).over("image"))
    by_unit = counts.join(groups, on="image", maintain_order="left").group_by(
        "class", "method", unit=pl.coalesce("group", "image")
    )
    return by_unit.agg(pl.col("n_gt", "n_pred", *areas).sum()).sort("class", "method", "unit")


def _log_ratio(name: str, above: list[str], below: list[str]) -> tuple[pl.Expr, pl.Expr]:
    """The logarithm of a product of totals `above` over one of totals `below`, and its standard error."""
    terms = [(1, pl.col(column)) for column in above] + [(-1, pl.col(column)) for column in below]
    estimate = sum((sign * column.sum().log() for sign, column in terms), pl.lit(0))
    influence = sum((sign * column / column.sum() for sign, column in terms), pl.lit(0))
    return estimate.alias(name), (influence.std() * pl.len().sqrt()).alias(f"{name}_error")
