"""Whether masks are about separate objects, or only about foreground."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from segassess_common.collection.dataset import Case, Dataset
from segassess_common.errors import InputError
from segassess_common.images.kinds import are_objects

IMAGES = 6  # that are looked into
SIDES = (32, 512, 512)  # of the part that is read, in the middle
NESTED = 0.01  # a mask lies within another if no more than this share of it sticks out
FEWEST_PIECES = 3  # in an image; fewer are regions, such as tissue
UNEVEN = 6  # the area of a typical pixel's piece, over that of a typical piece


def holds_objects(dataset: Dataset) -> bool:
    """Label images do. Binary masks do if their pieces are of like size, unless they are thresholds of one image."""
    cases = dataset.cases[:: len(dataset.cases) // IMAGES + 1]
    kinds = {mask.meaning.kind for case in cases for mask in case.predictions.values()}
    if (by_kind := are_objects(kinds)) is not None:
        return by_kind
    samples = [sample for case in cases if (sample := _middles(case))]
    if not any(mask.any() for sample in samples for mask in sample):
        return True
    if np.mean([_nested(sample) for sample in samples]) > 0.5:
        return False
    countable = [_are_countable(masks) for masks in zip(*samples, strict=True)]
    return 2 * sum(countable) >= len(countable)


def _middles(case: Case) -> list[np.ndarray]:
    z, y, x = (
        slice(max((size - side) // 2, 0), min((size + side) // 2, size))
        for size, side in zip(case.shape, SIDES, strict=True)
    )
    try:
        return [mask.reader()((z, y, x)) != 0 for mask in case.predictions.values()]
    except InputError:  # it is reported, or skipped, when the masks are scanned
        return []


def _nested(masks: list[np.ndarray]) -> float:
    """The share of the pairs of different masks in which one lies within the other."""
    bits = [np.packbits(mask) for mask in masks]
    shared = np.array([[np.bitwise_count(first & second).sum() for second in bits] for first in bits])
    areas = shared.diagonal()
    smaller = np.minimum.outer(areas, areas)
    pairs = (smaller > 0) & (shared < np.maximum.outer(areas, areas))
    return float((shared >= (1 - NESTED) * smaller)[pairs].mean()) if pairs.any() else 0.0


def _are_countable(masks: Sequence[np.ndarray]) -> bool:
    areas = np.concatenate([np.bincount(ndimage.label(mask, np.ones((3, 3, 3)))[0].ravel())[1:] for mask in masks])
    if len(areas) < FEWEST_PIECES * len(masks):
        return False
    return bool(np.quantile(areas, 0.5, weights=areas, method="inverted_cdf") < UNEVEN * np.median(areas))
