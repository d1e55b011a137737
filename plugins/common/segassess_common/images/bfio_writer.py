"""bfio's OME-TIFF writer, steered round its faults. It never starts Java."""

import contextlib
import functools
import importlib.util
import logging
import sys
import threading
import types
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from zlib_ng import zlib_ng

from segassess_common.errors import InputError
from segassess_common.images.image import Shape, Window

Spacing = tuple[float, float, float] | None  # micrometres along z, y and x

TILE = 1024  # the only size that bfio writes or reads
OME_TYPES = {"float32": "float", "float64": "double"}  # integers have numpy's names
UNNEEDED_IMPORTS = {"scyjava", "zarr"}  # two fifths of bfio's import, and of no use for TIFF
_IMPORTING = threading.Lock()


def require_bfio() -> None:
    """Refuse, before any work is done, where masks cannot be written."""
    if importlib.util.find_spec("bfio") is None:
        raise InputError(
            "Writing masks needs the package bfio, which is not installed; it has no build for Linux on ARM. "
            "Run this step on an x86-64 machine or a Mac, or in the linux/amd64 container. "
            "Stages that only measure masks work without it."
        )


@functools.cache
def load_bfio() -> type:
    """The writer's class. The first call imports bfio, which is slow."""
    require_bfio()
    with _IMPORTING, contextlib.ExitStack() as undo:
        # Importing bfio calls logging.basicConfig, which does nothing while the root logger has a handler.
        logging.root.addHandler(placeholder := logging.NullHandler())
        undo.callback(logging.root.removeHandler, placeholder)
        for name in UNNEEDED_IMPORTS - sys.modules.keys():
            sys.modules[name] = deferred = _Deferred(name)
            undo.callback(deferred.withdraw)
        return importlib.import_module("bfio").BioWriter


@contextlib.contextmanager
def loading_bfio() -> Iterator[None]:
    """Import bfio on another thread during the block, which must not fork."""
    with ThreadPoolExecutor(1) as pool:
        pool.submit(load_bfio)  # a failure comes up again when the writer is opened
        yield


class _Deferred(types.ModuleType):
    """Stands for a module, and imports it when somebody uses it."""

    def __getattr__(self, name: str) -> Any:
        self.withdraw()
        return getattr(importlib.import_module(self.__name__), name)

    def withdraw(self) -> None:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]


@contextlib.contextmanager
def open_writer(
    path: Path, shape: Shape, dtype: np.dtype, spacing: Spacing
) -> Iterator[Callable[[Window, np.ndarray], None]]:
    """Yields a function that writes one window, which starts at a tile's corner. A failure leaves no file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    depth, height, width = map(int, shape)
    writer = load_bfio()(path, backend="python", max_workers=1, X=width, Y=height, Z=depth, dtype=dtype)
    _mend(writer._backend, _ome_xml(shape, dtype, spacing))

    def write(window: Window, block: np.ndarray) -> None:
        z, y, x = (int(part.start) for part in window)
        writer.write(block.astype(dtype, copy=False).transpose(1, 2, 0)[..., None, None], X=x, Y=y, Z=z)
        writer._backend._image = None  # or it lingers until the next collection of cycles

    try:
        yield write
        writer.close()
    except BaseException:
        _abandon(writer._backend)
        path.unlink(missing_ok=True)
        raise


def _mend(backend: Any, xml: str) -> None:
    """Swap three library calls within this one writer. Other users of bfio see no change.

    Its public calls can pad safely only by writing a larger image, whose tags must then be patched. A small mask
    takes six times as long that way.
    """

    def swap(method: str, module: str, **functions: Callable) -> None:
        original = getattr(type(backend), method)
        names = original.__globals__ | {module: types.SimpleNamespace(**functions)}
        setattr(backend, method, types.MethodType(types.FunctionType(original.__code__, names), backend))

    # bfio would pad the tiles at the edge with uninitialised memory, and so leak it into the file.
    swap("iter_tiles", "numpy", empty=np.zeros)
    # On masks zlib-ng is over five times faster, for the same size.
    swap("_write_tiles", "imagecodecs", deflate_encode=lambda tile, _: _deflate(tile))
    # bfio's own XML takes longer than all the rest of a small mask. And told the pixel size, bfio would also
    # store a TIFF resolution that is too high by the image's width, and that overflows for slides.
    swap("_init_writer", "ome_types", to_xml=lambda _: xml)


def _deflate(tile: np.ndarray) -> bytes:
    # Masks of single bytes are runs, and looking for nothing else is both faster and smaller.
    compressor = zlib_ng.compressobj(3, strategy=zlib_ng.Z_RLE if tile.itemsize == 1 else zlib_ng.Z_DEFAULT_STRATEGY)
    return compressor.compress(tile.data) + compressor.flush()


def _abandon(backend: Any) -> None:
    """Close the file without its header, which bfio would try to write again and again on a full disk."""
    tiff, backend._writer = backend._writer, None
    if tiff:
        with contextlib.suppress(OSError):
            tiff.filehandle.close()


def _ome_xml(shape: Shape, dtype: np.dtype, spacing: Spacing) -> str:
    sizes = [f'Size{axis}="{size}"' for axis, size in zip("ZYXCT", (*shape, 1, 1), strict=True)]
    sizes += [f'PhysicalSize{axis}="{size}"' for axis, size in zip("ZYX", spacing or (), strict=False)]
    return (
        '<?xml version="1.0" encoding="UTF-8"?>'
        '<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06"><Image ID="Image:0">'
        f'<Pixels ID="Pixels:0" DimensionOrder="XYZCT" Type="{OME_TYPES.get(dtype.name, dtype.name)}" '
        f'BigEndian="false" {" ".join(sizes)}><Channel ID="Channel:0" SamplesPerPixel="1"/><TiffData/>'
        "</Pixels></Image></OME>"
    )
