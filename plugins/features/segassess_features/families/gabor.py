"""Responses to Gabor filters (Daugman, 1985) one octave wide, at four angles.

The filter is scikit-image's, cut off at three standard deviations. It sees the object's intensities less their
mean, and 0 outside, so neither the outline nor the neighbours count as texture.
"""

import functools
import math

import numpy as np

from segassess_common.jit import kernel
from segassess_features.batch import Channel
from segassess_features.declare import Feature, group
from segassess_features.integers import signed, unsigned
from segassess_features.runs import START, STOP, Y
from segassess_features.statistics import mean_and_std

FEATURES = (
    Feature("gabor_mean_0", "Mean magnitude, for waves that travel at 0°.", "intensity", "GABOR_0"),
    Feature("gabor_std_0", "Its standard deviation.", "intensity"),
    Feature("gabor_mean_45", "Mean magnitude, for waves that travel at 45°.", "intensity", "GABOR_1"),
    Feature("gabor_std_45", "Its standard deviation.", "intensity"),
    Feature("gabor_mean_90", "Mean magnitude, for waves that travel at 90°.", "intensity", "GABOR_2"),
    Feature("gabor_std_90", "Its standard deviation.", "intensity"),
    Feature("gabor_mean_135", "Mean magnitude, for waves that travel at 135°.", "intensity", "GABOR_3"),
    Feature("gabor_std_135", "Its standard deviation.", "intensity"),
)
SIGMA_PER_WAVELENGTH = 3 / math.pi * math.sqrt(math.log(2) / 2)
FLAT, STRAIGHT, DIAGONAL = range(3)  # the frequency along one axis: none, all of it, or that of a wave at 45°
REAL, IMAGINARY = range(2)


@group("gabor", FEATURES, intensity=True)
def measure(channel: Channel, rows: np.ndarray) -> None:
    batch = channel.batch
    taps = _taps(batch.options.gabor_wavelength)
    _respond(channel.values, batch.runs, batch.first_pixel, batch.first_run, batch.size, taps, rows)


@functools.cache
def _taps(wavelength: float) -> np.ndarray:
    """[frequency, real or imaginary, distance]: the filter is separable, into one of these along y and one along x."""
    sigma = SIGMA_PER_WAVELENGTH * wavelength
    distance = np.arange(math.ceil(3 * sigma) + 1)
    bell = np.exp(-0.5 * (distance / sigma) ** 2) / (math.sqrt(2 * math.pi) * sigma)
    phase = np.outer((0, 1, math.sqrt(0.5)), 2 * math.pi / wavelength * distance)
    return np.stack([bell * np.cos(phase), bell * np.sin(phase)], axis=1)


@kernel
def _respond(
    values: np.ndarray,
    runs: np.ndarray,
    first_pixel: np.ndarray,
    first_run: np.ndarray,
    size: np.ndarray,
    taps: np.ndarray,
    rows: np.ndarray,
) -> None:
    for i in range(len(rows)):
        # The box is flattened, with enough zeros between and around its rows for a filter not to wrap.
        down, across = min(taps.shape[2], size[i, 1]) - 1, min(taps.shape[2], size[i, 2]) - 1
        width, row = size[i, 2] + across, rows[i]
        margin = down * width + across
        image = np.zeros(size[i, 1] * width + 2 * margin)
        own = values[first_pixel[i] : first_pixel[i + 1]]
        places = _paint(own, runs[first_run[i] : first_run[i + 1]], width, margin, image)
        along_y, along_x = (margin, width, down), (margin, signed(1), across)
        smooth = _filter(image, along_y, taps[FLAT], REAL)
        row.gabor_mean_0, row.gabor_std_0 = _magnitude(*_wave(smooth, along_x, taps[STRAIGHT], places))
        smooth = _filter(image, along_x, taps[FLAT], REAL)
        row.gabor_mean_90, row.gabor_std_90 = _magnitude(*_wave(smooth, along_y, taps[STRAIGHT], places))
        a, b = _wave(_filter(image, along_y, taps[DIAGONAL], REAL), along_x, taps[DIAGONAL], places)
        c, d = _wave(_filter(image, along_y, taps[DIAGONAL], IMAGINARY), along_x, taps[DIAGONAL], places)
        row.gabor_mean_45, row.gabor_std_45 = _magnitude(a + d, b - c)  # y runs down, against this wave
        row.gabor_mean_135, row.gabor_std_135 = _magnitude(a - d, b + c)


@kernel
def _paint(values: np.ndarray, runs: np.ndarray, width: int, margin: int, image: np.ndarray) -> np.ndarray:
    """Put the values, less their mean, into the flat `image`, and give their places."""
    places, mean, pixel = np.empty(len(values), np.uint32), mean_and_std(values)[0], unsigned(0)
    for run in range(len(runs)):
        row = margin + runs[run, Y] * width
        for place in range(row + runs[run, START], row + runs[run, STOP]):
            places[pixel], image[unsigned(place)] = place, values[pixel] - mean
            pixel += unsigned(1)
    return places


@kernel
def _filter(image: np.ndarray, axis: tuple, taps: np.ndarray, part: int) -> np.ndarray:
    """One `part` of the response along an `axis`: the image's margin, the step between taps, and their reach."""
    margin, step, reach = axis
    response, length, sign = np.zeros(len(image)), len(image) - 2 * margin, 1.0 if part == REAL else -1.0
    box, found, middle = image[margin:], response[margin:], taps[part, 0]
    for place in range(length):
        found[place] = middle * box[place]
    for tap in range(1, reach + 1):
        ahead, behind, weight = image[margin + tap * step :], image[margin - tap * step :], taps[part, tap]
        for place in range(length):
            found[place] += weight * (ahead[place] + sign * behind[place])
    return response


@kernel
def _wave(image: np.ndarray, axis: tuple, taps: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The real and imaginary response at the object's pixels."""
    real, imaginary = _filter(image, axis, taps, REAL), _filter(image, axis, taps, IMAGINARY)
    own = np.empty((2, len(places)))
    for pixel, place in enumerate(places):
        own[REAL, pixel], own[IMAGINARY, pixel] = real[place], imaginary[place]
    return own[REAL], own[IMAGINARY]


@kernel
def _magnitude(real: np.ndarray, imaginary: np.ndarray) -> tuple[float, float]:
    """Its mean and standard deviation."""
    magnitude = np.empty(len(real))
    for pixel in range(len(real)):
        magnitude[pixel] = math.sqrt(real[pixel] ** 2 + imaginary[pixel] ** 2)
    return mean_and_std(magnitude)
