"""What the page shows of a question: the image around it, and the mark that it asks about."""

import base64
import io
import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from segassess_common.collection.dataset import Case
from segassess_common.images.image import Read, Shape, Window
from segassess_common.images.windows import corner, extent, windows_touching
from segassess_common.images.writing import first_geometry
from segassess_review.questions import Kind

SMALLEST, LARGEST = 64, 640  # the side of a picture, in pixels
SURROUNDINGS = {"outline": 3.0, "count": 1.5, "point": 4.0}  # a picture's side, in sides of what it is about
LOSSLESS_UP_TO = 100 * 100
CONTEXT = 512  # the side of the area whose brightness sets the contrast
MOST_GAIN = 2  # over the contrast of that area, lest the noise of an empty place look like objects
COUNTED_PLANES = 9
CACHE_BYTES = 1 << 26
READ_AT_ONCE = (16, 1024, 1024)
# Red, green and blue of each channel of an image that has no colours of its own.
CHANNEL_COLOURS = np.array([(0, 1, 0), (1, 0, 1), (0, 0.6, 1), (1, 0.6, 0), (0, 1, 1), (1, 0, 0)], np.float32)


class Subject(NamedTuple):
    kind: Kind
    box: Window
    method: str | None = None
    inside: Read | None = None  # of an outline: which pixels of a window are its object's
    first: Shape = (0, 0, 0)  # and the first of them
    scale: int = 1  # of a point: about how wide the objects are


class View(NamedTuple):
    """One plane, as the page's script takes it."""

    image: str  # a data URL, with its own darkest and brightest pixels at the ends of the range
    width: float  # the size at which to show it, in any unit
    height: float
    mark: str  # an SVG path, in pixels of the picture
    levels: tuple[float, float]  # what its black and white become at first, from 0 to 1
    title: str


class Shown(NamedTuple):
    subject: Subject  # without `inside`
    point: Shape  # well inside the outline; or the point itself, or the middle of the box
    views: list[View]


class _Plane(NamedTuple):
    window: Window
    axis: int  # along which it is one pixel thick
    pixels: np.ndarray  # (row, column, channel)
    mark: str


def show(case: Case, subjects: Iterable[Subject]) -> list[Shown]:
    assert case.intensity
    read, colour = case.intensity.reader(CACHE_BYTES), case.intensity.colour
    geometry = first_geometry(case.intensity, *case.predictions.values())
    spacing = np.divide(geometry.spacing, geometry.spacing[2]) if geometry else np.ones(3)
    found, contexts = [], {}
    for subject in subjects:
        point = _middle(subject)
        found.append((subject._replace(inside=None), point, _planes(read, subject, point, case.shape, spacing)))
        context = windows_touching(_around(point, (1, 1, 1), case.shape), case.shape, (1, CONTEXT, CONTEXT))[0]
        if corner(context) not in contexts:
            contexts[corner(context)] = _range(read(context)[0, ::2, ::2], colour)
    whole = np.min(list(contexts.values()), axis=0)[0], np.max(list(contexts.values()), axis=0)[1]
    return [
        Shown(subject, point, _views(planes, whole, colour, spacing, case.shape)) for subject, point, planes in found
    ]


