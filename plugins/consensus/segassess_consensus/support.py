"""Which masks have each fused object, and how well they agree on it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from segassess_common.images.attributes import NO_TYPE
from segassess_common.overlap.components import AREA, SUM
from segassess_consensus.crumbs import first_of_each
from segassess_consensus.overlay import Overlay, sum_by_row

MATCH = 0.5  # above this IoU a mask has the object, and no second object of that mask can


class Support(NamedTuple):
    """A row for each fused object, in the order of their labels."""

    area: np.ndarray
    centre: np.ndarray  # z, y, x
    iou: np.ndarray  # [object, mask], with the mask's most similar object
    types: np.ndarray | None  # if any mask has them


NO_OBJECTS = Support(np.empty(0, np.int64), np.empty((0, 3)), np.empty((0, 0)), None)


def measure_support(sums: np.ndarray, overlaps: Iterable[np.ndarray], area: np.ndarray, overlay: Overlay) -> Support:
    """Each mask's `overlaps` are rows of (fused object, its object, shared pixels); `area` is that of the latter."""
    iou, partners = np.zeros((len(sums), len(overlay.masks))), []
    for mask, overlap in enumerate(overlaps):
        fused, drawn, shared = overlap.T
        similarity = shared / (sums[fused, AREA] + area[drawn] - shared)
        np.maximum.at(iou[:, mask], fused, similarity)
        best = overlap[similarity == iou[fused, mask]]
        partners.append(best[first_of_each(best[:, 0], best[:, 1])])
    centre = sums[:, SUM : SUM + 3] / sums[:, [AREA]]
    return Support(sums[:, AREA].copy(), centre, iou, _types(np.concatenate(partners), sums[:, AREA], overlay))


def _types(partners: np.ndarray, area: np.ndarray, overlay: Overlay) -> np.ndarray | None:
    """The commonest type of the partners that cover most of an object; on a tie, the type that covers more of it."""
    if all(objects.types is None for objects in overlay.masks):
        return None
    given = [np.full(len(own.sums), NO_TYPE) if own.types is None else own.types for own in overlay.masks]
    fused, drawn, shared = partners.T
    kind = np.concatenate([[NO_TYPE], *given])[drawn]
    weights = np.column_stack([2 * shared > area[fused], shared])
    choices, votes, _ = sum_by_row(np.column_stack([fused, kind])[kind != NO_TYPE], weights[kind != NO_TYPE])
    winners = choices[first_of_each(choices[:, 0], choices[:, 1], -votes[:, 1], -votes[:, 0])]
    types = np.full(len(area), NO_TYPE)
    types[winners[:, 0]] = winners[:, 1]
    return types


def support_table(supports: Sequence[Support], methods: Sequence[str]) -> pl.DataFrame:
    """The objects of several images, one after another."""
    supports = supports or [NO_OBJECTS]
    iou = np.concatenate([found.iou.reshape(-1, len(methods)) for found in supports])
    z, y, x = np.concatenate([found.centre for found in supports]).T
    has = iou > MATCH
    patterns, _, pattern = sum_by_row(has.astype(np.int32), np.empty((len(has), 0), np.int64))
    names = ["; ".join(name for name, own in zip(methods, row, strict=True) if own) or None for row in patterns]
    table = pl.DataFrame(
        {
            "label": np.concatenate([np.arange(1, len(found.area) + 1) for found in supports]),
            "support": has.sum(axis=1),
            "methods": pl.Series(names, dtype=pl.String).gather(pattern),
            "mean_iou": np.sort(iou, axis=1).mean(axis=1),  # sorted, so that no order of methods shows in a last digit
            "area": np.concatenate([found.area for found in supports]),
            "centroid_x": x,
            "centroid_y": y,
            "centroid_z": z,
        }
    )
    if all(found.types is None for found in supports):
        return table
    types = [np.full(len(found.area), NO_TYPE) if found.types is None else found.types for found in supports]
    return table.insert_column(1, pl.Series("class", np.concatenate(types)))
