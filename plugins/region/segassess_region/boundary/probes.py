"""Distances to a surface that is close by, as most are: look at the pixels around, the nearest first."""

import functools
from typing import NamedTuple

import numpy as np

from segassess_common.images.image import Shape
from segassess_common.jit import kernel
from segassess_region.boundary.spans import Winding

FLAT_RADIUS, VOLUME_RADIUS = 10, 6  # further out, the tree is quicker
PLANES_PIXELS = 1 << 23  # the planes in reach are held as pixels, so large ones shorten it


class Probes(NamedTuple):
    """Steps along the winding, by rising length. No step that is left out is shorter."""

    shifts: np.ndarray
    lengths: np.ndarray


def probe_radii(shape: Shape) -> Shape:
    """How far the probes go along each axis. The winding needs margins this wide."""
    depth, height, width = shape
    if depth == 1:
        return 0, FLAT_RADIUS, FLAT_RADIUS
    return min(VOLUME_RADIUS, PLANES_PIXELS // (height * width)), VOLUME_RADIUS, VOLUME_RADIUS


@functools.lru_cache(16)
def probes_for(winding: Winding, radii: Shape, spacing: tuple) -> Probes:
    steps = np.indices([2 * radius + 1 for radius in radii]).reshape(3, -1).T - radii
    lengths = np.sqrt(np.square(steps * spacing).sum(axis=1))
    beyond = (np.add(radii, 1) * spacing)[0 if winding.volume else 1 :].min()
    kept = lengths.argsort()[: np.count_nonzero(lengths <= beyond)]
    return Probes(steps[kept] @ (winding.plane, winding.row, 1), lengths[kept])


def probe(
    sources: np.ndarray, targets: np.ndarray, winding: Winding, probes: Probes, places: np.ndarray, found: np.ndarray
) -> np.ndarray:
    """Put the distances of the pixels of shape s into `found`, from `places[s]` on.

    Returns a row of (position on the line, place in `found`) for each pixel that has no target in reach.
    """
    reach = int(probes.shifts.max())
    ring = np.zeros(1 << (2 * reach + 3 * winding.row).bit_length(), np.bool_)
    return _probe(sources, targets, winding.period, *probes, reach, ring, places, found)


@kernel
def _probe(
    sources: np.ndarray,
    targets: np.ndarray,
    period: int,
    shifts: np.ndarray,
    lengths: np.ndarray,
    reach: int,
    ring: np.ndarray,
    places: np.ndarray,
    found: np.ndarray,
) -> np.ndarray:
    """`ring` holds the targets' pixels in the stretch of the line that is in reach."""
    missed = np.empty((len(found), 2), np.int64)
    n = erased = painted = place = 0
    shape = -1
    for span in range(len(sources)):
        start, stop = sources[span, 0], sources[span, 1]
        while start >= (shape + 1) * period:
            shape += 1
            place = places[shape]
        while erased < len(targets) and targets[erased, 1] <= start - reach:
            _paint(ring, targets[erased, 0], targets[erased, 1], False)
            erased += 1
        painted = max(painted, erased)
        while painted < len(targets) and targets[painted, 0] < stop + reach:
            _paint(ring, targets[painted, 0], targets[painted, 1], True)
            painted += 1
        for position in range(start, stop):
            for step in range(len(shifts)):
                if ring[_slot(ring, position + shifts[step])]:
                    found[place] = lengths[step]
                    break
            else:
                missed[n, 0], missed[n, 1] = position, place
                n += 1
            place += 1
    return missed[:n]


@kernel
def _paint(ring: np.ndarray, start: int, stop: int, value: bool) -> None:
    for position in range(start, stop):
        ring[_slot(ring, position)] = value


@kernel
def _slot(ring: np.ndarray, position: int) -> np.uint64:
    return np.uint64(position & (len(ring) - 1))  # unsigned, so that Numba adds no test for a negative index
