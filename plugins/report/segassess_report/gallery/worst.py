"""Finds each method's worst images, and the rows of their objects."""

from collections.abc import Mapping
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
        chosen = [cases[scores.images[index]] for index in worst]
        for place, subject in enumerate(
            subjects_of(study, method, cls, chosen, dict(zip(scores.images, own, strict=True)))
        ):
            subjects.append(subject._replace(windows=len(range(place, each, len(worst)))))
    return subjects


def subjects_of(study: Study, method: str, cls: int, cases: list[Case], scores: Mapping[str, float]) -> list[Subject]:
    objects = _objects(study, method, cls, [case.name for case in cases])
    rows = (None if objects is None else _rows(objects.filter(image=case.name), case) for case in cases)
    return [Subject(case, method, cls, scores[case.name], own, 1) for case, own in zip(cases, rows, strict=True)]


def _objects(study: Study, method: str, cls: int, images: list[str]) -> pl.DataFrame | None:
    if "objects" not in study.tables:
        return None
    wanted = pl.col("class") == cls, pl.col("image").is_in(images), pl.col("method") == method
    areas = study.tables["objects"].lazy().filter(*wanted).select("image", "pred_label", whole_pred_area="pred_area")
    areas = areas.with_columns(pl.col("pred_label").cast(pl.Int64)).drop_nulls().unique(["image", "pred_label"])
    table = object_fates(study, *wanted).with_columns(pl.col("pred_label").cast(pl.Int64))
    table = table.join(areas, on=["image", "pred_label"], how="left", maintain_order="left")
    if "z_start" not in study.tables["objects"].columns:
        table = table.with_columns(z_start=0, z_stop=1)
    return table.select(
        "image",
        pl.col(
            *BOX,
            "gt_label",
            "pred_label",
            "gt_area",
            "pred_area",
            "whole_pred_area",
            "fate",
            "merged_into",
            "fragment_of",
        )
        .cast(pl.Int64)
        .fill_null(0),
        pl.col("iou").cast(pl.Float64).fill_null(0),
    ).collect()


def _rows(table: pl.DataFrame, case: Case) -> Rows:
    box = table.select(BOX).to_numpy() - np.tile(case.origin, 2)
    return Rows(box, *(table[name].to_numpy() for name in Rows._fields[1:]))
