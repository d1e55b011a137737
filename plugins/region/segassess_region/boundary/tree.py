"""Distances to a surface at any range.

Pixels are sorted along a Z-order curve, which keeps neighbours together, and searched through a tree of boxes. Each
search starts from the last one's answer, which a general k-d tree cannot.
"""

from typing import NamedTuple

import numpy as np

from segassess_common.jit import kernel
from segassess_common.overlap.flat_runs import Grid
from segassess_common.parallel import map_threads

LEAF = 16
SORTED_FROM = 256  # fewer pixels are searched as quickly in raster order
SEARCHES_PER_JOB = 1 << 16


class Pixels(NamedTuple):
    """The pixels of mask m are ``points[starts[m]:starts[m + 1]]``, as rows of z, y, x."""

    points: np.ndarray
    starts: np.ndarray


def search_tree(positions: np.ndarray, runs: np.ndarray, grid: Grid, spacing: tuple, threads: int) -> np.ndarray:
    """The distance from each of these sorted flat indices to its own mask in `runs`, or inf if that is empty."""
    masks = np.unique(positions // grid.mask_size)
    places = np.arange(len(positions))
    sources = _pixels(positions[:, None] + (0, 1), masks, grid, places)
    targets = _pixels(runs, masks, grid)
    distances = np.empty(len(positions))
    step = max(-(-len(positions) // threads), SEARCHES_PER_JOB)
    jobs = [(*sources, *targets, first, first + step, spacing, distances) for first in range(0, len(positions), step)]
    for _ in map_threads(lambda job: _search_all(*job), jobs, len(jobs)):
        pass
    in_order = np.empty_like(distances)
    in_order[places] = distances
    return in_order


def _pixels(runs: np.ndarray, masks: np.ndarray, grid: Grid, places: np.ndarray | None = None) -> Pixels:
    """Any `places` are reordered along with the points."""
    points, starts = _points(runs, masks, grid.mask_size, grid.plane, grid.row)
    for mask in np.flatnonzero(starts[1:] - starts[:-1] >= SORTED_FROM):
        own = slice(starts[mask], starts[mask + 1])
        order = _rough_order(_z_order(points[own]))
        points[own] = points[own].take(order, axis=0)
        if places is not None:
            places[own] = places[own][order]
    return Pixels(points, starts)


def _rough_order(keys: np.ndarray) -> np.ndarray:
    """Like `argsort`, and several times quicker, but the keys lose the lowest bits that their places need."""
    bits = len(keys).bit_length()
    keys >>= max(int(keys.max()).bit_length() + bits - 63, 0)
    keys <<= bits
    keys |= np.arange(len(keys))
    keys.sort()
    keys &= (1 << bits) - 1
    return keys


@kernel
def _points(runs: np.ndarray, masks: np.ndarray, mask_size: int, plane: int, row: int) -> tuple[np.ndarray, np.ndarray]:
    """The fields of `Pixels`, for these masks alone."""
    count = 0
    for run in range(len(runs)):
        count += runs[run, 1] - runs[run, 0]
    points, starts = np.empty((count, 3), np.int32), np.zeros(len(masks) + 1, np.int64)
    n = run = 0
    for index in range(len(masks)):
        origin = masks[index] * mask_size
        while run < len(runs) and runs[run, 0] < origin + mask_size:
            if runs[run, 0] >= origin:
                z, rest = divmod(runs[run, 0] - origin, plane)
                y, x = divmod(rest, row)
                for along in range(runs[run, 1] - runs[run, 0]):
                    points[n, 0], points[n, 1], points[n, 2] = z, y, x + along
                    n += 1
            run += 1
        starts[index + 1] = n
    return points[:n], starts


@kernel
def _z_order(points: np.ndarray) -> np.ndarray:
    """Interleave the low 21 bits of z, y and x. Any order gives the right distances; this one gives them quickly."""
    keys = np.zeros(len(points), np.int64)
    for point in range(len(points)):
        for axis in range(3):
            bits = np.int64(points[point, axis]) & 0x1FFFFF
            bits = (bits | bits << 32) & 0x1F00000000FFFF
            bits = (bits | bits << 16) & 0x1F0000FF0000FF
            bits = (bits | bits << 8) & 0x100F00F00F00F00F
            bits = (bits | bits << 4) & 0x10C30C30C30C30C3
            keys[point] |= ((bits | bits << 2) & 0x1249249249249249) << (2 - axis)
    return keys


@kernel
def _search_all(
    sources: np.ndarray,
    source_starts: np.ndarray,
    targets: np.ndarray,
    target_starts: np.ndarray,
    begin: int,
    end: int,
    spacing: tuple,
    distances: np.ndarray,
) -> None:
    """Fill in the distances of the source pixels from `begin` to `end`."""
    for mask in range(len(source_starts) - 1):
        low, high = max(begin, source_starts[mask]), min(end, source_starts[mask + 1])
        if low < high:
            own = targets[target_starts[mask] : target_starts[mask + 1]]
            _search(sources[low:high], own, _boxes(own), spacing, distances[low:high])


@kernel
def _boxes(points: np.ndarray) -> np.ndarray:
    """A binary tree of bounding boxes: node n has the children 2n and 2n + 1, and the later half are leaves."""
    leaves = 1
    while leaves * LEAF < len(points):
        leaves *= 2
    boxes = np.empty((2 * leaves, 6))
    for node in range(2 * leaves - 1, 0, -1):
        for axis in range(3):
            low, high = np.inf, -np.inf
            if node < leaves:
                low = min(boxes[2 * node, axis], boxes[2 * node + 1, axis])
                high = max(boxes[2 * node, 3 + axis], boxes[2 * node + 1, 3 + axis])
            else:
                for point in range((node - leaves) * LEAF, min((node - leaves + 1) * LEAF, len(points))):
                    low, high = min(low, points[point, axis]), max(high, points[point, axis])
            boxes[node, axis], boxes[node, 3 + axis] = low, high
    return boxes


@kernel
def _search(sources: np.ndarray, targets: np.ndarray, boxes: np.ndarray, spacing: tuple, distances: np.ndarray) -> None:
    leaves = len(boxes) // 2
    stack = np.empty(64, np.int64)
    best_leaf = leaves
    for source in range(len(sources)):
        point = float(sources[source, 0]), float(sources[source, 1]), float(sources[source, 2])
        searched = best_leaf
        best = _nearest_in_leaf(targets, searched - leaves, point, spacing)
        while searched > 1 and best > 0:  # climb from that leaf, searching the other half at each level
            top, stack[0], searched = 0, searched ^ 1, searched >> 1
            while top >= 0:
                node, top = stack[top], top - 1
                if _to_box(boxes, node, point, spacing) >= best:
                    continue
                if node < leaves:
                    near, far = 2 * node, 2 * node + 1
                    if _to_box(boxes, far, point, spacing) < _to_box(boxes, near, point, spacing):
                        near, far = far, near
                    stack[top + 1], stack[top + 2], top = far, near, top + 2
                    continue
                found = _nearest_in_leaf(targets, node - leaves, point, spacing)
                if found < best:
                    best, best_leaf = found, node
        distances[source] = np.sqrt(best)


@kernel
def _to_box(boxes: np.ndarray, node: int, point: tuple, spacing: tuple) -> float:
    squared = 0.0
    for axis in range(3):
        gap = max(boxes[node, axis] - point[axis], point[axis] - boxes[node, 3 + axis], 0.0) * spacing[axis]
        squared += gap * gap
    return squared


@kernel
def _nearest_in_leaf(points: np.ndarray, leaf: int, point: tuple, spacing: tuple) -> float:
    least = np.inf
    for other in range(leaf * LEAF, min((leaf + 1) * LEAF, len(points))):
        squared = 0.0
        for axis in range(3):
            gap = (points[other, axis] - point[axis]) * spacing[axis]
            squared += gap * gap
        least = min(least, squared)
    return least
