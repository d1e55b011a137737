"""Cuts a case into its drawn windows, each with the ground truth from its own file."""

import functools
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from segassess_common.collection.dataset import Case
from segassess_common.collection.region_cases import cut
from segassess_common.collection.sources import Role
from segassess_common.drawn.finding import Returned
from segassess_common.drawn.names import size_checksum
from segassess_common.drawn.sample import Sampled
from segassess_common.errors import InputError
from segassess_common.images.formats import open_file
from segassess_common.images.image import Image, Read, Shape, View, Window, describe_shape
from segassess_common.images.masks import Mask, as_mask, empty_mask
from segassess_common.images.qupath import Folder, open_in_folder
from segassess_common.images.windows import extent, shared_window, within
from segassess_common.meaning.given import AREAS


def window_cases(frames: list[Case], sampled: Image, role: Role) -> list[Case]:
    """`frames` are the time points of one image. The windows are its ground truth, or only its regions."""
    assert isinstance(sampled, Sampled)

    @functools.cache
    def opened(path: Path) -> tuple[Mask, Mask | None]:
        """The outlines, and the areas that are marked to be ignored."""
        outlines = open_in_folder(Folder(polygons=True, reference=True), path, None)[0].fitted_to(sampled)
        areas = (marks := outlines.regions()) and marks.ignored_areas()
        return role.view(outlines), as_mask(areas, None, AREAS) if areas else None

    cases = []
    for found in sampled.windows:
        case = _frame(found, frames)
        truth, ignored = (None, None) if found.is_crop else opened(found.path)
        if role.field == "references":
            case = case._replace(references={role.name: truth or role.view(_placed(found, case.shape))})
        case = cut(case, found.window.number, found.window.box, ignored=ignored)
        assert case.region
        cases.append(case._replace(region=case.region._replace(probability=sampled.probability)))
    return cases


def _frame(found: Returned, frames: list[Case]) -> Case:
    window, first = found.window, frames[0]
    in_time = len(frames) == 1 if window.time is None else window.time < len(frames)
    inside = all(part.start < part.stop <= size for part, size in zip(window.box, first.shape, strict=True))
    if not (in_time and inside and window.size == size_checksum(first.shape)):
        raise InputError(
            f"{found.path}: window {window.number} was drawn on an image of another size than {window.image} has "
            f"here ({describe_shape(first.shape)} pixels, {len(frames)} time point(s)). Give the same full-size "
            "images, masks and --axes as to `review`."
        )
    return frames[window.time or 0]


def _placed(found: Returned, shape: Shape) -> Image:
    box = found.window.box
    crop, *later = open_file(found.path)
    if crop.drawn:  # such as Fiji's ROIs
        crop = crop.fitted_to(empty_mask(extent(box)).image)
    if later or crop.shape != extent(box):
        raise InputError(
            f"{found.path} has {describe_shape(crop.shape)} pixels, but its window has {describe_shape(extent(box))}. "
            "Save the labels at the size of the draft."
        )
    return _Placed.of(crop, shape=shape, box=box, geometry=None, instances=crop.drawn or crop.instances)


@dataclass(frozen=True, kw_only=True, eq=False)
class _Placed(View):
    """A crop at its place in an image that is otherwise 0."""

    box: Window

    def reader(self, channels: tuple[int, ...], cache_bytes: int = 0) -> Read:
        read = self.stored.reader(channels, cache_bytes)

        def read_placed(window: Window) -> np.ndarray:
            pixels = np.zeros((*extent(window), len(channels)), self.dtype)
            if shared := shared_window(window, self.box):
                pixels[within(shared, window)] = read(within(shared, self.box))
            return pixels

        return read_placed
