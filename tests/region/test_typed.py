"""Typed scores against brute force, from every format that holds types."""

import json
from collections import Counter

import numpy as np
import polars as pl
import pytest
import tifffile
from polars.testing import assert_frame_equal

from segassess import evaluate, region_metrics
from tests.common.typed_scenes import (
    TYPES,
    as_pannuke,
    hovernet_json,
    listed_types,
    qupath_json,
    scene,
    stacks,
    write_mat,
)
from tests.support import boxes, segassess, use_small_windows, write_images

TRUTH, PREDICTION = stacks()
CLASSES = range(1, TYPES + 1)
TISSUES = ["Colon", "Skin", "Colon", "Colon", "Skin"]


def pairs(true, predicted):
    found = {}
    for t in np.unique(true)[1:]:
        for p in np.unique(predicted)[1:]:
            if (iou := ((true == t) & (predicted == p)).sum() / ((true == t) | (predicted == p)).sum()) > 0.5:
                found[t, p] = iou
    return found


def panoptic(true, predicted, cls=None):
    """The sum of IoUs, and the true and predicted objects."""
    true, predicted = (image[..., 0] * (cls is None or image[..., 1] == cls) for image in (true, predicted))
    return np.array([sum(pairs(true, predicted).values()), len(np.unique(true)) - 1, len(np.unique(predicted)) - 1])


def pq(sums):
    return 2 * sums[..., 0] / (sums[..., 1] + sums[..., 2])


def brute_force(tissues):
    sums = np.array([[panoptic(TRUTH[i], PREDICTION[i], cls) for cls in (None, *CLASSES)] for i in range(len(TRUTH))])

    def pannuke(rows):
        by_image = {i: pq(own[own[:, 1] > 0]).mean() for i, own in enumerate(rows) if own[:, 1].any()}
        return np.mean([np.mean([v for i, v in by_image.items() if tissues[i] == each]) for each in set(tissues)])

    return pq(sums[:, 1:].sum(axis=0)).mean(), pannuke(sums[:, 1:]), pannuke(sums[:, :1])


EXPECTED = brute_force([""] * len(TRUTH))


def save(path, array):
    path.parent.mkdir(exist_ok=True)
    np.save(path, array)
    return path


@pytest.fixture
def conic(tmp_path):
    return {
        "gtDir": save(tmp_path / "labels.npy", TRUTH),
        "predDir": save(tmp_path / "net.npy", PREDICTION),
        "minArea": 0,
    }


def mpq(run):
    return pytest.approx(run.table("mpq").drop("method").row(0))


def test_conic_arrays_are_separate_images_with_the_scores_of_brute_force(conic, tmp_path):
    run = segassess("region", tmp_path / "out", "--boundary", **conic)
    assert mpq(run) == EXPECTED
    assert "series" not in json.loads((run.out / "region.json").read_text())
    confusion = Counter()
    for true, predicted in zip(TRUTH, PREDICTION, strict=True):
        of_true, of_predicted = (dict(zip(*listed_types(image), strict=True)) for image in (true, predicted))
        confusion.update((of_true.pop(t), of_predicted.pop(p)) for t, p in pairs(true[..., 0], predicted[..., 0]))
        confusion.update([*((cls, None) for cls in of_true.values()), *((None, cls) for cls in of_predicted.values())])
    assert {row[1:3]: row[3] for row in run.table("object_confusion_total").rows()} == confusion
    # Every metric of a type is that of its objects alone, and without types that of all.
    keywords = {"min_area": 0, "mask_type": "labels", "boundary": True}
    for cls in (None, *CLASSES):
        alone = region_metrics(
            *(a[0, ..., 0] * (cls is None or a[0, ..., 1] == cls) for a in (TRUTH, PREDICTION)), **keywords
        )
        table = run.table("region").filter(pl.col("class") == cls) if cls else run.table("region_untyped")
        alone = {name: value for name, value in alone.items() if name in table.columns}
        assert len(alone) > 40
        row = table.select(list(alone)).cast(float).fill_null(np.nan).row(0, named=True)
        assert row == pytest.approx(alone, nan_ok=True)


def test_shards_and_windows_change_nothing(conic, tmp_path, monkeypatch):
    whole = segassess("region", tmp_path / "whole", **conic)
    use_small_windows(monkeypatch, 400)
    parts = [segassess("region", tmp_path / f"part{i}", **conic, shard=f"{i}/6").out for i in range(1, 7)]
    joined = segassess("gather", tmp_path / "joined", results=parts)
    for path in whole.out.glob("*.csv"):
        assert_frame_equal(joined.table(path.stem), whole.table(path.stem))


