"""The interface that every format offers."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from segassess_common.images.attributes import Attributes
from segassess_common.images.geometry import Geometry

Shape = tuple[int, int, int]  # planes, rows, columns; a flat image has one plane
Window = tuple[slice, slice, slice]  # each with a start and a stop, inside the image
Read = Callable[[Window], np.ndarray]


class ObjectRuns(NamedTuple):
    """What one window of a flat image holds of objects that may overlap."""

    runs: np.ndarray  # int32 rows of y, start, stop and a place in `labels`; cut to the window, and in any order
    labels: np.ndarray  # int64. One may have no runs, but the runs of one must not overlap.


ReadRuns = Callable[[Window], ObjectRuns]


@dataclass(frozen=True, kw_only=True, eq=False)
class Image(ABC):
    """One time point of a file or array. It holds no open file, so it can be pickled and kept."""

    source: str  # names it in messages
    shape: Shape
    dtype: np.dtype
    channels: int = 1
    colour: bool = False  # the channels are grey and alpha, RGB or RGBA
    chunk: Shape = (1, 1, 1)  # the smallest block that can be decoded alone
    guessed_volume: bool = False  # the third axis had no name
    lossy: bool = False  # stored as JPEG
    instances: bool = False  # its format says that each value is one object
    drawn: bool = False  # made of outlines, so its size is its partner's
    geometry: Geometry | None = None  # if the file states a pixel size
    exif_orientation: int = 1  # or the TIFF tag's; the pixels are read as they are stored
    spans: str = ""  # T, Z or both: its one time point or plane stands for all of its partners'

    @property
    def anatomical(self) -> bool:
        """Whether it says how it lies in a patient."""
        return bool(self.geometry and self.geometry.directions and not self.geometry.placeholder)

    @abstractmethod
    def reader(self, channels: tuple[int, ...], cache_bytes: int = 0) -> Read:
        """A function that gives a window as a (z, y, x, channel) array, which must not be changed.

        It may be called from several threads. `cache_bytes` of decoded chunks are kept for callers whose
        windows overlap.
        """

    def run_reader(self) -> ReadRuns | None:
        """If it stores each object apart, a function that gives them whole. `reader` shows only the topmost."""
        return None

    def attributes(self) -> Attributes | None:
        """The types and scores of its objects, if it has any. This may read the whole file."""
        return None

    def ignored_areas(self) -> "Image | None":
        """A mask of what its annotator marked as not to be scored, if the file has any such marks."""
        return None

    def regions(self, *, only_marked: bool = True) -> "Image | None":
        """If its format tells regions from objects, a mask of the regions. Any annotation may have to serve as one."""
        return None

    def unmarked_boxes(self) -> list[np.ndarray]:
        """The corners, in x and y, of rectangles that hold objects but are neither objects nor marked as regions."""
        return []

    def for_window(self, window: Window) -> "Image":
        """The same image for a caller who reads only `window`, which may spare work on objects elsewhere."""
        return self

    def is_ours(self) -> bool:
        """Whether segassess wrote it. Such a mask has 0 for its background, however odd it looks."""
        return False

    def in_colour(self) -> "Image":
        """The image as it is seen: with its palette applied, if it has one."""
        return self

    def as_labels(self) -> "Image":
        """The image as a mask's values are read from it, where a calibration makes a difference."""
        return self

    def fitted_to(self, partner: "Image") -> "Image":
        """A `drawn` image at the size of `partner`."""
        return self


@dataclass(frozen=True, kw_only=True, eq=False)
class View(Image):
    """Another image, with its pixels moved or its values converted."""

    stored: Image

    @classmethod
    def of(cls, stored: Image, **changes: Any) -> Self:
        return cls(stored=stored, **_fields(stored) | changes)

    def attributes(self) -> Attributes | None:
        return self.stored.attributes()

    def ignored_areas(self) -> Image | None:
        return (areas := self.stored.ignored_areas()) and self._around(areas)

    def is_ours(self) -> bool:
        return self.stored.is_ours()

    def in_colour(self) -> Image:
        return self._around(self.stored.in_colour())

    def as_labels(self) -> Image:
        return self._around(self.stored.as_labels())

    def _around(self, stored: Image) -> Image:
        if stored is self.stored:
            return self
        return dataclasses.replace(
            self, stored=stored, dtype=stored.dtype, channels=stored.channels, colour=stored.colour
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class Placeholder(Image):
    """Takes a file's place while folders are paired. It has no pixels: cutting the case into parts replaces it."""

    shape: Shape = (1, 0, 0)
    dtype: np.dtype = dataclasses.field(default=np.dtype(np.uint32))
    drawn: bool = True

    def reader(self, channels: tuple[int, ...], cache_bytes: int = 0) -> Read:
        raise TypeError(f"{self.source} is a placeholder, whose case must be cut before it is read.")

    def fitted_to(self, partner: Image) -> Image:
        return dataclasses.replace(self, shape=partner.shape)


def _fields(image: Image) -> dict[str, Any]:
    return {field.name: getattr(image, field.name) for field in dataclasses.fields(Image)}


def stated(image: Image) -> Geometry:
    """Of an image that is known to have one."""
    assert image.geometry
    return image.geometry


def describe_shape(shape: Shape) -> str:
    return " × ".join(map(str, shape if shape[0] > 1 else shape[1:]))
