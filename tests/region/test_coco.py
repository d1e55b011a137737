"""COCO files: their masks and their figures against pycocotools, and what is wrong with broken ones."""

import contextlib
import io
import json

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from segassess import evaluate
from segassess_common.collection.coco import list_coco
from segassess_common.errors import InputError
from segassess_common.images.coco_runs import decode
from segassess_common.images.windows import whole
from segassess_region.average_precision import SUMMARY
from tests.support import DATA, needs_data, segassess, use_small_windows, write_images

HEIGHT, WIDTH = 120, 150
TABLES = ("coco", "coco_classes", "coco_curves", "coco_counts", "coco_detections")


def counts_of(mask):
    changes = np.flatnonzero(np.diff(mask.T.ravel(), prepend=False))
    return {"size": list(mask.shape), "counts": np.diff([0, *changes, mask.size]).tolist()}


def box(left, top, right, bottom):
    return [[left, top, right, top, right, bottom, left, bottom]]


def drawn(segmentations, height, width):
    layers = np.zeros((len(segmentations), height, width), int)
    for y, start, stop, owner in decode(json.dumps(segmentations).encode(), height, width):
        layers[owner, y, start:stop] += 1
    return layers


def collection(seed):
    """Boxes of all sizes that crowd each other, with crowds, empty masks, equal scores and images without results."""
    rng = np.random.default_rng(seed)
    ids = rng.permutation(50)[:6].tolist()
    images = [
        {"id": id_, "file_name": f"train/f{n}.jpg", "height": HEIGHT, "width": WIDTH} for n, id_ in enumerate(ids)
    ]
    annotations, results = [], []
    for image in ids[:-1]:
        for _ in range(rng.integers(3, 12)):
            corner, size = (
                rng.integers(0, 5, 2) * 4,
                rng.choice([0, 8, 12, 32, 36, 96, 100]) + rng.integers(0, 2, 2) * 4,
            )
            common = {"image_id": image, "category_id": int(rng.choice([0, 3, 7]))}
            stated = {"id": len(annotations) + 1, "area": float(size.prod()), "iscrowd": int(rng.random() < 0.15)}
            annotations.append(common | stated | {"segmentation": box(*corner.tolist(), *(corner + size).tolist())})
            for _ in range(rng.integers(4) * (image != ids[0])):
                (left, top), (right, bottom) = (
                    corner + rng.integers(0, 2, 2) * 2,
                    corner + size + rng.integers(0, 2, 2) * 4,
                )
                mask = np.zeros((HEIGHT, WIDTH), bool)
                mask[top:bottom, left:right] = True
                results.append(common | {"segmentation": counts_of(mask), "score": int(rng.integers(1, 6)) / 5})
    results += [own | {"image_id": ids[-1]} for own in results[:2]]
    categories = [{"id": id_, "name": name} for id_, name in ((0, "cell"), (3, "debris"), (7, "vessel"), (9, "rare"))]
    return {"info": {}, "images": images, "annotations": annotations, "categories": categories}, results


def write(folder, truth, results):
    for name, content in (("truth", truth), ("results", results)):
        (folder / f"{name}.json").write_text(json.dumps(content))
    return {"gtDir": folder / "truth.json", "predDir": folder / "results.json"}


def one_image(*objects, **picture):
    """Each object is a segmentation, or a dict of fields."""
    found = [own if "segmentation" in own else {"segmentation": own} for own in objects]
    annotations = [{"image_id": 1, "category_id": 1} | own for own in found]
    image = {"id": 1, "file_name": "a.png", "height": 20, "width": 40} | picture
    return {"images": [image], "annotations": annotations, "categories": [{"id": 1, "name": "cell"}]}


def pycocotools_figures(files, cap):
    """Its summary, with the cap in every figure; and its precision by IoU, recall and category."""
    coco, cocoeval = (pytest.importorskip(f"pycocotools.{name}") for name in ("coco", "cocoeval"))
    with contextlib.redirect_stdout(io.StringIO()):
        truth = coco.COCO(str(files["gtDir"]))
        truth.dataset.setdefault("info", {})
        evaluation = cocoeval.COCOeval(truth, truth.loadRes(str(files["predDir"])), "segm")
        evaluation.params.maxDets = [min(1, cap), min(10, cap), cap]
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    precision = evaluation.eval["precision"][..., 0, -1]
    return [precision[precision >= 0].mean(), *evaluation.stats[1:]], precision[..., precision[0, 0] >= 0]


@pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")
def test_masks_are_those_of_pycocotools_to_the_pixel():
    masks, rng = pytest.importorskip("pycocotools.mask"), np.random.default_rng(0)
    for _ in range(150):
        height, width = rng.integers(1, 40, 2).tolist()
        polygons = [
            [rng.uniform(-15, 55, 2 * rng.integers(3, 8)).round(rng.integers(3)).tolist() for _ in range(parts)]
            for parts in (1, 1, 2, 3)
        ]
        traced = [masks.merge(masks.frPyObjects(own, height, width)) for own in polygons]
        noise = rng.random((height, width)) < rng.choice([0, 0.1, 0.5, 0.95, 1])
        packed = masks.encode(np.asfortranarray(noise, np.uint8))
        given = [*polygons[:2], counts_of(noise), packed | {"counts": packed["counts"].decode()}, *polygons[2:]]
        expected = [*map(masks.decode, traced[:2]), noise, noise, *map(masks.decode, traced[2:])]
        assert (drawn(given, height, width) == expected).all()


@pytest.mark.parametrize(("seed", "cap", "boxes"), [(0, None, False), (1, 2, False), (2, None, True), (3, None, False)])
def test_figures_are_those_of_pycocotools(tmp_path, monkeypatch, seed, cap, boxes):
    masks = pytest.importorskip("pycocotools.mask")
    truth, results = collection(seed)
    for own in results:
        packed = masks.frPyObjects(own["segmentation"], HEIGHT, WIDTH)
        own["segmentation"] = packed | {"counts": packed["counts"].decode()}
        own |= {"bbox": (masks.toBbox(packed) * 1.5).tolist()} if boxes else {}
    files = write(tmp_path, truth, results)
    if seed == 3:
        use_small_windows(monkeypatch, 3000)
    run = segassess("region", tmp_path / "out", **files, **({"maxDetections": cap} if cap else {}))
    summary, precision = pycocotools_figures(files, cap or 1000)
    assert run.table("coco").select(SUMMARY).fill_null(-1).row(0) == pytest.approx(summary, abs=1e-9)
    precision = precision[..., [1, 2, 0]]  # the category 0 comes last
    classes = pl.read_csv(run.out / "coco_classes.csv")
    assert classes.select("class", "class_name").rows() == [(3, "debris"), (7, "vessel"), (10, "cell")]
    assert classes["ap"].to_list() == pytest.approx(precision.mean(axis=(0, 1)), abs=1e-9)
    assert np.allclose(run.table("coco_curves")["precision"], precision[[0, 5]].transpose(2, 0, 1).ravel())


@needs_data
def test_cocos_own_example(tmp_path):
    files = {"gtDir": "instances_val2014_100.json", "predDir": "instances_val2014_fakesegm100_results.json"}
    files = {option: DATA / "coco" / name for option, name in files.items()}
    found = segassess("region", tmp_path, **files, maxDetections=100).table("coco")
    assert found.select(SUMMARY).row(0) == pytest.approx(pycocotools_figures(files, 100)[0], abs=1e-9)


def test_the_best_cut_off_keeps_equal_scores_together(tmp_path):
    true = [box(left, 0, left + 5, 5) for left in (0, 10, 20)]
    found = [(true[0], 0.9), (true[0], 0.8), (true[1], 0.7), (true[2], 0.2), *[(box(30, 10, 35, 15), 0.2)] * 3]
    results = one_image(*({"segmentation": own, "score": score} for own, score in found))["annotations"]
    run = segassess("region", tmp_path / "out", **write(tmp_path, one_image(*true), results))
    assert run.table("coco").select("^best_.*$").row(0) == pytest.approx((0.7, 2 / 3, 2 / 3, 2 / 3))
    curve = run.table("coco_curves").filter(pl.col("recall").is_in([0.33, 0.34, 1.0]), iou_threshold=0.5)
    assert curve.select("precision", "score").rows() == [(1, 0.9), (0.75, 0.7), (0.75, 0.2)]
    assert run.table("region_total").select("tp", "fp", "splits", "vi_split", "seg").row(0) == (3, 4, 0, None, None)


