"""Every statistic of a batch of scores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from segassess_common.metrics import Metric
from segassess_common.tables.scores import rankable
from segassess_compare.forecast import more_units
from segassess_compare.gaps import on_own_units
from segassess_compare.intervals import mean_intervals, pooled_intervals, without_rounding_noise
from segassess_compare.options import Options
from segassess_compare.paired import Leads, leads_with_gaps, units_needed
from segassess_compare.ranks import against_leader, allowing_for_omissions, ranks_of, verified_ranks
from segassess_compare.tukey import tukey_test
from segassess_compare.units import unit_means
from segassess_compare.wilcoxon import holm, signed_rank_test

Columns = dict[str, np.ndarray]
SIGNS = {"higher": 1, "lower": -1, None: np.nan}


class ScoreBatch(NamedTuple):
    """Some metrics whose scores have the same gaps."""

    values: np.ndarray  # task × metric × method × unit, as in `gaps`; only the overall ranking has several tasks
    signs: np.ndarray  # metric × 1: 1 where higher is better, -1 where lower is, and nan for one that ranks nothing
    bounds: np.ndarray  # metric × 2
    omitted: np.ndarray  # metric × method: the share of the images that the method's own faults removed
    shown: np.ndarray  # metric × method: 1, or nan where the mean holds an infinite failure and serves only to rank

    @classmethod
    def of(cls, metrics: Sequence[Metric], values: np.ndarray, units: np.ndarray, omitted: np.ndarray) -> "ScoreBatch":
        """From values of metric × method × image, the unit of each image, and how many images each method omitted."""
        signs = np.array([[SIGNS[metric.better]] for metric in metrics], float)
        bounds = np.array([metric.bounds for metric in metrics], float)
        shares = np.where(np.isnan(signs), 0, omitted / (omitted + (~np.isnan(values)).sum(axis=2)))
        shown = np.where(np.isinf(values).any(axis=2), np.nan, 1)
        return cls(without_rounding_noise(unit_means(rankable(values), units))[None], signs, bounds, shares, shown)

    @property
    def turn(self) -> np.ndarray:
        """The factor that makes higher better."""
        return np.nan_to_num(self.signs, nan=1)


def verdict_statistics(batch: ScoreBatch, options: Options, *, pooled: bool = False) -> tuple[Columns, Leads]:
    """Means, ranks and the verdict, each as metric × method, and the paired tests that they rest on."""
    values, turn, ranked = batch.values, batch.turn, abs(batch.signs)
    means, turned = np.nanmean(values, axis=3).mean(axis=0), values * turn[..., None]
    units = (~np.isnan(values).all(axis=0)).sum(axis=2)
    lowest, highest = batch.bounds.T[..., None]
    if pooled:
        ends = on_own_units(lambda own: pooled_intervals(own, lowest, highest), values) * batch.shown
    else:
        low, high = on_own_units(lambda own: mean_intervals(own, options.seed), turned) * batch.shown
        ends = _ordered(low, high, turn)
    mean_low, mean_high = ends.clip(lowest, highest)
    leads = leads_with_gaps(turned, options.alpha, options.seed)
    leads = allowing_for_omissions(leads, batch.omitted, np.ptp(batch.bounds, axis=1))
    ranks = verified_ranks(ranks_of(means * turn), leads, options.alpha)
    with_interval = ranked if values.shape[3] > 1 else np.nan
    shown = batch.shown[:, :, None] * batch.shown[:, None, :]
    leads = Leads(leads.mean * shown, leads.low * shown, leads.p)
    more = more_units(ranks.rank, ranks.rank_low > 1, leads, units, options)[:, None] * ranked
    return {
        "n_units": units,
        "more_units": np.broadcast_to(more if means.shape[1] > 1 else np.nan, means.shape),
        "units_needed": np.full(means.shape, units_needed(options.alpha) if means.shape[1] > 1 else np.nan),
        "mean": means * batch.shown,
        "mean_low": mean_low,
        "mean_high": mean_high,
        "rank": ranks.rank * ranked,
        "rank_low": ranks.rank_low * with_interval,
        "rank_high": ranks.rank_high * with_interval,
        "best": ranks.best & (ranked == 1),
        **_differences(ranks.rank, leads, batch.signs, options),
    }, leads


def _differences(rank: np.ndarray, leads: Leads, signs: np.ndarray, options: Options) -> Columns:
    """From the leader. Nan for the leader itself, which is within any margin."""
    lead, low, high, p = against_leader(rank, leads, options.alpha)
    is_leader, margin = np.arange(rank.shape[1]) == rank.argmin(axis=1)[:, None], options.margin
    signs = np.where(is_leader, np.nan, signs)
    difference_low, difference_high = _ordered(low, high, signs)
    return {
        "difference": lead * signs + 0.0,
        "difference_low": difference_low,
        "difference_high": difference_high,
        "paired_p": p * abs(signs),
        "within_margin": np.full(lead.shape, np.nan) if margin is None else is_leader | (low > -margin),
    }


def _ordered(low: np.ndarray, high: np.ndarray, turn: np.ndarray) -> np.ndarray:
    """The ends of an interval of turned values, in the metric's own direction; nan where there is no end."""
    ends = np.where(turn > 0, [low, high], [high, low]) * turn + 0.0  # no negative zeros
    return np.where(np.isfinite(ends), ends, np.nan)


