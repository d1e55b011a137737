"""What other programs write, built as their source does."""

import gzip
import json
import zipfile

import numpy as np
import pytest
import roifile
import tifffile
from PIL import Image
from roifile import ROI_TYPE, ImagejRoi
from scipy import ndimage

from segassess_common.errors import InputError
from segassess_common.images import outlines
from tests.common.reading import LABELS, dataset_of, read_mask, same_objects, values_of
from tests.common.test_outlines import SHAPE, drawn, feature, square
from tests.support import boxes, segassess, write_images

AROUND = [(-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1)]  # x, y: anticlockwise from the left


def contour(inside, *, simple=False):
    """Suzuki's border following, as in OpenCV: `simple` is CHAIN_APPROX_SIMPLE, and otherwise CHAIN_APPROX_NONE."""
    inside = np.pad(inside, 1)
    point, turn, steps = tuple(np.argwhere(inside)[0][::-1]), 0, []
    while True:
        turn = next(t % 8 for t in range(turn, turn + 8) if inside[tuple(np.add(point, AROUND[t % 8])[::-1])])
        if steps and (point, turn) == steps[0]:
            break
        steps.append((point, turn))
        point, turn = tuple(np.add(point, AROUND[turn])), turn + 5
    return np.array([point for n, (point, turn) in enumerate(steps) if not simple or turn != steps[n - 1][1]]) - 1


def cells(seed):
    """Ragged objects without holes, which touch each other and the image's edge."""
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=SHAPE), 1.2) > 0
    labels = np.zeros(SHAPE, np.uint16)
    for half in (np.s_[:, :20], np.s_[:, 20:]):
        pieces, _ = ndimage.label(ndimage.binary_fill_holes(noise[half]), np.ones((3, 3)))
        labels[half] = np.where(pieces, pieces + labels.max(), 0)
    return np.where(np.bincount(labels.ravel())[labels] > 8, labels, 0)


def contours(labels, **options):
    return [contour(labels == label, **options) for label in np.unique(labels)[1:]]


def named(content, name):
    return content | {"properties": content["properties"] | {"classification": {"name": name}}}


def folder_of(folder, files, role="prediction", **options):
    """The label image of each of these GeoJSON files."""
    for name, features in files.items():
        (folder / f"{name}.geojson").write_text(json.dumps(features))
    blank = dict.fromkeys(files, np.zeros(SHAPE, np.uint8))
    if role == "truth":
        return [values_of(case.truth) for case in dataset_of(folder, blank, **options).cases]
    return [values_of(case.predictions["m"]) for case in dataset_of(blank, folder, **options).cases]


def test_the_contours_here_are_opencvs():
    cv2 = pytest.importorskip("cv2")
    for inside in (cells(seed) == label for seed in range(5) for label in np.unique(cells(seed))[1:]):
        for simple, method in ((False, cv2.CHAIN_APPROX_NONE), (True, cv2.CHAIN_APPROX_SIMPLE)):
            (expected,), _ = cv2.findContours(inside.astype(np.uint8), cv2.RETR_EXTERNAL, method)
            np.testing.assert_array_equal(contour(inside, simple=simple), expected[:, 0])


@pytest.mark.parametrize("labels", [LABELS, *map(cells, range(6))])
def test_cellposes_rois_give_back_its_masks(tmp_path, labels):
    roifile.roiwrite(tmp_path / "a_rois.zip", [ImagejRoi.frompoints(points) for points in contours(labels)])
    assert same_objects(drawn(tmp_path / "a_rois.zip"), labels)


def as_imagej_saves(points, kind):
    roi = ImagejRoi.frompoints(points)
    roi.roitype, roi.right, roi.bottom = kind, roi.right - 1, roi.bottom - 1
    return roi


def test_cellposes_rois_corrected_in_imagej_keep_each_their_own_convention(tmp_path):
    disc = np.hypot(*(np.indices(SHAPE) - 9)) < 6
    added = as_imagej_saves(np.array(square(20, 20, 30, 30)), ROI_TYPE.POLYGON)
    roifile.roiwrite(tmp_path / "a.zip", [as_imagej_saves(contour(disc), ROI_TYPE.FREEHAND), added])
    np.testing.assert_array_equal(drawn(tmp_path / "a.zip"), boxes(disc, np.s_[20:30, 20:30], shape=SHAPE))


