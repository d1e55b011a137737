"""What to draw in one window: each pixel's object in both masks, and each object's outcome."""

import math
from typing import NamedTuple

import numpy as np

from segassess_common.collection.dataset import Case
from segassess_common.images.image import Shape, Window
from segassess_common.images.kinds import KINDS
from segassess_common.images.masks import Mask
from segassess_common.overlap.label_reader import LabelReader
from segassess_common.overlap.window_scan import IgnoredPixels
from segassess_report.gallery.objects import BACKGROUND, Rows, rows_by_label
from segassess_report.reading.fates import MATCHED, MISSED, NOT_COUNTED, SPURIOUS


class Layer(NamedTuple):
    """One mask in one plane."""

    objects: np.ndarray  # equal within an object, and BACKGROUND outside all
    outcomes: np.ndarray


def object_layers(true: np.ndarray, predicted: np.ndarray, rows: Rows) -> list[Layer]:
    """One plane of the ground truth's labels and of the prediction's, coloured by the objects table."""
    outcomes = np.append(rows.fate, [NOT_COUNTED, NOT_COUNTED]).astype(np.int8)  # for UNCOUNTED and BACKGROUND
    found = rows_by_label(true, rows.gt_label), rows_by_label(predicted, rows.pred_label)
    return [Layer(row, outcomes[row]) for row in found]


def pixel_layers(case: Case, method: str, cls: int, window: Window) -> list[Layer]:
    """Without the objects table: the pixels that are wrong, and the outline of the prediction."""
    assert case.truth
    true, predicted = (_in_class(mask, cls, window) for mask in (case.truth, case.predictions[method]))
    wrong = np.where(true, np.int8(MISSED), np.int8(SPURIOUS))
    if (ignored := IgnoredPixels(case.ignore, [case.truth])(window)) is not None:
        wrong[ignored[0]] = NOT_COUNTED
    return [
        Layer(np.where(true != predicted, wrong, BACKGROUND), wrong),
        Layer(np.where(true & predicted, np.int8(0), BACKGROUND), np.full_like(wrong, MATCHED)),
    ]


def _in_class(mask: Mask, cls: int, window: Window) -> np.ndarray:
    if mask.meaning.typing:
        return LabelReader(mask)(window, cls)[0] != 0
    labels = mask.labels(mask.reader()(window)[0])
    return labels == cls if KINDS[mask.meaning.kind].holds_classes and not mask.meaning.union else labels != 0


def fit_their_rows(layers: list[Layer], rows: Rows, window: Window, shape: Shape) -> bool:
    """False for masks other than those that were measured: an object in full view is smaller than its row says."""
    inside = rows.inside(window)
    whole_image = layers[0].objects.size == math.prod(shape)  # only then is a match's prediction surely in view
    expected = rows.gt_area * inside, rows.pred_area * (inside & ((rows.gt_label == 0) | whole_image))
    found = (np.bincount(layer.objects[layer.objects >= 0], minlength=len(inside)) for layer in layers)
    return all((pixels >= areas).all() for pixels, areas in zip(found, expected, strict=True))


def is_wrong(rows: Rows) -> np.ndarray:
    return np.asarray(rows.fate != MATCHED)
