"""Responses to Gabor filters one octave wide, at four angles.

The filter is scikit-image's, cut off at three standard deviations. It sees the object's intensities less their
mean, and 0 outside, so neither the outline nor the neighbours count as texture.
"""

import functools
import math

import numpy as np

from segassess_common.jit import kernel
from segassess_features.batch import Channel
from segassess_features.declare import Feature, columns, group
from segassess_features.integers import signed, unsigned
from segassess_features.parts import START, STOP, Y
from segassess_features.statistics import mean_and_std

FEATURES = tuple(
    declared
    for number, angle in enumerate((0, 45, 90, 135))
    for declared in (
        Feature(
            f"gabor_mean_{angle}", f"Mean magnitude, for waves that travel at {angle}°.", "intensity", f"GABOR_{number}"
        ),
        Feature(f"gabor_std_{angle}", "Its standard deviation.", "intensity"),
    )
)
SIGMA_PER_WAVELENGTH = 3 / math.pi * math.sqrt(math.log(2) / 2)
STILL, STRAIGHT, DIAGONAL = range(3)  # how fast the wave runs along one axis
EVEN, ODD = range(2)
BLOCK = 7  # taps on either side that one pass over the cells applies; the default filter has just these


@group("gabor", FEATURES, intensity=True)
def measure(channel: Channel, rows: np.ndarray) -> None:
    batch = channel.batch
    taps = _taps(batch.options.gabor_wavelength)
    _respond(channel.values, batch.first_pixel, batch.runs, batch.first_run, batch.size, taps, columns(rows))


@functools.cache
def _taps(wavelength: float) -> np.ndarray:
    """[speed, parity, distance]: the filter is a product of one such wave along y and one along x."""
    sigma = SIGMA_PER_WAVELENGTH * wavelength
    distance = np.arange(math.ceil(3 * sigma) + 1)
    bell = np.exp(-0.5 * (distance / sigma) ** 2) / (math.sqrt(2 * math.pi) * sigma)
    phase = np.outer((0, 1, math.sqrt(0.5)), 2 * math.pi / wavelength * distance)
    taps = np.stack([bell * np.cos(phase), bell * np.sin(phase)], axis=1)
    return np.pad(taps, ((0, 0), (0, 0), (0, -distance[-1] % BLOCK)))


@kernel
def _respond(
    values: np.ndarray,
    first_pixel: np.ndarray,
    runs: np.ndarray,
    first_run: np.ndarray,
    size: np.ndarray,
    taps: np.ndarray,
    found: np.ndarray,
) -> None:
    for i in range(len(found)):
        own = values[first_pixel[i] : first_pixel[i + 1]]
        # The box is laid out flat, with enough zeros between and around its rows for a filter not to wrap.
        down, across = _reach(taps, size[i, 1]), _reach(taps, size[i, 2])
        width = size[i, 2] + across
        cells, margin = size[i, 1] * width, down * width + across
        image, places = _lay_out(own, runs[first_run[i] : first_run[i + 1]], width, cells, margin)
        once, twice, magnitude = np.zeros((2, len(image))), np.empty((2, 2, cells)), np.empty(len(own))
        even, odd = once[EVEN, margin : margin + cells], once[ODD, margin : margin + cells]
        along_y, along_x = (margin, width, down), (margin, signed(1), across)
        for angle, still, waving in ((0, along_y, along_x), (2, along_x, along_y)):
            _filter(image, still, taps[STILL], even, odd)
            _filter(once[EVEN], waving, taps[STRAIGHT], twice[EVEN, EVEN], twice[EVEN, ODD])
            for pixel, place in enumerate(places):
                magnitude[pixel] = math.sqrt(twice[EVEN, EVEN, place] ** 2 + twice[EVEN, ODD, place] ** 2)
            found[i, 2 * angle], found[i, 2 * angle + 1] = mean_and_std(magnitude)
        _filter(image, along_y, taps[DIAGONAL], even, odd)
        for parity in (EVEN, ODD):
            _filter(once[parity], along_x, taps[DIAGONAL], twice[parity, EVEN], twice[parity, ODD])
        for angle, sign in ((1, -1.0), (3, 1.0)):  # y runs down, so at 45° the wave runs against it
            for pixel, place in enumerate(places):
                real = twice[EVEN, EVEN, place] - sign * twice[ODD, ODD, place]
                imaginary = twice[EVEN, ODD, place] + sign * twice[ODD, EVEN, place]
                magnitude[pixel] = math.sqrt(real * real + imaginary * imaginary)
            found[i, 2 * angle], found[i, 2 * angle + 1] = mean_and_std(magnitude)


@kernel
def _reach(taps: np.ndarray, length: int) -> int:
    """How many taps on either side can meet a box of this length, in whole blocks."""
    return (min(taps.shape[2], length) + BLOCK - 2) // BLOCK * BLOCK


@kernel
def _lay_out(values: np.ndarray, runs: np.ndarray, width: int, cells: int, margin: int) -> tuple:
    image, places = np.zeros(cells + 2 * margin), np.empty(len(values), np.uint32)
    mean, pixel = mean_and_std(values)[0], unsigned(0)
    for run in range(len(runs)):
        row = runs[run, Y] * width
        for place in range(row + runs[run, START], row + runs[run, STOP]):
            places[pixel], image[unsigned(margin + place)] = place, values[pixel] - mean
            pixel += unsigned(1)
    return image, places


@kernel
def _filter(source: np.ndarray, axis: tuple, taps: np.ndarray, even: np.ndarray, odd: np.ndarray) -> None:
    """Correlate `source` with both parts of a wave. `axis` is the first cell, the step between taps and their reach."""
    start, step, reach = axis
    middle, here = taps[EVEN, 0], source[start:]
    for cell in range(len(even)):
        even[cell], odd[cell] = middle * here[cell], 0
    for near in range(1, reach, BLOCK):
        _add_block(source, start, step, near, _block(taps[EVEN, near:]), _block(taps[ODD, near:]), even, odd)


@kernel
def _block(taps: np.ndarray) -> tuple:
    """As a tuple, which stays in registers."""
    return taps[0], taps[1], taps[2], taps[3], taps[4], taps[5], taps[6]


@kernel
def _add_block(
    source: np.ndarray,
    start: int,
    step: int,
    near: int,
    cosines: tuple,
    sines: tuple,
    even: np.ndarray,
    odd: np.ndarray,
) -> None:
    """A function of its own, because inside another loop the compiler does not vectorise it."""
    for cell in range(len(even)):
        even_sum, odd_sum = even[cell], odd[cell]
        for tap in range(BLOCK):
            shift = (near + tap) * step
            ahead, behind = source[unsigned(start + shift + cell)], source[unsigned(start - shift + cell)]
            even_sum += cosines[tap] * (ahead + behind)
            odd_sum += sines[tap] * (ahead - behind)
        even[cell], odd[cell] = even_sum, odd_sum
