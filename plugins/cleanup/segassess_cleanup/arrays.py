"""Cleans up an array."""

import numpy as np
from numpy.typing import ArrayLike

from segassess_cleanup.options import Options
from segassess_cleanup.steps import clean
from segassess_common.array_masks import array_mask, check_masks, options_from, refuse_idle_axes
from segassess_common.class_definitions import ClassesArgument
from segassess_common.images.arrays import as_array
from segassess_common.images.writing import write_array
from segassess_common.parallel import worker_count


def cleanup(
    mask: ArrayLike,
    *,
    fill_holes: bool = False,
    erode: int = 0,
    dilate: int = 0,
    remove_below: int = 0,
    remove_above: int | None = None,
    clear_border: bool = False,
    mask_type: str = "auto",
    background_label: int | None = None,
    input_classes: int = 1,
    classes: ClassesArgument = (),
    threshold: float | None = None,
    axes: str | None = None,
    mask_channel: int | None = None,
    workers: int | None = None,
) -> np.ndarray:
    """Tidy a mask, keeping its labels and never joining two objects.

    The steps run in the order below. Objects below `remove_below` also go before the first step.

    Parameters
    ----------
    mask
        A label, binary or class mask; a plane or a volume.
    fill_holes
        Give each object the background that it encloses.
    erode, dilate
        Shrink, then grow, by a disc or ball of this radius in pixels.
    remove_below, remove_above
        Remove objects of fewer, or of more, pixels.
    clear_border
        Remove objects that touch the edge of the image, or a face of the volume.
    mask_type, background_label, input_classes, classes, threshold, axes, mask_channel, workers
        As in `pixel_metrics`.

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
    chosen = options_from(Options, locals())
    mask, threads = as_array(mask, "The mask", chosen.axes), worker_count(chosen.workers)
    refuse_idle_axes(chosen.axes, [mask])
    source = array_mask(mask, "The mask", chosen)
    check_masks([source], chosen)
    numbers, values, _ = clean(source, chosen, threads)
    if len(source.channels) == 1:
        values = values.astype(mask.dtype if source.meaning.threshold is None else bool)
    return write_array(mask, chosen.axes, values.dtype, lambda window: values.take(numbers.read(window)), threads)
