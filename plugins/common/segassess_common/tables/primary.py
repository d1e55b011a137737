"""The metric that decides which method is best, unless the user names one."""

from collections.abc import Mapping

import polars as pl

OBJECT_F1, DICE = ("region", "f1_iou50"), ("pixel", "f1")
FEWEST_COUNTABLE = 5  # objects of a class in an image
MOST_CUT = 3 / 4  # of the true pixels, in objects that an edge cuts


def default_primaries(tables: Mapping[str, pl.DataFrame]) -> tuple[tuple[str, str], ...]:
    """Levels and names. The first that the tables have is the primary metric."""
    return (DICE, OBJECT_F1) if _classes_are_regions(tables) or _is_mostly_cut(tables) else (OBJECT_F1, DICE)


def _is_mostly_cut(tables: Mapping[str, pl.DataFrame]) -> bool:
    """A tumour runs out of every region, and the specks that are left must not decide."""
    if "pixel" not in tables or "cut_pixels" not in tables.get("region_counts", ()):
        return False
    cut = tables["region_counts"].select(pl.mean("cut_pixels")).item()
    true = tables["pixel"].select((pl.col("tp") + pl.col("fn")).mean()).item()
    return bool(true and cut and cut > MOST_CUT * true)


def _classes_are_regions(tables: Mapping[str, pl.DataFrame]) -> bool:
    """Whether the ground truth of a typical class lies in a few large components, as an organ or a tissue does."""
    if "region_counts" not in tables or "mpq" in tables:  # typed objects are objects, however few
        return False
    counts = tables["region_counts"].filter(pl.col("n_gt") > 0)
    if counts.is_empty() or ("confusion_total" not in tables and (counts["class"] == 1).all()):
        return False
    # The inverse Simpson index: n for n objects of one size, and hardly more for specks beside them.
    components = pl.col("foreground").cast(pl.Float64) ** 2 / (pl.col("pairs_in_gt") + pl.col("foreground"))
    by_class = counts.group_by("class").agg(components=components.mean())
    return by_class.select(pl.median("components")).item() < FEWEST_COUNTABLE