@pytest.mark.parametrize("kind", [ROI_TYPE.TRACED, ROI_TYPE.FREEHAND, ROI_TYPE.POLYGON])
def test_imagejs_own_rois_run_around_the_pixels_even_in_single_steps(tmp_path, kind):
    as_imagej_saves(contour(boxes(np.s_[3:9, 4:12], shape=SHAPE) > 0), kind).tofile(tmp_path / "a.roi")
    np.testing.assert_array_equal(drawn(tmp_path / "a.roi"), boxes(np.s_[3:8, 4:11], shape=SHAPE))


def test_a_staircase_runs_around_the_pixels_whoever_wrote_it(tmp_path):
    ImagejRoi.frompoints([[1, 1], [1, 2], [1, 3], [2, 3], [3, 3], [3, 2], [2, 2], [2, 1]]).tofile(tmp_path / "a.roi")
    assert np.argwhere(drawn(tmp_path / "a.roi")).tolist() == [[1, 1], [2, 1], [2, 2]]


def test_an_archive_of_no_rois_is_an_empty_mask(tmp_path):
    roifile.roiwrite(tmp_path / "a_rois.zip", [ImagejRoi.frompoints(points) for points in contours(LABELS)])
    zipfile.ZipFile(tmp_path / "b_rois.zip", "w").close()
    cases = dataset_of(dict.fromkeys("ab", LABELS), tmp_path).cases
    assert [values_of(case.predictions["m"]).max() for case in cases] == [3, 0]


@pytest.mark.parametrize("labels", [LABELS, *map(cells, range(4))])
def test_cellvits_classes_give_back_its_cells(tmp_path, labels):
    rings = [[[*points.tolist(), points[0].tolist()]] for points in contours(labels, simple=True)]
    classes = [named(feature(*rings[n::2], kind="MultiPolygon"), name) for n, name in enumerate(["Dead", "Neoplastic"])]
    assert same_objects(*folder_of(tmp_path, {"a": classes}), labels)


def test_opencvs_contours_as_single_features(tmp_path):
    features = [feature(points.tolist(), object_type=None) for points in contours(cells(0), simple=True)]
    assert same_objects(*folder_of(tmp_path, {"a": features}), cells(0))


def test_an_object_drawn_in_parts_is_one_but_merged_annotations_are_many(tmp_path):
    parts = [[square(x, 1, x + 3, 5)] for x in range(1, 30, 5)]
    files = {
        "a": [named(feature(*parts[:2], kind="MultiPolygon"), "Tumor")],
        "b": [named(feature(*parts[0]), "Tumor")],
        "c": [feature(*parts, kind="MultiPolygon")],
    }
    assert [labels.max() for labels in folder_of(tmp_path, files)] == [1, 1, 6]
    assert [labels.max() for labels in folder_of(tmp_path, files, mask_type="labels")] == [1, 1, 1]


REGION, CELL = feature(square(1, 1, 30, 30)), feature(square(3, 3, 7, 7), object_type="cell")
DRAWN = [feature(square(x, 10, x + 4, 14)) for x in (3, 10)]


@pytest.mark.parametrize("role", ["truth", "prediction"])
@pytest.mark.parametrize("shard", [None, "1/2"])
def test_where_nothing_was_detected_the_annotation_is_no_object(tmp_path, role, shard):
    counted = feature(5, 5, kind="Point")
    assert not folder_of(tmp_path, {"a": [REGION, counted], "b": [REGION, CELL]}, role, shard=shard)[0].any()


def test_without_detections_annotations_are_objects(tmp_path):
    assert [labels.max() for labels in folder_of(tmp_path, {"a": [REGION], "b": DRAWN})] == [1, 2]


def test_an_image_drawn_by_hand_among_detected_ones_keeps_its_objects(tmp_path):
    found = folder_of(tmp_path, {"a": [REGION, *DRAWN], "b": [REGION, CELL]}, "truth")
    assert [np.count_nonzero(labels) for labels in found] == [32, 16]


def test_objects_added_by_hand_to_detected_truth_are_not_lost(tmp_path):
    with pytest.raises(InputError, match=r"2 annotation.*convert them to detections"):
        folder_of(tmp_path, {"a": [REGION, CELL, *DRAWN, feature(square(2, 2, 8, 8))]}, "truth")


