"""Classes as people define them: names, unions and 0; and 0 as the ignored label."""

import html
import json

import numpy as np
import polars as pl
import pytest
import tifffile

import segassess as api
from segassess_common.class_definitions import numbered_classes
from segassess_common.errors import InputError
from segassess_common.options import ScanOptions
from tests.common.typed_scenes import qupath_json, stacks
from tests.region.record_peers import RECORD, SCENES, organs
from tests.support import DATA, boxes, needs_data, segassess, use_small_windows, write_images

CLASSES = {"liver": 1, "core": (1, 3), "stroma": 0, "rest": (0, 2)}
TEXT = "liver=1,core=1+3,stroma=0,rest=0+2"
NUMBERS = {"liver": 1, "core": 4, "stroma": 0, "rest": 5}


def tissues(seed, shape=(40, 50)):
    """Values 0 to 3, and some 4: in no class, though the first union has that number."""
    halves = zip(organs(seed, shape), organs(seed + 50, shape), strict=True)
    return [np.where(more == 2, np.where(own == 0, 4, 3), own).astype(np.uint8) for own, more in halves]


@pytest.fixture
def folders(tmp_path):
    pairs = {f"im{seed}": tissues(seed) for seed in range(4)}
    gt, pred = (write_images(tmp_path / s, {n: p[i] for n, p in pairs.items()}) for i, s in enumerate(("gt", "net")))
    return {"gtDir": gt, "predDir": pred}


def written(run, name):
    """As users see it: `Run.table` reads as the stages do, without the names."""
    return pl.read_csv(run.out / f"{name}.csv", schema_overrides={"class_name": pl.String})


def defined(classes, types=None):
    return numbered_classes(ScanOptions(classes=classes).definitions, types or {})


@pytest.mark.parametrize("given", [TEXT, CLASSES, TEXT.split(","), " liver = 1 , core=3 + 1,stroma=0,rest=2+0,"])
def test_every_form_defines_the_same_classes(given):
    assert defined(given) == ({0: (0,), 1: (1,), 4: (1, 3), 5: (0, 2)}, {n: name for name, n in NUMBERS.items()})


def test_plain_values_stay_numbers_and_a_bare_union_is_its_own_name():
    assert ScanOptions(classes="7,1").classes == ScanOptions(classes=np.array([7, 1])).classes == (7, 1)
    assert defined([2, 2, (1, 3)]) == defined("2,1+3") == ({2: (2,), 4: (1, 3)}, {4: "1+3"})


def test_any_text_is_a_name_also_once_it_is_recorded():
    rng = np.random.default_rng(0)
    for _ in range(300):
        names = list({"".join(rng.choice(list('a1,="\\+ é<'), rng.integers(1, 6))).strip() for _ in range(3)} - {""})
        options = ScanOptions(classes={name: value for value, name in enumerate(names)})
        assert defined(json.loads(json.dumps(options.classes))).names == dict(enumerate(names))
        assert defined(",".join(options.classes)).names == dict(enumerate(names))


def test_types_are_chosen_by_names_that_may_hold_a_plus():
    types = {1: "CD3+", 2: "CD8+", 3: "CD3+CD8+", 4: "Tumor: 1+", 5: "a, b"}
    assert defined("cd3+,T=CD3++CD8+,CD3+CD8+,x=Tumor: 1++1", types).members == {1: (1,), 3: (3,), 6: (1, 2), 7: (1, 4)}
    assert defined({"x": ["a, b", "CD3+CD8+"], "y": "a, b"}, types).members == {5: (5,), 6: (3, 5)}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"classes": "a=1,A=2"}, "two classes called a"),
        ({"classes": "a=1,b=1"}, "just the value 1"),
        ({"classes": "a="}, "takes entries"),
        ({"classes": "=1"}, "takes entries"),
        ({"classes": {"a": ()}}, "takes entries"),
        ({"classes": "a=1+"}, "neither a whole number"),
        ({"classes": "1.5"}, "neither a whole number"),
        ({"classes": "liver"}, "neither a whole number"),
        ({"classes": "a=-1"}, "at least 0"),
        ({"classes": 2**63}, "below 2"),
        ({"classes": "0,1", "ignore_label": 0}, "both"),
        ({"classes": "0,1", "background_label": 255}, "--backgroundLabel"),
    ],
)
def test_bad_definitions_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        api.pixel_metrics(boxes(), boxes(), **options)


@pytest.mark.parametrize(("shape", "window", "void"), [((40, 50), 0, None), ((40, 50), 300, 9), ((9, 20, 24), 700, 9)])
def test_each_class_scores_like_its_own_binary_masks(monkeypatch, shape, window, void):
    if window:
        use_small_windows(monkeypatch, window)
    truth, prediction = tissues(1, shape)
    if void:
        truth[..., 5:9] = void
    for function, options in ((api.pixel_metrics, {}), (api.region_metrics, {"boundary": True})):
        found = function(truth, prediction, classes=CLASSES, ignore_label=void, **options)
        assert found.keys() == CLASSES.keys()
        for name, values in CLASSES.items():
            binary = (np.isin(mask, values) for mask in (truth, prediction))
            expected = function(*binary, ignore=truth == 9, mask_type="binary", background_label=0, **options)
            assert found[name] == pytest.approx(expected, nan_ok=True), name
    table = api.measure(prediction, features=["area", "perimeter"], classes=CLASSES)
    for name, values in CLASSES.items():
        alone = api.measure(np.isin(prediction, values), features=["area", "perimeter"], mask_type="binary")
        assert table.filter(class_name=name).select("area", "perimeter").equals(alone.drop("label"))


