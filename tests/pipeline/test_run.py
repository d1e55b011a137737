import json
from pathlib import Path

import numpy as np
import pytest
import tifffile

from segassess.masks import cleaned_folders
from tests.support import segassess, use_small_windows


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def tables_in(folder):
    return {path.name: path.read_text("utf-8") for path in folder.glob("*.csv")}


@pytest.mark.parametrize("extra", [{}, {"dropBorder": True, "ignoreLabel": 3, "minArea": 40}], ids=["plain", "partial"])
def test_the_stages_one_by_one_give_the_same_tables(tmp_path, data, folders, extra):
    apart, masks = tmp_path / "apart", {"gtDir": folders["gtDir"], "predDir": folders["predDir"]}
    segassess("pixel", apart, **masks, **{key: extra[key] for key in extra.keys() & {"ignoreLabel"}})
    segassess("region", apart, **masks, **extra)
    segassess("features", tmp_path / "gt", segDir=data / "gt", intDir=data / "images", method="ground_truth", **extra)
    for folder in folders["predDir"]:
        segassess("features", tmp_path / folder.name, segDir=folder, intDir=data / "images", gtDir=data / "gt", **extra)
    segassess("histogram", apart, gtDir=tmp_path / "gt", predDir=[tmp_path / "careful", tmp_path / "merges"])
    for stage in ("selection", "compare"):
        segassess(stage, apart, results=apart)
    together = tables_in(segassess("run", tmp_path / "run", **folders, **extra).out)
    assert together.keys() - tables_in(apart).keys() == {"features.csv", "features_images.csv"}
    for name, text in tables_in(apart).items():
        assert together[name] == text, name


def test_tables_do_not_depend_on_workers_windows_or_the_order_of_methods(monkeypatch, tmp_path, folders):
    expected = tables_in(segassess("run", tmp_path / "one", workers=1, **folders).out)
    use_small_windows(monkeypatch, 5000)
    folders["predDir"].reverse()
    assert tables_in(segassess("run", tmp_path / "three", workers=3, **folders).out) == expected


def damage(kind, data):
    victim = data / "careful" / "field03.tif"
    if kind == "missing":
        victim.unlink()
    elif kind == "shape":
        tifffile.imwrite(victim, np.zeros((20, 30), np.uint8))
    elif kind == "intensity":
        victim.write_bytes((data / "images" / "field03.tif").read_bytes())
    elif kind == "truncated":
        victim.write_bytes(victim.read_bytes()[:9000])
    else:
        for path in victim.parent.iterdir():
            path.unlink()


CAUSES = {
    "missing": "no file",
    "shape": "20 × 30",
    "intensity": "--maskType",
    "truncated": "truncated",
    "empty": "no images",
}


@pytest.mark.parametrize(("kind", "cause"), CAUSES.items())
def test_bad_input_is_named_and_leaves_an_earlier_result_whole(tmp_path, data, folders, kind, cause):
    before = tables_in(segassess("pixel", tmp_path / "used", gtDir=data / "gt", predDir=data / "merges").out)
    damage(kind, data)
    for out in ("fresh", "used"):
        message = segassess("run", tmp_path / out, status=2, **folders).text.split("Error:")[1]
        assert cause in message
        assert "careful" in message
    assert files_in(tmp_path / "fresh") == []
    assert tables_in(tmp_path / "used") == before


@pytest.mark.parametrize("kind", ["missing", "intensity"])
def test_a_skipped_image_is_in_no_table_and_is_listed_in_the_report(tmp_path, data, folders, kind):
    damage(kind, data)
    run = segassess("run", tmp_path / "out", onError="skip", parseg=True, **folders)
    assert not any("field03" in text for text in tables_in(run.out).values())
    assert len(run.table("region")) == 2 * 5
    assert "field03" in (run.out / "report.html").read_text("utf-8")


def test_clean_up_adds_a_twin_of_each_method_and_keeps_names_inside_the_folder(tmp_path, folders):
    run = segassess("run", tmp_path / "out", removeBelow=200, method=["../up", ".."], **folders)
    found = dict(run.table("region_total").select("method", "n_pred").iter_rows())
    assert found.keys() == {"../up", "../up+cleanup", "..", "..+cleanup"}
    assert found["../up+cleanup"] == len(
        run.table("features").filter(method="../up").sql("select * from self where area >= 200")
    )
    assert found["../up+cleanup"] < found["../up"]
    assert len(list((run.out / "cleaned").glob("*/*.ome.tif"))) == 2 * 6


