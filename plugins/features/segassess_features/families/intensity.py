"""Statistics of an object's intensities, as IBSI defines them (Zwanenburg et al., 2020)."""

import numpy as np

from segassess_common.jit import kernel
from segassess_features.batch import Channel
from segassess_features.declare import BOTH, Feature, columns, group
from segassess_features.families import distribution
from segassess_features.geometry.powers import power_sums, sums_along_runs
from segassess_features.totals import HIGHEST, LOWEST, SQUARES, SUM, variance_of

FROM_TOTALS = (
    Feature("mean_intensity", "Mean.", "intensity", "MEAN", BOTH),
    Feature("integrated_intensity", "Sum.", "intensity", "INTEGRATED_INTENSITY", BOTH),
    Feature("std_intensity", "Standard deviation, dividing by n.", "intensity", "STANDARD_DEVIATION_BIASED", BOTH),
    Feature("min_intensity", "Least value.", "intensity", "MIN", BOTH),
    Feature("max_intensity", "Greatest value.", "intensity", "MAX", BOTH),
    Feature("intensity_range", "Greatest less least.", "intensity", "RANGE", BOTH),
    Feature("intensity_variance", "Variance, dividing by n.", "intensity²", "VARIANCE_BIASED", BOTH),
    Feature("intensity_standard_error", "Standard error of the mean.", "intensity", "STANDARD_ERROR", BOTH),
    Feature("intensity_cv", "Standard deviation over mean.", "", "COV", BOTH),
    Feature("intensity_energy", "Sum of squares.", "intensity²", "ENERGY", BOTH),
    Feature("intensity_rms", "Root of the mean square.", "intensity", "ROOT_MEAN_SQUARED", BOTH),
    Feature(
        "intensity_piu", "Percent integral uniformity: 100 × (1 − range / (max + min)).", "%", "UNIFORMITY_PIU", BOTH
    ),
)


@group("intensity", FROM_TOTALS, needs="runs", intensity=True)
def from_totals(channel: Channel, rows: np.ndarray) -> None:
    _from_totals(channel.totals, channel.batch.pixels, rows)


@kernel
def _from_totals(totals: np.ndarray, pixels: np.ndarray, rows: np.ndarray) -> None:
    for i in range(len(rows)):
        row, n, total, squares = rows[i], float(pixels[i]), totals[i, SUM], totals[i, SQUARES]
        variance, lowest, highest = variance_of(totals[i], n), totals[i, LOWEST], totals[i, HIGHEST]
        row.mean_intensity, row.integrated_intensity = total / n, total
        row.std_intensity, row.intensity_variance = np.sqrt(variance), variance
        row.min_intensity, row.max_intensity, row.intensity_range = lowest, highest, highest - lowest
        row.intensity_standard_error = np.sqrt(variance / (n - 1))
        row.intensity_cv = row.std_intensity / row.mean_intensity
        row.intensity_energy, row.intensity_rms = squares, np.sqrt(squares / n)
        row.intensity_piu = 100 * (1 - (highest - lowest) / (highest + lowest))


FROM_VALUES = distribution.features(
    "intensity",
    "intensity",
    "MEDIAN P01 P10 P25 P75 P90 P99 INTERQUARTILE_RANGE QCOD SKEWNESS EXCESS_KURTOSIS HYPERSKEWNESS HYPERFLATNESS "
    "MEAN_ABSOLUTE_DEVIATION MEDIAN_ABSOLUTE_DEVIATION ROBUST_MEAN ROBUST_MEAN_ABSOLUTE_DEVIATION MODE",
)


@group("intensity", FROM_VALUES, intensity=True)
def from_values(channel: Channel, rows: np.ndarray) -> None:
    columns(rows)[:] = distribution.describe(channel.sorted_values, channel.batch.first_pixel)


CENTRE = (
    Feature("weighted_centroid_y", "Mean row, weighted by intensity.", "position", "WEIGHTED_CENTROID_Y"),
    Feature("weighted_centroid_x", "Mean column, weighted by intensity.", "position", "WEIGHTED_CENTROID_X"),
    Feature(
        "mass_displacement", "Distance between the weighted and the plain centroid.", "length", "MASS_DISPLACEMENT"
    ),
)


@group("intensity", CENTRE, intensity=True)
def centre(channel: Channel, rows: np.ndarray) -> None:
    batch = channel.batch
    sums = power_sums(batch.runs, sums_along_runs(batch.runs, channel.values), batch.centre)
    down, across = sums[:, 1, 0] / sums[:, 0, 0], sums[:, 0, 1] / sums[:, 0, 0]
    rows["weighted_centroid_y"] = batch.corner[:, 1] + batch.centre[:, 0] + down
    rows["weighted_centroid_x"] = batch.corner[:, 2] + batch.centre[:, 1] + across
    rows["mass_displacement"] = np.hypot(down * batch.spacing[1], across * batch.spacing[2])
