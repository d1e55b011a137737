"""Finds where the pixels of a TIFF or OME-TIFF lie, from its header."""

import functools
import math
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from tifffile import PHOTOMETRIC

from segassess_common.errors import InputError
from segassess_common.images.axes import Axes, array_axes, name_axes
from segassess_common.images.calibration import imagej_calibrated
from segassess_common.images.damage import damaged
from segassess_common.images.image import Image
from segassess_common.images.limits import check_decoded_size, check_extent
from segassess_common.images.stored import Slicer, check_numbers, stored_images
from segassess_common.images.tiff_description import imagej_calibration, tiff_geometry
from segassess_common.images.tiff_segments import PLAIN_COMPRESSIONS, Encoding, TiffImage
from segassess_common.images.tiff_series import Stack, find_stack
from segassess_common.images.tiff_simple import open_simple_tiff

UNCOMPRESSED_STRIP_BYTES = 1 << 18
JPEG = (6, 7, 33007, 34892)


def open_tiff(path: Path, axes: str | None) -> list[Image]:
    """One image for each time point of the file, at full resolution."""
    if simple := open_simple_tiff(path):
        return [simple]
    # Each file of an OME-TIFF set stands for its own planes: a folder lists them all.
    with tifffile.TiffFile(path, _multifile=False) as tiff:
        page = tiff.pages.first
        stack, encoding = find_stack(tiff, path), _encoding(page, path)
        if stack.segments.min() < 0 or stack.segments.sum(axis=-1, dtype=float).max() > tiff.filehandle.size:
            raise damaged(path, "the file ends before its pixels do")
        named = _name_axes(stack, page, axes, path)
        description = page.description.encode()
        details = {
            "geometry": tiff_geometry(description, lambda: (*page.resolution[::-1], page.resolutionunit)),
            "exif_orientation": int(page.tags.valueof("Orientation", 1)),
        }
        if any(named.letters.find(letter) != stack.axes.find(letter) for letter in "YX"):
            check_decoded_size(path, "the image", math.prod(stack.shape) * encoding.dtype.itemsize)
            load = functools.partial(_whole_array, path, stack.shape)
            return stored_images(str(path), load, named, stack.shape, encoding.dtype, whole=True)
        images = _images(path, page, stack, encoding, named, details)
    calibration = imagej_calibration(description)
    return [imagej_calibrated(image, *calibration) for image in images] if calibration else images


def _images(
    path: Path, page: tifffile.TiffPage, stack: Stack, encoding: Encoding, named: Axes, details: dict[str, Any]
) -> list[Image]:
    times, depth, height, width, channels = named.sizes(stack.shape)
    check_extent(path, (depth, height, width), times)
    rows, columns = (page.tilelength, page.tilewidth) if page.is_tiled else (page.rowsperstrip, width)
    segments = stack.segments
    if page.compression == 1 and not page.is_tiled:
        rows, segments = _even_strips(page, segments, encoding, path)
    what = "one tile" if page.is_tiled else "one strip"
    check_decoded_size(path, what, rows * columns * encoding.samples * encoding.dtype.itemsize)
    stored_planes = math.prod(stack.shape) // (height * width * encoding.samples)
    segments = segments.reshape(stored_planes, math.ceil(height / rows), -1, 2)
    if segments.shape[2] != math.ceil(width / columns):
        raise damaged(path, "some of its tiles are missing")
    # Number every stored plane of samples, then sort those numbers by time, z and channel.
    flat = [1 if letter in "YX" else size for letter, size in zip(stack.axes, stack.shape, strict=True)]
    planes = named.arrange(np.arange(math.prod(flat)).reshape(flat))[:, :, 0, 0, :]
    # To ImageJ a palette is only a way to show grey values.
    indexed = page.photometric == PHOTOMETRIC.PALETTE and channels == 1 and not (page.is_imagej or page.is_ome)
    description = page.tags.get("ImageDescription")
    return [
        TiffImage(
            source=str(path),
            shape=(depth, height, width),
            dtype=encoding.dtype.newbyteorder("="),
            channels=channels,
            colour=named.colour,
            chunk=(1, rows, columns),
            guessed_volume=named.guessed_volume,
            lossy=page.compression in JPEG and page.bitspersample <= 12,
            encoding=encoding,
            planes=numbers,
            segments=segments,
            description_at=(description.valueoffset, description.count) if description else (0, 0),
            indexed=indexed,
            **details,
        )
        for numbers in planes
    ]


