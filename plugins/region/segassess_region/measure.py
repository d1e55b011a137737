"""The region stage: from scans to tables."""

import dataclasses
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from segassess_common.collection.dataset import Case, Dataset
from segassess_common.errors import first_few, log
from segassess_common.images.image import Shape
from segassess_common.images.kinds import KINDS
from segassess_common.overlap.objects import Objects
from segassess_common.overlap.scan import Pair, Scan
from segassess_common.tables import Tables
from segassess_common.tables.frames import frame, key_columns
from segassess_region.average_precision import detection_tables
from segassess_region.boundary import metrics as boundary
from segassess_region.confusion import TISSUE, confusion_table, confusion_tables, count_confusion
from segassess_region.detections import Detections, match_detections
from segassess_region.matching import Matching, match
from segassess_region.metrics import COUNT_COLUMNS, WHOLE_COLUMNS
from segassess_region.options import Options
from segassess_region.outcomes import outcome_rows, outcome_table
from segassess_region.tally import tally
from segassess_region.totals import region_tables, untyped_tables

if TYPE_CHECKING:
    from segassess_region.boundary.measure import Boundaries


class Assessment(NamedTuple):
    counts: np.ndarray
    outcomes: np.ndarray
    boundaries: "Boundaries | None"
    cut_pixels: int  # of the true objects that an edge cuts


Rows = dict[tuple[str, str, int], Assessment]  # by method, image and class, in that order


class Measured(NamedTuple):
    by_class: dict[tuple[str, int], Assessment]  # by method and class
    untyped: dict[tuple[str, int], Assessment]  # the same, as if all typed objects were of class 1
    confusion: dict[str, np.ndarray]  # by method
    detections: dict[str, Detections]


def measure(case: Case, scan: Scan, options: Options, threads: int = 1) -> Measured:
    meter = None
    if options.boundary:
        from segassess_region.boundary.measure import BoundaryMeter

        meter = BoundaryMeter(case, options, threads, by_area=options.weighs_surfaces)

    def assess(pair: Pair, matching: Matching, cls: int, *, untyped: bool = False) -> Assessment:
        boundaries = meter.measure(pair, matching, cls, untyped=untyped) if meter else None
        outcomes = np.empty(0) if untyped else outcome_rows(pair, matching)  # no table lists the objects twice
        cut = pair.truth.cuts.cut & (pair.truth.cls == cls)
        return Assessment(tally(pair, matching, cls), outcomes, boundaries, int(pair.truth.area @ cut))

    measured = Measured({}, {}, {}, {})
    for method, pair in (each for part in scan.parts() for each in part.pairs.items()):
        # Of many classes an image has few, and the others all come out alike.
        present = {*pair.truth.cls.tolist(), *pair.prediction.cls.tolist()} if len(pair.classes) > 1 else pair.classes
        alike = None
        for cls in pair.classes:
            own = alike if alike and cls not in present else assess(pair, match(pair, cls, options), cls)
            measured.by_class[method, cls], alike = own, alike if cls in present else own
    for method, pair in scan.pairs.items():
        if method in case.scored:
            measured.detections[method] = match_detections(scan, method, case.scored[method], options)
        if pair.truth.types is not None and not KINDS[pair.prediction.mask.meaning.kind].holds_classes:
            pair = pair._replace(truth=_as_one_class(pair.truth), prediction=_as_one_class(pair.prediction))
            matching = match(pair, 1, options)
            measured.untyped[method, 1] = assess(pair, matching, 1, untyped=True)
            measured.confusion[method] = count_confusion(pair, matching)
    return measured


def _as_one_class(objects: Objects) -> Objects:
    return dataclasses.replace(objects, cls=np.ones_like(objects.cls))


