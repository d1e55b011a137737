"""NumPy's .npy files. They are mapped, so nothing in them is ever unpickled."""

import functools
from collections.abc import Callable
from pathlib import Path

import numpy as np

from segassess_common.errors import InputError
from segassess_common.images.axes import array_axes, name_axes
from segassess_common.images.image import Image
from segassess_common.images.limits import check_length
from segassess_common.images.stored import Slicer, stored_images


def open_npy(path: Path, axes: str | None) -> list[Image]:
    with path.open("rb") as file:
        major, _ = np.lib.format.read_magic(file)
        read_header = np.lib.format.read_array_header_1_0 if major == 1 else np.lib.format.read_array_header_2_0
        shape, fortran, dtype = read_header(file)
        offset = file.tell()
    if dtype.hasobject:
        raise InputError(
            f"{path} holds pickled Python objects, as Cellpose's _seg.npy does, and loading those can run code. "
            "Save the masks as PNG or TIFF (in Cellpose, --save_png or --save_tif)."
        )
    named = name_axes(array_axes(shape, str(path)), shape, axes, str(path))
    check_length(path, offset, shape, dtype)
    mapped = functools.partial(np.memmap, str(path), dtype, "r", offset, shape, "F" if fortran else "C")
    return stored_images(str(path), functools.partial(_slicer, mapped), named, shape, dtype)


def _slicer(mapped: Callable[[], np.ndarray]) -> Slicer:
    # A mapping that stayed open would keep every page that it had touched.
    return lambda index: np.array(mapped()[index])
