"""Measures the outlines of a whole mask and of each matched object, all at once."""

import functools
import itertools
import math
from typing import NamedTuple

import numpy as np

from segassess_common.collection.dataset import Case
from segassess_common.errors import InputError
from segassess_common.images.image import Shape
from segassess_common.jit import kernel
from segassess_common.overlap.flat_runs import FAR, Grid, complement, intersect, joined, without
from segassess_common.overlap.objects import Objects
from segassess_common.overlap.runs import OBJECT
from segassess_common.overlap.scan import Pair, window_step
from segassess_common.overlap.window_scan import IgnoredPixels
from segassess_common.parallel import map_threads
from segassess_common.pixel_size import ONE_PIXEL, pixel_size
from segassess_region.boundary.elements import corners_within, element_areas, elements_of
from segassess_region.boundary.mask_pairs import MaskPairs, offset_masks
from segassess_region.boundary.metrics import BOUNDARY_COLUMNS, DISTANCES, NAMES
from segassess_region.boundary.nearby import neighbourhood_of, neighbourhood_radii, search_nearby
from segassess_region.boundary.tree import search_tree
from segassess_region.boundary.weighted import weighted_distances
from segassess_region.matching import Matching
from segassess_region.options import Options

DEFAULT_TOLERANCE_PIXELS = 2
ROUNDING = 1 + 1e-9  # three pixels of 0.1 are within a tolerance of 0.3


class Boundaries(NamedTuple):
    counts: np.ndarray  # the values of BOUNDARY_COLUMNS
    matches: np.ndarray  # a row for each of the five metrics, with the matches in order of true label
    unit: str
    diagonal: float


class Rules(NamedTuple):
    """What follows from one class's tolerance."""

    tolerance: float
    band: Shape  # its radii
    judged: tuple[np.ndarray, np.ndarray] | None  # where a surface and a band are out of the reach of ignored pixels


