"""Ranks of means, and 95% intervals for both. Values are metric × method × unit, and higher is better."""

import functools
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from segassess_common.tables.scores import FEWEST_FOR_BOOTSTRAP, RESAMPLES

CONFIDENCE = 0.95
TAIL = (1 - CONFIDENCE) / 2
ROUNDING = 1e-13  # numbers that differ by less than this share of their size are equal
UNITS_AT_ONCE = 256  # their weights stay in the cache


class Intervals(NamedTuple):
    mean_low: np.ndarray
    mean_high: np.ndarray
    rank_low: np.ndarray
    rank_high: np.ndarray


def ranks_of(means: np.ndarray) -> np.ndarray:
    """For metric × method, one more than the number of methods that are ahead, so that equals share a rank."""
    return 1 + (means[:, None, :] > (means + ROUNDING * abs(means))[:, :, None]).sum(axis=2)


def intervals(values: np.ndarray, seed: int) -> Intervals:
    units = values.shape[2]
    if units == 1:
        return Intervals(*np.full((4, *values.shape[:2]), np.nan))
    means = values.mean(axis=2)
    if units < FEWEST_FOR_BOOTSTRAP:
        margin = stdtrit(units - 1, 1 - TAIL) * _standard_error(values)
        return Intervals(means - margin, means + margin, *_rank_intervals(values, None))
    shifts = _resampled_shifts(values, seed)
    ranks = _rank_intervals(values, shifts)
    shifts.sort()
    low = round(TAIL * RESAMPLES) - 1
    return Intervals(means + shifts[..., low], means + shifts[..., -1 - low], *ranks)


def _rank_intervals(values: np.ndarray, shifts: np.ndarray | None) -> np.ndarray:
    """A method ranks behind those that are surely ahead of it, and behind no more than those that may be.

    The intervals of the others' leads over it must hold all at once: by the resampled `shifts`, or without them
    by Bonferroni's rule. Percentiles of resampled ranks would often miss the true rank of nearly equal methods.
    """
    _, methods, units = values.shape
    noise = ROUNDING * abs(values).max(axis=(1, 2))[:, None]
    ends = np.empty((2, *values.shape[:2]))
    for method in range(methods):
        leads = values - values[:, method, None]
        lead, error = leads.mean(axis=2), _standard_error(leads)
        if shifts is None:
            critical = stdtrit(units - 1, 1 - TAIL / max(methods - 1, 1))
        else:
            strays = abs(shifts - shifts[:, method, None])
            strays /= np.where(error > noise, error, np.inf)[..., None]
            critical = np.sort(strays.max(axis=1))[:, round(CONFIDENCE * RESAMPLES), None]
        ends[:, :, method] = 1 + (np.array([lead - critical * error, lead + critical * error]) > 0).sum(axis=2)
    return ends


def _standard_error(values: np.ndarray) -> np.ndarray:
    return values.std(axis=2, ddof=1) / np.sqrt(values.shape[2])


def _resampled_shifts(values: np.ndarray, seed: int) -> np.ndarray:
    """How far each resample moves each mean, as metric × method × resample."""
    units = values.shape[2]
    deviations = (values - values.mean(axis=2, keepdims=True)).reshape(-1, units) / units
    shifts, times = np.zeros((len(deviations), RESAMPLES)), _times_drawn(units, seed)
    for start in range(0, units, UNITS_AT_ONCE):
        batch = slice(start, start + UNITS_AT_ONCE)
        shifts += deviations[:, batch] @ times[:, batch].T.astype(np.float64)
    return shifts.reshape(*values.shape[:2], -1)


@functools.lru_cache(maxsize=2)
def _times_drawn(units: int, seed: int) -> np.ndarray:
    """How often each resample holds each unit. All methods and metrics share these."""
    random = np.random.default_rng(seed)
    times = np.empty((RESAMPLES, units), np.uint8)
    for resample in times:
        resample[:] = np.bincount(random.integers(units, size=units), minlength=units)
    return times
