"""Per-image scores with their gaps filled, so that no method gains by failing.

Rankings, the selection of metrics and the report's plots all take their values from here. Import the stages'
`metrics` modules first: a column counts only if its metric is declared.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from segassess_common.errors import InputError, first_few
from segassess_common.metrics import SITUATIONS, Column, Metric, Situation, metrics_of
from segassess_common.tables.cells import text_names
from segassess_common.tables.metric_names import counts_of
from segassess_common.tables.references import by_reference
from segassess_common.tables.schema import IMAGE_KEYS

LEVELS = ("pixel", "region", "histogram")
OVERALL = "(all)"  # the stratum of the rows that cover every image
FEWEST_OBJECTS = 10  # a histogram of fewer true objects is noise
# `compare` works by these, and the report describes them.
RESAMPLES = 2000
FEWEST_FOR_BOOTSTRAP = 30  # with fewer units its intervals are too narrow
BLOCK, WINDOW = "block", "window"  # the units whose counts are pooled, as the column `unit` calls them
REGION = "region"  # a unit that is scored as an image is
BLOCKS = 8  # to an image; more would be smaller than the patches in which errors cluster
FEWEST_FOR_BLOCKS = 1000  # true objects


@dataclass(frozen=True)
class ImageScores:
    """The scores of one level and class, for the images that every method has."""

    level: str
    cls: int
    metrics: dict[str, Metric]  # by name, which is `<feature>:<metric>` at the histogram level
    methods: list[str]  # sorted, as are the images
    images: list[str]
    # Metric × method × image. Nan is no score: for all methods, or for those that rightly leave a blank image empty.
    # A failure is infinite if the metric has no worst value.
    values: np.ndarray
    failed: np.ndarray  # the same shape; true where the worst value stands in, but for false alarms
    blank: np.ndarray  # by image; true where the ground truth has no object
    false_alarms: np.ndarray  # method × image; true where it predicts something in a blank image

    def place(self, name: str) -> int:
        """Of a metric, along the first axis."""
        return list(self.metrics).index(name)

    def of(self, name: str) -> np.ndarray:
        """One metric's values, method × image, without the images that it leaves out."""
        values = self.values[self.place(name)]
        return values[:, ~np.isnan(values).all(axis=0)]


def levels_in(tables: Mapping[str, pl.DataFrame]) -> list[str]:
    """The levels that have a per-image table. There must be one."""
    if not (levels := [level for level in LEVELS if level in tables]):
        raise InputError(
            f"The results hold no pixel, region or histogram table, only {first_few(sorted(tables))}. "
            "Give the --outDir of one of those stages."
        )
    for level in levels:
        keys = (*IMAGE_KEYS, "feature") if level == "histogram" else IMAGE_KEYS
        if lacking := [key for key in keys if key not in tables[level] or tables[level][key].has_nulls()]:
            raise InputError(
                f"Every row of the {level} table needs a value for {first_few(lacking)}. Complete the table."
            )
        numbers = {"class", "tp", "fp", "fn", "tn", "n_gt", "n_pred", *metrics_of(level)}
        if worded := [name for name in text_names(tables[level]) if name in numbers]:
            raise InputError(f"The {level} table has text in {first_few(worded)}, where numbers belong. Put them back.")
    return levels


def metrics_in(level: str, table: pl.DataFrame) -> dict[str, Metric]:
    """The metrics that a level's table offers, by the names that rankings give them."""
    declared = {name: metric for name, metric in metrics_of(level).items() if name in table.columns}
    if level != "histogram":
        return declared
    return {f"{feature}:{name}": metric for feature in _distinct(table["feature"]) for name, metric in declared.items()}


def image_scores(level: str, table: pl.DataFrame, names: Collection[str] | None = None) -> list[ImageScores]:
    """The scores of each class in a level's table, for the metrics `names` (by default all) that it offers.

    `names` may hold raw counts too.
    With several annotators, an image's score is its mean over those who did that image.
    """
    wanted = None if names is None else set(names)
    metrics = {name: metric for name, metric in metrics_in(level, table).items() if wanted is None or name in wanted}
    metrics |= {name: count for name, count in counts_of(level).items() if name in (wanted or ()) and name in table}
    if not metrics or table.is_empty():
        return []
    methods = _distinct(table["method"])
    parts = by_reference(table)
    scores = [
        mean_scores([_scores_of_class(level, part, cls, metrics, methods) for part in parts])
        for cls in _distinct(table["class"])
    ]
    if not any(each.images for each in scores):
        raise InputError(
            f"The methods in the {level} table ({first_few(methods)}) have no image in common, so they cannot be "
            "compared. Score them all against the same ground truth."
        )
    return scores


