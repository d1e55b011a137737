"""A window's image and draft as TIFF files for Fiji, napari and Cellpose. Any program that saves one drops our mark."""

import zlib
from pathlib import Path

import numpy as np
import tifffile

from segassess_common.images.damage import unreadable

IMAGE, DRAFT = "segassess window", "segassess draft"  # in the Software tag
IMAGEJ_TYPES = ("uint8", "uint16", "float32")


def write_image(path: Path, pixels: np.ndarray, *, colour: bool) -> None:
    """`pixels` are (z, y, x, channel)."""
    if colour and pixels.shape[3] == 3 and pixels.dtype == np.uint8:
        _write(path, pixels, "ZYXS", IMAGE)
    else:
        _write(path, np.moveaxis(pixels, 3, 1), "ZCYX", IMAGE)


def write_draft(path: Path, labels: np.ndarray) -> None:
    """In 16 bits where they do, which leaves room for the objects that the annotator adds."""
    labels = labels.astype(np.uint16 if labels.max() < 60_000 else np.float32)
    _write(path, labels, "ZYX", _draft_mark(labels))


def _write(path: Path, pixels: np.ndarray, axes: str, mark: str) -> None:
    kept = [place for place, axis in enumerate(axes) if axis in "YX" or pixels.shape[place] > 1]
    pixels = pixels.reshape([pixels.shape[place] for place in kept])
    path.parent.mkdir(parents=True, exist_ok=True)
    tifffile.imwrite(
        path,
        pixels if pixels.dtype.name in IMAGEJ_TYPES else pixels.astype(np.float32),
        imagej=True,
        compression="zlib",
        software=mark,
        metadata={"axes": "".join(axes[place] for place in kept)},
    )


def _draft_mark(labels: np.ndarray) -> str:
    return f"{DRAFT} {zlib.crc32(labels.tobytes()):08x}"


def as_written(path: Path) -> str | None:
    """`IMAGE` or `DRAFT`, if the file is still such a one."""
    if path.suffix != ".tif":
        return None
    with unreadable(path), tifffile.TiffFile(path) as tiff:
        mark = tiff.pages.first.software
        if mark.startswith(DRAFT):  # a script may change the pixels in place
            return DRAFT if mark == _draft_mark(tiff.asarray()) else None
        return IMAGE if mark == IMAGE else None
