"""LabelMe's, YOLO's, ASAP's and Aperio's files, as those programs write them."""

import base64
import io
import json
import random
import re

import numpy as np
import PIL.Image
import polars as pl
import pytest
import roifile

from segassess_common.errors import InputError
from segassess_common.images import geojson, json_stream, rims, rings, yolo
from segassess_common.overlap.scan import scan_case
from tests.common.reading import dataset_of, pixels_of
from tests.common.test_fuzz import ROUNDS
from tests.common.test_outlines import COLUMNS, ROWS, SHAPE, drawn, feature, square
from tests.support import boxes, segassess, use_small_windows, write_images

HEIGHT, WIDTH = SHAPE
NAMES = ["tumour", "immune"]
CELLS = [("tumour", square(2, 3, 12, 11)), ("immune", square(20, 5, 27, 14)), ("tumour", square(8, 20, 30, 30))]
LABELS = boxes(np.s_[3:11, 2:12], np.s_[5:14, 20:27], np.s_[20:30, 8:30], shape=SHAPE)


def shape(label, points, kind="polygon", **more):
    return {"label": label, "points": points, "group_id": None, "shape_type": kind, "flags": {}, "mask": None} | more


def labelme(*shapes, **more):
    end = {"imagePath": "a.png", "imageData": None, "imageHeight": HEIGHT, "imageWidth": WIDTH}
    return json.dumps({"version": "5.5.0", "flags": {}, "shapes": shapes} | end | more, indent=2)


def yolo_line(cls, points, *confidence):
    return " ".join(f"{n:g}" for n in (cls, *(np.array(points) / (WIDTH, HEIGHT)).ravel(), *confidence)) + "\n"


def annotation(group, points, kind="Polygon"):
    inner = [f'<Coordinate Order="{n}" X="{x}" Y="{y}" />\n' for n, (x, y) in enumerate(points)]
    inner = "".join(inner[::2] + inner[1::2])  # ASAP goes by their Order
    return f'<Annotation Name="A" Type="{kind}" PartOfGroup="{group}"><Coordinates>\n{inner}</Coordinates></Annotation>'


def asap(*annotations):
    return (
        f'<?xml version="1.0"?>\n<ASAP_Annotations><Annotations>{"".join(annotations)}</Annotations></ASAP_Annotations>'
    )


def region(points, kind=0, negative=0):
    inner = "".join(f'<Vertex X="{x}" Y="{y}" Z="0"/>\n' for x, y in points)
    return (
        f'<Region Type="{kind}" Text="" NegativeROA="{negative}"><Attributes/><Vertices>\n{inner}</Vertices></Region>'
    )


def layer(name, *regions, attribute="Description"):
    attributes = f'<Attributes><Attribute Name="{attribute}" Id="0" Value=""/></Attributes>'
    return f'<Annotation Name="{name}">{attributes}<Regions>{"".join(regions)}</Regions></Annotation>'


def aperio(*layers):
    return f'<Annotations MicronsPerPixel="0.252000">{"".join(layers)}</Annotations>'


def classified(name, points):
    return feature(points) | {"properties": {"objectType": "detection", "classification": {"name": name}}}


WRITERS = {
    "labelme.json": lambda cells: labelme(*(shape(*cell) for cell in cells)),
    "yolo.txt": lambda cells: "".join(yolo_line(NAMES.index(name), points) for name, points in cells),
    "asap.xml": lambda cells: asap(*(annotation(*cell) for cell in cells)),
    "aperio.xml": lambda cells: aperio(*(layer(name, region(points)) for name, points in cells)),
    "qupath.geojson": lambda cells: json.dumps([classified(*cell) for cell in cells]),
}


def saved(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding)
    return path


def folder_of(parent, kind, cells):
    name, extension = kind.split(".")
    if name == "rois":
        (parent / name).mkdir(parents=True)
        roifile.roiwrite(parent / name / "a.zip", [roifile.ImagejRoi.frompoints(np.float32(p)) for _, p in cells])
    else:
        saved(parent / name / f"a.{extension}", WRITERS[kind](cells))
        saved(parent / name / "classes.txt", "\n".join(NAMES))
    return parent / name


def objects_in(path):
    (case,) = dataset_of(path, np.zeros(SHAPE), ignore_types=True).cases
    return scan_case(case).pairs["m"].truth


def attributes_of(path):
    return dataset_of(path, np.zeros(SHAPE), ignore_types=True).cases[0].truth.image.attributes()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("kind", WRITERS)
