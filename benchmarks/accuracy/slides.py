"""Simulated tables of slides and of drawn windows, in which the methods' errors cluster in space.

An object is missed where a standard normal variable is low, and has a false alarm beside it where that is high. Part of
the variable is a random field of the method's own, so the rates of both errors are known whatever the clustering.
"""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.spatial.distance import cdist
from scipy.special import ndtr, ndtri

from segassess_compare.compare import comparison_tables
from segassess_compare.options import Options
from segassess_pixel.totals import pixel_tables
from segassess_region.metrics import COUNT_COLUMNS, SWEEP_COLUMNS
from segassess_region.totals import region_tables

SIDE = 32  # a slide is this many tiles wide, and the field has one value in each
AREA = 100  # of every object


class Errors(NamedTuple):
    reach: float = 0.0  # the share of the slide's side over which the field's correlation falls to 1/e; 0 for no field
    rate: float = 0.15  # of misses, and of false alarms
    lead: float = 0.0  # by which the rates of b are higher
    share: float = 0.5  # of the variable's variance that is the field's
    pairs: int = 1  # of methods a and b; many pairs are many studies in one call

    @property
    def methods(self) -> list[str]:
        return [f"{pair:02}{name}" if self.pairs > 1 else name for pair in range(self.pairs) for name in "ab"]

    @property
    def rates(self) -> np.ndarray:
        return np.tile([self.rate, self.rate + self.lead], self.pairs)

    @property
    def f1(self) -> np.ndarray:
        """Also the Dice."""
        return 1 - self.rates


@functools.cache
def _root(reach: float) -> np.ndarray:
    tiles = np.indices((SIDE, SIDE)).reshape(2, -1).T / SIDE
    return np.linalg.cholesky(np.exp(-cdist(tiles, tiles) / reach))


def _field(random: np.random.Generator, reach: float) -> np.ndarray:
    return _root(reach) @ random.normal(size=SIDE**2)


def _chances(random: np.random.Generator, errors: Errors) -> np.ndarray:
    """Of a miss and of a false alarm, as method × 2 × tile."""
    share = errors.share if errors.reach else 0
    fields = np.array([_field(random, errors.reach or 1) for _ in errors.methods])[:, None] * np.array([[1], [-1]])
    return ndtr((ndtri(errors.rates)[:, None, None] - np.sqrt(share) * fields) / np.sqrt(1 - share))


def slide_objects(random: np.random.Generator, errors: Errors, count: int, image: str = "slide") -> pl.DataFrame:
    """The table `objects` of one slide with `count` true objects."""
    places = random.uniform(0, SIDE, (2, count))
    tiles = np.ravel_multi_index(tuple(places.astype(int)), (SIDE, SIDE))
    parts = []
    for method, (miss, alarm) in zip(errors.methods, _chances(random, errors)[..., tiles], strict=True):
        missed, alarms = random.random(count) < miss, np.flatnonzero(random.random(count) < alarm)
        rows = np.r_[np.arange(count), alarms]
        kinds = pl.Series(["tp", "fn", "fp"]).gather(np.r_[missed.astype(int), np.full(len(alarms), 2)])
        columns = {"outcome": kinds, "gt_label": rows + 1, "centroid_y": places[0, rows], "centroid_x": places[1, rows]}
        parts.append(pl.DataFrame({"method": method, "image": image, "class": 1, **columns}))
    outcome = pl.col("outcome")
    true, predicted, found = outcome != "fp", outcome != "fn", outcome == "tp"
    return pl.concat(parts).with_columns(
        gt_label=pl.when(true).then("gt_label"),
        **dict.fromkeys(("iou", "gt_partner_iou"), pl.when(found).then(1.0)),
        gt_area=pl.when(true).then(AREA),
        pred_area=pl.when(predicted).then(AREA),
        gt_covered=pl.when(true).then(AREA * found),
        pred_covered=pl.when(predicted).then(AREA * found),
        gt_outcome_iou50=pl.when(true).then(outcome),
        pred_outcome_iou50=pl.when(predicted).then(outcome),
    )


def slide_tables(objects: pl.DataFrame) -> dict[str, pl.DataFrame]:
    counts = {name: (pl.col("outcome") == name).sum().cast(pl.Int64) for name in ("tp", "fp", "fn")}
    return count_tables(objects.group_by("method", "image", "class").agg(**counts)) | {"objects": objects}


def count_tables(counts: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """The pixel and region tables for these counts of objects, of which every match is exact."""
    tp, fp, fn = map(pl.col, ("tp", "fp", "fn"))
    counts = counts.sort("method", "image", "class")
    known = {"n_gt": tp + fn, "n_pred": tp + fp, "aji_intersection": tp, "aji_union": tp + fp + fn}
    known |= dict.fromkeys(("matched_iou_sum", "panoptic_tp", "panoptic_iou_sum", *SWEEP_COLUMNS), tp)
    known |= {name: pl.lit(0) for name in COUNT_COLUMNS if name not in (*known, *counts.columns)}
    pixels = counts.with_columns(pl.col("tp", "fp", "fn") * AREA, tn=10**7)
    return region_tables(counts.with_columns(**known), by_class=False) | pixel_tables(pixels)


def collection(random: np.random.Generator, errors: Errors, glass: float = 0.0) -> pl.DataFrame:
    """The counts in each tile, in the order of a draw. Tissue has about 30 objects a tile, unevenly; `glass` none."""
    tissue = _field(random, 0.2)
    true = random.poisson(random.gamma(2, 15, SIDE**2)) * (tissue >= np.quantile(tissue, glass))
    missed, alarms = random.binomial(true, _chances(random, errors)).swapaxes(0, 1)
    names = [f"window{place:04}" for place in random.permutation(SIDE**2)]
    return pl.concat(
        pl.DataFrame({"method": method, "image": names, "class": 1, "tp": true - fn, "fp": fp, "fn": fn})
        for method, fn, fp in zip(errors.methods, missed, alarms, strict=True)
    )


def pooled_f1(counts: pl.DataFrame) -> np.ndarray:
    tp, fp, fn = counts.drop("image").group_by("method").sum().sort("method").select("tp", "fp", "fn").to_numpy().T
    return 2 * tp / (2 * tp + fp + fn)


def drawn(tiles: pl.DataFrame, count: int) -> tuple[dict[str, pl.DataFrame], list[dict]]:
    """The tables and records of the first `count` windows."""
    sample = tiles.filter(pl.col("image") < f"window{count:04}")
    regions = {name: {"image": "slide", "probability": count / SIDE**2} for name in sample["image"]}
    return count_tables(sample), [{"regions": regions}]


def compared(tables: dict[str, pl.DataFrame], records: Sequence[dict] = ()) -> dict[str, pl.DataFrame]:
    """On the default primary metric alone."""
    return comparison_tables(tables, Options(metrics=("region:f1_iou50",)), {}, records)


def verdict(tables: dict[str, pl.DataFrame], records: Sequence[dict] = ()) -> pl.DataFrame:
    return compared(tables, records)["overall"].sort("method")
