"""Finds each method's worst images, and the rows of their objects."""

from typing import NamedTuple

import numpy as np
import polars as pl

from segassess_common.collection.dataset import Case, Dataset
from segassess_common.images.masks import UnitedClass
from segassess_common.overlap.class_scans import case_of_union
from segassess_report.gallery.objects import Rows
from segassess_report.reading.fates import object_fates
from segassess_report.reading.matches import with_headline_counts
from segassess_report.reading.study import Study

KEYS = ["method", "image"]
BOX = [f"{axis}_{end}" for end in ("start", "stop") for axis in "zyx"]


class Subject(NamedTuple):
    case: Case
    method: str
    cls: int
    score: float
    rows: Rows | None  # None without the objects table
    windows: int  # at most

    @property
    def may_overlap(self) -> bool:
        """Whether objects of one mask may hide parts of each other."""
        return any(mask and mask.run_reader() for mask in (self.case.truth, self.case.predictions[self.method]))


def worst_subjects(study: Study, dataset: Dataset, level: str, metric: str, cls: int, each: int) -> list[Subject]:
    """For every method the `each` worst images; or fewer, with several windows in each."""
    scores = study.scores(level, cls, metric)
    if not scores:
        return []
    asked = set(study.asked)
    cases = {case.name: case for case in dataset.cases if not asked or case.name in asked}
    if cls in dataset.unions:
        cases = {name: case_of_union(case, UnitedClass(cls, dataset.unions[cls])) for name, case in cases.items()}
    values = scores.values[scores.place(metric)]
    sign = -1 if scores.metrics[metric].better == "lower" else 1
    available = np.array([image in cases for image in scores.images])
    subjects = []
    for method, own, false_alarms in zip(scores.methods, values, scores.false_alarms, strict=True):
        if method not in dataset.methods:
            continue
        # An image without true objects has no score, but one with false alarms in it is among the worst.
        shown = np.flatnonzero(available & (~np.isnan(own) | false_alarms | bool(asked)))
        merit = np.nan_to_num(sign * own[shown], nan=sign * scores.metrics[metric].bounds[sign < 0])
        # Many images may score 0, and those with the most errors show the most.
        counts = study.rows(level, cls, method=method)
        counts = with_headline_counts(study, counts) if level == "region" else counts
        errors = dict(counts.select("image", pl.col("fp") + pl.col("fn")).iter_rows())
        worst = shown[np.lexsort(([-errors[scores.images[index]] for index in shown], merit))[:each]]
        for place, index in enumerate(worst):
            windows = len(range(place, each, len(worst)))
            subjects.append(Subject(cases[scores.images[index]], method, cls, own[index], None, windows))
    return with_rows(study, subjects)


def with_rows(study: Study, subjects: list[Subject]) -> list[Subject]:
    """The subjects, which are of one class, with their rows of the objects table if there is one."""
    if not subjects or "objects" not in study.tables:
        return subjects
    images = {method: [s.case.name for s in subjects if s.method == method] for method in {s.method for s in subjects}}
    own = pl.any_horizontal((pl.col("method") == m) & pl.col("image").is_in(names) for m, names in images.items())
    table = _objects(study, pl.col("class") == subjects[0].cls, own)
    return [s._replace(rows=_rows(table.filter(method=s.method, image=s.case.name), s.case)) for s in subjects]


def _objects(study: Study, *wanted: pl.Expr) -> pl.DataFrame:
    objects = study.tables["objects"].lazy().filter(*wanted)
    areas = objects.select(*KEYS, "pred_label", whole_pred_area="pred_area")
    areas = areas.with_columns(pl.col("pred_label").cast(pl.Int64)).drop_nulls().unique([*KEYS, "pred_label"])
    table = object_fates(study, *wanted).with_columns(pl.col("pred_label").cast(pl.Int64))
    table = table.join(areas, on=[*KEYS, "pred_label"], how="left", maintain_order="left")
    if "z_start" not in study.tables["objects"].columns:
        table = table.with_columns(z_start=0, z_stop=1)
    integers = pl.col(*BOX, *(name for name in Rows._fields[1:] if name != "iou")).cast(pl.Int64)
    return table.select(*KEYS, integers.fill_null(0), pl.col("iou").cast(pl.Float64).fill_null(0)).collect()


def _rows(table: pl.DataFrame, case: Case) -> Rows:
    box = table.select(BOX).to_numpy(writable=True)
    box -= np.tile(case.origin, 2)
    return Rows(box, *(table[name].to_numpy() for name in Rows._fields[1:]))
