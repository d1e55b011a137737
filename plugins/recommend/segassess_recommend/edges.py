"""What the pixels say about each mask: whether its outline lies on the image's edges, and how smooth it is.

Volumes are taken plane by plane, since their planes are often much further apart than their pixels.
"""

import math
from typing import NamedTuple

import numpy as np

from segassess_common.collection.dataset import Case
from segassess_common.foreground import Foreground
from segassess_common.images.image import Window
from segassess_common.images.windows import grown
from segassess_common.images.writing import cache_for_writing, mask_windows
from segassess_common.jit import kernel
from segassess_common.options import MaskOptions
from segassess_common.parallel import map_threads
from segassess_common.progress import tracked
from segassess_recommend.blur import REACH, blurred

MARGIN = REACH + 1  # one more pixel for a gradient


class Evidence(NamedTuple):
    """Of one mask. The last two are nan where it has no outline."""

    foreground: float  # its share of the image
    edge_fit: float
    smoothness: float


class _Sums(NamedTuple):
    """Sums over some pixels, with a row for each mask."""

    image_energy: float
    foreground: np.ndarray
    outline: np.ndarray  # the mask's total variation
    blurred_outline: np.ndarray
    mask_energy: np.ndarray
    overlap: np.ndarray  # the dot product of the mask's gradient with each channel's


def weigh_masks(case: Case, options: MaskOptions, threads: int) -> dict[str, Evidence]:
    """The evidence for each of a case's predictions, by method."""
    assert case.intensity
    sharing = len(case.predictions) + 1
    read = case.intensity.reader(cache_for_writing(case.intensity.image, MARGIN, sharing))
    masks = [Foreground(m, options, cache_for_writing(m.image, MARGIN, sharing)) for m in case.predictions.values()]

    def measure(window: Window) -> _Sums:
        outer, (_, rows, columns) = grown(window, (0, MARGIN, MARGIN), case.shape)
        planes = zip(read(outer), *(mask.read(outer) for mask in masks), strict=True)
        return _added([_plane_sums(image, candidates, rows, columns) for image, *candidates in planes])

    parts = mask_windows(case.shape)
    measured = map_threads(measure, parts, min(threads, len(parts)))
    sums = _added(list(tracked(measured, len(parts), f"Weighing the masks of {case.name}")))
    for mask in masks:
        mask.check()
    with np.errstate(invalid="ignore"):
        # The cosine between two fields of gradients, along the mix of channels that suits the mask best.
        edge_fit = np.sqrt((sums.overlap**2).sum(axis=1) / (sums.mask_energy * (sums.image_energy or 1)))
        columns = sums.foreground / math.prod(case.shape), edge_fit, sums.blurred_outline / sums.outline
    return dict(zip(case.predictions, map(Evidence._make, np.transpose(columns).tolist()), strict=True))


def _added(parts: list[_Sums]) -> _Sums:
    return _Sums(*(np.sum(column, axis=0) for column in zip(*parts, strict=True)))


def _plane_sums(image: np.ndarray, masks: list[np.ndarray], rows: slice, columns: slice) -> _Sums:
    """The sums over `rows` and `columns` of a (y, x, channel) plane; the rest of it is margin."""
    # Gradients need a rim of one pixel. Mirrored at the image's edge, it repeats the last pixel.
    lacking = [
        (MARGIN - part.start, MARGIN - (size - part.stop))
        for part, size in zip((rows, columns), image.shape[:2], strict=True)
    ]
    planes = (np.pad(plane, lacking, "symmetric") for plane in np.moveaxis(image, -1, 0))
    channels = np.stack([blurred(plane, np.float64) for plane in planes])
    weights, energy = _edge_weights(channels)
    found = [_mask_sums(np.pad(mask, lacking, "symmetric"), channels, weights) for mask in masks]
    return _Sums(energy, *map(np.array, zip(*found, strict=True)))


def _mask_sums(padded: np.ndarray, channels: np.ndarray, weights: np.ndarray) -> tuple:
    """One mask's row of `_Sums`."""
    inner = padded[MARGIN:-MARGIN, MARGIN:-MARGIN]
    below, beside = padded[MARGIN + 1 : -REACH, MARGIN:-MARGIN], padded[MARGIN:-MARGIN, MARGIN + 1 : -REACH]
    outline = np.count_nonzero(inner != below) + np.count_nonzero(inner != beside)
    return np.count_nonzero(inner), outline, *_gradient_sums(blurred(padded, np.float32), channels, weights)


@kernel
def _edge_weights(channels: np.ndarray) -> tuple[np.ndarray, float]:
    """The factors that shrink the image's gradients to the roots of their lengths, and the energy of the result.

    At full length the few brightest objects would decide alone. Near a pixel with no value, the factor is 0.
    """
    weights, energy = np.zeros((channels.shape[1] - 2, channels.shape[2] - 2)), 0.0
    for y in range(weights.shape[0]):
        for x in range(weights.shape[1]):
            squares = 0.0
            for c in range(len(channels)):
                squares += (channels[c, y + 2, x + 1] - channels[c, y, x + 1]) ** 2
                squares += (channels[c, y + 1, x + 2] - channels[c, y + 1, x]) ** 2
            if 0 < squares < np.inf:
                length = math.sqrt(squares)
                weights[y, x] = 1 / math.sqrt(length)
                energy += length
    return weights, energy


@kernel
def _gradient_sums(mask: np.ndarray, channels: np.ndarray, weights: np.ndarray) -> tuple[float, float, np.ndarray]:
    """A blurred mask's outline, the energy of its gradient, and that gradient's overlap with each channel's."""
    outline, energy, overlap = 0.0, 0.0, np.zeros(len(channels))
    for y in range(weights.shape[0]):
        for x in range(weights.shape[1]):
            dy, dx = np.float64(mask[y + 2, x + 1] - mask[y, x + 1]), np.float64(mask[y + 1, x + 2] - mask[y + 1, x])
            if dy == 0 and dx == 0:
                continue
            outline += (abs(dy) + abs(dx)) / 2
            energy += dy * dy + dx * dx
            if weights[y, x]:
                for c in range(len(channels)):
                    along = dy * (channels[c, y + 2, x + 1] - channels[c, y, x + 1])
                    along += dx * (channels[c, y + 1, x + 2] - channels[c, y + 1, x])
                    overlap[c] += weights[y, x] * along
    return outline, energy, overlap