def mean_scores(parts: Sequence[ImageScores]) -> ImageScores:
    """Each image's mean over the `parts` that score it. It is blank only if it is so in all that have it."""
    if len(parts) == 1:
        return parts[0]
    images = sorted({image for part in parts for image in part.images})
    aligned = [on_images(part, images) for part in parts]
    total = sum(np.where(np.isnan(part.values), 0, part.values) for part in aligned)
    count = sum((~np.isnan(part.values)).astype(int) for part in aligned)
    has_objects = np.any(
        [np.isin(images, own.images) & ~part.blank for own, part in zip(parts, aligned, strict=True)], 0
    )
    return replace(
        aligned[0],
        values=total / np.where(count, count, np.nan),
        failed=np.any([part.failed for part in aligned], axis=0),
        blank=~has_objects,
        false_alarms=np.any([part.false_alarms for part in aligned], axis=0) & ~has_objects,
    )


def on_images(scores: ImageScores, images: list[str]) -> ImageScores:
    """For just these images. Those that it lacks have no score."""
    known = {image: place for place, image in enumerate(scores.images)}
    places = [known.get(image, -1) for image in images]

    def taken(own: np.ndarray, filler: float) -> np.ndarray:
        return np.concatenate([own, np.full((*own.shape[:-1], 1), filler, own.dtype)], axis=-1)[..., places]

    return replace(
        scores,
        images=images,
        values=taken(scores.values, np.nan),
        failed=taken(scores.failed, False),
        blank=taken(scores.blank, False),
        false_alarms=taken(scores.false_alarms, False),
    )


def charges_false_alarms(metric: Metric) -> bool:
    """Whether a blank image scores the worst value for a method that predicts something in it, and else nothing."""
    return metric.better is not None and not metric.needs


def rankable(values: np.ndarray) -> np.ndarray:
    """With a failure that is infinite as a number far beyond all others, for metrics along the first axis.

    Means of these order methods by their share of failures and then by their other scores, and are never shown.
    """
    infinite = np.isinf(values)
    if not infinite.any():
        return values
    largest = np.max(
        abs(values), axis=tuple(range(1, values.ndim)), keepdims=True, where=np.isfinite(values), initial=1
    )
    return np.where(infinite, np.sign(values) * 1e6 * largest, values)


def class_scores(level: str, totals: pl.DataFrame, metric: Metric) -> pl.Series:
    """A column of a table of totals, as it enters the mean over classes.

    A class that is in neither mask has no score. A failure scores the worst value, which may be infinite.
    """
    column = _columns(totals, np.arange(len(totals)))
    situation, values = SITUATIONS[level](column), column(metric.name)
    lacking = _lacks(metric, values, situation)
    if metric.better is not None:
        values = np.where(_fails(metric, values, situation), _worst(metric, column), values)
    absent = situation.no_objects & situation.no_prediction
    return pl.Series(metric.name, np.where(absent | lacking, np.nan, values), nan_to_null=True)


def _scores_of_class(
    level: str, table: pl.DataFrame, cls: int, metrics: dict[str, Metric], methods: list[str]
) -> ImageScores:
    places = {name: place for place, name in enumerate(metrics)}
    features = list(dict.fromkeys(name.removesuffix(metric.name) for name, metric in metrics.items()))
    images, rows = _arrange(level, table, cls, features, methods)
    column = _columns(table, rows)
    situation = SITUATIONS[level](column)
    unusable = (rows < 0) | (situation.no_objects & situation.no_background)  # the latter is wholly ignored
    if level == "histogram":
        unusable |= column("n_gt") < FEWEST_OBJECTS
    in_no_mask = (situation.no_objects & situation.no_prediction).all()
    usable = ~(unusable | in_no_mask).any(axis=1, keepdims=True)
    values = np.empty((len(metrics), *rows.shape[1:]))
    failed = np.empty(values.shape, bool)
    for metric in dict.fromkeys(metrics.values()):
        filled, failures = _fill(metric, column, situation, usable)
        for index, feature in enumerate(features):
            if (place := places.get(feature + metric.name)) is not None:
                values[place], failed[place] = filled[index], failures[index]
    blank = (situation.no_objects & usable).any(axis=(0, 1))
    false_alarms = blank & ~situation.no_prediction.all(axis=0)
    return ImageScores(level, cls, metrics, methods, images, values, failed, blank, false_alarms)


