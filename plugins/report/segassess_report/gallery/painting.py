"""Turns windows into pictures: a backdrop with the image's own pixels, and small overlays for the page."""

import io

import numpy as np
from PIL import Image, ImageColor

from segassess_report.gallery.objects import BACKGROUND
from segassess_report.gallery.outcomes import Layer
from segassess_report.reading.fates import COLOURS, MATCHED, MISSED, SPURIOUS

SIDE = 480  # of an overlay, in pixels
DETAIL = 1536  # the longest side of a backdrop
LINE = 2
DOT = 4
# Of an image's first channels. Three are always red, green and blue, since many files do not say that they are RGB.
CHANNEL_COLOURS = "red", "lime", "blue", "cyan", "magenta", "yellow"
FEW_CHANNEL_COLOURS = {1: ("white",), 2: ("magenta", "lime")}
# A palette has a run of all outcomes for each of these opacities. Index 0 is clear.
SOLID, TINT, FAINT = (1 + run * len(COLOURS) for run in range(3))
OPACITIES = 255, 80, 30
DASHES = 1 + len(OPACITIES) * len(COLOURS)  # then come white and black, for a region's outline
RIM = DASHES + 2  # and a shadow, without which pink lines vanish on eosin
DIMMED = 0.72  # as the style sheet dims the image under an overlay


def backdrop(pixels: np.ndarray) -> bytes:
    """A JPEG of (y, x, channel) pixels, with their contrast stretched: a photograph's as a whole, to keep its hues."""
    colours = FEW_CHANNEL_COLOURS.get(pixels.shape[-1], CHANNEL_COLOURS)
    if pixels.shape[-1] == 1:
        shown = _stretched(pixels[..., 0])
    elif pixels.shape[-1] == 3 and pixels.dtype == np.uint8:
        shown = _stretched(pixels)
    else:
        channels = zip(np.moveaxis(pixels, -1, 0), map(ImageColor.getrgb, colours), strict=False)
        shown = np.maximum.reduce([_stretched(plane)[..., None] * (np.array(rgb) > 0) for plane, rgb in channels])
    return _jpeg(Image.fromarray(shown), DETAIL)


