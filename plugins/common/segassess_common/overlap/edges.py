"""Which objects the edge of a region, or of an ignored area, cuts.

Only the pixels that count decide, so it makes no difference whether an object was outlined whole or up to the edge.
"""

import dataclasses
import functools
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from segassess_common.collection.dataset import Case
from segassess_common.collection.regions import Region
from segassess_common.images.image import Shape, Window
from segassess_common.images.kinds import KINDS
from segassess_common.images.masks import Mask
from segassess_common.images.windows import corner, extent, whole, windows, within
from segassess_common.overlap.flat_runs import Grid, complement, intersect, joined, without
from segassess_common.overlap.objects import Cuts, Objects
from segassess_common.overlap.runs import OBJECT
from segassess_common.overlap.window_scan import IgnoredPixels
from segassess_common.parallel import map_threads

# Ignored pixels are an area where a box of these radii fits in them. Thinner ones are a rim, a seam or a speck.
AREA_RADII = (3, 3, 3)
# From such a box's centre to three pixels, or one plane, beyond it: a hand may stop two pixels short of the edge.
NEAR = (4, 6, 6)
ENCLOSING = 0.6  # of the objects' outlines. A straight edge or a corner takes at most half of one.


def with_edges(case: Case, masks: Sequence[Objects], threads: int) -> list[Objects]:
    """The objects of a case's masks, the ground truth's first, able to say which of them are cut."""
    labelled = [mask for mask in case.references.values() if _label_cuts(mask)]
    sources = [source for source in (IgnoredPixels(case.ignore, []), IgnoredPixels(None, labelled)) if source]
    if not sources:
        return list(masks)
    shared = Edges(sources, case.region, masks[0], threads) if case.references else None

    def knowing_cuts(objects: Objects) -> Objects:
        edges = shared or Edges(sources, case.region, objects, threads)
        return dataclasses.replace(objects, edge=functools.cache(lambda: edges.cuts(objects)))

    return [knowing_cuts(objects) for objects in masks]


def _label_cuts(mask: Mask) -> bool:
    """An ignored 0 is the gaps between objects. Among classes, the label is the void that panoptic quality defines."""
    meaning = mask.meaning
    return meaning.ignore_label not in (None, 0) and not (meaning.typing or KINDS[meaning.kind].holds_classes)


