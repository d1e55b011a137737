"""Lays the objects of several masks over each other, a window at a time."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from segassess_common.images.attributes import NO_TYPE
from segassess_common.images.image import Window
from segassess_common.images.windows import corner, extent, windows
from segassess_common.jit import kernel
from segassess_common.overlap import runs as run
from segassess_common.overlap.objects import Objects
from segassess_consensus.votes import KEPT_PIXELS


class Segments(NamedTuple):
    """The runs of a window along which no mask changes, and at least one has an object."""

    start: np.ndarray  # the raster index within the window
    length: np.ndarray
    objects: np.ndarray  # [segment, mask], with 0 for the background
    votes: np.ndarray  # how many masks have an object there


class Overlay:
    """The objects of one scan, numbered from 1 through all of its masks."""

    def __init__(self, masks: Sequence[Objects]) -> None:
        self.masks, self.shape = masks, masks[0].shape
        self.windows = windows(self.shape, masks[0].step)
        self.starts = np.cumsum([1, *(len(objects.sums) for objects in masks)])
        self.quorum = (len(masks) + 1) // 2  # half of the masks make a pixel foreground
        self._shown = list(map(_of_chosen_types, masks))
        self._kept: dict[tuple[int, ...], list[np.ndarray]] = {}

    def runs(self, window: Window) -> list[np.ndarray]:
        """Each mask's runs, whose OBJECT counts from 0 within that mask."""
        if (runs := self._kept.get(corner(window))) is None:
            runs = [_visible_runs(*own, window) for own in zip(self.masks, self._shown, strict=True)]
            if math.prod(self.shape) <= KEPT_PIXELS:
                self._kept[corner(window)] = [own.copy() for own in runs]
        return runs

    def segments(self, runs: list[np.ndarray], window: Window) -> Segments:
        spans = [_raster_spans(own, corner(window), extent(window)) for own in runs]
        cuts = np.sort(np.concatenate(spans).ravel())
        cuts = cuts[np.diff(cuts, prepend=-1) > 0]
        objects = np.zeros((len(cuts), len(runs)), np.int32)
        votes = np.zeros(len(cuts), np.int64)
        for mask, (own, span) in enumerate(zip(runs, spans, strict=True)):
            _fill(objects, votes, mask, cuts, span, own[:, run.OBJECT] + self.starts[mask])
        covered = np.flatnonzero(votes)
        return Segments(cuts[covered], cuts[covered + 1] - cuts[covered], objects.take(covered, 0), votes[covered])

    def inside(self, objects: np.ndarray, window: Window) -> np.ndarray:
        """For a table of [row, mask], the rows with an object that lies wholly in `window`."""
        low, found = np.array(corner(window)), np.zeros(len(objects), bool)
        for mask, own in enumerate(self.masks):
            rows = np.flatnonzero(~found & (objects[:, mask] > 0))
            box = own.box[objects[rows, mask] - self.starts[mask]]
            found[rows] = ((box[:, :3] >= low) & (box[:, 3:] <= low + extent(window))).all(axis=1)
        return found


def _of_chosen_types(objects: Objects) -> np.ndarray | None:
    typing = objects.mask.meaning.typing
    return objects.types != NO_TYPE if objects.types is not None and typing and typing.chosen else None


def _visible_runs(objects: Objects, shown: np.ndarray | None, window: Window) -> np.ndarray:
    """Less the types that were not chosen. Where a file's objects overlap, the smaller lies on top."""
    if objects.shared is None and shown is None:
        return objects.runs(window)
    runs = run.encode(objects.ids(window, shown), window, lambda ids: ids.astype(np.int64))
    runs[:, run.OBJECT] = runs[:, run.VALUE] - 1
    return runs


@kernel
def _raster_spans(runs: np.ndarray, origin: tuple, shape: tuple) -> np.ndarray:
    spans = np.empty((len(runs), 2), np.int64)
    for r in range(len(runs)):
        z, y = runs[r, run.LINE] // run.PLANE - origin[0], runs[r, run.LINE] % run.PLANE - origin[1]
        row = (z * shape[1] + y) * shape[2] - origin[2]
        spans[r, 0], spans[r, 1] = row + runs[r, run.START], row + runs[r, run.STOP]
    return spans


@kernel
def _fill(
    objects: np.ndarray, votes: np.ndarray, mask: int, cuts: np.ndarray, spans: np.ndarray, owners: np.ndarray
) -> None:
    cut = 0
    for r in range(len(spans)):
        while cuts[cut] < spans[r, 1]:
            if cuts[cut] >= spans[r, 0]:
                objects[cut, mask] = owners[r]
                votes[cut] += 1
            cut += 1


def sum_by_row(keys: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct rows of `keys`, the sums of `values` for each, and the group of every row."""
    group, firsts = _group_rows(np.ascontiguousarray(keys))
    return keys.take(firsts, 0), sum_by_group(values, group, len(firsts)), group


def sum_by_group(values: np.ndarray, group: np.ndarray, count: int) -> np.ndarray:
    """Exact, as `bincount`'s floats are not."""
    sums = np.zeros((*values.shape[1:], count), np.int64)
    for total, column in zip(np.atleast_2d(sums), np.atleast_2d(values.T), strict=True):
        np.add.at(total, group, column)
    return sums.T


@kernel
def _group_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A hash table, since `np.unique` sorts rows as slowly as records."""
    size = 16
    while size < 2 * len(rows):
        size *= 2
    slots = np.full(size, -1, np.int32)
    group, firsts, count = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64), 0
    for row in range(len(rows)):
        scrambled = 0
        for column in range(rows.shape[1]):
            scrambled = (scrambled + rows[row, column]) * 0x2545F4914F6CDD1D
            scrambled ^= scrambled >> 32
        slot = scrambled & (size - 1)
        while slots[slot] >= 0 and _differ(rows, row, firsts[slots[slot]]):
            slot = (slot + 1) & (size - 1)
        if slots[slot] < 0:
            slots[slot], firsts[count] = count, row
            count += 1
        group[row] = slots[slot]
    return group, firsts[:count]


@kernel
def _differ(rows: np.ndarray, a: int, b: int) -> bool:
    for column in range(rows.shape[1]):  # noqa: SIM110  Numba has no generators
        if rows[a, column] != rows[b, column]:
            return True
    return False
