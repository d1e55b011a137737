"""``--ask regions``: the draw, the drafts, and both ways back as ground truth."""

import json
import shutil

import numpy as np
import polars as pl
import pytest
import tifffile
from imagecodecs import imwrite
from polars.testing import assert_frame_equal
from typer.testing import CliRunner

import segassess as api
from segassess.__main__ import app
from segassess_common.images.tracing import annotation, rectangle
from segassess_review.tiling import Tiling
from tests.review.annotator import box_of, correct_crops, correct_in_qupath
from tests.review.person import write_scenes
from tests.support import segassess, shell_words, write_images


def cells(seed, shape=(150, 200), keep=0.8):
    """Squares of 5 pixels, on a grid that the windows' edges cut."""
    grid = [-(-size // 7) for size in shape]
    labels = np.arange(1, np.prod(grid) + 1).reshape(grid) * (np.random.default_rng(seed).random(grid) < keep)
    cell = np.pad(np.ones([5] * len(shape), int), (1, 1))
    return np.kron(labels, cell)[tuple(map(slice, shape))].astype(np.uint16)


def collection(names=("a", "x-a", "b"), **shape):
    truth = {name: cells(seed, **shape) for seed, name in enumerate(names)}
    return {
        "images": {name: (mask > 0).astype(np.uint8) * 99 + seed for seed, (name, mask) in enumerate(truth.items())},
        "gt": truth,
        "perfect": truth,
        "misses": {name: mask * (mask % 3 > 0) for name, mask in truth.items()},
    }


SCENES = collection()
TRUTH = SCENES["gt"]


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return write_scenes(tmp_path_factory.mktemp("scenes"), SCENES) | {"workers": 1}


@pytest.fixture
def drawn(folders, tmp_path):
    return segassess("review", tmp_path / "my out", ask="regions", questions=8, **folders)


def score(truth, folders, out, stage="pixel", **options):
    return segassess(stage, out, **{"gtDir": truth, "predDir": folders["predDir"], "workers": 1} | options)


def refusal(truth, folders, out, **options):
    return " ".join(score(truth, folders, out / "no", status=2, **options).text.split())


def regions(out):
    return json.loads((out / "pixel.json").read_text()).get("regions", {})


def test_the_windows_cover_every_pixel_once():
    tiling = Tiling.of([(1, 50, 71), (9, 20, 33), (1, 3, 3)], np.array([4, 16, 16]))
    owners = [np.full(shape, -1) for shape in tiling.shapes]
    for number in range(tiling.starts[-1]):
        image, box = tiling.place(number)
        assert (owners[image][box] == -1).all()
        owners[image][box] = number
    image = np.repeat(range(3), [own.size for own in owners])
    pixels = np.concatenate([np.argwhere(own >= 0) for own in owners])
    sizes = np.bincount(np.concatenate([own.ravel() for own in owners]))
    assert (tiling.totals(image, pixels, np.ones(len(image))) == sizes).all()


def test_any_first_part_has_equal_chances_and_is_spread():
    tiling = Tiling.of([(1, 30, 50), (1, 20, 30)], np.array([1, 10, 10]))
    orders = np.array([tiling.random_order(np.random.default_rng(seed)) for seed in range(2000)])
    assert (np.sort(orders) == np.arange(21)).all()
    for drawn in (1, 5, 12):
        assert np.bincount(orders[:, :drawn].ravel()) / 2000 == pytest.approx(drawn / 21, abs=0.04)
    assert (orders[:, :8] < 15).sum(axis=1).var() < 0.5 * 8 * (15 / 21) * (6 / 21) * (13 / 20)  # a simple sample's


def test_crops_and_drafts_are_the_pixels_of_the_window(drawn):
    table = drawn.table("review_regions")
    assert table["window"].to_list() == [*range(1, 9)]
    assert table["probability"].unique().to_list() == [pytest.approx(8 / 18)]
    for row in table.iter_rows(named=True):
        crop, draft = (
            tifffile.imread(drawn.out / f"regions/{kind}/{row['name']}.tif") for kind in ("images", "labels")
        )
        assert (crop == SCENES["images"][row["image"]][box_of(row)]).all()
        assert (
            draft.ravel() == np.unique(SCENES[row["method"]][row["image"]][box_of(row)], return_inverse=True)[1].ravel()
        ).all()
    assert not any(b"misses" in path.read_bytes() for path in drawn.out.glob("regions/*/*"))


def test_the_seed_fixes_the_draw_whatever_the_methods_are_called_and_python_gives_the_same_files(
    drawn, folders, tmp_path
):
    methods = {"z": SCENES["misses"], "y": SCENES["perfect"]}
    api.review(SCENES["images"], methods, ask="regions", questions=8).save(tmp_path / "python")
    files = {path.relative_to(drawn.out) for path in drawn.out.glob("regions/*/*")}
    assert all((tmp_path / "python" / name).read_bytes() == (drawn.out / name).read_bytes() for name in files)
    other = api.review(SCENES["images"], methods, ask="regions", questions=8, seed=1).table
    assert other.select("image", "x_start").rows() != drawn.table("review_regions").select("image", "x_start").rows()
    preview = segassess("review", tmp_path / "preview", "--preview", ask="regions", questions=8, **folders)
    listed = json.loads((preview.out / "preview.json").read_text())["outDir"]
    assert set(listed) == {name.as_posix() for name in files} | {"review_regions.csv", "review.json"}


def test_near_duplicates_share_one_turn_and_glass_is_drawn_too():
    slide = np.pad(cells(0, (700, 700)), ((0, 0), (0, 700)))
    methods = {"other": slide * (slide % 2)} | {
        f"copy{n}": slide * (slide % 2 == 0) * (slide != 2 * n) for n in range(4)
    }
    table = api.review(slide, methods, ask="regions").table
    filled = table.filter(pl.col("objects") > 0)
    assert (len(table), len(filled)) == (pytest.approx(60, abs=6), pytest.approx(30, abs=3))
    assert (filled["method"] == "other").sum() == pytest.approx(len(filled) / 2, abs=2)


def test_windows_grow_with_the_objects_and_where_they_are_sparse():
    def side(mask):
        return (
            api.review(mask, {"m": mask}, ask="regions", questions=1)
            .table.select(pl.col("x_stop") - pl.col("x_start"))
            .item()
        )

    assert side(cells(0, (640, 640))) == 64
    assert side(np.kron(cells(0, (150, 150)), np.ones((4, 4), np.uint16))) == 200
    assert side(cells(0, (640, 640), keep=0.02)) >= 160


def test_the_printed_command_scores_the_corrected_crops(drawn):
    correct_crops(drawn.out, drawn.table("review_regions"), TRUTH)
    (command,) = (line for line in drawn.text.splitlines() if "segassess run" in line)
    result = CliRunner().invoke(app, shell_words(command)[1:], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    assert "Left out" not in result.output
    overall = pl.read_csv(drawn.out / "scores" / "overall.csv")
    assert overall.select("method", "unit").rows() == [("perfect", "window"), ("misses", "window")]
    assert overall["mean"].to_list() == [1, pytest.approx(0.8, abs=0.02)]


def test_the_errors_of_windows_are_saved_in_their_images(drawn, folders, tmp_path):
    correct_crops(drawn.out, drawn.table("review_regions"), TRUTH)
    labels = drawn.out / "regions" / "labels"
    run = score(labels, folders, tmp_path / "run", "run", saveErrors=True)
    again = score(labels, folders, tmp_path / "again", "report", results=run.out, saveErrors=True)
    missed = 0
    for path in run.out.glob("errors/misses/*.tif"):
        fates = tifffile.imread(path)
        assert (fates == tifffile.imread(again.out / path.relative_to(run.out))).all()
        assert (TRUTH[path.stem] > SCENES["misses"][path.stem])[fates == 3].all()
        missed += np.count_nonzero(fates == 3)
    assert missed == run.table("objects").filter(method="misses", outcome="fn")["gt_area"].sum() > 0


def test_both_ways_count_the_pixels_of_the_finished_windows_and_the_same_objects(drawn, folders, tmp_path):
    done = drawn.table("review_regions").head(5)
    exported = correct_in_qupath(drawn.out, done, TRUTH, tmp_path / "exported")
    correct_crops(drawn.out, done, TRUTH)
    boxes = [(row["image"], box_of(row)) for row in done.iter_rows(named=True)]
    true, found = (sum(np.count_nonzero(SCENES[m][image][box]) for image, box in boxes) for m in ("gt", "misses"))
    objects = []
    for way, truth in enumerate((exported, drawn.out / "regions" / "labels")):
        run = score(truth, folders, tmp_path / f"scores{way}")
        assert "Only the first 5 windows" in run.text
        assert run.table("pixel_total").filter(method="misses").select("tp", "fp", "fn").row(0) == (
            found,
            0,
            true - found,
        )
        assert [region["probability"] for region in regions(run.out).values()] == [5 / 18] * 5
        objects.append(score(truth, folders, run.out, "region").table("region"))
    assert_frame_equal(*objects)


def test_shards_give_the_same_tables_and_probabilities(drawn, folders, tmp_path):
    truth = correct_in_qupath(drawn.out, drawn.table("review_regions"), TRUTH, tmp_path / "exported")
    whole = score(truth, folders, tmp_path / "whole")
    shards = [score(truth, folders, tmp_path / f"shard{n}", shard=f"{n}/4").out for n in range(1, 5)]
    joined = segassess("gather", tmp_path / "joined", results=shards)
    assert_frame_equal(joined.table("pixel"), whole.table("pixel"))
    assert {name: found for out in shards for name, found in regions(out).items()} == regions(whole.out)


def test_the_drafts_outlines_are_the_drafts_pixels(drawn, folders, tmp_path):
    for path in (drawn.out / "regions" / "qupath").iterdir():
        kept = [f for f in json.loads(path.read_text())["features"] if "Unchecked*" not in str(f["properties"])]
        (tmp_path / path.name).write_text(json.dumps(kept))
    labels = drawn.out / "regions" / "labels"
    shutil.copytree(labels, tmp_path / "crops" / "checked")
    outlines = tmp_path / "outlines"
    outlines.mkdir()
    for path in list(tmp_path.glob("*.geojson")):
        path.rename(outlines / path.name)
    ways = [score(tmp_path / way, folders, tmp_path / f"by {way}").table("pixel") for way in ("outlines", "crops")]
    assert_frame_equal(*ways)
    assert ways[0].filter(f1=1)["image"].n_unique() == 8


@pytest.mark.parametrize("part", ["", "labels", "qupath"])
def test_untouched_drafts_are_no_ground_truth(drawn, folders, tmp_path, part):
    assert "none is finished" in refusal(drawn.out / "regions" / part, folders, tmp_path)


def test_a_draft_changed_in_place_and_cellposes_files_count(drawn, folders, tmp_path):
    first, second = drawn.table("review_regions").head(2).iter_rows(named=True)
    draft = drawn.out / f"regions/labels/{first['name']}.tif"
    with tifffile.TiffFile(draft) as tiff:
        mark = tiff.pages.first.software
    tifffile.imwrite(draft, TRUTH[first["image"]][box_of(first)], software=mark)
    beside = drawn.out / "regions/images" / second["name"]
    tifffile.imwrite(f"{beside}.tif", tifffile.imread(f"{beside}.tif") * 2)
    np.save(f"{beside}_seg.npy", {"masks": 0})
    imwrite(f"{beside}_cp_masks.png", np.ascontiguousarray(TRUTH[second["image"]][box_of(second)]))
    scores = score(drawn.out / "regions", folders, tmp_path / "scores").table("pixel")
    assert scores.filter(method="perfect")["f1"].to_list() == [1, 1]


def test_fijis_rois_and_qupaths_ignored_areas_count(drawn, folders, tmp_path):
    roifile = pytest.importorskip("roifile")
    first, second = (drawn.table("review_regions")[row] for row in range(2))
    y, x = first.select("y_start", "x_start").row(0)
    ignored = annotation(rectangle(y, x, y + 10, x + 20), "Ignore*")
    truth = correct_in_qupath(drawn.out, first, TRUTH, tmp_path / "gt", lambda found: [*found, ignored])
    roi = roifile.ImagejRoi(roitype=roifile.ROI_TYPE.RECT, left=2, top=3, right=12, bottom=9)
    roifile.roiwrite(truth / f"{second['name'].item()}.zip", [roi])
    scores = score(truth, folders, tmp_path / "scores").table("pixel").filter(method="perfect")
    counts = {name[-1]: row for name, *row in scores.select("image", "tp", "fn", "fp", "tn").rows()}
    assert sum(counts["1"]) == np.prod([part.stop - part.start for part in box_of(first.row(0, named=True))]) - 200
    assert sum(counts["2"][:2]) == 60


def on_third_box(change):
    def changed(features):
        return [
            new for f in features for new in (change(f) if "_window003" in f["properties"].get("name", "") else [f])
        ]

    return changed


def moved(box):
    return [box | {"geometry": {"type": "Polygon", "coordinates": np.add(box["geometry"]["coordinates"], 3).tolist()}}]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda box: [], "not these before it: 3."),
        (moved, "window 3 was moved or resized"),
        (lambda box: [box, box], "has window 3 twice"),
        (lambda box: [box, box | {"properties": {"classification": {"name": "Region*"}}}], "that a person chose"),
    ],
)
def test_boxes_that_spoil_the_sample_are_refused(drawn, folders, tmp_path, change, message):
    table = drawn.table("review_regions")
    truth = correct_in_qupath(drawn.out, table, TRUTH, tmp_path / "exported", on_third_box(change))
    assert message in refusal(truth, folders, tmp_path)


