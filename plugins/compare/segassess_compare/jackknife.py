"""A score of pooled counts, restated as the mean of one value for each part, so that the tests of means serve it."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from segassess_common.metrics import Metric
from segassess_common.tables.scores import ImageScores


def owners(table: pl.DataFrame) -> list[str]:
    """The keys whose counts are never pooled."""
    return [key for key in ("reference", "method", "class") if key in table]


def without_each(parts: pl.DataFrame, keys: Sequence[str], part: str, names: Sequence) -> pl.DataFrame:
    """For each of `names`, the sums over the other parts, scaled up to the whole. All other numbers are counts."""
    counts = [name for name in parts.columns if name not in (*keys, part)]
    every = parts.select(keys).unique().join(pl.DataFrame({part: names}, {part: parts[part].dtype}), how="cross")
    rows = every.join(parts.with_columns(_held=True), on=[*keys, part], how="left").sort(*keys, part)
    own = pl.when("_held").then(pl.col(counts).cast(pl.Float64).fill_null(np.nan)).otherwise(0).name.keep()
    rest = pl.col(counts).cum_sum().last().over(keys) - pl.col(counts)
    return rows.select(*keys, part, own).with_columns(rest * len(names) / max(len(names) - 1, 1))


def jackknife_values(
    metrics: Sequence[Metric], whole: np.ndarray, left_out: np.ndarray, kept: np.ndarray
) -> np.ndarray:
    """Tukey's pseudo-values, moved so that their mean is the score of the `whole`; nan for the parts not `kept`.

    Metrics lie along the first axis, and parts along the last. Where a score is undefined without a part, it hangs
    on that part alone, and counts as the worst.
    """
    worst = np.array([metric.bounds[metric.better == "lower"] if metric.better else np.nan for metric in metrics])
    left_out = np.where(np.isnan(left_out), worst.reshape(-1, *[1] * whole.ndim), left_out)
    whole, count = whole[..., None], kept.sum(axis=-1, keepdims=True)
    moves = np.subtract(whole, left_out, out=np.zeros(left_out.shape), where=np.isfinite(left_out) & np.isfinite(whole))
    moves -= (moves * kept).sum(axis=-1, keepdims=True) / np.maximum(count, 1)
    return np.where(kept, whole + (count - 1) * moves, np.nan)


def as_scores(like: ImageScores, parts: list[str], values: np.ndarray) -> ImageScores:
    """With parts in the place of images. None of them is blank or failed: the values have taken that in."""
    never = np.zeros(values.shape, bool)
    return ImageScores(like.level, like.cls, like.metrics, like.methods, parts, values, never, never[0, 0], never[0])