def test_pannuke_is_averaged_by_tissue_and_reported_by_name(tmp_path):
    save(tmp_path / "fold" / "masks.npy", as_pannuke(TRUTH))
    save(tmp_path / "fold" / "types.npy", np.array(TISSUES))
    save(tmp_path / "fold" / "images.npy", np.random.default_rng(0).random((*TRUTH.shape[:3], 3)))
    methods = [save(tmp_path / "net.npy", as_pannuke(PREDICTION)[..., :5]), save(tmp_path / "same.npy", TRUTH)]
    fold = tmp_path / "fold"
    run = segassess("run", tmp_path / "out", gtDir=fold, intDir=fold, predDir=methods, minArea=0)
    assert mpq(run) == brute_force(TISSUES) != EXPECTED
    assert run.table("mpq").row(1)[1:] == (1, 1, 1)
    assert pl.read_csv(run.out / "ranking.csv").filter(pl.col("class") == 4)["class_name"][0] == "Dead"
    assert run.table("overall")["metrics"][0] == "region:f1_iou50"
    page = (run.out / "report.html").read_text("utf-8")
    assert "gives none of those the wrong type" in page
    assert "Most often it takes <bdi>" in page


@pytest.mark.parametrize(("true", "predicted"), [("consep", "hovernet"), ("lizard", "in_use"), ("by_label", "consep")])
def test_mat_files(tmp_path, true, predicted):
    for folder, stack, style in (("gt", TRUTH, true), ("net", PREDICTION, predicted)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "settings.json").write_text('{"nr_types": 6}')
        for name, image in enumerate(stack):
            write_mat(tmp_path / folder / f"{name}.mat", image, style, do_compression=folder == "gt")
    run = segassess("region", tmp_path / "out", gtDir=tmp_path / "gt", predDir=tmp_path / "net", minArea=0)
    assert mpq(run) == EXPECTED
    assert "settings" not in run.text


def test_class_maps_beside_instance_maps(tmp_path):
    for name, (true, predicted) in enumerate(zip(TRUTH, PREDICTION, strict=True)):
        write_images(tmp_path / "gt", {f"{name}": true[..., 0], f"{name}_class": true[..., 1]})
        write_images(tmp_path / "net" / "nuclei", {f"{name}": predicted[..., 0]})
        write_images(tmp_path / "net" / "types", {f"{name}": predicted[..., 1]})
    inputs = {"gtDir": tmp_path / "gt", "predDir": tmp_path / "net", "classPattern": "*_class.tif,net=types/*"}
    assert mpq(segassess("region", tmp_path / "out", **inputs, minArea=0)) == EXPECTED
    tifffile.imwrite(tmp_path / "net" / "types" / "1.tif", np.ones((4, 4), np.uint8))
    (tmp_path / "net" / "types" / "2.tif").unlink()
    text = " ".join(segassess("region", tmp_path / "out", **inputs, status=2).text.split())
    assert "is 4 × 4 pixels" in text
    assert "has no class map" in text


def test_arrays_in_python():
    five = evaluate(as_pannuke(TRUTH)[..., :5], as_pannuke(PREDICTION)[..., :5], min_area=0)
    assert five.mpq.row(0)[1:] == pytest.approx(EXPECTED)
    for convert in (np.asarray, as_pannuke):
        results = evaluate(convert(TRUTH), convert(PREDICTION), min_area=0)
        assert results.mpq.row(0)[1:] == pytest.approx(EXPECTED)
        by_type = region_metrics(convert(TRUTH)[0], convert(PREDICTION)[0], min_area=0)
        assert {cls: found["pq"] for cls, found in by_type.items()} == pytest.approx(
            {cls: pq(panoptic(TRUTH[0], PREDICTION[0], cls)) for cls in np.unique(TRUTH[0, ..., 1])[1:]}
        )
    assert "Neoplastic" in results.region["class_name"]


def test_the_type_channel_alone_is_refused(conic, tmp_path):
    for options in ({}, {"axes": "TYXC"}):
        run = segassess("region", tmp_path / "out", **conic, **options, maskChannel=1, inputClasses=6, status=2)
        assert "joins touching" in " ".join(run.text.split())
    alone = conic | {"predDir": save(tmp_path / "types_only.npy", PREDICTION[..., 1])}
    assert "--classPattern" in segassess("region", tmp_path / "out", **alone, inputClasses=6, status=2).text


