import math

import numpy as np
import PIL.Image
import pytest
import tifffile
from scipy import ndimage

from segassess_region.arrays import region_metrics
from segassess_region.boundary import mask_pairs, measure, nearby, sums, tree
from segassess_region.boundary.metrics import NAMES
from tests.support import NUCLEI, boxes, needs_data, random_pair, segassess, use_small_windows, write_images


def by_distance_maps(truth, prediction, spacing, tolerance, ignored=None):
    ignored = np.zeros_like(truth) if ignored is None else ignored
    surfaces = [m & ~ndimage.binary_erosion(m) & ~ndimage.binary_dilation(ignored) for m in (truth, prediction)]
    distances = np.concatenate([ndimage.distance_transform_edt(~b, spacing)[a] for a, b in (surfaces, surfaces[::-1])])
    box = np.ones([2 * max(int(tolerance / step + 1e-9), 1) + 1 for step in spacing], bool)
    bands = [m & ~ndimage.binary_erosion(m, box) & ~ndimage.binary_dilation(ignored, box) for m in (truth, prediction)]
    return {
        "hausdorff": distances.max(),
        "hausdorff95": np.percentile(distances, 95),
        "assd": distances.mean(),
        "surface_dice": np.mean(distances <= tolerance + 1e-9),
        "boundary_iou": (bands[0] & bands[1]).sum() / (bands[0] | bands[1]).sum(),
    }


@pytest.fixture(params=["at once", "in strips"])
def either_way(request, monkeypatch):
    if request.param == "in strips":
        monkeypatch.setattr(measure, "RUNS_AT_ONCE", 0)
        monkeypatch.setattr(sums, "STRIP_LINES", 5)
        monkeypatch.setattr(sums, "MARGIN_LINES", 2)
        monkeypatch.setattr(nearby, "FLAT_RADIUS", 1)
        monkeypatch.setattr(nearby, "VOLUME_RADIUS", 1)


CASES = [((70, 90), (1, 1), 2), ((70, 90), (0.3, 0.1), 0.6), ((70, 90), (1, 1), 0), ((14, 20, 22), (2.5, 1, 1), 3)]


@pytest.mark.parametrize(("shape", "spacing", "tolerance"), CASES)
@pytest.mark.parametrize("ignoring", [False, True])
@pytest.mark.usefixtures("either_way")
def test_whole_masks_agree_with_distance_maps(monkeypatch, shape, spacing, tolerance, ignoring):
    use_small_windows(monkeypatch, 700)
    monkeypatch.setattr(tree, "SEARCHES_PER_JOB", 50)
    for seed in range(3):
        truth, prediction = random_pair(seed, shape, count=30)
        ignored = random_pair(seed + 9, shape, count=4)[0] > 0 if ignoring else None
        found = region_metrics(truth, prediction, ignore=ignored, boundary=True, spacing=spacing, tolerance=tolerance)
        expected = by_distance_maps(truth > 0, prediction > 0, spacing, tolerance, ignored)
        assert {name: found[name] for name in NAMES} == pytest.approx(expected)


@pytest.mark.parametrize("shape", [(60, 80), (20, 30, 32)])
@pytest.mark.parametrize("planes_pixels", [0, 1000, 1 << 23])
@pytest.mark.usefixtures("either_way")
def test_scattered_pixels_at_every_range_agree_with_distance_maps(monkeypatch, shape, planes_pixels):
    monkeypatch.setattr(nearby, "PLANES_PIXELS", planes_pixels)
    rng = np.random.default_rng(len(shape))
    for share in (0.001, 0.004, 0.05):
        truth, prediction = rng.random(shape) < 0.3, rng.random(shape) < share
        spacing = tuple(rng.uniform(0.5, 2, len(shape)))
        found = region_metrics(truth, prediction, boundary=True, spacing=spacing, tolerance=4)
        assert {name: found[name] for name in NAMES} == pytest.approx(by_distance_maps(truth, prediction, spacing, 4))


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("shape", [(70, 90), (30, 44, 46)])
@pytest.mark.parametrize("in_parts", [False, True])
def test_each_match_agrees_with_distance_maps(monkeypatch, tmp_path, shape, binary, in_parts):
    if in_parts:
        use_small_windows(monkeypatch, 700)
        monkeypatch.setattr(mask_pairs, "BATCH_RUNS", 25)
        monkeypatch.setattr(measure, "RUNS_AT_ONCE", 0)
        monkeypatch.setattr(nearby, "FLAT_RADIUS", 1)
        monkeypatch.setattr(nearby, "VOLUME_RADIUS", 1)
    masks = random_pair(2, shape)
    folders = [write_images(tmp_path / s, {"a": m > 0 if binary else m}) for s, m in zip("tp", masks, strict=True)]
    run = segassess("region", tmp_path / "out", gtDir=folders[0], predDir=folders[1], boundary=True)
    truth, prediction = (ndimage.label(m, np.ones([3] * m.ndim))[0] if binary else m for m in masks)
    matches = run.table("objects").filter(outcome="tp")
    assert len(matches) > 2
    for row in matches.iter_rows(named=True):
        expected = by_distance_maps(truth == row["gt_label"], prediction == row["pred_label"], [1] * len(shape), 2)
        assert {name: row[name] for name in NAMES} == pytest.approx(expected)
    assert run.table("region").select(f"matched_{n}" for n in NAMES).row(0) == pytest.approx(
        matches[NAMES].mean().row(0)
    )


