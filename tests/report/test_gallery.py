"""Every object in a window gets the outcome that the objects table gives it, whatever the kind of mask."""

import numpy as np
import polars as pl
import pytest
from PIL import ImageColor
from scipy import ndimage

from segassess_common.collection.opening import open_dataset
from segassess_common.images.masks import Mask
from segassess_common.overlap.dataset_scan import scan_dataset
from segassess_common.overlap.label_reader import LabelReader
from segassess_region.measure import measure, tabulate
from segassess_region.options import Options
from segassess_report.gallery import outcomes
from segassess_report.gallery.choosing import centred
from segassess_report.gallery.objects import BACKGROUND, UNCOUNTED
from segassess_report.gallery.overviews import overview
from segassess_report.gallery.painting import flattened
from segassess_report.gallery.worst import worst_subjects
from segassess_report.reading import fates
from segassess_report.reading.fates import COLOURS
from segassess_report.reading.study import Study
from tests.report.pages import Page, page_of
from tests.support import boxes, random_pair, segassess, use_small_windows, write_images


def assessed(folder, truth, prediction, **options):
    options = Options(workers=1, **options)
    truth, prediction = (
        write_images(folder / name, masks if isinstance(masks, dict) else {"a": masks}, photometric="minisblack")
        for name, masks in (("gt", truth), ("m", prediction))
    )
    dataset = open_dataset(options, truth=truth, predictions={"m": prediction})
    measured = scan_dataset(dataset, options, lambda case, scan, threads: measure(case, scan, options), hulls=True)
    return dataset, tabulate(measured, dataset, options)


def study_of(tables, primary=None, **options):
    if primary:
        ranking = pl.DataFrame({"level": "region", "class": 1, "metric": primary, "method": "m", "primary": True})
        tables = tables | {"ranking": ranking}
    return Study(tables, [{"stage": "region", "options": {"match": "centroid", "radiusFactor": 1.0} | options}])


def layers_in(window, subject):
    masks = subject.case.truth, subject.case.predictions["m"]
    return outcomes.object_layers(*(LabelReader(mask)(window, subject.cls)[0] for mask in masks), subject.rows)


def colours_in(overlay):
    solid = {tuple(pixel[:3]) for pixel in np.unique(overlay[overlay[..., 3] == 255], axis=0)}
    return {outcome for outcome, colour in COLOURS.items() if ImageColor.getrgb(colour) in solid}


def labels_of_the_scan(mask, kind):
    """Pieces of binary and class masks are numbered in raster order of their first pixels."""
    if kind == "labels":
        return mask
    pieces = np.zeros(mask.shape, int)
    for value in np.unique(mask[mask > 0]):
        found = ndimage.label(mask == value, np.ones((3,) * mask.ndim))[0]
        pieces[found > 0] = found[found > 0] + pieces.max()
    first = np.unique(pieces, return_index=True)[1][1:]
    return np.append(0, first.argsort().argsort() + 1)[pieces] * (mask == 2 if kind == "classes" else 1)


@pytest.mark.parametrize("shape", [(150, 260), (12, 40, 130)])
@pytest.mark.parametrize("kinds", [("labels",) * 2, ("binary",) * 2, ("labels", "binary"), ("classes",) * 2])
@pytest.mark.parametrize("seed", range(2))
def test_windows_agree_with_labelling_the_whole_image(tmp_path, seed, kinds, shape):
    convert = {"labels": lambda m: m, "binary": lambda m: np.minimum(m, 1), "classes": lambda m: (m > 0) + m % 2}
    truth, prediction = random_pair(seed, shape, 150 if len(shape) == 2 else 24)
    prediction = np.where(prediction, prediction.max() + 1 - prediction, 0)
    masks = [convert[kind](mask).astype(np.uint16) for kind, mask in zip(kinds, (truth, prediction), strict=True)]
    cls = 2 if "classes" in kinds else 1
    dataset, tables = assessed(tmp_path, *masks, input_classes=cls, min_area=12)
    (subject,) = worst_subjects(Study(tables, []), dataset, "region", "f1", cls, 1)
    case, rows = subject.case, subject.rows
    for point in np.random.default_rng(seed).integers(0, case.shape, (12, 3)):
        window = centred(case.shape, 24, *point)
        layers = layers_in(window, subject)
        assert outcomes.fit_their_rows(layers, rows, window, case.shape)
        for layer, mask, kind, labels in zip(layers, masks, kinds, (rows.gt_label, rows.pred_label), strict=True):
            row_of = {label: row for row, label in enumerate(labels)} | {0: BACKGROUND}
            shown = labels_of_the_scan(mask, kind).reshape(case.shape)[window][0]
            assert layer.objects.tolist() == [[row_of.get(label, UNCOUNTED) for label in line] for line in shown]