def test_what_an_ignored_area_cuts_is_neither_right_nor_wrong_in_any_class(tmp_path):
    inner, cut, ignored = box(2, 2, 8, 8), box(15, 2, 35, 8), np.zeros((20, 40), np.uint8)
    ignored[:, 28:] = 1
    found = [(box(15, 2, 19, 8), 2, 0.9), (box(15, 2, 20, 8), 1, 0.9), (box(22, 12, 30, 18), 1, 0.8), (inner, 1, 0.5)]
    results = [{"image_id": 1, "segmentation": own, "category_id": cls, "score": score} for own, cls, score in found]
    truth = one_image(inner, cut) | {"categories": [{"id": 1, "name": "cell"}, {"id": 2, "name": "debris"}]}
    files = write(tmp_path, truth, results) | {"ignoreDir": write_images(tmp_path / "ignore", {"a": ignored})}
    run = segassess("region", tmp_path / "out", **files)
    assert run.table("coco")["ap"][0] == pytest.approx(1)
    assert run.table("object_confusion_total")["objects"].to_list() == [1]
    assert run.table("objects")["outcome"].to_list() == ["tp"]


def test_shards_python_and_the_page_agree(tmp_path):
    files = write(tmp_path, *collection(4))
    (nothing := tmp_path / "nothing.json").write_text("[]")
    both = files | {"predDir": [files["predDir"], nothing]}
    one = segassess("run", tmp_path / "one", **both)
    shards = [segassess("region", tmp_path / f"s{n}", **both, shard=f"{n}/7").out for n in range(1, 8)]
    joined = segassess("gather", tmp_path / "joined", results=shards)
    in_python = evaluate(files["gtDir"], {"results": files["predDir"], "nothing": nothing})
    for name in (*TABLES, "region_total"):
        assert_frame_equal(joined.table(name), one.table(name))
        assert_frame_equal(in_python.tables[name].drop("class_name", strict=False), one.table(name), check_dtypes=False)
    assert one.table("coco").filter(method="nothing").select("ap", "best_f1", "best_score").row(0) == (0, 0, None)
    assert one.table("region").filter(method="results", image="f0")["n_pred"].sum() == 0
    page = (one.out / "report.html").read_text("utf-8")
    assert all(words in page for words in ("Precision against recall", "AP by class", "Worst images"))
    assert "gallery leaves out" not in one.text
    assert f"{one.table('coco')['ap75'].max():.3f}" in one.text


def test_a_cleaned_twin_keeps_its_scores(tmp_path):
    truth = one_image(box(0, 0, 9, 9))
    found = [(box(0, 0, 9, 9), 0.5), (box(20, 0, 22, 2), 0.9)]
    results = one_image(*({"segmentation": own, "score": score} for own, score in found))["annotations"]
    run = segassess("run", tmp_path / "out", **write(tmp_path, truth, results), removeBelow=10)
    assert run.table("coco").select("method", "ap").rows() == [("results", 0.5), ("results+cleanup", 1)]


def test_a_prediction_with_its_own_ids_pairs_by_names(tmp_path):
    truth = one_image(box(0, 0, 9, 9), {"segmentation": box(20, 0, 29, 9), "category_id": 2})
    truth["categories"].append({"id": 2, "name": "debris"})
    own = one_image(*(a | {"image_id": "x", "category_id": 3 - a["category_id"]} for a in truth["annotations"]), id="x")
    own["categories"] = [{"id": 1, "name": "Debris"}, {"id": 2, "name": "cell"}]
    run = segassess("region", tmp_path / "out", **write(tmp_path, truth, own))
    assert pl.read_csv(run.out / "region_total.csv").select("class_name", "f1").rows() == [("cell", 1), ("debris", 1)]
    assert not (run.out / "coco.csv").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_folder_with_one_coco_file_pairs_with_label_images(tmp_path, encoding):
    (folder := tmp_path / "gt").mkdir()
    truth = one_image(box(0, 0, 10, 10), box(5, 0, 15, 10), file_name="C:\\data\\a.png")
    (folder / "instances.json").write_text(json.dumps(truth, indent=1), encoding)
    labels = np.zeros((20, 40), np.uint16)
    labels[:10, :10], labels[:10, 10:16] = 1, 2
    files = {"gtDir": folder, "predDir": write_images(tmp_path / "m", {"a": labels})}
    assert segassess("pixel", tmp_path / "p", **files).table("pixel").select("tp", "fp", "fn").row(0) == (150, 10, 0)
    assert segassess("region", tmp_path / "r", **files).table("objects")["iou"].to_list() == [1, 50 / 110]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"segmentation": {"size": [20, 40], "counts": [5, 5]}}, "annotation 2 of the file: its counts are no runs"),
        ({"segmentation": {"size": [20, 40], "counts": "0~"}}, "annotation 2 of the file: its counts are no runs"),
        ({"segmentation": {"size": [40, 20], "counts": [800]}}, "its size is [40, 20], but its image's is [20, 40]"),
        ({"segmentation": [[1, 2, 3, 4, 5]]}, "annotation 2 of the file: a polygon has an x without a y"),
        ({"segmentation": [[1, 2, 3, 4, 5, 1e300]]}, "a coordinate is not a number of pixels"),
        ({"segmentation": [[1, None]]}, "annotation 2 of the file: Expected `float`, got `null`"),
        ({"segmentation": []}, "a box alone is no mask"),
        ({"score": None}, "annotation 2 has no score"),
        ({"score": float("nan")}, "at line 1, column"),
        ({"category_id": "cell"}, "$[1].category_id"),
        ({"category_id": 0}, "has the category_id 0"),
        ({"image_id": 5}, "does not list: 5"),
    ],
)
def test_broken_results_name_the_place(tmp_path, change, message):
    good = one_image({"segmentation": box(0, 0, 9, 9), "score": 1})
    files = write(tmp_path, good, [good["annotations"][0], good["annotations"][0] | change])
    assert message in " ".join(segassess("region", tmp_path / "out", **files, status=2).text.split())


