"""What resampling the units says about means. Values are metric × method × unit, and higher is better."""

import functools

import numpy as np
from scipy.special import expit, logit, stdtrit

from segassess_common.tables.scores import FEWEST_FOR_BOOTSTRAP, RESAMPLES

TAIL = 0.025  # at each end of a 95% interval
ROUNDING = 1e-13  # numbers that differ by less than this share of their size are equal
UNITS_AT_ONCE = 256  # their weights stay in the cache


def without_rounding_noise(values: np.ndarray) -> np.ndarray:
    """Make methods equal where only rounding parts them: a rank test would count that as a win."""
    order = np.argsort(values, axis=1)
    rising = np.take_along_axis(values, order, axis=1)
    for place in range(1, values.shape[1]):
        below, here = rising[:, place - 1], rising[:, place]
        np.copyto(here, below, where=here - below <= ROUNDING * abs(here))
    evened = np.empty(values.shape)
    np.put_along_axis(evened, order, rising, axis=1)
    return evened


def mean_intervals(values: np.ndarray, seed: int) -> np.ndarray:
    """The low ends and the high ends, each as metric × method."""
    units, means = values.shape[2], values.mean(axis=2)
    if units == 1:
        return np.full((2, *means.shape), np.nan)
    if units < FEWEST_FOR_BOOTSTRAP:
        margin = stdtrit(units - 1, 1 - TAIL) * values.std(axis=2, ddof=1) / np.sqrt(units)
        return np.array([means - margin, means + margin])
    shifts = weighted_sums((values - means[..., None]) / units, _times_drawn(units, seed))
    shifts.sort()
    low = round(TAIL * RESAMPLES) - 1
    return np.array([means + shifts[..., low], means + shifts[..., -1 - low]])


def pooled_intervals(values: np.ndarray, lowest: np.ndarray, highest: np.ndarray) -> np.ndarray:
    """The same for pseudo-values, between bounds of metric × 1.

    A sample with few of the bad places looks both too good and too sure. So the t interval is widened to hold the one
    on the logit scale, and has fewer degrees of freedom if a few units make most of the variance (Satterthwaite).
    """
    units, means = values.shape[2], values.mean(axis=2)
    if units == 1:
        return np.full((2, *means.shape), np.nan)
    squares = (values - means[..., None]) ** 2
    with np.errstate(divide="ignore", invalid="ignore"):
        freedom = np.fmin(3 * squares.sum(axis=2) ** 2 / (squares**2).sum(axis=2), units) - 1
        margin = stdtrit(freedom, 1 - TAIL) * np.sqrt(squares.mean(axis=2) / (units - 1))
        span = highest - lowest
        share = (means - lowest) / span
        reach = margin / span / (share * (1 - share))
        low, high = (lowest + span * expit(logit(share) + side * reach) for side in (-1, 1))
    return np.array([np.fmin(means - margin, low), np.fmax(means + margin, high)])


def resampled_winners(values: np.ndarray, seed: int) -> tuple[np.ndarray, float]:
    """For method × unit: the share of resamples that each method wins, and the winner's held-out mean.

    That is the mean, on the units that a resample lacks, of the method that wins it (Tsamardinos, Greasidou and
    Borboudakis, Machine Learning 107, 2018). Methods that tie share a resample.
    """
    units, means = values.shape[1], values.mean(axis=1)
    times = _times_drawn(units, seed)
    times = times[~times.all(axis=1)]
    behind = values - values[means.argmax()]  # so that a method that always wins keeps its mean exactly
    drawn = weighted_sums(behind, times) / units
    winners = drawn >= drawn.max(axis=0) - ROUNDING * abs(values).max()
    shares = winners / winners.sum(axis=0)
    held_out = weighted_sums(behind, times == 0) / (times == 0).sum(axis=1)
    return shares.mean(axis=1), means.max() + (shares * held_out).sum(axis=0).mean()


def weighted_sums(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Sums over the units, the last axis, for each row of `weights`."""
    rows = values.reshape(-1, values.shape[-1])
    sums = np.zeros((len(rows), len(weights)))
    for start in range(0, rows.shape[1], UNITS_AT_ONCE):
        batch = slice(start, start + UNITS_AT_ONCE)
        sums += rows[:, batch] @ weights[:, batch].T.astype(np.float64)
    return sums.reshape(*values.shape[:-1], -1)


@functools.lru_cache(maxsize=2)
def _times_drawn(units: int, seed: int) -> np.ndarray:
    """How often each resample holds each unit. All methods and metrics share these."""
    random = np.random.default_rng(seed)
    times = np.empty((RESAMPLES, units), np.uint8)
    for batch in np.array_split(times, min(1 + times.size // 100_000, RESAMPLES)):
        drawn = random.integers(units, size=batch.shape) + units * np.arange(len(batch))[:, None]
        batch[:] = np.bincount(drawn.ravel(), minlength=batch.size).reshape(batch.shape)
    return times
