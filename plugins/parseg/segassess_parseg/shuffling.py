"""An image's pixels in a random order, read a range of it at a time.

Each pixel has a random key that depends only on its position, so the order knows nothing of windows, and all masks
share it. Taking the next pixels of each class of a mask gives disjoint, stratified, random subsets.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from segassess_common.collection.dataset import Case
from segassess_common.errors import InputError
from segassess_common.foreground import Foreground
from segassess_common.images.image import Window
from segassess_common.images.windows import windows
from segassess_common.jit import kernel
from segassess_common.options import MaskOptions
from segassess_common.overlap.scan import window_step
from segassess_common.parallel import map_threads
from segassess_parseg.randomness import random_bits
from segassess_parseg.samples import Strata

KEYS = 1 << 64

Colours = tuple[np.ndarray, np.ndarray]  # (pixel, channel) arrays of the background and the foreground


class _Picked(NamedTuple):
    """The pixels of a window whose keys are in some range."""

    keys: np.ndarray
    places: np.ndarray
    colours: np.ndarray
    known: np.ndarray | None  # packed bits for the whole window, if it has pixels without a finite colour


class ShuffledPixels:
    """Holds about `at_once` pixels, and reads the image again for the next ones when those run out.

    Pixels that hold NaN or infinity are left out.
    """

    def __init__(self, case: Case, options: MaskOptions, seed: np.uint64, at_once: int, threads: int) -> None:
        self.strata: dict[str, Strata] = {}  # of the whole image, by method
        self._case, self._options, self._seed, self._threads = case, options, seed, threads
        self._windows = windows(case.shape, window_step(case))
        self._keys_at_once, self._next_key = KEYS * at_once // math.prod(case.shape), 0
        self._cursors = {method: np.zeros(2, np.int64) for method in case.predictions}  # for each class
        self._colours, self._classes = self._read_next_keys()

    def peek(self, method: str, strata: Strata) -> Colours:
        """The colours of a mask's next background and foreground pixels."""
        return self._next(method, 0, strata[0])[0], self._next(method, 1, strata[1])[0]

    def discard(self, method: str, strata: Strata) -> None:
        """Move past that many pixels of a mask."""
        for stratum, count in enumerate(strata):
            self._cursors[method][stratum] = self._next(method, stratum, count)[1]

    def keep_only(self, methods: Iterable[str]) -> None:
        """Say which masks will still be sampled, so that pixels need not be held for the others."""
        self._cursors = {method: self._cursors[method] for method in methods}

    def _next(self, method: str, stratum: int, count: int) -> tuple[np.ndarray, int]:
        """The colours of the next pixels of one class, and the place after them."""
        places = np.empty(count, np.int64)
        while _find(self._classes[method], self._cursors[method][stratum], stratum, places) < count:
            self._advance()
        return self._colours.take(places, axis=0), places[-1] + 1

    def _advance(self) -> None:
        if self._next_key >= KEYS:
            raise InputError(f"The masks of {self._case.name} changed while they were being read. Run again.")
        used = min(cursors.min() for cursors in self._cursors.values())
        colours, classes = self._read_next_keys()
        self._colours = np.concatenate([self._colours[used:], colours])
        self._classes = {method: np.concatenate([self._classes[method][used:], classes[method]]) for method in classes}
        for cursors in self._cursors.values():
            cursors -= used

    def _read_next_keys(self) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """The colours, and each mask's classes, of the pixels in the next range of keys."""
        low, self._next_key = self._next_key, min(self._next_key + self._keys_at_once, KEYS)
        picked = list(self._read_colours(low, self._next_key - 1))
        order = np.argsort(np.concatenate([chosen.keys for chosen in picked]))
        colours = np.concatenate([chosen.colours for chosen in picked]).take(order, axis=0)
        classes = map_threads(lambda method: self._read_classes(method, picked)[order], self._cursors, self._threads)
        return colours, dict(zip(self._cursors, classes, strict=True))

    def _read_colours(self, low: int, high: int) -> Iterable[_Picked]:
        assert self._case.intensity
        read = self._case.intensity.reader()

        def pick(window: Window) -> _Picked:
            block = read(window)
            block = block.reshape(-1, block.shape[-1])
            keys, places = np.empty(len(block), np.uint64), np.empty(len(block), np.uint32)
            bounds = np.array([(span.start, span.stop) for span in window])
            count = _pick(self._seed, np.uint64(low), np.uint64(high), self._case.shape, bounds, keys, places)
            kept, known = np.arange(count), None
            if block.dtype.kind == "f" and not np.isfinite(block).all():
                finite = np.logical_and.reduce(np.isfinite(block), axis=1)
                kept, known = kept[finite[places[:count]]], np.packbits(finite)
            return _Picked(keys[kept], places[kept], block.take(places[kept], axis=0), known)

        return map_threads(pick, self._windows, self._threads)

    def _read_classes(self, method: str, picked: list[_Picked]) -> np.ndarray:
        mask = Foreground(self._case.predictions[method], self._options)
        classes, pixels, foreground = [], 0, 0
        for window, chosen in zip(self._windows, picked, strict=True):
            inside = mask.read(window).ravel()
            classes.append(inside.take(chosen.places))
            if chosen.known is not None:
                inside = inside[np.unpackbits(chosen.known, count=len(inside)).view(bool)]
            pixels, foreground = pixels + len(inside), foreground + int(np.count_nonzero(inside))
        mask.check()
        self.strata[method] = pixels - foreground, foreground
        return np.concatenate(classes)


@kernel
def _pick(
    seed: np.uint64,
    low: np.uint64,
    high: np.uint64,
    shape: tuple[int, int, int],
    bounds: np.ndarray,
    keys: np.ndarray,
    places: np.ndarray,
) -> int:
    """List the keys from `low` to `high` in a window, with their places in it, and count them."""
    count = place = 0
    for z in range(bounds[0, 0], bounds[0, 1]):
        for y in range(bounds[1, 0], bounds[1, 1]):
            for x in range(bounds[2, 0], bounds[2, 1]):
                key = random_bits(seed, np.uint64((z * shape[1] + y) * shape[2] + x))
                keys[count], places[count] = key, place
                count += int((low <= key) & (key <= high))
                place += 1
    return count


@kernel
def _find(classes: np.ndarray, start: int, stratum: int, places: np.ndarray) -> int:
    """Fill `places` with the next pixels of a class, as far as there are any, and count them."""
    count = 0
    for place in range(start, len(classes)):
        if count == len(places):
            break
        places[count] = place
        count += int(classes[place] == stratum)
    return count