def test_each_format_gives_the_mask(tmp_path, kind, encoding):
    np.testing.assert_array_equal(drawn(saved(tmp_path / kind, WRITERS[kind](CELLS), encoding)), LABELS)


@pytest.mark.parametrize(("truth", "method"), list(zip(WRITERS, np.roll(list(WRITERS), 1), strict=True)))
def test_labels_are_classes_across_formats(tmp_path, truth, method):
    mistaken = [*CELLS[:2], ("immune", CELLS[2][1])]
    folders = {"gtDir": folder_of(tmp_path, truth, CELLS), "predDir": folder_of(tmp_path, str(method), mistaken)}
    segassess("region", tmp_path / "out", intDir=write_images(tmp_path / "images", {"a": LABELS}), **folders)
    table = pl.read_csv(tmp_path / "out" / "region.csv")
    counts = {row[0]: row[1:] for row in table.select("class_name", "tp", "fp", "fn").rows()}
    assert (counts["tumour"], counts["immune"]) == ((1, 0, 1), (1, 1, 0))


def test_a_whole_run_scores_them_as_it_does_the_mask(tmp_path):
    folders = [folder_of(tmp_path, kind, [("tumour", points) for _, points in CELLS]) for kind in WRITERS]
    folders.append(write_images(tmp_path / "mask", {"a": LABELS}))
    truth = saved(tmp_path / "gt/a.json", labelme(*(shape("tumour", np.add(p, 1).tolist()) for _, p in CELLS))).parent
    images = write_images(tmp_path / "images", {"a": LABELS + 5})
    out = segassess("run", tmp_path / "out", "--boundary", gtDir=truth, predDir=folders, intDir=images).out
    for name in ("region.csv", "pixel.csv"):
        table = pl.read_csv(out / name)
        assert (len(table), table.drop("method").n_unique()) == (6, 1)
    assert table["tp"][0] == 7 * 9 + 8 * 6 + 9 * 21


@pytest.mark.parametrize("kind", [*WRITERS, "rois.zip"])
def test_overlapping_outlines_stay_whole_and_only_rims_are_shared_out(tmp_path, kind):
    corners = [(1, 1, 13, 13), (8, 8, 18, 18), (20, 1, 31, 11), (30, 1, 40, 11), (1, 25, 30, 28), (9, 19, 12, 32)]
    found = objects_in(folder_of(tmp_path, kind, [("tumour", square(*box)) for box in corners]))
    assert found.area[found.label.argsort()].tolist() == [144, 100, 100, 100, 87, 39]
    assert sorted(found.shared[:, 2]) == [9, 25]