@pytest.mark.parametrize("seed", range(len(SCENES)))
def test_the_recorded_answers_of_nnunet_and_monai(seed):
    recorded = json.loads(RECORD.read_text())["scenes"][seed]
    found = api.pixel_metrics(*organs(seed, SCENES[seed][0]), classes="1,2,whole=1+2")
    for name, values in recorded["nnunet"].items():
        assert [found[cls][name] for cls in (1, 2, "whole")] == pytest.approx(values)
    for name in ("f1", "iou"):
        assert [found[cls][name] for cls in (1, 2)] == pytest.approx(recorded["monai"][name], rel=1e-6)


@pytest.mark.parametrize(
    ("classes", "rows"),
    [
        ("a=1,b=2+3", {0: (0, 4), 1: (1,), 4: (2, 3)}),
        ("a=0,b=2+3", {-1: (1, 4), 0: (0,), 4: (2, 3)}),
        (TEXT, {-1: (4,), 0: (0,), 1: (1,), 2: (2,), 3: (3,)}),
    ],
)
def test_the_confusion_counts_every_pixel_once(tmp_path, folders, classes, rows):
    table = segassess("pixel", tmp_path / "out", classes=classes, **folders).table("confusion").filter(image="im0")
    truth, prediction = tissues(0)
    expected = {(a, b): (np.isin(truth, rows[a]) & np.isin(prediction, rows[b])).sum() for a in rows for b in rows}
    assert {(a, b): n for a, b, n in table.select("gt_class", "pred_class", "pixels").iter_rows()} == expected


def test_a_run_names_its_classes_everywhere_and_shards_agree(tmp_path, folders):
    names = ["<b>[red]liver", "=1+1, core", "007"]
    classes = ",".join(ScanOptions(classes=dict(zip(names, (1, (1, 3), 0), strict=True))).classes)
    options = {"classes": classes, "boundary": True, "tolerance": "007=4,1", **folders}
    run = segassess("run", tmp_path / "run", **options)
    expected = set(zip((1, 4, 0), names, strict=True))
    for name in ("pixel", "region_total", "objects", "features", "ranking"):
        assert {
            (cls, text.lstrip("'")) for cls, text in written(run, name).select("class", "class_name").rows()
        } == expected
    page = (tmp_path / "run" / "report.html").read_text("utf-8")
    assert all(name in run.text and html.escape(name) in page for name in names)
    assert not [text for text in (names[0], "Class 0", "Class 4") if text in page]
    assert "(1 + 3)" in page
    assert "4 for 007 and 1 for the other classes" in page
    for stage, own in (("pixel", {"classes": classes, **folders}), ("region", options)):
        for shard in (1, 2):
            segassess(stage, tmp_path / f"{stage}{shard}", shard=f"{shard}/2", **own)
    joined = segassess("gather", tmp_path / "joined", results=sorted(tmp_path.glob("*[12]")))
    for name in ("pixel_total", "confusion_total", "region_total", "region_average", "objects"):
        assert joined.table(name).equals(run.table(name)), name
    for results in ("joined", "pixel1"):  # with the objects table, and without
        segassess("report", tmp_path / "page", results=tmp_path / results, **folders)
        page = (tmp_path / "page" / "report.html").read_text("utf-8")
        assert all(f"{html.escape(name)}: " in page for name in names)
        assert page.count("data:image/png") >= 2 * len(names)
        assert "The gallery leaves out" not in page


@pytest.mark.parametrize("classes", [{"a": 1, "b": (2, 3)}, {"a": 1, "b": (1, 2, 3), "c": (3, 4)}])
def test_united_types_score_like_their_objects_alone(classes):
    truth, prediction = (stack[0] for stack in stacks())
    for function in (api.pixel_metrics, api.region_metrics):
        found = function(truth, prediction, classes=classes)
        for name, types in classes.items():
            one = (each[..., 0] * np.isin(each[..., 1], types) for each in (truth, prediction))
            expected = function(*one, mask_type="labels")
            assert found[name] == pytest.approx(expected, nan_ok=True)


