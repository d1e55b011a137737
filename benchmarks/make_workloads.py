"""``python -m benchmarks.make_workloads NUCLEI [NAME ...]`` builds the benchmarks' inputs.

NUCLEI has the folders images, gt and unet, with PNG files of the same names. Each workload has the same three.
"""

import argparse
import functools
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import nibabel
import numpy as np
import PIL.Image
import roifile
import tifffile
from scipy import ndimage

from segassess_common.allocator import keep_freed_memory

LAYERS = ("images", "gt", "unet")
FIELD, TILE = 256, 1024
DISTINCT_FIELDS = 5000
OFFSET = 93  # of a slide's fields from its tiles, so that objects cross the tiles' borders
TILED = {"tile": (TILE, TILE), "compression": "zlib", "compressionargs": {"level": 1}}


class Fields:
    """An endless seeded supply of 256 × 256 crops, each the same in all three layers."""

    def __init__(self, nuclei: Path, seed: int) -> None:
        self.seed = seed
        stacks = (
            [np.atleast_3d(PIL.Image.open(nuclei / layer / path.name))[..., 0].astype(np.uint32) for layer in LAYERS]
            for path in sorted((nuclei / "gt").glob("*.png"))
        )
        self._stacks = [stack for stack in stacks if min(stack[0].shape) >= FIELD]
        self._labels = 1 + max(int(plane.max()) for stack in self._stacks for plane in stack[1:])

    def one(self, layer: str, number: int) -> np.ndarray:
        rng = np.random.default_rng([self.seed, number])
        plane = self._stacks[rng.integers(len(self._stacks))][LAYERS.index(layer)]
        top, left = rng.integers(np.array(plane.shape) - FIELD + 1)
        crop = np.rot90(plane[top : top + FIELD, left : left + FIELD], rng.integers(4))
        if layer == "images":  # the low byte is noise, as from a 16-bit camera
            return crop.astype(np.uint16) << 8 | rng.integers(256, size=crop.shape, dtype=np.uint16)
        return crop

    def tiles(self, layer: str, side: int) -> Iterator[np.ndarray]:
        """The tiles of a mosaic in which no two objects share a label."""
        across, step = side // FIELD + 1, TILE // FIELD

        @functools.lru_cache(2 * (step + 1) ** 2)
        def placed(number: int) -> np.ndarray:
            field = self.one(layer, number)
            return field if layer == "images" else (field + number * self._labels) * (field > 0)

        for row, column in np.ndindex(side // TILE, side // TILE):
            numbers = np.add.outer(np.arange(step + 1) * across, np.arange(step + 1)) + step * (row * across + column)
            mosaic = np.block([list(map(placed, line)) for line in numbers.tolist()])
            yield mosaic[OFFSET : OFFSET + TILE, OFFSET : OFFSET + TILE]


def plate(fields: Fields, layer: str, folder: Path, count: int) -> None:
    """As WIPP stores small images: each in one 1024-pixel tile. Past 5,000 the fields repeat."""
    paths = [folder / f"f{number:05}.ome.tif" for number in range(count)]
    for number, path in enumerate(paths[:DISTINCT_FIELDS]):
        tifffile.imwrite(path, fields.one(layer, number), **TILED)
    for earlier, path in zip(paths, paths[DISTINCT_FIELDS:], strict=False):
        shutil.copy(earlier, path)


def png_plate(fields: Fields, layer: str, folder: Path) -> None:
    for number in range(1000):
        PIL.Image.fromarray(fields.one(layer, number).astype(np.uint16)).save(folder / f"f{number:05}.png")


def slide(fields: Fields, layer: str, folder: Path, side: int) -> None:
    dtype = np.uint16 if layer == "images" else np.uint32
    tiles = fields.tiles(layer, side)
    tifffile.imwrite(folder / "slide.ome.tif", tiles, shape=(side, side), dtype=dtype, bigtiff=side > 16384, **TILED)


def _whole(fields: Fields, layer: str) -> np.ndarray:
    tiles = list(fields.tiles(layer, 4 * TILE))
    return np.block([tiles[row : row + 4] for row in range(0, 16, 4)])


def lzw_strips(fields: Fields, layer: str, folder: Path) -> None:
    tifffile.imwrite(folder / "slide.tif", _whole(fields, layer), compression="lzw", rowsperstrip=8)


def _grown(labels: np.ndarray) -> np.ndarray:
    return labels[tuple(ndimage.distance_transform_edt(labels == 0, return_distances=False, return_indices=True))]


def dense(fields: Fields, layer: str, folder: Path) -> None:
    """Tissue with no background."""
    pixels = _whole(fields, layer)
    tifffile.imwrite(folder / "slide.tif", pixels if layer == "images" else _grown(pixels), **TILED)


def huge(fields: Fields, layer: str, folder: Path) -> None:
    """One object that fills most of the slide."""
    y, x = np.ogrid[-2048:2048, -2048:2048]
    disc = (np.hypot(y, x + 20 * (layer == "unet")) < 1900).astype(np.uint8)
    tifffile.imwrite(folder / "slide.tif", _whole(fields, layer) if layer == "images" else disc, **TILED)


def tiny(fields: Fields, layer: str, folder: Path) -> None:
    """100,489 objects of nine pixels."""
    y, x = np.ogrid[:4096, :4096]
    x = x - (layer == "unet") * (y // 12 % 3)
    labels = (y // 12 * 317 + x // 12 + 1) * ((y % 12 < 3) & (x % 12 < 3) & (y < 3804) & (x < 3804))
    tifffile.imwrite(folder / "slide.tif", _whole(fields, layer) if layer == "images" else labels.astype("u4"), **TILED)


def noise(fields: Fields, layer: str, folder: Path) -> None:
    """A prediction that is 30% noise and nothing else."""
    specks = (np.random.default_rng(fields.seed).random((4096, 4096)) < 0.3).astype(np.uint8)
    tifffile.imwrite(folder / "slide.tif", specks if layer == "unet" else _whole(fields, layer), **TILED)


def pieces(fields: Fields, layer: str, folder: Path) -> None:
    """26 million separate pixels, which is past the limit; and a small image, so that a run can go on."""
    dots = np.tile(np.array([[1, 0], [0, 0]], np.uint8), (5120, 5120))
    tifffile.imwrite(folder / "slide.tif", dots, **TILED)
    tifffile.imwrite(folder / "small.tif", dots[:FIELD, :FIELD])


def series(fields: Fields, layer: str, folder: Path, count: int) -> None:
    """A time series of 64 × 64 pixels in one compressed NIfTI file."""
    frames = np.array([fields.one(layer, number)[:64, :64] for number in range(count)], np.uint16)
    nibabel.save(nibabel.Nifti1Image(frames[:, None].T, np.eye(4)), folder / "series.nii.gz")


def volume(fields: Fields, layer: str, folder: Path) -> None:
    """64 × 512 × 512 voxels of 2,000 cells."""
    rng, shape = np.random.default_rng(fields.seed), (64, 512, 512)
    centres = rng.integers(2, np.array(shape) - 2, (2000, 3)) + (layer == "unet") * rng.integers(-2, 3, (2000, 3))
    seeds = np.zeros(shape, np.uint16)
    seeds[tuple(centres.T)] = np.arange(1, 2001)
    voxels = rng.integers(4096, size=shape, dtype=np.uint16) if layer == "images" else _grown(seeds)
    tifffile.imwrite(folder / "stack.ome.tif", voxels, compression="zlib", metadata={"axes": "ZYX"})


def _discs(fields: Fields, layer: str, count: int) -> np.ndarray:
    """Rows of x, y and radius, on a grid over 16384². Close neighbours share their rims."""
    across = int(count**0.5) + 1
    pitch, rng = 16384 // across, np.random.default_rng([fields.seed, LAYERS.index(layer)])
    centres = (np.column_stack(np.divmod(np.arange(count), across))[:, ::-1] + 0.5) * pitch
    return np.column_stack([centres + rng.uniform(-0.5, 0.5, (count, 2)), rng.uniform(0.35, 0.51, count) * pitch])


def geojson_cells(fields: Fields, layer: str, folder: Path) -> None:
    """A million of QuPath's cells, of 32 points each."""
    if layer == "images":
        slide(fields, layer, folder, 16384)
        return
    angles = np.arange(33) % 32 * np.pi / 16
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    cell = '{"type":"Feature","geometry":{"type":"Polygon","coordinates":[[' + ",".join(["[%.2f,%.2f]"] * 33)
    cell += ']]},"properties":{"objectType":"cell"}}'
    with (folder / "slide.geojson").open("w") as file:
        for number, (x, y, radius) in enumerate(_discs(fields, layer, 1_000_000)):
            file.write(",["[number == 0] + cell % tuple((circle * radius + (x, y)).ravel().tolist()))
        file.write("]")


def ovals(fields: Fields, layer: str, folder: Path) -> None:
    """200,000 of ImageJ's ovals."""
    if layer == "images":
        slide(fields, layer, folder, 16384)
        return
    discs = _discs(fields, layer, 200_000)
    boxes = np.hstack([discs[:, :2] - discs[:, 2:], discs[:, :2] + discs[:, 2:]]).round().astype(int).tolist()
    rois = (
        roifile.ImagejRoi(roitype=roifile.ROI_TYPE.OVAL, name=str(n), left=left, top=top, right=right, bottom=bottom)
        for n, (left, top, right, bottom) in enumerate(boxes)
    )
    roifile.roiwrite(folder / "slide.zip", rois, mode="w")


WORKLOADS: dict[str, Callable[[Fields, str, Path], None]] = {
    "one_field": functools.partial(plate, count=1),
    "plate200": functools.partial(plate, count=200),
    **{f"plate{count}k": functools.partial(plate, count=1000 * count) for count in (1, 3, 5, 20)},
    **{f"series{count}": functools.partial(series, count=count) for count in (500, 5000)},
    **{f"slide{side}k": functools.partial(slide, side=1024 * side) for side in (4, 16, 64)},
    **{make.__name__: make for make in (png_plate, lzw_strips, dense, huge, tiny, noise, pieces, volume)},
    **{make.__name__: make for make in (geojson_cells, ovals)},
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.make_workloads", description=__doc__)
    parser.add_argument("nuclei", type=Path)
    parser.add_argument("names", nargs="*", default=list(WORKLOADS), help=f"of {', '.join(WORKLOADS)}")
    parser.add_argument("--workloads", type=Path, default=Path(__file__).parent / "workloads")
    parser.add_argument("--seed", type=int, default=2)
    arguments = parser.parse_args()
    keep_freed_memory()
    fields = Fields(arguments.nuclei, arguments.seed)
    for name in arguments.names:
        for layer in LAYERS:
            (folder := arguments.workloads / name / layer).mkdir(parents=True, exist_ok=True)
            WORKLOADS[name](fields, layer, folder)
        print("Made", name)


if __name__ == "__main__":
    main()
