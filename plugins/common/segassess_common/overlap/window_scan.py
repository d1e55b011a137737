"""Reduces one window of every mask to fragments and their overlaps. The pixels are not needed again."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from segassess_common.errors import InputError
from segassess_common.images.image import ReadRuns, Shape, Window
from segassess_common.images.masks import Mask
from segassess_common.images.windows import windows
from segassess_common.jit import kernel
from segassess_common.meaning.rules import refuse_rough_window
from segassess_common.overlap.components import find_components, sum_components
from segassess_common.overlap.grouping import sum_pairs
from segassess_common.overlap.hulls import hull_points
from segassess_common.overlap.overlapping import MOST_PAIRS, ordered_runs, shared_pixels, shared_within
from segassess_common.overlap.runs import (
    LINE,
    PLANE,
    RUN_COLUMNS,
    START,
    STOP,
    encode,
    in_raster_order,
    intersections,
    row_neighbours,
)
from segassess_common.parallel import map_threads

NO_POINTS = np.empty((0, 3), np.int32)


class Fragments(NamedTuple):
    """One mask's connected components within one window, numbered from 0; or its objects, if they come whole."""

    sums: np.ndarray
    rim: np.ndarray  # the runs that lie against another window
    neighbours: tuple[int, int]  # see row_neighbours
    hull: np.ndarray
    runs: np.ndarray


class ScannedWindow(NamedTuple):
    fragments: list[Fragments]  # for each mask
    overlaps: list[np.ndarray]  # for each pair, rows of (fragment of the first, fragment of the second, pixels)
    ignored: int  # pixels


class IgnoredPixels:
    """Reads what counts nowhere: the ignored areas, and any mask's ignored label. Safe for several threads."""

    def __init__(self, areas: Mask | None, masks: Sequence[Mask]) -> None:
        self._areas = areas.reader() if areas else None
        self._labelled = {
            number: (mask.reader(), mask.meaning.ignored_value)
            for number, mask in enumerate(masks)
            if mask.meaning.ignore_label is not None
        }

    def __bool__(self) -> bool:
        return bool(self._areas or self._labelled)

    def __call__(self, window: Window) -> np.ndarray | None:
        """A boolean array, or None if the case ignores nothing."""
        return self.with_pixels(window)[0]

    def with_pixels(self, window: Window) -> tuple[np.ndarray | None, dict[int, np.ndarray]]:
        """The same, and by their number the masks that had to be read for it."""
        ignored, pixels = self._areas(window) != 0 if self._areas else None, {}
        for number, (read, label) in self._labelled.items():
            pixels[number] = read(window)
            ignored = pixels[number] == label if ignored is None else ignored | (pixels[number] == label)
        return ignored, pixels

    def runs(self, shape: Shape, step: Shape, threads: int) -> np.ndarray:
        """The ignored runs of the whole image, in raster order. Something must be ignored."""

        def of_window(window: Window) -> np.ndarray:
            return encode(np.asarray(self(window)), window, lambda flags: flags.astype(np.int64)).copy()

        return in_raster_order(list(map_threads(of_window, windows(shape, step), threads)))