@pytest.mark.parametrize(
    "region",
    [
        REGION,
        feature(square(20, 20, 30, 30), object_type="tmaCore"),
        feature(square(20, 20, 30, 30), object_type=None) | {"id": "TMACoreObject"},
        feature(square(20, 20, 30, 30), object_type="tile"),
        named(feature(square(20, 20, 30, 30)), "Ignore*"),
        named(feature(square(0, 0, *SHAPE[::-1])), "Tissue"),
    ],
)
def test_what_holds_drawn_objects_is_none(tmp_path, region):
    (labels,) = folder_of(tmp_path, {"a": [region, *DRAWN]}, "truth")
    np.testing.assert_array_equal(labels, boxes(np.s_[10:14, 3:7], np.s_[10:14, 10:14], shape=SHAPE))


def test_a_classified_region_with_a_few_others_inside_is_an_object(tmp_path):
    assert folder_of(tmp_path, {"a": [named(REGION, "Tumor"), *DRAWN]})[0].max() == 3


def test_an_annotation_of_the_whole_image_is_an_object_only_with_a_class(tmp_path):
    everything = feature(square(0, 0, *SHAPE[::-1]))
    assert [labels.max() for labels in folder_of(tmp_path, {"a": [everything], "b": [named(everything, "Tumor")]})] == [
        0,
        1,
    ]


def test_cells_nested_in_a_hierarchy_without_their_spots(tmp_path):
    def holding(parent, *children):
        return parent | {"properties": parent["properties"] | {"childObjects": children}}

    spot = named(feature(square(4, 4, 5, 5), object_type="detection"), "Subcellular spot: DAB object")
    root = {"type": "Feature", "geometry": None, "properties": {"objectType": "root"}}
    (labels,) = folder_of(tmp_path, {"a": [holding(root, holding(REGION, holding(CELL, spot)))]})
    np.testing.assert_array_equal(labels, boxes(np.s_[3:7, 3:7], shape=SHAPE))


def test_ignored_areas_keep_their_regions(tmp_path):
    (tmp_path / "a.geojson").write_text(json.dumps([named(REGION, "Ignore*"), *DRAWN]))
    (case,) = dataset_of({"a": LABELS}, ignore_dir=tmp_path).cases
    assert values_of(case.ignore).sum() == 29 * 29


