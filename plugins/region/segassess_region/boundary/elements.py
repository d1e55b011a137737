"""Surface elements: the pieces of a mask's marching-cubes surface, or of a flat mask's marching-squares contour.

An element lies at a corner where 2 × 2 × 2 voxels (2 × 2 pixels) meet, if some of them are in the mask and some are
not. It has the flat index of the last of them. Its code has a bit for each that is in the mask.
"""

import functools
import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from segassess_common.jit import kernel
from segassess_common.overlap.flat_runs import FAR, Grid, intersect, joined

Voxel = tuple[int, ...]


class Elements(NamedTuple):
    runs: np.ndarray
    codes: np.ndarray  # for each index in the runs


def elements_of(runs: np.ndarray, grid: Grid, judged: np.ndarray) -> Elements:
    """Those of one mask that lie at the corners in `judged`."""
    shifts = np.array([0, grid.row, grid.plane, grid.plane + grid.row][: 4 if grid.volume else 2])
    stretches, codes = _sweep(np.append(runs, FAR), shifts, judged)
    return Elements(joined(stretches), codes.repeat(stretches[:, 1] - stretches[:, 0]))


def corners_within(runs: np.ndarray, grid: Grid) -> np.ndarray:
    """The corners whose pixels all lie in `runs`."""
    for step in (1, grid.row, grid.plane)[: 2 + grid.volume]:
        runs = intersect(runs, runs, step)
    return runs


@kernel
def _sweep(ends: np.ndarray, shifts: np.ndarray, judged: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Runs of elements of one code, and those codes.

    It walks along the rows that meet at a corner, from each start or stop of a run in any of them to the next.
    """
    rows = len(shifts)
    most = 2 * rows * len(ends) + len(judged)  # only the pages that are written take memory
    runs, codes = np.empty((most, 2), np.int64), np.empty(most, np.uint8)
    passed = np.zeros(rows, np.int64)
    n = region = column = 0
    start = ends[0]
    while start < FAR:
        before, following = column, FAR
        for row in range(rows):
            here = 1 if ends[passed[row]] + shifts[row] == start else 0
            passed[row] += here
            column ^= here << row
            following = min(following, ends[passed[row]] + shifts[row])
        code, stop = column | before << rows, start + 1
        last = following if 0 < column < (1 << rows) - 1 else stop
        while start < last:
            while judged[region, 1] <= start:
                region += 1
            runs[n, 0], runs[n, 1], codes[n] = max(start, judged[region, 0]), min(stop, judged[region, 1]), code
            n += runs[n, 0] < runs[n, 1]
            start, stop, code = min(stop, judged[region, 1]), last, column | column << rows
        start = following
    return runs[:n], codes[:n]


@functools.lru_cache(16)
def element_areas(spacing: tuple[float, ...]) -> np.ndarray:
    """By code, the area of an element; or its length, if `spacing` is y, x."""
    normals = _normals(len(spacing))
    # Stretching an axis stretches a normal along the other axes.
    return np.linalg.norm(normals * (np.prod(spacing) / np.array(spacing)), axis=2).sum(axis=1)


@functools.cache
def _normals(dimensions: int) -> np.ndarray:
    """By code, a vector across each triangle (or line) of the element that is as long as that is large."""
    voxels = [(*rest, x) for x, *rest in itertools.product((0, 1), repeat=dimensions)]  # in the order of their bits
    normals = np.zeros((1 << len(voxels), 4, dimensions))
    for code in range(1, len(normals) - 1):
        inside = {voxel for bit, voxel in enumerate(voxels) if code >> bit & 1}
        # The surface cuts off the fewer voxels, and keeps apart those that share no face.
        fewer = min(inside, set(voxels) - inside, key=len)
        found = [normal for group in _groups(fewer) for normal in _cut_off(group)]
        normals[code, : len(found)] = found
    return normals


def _neighbours(voxel: Voxel) -> set[Voxel]:
    return {(*voxel[:axis], 1 - voxel[axis], *voxel[axis + 1 :]) for axis in range(len(voxel))}


def _groups(voxels: set[Voxel]) -> Iterator[frozenset[Voxel]]:
    while voxels:
        group = {min(voxels)}
        while more := voxels.intersection(set().union(*map(_neighbours, group))) - group:
            group |= more
        voxels = voxels - group
        yield frozenset(group)


@functools.cache
def _cut_off(group: frozenset[Voxel]) -> list[list[float]]:
    """The normals of the polygon whose vertices lie halfway from the group's voxels to their other neighbours."""
    ends = [(voxel, other) for voxel in sorted(group) for other in _neighbours(voxel) - group]
    points = [tuple((a + b) / 2 for a, b in zip(*pair, strict=True)) for pair in ends]
    if len(points) == 2:
        return [[points[0][1] - points[1][1], points[1][0] - points[0][0]]]
    ring = [points.pop()]
    while points:  # the next vertex lies on a face of the cube with the last
        ring.append(next(p for p in points if any(a == b != 0.5 for a, b in zip(p, ring[-1], strict=True))))
        points.remove(ring[-1])
    return _triangles(tuple(ring))[1]


@functools.cache
def _triangles(ring: tuple[tuple[float, ...], ...]) -> tuple[float, list[list[float]]]:
    """The area and the normals. Of the ways to fill a polygon that is not flat, Nikolov et al.'s is the largest."""
    ways: list[tuple[float, list[list[float]]]] = [(0.0, [])] if len(ring) < 3 else []
    for apex in range(1, len(ring) - 1):
        u, v = ([a - b for a, b in zip(point, ring[0], strict=True)] for point in (ring[apex], ring[-1]))
        normal = [(u[axis - 2] * v[axis - 1] - u[axis - 1] * v[axis - 2]) / 2 for axis in range(3)]
        left, right = _triangles(ring[: apex + 1]), _triangles(ring[apex:])
        ways.append((left[0] + right[0] + math.hypot(*normal), [*left[1], *right[1], normal]))
    return max(ways)
