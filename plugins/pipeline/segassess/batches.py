"""Takes the batches of a training loop apart."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from segassess_common.errors import InputError
from segassess_common.images.arrays import as_array, is_list_of_images
from segassess_common.images.axes import array_axes
from segassess_common.images.foreign_arrays import is_lazy, is_stream
from segassess_common.images.typed_channels import has_pannuke_background

NAMES = ("The ground truth", "The prediction", "The mask of ignored areas")
FROM_SCORES = "If the prediction has a score for each class, give its argmax along that axis."
_END = object()


def as_batches(given: list[Any], axes: str | None) -> list[Any]:
    """Each of `given`, in the order of `NAMES`, as a list, a stream or an array with a batch axis."""
    parts = [own if _is_several(own) else as_array(own, name) for own, name in zip(given, NAMES, strict=False)]
    if any(_is_several(part) or _has_batch_axis(part, name, axes) for part, name in zip(parts, NAMES, strict=False)):
        if not axes:
            _refuse_unnamed_axes(parts)
        return parts
    return [[part] for part in parts]


def images_of(batches: list[Any]) -> Iterator[tuple[Any, ...]]:
    for images in itertools.zip_longest(*map(_items, batches), fillvalue=_END):
        if short := [name for name, image in zip(NAMES, images, strict=False) if image is _END]:
            raise InputError(f"{short[0]} has too few images. Give one for each of the batch. {FROM_SCORES}")
        yield images


def _is_several(source: Any) -> bool:
    return is_list_of_images(source) or is_stream(source)


def _has_batch_axis(array: Any, name: str, axes: str | None) -> bool:
    if axes:
        return array.ndim > len(axes)
    return array_axes(array.shape, name)[0] == "Q" and not has_pannuke_background(array)


def _refuse_unnamed_axes(batches: list[Any]) -> None:
    for batch, name in zip(batches, NAMES, strict=False):
        if _is_several(batch):
            continue
        letters = array_axes(batch.shape, name)
        if letters[0] != "Q":
            raise InputError(f"{name} is one image, but is given with several. Give a list of each. {FROM_SCORES}")
        if any(letter == "Q" and size > 1 for letter, size in zip(letters[1:], batch.shape[1:], strict=True)):
            raise InputError(
                f'{name} has the shape {batch.shape}. {FROM_SCORES} For a batch of volumes, give axes="ZYX"; to score '
                'one channel, axes="CYX" and mask_channel.'
            )


def _items(batch: Any) -> Iterable[Any]:
    if not is_lazy(batch):
        return batch
    return (batch[place] for place in range(batch.shape[0]))
