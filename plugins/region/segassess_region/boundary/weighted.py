"""Distances between two masks' surface elements, each of which weighs as much as its area."""

from typing import NamedTuple

import numpy as np

from segassess_common.jit import kernel
from segassess_common.overlap.flat_runs import Grid
from segassess_region.boundary.elements import Elements
from segassess_region.boundary.nearby import Neighbourhood, search_nearby
from segassess_region.boundary.tree import search_tree

TIE = 1 - 1e-12  # a share of exactly 95% must not depend on the order of a sum


class Weighted(NamedTuple):
    """Rising distances from one surface to the other, and the area that lies at each."""

    distances: np.ndarray
    areas: np.ndarray

    def within(self, tolerance: float) -> float:
        return float(self.areas[: self.distances.searchsorted(tolerance, side="right")].sum())

    def percentile95(self) -> float:
        """Inf if either surface is empty."""
        covered = self.areas.cumsum()
        return float(self.distances[covered.searchsorted(0.95 * TIE * covered[-1])]) if covered[-1] else np.inf


def weighted_distances(
    sources: Elements,
    targets: Elements,
    areas: np.ndarray,
    grid: Grid,
    neighbourhood: Neighbourhood,
    spacing: tuple,
    tolerance: float,
    threads: int,
) -> Weighted:
    """`areas` are by code. Near distances take few values, so they are tallied by offset and need no sorting."""
    steps = len(neighbourhood.lengths)
    found = np.full(len(sources.codes), float(steps))
    numbered = neighbourhood._replace(lengths=np.arange(steps, dtype=np.float64))
    far = search_nearby(sources.runs, targets.runs, grid, numbered, np.zeros(1, np.int64), found)
    near = Weighted(neighbourhood.lengths, _tally(found, sources.codes, areas, steps))
    beyond = areas[sources.codes[far[:, 1]]]
    if tolerance < near.distances[-1] and beyond.sum() < 0.049 * near.areas.sum():
        # Neither the percentile nor the tolerance reaches them, so how far they are does not matter.
        return Weighted(np.append(near.distances, np.inf), np.append(near.areas, beyond.sum()))
    if not len(far):
        return near
    distances = search_tree(far[:, 0], targets.runs, grid, spacing, threads)
    order = distances.argsort()
    return Weighted(np.append(near.distances, distances[order]), np.append(near.areas, beyond[order]))


@kernel
def _tally(found: np.ndarray, codes: np.ndarray, areas: np.ndarray, steps: int) -> np.ndarray:
    sums = np.zeros(steps + 1)
    for element in range(len(codes)):
        sums[int(found[element])] += areas[codes[element]]
    return sums[:steps]
