"""``--saveErrors``, held against the masks' pixels and the tables' counts."""

import json
from collections import Counter

import numpy as np
import polars as pl
import pytest
import tifffile
from skimage.measure import label as components
from skimage.measure import points_in_poly

import segassess as api
from segassess_common.file_names import folder_names
from segassess_common.images import windows
from segassess_common.images.formats import open_file
from segassess_common.images.masks import empty_mask
from segassess_common.images.tracing import annotation, feature_collection, rectangle
from segassess_common.overlap import scan
from segassess_report.reading.fates import NAMES
from tests.support import boxes, random_pair, segassess, write_images

VALUES = {name: fate + 1 for fate, name in NAMES.items()}
CELLS = boxes(np.s_[2:12, 2:12], np.s_[2:12, 12:20], np.s_[20:28, 2:10])
MERGED = boxes(np.s_[2:12, 2:20], np.s_[20:26, 20:26])


def exported(folder, truth, prediction, **options):
    results = api.evaluate(truth, prediction, save_errors=True, workers=1, **options)
    results.write(folder)
    return results


def features(path):
    return json.loads(path.read_bytes())["features"]


def listed(path, *names):
    return [tuple(feature["properties"][name] for name in names) for feature in features(path)]


def pixels(feature, shape):
    centres = np.indices(shape)[::-1].reshape(2, -1).T + 0.5
    inside = sum(points_in_poly(centres, np.array(ring)[:, :2]) for ring in feature["geometry"]["coordinates"])
    return inside.reshape(shape) % 2 == 1


def outlined(feature, truth, prediction):
    found = feature["properties"]
    return truth == found["gt_label"] if found["outcome"] == "fn" else prediction == found["pred_label"]


def frayed(seed):
    """With holes, objects in several parts, and parts that meet at a corner."""
    kept = np.random.default_rng(seed).random((2, 70, 90)) < 0.85
    return np.array(random_pair(seed, (70, 90), count=40)) * kept


@pytest.mark.parametrize(
    ("primary", "suffix"), [("region:f1_iou50", "_iou50"), ("region:f1", ""), ("pixel:f1", "_iou50")]
)
def test_features_are_the_headlines_counts_and_the_masks_pixels(tmp_path, primary, suffix):
    truth, prediction = frayed(1)
    results = exported(tmp_path, {"a": truth}, {"m": {"a": prediction}}, primary=primary, mask_type="labels")
    found = features(tmp_path / "errors/m/a.geojson")
    counts = Counter(feature["properties"]["outcome"] for feature in found)
    assert counts == {outcome: results.region[outcome + suffix].item() for outcome in ("tp", "fn", "fp")}
    image = np.zeros(truth.shape)
    for feature in sorted(found, key=lambda feature: outlined(feature, truth, prediction).sum())[::-1]:
        assert (pixels(feature, truth.shape) == outlined(feature, truth, prediction)).all()
        image[outlined(feature, truth, prediction)] = VALUES[feature["properties"]["fate"]]
    assert (tifffile.imread(tmp_path / "errors/m/a.tif") == image).all()
    # As napari-geojson needs them.
    assert all(each["geometry"]["type"] == "Polygon" and len(each["geometry"]["coordinates"]) <= 2 for each in found)
    assert len({(*each["properties"], *(m["name"] for m in each["properties"]["measurements"])) for each in found}) == 1


@pytest.mark.parametrize("kind", ["labels", "binary"])
def test_windows_change_nothing(tmp_path, monkeypatch, kind):
    truth, prediction = frayed(2)
    for name, step in (("whole", (1, 70, 90)), ("small", (1, 17, 23))):
        monkeypatch.setattr(scan, "window_step", lambda case, step=step: step)
        exported(tmp_path / name, {"a": truth}, {"m": {"a": prediction}}, mask_type=kind)
    for file in ("errors/m/a.geojson", "errors/m/a.tif"):
        assert (tmp_path / "whole" / file).read_bytes() == (tmp_path / "small" / file).read_bytes()
    if kind == "binary":
        numbered = components(truth > 0), components(prediction > 0)
        found = features(tmp_path / "small/errors/m/a.geojson")
        assert all((pixels(feature, truth.shape) == outlined(feature, *numbered)).all() for feature in found)


