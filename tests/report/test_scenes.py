"""What the page stores for its viewer: the image's own pixels and colours, its scale, and every method's objects."""

import base64
import io
import json
import re
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image

from segassess_report.gallery.painting import backdrop
from segassess_report.gallery.scenes import Scale
from tests.report.pages import Page, write_collection
from tests.support import boxes, random_pair, segassess, write_images


def data_of(page):
    return json.loads(re.search(r'id="viewer-data">(.*?)</script>', page.html)[1])


def decoded(data, layer):
    """Each pixel's object, and each object's text."""
    runs, notes = (json.loads(zlib.decompress(base64.b64decode(data["parts"][part]))) for part in layer[1:])
    return np.repeat(runs["objects"], runs["lengths"]).reshape(runs["height"], runs["width"]), notes["texts"]


def backdrops(page):
    found = re.findall(r"data:image/jpeg;base64,([^)]+)", page.html)
    return [np.asarray(Image.open(io.BytesIO(base64.b64decode(each)))) for each in found]


def drawn(folder, folders, show=(), **options):
    measured = {name: value for name, value in folders.items() if name != "intDir"}
    results = segassess("region", folder / "scores", **measured, **options).out
    return Page(segassess("report", folder / "out", results=results, show=[*show], **folders).out)


def test_every_object_has_its_own_pixels_label_and_iou(tmp_path):
    truth, prediction = random_pair(3, (520, 696), 60)
    prediction = np.roll(prediction, 6, 1)
    masks = {"gtDir": truth, "predDir": prediction, "intDir": (truth > 0).astype(np.uint8)}
    page = drawn(
        tmp_path, {key: write_images(tmp_path / key, {"a": mask}) for key, mask in masks.items()}, ["a"], minArea=0
    )
    data = data_of(page)
    assert backdrops(page)[0].shape == truth.shape
    texts_seen = []
    sides = ("true object", truth, prediction), ("prediction", prediction, truth)
    for layer, (noun, own, other) in zip(data["scenes"][0]["drawings"][0]["layers"], sides, strict=True):
        objects, texts = decoded(data, layer)
        labels = np.array([0, *(int(re.search(rf"{noun} (\d+)", text)[1]) for text in texts[1:])])
        assert (labels[objects] == own).all()
        for label, text in zip(labels[1:], texts[1:], strict=True):
            pixels = own == label
            ious = [(pixels & (other == o)).sum() / (pixels | (other == o)).sum() for o in set(other[pixels]) - {0}]
            assert float(text.split()[-1]) == pytest.approx(max(ious, default=0), abs=0.001)
        texts_seen += texts
    assert any(re.search(r"best IoU 0\.[1-4]", text) for text in texts_seen)


def test_each_window_has_every_method_over_one_backdrop_and_one_truth(tmp_path):
    data = data_of(page := drawn(tmp_path, write_collection(tmp_path, "abcd", images=6)))
    assert len(backdrops(page)) == len(data["scenes"]) < len(page.overlays) == 12
    for scene in data["scenes"]:
        assert sorted(drawing["method"] for drawing in scene["drawings"]) == [*"abcd"]
        assert len({drawing["layers"][0][1] for drawing in scene["drawings"]}) == 1


def test_every_image_that_is_asked_for_is_drawn_however_many_methods_there_are(tmp_path, monkeypatch):
    monkeypatch.setattr("segassess_report.sections.gallery.MOST_PICTURES", 6)
    folders = write_collection(tmp_path, "abcd", images=7)
    drawn(tmp_path, folders)

    def showing(*patterns):
        return Page(segassess("report", tmp_path / "out", results=tmp_path / "scores", show=[*patterns], **folders).out)

    scenes = data_of(showing("img1", "img4.tif", "*g5"))["scenes"]
    assert {scene["name"]: len(scene["drawings"]) for scene in scenes} == {"img1": 4, "img4": 4, "img5": 4}
    assert "the worst 6 of the 7 images that --show names" in showing("img*").text


@pytest.mark.parametrize(
    ("channels", "dtype", "expected"),
    [
        ([(240, 0), (120, 0), (200, 0)], np.uint8, (255, 127, 212)),  # eosin keeps its hue
        ([(9000, 100), (5, 40)], np.uint16, (255, 0, 255)),
        ([(0, 9000), (40, 5), (7, 7), (0, 1), (0, 1)], np.uint16, (0, 255, 0)),  # a dim channel is as bright as any
    ],
)
def test_colours_survive(channels, dtype, expected):
    pixels = np.transpose(channels).astype(dtype).repeat(32, axis=0)[None].repeat(32, axis=0)
    assert Image.open(io.BytesIO(backdrop(pixels))).getpixel((8, 8)) == pytest.approx(expected, abs=4)


@pytest.mark.parametrize(
    ("stated", "options", "expected"),
    [
        ({}, {}, (32, "px")),
        ({"PhysicalSizeX": 0.25, "PhysicalSizeY": 0.25}, {}, (8, "µm")),
        ({"PhysicalSizeX": 1, "PhysicalSizeY": 1}, {}, (32, "px")),  # what programs write when they know nothing
        ({}, {"spacing": "1,0.002", "distanceUnit": "mm", "boundary": True}, (64, "µm")),
        ({}, {"spacing": 3, "boundary": True}, (32, "px")),
    ],
)
def test_the_scale_is_physical_where_that_is_known(tmp_path, stated, options, expected):
    folders = {"gtDir": tmp_path / "gt", "predDir": tmp_path / "m"}
    for folder in folders.values():
        folder.mkdir()
        tifffile.imwrite(folder / "a.ome.tif", boxes(np.s_[4:20, 4:20]), metadata={"axes": "YX", **stated})
    (scene,) = data_of(drawn(tmp_path, folders, **options))["scenes"]
    assert (scene["scale"]["width"], scene["scale"]["unit"]) == (pytest.approx(expected[0]), expected[1])


def test_a_scale_bar_has_a_round_length():
    assert [Scale(width, "px").bar() for width in (8, 100, 4000)] == [
        (0.25, "2 px"),
        (0.2, "20 px"),
        (0.25, "1,000 px"),
    ]


def test_a_region_is_outlined(tmp_path):
    region = np.tril(np.ones((64, 64), np.uint8)) * boxes(np.s_[8:56, 8:56], shape=(64, 64), dtype=np.uint8)
    mask = boxes(np.s_[40:50, 12:22], shape=(64, 64))
    masks = {"gtDir": mask, "predDir": mask, "regionDir": region}
    folders = {key: write_images(tmp_path / key, {"a": each}) for key, each in masks.items()}
    page = Page(segassess("run", tmp_path / "out", show="a", **folders).out)
    data = data_of(page)
    *_, outline = data["scenes"][0]["drawings"][0]["layers"]
    assert (decoded(data, outline)[0] == region[7:57, 7:57]).all()
    dashes = (page.overlays[0] == 255).all(axis=-1)
    assert dashes[235:245, 230:250].any()
    assert not dashes[:200, 260:].any()
