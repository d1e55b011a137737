"""Types get the same numbers in all folders and shards, and their names reach the tables."""

import numpy as np
import polars as pl
import pytest

from tests.common.typed_scenes import qupath_json
from tests.support import segassess, write_images


@pytest.fixture
def inputs(tmp_path):
    """Folders of GeoJSON with two objects an image, from their types."""

    def write(true, predicted):
        for folder, types in (("gt", true), ("m", predicted)):
            (tmp_path / folder).mkdir()
            for image, names in enumerate(types):
                text = qupath_json([(2, 2, 8, 8), (12, 12, 20, 20)], names.split(","))
                (tmp_path / folder / f"{image}.geojson").write_text(text)
        images = write_images(tmp_path / "images", dict.fromkeys(range(len(true)), np.zeros((24, 24), np.uint8)))
        return {"gtDir": tmp_path / "gt", "predDir": tmp_path / "m", "intDir": images}

    return write


def test_names_are_numbered_alike_in_every_folder_and_shard(inputs, tmp_path):
    folders = inputs(["Tumor,Tumor", "Stroma,<i>"], ["tumor,Stroma", "Stroma,Fat"])
    parts = [segassess("region", tmp_path / f"part{i}", **folders, shard=f"{i}/2").out for i in (1, 2)]
    for run in segassess("region", tmp_path / "whole", **folders), segassess("gather", tmp_path / "all", results=parts):
        totals = pl.read_csv(run.out / "region_total.csv").select("class", "class_name", "tp", "fp", "fn")
        assert totals.rows() == [(1, "<i>", 0, 0, 1), (2, "Stroma", 1, 1, 0), (3, "Tumor", 1, 0, 1)]
    page = (segassess("report", tmp_path / "page", results=run.out).out / "report.html").read_text("utf-8")
    assert "takes <bdi>&lt;i&gt;</bdi> for <bdi>no type</bdi>" in page
    assert "<i>:" not in page


def test_types_that_share_no_name_are_refused_unless_ignored(inputs, tmp_path):
    folders = inputs(["Tumor,Stroma"], ["Positive,Negative"])
    assert "--ignoreTypes" in segassess("region", tmp_path / "out", **folders, status=2).text
    assert segassess("region", tmp_path / "out", "--ignoreTypes", **folders).table("region")["tp"].to_list() == [2]


@pytest.mark.parametrize(("true", "predicted"), [("Tumor,Stroma", ","), ("Nucleus,Nucleus", "Cell,Dead"), (",", "A,B")])
def test_types_count_only_if_both_sides_have_them(inputs, tmp_path, true, predicted):
    run = segassess("region", tmp_path / "out", **inputs([true], [predicted]))
    assert run.table("region").select("class", "tp").rows() == [(1, 2)]
