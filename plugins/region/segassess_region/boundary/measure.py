"""Measures the outlines of a whole mask and of each matched object."""

import functools
import itertools
import math
from typing import NamedTuple

import numpy as np

from segassess_common.collection.dataset import Case
from segassess_common.errors import InputError
from segassess_common.images.image import Shape
from segassess_common.images.windows import windows
from segassess_common.overlap.flat_runs import FAR, Grid, complement, joined
from segassess_common.overlap.objects import Objects
from segassess_common.overlap.runs import OBJECT, in_raster_order
from segassess_common.overlap.scan import Pair, window_step
from segassess_common.overlap.seams import drain
from segassess_common.overlap.window_scan import IgnoredPixels
from segassess_common.parallel import map_threads
from segassess_common.pixel_size import ONE_PIXEL, pixel_size
from segassess_region.boundary.elements import corners_within, element_areas, elements_of
from segassess_region.boundary.mask_pairs import ClassRuns, MaskPairs, offset_masks
from segassess_region.boundary.metrics import BOUNDARY_COLUMNS, DISTANCES, NAMES
from segassess_region.boundary.nearby import neighbourhood_of, neighbourhood_radii
from segassess_region.boundary.sums import ROUNDING, PairSums, Rules
from segassess_region.boundary.weighted import weighted_distances
from segassess_region.matching import Matching
from segassess_region.options import Options

DEFAULT_TOLERANCE_PIXELS = 2
RUNS_AT_ONCE = 1 << 20  # a class with more is measured in strips


class Boundaries(NamedTuple):
    counts: np.ndarray  # the values of BOUNDARY_COLUMNS
    matches: np.ndarray  # a row for each of the five metrics, with the matches in order of true label
    unit: str
    diagonal: float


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
        number, mask_size = len(matches) + 1, self._grid.mask_size
        if number * mask_size >= FAR // 2:
            raise InputError("This image has too many objects for its size to measure their boundaries. Split it.")
        rules = self._rules.get(None if untyped else str(cls), self._rules[None])
        sums = PairSums(self._grid, self._neighbourhood, self._spacing, rules)
        whole = [ClassRuns(*self._runs(objects), objects.cls == cls) for objects in (pair.truth, pair.prediction)]
        by_area = self._by_area(whole, rules.tolerance) if self._weighs else {}
        large = sum(len(mask.runs) for mask in whole) > RUNS_AT_ONCE
        in_strips = sums.in_strips(whole[0], whole[1], self._threads) if large else None
        true, predicted = (
            offset_masks(runs, owner, in_class & (not large), matched, mask_size)
            for (runs, owner, in_class), matched in zip(whole, matches.T[:2].copy(), strict=True)
        )
        batches = MaskPairs(true, predicted, number).batches(mask_size)
        first = sums.of_batch(next(batches), self._threads)  # the whole class may be too large for one thread
        found = np.hstack([first, *map_threads(lambda batch: sums.of_batch(batch, 1), batches, self._threads)])
        if in_strips is not None:
            found[:, :1] = in_strips
        return _boundaries(found, by_area, self._unit, self._diagonal)

    def _by_area(self, whole: list[ClassRuns], tolerance: float) -> dict[str, float]:
        """The sums of the surface elements."""
        grid = self._grid
        true, predicted = (elements_of(mask.between(0, grid.mask_size), grid, self._corners) for mask in whole)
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


def _runs_and_owners(grid: Grid, threads: int, objects: Objects) -> tuple[np.ndarray, np.ndarray]:
    def flattened(runs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return grid.flatten(runs), runs[:, OBJECT].astype(np.int32)

    if objects.kept_runs is not None:
        return flattened(objects.kept_runs)
    # A layer of windows at a time, since the scan's runs take twice the memory.
    layers = itertools.groupby(windows(objects.shape, objects.step), lambda window: window[0 if grid.volume else 1])
    scanned = (list(map_threads(lambda window: objects.runs(window).copy(), layer, threads)) for _, layer in layers)
    runs, owners = map(list, zip(*(flattened(in_raster_order(layer)) for layer in scanned), strict=True))
    return drain(runs), drain(owners)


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