def method_statistics(batch: ScoreBatch) -> Columns:
    """The rest of the ranking, each as metric × method."""

    def described(own: np.ndarray) -> np.ndarray:
        spread = (own - own[..., :1]).std(axis=2, ddof=1) if own.shape[2] > 1 else np.full(own.shape[:2], np.nan)
        return np.array([spread, jarque_bera_test(own)])

    std, jarque_bera_p = on_own_units(described, batch.values) * batch.shown
    return {"std": std, "jarque_bera_p": jarque_bera_p, "friedman_p": friedman_test(_without_gaps(batch))[:, None]}


def medians(values: np.ndarray, units: np.ndarray) -> np.ndarray:
    """For metric × method × image. Unlike a mean, a median survives a few infinite failures."""
    found = on_own_units(lambda own: np.median(own, axis=2), unit_means(values, units)[None])
    return np.where(np.isinf(found), np.nan, found)


def pair_statistics(batch: ScoreBatch, leads: Leads) -> Columns:
    """The statistics of each two methods, each as metric × pair, in the order of `numpy.triu_indices`."""
    values, signs, parts = _without_gaps(batch), batch.signs, []
    for first in range(values.shape[1] - 1):
        differences = values[:, first, None] - values[:, first + 1 :]
        parts.append((differences.mean(axis=2), *signed_rank_test(differences)))
    difference, positive, negative, effect, p = map(np.hstack, zip(*parts, strict=True))
    a, b = np.triu_indices(values.shape[1], 1)
    difference_low, difference_high = _ordered(leads.low[:, a, b], leads.high[:, a, b], batch.turn)
    gaps = np.isnan(batch.values[0, 0]).astype(float)
    return {
        "n_units": values.shape[2] - (gaps @ gaps.T)[a, b],
        "difference": leads.mean[:, a, b] * batch.turn + 0.0,
        "difference_low": difference_low,
        "difference_high": difference_high,
        "paired_p": leads.p[:, a, b],
        "wins": np.where(signs > 0, positive, negative) * abs(signs),
        "losses": np.where(signs > 0, negative, positive) * abs(signs),
        "wilcoxon_p": p,
        "holm_p": holm(p),
        "tukey_p": tukey_test(values, difference) * batch.shown.prod(axis=1, keepdims=True),
        "effect": effect * signs + 0.0,
    }


def _without_gaps(batch: ScoreBatch) -> np.ndarray:
    """For the tests that need every method in every unit, a rightly empty one stands at the mean of all scores."""
    values: np.ndarray = batch.values[0]
    return np.where(np.isnan(values), np.nanmean(values, axis=(1, 2), keepdims=True), values)


def jarque_bera_test(values: np.ndarray) -> np.ndarray:
    """The p-value of normality along the last axis; nan where all values are equal."""
    spread = np.ptp(values, axis=-1, keepdims=True)
    deviations = (values - values.mean(axis=-1, keepdims=True)) / np.where(spread > 0, spread, np.nan)
    squares = deviations * deviations
    variance = squares.mean(axis=-1)
    skewness = (squares * deviations).mean(axis=-1) / variance**1.5
    excess = (squares * squares).mean(axis=-1) / variance**2 - 3
    return chdtrc(2, values.shape[-1] / 6 * (skewness**2 + excess**2 / 4))


def friedman_test(values: np.ndarray) -> np.ndarray:
    """The p-value of each metric, corrected for ties. With two methods this is the sign test's approximation."""
    _, methods, units = values.shape
    if min(methods, units) == 1:
        return np.full(len(values), np.nan)
    centred = centred_ranks(values)
    between = (centred.sum(axis=2, dtype=float) ** 2).sum(axis=1)
    within = (centred * centred).sum(axis=(1, 2), dtype=float)
    return chdtrc(methods - 1, (methods - 1) * between / np.maximum(within, 1))


def centred_ranks(values: np.ndarray) -> np.ndarray:
    """In each unit, the methods that a method is above less those that it is below: twice its rank from the middle."""
    centred = np.zeros(values.shape, np.int32)
    for method in range(values.shape[1]):
        centred += values > values[:, method, None]
        centred -= values < values[:, method, None]
    return centred
