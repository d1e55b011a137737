"""The boundary metrics. A surface is the pixels of a mask that have a side against its outside."""

import math
from dataclasses import dataclass, fields
from typing import ClassVar

from segassess_common.metrics import Column, Scores, metric, ratio

DISTANCE = (0, math.inf)
UNIT = "distance_unit"  # a column: pixel, micrometre, millimetre and so on
DIAGONAL = "diagonal"  # a column: the image's, in that unit
DISTANCES = ("hausdorff", "hausdorff95", "assd")
WHOLE_DISTANCES = (*DISTANCES, "hausdorff95_max", "hausdorff95_weighted")
NAMES = (*DISTANCES, "surface_dice", "boundary_iou")  # those that each match has too


@dataclass(frozen=True)
class BoundaryCounts:
    """Sums, as floats, with one element for each row of a table. All of them add up over images."""

    levels: ClassVar[tuple[str, ...]] = ("region",)

    outlined_images: Scores  # where both masks have a surface
    hausdorff_sum: Scores
    hausdorff95_sum: Scores
    assd_sum: Scores
    surface_within: Scores
    surface_pixels: Scores
    band_intersection: Scores
    band_union: Scores
    outlined_matches: Scores
    matched_hausdorff_sum: Scores
    matched_hausdorff95_sum: Scores
    matched_assd_sum: Scores
    matched_surface_dice_sum: Scores
    matched_boundary_iou_sum: Scores
    hausdorff95_max_sum: Scores
    weighted_images: Scores  # where both masks have surface elements
    hausdorff95_weighted_sum: Scores
    area_within: Scores
    surface_area: Scores


BOUNDARY_COLUMNS = tuple(field.name for field in fields(BoundaryCounts))
# Metrics that a table may lack, with their counts: see `Options.weighs_surfaces`. Format 1 has none of them.
BY_AREA = {
    "hausdorff95_weighted": ("weighted_images", "hausdorff95_weighted_sum"),
    "nsd": ("area_within", "surface_area"),
}
OPTIONAL = {"hausdorff95_max": ("hausdorff95_max_sum",), **BY_AREA}


def _diagonal(column: Column) -> Scores:
    return column(DIAGONAL)


@metric(
    title="Hausdorff distance",
    unit="length",
    better="lower",
    bounds=DISTANCE,
    penalty=_diagonal,
    near_misses=True,
    reference="Huttenlocher et al. 1993",
)
def hausdorff(c: BoundaryCounts) -> Scores:
    """The greatest distance from either mask's surface to the other's. One stray pixel can decide it."""
    return ratio(c.hausdorff_sum, c.outlined_images)


@metric(
    title="HD95",
    unit="length",
    better="lower",
    bounds=DISTANCE,
    penalty=_diagonal,
    near_misses=True,
    reference="Huttenlocher et al. 1993",
)
def hausdorff95(c: BoundaryCounts) -> Scores:
    """The 95th percentile of the distances from each mask's surface to the other's, both directions pooled."""
    return ratio(c.hausdorff95_sum, c.outlined_images)


@metric(
    title="HD95, worse direction",
    unit="length",
    better="lower",
    bounds=DISTANCE,
    penalty=_diagonal,
    near_misses=True,
    reference="Huttenlocher et al. 1993",
)
def hausdorff95_max(c: BoundaryCounts) -> Scores:
    """The greater of the two directions' 95th percentiles: MONAI's HD95."""
    return ratio(c.hausdorff95_max_sum, c.outlined_images)


@metric(
    title="HD95 by area",
    unit="length",
    better="lower",
    bounds=DISTANCE,
    penalty=_diagonal,
    near_misses=True,
    reference="Nikolov et al. 2021",
)
def hausdorff95_weighted(c: BoundaryCounts) -> Scores:
    """The greater of the two directions' 95th percentiles by surface area: the HD95 of surface-distance."""
    return ratio(c.hausdorff95_weighted_sum, c.weighted_images)


@metric(
    title="ASSD",
    unit="length",
    better="lower",
    bounds=DISTANCE,
    penalty=_diagonal,
    near_misses=True,
    reference="Heimann et al. 2009",
)
def assd(c: BoundaryCounts) -> Scores:
    """Average symmetric surface distance: the mean distance from each mask's surface to the other's."""
    return ratio(c.assd_sum, c.outlined_images)


@metric(title="Surface Dice", better="higher", bounds=(0, 1), near_misses=True, reference="Nikolov et al. 2021")
def surface_dice(c: BoundaryCounts) -> Scores:
    """Share of the two masks' surface pixels that lie within the tolerance of the other's surface."""
    return ratio(c.surface_within, c.surface_pixels)


@metric(title="NSD", better="higher", bounds=(0, 1), near_misses=True, reference="Nikolov et al. 2021")
def nsd(c: BoundaryCounts) -> Scores:
    """Normalised surface distance, as challenges rank by it: the share of both surfaces' area within the tolerance."""
    return ratio(c.area_within, c.surface_area)


@metric(title="Boundary IoU", better="higher", bounds=(0, 1), reference="Cheng et al. 2021")
def boundary_iou(c: BoundaryCounts) -> Scores:
    """IoU of the two masks' inner bands, each as wide as the tolerance."""
    return ratio(c.band_intersection, c.band_union)


@metric(
    title="Hausdorff of matches",
    unit="length",
    better="lower",
    bounds=DISTANCE,
    needs=("objects",),
    penalty=_diagonal,
    reference="Huttenlocher et al. 1993",
)
def matched_hausdorff(c: BoundaryCounts) -> Scores:
    """Mean Hausdorff distance of the matched objects."""
    return ratio(c.matched_hausdorff_sum, c.outlined_matches)


@metric(
    title="HD95 of matches",
    unit="length",
    better="lower",
    bounds=DISTANCE,
    needs=("objects",),
    penalty=_diagonal,
    reference="Huttenlocher et al. 1993",
)
def matched_hausdorff95(c: BoundaryCounts) -> Scores:
    """Mean 95th-percentile Hausdorff distance of the matched objects."""
    return ratio(c.matched_hausdorff95_sum, c.outlined_matches)


@metric(
    title="ASSD of matches",
    unit="length",
    better="lower",
    bounds=DISTANCE,
    needs=("objects",),
    penalty=_diagonal,
    reference="Heimann et al. 2009",
)
def matched_assd(c: BoundaryCounts) -> Scores:
    """Mean average symmetric surface distance of the matched objects."""
    return ratio(c.matched_assd_sum, c.outlined_matches)


@metric(
    title="Surface Dice of matches", better="higher", bounds=(0, 1), needs=("objects",), reference="Nikolov et al. 2021"
)
def matched_surface_dice(c: BoundaryCounts) -> Scores:
    """Mean surface Dice of the matched objects."""
    return ratio(c.matched_surface_dice_sum, c.outlined_matches)


@metric(
    title="Boundary IoU of matches", better="higher", bounds=(0, 1), needs=("objects",), reference="Cheng et al. 2021"
)
def matched_boundary_iou(c: BoundaryCounts) -> Scores:
    """Mean boundary IoU of the matched objects."""
    return ratio(c.matched_boundary_iou_sum, c.outlined_matches)
