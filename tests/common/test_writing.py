import subprocess
import sys
import zlib

import numpy as np
import pytest
import tifffile

from segassess_common.errors import InputError
from segassess_common.images import tiff_writer, writing
from segassess_common.images.formats import open_file
from segassess_common.images.geometry import PATIENT, Geometry
from segassess_common.images.tiff_segments import TiffImage
from segassess_common.images.windows import grown
from segassess_common.images.writing import cache_for_writing, mask_windows, write_mask, write_masks, written_mask

SHAPES = [(1, 1, 1), (1, 37, 3), (1, 1030, 2050), (3, 20, 4), (9, 1, 50), (3, 5, 1), (4, 3, 3), (10, 1025, 130)]
TYPES = ["uint8", "uint16", "uint32", "int8", "int16", "int32", "float32", "float64"]


@pytest.fixture
def bfio(monkeypatch):
    """bfio falls back on Java, and downloads Bio-Formats, for any file that its own reader refuses."""
    bfio = pytest.importorskip("bfio")

    def refuse(*_, **__):
        pytest.fail("bfio asked for Java")

    for name in ("JavaReader", "JavaWriter", "start"):
        monkeypatch.setattr(bfio.backends, name, refuse)
    return bfio


def pattern(shape, dtype="uint8"):
    z, y, x = np.indices(shape, sparse=True)
    return ((z * 31 + y // 3 * 7 + x // 5) % 101 * (np.iinfo(dtype).max // 100 if "int" in dtype else 1)).astype(dtype)


def read_whole(path):
    mask = written_mask(path)
    return mask.reader()(tuple(slice(0, size) for size in mask.image.shape))


@pytest.mark.parametrize(("shape", "dtype"), [(s, "uint8") for s in SHAPES] + [((2, 9, 11), t) for t in TYPES[1:]])
def test_bfio_and_we_read_what_we_write(bfio, tmp_path, shape, dtype):
    pixels, path = pattern(shape, dtype), tmp_path / "sub" / "a b.c &é.ome.tif"
    write_mask(path, shape, dtype, pixels.__getitem__, threads=2)
    np.testing.assert_array_equal(read_whole(path), pixels, strict=True)
    if shape[0] > 2 and not hasattr(tifffile.TiffFrame, "_nextifd"):
        pytest.skip("from the third plane on, bfio 2.5 calls a method that this tifffile no longer has")
    with bfio.BioReader(path, backend="python", max_workers=1) as reader:
        theirs = reader.read().reshape(*shape[1:], shape[0]).transpose(2, 0, 1)
    np.testing.assert_array_equal(theirs, pixels, strict=True)


@pytest.mark.parametrize("shape", [(1, 40, 50), (3, 1030, 70)])
def test_we_read_what_bfio_writes(bfio, tmp_path, shape):
    pixels, path = pattern(shape, "uint16"), tmp_path / "a.ome.tif"
    with bfio.BioWriter(path, backend="python", Z=shape[0], Y=shape[1], X=shape[2], dtype=np.uint16) as writer:
        writer.write(pixels.transpose(1, 2, 0)[..., None, None])
    np.testing.assert_array_equal(read_whole(path), pixels, strict=True)


def test_the_metadata_is_valid_and_holds_the_pixel_size(bfio, tmp_path):
    import ome_types

    shape, spacing, path = (2, 1, 60_000), (2.5, 0.125, 0.1), tmp_path / "wide slide.ome.tif"
    geometry = Geometry(
        spacing, "µm", space=PATIENT, origin=(1, 2.5, -3), directions=((0, 0, 1), (0, -1, 0), (1, 0, 0))
    )
    write_mask(path, shape, np.uint8, pattern(shape).__getitem__, geometry)
    assert written_mask(path).image.geometry == geometry
    ome_types.validate_xml(tifffile.tiffcomment(path))
    with bfio.BioReader(path, backend="python") as reader:
        assert (reader.physical_size_z[0], reader.physical_size_y[0], reader.physical_size_x[0]) == spacing


def test_padding_holds_nothing_of_our_memory(tmp_path):
    shape, path = (1, 1030, 20), tmp_path / "a.ome.tif"
    leftovers = [np.full((1024, 1024), 77, np.uint8) for _ in range(8)]
    del leftovers
    write_mask(path, shape, np.uint8, np.ones(shape, np.uint8).__getitem__)
    with tifffile.TiffFile(path) as tiff:
        page = tiff.pages.first
        tiles = [
            zlib.decompress(data) for data, _ in tiff.filehandle.read_segments(page.dataoffsets, page.databytecounts)
        ]
    assert sum(map(sum, tiles)) == 1030 * 20


def test_a_large_mask_waits_on_disk_and_is_a_bigtiff(bfio, tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "SCRATCH_IN_MEMORY", 1000)
    monkeypatch.setattr(tiff_writer, "BIGTIFF_BYTES", 1000)
    pixels, path = pattern((2, 1030, 40)), tmp_path / "a.ome.tif"
    write_mask(path, pixels.shape, np.uint8, pixels.__getitem__)
    assert list(tmp_path.iterdir()) == [path]
    with tifffile.TiffFile(path) as tiff:
        assert tiff.is_bigtiff
    with bfio.BioReader(path, backend="python") as reader:
        np.testing.assert_array_equal(reader.read().transpose(2, 0, 1), pixels)


def test_the_bytes_do_not_depend_on_the_threads(tmp_path):
    pixels = pattern((1, 2100, 2100))
    for threads in (1, 3):
        write_mask(tmp_path / f"{threads}.ome.tif", pixels.shape, np.uint8, pixels.__getitem__, threads=threads)
    assert (tmp_path / "1.ome.tif").read_bytes() == (tmp_path / "3.ome.tif").read_bytes()


def test_a_failure_leaves_no_file(tmp_path):
    def tiles(window):
        if window[2].start:
            raise InputError("damaged")
        return np.ones((2, 1, 1024, 1024), np.uint8)

    with pytest.raises(InputError, match="damaged"):
        write_masks([tmp_path / "a.ome.tif", tmp_path / "b.ome.tif"], (1, 1024, 1100), np.uint8, tiles)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("layout", [{"rowsperstrip": 7}, {"rowsperstrip": 5000}, {"tile": (256, 256)}])
@pytest.mark.parametrize("margin", [0, 15])
def test_the_cache_decodes_each_strip_or_tile_once(tmp_path, monkeypatch, layout, margin):
    tifffile.imwrite(tmp_path / "a.tif", np.ones((2200, 3100), np.uint8), compression="zlib", **layout)
    (image,), decoded, decode = open_file(tmp_path / "a.tif"), [], TiffImage._decode_plain
    monkeypatch.setattr(TiffImage, "_decode_plain", lambda *arguments: decoded.append(1) or decode(*arguments))
    read = image.reader((0,), cache_for_writing(image, margin))
    for window in mask_windows(image.shape):
        read(grown(window, (0, margin, margin), image.shape)[0])
    assert len(decoded) == image.segments[..., 0].size


def test_writing_does_not_import_bfio(tmp_path):
    script = """
import pathlib, sys, numpy
from segassess_common.images.geometry import PATIENT, Geometry
from segassess_common.images.writing import write_mask
write_mask(pathlib.Path("a.ome.tif"), (1, 2, 2), "uint8", lambda window: numpy.ones((1, 2, 2)))
assert "bfio" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
