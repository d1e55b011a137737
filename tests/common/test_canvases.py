"""Outlines on both sides take their size from the images, in each stage and workflow."""

import json

import numpy as np
import pytest
import tifffile

from segassess_common.tables.files import read_table
from tests.shipping.support import CWLTOOL, assert_same_tables, needs_cwltool, run_directly, run_workflow
from tests.support import segassess, write_images


@pytest.fixture
def drawn(tmp_path):
    """A 10 x 10 square, and the same two pixels to the right, on images of 30 x 40."""
    for side, left in (("gt", 5), ("pred", 7)):
        ring = [[left, 5], [left + 10, 5], [left + 10, 15], [left, 15], [left, 5]]
        (tmp_path / side).mkdir()
        for name in "ab":
            (tmp_path / side / f"{name}_{side}.geojson").write_text(
                json.dumps({"type": "Polygon", "coordinates": [ring]})
            )
    pixels = np.arange(1200, dtype=np.uint16).reshape(30, 40)
    images = write_images(tmp_path / "images", dict.fromkeys("ab", pixels))
    return {"gtDir": tmp_path / "gt", "predDir": [tmp_path / "pred"], "intDir": images}


@pytest.mark.parametrize(("stage", "expected"), [("pixel", {"tp": 160, "tn": 2160}), ("region", {"tp": 2, "fn": 0})])
def test_scoring(tmp_path, drawn, stage, expected):
    total = read_table(segassess(stage, tmp_path / "out", **drawn).out / f"{stage}_total.csv")
    assert total.select(*expected).to_dicts() == [expected]


def test_cleaned_masks_keep_their_own_names(tmp_path, drawn):
    out = segassess("cleanup", tmp_path / "out", segDir=drawn["gtDir"], intDir=drawn["intDir"], erode=1).out
    mask = tifffile.imread(out / "a_gt.ome.tif").squeeze()
    assert (mask.shape, np.count_nonzero(mask)) == ((30, 40), 64)


def test_cleanup_needs_an_image_only_where_no_mask_gives_the_size(tmp_path, drawn):
    masks = write_images(tmp_path / "masks", dict.fromkeys("ac", np.ones((3, 3), np.uint8)))
    out = segassess("cleanup", tmp_path / "out", segDir=masks, intDir=drawn["intDir"], erode=1).out
    assert sorted(path.name for path in out.glob("*.tif")) == ["a.ome.tif", "c.ome.tif"]


@needs_cwltool
def test_the_workflow_hands_each_step_the_images_and_only_the_options_that_it_uses(tmp_path, drawn):
    options = drawn | {"method": ["m"], "shards": 1, "dilate": 1, "spacing": 2, "distanceUnit": "mm", "seed": 3}
    options |= {"gtPattern": "*_gt.geojson", "predPattern": "*_pred.geojson", "filePattern": "?.*"}
    out, _ = run_workflow([*CWLTOOL, "--no-container"], "assess-sharded", tmp_path, options)
    assert "pixel.csv" in assert_same_tables(out, run_directly(tmp_path, options))