def test_limits_and_lone_results_are_refused(tmp_path):
    def refusal(stage, **files):
        return " ".join(segassess(stage, tmp_path / "out", **files, status=2).text.split())

    assert "1 to 262,144 pixels" in refusal("region", **write(tmp_path, one_image(height=1 << 20), []))
    side = 1 << 18
    stripes = {"size": [side, side], "counts": [side] * 1000 + [side * (side - 1000)]}
    files = write(tmp_path, one_image(stripes, height=side, width=side), one_image(stripes)["annotations"])
    assert "runs of pixels, the limit" in refusal("region", **files)
    assert "lists no images" in refusal("features", segDir=files["predDir"])


def test_any_damage_is_read_or_refused_by_name(tmp_path):
    rng = np.random.default_rng(0)
    kinds = box(1, 2, 9.5, 12), {"size": [20, 40], "counts": [30, 5, 765]}, {"size": [20, 40], "counts": "n05mg0"}
    truth = one_image(*({"segmentation": own, "score": 0.5, "area": 3, "bbox": [0, 0, 1, 1]} for own in kinds))
    paths, refused = list(write(tmp_path, truth, truth["annotations"]).values()), []
    originals = [path.read_bytes() for path in paths]
    splices = [
        b"",
        b"-",
        b"0",
        b"9" * 30,
        b"1e999",
        b"null",
        b"[]",
        b"{}",
        b'"',
        b"\xff",
        b"\\ud800",
        b",",
        b"[" * 5000,
    ]
    for turn in range(1500):
        text = bytearray(originals[side := turn % 2])
        at = rng.integers(len(text))
        text[at : at + rng.choice([0, 1, 1, 4, 999])] = (
            splices[rng.integers(len(splices))] if turn % 3 else rng.bytes(1)
        )
        paths[side].write_bytes(text)
        paths[1 - side].write_bytes(originals[1 - side])
        try:
            for listing in list_coco(paths, [None, None], by_name=False):
                for image in (entry.content for entry in listing.entries.values()):
                    y, start, stop, _ = image.run_reader()(whole(image.shape)).runs.T
                    assert (
                        (y >= 0) & (y < image.shape[1]) & (start >= 0) & (start <= stop) & (stop <= image.shape[2])
                    ).all()
        except InputError as error:
            refused.append(str(error))
    assert 1000 < len(refused) < 1490
    assert all(".json" in message for message in refused)


def test_a_score_that_overlaps_leave_undefined_is_no_failure(tmp_path):
    truth = one_image(box(0, 0, 9, 9), {"segmentation": box(0, 0, 9, 9), "image_id": 2})
    truth["images"].append(truth["images"][0] | {"id": 2, "file_name": "b.png"})
    files = write(tmp_path, truth, [*truth["annotations"], truth["annotations"][0]])
    images = write_images(tmp_path / "images", dict.fromkeys("ab", np.arange(800, dtype=np.uint16).reshape(20, 40)))
    run = segassess("run", tmp_path / "out", "--boundary", **files, intDir=images, metrics="region:vi_split")
    assert run.table("region").select("vi_split", "hausdorff").rows() == [(None, 0), (0, 0)]
    assert run.table("ranking").filter(metric="vi_split").select("n", "n_failed", "mean").rows() == [(1, 0, 0)]
    assert run.table("features")["area"].to_list() == [81] * 5