def _name_axes(stack: Stack, page: tifffile.TiffPage, asked: str | None, path: Path) -> Axes:
    with_alpha = page.samplesperpixel == 2 and any(page.extrasamples)
    if stack.bare and "SYX" in stack.axes:  # tifffile marks any three or four planes as colours
        letters = stack.axes.replace("S", "Q")
    elif stack.bare and stack.axes.endswith("X") and stack.shape[-1] == 2:  # and takes two channels for columns
        letters = array_axes(stack.shape, str(path))
    elif with_alpha or page.photometric in (PHOTOMETRIC.RGB, PHOTOMETRIC.YCBCR):
        letters = stack.axes
    else:
        letters = stack.axes.replace("S", "C")
    if page.is_imagej and not page.is_ome and "T" not in letters and "\nspacing=" not in page.description:
        letters = letters.replace("Z", "Q")  # ImageJ calls the planes of any stack its slices
    return name_axes(letters, stack.shape, asked, str(path), rows_are_known=not stack.bare)


def _whole_array(path: Path, shape: tuple[int, ...]) -> Slicer:
    """For an array whose rows and columns are not those of the TIFF's pages."""
    return tifffile.imread(path).reshape(shape).__getitem__


def _encoding(page: tifffile.TiffPage, path: Path) -> Encoding:
    if page.compression not in tifffile.TIFF.DECOMPRESSORS or page.dtype is None:
        raise InputError(
            f"{path} has a compression ({getattr(page.compression, 'name', page.compression)}) or a pixel type that "
            "cannot be decoded here. Save it again with Deflate, LZW or no compression."
        )
    dtype = np.dtype(page.dtype).newbyteorder(page.parent.byteorder)
    check_numbers(dtype, str(path))
    plain = (
        page.compression in PLAIN_COMPRESSIONS
        and page.bitspersample in (8 * dtype.itemsize, 1)
        and (page.predictor == 1 or (page.predictor == 2 and dtype.kind in "iu"))
        and page.fillorder == 1
        and not page.is_subsampled
    )
    return Encoding(dtype, page.shaped[-1], int(page.compression), int(page.predictor), page.is_tiled, plain)


def _even_strips(
    page: tifffile.TiffPage, segments: np.ndarray, encoding: Encoding, path: Path
) -> tuple[int, np.ndarray]:
    """Cut uncompressed planes into small, even strips, so that a huge one is not read whole."""
    separate, _, height, width, _ = page.shaped
    row_bytes = encoding.row_bytes(width)
    strips = segments.reshape(len(segments) * separate, -1, 2)
    in_sequence = (np.diff(strips[..., 0]) == page.rowsperstrip * row_bytes).all()
    if not (encoding.plain and in_sequence and strips.all()):
        return page.rowsperstrip, segments
    if int(strips[:, 0, 0].max()) + height * row_bytes > page.parent.filehandle.size:
        raise damaged(path, "the file ends before its pixels do")
    rows = min(max(UNCOMPRESSED_STRIP_BYTES // row_bytes, 1), height)
    tops = np.arange(0, height, rows)
    starts, lengths = strips[:, :1, 0] + tops * row_bytes, np.minimum(rows, height - tops) * row_bytes
    return rows, np.stack(np.broadcast_arrays(starts, lengths), axis=-1)