@pytest.mark.parametrize("ending", [".geojson.gz", ".GeoJSON.GZ", ".geojson.zip", ".zip"])
def test_packed_geojson(tmp_path, ending, monkeypatch):
    for name, features in (("a", [REGION]), ("b", [REGION, CELL])):
        if ending.endswith("zip"):
            with zipfile.ZipFile(tmp_path / f"{name}{ending}", "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr(f"{name}.geojson", json.dumps(features) + " " * 5000)
        else:
            (tmp_path / f"{name}{ending}").write_bytes(gzip.compress(json.dumps(features).encode() + b" " * 5000))
    cases = dataset_of(dict.fromkeys("ab", LABELS), tmp_path).cases
    assert [values_of(case.predictions["m"]).sum() for case in cases] == [0, 16]
    monkeypatch.setattr(outlines, "FILE_BYTES", 4000)
    with pytest.raises(InputError, match="GiB of outlines"):
        drawn(tmp_path / f"a{ending}")


def test_truncated_gzip_is_named(tmp_path):
    (tmp_path / "a.geojson.gz").write_bytes(gzip.compress(json.dumps([CELL]).encode())[:-9])
    with pytest.raises(InputError, match=r"a\.geojson\.gz is damaged"):
        drawn(tmp_path / "a.geojson.gz")


@pytest.mark.parametrize(
    ("name", "advice"), [("b.qpdata", "GeoJSON"), ("b.geojson.snappy", "Unpack"), ("b.h5", "ilastik")]
)
def test_a_partner_that_cannot_be_read_is_the_cause(tmp_path, name, advice):
    write_images(tmp_path, {"a": LABELS})
    (tmp_path / name).write_bytes(b"?")
    with pytest.raises(InputError, match=f"{name} is not in a format.*{advice}"):
        dataset_of(dict.fromkeys("ab", LABELS), tmp_path)


SOFT = ndimage.gaussian_filter((LABELS > 0) * 1.0, 1)


@pytest.mark.parametrize("shares", [[1], [0.7, 0.3], [0.5, 0.3, 0.2]])
@pytest.mark.parametrize(
    ("dtype", "one", "ending"), [("u1", 255, "png"), ("u1", 255, "tif"), ("u2", 65535, "tif"), ("f4", 1, "tif")]
)
def test_ilastiks_channels_are_neither_alpha_nor_colours(tmp_path, shares, dtype, one, ending):
    channels, path = (
        (np.dstack([*np.multiply.outer(shares, 1 - SOFT), SOFT]) * one).astype(dtype),
        tmp_path / f"a.{ending}",
    )
    if ending == "png":
        Image.fromarray(channels).save(path)
    else:
        alpha = ["unassalpha"] * (len(shares) % 2)
        tifffile.imwrite(
            path, channels, photometric="rgb" if shares[1:] else "minisblack", extrasamples=alpha or None, metadata=None
        )
    for options in ({}, {"threshold": 0.5}, {"input_classes": 3}, {"mask_type": "binary"}):
        with pytest.raises(InputError, match=r"channels of probabilities.*--maskChannel"):
            dataset_of(LABELS, path, **options)
    (case,) = dataset_of(LABELS, path, threshold=0.5, mask_channel=len(shares)).cases
    np.testing.assert_array_equal(values_of(case.predictions["m"]), channels[..., -1] > one / 2)


@pytest.mark.parametrize(
    ("colours", "expected"),
    [([[200, 0, 9], [0, 90, 250], [70, 180, 0]], LABELS), ([[255, 0, 0], [0, 255, 0], [255, 0, 0]], LABELS == 2)],
)
def test_the_channel_of_probabilities_spares_truth_in_colours_but_not_in_channels(colours, expected):
    truth = np.array([[0, 0, 0], *colours], np.uint8)[LABELS]
    (case,) = dataset_of(truth, np.dstack([1 - SOFT, SOFT]), threshold=0.5, mask_channel=1).cases
    assert same_objects(values_of(case.truth), expected)


def test_two_of_ilastiks_three_channels_are_not_grey_and_alpha(tmp_path):
    Image.fromarray((np.dstack([SOFT, (1 - SOFT) / 2]) * 255).astype("u1")).save(tmp_path / "a.png")
    with pytest.raises(InputError, match="channels of probabilities"):
        read_mask(tmp_path / "a.png", threshold=127)


def test_black_ink_on_transparent_white_is_still_a_mask(tmp_path):
    Image.fromarray((np.dstack([LABELS == 0, LABELS > 0]) * 255).astype("u1")).save(tmp_path / "a.png")
    np.testing.assert_array_equal(read_mask(tmp_path / "a.png") > 0, LABELS > 0)


def bowl(folder, labelled, *, images=True):
    for name, labels in labelled.items():
        (folder / name / "masks").mkdir(parents=True)
        for label in np.unique(labels)[1:]:
            Image.fromarray(np.uint8(255) * (labels == label)).save(
                folder / name / "masks" / f"{int(label) * 7919:x}.png"
            )
        if images:
            (folder / name / "images").mkdir()
            Image.fromarray(labels.astype("u1") + 9).convert("RGBA").save(folder / name / "images" / f"{name}.png")
    return folder


BOWL = {"00ab": cells(1), "3fe0": LABELS, "9c1d": LABELS * (LABELS == 2), "e77a": LABELS * 0}


@pytest.mark.parametrize("pattern", [None, "*/masks/*.png"])
def test_the_data_science_bowl(tmp_path, pattern):
    cases = dataset_of(bowl(tmp_path, BOWL), BOWL, intensity=tmp_path, gt_pattern=pattern).cases
    assert [case.name for case in cases] == list(BOWL)[: 3 if pattern else 4]
    for case in cases:
        assert same_objects(values_of(case.truth), BOWL[case.name])
        assert case.intensity.image.source.endswith(f"{case.name}.png")


@pytest.mark.parametrize("part", ["3fe0", "3fe0/masks"])
def test_one_case_of_the_bowl(tmp_path, part):
    (case,) = dataset_of(bowl(tmp_path, BOWL) / part, {"3fe0": LABELS}).cases
    assert same_objects(values_of(case.truth), LABELS)


def test_the_bowls_masks_without_their_images(tmp_path):
    own = dict(list(BOWL.items())[:3])
    cases = dataset_of(own, bowl(tmp_path, own, images=False)).cases
    assert [same_objects(values_of(case.predictions["m"]), own[case.name]) for case in cases] == [True] * 3


def test_plates_with_a_folder_of_masks_are_not_the_bowl(tmp_path):
    for plate in ("p1", "p2"):
        write_images(tmp_path / plate / "masks", dict.fromkeys("ab", LABELS))
    assert len(dataset_of(tmp_path, tmp_path).cases) == 4


@pytest.mark.parametrize(
    ("other", "cause"), [(LABELS > 0, "overlap widely"), (LABELS, "several values"), (LABELS[1:] == 1, "33 × 41")]
)
def test_files_that_are_not_one_object_each(tmp_path, other, cause):
    Image.fromarray(other).save(bowl(tmp_path, {"a": LABELS}) / "a" / "masks" / "z.png")
    with pytest.raises(InputError, match=cause):
        dataset_of(tmp_path, {"a": LABELS})


FILM = np.stack([[np.roll(LABELS, (time, plane), (0, 1)) for plane in range(6)] for time in range(3)]).astype("u2")
SLICES = {"man_seg_000_001": FILM[0, 1], "man_seg_000_002": FILM[0, 2], "man_seg_002_005": FILM[2, 5]}


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize(
    ("files", "axes"),
    [
        ({f"mask{time:03}": volume for time, volume in enumerate(FILM)}, None),
        ({"film": FILM}, "TZYX"),
        ({name.replace("man_seg", "mask"): plane for name, plane in SLICES.items()}, None),
    ],
)
def test_annotated_slices_meet_their_planes(tmp_path, caplog, files, axes, count):
    slices = dict(list(SLICES.items())[:count])
    cases = dataset_of(slices, files, intensity=files, axes=axes).cases
    assert [case.name for case in cases] == list(slices)
    for case in cases:
        np.testing.assert_array_equal(values_of(case.predictions["m"]), SLICES[case.name])
    assert "Left out" not in caplog.text


def test_sparse_time_points_meet_those_of_a_stack():
    cases = dataset_of({"man_seg000": FILM[0, 0], "man_seg002": FILM[2, 0]}, {"film": FILM[:, 0]}, axes="TYX").cases
    np.testing.assert_array_equal([values_of(case.predictions["m"]) for case in cases], FILM[::2, 0])


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"mask000": FILM[0], "mask002": FILM[2, :5]}, "5 planes, so man_seg_002_005"),
        ({"mask000": FILM[0]}, "no file for the image man_seg_002_005"),
        ({"film": FILM[0]}, "1 time point.*man_seg_002_005"),
    ],
)
def test_slices_that_the_partner_lacks(files, cause):
    with pytest.raises(InputError, match=cause):
        dataset_of(SLICES, files)


