"""Cleans up an array."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from segassess_cleanup.options import Options
from segassess_cleanup.steps import clean
from segassess_common.array_masks import array_mask
from segassess_common.images.arrays import as_array
from segassess_common.images.writing import write_array
from segassess_common.parallel import worker_count


def cleanup(mask: ArrayLike, **options: Any) -> np.ndarray:
    """Tidy a mask, keeping its labels and never joining two objects.

    The steps run in the order below. Objects below `remove_below` also go before the first step.

    Parameters
    ----------
    mask : array_like
        A label, binary or class mask; a plane or a volume.
    fill_holes : bool
        Give each object the background that it encloses.
    erode, dilate : int
        Shrink, then grow, by a disc or ball of this radius in pixels.
    remove_below, remove_above : int
        Remove objects of fewer, or of more, pixels.
    clear_border : bool
        Remove objects that touch the edge of the image, or a face of the volume.
    **options
        The others of ``segassess cleanup`` in snake case, such as `mask_type`, `input_classes` and `axes`.

    Returns
    -------
    numpy.ndarray
        A new array of the same shape and type, without a channel axis. For a mask in colours, it has a whole
        number for each; for one that was cut with `threshold`, booleans.

    Examples
    --------
    >>> cleanup([[0, 7, 0, 0, 0, 0, 3, 0, 0, 0]], dilate=2)
    array([[7, 7, 7, 7, 3, 3, 3, 3, 3, 0]])
    >>> cleanup([[0, 1, 0, 0, 0, 0, 1, 0, 0, 0]], dilate=2)
    array([[1, 1, 1, 0, 0, 1, 1, 1, 1, 0]])
    """
    chosen = Options(**options)
    mask, threads = as_array(mask, "The mask"), worker_count(chosen.workers)
    source = array_mask(mask, "The mask", chosen, chosen.threshold)
    numbers, values, _ = clean(source, chosen, threads)
    if len(source.channels) == 1:
        values = values.astype(mask.dtype if source.threshold is None else bool)
    return write_array(mask, chosen.axes, values.dtype, lambda window: values.take(numbers.read(window)), threads)