def test_an_instance_map_that_is_none_is_refused(tmp_path):
    dots = boxes(*(np.s_[y : y + 2, x : x + 2] for y in range(2, 28, 6) for x in range(2, 28, 6)))
    write_mat(tmp_path / "true.mat", np.dstack([dots, dots > 0]), "consep")
    write_mat(tmp_path / "binary.mat", np.dstack([dots > 0, dots]), "consep")
    with pytest.raises(ValueError, match="should be an instance map"):
        evaluate(tmp_path / "true.mat", tmp_path / "binary.mat")


def test_two_sets_of_labels_are_not_taken_for_types():
    true, predicted = scene(0)
    for second in (predicted[..., 0], np.roll(true[..., 0], 1, axis=0), (true[..., 0] > 0) * 255):
        with pytest.raises(ValueError, match="has 2 channels"):
            region_metrics(np.dstack([true[..., 0], second]), true[..., 0])


def test_a_method_without_types_gets_the_scores_that_ignore_them(conic, tmp_path):
    typed = segassess("region", tmp_path / "typed", **conic)
    plain = save(tmp_path / "plain.npy", PREDICTION[..., 0])
    alone = segassess("region", tmp_path / "alone", **conic | {"predDir": plain})
    assert_frame_equal(alone.table("region").drop("method", "class"), typed.table("region_untyped").drop("method"))
    both = segassess("run", tmp_path / "both", **conic | {"predDir": [conic["predDir"], plain]})
    assert both.table("region_total")["pq"].to_list() == [typed.table("region_untyped_total")["pq"].item()] * 2
    assert mpq(both) == EXPECTED
    assert both.table("mpq").row(1)[1:] == (None, None, pytest.approx(EXPECTED[2]))
    assert "--ignoreTypes" in segassess("gather", tmp_path / "joined", results=[typed.out, alone.out], status=2).text


def test_hovernet_contours_and_qupath_classifications(tmp_path):
    labels = boxes(np.s_[2:8, 2:8], np.s_[2:8, 8:14], np.s_[20:30, 4:9])
    corners = [(2, 2, 8, 8), (8, 2, 14, 8), (4, 20, 9, 30)]
    write_mat(tmp_path / "a.mat", np.dstack([labels, np.array([0, 1, 1, 2])[labels]]), "consep")
    contours = [[[x, y], [x, b - 1], [r - 1, b - 1], [r - 1, y]] for x, y, r, b in corners]
    (tmp_path / "a.json").write_text(hovernet_json(zip(contours, [1, 2, 2], strict=True)))
    run = segassess("region", tmp_path / "out", gtDir=tmp_path / "a.mat", predDir=tmp_path / "a.json")
    assert mpq(run) == (2 / 3, 2 / 3, 1)
    for name, types in (("true", ["Tumor", "Tumor", "Stroma"]), ("given", ["Tumor", "Stroma", "Stroma"])):
        (tmp_path / f"{name}.geojson").write_text(qupath_json(corners, types))
    tifffile.imwrite(tmp_path / "a.tif", labels)
    results = evaluate(tmp_path / "true.geojson", tmp_path / "given.geojson", intensity=tmp_path / "a.tif")
    assert results.object_confusion_total.select("gt_class_name", "pred_class_name", "objects").rows() == [
        ("Stroma", "Stroma", 1),
        ("Tumor", "Stroma", 1),
        ("Tumor", "Tumor", 1),
    ]
    refused = segassess(
        "region", tmp_path / "out", gtDir=tmp_path / "a.mat", predDir=tmp_path / "true.geojson", status=2
    )
    assert "Tumor" in refused.text


def test_cleaned_masks_keep_their_types(conic, tmp_path):
    run = segassess("run", tmp_path / "run", **conic, removeBelow=1)
    assert run.table("mpq").drop("method").rows() == [pytest.approx(EXPECTED)] * 2
    named = save(tmp_path / "named.npy", as_pannuke(PREDICTION))
    cleaned = segassess("cleanup", tmp_path / "cleaned", segDir=named, removeBelow=1).out
    assert mpq(segassess("region", tmp_path / "out", **conic | {"predDir": cleaned})) == EXPECTED


def test_features_that_ran_apart_drop_their_types_as_one_run_would(conic, tmp_path):
    truth, plain = conic["gtDir"], save(tmp_path / "plain.npy", PREDICTION[..., 0])
    parts = [
        segassess("features", tmp_path / "true", segDir=truth, method="ground_truth").out,
        segassess("features", tmp_path / "predicted", segDir=plain, gtDir=truth).out,
    ]
    joined = segassess("gather", tmp_path / "joined", results=parts)
    expected = evaluate(truth, {"plain": plain})
    for name in ("features", "features_images"):
        assert_frame_equal(joined.table(name), expected.tables[name], check_dtypes=False)
