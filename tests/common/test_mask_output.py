import errno
import json
import os
import subprocess
import sys

import numpy as np
import pytest
import tifffile

from segassess_common.output import moves
from tests.support import boxes, link, segassess, write_images

IMAGES = {"a": boxes(np.s_[4:14, 4:14]), "b.1": boxes(np.s_[9:20, 9:20])}
INPUT_OPTION = {"threshold": "intDir", "cleanup": "segDir", "consensus": "predDir"}


def files(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


@pytest.fixture
def folder(tmp_path):
    return write_images(tmp_path / "in", IMAGES)


@pytest.mark.parametrize(
    ("stage", "options"),
    [("threshold", {}), ("threshold", {"algorithm": "otsu"}), ("cleanup", {"erode": 1}), ("consensus", {})],
)
def test_preview_lists_what_a_run_writes(tmp_path, folder, stage, options):
    options = options | {INPUT_OPTION[stage]: folder}
    segassess(stage, tmp_path / "preview", "--preview", **options)
    segassess(stage, tmp_path / "out", **options)
    assert files(tmp_path / "preview") == ["preview.json"]
    assert sorted(json.loads((tmp_path / "preview/preview.json").read_text())["outDir"]) == files(tmp_path / "out")


@pytest.mark.parametrize("where", ["out", "out/deep/er", "elsewhere"])
def test_masks_go_to_the_mask_folder(tmp_path, folder, where):
    for _ in range(2):
        segassess("consensus", tmp_path / "out", predDir=folder, maskDir=tmp_path / where)
    assert [name for name in files(tmp_path) if ".ome" in name] == [f"{where}/{name}.ome.tif" for name in IMAGES]
    assert (tmp_path / "out/consensus.csv").exists()
    segassess("consensus", tmp_path / "out", "--preview", predDir=folder, maskDir=tmp_path / where)
    listed = json.loads((tmp_path / "out/preview.json").read_text())["outDir"]
    assert {tmp_path / "out" / name for name in listed} >= {tmp_path / where / f"{name}.ome.tif" for name in IMAGES}


@pytest.mark.parametrize("where", ["out", "elsewhere"])
def test_a_run_keeps_the_earlier_masks_that_it_reads(tmp_path, folder, where):
    options = {"intDir": folder, "maskDir": tmp_path / where}
    segassess("run", tmp_path / "out", algorithm="otsu,mean", **options)
    segassess("run", tmp_path / "out", predDir=tmp_path / where / "candidates/otsu", **options)
    assert files(tmp_path / where / "candidates") == [f"otsu/{name}.ome.tif" for name in IMAGES]


def test_a_failed_run_leaves_the_earlier_masks(tmp_path, folder):
    segassess("consensus", tmp_path / "out", predDir=folder, maskDir=tmp_path / "masks")
    before = {name: (tmp_path / "masks" / name).read_bytes() for name in files(tmp_path / "masks")}
    write_images(folder, {"a": boxes(np.s_[:3]), "b.1": np.full((32, 32), 0.5)})
    segassess("consensus", tmp_path / "out", predDir=folder, maskDir=tmp_path / "masks", status=2)
    assert {name: (tmp_path / "masks" / name).read_bytes() for name in files(tmp_path / "masks")} == before


@pytest.mark.parametrize("noise", [0, 0.3], ids=["when closing", "when writing"])
def test_a_full_disk_gives_one_message_and_no_mask(tmp_path, noise):
    resource = pytest.importorskip("resource")
    folder = write_images(tmp_path / "in", {"a": np.random.default_rng(0).random((300, 300)) <= noise})
    done = subprocess.run(
        [sys.executable, "-m", "segassess_threshold", "--quiet", "--intDir", folder, "--outDir", tmp_path / "out"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1), done.stderr
    assert "Free some space" in done.stderr
    assert not files(tmp_path / "out")


@pytest.mark.parametrize("stage", INPUT_OPTION)
def test_masks_never_land_among_the_inputs(tmp_path, folder, stage):
    link(tmp_path / "link", folder)
    options = {"consensus": {"maskDir": tmp_path / "link"}, "threshold": {"algorithm": "otsu"}}.get(stage, {})
    out = tmp_path / ("out" if stage == "consensus" else "link")
    assert "among the inputs" in segassess(stage, out, **options, **{INPUT_OPTION[stage]: folder}, status=2).text
    assert files(folder) == ["a.tif", "b.1.tif"]


def test_an_input_that_links_to_an_earlier_result_is_not_overwritten(tmp_path, folder):
    segassess("cleanup", tmp_path / "out", segDir=folder)
    (tmp_path / "links").mkdir()
    link(tmp_path / "links/a.ome.tif", tmp_path / "out/a.ome.tif")
    assert "overwritten" in segassess("cleanup", tmp_path / "out", segDir=tmp_path / "links", erode=2, status=2).text
    assert np.array_equal(tifffile.imread(tmp_path / "out/a.ome.tif"), IMAGES["a"])


@pytest.mark.parametrize("stage", INPUT_OPTION)
def test_masks_carry_the_pixel_size(tmp_path, stage):
    volume = np.stack([IMAGES["a"]] * 2)
    metadata = {"axes": "ZYX", "unit": "um", "spacing": 3.0}
    folder = write_images(tmp_path / "in", {"a": volume}, imagej=True, resolution=(4, 2), metadata=metadata)
    segassess(stage, tmp_path / "out", **{INPUT_OPTION[stage]: folder})
    pixels = tifffile.xml2dict(tifffile.tiffcomment(next((tmp_path / "out").rglob("a.ome.tif"))))["OME"]["Image"][
        "Pixels"
    ]
    assert [pixels[f"PhysicalSize{axis}"] for axis in "ZYX"] == [3, 0.5, 0.25]


def contents(*folders):
    return {(folder.name, name): (folder / name).read_bytes() for folder in folders for name in files(folder)}


def test_masks_and_tables_in_two_folders_are_replaced_together(tmp_path, folder, monkeypatch):
    out, masks = tmp_path / "out", tmp_path / "masks"
    segassess("consensus", out, predDir=folder, maskDir=masks)
    before = contents(out, masks)
    write_images(folder, {"a": boxes(np.s_[:3]), "c": boxes(np.s_[:5])})
    move, moved = moves._move, []

    def fail_once(source, target):
        moved.append(target)
        if len(moved) == failing:
            # What a kill would leave now: a table only beside the masks that it describes.
            now = {key: data for key, data in contents(out, masks).items() if ".segassess" not in key[1]}
            if ("out", "consensus.csv") in now and ("masks", "c.ome.tif") in now:
                assert now["out", "consensus.csv"] != before["out", "consensus.csv"]
            raise OSError(errno.EIO, "I/O error")
        move(source, target)

    monkeypatch.setattr(moves, "_move", fail_once)
    for failing in range(1, 12):  # noqa: B007  five files leave and six arrive
        moved.clear()
        segassess("consensus", out, predDir=folder, maskDir=masks, status=2)
        assert contents(out, masks) == before
    failing = 0
    assert len(segassess("consensus", out, predDir=folder, maskDir=masks).table("consensus")) == 3
    assert files(masks) == ["a.ome.tif", "b.1.ome.tif", "c.ome.tif", "consensus.json"]
