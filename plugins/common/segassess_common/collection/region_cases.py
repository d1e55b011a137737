"""Finds the regions that a mask or some outlines mark, and cuts a case into them."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from segassess_common.collection.dataset import Case
from segassess_common.collection.regions import Region
from segassess_common.images.image import Image, Read, Shape, Window
from segassess_common.images.masks import Mask
from segassess_common.images.views import cropped
from segassess_common.images.windows import extent, grown, shared_window, windows_touching
from segassess_common.meaning.given import AREAS
from segassess_common.overlap import runs as run
from segassess_common.overlap.objects import Objects
from segassess_common.overlap.scan import find_objects

MARGIN = 16  # pixels round a region's box


class Area(NamedTuple):
    label: int
    runs: np.ndarray  # in raster order

    @property
    def pixels(self) -> int:
        return int((self.runs[:, run.STOP] - self.runs[:, run.START]).sum())

    @property
    def box(self) -> Window:
        z, y = np.divmod(self.runs[:, run.LINE], run.PLANE)
        ends = (z, z + 1), (y, y + 1), (self.runs[:, run.START], self.runs[:, run.STOP])
        planes, rows, columns = (slice(int(low.min()), int(high.max())) for low, high in ends)
        return planes, rows, columns


def region_cases(case: Case, marks: Mask) -> list[Case]:
    """A case for each region of `marks`."""
    cases = []
    for area in _areas(find_objects(marks)):
        box = area.box
        flat = extent(box)[0] == 1  # one annotated plane of a volume is a flat image
        window, _ = grown(box, (0 if flat else MARGIN, MARGIN, MARGIN), case.shape)
        region = Region(case.name, case.shape, box, window, area.pixels, marks.image.measurements(area.label))
        cases.append(_cut(case, region, area))
    return cases


def _cut(case: Case, region: Region, area: Area) -> Case:
    def view(part: Any) -> Any:
        return part and part._replace(image=cropped(part.image, region.window))

    def named(name: str) -> str:
        ending = case.name.removeprefix(case.series or case.name)  # of a time point
        return f"{name.removesuffix(ending)}_region{area.label}{ending}"

    shape = extent(region.window)
    outside = _Outside(
        source=case.ignore.image.source if case.ignore else f"The region {named(case.name)}",
        shape=shape,
        dtype=np.dtype(bool),
        runs=area.runs,
        origin=region.origin,
        ignored=view(case.ignore),
    )
    return case._replace(
        name=named(case.name),
        shape=shape,
        predictions={name: view(mask) for name, mask in case.predictions.items()},
        references={name: view(mask) for name, mask in case.references.items()},
        intensity=view(case.intensity),
        background=view(case.background),
        ignore=Mask(outside, (0,), AREAS),
        mask_names={method: named(name) for method, name in case.mask_names.items()},
        series=case.series and f"{case.series}_region{area.label}",
        region=region,
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class _Outside(Image):
    """All but one region, and the ignored areas within it."""

    runs: np.ndarray
    origin: Shape
    ignored: Mask | None

    def reader(self, channels: tuple[int, ...], cache_bytes: int = 0) -> Read:
        ignored = self.ignored.reader(cache_bytes) if self.ignored else None

        def read(window: Window) -> np.ndarray:
            z, y, x = (part.start + at for part, at in zip(window, self.origin, strict=True))
            outside = ~_painted(self.runs, (z, y, x), extent(window))
            return (outside | (ignored(window) != 0) if ignored else outside)[..., None]

        return read


def _painted(runs: np.ndarray, origin: Shape, shape: Shape) -> np.ndarray:
    pixels = np.zeros(shape, np.uint32)
    run.paint(pixels, origin, runs)
    return pixels != 0


def _areas(objects: Objects) -> list[Area]:
    """By label. Where regions overlap, the larger keeps the pixels."""
    parts: dict[int, list[np.ndarray]] = {}
    labels = objects.label
    if objects.connected and len(np.unique(objects.value)) > 1:
        labels = objects.value  # a label image
    boxes = [tuple(map(slice, box[:3], box[3:])) for box in objects.box.tolist()]
    touched = {
        tuple(part.start for part in window): window
        for z, y, x in boxes
        for window in windows_touching((z, y, x), objects.shape, objects.step)
    }
    for _, window in sorted(touched.items()):
        runs = objects.runs(window)
        owners = labels[runs[:, run.OBJECT]]
        for label in np.unique(owners).tolist():
            parts.setdefault(label, []).append(runs[owners == label])
    areas = [Area(label, run.in_raster_order(found)) for label, found in parts.items()]
    if objects.shared is not None:
        areas.sort(key=lambda area: (-area.pixels, area.label))
        areas = [_without(area, areas[:place], objects.shape, objects.step) for place, area in enumerate(areas)]
    return sorted((area for area in areas if len(area.runs)), key=lambda area: area.label)


def _without(area: Area, others: list[Area], shape: Shape, step: Shape) -> Area:
    box = area.box
    if not (near := [other.runs for other in others if shared_window(box, other.box)]):
        return area
    taken, left = np.concatenate(near), []
    for window in windows_touching(box, shape, step):
        place = (window[0].start, window[1].start, window[2].start), extent(window)
        own = _painted(area.runs, *place) & ~_painted(taken, *place)
        left.append(run.encode(own, window, lambda flags: flags.astype(np.int64)).copy())
    return area._replace(runs=run.in_raster_order(left))
