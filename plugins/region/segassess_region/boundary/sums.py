"""The sums of distances and of bands, for a batch of small pairs of masks or for one large pair."""

import itertools
from typing import NamedTuple

import numpy as np

from segassess_common.images.image import Shape
from segassess_common.jit import kernel
from segassess_common.overlap.flat_runs import Grid, intersect, without
from segassess_common.parallel import map_threads
from segassess_region.boundary.mask_pairs import ClassRuns, MaskPairs, between
from segassess_region.boundary.nearby import Neighbourhood, search_nearby
from segassess_region.boundary.tree import search_tree

ROUNDING = 1 + 1e-9  # three pixels of 0.1 are within a tolerance of 0.3
# In lines: the rows of a flat image, or the planes of a volume.
STRIP_LINES = 512
MARGIN_LINES = 64  # at least as far as the neighbourhood reaches


class Rules(NamedTuple):
    """What follows from one class's tolerance."""

    tolerance: float
    band: Shape  # its radii
    judged: tuple[np.ndarray, np.ndarray] | None  # where a surface and a band are out of the reach of ignored pixels


class Distances(NamedTuple):
    """From the surface in one strip to the other mask's."""

    settled: np.ndarray
    positions: np.ndarray  # of the other pixels, whose nearest target may lie beyond the margin
    bounds: np.ndarray  # the least distance that is known for each of those


class PairSums(NamedTuple):
    """A pair's sums are the rows of `_summarise`, then the intersection and the union of the bands."""

    grid: Grid
    neighbourhood: Neighbourhood
    spacing: tuple
    rules: Rules

    def of_batch(self, batch: MaskPairs, threads: int) -> np.ndarray:
        true, predicted, masks = batch
        surfaces, sides = [self._surface(true), self._surface(predicted)], []
        for sources, targets in (surfaces, surfaces[::-1]):
            distances, starts, _ = self._search(sources, targets, masks, threads)
            for start, stop in itertools.pairwise(starts.tolist()):
                distances[start:stop].sort()
            sides.append((distances, starts))
        bands = self._overlap(self._band(true), self._band(predicted), masks)
        return np.vstack([_summarise(*sides[0], *sides[1], ROUNDING * self.rules.tolerance), bands])

    def in_strips(self, true: ClassRuns, predicted: ClassRuns, threads: int) -> np.ndarray:
        """The same for one pair, without holding its whole surfaces."""
        height = STRIP_LINES * self._line
        strips = [(low, low + height) for low in range(0, self.grid.mask_size, height)]
        there, back = (self._sorted_distances(a, b, strips, threads) for a, b in ((true, predicted), (predicted, true)))
        reach = self.rules.band[0 if self.grid.volume else 1] * self._line

        def overlap(strip: tuple[int, int]) -> np.ndarray:
            low, high = strip
            a, b = (between(self._band(mask.between(low - reach, high + reach)), *strip) for mask in (true, predicted))
            return self._overlap(a, b, 1)

        tolerance = ROUNDING * self.rules.tolerance
        summary = _summarise(there, np.array([0, len(there)]), back, np.array([0, len(back)]), tolerance)
        return np.vstack([summary, sum(map_threads(overlap, strips, threads))])

    def _sorted_distances(
        self, source: ClassRuns, target: ClassRuns, strips: list[tuple[int, int]], threads: int
    ) -> np.ndarray:
        margin, step = MARGIN_LINES * self._line, self.spacing[0 if self.grid.volume else 1]

        def within_margin(strip: tuple[int, int]) -> Distances:
            targets = self._surface_between(target, strip[0] - margin, strip[1] + margin)
            distances, _, far = self._search(self._surface_between(source, *strip), targets, 1, 1)
            positions, places = far[distances[far[:, 1]] > MARGIN_LINES * step].T
            return Distances(np.delete(distances, places), positions, distances[places])

        settled, *unsettled = zip(*map_threads(within_margin, strips, threads), strict=True)
        positions, bounds = map(np.concatenate, unsettled)
        for low, high in strips:
            gap = (np.maximum(low - positions, positions - high) // self._line) * step  # negative inside it
            close = np.flatnonzero((gap >= 0) & (gap < bounds))
            if len(close) and len(targets := self._surface_between(target, low, high)):
                found = search_tree(positions[close], targets, self.grid, self.spacing, threads)
                bounds[close] = np.minimum(bounds[close], found)
        distances = np.concatenate([*settled, bounds])
        distances.sort()
        return distances

    @property
    def _line(self) -> int:
        return self.grid.plane if self.grid.volume else self.grid.row

    def _surface_between(self, mask: ClassRuns, low: int, high: int) -> np.ndarray:
        return between(self._surface(mask.between(low - self._line, high + self._line)), low, high)

    def _surface(self, runs: np.ndarray) -> np.ndarray:
        surface = without(runs, self.grid.interior(runs))
        return self.grid.within(surface, self.rules.judged[0]) if self.rules.judged else surface

    def _band(self, runs: np.ndarray) -> np.ndarray:
        band = without(runs, self.grid.eroded(runs, self.rules.band))
        return self.grid.within(band, self.rules.judged[1]) if self.rules.judged else band

    def _overlap(self, true: np.ndarray, predicted: np.ndarray, masks: int) -> np.ndarray:
        shared = self.grid.areas(intersect(true, predicted, 0), masks)
        return np.array([shared, self.grid.areas(true, masks) + self.grid.areas(predicted, masks) - shared])

    def _search(
        self, sources: np.ndarray, targets: np.ndarray, masks: int, threads: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The distances (inf in a pair with no target), where each pair's start, and `search_nearby`'s far pixels."""
        starts = np.concatenate(([0], self.grid.areas(sources, masks).cumsum()))
        distances = np.empty(starts[-1])
        far = search_nearby(sources, targets, self.grid, self.neighbourhood, starts, distances)
        if len(far):
            distances[far[:, 1]] = search_tree(far[:, 0], targets, self.grid, self.spacing, threads)
        return distances, starts, far


@kernel
def _summarise(
    there: np.ndarray, there_starts: np.ndarray, back: np.ndarray, back_starts: np.ndarray, tolerance: float
) -> np.ndarray:
    """Of each pair's distances: the greatest, the 95th percentile, the mean, the greater direction's 95th percentile,
    the number within the tolerance, and the number of all."""
    sums = np.zeros((6, len(there_starts) - 1))
    for mask in range(len(there_starts) - 1):
        a, b = there[there_starts[mask] : there_starts[mask + 1]], back[back_starts[mask] : back_starts[mask + 1]]
        sums[5, mask] = len(a) + len(b)
        if len(a) == 0 or len(b) == 0:
            sums[0, mask] = np.inf
            continue
        sums[0, mask], sums[1, mask] = max(a[-1], b[-1]), _percentile95(a, b)
        sums[2, mask] = (a.sum() + b.sum()) / sums[5, mask]
        sums[3, mask] = max(_percentile95(a, b[:0]), _percentile95(b, a[:0]))
        for own in (a, b):
            for distance in own:
                sums[4, mask] += distance <= tolerance
    return sums


@kernel
def _percentile95(a: np.ndarray, b: np.ndarray) -> float:
    """Of two sorted arrays together, interpolated as numpy does. They are merged from the top."""
    position = 0.95 * (len(a) + len(b) - 1)
    i, j = len(a) - 1, len(b) - 1
    above = below = 0.0
    while i + j + 1 >= int(position):
        above = below
        if j < 0 or (i >= 0 and a[i] >= b[j]):
            below, i = a[i], i - 1
        else:
            below, j = b[j], j - 1
    return below + (above - below) * (position % 1)
