"""The consensus of arrays."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from segassess_common.array_masks import array_mask, check_masks, options_from, refuse_idle_axes
from segassess_common.class_definitions import ClassesArgument
from segassess_common.collection.geometry import check_same_shape
from segassess_common.images.arrays import as_array
from segassess_common.images.masks import Mask
from segassess_common.images.writing import write_array
from segassess_common.options import MaskOptions
from segassess_common.parallel import worker_count
from segassess_consensus.estimate import estimate
from segassess_consensus.votes import Votes, check_mask_count

if TYPE_CHECKING:
    import polars as pl

Masks = Iterable[ArrayLike] | Mapping[str, ArrayLike]


class Consensus(NamedTuple):
    """What `staple` returns. The last three have a value for each mask, and nan where it is undefined."""

    mask: np.ndarray
    probability: np.ndarray
    sensitivity: np.ndarray
    specificity: np.ndarray
    dice: np.ndarray


class Fused(NamedTuple):
    """What `fuse` returns."""

    labels: np.ndarray
    objects: "pl.DataFrame"


def staple(
    masks: Masks,
    *,
    mask_type: str = "auto",
    background_label: int | None = None,
    input_classes: int = 1,
    classes: ClassesArgument = (),
    threshold: float | None = None,
    axes: str | None = None,
    mask_channel: int | None = None,
    workers: int | None = None,
) -> Consensus:
    """Merge several masks of one image into a consensus, and estimate how good each is.

    Parameters
    ----------
    masks
        Up to 64 planes or volumes of one shape. Any non-zero pixel is foreground.
    mask_type, background_label, input_classes, classes, threshold, axes, mask_channel, workers
        As in `pixel_metrics`. With `classes`, only those values are foreground.

    Returns
    -------
    Consensus
        ``probability`` that each pixel is foreground; ``mask``, where that is above a half; and, in the order of
        `masks`, each one's ``sensitivity``, ``specificity`` and ``dice`` coefficient with ``mask``.

    References
    ----------
    Warfield, Zou and Wells, Simultaneous truth and performance level estimation (STAPLE), IEEE Transactions on
    Medical Imaging 23, 2004.

    Examples
    --------
    >>> exact = [[0, 1, 1, 1, 1, 0, 0, 0]]
    >>> found = staple([exact, exact, [[0, 1, 1, 1, 0, 0, 0, 0]], [[1, 1, 1, 1, 1, 1, 0, 0]]])
    >>> found.mask.astype(int)
    array([[0, 1, 1, 1, 1, 0, 0, 0]])
    >>> found.sensitivity.round(2), found.specificity.round(2)
    (array([1.  , 1.  , 0.75, 1.  ]), array([1. , 1. , 1. , 0.5]))
    """
    chosen = options_from(MaskOptions, locals())
    like, voters = _opened(masks, chosen)
    votes, threads = Votes(list(voters.values()), chosen), worker_count(chosen.workers)
    tally = votes.tally(threads)
    found = estimate(tally, len(voters))

    def painted(values: np.ndarray) -> np.ndarray:
        return write_array(like, chosen.axes, values.dtype, lambda window: votes.paint(window, tally, values), threads)

    return Consensus(painted(found.foreground), painted(found.probability), *found[2:])


def fuse(
    masks: Masks,
    *,
    mask_type: str = "auto",
    background_label: int | None = None,
    threshold: float | None = None,
    axes: str | None = None,
    mask_channel: int | None = None,
    workers: int | None = None,
) -> Fused:
    """Merge several label images of one scene into one, in which a majority decides on every object.

    Parameters
    ----------
    masks
        Up to 64 planes or volumes of one shape, in a list or by name. The objects of a binary mask are its pieces.
    mask_type, background_label, threshold, axes, mask_channel, workers
        As in `region_metrics`.

    Returns
    -------
    Fused
        ``labels``, numbered from 1 in reading order; and the table ``objects``, with each one's ``label``, its
        ``support`` (how many masks have it, at an IoU above 0.5), those ``methods`` by name or position, its
        ``mean_iou`` over all masks, its ``area`` and its centroid.

    Examples
    --------
    >>> apart, merged = [[0, 7, 7, 7, 4, 4, 0]], [[0, 1, 1, 1, 1, 1, 0]]
    >>> found = fuse({"ann": apart, "bo": merged, "cy": apart})
    >>> found.labels.tolist()
    [[0, 1, 1, 1, 2, 2, 0]]
    >>> found.objects.select("label", "support", "methods").rows()
    [(1, 3, 'ann; bo; cy'), (2, 2, 'ann; cy')]
    """
    from segassess_consensus.fusion import fuse_masks  # `staple` does without Numba
    from segassess_consensus.support import support_table

    chosen = options_from(MaskOptions, locals())
    like, voters = _opened(masks, chosen)
    threads = worker_count(chosen.workers)
    with fuse_masks("the masks", list(voters.values()), threads) as fusion:
        labels = write_array(like, chosen.axes, fusion.dtype, fusion.read, threads)
    return Fused(labels, support_table([fusion.support], list(map(str, voters))))


def _opened(masks: Masks, options: MaskOptions) -> tuple[np.ndarray, dict[object, Mask]]:
    """The first array, and all as masks of one shape, by name or position."""
    named = masks.items() if isinstance(masks, Mapping) else enumerate(masks)
    arrays = {name: as_array(mask, f"Mask {name}", options.axes) for name, mask in named}
    check_mask_count(len(arrays))
    refuse_idle_axes(options.axes, arrays.values())
    opened = {name: array_mask(array, f"Mask {name}", options) for name, array in arrays.items()}
    first, *others = opened.values()
    for other in others:
        check_same_shape(first.image, other.image)
    check_masks([first, *others], options)
    return next(iter(arrays.values())), opened
