"""``--saveErrors``: for each ground truth, method and image, the objects' outlines and an image of their fates."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from segassess_common.collection.annotators import Annotated
from segassess_common.collection.dataset import Case, Dataset
from segassess_common.errors import InputError, first_few, log
from segassess_common.file_names import file_stem, folder_names
from segassess_common.images.masks import empty_mask
from segassess_common.output import OutputFolder
from segassess_common.overlap.class_scans import scan_classes
from segassess_common.overlap.scan import Scan
from segassess_common.tables.references import against
from segassess_report.export.features import LABELS, OUTCOMES, ROW, FeatureFile
from segassess_report.export.names import FOLDER, SUFFIXES
from segassess_report.export.picture import Picture
from segassess_report.export.spool import spool_in
from segassess_report.export.streaming import Chosen, choose, stream
from segassess_report.reading.fates import with_fates
from segassess_report.reading.matches import headline_rule
from segassess_report.reading.standings import primary_metric
from segassess_report.reading.study import Study

NO_ROWS = np.empty(0, ROW)


class Export(NamedTuple):
    """What is written against one ground truth."""

    reference: str
    dataset: Dataset
    cases: dict[str, list[Case]]  # by whole image: itself, or its regions
    stems: dict[str, dict[str, str]]  # by whole image and method, the files' name less their suffix


def error_files(study: Study) -> list[str]:
    stems = (stem for export in _exports(study) for own in export.stems.values() for stem in own.values())
    return [stem + suffix for stem in sorted(stems) for suffix in SUFFIXES]


def save_errors(study: Study, output: OutputFolder) -> None:
    output.expect(error_files(study))
    if (primary := primary_metric(study)) and primary[0] != "region":
        log.info("The headline is not about objects. In %s/, a match needs %s.", FOLDER, headline_rule(study))
    exports = list(_exports(study))
    found = {case.name for export in exports for cases in export.cases.values() for case in cases}
    if lacking := sorted(set(study.images) - found):
        log.warning("--saveErrors leaves out %s, whose masks or objects were not given.", first_few(lacking))
    for export in exports:
        _save(study, export, output.path("."))


def _exports(study: Study) -> Iterator[Export]:
    if not {"objects", "region"} <= study.all_tables.keys():
        raise InputError(
            "--saveErrors needs the tables objects and region. Add the --outDir of `segassess region` to --results."
        )
    dataset = study.all_masks
    assert dataset
    datasets = {name: dataset.of(name) for name in dataset.alone} if isinstance(dataset, Annotated) else {"": dataset}
    folders, annotators = folder_names(study.methods), folder_names(datasets)
    for reference, own in datasets.items():
        root = f"{FOLDER}/{annotators[reference]}" if reference else FOLDER
        measured = set(against(study.all_tables["region"], reference).select("method", "image").iter_rows())
        export = Export(reference, own, defaultdict(list), defaultdict(dict))
        for case in own.cases:
            if methods := [method for method in case.predictions if (method, case.name) in measured]:
                export.cases[case.image].append(case)
                stem = file_stem(case.image)
                export.stems[case.image] |= {method: f"{root}/{folders[method]}/{stem}" for method in methods}
        yield export


def _rows(study: Study, reference: str) -> dict[tuple[str, str], np.ndarray]:
    """By method and case. The `area` is that of the object to be outlined, or 0 where the table does not say."""
    fates = with_fates(study, against(study.all_tables["objects"], reference).lazy())
    table = fates.with_columns(
        pl.col(*LABELS).cast(pl.Int64),
        pl.col("iou").cast(pl.Float64),
        area=pl.when(outcome="fn").then("gt_area").otherwise("pred_area").cast(pl.Int64),
        outcome=pl.col("outcome").cast(pl.Enum(OUTCOMES)).to_physical(),
    )
    table = table.select("method", "image", pl.col(ROW.names or ()).fill_null(0))
    ordered = table.sort("method", "image", "class", "outcome", "gt_label", "pred_label").collect()
    rows = ordered.drop("method", "image").to_numpy(structured=True).astype(ROW)
    sizes = ordered.group_by("method", "image", maintain_order=True).len()
    parts = np.split(rows, sizes["len"].cum_sum().to_numpy())
    return dict(zip(sizes.drop("len").iter_rows(), parts, strict=False))


def _save(study: Study, export: Export, root: Path) -> None:
    rows, dataset = _rows(study, export.reference), export.dataset
    titles = {cls: study.class_title(cls) for cls in dataset.classes}
    ignored_areas = bool(study.setting("ignoreDir"))  # `report` is not given them

    def save_image(whole: Case, threads: int) -> None:
        scans = [
            (case, scan_classes(_without_empty(case, rows), dataset, threads).parts())
            for case in export.cases[whole.name]
        ]
        for method, stem in export.stems[whole.name].items():
            own = [rows.get((method, case.name), NO_ROWS) for case, _ in scans]
            table, of_case = np.concatenate(own), np.repeat(np.arange(len(own)), list(map(len, own)))
            outlines, image = (root / (stem + suffix) for suffix in SUFFIXES)
            outlines.parent.mkdir(parents=True, exist_ok=True)
            with spool_in(outlines.parent) as spool:
                features = FeatureFile(table, spool, titles, volume=whole.shape[0] > 1, time=whole.time)
                picture = Picture(table, spool, whole)
                for number, (case, parts) in enumerate(scans):
                    same_ignored = not (ignored_areas or case.region)
                    chosen = [
                        c for part in parts for c in _chosen(part, method, table, of_case == number, same_ignored)
                    ]
                    for window, runs, complete in stream(case, chosen, threads):
                        picture.add(window, runs)
                        features.add(complete)
                features.save(outlines)
                picture.save(image)

    wholes = [cases[0].whole or cases[0] for cases in export.cases.values()]
    strict = dataclasses.replace(dataset.options, on_error="stop")
    Dataset(wholes, dataset.methods, strict).map(save_image, "Saving errors")


def _without_empty(case: Case, rows: dict[tuple[str, str], np.ndarray]) -> Case:
    """A mask without objects is not read. It may be a damaged one that was scored as empty."""
    empty = [m for m in case.predictions if not rows.get((m, case.name), NO_ROWS)["pred_label"].any()]
    return case._replace(predictions=case.predictions | dict.fromkeys(empty, empty_mask(case.shape)))


def _chosen(scan: Scan, method: str, rows: np.ndarray, of_case: np.ndarray, same_ignored: bool) -> Iterator[Chosen]:
    """A miss is outlined as the true object, and a match or false alarm as the prediction."""
    pair, missed = scan.pairs[method], rows["outcome"] == OUTCOMES.index("fn")
    own = of_case & np.isin(rows["class"], scan.classes)
    for objects, side, column in ((pair.truth, missed, "gt_label"), (pair.prediction, ~missed, "pred_label")):
        yield choose(objects, rows, np.flatnonzero(own & side), column, same_ignored=same_ignored)
