"""The size of a pixel and its unit, from ``--spacing`` or from the file."""

from collections.abc import Sequence
from typing import NamedTuple

from segassess_common.errors import InputError
from segassess_common.images.geometry import Geometry, Vector, vector
from segassess_common.images.image import Image, View
from segassess_common.images.views import Enlarged, Turned
from segassess_common.options import Spacing
from segassess_common.units import PIXEL, UNITS, UNNAMED, unit_symbol


class PixelSize(NamedTuple):
    spacing: Vector  # along z, y and x
    unit: str  # as the column ``distance_unit`` names it


ONE_PIXEL = PixelSize((1.0, 1.0, 1.0), PIXEL)


class CollectionUnit(NamedTuple):
    """What a sample of the collection shows, so that all its images and shards are measured alike."""

    symbol: str = ""
    named_by_truth: bool = False  # by a size that is no placeholder, so that ``--spacing`` is in this unit too
    all_sized: bool = True  # else the sizes of 1 that some files state are placeholders


def collection_unit(scenes: Sequence[Sequence[Image]]) -> CollectionUnit:
    """Each scene has its ground truth first. Of several units the largest serves, so that a CT keeps its own."""
    sized = [found for images in scenes if (found := _first_sized(images, placeholders=True))]
    firm = [geometry for geometry in sized if not geometry.placeholder]
    symbol = max((geometry.unit for geometry in firm or sized), key=lambda unit: UNITS[unit][1], default="")
    truths = [_first_sized(images[:1], placeholders=True) for images in scenes]
    return CollectionUnit(symbol, any(truth and not truth.placeholder for truth in truths), all(truths))


def pixel_size(images: Sequence[Image], shared: CollectionUnit, options: Spacing) -> PixelSize | None:
    """The option's, or else that of the first of `images` that states one."""
    asked = unit_symbol(options.distance_unit)
    if options.spacing:
        spacing, unit = _given(options.spacing, images[0]), asked or (shared.symbol if shared.named_by_truth else "")
        if spacing == ONE_PIXEL.spacing and not asked:
            return ONE_PIXEL
        return PixelSize(spacing, UNITS[unit][0] if unit else UNNAMED)
    if stated := _first_sized(images, placeholders=shared.all_sized):
        unit = asked or shared.symbol or stated.unit
        return PixelSize(stated.in_unit(unit).spacing, UNITS[unit][0])
    if asked:
        raise unsized(images[0])
    return None


def unsized(image: Image) -> InputError:
    return InputError(f"{image.source} does not say how large its pixels are. Give --spacing.")


def describe_grid(image: Image) -> tuple[str, list[str]]:
    """The pixels of its file, and what was done to lay them on its partners'."""
    steps = []
    while isinstance(image, View):
        if isinstance(image, Enlarged):
            steps.append("enlarged to its partners' grid")
        elif isinstance(image, Turned):
            steps.append("turned to its partners' orientation")
        image = image.stored
    return describe_pixels(image), steps[::-1]


def describe_pixels(image: Image, *, any_size: bool = False) -> str:
    """Such as "0.65 µm pixels" or "2.5 × 0.8 × 0.8 mm voxels" (z, y, x); empty if the file states no size.

    With `any_size`, sizes without a unit count too.
    """
    geometry = image.geometry
    if not geometry or not (geometry.unit or any_size):
        return ""
    volume = image.shape[0] > 1 and geometry.sizes[0]
    sizes = [f"{size:.5g}" for size in geometry.sizes[0 if volume else 1 :]]
    numbers = " × ".join(sizes if len(set(sizes)) > 1 else sizes[:1])
    kind = "voxels" if volume else "pixels"
    return f"{numbers} {geometry.unit} {kind}" if geometry.unit else f"{kind} of the size {numbers}"


def _first_sized(images: Sequence[Image], *, placeholders: bool) -> Geometry | None:
    found = (image.geometry for image in images if image.geometry and image.geometry.unit)
    return next((geometry for geometry in found if placeholders or not geometry.placeholder), None)


def _given(sizes: tuple[float, ...], image: Image) -> Vector:
    if len(sizes) == 1:
        return vector(sizes * 3)
    if len(sizes) == 3 or (len(sizes) == 2 and image.shape[0] == 1):
        return vector((sizes[0], *sizes[-2:]))
    wanted = "y,x" if image.shape[0] == 1 else "z,y,x"
    raise InputError(f"--spacing has {len(sizes)} numbers. For {image.source} give {wanted}, or one number for all.")
