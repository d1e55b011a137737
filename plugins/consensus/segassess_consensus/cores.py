"""Finds the core of every object: the largest set of its pixels on which no mask changes its mind."""

import math
from typing import NamedTuple

import numpy as np

from segassess_common.images.image import Window
from segassess_common.images.windows import corner, extent
from segassess_common.overlap import runs as run
from segassess_common.overlap.components import LARGEST
from segassess_common.parallel import map_threads
from segassess_common.progress import tracked
from segassess_consensus.overlay import Overlay, sum_by_row
from segassess_consensus.votes import Tally, joined, summed


class Parts(NamedTuple):
    """A part is all the foreground pixels that have the same object, or none, in each mask."""

    objects: np.ndarray  # [part, mask]
    sums: np.ndarray  # pixels, and the sums of their z, y and x
    first: np.ndarray  # the raster index of the first pixel

    def take(self, rows: np.ndarray) -> "Parts":
        return Parts(*(column[rows] for column in self))


class Cores(NamedTuple):
    parts: Parts  # those of the most masks first, then the largest
    of_object: np.ndarray  # -1 for an object without foreground
    area: np.ndarray  # the pixels of each object that no other of its mask hides
    tally: Tally  # for STAPLE, which so needs no pass of its own


def find_cores(overlay: Overlay, threads: int) -> Cores:
    tallies: list[Tally] = []
    found, area = [], np.zeros(overlay.starts[-1], np.int64)
    results = map_threads(lambda window: _in_window(overlay, window), overlay.windows, threads)
    for parts, tally, objects, pixels in tracked(results, len(overlay.windows), "Finding the objects' cores"):
        found.append(parts)
        tallies = [joined([*tallies, tally])]
        np.add.at(area, objects, pixels)
    parts = _merged(Parts(*map(np.concatenate, zip(*found, strict=True))))
    objects, cores = _cores(parts)
    rows = np.unique(cores)
    votes = np.count_nonzero(parts.objects[rows], axis=1)
    rows = rows[np.lexsort((parts.first[rows], -parts.sums[rows, 0], -votes))]
    place, of_object = np.empty(len(parts.first), np.int64), np.full(len(area), -1)
    place[rows] = np.arange(len(rows))
    of_object[objects] = place[cores]
    return Cores(parts.take(rows), of_object, area, tallies[0])


def _in_window(overlay: Overlay, window: Window) -> tuple[Parts, Tally, np.ndarray, np.ndarray]:
    """The parts that may be cores, the votes on the foreground, and the object and length of every run."""
    runs = overlay.runs(window)
    start, length, objects, _ = overlay.segments(runs, window)
    z, y, x = np.add(np.unravel_index(start, extent(window)), np.array(corner(window))[:, None])
    sums = np.array([length, length * z, length * y, length * (2 * x + length - 1) // 2]).T
    parts = _merged(Parts(objects, sums, np.ravel_multi_index((z, y, x), overlay.shape)))
    tally = _tally(parts, math.prod(extent(window)))
    parts = parts.take(np.count_nonzero(parts.objects, axis=1) >= overlay.quorum)
    # Of the parts that cannot go on in another window only the cores are kept, so memory grows with objects alone.
    kept = ~overlay.inside(parts.objects, window)
    complete = np.flatnonzero(~kept)
    kept[complete[_cores(parts.take(complete))[1]]] = True
    owners = np.concatenate([own[:, run.OBJECT] + first for own, first in zip(runs, overlay.starts, strict=False)])
    return parts.take(kept), tally, owners, np.concatenate([own[:, run.STOP] - own[:, run.START] for own in runs])


def _merged(parts: Parts) -> Parts:
    objects, sums, group = sum_by_row(parts.objects, parts.sums)
    first = np.full(len(objects), LARGEST)
    np.minimum.at(first, group, parts.first)
    return Parts(objects, sums, first)


def _cores(parts: Parts) -> tuple[np.ndarray, np.ndarray]:
    """The objects of `parts`, and for each the part with the most votes, summed over its pixels."""
    order = np.lexsort((parts.first, -parts.sums[:, 0] * np.count_nonzero(parts.objects, axis=1)))
    objects, place = np.unique(parts.objects[order], return_index=True)
    return objects[objects > 0], order[place[objects > 0] // parts.objects.shape[1]]


def _tally(parts: Parts, pixels: int) -> Tally:
    patterns = (parts.objects > 0) @ (1 << np.arange(parts.objects.shape[1], dtype=np.uint64))
    counts = np.append(parts.sums[:, 0], pixels - parts.sums[:, 0].sum())
    return summed(np.append(patterns, np.uint64(0))[counts > 0], counts[counts > 0])
