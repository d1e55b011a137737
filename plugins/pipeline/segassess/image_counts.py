"""What an `Accumulator` keeps of an image, and the scores that follow from many such."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from segassess_common.array_pairs import METHOD, class_keys, pair_of_arrays, scan_pair
from segassess_common.collection.dataset import Case, Dataset
from segassess_common.errors import InputError
from segassess_common.forks import fork_safe
from segassess_common.overlap.scan import Scan
from segassess_common.tables.frames import frame, key_columns
from segassess_common.tables.scores import image_scores
from segassess_pixel.arrays import pixel_counts
from segassess_pixel.metrics import COUNTS
from segassess_pixel.totals import pixel_tables
from segassess_region.arrays import region_counts
from segassess_region.measure import Assessment, counts_table
from segassess_region.options import Options
from segassess_region.totals import region_tables

NOTHING = np.empty(0)


class ClassCounts(NamedTuple):
    cls: int
    key: Any  # the class as the caller names it; None for masks without classes
    pixel: list[int]
    region: Assessment  # without its rows for single objects

    def order(self) -> tuple:
        boundaries = self.region.boundaries
        outlines = (boundaries.counts.tobytes(), boundaries.diagonal) if boundaries else ()
        return self.pixel, self.region.counts.tobytes(), outlines


ImageCounts = list[ClassCounts]


def count_image(
    options: Options,
    warn: Callable[[InputError], None],
    gt: ArrayLike,
    pred: ArrayLike,
    ignore: ArrayLike | None = None,
) -> ImageCounts:
    dataset, scan = _scan(pair_of_arrays(gt, pred, ignore, options), options, warn)
    if dataset.types and not options.classes:
        raise InputError("These objects have types, and a batch may lack some. Give classes, or ignore_types=True.")
    keys, regions = class_keys(dataset, options), region_counts(dataset, scan, options, by_area=options.weighs_surfaces)
    found = []
    for cls, pixels in pixel_counts(dataset, scan).items():
        counts, boundaries = regions[cls]
        region = Assessment(counts, NOTHING, boundaries and boundaries._replace(matches=NOTHING), 0)
        found.append(ClassCounts(cls, keys.get(cls), pixels, region))
    return found


def _scan(case: Case, options: Options, warn: Callable[[InputError], None]) -> tuple[Dataset, Scan]:
    """An early epoch's mask may be so noisy that it would be refused. A fault of the ground truth is raised again."""
    try:
        return scan_pair(case, options, hulls=options.rule.needs_hulls)
    except InputError as doubt:
        mask = case.predictions[METHOD]
        if mask.meaning.given or mask.meaning.threshold is not None:
            raise
        mask = mask._replace(meaning=mask.meaning._replace(kind="labels", given=True))
        found = scan_pair(case._replace(predictions={METHOD: mask}), options, hulls=options.rule.needs_hulls)
        warn(doubt)
        return found


@fork_safe
def scores_of(images: Sequence[ImageCounts], options: Options, *, mean: bool) -> dict[Any, Any]:
    # Sums of floats depend on their order, so the counts themselves decide it.
    ordered = sorted(images, key=lambda image: [counts.order() for counts in image])
    rows = {(METHOD, f"{place:012}", own.cls): own for place, image in enumerate(ordered) for own in image}
    pixels = frame(dict(zip(COUNTS, np.array([own.pixel for own in rows.values()]).T, strict=True)))
    tables = pixel_tables(key_columns(list(rows)).hstack(pixels))
    tables |= region_tables(counts_table({key: own.region for key, own in rows.items()}, options), by_class=False)
    keys = {own.cls: own.key for own in ordered[0]}
    scores: dict[Any, Any] = {key: {} for key in keys.values()}
    for level in ("pixel", "region"):
        for cls, values in (_means(level, tables[level]) if mean else _totals(tables[f"{level}_total"])).items():
            scores[keys[cls]] |= {f"{level}:{name}": value for name, value in values.items()}
    return scores.get(None, scores)


def _totals(table: pl.DataFrame) -> dict[int, dict[str, float]]:
    rows = table.select(pl.selectors.numeric()).to_dicts()
    return {row.pop("class"): {name: np.nan if value is None else value for name, value in row.items()} for row in rows}


def _means(level: str, table: pl.DataFrame) -> dict[int, dict[str, float]]:
    return {own.cls: {name: _mean(own.of(name)) for name in own.metrics} for own in image_scores(level, table)}


def _mean(values: np.ndarray) -> float:
    """An infinite failure leaves no mean."""
    return float(values.mean()) if values.size and np.isfinite(values).all() else np.nan
