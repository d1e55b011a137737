"""The pixels of each region that a mask or some outlines mark."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from segassess_common.errors import InputError
from segassess_common.images.image import Window
from segassess_common.images.masks import Mask
from segassess_common.images.windows import corner, extent, moved, window_shape, windows, windows_touching
from segassess_common.overlap import runs as run
from segassess_common.overlap.objects import Objects
from segassess_common.overlap.scan import find_objects

LEAST_JUDGED = 32  # in an image with a shorter side, a region of any shape is believed


class Area(NamedTuple):
    runs: np.ndarray  # in raster order

    @classmethod
    def of(cls, parts: Sequence[np.ndarray]) -> "Area":
        """Runs that windows have cut are joined, so that a region as large as a slide has about one for each row."""
        runs = np.concatenate(parts)
        runs = runs[np.lexsort((runs[:, run.START], runs[:, run.LINE]))]
        first = np.ones(len(runs), bool)
        first[1:] = (runs[1:, run.LINE] != runs[:-1, run.LINE]) | (runs[1:, run.START] != runs[:-1, run.STOP])
        joined = runs[first]
        joined[:, run.STOP] = runs[np.roll(first, -1), run.STOP]
        return cls(joined)

    @property
    def pixels(self) -> int:
        return int((self.runs[:, run.STOP] - self.runs[:, run.START]).sum())

    @property
    def box(self) -> Window:
        z, y = np.divmod(self.runs[:, run.LINE], run.PLANE)
        ends = (z, z + 1), (y, y + 1), (self.runs[:, run.START], self.runs[:, run.STOP])
        planes, rows, columns = (slice(int(low.min()), int(high.max())) for low, high in ends)
        return planes, rows, columns

    def inside(self, window: Window) -> np.ndarray:
        pixels = np.zeros(extent(window), np.uint32)
        z, y, _ = window
        lines = z.start * run.PLANE + y.start, (z.stop - 1) * run.PLANE + y.stop
        run.paint(pixels, corner(window), self.runs[slice(*self.runs[:, run.LINE].searchsorted(lines))])
        return pixels != 0


def find_areas(marks: Mask) -> dict[int, Area]:
    """By label; or, in a binary mask, by the number of the component. No pixel is in two."""
    objects = find_objects(marks)
    marked = ~_white_background(objects)
    labels = marked * (objects.value if len(np.unique(objects.value[marked])) > 1 else marked.cumsum())
    parts = defaultdict(list)
    for window in _windows_with(objects):
        runs = objects.runs(window)
        owners = labels[runs[:, run.OBJECT]]
        for label in np.unique(owners[owners > 0]).tolist():
            parts[label].append(runs[owners == label])
    areas = {label: Area.of(found) for label, found in sorted(parts.items())}
    if objects.shared is not None:
        return _apart(areas, labels[objects.shared[:, :2]])
    if not marks.image.drawn and min(objects.shape[1:]) >= LEAST_JUDGED:
        _refuse_lines(areas, marks)
    return areas


def _white_background(objects: Objects) -> np.ndarray:
    """Which components are white, in a mask that has colours and no black, as a paint program saves it."""
    white = np.iinfo(np.uint16 if objects.mask.image.dtype == np.uint16 else np.uint8).max
    coloured = len(objects.mask.channels) > 1 and (objects.value > white).any()
    return (objects.value == white) & (coloured and objects.area.sum() == math.prod(objects.shape))


def _windows_with(objects: Objects) -> list[Window]:
    touched = {
        corner(window): window
        for z, y, x in (map(slice, box[:3], box[3:]) for box in objects.box.tolist())
        for window in windows_touching((z, y, x), objects.shape, objects.step)
    }
    return list(touched.values())


def _refuse_lines(areas: dict[int, Area], marks: Mask) -> None:
    for area in areas.values():
        _, height, width = extent(box := area.box)
        if area.pixels <= 2 * (height + width):
            raise InputError(
                f"{marks.image.source} marks a mere line or speck as a region, at row {box[1].start} and column "
                f"{box[2].start}. Fill each region with one value, without soft edges or stray pixels."
            )


def _apart(areas: dict[int, Area], overlapping: np.ndarray) -> dict[int, Area]:
    """The larger of two keeps what they share. One that has little else joins it, since a sliver is no unit."""
    partners = defaultdict(set)
    for first, second in overlapping.tolist():
        partners[first].add(second)
        partners[second].add(first)
    kept: dict[int, Area] = {}
    hosts: dict[int, int] = {}  # the region that each became, or joined
    for label in sorted(areas, key=lambda label: -areas[label].pixels):
        larger = [other for other in hosts if other in partners[label]]
        own = _without(areas[label], [areas[other] for other in larger])
        if 2 * own.pixels >= areas[label].pixels:
            hosts[label], kept[label] = label, own
        else:
            host = hosts[label] = hosts[larger[0]]
            kept[host] = Area.of([kept[host].runs, own.runs])
    return dict(sorted(kept.items()))


def _without(area: Area, others: list[Area]) -> Area:
    if not others:
        return area
    box, taken, left = area.box, Area.of([other.runs for other in others]), []
    for part in windows(extent(box), window_shape(extent(box), [])):
        window = moved(part, corner(box))
        own = area.inside(window) & ~taken.inside(window)
        left.append(run.encode(own, window, lambda flags: flags.astype(np.int64)).copy())
    return Area.of(left)
