"""An image read as a mask: one whole number a pixel, with 0 for background."""

from typing import NamedTuple

import numpy as np

from segassess_common.errors import InputError, UnreadableError
from segassess_common.images.attributes import Typing
from segassess_common.images.colours import colour_reader
from segassess_common.images.image import Image, Read, ReadRuns, Shape, Window
from segassess_common.images.intensity import pick_channel
from segassess_common.images.kinds import KINDS
from segassess_common.images.typed_channels import with_typed_channels
from segassess_common.images.windows import extent

JPEG = "is stored as JPEG, which blurs the values of a mask. Export it again as PNG or lossless TIFF."


class UnitedClass(NamedTuple):
    """A class that is several values or types, or the value 0."""

    cls: int
    values: tuple[int, ...]


class Meaning(NamedTuple):
    """What a mask's values stand for. `segassess_common.meaning` settles it, and all stages read it from here."""

    kind: str = "auto"  # a name in `KINDS`
    given: bool = False  # by the user, so that no evidence can overrule it
    threshold: float | None = None  # values above it are foreground
    background: int | None = None  # changes places with 0. None is 0 too, unless the evidence shows another.
    ignore_label: int | None = None  # pixels of this value count nowhere, in any mask of the case
    by_colour: bool = False  # a palette's colours count, and not its indices
    typing: Typing | None = None  # if the types of its objects count
    union: UnitedClass | None = None  # the one class that the mask is read for
    reference: bool = False
    folder: str = ""  # its name in options that apply to one folder

    @property
    def ignored_value(self) -> int | None:
        """`ignore_label` as the reader gives it, once the background has changed places with 0."""
        if self.background and self.ignore_label in (0, self.background):
            return self.background - self.ignore_label
        return self.ignore_label

    @property
    def flattens(self) -> bool:
        """Whether every value but 0 is read as 1. A kind that the evidence gave keeps its values, to be judged."""
        return self.given and KINDS[self.kind].one_value

    def reads_like(self, other: "Meaning") -> bool:
        """Whether both give the same pixels, so that changing from one to the other needs no new scan."""
        return (self.threshold, self.background or 0) == (other.threshold, other.background or 0)


class Mask(NamedTuple):
    image: Image
    channels: tuple[int, ...]
    meaning: Meaning = Meaning()

    def reader(self, cache_bytes: int = 0) -> Read:
        """A function that gives a window as a (z, y, x) array with 0 for background. `labels` checks its values."""
        image, channels, meaning = self.image, self.channels, self.meaning
        if meaning.by_colour and (coloured := image.in_colour()) is not image:
            image, channels = coloured, (0, 1, 2)
        read = image.reader(channels, cache_bytes)
        if in_colour := len(channels) > 1:
            given = meaning.kind if meaning.given else "auto"
            read = colour_reader(read, image, meaning=given, grey_only=meaning.threshold is not None)

        def read_mask(window: Window) -> np.ndarray:
            values = read(window) if in_colour else read(window)[..., 0]
            if meaning.threshold is not None:
                values = self._without_nan(values) > meaning.threshold
            return _swapped_with_zero(values, meaning.background) if meaning.background else values

        return read_mask

    def run_reader(self) -> ReadRuns | None:
        """The image's, unless the meaning makes other objects of its pixels."""
        meaning = self.meaning
        plain = not (KINDS[meaning.kind].connected or meaning.background or meaning.threshold is not None)
        if not (read := self.image.run_reader() if plain else None) or meaning.ignore_label is None:
            return read
        return lambda window: (found := read(window))._replace(labels=self.labels(found.labels))

    def labels(self, values: np.ndarray) -> np.ndarray:
        """`values` from the reader as int64, with 0 for the background and the ignored label."""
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
        meaning = self.meaning
        if meaning.union and not meaning.typing:
            return (np.isin(labels, meaning.union.values) & (labels != meaning.ignored_value)).astype(np.int64)
        if meaning.ignore_label is not None:
            labels[labels == meaning.ignored_value] = 0
        if kind in "if" and (lowest := labels.min(initial=0)) < 0:
            raise InputError(
                f"{source} has the negative label {lowest}. Save the background as 0, or, "
                f"if it marks unannotated ground truth, give --ignoreLabel={lowest}."
            )
        return np.minimum(labels, 1, out=labels) if meaning.flattens else labels

    def _without_nan(self, values: np.ndarray) -> np.ndarray:
        if values.dtype.kind == "f" and np.isnan(values).any():
            raise UnreadableError(f"{self.image.source} holds NaN, which is no label. Save those pixels as 0.")
        return values


def _swapped_with_zero(values: np.ndarray, background: int) -> np.ndarray:
    if values.dtype == bool:
        return ~values
    return np.where(values == background, 0, np.where(values == 0, np.int64(background), values))


def as_mask(image: Image, channel: int | None = None, meaning: Meaning = Meaning()) -> Mask:  # noqa: B008
    """`channel` applies only where there are several, since a mask's partner often has just one."""
    image = with_typed_channels(image.as_labels(), channel)
    if (image.instances or image.drawn) and KINDS[meaning.kind].holds_classes:  # the classes are its objects' types
        meaning = meaning._replace(kind="labels", given=False)
    if not meaning.given and image.run_reader():  # objects that are stored apart need no evidence
        meaning = meaning._replace(kind="labels")
    if image.instances:
        meaning = meaning._replace(threshold=None)
    if image.lossy and meaning.given and meaning.threshold is None:
        if not KINDS[meaning.kind].one_value:
            raise InputError(f"{image.source} {JPEG}")
        meaning = meaning._replace(given=False)  # its ringing is not foreground
    if image.colour and channel is None:
        return Mask(image, tuple(range(image.channels)), meaning)
    return Mask(image, (pick_channel(image, channel, "--maskChannel"),), meaning)


def empty_mask(shape: Shape) -> Mask:
    """What stands in for a prediction that is missing."""
    return Mask(_Blank(source="An empty mask", shape=shape, dtype=np.dtype(np.uint8)), (0,))


class _Blank(Image):
    def reader(self, channels: tuple[int, ...], cache_bytes: int = 0) -> Read:
        return lambda window: np.zeros((*extent(window), 1), self.dtype)
