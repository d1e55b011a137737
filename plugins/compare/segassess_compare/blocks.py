"""Spatial blocks as the units, where images are too few for a verdict but hold many objects.

Every image is cut into the same few blocks, and a unit is one block of each image. So what sets the images apart is
taken as given, and the frames of a time series, which repeat their errors in place, do not count as news.
"""

from collections.abc import Collection
from dataclasses import fields, replace

import numpy as np
import polars as pl

from segassess_common.metrics import score
from segassess_common.tables.frames import with_scores
from segassess_common.tables.scores import BLOCKS, FEWEST_FOR_BLOCKS, ImageScores, image_scores
from segassess_compare.jackknife import as_scores, jackknife_values, owners, without_each
from segassess_compare.units import Stratum, unit_means
from segassess_pixel.metrics import PixelCounts
from segassess_region.metrics import COUNT_COLUMNS, SWEEP_COLUMNS, SWEEP_PERCENTS, RegionCounts

# Neighbouring blocks are alike where errors cluster, so their spread is too small. That cannot be estimated from one
# slide. This factor makes up for a correlation that falls to 1/e over a tenth of the image's side.
WIDENING = 1.25
FEWEST_IN_A_CLASS = 100  # true objects; for pixels, counted by the inverse Simpson index of their areas
AXES = {"centroid_x": 1.3, "centroid_y": 1.0, "centroid_z": 0.8}  # unequal, so that square frames are all cut alike
AT_IOU50 = ("gt_outcome_iou50", "pred_outcome_iou50", "gt_partner_iou")
PIXELS = ("gt_area", "gt_covered", "pred_area", "pred_covered")
COLUMNS = ("reference", "method", "image", "class", "outcome", "iou", "gt_label", *PIXELS, *AT_IOU50, *AXES)
NAMES = [f"block {number}" for number in range(1, BLOCKS + 1)]


def in_blocks(objects: pl.DataFrame, stratum: Stratum) -> pl.DataFrame | None:
    """The stratum's rows of `objects`, each with its `block`; None if they are too few, or lack what it takes."""
    if not {*AT_IOU50, "centroid_x"} <= set(objects.columns) or len(objects) < FEWEST_FOR_BLOCKS:
        return None
    rows = objects.select(name for name in COLUMNS if name in objects).filter(pl.col("image").is_in(stratum.units))
    # Every method lists the same true objects, and annotators outline much the same ones: one of each stands for all.
    true = pl.col("gt_label").is_not_null() & (pl.col("method") == pl.min("method"))
    if "reference" in rows:
        true &= pl.col("reference") == pl.min("reference").over("image")
    rows = rows.with_columns(true=true)
    if rows["true"].sum() < FEWEST_FOR_BLOCKS:
        return None
    cells = rows["image"].cast(pl.Enum(list(stratum.units))).to_physical().to_numpy().astype(np.int64)
    units = np.array(list(stratum.units.values()))
    for _ in range(BLOCKS.bit_length() - 1):
        cells, units = _halved(rows, cells, units), (2 * units[:, None] + [0, 1]).ravel()
    return rows.with_columns(block=cells % BLOCKS)


