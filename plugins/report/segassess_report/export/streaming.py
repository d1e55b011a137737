"""Reads the objects that the table's rows stand for, a window at a time."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from segassess_common.collection.dataset import Case
from segassess_common.errors import InputError
from segassess_common.images.image import Window
from segassess_common.images.windows import corner, extent, moved, windows
from segassess_common.overlap import runs as run
from segassess_common.overlap.objects import Objects
from segassess_common.parallel import map_threads


class Chosen(NamedTuple):
    """Some objects of one mask."""

    objects: Objects
    rows: np.ndarray  # of each object, or -1


def choose(objects: Objects, rows: np.ndarray, numbers: np.ndarray, column: str, *, same_ignored: bool) -> Chosen:
    """The objects whose labels stand in this column of these rows.

    Unless the scan had the `same_ignored` areas as the one that made the table, they may seem larger than it says.
    """
    labels, areas = rows[column][numbers], rows["area"][numbers]
    if np.isin(labels, objects.label).all():
        order = objects.label.argsort()
        found = order[objects.label.searchsorted(labels, sorter=order)]
        exact = (areas > 0) & same_ignored
        if np.where(exact, objects.area[found] == areas, objects.area[found] >= areas).all():
            rows["area"][numbers] = objects.area[found]
            row_of = np.full(len(objects.label), -1)
            row_of[found] = numbers
            return Chosen(objects, row_of)
    raise InputError(
        f"{objects.mask.image.source} is not the mask that was measured: its objects are not those of the objects "
        "table. Check --gtDir, --predDir and --method, or measure again."
    )


def stream(case: Case, chosen: list[Chosen], threads: int) -> Iterator[tuple[Window, np.ndarray, np.ndarray]]:
    """Each window that has any runs; those; and all the runs of the objects that are complete with it.

    They are in the whole image's coordinates, with the row as their OBJECT.
    """
    step = chosen[0].objects.step
    grid = windows(case.shape, step)
    counts = [-(-size // length) for size, length in zip(case.shape, step, strict=True)]
    last_window = np.zeros(max(rows.max(initial=0) for _, rows in chosen) + 1, np.int64)
    for objects, rows in chosen:
        last_window[rows[rows >= 0]] = np.ravel_multi_index(tuple(((objects.box[rows >= 0, 3:] - 1) // step).T), counts)

    def read(window: Window) -> np.ndarray:
        runs = np.concatenate([_runs(each, window) for each in chosen])
        return _in_whole_image(runs, case) if case.region else runs

    waiting: dict[int, list[np.ndarray]] = defaultdict(list)
    for number, runs in enumerate(map_threads(read, grid, min(threads, len(grid)))):
        ends = last_window[runs[:, run.OBJECT]]
        for end in np.unique(ends).tolist():
            waiting[end].append(runs[ends == end])
        if number in waiting or len(runs):
            yield moved(grid[number], case.origin), runs, np.concatenate(waiting.pop(number, [runs[:0]]))


def _runs(chosen: Chosen, window: Window) -> np.ndarray:
    runs = chosen.objects.runs(window)
    runs = runs[chosen.rows[runs[:, run.OBJECT]] >= 0]
    runs[:, run.OBJECT] = chosen.rows[runs[:, run.OBJECT]]
    return runs


def _in_whole_image(runs: np.ndarray, case: Case) -> np.ndarray:
    """Less the rim that a region's case shows around its box."""
    assert case.region
    (z, y, x), start, size = case.origin, corner(case.region.box), extent(case.region.box)
    runs[:, run.LINE] += z * run.PLANE + y
    runs[:, run.START : run.STOP + 1] = (runs[:, run.START : run.STOP + 1] + x).clip(start[2], start[2] + size[2])
    place = np.column_stack(np.divmod(runs[:, run.LINE], run.PLANE)) - start[:2]
    return runs[((place >= 0) & (place < size[:2])).all(axis=1) & (runs[:, run.START] < runs[:, run.STOP])]
