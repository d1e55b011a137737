"""Pixel metrics of two arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from segassess_common.array_pairs import options_from, scan_arrays
from segassess_common.metrics import score
from segassess_pixel.count import confusion_matrix, counts_by_class
from segassess_pixel.metrics import PixelCounts
from segassess_pixel.options import Options


def pixel_metrics(gt: ArrayLike, pred: ArrayLike, *, ignore: ArrayLike | None = None, **options: Any) -> dict[Any, Any]:
    """Score a predicted mask against the ground truth, pixel by pixel.

    Parameters
    ----------
    gt, pred
        Label, binary or class masks of one shape, flat or volumes. 0 is background.
    ignore
        A mask of the pixels that count nowhere.
    **options
        Those of ``segassess pixel`` in snake case, such as `classes` and `ignore_label`.

    Returns
    -------
    dict
        `tp`, `fp`, `fn`, `tn` and the 23 metrics, with nan where one is undefined. For class masks, one such
        dict for each class, by its value.

    Examples
    --------
    >>> pixel_metrics([[1, 1, 0, 0]], [[0, 1, 1, 0]])["f1"]
    0.5
    """
    chosen = options_from(Options, options)
    _, pair = scan_arrays(gt, pred, ignore, chosen)
    counts = counts_by_class(confusion_matrix(pair))
    rows = zip(*(column.tolist() for column in counts.values()), strict=True)
    by_class = {cls: _scores(dict(zip(counts, row, strict=True))) for cls, row in zip(pair.classes, rows, strict=True)}
    return by_class if chosen.has_classes else by_class[1]


def _scores(counts: dict[str, int]) -> dict[str, float]:
    # Numpy's scalars divide by zero as its arrays do, and are several times quicker than arrays of one element.
    scores = score("pixel", PixelCounts(*np.array(list(counts.values()), np.float64)))
    return counts | dict(zip(scores, map(float, scores.values()), strict=True))
