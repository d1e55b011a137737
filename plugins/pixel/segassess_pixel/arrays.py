"""Pixel metrics of two arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from segassess_common.array_masks import options_from
from segassess_common.array_pairs import METHOD, by_class, scan_arrays
from segassess_common.class_definitions import ClassesArgument
from segassess_common.collection.dataset import Dataset
from segassess_common.metrics import score
from segassess_common.overlap.scan import Scan
from segassess_pixel.count import counted_pair
from segassess_pixel.metrics import COUNTS, PixelCounts
from segassess_pixel.options import Options
from segassess_pixel.united_classes import count_united


def pixel_metrics(
    gt: ArrayLike,
    pred: ArrayLike,
    *,
    ignore: ArrayLike | None = None,
    ignore_label: int | None = None,
    mask_type: str = "auto",
    background_label: int | None = None,
    input_classes: int = 1,
    classes: ClassesArgument = (),
    ignore_types: bool = False,
    threshold: float | None = None,
    axes: str | None = None,
    mask_channel: int | None = None,
    workers: int | None = None,
) -> dict[Any, Any]:
    """Score a predicted mask against the ground truth, pixel by pixel.

    Parameters
    ----------
    gt, pred
        Label, binary or class masks of one shape, flat or volumes. 0 is background. For a batch, see `Accumulator`.
    ignore, ignore_label
        The pixels that count nowhere: as a mask, or by their value in `gt`.
    mask_type : {"auto", "labels", "binary", "components"}
        Whether an object is a value or a connected component. "auto" takes a mask of one value for binary.
    background_label : int
        The value of the background, if it is not 0.
    ignore_types
        Score objects that have types as one class.
    input_classes, classes
        Values are classes: at most this many besides 0, or just these. A dict names them, and may unite values or
        take 0: ``{"liver": 1, "core": (1, 3), "stroma": 0}``.
    threshold
        Read the prediction as a probability map, whose values above this are foreground.
    axes, mask_channel
        The axes of the arrays, such as "CYX", and the channel that holds the mask. A stack is a volume if its
        objects go on from plane to plane.
    workers
        Cores to use on a large array; by default all.

    Returns
    -------
    dict
        `tp`, `fp`, `fn`, `tn` and the 23 metrics, with nan where one is undefined. For class masks, one such
        dict for each class, by the name that `classes` gives it or else by its value.

    Notes
    -----
    ``f1 = 2 tp / (2 tp + fp + fn)`` is the Dice coefficient, and ``iou = tp / (tp + fp + fn)`` the Jaccard index.

    Examples
    --------
    >>> pixel_metrics([[1, 1, 0, 0]], [[0, 1, 1, 0]])["f1"]
    0.5
    """
    chosen = options_from(Options, locals())
    dataset, scan = scan_arrays(gt, pred, ignore, chosen)
    rows = pixel_counts(dataset, scan).items()
    return by_class({cls: _scores(dict(zip(COUNTS, row, strict=True))) for cls, row in rows}, dataset, chosen)


def pixel_counts(dataset: Dataset, scan: Scan) -> dict[int, list[int]]:
    """The values of `COUNTS`, by class."""
    counted = (
        count_united(scan, METHOD, dataset.defined, counted_pair)
        if dataset.unions
        else counted_pair(scan.pairs[METHOD])
    )
    return dict(zip(dataset.classes or (1,), counted.counts.T.tolist(), strict=True))


def _scores(counts: dict[str, int]) -> dict[str, float]:
    # Numpy's scalars divide by zero as its arrays do, and are several times quicker than arrays of one element.
    scores = score("pixel", PixelCounts(*np.array(list(counts.values()), np.float64)))
    return counts | dict(zip(scores, map(float, scores.values()), strict=True))
