"""Pictures of each method's worst images against the ground truth."""

from typing import NamedTuple

import numpy as np
import polars as pl

from segassess_common.collection.dataset import Case, Dataset
from segassess_common.errors import log
from segassess_common.images.image import Window
from segassess_common.images.masks import UnitedClass
from segassess_common.options import MaskOptions
from segassess_common.overlap.class_scans import case_of_union
from segassess_common.overlap.label_reader import LabelReader
from segassess_common.parallel import map_threads, worker_count
from segassess_report.gallery import choosing
from segassess_report.gallery.objects import BACKGROUND, Rows
from segassess_report.gallery.outcomes import NOT_COUNTED, Layer, fit_their_rows, object_layers, pixel_layers
from segassess_report.gallery.painting import backdrop, outcome_overlay
from segassess_report.reading.matches import object_outcomes, with_headline_counts
from segassess_report.reading.study import Study

BOX = [f"{axis}_{end}" for end in ("start", "stop") for axis in "zyx"]


class Subject(NamedTuple):
    case: Case
    method: str
    cls: int
    score: float
    rows: Rows | None  # None without the objects table
    windows: int  # at most


class Shot(NamedTuple):
    subject: Subject
    place: str
    image: bytes
    overlay: bytes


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
        objects = _objects(study, method, cls, [scores.images[index] for index in worst])
        for place, index in enumerate(worst):
            image = scores.images[index]
            rows = None if objects is None else _rows(objects.filter(image=image), cases[image])
            subjects.append(Subject(cases[image], method, cls, own[index], rows, len(range(place, each, len(worst)))))
    return subjects


def _objects(study: Study, method: str, cls: int, images: list[str]) -> pl.DataFrame | None:
    if "objects" not in study.tables:
        return None
    table = object_outcomes(study, pl.col("class") == cls, pl.col("image").is_in(images), pl.col("method") == method)
    if "z_start" not in study.tables["objects"].columns:
        table = table.with_columns(z_start=0, z_stop=1)
    return table.select(
        "image",
        pl.col(*BOX, "gt_label", "pred_label", "gt_area", "pred_area").cast(pl.Int64).fill_null(0),
        pl.col("iou").cast(pl.Float64).fill_null(0),
        pl.col("split", "merged").cast(pl.Boolean),
    ).collect()


def _rows(table: pl.DataFrame, case: Case) -> Rows:
    box = table.select(BOX).to_numpy() - np.tile(case.origin, 2)
    return Rows(box, *(table[name].to_numpy() for name in Rows._fields[1:]))


def shoot(subjects: list[Subject], options: MaskOptions) -> list[Shot]:
    readers: dict[int, LabelReader] = {}  # the methods share the ground truth's
    for case, method, *_ in subjects:
        for mask in filter(None, (case.truth, case.predictions[method])):
            readers.setdefault(id(mask), LabelReader(mask))
    shots = map_threads(lambda subject: _shots(subject, readers), subjects, worker_count(options.workers))
    return [shot for part in shots for shot in part]


def _shots(subject: Subject, readers: dict[int, LabelReader]) -> list[Shot]:
    case, method, cls, _, rows, count = subject

    def layers(window: Window) -> list[Layer]:
        if rows is None:
            return pixel_layers(case, method, cls, window)
        true, predicted = (readers[id(mask)](window, cls)[0] for mask in (case.truth, case.predictions[method]))
        return object_layers(true, predicted, rows)

    def wrong_pixels(window: Window) -> int:
        wrong = layers(window)[0]
        return int(((wrong.objects != BACKGROUND) & (wrong.outcomes != NOT_COUNTED)).sum())

    if rows is None:
        windows = choosing.probed_windows(case.shape, count, wrong_pixels)
    else:
        windows = choosing.worst_windows(case.shape, rows, count)
    read = case.intensity.reader() if case.intensity else None
    may_overlap = any(mask and mask.run_reader() for mask in (case.truth, case.predictions[method]))  # and hide parts
    shots = []
    for window in windows:
        drawn = layers(window)
        if rows is not None and not may_overlap and not fit_their_rows(drawn, rows, window, case.shape):
            log.warning(
                "The gallery leaves out %s of %s: these masks are not the ones that were measured. Check --gtDir, "
                "--predDir and --method.",
                *(case.name, method),
            )
            return []
        image = backdrop(read(window)[0] if read else _blank(window))
        shots.append(Shot(subject, choosing.describe(window, case), image, outcome_overlay(*drawn)))
    return shots


def _blank(window: Window) -> np.ndarray:
    return np.zeros((window[1].stop - window[1].start, window[2].stop - window[2].start, 1), np.uint8)
