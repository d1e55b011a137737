"""The histogram stage: from tables of features to tables of scores."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from segassess_common.collection.methods import GROUND_TRUTH
from segassess_common.options import Workers
from segassess_common.parallel import map_threads, worker_count
from segassess_common.progress import tracked
from segassess_common.tables import Tables
from segassess_common.tables.frames import frame
from segassess_common.tables.references import for_each_reference
from segassess_histogram.columns import EVERYTHING, chosen, numeric_columns
from segassess_histogram.samples import Grouping, Samples
from segassess_histogram.scoring import COUNT_COLUMNS, Reference, column_names
from segassess_histogram.segmentation import Segmentation, by_method

VALUES_AT_ONCE = 1 << 18  # of one method; it sets how many features a thread takes at a time


def histogram_tables(tables: Mapping[str, pl.DataFrame], options: Workers, named: Sequence[str] = ()) -> Tables:
    """The stage's tables, from `features` and `features_images` that hold the ground truth and the methods.

    Every feature is compared, but a position only if it is `named`.
    """
    features = {name: tables[name] for name in ("features", "features_images")}
    return for_each_reference(lambda own: _against_one(own, options, named), features)


def _against_one(tables: Tables, options: Workers, named: Sequence[str]) -> Tables:
    methods = by_method(tables["features"], tables["features_images"], "the features")
    truth = methods.pop(GROUND_TRUTH, None)
    if truth is None:  # a shard with no images
        truth = Segmentation("", tables["features"].clear(), [], frozenset())
    features = chosen(numeric_columns(truth.objects), [EVERYTHING, *named])
    return compare_methods(truth, methods, truth.images, features, worker_count(options.workers))


def compare_methods(
    truth: Segmentation,
    methods: Mapping[str, Segmentation],
    images: Sequence[str],
    features: Sequence[str],
    threads: int,
) -> Tables:
    """Score `features` in `images`, which all sides call by these names."""
    names, features = sorted(methods), sorted(features)
    classes = sorted(truth.classes.union(*(own.classes for own in methods.values())))
    sides = [_Grouped(own, images, classes) for own in (truth, *(methods[name] for name in names))]
    keys = {"method": names, "image": images, "class": classes, "feature": features}
    total_keys = {key: values for key, values in keys.items() if key != "image"}
    shapes = [(len(names), groups, len(features)) for groups in (len(images) * len(classes), len(classes))]
    by_image, total = ([np.empty(shape) for _ in column_names()] for shape in shapes)

    def fill(block: slice) -> None:
        references = [Reference(samples) for samples in sides[0].samples(features[block])]
        for method, side in enumerate(sides[1:]):
            results = map(Reference.compare, references, side.samples(features[block]))
            for columns, result in zip((by_image, total), results, strict=True):
                for column, values in zip(columns, result, strict=True):
                    column[method, :, block] = values.reshape(column[method, :, block].shape)

    rows = max(1, len(images) * len(classes), *(len(side.objects) for side in sides))
    step = max(1, VALUES_AT_ONCE // rows)
    blocks = [slice(start, start + step) for start in range(0, len(features), step)]
    list(tracked(map_threads(fill, blocks, threads), len(blocks), "Comparing features"))
    return {"histogram": _table(keys, by_image), "histogram_total": _table(total_keys, total)}


class _Grouped:
    """One segmentation's objects, grouped by image and class, and by class alone."""

    def __init__(self, own: Segmentation, images: Sequence[str], classes: Sequence[int]) -> None:
        self.objects = own.objects
        known = {name: index for index, name in enumerate(images)}
        image = own.objects["image"].cast(pl.String).replace_strict(known, default=-1, return_dtype=pl.Int64).to_numpy()
        cls = np.searchsorted(classes, own.objects["class"].cast(pl.Int64).to_numpy())
        self._groupings = (
            Grouping(np.where(image < 0, -1, image * len(classes) + cls), len(images) * len(classes)),
            Grouping(np.where(image < 0, -1, cls), len(classes)),
        )

    def samples(self, features: Sequence[str]) -> list[Samples]:
        values = np.empty((len(features), len(self.objects)))
        if len(self.objects):  # a table with no rows need not have the columns
            for row, name in zip(values, features, strict=True):
                row[:] = self.objects.get_column(name).cast(pl.Float64).to_numpy()
        return [grouping.samples(values) for grouping in self._groupings]


def _table(keys: Mapping[str, Sequence], columns: list[np.ndarray]) -> pl.DataFrame:
    """A row for each combination of `keys`, the last running fastest."""
    indices = np.indices([len(values) for values in keys.values()], np.uint32)
    table = {
        key: pl.Series(values, dtype=pl.Int64 if key == "class" else pl.String).gather(index.ravel())
        for (key, values), index in zip(keys.items(), indices, strict=True)
    }
    scores = {name: column.ravel() for name, column in zip(column_names(), columns, strict=True)}
    return frame(table | scores).cast(dict.fromkeys(COUNT_COLUMNS, pl.Int64))
