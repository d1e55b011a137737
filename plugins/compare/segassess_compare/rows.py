"""The rows of `ranking` and `pairwise` for one level, class and stratum."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from segassess_common.metrics import Metric
from segassess_common.tables.frames import frame
from segassess_common.tables.scores import RESAMPLES, ImageScores, charges_false_alarms
from segassess_compare.options import Options
from segassess_compare.summaries import (
    Columns,
    ScoreBatch,
    medians,
    method_statistics,
    pair_statistics,
    verdict_statistics,
)
from segassess_compare.units import Stratum
from segassess_compare.wilcoxon import units_needed

VALUES_AT_ONCE = 1 << 19
_KEYS = {"stratum": pl.String, "level": pl.String, "class": pl.Int64, "metric": pl.String}
_PAIRED_TEST = dict.fromkeys(("difference_low", "difference_high", "paired_p"), pl.Float64)
VERDICT_COLUMNS = {"best": pl.Boolean, "difference": pl.Float64, **_PAIRED_TEST, "within_margin": pl.Boolean}
UNIT_COLUMNS = {"unit": pl.String, "more_units": pl.Int64}
RANKING = pl.Schema(
    {
        **_KEYS,
        "method": pl.String,
        **dict.fromkeys(("n", "n_failed"), pl.Int64),
        **dict.fromkeys(("mean", "std", "median", "mean_low", "mean_high"), pl.Float64),
        **dict.fromkeys(("rank", "rank_low", "rank_high"), pl.Int64),
        **dict.fromkeys(("jarque_bera_p", "friedman_p"), pl.Float64),
        **dict.fromkeys(("n_units", "units_needed", "n_left_out"), pl.Int64),
        "primary": pl.Boolean,
        **dict.fromkeys(("n_omitted", "n_false_alarms"), pl.Int64),
        **VERDICT_COLUMNS,
        **UNIT_COLUMNS,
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
        "primary": pl.Boolean,
        **_PAIRED_TEST,
        "unit": pl.String,
    }
)


def comparison_rows(
    scores: ImageScores, primaries: Sequence[str], stratum: Stratum, options: Options
) -> tuple[pl.DataFrame, pl.DataFrame]:
    ranking, pairwise = _statistics(scores, stratum, options)
    ranking["n_left_out"] = len(stratum.units) - ranking["n"]
    ranking["n_omitted"][:] = stratum.omitted_by(scores.methods)
    methods = pl.Series(scores.methods)
    first, second = np.triu_indices(len(methods), 1)
    pairwise["units_needed"][:] = units_needed(len(first), options.alpha)
    shared = {
        "stratum": pl.lit(stratum.name),
        "unit": pl.lit(stratum.unit),
        "level": pl.lit(scores.level),
        "class": pl.lit(scores.cls),
        "primary": (f"{scores.level}:" + pl.col("metric")).is_in(primaries),
    }
    ranking_rows = _long(ranking, scores, method=methods).with_columns(**shared)
    ranking_rows = ranking_rows.with_columns(within_margin=pl.when("primary").then("within_margin"))
    pair_rows = _long(pairwise, scores, method_a=methods[first], method_b=methods[second]).with_columns(**shared)
    return _shaped(ranking_rows, RANKING), _shaped(_with_verdicts(pair_rows, options.alpha), PAIRWISE)


def _statistics(scores: ImageScores, stratum: Stratum, options: Options) -> tuple[Columns, Columns]:
    """Columns of metric × method and of metric × pair. A metric that keeps no image has counts of 0, and else nan."""
    metrics, methods = len(scores.metrics), len(scores.methods)
    ranking = _blank(RANKING, (metrics, methods))
    pairwise = _blank(PAIRWISE, (metrics, math.comb(methods, 2)))
    declared, omitted = list(scores.metrics.values()), stratum.omitted_by(scores.methods)
    for places, images, units in _batches(scores, stratum):
        values = scores.values[places].take(images, axis=2)
        batch = ScoreBatch.of([declared[place] for place in places], values, units, omitted)
        ranking["n"][places] = (~np.isnan(values)).sum(axis=2)
        ranking["n_failed"][places] = scores.failed[places][..., images].sum(axis=2)
        charged = [charges_false_alarms(declared[place]) for place in places]
        ranking["n_false_alarms"][places] = np.outer(charged, scores.false_alarms[:, images].sum(axis=1))
        ranking["median"][places] = medians(values, units)
        verdict, leads = verdict_statistics(batch, options, pooled=stratum.pooled)
        for name, column in (verdict | method_statistics(batch)).items():
            ranking[name][places] = column
        if methods > 1:
            for name, column in pair_statistics(batch, leads).items():
                pairwise[name][places] = column
    return ranking, pairwise


def _batches(scores: ImageScores, stratum: Stratum) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Metrics with the same gaps, a few at a time: their places, their images' places, and the units."""
    images, units = stratum.members(scores.images)
    scored = ~np.isnan(scores.values)[..., images]
    kept, metrics = scored.any(axis=1), list(scores.metrics.values())
    alike = defaultdict(list)
    for place in np.argsort(kept.sum(axis=1), kind="stable"):  # neighbours of one size share their resamples
        if kept[place].any() and not only_false_alarms(scores, metrics[place], images[kept[place]]):
            alike[scored[place].tobytes()].append(place)
    at_once = 1 + VALUES_AT_ONCE // (len(scores.methods) * max(len(images), RESAMPLES))
    for places in alike.values():
        for start in range(0, len(places), at_once):
            yield np.array(places[start : start + at_once]), images[kept[places[0]]], units[kept[places[0]]]


def only_false_alarms(scores: ImageScores, metric: Metric, images: np.ndarray) -> bool:
    """A stratum without true objects ranks nobody, since a method that rightly predicts nothing has no mean."""
    return charges_false_alarms(metric) and bool(scores.blank[images].all())


def _blank(schema: pl.Schema, shape: tuple[int, int]) -> Columns:
    numbers = [name for name, kind in schema.items() if kind != pl.String]
    return {name: np.full(shape, 0.0 if name.startswith("n") or name == "best" else np.nan) for name in numbers}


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
