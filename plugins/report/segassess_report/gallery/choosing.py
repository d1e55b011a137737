"""Chooses the windows of an image that are worth showing."""

from collections.abc import Callable

import numpy as np

from segassess_common.collection.dataset import Case
from segassess_common.images.image import Shape, Window
from segassess_common.images.windows import moved
from segassess_report.gallery.objects import Rows
from segassess_report.gallery.outcomes import is_wrong

OBJECTS_ACROSS = 20
SIDES = 256, 1024  # the least and the greatest
PROBES_ACROSS = 5


def window_side(rows: Rows | None) -> int:
    """Large enough to give context, and small enough that outlines can be seen."""
    if rows is None or not len(rows.box):
        return SIDES[1]
    true = rows.box[rows.gt_label > 0] if rows.gt_label.any() else rows.box
    return int(np.clip(OBJECTS_ACROSS * np.median((true[:, 4:] - true[:, 1:3]).max(axis=1)), *SIDES))


def fits(shape: Shape, side: int) -> bool:
    return max(shape[1:]) <= 1.5 * side


def centred(shape: Shape, side: int, z: int, y: int, x: int) -> Window:
    """One plane of a square around a point, moved to lie inside the image; or all of a plane that nearly fits."""
    side = max(shape[1:]) if fits(shape, side) else side
    top, left = (max(min(int(at) - side // 2, size - side), 0) for at, size in zip((y, x), shape[1:], strict=True))
    return slice(z, z + 1), slice(top, min(top + side, shape[1])), slice(left, min(left + side, shape[2]))


def worst_windows(shape: Shape, rows: Rows, count: int, side: int) -> list[Window]:
    """Those with the most wrong objects; no object is the reason for two of them."""
    wrong = is_wrong(rows)
    boxes, count = (rows.box[wrong], count) if wrong.any() else (rows.box, 1)
    if not len(boxes) or (shape[0] == 1 and fits(shape, side)):
        return [centred(shape, side, *np.array(shape) // 2)]
    found: list[Window] = []
    while len(boxes) and len(found) < count:
        centres = (boxes[:, 1:3] + boxes[:, 4:]) // 2
        y, x = _densest(centres, side)
        near = _within(centres, centred(shape, side, 0, y, x))
        z = _busiest_plane(boxes[near], shape[0])
        found.append(centred(shape, side, z, y, x))
        boxes = boxes[~(near & (boxes[:, 0] <= z) & (boxes[:, 3] > z))]
    return found


def _densest(points: np.ndarray, side: int) -> np.ndarray:
    """The middle of the fullest square, among squares that overlap by half."""
    step = side // 2
    cells = points // step
    across = cells[:, 1].max() + 2
    corners = np.concatenate([(cells[:, 0] + dy) * across + cells[:, 1] + dx for dy in (0, 1) for dx in (0, 1)])
    distinct, counts = np.unique(corners, return_counts=True)
    members = points[np.flatnonzero(corners == distinct[counts.argmax()]) % len(points)]
    return (members.min(axis=0) + members.max(axis=0) + 1) // 2


def _within(points: np.ndarray, window: Window) -> np.ndarray:
    _, rows, columns = window
    y, x = points.T
    return (y >= rows.start) & (y < rows.stop) & (x >= columns.start) & (x < columns.stop)


def _busiest_plane(boxes: np.ndarray, planes: int) -> int:
    crossing = (
        np.bincount(boxes[:, 0], minlength=planes + 1) - np.bincount(boxes[:, 3], minlength=planes + 1)
    ).cumsum()
    busiest = np.flatnonzero(crossing == crossing.max())
    return int(busiest[len(busiest) // 2])


def probed_windows(shape: Shape, count: int, errors: Callable[[Window], int]) -> list[Window]:
    """With no table to say where the errors are: the worst of some evenly spread windows."""
    side = window_side(None)
    across = PROBES_ACROSS if shape[0] == 1 else 3
    z, y, x = (
        ((np.arange(steps) + 0.5) * size / steps).astype(int).tolist()
        for size, step in zip(shape, (1, side, side), strict=True)
        for steps in [max(min(size // step, across), 1)]
    )
    probes = [centred(shape, side, plane, row, column) for plane in z for row in y for column in x]
    return probes if len(probes) == 1 else sorted(probes, key=errors, reverse=True)[:count]


def describe(window: Window, case: Case) -> str:
    """Where a window lies in the whole image, counted from 0; nothing for all of a flat one."""
    (z, y, x), shape = moved(window, case.origin), (case.whole or case).shape
    parts = [f"plane {z.start}"] if shape[0] > 1 else []
    if (y.stop - y.start, x.stop - x.start) != shape[1:]:
        parts += [f"rows {y.start}–{y.stop - 1}", f"columns {x.start}–{x.stop - 1}"]
    return ", ".join(parts)