@pytest.mark.parametrize("seed", range(6))
def test_neighbours_that_share_rims_are_scored_as_their_label_image(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(rims, "SIDE", 7 + seed)
    use_small_windows(monkeypatch, 100)
    rng, angles = np.random.default_rng(seed), np.linspace(0, 2 * np.pi, 24)
    discs = [(x, y, rng.uniform(5.6, 6.2)) for x in (8, 19, 30) for y in (8, 19)]
    cells = [("tumour", (r * np.c_[np.cos(angles), np.sin(angles)] + (x, y)).tolist()) for x, y, r in discs]
    alone = sum(drawn(saved(tmp_path / "one.geojson", WRITERS["qupath.geojson"]([cell]))) for cell in cells)
    assert alone.max() > 1
    folder = folder_of(tmp_path, "qupath.geojson", cells)
    flat = write_images(tmp_path / "flat", {"a": drawn(folder)})
    assert objects_in(folder).shared is None
    row = pl.read_csv(segassess("region", tmp_path / "out", gtDir=folder, predDir=flat).out / "region.csv")
    assert row.select("pq", "seg", "vi_split", "vi_merge", "adapted_rand_error").row(0) == pytest.approx(
        (1, 1, 0, 0, 0)
    )


def test_labelmes_shapes(tmp_path):
    bits, picture = np.array([[1, 0, 1], [1, 1, 0]], np.uint8), io.BytesIO()
    PIL.Image.fromarray(bits).save(picture, "PNG")
    shapes = [
        shape("a", [[9, 6], [1, 1]], "rectangle", group_id=1),
        shape("b", [[30, 10], [33, 14]], "circle", group_id=1, description='{"score": 0.25, "text": "b"}'),
        shape("a", square(5, 4, 14, 9), group_id=1, score=0.5),
        shape("_background_", square(0, 0, 3, 3)),
        shape("a", [[2, 20], [4, 21]], "mask", mask=base64.b64encode(picture.getvalue()).decode()),
        shape("a", [[1, 1], [30, 30]], "line"),
        shape("a", square(0, 0, 2, 2)),
    ]
    expected = np.zeros(SHAPE)
    expected[1:6, 1:9] = expected[4:9, 5:14] = 1
    expected[np.hypot(COLUMNS - 30, ROWS - 10) < 5] = 2
    expected[:3, :3], expected[20:22, 2:5], expected[:2, :2] = 0, 3 * bits, 4
    path = saved(tmp_path / "a.json", labelme(*shapes, imageData="A" * 1_000_000))
    np.testing.assert_array_equal(drawn(path), expected)
    assert attributes_of(path).types.tolist() == ["a", "b", "a", "a"]
    np.testing.assert_array_equal(attributes_of(path).score, [0.5, 0.25, np.nan, np.nan])


def test_labelme_states_its_size_and_what_to_ignore(tmp_path):
    cells = [shape("cell", points) for _, points in CELLS]
    truth = saved(tmp_path / "gt.json", labelme(shape("__ignore__", square(0, 0, 41, 16)), cells[0], cells[2]))
    segassess("region", tmp_path / "out", gtDir=truth, predDir=saved(tmp_path / "m.json", labelme(*cells)))
    assert pl.read_csv(tmp_path / "out" / "region.csv").select("tp", "fp", "fn").row(0) == (1, 0, 0)
    # The cell that was drawn over the ignored area is at its edge, but its pixels count.
    pixels = segassess("pixel", tmp_path / "out", gtDir=truth, predDir=tmp_path / "m.json").table("pixel")
    assert pixels.select("tp", "fp", "fn").row(0) == (10 * 8 + 22 * 10, 0, 0)
    with pytest.raises(InputError, match="33 × 41"):
        dataset_of(truth, np.zeros((50, 45)))


def test_negative_regions_cut_their_own_layer_and_spare_islands(tmp_path):
    outer, hole, island = square(1, 1, 21, 21), square(5, 5, 25, 15), square(8, 8, 11, 11)
    expected = boxes(np.s_[1:21, 1:21], shape=SHAPE)
    expected[5:15, 5:25], expected[8:11, 8:11] = 0, 2
    groups = annotation("_2", hole), annotation("_0", outer), annotation("_1", island, "Spline")
    np.testing.assert_array_equal(drawn(saved(tmp_path / "asap.xml", asap(*groups))), expected)
    first = layer("", region(outer), region(hole, negative=1), region(island, 1), attribute="Epithelial")
    second = layer("Stroma", region([[22, 4], [32, 14]], 2), region([[0, 0], [30, 30]], 4))
    expected[np.hypot(COLUMNS - 27, ROWS - 9) < 5] = 3
    np.testing.assert_array_equal(drawn(path := saved(tmp_path / "aperio.xml", aperio(first, second))), expected)
    assert attributes_of(path).types.tolist() == ["Epithelial", "Epithelial", "Stroma"]


def test_asaps_decimal_commas(tmp_path):
    assert drawn(saved(tmp_path / "a.xml", asap(annotation("None", square("1,2", "1,2", "4,9", "3,9"))))).sum() == 12


@pytest.mark.parametrize("entity", ['"7"', 'SYSTEM "seven.txt"'])
def test_xml_expands_no_entities(tmp_path, entity):
    saved(tmp_path / "seven.txt", "7")
    text = f"<!DOCTYPE Annotations [<!ENTITY x {entity}>]>" + aperio(layer("a", region(square(1, 1, "&x;", 5))))
    with pytest.raises(InputError, match="expands none"):
        drawn(saved(tmp_path / "a.xml", text))


@pytest.mark.parametrize("names", ["names: [tumour, no]", "nc: 2\nnames:\n  1: no\n  0: tumour\n"])
def test_yolos_confidences_and_data_yaml(tmp_path, names):
    saved(tmp_path / "data.yaml", names)
    path = saved(tmp_path / "labels/val/a.txt", yolo_line(1, CELLS[0][1], 0.9) + yolo_line(0, CELLS[1][1], 0.25))
    found = attributes_of(path)
    assert (found.types.tolist(), found.score.tolist()) == (["no", "tumour"], [0.9, 0.25])
    assert found.names == {1: "tumour", 2: "no"}


def test_yolo_without_names_goes_by_the_truths_numbers(tmp_path):
    method = saved(tmp_path / "m" / "a.txt", WRITERS["yolo.txt"](CELLS[1:])).parent
    folders = {"gtDir": folder_of(tmp_path, "yolo.txt", CELLS), "predDir": method}
    segassess("region", tmp_path / "out", intDir=write_images(tmp_path / "images", {"a": LABELS}), **folders)
    rows = pl.read_csv(tmp_path / "out" / "region.csv").select("class", "class_name", "tp", "fn").rows()
    assert {(1, "tumour", 1, 1), (2, "immune", 1, 0)} <= set(rows)


def test_yolos_traced_contours_give_the_mask_back(tmp_path):
    contour = [[8, 4], [7, 5], [7, 9], [13, 9], [13, 4]]
    found = drawn(saved(tmp_path / "a.txt", yolo_line(0, contour) + yolo_line(0, [[20, 20], [24, 20]])))
    expected = boxes(np.s_[4:10, 7:14], np.s_[20, 20:25], shape=SHAPE)
    expected[4, 7] = 0
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("shards", [1, 2])
def test_yolo_has_no_file_for_an_image_without_objects(tmp_path, shards):
    line = yolo_line(0, CELLS[0][1])
    for name, text in {"gt/a": line, "gt/b": line, "gt/e": "", "m/a": line, "m/c": line, "m/e": line}.items():
        saved(tmp_path / f"{name}.txt", text)
    images = write_images(tmp_path / "images", dict.fromkeys("abcde", LABELS))
    counts = {}
    for shard in range(shards):
        options = {"gtDir": tmp_path / "gt", "predDir": tmp_path / "m", "shard": f"{shard + 1}/{shards}"}
        out = segassess("region", tmp_path / f"out{shard}", intDir=images, **options).out
        counts |= {row[0]: row[1:] for row in pl.read_csv(out / "region.csv").select("image", "tp", "fp", "fn").rows()}
    assert counts == {"a": (1, 0, 0), "b": (0, 0, 1), "c": (0, 1, 0), "d": (0, 0, 0), "e": (0, 1, 0)}
    saved(tmp_path / "m/b.txt", "0 0.1 oops")
    with pytest.raises(InputError, match=r"b\.txt .* line 1"):
        dataset_of(tmp_path / "gt", tmp_path / "m", intensity=images)


def test_a_method_that_wrote_only_empty_files_found_nothing(tmp_path):
    truth = write_images(tmp_path / "gt", {"a": LABELS, "b": LABELS})
    out = segassess("region", tmp_path / "out", gtDir=truth, predDir=saved(tmp_path / "m/a.txt", "").parent).out
    assert pl.read_csv(out / "region.csv").select("tp", "fn").rows() == [(0, 3), (0, 3)]


def test_notes_and_exports_beside_masks_change_nothing(tmp_path, caplog):
    folder = write_images(tmp_path / "gt", {"a": LABELS, "b": LABELS})
    notes = {"a.txt": "0 1 2 3 4\n", "notes.txt": "", "b.xml": "<OME/>", "c.xml": "<annotations/>", "a.json": "{}"}
    for name, text in (notes | {"b.json": labelme(), "b.txt": WRITERS["yolo.txt"](CELLS)}).items():
        saved(folder / name, text)
    cases = dataset_of(folder, folder).cases
    assert [case.truth.image.source for case in cases] == [str(folder / "a.tif"), str(folder / "b.tif")]
    assert not [record for record in caplog.records if record.levelname == "WARNING"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "0 0.5 0.5 0.2 0.2\n1 0.1 0.2 0.1 0.1\n", "holds boxes"),
        ("a.txt", "0 .1 .1 .5 .1 .5 .5\n\n0 .1 .1 .5 .1 .5\n", "line 3 has a number more or less"),
        ("a.txt", "0 .1 .1 .5 .1 .5 .5 .9 2\n", "line 1 has a number outside 0 to 1"),
        ("a.txt", "2 .1 .1 .5 .1 .5 .5\n", r"class 2 in line 1, which .*classes\.txt lacks"),
        ("a.json", labelme(shape("a", square(1, 1, 5, 5)), shape("a", [[1, "x"]])), 'shape 2: its "points"'),
        ("a.json", labelme(shape("a", square(1, 1, 5, 5), "cuboid")), "shape 1: 'cuboid' is no shape type"),
        ("a.json", labelme(shape("a", square(1, 1, 5, 5)))[:150], r"line \d+ column \d+"),
        ("a.json", labelme(imageHeight=10**7, imageWidth=10**7), "the limits are"),
        ("a.xml", asap(annotation("a", square(1, 1, 5, "nan"))), "line 4: a point's Y"),
        ("a.xml", aperio(layer("a", region(square(1, 1, 5, 5))))[:-9], "line 7, column"),
        ("a.geojson", json.dumps([feature(square(1, 1, 5, 5)), feature(square(1, 1, 5, "x"))]), "feature 2: "),
    ],
    ids=range(11),
)
def test_faults_are_named_with_their_place(tmp_path, name, text, message):
    saved(tmp_path / "classes.txt", "a\nb\n")
    with pytest.raises(InputError, match=message):
        drawn(saved(tmp_path / name, text))


