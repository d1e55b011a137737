"""From a dataset to the measuring stages' tables, against one ground truth or each of several annotators."""

import dataclasses
import itertools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from segassess_common.collection.annotators import Annotated
from segassess_common.collection.dataset import Case, Dataset
from segassess_common.collection.methods import GROUND_TRUTH
from segassess_common.images.image import Image, Read, Window
from segassess_common.images.masks import Mask
from segassess_common.meaning.given import AREAS
from segassess_common.options import MaskOptions
from segassess_common.overlap.class_scans import scan_classes
from segassess_common.overlap.dataset_scan import Held, check_scan, held_in, map_scans, scan_dataset
from segassess_common.overlap.scan import Scan
from segassess_common.overlap.window_scan import IgnoredPixels
from segassess_common.tables import Tables
from segassess_common.tables.references import AMONG_ANNOTATORS, concatenated, stack_references

Sides = tuple[str, str | None]  # a reference, and the annotator who is scored against it; None for the methods


class Measuring(NamedTuple):
    """One stage's part."""

    measure: Callable[[Case, Scan, int], Any]  # it must not use polars
    tabulate: Callable[[Mapping[str, Any], Dataset], Tables]


Stages = Mapping[str, Measuring]  # by name


def measure_dataset(dataset: Dataset, options: MaskOptions, stages: Stages, *, hulls: bool = False) -> Tables:
    if isinstance(dataset, Annotated):
        return _against_each(dataset, options, stages, hulls)
    measured = scan_dataset(dataset, options, lambda *scanned: _measure(stages, *scanned), hulls=hulls)
    return _tabulate(stages, measured, dataset)


def _measure(stages: Stages, case: Case, scan: Scan, threads: int) -> dict[str, Any]:
    return {name: stage.measure(case, scan, threads) for name, stage in stages.items()}


def _tabulate(stages: Stages, measured: Mapping[str, dict[str, Any]], dataset: Dataset) -> Tables:
    tables: Tables = {}
    for name, stage in stages.items():  # popped, or a slide's rows would be held twice
        tables |= stage.tabulate({image: parts.pop(name) for image, parts in measured.items()}, dataset)
    return tables


def _against_each(dataset: Annotated, options: MaskOptions, stages: Stages, hulls: bool) -> Tables:
    scoring = {name: stage for name, stage in stages.items() if name in AMONG_ANNOTATORS}

    def work(case: Case, threads: int) -> tuple[dict[Sides, Any], Held]:
        views = _views(dataset, case, among=bool(scoring))
        whole = scan_classes(case, dataset, threads, hulls=hulls) if _one_scan_serves(case, views) else None
        measured: dict[Sides, Any] = {}
        held: Held = {}
        for (reference, subject), view in views.items():
            scan = _part(whole, reference, subject) if whole else scan_classes(view, dataset, threads, hulls=hulls)
            if subject is None:
                check_scan(view, scan, options)
                held |= {reference if name == GROUND_TRUTH else name: n for name, n in held_in(scan, dataset).items()}
            measured[reference, subject] = _measure(scoring if subject else stages, view, scan, threads)
        return measured, held

    done = map_scans(dataset, options, work)

    def tables_of(reference: str, subject: str | None) -> Tables:
        own = {image: found[reference, subject] for image, found in done.items() if (reference, subject) in found}
        if subject is None:
            return _tabulate(stages, own, dataset.of(reference))
        cases = [_among(dataset, reference, subject, image) for image in own]
        return _tabulate(scoring, own, dataclasses.replace(dataset.of(reference), cases=cases, methods=(subject,)))

    parts = {reference: tables_of(reference, None) for reference in dataset.alone}
    for reference, tables in parts.items() if scoring else ():
        others = [tables_of(reference, subject) for subject in dataset.alone if subject != reference]
        for name in sorted(AMONG_ANNOTATORS.keys() & tables.keys()):
            tables[AMONG_ANNOTATORS[name]] = concatenated([own[name] for own in others])
    return stack_references(parts)


def _views(dataset: Annotated, case: Case, *, among: bool) -> dict[Sides, Case]:
    """Cases with one ground truth each, as the stages take them."""
    views: dict[Sides, Case] = {(name, None): dataset.case_of(name, case) for name in case.references}
    pairs = itertools.permutations(case.references, 2) if among else ()
    return views | {(first, second): _among(dataset, first, second, case.name) for first, second in pairs}


def _among(dataset: Annotated, reference: str, subject: str, image: str) -> Case:
    """Two annotators meet only where neither has left anything out."""
    case, other = dataset.alone[reference][image], dataset.alone[subject][image]
    ignore = case.ignore
    if _ignored(other):
        areas = _IgnoredByEither(source="The ignored areas", shape=case.shape, dtype=np.dtype(bool), of=(case, other))
        ignore = Mask(areas, (0,), AREAS)
    return case._replace(predictions={subject: other.references[GROUND_TRUTH]}, ignore=ignore, scored={})


def _ignored(case: Case) -> bool:
    return bool(case.ignore) or case.references[GROUND_TRUTH].meaning.ignore_label is not None


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class _IgnoredByEither(Image):
    of: tuple[Case, Case]

    def reader(self, channels: tuple[int, ...], cache_bytes: int = 0) -> Read:
        readers = [IgnoredPixels(case.ignore, list(case.references.values())) for case in self.of if _ignored(case)]

        def read(window: Window) -> np.ndarray:
            return np.any([np.asarray(own(window)) for own in readers], axis=0)[..., None]

        return read


def _one_scan_serves(case: Case, views: Mapping[Sides, Case]) -> bool:
    """What is ignored or cut changes the objects of every mask, so that each ground truth needs a scan of its own."""
    return not case.region and all(
        not _ignored(view) and all(mask.meaning == case.predictions[m].meaning for m, mask in view.predictions.items())
        for (_, subject), view in views.items()
        if subject is None
    )


def _part(scan: Scan, reference: str, subject: str | None) -> Scan:
    return scan._replace(
        references={GROUND_TRUTH: scan.references[reference]},
        predictions={subject: scan.references[subject]} if subject else scan.predictions,
        union_scans=lambda: [_part(own, reference, subject) for own in scan.union_scans()],
    )
