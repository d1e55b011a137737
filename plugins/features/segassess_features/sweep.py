"""Collects the runs and intensities of objects window by window, and hands them on as soon as they are complete."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from segassess_common.errors import InputError
from segassess_common.images.image import Window
from segassess_common.images.intensity import grey
from segassess_common.overlap.objects import Objects
from segassess_common.overlap.runs import OBJECT
from segassess_features.catalogue import Plan
from segassess_features.declare import Needs
from segassess_features.runs import ObjectRuns, object_starts, owned_runs, pixels_along
from segassess_features.schedule import schedule
from segassess_features.totals import EMPTY_TOTALS, add_totals, sum_up

MOST_WAITING_RUNS = 1 << 26  # 1.3 GB


class Request(NamedTuple):
    """Which objects of one mask to measure."""

    objects: Objects
    wanted: np.ndarray  # which objects are measured
    shown: np.ndarray  # the numbers of those that get a row, in the order of the rows
    spacing: tuple[float, float, float]


class WindowContent(NamedTuple):
    """What one window holds of one mask's objects."""

    ranks: np.ndarray
    totals: np.ndarray
    by_batch: dict[int, ObjectRuns]


class ReadyBatch(NamedTuple):
    """A batch whose windows have all been read."""

    objects: np.ndarray  # by the scan's numbers
    runs: list[ObjectRuns]  # from each window
    totals: np.ndarray
    available: set[Needs]  # what can be measured of it


class Collector:
    """Gathers the objects of one mask."""

    def __init__(self, request: Request, plan: Plan) -> None:
        self._objects = objects = request.objects
        self.schedule = schedule(objects, request.wanted, objects.step, crops="pixels" in plan.needs)
        self._channels = plan.channels
        self._totals = np.full((len(self.schedule.objects), plan.channels, len(EMPTY_TOTALS)), EMPTY_TOTALS)
        self._waiting: dict[int, list[ObjectRuns]] = {}
        self._waiting_runs = 0

    def extract(self, window: Window, intensity: np.ndarray | None, ignored: np.ndarray | None) -> WindowContent:
        """Safe to call from several threads."""
        scanned = self._objects.runs(window, ignored)
        owner = self.schedule.rank.take(scanned[:, OBJECT])
        # numpy sorts types of up to 16 bits by radix, which is several times quicker.
        order = owner.astype(np.min_scalar_type(len(self.schedule.objects))).argsort(kind="stable")
        runs = owned_runs(scanned, owner, order)
        ranks, first_run, first_pixel = object_starts(runs)
        values = self._values(runs, intensity, window)
        batches = self.schedule.first.searchsorted(ranks, "right") - 1
        edges = [0, *((batches[1:] != batches[:-1]).nonzero()[0] + 1).tolist(), len(ranks)] if len(ranks) else []
        by_batch = {}
        for start, stop in itertools.pairwise(edges):
            batch = int(batches[start])
            kept = slice(first_pixel[start], first_pixel[stop]) if self.schedule.fits[batch] else slice(0)
            # Copies, so that runs that have to wait do not keep the whole window alive.
            by_batch[batch] = ObjectRuns(runs[first_run[start] : first_run[stop]].copy(), values[:, kept].copy())
        return WindowContent(ranks, sum_up(values, first_pixel), by_batch)

    def _values(self, runs: np.ndarray, block: np.ndarray | None, window: Window) -> np.ndarray:
        if block is None:
            return np.empty((0, 0))
        found = pixels_along(runs, block, window)
        return np.ascontiguousarray(grey(found)[None] if self._channels == 1 else found.T, np.float64)

    def add(self, number: int, content: WindowContent) -> Iterator[ReadyBatch]:
        """Take the windows in order, and give the batches that each completes."""
        add_totals(self._totals, content.ranks, content.totals)
        for batch, held in content.by_batch.items():
            self._waiting.setdefault(batch, []).append(held)
            self._waiting_runs += len(held.runs)
        if self._waiting_runs > MOST_WAITING_RUNS:
            raise InputError(
                f"The outlines of the objects in {self._objects.mask.image.source} are too long to hold in memory "
                f"(over {MOST_WAITING_RUNS:,} runs of pixels at once). Measure it in smaller images."
            )
        objects, _, first, due, fits = self.schedule
        for batch in range(*due.searchsorted((number, number + 1))):
            if collected := self._waiting.pop(batch, None):
                self._waiting_runs -= sum(len(held.runs) for held in collected)
                ranks = slice(first[batch], first[batch + 1])
                available: set[Needs] = {"runs", "pixels"} if fits[batch] else {"runs"}
                if len(due) == 1:
                    available.add("all_objects")
                yield ReadyBatch(objects[ranks], collected, self._totals[ranks], available)
