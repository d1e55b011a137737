"""Thresholds one image with several algorithms at once."""

from typing import NamedTuple

import numpy as np

from segassess_common.images.image import Window
from segassess_common.images.intensity import Intensity
from segassess_common.images.windows import grown
from segassess_threshold.levels import LEVELS, Histograms, LevelImage, Levels, as_levels, count_levels
from segassess_threshold.methods import find_level
from segassess_threshold.options import Options
from segassess_threshold.sauvola import darker_than_surroundings

LOCAL = "sauvola"
CLEAR_BORDER = 2 / 3  # with this share of it on one side, that side is the background
MORE_VARIED = 1.6  # the ratio of the sides' variances that overrules a border with less


class Thresholds(NamedTuple):
    """What the algorithms found in one image."""

    image: LevelImage
    bright: bool  # the objects' side
    median: int  # the level that stands in for NaN around a pixel
    levels: dict[str, int]  # by global algorithm: the highest level on the dark side
    failures: dict[str, str]  # by algorithm: why its mask is empty
    options: Options

    def masks(self, window: Window) -> list[np.ndarray]:
        """The boolean mask of `window` for each algorithm."""
        margin = _margin(self.options)
        outer, inner = grown(window, (0, margin, margin), self.image.shape)
        pixels = self.image.read(outer)
        masks = [self._mask(name, pixels, inner) for name in self.options.algorithms]
        return masks if pixels.missing is None else [mask & ~pixels.missing[inner] for mask in masks]

    def _mask(self, algorithm: str, pixels: Levels, inner: Window) -> np.ndarray:
        levels = pixels.levels[inner]
        if algorithm in self.failures:
            return np.zeros(levels.shape, bool)
        if algorithm == LOCAL:
            return self._local_mask(pixels, inner)
        return levels > self.levels[algorithm] if self.bright else levels <= self.levels[algorithm]

    def _local_mask(self, pixels: Levels, inner: Window) -> np.ndarray:
        radius = self.options.sauvola_radius
        levels = pixels.levels if pixels.missing is None else np.where(pixels.missing, self.median, pixels.levels)
        if self.bright:  # the method looks for ink on paper
            levels = LEVELS - 1 - levels
        lacking = [
            (radius - span.start, radius - (size - span.stop))
            for span, size in zip(inner[1:], levels.shape[1:], strict=True)
        ]
        planes = (np.pad(plane, lacking, "reflect") for plane in levels)
        return np.stack([darker_than_surroundings(plane, radius, self.options.sauvola_k) for plane in planes])


def find_thresholds(intensity: Intensity, background: Intensity | None, options: Options, threads: int) -> Thresholds:
    image = as_levels(intensity, background, _margin(options), threads)
    histograms = count_levels(image, threads)
    if np.count_nonzero(histograms.image) < 2:
        failures = dict.fromkeys(options.algorithms, "the image is flat")
        return Thresholds(image, options.foreground != "dark", 0, {}, failures, options)
    found = {name: find_level(name, histograms.image) for name in options.algorithms if name != LOCAL}
    levels = {name: level for name, level in found.items() if level is not None}
    failures = dict.fromkeys(found.keys() - levels.keys(), "the histogram does not part in two")
    bright = _background_is_dark(histograms) if options.foreground == "auto" else options.foreground == "bright"
    median = int(np.searchsorted(histograms.image.cumsum(), histograms.image.sum() / 2))
    return Thresholds(image, bright, median, levels, failures, options)


def _margin(options: Options) -> int:
    return options.sauvola_radius if LOCAL in options.algorithms else 0


def _background_is_dark(histograms: Histograms) -> bool:
    """The side of Otsu's threshold that has most of the border.

    Crowded objects or uneven light divide the border. The background is then the side that varies clearly less.
    """
    level = find_level("otsu", histograms.image)
    assert level is not None
    dark_share = histograms.border[: level + 1].sum() / histograms.border.sum()
    if max(dark_share, 1 - dark_share) < CLEAR_BORDER:
        dark, bright = map(_variance, np.split(histograms.image, [level + 1]))
        if max(dark, bright) > MORE_VARIED * min(dark, bright):
            return dark < bright
    return bool(dark_share >= 0.5)


def _variance(counts: np.ndarray) -> float:
    """Of evenly spaced levels, each of which stands for a range of width 1."""
    return float(np.cov(np.arange(len(counts)), aweights=counts, ddof=0)) + 1 / 12
