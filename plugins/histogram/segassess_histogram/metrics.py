"""The 38 histogram metrics. `p` is the ground truth's histogram and `q` the prediction's, each with a sum of 1."""

import math

import numpy as np

from segassess_common.metrics import SITUATIONS, Column, Scores, Situation, metric
from segassess_histogram.histograms import Bins, Histograms

# The 16 distances of Goyal et al.
DISTANCES = (
    *("intersection", "l1", "l2", "l_infinity", "cosine", "canberra", "correlation", "chi_square", "jensen_shannon"),
    *("kl", "psi", "bhattacharyya", "match_distance", "cramer_von_mises", "ks", "wasserstein"),
)
# Where only one side has objects. The other metrics are undefined there.
ONE_SIDED = {"intersection": 0.0, "ks": 1.0}


def _situation(column: Column) -> Situation:
    empty = column("n_pred") == 0
    never = np.zeros_like(empty)
    return Situation(column("n_gt") == 0, never, empty, no_overlap=empty, flawless=never, gaps_expected=empty)


SITUATIONS["histogram"] = _situation


def _bins(column: Column) -> Scores:
    return column("bins")


def _true_objects(column: Column) -> Scores:
    """No bin that has a true object holds a smaller share than one over this."""
    return column("n_gt")


def _most_nats(column: Column) -> float:
    """With half a count in every bin, no log ratio exceeds half of this for up to a billion objects."""
    return 43


@metric(title="Histogram intersection", better="higher", bounds=(0, 1), reference="Swain and Ballard 1991")
def intersection(h: Histograms) -> Scores:
    """Share of the two histograms that overlaps: Σ min(p, q)."""
    return 1 - h.summed_absolute_error / 2


@metric(title="L1 distance", better="lower", bounds=(0, 2), reference="Cha 2007")
def l1(h: Histograms) -> Scores:
    """Manhattan distance: Σ abs(p − q)."""
    return h.summed_absolute_error


@metric(title="L2 distance", better="lower", bounds=(0, math.sqrt(2)), reference="Cha 2007")
def l2(h: Histograms) -> Scores:
    """Euclidean distance between the histograms."""
    return np.sqrt(h.summed_squared_error)


@metric(title="Chebyshev distance", better="lower", bounds=(0, 1), reference="Cha 2007")
def l_infinity(h: Histograms) -> Scores:
    """Chebyshev distance: the greatest difference in any bin."""
    return h.max(h.absolute_error)


@metric(title="Cosine distance", better="lower", bounds=(0, 1), reference="Cha 2007")
def cosine(h: Histograms) -> Scores:
    """Cosine distance: 1 less the cosine of the angle between the histograms."""
    return 1 - _cosine_between(h, h.p, h.q)


@metric(title="Canberra distance", better="lower", bounds=(0, math.inf), penalty=_bins, reference="Cha 2007")
def canberra(h: Histograms) -> Scores:
    """Σ abs(p − q) / (p + q) over non-empty bins; rare bins weigh as much as common ones."""
    return h.sum(h.symmetric_error)


@metric(title="Histogram correlation", better="higher", bounds=(-1, 1), reference="Goyal et al. 2023")
def correlation(h: Histograms) -> Scores:
    """Pearson's correlation of the histograms; undefined if one is flat."""
    return _cosine_between(h, *h.centred)


@metric(title="Chi-square distance", better="lower", bounds=(0, 2), reference="Cha 2007")
def chi_square(h: Histograms) -> Scores:
    """Σ (p − q)² / (p + q) over non-empty bins."""
    return np.minimum(h.sum(h.absolute_error * h.symmetric_error), 2)


@metric(
    title="Jensen–Shannon distance",
    better="lower",
    bounds=(0, math.sqrt(math.log(2))),
    reference="Endres and Schindelin 2003",
)
def jensen_shannon(h: Histograms) -> Scores:
    """Jensen–Shannon distance: the root of the divergence, with natural logarithms."""
    middle = (h.p + h.q) / 2
    divergence = (h.sum(h.p * _log(h.p / middle)) + h.sum(h.q * _log(h.q / middle))) / 2
    return np.sqrt(np.clip(divergence, 0, math.log(2)))


@metric(title="Hellinger distance", better="lower", bounds=(0, 1), reference="Cha 2007")
def hellinger(h: Histograms) -> Scores:
    """Hellinger distance: sqrt(1 − Σ sqrt(pq))."""
    return np.sqrt(_squared_hellinger(h, h.p, h.q))


@metric(
    title="KL divergence",
    better="lower",
    bounds=(0, math.inf),
    penalty=_most_nats,
    reference="Kullback and Leibler 1951",
)
def kl(h: Histograms) -> Scores:
    """Kullback–Leibler divergence, Σ p ln(p/q), with half a count added to every bin."""
    p, _ = h.smoothed
    return np.maximum(h.sum(p * h.smoothed_log_ratio), 0)


