"""The independent units of the statistics, and the images that a method's own faults took from them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from segassess_common.collection.methods import CLEANED_SUFFIX
from segassess_common.tables.results import Record
from segassess_common.tables.scores import BLOCK, LEVELS, OVERALL, WINDOW


class Stratum(NamedTuple):
    name: str
    units: dict[str, int]  # by image, numbered from 0 in the order of their names
    omitted: dict[str, int]  # by method; an image that was skipped has no stratum, and counts in each
    unit: str = "image"  # what the column `unit` calls them

    @property
    def unit_count(self) -> int:
        return len(set(self.units.values()))

    @property
    def pooled(self) -> bool:
        """Whether its scores are the pseudo-values of `jackknife`."""
        return self.unit in (BLOCK, WINDOW)

    def members(self, images: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The places of those `images` that it holds, with those of a unit side by side, and their units."""
        units = np.array([self.units.get(image, -1) for image in images], int)
        places = np.argsort(units, kind="stable")[np.count_nonzero(units < 0) :]
        return places, units[places]

    def omitted_by(self, methods: Sequence[str]) -> np.ndarray:
        return np.array([self.omitted.get(method, 0) for method in methods])


def strata(groups: pl.DataFrame, omitted: dict[str, int]) -> list[Stratum]:
    """From the table `image_groups`: all images, and then each stratum."""
    parts = {OVERALL: groups} | {
        part["stratum"][0]: part for part in groups.drop_nulls("stratum").partition_by("stratum")
    }
    unit = pl.coalesce("group", "image").rank("dense") - 1
    kind = "group" if (groups["group"] != groups["image"]).any() else "image"
    return [Stratum(name, dict(part.select("image", unit=unit).rows()), omitted, kind) for name, part in parts.items()]


def omissions(tables: Mapping[str, pl.DataFrame], records: Sequence[Record]) -> dict[str, int]:
    """By method, how many images count for nobody because it has no result there, though a rival could have."""
    scored: dict[str, set[str]] = {}
    for level in tables.keys() & LEVELS:
        for method, images in tables[level].group_by("method").agg(pl.col("image").unique()).iter_rows():
            scored.setdefault(method, set()).update(images)
    images = set().union(*scored.values())
    lacking = {method: images - own for method, own in scored.items()}
    for record in records:
        for image, culprits in record.get("faults", {}).items():
            for method in scored:
                if {method, method.removesuffix(CLEANED_SUFFIX)}.intersection(culprits):
                    lacking[method].add(image)
    return {method: len(own - set.intersection(*lacking.values())) for method, own in lacking.items()}


def unit_means(values: np.ndarray, units: np.ndarray) -> np.ndarray:
    """The mean of the scores that each unit's images have. These lie side by side along the last axis."""
    starts = np.unique(units, return_index=True)[1]
    if len(starts) == len(units):
        return values
    scored = ~np.isnan(values)
    counts = np.add.reduceat(scored, starts, axis=-1, dtype=int)
    return np.add.reduceat(np.where(scored, values, 0), starts, axis=-1) / np.where(counts, counts, np.nan)