def test_windows_of_other_images_or_sizes_are_refused(drawn, folders, tmp_path):
    table = drawn.table("review_regions")
    truth = correct_in_qupath(drawn.out, table, TRUTH, tmp_path / "exported")
    smaller = write_images(tmp_path / "smaller", {name: mask[:, :-1] for name, mask in TRUTH.items()})
    assert "drawn on an image of another size" in refusal(truth, {"predDir": smaller}, tmp_path)
    (truth / "a.ome.tif.geojson").rename(truth / "x-a.geojson")
    assert "named after the image x-a, but has windows that were drawn on a." in refusal(truth, folders, tmp_path)
    correct_crops(drawn.out, table, TRUTH)
    tifffile.imwrite(drawn.out / f"regions/labels/{table['name'][0]}.tif", cells(0, (30, 30)))
    assert "at the size of the draft" in refusal(drawn.out / "regions", folders, tmp_path)


def test_further_rounds_continue_the_draw_until_it_is_the_whole_collection(drawn, folders, tmp_path):
    first, given = drawn.table("review_regions"), drawn.out / "regions"
    by_table = segassess("review", tmp_path / "t", ask="regions", answers=drawn.out / "review_regions.csv", **folders)
    correct_crops(drawn.out, first, TRUTH)
    assert (
        "another draw" in segassess("review", drawn.out, ask="regions", answers=given, seed=1, status=2, **folders).text
    )
    second = segassess("review", drawn.out, ask="regions", answers=given, **folders).table("review_regions")
    at_once = api.review(SCENES["images"], {m: SCENES[m] for m in ("perfect", "misses")}, ask="regions").table
    assert [*first["name"], *second["name"]] == at_once["name"].to_list()
    assert_frame_equal(second, by_table.table("review_regions"))
    assert len(list(given.glob("images/*"))) == 18
    correct_crops(drawn.out, second, TRUTH)
    sampled, whole = (
        score(truth, folders, tmp_path / truth.name) for truth in (given, folders["intDir"].parent / "gt")
    )
    assert_frame_equal(sampled.table("pixel_total"), whole.table("pixel_total"))


