"""Ground truth that is complete only in some regions."""

import json
import os
import shutil
import sys

import numpy as np
import polars as pl
import pytest
import roifile
from PIL import Image
from polars.testing import assert_frame_equal
from skimage import draw

from segassess import InputError, evaluate
from segassess_common.collection.opening import open_dataset
from segassess_common.images import geojson, qupath, tiff_segments
from segassess_common.options import ScanOptions
from segassess_common.overlap.scan import scan_case
from tests.support import boxes, random_pair, segassess, use_small_windows, write_images

SHAPE = (120, 160)
LEFT, RIGHT = np.s_[20:80, 20:60], np.s_[40:100, 80:160]


def cells(shape=SHAPE):
    """Squares of 8 pixels on a grid of 20, whose lines are thus far from all of them."""
    y, x = np.indices(shape)
    inside = (abs(y % 20 - 9.5) < 4) & (abs(x % 20 - 9.5) < 4)
    return ((y // 20 * (shape[1] // 20) + x // 20 + 1) * inside).astype(np.uint16)


def mask(*parts, shape=SHAPE):
    return (boxes(*parts, shape=shape) > 0).astype(np.uint8) * 255


def polygon(*rings, kind="annotation", name=None, **properties):
    properties |= {"objectType": kind} | ({"classification": {"name": name}} if name else {})
    return {"type": "Feature", "geometry": {"type": "Polygon", "coordinates": rings}, "properties": properties}


def ring(rows, columns):
    (top, bottom), (left, right) = (rows.start, rows.stop), (columns.start, columns.stop)
    return [[left, top], [right, top], [right, bottom], [left, bottom], [left, top]]


def region(part, name="Region*", **properties):
    return polygon(ring(*part), name=name, **properties)


def cell(y, x, **properties):
    return polygon(ring(slice(y + 6, y + 14), slice(x + 6, x + 14)), **properties)


def cells_in(rows, columns, **properties):
    corners = ((y, x) for y in range(rows.start, rows.stop, 20) for x in range(columns.start, columns.stop, 20))
    return [cell(y, x, **properties) for y, x in corners]


def write_outlines(folder, **files):
    folder.mkdir(exist_ok=True)
    for name, features in files.items():
        (folder / f"{name}.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return folder


def scored_pixels(regions, truth=None, **options):
    """Each region's name, and the pixels that count in it as a mask of the image."""
    sources = {"truth": {"a": cells()} if truth is None else truth, "predictions": {"m": {"a": cells()}}}
    found = {}
    for case in open_dataset(ScanOptions(**options), regions=regions, **sources).cases:
        found[case.name] = np.zeros(SHAPE, bool)
        everything = tuple(map(slice, (0, 0, 0), case.shape))
        found[case.name][case.region.window[1:]] = case.ignore.reader()(everything)[0] == 0
    return found


def assert_regions(found, *expected):
    assert list(found) == [f"a_region{number}" for number in range(1, len(expected) + 1)]
    for pixels, own in zip(found.values(), expected, strict=True):
        np.testing.assert_array_equal(pixels, own != 0)


@pytest.mark.parametrize("window", [1 << 20, 500])
def test_the_components_of_a_binary_mask_are_regions_even_one_within_another(monkeypatch, window):
    use_small_windows(monkeypatch, window)
    frame, island = mask(np.s_[10:100, 10:150]) - mask(np.s_[30:80, 30:130]), mask(np.s_[40:70, 40:90])
    assert_regions(scored_pixels({"a": frame + island}), frame, island)
    assert_regions(scored_pixels({"a": np.dstack([frame + island] * 3)}), frame, island)


def test_each_label_is_a_region_under_its_own_number_even_in_pieces():
    labels = boxes(LEFT, np.s_[20:80, 60:70], np.s_[100:, :40], shape=SHAPE)
    labels = np.array([0, 7, 3, 7], np.uint8)[labels]
    found = scored_pixels({"a": labels})
    assert list(found) == ["a_region3", "a_region7"]
    np.testing.assert_array_equal(list(found.values()), [labels == 3, labels == 7])


def test_a_coarser_mask_serves_if_it_states_its_pixel_size(tmp_path):
    for name, image, size in (("gt", cells(), 1.5), ("regions", mask(LEFT)[::4, ::4], 6)):
        write_images(tmp_path / name, {"a": image}, ome=True, metadata={"PhysicalSizeX": size, "PhysicalSizeY": size})
    assert_regions(scored_pixels(tmp_path / "regions", tmp_path / "gt"), mask(LEFT))
    drawn = write_outlines(tmp_path / "drawn", a=cells_in(*LEFT))
    folders = {"gtDir": drawn, "predDir": drawn, "intDir": tmp_path / "gt", "regionDir": tmp_path / "regions"}
    assert segassess("pixel", tmp_path / "out", **folders).table("pixel").select("tp", "tn").row(0) == (384, 2016)


@pytest.mark.parametrize("factor", [2, 7, 10])
def test_a_downsampled_mask_needs_no_pixel_size(tmp_path, factor):
    small = mask(LEFT)[::factor, ::factor]
    Image.fromarray(small).save(tmp_path / "a.png")
    expected = np.kron(small, np.ones((factor, factor)))[: SHAPE[0], : SHAPE[1]]
    assert_regions(scored_pixels(tmp_path), expected)
    Image.fromarray(small[:, :-2]).save(tmp_path / "a.png")
    with pytest.raises(InputError, match="pixels, but"):
        scored_pixels(tmp_path)


@pytest.mark.parametrize("background", [0, 255])
def test_regions_may_be_painted_in_colour_on_black_or_white(tmp_path, background):
    painted = np.where(mask(LEFT, RIGHT)[..., None], [255, 0, 0], background)
    Image.fromarray(painted.astype(np.uint8)).save(tmp_path / "a.png")
    assert_regions(scored_pixels(tmp_path), mask(LEFT), mask(RIGHT))


def test_annotators_may_have_exported_the_same_regions_in_another_order(tmp_path):
    features = [region(LEFT), region(RIGHT), *cells_in(*LEFT), *cells_in(*RIGHT)]
    people = [write_outlines(tmp_path / "ann", a=features), write_outlines(tmp_path / "bob", a=features[::-1])]
    method = write_images(tmp_path / "m", {"a": cells()})
    found = segassess("region", tmp_path / "out", gtDir=people, predDir=method)
    assert found.table("region").select("image", "tp").rows() == [("a_region1", 6), ("a_region2", 12)] * 2
    assert set(segassess("compare", found.out, results=found.out).table("annotators")["unit"]) == {"region"}


@pytest.mark.parametrize("name", ["Ignore*", "Ignore*: Fold"])
@pytest.mark.parametrize(("options", "found"), [({}, 42), ({"region_dir": {"a": mask(np.s_[:, :80])}}, 18)])
def test_qupaths_ignored_areas_hold_without_its_regions(tmp_path, name, options, found):
    clear = [*cells_in(*np.s_[0:120, 0:20]), *cells_in(*np.s_[0:120, 40:160])]
    gt = write_outlines(tmp_path / "gt", a=[region(np.s_[0:120, 20:40], name), *clear])
    assert evaluate(gt, {"m": {"a": cells()}}, **options).region.select("tp", "fp", "fn").rows() == [(found, 0, 0)]


def test_consensus_says_how_to_keep_the_regions_of_its_annotators(tmp_path):
    people = [write_outlines(tmp_path / name, a=[region(LEFT), *cells_in(*LEFT)]) for name in ("ann", "bob")]
    images = write_images(tmp_path / "images", {"a": cells()})
    fused = segassess("consensus", tmp_path / "out", predDir=people, intDir=images)
    assert f"--regionDir {people[0]}," in fused.text
    found = evaluate(fused.out / "consensus", images, region_dir=people[0])
    assert found.region.select("tp", "fp", "fn").rows() == [(6, 0, 0)]


def test_outlines_may_be_slanted_have_holes_and_pass_the_border(tmp_path):
    slanted = [[40.2, 5.1], [75.3, 40.4], [40.1, 75.3], [5.4, 40.1], [40.2, 5.1]]
    holed = ring(*np.s_[80:140, 100:190]), ring(*np.s_[90:100, 120:130])
    folder = write_outlines(tmp_path / "regions", a=[polygon(slanted), polygon(*holed)])
    expected = draw.polygon2mask(SHAPE, np.array(slanted)[:, ::-1] - 0.5)
    assert_regions(scored_pixels(folder), expected, mask(np.s_[80:, 100:]) - mask(np.s_[90:100, 120:130]))


def test_imagejs_ovals_and_asaps_rectangles_are_regions(tmp_path):
    oval = roifile.ImagejRoi(roitype=roifile.ROI_TYPE.OVAL, left=20, top=30, right=120, bottom=90)
    oval.tofile(tmp_path / "a.roi")
    y, x = np.indices(SHAPE) + 0.5
    assert_regions(scored_pixels(tmp_path / "a.roi"), ((y - 60) / 30) ** 2 + ((x - 70) / 50) ** 2 < 1)
    points = "".join(f'<Coordinate Order="{n}" X="{x}" Y="{y}"/>' for n, (x, y) in enumerate(ring(*LEFT)[:4]))
    annotation = f'<Annotation Type="Rectangle" PartOfGroup="ROI"><Coordinates>{points}</Coordinates></Annotation>'
    (tmp_path / "a.xml").write_text(f"<ASAP_Annotations><Annotations>{annotation}</Annotations></ASAP_Annotations>")
    assert_regions(scored_pixels(tmp_path / "a.xml"), mask(LEFT))


def test_the_larger_region_keeps_what_two_share_and_a_sliver_joins_it(tmp_path):
    small, large, mostly_inside = np.s_[0:40, 0:50], np.s_[20:100, 40:140], np.s_[60:105, 60:100]
    touching = np.s_[20:100, 140:160]
    folder = write_outlines(tmp_path / "r", a=[region(part) for part in (small, large, touching, mostly_inside, large)])
    expected = mask(small) & ~mask(large), mask(large, mostly_inside), mask(touching)
    np.testing.assert_array_equal(list(scored_pixels(folder).values()), np.not_equal(expected, 0))


@pytest.mark.parametrize("seed", range(4))
def test_the_regions_counts_add_up_to_those_of_their_union(tmp_path, seed):
    rng = np.random.default_rng(seed)
    corners = rng.integers(0, 100, (6, 2)).tolist()
    parts = [np.s_[y : y + int(rng.integers(9, 70)), x : x + int(rng.integers(9, 90))] for y, x in corners]
    truth, predicted = (each[mask(*parts) > 0] > 0 for each in random_pair(seed, SHAPE, 60))
    gt, pred = (
        write_images(tmp_path / name, {"a": own}) for name, own in zip("gp", random_pair(seed, SHAPE, 60), strict=True)
    )
    folder = write_outlines(tmp_path / "regions", a=list(map(region, parts)))
    total = segassess("pixel", tmp_path / "out", gtDir=gt, predDir=pred, regionDir=folder).table("pixel_total")
    expected = [truth & predicted, ~truth & predicted, truth & ~predicted, ~truth & ~predicted]
    assert total.select("tp", "fp", "fn", "tn").row(0) == tuple(map(np.count_nonzero, expected))


@pytest.mark.parametrize(
    "features",
    [
        [region(LEFT), *cells_in(*LEFT)],
        [region(LEFT), *cells_in(*LEFT, kind="detection", name="Tumor")],
        [region(LEFT, kind="detection"), *cells_in(*LEFT, kind="detection")],
        [region(LEFT), *cells_in(*LEFT, kind="cell", name="Tumor"), cell(21, 21, kind="cell", name="Artefact*")],
        [region(LEFT, childObjects=cells_in(*LEFT, kind="cell"))],
        [region(LEFT), *cells_in(*LEFT), cell(100, 100, name="Stroma")],
        [polygon(ring(*LEFT)) | {"properties": {"name": "Region*"}}, *cells_in(*LEFT)],
        [polygon(ring(*LEFT), classification={"names": ["Region*", "Tumor"]}), *cells_in(*LEFT)],
        [polygon(ring(*LEFT), classification={"names": ["Tumor", "Region*"]}), *cells_in(*LEFT)],
    ],
)
def test_qupaths_regions_need_no_option_and_are_neither_cells_nor_types(tmp_path, features):
    gt = write_outlines(tmp_path / "gt", a=features)
    predicted = write_outlines(tmp_path / "pred", a=[region(RIGHT), region(LEFT), *cells_in(*np.s_[0:120, 0:160])])
    images = write_images(tmp_path / "images", {"a": cells()})
    table = segassess("region", tmp_path / "out", gtDir=gt, predDir=predicted, intDir=images).table("region")
    assert table.select("image", "class", "tp", "fp", "fn").rows() == [("a_region1", 1, 6, 0, 0)]


def test_ignored_areas_of_every_kind_stay_ignored_within_a_region(tmp_path):
    marked, masked, labelled = np.s_[20:40, 20:30], np.s_[50:60, 0:40], np.s_[70:90, 50:70]
    gt = write_outlines(tmp_path / "gt", a=[region(LEFT), region(marked, "Ignore*"), cell(40, 40)])
    ignored = write_images(tmp_path / "ignored", {"a": mask(masked)})
    assert_regions(scored_pixels(None, gt, ignore_dir=ignored), mask(LEFT) & ~mask(marked, masked))
    truth = np.where(mask(labelled), 999, cells())
    sources = {"truth": truth, "predictions": {"m": cells()}, "regions": mask(LEFT)}
    (case,) = open_dataset(ScanOptions(ignore_label=999), **sources).cases
    assert scan_case(case).pixels == 60 * 40 - 10 * 10


def test_a_whole_export_in_the_region_folder_gives_its_annotations_and_overrules_the_truths(tmp_path):
    gt = write_outlines(tmp_path / "gt", a=[region(RIGHT), cell(40, 40)])
    folder = write_outlines(tmp_path / "regions", a=[region(LEFT, None), *cells_in(*RIGHT, kind="detection")])
    assert_regions(scored_pixels(folder, gt), mask(LEFT))


def test_false_alarms_count_in_a_region_without_true_objects(tmp_path):
    gt = write_outlines(tmp_path / "gt", a=[region(LEFT), *cells_in(*LEFT)], b=[region(RIGHT)])
    predicted = write_images(tmp_path / "pred", {"a": cells(), "b": cells()})
    table = segassess("region", tmp_path / "out", gtDir=gt, predDir=predicted).table("region")
    assert table.select("image", "tp", "fp").rows() == [("a_region1", 6, 0), ("b_region1", 0, 12)]


@pytest.mark.parametrize("lacking", ["annotation", "file", "pixels"])
def test_an_image_without_a_region_is_left_out(tmp_path, lacking):
    folder = write_images(tmp_path / "pred", {"a": cells(), "b": cells()})
    options = {"gtDir": write_outlines(tmp_path / "gt", a=[region(LEFT), cell(20, 20)], b=[cell(20, 20)])}
    if lacking != "annotation":
        masks = {"a": mask(LEFT)} | ({"b": mask()} if lacking == "pixels" else {})
        options = {"gtDir": folder, "regionDir": write_images(tmp_path / "regions", masks)}
    done = segassess("pixel", tmp_path / "out", predDir=folder, **options)
    assert done.table("pixel")["image"].to_list() == ["a_region1"]
    assert "lack of a region where other images have some: b." in " ".join(done.text.split())


@pytest.mark.parametrize(
    ("regions", "options", "message"),
    [
        ({"a": mask()}, {}, "No image has a region"),
        ({"other": mask(LEFT)}, {}, "is named after an image"),
        ({"a": mask(LEFT) - mask(np.s_[21:79, 21:59])}, {}, "a mere line or speck .* row 20 and column 20"),
        ({"a": mask(LEFT) // 2 + mask(np.s_[21:79, 21:59]) // 2}, {}, "without soft edges"),
        ({"a": mask(LEFT)}, {"gt_coverage": "partial"}, "--gtCoverage complete"),
    ],
)
def test_refusals(regions, options, message):
    with pytest.raises(InputError, match=message):
        scored_pixels(regions, **options)


def test_tables_have_the_labels_and_coordinates_of_the_whole_image():
    predicted = np.roll(cells(), 1, 1) * (cells() % 5 > 0)
    arguments = {"intensity": np.random.default_rng(0).integers(0, 255, SHAPE, np.uint8), "features": "all"}
    inside = mask(LEFT, RIGHT) > 0
    parts = evaluate(cells(), predicted, region_dir=inside, **arguments)
    whole = evaluate(cells() * inside, predicted * inside, **arguments)
    assert parts.region["image"].to_list() == ["image_region1", "image_region2"]
    assert_frame_equal(parts.objects.drop("image"), whole.objects.drop("image"), check_row_order=False)
    placed = pl.col("method", "label", "^.*(centroid|bbox|extrema|moment).*$", "area")
    assert_frame_equal(parts.features.select(placed), whole.features.select(placed), check_row_order=False)


def test_regions_of_a_volume_may_be_blocks_or_single_planes(tmp_path):
    volume = np.zeros((30, *SHAPE), np.uint16)
    volume[8:12], volume[20:26] = cells(), cells() + 100 * (cells() > 0)
    regions = boxes(np.s_[2:17, 20:80, 20:60], np.s_[22, 40:100, 80:160], shape=volume.shape)
    found = evaluate(volume, volume, region_dir=regions, axes="ZYX", boundary=True, spacing=(2, 1, 1))
    assert found.region.select("tp", "fp", "fn").rows() == [(6, 0, 0), (12, 0, 0)]
    assert found.objects.select("z_start", "z_stop").unique(maintain_order=True).rows() == [(8, 12), (22, 23)]
    found.write(tmp_path)
    assert "plane 22, rows 39–100, columns 79–159" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_each_region_of_a_time_series_is_one_unit():
    movie = {"movie": np.array([cells()] * 3)}
    options = {"region_dir": {"movie": mask(LEFT, RIGHT)}, "axes": "TYX"}
    groups = evaluate(movie, {"m": movie}, **options).image_groups
    assert groups.select("image", "group").rows() == [
        (f"movie_region{n}_t{time}", f"movie_region{n}") for n in (1, 2) for time in range(3)
    ]
    assert set(evaluate(movie, {"m": movie}, group_by="series", **options).image_groups["group"]) == {"movie"}


def test_types_come_from_the_regions_alone(tmp_path):
    def typed(*names):
        return [each for part, name in zip((LEFT, RIGHT), names, strict=True) for each in cells_in(*part, name=name)]

    gt = write_outlines(tmp_path / "gt", a=[region(LEFT), region(RIGHT), *typed("B", "C"), cell(0, 0, name="A")])
    predicted = write_outlines(tmp_path / "pred", a=typed("B", "B"))
    found = evaluate(gt, predicted, intensity={"a": cells()})
    assert found.region_total.select("class_name", "tp", "fp", "fn").rows() == [("B", 6, 12, 0), ("C", 0, 0, 12)]


def test_all_objects_are_not_named_after_the_first_type_where_a_method_has_no_types(tmp_path):
    gt = write_outlines(tmp_path / "gt", a=[*cells_in(*LEFT, name="Immune"), *cells_in(*RIGHT, name="Tumor")])
    methods = [shutil.copytree(gt, tmp_path / "typed"), write_images(tmp_path / "plain", {"a": cells()})]
    done = segassess("run", tmp_path / "out", gtDir=gt, predDir=methods, features="area", workers=1)
    assert "Immune" not in done.text
    again = segassess("compare", tmp_path / "again", results=done.out)
    named = {path.stem for run in (done, again) for path in run.out.glob("*.csv") if "Immune" in path.read_text()}
    assert named == {"object_confusion", "object_confusion_total"}


def test_a_tumour_that_runs_out_of_the_regions_is_ranked_by_dice():
    tumour = mask(np.s_[50:70, 10:150], np.s_[28:32, 30:34])  # and a speck that no edge cuts
    found = evaluate(
        tumour, {"near": np.roll(tumour, 1, 0), "far": np.roll(tumour, 5, 0)}, region_dir=mask(LEFT, RIGHT)
    )
    assert found.overall.select("method", "metrics").rows() == [("near", "pixel:f1"), ("far", "pixel:f1")]


@pytest.mark.parametrize("leaving_out", [{"drop_border": True}, {"min_area": 200}])
def test_objects_that_an_option_leaves_out_do_not_change_the_primary_metric(leaving_out):
    truth = mask(*(np.s_[:12, x : x + 12] for x in range(0, 150, 15)), np.s_[50:65, 50:65])
    assert evaluate(truth, truth, **leaving_out).overall["metrics"].to_list() == ["region:f1_iou50"]


def test_a_slides_outlines_are_parsed_once_for_all_regions(tmp_path, monkeypatch):
    parsed = []
    monkeypatch.setattr(qupath, "read_features", lambda path: parsed.append(path.name) or geojson.read_features(path))
    predicted = write_outlines(tmp_path / "pred", a=cells_in(*np.s_[0:120, 0:160], kind="detection"))
    regions = np.kron(np.arange(1, 9).reshape(2, 4), np.ones((60, 40), int))
    found = evaluate({"a": cells()}, predicted, region_dir={"a": regions}, workers=1)
    found.write(tmp_path / "out")
    assert found.region.select("tp", "fp", "fn").rows() == [(6, 0, 0)] * 8
    assert parsed == ["a.geojson"]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the workers are threads")
def test_the_regions_of_one_image_are_shared_among_the_workers():
    regions = np.kron(np.arange(1, 9).reshape(2, 4), np.ones((60, 40), int))
    dataset = open_dataset(ScanOptions(workers=2), truth=cells(), predictions={"m": cells()}, regions=regions)
    processes = list(dataset.map(lambda case, threads: os.getpid(), "").values())
    assert os.getpid() not in processes[1:]  # the first warms up the process that is forked


def test_only_the_tiles_under_the_regions_of_a_slide_are_decoded(tmp_path, monkeypatch):
    """The slide is empty outside them, so its middle would say nothing of what the masks mean."""
    corners = [(256 * row + 20, 256 * column + 20) for row in (1, 9) for column in (1, 4, 7, 10)]
    parts = [np.s_[y : y + 200, x : x + 200] for y, x in corners]
    labels, classes = np.zeros((2, 3072, 3072), np.uint16)
    for number, part in enumerate(parts):
        labels[part] = np.where(cells((200, 200)), cells((200, 200)) + 100 * number, 0)
        classes[part] = (cells((200, 200)) % 2 + 1) * (labels[part] > 0)
    files = {"labels": {"a": labels, "a_class": classes}, "binary": {"a": (labels > 0) * np.uint8(255)}}
    for name, images in (files | {"images": {"a": labels}}).items():
        write_images(tmp_path / name, images, tile=(256, 256), compression="zlib")
    outlines = [each for part in parts for each in (region(part), *cells_in(*part))]
    decoded, decode = set(), tiff_segments.TiffImage._decode_plain
    monkeypatch.setattr(
        tiff_segments.TiffImage, "_decode_plain", lambda *given: decoded.add(given[-1]) or decode(*given)
    )
    options = {"predDir": [tmp_path / "labels", tmp_path / "binary"], "intDir": tmp_path / "images", "workers": 1}
    options |= {"gtDir": write_outlines(tmp_path / "gt", a=outlines), "classPattern": "*_class.tif"}
    done = segassess("run", tmp_path / "out", "--boundary", **options)
    assert decoded == {y // 256 * 12 + x // 256 for y, x in corners}
    assert done.table("region_total").select("tp", "fp", "fn").rows() == [(800, 0, 0)] * 2
    readings = json.loads((done.out / "run.json").read_text())["readings"]
    assert ["binary" in readings[name]["line"] for name in ("labels", "binary")] == [False, True]
    assert "Worst regions" in (done.out / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("kind", ["annotation", "detection"])
def test_boxes_without_a_class_are_refused_unless_the_user_says_what_they_are(tmp_path, kind):
    drawn = [region(LEFT, None), *cells_in(*LEFT, kind=kind), region(RIGHT, None), *cells_in(*RIGHT, kind=kind)]
    truth, found = write_outlines(tmp_path / "gt", a=drawn), {"m": {"a": cells()}}
    with pytest.raises(InputError, match=r"2 rectangle.* m finds 30 outside"):
        evaluate(truth, found)
    assert evaluate(truth, found, region_dir=truth).region_total["tp", "fp"].row(0) == (18, 0)
    assert evaluate(truth, found, gt_coverage="complete").region_total["tp", "fp"].row(0) == (18, 30)
    inside = {"m": {"a": cells() * (mask(LEFT, RIGHT) > 0)}}
    assert evaluate(truth, inside).region_total["tp", "fp"].row(0) == (18, 0)
