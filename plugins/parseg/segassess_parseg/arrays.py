"""PARSEG on arrays."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from segassess_common.array_masks import array_image, array_mask, check_masks, options_from, refuse_idle_axes
from segassess_common.class_definitions import ClassesArgument
from segassess_common.collection.dataset import Case, Dataset
from segassess_common.collection.geometry import check_same_shape
from segassess_common.errors import InputError
from segassess_common.forks import fork_safe
from segassess_common.images.arrays import as_array
from segassess_common.images.intensity import as_intensity
from segassess_parseg.measure import parseg_tables
from segassess_parseg.options import Classifier, Metric, Options


@fork_safe
def parseg(
    image: ArrayLike,
    masks: Mapping[str, ArrayLike] | Iterable[ArrayLike],
    *,
    metric: Metric = "balanced_accuracy",
    classifier: Classifier = "cart",
    all_pixels: bool = False,
    subsets: int | None = None,
    repeats: int = 100,
    seed: int = 0,
    channel: int | Sequence[int] = (),
    mask_type: str = "auto",
    background_label: int | None = None,
    input_classes: int = 1,
    classes: ClassesArgument = (),
    threshold: float | None = None,
    axes: str | None = None,
    mask_channel: int | None = None,
    workers: int | None = None,
) -> pl.DataFrame:
    """Rank masks of one image by how well a classifier can predict each from the pixels' colours.

    A high score means that a mask is predictable, not that it is right: any global threshold scores well.

    Parameters
    ----------
    image
        A plane or a volume. A last axis that the masks lack holds channels; four of them are taken for RGBA, unless
        `axes` says otherwise.
    masks
        The candidates, or a single mask. Any non-zero pixel is foreground.
    metric, classifier
        How the held-out pixels are scored, and what predicts them. "cart" is the paper's tree, and the fastest.
    all_pixels
        Rank on every pixel, and report how well the sampled ranking agrees.
    subsets, repeats, seed
        The random subsets of the pixels (by default one per 320,000), the splits for each score, and their seed.
    channel
        Use only these channels of the image.
    mask_type, background_label, input_classes, classes, threshold, axes, mask_channel, workers
        As in `pixel_metrics`.

    Returns
    -------
    polars.DataFrame
        A row for each mask, in the order given: ``method`` (its key or position), ``score``, ``rank``, and the
        other columns of ``parseg.csv``. A mask that gets no rank has a ``note`` that says why.

    References
    ----------
    Frigau, Conversano and Antoch, PARSEG: a computationally efficient approach for statistical validation of
    botanical seeds' images, Scientific Reports 14, 2024.

    Examples
    --------
    >>> image = np.tile(np.arange(64), (64, 1))
    >>> masks = {"bright": image > 40, "slanted": image + image.T / 4 > 48, "full": image >= 0}
    >>> parseg(image, masks).select("method", "rank", "note").rows()
    [('bright', 1, None), ('slanted', 2, None), ('full', None, 'all foreground')]
    """
    chosen = options_from(Options, locals())
    pixels = as_array(image, "The image", chosen.axes)
    named = _named(masks, pixels, chosen.axes)
    refuse_idle_axes(chosen.axes, [pixels, *named.values()])
    table = parseg_tables(Dataset([_case(pixels, named, chosen)], tuple(named), chosen), chosen)["parseg"].drop("image")
    return table[[sorted(named).index(name) for name in named]]


def _named(masks: Any, image: np.ndarray, axes: str | None) -> dict[str, np.ndarray]:
    if getattr(masks, "shape", None) in (image.shape, image.shape[:-1], image.shape[1:]):
        masks = [masks]
    named = masks.items() if isinstance(masks, Mapping) else enumerate(masks)
    if arrays := {str(name): as_array(mask, f"Mask {name}", axes) for name, mask in named}:
        return arrays
    raise InputError("There are no masks to rank. Give a dict or a list of arrays.")


def _case(pixels: np.ndarray, masks: dict[str, np.ndarray], options: Options) -> Case:
    axes, shape = options.axes, next(iter(masks.values())).shape
    if axes is None and pixels.shape[:-1] == shape and pixels.shape[-1] not in (3, 4):  # those are RGB and RGBA
        axes = "ZYXC"[-pixels.ndim :]
    image = array_image(pixels, "The image", axes)
    predictions = {name: array_mask(array, f"Mask {name}", options) for name, array in masks.items()}
    for mask in predictions.values():
        check_same_shape(image, mask.image)
    check_masks(list(predictions.values()), options)
    return Case(
        "image",
        image.shape,
        predictions,
        intensity=as_intensity(image, options.channel, all_channels=True, axes=options.axes),
    )
