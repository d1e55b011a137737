"""Typed objects in the channels of one array, as CoNIC and PanNuke store them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from segassess_common.errors import InputError
from segassess_common.images.attributes import NO_TYPE, Attributes
from segassess_common.images.class_maps import WithClassMap, count_votes, elected, whole_numbers
from segassess_common.images.image import Image, Read, View, Window
from segassess_common.images.windows import windows_of

CONIC_CHANNELS = 2  # instances, then their classes
PANNUKE_NAMES = {1: "Neoplastic", 2: "Inflammatory", 3: "Connective", 4: "Dead", 5: "Epithelial"}
PANNUKE_CHANNELS = (5, 6)  # the instances of each class, then perhaps the background
MOST_CLASSES = 64  # a second channel with higher values holds something else


def with_typed_channels(image: Image, channel: int | None) -> Image:
    """`image` as one instance map with types, if that is what its channels are. `channel` is the user's choice."""
    if image.colour or image.channels not in (CONIC_CHANNELS, *PANNUKE_CHANNELS):
        return image
    if channel is not None:
        if (channel, image.channels) == (1, CONIC_CHANNELS) and (image.instances or _shows_types(image, surely=True)):
            raise InputError(
                f"Channel 1 of {image.source} holds the classes of the objects in channel 0. Alone it joins touching "
                "objects of one class, so its scores would be wrong. Leave out --maskChannel: both are then read."
            )
        return replace(image, instances=False)
    if not (image.instances or _shows_types(image)):
        return image
    if image.channels == CONIC_CHANNELS:
        return WithClassMap.of(image, class_map=image, class_channel=1, channels=1, instances=True)
    return ChannelPerType.of(image, channels=1, dtype=np.dtype(np.int64), instances=True)


def _shows_types(image: Image, *, surely: bool = False) -> bool:
    grid = windows_of(image)
    return are_typed(image.reader(tuple(range(image.channels)))(grid[len(grid) // 2])[None], surely=surely)


def are_typed(images: np.ndarray, *, surely: bool = False) -> bool:
    """The first axis counts images, and the last channels. Two are `surely` typed if classes repeat."""
    if images.dtype == bool or not ((images >= 0) & (images < 2**31) & (images == np.floor(images))).all():
        return False
    if images.shape[-1] == CONIC_CHANNELS:
        return _are_conic(images[..., 0], images[..., 1], surely)
    instances = images[..., : len(PANNUKE_NAMES)]
    layers = np.count_nonzero(instances, axis=-1)
    apart = 10 * np.count_nonzero(layers > 1) <= np.count_nonzero(layers)
    numbered = _are_numbered(np.moveaxis(instances, -1, 1).reshape(-1, *layers.shape[1:]))
    return bool(apart and numbered and images[..., len(PANNUKE_NAMES) :].max(initial=0) <= 1)


def _are_numbered(maps: np.ndarray) -> bool:
    """Unlike binary masks and one-hot classes, instance maps that have only one value have only one object each."""
    if maps.max() > maps.min(initial=maps.max(), where=maps > 0):
        return True
    from scipy import ndimage

    return all(ndimage.label(own, np.ones((3,) * own.ndim))[1] <= 1 for own in maps)


def _are_conic(labels: np.ndarray, classes: np.ndarray, surely: bool) -> bool:
    """The two cover the same pixels, and an object has one class. Nuclei and cells, or two annotators, do not."""
    both, either = (np.count_nonzero(join(labels, classes)) for join in (np.logical_and, np.logical_or))
    if classes.max() > MOST_CLASSES or both < 0.7 * either or not _are_numbered(labels):
        return False
    agreeing = repeats = objects = 0
    for votes in (count_votes(*pair, "") for pair in zip(labels, classes, strict=True)):
        label, types, *_ = elected(votes)
        assert types is not None
        votes = votes[(votes[:, 0] > 0) & (votes[:, 1] != NO_TYPE)]
        agreeing += votes[votes[:, 1] == types[label.searchsorted(votes[:, 0])], 2].sum()
        repeats, objects = repeats + len(types) - len(set(types)), objects + len(types)
    # Classes repeat, where a second set of labels would not.
    return bool(agreeing >= 0.75 * both and (4 * repeats > objects or (both == either and not surely)))


def has_pannuke_background(array: np.ndarray) -> bool:
    """Tells one of PanNuke's masks from a volume of six columns."""
    if array.ndim != 3 or array.shape[-1] != PANNUKE_CHANNELS[-1] or min(array.shape[:2]) < 16:
        return False
    corner = np.asarray(array[:512, :512])
    return bool((corner[..., -1] == ~corner[..., :-1].any(axis=-1)).mean() > 0.99 and are_typed(corner[None]))


@dataclass(frozen=True, kw_only=True, eq=False)
class ChannelPerType(View):
    """Channels may use the same numbers, so a label is the number with the type as one more digit."""

    def reader(self, channels: tuple[int, ...], cache_bytes: int = 0) -> Read:
        read = self.stored.reader(tuple(range(len(PANNUKE_NAMES))), cache_bytes)

        def read_labels(window: Window) -> np.ndarray:
            block = read(window)
            labels = np.zeros((*block.shape[:-1], 1), np.int64)
            for cls in PANNUKE_NAMES:  # as in PanNuke's own code, a later channel covers an earlier one
                inside = block[..., cls - 1] != 0
                labels[inside, 0] = 10 * whole_numbers(block[inside, cls - 1], self.source) + cls
            return labels

        return read_labels

    def attributes(self) -> Attributes:
        return Attributes(self._labels, self._labels % 10, names=PANNUKE_NAMES)

    @cached_property
    def _labels(self) -> np.ndarray:
        blocks = map(self.reader((0,)), windows_of(self))
        return np.unique(np.concatenate([np.unique(block[block > 0]) for block in blocks]))
