"""An image seen on another grid: flipped, with its axes swapped, with each pixel repeated, or in part."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np

from segassess_common.images.geometry import Geometry, vector
from segassess_common.images.image import Image, ObjectRuns, Read, ReadRuns, Shape, View, Window
from segassess_common.images.windows import corner, extent, moved

# For each of z, y and x: the stored axis that it shows, counted from 1, and negative if it runs backwards.
Turn = tuple[int, ...]

AS_STORED: Turn = (1, 2, 3)
# What puts a picture upright, by its EXIF or TIFF orientation.
UPRIGHT: dict[int, Turn] = {
    2: (1, 2, -3),
    3: (1, -2, -3),
    4: (1, -2, 3),
    5: (1, 3, 2),
    6: (1, 3, -2),
    7: (1, -3, -2),
    8: (1, -3, 2),
}
TILE_CACHE_BYTES = 32 << 20  # these windows do not fit the stored tiles, so neighbours share them


def reordered(values: tuple, turn: Turn) -> Any:
    return tuple(values[abs(axis) - 1] for axis in turn)


def relative_turn(turn: Turn, other: Turn) -> Turn:
    """What lays an image as another is stored, if `turn` and `other` bring the two into one position."""
    shown = {abs(theirs): ours if theirs > 0 else -ours for ours, theirs in zip(turn, other, strict=True)}
    return tuple(shown[axis] for axis in AS_STORED)


@dataclass(frozen=True, kw_only=True, eq=False)
class Turned(View):
    turn: Turn

    def reader(self, channels: tuple[int, ...], cache_bytes: int = 0) -> Read:
        read = self.stored.reader(channels, max(cache_bytes, TILE_CACHE_BYTES))
        order = [abs(axis) - 1 for axis in self.turn]
        flipped = [place for place, axis in enumerate(self.turn) if axis < 0]

        def read_turned(window: Window) -> np.ndarray:
            parts = [
                slice(size - part.stop, size - part.start) if axis < 0 else part
                for part, size, axis in zip(window, self.shape, self.turn, strict=True)
            ]
            z, y, x = (parts[order.index(axis)] for axis in range(3))
            return np.ascontiguousarray(np.flip(read((z, y, x)).transpose(*order, 3), tuple(flipped)))

        return read_turned


def turned(image: Image, turn: Turn) -> Image:
    if turn == AS_STORED:
        return image
    return Turned.of(
        image,
        turn=turn,
        shape=reordered(image.shape, turn),
        chunk=reordered(image.chunk, turn),
        geometry=image.geometry and _turned_geometry(image.geometry, image.shape, turn),
        exif_orientation=1,
    )


def _turned_geometry(geometry: Geometry, shape: Shape, turn: Turn) -> Geometry:
    sizes = reordered(geometry.sizes, turn)
    if not (geometry.directions and geometry.origin):
        return geometry._replace(sizes=sizes, origin=None)
    directions, backwards = np.array(reordered(geometry.directions, turn)), np.less(turn, 0)
    origin = geometry.origin + (backwards * np.subtract(reordered(shape, turn), 1) * sizes) @ directions
    z, y, x = map(vector, directions * np.sign(turn)[:, None])
    return geometry._replace(sizes=sizes, origin=vector(origin), directions=(z, y, x))


@dataclass(frozen=True, kw_only=True, eq=False)
class Enlarged(View):
    """Where a pyramid rounded its size down, the last pixel also covers the rest."""

    factors: Shape

    def reader(self, channels: tuple[int, ...], cache_bytes: int = 0) -> Read:
        read = self.stored.reader(channels, max(cache_bytes, TILE_CACHE_BYTES))

        def read_enlarged(window: Window) -> np.ndarray:
            indices = [
                np.minimum(np.arange(part.start, part.stop) // factor, size - 1)
                for part, factor, size in zip(window, self.factors, self.stored.shape, strict=True)
            ]
            z, y, x = (slice(int(index[0]), int(index[-1]) + 1) for index in indices)
            block = read((z, y, x))
            for axis in (2, 1, 0):  # columns first, while there are few rows
                if len(indices[axis]) > block.shape[axis]:
                    block = block.take(indices[axis] - indices[axis][0], axis)
            return block

        return read_enlarged


def enlarged(image: Image, factors: Shape, finest: Image, shape: Shape) -> Image:
    """`image` with `shape`, on the grid of `finest`."""
    if image.shape == shape:
        return image
    if geometry := image.geometry:
        origin = finest.geometry.in_unit(geometry.unit).origin if finest.geometry and finest.shape == shape else None
        same_space = finest.geometry and finest.geometry.space == geometry.space
        sizes = vector([size / factor for size, factor in zip(geometry.sizes, factors, strict=True)])
        geometry = geometry._replace(sizes=sizes, origin=origin if same_space else None)
        if not geometry.origin:
            geometry = geometry._replace(directions=None)
    return Enlarged.of(image, factors=factors, shape=shape, geometry=geometry)


def with_geometry(image: Image, geometry: Geometry | None) -> Image:
    return image if geometry == image.geometry else dataclasses.replace(image, geometry=geometry)


def without_position(image: Image) -> Image:
    """In a patient a position is part of the grid, and stays."""
    if not image.geometry or image.geometry.directions:
        return image
    return with_geometry(image, image.geometry._replace(origin=None))


@dataclass(frozen=True, kw_only=True, eq=False)
class Slice(View):
    plane: int

    def reader(self, channels: tuple[int, ...], cache_bytes: int = 0) -> Read:
        read, plane = self.stored.reader(channels, cache_bytes), slice(self.plane, self.plane + 1)
        return lambda window: read((plane, *window[1:]))


def slice_of(volume: Image, plane: int) -> Image:
    """One plane as a flat image, which keeps only its pixel size."""
    geometry = volume.geometry and volume.geometry._replace(origin=None, directions=None)
    shape, chunk = (1, *volume.shape[1:]), (1, *volume.chunk[1:])
    return Slice.of(volume, plane=plane, shape=shape, chunk=chunk, guessed_volume=False, geometry=geometry)


@dataclass(frozen=True, kw_only=True, eq=False)
class Cropped(View):
    origin: Shape

    def reader(self, channels: tuple[int, ...], cache_bytes: int = 0) -> Read:
        read = self.stored.reader(channels, max(cache_bytes, TILE_CACHE_BYTES))
        return lambda window: read(moved(window, self.origin))

    def run_reader(self) -> ReadRuns | None:
        if not (read := self.stored.run_reader()):
            return None
        _, y, x = self.origin

        def read_runs(window: Window) -> ObjectRuns:
            runs, labels = read(moved(window, self.origin))
            return ObjectRuns(runs - np.array([y, x, x, 0], np.int32), labels)

        return read_runs


def cropped(image: Image, window: Window) -> Image:
    origin, shape = corner(window), extent(window)
    geometry = image.geometry and image.geometry._replace(origin=None)
    chunk = tuple(map(min, image.chunk, shape))
    return Cropped.of(image.for_window(window), origin=origin, shape=shape, chunk=chunk, geometry=geometry)
