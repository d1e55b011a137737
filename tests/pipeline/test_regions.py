"""Regions through the later stages: verdicts, groups, the report, clean-up and shards."""

import json
import re

import numpy as np
import pytest
import tifffile

from tests.common.test_regions import cells, cells_in, mask, region, write_outlines
from tests.support import segassess, write_images

SHAPE = (200, 400)
PARTS = [np.s_[y : y + 60, x : x + 60] for y in (20, 120) for x in (20, 120, 220, 320)]
NAMES = [f"p1_region{number}" for number in range(1, 9)]
LIGHT = {"features": "area,centroid_x", "workers": 1}


def slides(folder, names=("p1",), *, marked=False):
    """The options for slides of eight rectangles. `sparse` misses cells, and more of them further down."""
    labels, inside = cells(SHAPE), mask(*PARTS, shape=SHAPE)
    masks = {"exact": labels, "sparse": labels * (labels % np.where(labels < 100, 7, 4) > 1)}
    options = {"predDir": [write_images(folder / name, dict.fromkeys(names, own)) for name, own in masks.items()]}
    noise = np.random.default_rng(0).integers(0, 50, SHAPE)
    options["intDir"] = write_images(folder / "images", dict.fromkeys(names, np.uint8((labels > 0) * 150 + noise)))
    if marked:
        outlines = [each for part in PARTS for each in (region(part), *cells_in(*part))]
        return options | {"gtDir": write_outlines(folder / "gt", **dict.fromkeys(names, outlines))}
    truth = write_images(folder / "gt", dict.fromkeys(names, labels * (inside > 0)))
    return options | {"gtDir": truth, "regionDir": write_images(folder / "regions", dict.fromkeys(names, inside))}


def page(done):
    return re.sub(r"<[^>]+>", "", (done.out / "report.html").read_text(encoding="utf-8"))


def record(folder, stage):
    return json.loads((folder / f"{stage}.json").read_text())


def test_one_slide_with_eight_rectangles_gets_a_verdict_about_that_slide(tmp_path):
    options = slides(tmp_path)
    done = segassess("run", tmp_path / "out", show="p1.tif", **options, **LIGHT)
    assert done.table("overall").select("method", "best", "unit", "n_units").row(0) == ("exact", True, "region", 8)
    for words in ("in 8 regions of 1 image", "Regions of one image speak for that image", "over 8 regions"):
        assert words in page(done)
    caption = "p1_region8F1 at IoU 0.5: 1.000 overall; rows 119–180, columns 319–380"
    assert caption in re.sub(r"\n\s*", "", page(done))
    (options.pop("regionDir") / "p1.tif").unlink()  # the record has the boxes
    again = segassess("report", tmp_path / "again", results=done.out, show="p1", **options)
    pictures = [re.findall(r"base64,[\w+/]+", (each.out / "report.html").read_text("utf-8")) for each in (done, again)]
    assert len(pictures[0]) == 8 + 2 * 8  # each region once, and each method over it
    assert pictures[0] == pictures[1]


def test_what_names_an_image_holds_for_its_regions(tmp_path):
    rows = ["image,patient,zone", "p1.tif,A,core", "p2.tif,B,core", "p2_region8,,rim"]
    (tmp_path / "facts.csv").write_text("\n".join(rows))
    options = slides(tmp_path, ("p1", "p2")) | {"metadata": tmp_path / "facts.csv", "stratifyBy": "zone"}
    done = segassess("run", tmp_path / "out", groupBy="patient", **options, **LIGHT)
    expected = [("A", "core")] * 8 + [("B", "core")] * 7 + [("B", "rim")]
    assert done.table("image_groups").select("group", "stratum").rows() == expected
    for asked, groups in (
        ({"groupBy": "image"}, ["p1", "p2"]),
        ({"groupBy": "n", "filePattern": "p{n:d}"}, ["1", "2"]),
    ):
        again = segassess("compare", tmp_path / "again", results=done.out, **asked)
        assert again.table("image_groups")["group"].cast(str).to_list() == np.repeat(groups, 8).tolist()


def test_clean_up_and_parseg_take_the_whole_images(tmp_path):
    options = slides(tmp_path) | {"dilate": 1} | LIGHT
    done = segassess("run", tmp_path / "out", "--parseg", **options)
    cleaned = tifffile.imread(done.out / "cleaned" / "exact" / "p1.ome.tif")
    assert len(np.unique(cleaned)) == 201
    assert set(done.table("parseg")["image"]) == {"p1"}
    twin = done.table("pixel").filter(method="exact+cleanup")
    assert twin.select("image", "fp").rows() == [(name, np.count_nonzero(cleaned[PARTS[0]]) - 9 * 64) for name in NAMES]
    previewed = segassess("run", tmp_path / "preview", "--parseg", "--preview", **options).out / "preview.json"
    assert "cleaned/exact/p1.ome.tif" in previewed.read_text("utf-8")


@pytest.mark.parametrize("cleanup", [{}, {"dilate": 1}])
@pytest.mark.parametrize(("policy", "regions"), [("skip", 8), ("empty", 16)])
def test_a_damaged_prediction_costs_the_regions_of_its_image(tmp_path, policy, regions, cleanup):
    options = slides(tmp_path, ("p1", "p2"), marked=True)
    write_images(tmp_path / "exact", {"p2": np.full(SHAPE, np.nan, np.float32)})
    table = segassess("run", tmp_path / "out", onError=policy, **options, **cleanup, **LIGHT).table("region")
    for method in ("exact", "exact+cleanup")[: 1 + len(cleanup)]:
        assert table.filter(method=method)["tp"].to_list() == ([9] * 8 + [0] * 8)[:regions]


@pytest.mark.parametrize(("names", "marked"), [(("p1",), True), (("p1", "p2", "p3"), False)])
def test_shards_give_the_same_tables_and_regions(tmp_path, names, marked):
    options = slides(tmp_path, names, marked=marked)
    whole = segassess("region", tmp_path / "whole", **options).out
    parts = [segassess("region", tmp_path / f"part{n}", shard=f"{n}/2", **options).out for n in (1, 2)]
    joined = segassess("gather", tmp_path / "joined", results=parts).out
    for table in whole.glob("*.csv"):
        assert (joined / table.name).read_text("utf-8") == table.read_text("utf-8")
    assert record(joined, "region")["regions"] == record(whole, "region")["regions"]
    assert record(joined, "region")["regions"]["p1_region1"]["box"] == [0, 20, 20, 1, 80, 80]


def test_a_file_that_one_part_skipped_takes_its_regions_from_all(tmp_path):
    options = slides(tmp_path, ("p1", "p2")) | {"onError": "skip"}
    (tmp_path / "sparse" / "p2.tif").write_bytes(b"damaged")
    parts = [segassess("pixel", tmp_path / f"of-{f.name}", **options | {"predDir": f}).out for f in options["predDir"]]
    joined = segassess("gather", tmp_path / "joined", results=parts)
    assert joined.table("pixel")["image"].to_list() == NAMES * 2
    assert list(record(joined.out, "pixel")["regions"]) == NAMES


def test_features_finds_qupaths_regions_in_the_ground_truth(tmp_path):
    options = slides(tmp_path, marked=True)
    table = segassess(
        "features", tmp_path / "out", segDir=options["gtDir"], method="ground_truth", intDir=options["intDir"], **LIGHT
    ).table("features")
    assert table["image"].to_list() == np.repeat(NAMES, 9).tolist()
    assert table.select("label", "area", "centroid_x").row(-1) == (72, 64, 369.5)