def test_our_own_reader_gets_the_same_pixels(tmp_path):
    truth = frayed(3)[0]
    exported(tmp_path, {"a": truth}, {"m": {"a": truth}}, mask_type="labels", min_area=1)
    path, shape = tmp_path / "errors/m/a.geojson", (1, *truth.shape)
    read = open_file(path)[0].fitted_to(empty_mask(shape).image).reader((0,))(windows.whole(shape))[0, ..., 0]
    assert (np.append(0, listed(path, "pred_label"))[read] == truth).all()


def test_a_volume_has_a_feature_in_each_plane_and_keeps_its_calibration(tmp_path):
    truth = np.stack([CELLS * 0, CELLS, CELLS, CELLS * (CELLS == 3), CELLS * 0]).astype(np.uint16)
    prediction = (truth > 0) * np.uint16(7) * (truth < 3) + (truth == 3) * np.uint16(9)
    sizes = {"axes": "ZYX", "PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5, "PhysicalSizeZ": 2}
    gt, m = (
        write_images(tmp_path / n, {"a": v}, ome=True, metadata=sizes) for n, v in (("gt", truth), ("m", prediction))
    )
    out = segassess("run", tmp_path / "out", gtDir=gt, predDir=m, saveErrors=True).out
    planes = []
    for feature in features(out / "errors/m/a.geojson"):
        z = feature["geometry"]["plane"]["z"]
        assert {point[2] for point in feature["geometry"]["coordinates"][0]} == {z}
        assert (pixels(feature, CELLS.shape) == outlined(feature, truth[z], prediction[z])).all()
        planes.append((feature["properties"]["gt_label"], z))
    assert sorted(planes) == [(1, 1), (1, 2), (2, 1), (2, 2), (3, 1), (3, 2), (3, 3)]
    assert open_file(out / "errors/m/a.tif")[0].geometry[:2] == ((2, 0.5, 0.5), "µm")
    with tifffile.TiffFile(out / "errors/m/a.tif") as tiff:
        assert (tiff.pages.first.colormap[:, VALUES["merged"]] >> 8).tolist() == [0xF0, 0xE4, 0x42]


def test_regions_share_a_file_in_their_images_coordinates_and_report_writes_the_same(tmp_path):
    truth, prediction = (np.tile(np.pad(mask, 8), (2, 2)) for mask in (CELLS, MERGED))
    truth, prediction = components(truth), components(prediction)
    folders = {
        "gtDir": write_images(tmp_path / "gt", {"a": truth}),
        "predDir": write_images(tmp_path / "m", {"a": prediction}),
    }
    (regions := tmp_path / "regions").mkdir()
    marks = [annotation(rectangle(*box), "Region*") for box in ((2, 50, 46, 94), (50, 2, 94, 46))]
    (regions / "a.geojson").write_bytes(feature_collection(marks))
    out = segassess("run", tmp_path / "out", regionDir=regions, saveErrors=True, **folders).out
    found = features(out / "errors/m/a.geojson")
    assert len(found) == 8
    assert all((pixels(feature, truth.shape) == outlined(feature, truth, prediction)).all() for feature in found)
    scored = np.kron([[0, 1], [1, 0]], np.ones((48, 48), bool))
    assert ((tifffile.imread(out / "errors/m/a.tif") > 0) == scored * (truth + prediction > 0)).all()
    again = segassess("report", tmp_path / "again", results=out, saveErrors=True, **folders).out
    assert features(again / "errors/m/a.geojson") == found


def test_classes_that_overlap_each_have_their_objects(tmp_path):
    truth, prediction = boxes(np.s_[2:12, 2:12], np.s_[2:12, 12:20]), boxes(np.s_[2:12, 2:20])
    exported(tmp_path, {"a": truth}, {"m": {"a": prediction}}, classes="core=2,whole=1+2")
    found = listed(tmp_path / "errors/m/a.geojson", "name", "outcome", "iou")
    assert sorted(found) == [("core", "fn", None), ("whole", "tp", 1)]


def test_overlapping_outlines_stay_whole(tmp_path):
    (folder := tmp_path / "m").mkdir()
    corners = (2, 2, 12, 12), (2, 8, 12, 20)
    (folder / "a.geojson").write_bytes(feature_collection(annotation(rectangle(*box)) for box in corners))
    exported(tmp_path / "out", {"a": CELLS}, {"m": folder})
    found = [f for f in features(tmp_path / "out/errors/m/a.geojson") if f["properties"]["outcome"] == "tp"]
    assert [pixels(feature, CELLS.shape).sum() for feature in found] == [100, 120]


def test_annotators_odd_names_previews_and_reruns(tmp_path):
    truths = [write_images(tmp_path / "ann", {"a": CELLS, "b": CELLS}), write_images(tmp_path / "bo", {"a": MERGED})]
    folders = {
        "gtDir": truths,
        "predDir": write_images(tmp_path / "m", {"a": MERGED, "b": MERGED * 0}),
        "method": "../m",
    }
    out = segassess("run", tmp_path / "out", saveErrors=True, show="a", **folders).out
    assert listed(out / "errors/ann/_._m/a.geojson", "outcome", "fate", "gt_label", "pred_label", "merged_into") == [
        ("fn", "merged", 2, None, 1),
        ("fn", "missed", 3, None, None),
        ("fp", "spurious", None, 2, None),
        ("tp", "merged", 1, 1, 1),
    ]
    assert listed(out / "errors/bo/_._m/a.geojson", "fate") == [("matched",)] * 2
    written = {path.relative_to(out).as_posix() for path in out.glob("errors/*/*/*")}
    preview = segassess("report", tmp_path / "preview", results=out, saveErrors=True, preview=True, **folders).out
    assert len(written) == 6
    assert written == set(json.loads((preview / "preview.json").read_text())["outDir"]) - {"report.html", "report.json"}
    segassess("run", out, **folders)
    assert not (out / "errors").exists()


def test_folders_differ_on_any_file_system():
    names = ["a/b", "a:b", "A_b-1", "unet", "UNet", "nul", "..", "é" * 200]
    assert list(map(folder_names(names).get, names)) == [
        "a_b-2",
        "a_b-3",
        "A_b-1",
        "unet-2",
        "UNet-1",
        "_nul",
        "__",
        "é" * 100,
    ]


def test_what_cannot_be_exported_is_refused(tmp_path):
    gt, m, other = (write_images(tmp_path / n, {"a": v}) for n, v in (("gt", CELLS), ("m", MERGED), ("other", CELLS)))
    region, pixel = (segassess(stage, tmp_path / stage, gtDir=gt, predDir=m).out for stage in ("region", "pixel"))
    for command, options, message in (
        ("report", {"results": region}, "--gtDir"),
        ("report", {"results": pixel, "gtDir": gt, "predDir": m}, "segassess region"),
        ("report", {"results": region, "gtDir": gt, "predDir": other, "method": "m"}, "not the mask that was measured"),
        ("run", {"intDir": gt}, "--gtDir"),
    ):
        assert message in segassess(command, tmp_path / "out", saveErrors=True, status=2, **options).text


def test_tables_of_format_1_give_the_same_outlines(tmp_path):
    truth, prediction = random_pair(3, (70, 90), count=70)
    folders = {
        "gtDir": write_images(tmp_path / "gt", {"a": truth}),
        "predDir": write_images(tmp_path / "m", {"a": prediction}),
    }
    scores = segassess("region", tmp_path / "scores", **folders)
    new = segassess("report", tmp_path / "new", results=scores.out, saveErrors=True, **folders).out
    scores.table("objects").select(pl.nth(range(17))).write_csv(scores.out / "objects.csv")
    assert "gt_outcome_iou50" not in scores.table("objects")
    old = segassess("report", tmp_path / "old", results=scores.out, saveErrors=True, **folders).out
    keys = "outcome", "gt_label", "pred_label"
    assert listed(old / "errors/m/a.geojson", *keys) == listed(new / "errors/m/a.geojson", *keys)


def test_blank_masks_give_empty_files(tmp_path):
    exported(tmp_path, {"a": CELLS, "b": CELLS * 0}, {"m": {"a": CELLS * 0, "b": CELLS * 0}})
    assert listed(tmp_path / "errors/m/a.geojson", "fate") == [("missed",)] * 3
    assert not features(tmp_path / "errors/m/b.geojson")
    assert not tifffile.imread(tmp_path / "errors/m/b.tif").any()
