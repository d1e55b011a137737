"""Many complete objects, packed for kernels. What several families need is worked out once, when first asked for."""

from collections.abc import Iterator

import numpy as np

from segassess_common.caching import cached
from segassess_features.geometry import depth, hull, moments, outline
from segassess_features.geometry.crops import Crops, paint
from segassess_features.grey_levels import Zones, discretise, find_zones
from segassess_features.options import Options
from segassess_features.runs import START, STOP, Y, Z, in_own_boxes, object_starts
from segassess_features.statistics import sorted_within
from segassess_features.totals import HIGHEST, LOWEST, SQUARES


class Batch:
    """The shapes of the objects. An object's pixels are always in raster order."""

    def __init__(
        self, runs: np.ndarray, count: int, spacing: tuple[float, float, float], volume: bool, options: Options
    ) -> None:
        self.runs, box = in_own_boxes(runs, count)
        _, self.first_run, self.first_pixel = object_starts(self.runs)
        self.corner, self.size = box[:, :3].copy(), box[:, 3:].copy()  # rows of z, y, x
        self.pixels = self.first_pixel[1:] - self.first_pixel[:-1]
        self.spacing, self.volume, self.options = spacing, volume, options
        self.pixel_area = spacing[0] * spacing[1] * spacing[2]
        self.area = self.pixels * self.pixel_area

    def __len__(self) -> int:
        return len(self.pixels)

    @cached
    def moments(self) -> moments.Moments:
        return moments.Moments(*moments.centres_and_covariances(self.runs, self.first_run, self.spacing))

    @cached
    def centre(self) -> np.ndarray:
        """Rows of y and x, in pixels from the corner of the box."""
        return self.moments.centre[:, 1:].copy()

    @cached
    def radius(self) -> np.ndarray:
        """From the centre to the farthest corner of a pixel."""
        points, first = self.hulls
        down, across = (points - (self.centre * self.spacing[1:]).repeat(np.diff(first), axis=0)).T
        return np.sqrt(np.maximum.reduceat(down * down + across * across, first[:-1]))

    @cached
    def perimeter(self) -> np.ndarray:
        return outline.perimeters(self.runs, self.first_run, self.size, self.spacing)

    @cached
    def hulls(self) -> hull.Hulls:
        return hull.Hulls(*hull.corner_hulls(self.runs, self.first_run, self.spacing))

    @cached
    def crops(self) -> Crops:
        return Crops(*paint(self.runs, self.size, self.first_pixel))

    @cached
    def taxicab_depth(self) -> np.ndarray:
        return depth.steps_to_outside(self.crops)

    @cached
    def depth(self) -> np.ndarray:
        return depth.depths(self.crops, self.runs, self.spacing)

    def box_arrays(self) -> Iterator[tuple[np.ndarray, ...]]:
        """Each object's mask, as an array of its box."""
        for i, size in enumerate(self.size.tolist()):
            mask = np.zeros(size, bool)
            for run in self.runs[self.first_run[i] : self.first_run[i + 1]].tolist():
                mask[run[Z], run[Y], run[START] : run[STOP]] = True
            yield (mask if self.volume else mask[0],)


class Channel:
    """The intensities of a batch's objects in one channel."""

    def __init__(self, batch: Batch, values: np.ndarray, totals: np.ndarray) -> None:
        self.batch, self.values, self.totals = batch, values, np.ascontiguousarray(totals)
        self.undefined = None  # or which objects have a pixel that is nan or infinite
        if np.count_nonzero(finite := np.isfinite(totals[:, SQUARES])) < len(finite):
            self.undefined = ~finite  # their results are dropped, but kernels must be able to index by their values
            self.values = np.where(self.undefined.repeat(batch.pixels), 0, values) if values.size else values
            self.totals = np.where(self.undefined[:, None], 0, totals)
        self.lowest, self.highest = self.totals[:, LOWEST].copy(), self.totals[:, HIGHEST].copy()

    @cached
    def sorted_values(self) -> np.ndarray:
        return sorted_within(self.values, self.batch.first_pixel)

    def discretised(self, values: np.ndarray) -> np.ndarray:
        return discretise(values, self.batch.first_pixel, self.lowest, self.highest, self.batch.options.grey_levels)

    @cached
    def levels(self) -> np.ndarray:
        return self.discretised(self.values)

    @cached
    def level_crops(self) -> np.ndarray:
        """Each pixel's level, and 0 outside the objects."""
        crops = np.zeros(len(self.batch.crops.inside), np.uint16)
        crops[self.batch.crops.flat_index] = self.levels
        return crops

    @cached
    def zones(self) -> Zones:
        return Zones(*find_zones(self.batch.crops, self.level_crops, self.batch.taxicab_depth))

    def box_arrays(self) -> Iterator[tuple[np.ndarray, ...]]:
        """Each object's mask and intensities, as arrays of its box."""
        for (mask,), values in zip(
            self.batch.box_arrays(), np.split(self.values, self.batch.first_pixel[1:-1]), strict=True
        ):
            intensity = np.zeros(mask.shape)
            intensity[mask] = values
            yield mask, intensity