SQUARE = np.s_[4:24, 4:24]


@pytest.mark.parametrize(
    ("truth", "prediction", "expected"),
    [
        ([SQUARE], [np.s_[4:24, 5:25]], {fates.MATCHED}),
        ([SQUARE], [np.s_[10:18, 10:18]], {fates.MISSED, fates.SPURIOUS}),
        ([SQUARE], [], {fates.MISSED}),
        ([SQUARE], [SQUARE, np.s_[27:31, 27:31]], {fates.MATCHED, fates.SPURIOUS}),
        ([SQUARE], [SQUARE, np.s_[28:29, 28:30]], {fates.MATCHED, fates.NOT_COUNTED}),
        ([SQUARE], [np.s_[4:24, 4:14], np.s_[4:24, 14:24]], {fates.SPLIT}),
        ([np.s_[4:24, 4:14], np.s_[4:24, 14:24]], [SQUARE], {fates.MERGED}),
    ],
)
def test_each_kind_of_error_has_its_colour(tmp_path, truth, prediction, expected):
    dataset, tables = assessed(tmp_path, boxes(*truth), boxes(*prediction))
    (overlay,) = page_of(tables, dataset).overlays
    assert colours_in(overlay) == expected


def test_the_worst_images_come_first(tmp_path):
    found = {"good": 4, "worst": 1, "fair": 3, "poor": 2}
    squares = [np.s_[2:8, start : start + 6] for start in (0, 8, 16, 24)]
    predictions = {name: boxes(*squares[:count]) for name, count in found.items()}
    dataset, tables = assessed(tmp_path, dict.fromkeys(found, boxes(*squares)), predictions)
    gallery = page_of(tables, dataset).sections["gallery"]
    assert gallery.endswith("worst F1 at IoU 0.5: 0.400 poor F1 at IoU 0.5: 0.667 fair F1 at IoU 0.5: 0.857")
    by_misses = worst_subjects(Study(tables, []), dataset, "region", "fnr", 1, 2)
    assert [subject.case.name for subject in by_misses] == ["worst", "poor"]


def test_of_equally_bad_images_the_one_with_most_errors_comes_first(tmp_path):
    truth = {"few": boxes(np.s_[2:8, 2:8]), "many": boxes(np.s_[2:8, 2:8], np.s_[20:28, 20:28])}
    dataset, tables = assessed(tmp_path, truth, dict.fromkeys(truth, boxes()))
    assert page_of(tables, dataset).sections["gallery"].endswith("many F1 at IoU 0.5: 0.000 few F1 at IoU 0.5: 0.000")


def layers_of(folder, truth, prediction, window):
    dataset, tables = assessed(folder, *(np.minimum(boxes(*each, shape=(60, 400)), 1) for each in (truth, prediction)))
    (subject,) = worst_subjects(study_of(tables, "f1"), dataset, "region", "f1", 1, 1)
    return layers_in(window, subject)


def test_a_match_need_not_be_the_largest_overlap(tmp_path):
    truth, prediction = [np.s_[10:20, 10:20], np.s_[12:18, 27:33]], [np.s_[10:20, 10:14], np.s_[10:20, 15:45]]
    true, predicted = layers_of(tmp_path, truth, prediction, np.s_[0:1, 0:60, 0:60])
    assert predicted.objects[15, [12, 17]].tolist() == true.objects[15, [12, 30]].tolist() == [0, 1]


