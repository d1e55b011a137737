"""The image of outcomes of one method and image: each object's pixels hold its fate, counted from 1."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from PIL import ImageColor
from zlib_ng import zlib_ng

from segassess_common.collection.dataset import Case
from segassess_common.images.image import Shape, Window
from segassess_common.images.windows import corner, extent, shared_window, windows, windows_touching, within
from segassess_common.images.writing import first_geometry
from segassess_common.overlap import runs as run
from segassess_report.export.spool import Place, Spool
from segassess_report.reading.fates import COLOURS

STRIP_PIXELS = 1 << 22
ASCII_UNITS = {"µm": "micron", "Å": "angstrom"}  # some versions of tifffile escape other letters, some refuse them


class Picture:
    """Takes the windows in which the masks are read, and writes the file's strips."""

    def __init__(self, rows: np.ndarray, spool: Spool, whole: Case) -> None:
        self._rows, self._spool, self._whole = rows, spool, whole
        _, height, width = whole.shape
        self._step = 1, min(max(STRIP_PIXELS // width, 1), height), width
        self._pieces: dict[Shape, list[tuple[Window, Place]]] = defaultdict(list)

    def add(self, window: Window, runs: np.ndarray) -> None:
        """The runs of a window, with the row as their OBJECT. Smaller objects lie on top, so that all can be seen."""
        rows = runs[:, run.OBJECT]
        runs = runs[np.lexsort((-rows, -self._rows["area"][rows]))]
        runs[:, run.OBJECT] = self._rows["fate"][runs[:, run.OBJECT]]
        pixels = np.zeros(extent(window), np.uint8)
        run.paint(pixels, corner(window), runs)
        for written in windows_touching(window, self._whole.shape, self._step):
            shared = shared_window(window, written) or window
            place = self._spool.add(zlib_ng.compress(pixels[within(shared, window)].tobytes(), 1))
            self._pieces[corner(written)].append((within(shared, written), place))

    def save(self, path: Path) -> None:
        """As an ImageJ TIFF. Fiji gives an OME-TIFF to Bio-Formats, which stretches the colour table."""
        whole, volume = self._whole, self._whole.shape[0] > 1
        colours = np.zeros((3, 256), np.uint16)
        for fate, colour in COLOURS.items():
            colours[:, fate + 1] = np.multiply(ImageColor.getrgb(colour), 257)
        metadata: dict[str, Any] = {"axes": "ZYX" if volume else "YX"}
        resolution = None
        if geometry := first_geometry(whole.truth, whole.intensity, *whole.predictions.values()):
            z, y, x = geometry.spacing
            resolution = 1 / x, 1 / y
            metadata |= {"unit": ASCII_UNITS.get(geometry.unit, geometry.unit), "spacing": z}
        tifffile.imwrite(
            path,
            (zlib_ng.compress(self._read(strip).data, 2) for strip in windows(whole.shape, self._step)),
            shape=whole.shape if volume else whole.shape[1:],
            dtype=np.uint8,
            imagej=True,
            colormap=colours,
            compression="zlib",
            rowsperstrip=self._step[1],
            resolution=resolution,
            metadata=metadata,
        )

    def _read(self, window: Window) -> np.ndarray:
        pixels = np.zeros(extent(window), np.uint8)
        for part, place in self._pieces.get(corner(window), ()):
            piece = np.frombuffer(zlib_ng.decompress(self._spool.read(*place)), np.uint8).reshape(extent(part))
            np.copyto(pixels[part], piece, where=piece > 0)  # the boxes of regions may overlap
        return pixels
