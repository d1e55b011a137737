"""An image read for its intensities."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from segassess_common.errors import InputError
from segassess_common.images.arrays import ArrayImage
from segassess_common.images.image import Image, Read


class Intensity(NamedTuple):
    image: Image
    channels: tuple[int, ...]  # alpha only if it was chosen; in rising order
    colour: bool = False  # the channels are one picture's, and make one grey

    def reader(self, cache_bytes: int = 0) -> Read:
        """A function that gives a window as a (z, y, x, channel) array."""
        span = tuple(range(self.channels[0], self.channels[-1] + 1))  # images read only consecutive channels
        read = self.image.reader(span, cache_bytes)
        if span == self.channels:
            return read
        kept = [channel - span[0] for channel in self.channels]
        return lambda window: read(window).take(kept, axis=-1)

    def grey_reader(self, cache_bytes: int = 0) -> Read:
        """A function that gives a window as a (z, y, x) array: the one channel, or the mean of several."""
        read = self.reader(cache_bytes)
        return lambda window: grey(read(window))


def grey(block: np.ndarray) -> np.ndarray:
    if block.shape[-1] == 1:
        return block[..., 0]
    total = block[..., 0].astype(np.float64)
    for channel in range(1, block.shape[-1]):  # several times faster than mean(axis=-1)
        total += block[..., channel]
    total /= block.shape[-1]
    return total


def difference(image: np.ndarray, background: np.ndarray) -> np.ndarray:
    """In grey, but taken by channel, since two backdrops may differ in colour alone."""
    return grey(np.abs(np.subtract(image, background, dtype=np.float64)))


def as_intensity(
    image: Image, channel: int | Sequence[int] | None = None, *, all_channels: bool = False, axes: str | None = None
) -> Intensity:
    """With `all_channels`, a stage that can use every channel need not be told which one.

    An array is in colour only by its shape, so for such a stage `axes` that end in C say that it is not.
    """
    if image.drawn:
        raise InputError(f"{image.source} holds outlines, not intensities. Give the image that they were drawn on.")
    image = image.in_colour()
    chosen = sorted({channel} if isinstance(channel, int) else {*(channel or ())})
    if any(chosen) and image.channels == 1:
        hint = " If its first axis holds channels, give --axes CYX." if image.guessed_volume else ""
        raise InputError(f"{image.source} has only one channel, so --channel {chosen[-1]} is not in it.{hint}")
    if len(chosen) > 1 and not all_channels:
        raise InputError(f"One channel of {image.source} is needed here, and --channel names {len(chosen)}. Give one.")
    if chosen:
        return Intensity(image, tuple(pick_channel(image, number, "--channel") for number in chosen))
    separate = all_channels and isinstance(image, ArrayImage) and (axes or "").upper().endswith("C")
    if image.colour and not separate:
        return Intensity(image, (0,) if image.channels == 2 else (0, 1, 2), colour=True)
    return Intensity(image, tuple(range(image.channels)) if all_channels else (pick_channel(image, None, "--channel"),))


def pick_channel(image: Image, channel: int | None, flag: str) -> int:
    """The only channel, or else the chosen one."""
    if image.channels == 1:
        return 0
    if channel is None or channel >= image.channels:
        raise InputError(
            f"{image.source} has {image.channels} channels. Choose one with {flag}, from 0 to {image.channels - 1}."
        )
    return channel
