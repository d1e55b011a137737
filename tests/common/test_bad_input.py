import sys

import numpy as np
import pytest
import tifffile
import zarr

from segassess_common.errors import InputError
from segassess_common.overlap import scan, window_scan
from tests.common.reading import LABELS, dataset_of, printed
from tests.common.test_pictures import grey_png
from tests.support import link, segassess, use_small_windows, write_images

NOISE = np.random.default_rng(0).integers(1, 200, (64, 64), np.uint8)
GOOD = np.pad(LABELS, ((0, 31), (0, 23)))


def truncate(path):
    path.write_bytes(path.read_bytes()[:-900])


FAULTS = {
    "missing": (lambda path: path.unlink(), "has no file for the image b"),
    "shape": (lambda path: tifffile.imwrite(path, GOOD[:50]), "is 50 × 64 pixels"),
    "intensity": (lambda path: tifffile.imwrite(path, NOISE), "does not look like a label image"),
    "probability": (lambda path: tifffile.imwrite(path, NOISE / 255), "--threshold"),
    "truncated": (truncate, "damaged or truncated"),
    "empty file": (lambda path: path.write_bytes(b""), "damaged or truncated"),
    "broken link": (lambda path: (path.unlink(), link(path, "nowhere")), "No such file"),
}


@pytest.fixture
def folders(tmp_path):
    truth, *predictions = (write_images(tmp_path / name, dict.fromkeys("abc", GOOD)) for name in ("gt", "m1", "m2"))
    return {"gtDir": truth, "predDir": predictions}


@pytest.mark.parametrize(("spoil", "cause"), FAULTS.values(), ids=FAULTS)
def test_a_bad_file_stops_the_run_or_is_skipped_for_every_method(tmp_path, folders, spoil, cause):
    spoil(tmp_path / "m2" / "b.tif")
    stopped = segassess("region", tmp_path / "out", status=2, **folders)
    assert cause in stopped.text
    assert str(tmp_path / "m2") in stopped.text
    assert not list(stopped.out.iterdir())
    run = segassess("region", tmp_path / "out", onError="skip", **folders)
    assert run.table("region").select("method", "image").rows() == [(m, i) for m in ("m1", "m2") for i in "ac"]
    assert '"skipped": {\n    "b": ' in (run.out / "region.json").read_text()


def test_all_problems_come_in_one_error(tmp_path, folders):
    (tmp_path / "m1" / "a.tif").unlink()
    truncate(tmp_path / "gt" / "b.tif")
    tifffile.imwrite(tmp_path / "m2" / "c.tif", LABELS)
    assert "3 problems" in segassess("pixel", tmp_path / "out", status=2, **folders).text


def test_skipping_everything_is_an_error(tmp_path, folders):
    write_images(tmp_path / "m1", dict.fromkeys("abc", GOOD[:50]))
    assert "Every image was skipped" in segassess("pixel", tmp_path / "out", status=2, onError="skip", **folders).text


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("empty", {}, "holds no images"),
        ("absent", {}, "does not exist"),
        ("gt/*.tif", {}, r"'\*.tif' as its pattern"),
        ("gt", {"file_pattern": "*.png"}, "no image named like"),
        ("vendor", {}, r"a.dcm is not in a format.*NIfTI"),
        ("vendor/notes.txt", {}, "It reads TIFF"),
    ],
)
def test_sources_without_a_readable_image(tmp_path, folders, name, options, cause):
    for folder in ("empty", "vendor"):
        (tmp_path / folder).mkdir()
    for file in ("a.dcm", "notes.txt"):
        (tmp_path / "vendor" / file).write_text("?")
    with pytest.raises(InputError, match=cause):
        dataset_of(tmp_path / name, **options)


@pytest.mark.parametrize(
    ("shape", "hint"),
    [
        ((301, 200), "transposed"),
        ((100, 150), "rescaled, by a factor of 0.498"),
        ((800, 1204), "rescaled, by a factor of 4"),
        ((2, 200, 301), "--axes"),
        ((200, 300), "same size"),
        ((100, 301), "same size"),
    ],
)
def test_a_mismatch_says_what_it_looks_like(shape, hint):
    with pytest.raises(InputError, match=hint):
        dataset_of(np.zeros((200, 301)), np.zeros(shape))


