"""Opens the images behind some results again, the way that they were opened then."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from segassess_common.collection.annotators import open_references
from segassess_common.collection.dataset import Dataset
from segassess_common.collection.listing import Source
from segassess_common.collection.methods import name_methods
from segassess_common.collection.region_cases import recorded_boxes
from segassess_common.declare import options_of
from segassess_common.errors import InputError, first_few
from segassess_common.options import MaskOptions, ScanOptions
from segassess_common.tables.results import Record
from segassess_report.reading.study import WITH_TRUTH, WITHOUT_TRUTH, Study

NOT_INHERITED = ("workers", "shard", "ignore_dir", "region_dir")  # they belong to one run, or to one machine


def reopen(
    tables: Mapping[str, pl.DataFrame],
    records: Sequence[Record],
    given: MaskOptions,
    truth: Mapping[str, Path],
    folders: Sequence[Path],
    names: Sequence[str],
    intensity: Path | None,
    background: Path | None = None,
) -> Dataset | None:
    """None if no images were given."""
    if not (truth or folders or names or intensity or background):
        return None
    study = Study(tables, records)
    if not folders:
        raise InputError("The gallery needs the methods' masks. Give each with --predDir, or give no images at all.")
    if background and not intensity:
        raise InputError("--backgroundDir is subtracted from the images. Give those with --intDir.")
    if not truth and not study.has(*WITHOUT_TRUTH):
        raise InputError("The gallery of these results needs the ground truth too. Give it with --gtDir.")
    if truth and not study.has(*WITH_TRUTH):
        raise InputError("These results were made without ground truth. Leave out --gtDir.")
    if truth and (sorted(truth) if len(truth) > 1 else []) != study.references:
        raise InputError(
            f"These results are against {first_few(study.references, 12) or 'one ground truth'}, but --gtDir gives "
            f"{first_few(list(truth), 12)}. Give the same --gtDir and --annotator as when they were made."
        )
    dataset = open_references(
        _options(study, given),
        truth,
        predictions=_methods(study, folders, names),
        intensity=intensity,
        background=background,
        regions=_regions(study),
        all_channels=True,
    )
    if study.images and not {case.name for case in dataset.cases} & set(study.images):
        raise InputError(
            f"{next(iter(truth.values()), intensity or folders[0])} has none of the images that the results name "
            f"({first_few(study.images, 3)}). Give the folders that the results were made from."
        )
    return dataset


def _regions(study: Study) -> Source | None:
    """The boxes that ``--regionDir`` gave. Regions that the ground truth marks are found there again."""
    if not study.setting("regionDir"):
        return None
    regions, series = (
        {image: found for record in study.records for image, found in record.get(key, {}).items()}
        for key in ("regions", "series")
    )
    return recorded_boxes(regions, series)


def _options(study: Study, given: MaskOptions) -> ScanOptions:
    """What the user gives now, or else what the stages recorded."""
    values = {}
    for declared in options_of(ScanOptions):
        value, recorded = getattr(given, declared.name, declared.default), study.setting(declared.key)
        inherited = value == declared.default and recorded is not None and declared.name not in NOT_INHERITED
        values[declared.name] = recorded if inherited else value
    if values["input_classes"] > 1 and not values["classes"]:
        values["classes"] = study.classes  # saves a pass over all the ground truth
    if values["classes"]:
        values["input_classes"] = 1
    return ScanOptions(**values)


def _methods(study: Study, folders: Sequence[Path], names: Sequence[str]) -> dict[str, Path]:
    """A folder that a stage recorded keeps the name that it had there."""
    if not names:
        recorded = {
            os.path.realpath(folder): name
            for record in study.records
            for folder, name in zip(
                *(record.get("options", {}).get(key) or () for key in ("predDir", "method")), strict=False
            )
        }
        names = [recorded.get(os.path.realpath(folder), name) for name, folder in name_methods(folders).items()]
    methods = name_methods(folders, names)
    if unknown := [name for name in methods if name not in study.methods]:
        raise InputError(
            f"The results have no method called {unknown[0]}; they have {first_few(list(study.methods))}. "
            "Name each --predDir with --method, in the same order."
        )
    return methods
