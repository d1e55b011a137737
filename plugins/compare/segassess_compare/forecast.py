"""About how many more units would settle an open verdict."""

import numpy as np
from scipy.special import ndtri, stdtrit

from segassess_compare.options import Options
from segassess_compare.paired import Leads, units_needed

POWER = 0.8
MOST_TIMES = 100  # as many units as there are: no forecast reaches further


def more_units(rank: np.ndarray, behind: np.ndarray, leads: Leads, units: np.ndarray, options: Options) -> np.ndarray:
    """For each metric: 0 if the verdict is settled, and nan if the leaders look equal. Arrays are metric × method.

    A rival is settled once it is `behind` or within the margin. The leads and their spread are taken to stay as they
    are, which says nothing where a lead is less than its standard error. With too few units for any test, it is the
    number that the test lacks.
    """
    metrics, leader = np.arange(len(rank)), rank.argmin(axis=1)
    lead, low, high = (each[metrics, leader] for each in (leads.mean, leads.low, leads.high))
    count = np.maximum(units, units[metrics, leader, None])
    critical = -stdtrit(count - 1, options.alpha / 2)
    below, above = (lead - low) / critical, (high - lead) / critical  # standard errors, as each end implies them
    total = np.where(lead > below, _total(lead, below, count, options.alpha), np.inf)
    if options.margin is not None:
        within = np.where(high < options.margin, count, _total(options.margin - lead, above, count, options.alpha))
        total = np.minimum(total, within)
    total = np.where(count < units_needed(options.alpha), units_needed(options.alpha), total)
    total[metrics, leader] = count[metrics, leader]
    more = np.where(behind, 0, total - count).max(axis=1)
    return np.where(more <= MOST_TIMES * count.max(axis=1), more, np.nan)


def _total(gap: np.ndarray, error: np.ndarray, units: np.ndarray, alpha: float) -> np.ndarray:
    """The units at which a test finds this gap with the chance `POWER`; the last term allows for Student's t."""
    z = -ndtri(alpha / 2)
    times = np.divide((z + ndtri(POWER)) * error, gap, out=np.full(gap.shape, np.inf), where=gap > 0) ** 2
    return np.ceil(units * np.maximum(times, 1) + z * z / 2)