def test_cleaned_masks_keep_apart_where_case_does_not_count():
    folders = cleaned_folders(["unet", "UNet", "aux", "v1."], Path())
    assert sorted(folder.name.lower() for folder in folders.values()) == ["_aux", "unet-1", "unet-2", "v1_"]


KINDS = {
    "with truth": (("gtDir", "predDir", "intDir"), {"parseg": True, "fillHoles": True, "tableFormat": "parquet"}),
    "thresholds": (("intDir",), {"algorithm": "otsu,mean,triangle", "erode": 1}),
    "own masks": (("intDir", "predDir"), {}),
}


@pytest.mark.parametrize(("given", "options"), KINDS.values(), ids=KINDS)
def test_preview_lists_what_a_run_writes(tmp_path, folders, given, options):
    options = options | {name: folders[name] for name in given}
    segassess("run", tmp_path / "preview", preview=True, **options)
    assert files_in(tmp_path / "preview") == ["preview.json"]
    promised = json.loads((tmp_path / "preview" / "preview.json").read_text())["outDir"]
    assert sorted(promised) == files_in(segassess("run", tmp_path / "out", **options).out)


def test_without_ground_truth_it_recommends_a_good_mask(tmp_path, data, scenes):
    run = segassess("run", tmp_path / "out", intDir=data / "images", maskDir=tmp_path / "masks")
    assert len(run.table("parseg")) == 6 * 12
    for name, truth in scenes["gt"].items():
        for folder in ("recommended", "consensus"):
            mask = tifffile.imread(tmp_path / "masks" / folder / f"{name}.ome.tif").squeeze() > 0
            assert 2 * (mask & (truth > 0)).sum() / (mask.sum() + (truth > 0).sum()) > 0.8


@pytest.mark.parametrize(
    ("given", "options", "way_out"),
    [
        (["gtDir"], {}, "--predDir"),
        (["predDir"], {}, "--intDir"),
        (["gtDir", "predDir"], {"parseg": True}, "--intDir"),
        (["intDir"], {"threshold": 0.5}, "--predDir"),
        (["gtDir", "predDir"], {"shard": "7/7"}, "fewer shards"),
        (["gtDir", "predDir"], {"primary": "hausdorff"}, "--boundary"),
        (["gtDir", "predDir"], {"threshold": 127, "classes": "1,2"}, "--threshold"),
        (["intDir"], {"boundary": True}, "--gtDir"),
        (
            ["intDir", "predDir"],
            {"dropBorder": True},
            "--dropBorder would have no effect. Leave it out, or give --gtDir.",
        ),
        (["intDir"], {"features": "all"}, "--gtDir"),
        (["gtDir", "predDir", "intDir"], {"repeats": 5}, "--parseg"),
        (["intDir", "predDir"], {"sauvolaK": 0.3}, "leave out --predDir"),
        (["gtDir", "predDir"], {"method": ["ground_truth", "b"]}, "--method"),
        (["gtDir", "predDir"], {"primary": "region:nonsense"}, "nonsense"),
        (["gtDir", "predDir"], {"features": "nonsense"}, "nonsense"),
    ],
)
def test_requests_that_cannot_work_are_refused(tmp_path, folders, given, options, way_out):
    assert way_out in segassess("run", tmp_path / "out", status=2, **{n: folders[n] for n in given}, **options).text


def test_the_demo_finds_the_faults_that_it_built_in(tmp_path):
    run = segassess("demo", tmp_path)
    totals = run.table("region_total")
    worst = {fault: totals.sort(fault)["method"][-1] for fault in ("splits", "merges", "f1_iou50")}
    assert worst == {"splits": "splits", "merges": "merges", "f1_iou50": "careful"}
    assert run.table("pixel_total").sort("precision")["method"][0] == "too-wide"
    assert run.table("pixel_total").sort("sensitivity")["method"][0] == "misses-small"
    again = segassess("region", tmp_path / "again", gtDir=tmp_path / "data/gt", predDir=tmp_path / "data/splits")
    assert again.table("region_total").equals(totals.filter(method="splits"))
