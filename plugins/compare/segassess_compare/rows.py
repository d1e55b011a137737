"""The rows of `ranking` and `pairwise` for one level, class and stratum."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import polars as pl

from segassess_common.tables.frames import frame
from segassess_common.tables.scores import RESAMPLES, ImageScores
from segassess_compare.options import Options
from segassess_compare.summaries import Columns, method_statistics, pair_statistics, without_rounding_noise
from segassess_compare.wilcoxon import units_needed

VALUES_AT_ONCE = 1 << 19
_KEYS = {"stratum": pl.String, "level": pl.String, "class": pl.Int64, "metric": pl.String}
RANKING = pl.Schema(
    {
        **_KEYS,
        "method": pl.String,
        **dict.fromkeys(("n", "n_failed"), pl.Int64),
        **dict.fromkeys(("mean", "std", "median", "mean_low", "mean_high"), pl.Float64),
        **dict.fromkeys(("rank", "rank_low", "rank_high"), pl.Int64),
        **dict.fromkeys(("jarque_bera_p", "friedman_p"), pl.Float64),
        **dict.fromkeys(("n_units", "units_needed", "n_left_out"), pl.Int64),
    }
)
PAIRWISE = pl.Schema(
    {
        **_KEYS,
        **dict.fromkeys(("method_a", "method_b"), pl.String),
        "difference": pl.Float64,
        **dict.fromkeys(("wins", "losses"), pl.Int64),
        **dict.fromkeys(("wilcoxon_p", "holm_p", "tukey_p"), pl.Float64),
        "separated": pl.Boolean,
        "better": pl.String,
        "effect": pl.Float64,
        **dict.fromkeys(("n_units", "units_needed"), pl.Int64),
    }
)


def comparison_rows(
    scores: ImageScores, stratum: str, groups: pl.DataFrame, options: Options
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """`groups` has the `image` and `group` of each image in the stratum, whether or not all methods have it."""
    ranking, pairwise = _statistics(scores, groups, options.seed)
    ranking["n_left_out"] = len(groups) - ranking["n"]
    methods = pl.Series(scores.methods)
    first, second = np.triu_indices(len(methods), 1)
    shared = {
        "stratum": pl.lit(stratum),
        "level": pl.lit(scores.level),
        "class": pl.lit(scores.cls),
        "units_needed": pl.lit(units_needed(len(first), options.alpha) if len(first) else None),
    }
    ranking_rows = _long(ranking, scores, method=methods).with_columns(**shared)
    pair_rows = _long(pairwise, scores, method_a=methods[first], method_b=methods[second]).with_columns(**shared)
    return _shaped(ranking_rows, RANKING), _shaped(_with_verdicts(pair_rows, options.alpha), PAIRWISE)


def _statistics(scores: ImageScores, groups: pl.DataFrame, seed: int) -> tuple[Columns, Columns]:
    """Columns of metric × method and of metric × pair. A metric that keeps no image has counts of 0, and else nan."""
    declared, methods = list(scores.metrics.values()), len(scores.methods)
    ranking = _blank(RANKING, (len(declared), methods))
    pairwise = _blank(PAIRWISE, (len(declared), math.comb(methods, 2)))
    for places, images, units in _blocks(scores, groups):
        block = np.ix_(places, np.arange(methods), images)
        values = without_rounding_noise(_unit_means(scores.values[block], units))
        failures = scores.failed[block].sum(axis=2)
        metrics = [declared[place] for place in places]
        ranking["n"][places], ranking["n_failed"][places] = len(images), failures
        ranking["n_units"][places] = pairwise["n_units"][places] = values.shape[2]
        for name, column in method_statistics(values, failures, metrics, seed).items():
            ranking[name][places] = column
        if methods > 1:
            for name, column in pair_statistics(values, metrics).items():
                pairwise[name][places] = column
    return ranking, pairwise


def _blocks(scores: ImageScores, groups: pl.DataFrame) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Metrics that keep the same images, a few at a time: their places, those images' places, and their units."""
    members = (
        pl.DataFrame({"image": scores.images}, {"image": pl.String})
        .with_row_index("place")
        .join(groups, on="image")
        .select("place", unit=pl.coalesce("group", "image").rank("dense"))
        .sort("unit", "place")
    )
    images, units = members["place"].to_numpy(), members["unit"].to_numpy()
    kept = ~np.isnan(scores.values[:, 0, images])
    alike = defaultdict(list)
    for place in np.argsort(kept.sum(axis=1), kind="stable"):  # neighbours of one size share their resamples
        if kept[place].any():
            alike[kept[place].tobytes()].append(place)
    at_once = 1 + VALUES_AT_ONCE // (len(scores.methods) * max(len(images), RESAMPLES))
    for places in alike.values():
        for start in range(0, len(places), at_once):
            yield np.array(places[start : start + at_once]), images[kept[places[0]]], units[kept[places[0]]]


def _unit_means(values: np.ndarray, units: np.ndarray) -> np.ndarray:
    """The mean of each unit's images, which lie side by side."""
    _, starts, sizes = np.unique(units, return_index=True, return_counts=True)
    return values if len(starts) == len(units) else np.add.reduceat(values, starts, axis=2) / sizes


def _blank(schema: pl.Schema, shape: tuple[int, int]) -> Columns:
    numbers = [name for name, kind in schema.items() if kind.is_numeric()]
    return {name: np.full(shape, 0.0 if name in ("n", "n_failed", "n_units") else np.nan) for name in numbers}


def _long(columns: Columns, scores: ImageScores, **methods: pl.Series) -> pl.DataFrame:
    """A row for each metric and each entry of `methods`."""
    keys = pl.DataFrame({"metric": list(scores.metrics)}).join(
        pl.DataFrame(methods), how="cross", maintain_order="left_right"
    )
    return keys.hstack(frame({name: column.ravel() for name, column in columns.items()}))


def _with_verdicts(pairs: pl.DataFrame, alpha: float) -> pl.DataFrame:
    separated = (pl.col("holm_p") < alpha).fill_null(False)
    favoured = pl.when(pl.col("effect") > 0).then("method_a").when(pl.col("effect") < 0).then("method_b")
    return pairs.with_columns(separated=separated, better=pl.when(separated).then(favoured))


def _shaped(rows: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    return rows.select(schema.names()).cast(schema)
