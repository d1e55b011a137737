"""Thresholds an array."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from segassess_common.array_masks import array_image
from segassess_common.errors import InputError, log
from segassess_common.images.arrays import as_array
from segassess_common.images.intensity import Intensity, as_intensity
from segassess_common.images.writing import write_array
from segassess_common.parallel import worker_count
from segassess_threshold.options import Options, refuse_fixed_threshold
from segassess_threshold.segment import find_thresholds


def threshold(
    image: ArrayLike, algorithm: str = "otsu", *, background: ArrayLike | None = None, **options: Any
) -> np.ndarray:
    """Make a binary mask of an image with an automatic threshold.

    Parameters
    ----------
    image : array_like
        A plane or a volume of any number type. A last axis of length 3 or 4 holds colours.
    algorithm : str
        ``huang``, ``huang2``, ``intermodes``, ``mean``, ``minimum``, ``moments``, ``otsu``, ``percentile``,
        ``renyi_entropy``, ``sauvola``, ``shanbhag`` or ``triangle``.
    background : array_like, optional
        The same scene on another backdrop. The difference between the two is thresholded.
    **options
        Those of ``segassess threshold`` in snake case, such as `foreground` (``"bright"`` or ``"dark"``),
        `sauvola_radius`, `axes` and `channel`.

    Returns
    -------
    numpy.ndarray
        Booleans in the shape of `image`, without its channel axis. If the algorithm finds no threshold, they are
        all False and a warning is logged.

    References
    ----------
    Sezgin and Sankur, Survey over image thresholding techniques, Journal of Electronic Imaging 13, 2004.

    Examples
    --------
    >>> image = np.array([[200, 210, 190, 205], [198, 40, 55, 207], [202, 195, 209, 200]])
    >>> threshold(image).astype(int)
    array([[0, 0, 0, 0],
           [0, 1, 1, 0],
           [0, 0, 0, 0]])
    """
    chosen = Options(algorithm=(algorithm,), **options)
    refuse_fixed_threshold(chosen)
    if len(chosen.algorithms) > 1:
        raise InputError(f"threshold takes one algorithm at a time, not {algorithm!r}.")
    image, threads = as_array(image, "The image"), worker_count(chosen.workers)
    if background is not None and (shape := as_array(background, "The background").shape) != image.shape:
        raise InputError(f"The background has the shape {shape}, but the image has {image.shape}.")

    def view(array: ArrayLike, source: str) -> Intensity:
        return as_intensity(array_image(array, source, chosen.axes), chosen.channel)

    backdrop = None if background is None else view(background, "The background")
    found = find_thresholds(view(image, "The image"), backdrop, chosen, threads)
    for name, cause in found.failures.items():
        log.warning("%s found no threshold: %s. The mask is empty.", name, cause)
    return write_array(image, chosen.axes, bool, lambda window: found.masks(window)[0], threads)