@pytest.mark.parametrize(("coverage", "spurious"), [("auto", 0), ("complete", 2)])
def test_unannotated_cells_are_no_false_positives(tmp_path, coverage, spurious):
    truth = LABELS * (LABELS == 1)
    truth[9, 5:11] = 1  # it grazes an unannotated neighbour
    gt = write_images(tmp_path / "SEG", {"man_seg_000_000": truth})
    tifffile.imwrite((pred := write_images(tmp_path / "RES", {"mask001": FILM[1]})) / "mask000.tif", FILM[0])
    run = segassess("region", tmp_path / "out", gtDir=gt, predDir=pred, gtCoverage=coverage)
    assert run.table("region").select("fp_iou50", "tp_iou50", "seg").row(0) == (spurious, 1, pytest.approx(63 / 69))


def test_partial_truth_keeps_the_types_of_objects(tmp_path):
    first, second, third = (named(feature(square(x, 3, x + 5, 9)), name) for x, name in ((1, "A"), (9, "B"), (20, "B")))
    for name, features in (("gt", [first, second]), ("pred", [third, second, first])):
        (tmp_path / f"{name}.geojson").write_text(json.dumps(features))
    files = {"gtDir": tmp_path / "gt.geojson", "predDir": tmp_path / "pred.geojson"}
    images = write_images(tmp_path / "images", {"gt": LABELS})
    run = segassess("region", tmp_path / "out", intDir=images, gtCoverage="partial", **files)
    assert run.table("region").select("class", "tp_iou50", "fp_iou50").rows() == [(1, 1, 0), (2, 1, 0)]


def test_partial_truth_keeps_the_fragments_of_an_annotated_object():
    predicted = LABELS > 0
    predicted[:, 28] = False
    (case,) = dataset_of(LABELS * (LABELS == 3), predicted, gt_coverage="partial").cases
    labels = values_of(case.predictions["m"])
    assert len(np.unique(labels)) == 3
    np.testing.assert_array_equal(labels > 0, predicted & (LABELS == 3))