def test_two_annotators_are_compared_on_the_windows_that_both_finished(drawn, folders, tmp_path):
    table = drawn.table("review_regions")
    slower = correct_in_qupath(drawn.out, table.head(3), TRUTH, tmp_path / "slower")
    correct_crops(drawn.out, table, TRUTH)
    run = score([drawn.out / "regions/labels", slower], folders, tmp_path / "scores", regionDir=slower)
    assert [region["probability"] for region in regions(run.out).values()] == [3 / 18] * 3
    assert run.table("pixel_total").filter(method="perfect")["f1"].to_list() == [1, 1]


def test_run_points_to_review(folders, tmp_path):
    assert "Use it with `segassess review`" in segassess("run", tmp_path, ask="regions", status=2, **folders).text


def test_the_boxes_serve_as_regions_of_full_size_labels(drawn, folders, tmp_path):
    run = score(folders["intDir"].parent / "gt", folders, tmp_path / "scores", regionDir=drawn.out / "regions/qupath")
    assert [region["probability"] for region in regions(run.out).values()] == [8 / 18] * 8


@pytest.mark.parametrize("axes", ["ZYX", "TYX"])
def test_volumes_and_time_series_come_back_as_crops(axes, tmp_path):
    scenes = collection(["v"], shape=(14, 130, 70))
    folders = write_scenes(tmp_path, scenes) | {"axes": axes, "workers": 1}
    drawn = segassess("review", tmp_path / "out", ask="regions", questions=100, **folders)
    assert not (drawn.out / "regions" / "qupath").exists()
    frames = {f"v_t{time:02}": frame for time, frame in enumerate(scenes["gt"]["v"])}
    correct_crops(drawn.out, drawn.table("review_regions"), scenes["gt"] | frames)
    sampled, whole = (score(tmp_path / gt, folders, tmp_path / gt[0], axes=axes) for gt in ("out/regions", "gt"))
    assert_frame_equal(sampled.table("pixel_total"), whole.table("pixel_total"))


def test_class_maps_keep_their_classes(tmp_path):
    scenes = {
        name: {"a": (cells(0) + shift) % 3 * (cells(0) > 0) * 2} for shift, name in enumerate(("gt", "one", "two"))
    }
    scenes = {name: {"a": masks["a"].astype(np.uint8)} for name, masks in scenes.items()}
    folders = write_scenes(tmp_path, scenes | {"images": scenes["gt"]}) | {"classes": "2,4", "workers": 1}
    drawn = segassess("review", tmp_path / "out", ask="regions", **folders)
    table = drawn.table("review_regions")
    for row in table.iter_rows(named=True):
        draft = tifffile.imread(drawn.out / f"regions/labels/{row['name']}.tif")
        assert (draft == scenes[row["method"]]["a"][box_of(row)]).all()
    correct_crops(drawn.out, table, scenes["gt"])
    sampled, whole = (score(tmp_path / gt, folders, tmp_path / gt[0], classes="2,4") for gt in ("out/regions", "gt"))
    assert_frame_equal(sampled.table("pixel_total"), whole.table("pixel_total"))