class WindowScanner:
    """Scans windows of some masks, the first `hulls` of them with hull points. Safe to call from several threads."""

    def __init__(self, masks: Sequence[Mask], pairs: Sequence[tuple[int, int]], areas: Mask | None, hulls: int) -> None:
        self._masks, self._pairs, self._hulls = masks, pairs, hulls
        self._ignored = IgnoredPixels(areas, masks)
        self._run_readers = {n: read for n, mask in enumerate(masks) if (read := mask.run_reader())}
        self._readers = {
            n: mask.reader()
            for n, mask in enumerate(masks)
            if mask.meaning.ignore_label is None and n not in self._run_readers
        }

    def __call__(self, window: Window) -> ScannedWindow:
        ignored, pixels = self._ignored.with_pixels(window)
        # One mask at a time, so that the next can reuse the memory of its pixels.
        found = [
            self._whole_objects(n, self._run_readers[n], window, ignored)
            if n in self._run_readers
            else self._fragments(n, pixels.pop(n) if n in pixels else self._readers[n](window), window, ignored)
            for n in range(len(self._masks))
        ]
        overlaps = [self._overlap(a, b, found[a], found[b]) for a, b in self._pairs]
        return ScannedWindow(found, overlaps, 0 if ignored is None else int(np.count_nonzero(ignored)))

    def _fragments(self, number: int, pixels: np.ndarray, window: Window, ignored: np.ndarray | None) -> Fragments:
        mask, (z, y, x) = self._masks[number], window
        refuse_rough_window(mask, pixels)
        runs = encode(pixels, window, mask.labels, ignored)
        bounds = (z.start, z.stop), (y.start, y.stop), (x.start, x.stop)
        sums, rim, neighbours = _reduce(runs, bounds, mask.image.shape)
        hull = hull_points(runs, len(sums)) if number < self._hulls else NO_POINTS
        return Fragments(sums, rim, neighbours, hull, runs)

    def _whole_objects(self, number: int, read: ReadRuns, window: Window, ignored: np.ndarray | None) -> Fragments:
        """They need no rim, since their labels join them across windows."""
        runs, count = ordered_runs(read(window), window, ignored)
        sums = sum_components(runs, count, self._masks[number].image.shape)
        hull = hull_points(runs, count) if number < self._hulls else NO_POINTS
        return Fragments(sums, runs[:0].copy(), (0, 0), hull, runs)

    def _overlap(self, a: int, b: int, first: Fragments, second: Fragments) -> np.ndarray:
        """A mask that is paired with itself gives the overlaps among its objects."""
        counts = len(first.sums), len(second.sums)
        if a not in self._run_readers and b not in self._run_readers:
            return _overlap(first.runs, second.runs, *counts)
        rows = shared_within(first.runs, counts[0]) if a == b else shared_pixels(first.runs, second.runs, *counts)
        if len(rows) > MOST_PAIRS:
            raise InputError(
                f"{self._masks[b].image.source} has objects that overlap in over {MOST_PAIRS:,} pairs within a "
                "megapixel, which is the limit. Remove the duplicates."
            )
        return sum_pairs(rows, np.arange(counts[0]), np.arange(counts[1]), counts[1])


@kernel
def _reduce(runs: np.ndarray, bounds: tuple, shape: Shape) -> tuple[np.ndarray, np.ndarray, tuple[int, int]]:
    return find_components(runs, shape), _rim(runs, bounds, shape), row_neighbours(runs, 0)


@kernel
def _rim(runs: np.ndarray, bounds: tuple, shape: Shape) -> np.ndarray:
    whole = bounds == ((0, shape[0]), (0, shape[1]), (0, shape[2]))
    rim = np.empty((0 if whole else len(runs), RUN_COLUMNS), np.int64)
    n = 0
    for run in range(len(rim)):
        z, y = runs[run, LINE] // PLANE, runs[run, LINE] % PLANE
        if (
            _at_seam(z, z + 1, bounds[0], shape[0])
            or _at_seam(y, y + 1, bounds[1], shape[1])
            or _at_seam(runs[run, START], runs[run, STOP], bounds[2], shape[2])
        ):
            for column in range(RUN_COLUMNS):
                rim[n, column] = runs[run, column]
            n += 1
    return rim[:n].copy()


@kernel
def _at_seam(start: int, stop: int, bounds: tuple[int, int], size: int) -> bool:
    return 0 < start == bounds[0] or bounds[1] == stop < size


@kernel
def _overlap(first: np.ndarray, second: np.ndarray, first_count: int, second_count: int) -> np.ndarray:
    return sum_pairs(intersections(first, second), np.arange(first_count), np.arange(second_count), second_count)