def _halved(rows: pl.DataFrame, cells: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Cut each cell across its longest side, at the median of its true objects: cell n becomes 2n and 2n + 1.

    `cells` has a value for each row, and `units` for each cell. The cells of one unit are all cut across the same side.
    """
    axes = [axis for axis in AXES if axis in rows]
    true = rows.select(*axes, cell=cells, true="true").filter("true")
    found = true.group_by("cell").agg(
        *(pl.median(axis) for axis in axes),
        *(((pl.max(axis) - pl.min(axis)) * AXES[axis]).alias(f"{axis}_side") for axis in axes),
    )
    held = found["cell"].to_numpy()
    sides = found.with_columns(unit=units[held]).select(pl.col("^.*_side$").median().over("unit")).to_numpy()
    beyond = np.zeros(len(cells), bool)
    for index, axis in enumerate(axes):
        middles = np.full(len(units), np.inf)
        middles[held] = np.where(sides.argmax(axis=1) == index, found[axis].to_numpy(), np.inf)
        beyond |= rows[axis].to_numpy() > middles[cells]
    return 2 * cells + beyond


def ample_classes(rows: pl.DataFrame, level: str) -> set[int]:
    """Those with enough true objects, spread widely enough, for an interval of their own."""
    size = pl.col("gt_area").cast(pl.Float64) if level == "pixel" else pl.lit(1.0)
    true = rows.select("class", "block", "true", size=size).filter("true")
    blocks = true.group_by("class", "block").agg(pl.sum("size"), squares=(pl.col("size") ** 2).sum())
    squared = pl.sum("size") ** 2
    ample = (squared / pl.sum("squares") >= FEWEST_IN_A_CLASS) & (squared / (pl.col("size") ** 2).sum() > BLOCKS / 2)
    return set(blocks.group_by("class").agg(ample=ample).filter("ample")["class"])


def block_scores(rows: pl.DataFrame, scored: Collection[ImageScores], stratum: Stratum) -> list[ImageScores]:
    """For the classes of one level, those of their metrics that the objects' rows add up to."""
    level = next(iter(scored)).level
    if level == "histogram" or (level == "pixel" and ("gt_covered" not in rows or rows["gt_covered"].count() == 0)):
        return []
    keys = [*owners(rows), "image"]
    counts = _pixel_counts() if level == "pixel" else _object_counts()
    parts = _sums(rows, [*keys, "block"], counts)
    left_out = _scored(level, without_each(_with_empty_images(parts, keys), keys, "block", range(BLOCKS)))
    names = [name for name in next(iter(scored)).metrics if name in left_out and left_out[name].count()]
    by_block = [
        {each.cls: each for each in image_scores(level, left_out.filter(block=block), names)} for block in range(BLOCKS)
    ]
    listed = [whole for whole in scored if whole.cls in by_block[0]]
    if not all(_covers(by_block[0][whole.cls], whole, stratum) for whole in listed):
        return []
    return [_of_class(whole, [own[whole.cls] for own in by_block], stratum) for whole in listed]


def _covers(listed: ImageScores, whole: ImageScores, stratum: Stratum) -> bool:
    """The pixel stage may have scored other methods or images than the one that listed the objects."""
    with_objects = {image for image, blank in zip(whole.images, whole.blank, strict=True) if not blank}
    return listed.methods == whole.methods and with_objects & stratum.units.keys() <= set(listed.images)


def _sums(rows: pl.DataFrame, keys: list[str], counts: dict[str, pl.Expr]) -> pl.DataFrame:
    """One count at a time, to spare memory on a slide; and in row order, to be repeatable."""
    groups = rows.select(keys).with_row_index("row").group_by(keys).agg("row")
    members = groups["row"].explode().to_numpy()
    sizes = groups["row"].list.len().to_numpy().astype(np.int64)
    return groups.select(keys).with_columns(
        pl.Series(name, np.add.reduceat(rows.select(count).to_series().to_numpy()[members], sizes.cumsum() - sizes))
        for name, count in counts.items()
    )


def _with_empty_images(parts: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    """A method has no objects in a blank image that it leaves empty, but the image must stay."""
    cases = parts.select(key for key in keys if key != "method").unique()
    every = cases.join(parts.select("method").unique(), how="cross")
    return every.join(parts, on=keys, how="left").fill_null(0)


def _of_class(whole: ImageScores, left_out: list[ImageScores], stratum: Stratum) -> ImageScores:
    """The mean over the units of the images' pseudo-values, so that their mean is the one that the images have."""
    some = left_out[0]
    images, units = stratum.members(whole.images)
    values = whole.values[[whole.place(name) for name in some.metrics]][..., images]
    without = np.repeat(values[..., None], BLOCKS, axis=3)
    places = {image: place for place, image in enumerate(some.images)}
    known = [(own, places[whole.images[image]]) for own, image in enumerate(images) if whole.images[image] in places]
    ours, theirs = np.array(known, int).reshape(-1, 2).T
    without[:, :, ours] = np.stack([each.values[..., theirs] for each in left_out], axis=3)
    pseudo = jackknife_values(list(some.metrics.values()), values, without, np.ones(BLOCKS, bool))
    pseudo = WIDENING * pseudo - (WIDENING - 1) * np.nan_to_num(values[..., None], posinf=0, neginf=0)
    by_unit = unit_means(pseudo.swapaxes(2, 3), units)
    means = unit_means(by_unit, np.zeros(by_unit.shape[3], int))[..., 0]
    return as_scores(replace(whole, metrics=some.metrics), NAMES, means)


def _object_counts() -> dict[str, pl.Expr]:
    iou = pl.col("gt_partner_iou").cast(pl.Float64).fill_null(0)
    counts = {name: pl.col("outcome") == name for name in ("tp", "fp", "fn")}
    counts |= {
        "n_gt": pl.col("gt_label").is_not_null(),
        # A prediction lies where its partner does, or a cut between them would make a miss and a false alarm.
        "n_pred": (iou > 0).cast(pl.Int8) + pl.col("pred_outcome_iou50").eq_missing("fp"),
        "matched_iou_sum": pl.col("iou").cast(pl.Float64).fill_null(0),
        "panoptic_tp": iou > 0.5,
        "panoptic_iou_sum": iou * (iou > 0.5),
    }
    counts |= {name: iou >= percent / 100 for name, percent in zip(SWEEP_COLUMNS, SWEEP_PERCENTS, strict=True)}
    return {name: count.cast(pl.Float64) for name, count in counts.items()}


def _pixel_counts() -> dict[str, pl.Expr]:
    """An object's pixels all count where its centre is."""
    true, found, predicted, right = (pl.col(name).cast(pl.Float64).fill_null(0) for name in PIXELS)
    return {"tp": found, "fp": (predicted - right).clip(0), "fn": (true - found).clip(0)}


def _scored(level: str, counts: pl.DataFrame) -> pl.DataFrame:
    """The metrics that need another count come out undefined."""
    names = [field.name for field in fields(PixelCounts)] if level == "pixel" else COUNT_COLUMNS
    rows = np.array([counts[name].to_numpy() if name in counts else np.full(len(counts), np.nan) for name in names])
    return with_scores(counts, score(level, PixelCounts(*rows) if level == "pixel" else RegionCounts.from_rows(rows)))
