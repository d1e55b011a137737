"""Cuts a case into its regions."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from segassess_common.collection.dataset import Case
from segassess_common.collection.region_areas import Area, find_areas
from segassess_common.collection.regions import SUFFIX, Region, whole_series
from segassess_common.images.image import Image, Placeholder, Read, Window
from segassess_common.images.masks import Mask, as_mask
from segassess_common.images.views import cropped
from segassess_common.images.windows import extent, moved, shared_window, within
from segassess_common.meaning.given import AREAS


def region_cases(case: Case, marks: Mask) -> list[Case]:
    """A case for each region of `marks`."""
    if isinstance(marks.image, RecordedBoxes):
        return [cut(case, number, box) for number, box in marks.image.boxes.get(case.name, {}).items()]
    areas = marks.image.ignored_areas()
    ignored = as_mask(areas, None, AREAS) if areas else None
    return [cut(case, number, area.box, area, ignored) for number, area in find_areas(marks).items()]


def cut(case: Case, number: int, box: Window, area: Area | None = None, ignored: Mask | None = None) -> Case:
    """Without an `area`, the region fills its box."""
    region = Region(case.name, case.shape, number, box, area.pixels if area else math.prod(extent(box)))

    def view(part: Any) -> Any:
        return part and part._replace(image=cropped(part.image, region.window))

    def named(name: str) -> str:
        ending = case.name.removeprefix(case.series or case.name)  # of a time point
        return f"{name.removesuffix(ending)}{SUFFIX}{number}{ending}"

    outside = _Outside(
        source=case.ignore.image.source if case.ignore else f"The region {named(case.name)}",
        shape=extent(region.window),
        dtype=np.dtype(bool),
        region=region,
        area=area,
        ignored=tuple(view(mask) for mask in (case.ignore, ignored) if mask),
    )
    return case._replace(
        name=named(case.name),
        shape=outside.shape,
        predictions={name: view(mask) for name, mask in case.predictions.items()},
        references={name: view(mask) for name, mask in case.references.items()},
        intensity=view(case.intensity),
        background=view(case.background),
        ignore=Mask(outside, (0,), AREAS),
        mask_names={method: named(name) for method, name in case.mask_names.items()},
        series=case.series and f"{case.series}{SUFFIX}{number}",
        region=region,
        whole=case,
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class _Outside(Image):
    """What a region's case shows besides the region, and the ignored areas within it."""

    region: Region
    area: Area | None
    ignored: tuple[Mask, ...]

    def reader(self, channels: tuple[int, ...], cache_bytes: int = 0) -> Read:
        readers = [mask.reader(cache_bytes) for mask in self.ignored]

        def read(window: Window) -> np.ndarray:
            outside = ~self._inside(moved(window, self.region.origin))
            for ignored in readers:
                outside |= ignored(window) != 0
            return outside[..., None]

        return read

    def _inside(self, window: Window) -> np.ndarray:
        if self.area:
            return self.area.inside(window)
        inside = np.zeros(extent(window), bool)
        if shared := shared_window(window, self.region.box):
            inside[within(shared, window)] = True
        return inside


@dataclass(frozen=True, kw_only=True, eq=False)
class RecordedBoxes(Placeholder):
    """Stands for the files of regions, where only a stage's record is at hand."""

    boxes: Mapping[str, Mapping[int, Window]]  # by image, and by the region's number


def recorded_boxes(regions: Mapping[str, Mapping[str, Any]], series: Mapping[str, str]) -> dict[str, Image]:
    """A source of regions by file, from those two entries of a record."""
    boxes: dict[str, dict[int, Window]] = {}
    files = set()
    for name, region in regions.items():
        z, y, x = map(slice, region["box"][:3], region["box"][3:])
        boxes.setdefault(region["image"], {})[region["number"]] = z, y, x
        files.add(whole_series(series[name]) if name in series else region["image"])
    image = RecordedBoxes(source="The recorded regions", boxes=boxes)
    return dict.fromkeys(sorted(files), image)