def _middle(subject: Subject) -> Shape:
    if not subject.inside:
        z, y, x = ((part.start + part.stop - 1) // 2 for part in subject.box)
        return z, y, x
    steps = [math.ceil(size / 128) for size in extent(subject.box)]
    inside = _thinned(subject.inside, subject.box, steps)
    if not inside.any():  # the steps miss a thin line
        return subject.first
    depth = ndimage.distance_transform_cdt(np.pad(inside, [(int(len(inside) > 1),), (1,), (1,)]))
    deepest = np.argwhere(depth == depth.max()) - (len(inside) > 1, 1, 1)
    z, y, x = (deepest[len(deepest) // 2] * steps + corner(subject.box)).tolist()
    return z, y, x


def _planes(read: Read, subject: Subject, point: Shape, shape: Shape, spacing: np.ndarray) -> list[_Plane]:
    size = (np.array(extent(subject.box)) * spacing)[int(shape[0] == 1 or subject.kind == "count") :].max()
    side = max(SURROUNDINGS[subject.kind] * max(size, min(subject.scale, LARGEST / 4)), SMALLEST)
    centre = [(part.start + part.stop) // 2 for part in subject.box]
    around = _around(centre, np.ceil(side / spacing).astype(int).tolist(), shape)
    cuts = [(axis, point[axis]) for axis in range(3 if shape[0] > 1 else 1)]
    if subject.kind == "count" and shape[0] > 1:
        beyond = extent(subject.box)[0] // 4
        first, last = max(subject.box[0].start - beyond, 0), min(subject.box[0].stop + beyond, shape[0]) - 1
        cuts = [(0, z) for z in np.unique(np.linspace(first, last, COUNTED_PLANES).round()).astype(int).tolist()]
    planes = []
    for axis, at in cuts:
        z, y, x = (slice(at, at + 1) if own == axis else part for own, part in enumerate(around))
        steps = [math.ceil(max(extent((z, y, x))) / LARGEST)] * 3
        planes.append(
            _Plane(
                (z, y, x), axis, _thinned(read, (z, y, x), steps).squeeze(axis), _mark(subject, (z, y, x), axis, steps)
            )
        )
    return planes


def _around(centre: Iterable[int], sides: Iterable[int], shape: Shape) -> Window:
    """At the image's edge the window moves inwards, so that it keeps its size."""
    parts = []
    for at, side, size in zip(centre, sides, shape, strict=True):
        start = max(min(at - side // 2, size - side), 0)
        parts.append(slice(start, min(start + side, size)))
    return parts[0], parts[1], parts[2]


def _thinned(read: Read, window: Window, steps: list[int]) -> np.ndarray:
    """Every so many pixels of a window, which may be as large as a slide."""

    def along(axis: int, chosen: tuple[slice, ...]) -> np.ndarray:
        if axis == 3:
            return read((chosen[0], chosen[1], chosen[2]))[:: steps[0], :: steps[1], :: steps[2]].copy()
        part, length = window[axis], max(READ_AT_ONCE[axis] // steps[axis], 1) * steps[axis]
        starts = range(part.start, part.stop, length)
        return np.concatenate(
            [along(axis + 1, (*chosen, slice(at, min(at + length, part.stop)))) for at in starts], axis
        )

    return along(0, ())


def _mark(subject: Subject, window: Window, axis: int, steps: list[int]) -> str:
    if subject.inside:
        return _edges(_thinned(subject.inside, window, steps).squeeze(axis))
    if not subject.box[axis].start <= window[axis].start < subject.box[axis].stop:
        return ""
    top, left = np.delete(np.subtract(corner(subject.box), corner(window)), axis) / steps[0]
    height, width = np.delete(extent(subject.box), axis) / steps[0]
    mark = f"M{left:g} {top:g}h{width:g}v{height:g}h{-width:g}z"
    if subject.kind == "point":  # cross hairs that leave the pixel and its neighbours free
        y, x, gap = top + height / 2, left + width / 2, max(extent(window)) / steps[0] / 25
        mark += f"M{x - gap:g} {y:g}h{-2 * gap:g}M{x + gap:g} {y:g}h{2 * gap:g}"
        mark += f"M{x:g} {y - gap:g}v{-2 * gap:g}M{x:g} {y + gap:g}v{2 * gap:g}"
    return mark


def _edges(inside: np.ndarray) -> str:
    """The sides of pixels that part the object from the rest, as straight strokes."""
    strokes: list[str] = []
    for plane, stroke in ((inside, "M{1} {0}h{2}"), (inside.T, "M{0} {1}v{2}")):
        edges = np.diff(plane, axis=0, prepend=False, append=False)
        lines, ends = np.nonzero(np.diff(edges, axis=1, prepend=False, append=False))
        strokes += map(stroke.format, lines[::2].tolist(), ends[::2].tolist(), (ends[1::2] - ends[::2]).tolist())
    return "".join(strokes)


def _range(pixels: np.ndarray, colour: bool) -> np.ndarray:
    """The low and the high end of each channel. Those of a colour image are the same for all, which keeps its hues."""
    values = pixels.reshape(-1, 1 if colour else pixels.shape[-1]).astype(np.float64)
    finite = (channel[np.isfinite(channel)] for channel in values.T)
    return np.transpose([np.quantile(found, (0.001, 0.999)) if len(found) else (0, 0) for found in finite])


def _views(
    planes: list[_Plane], whole: tuple[np.ndarray, np.ndarray], colour: bool, spacing: np.ndarray, shape: Shape
) -> list[View]:
    low, high = _range(np.concatenate([plane.pixels.reshape(-1, plane.pixels.shape[-1]) for plane in planes]), colour)
    least = (whole[1] - whole[0]) / MOST_GAIN
    levels = 0.0, 1.0
    if len(low) > 1:  # the channels are mixed, so each must have its final contrast
        high = np.maximum(high, low + least)
    elif (span := high - low) < least:
        # It stays as dark or as bright as it is in the whole image.
        black = float(np.clip((low - whole[0]) / (whole[1] - whole[0] - span), 0, 1)[0] * (1 - span / least)[0])
        levels = round(black, 3), round(black + float((span / least)[0]), 3)
    views = []
    for plane in planes:
        shares = np.nan_to_num((plane.pixels - low) / np.where(high > low, high - low, 1)).clip(0, 1)
        if not colour and shares.shape[-1] > 1:
            shares = (shares @ np.resize(CHANNEL_COLOURS, (shares.shape[-1], 3))).clip(0, 1)
        height, width = np.delete(extent(plane.window) * spacing, plane.axis).round(2).tolist()
        title = f"{'zyx'[plane.axis]} = {plane.window[plane.axis].start}" if shape[0] > 1 else ""
        views.append(View(_encoded(np.rint(shares * 255).astype(np.uint8)), width, height, plane.mark, levels, title))
    return views


def _encoded(pixels: np.ndarray) -> str:
    picture = Image.fromarray(pixels[..., 0] if (pixels == pixels[..., :1]).all() else pixels)
    file, kind = io.BytesIO(), "png" if picture.width * picture.height <= LOSSLESS_UP_TO else "jpeg"
    picture.save(file, kind, quality=88, subsampling=0)
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"