def _arrange(
    level: str, table: pl.DataFrame, cls: int, features: list[str], methods: list[str]
) -> tuple[list[str], np.ndarray]:
    """The images that every method has, and the table's row for each feature × method × image, or -1.

    `features` are the prefixes of the metrics' names: `area:`, or one empty prefix at the other levels.
    """
    keys = table.with_row_index("row").lazy().filter(pl.col("class") == cls)
    images = _distinct(table["image"])
    feature = pl.lit(0)
    if level == "histogram":
        feature = _position("feature", [prefix.removesuffix(":") for prefix in features])
    found = keys.select("row", _position("method", methods), _position("image", images), feature=feature).collect()
    present = np.zeros((len(methods), len(images)), bool)
    present[found["method"].to_numpy(), found["image"].to_numpy()] = True
    found = found.drop_nulls()
    place = tuple(found[key].to_numpy() for key in ("feature", "method", "image"))
    rows = np.full((len(features), *present.shape), -1)
    rows[place] = found["row"].to_numpy()
    if len(repeated := found["row"].filter(rows[place] != found["row"].to_numpy())):
        method, image = table.select("method", "image").row(repeated[0])
        raise InputError(f"The {level} table has two rows for method {method}, image {image}, class {cls}. Keep one.")
    shared = np.flatnonzero(present.all(axis=0))
    return [images[index] for index in shared], rows[:, :, shared]


def _columns(table: pl.DataFrame, rows: np.ndarray) -> Column:
    def column(name: str) -> np.ndarray:
        return table[name].cast(pl.Float64).to_numpy()[rows] if name in table else np.full(rows.shape, np.nan)

    return column


def _fill(metric: Metric, column: Column, situation: Situation, usable: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The values, and where they stand for a failure. All arrays are feature × method × image."""
    raw = column(metric.name)
    if metric.better is None:
        return np.where((usable & np.isfinite(raw)).all(axis=1, keepdims=True), raw, np.nan), np.zeros(raw.shape, bool)
    # A method that ran apart, without --boundary or a user's metric, has not failed at them.
    unmeasured = np.isnan(raw).all(axis=2, keepdims=True) & ~situation.gaps_expected
    usable = usable & ~(unmeasured & usable).any(axis=(1, 2), keepdims=True) & ~_lacks(metric, raw, situation)
    usable = usable.all(axis=1, keepdims=True)
    blank, worst = situation.no_objects, _worst(metric, column)
    fails = _fails(metric, raw, situation) & ~blank
    if charges_false_alarms(metric):
        with_truth = usable & ~blank.any(axis=1, keepdims=True)
        usable = with_truth | (usable & blank & ~situation.no_prediction & with_truth.any())
        fails |= blank
        if metric.penalty and with_truth.any():
            # What finding nothing scores on average. Less would reward a false alarm, and more an empty method.
            worst = np.where(blank, np.broadcast_to(worst, raw.shape).mean(where=with_truth), worst)
    elif "objects" not in metric.needs:
        fails |= _never_finds(situation)
    values = np.where(fails, worst, np.where(np.isnan(raw), metric.bounds[metric.better == "higher"], raw))
    failed = usable & fails & ((values != raw) | np.isinf(values)) & ~(blank & charges_false_alarms(metric))
    return np.where(usable, values, np.nan), failed


def _lacks(metric: Metric, values: np.ndarray, situation: Situation) -> np.ndarray:
    """Where the masks lack what the metric needs."""
    no_objects = situation.no_objects & ("objects" in metric.needs)
    overlapping = np.isnan(values) & ("separate" in metric.needs)
    return no_objects | overlapping | (situation.no_background & ("background" in metric.needs))


def _fails(metric: Metric, values: np.ndarray, situation: Situation) -> np.ndarray:
    """Finding nothing is a failure even where a formula rewards it, as that of specificity does."""
    undefined = np.isnan(values) & ~situation.flawless
    return undefined if metric.near_misses else undefined | situation.no_overlap


def _never_finds(situation: Situation) -> np.ndarray:
    """The methods that find none of the true objects in any image."""
    has_truth = ~situation.no_objects
    return np.logical_and(has_truth.any(axis=2, keepdims=True), situation.no_overlap.all(axis=2, keepdims=True))


def _worst(metric: Metric, column: Column) -> np.ndarray:
    """What a failure scores. It never depends on what any method predicted."""
    penalty = metric.penalty(column) if metric.penalty else np.nan
    return np.where(np.isnan(penalty), metric.bounds[metric.better == "lower"], penalty)


def _distinct(column: pl.Series) -> list:
    return sorted(column.unique())


def _position(column: str, names: Sequence[str]) -> pl.Expr:
    return pl.col(column).cast(pl.Enum(names), strict=False).to_physical()
