"""Measures the masks of one case: sweeps its windows, and runs the plan on each batch."""

import contextlib
import threading
from collections.abc import Iterable, Iterator

import numpy as np

from segassess_common.collection.dataset import Case
from segassess_common.errors import first_few, log
from segassess_common.images.image import Window
from segassess_common.images.windows import windows
from segassess_common.jit import kernel
from segassess_common.overlap.window_scan import IgnoredPixels
from segassess_common.parallel import map_threads
from segassess_common.progress import tracked
from segassess_features.batch import Batch, Channel
from segassess_features.catalogue import Plan, Step
from segassess_features.declare import Needs
from segassess_features.options import Options
from segassess_features.runs import join
from segassess_features.schedule import LARGEST_BOX
from segassess_features.sweep import Collector, ReadyBatch, Request, WindowContent


class _Results:
    """What has been measured of one mask so far."""

    def __init__(self, request: Request, columns: int) -> None:
        self.for_later: list[tuple[np.ndarray, np.ndarray]] = []  # each batch's objects and runs, if all are needed
        self.too_large: list[int] = []
        self.table = np.full((columns, len(request.shown)), np.nan)
        self._place = np.full(len(request.wanted), -1)
        self._place[request.shown] = np.arange(len(request.shown))

    def fill(self, steps: Iterable[Step], objects: np.ndarray, batch: Batch, channels: list[Channel]) -> None:
        """Measure a batch of these `objects`. Safe to call from several threads."""
        places = self._place[objects]
        defined = [places if own.undefined is None else np.where(own.undefined, -1, places) for own in channels]
        with np.errstate(all="ignore"):
            for group, channel, fields, columns in steps:
                values = np.empty((len(places), len(group.features)))
                values.fill(np.nan)
                rows = np.ndarray(len(places), group.record, values)  # `view` compares the types field by field
                group.measure(channels[channel] if group.intensity else batch, rows)
                _store(values, fields, self.table, columns, defined[channel] if group.intensity else places)


@kernel
def _store(values: np.ndarray, fields: np.ndarray, table: np.ndarray, columns: np.ndarray, places: np.ndarray) -> None:
    """Copy `fields` of each object's `values` to its place in `columns`, unless that is -1."""
    for n in range(len(fields)):
        for i in range(len(places)):
            if places[i] >= 0 and np.isfinite(values[i, fields[n]]):  # x/0 is as undefined as 0/0
                table[columns[n], places[i]] = values[i, fields[n]]


class Engine:
    """Measures all masks in one sweep, so that the intensities are decoded once."""

    def __init__(self, case: Case, requests: list[Request], plan: Plan, options: Options, threads: int) -> None:
        self._case, self._requests, self._plan, self._options = case, requests, plan, options
        self._windows = windows(case.shape, requests[0].objects.step)
        self._intensity = case.intensity.reader() if case.intensity and plan.channels else None
        # The scan keeps the runs of a single window, and they already know which of them are ignored.
        self._ignored = IgnoredPixels(case.ignore, list(case.references.values())) if len(self._windows) > 1 else None
        self._collectors = [Collector(request, plan) for request in requests]
        self._results = [_Results(request, len(plan.columns)) for request in requests]
        # Starting threads for one small job would take longer than the job.
        jobs = max(len(self._windows), sum(len(collector.schedule.due) for collector in self._collectors))
        self._threads = min(threads, jobs)
        # Reading and measuring each have a pool of threads, and share the cores.
        self._cores = threading.Semaphore(self._threads) if self._threads > 1 else contextlib.nullcontext()

    def run(self) -> list[np.ndarray]:
        """For each mask, [column, shown object]."""
        for _ in map_threads(self._measure, self._batches(), self._threads):
            pass
        for mask, results in enumerate(self._results):
            if results.for_later:
                objects, runs = (np.concatenate(arrays) for arrays in zip(*results.for_later, strict=True))
                results.fill(self._steps({"all_objects"}), objects, self._batch(mask, runs, len(objects)), [])
            if results.too_large:
                self._warn(mask, results.too_large)
        return [results.table for results in self._results]

    def _batches(self) -> Iterator[tuple[int, ReadyBatch]]:
        contents: Iterable[list[WindowContent]] = map_threads(self._extract, self._windows, self._threads)
        if len(self._windows) > 1:
            contents = tracked(contents, len(self._windows), f"Features of {self._case.name}")
        for number, of_masks in enumerate(contents):
            for mask, content in enumerate(of_masks):
                yield from ((mask, ready) for ready in self._collectors[mask].add(number, content))

    def _extract(self, window: Window) -> list[WindowContent]:
        with self._cores:
            intensity = np.ascontiguousarray(self._intensity(window)) if self._intensity else None
            ignored = self._ignored(window) if self._ignored else None
            return [collector.extract(window, intensity, ignored) for collector in self._collectors]

    def _measure(self, job: tuple[int, ReadyBatch]) -> None:
        mask, ready = job
        results = self._results[mask]
        with self._cores:
            joined = join(ready.runs)
            batch = self._batch(mask, joined.runs, len(ready.objects))
            channels = [Channel(batch, values, ready.totals[:, c]) for c, values in enumerate(joined.values)]
            results.fill(self._steps(ready.available), ready.objects, batch, channels)
        lacking = self._plan.needs - ready.available
        if "all_objects" in lacking:
            results.for_later.append((ready.objects, joined.runs))
        if "pixels" in lacking:
            results.too_large.extend(ready.objects.tolist())

    def _steps(self, needs: set[Needs]) -> list[Step]:
        return [step for step in self._plan.steps if step.group.needs in needs]

    def _batch(self, mask: int, runs: np.ndarray, count: int) -> Batch:
        batch = Batch(runs, count, self._requests[mask].spacing, self._case.shape[0] > 1, self._options)
        if self._case.region:  # positions are those in the whole image
            batch.corner += self._case.origin
        return batch

    def _warn(self, mask: int, too_large: list[int]) -> None:
        request = self._requests[mask]
        if labels := request.objects.label[np.intersect1d(too_large, request.shown)].tolist():
            log.warning(
                "In %s the bounding box of label %s has over %s pixels, so the features that need a joined object in "
                "memory are left empty there.",
                request.objects.mask.image.source,
                first_few(labels),
                f"{LARGEST_BOX:,}",
            )