def test_objects_that_reach_far_beyond_the_window_keep_their_outcome(tmp_path, monkeypatch):
    use_small_windows(monkeypatch, 60 * 60)
    truth = [np.s_[2:8, 0:400], np.s_[20:30, 195:205], np.s_[50:55, 30:35]]
    prediction = [np.s_[20:30, 0:400], np.s_[40:45, 0:400], np.s_[50:55, 30:35]]
    true, predicted = layers_of(tmp_path, truth, prediction, np.s_[0:1, 0:60, 10:50])
    assert true.outcomes[5, 20] == fates.MISSED
    assert predicted.outcomes[[25, 42, 52], 22].tolist() == [fates.LOOSE, fates.SPURIOUS, fates.MATCHED]


@pytest.mark.parametrize("labels", [True, False])
def test_a_slide_shows_its_worst_windows_and_only_binary_masks_are_scanned_again(tmp_path, monkeypatch, labels):
    truth = np.zeros((2400, 3000), np.uint16)
    truth[np.ix_(np.arange(2400) % 40 < 8, np.arange(3000) % 40 < 8)] = 255
    truth = ndimage.label(truth, output=np.uint16)[0] if labels else truth
    prediction = truth.copy()
    prediction[1800:1960, 2400:2560] = prediction[400:480, 400:480] = 0
    dataset, tables = assessed(tmp_path, truth, prediction)
    sizes, reader = [], Mask.reader

    def counting(mask, *arguments):
        read = reader(mask, *arguments)
        return lambda window: sizes.append(read(window).size) or read(window)

    monkeypatch.setattr(Mask, "reader", counting)
    page = page_of(tables, dataset)
    first, second = (page.text.index(f"rows {top}–{top + 255}, columns {x}–") for top, x in ((1736, 2336), (296, 296)))
    assert first < second
    assert [colours_in(overlay) for overlay in page.overlays] == [{fates.MATCHED, fates.MISSED}] * 2
    assert sum(sizes) < truth.size * (0.2 if labels else 3.5)


def test_a_volume_shows_the_plane_of_its_error(tmp_path):
    kept, lost = np.s_[0:20, 2:10, 2:10], np.s_[14:17, 20:28, 20:28]
    dataset, tables = assessed(tmp_path, boxes(kept, lost, shape=(20, 32, 32)), boxes(kept, shape=(20, 32, 32)))
    page = page_of(tables, dataset)
    assert "plane 15" in page.sections["gallery"]
    assert colours_in(page.overlays[0]) == {fates.MATCHED, fates.MISSED}


def test_pixel_results_show_the_wrong_pixels_with_the_recorded_options(tmp_path):
    probabilities = 0.1 + 0.8 * boxes(np.s_[0:16, 8:24], dtype=np.float32)
    folders = {"gtDir": write_images(tmp_path / "gt", {"a": boxes(np.s_[0:16, 0:16])})}
    folders["predDir"] = write_images(tmp_path / "m", {"a": probabilities})
    scored = segassess("pixel", tmp_path / "scores", threshold=0.5, **folders).out
    (overlay,) = Page(segassess("report", tmp_path / "out", results=scored, **folders).out).overlays
    assert tuple(overlay[120, 60, :3]) == ImageColor.getrgb(COLOURS[fates.MISSED])
    assert tuple(overlay[120, 300, :3]) == ImageColor.getrgb(COLOURS[fates.SPURIOUS])
    (overlay,) = Page(segassess("report", tmp_path / "out", results=scored, threshold=0.95, **folders).out).overlays
    assert colours_in(overlay) == {fates.MISSED}


def test_an_overview_keeps_a_large_mask_on_its_image(tmp_path):
    mask = boxes(np.s_[1000:1500, 1500:2000], shape=(1500, 2000), dtype=np.uint8)
    images, masks = write_images(tmp_path / "i", {"a": mask * 200}), write_images(tmp_path / "m", {"a": mask})
    (case,) = open_dataset(Options(), intensity=images, predictions={"m": masks}).cases
    view = overview(case, ["m"], {}, 1, objects=False)
    picture = np.asarray(flattened(view.image, view.overlays[0])).astype(int)
    tinted = picture[..., 2] - picture[..., 0] > 10
    assert picture.shape[:2] == (360, 480)
    assert tinted.sum() == tinted[240:, 360:].sum() == 120 * 120
    assert picture[250:, 370:, 2].min() > 100 > picture[:230, :, 2].max()
