"""An image read as a mask: one whole number a pixel, with 0 for background."""

from typing import NamedTuple

import numpy as np

from segassess_common.errors import InputError
from segassess_common.images.colours import colour_reader
from segassess_common.images.image import Image, Read, Window
from segassess_common.images.intensity import pick_channel


class Mask(NamedTuple):
    image: Image
    channels: tuple[int, ...]
    threshold: float | None = None
    meaning: str = "auto"  # see MaskOptions.meaning
    peers: tuple["Mask", ...] = ()  # a sample of its folder, which shows how that is numbered
    ours: bool = False  # we wrote it, so its background is 0

    def reader(self, cache_bytes: int = 0) -> Read:
        """A function that gives a window as a (z, y, x) array. Check its values with `labels`."""
        read = self.image.reader(self.channels, cache_bytes)
        if in_colour := len(self.channels) > 1:
            read = colour_reader(read, self.image, meaning=self.meaning, grey_only=self.threshold is not None)

        def read_mask(window: Window) -> np.ndarray:
            values = read(window) if in_colour else read(window)[..., 0]
            return values if self.threshold is None else self._without_nan(values) > self.threshold

        return read_mask

    def labels(self, values: np.ndarray, ignored: int | None = None) -> np.ndarray:
        """`values` from the reader as int64, if they can be labels. Only `ignored` may be negative."""
        kind, source = values.dtype.kind, self.image.source
        if kind == "f" and not (np.isfinite(self._without_nan(values)) & (values == np.rint(values))).all():
            raise InputError(
                f"{source} holds fractions, so it is a probability map or an intensity image, not a mask. "
                "To cut a predicted probability map, give --threshold. If these are labels that were scaled to "
                "fractions, export them again as whole numbers."
            )
        if (kind == "f" or (kind == "u" and values.itemsize == 8)) and int(np.abs(values).max(initial=0)) >= 2**63:
            raise InputError(f"{source} has labels of 2^63 or more. Number its objects from 1.")
        labels = values.astype(np.int64)
        if kind in "if" and labels.min(initial=0) < 0 and (wrong := labels[(labels < 0) & (labels != ignored)]).size:
            raise InputError(
                f"{source} has the negative label {wrong[0]}. Save the background as 0, or, "
                f"if it marks unannotated ground truth, give --ignoreLabel={wrong[0]}."
            )
        return labels

    def _without_nan(self, values: np.ndarray) -> np.ndarray:
        if values.dtype.kind == "f" and np.isnan(values).any():
            raise InputError(f"{self.image.source} holds NaN, which is no label. Save those pixels as 0.")
        return values


def as_mask(image: Image, channel: int | None = None, threshold: float | None = None, *, meaning: str = "auto") -> Mask:
    """`channel` applies only where there are several, since a mask's partner often has just one."""
    if threshold is not None and 0 < threshold < 1 and image.dtype.kind != "f":
        threshold = None  # another method's labels, whose touching objects the cut would merge
    if threshold is not None and meaning == "classes":
        raise InputError(
            f"--threshold makes {image.source} binary, so it cannot hold classes. Save each pixel's most probable "
            "class instead."
        )
    if image.lossy and threshold is None:
        raise InputError(
            f"{image.source} is stored as JPEG, which blurs the values of a mask. Export it again as PNG or lossless "
            "TIFF. A black-and-white prediction can instead be cut with --threshold 127."
        )
    if image.colour and channel is None:
        return Mask(image, tuple(range(image.channels)), threshold, meaning)
    return Mask(image, (pick_channel(image, channel, "--maskChannel"),), threshold, meaning)