def test_an_intensity_volume_is_refused_before_its_runs_fill_the_memory(monkeypatch):
    monkeypatch.setattr(window_scan, "encode", lambda *arguments, **options: pytest.fail("too late"))
    with pytest.raises(InputError, match="neighbouring pixels differ"):
        scan.scan_case(dataset_of(np.tile(NOISE, (8, 10, 10))).cases[0])


def test_too_many_objects(tmp_path, monkeypatch):
    use_small_windows(monkeypatch, 256)
    monkeypatch.setattr(scan, "MOST_FRAGMENTS", 500)
    folder = write_images(tmp_path / "gt", {"a": np.tile(np.eye(2, dtype=np.uint8) * [1, 0], (32, 32))}, tile=(16, 16))
    assert "over 500 separate" in segassess("pixel", tmp_path / "out", status=2, gtDir=folder, predDir=folder).text


def test_too_many_pieces_are_refused_before_they_are_held(monkeypatch):
    use_small_windows(monkeypatch, 256)
    held, add = [], scan.Stitcher.add
    monkeypatch.setattr(scan.Stitcher, "add", lambda self, *new: (add(self, *new), held.append(self.fragments)))
    dots = np.tile(np.array([[1, 0], [0, 0]], np.uint8), (32, 32))
    dots[48:] = 0  # 768 pieces, at a pace that promises 1,024
    monkeypatch.setattr(scan, "MOST_FRAGMENTS", 767)
    with pytest.raises(InputError, match="over 767 separate"):
        scan.scan_case(dataset_of(dots, dots).cases[0])
    assert max(held) < 200
    monkeypatch.setattr(scan, "MOST_FRAGMENTS", 768)
    assert len(scan.scan_case(dataset_of(dots, dots).cases[0]).truth.sums) == 768


CAPPED = """
    import resource, sys
    from pathlib import Path
    import numpy as np, psutil, zarr
    from segassess_common.errors import InputError
    from segassess_common.images import pictures, tiff
    from segassess_common.images.formats import open_file

    zarr.zeros((1, 1))[:]  # its threads start outside the cap
    cap = psutil.Process().memory_info().vms + (400 << 20)
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    for path in sorted(Path(sys.argv[1]).iterdir()):
        try:
            (image,) = open_file(path)
            print(path.name, image.reader((0,))(np.s_[0:1, 39000:39010, 0:500]).shape)
        except InputError as error:
            print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_limits_hold_under_a_memory_cap(tmp_path):
    side = 100_000
    (tmp_path / "a.png").write_bytes(grey_png(side, side, 8, [bytes(side)]))
    huge = {"shape": (side, side), "dtype": np.uint8, "compression": "zlib"}
    tifffile.imwrite(tmp_path / "b.tif", iter([b"x"]), rowsperstrip=side, bigtiff=True, **huge)
    tifffile.imwrite(tmp_path / "c.tif", np.zeros((16, 16), np.uint8), tile=(16, 16), compression="zlib")
    with tifffile.TiffFile(tmp_path / "c.tif", mode="r+") as tiff:
        for tag in ("TileWidth", "TileLength"):
            tiff.pages.first.tags[tag].overwrite(side)
    zarr.create_array(tmp_path / "d.zarr", shape=(side, side), chunks=(side, side), dtype="u1")
    zarr.create_array(tmp_path / "e.zarr", shape=(side**2, side), chunks=(64, 64), dtype="u1")
    # Files with holes, which take no room on disk.
    tifffile.imwrite(tmp_path / "f.tif", shape=(40_000, 40_000), dtype=np.uint8)
    *refused, read = printed(CAPPED, tmp_path).splitlines()
    causes = ["the image would decode to 9.3 GiB", "one strip would", "one tile would", "one chunk would", "2^40"]
    assert [cause in line for cause, line in zip(causes, refused, strict=True)] == [True] * 5, refused
    assert read == "f.tif (1, 10, 500, 1)"
