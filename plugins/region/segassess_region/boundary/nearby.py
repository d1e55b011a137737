"""Distances to a surface that is close by, as most are: look at the pixels around, the nearest first."""

import functools
from typing import NamedTuple

import numpy as np

from segassess_common.images.image import Shape
from segassess_common.jit import kernel
from segassess_common.overlap.flat_runs import Grid

FLAT_RADIUS, VOLUME_RADIUS = 10, 6  # further out, the tree is quicker
PLANES_PIXELS = 1 << 23  # the planes in reach are held as pixels, so large ones shorten it


class Neighbourhood(NamedTuple):
    """Offsets of flat indices, by rising distance. No offset that is left out is nearer."""

    offsets: np.ndarray
    lengths: np.ndarray


def neighbourhood_radii(shape: Shape) -> Shape:
    """How far the neighbourhood reaches along each axis. The image must be padded by as much."""
    depth, height, width = shape
    if depth == 1:
        return 0, FLAT_RADIUS, FLAT_RADIUS
    return min(VOLUME_RADIUS, PLANES_PIXELS // (height * width)), VOLUME_RADIUS, VOLUME_RADIUS


@functools.lru_cache(16)
def neighbourhood_of(grid: Grid, radii: Shape, spacing: tuple) -> Neighbourhood:
    steps = np.indices([2 * radius + 1 for radius in radii]).reshape(3, -1).T - radii
    lengths = np.sqrt(np.square(steps * spacing).sum(axis=1))
    beyond = (np.add(radii, 1) * spacing)[0 if grid.volume else 1 :].min()
    kept = lengths.argsort()[: np.count_nonzero(lengths <= beyond)]
    return Neighbourhood(steps[kept] @ (grid.plane, grid.row, 1), lengths[kept])


def search_nearby(
    sources: np.ndarray,
    targets: np.ndarray,
    grid: Grid,
    neighbourhood: Neighbourhood,
    places: np.ndarray,
    found: np.ndarray,
) -> np.ndarray:
    """Put the distances of the pixels of mask m into `found`, from `places[m]` on.

    Returns a row of (flat index, place in `found`) for each pixel that has no target in reach.
    """
    reach = int(neighbourhood.offsets.max())
    ring = np.zeros(1 << (2 * reach + 3 * grid.row).bit_length(), np.bool_)
    return _search_nearby(sources, targets, grid.mask_size, *neighbourhood, reach, ring, places, found)


@kernel
def _search_nearby(
    sources: np.ndarray,
    targets: np.ndarray,
    mask_size: int,
    offsets: np.ndarray,
    lengths: np.ndarray,
    reach: int,
    ring: np.ndarray,
    places: np.ndarray,
    found: np.ndarray,
) -> np.ndarray:
    """`ring` is a ring buffer of the target pixels whose indices are in reach."""
    missed = np.empty((len(found), 2), np.int64)
    n = erased = painted = place = 0
    mask = -1
    for run in range(len(sources)):
        start, stop = sources[run, 0], sources[run, 1]
        while start >= (mask + 1) * mask_size:
            mask += 1
            place = places[mask]
        while erased < len(targets) and targets[erased, 1] <= start - reach:
            _paint(ring, targets[erased, 0], targets[erased, 1], False)
            erased += 1
        painted = max(painted, erased)
        while painted < len(targets) and targets[painted, 0] < stop + reach:
            _paint(ring, targets[painted, 0], targets[painted, 1], True)
            painted += 1
        for position in range(start, stop):
            for step in range(len(offsets)):
                if ring[_slot(ring, position + offsets[step])]:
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
