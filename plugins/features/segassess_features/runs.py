"""Objects as runs of pixels: taken from each window, and joined where an object lies in several."""

from typing import NamedTuple

import numpy as np

from segassess_common.images.image import Window
from segassess_common.images.windows import corner
from segassess_common.jit import kernel
from segassess_common.overlap import runs as scanned
from segassess_features.integers import signed

# The columns of a table of runs. STOP is one past the end.
Z, Y, START, STOP, OWNER = range(5)
RUN_COLUMNS = 5


class ObjectRuns(NamedTuple):
    """Runs, sorted by object and then in raster order, with the intensities along them."""

    runs: np.ndarray
    values: np.ndarray  # [channel, pixel]


@kernel
def owned_runs(runs: np.ndarray, owner: np.ndarray, order: np.ndarray) -> np.ndarray:
    """The scan's `runs` in this `order` and with our columns, less the ignored ones and those whose `owner` is -1."""
    kept = np.empty((len(runs), RUN_COLUMNS), np.int32)
    n = 0
    for run in order:
        if owner[run] >= 0 and not runs[run, scanned.IGNORED]:
            kept[n, Z], kept[n, Y] = runs[run, scanned.LINE] // scanned.PLANE, runs[run, scanned.LINE] % scanned.PLANE
            kept[n, START], kept[n, STOP] = runs[run, scanned.START], runs[run, scanned.STOP]
            kept[n, OWNER] = owner[run]
            n += 1
    return kept[:n]


@kernel
def object_starts(runs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The objects of `runs`, and the first run and the first pixel of each, with one more for the end."""
    owners = np.empty(len(runs), np.int64)
    first_run, first_pixel = np.empty(len(runs) + 1, np.int64), np.empty(len(runs) + 1, np.int64)
    n = pixels = first_run[0] = first_pixel[0] = 0
    for run in range(len(runs)):
        if run == 0 or runs[run, OWNER] != runs[run - 1, OWNER]:
            owners[n] = runs[run, OWNER]
            n += 1
        pixels += runs[run, STOP] - runs[run, START]
        first_run[n], first_pixel[n] = run + 1, pixels
    return owners[:n], first_run[: n + 1], first_pixel[: n + 1]


def pixels_along(runs: np.ndarray, block: np.ndarray, window: Window) -> np.ndarray:
    """[pixel, channel] along `runs`, from the (z, y, x, channel) `block` of `window`."""
    # numpy does the copying, so that no kernel has to compile for each type of image.
    return block.reshape(-1, block.shape[3]).take(_flat_indices(runs, corner(window), block.shape), axis=0)


@kernel
def _flat_indices(runs: np.ndarray, origin: tuple, shape: tuple) -> np.ndarray:
    starts, lengths = np.empty(len(runs), np.int64), np.empty(len(runs), np.int32)
    for run in range(len(runs)):
        row = (runs[run, Z] - origin[0]) * shape[1] + runs[run, Y] - origin[1]
        starts[run], lengths[run] = row * shape[2] + runs[run, START] - origin[2], runs[run, STOP] - runs[run, START]
    return _ranges(starts, lengths)


def join(windows: list[ObjectRuns]) -> ObjectRuns:
    """The runs that several windows gave, sorted again."""
    if len(windows) == 1:
        return windows[0]
    runs = np.concatenate([window.runs for window in windows])
    values = np.concatenate([window.values for window in windows], axis=1)
    # Windows come from left to right, so a stable sort keeps each row in order; and it has only to merge them.
    keys = runs[:, OWNER] - runs[:, OWNER].min(), runs[:, Z], runs[:, Y]
    order = np.ravel_multi_index(keys, [key.max() + 1 for key in keys]).argsort(kind="stable")
    if values.size:
        lengths = runs[:, STOP] - runs[:, START]
        values = values.take(_ranges((lengths.cumsum(dtype=np.int64) - lengths)[order], lengths[order]), axis=1)
    return ObjectRuns(runs.take(order, axis=0), values)


@kernel
def in_own_boxes(runs: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Runs merged across windows and counted from the corner of their object's box; and those boxes.

    The `count` objects are numbered again from 0. A box is z, y, x of its corner, then its size along each.
    """
    box, merged = np.empty((count, 6), np.int64), np.empty((len(runs), RUN_COLUMNS), np.int32)
    n, owner = 0, -1
    for run in range(len(runs)):
        z, y, start, stop = runs[run, Z], runs[run, Y], runs[run, START], signed(runs[run, STOP])
        new = run == 0 or runs[run, OWNER] != runs[run - 1, OWNER]
        owner += new
        for axis, low, high in ((0, z, z + 1), (1, y, y + 1), (2, start, stop)):
            box[owner, axis] = low if new else min(box[owner, axis], low)
            box[owner, axis + 3] = high if new else max(box[owner, axis + 3], high)
        if new or merged[n - 1, STOP] != start or merged[n - 1, Y] != y or merged[n - 1, Z] != z:
            merged[n, Z], merged[n, Y], merged[n, START], merged[n, OWNER] = z, y, start, owner
            n += 1
        merged[n - 1, STOP] = stop
    for run in range(n):
        for column in range(OWNER):
            merged[run, column] -= box[merged[run, OWNER], min(column, START)]
    for owner in range(count):
        for axis in range(3):
            box[owner, axis + 3] -= box[owner, axis]
    return merged[:n], box


@kernel
def _ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The ranges of these starts and lengths, end to end."""
    total = 0
    for length in lengths:
        total += length
    numbers = np.empty(total, np.int64)
    n = 0
    for i in range(len(starts)):
        own, start = numbers[n : n + lengths[i]], starts[i]
        for step in range(len(own)):
            own[step] = start + step
        n += lengths[i]
    return numbers
