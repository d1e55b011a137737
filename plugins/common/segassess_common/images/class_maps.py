"""An instance map with a class map: in two files, two variables or two channels."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from segassess_common.errors import InputError
from segassess_common.images.attributes import NO_TYPE, Attributes
from segassess_common.images.image import Image, Read, View, Window, describe_shape
from segassess_common.images.windows import shared_window, whole, window_shape, windows_touching


@dataclass(frozen=True, kw_only=True, eq=False)
class WithClassMap(View):
    class_map: Image
    class_channel: int = 0
    voting: Window | None = None  # where the classes are read, if not everywhere

    def reader(self, channels: tuple[int, ...], cache_bytes: int = 0) -> Read:
        return self.stored.reader((0,), cache_bytes)

    def attributes(self) -> Attributes:
        return self._attributes

    def for_window(self, window: Window) -> Image:
        return replace(self, voting=window)

    @cached_property
    def _attributes(self) -> Attributes:
        labels, classes = self.reader((0,)), self.class_map.reader((self.class_channel,))

        def votes_in(window: Window) -> np.ndarray:
            return count_votes(labels(window), classes(window), self.class_map.source)

        voting = self.voting or whole(self.shape)
        grid = windows_touching(voting, self.shape, window_shape(self.shape, [self.chunk, self.class_map.chunk]))
        parts = filter(None, (shared_window(window, voting) for window in grid))
        return elected(np.concatenate(list(map(votes_in, parts))))


def with_class_map(image: Image, class_map: Image) -> Image:
    image, class_map = image.as_labels(), class_map.as_labels()
    for part in image, class_map:
        if part.drawn or part.lossy or part.channels > 1:
            raise InputError(f"{part.source} must be a lossless image of one channel, to go with a class map.")
    if class_map.shape != image.shape:
        raise InputError(
            f"{class_map.source} is {describe_shape(class_map.shape)} pixels, but its instance map {image.source} is "
            f"{describe_shape(image.shape)}. Export both at one size."
        )
    return WithClassMap.of(image, class_map=class_map, instances=True)


def count_votes(labels: np.ndarray, classes: np.ndarray, source: str) -> np.ndarray:
    """Rows of (label, class, pixels), for every pair that occurs."""
    labels, classes = labels.ravel(), classes.ravel()
    starts = np.flatnonzero(np.append(True, (labels[1:] != labels[:-1]) | (classes[1:] != classes[:-1])))
    with np.errstate(invalid="ignore"):  # the scan refuses such labels
        own = labels[starts].astype(np.int64)
    return _summed(np.column_stack([own, whole_numbers(classes[starts], source), np.diff(starts, append=len(labels))]))


def elected(votes: np.ndarray) -> Attributes:
    """As in HoVer-Net: an object's type is the commonest class on it other than 0, and of equals the lowest."""
    label, cls, pixels = _summed(votes[votes[:, 0] > 0]).T
    order = np.lexsort((cls, -pixels, cls == NO_TYPE, label))
    labels, first = np.unique(label[order], return_index=True)
    return Attributes(labels, cls[order][first])


def whole_numbers(values: np.ndarray, source: str) -> np.ndarray:
    if len(wrong := values[~((values >= 0) & (values < 2**53) & (values == np.floor(values)))]):
        raise InputError(f"{source} holds {wrong[0]}, where only whole numbers from 0 can stand. Export it again.")
    return values.astype(np.int64)


def _summed(votes: np.ndarray) -> np.ndarray:
    votes = votes[np.lexsort((votes[:, 1], votes[:, 0]))]
    first = np.flatnonzero(np.diff(votes[:, :2], axis=0, prepend=votes[:1, :2] - 1).any(axis=1))
    return np.column_stack([votes[first, :2], np.add.reduceat(votes[:, 2], first)])