@metric(
    title="Population stability index",
    better="lower",
    bounds=(0, math.inf),
    penalty=_most_nats,
    reference="Jeffreys 1946",
)
def psi(h: Histograms) -> Scores:
    """Population stability index, Σ (p − q) ln(p/q), with half a count added to every bin."""
    p, q = h.smoothed
    return h.sum((p - q) * h.smoothed_log_ratio)


@metric(
    title="Bhattacharyya distance",
    better="lower",
    bounds=(0, math.inf),
    penalty=_most_nats,
    reference="Bhattacharyya 1943",
)
def bhattacharyya(h: Histograms) -> Scores:
    """Bhattacharyya distance, −ln Σ sqrt(pq), with half a count added to every bin."""
    return -np.log1p(-_squared_hellinger(h, *h.smoothed))


@metric(better="lower", bounds=(0, math.inf), penalty=_bins, reference="Rubner et al. 2000")
def match_distance(h: Histograms) -> Scores:
    """Σ abs(P − Q) of the cumulative histograms: the earth mover's distance, in bins."""
    return h.sum(np.abs(h.integer_cumulative_error)) / (h.n_gt * h.n_pred)


@metric(
    title="Cramér–von Mises distance",
    better="lower",
    bounds=(0, math.inf),
    penalty=_bins,
    reference="Goyal et al. 2023",
)
def cramer_von_mises(h: Histograms) -> Scores:
    """Σ (P − Q)² of the cumulative histograms."""
    return h.sum(h.integer_cumulative_error**2) / (h.n_gt * h.n_pred) ** 2


@metric(title="KS distance", better="lower", bounds=(0, 1), reference="Massey 1951")
def ks(h: Histograms) -> Scores:
    """Kolmogorov–Smirnov statistic: the widest gap between the cumulative distributions of the values."""
    return h.ks


@metric(
    title="Wasserstein distance", unit="feature", better="lower", bounds=(0, math.inf), reference="Rubner et al. 2000"
)
def wasserstein(h: Histograms) -> Scores:
    """Earth mover's distance between the values, in the feature's unit."""
    return h.wasserstein


@metric(title="MSE", better="lower", bounds=(0, 2 / 3), reference="Hyndman and Koehler 2006")
def mse(h: Histograms) -> Scores:
    """Mean squared error of the bins."""
    return h.summed_squared_error / h.bins


@metric(title="RMSE", better="lower", bounds=(0, math.sqrt(2 / 3)), reference="Hyndman and Koehler 2006")
def rmse(h: Histograms) -> Scores:
    """Root mean squared error of the bins."""
    return np.sqrt(mse(h))


@metric(title="Normalised RMSE", better="lower", bounds=(0, math.inf), penalty=_bins, reference="Goyal et al. 2023")
def nrmse(h: Histograms) -> Scores:
    """Root mean squared error, divided by the range of p."""
    return rmse(h) / (h.max(h.p) + h.max(-h.p))


@metric(title="Mean error", better=None, bounds=(-1, 1), reference="Goyal et al. 2023")
def me(h: Histograms) -> Scores:
    """Mean error of the bins. It is always 0, since both histograms have a sum of 1."""
    return h.mean(h.integer_error) / (h.n_gt * h.n_pred)


@metric(title="MAE", better="lower", bounds=(0, 2 / 3), reference="Hyndman and Koehler 2006")
def mae(h: Histograms) -> Scores:
    """Mean absolute error of the bins."""
    return h.summed_absolute_error / h.bins


@metric(title="Geometric MAE", better="lower", bounds=(0, 1), reference="Hyndman and Koehler 2006")
def gmae(h: Histograms) -> Scores:
    """Geometric mean of the absolute errors that are not 0; 0 if all are."""
    return np.nan_to_num(np.exp(h.sum(_log(h.absolute_error)) / h.sum(h.absolute_error > 0)))


@metric(title="Median absolute error", better="lower", bounds=(0, 1), reference="Hyndman and Koehler 2006")
def mdae(h: Histograms) -> Scores:
    """Median absolute error of the bins."""
    return h.median(h.absolute_error)


@metric(title="SD of absolute errors", better=None, bounds=(0, 1), reference="Goyal et al. 2023")
def std_ae(h: Histograms) -> Scores:
    """Sample standard deviation of the absolute errors."""
    return h.std(h.absolute_error)


@metric(title="INRSE", better="lower", bounds=(0, math.inf), penalty=_bins, reference="Goyal et al. 2023")
def inrse(h: Histograms) -> Scores:
    """Integral normalised root squared error. It always equals rrse."""
    return rrse(h)


