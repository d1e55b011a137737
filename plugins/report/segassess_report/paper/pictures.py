"""The papers' pictures: the ground truth beside every method, and the difference of an image from its background."""

import io
from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageColor

from segassess_common.collection.dataset import Case, Dataset
from segassess_common.images.image import Window
from segassess_common.images.intensity import difference
from segassess_common.images.masks import UnitedClass
from segassess_common.overlap.class_scans import case_of_union
from segassess_common.overlap.label_reader import LabelReader
from segassess_common.tables.scores import ImageScores
from segassess_report.blocks import Block, Figure
from segassess_report.gallery.choosing import OBJECTS_ACROSS, SIDES, centred, describe, probed_windows
from segassess_report.gallery.overviews import thinned, widest_view
from segassess_report.gallery.painting import backdrop
from segassess_report.gallery.scenes import in_colour, scale_of
from segassess_report.plots.montage import Tile, montage_sheet, tile_pixels
from segassess_report.reading.standings import in_order, per_image_primary
from segassess_report.reading.study import Study
from segassess_report.reading.titles import metric_title
from segassess_report.sections.classes import for_each_class
from segassess_report.words import number

MOST_IMAGES = 12
MOST_METHODS = 22
HUES = ("#56B4E9", "#E69F00", "#12C795", "#FF7DD1", "#F0E442", "#A98BFF", "#FF5C39", "#9BE564", "#3D7BFF")
FILL = 0.6  # the opacity of an object's colour


def side_by_side(study: Study) -> Iterator[Block]:
    dataset, primary = study.dataset, per_image_primary(study)
    if dataset and dataset.cases and dataset.cases[0].truth and primary:
        yield from for_each_class(study, lambda cls: _of_class(study, dataset, *primary, cls))


def _of_class(study: Study, dataset: Dataset, level: str, metric: str, cls: int) -> Iterator[Figure]:
    if not (scores := study.scores(level, cls, metric)):
        return
    cases = {case.name: case for case in dataset.cases if case.name in scores.images}
    images = [image for image in study.asked if image in cases] or _typical(scores, metric, cases)
    for index, image in enumerate(images[:MOST_IMAGES], 1):
        case = cases[image]
        if cls in dataset.unions:
            case = case_of_union(case, UnitedClass(cls, dataset.unions[cls]))
        values = scores.values[scores.place(metric), :, scores.images.index(image)]
        title = metric_title(study, level, metric)
        captions = {method: f"{title}: {number(value)}" for method, value in zip(scores.methods, values, strict=True)}
        yield _figure(study, case, cls, captions, index)


