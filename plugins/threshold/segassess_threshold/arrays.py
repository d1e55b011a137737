"""Thresholds an array."""

import numpy as np
from numpy.typing import ArrayLike

from segassess_common.array_masks import array_image, options_from, refuse_idle_axes
from segassess_common.errors import InputError, log
from segassess_common.images.arrays import as_array
from segassess_common.images.intensity import Intensity, as_intensity
from segassess_common.images.writing import write_array
from segassess_common.meaning.planes import refuse_image_batches
from segassess_common.parallel import worker_count
from segassess_threshold.options import Options
from segassess_threshold.segment import find_thresholds


def threshold(
    image: ArrayLike,
    algorithm: str = "otsu",
    *,
    background: ArrayLike | None = None,
    foreground: str = "auto",
    sauvola_radius: int = 50,
    sauvola_k: float = 0.2,
    axes: str | None = None,
    channel: int | None = None,
    workers: int | None = None,
) -> np.ndarray:
    """Make a binary mask of an image with an automatic threshold.

    Parameters
    ----------
    image
        A plane or a volume of any number type. A last axis of length 3 or 4 holds colours.
    algorithm
        ``huang``, ``huang2``, ``intermodes``, ``mean``, ``minimum``, ``moments``, ``otsu``, ``percentile``,
        ``renyi_entropy``, ``sauvola``, ``shanbhag`` or ``triangle``.
    background
        The same scene on another backdrop. The difference between the two is thresholded.
    foreground : {"auto", "bright", "dark"}
        The side of the threshold that objects are on; "auto" is the side away from the image's border.
    sauvola_radius, sauvola_k
        Sauvola's threshold is m (1 + k (s / 127.5 − 1)), for the mean m and deviation s within this many pixels.
    axes, channel
        The axes of the array, such as "CYX", and the one channel to use.
    workers
        Cores to use on a large array; by default all.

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
    chosen = options_from(Options, locals())
    if len(chosen.algorithms) > 1:
        raise InputError(f"threshold takes one algorithm at a time, not {algorithm!r}.")
    image, threads = as_array(image, "The image", chosen.axes), worker_count(chosen.workers)
    refuse_idle_axes(chosen.axes, [image])
    if background is not None and (shape := as_array(background, "The background", chosen.axes).shape) != image.shape:
        raise InputError(f"The background has the shape {shape}, but the image has {image.shape}.")

    def view(array: ArrayLike, source: str) -> Intensity:
        return as_intensity(array_image(array, source, chosen.axes), chosen.channel)

    intensity = view(image, "The image")
    refuse_image_batches([intensity])
    backdrop = None if background is None else view(background, "The background")
    found = find_thresholds(intensity, backdrop, chosen, threads)
    for name, cause in found.failures.items():
        log.warning("%s found no threshold: %s. The mask is empty.", name, cause)
    return write_array(image, chosen.axes, bool, lambda window: found.masks(window)[0], threads)