def test_the_limit_of_points(tmp_path, monkeypatch):
    monkeypatch.setattr(rings, "MOST_POINTS", 14)
    for kind, write in WRITERS.items():
        with pytest.raises(InputError, match="over 14 points, which is the limit"):
            drawn(saved(tmp_path / kind, write(CELLS)))


def test_the_limit_of_lines(tmp_path, monkeypatch):
    monkeypatch.setattr(yolo, "MOST_LINES", 2)
    with pytest.raises(InputError, match="over 2 lines, which is the limit"):
        drawn(saved(tmp_path / "a.txt", WRITERS["yolo.txt"](CELLS)))


def spoiled(text, rng):
    for _ in range(rng.randint(1, 2)):
        at, word = rng.randrange(len(text)), rng.choice([*'"<>[]{},:&-. \n\0é9', "1e999", "null", "nan", ""])
        text = text[: at + 1] if rng.random() < 0.1 else text[:at] + word + text[at + rng.randrange(3) :] or " "
    return text


@pytest.mark.parametrize("kind", WRITERS)
def test_spoiled_files_give_a_mask_or_name_the_place(tmp_path, kind):
    rng, errors = random.Random(kind), []
    for _ in range(ROUNDS * 2):
        try:
            (case,) = dataset_of(saved(tmp_path / kind, spoiled(WRITERS[kind](CELLS), rng)), LABELS).cases
            assert scan_case(case).pairs["m"].truth.area.sum() <= 3 * LABELS.size
        except InputError as error:
            errors.append(str(error))
    placed = r"(line|shape|feature|outline) \d|not in a format|outside its|imageHeight|× \d+|only points|boxes|no list"
    assert errors
    assert [error for error in errors if kind not in error or not re.search(placed, error)] == []