class BoundaryMeter:
    """Holds what the methods and classes of one case share."""

    def __init__(self, case: Case, options: Options, threads: int, *, by_area: bool) -> None:
        assert case.truth
        self._weighs = by_area
        self._spacing, self._unit = pixel_size([case.truth.image], case.unit, options) or ONE_PIXEL
        extent = [length * step for length, step in zip(case.shape, self._spacing, strict=True)]
        self._diagonal = math.hypot(*(extent if case.shape[0] > 1 else extent[1:]))
        tolerances = {None: DEFAULT_TOLERANCE_PIXELS * min(self._spacing[1:])} | options.tolerances
        bands = {each: _band_radii(case.shape, self._spacing, ROUNDING * each) for each in tolerances.values()}
        reach = neighbourhood_radii(case.shape)
        # A row has one more corner than pixels.
        padding = map(max, [radius + 1 for radius in reach], *bands.values())
        self._grid = grid = Grid.around(case.shape, padding)
        self._neighbourhood = neighbourhood_of(grid, reach, self._spacing)
        # The ground truth's, and the last method's.
        self._runs = functools.lru_cache(2)(functools.partial(_runs_and_owners, grid, threads))
        self._threads = threads
        self._corners = np.array([[-FAR, FAR]])
        judged = {}
        if ignored := IgnoredPixels(case.ignore, list(case.references.values())):
            # An edge against ignored pixels is not known to be an edge.
            counted = complement(joined(grid.flatten(ignored.runs(case.shape, window_step(case), threads))))
            self._corners, surface = corners_within(counted, grid), grid.interior(counted)
            judged = {band: (surface, grid.eroded(counted, band)) for band in set(bands.values())}
        self._rules = {cls: Rules(each, bands[each], judged.get(bands[each])) for cls, each in tolerances.items()}

    def measure(self, pair: Pair, matching: Matching, cls: int, *, untyped: bool = False) -> Boundaries:
        """Pair 0 is the whole class, and the matches follow it. `untyped` objects take no class's tolerance."""
        matches = pair.overlap[matching.matched]
        matches = matches[pair.truth.label[matches[:, 0]].argsort()]
        true, predicted = matches.T[:2].copy()
        number, mask_size = len(matches) + 1, self._grid.mask_size
        if number * mask_size >= FAR // 2:
            raise InputError("This image has too many objects for its size to measure their boundaries. Split it.")
        batches = MaskPairs(
            offset_masks(*self._runs(pair.truth), pair.truth.cls == cls, true, mask_size),
            offset_masks(*self._runs(pair.prediction), pair.prediction.cls == cls, predicted, mask_size),
            number,
        ).batches(mask_size)
        rules, leading = self._rules.get(None if untyped else str(cls), self._rules[None]), next(batches)
        by_area = self._by_area(leading, rules.tolerance) if self._weighs else {}
        first = self._sums(leading, rules, self._threads)  # it has the whole class, which is too large for one thread
        rest = map_threads(lambda batch: self._sums(batch, rules, 1), batches, self._threads)
        return _boundaries(np.hstack([first, *rest]), by_area, self._unit, self._diagonal)

    def _by_area(self, batch: MaskPairs, tolerance: float) -> dict[str, float]:
        """The sums of the first pair's surface elements."""
        grid = self._grid
        masks = (runs[: runs[:, 0].searchsorted(grid.mask_size)] for runs in batch[:2])
        true, predicted = (elements_of(runs, grid, self._corners) for runs in masks)
        areas = element_areas(self._spacing[0 if grid.volume else 1 :])
        both = [
            weighted_distances(
                sources, targets, areas, grid, self._neighbourhood, self._spacing, tolerance, self._threads
            )
            for sources, targets in ((true, predicted), (predicted, true))
        ]
        percentile = max(side.percentile95() for side in both)
        return {
            "weighted_images": math.isfinite(percentile),
            "hausdorff95_weighted_sum": percentile if math.isfinite(percentile) else 0,
            "area_within": sum(side.within(tolerance) for side in both),  # no `ROUNDING`, as in surface-distance
            "surface_area": sum(side.within(math.inf) for side in both),
        }

    def _sums(self, batch: MaskPairs, rules: Rules, threads: int) -> np.ndarray:
        """For each pair, the rows of `_summarise`, then the intersection and the union of the bands."""
        grid, (true, predicted, masks) = self._grid, batch
        surfaces = [without(runs, grid.interior(runs)) for runs in (true, predicted)]
        bands = [without(runs, grid.eroded(runs, rules.band)) for runs in (true, predicted)]
        if rules.judged:
            surfaces = [grid.within(runs, rules.judged[0]) for runs in surfaces]
            bands = [grid.within(runs, rules.judged[1]) for runs in bands]
        shared = grid.areas(intersect(bands[0], bands[1], 0), masks)
        union = grid.areas(bands[0], masks) + grid.areas(bands[1], masks) - shared
        there, back = (self._distances(a, b, masks, threads) for a, b in (surfaces, surfaces[::-1]))
        return np.vstack([_summarise(*there, *back, ROUNDING * rules.tolerance), shared, union])

    def _distances(
        self, sources: np.ndarray, targets: np.ndarray, masks: int, threads: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each pair's distances in one direction, sorted (inf if it has no target); and where each pair's start."""
        starts = np.concatenate(([0], self._grid.areas(sources, masks).cumsum()))
        distances = np.empty(starts[-1])
        far = search_nearby(sources, targets, self._grid, self._neighbourhood, starts, distances)
        if len(far):
            distances[far[:, 1]] = search_tree(far[:, 0], targets, self._grid, self._spacing, threads)
        for start, stop in itertools.pairwise(starts.tolist()):
            distances[start:stop].sort()
        return distances, starts


def _runs_and_owners(grid: Grid, threads: int, objects: Objects) -> tuple[np.ndarray, np.ndarray]:
    runs = objects.all_runs(threads)
    return grid.flatten(runs), runs[:, OBJECT].copy()


def _band_radii(shape: Shape, spacing: tuple, tolerance: float) -> Shape:
    z, y, x = (min(max(int(tolerance / step), 1), size) for step, size in zip(spacing, shape, strict=True))
    return z if shape[0] > 1 else 0, y, x


def _boundaries(sums: np.ndarray, by_area: dict[str, float], unit: str, diagonal: float) -> Boundaries:
    *distances, greater95, within, surface, band_intersection, band_union = sums
    outlined = np.isfinite(distances[0])  # both sides have a surface
    with np.errstate(invalid="ignore"):
        scores = np.vstack([np.where(outlined, distances, np.nan), within / surface, band_intersection / band_union])
    matches = np.nan_to_num(scores[:, 1:][:, outlined[1:]]).tolist()
    counts = {
        "outlined_images": outlined[0],
        **{f"{name}_sum": row[0] if outlined[0] else 0 for name, row in zip(DISTANCES, distances, strict=True)},
        "hausdorff95_max_sum": greater95[0] if outlined[0] else 0,
        **by_area,
        "surface_within": within[0],
        "surface_pixels": surface[0],
        "band_intersection": band_intersection[0],
        "band_union": band_union[0],
        "outlined_matches": outlined[1:].sum(),
        # fsum, so that the result does not depend on the order of the labels.
        **{f"matched_{name}_sum": math.fsum(row) for name, row in zip(NAMES, matches, strict=True)},
    }
    return Boundaries(
        np.array([counts.get(name, np.nan) for name in BOUNDARY_COLUMNS], np.float64), scores[:, 1:], unit, diagonal
    )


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