def _stretched(pixels: np.ndarray) -> np.ndarray:
    shown = pixels.astype(np.float32)
    finite = np.isfinite(shown)
    values = shown[finite] if finite.any() else np.zeros(1)
    sample = values[:: 1 + 3 * (len(values) // 150_000)]  # a step that visits all three channels
    low, high = (float(np.quantile(sample, share)) for share in (0.002, 0.998))
    if high == low:
        low, high = values.min(), values.max()
    shares = ((np.where(finite, shown, low) - low) / (high - low or 1)).clip(0, 1)
    return (shares * 255).astype(np.uint8)


def outcome_overlay(tinted: Layer, outlined: Layer, region: np.ndarray | None = None) -> bytes:
    """The first layer tinted inside a dotted line, under the solid outlines of the second."""
    objects, outcomes = (resampled(part) for part in tinted)
    dotted = _edges(objects) & _dots(objects.shape) & (outcomes != MATCHED)
    shade = np.where(dotted, SOLID, np.where(outcomes == MATCHED, FAINT, TINT))
    picture = np.where(objects == BACKGROUND, 0, shade + outcomes)
    objects, outcomes = (resampled(part) for part in outlined)
    picture = np.where(_edges(objects), SOLID + outcomes, picture)
    return _indexed(picture, region)


def agreement_outcomes(disputed: np.ndarray, lacking: np.ndarray) -> np.ndarray:
    return np.where(disputed, np.uint8(SPURIOUS), np.where(lacking, np.uint8(MISSED), np.uint8(MATCHED)))


def agreement_overlay(
    objects: np.ndarray, disputed: np.ndarray, lacking: np.ndarray, region: np.ndarray | None = None
) -> bytes:
    """A mask's objects from 1, or its boolean foreground, coloured by what the other methods say."""
    width, agreed = (1, TINT) if objects.dtype == bool else (LINE, FAINT)
    inside = objects != 0
    outlined = resampled(inside) & _edges(resampled(objects), width)
    outcomes = agreement_outcomes(disputed, lacking)
    tinted = (outcomes + np.where(disputed | lacking, np.uint8(TINT), np.uint8(agreed))) * (inside | lacking)
    return _indexed(np.where(outlined, SOLID + resampled(outcomes), resampled(tinted)), region)


def flattened(image: bytes, overlay: bytes) -> Image.Image:
    """The two layers as one picture, as the page shows them."""
    top = Image.open(io.BytesIO(overlay)).convert("RGBA")
    dimmed = Image.open(io.BytesIO(image)).convert("RGB").point(lambda value: value * DIMMED)
    return Image.alpha_composite(dimmed.resize(top.size).convert("RGBA"), top)


def shrunk(layer: bytes, side: int) -> bytes:
    """Either layer with no side longer than this."""
    picture = Image.open(io.BytesIO(layer))
    if max(picture.size) <= side:
        return layer
    if picture.format == "JPEG":
        return _jpeg(picture, side)
    picture.thumbnail((side, side))
    return _encoded(picture, "PNG")


def resampled(plane: np.ndarray) -> np.ndarray:
    """The nearest pixels, with the longer side as long as a picture's."""
    scale = SIDE / max(plane.shape[:2])
    counts = [max(round(size * scale), 1) for size in plane.shape[:2]]
    y, x = (
        ((np.arange(count) + 0.5) * size / count).astype(int) for count, size in zip(counts, plane.shape, strict=False)
    )
    return plane[y][:, x]


def _edges(objects: np.ndarray, width: int = LINE) -> np.ndarray:
    """The pixels of objects that lie within `width` of something else. The picture's own edge does not count."""
    edges = np.zeros(objects.shape, bool)
    for values, found in ((objects, edges), (objects.T, edges.T)):
        for step in range(1, width + 1):
            differ = values[step:] != values[:-step]
            found[step:] |= differ
            found[:-step] |= differ
    return edges & (objects != BACKGROUND)


def _dots(shape: tuple[int, ...]) -> np.ndarray:
    y, x = np.ogrid[: shape[0], : shape[1]]
    return (y // DOT + x // DOT) % 2 == 0


def _indexed(picture: np.ndarray, region: np.ndarray | None) -> bytes:
    lines = (picture >= SOLID) & (picture < TINT)
    picture = np.where(_edges(lines, 1) & (picture == 0), RIM, picture)
    if region is not None:
        # The first and last pixels are kept, since a box's margin is only one wide.
        y, x = (
            np.linspace(0, old - 1, new).round().astype(int)
            for old, new in zip(region.shape, picture.shape, strict=True)
        )
        picture = np.where(_edges(np.where(region[y][:, x], 0, BACKGROUND)), DASHES + _dots(picture.shape), picture)
    colours = [(*ImageColor.getrgb(colour), opacity) for opacity in OPACITIES for colour in COLOURS.values()]
    colours += [(255, 255, 255, 255), (0, 0, 0, 255), (0, 0, 0, 170)]
    image = Image.fromarray(picture.astype(np.uint8))
    image.putpalette([0, 0, 0, 0, *(part for colour in colours for part in colour)], "RGBA")
    return _encoded(image, "PNG")


def _jpeg(picture: Image.Image, side: int) -> bytes:
    """A small one is enlarged the most, and so is compressed the least."""
    picture.thumbnail((side, side))
    return _encoded(picture, "JPEG", quality=88 if max(picture.size) <= min(side / 2, 768) else 75)


def _encoded(picture: Image.Image, file_format: str, **settings: int) -> bytes:
    file = io.BytesIO()
    picture.save(file, file_format, **settings)
    return file.getvalue()