def test_json_in_pieces_is_json(monkeypatch):
    monkeypatch.setattr(json_stream, "AHEAD", 16)
    rng, whole = random.Random(0), labelme(*(shape(*cell) for cell in CELLS), imageData="é" * 99)
    for text in (whole, *(spoiled(whole, rng) for _ in range(ROUNDS * 3))):
        blocks = (text.encode()[start : start + 5] for start in range(0, len(text.encode()), 5))
        try:
            expected = json.loads(text.encode())
        except json.JSONDecodeError as error:
            with pytest.raises(ValueError, match=f"line ({error.lineno}|{error.lineno + 1}) column"):
                json_stream.parse(blocks, lambda key, element: element)
        else:
            assert json_stream.parse(blocks, lambda key, element: element) == expected


@pytest.mark.parametrize("ahead", [20, 60, 200, 1000])
def test_geojson_is_read_alike_in_any_pieces(tmp_path, monkeypatch, ahead):
    parts = feature([square(1, 1, 9, 9), square(3, 3, 5, 5)], [square(12, 1, 15, 4)], kind="MultiPolygon")
    parts["properties"]["childObjects"] = [
        feature(square(20, 20, 25, 25)),
        feature([square(1, 20, 5, 25)], kind="MultiPolygon"),
    ]
    path = saved(tmp_path / "a.geojson", json.dumps({"features": [parts, feature(square(30, 1, 35, 9))]}))
    expected = drawn(path)
    assert np.bincount(expected.ravel())[1:].tolist() == [69, 25, 20, 40]
    monkeypatch.setattr(json_stream, "AHEAD", ahead)
    monkeypatch.setattr(geojson, "BLOCK_BYTES", 8)
    monkeypatch.setattr(rings, "POINTS_IN_MEMORY", 7)
    np.testing.assert_array_equal(pixels_of(dataset_of(path, LABELS).cases[0].truth.image).squeeze(), expected)
