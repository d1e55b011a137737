"""One ranking over all classes and primary metrics."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from segassess_common.tables.frames import frame
from segassess_common.tables.scores import ImageScores, charges_false_alarms, rankable
from segassess_compare.gaps import pseudo_values, without_empty_units
from segassess_compare.intervals import resampled_winners, without_rounding_noise
from segassess_compare.options import Options
from segassess_compare.rows import UNIT_COLUMNS, VERDICT_COLUMNS, only_false_alarms
from segassess_compare.summaries import ScoreBatch, centred_ranks, verdict_statistics
from segassess_compare.units import Stratum

OVERALL_RANKING = pl.Schema(
    {
        **dict.fromkeys(("stratum", "metrics", "method"), pl.String),
        **dict.fromkeys(("n_classes", "n_units", "units_needed", "n_omitted"), pl.Int64),
        **dict.fromkeys(("mean", "mean_low", "mean_high"), pl.Float64),
        **dict.fromkeys(("rank", "rank_low", "rank_high"), pl.Int64),
        **VERDICT_COLUMNS,
        **dict.fromkeys(("win_share", "held_out"), pl.Float64),
        **UNIT_COLUMNS,
    }
)


def overall_rows(
    scored: Sequence[ImageScores], primaries: Sequence[str], stratum: Stratum, options: Options
) -> pl.DataFrame:
    """Of one metric, the mean over classes. Several have no common scale, so each image's ranks are averaged."""
    tasks = [(scores, name) for scores in scored for name in scores.metrics if f"{scores.level}:{name}" in primaries]
    if len({tuple(scores.methods) for scores, _ in tasks}) != 1:
        return OVERALL_RANKING.to_frame()
    as_ranks = len(primaries) > 1
    batches = [(scores.cls, task) for scores, name in tasks if (task := _task(scores, name, stratum, as_ranks))]
    if not batches:
        return OVERALL_RANKING.to_frame()
    methods = tasks[0][0].methods
    batch = _combined([batch for _, batch in batches])
    columns, _ = verdict_statistics(batch, options, pooled=stratum.pooled)
    rows = frame({"method": methods} | {name: column[0] for name, column in columns.items()})
    win_share, held_out = None, None
    if min(batch.values.shape[2:]) > 1 and not stratum.pooled:
        shares, score = resampled_winners(pseudo_values(batch.values)[0] * batch.signs[0], options.seed)
        win_share, held_out = pl.Series(shares), score * batch.signs.item() * batch.shown[0, shares > 0].prod()
    rows = rows.with_columns(
        stratum=pl.lit(stratum.name),
        unit=pl.lit(stratum.unit),
        metrics=pl.lit(",".join(primaries)),
        n_classes=len({cls for cls, _ in batches}),
        n_omitted=pl.Series(stratum.omitted_by(methods)),
        win_share=win_share,
        held_out=pl.when(pl.col("rank") == 1).then(pl.lit(held_out, pl.Float64).fill_nan(None)),
    )
    return rows.select(OVERALL_RANKING.names()).cast(OVERALL_RANKING).sort("rank", "method")


def _task(scores: ImageScores, name: str, stratum: Stratum, as_ranks: bool) -> ScoreBatch | None:
    """One metric of one class, over all the stratum's units."""
    metric, values = scores.metrics[name], scores.values[scores.place(name)]
    images, units = stratum.members(scores.images)
    kept = ~np.isnan(values[:, images]).all(axis=0)
    if not kept.any() or only_false_alarms(scores, metric, images[kept]):
        return None
    if as_ranks:
        kept |= scores.blank[images] & charges_false_alarms(metric)
        values, metric = _ranks_by_image(scores, name), replace(metric, better="lower", bounds=(1, len(values)))
    batch = ScoreBatch.of([metric], values[None, :, images[kept]], units[kept], stratum.omitted_by(scores.methods))
    in_all_units = np.full((*batch.values.shape[:3], stratum.unit_count), np.nan)
    in_all_units[..., np.unique(units[kept])] = batch.values
    return batch._replace(values=in_all_units)


def _ranks_by_image(scores: ImageScores, name: str) -> np.ndarray:
    """A rightly empty image ranks ahead of a false alarm, except for a method that never finds anything."""
    place, metric = scores.place(name), scores.metrics[name]
    sign = 1 if metric.better == "higher" else -1
    values = scores.values[place]
    hopeless = (scores.blank | np.isnan(values) | scores.failed[place] | (values == metric.bounds[sign < 0])).all(
        axis=1
    )
    merits = sign * rankable(values[None])
    if charges_false_alarms(metric):
        ahead = scores.false_alarms.any(axis=0) & ~scores.false_alarms & ~hopeless[:, None]
        merits = np.where(scores.blank, ahead, merits)
    return (len(values) + 1 - centred_ranks(without_rounding_noise(merits))[0]) / 2


def _combined(batches: Sequence[ScoreBatch]) -> ScoreBatch:
    """All tasks weigh alike, however few units a rare class has."""
    return batches[0]._replace(
        values=without_empty_units(np.concatenate([batch.values for batch in batches])),
        omitted=np.mean([batch.omitted for batch in batches], axis=0),
        shown=np.prod([batch.shown for batch in batches], axis=0),
    )
