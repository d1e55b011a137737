"""Verdicts on scores of pooled counts, by spatial blocks or drawn windows. They take the place of those by images."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import polars as pl

from segassess_common.tables import Tables
from segassess_common.tables.scores import BLOCK, BLOCKS, WINDOW, ImageScores
from segassess_compare import blocks
from segassess_compare.options import Options
from segassess_compare.overall import overall_rows
from segassess_compare.paired import units_needed
from segassess_compare.rows import comparison_rows
from segassess_compare.units import Stratum
from segassess_compare.wilcoxon import holm
from segassess_compare.windows import window_scores

KEYS = ("stratum", "level", "class", "metric", "method", "method_a", "method_b")
# These count or describe the images, and stay as they are.
OF_IMAGES = ("n", "n_failed", "n_left_out", "n_omitted", "n_false_alarms", "std", "median")
# Pseudo-values are no scores of a unit, so tests of their shape or their wins would mislead.
NOT_OF_PARTS = ("jarque_bera_p", "friedman_p", "wins", "losses", "wilcoxon_p", "tukey_p", "effect")


def with_blocks(
    made: Tables,
    tables: Mapping[str, pl.DataFrame],
    scored: Sequence[ImageScores],
    primaries: Sequence[str],
    stratum: Stratum,
    options: Options,
) -> Tables:
    """Unchanged, unless the stratum has too few units and enough objects."""
    if not ("objects" in tables and stratum.unit_count < units_needed(options.alpha) <= BLOCKS):
        return made
    if (rows := blocks.in_blocks(tables["objects"], stratum)) is None:
        return made
    found = [scores for own in _by_level(scored) for scores in blocks.block_scores(rows, own, stratum)]
    ample = {level: blocks.ample_classes(rows, level) for level in {scores.level for scores in found}}
    alone = [scores for scores in found if scores.cls in ample[scores.level]]
    omitted = {method: math.ceil(count * BLOCKS / len(stratum.units)) for method, count in stratum.omitted.items()}
    parts = Stratum(stratum.name, {name: place for place, name in enumerate(blocks.NAMES)}, omitted, BLOCK)
    # A rare class gets no verdict of its own, but its doubt enters the overall one. Mean ranks are no pooled score.
    overall = len(primaries) == 1 and any(primaries[0].startswith(f"{scores.level}:") for scores in alone)
    return _updated(made, _verdicts(alone, found if overall else [], primaries, parts, options))


def with_windows(
    made: Tables,
    tables: Mapping[str, pl.DataFrame],
    scored: Sequence[ImageScores],
    primaries: Sequence[str],
    stratum: Stratum,
    options: Options,
    probability: float,
) -> Tables:
    """Every pixel and region metric becomes an estimate for the whole collection."""
    found = [scores for own in _by_level(scored) for scores in window_scores(tables, own, stratum, probability)]
    parts = stratum._replace(unit=WINDOW)
    new = _verdicts(found, found if len(primaries) == 1 else [], primaries, parts, options)
    drawn = len(parts.units)
    more = (pl.col("more_units") * drawn / pl.col("n_units").clip(1)).ceil().cast(pl.Int64)  # some will be empty, too
    for name in new.keys() & {"ranking", "overall"}:
        new[name] = new[name].with_columns(more_units=pl.when((more == 0) | (probability < 1)).then(more))
    made = _updated(made, new)
    # A mean over small windows estimates nothing, so what cannot be pooled here, as histograms, is not ranked.
    kept = (pl.col("unit") == WINDOW) | (pl.col("stratum") != stratum.name)
    ranking = made["ranking"].filter(kept).with_columns(pl.lit(None, pl.Float64).alias(c) for c in ("std", "median"))
    return made | {"ranking": ranking, "pairwise": made["pairwise"].filter(kept)}


def _by_level(scored: Sequence[ImageScores]) -> Iterator[list[ImageScores]]:
    for level in dict.fromkeys(scores.level for scores in scored):
        yield [scores for scores in scored if scores.level == level]


def _verdicts(
    alone: list[ImageScores], together: list[ImageScores], primaries: Sequence[str], parts: Stratum, options: Options
) -> Tables:
    new = {"overall": overall_rows(together, primaries, parts, options)}
    if alone:
        ranking, pairwise = zip(*(comparison_rows(scores, primaries, parts, options) for scores in alone), strict=True)
        directions = [{name: metric.better for name, metric in scores.metrics.items()} for scores in alone]
        tested = (_by_paired_test(*each, options.alpha) for each in zip(pairwise, directions, strict=True))
        new |= {"ranking": pl.concat(ranking), "pairwise": pl.concat(tested)}
    return new


def _by_paired_test(pairs: pl.DataFrame, directions: Mapping[str, str | None], alpha: float) -> pl.DataFrame:
    """One class's rows of `pairwise`, with Holm's correction of the paired test in place of Wilcoxon's."""
    if pairs.is_empty():
        return pairs
    p = pairs["paired_p"].to_numpy().reshape(len(directions), -1)
    pairs = pairs.with_columns(holm_p=pl.Series(np.where(np.isnan(p), np.nan, holm(p)).ravel(), nan_to_null=True))
    higher = pl.col("metric").replace_strict(directions, return_dtype=pl.String) == "higher"
    first = (pl.col("difference") > 0) == higher
    separated = (pl.col("holm_p") < alpha).fill_null(False)
    better = pl.when(separated & first).then("method_a").when(separated & ~first).then("method_b")
    return pairs.with_columns(separated=separated, better=better, units_needed=pl.lit(units_needed(alpha), pl.Int64))


def _updated(made: Tables, new: Tables) -> Tables:
    made = dict(made)
    for name, rows in new.items():
        rows = rows.drop(OF_IMAGES, strict=False)
        rows = rows.with_columns(pl.lit(None, rows[c].dtype).alias(c) for c in NOT_OF_PARTS if c in rows)
        made[name] = made[name].update(rows, on=[key for key in KEYS if key in rows], include_nulls=True)
    return made | {"overall": made["overall"].sort("stratum", "rank", "method")}