class Edges:
    """The edges of one case. The ground truth settles them for all masks, when they are first asked for."""

    def __init__(self, sources: Sequence[IgnoredPixels], region: Region | None, truth: Objects, threads: int) -> None:
        self._sources, self._truth = sources, truth
        self._threads = 1 if truth.step == truth.shape else threads
        self._radii, self._near = (_in_plane(radii, truth.shape) for radii in (AREA_RADII, NEAR))
        self._grid = Grid.around(truth.shape, [2 * radius for radius in self._near])
        self._box = within(region.box, region.window) if region else whole(truth.shape)
        # A region's case shows only one pixel of the area around it, which is too thin to be taken for one.
        self._surroundings = _surroundings(region, self._radii) if region else self._box

    def cuts(self, objects: Objects) -> Cuts:
        cut = self._cut_truths if objects is self._truth else self._at_edge(objects)
        if self._cuts_most_of_classes:  # tissue and organs run out of any region, so their visible part is scored
            return Cuts(np.zeros_like(cut), objects.area == 0)
        return Cuts(cut, cut | objects.mostly_ignored)

    @cached_property
    def _cut_truths(self) -> np.ndarray:
        return self._at_edge(self._truth)

    @cached_property
    def _cuts_most_of_classes(self) -> bool:
        truth = self._truth
        return KINDS[truth.mask.meaning.kind].holds_classes and 2 * truth.area @ self._cut_truths > truth.area.sum()

    def _at_edge(self, objects: Objects) -> np.ndarray:
        return self._pixels_in(objects, self._strips) > 0

    @cached_property
    def _strips(self) -> list[np.ndarray]:
        """For each source of ignored pixels, the other pixels within reach of its edges."""
        grid, truth, strips = self._grid, self._truth, []
        box = _runs_of(self._box, grid)
        for source in self._sources:
            ignored = intersect(joined(grid.flatten(source.runs(truth.shape, truth.step, self._threads))), box, 0)
            counted = without(box, ignored)
            strip = self._strip(counted)
            strips.append(self._strip(box) if len(strip) and self._encloses_objects(ignored, counted) else strip)
        return strips

    def _strip(self, counted: np.ndarray) -> np.ndarray:
        """An area may go on beyond the image, but the image's own border is no edge."""
        grid = self._grid
        centres = intersect(grid.eroded(complement(counted), self._radii), _runs_of(self._surroundings, grid), 0)
        return without(counted, grid.eroded(complement(centres), self._near))

    def _encloses_objects(self, ignored: np.ndarray, counted: np.ndarray) -> bool:
        """Whether the ignored pixels follow the true outlines, as a wide rim or an unlabelled background does."""
        grid, truth = self._grid, self._truth
        steps = (1, grid.row, grid.plane)[: 2 + grid.volume]
        sides = self._pixels_in(truth, [intersect(counted, ignored, way * step) for step in steps for way in (-1, 1)])
        return bool(sides.sum() > ENCLOSING * _box_surface(truth, self._surroundings))

    def _pixels_in(self, objects: Objects, sets: Sequence[np.ndarray]) -> np.ndarray:
        """Each object's pixels in these sets, summed. Only the windows that hold any are read."""
        grid, counters = self._grid, [_Counter(runs) for runs in sets]

        def in_window(window: Window) -> tuple[np.ndarray, np.ndarray]:
            box = _runs_of(window, grid)
            if not (present := [count for count in counters if count(box).any()]):
                return np.empty(0, np.int64), np.empty(0, np.int64)
            runs = objects.runs(window)
            flat = grid.flatten(runs)
            return runs[:, OBJECT], np.sum([count(flat) for count in present], axis=0)

        pixels = np.zeros(len(objects.sums), np.int64)
        for owners, found in map_threads(in_window, windows(objects.shape, objects.step), self._threads):
            np.add.at(pixels, owners, found)
        return pixels


class _Counter:
    """Counts how many pixels of each of some runs lie in one set."""

    def __init__(self, runs: np.ndarray) -> None:
        self._starts, self._stops = runs[:, 0].copy(), np.append(0, runs[:, 1])
        self._sizes = np.append(0, (runs[:, 1] - runs[:, 0]).cumsum())

    def __call__(self, runs: np.ndarray) -> np.ndarray:
        begun = self._starts.searchsorted(runs)
        before = self._sizes[begun] - (self._stops[begun] - runs).clip(0)
        return before[:, 1] - before[:, 0]


def _in_plane(radii: Shape, shape: Shape) -> Shape:
    return radii if shape[0] > 1 else (0, radii[1], radii[2])


def _surroundings(region: Region, radii: Shape) -> Window:
    """The region's case, grown on the sides where the image goes on."""
    z, y, x = (
        slice(-radius * (box.start > 0), length + radius * (box.stop < size))
        for radius, length, box, size in zip(radii, extent(region.window), region.box, region.shape, strict=True)
    )
    return z, y, x


def _runs_of(window: Window, grid: Grid) -> np.ndarray:
    z, y, x = window
    rows = np.arange(z.start, z.stop)[:, None] * grid.plane + np.arange(y.start, y.stop) * grid.row
    return rows.reshape(-1, 1) + np.array([x.start, x.stop])


def _box_surface(objects: Objects, image: Window) -> int:
    """The sides of the objects' boxes, off the image's border. A convex object's own pixels have as many."""
    box = objects.box[objects.area > 0]
    sizes = box[:, 3:] - box[:, :3]
    sides = (box[:, :3] > corner(image)).astype(np.int64) + (box[:, 3:] < [part.stop for part in image])
    return int((sides * (sizes.prod(axis=1, keepdims=True) // sizes)).sum())