def tabulate(measured: Mapping[str, Measured], dataset: Dataset, options: Options) -> Tables:
    """The stage's tables, from the measurements of each image."""
    rows = _stacked({image: own.by_class for image, own in measured.items()})
    tables = region_tables(counts_table(rows, options), by_class=bool(dataset.classes))
    tables["objects"] = _objects_table(rows, dataset, options)
    if any(own.confusion for own in measured.values()):
        found = {(method, image): rows for image, own in measured.items() for method, rows in own.confusion.items()}
        tissues = {case.name: case.variables[TISSUE] for case in dataset.cases if TISSUE in case.variables}
        tables |= confusion_tables(confusion_table(dict(sorted(found.items())), tissues))
        if dataset.classes:  # or else the tables above ignore type already
            rows = _stacked({image: own.untyped for image, own in measured.items()})
            tables |= untyped_tables(counts_table(rows, options).drop("class"))
    if scored := {(m, image): rows for image, own in measured.items() for m, rows in own.detections.items()}:
        tables |= detection_tables(dict(sorted(scored.items())))
    elif options.max_detections and measured:
        log.warning("--maxDetections has no effect on %s, whose objects have no scores.", first_few(dataset.methods))
    return tables


def _stacked(measured: Mapping[str, Mapping[tuple[str, int], Assessment]]) -> Rows:
    keys = sorted((method, image, cls) for image, own in measured.items() for method, cls in own)
    return {(method, image, cls): measured[image][method, cls] for method, image, cls in keys}


def counts_table(rows: Rows, options: Options) -> pl.DataFrame:
    sums = np.array([row.counts for row in rows.values()]).reshape(-1, len(COUNT_COLUMNS))
    counts = frame(dict(zip(COUNT_COLUMNS, sums.T, strict=True))).cast(dict.fromkeys(WHOLE_COLUMNS, pl.Int64))
    cut = pl.Series([row.cut_pixels for row in rows.values()], dtype=pl.Int64)
    counts = key_columns(list(rows)).hstack(counts).with_columns(cut_pixels=cut)
    if not options.boundary:
        return counts
    found = [row.boundaries for row in rows.values() if row.boundaries]
    sums = np.array([part.counts for part in found]).reshape(-1, len(boundary.BOUNDARY_COLUMNS))
    units = pl.Series([part.unit for part in found], dtype=pl.String)
    scale = {boundary.UNIT: units, boundary.DIAGONAL: np.array([part.diagonal for part in found])}
    return counts.hstack(frame(dict(zip(boundary.BOUNDARY_COLUMNS, sums.T, strict=True)) | scale))


def _objects_table(rows: Rows, dataset: Dataset, options: Options) -> pl.DataFrame:
    outcomes = [row.outcomes for row in rows.values()]
    objects = outcome_table(outcomes, volumes=any((case.whole or case).shape[0] > 1 for case in dataset.cases))
    objects = key_columns(list(rows), [part.shape[1] for part in outcomes]).hstack(objects)
    objects = _in_whole_images(objects, {case.name: case.origin for case in dataset.cases if case.region})
    if not options.boundary:
        return objects
    by_object = np.full((len(boundary.NAMES), len(objects)), np.nan)
    matches = (row.boundaries.matches for row in rows.values() if row.boundaries)
    by_object[:, (objects["outcome"] == "tp").to_numpy()] = np.hstack([by_object[:, :0], *matches])
    return objects.hstack(frame(dict(zip(boundary.NAMES, by_object, strict=True))))


def _in_whole_images(objects: pl.DataFrame, origins: Mapping[str, Shape]) -> pl.DataFrame:
    """A region's objects were measured from its own corner."""
    for place, axis in enumerate("zyx"):
        if origins and f"{axis}_start" in objects:
            starts = {image: origin[place] for image, origin in origins.items()}
            shift = pl.col("image").replace_strict(starts, default=0, return_dtype=pl.Int64)
            objects = objects.with_columns(pl.col(f"centroid_{axis}", f"{axis}_start", f"{axis}_stop") + shift)
    return objects