def test_a_match_is_measured_to_its_partner_and_not_to_a_nearer_object():
    # The first object starts at the image's first pixel and is exact; the second lacks 15 columns beside it.
    truth, prediction = (boxes(np.s_[:9, :9], np.s_[:9, left:60], shape=(12, 64)) for left in (9, 24))
    found = region_metrics(truth, prediction, boundary=True, match="iou")
    assert found["matched_hausdorff"] == (0 + 15) / 2
    second = by_distance_maps(truth == 2, prediction == 2, (1, 1), 2)
    assert found["matched_boundary_iou"] == pytest.approx((1 + second["boundary_iou"]) / 2)
    assert {name: found[name] for name in NAMES} == pytest.approx(
        by_distance_maps(truth > 0, prediction > 0, (1, 1), 2)
    )


def test_each_class_has_its_own_surface():
    truth, prediction = (np.where(mask > 0, mask % 2 + 1, 0) for mask in random_pair(4, count=21))
    for cls, found in region_metrics(truth, prediction, boundary=True, classes=(1, 2)).items():
        expected = by_distance_maps(truth == cls, prediction == cls, (1, 1), 2)
        assert {name: found[name] for name in NAMES} == pytest.approx(expected)


def test_a_wide_band_agrees_with_erosion():
    truth, prediction = (ndimage.binary_dilation(mask > 0, iterations=9) for mask in random_pair(0, (120, 130), 9))
    for width in (3, 4, 5, 9, 14):
        expected = by_distance_maps(truth, prediction, (1, 1), width)["boundary_iou"]
        assert region_metrics(truth, prediction, boundary=True, tolerance=width)["boundary_iou"] == expected


def test_an_ignored_label_acts_like_an_ignored_area(tmp_path):
    truth, prediction = random_pair(5, count=20)
    areas = np.zeros(truth.shape, bool)
    areas[15:25] = True
    by_label = region_metrics(np.where(areas, 99, truth), prediction, ignore_label=99, boundary=True)
    by_area = region_metrics(truth, prediction, ignore=areas, boundary=True)
    assert [by_label[name] for name in NAMES] == [by_area[name] for name in NAMES]
    gt, pred = (write_images(tmp_path / s, {"a": m}) for s, m in [("t", np.where(areas, 99, truth)), ("p", prediction)])
    table = segassess("region", tmp_path / "out", gtDir=gt, predDir=pred, ignoreLabel=99, boundary=True).table("region")
    names = [*NAMES, *(f"matched_{name}" for name in NAMES)]
    assert table.select(names).row(0) == pytest.approx([by_area[name] for name in names])


@needs_data
@pytest.mark.parametrize("index", [0, 20, 40])
def test_real_masks_agree_with_medpy(index):
    binary = pytest.importorskip("medpy.metric.binary")
    name = sorted(path.name for path in (NUCLEI / "gt").iterdir())[index]
    truth, prediction = (np.asarray(PIL.Image.open(NUCLEI / folder / name)) for folder in ("gt", "unet"))
    found = region_metrics(truth, prediction, boundary=True, spacing=(0.5, 0.25))
    expected = [function(prediction, truth, (0.5, 0.25)) for function in (binary.hd, binary.hd95, binary.assd)]
    assert [found[name] for name in NAMES[:3]] == pytest.approx(expected)


def test_distances_reach_across_many_tiles():
    truth, prediction = boxes(np.s_[:3, :3], shape=(3003, 4003)), boxes(np.s_[-3:, -3:], shape=(3003, 4003))
    assert region_metrics(truth, prediction, boundary=True)["hausdorff"] == 5000


def test_a_missing_side_has_no_distance_and_no_overlap():
    found = region_metrics(boxes(np.s_[4:9, 4:9]), boxes(), boundary=True)
    assert all(math.isnan(found[name]) for name in ("hausdorff", "hausdorff95", "assd", "matched_assd"))
    assert found["surface_dice"] == found["boundary_iou"] == 0


def test_the_file_gives_the_unit_and_units_are_never_mixed(tmp_path):
    truth, prediction = tmp_path / "gt", write_images(tmp_path / "m", dict.fromkeys("ab", boxes(np.s_[4:14, 7:17])))
    truth.mkdir()
    sizes = {"axes": "YX", "PhysicalSizeX": 0.5, "PhysicalSizeY": 2.0}
    tifffile.imwrite(truth / "a.ome.tif", boxes(np.s_[4:14, 4:14]), metadata=sizes)
    options = {"gtDir": truth, "predDir": prediction, "boundary": True}
    table = segassess("region", tmp_path / "out", **options).table("region")
    assert table.select("hausdorff", "distance_unit").row(0) == (1.5, "micrometre")
    tifffile.imwrite(truth / "b.tif", boxes(np.s_[4:14, 4:14]))
    assert "--spacing" in segassess("region", tmp_path / "out", status=2, **options).text
    assert segassess("region", tmp_path / "out", spacing=10, **options).table("region")["hausdorff"].to_list() == [
        30,
        30,
    ]