@metric(title="RRSE", better="lower", bounds=(0, math.inf), penalty=_bins, reference="Goyal et al. 2023")
def rrse(h: Histograms) -> Scores:
    """Root relative squared error: relative to the deviations of p from its mean."""
    return np.sqrt(h.summed_squared_error / h.sum(h.centred[0] ** 2))


@metric(
    title="Relative absolute error", better="lower", bounds=(0, math.inf), penalty=_bins, reference="Goyal et al. 2023"
)
def rae(h: Histograms) -> Scores:
    """Relative absolute error: relative to the deviations of p from its mean."""
    return h.summed_absolute_error / h.sum(np.abs(h.centred[0]))


@metric(title="Directional accuracy", better="higher", bounds=(0, 1), reference="Goyal et al. 2023")
def mda(h: Histograms) -> Scores:
    """Mean directional accuracy: share of the steps between bins where both rise, both fall or both stay."""
    return h.sum(np.sign(h.steps(h.p)) == np.sign(h.steps(h.q))) / (h.bins - 1)


@metric(title="MPE", better=None, bounds=(-math.inf, 1), reference="Goyal et al. 2023")
def mpe(h: Histograms) -> Scores:
    """Mean of (p − q) / p, as a fraction, over the bins where p > 0."""
    return h.mean(h.relative_error)


@metric(title="MAPE", better="lower", bounds=(0, math.inf), penalty=_true_objects, reference="Hyndman and Koehler 2006")
def mape(h: Histograms) -> Scores:
    """Mean of abs(p − q) / p, as a fraction, over the bins where p > 0."""
    return h.mean(np.abs(h.relative_error))


@metric(
    title="MdAPE", better="lower", bounds=(0, math.inf), penalty=_true_objects, reference="Hyndman and Koehler 2006"
)
def mdape(h: Histograms) -> Scores:
    """Median of abs(p − q) / p over the bins where p > 0."""
    return h.median(np.abs(h.relative_error))


@metric(title="MAAPE", better="lower", bounds=(0, math.pi / 2), reference="Kim and Kim 2016")
def maape(h: Histograms) -> Scores:
    """Mean arctangent of abs(p − q) / p over the bins where p > 0."""
    return h.mean(np.arctan(np.abs(h.relative_error)))


@metric(title="SD of relative errors", better=None, bounds=(0, math.inf), reference="Goyal et al. 2023")
def std_ape(h: Histograms) -> Scores:
    """Sample standard deviation of abs(p − q) / p over the bins where p > 0."""
    return h.std(np.abs(h.relative_error))


@metric(
    title="RMSPE", better="lower", bounds=(0, math.inf), penalty=_true_objects, reference="Hyndman and Koehler 2006"
)
def rmspe(h: Histograms) -> Scores:
    """Root of the mean square of (p − q) / p over the bins where p > 0."""
    return np.sqrt(h.mean(h.relative_error**2))


@metric(
    title="RMdSPE", better="lower", bounds=(0, math.inf), penalty=_true_objects, reference="Hyndman and Koehler 2006"
)
def rmdspe(h: Histograms) -> Scores:
    """Root of the median square of (p − q) / p over the bins where p > 0."""
    return np.sqrt(h.median(h.relative_error**2))


@metric(title="SMAPE", better="lower", bounds=(0, 2), reference="Hyndman and Koehler 2006")
def smape(h: Histograms) -> Scores:
    """Mean of 2 abs(p − q) / (p + q) over non-empty bins."""
    return 2 * h.mean(h.symmetric_error)


@metric(title="SMdAPE", better="lower", bounds=(0, 2), reference="Hyndman and Koehler 2006")
def smdape(h: Histograms) -> Scores:
    """Median of 2 abs(p − q) / (p + q) over non-empty bins."""
    return 2 * h.median(h.symmetric_error)


def _cosine_between(h: Histograms, a: Bins, b: Bins) -> Scores:
    return np.clip(h.sum(a * b) / np.sqrt(h.sum(a * a) * h.sum(b * b)), -1, 1)


def _squared_hellinger(h: Histograms, p: Bins, q: Bins) -> Scores:
    """1 − Σ sqrt(pq), in a form that is exactly 0 for equal histograms."""
    return np.minimum(h.sum((np.sqrt(p) - np.sqrt(q)) ** 2) / 2, 1)


def _log(values: Bins) -> Bins:
    """The logarithm, with 0 in place of that of 0 or nan. Where a feature has outliers, that is most bins."""
    result, positive = np.zeros_like(values), np.flatnonzero(values > 0)
    result[positive] = np.log(values[positive])
    return result