def test_named_types_are_chosen_and_united_also_where_outlines_overlap(tmp_path):
    corners = [(2, 2, 12, 12), (8, 8, 18, 18), (22, 2, 28, 8)]
    for side, types in (("gt", ["Tumor", "Immune", "Stroma"]), ("net", ["Tumor", "Stroma", "Immune"])):
        (tmp_path / side).mkdir()
        (tmp_path / side / "a.geojson").write_text(qupath_json(corners, types))
    images = write_images(tmp_path / "images", {"a": boxes(shape=(30, 30))})
    options = {"gtDir": tmp_path / "gt", "predDir": tmp_path / "net", "intDir": images}
    merged = segassess("region", tmp_path / "merged", classes="tumor,other=Immune+Stroma", **options)
    assert written(merged, "region").select("class_name", "tp").rows() == [("Tumor", 1), ("other", 2)]
    assert merged.table("mpq")["mpq_conic"].item() == 1
    nested = segassess("run", tmp_path / "nested", classes="Immune,all=Tumor+Immune+Stroma", **options)
    assert written(nested, "region").select("class_name", "tp").rows() == [("Immune", 0), ("all", 3)]
    assert written(nested, "pixel").filter(class_name="all").select("tp", "fp", "fn").row(0) == (220, 0, 0)
    assert "Tumor" in segassess("region", tmp_path / "bad", status=2, classes="Tumour", **options).text
    assert "no type" in segassess("region", tmp_path / "bad", status=2, classes="0,1", **options).text


def test_a_union_has_the_same_average_precision_whether_or_not_it_overlaps(tmp_path):
    def square(left, category, **more):
        ring = [left, 2, left + 8, 2, left + 8, 10, left, 10]
        return {"id": left, "image_id": 1, "category_id": category, "segmentation": [ring], **more}

    truth = {
        "images": [{"id": 1, "file_name": "a.png", "height": 20, "width": 60}],
        "categories": [{"id": number, "name": name} for number, name in enumerate(("cat", "dog", "car"), 1)],
        "annotations": [square(2, 1), square(14, 2), square(26, 3)],
    }
    results = [square(40, 2, score=0.9), square(2, 2, score=0.8), square(14, 1, score=0.7), square(26, 3, score=0.6)]
    paths = {"gtDir": tmp_path / "truth.json", "predDir": tmp_path / "net.json"}
    for path, content in zip(paths.values(), (truth, results), strict=True):
        path.write_text(json.dumps(content))
    for classes, expected in (
        ("pet=cat+dog", {"pet": 2 / 3}),
        ("cat,pet=cat+dog,all=1+2+3", {"cat": 0, "pet": 2 / 3, "all": 0.75}),
    ):
        table = written(segassess("region", tmp_path / "out", classes=classes, **paths), "coco_classes")
        assert dict(table.select("class_name", "ap").rows()) == pytest.approx(expected)


def test_cleaned_twins_and_missing_masks_have_unions_too(tmp_path, folders):
    next(folders["predDir"].glob("im3*")).unlink()
    run = segassess("run", tmp_path / "out", classes=TEXT, onError="empty", removeBelow=1, **folders)
    for name in ("pixel", "region"):
        own, cleaned = (rows.drop("method") for rows in run.table(name).partition_by("method"))
        assert own.equals(cleaned)
    found = run.table("region").filter(method="net", image="im3")
    assert dict(found.select("class", "n_pred").rows()) == {0: 1, 1: 0, 4: 0, 5: 1}


def test_without_ground_truth_the_classes_are_the_foreground():
    masks = {"a": tissues(0)[0], "b": tissues(0)[1], "c": tissues(1)[0]}
    found = api.staple(masks, classes={"core": (1, 3), "liver": 1})
    expected = api.staple({name: np.isin(mask, (1, 3)) for name, mask in masks.items()})
    np.testing.assert_array_equal(found[0], expected[0])


@pytest.mark.parametrize(("count", "warned"), [(5, True), (4, False), (9, False)])
def test_a_count_that_takes_in_zero_says_that_it_is_not_scored(tmp_path, folders, count, warned):
    run = segassess("pixel", tmp_path / "out", inputClasses=count, **folders)
    assert run.table("pixel_total")["class"].to_list() == [1, 2, 3, 4]
    assert ("--classes 0,1,2,3,4" in " ".join(run.text.split())) == warned
    segassess("report", tmp_path / "page", results=tmp_path / "out")
    assert ("--classes 0,1,2,3,4" in (tmp_path / "page" / "report.html").read_text("utf-8")) == warned


@pytest.mark.parametrize("options", [{"mask_type": "labels"}, {"input_classes": 4}, {"background_label": 2}])
def test_ignoring_zero_is_ignoring_its_area(options):
    truth, prediction = tissues(2)
    options = {"mask_type": "labels", **options} if "background_label" in options else options
    ignored = truth == 0
    cleared = np.where(ignored, options.get("background_label", 0), truth)
    for function in (api.pixel_metrics, api.region_metrics):
        found = function(truth, prediction, ignore_label=0, **options)
        np.testing.assert_equal(found, function(cleared, prediction, ignore=ignored, **options))


@needs_data
def test_the_em_volume_with_zero_ignored_gives_galas_figures(tmp_path):
    files = {"gt": "gt.tif", "gala": "pred_gala_1ch.tif"}
    gt, pred = (write_images(tmp_path / s, {"a": tifffile.imread(DATA / "em-volume" / f)}) for s, f in files.items())
    run = segassess("region", tmp_path / "out", gtDir=gt, predDir=pred, ignoreLabel=0, maskType="labels")
    assert run.table("region").select("vi_merge", "vi_split").row(0) == pytest.approx((0.36488187, 0.30453861))
