"""Neighbours that were outlined one by one share a few pixels of their rims. Those go to the one with the smaller box.

Objects that truly overlap stay whole. A pair is written as one number: `_pairs` packs it.
"""

import itertools

import numpy as np

from segassess_common.images.drawing import Drawing
from segassess_common.images.image import ObjectRuns, Shape, Window
from segassess_common.jit import kernel
from segassess_common.overlap.overlapping import MOST_PAIRS, ordered_runs, shared_within
from segassess_common.overlap.runs import COMPONENT, LINE, START, STOP, VALUE

THICKNESS = 2  # pixels, on average along the longer side of the box of what they share
SHARE = 1 / 4  # of the smaller object
SIDE = 1024


def find_rims(drawing: Drawing, shape: Shape, among: np.ndarray | slice = slice(None)) -> np.ndarray:
    """The sorted pairs that share only a rim. It is right for those `among` these outlines."""
    areas, parts = np.zeros(len(drawing.boxes) + 1, np.int64), []
    for window in _windows(drawing.boxes[among], shape):
        runs, labels = found = drawing.runs(window)
        areas[labels] += np.bincount(runs[:, 3], runs[:, 2] - runs[:, 1], len(labels)).astype(np.int64)
        if len(labels) > 1 and (part := _shared_in(window, found, drawing.boxes)):
            parts.append(part)
            if len(part[0]) > MOST_PAIRS // 2:  # the scan will refuse so many, or they are no neighbours
                return np.empty(0, np.int64)
    if not parts:
        return np.empty(0, np.int64)
    pairs, pixels, boxes = _by_pair(*map(np.concatenate, zip(*parts, strict=True)))
    thin = pixels <= THICKNESS * (boxes[:, 2:].astype(np.int64) - boxes[:, :2]).max(axis=1)
    return pairs[thin & (pixels <= SHARE * np.minimum(areas[pairs >> 32], areas[pairs & 0xFFFFFFFF]))]


def without_rims(drawing: Drawing, window: Window, rims: np.ndarray) -> ObjectRuns:
    found = drawing.runs(window)
    if not len(rims) or len(found.labels) < 2:
        return found
    runs, _ = ordered_runs(found, window)
    met = _meetings(runs, rims)
    first, second = runs[met[:, 0], VALUE], runs[met[:, 1], VALUE]
    margin = drawing.sizes(first) - drawing.sizes(second)
    loser = np.where((margin > 0) | ((margin == 0) & (first < second)), met[:, 0], met[:, 1])
    cuts = np.column_stack([loser, met[:, 2:]])[np.lexsort((met[:, 2], loser))]
    return ObjectRuns(_cut(runs, found.labels.searchsorted(runs[:, VALUE]), cuts), found.labels)


def _windows(boxes: np.ndarray, shape: Shape) -> list[Window]:
    if len(boxes) < 2:
        return []
    size = np.array(shape[:0:-1])
    low, high = boxes[:, :2].min(axis=0).clip(0, size), np.ceil(boxes[:, 2:].max(axis=0)).clip(0, size)
    columns, rows = (
        [slice(start, min(start + SIDE, int(stop))) for start in range(int(first), int(stop), SIDE)]
        for first, stop in zip(low, high, strict=True)
    )
    return list(itertools.product([slice(0, 1)], rows, columns))


def _shared_in(window: Window, found: ObjectRuns, boxes: np.ndarray) -> tuple[np.ndarray, ...]:
    """The pairs that overlap in a window, with their shared pixels and the box of those."""
    runs, count = ordered_runs(found, window)
    if not len(rows := shared_within(runs, count)):
        return ()
    labels = np.empty(count, np.int64)
    labels[runs[:, COMPONENT]] = runs[:, VALUE]
    first, second = labels[rows[:, 0]], labels[rows[:, 1]]
    pairs, index = np.unique(_pairs(first, second), return_inverse=True)
    pixels = np.bincount(index, rows[:, 2]).astype(np.int64)
    # Piles of duplicates would meet in too many runs, so only those that may be thin are looked at.
    sides = [
        (own[:, 2:] - own[:, :2]).max(axis=1) + 1 for own in (boxes[(pairs >> 32) - 1], boxes[(pairs & 0xFFFFFFFF) - 1])
    ]
    met = _meetings(runs, pairs[pixels <= THICKNESS * np.minimum(*sides)])
    y = runs[met[:, 0], LINE]
    seen, _, own = _by_pair(
        _pairs(runs[met[:, 0], VALUE], runs[met[:, 1], VALUE]), y, np.column_stack([met[:, 2], y, met[:, 3], y + 1])
    )
    shared = np.tile(np.array([2**31 - 1, 2**31 - 1, 0, 0], np.int32), (len(pairs), 1))
    shared[pairs.searchsorted(seen)] = own
    return pairs, pixels, shared


def _by_pair(pairs: np.ndarray, pixels: np.ndarray, boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each pair once, with the sum of its pixels and the box of its boxes."""
    order = pairs.argsort()
    pairs, pixels, boxes = pairs[order], pixels[order], boxes[order]
    starts = np.flatnonzero(np.diff(pairs, prepend=-1))
    low, high = np.minimum.reduceat(boxes[:, :2], starts), np.maximum.reduceat(boxes[:, 2:], starts)
    return pairs[starts], np.add.reduceat(pixels, starts), np.hstack([low, high])


@kernel
def _pairs(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.minimum(first, second) << 32 | np.maximum(first, second)


@kernel
def _meetings(runs: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Rows of two runs, and the start and stop of what they share, for the runs of these sorted `pairs`."""
    met: np.ndarray = np.empty((64, 4), np.int64)
    count = 0
    for run in range(len(runs) if len(pairs) else 0):
        for other in range(run + 1, len(runs)):
            if runs[other, LINE] != runs[run, LINE] or runs[other, START] >= runs[run, STOP]:
                break
            pair = _pairs(runs[run, VALUE], runs[other, VALUE])
            if pairs[min(int(np.searchsorted(pairs, pair)), len(pairs) - 1)] == pair:
                met = np.concatenate((met, met)) if count == len(met) else met
                met[count, 0], met[count, 1] = run, other
                met[count, 2], met[count, 3] = runs[other, START], min(runs[run, STOP], runs[other, STOP])
                count += 1
    return met[:count]


@kernel
def _cut(runs: np.ndarray, places: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """The rows of `ObjectRuns` that are left by `cuts`: sorted rows of a run, a start and a stop."""
    left, count, cut = np.empty((len(runs) + len(cuts), 4), np.int32), 0, 0
    for run in range(len(runs)):
        start = runs[run, START]
        while True:
            is_cut = cut < len(cuts) and cuts[cut, 0] == run
            stop = cuts[cut, 1] if is_cut else runs[run, STOP]
            if start < stop:
                left[count, 0], left[count, 1], left[count, 2], left[count, 3] = (
                    runs[run, LINE],
                    start,
                    stop,
                    places[run],
                )
                count += 1
            if not is_cut:
                break
            start, cut = max(start, cuts[cut, 2]), cut + 1
    return left[:count]
