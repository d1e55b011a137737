"""Who is ahead, read straight from the tables: the colours depend on it, so it comes before any standings."""

from collections.abc import Mapping

import polars as pl

from segassess_common.tables.scores import OVERALL

# The first of these that there is decides; each has a value that is least for the best.
ORDERS = (
    ("overall", "rank", 1),
    ("region", "f1_iou50", -1),
    ("pixel", "f1", -1),
    ("review_ranking", "rank", 1),
    ("recommend", "recommended", -1),
    ("parseg", "rank", 1),
    ("consensus", "dice", -1),
)


def leading_methods(tables: Mapping[str, pl.DataFrame]) -> list[str]:
    """Best first."""
    for name, column, sign in ORDERS:
        if name in tables and column in (table := tables[name]).columns and len(table):
            table = table.filter(stratum=OVERALL) if "stratum" in table.columns else table
            means = table.group_by("method").agg(pl.col(column).cast(pl.Float64).mean().round(9) * sign)
            return means.sort(column, "method", nulls_last=True)["method"].to_list()
    return []
