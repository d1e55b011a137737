"""A folder with one binary file for each object, as in the 2018 Data Science Bowl, read as one label image."""

import functools
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from segassess_common.errors import InputError
from segassess_common.images.formats import open_file
from segassess_common.images.image import Image, Read, Shape, describe_shape
from segassess_common.images.limits import check_decoded_size
from segassess_common.images.masks import as_mask
from segassess_common.images.stored import read_from
from segassess_common.images.windows import whole

LABEL = np.dtype(np.uint32)
CHOOSE = "If they are different masks of the image, choose one with a pattern."


@dataclass(frozen=True, kw_only=True, eq=False)
class ObjectFiles(Image):
    files: tuple[Path, ...]  # labelled from 1

    def reader(self, channels: tuple[int, ...], cache_bytes: int = 0) -> Read:
        return read_from(_labels(self)[..., None], channels)


def open_object_files(files: tuple[Path, ...], like: Path, folder: Path, axes: str | None) -> list[Image]:
    """`like` gives the size, since there may be no objects."""
    shape = open_file(like, axes)[0].shape
    check_decoded_size(folder, "the image", math.prod(shape) * LABEL.itemsize)
    return [ObjectFiles(source=str(folder), shape=shape, dtype=LABEL, files=files)]


@functools.lru_cache(4)  # features, boundaries and the gallery read a case's masks again
def _labels(image: ObjectFiles) -> np.ndarray:
    """Where objects overlap, the smaller lies on top."""
    labels, areas = np.zeros(math.prod(image.shape), LABEL), np.full(len(image.files) + 1, np.inf)
    for label, path in enumerate(image.files, 1):
        pixels = _object_pixels(path, image.shape)
        areas[label] = len(pixels)
        labels[pixels[areas[labels[pixels]] > len(pixels)]] = label
    if np.count_nonzero(labels) < 0.75 * areas[1:].sum():
        raise InputError(f"{image.source} should hold one file for each object, but they overlap widely. {CHOOSE}")
    return labels.reshape(image.shape)


def _object_pixels(path: Path, shape: Shape) -> np.ndarray:
    image, *later = open_file(path)
    if later or image.shape != shape or image.lossy:
        raise InputError(f"{path} is not a lossless mask of {describe_shape(shape)} pixels, as its folder needs.")
    values = as_mask(image).reader()(whole(shape)).ravel()
    pixels = np.flatnonzero(values != 0)
    if (values[pixels] != values[pixels[:1]]).any():
        raise InputError(f"{path} has several values, but its folder should hold one file for each object. {CHOOSE}")
    return pixels
