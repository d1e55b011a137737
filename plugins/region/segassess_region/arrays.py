"""Region metrics of two arrays."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from segassess_common.array_masks import options_from
from segassess_common.array_pairs import METHOD, by_class, scan_arrays
from segassess_common.class_definitions import ClassesArgument
from segassess_common.collection.dataset import Dataset
from segassess_common.declare import options_of, refuse_idle_options
from segassess_common.metrics import score
from segassess_common.overlap.scan import Scan
from segassess_region.boundary.metrics import BoundaryCounts
from segassess_region.matching import match
from segassess_region.metrics import RegionCounts, shown_counts
from segassess_region.options import Options
from segassess_region.tally import tally

if TYPE_CHECKING:
    from segassess_region.boundary.measure import Boundaries


def region_metrics(
    gt: ArrayLike,
    pred: ArrayLike,
    *,
    match: str = "centroid",
    radius_factor: float = 1.0,
    iou_score: float | None = None,
    min_area: int = 3,
    drop_border: bool = False,
    boundary: bool = False,
    tolerance: float | str | Mapping[Any, float] | None = None,
    spacing: float | Sequence[float] = (),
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
    """Match the objects of a predicted mask to the ground truth's, and score the result.

    Parameters
    ----------
    gt, pred
        Label, binary or class masks of one shape, flat or volumes. 0 is background. Typed objects come as CoNIC
        has them, with instances and classes along a last axis of 2, or as PanNuke does. For a batch, see
        `Accumulator`.
    match : {"centroid", "iou"}
        Objects match if their centroids are closer than `radius_factor` halves of the true one's narrowest width,
        or if they overlap enough.
    iou_score
        The least IoU of a match: by default 0 for the centroid rule, and 0.5 for the IoU rule.
    min_area, drop_border
        Leave out objects of fewer pixels, and those that the image's edge cuts.
    boundary
        Also measure surface distances, and NSD, surface Dice and boundary IoU.
    tolerance
        Of those three: one number, or a dict by the name or number of a class. By default two pixels.
    ignore_types
        Score objects that have types as one class.
    spacing
        The size of a pixel: one number, (y, x) or (z, y, x).
    ignore, ignore_label, mask_type, background_label, input_classes, classes, threshold, axes, mask_channel, workers
        As in `pixel_metrics`.

    Returns
    -------
    dict
        The counts and metrics of a row of the `region` table, with nan where one is undefined. For class
        masks and typed objects, one such dict for each class, as in `pixel_metrics`.

    References
    ----------
    Goyal et al., Unbiased image segmentation assessment toolkit, BMC Bioinformatics 24, 388, 2023.

    Examples
    --------
    >>> found = region_metrics([[1, 1, 1, 0, 2, 2, 2]], [[7, 7, 7, 7, 0, 0, 0]], match="iou")
    >>> found["tp"], found["fn"], found["mean_matched_iou"]
    (1, 1, 0.75)
    """
    chosen = options_from(Options, locals())
    refuse_idle_spacing(chosen)
    dataset, scan = scan_arrays(gt, pred, ignore, chosen, hulls=chosen.rule.needs_hulls)
    counted = region_counts(dataset, scan, chosen, by_area=True)
    return by_class({cls: _scores(*found) for cls, found in counted.items()}, dataset, chosen)


def refuse_idle_spacing(options: Options) -> None:
    if options.spacing:  # a training loop cannot afford the check otherwise
        refuse_idle_options(options_of(Options), options.values(), options.idle_without_features())


def region_counts(
    dataset: Dataset, scan: Scan, options: Options, *, by_area: bool
) -> dict[int, tuple[np.ndarray, "Boundaries | None"]]:
    """The values of `COUNT_COLUMNS` and any boundaries, by class."""
    options, meter = options.for_classes(dataset.classes, dataset.class_names), None
    if options.boundary:
        from segassess_region.boundary.measure import BoundaryMeter

        meter = BoundaryMeter(dataset.cases[0], options, 1, by_area=by_area)
    counted = {}
    for pair in (part.pairs[METHOD] for part in scan.parts()):
        for cls in pair.classes:
            matching = match(pair, cls, options)
            counted[cls] = tally(pair, matching, cls), meter.measure(pair, matching, cls) if meter else None
    return counted


def _scores(sums: np.ndarray, boundaries: "Boundaries | None") -> dict[str, float]:
    counts = RegionCounts.from_rows(sums)
    evidence = [counts, BoundaryCounts(*boundaries.counts)] if boundaries else [counts]
    scores = score("region", *evidence)
    shown: dict[str, float] = {name: int(count) for name, count in shown_counts(counts).items()}
    return shown | dict(zip(scores, map(float, scores.values()), strict=True))
