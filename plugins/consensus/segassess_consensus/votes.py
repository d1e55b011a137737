"""Reduces the masks of one image to patterns of votes: bit i is set where mask i has foreground."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from segassess_common.errors import InputError
from segassess_common.foreground import Foreground
from segassess_common.images.image import Window
from segassess_common.images.masks import Mask
from segassess_common.images.windows import corner
from segassess_common.images.writing import cache_for_writing, mask_windows
from segassess_common.options import MaskOptions
from segassess_common.parallel import map_threads

MOST_MASKS = 64
KEPT_PIXELS = 1 << 24  # the votes on an image up to this size are kept, and its masks read only once


class Tally(NamedTuple):
    patterns: np.ndarray  # sorted
    pixels: np.ndarray  # with each pattern


class Runs(NamedTuple):
    """A window's pixels in raster order, as runs of one pattern."""

    patterns: np.ndarray
    lengths: np.ndarray


class Votes:
    def __init__(self, masks: Sequence[Mask], options: MaskOptions) -> None:
        self.shape = masks[0].image.shape
        self._voters = [
            Foreground(mask, options, cache_for_writing(mask.image, shared_by=len(masks))) for mask in masks
        ]
        self._kept: dict[tuple[int, ...], Runs] = {}

    def tally(self, threads: int) -> Tally:
        """Count the pixels of each pattern, and refuse what is not a mask."""
        tallies, windows = [], mask_windows(self.shape)
        for tally in map_threads(self._tally_window, windows, min(threads, len(windows))):
            tallies.append(tally)
            # Like a merge sort, so that not every window costs a sort of all the patterns so far.
            while len(tallies) > 1 and 2 * len(tallies[-1].patterns) >= len(tallies[-2].patterns):
                tallies[-2:] = [joined(tallies[-2:])]
        self.check()
        return joined(tallies)

    def check(self) -> None:
        """Refuse what is not a mask, once every window has been read."""
        for voter in self._voters:
            voter.check()

    def paint(self, window: Window, tally: Tally, values: np.ndarray) -> np.ndarray:
        """`window` as a (z, y, x) array, with one of `values` for each pattern of `tally`."""
        runs = self._kept.get(corner(window)) or self.read(window)
        pixels = np.repeat(values[tally.patterns.searchsorted(runs.patterns)], runs.lengths)
        return pixels.reshape([span.stop - span.start for span in window])

    def _tally_window(self, window: Window) -> Tally:
        runs = self.read(window)
        if math.prod(self.shape) <= KEPT_PIXELS:
            self._kept[corner(window)] = runs
        return summed(*runs)

    def read(self, window: Window) -> Runs:
        dtype = np.min_scalar_type(2 ** len(self._voters) - 1)
        patterns = np.zeros(math.prod(span.stop - span.start for span in window), dtype)
        for voter in reversed(self._voters):
            patterns += patterns  # a shift by one bit
            patterns += voter.read(window).ravel().view(np.uint8)
        starts = np.append(0, np.flatnonzero(patterns[1:] != patterns[:-1]) + 1)
        return Runs(patterns[starts], np.diff(starts, append=len(patterns)))


def check_mask_count(count: int) -> None:
    if not 1 <= count <= MOST_MASKS:
        raise InputError(f"A consensus is made of 1 to {MOST_MASKS} masks of an image, not {count}.")


def joined(tallies: list[Tally]) -> Tally:
    return summed(*map(np.concatenate, zip(*tallies, strict=True)))


def summed(patterns: np.ndarray, pixels: np.ndarray) -> Tally:
    distinct, position = np.unique(patterns, return_inverse=True)
    return Tally(distinct, np.bincount(position, pixels))
