"""The vote on every pixel, as connected pieces. Their runs wait in a scratch file until the labels are known."""

import threading
from collections import defaultdict
from typing import IO, NamedTuple

import numpy as np
from zlib_ng import zlib_ng

from segassess_common.images.image import Shape, Window
from segassess_common.images.windows import corner, extent, windows_touching
from segassess_common.images.writing import mask_windows
from segassess_common.overlap import runs as run
from segassess_common.overlap.components import VALUE, find_components, merge
from segassess_common.overlap.grouping import connected_groups, sum_pairs
from segassess_common.overlap.seams import drain
from segassess_common.parallel import map_threads
from segassess_common.progress import tracked
from segassess_consensus.overlay import Overlay, sum_by_row
from segassess_consensus.seeds import Seeds, vote


class Pieces(NamedTuple):
    sums: np.ndarray  # the columns of `components`; VALUE is the seed, from 1
    neighbours: np.ndarray  # pairs that touch
    overlaps: list[np.ndarray]  # for each mask, rows of (piece, its object, shared pixels)
    of_fragment: np.ndarray


class _Fragments(NamedTuple):
    sums: np.ndarray
    neighbours: np.ndarray
    overlaps: list[np.ndarray]
    rim: np.ndarray  # the runs that may touch another window
    packed: dict[Shape, bytes]  # the runs in each of the writer's windows


class Draft:
    def __init__(self, overlay: Overlay, seeds: Seeds, scratch: IO[bytes]) -> None:
        self._overlay, self._seeds, self._scratch, self._lock = overlay, seeds, scratch, threading.Lock()
        self._step = extent(mask_windows(overlay.shape)[0])
        self._places: dict[Shape, list[tuple[int, int, int]]] = defaultdict(list)  # offset, length, first fragment

    def pieces(self, threads: int) -> Pieces:
        grid, seams = self._overlay.windows, _Seams(self._overlay.shape)
        sums, links, count = [], [], 0
        overlaps: list[list[np.ndarray]] = [[] for _ in self._overlay.masks]
        results = tracked(map_threads(self._in_window, grid, threads), len(grid), "Voting")
        for window, found in zip(grid, results, strict=True):
            found.rim[:, run.COMPONENT] += count
            sums.append(found.sums)
            links += [found.neighbours + count, seams.add(found.rim, window)]
            for collected, rows in zip(overlaps, found.overlaps, strict=True):
                rows[:, 0] += count
                collected.append(rows)
            for at, packed in found.packed.items():
                self._places[at].append((self._scratch.tell(), self._scratch.write(packed), count))
            count += len(found.sums)
        return _joined(drain(sums), drain(links), overlaps)

    def paint(self, window: Window, labels: np.ndarray) -> np.ndarray:
        """One of the writer's windows, with one of `labels` for each fragment."""
        pixels = np.zeros(extent(window), np.uint32)
        for offset, length, first in self._places[corner(window)]:
            with self._lock:
                self._scratch.seek(offset)
                packed = self._scratch.read(length)
            runs = np.frombuffer(zlib_ng.decompress(packed), np.int64).reshape(-1, run.RUN_COLUMNS).copy()
            runs[:, run.OBJECT] = labels[first + runs[:, run.COMPONENT]] - 1
            run.paint(pixels, corner(window), runs)
        return pixels

    def _in_window(self, window: Window) -> _Fragments:
        overlay = self._overlay
        masks = overlay.runs(window)
        voted = vote(self._seeds, overlay.segments(masks, window), overlay.quorum, window)
        runs = run.encode(voted, window, lambda seeds: seeds.astype(np.int64))
        sums = find_components(runs, overlay.shape)
        overlaps = [regrouped(run.intersections(runs, own), np.arange(len(sums))) for own in masks]
        for rows, first in zip(overlaps, overlay.starts, strict=False):
            rows[:, 1] += first
        packed = {
            corner(tile): zlib_ng.compress(runs[_reaching(runs, tile)].tobytes(), 1)
            for tile in windows_touching(window, overlay.shape, self._step)
        }
        rim = runs[_on_rim(runs, window, overlay.shape)]
        return _Fragments(sums, _neighbours(runs), overlaps, rim, packed)


class _Seams:
    """Finds what touches across windows, a row of windows (in a volume, a slab) at a time."""

    def __init__(self, shape: Shape) -> None:
        self._shape = shape
        self._rims: list[np.ndarray] = []

    def add(self, rim: np.ndarray, window: Window) -> np.ndarray:
        self._rims.append(rim)
        planes, rows, columns = window
        is_volume = self._shape[0] > 1
        if columns.stop < self._shape[2] or (is_volume and rows.stop < self._shape[1]):
            return np.empty((0, 2), np.int64)
        runs = run.in_raster_order(self._rims)
        last_line = (planes.stop - 1) * run.PLANE if is_volume else rows.stop - 1
        self._rims = [runs[runs[:, run.LINE] >= last_line]]
        return _neighbours(runs)


def regrouped(overlap: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Rows of (piece, object, pixels) as rows of (the piece's `group`, object, pixels), with each pair once."""
    if not len(overlap):
        return overlap.copy()
    lowest, highest = overlap[:, 1].min(), overlap[:, 1].max()  # a window has few of a slide's objects
    shift = np.array([0, lowest, 0])
    return sum_pairs(overlap - shift, group, np.arange(highest - lowest + 1), highest - lowest + 1) + shift


def _neighbours(runs: np.ndarray) -> np.ndarray:
    """The pairs of components that touch, whatever their values."""
    alike = runs.copy()
    alike[:, run.VALUE] = 1
    links = run.touching(alike)
    return sum_by_row(links, links[:, :0])[0]


def _on_rim(runs: np.ndarray, window: Window, shape: Shape) -> np.ndarray:
    inner = tuple(
        slice(part.start + (part.start > 0), part.stop - (part.stop < size))
        for part, size in zip(window, shape, strict=True)
    )
    return ~_in_lines(runs, inner) | (runs[:, run.START] < inner[2].start) | (runs[:, run.STOP] > inner[2].stop)


def _in_lines(runs: np.ndarray, window: tuple[slice, ...]) -> np.ndarray:
    z, y = np.divmod(runs[:, run.LINE], run.PLANE)
    return (z >= window[0].start) & (z < window[0].stop) & (y >= window[1].start) & (y < window[1].stop)


def _reaching(runs: np.ndarray, window: Window) -> np.ndarray:
    return _in_lines(runs, window) & (runs[:, run.START] < window[2].stop) & (runs[:, run.STOP] > window[2].start)


def _joined(sums: np.ndarray, links: np.ndarray, overlaps: list[list[np.ndarray]]) -> Pieces:
    same = sums[links[:, 0], VALUE] == sums[links[:, 1], VALUE]
    piece, count = connected_groups(len(sums), links[same])
    by_piece = [regrouped(drain(collected), piece) for collected in overlaps]
    return Pieces(merge(sums, piece, count), piece[links[~same]], by_piece, piece)
