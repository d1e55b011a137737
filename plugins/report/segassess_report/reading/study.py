"""Whatever tables, records and images the report was given."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import segassess_histogram.metrics  # noqa: F401  importing them declares the metrics
import segassess_pixel.metrics  # noqa: F401
import segassess_region.metrics  # noqa: F401
from segassess_common.collection.annotators import Annotated
from segassess_common.collection.dataset import Dataset
from segassess_common.collection.pairing import pair_names
from segassess_common.errors import InputError
from segassess_common.metrics import Metric, metrics_of
from segassess_common.tables.class_names import recorded_names
from segassess_common.tables.drawn import drawn_probability
from segassess_common.tables.metric_names import counts_of
from segassess_common.tables.results import Record, images_of_regions
from segassess_common.tables.schema import TABLES
from segassess_common.tables.scores import LEVELS, REGION, WINDOW, ImageScores, image_scores
from segassess_common.units import unit_in_words
from segassess_report.methods import Method, style_methods
from segassess_report.reading.asked import asked_images
from segassess_report.reading.leaders import leading_methods
from segassess_report.reading.references import AgainstOne, images_by_reference, most_typical

WITH_TRUTH = tuple(name for name, table in TABLES.items() if table.with_truth is True)
WITHOUT_TRUTH = tuple(name for name, table in TABLES.items() if table.with_truth is False)
MOST_CLASSES_DRAWN = 4
MOST_ROWS_DRAWN = 48  # methods × classes; the page grows by 0.1 MB with each


class Study:
    def __init__(
        self,
        tables: Mapping[str, pl.DataFrame],
        records: Sequence[Record],
        dataset: Dataset | None = None,
        show: Sequence[str] = (),
        metrics: Sequence[str] = (),
        consensus: Sequence[Path] = (),
    ) -> None:
        done = images_by_reference(tables)
        self.references = list(done)  # the annotators, if there are several
        self.shown_reference = most_typical(tables, done)
        self.all_tables, self.all_masks = tables, dataset
        self.tables = AgainstOne(tables, self.shown_reference) if done else tables
        self.dataset = dataset.of(self.shown_reference) if isinstance(dataset, Annotated) else dataset
        self._show = show
        self.metrics = metrics  # as the report's own --metrics names them
        self.consensus = consensus  # folders that may hold its masks
        measuring = (record for record in records if record["stage"] != "report")
        # Where stages disagree about an option, it is region's objects that the page shows.
        self.records = sorted(measuring, key=lambda record: record["stage"] not in ("run", "region"))
        self._parts: dict[tuple[str, ...], dict[tuple, pl.DataFrame]] = {}
        self._scores: dict[tuple[str, str], dict[int, ImageScores]] = {}

    def has(self, *names: str) -> bool:
        """Whether any of these tables is there, and has rows."""
        return any(name in self.tables and len(self.tables[name]) for name in names)

    def rows(self, name: str, cls: int | None = None, **equal: Any) -> pl.DataFrame:
        """The rows of a table that have these values; with no columns either, if there is no such table."""
        if not self.has(name):
            return pl.DataFrame()
        wanted = equal if cls is None else equal | {"class": cls}
        return self.tables[name].filter(**wanted) if wanted else self.tables[name]

    def distance_unit(self, table: str) -> str:
        """Such as "millimetres"; empty if the table has no distances."""
        names = self.rows(table).get_column("distance_unit", default=pl.Series([])).drop_nulls()
        return " or ".join(map(unit_in_words, names.unique(maintain_order=True)))

    def look_up(self, name: str, **equal: Any) -> pl.DataFrame:
        """Like `rows`, for the tables that are looked into a hundred times."""
        if not self.has(name):
            return pl.DataFrame()
        key = name, *equal
        if key not in self._parts:
            self._parts[key] = self.tables[name].partition_by(*equal, as_dict=True)
        return self._parts[key].get(tuple(equal.values()), pl.DataFrame())

    def setting(self, key: str, *, beside: str | None = None) -> Any:
        """An option of the stages that made the tables, by its name in their records; None if none has it.

        Where stages each have their own, as with the seed, name another option of the one that is meant as `beside`.
        """
        recorded = (record.get("options", {}) for record in self.records)
        values = (options.get(key) for options in recorded if (beside or key) in options)
        return next((value for value in values if value is not None), None)

    @cached_property
    def methods(self) -> dict[str, Method]:
        assessed = self._distinct("method", WITH_TRUTH) | self._distinct("method", (*WITHOUT_TRUTH, "review_ranking"))
        return style_methods(assessed, leading_methods(self.all_tables))

    def styled(self, names: Sequence[str] | pl.Series) -> list[Method]:
        """These methods, once each, in the order of their colours."""
        present = set(names.unique() if isinstance(names, pl.Series) else names)
        return [method for name, method in self.methods.items() if name in present]

    @cached_property
    def classes(self) -> list[int]:
        return sorted(self._distinct("class", (*WITH_TRUTH, "selection")))

    @cached_property
    def class_names(self) -> dict[int, str]:
        return recorded_names(self.records)

    def class_title(self, cls: int | None) -> str:
        return self.class_names.get(cls or 0) or f"Class {cls}"

    @cached_property
    def drawn_classes(self) -> list[int]:
        """The classes that get figures: of many, those that cover the most ground truth."""
        sized = next((name for name in ("pixel_total", "pixel", "region_total", "region") if self.has(name)), None)
        most = min(max(MOST_ROWS_DRAWN // (len(self.methods) or 1), 1), MOST_CLASSES_DRAWN)
        if not sized:
            return self.classes[:most]
        sizes = self.tables[sized].group_by("class").agg(size=(pl.col("tp") + pl.col("fn")).sum())
        return sorted(sizes.sort("size", "class", descending=[True, False])["class"][:most])

    @cached_property
    def images(self) -> list[str]:
        return sorted(self._distinct("image", (*LEVELS, "objects")) or self._distinct("image", WITHOUT_TRUTH))

    @cached_property
    def wholes(self) -> dict[str, str]:
        """If regions were scored, the image of each."""
        known = images_of_regions(self.records)
        return {image: known[image] for image in self.images if image in known} if known else {}

    @cached_property
    def asked(self) -> list[str]:
        """The images that the user wants to see, if any."""
        images = sorted({*self.images, *self._distinct("image", WITHOUT_TRUTH)}) if self._show else []
        return asked_images(self._show, {i: self.wholes.get(i, i) for i in images}, sharded=bool(self.setting("shard")))

    def _distinct(self, column: str, names: Sequence[str]) -> set:
        """The values in those tables that have any; the largest tables are read only for lack of others."""
        found: set = set()
        for name in sorted(names, key=lambda name: name in ("histogram", "objects")):
            if not (found and name in ("histogram", "objects")) and self.has(name):
                found.update(self.all_tables[name].get_column(column, default=pl.Series([])).unique())
        return found

    def partners(self, names: Sequence[str], others: Sequence[str]) -> dict[str, str]:
        """Another stage's name for each image, by the rules that pair files; where they cannot tell, equal names."""
        if len(names) == len(others) == 1:
            return {names[0]: others[0]}
        known = {image: found for record in self.records for image, found in record.get("variables", {}).items()}
        ours, theirs = ({name: known[name] for name in side if name in known} for side in (names, others))
        try:
            return pair_names(names, others, "the table", (ours, theirs)).partners
        except InputError:
            return {name: name for name in set(names) & set(others)}

    @cached_property
    def groups(self) -> dict[str, str]:
        """Each image's group, if groups are the unit of the statistics."""
        table = self.rows("image_groups")
        return dict(table.select("image", "group").drop_nulls().iter_rows()) if len(table) else {}

    @cached_property
    def unit(self) -> str:
        """What the statistics count, unless a board says that they took blocks."""
        if drawn_probability(self.records, self.images) is not None:
            return WINDOW
        if asked := self.setting("groupBy"):
            return "image" if list(asked) == ["image"] else "group"
        if not self.groups:
            return REGION if self.wholes else "image"
        if self.setting("alpha") is None:  # without the record of `compare`, groups may be of any kind
            return "group"
        return "time series" if self.groups.keys() >= set(self.images) else "sample"

    @cached_property
    def noun(self) -> str:
        """What each of `images` is, to a reader: an image, a region or a window."""
        return WINDOW if self.unit == WINDOW else REGION if self.wholes else "image"

    def scores(self, level: str, cls: int, name: str) -> ImageScores | None:
        """Per-image scores, gaps filled and averaged over any annotators, that include the metric `name`."""
        feature, count = name.rpartition(":")[0], [name] if name in counts_of(level) else None
        key = level, name if count else feature
        if key not in self._scores:
            table = self.all_tables.get(level, pl.DataFrame())
            table = table.filter(feature=feature) if level == "histogram" and len(table) else table
            self._scores[key] = {each.cls: each for each in image_scores(level, table, count)} if len(table) else {}
        found = self._scores[key].get(cls)
        return found if found and name in found.metrics else None

    def unit_values(self, scores: ImageScores, values: np.ndarray) -> list[np.ndarray]:
        """Each method's `values` by unit of the statistics: an image, or the mean of a group's images."""
        groups = np.unique([self.groups.get(image, image) for image in scores.images], return_inverse=True)[1]

        def of_units(own: np.ndarray) -> np.ndarray:
            used = ~np.isnan(own)
            sizes = np.bincount(groups[used])
            return np.bincount(groups[used], own[used])[sizes > 0] / sizes[sizes > 0]

        return list(map(of_units, values))


def declared(level: str, name: str) -> Metric | None:
    """None for a user's metric that is not installed here."""
    return metrics_of(level).get(name.rpartition(":")[2]) or counts_of(level).get(name)
