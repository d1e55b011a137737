"""The paired test of two means, and the interval that goes with it. docs/reference/statistics.md gives its error rates.

It is the sign-flip permutation test, inverted through the means of random subsets of the units (Hartigan, JASA 64,
1969). That test is exact for symmetric differences, but too bold when a method mostly wins a little and sometimes
loses a lot. There Student's t, corrected for skewness (Johnson, JASA 73, 1978), must agree.
"""

import functools
import itertools
import math
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from segassess_compare.gaps import pseudo_values, with_same_gaps
from segassess_compare.intervals import ROUNDING, weighted_sums, without_rounding_noise

UNITS_ENUMERATED = 11  # up to here every subset is used, and beyond it as many random ones
SUBSETS = 2**UNITS_ENUMERATED - 1


class Leads(NamedTuple):
    """How far each method is ahead of each other one, as metric × method × rival."""

    mean: np.ndarray
    low: np.ndarray  # of the interval at level 1 - alpha; above 0 just where the lead is positive and p < alpha
    p: np.ndarray  # two-sided

    @property
    def high(self) -> np.ndarray:
        return -self.low.swapaxes(1, 2)


def units_needed(alpha: float) -> int:
    """The fewest units on which a method that always wins reaches `alpha`."""
    return 2 + math.floor(-math.log2(alpha))


def leads_with_gaps(scores: np.ndarray, alpha: float, seed: int) -> Leads:
    """For task × metric × method × unit. Two methods meet on the units where either has a score."""
    if len(with_same_gaps(scores)) == 1:
        return paired_leads(_paired_values(scores), alpha, seed)
    _, metrics, methods, _ = scores.shape
    pairs = np.array(list(itertools.combinations(range(methods), 2)))
    sizes = (~np.isnan(scores[:, 0])).any(axis=0)[pairs].any(axis=1).sum(axis=1)
    leads = np.empty((len(Leads._fields), metrics, methods, methods))
    for size in np.unique(sizes):  # pairs with equally many units are tested in one call, as if they were more metrics
        alike = pairs[sizes == size]
        for batch in np.array_split(alike, math.ceil(len(alike) / (methods // 2))):
            values = np.stack([_paired_values(scores[:, :, pair]) for pair in batch], axis=1)
            found = paired_leads(values.reshape(-1, 2, size), alpha, seed)
            leads[:, :, batch[:, :, None], batch[:, None]] = np.reshape(found, (-1, metrics, len(batch), 2, 2))
    return Leads(*leads)


def _paired_values(scores: np.ndarray) -> np.ndarray:
    return without_rounding_noise(pseudo_values(scores, paired=True))


def paired_leads(values: np.ndarray, alpha: float, seed: int) -> Leads:
    """For values of metric × method × unit, where higher is better. Too few units give no interval, and a p of 1."""
    _, methods, units = values.shape
    means = values.mean(axis=2)
    lead = means[:, :, None] - means[:, None, :]
    low, p = np.zeros(lead.shape), np.ones(lead.shape)
    if units < units_needed(alpha):
        return Leads(lead, np.full(lead.shape, np.nan), p)
    noise = ROUNDING * abs(values).max(axis=(1, 2))[:, None]
    subsets, sizes = _subsets(units, seed)
    subset_means = weighted_sums(values - values[:, :1], subsets) / sizes
    for first in range(methods - 1):
        rivals = slice(first + 1, None)
        differences = values[:, first, None] - values[:, rivals]
        resampled = subset_means[:, first, None] - subset_means[:, rivals]
        resampled.sort()
        ahead, behind = _Sample.of(differences).both_ways()
        low[:, first, rivals], p_ahead = _one_way(ahead, resampled, noise, alpha)
        low[:, rivals, first], p_behind = _one_way(behind, -resampled[..., ::-1], noise, alpha)
        p[:, first, rivals] = p[:, rivals, first] = np.minimum(p_ahead, p_behind)
    return Leads(lead, low, p)


class _Sample(NamedTuple):
    """What the tests need of the differences of each pair."""

    units: int
    mean: np.ndarray
    error: np.ndarray  # the standard error of the mean
    skewness: np.ndarray
    wins: np.ndarray
    losses: np.ndarray

    @classmethod
    def of(cls, differences: np.ndarray) -> "_Sample":
        units, mean = differences.shape[-1], differences.mean(axis=-1)
        deviations = differences - mean[..., None]
        squares = deviations * deviations
        variance = np.maximum(squares.mean(axis=-1), 1e-100)
        skewness = np.einsum("...i,...i", squares, deviations) / units / variance**1.5
        wins, losses = np.count_nonzero(differences > 0, axis=-1), np.count_nonzero(differences < 0, axis=-1)
        return cls(units, mean, np.sqrt(variance / (units - 1)), skewness, wins, losses)

    def both_ways(self) -> tuple["_Sample", "_Sample"]:
        return self, self._replace(mean=-self.mean, skewness=-self.skewness, wins=self.losses, losses=self.wins)


def _one_way(sample: _Sample, resampled: np.ndarray, noise: np.ndarray, alpha: float) -> tuple[np.ndarray, np.ndarray]:
    """The low end of the interval, and twice the p-value for a positive mean. `resampled` is sorted."""
    outcomes = resampled.shape[-1] + 1
    against = np.count_nonzero(resampled <= noise[..., None], axis=-1)
    decided = sample.wins + sample.losses
    p = np.maximum(2 * (1 + against) / outcomes, 2.0 ** (1 - decided))
    low = resampled[..., max(math.ceil(alpha / 2 * outcomes) - 2, 0)]
    t_low, t_p = _skewed_t(sample, alpha)
    # Where every subset agrees the permutation test can go no lower, which a correction for many rivals needs.
    p = np.where((against == 0) & (decided >= units_needed(alpha)), np.minimum(p, t_p), p)
    risky = (sample.skewness < 0) & (sample.losses > 0)
    p = np.where(risky, np.maximum(p, t_p), p)
    p = np.where(sample.mean > noise, np.minimum(p, 1), 1)
    low = np.where(risky | (2 / outcomes >= alpha), np.minimum(low, t_low), low)
    return np.where(p < alpha, low, np.minimum(low, 0)), p


def _skewed_t(sample: _Sample, alpha: float) -> tuple[np.ndarray, np.ndarray]:
    """The same by Student's t, whose critical value q grows by bend × (2q² + 1) where the long tail is downward."""
    freedom = sample.units - 1
    # Twice Johnson's term, since a small sample shows only part of the skewness.
    bend = np.maximum(-sample.skewness, 0) / (3 * math.sqrt(sample.units))
    q = -stdtrit(freedom, alpha / 2)
    excess = np.maximum(sample.mean / sample.error - bend, 0)
    reached = 2 * excess / (1 + np.sqrt(1 + 8 * bend * excess))  # the q whose critical value is the observed t
    return sample.mean - (q + bend * (2 * q * q + 1)) * sample.error, 2 * stdtr(freedom, -reached)


@functools.lru_cache(maxsize=2)
def _subsets(units: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Which units each subset holds, and how many. All methods and metrics share these."""
    if units <= UNITS_ENUMERATED:
        subsets = (np.arange(1, 2**units)[:, None] >> np.arange(units) & 1).astype(np.uint8)
    else:
        subsets = np.random.default_rng(seed).integers(2, size=(SUBSETS, units), dtype=np.uint8)
        subsets[~subsets.any(axis=1)] = 1
    return subsets, subsets.sum(axis=1)