def _typical(scores: ImageScores, metric: str, cases: dict[str, Case]) -> list[str]:
    """The image of median score, since a best or worst one would misrepresent the methods."""
    means = scores.values[scores.place(metric)].mean(axis=0)
    ranked = [(mean, image) for mean, image in zip(means, scores.images, strict=True) if not np.isnan(mean)]
    ranked = sorted(pair for pair in ranked if pair[1] in cases)
    return [ranked[len(ranked) // 2][1]] if ranked else []


def _figure(study: Study, case: Case, cls: int, captions: dict[str, str], index: int) -> Figure:
    assert case.truth
    truth, methods = LabelReader(case.truth), in_order(study, cls, [*case.predictions.keys() & captions.keys()])
    window = _window(case, truth, cls)
    true = truth(window, cls)[0]
    side = tile_pixels(bool(case.intensity) + 1 + len(methods[:MOST_METHODS]))
    size = [max(round(length * side / max(true.shape)), 1) for length in true.shape[::-1]]
    pixels = in_colour(case.intensity).reader()(window)[0] if case.intensity else np.zeros((*true.shape, 1))
    image = _picture(pixels).resize((size[0], size[1]), Image.Resampling.BICUBIC)
    tiles = [Tile(image, "Image")] if case.intensity else []
    tiles.append(Tile(painted(image, true), "Ground truth", study.shown_reference if study.references else ""))
    for method in methods[:MOST_METHODS]:
        labels = LabelReader(case.predictions[method.name])(window, cls)[0]
        tiles.append(Tile(painted(image, labels), method.label, captions[method.name]))
    bar, place = scale_of(study, case, window).bar(), describe(window, case)
    notes = [
        "Colours only tell objects apart.",
        "" if study.asked or len(study.images) == 1 else "The image is the one of median score.",
        "What the scores ignore is drawn too." if case.ignore else "",
        "Scores are of the whole image." if place else "",
        "Scores are means over the annotators." if study.references else "",
        f"These are the first {MOST_METHODS} of {len(methods)} methods." if methods[MOST_METHODS:] else "",
    ]
    title = ", ".join(filter(None, (case.name, place, study.class_title(cls) if len(study.classes) > 1 else "")))
    sheet = montage_sheet([tile._replace(bar=bar) for tile in tiles], title, note=" ".join(filter(None, notes)))
    return Figure(f"side-by-side-{index}", "", "", sheet)


def _window(case: Case, truth: LabelReader, cls: int) -> Window:
    """All of a small plane; of a large one, a part that is rich in true objects, and close enough to see them."""
    probe = probed_windows(case.shape, 1, lambda window: int(np.count_nonzero(truth(window, cls))))[0]
    labels = truth(probe, cls)[0]
    if labels.shape == case.shape[1:] or not labels.any():
        return probe
    areas = np.unique(labels[labels > 0], return_counts=True)[1]
    side = int(np.clip(OBJECTS_ACROSS * np.sqrt(np.median(areas)), *SIDES))
    y, x = np.argwhere(labels)[areas.sum() // 2]
    return centred(case.shape, side, probe[0].start, probe[1].start + y, probe[2].start + x)


def painted(image: Image.Image, labels: np.ndarray) -> Image.Image:
    """The dimmed image in grey, with each object tinted and parted from its neighbours by a black line."""
    places = np.unique(labels, return_inverse=True)[1].reshape(labels.shape) + (labels.min() != 0)
    objects = np.asarray(Image.fromarray(places.astype(np.int32)).resize(image.size, Image.Resampling.NEAREST))
    grey = 0.5 * np.asarray(image.convert("L"), float)[..., None]
    hues = np.array([ImageColor.getrgb(hue) for hue in HUES])[objects % len(HUES)]
    picture = np.where((objects > 0)[..., None], FILL * hues + 2 * (1 - FILL) * grey, grey)
    for values, shown in ((objects, picture), (objects.T, picture.swapaxes(0, 1))):
        shown[1:][(values[1:] != values[:-1]) & (values[1:] > 0) & (values[:-1] > 0)] = 0
    return Image.fromarray(picture.round().astype(np.uint8))


def difference_figure(study: Study, case: Case | None, index: int) -> Iterator[Figure]:
    if not (case and case.intensity and case.background):
        return
    window, stride = widest_view(case)
    both = [thinned(each, window, stride) for each in (case.intensity, case.background)]
    apart, bar = difference(*both), scale_of(study, case, window).bar()
    # One stretch for the two, or a black backdrop and a white one could look alike.
    together = _picture(np.hstack(both))
    half = together.width // 2
    halves = [together.crop((left, 0, left + half, together.height)) for left in (0, together.width - half)]
    top = float(np.nanmax(apart, initial=0))
    shown = Image.fromarray((np.nan_to_num(apart) * 255 / (top or 1)).round().astype(np.uint8))
    tiles = [
        Tile(halves[0], "Image", bar=bar),
        Tile(halves[1], "Background", bar=bar),
        Tile(shown.convert("RGB"), "Difference, which is thresholded", f"black is 0, and white {top:.4g}", bar),
    ]
    title = ", ".join(filter(None, (case.name, describe(window, case))))
    yield Figure(f"difference-{index}", "", "", montage_sheet(tiles, title))


def _picture(pixels: np.ndarray) -> Image.Image:
    return Image.open(io.BytesIO(backdrop(pixels))).convert("RGB")
