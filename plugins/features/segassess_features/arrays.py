"""Features of arrays in memory."""

from collections.abc import Iterable, Sequence

import polars as pl
from numpy.typing import ArrayLike

from segassess_common.array_masks import (
    array_image,
    array_mask,
    check_masks,
    ignored_areas,
    options_from,
    refuse_idle_axes,
)
from segassess_common.class_definitions import ClassesArgument
from segassess_common.collection.classes import lone_dataset
from segassess_common.collection.dataset import Case
from segassess_common.collection.geometry import check_same_shape
from segassess_common.collection.methods import GROUND_TRUTH
from segassess_common.declare import options_of, refuse_idle_options
from segassess_common.images.arrays import as_array
from segassess_common.images.intensity import as_intensity
from segassess_common.overlap.class_scans import scan_classes
from segassess_common.parallel import worker_count
from segassess_features import measure as stage
from segassess_features.options import Options

NEED_INTENSITY = dict.fromkeys(("channel", "grey_levels", "gabor_wavelength"), "give the intensity image")


def measure(
    labels: ArrayLike,
    intensity: ArrayLike | None = None,
    features: str | Iterable[str] = "core",
    *,
    min_area: int = 3,
    drop_border: bool = False,
    spacing: float | Sequence[float] = (),
    grey_levels: int = 32,
    neighbour_distance: float = 5.0,
    gabor_wavelength: float = 4.0,
    channel: int | Sequence[int] = (),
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
) -> pl.DataFrame:
    """Measure every object of one mask.

    Parameters
    ----------
    labels
        A label image, or a binary or class mask, in 2D or 3D.
    intensity
        The image, of the same shape. Three or four values along a last axis are colours, and make one grey.
        For separate channels name the axes, such as ``axes="CYX"``. Without it only shape is measured.
    features
        ``"core"``, ``"all"``, or families and features by name.
    min_area, drop_border, spacing, ignore_types
        As in `region_metrics`.
    grey_levels
        Texture divides each object's range into this many levels.
    neighbour_distance, gabor_wavelength
        In pixels: the widest gap between neighbours, and the period of the Gabor filters.
    channel
        Measure only these channels of the image. With several, intensity columns end in ``_c0``, ``_c1`` and so on.
    ignore, ignore_label, mask_type, background_label, input_classes, classes, threshold, axes, mask_channel, workers
        As in `pixel_metrics`.

    Returns
    -------
    polars.DataFrame
        A row for each object: its `label` (after its `class`, for class masks) and the features, with null
        where one is undefined.

    References
    ----------
    Zwanenburg et al., The Image Biomarker Standardization Initiative, Radiology 295, 2020, for intensity and texture.

    Examples
    --------
    >>> import numpy as np
    >>> labels = np.zeros((8, 8), int)
    >>> labels[2:5, 1:7] = 1
    >>> measure(labels, np.full((8, 8), 10), ["area", "feret_min", "integrated_intensity"]).row(0, named=True)
    {'label': 1, 'area': 18.0, 'feret_min': 3.0, 'integrated_intensity': 180.0}
    """
    settings = options_from(Options, locals())
    case = _case(labels, intensity, ignore, settings)
    dataset, threads = lone_dataset(case, settings), worker_count(settings.workers)
    stage.check(dataset, settings)
    scan = scan_classes(case, dataset, threads)
    return stage.of_one_mask(case, stage.measure(case, scan, settings, threads), dataset, settings)


def _case(labels: ArrayLike, intensity: ArrayLike | None, ignore: ArrayLike | None, options: Options) -> Case:
    given = {"The mask": labels, "The intensity image": intensity}
    refuse_idle_axes(
        options.axes, (as_array(own, name, options.axes) for name, own in given.items() if own is not None)
    )
    if intensity is None and any(getattr(options, name) != getattr(Options, name) for name in NEED_INTENSITY):
        refuse_idle_options(options_of(Options), options.values(), NEED_INTENSITY)
    mask = array_mask(labels, "The mask", options)
    check_masks([mask], options)
    mask = mask._replace(meaning=mask.meaning._replace(ignore_label=options.ignore_label))
    case = Case("image", mask.image.shape, {}, {GROUND_TRUTH: mask}, ignore=ignored_areas(ignore, options))
    if intensity is not None:
        image = array_image(intensity, "The intensity image", options.axes)
        case = case._replace(intensity=as_intensity(image, options.channel, all_channels=True, axes=options.axes))
    for image in case.images:
        check_same_shape(mask.image, image)
    return case
