"""Finds the feature tables of a folder, and tells ours from other tools'."""

import json
import unicodedata
from dataclasses import replace
from pathlib import Path

import polars as pl

from segassess_common.collection.patterns import Variables, match_pattern
from segassess_common.errors import InputError, first_few
from segassess_common.images.formats import split_extension
from segassess_common.tables.files import read_table
from segassess_common.tables.references import against, references_in
from segassess_common.tables.results import Record
from segassess_histogram.columns import KEYS
from segassess_histogram.options import TableOptions
from segassess_histogram.segmentation import UNNAMED, Segmentation, by_method
from segassess_histogram.sources.others import read_others

# ImageJ gives its text tables the suffix .xls. Real workbooks are listed so that they can be refused by name.
SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".arrow", ".feather", ".xls", ".xlsx", ".ods")
LAST_RESORTS = (".txt", ".xls", ".xlsx", ".ods")  # beside other tables, these are notes and copies


def annotators_of(path: Path) -> list[str]:
    """Those whose features our tables in this folder or file hold, if there are several."""
    files = [path / f"features{suffix}" for suffix in SUFFIXES] if path.is_dir() else [path]
    listings = (_images_table(file) for file in files if file.stem == "features")
    return next((references_in(read_table(file)) for file in listings if file.exists()), [])


def read_source(path: Path, options: TableOptions, reference: str = "") -> dict[str, Segmentation]:
    """What a folder or file holds, by method; under `UNNAMED` if its tables name none.

    Of tables with several annotators, the rows of `reference` are read.
    """
    if not path.exists():
        raise InputError(f"{path} (feature tables) does not exist. Check the path.")
    files = _list(path, options.file_pattern) if path.is_dir() else {path: {}}
    ours = [file for file in files if file.stem == "features" and _images_table(file).exists()]
    if len(ours) > 1:
        raise InputError(f"{path} holds both {ours[0].name} and {ours[1].name}. Give one of the files instead.")
    found = _read_ours(ours[0], reference) if ours else read_others(path, files, options)
    if len(found) == 1:
        return {method: replace(own, where=str(path)) for method, own in found.items()}
    return found


def _list(folder: Path, pattern: str | None) -> dict[Path, Variables]:
    files = [
        file
        for file in sorted(folder.iterdir())
        if file.suffix.lower() in SUFFIXES and not file.name.startswith((".", "~$")) and file.is_file()
    ]
    if pattern:
        matches = {file: match_pattern(pattern, unicodedata.normalize("NFC", file.name)) for file in files}
        listed = {file: variables for file, variables in matches.items() if variables is not None}
    else:
        listed = {file: {} for file in [f for f in files if f.suffix.lower() not in LAST_RESORTS] or files}
    if listed:
        return listed
    if pattern:
        raise InputError(f"{folder} holds no table named like {pattern}. Check the pattern.")
    raise InputError(f"{folder} holds no feature tables. To get them from masks, run `segassess features` first.")


def _images_table(features: Path) -> Path:
    return features.with_stem("features_images")


def _read_ours(path: Path, reference: str) -> dict[str, Segmentation]:
    objects, listed = _keyed(path, KEYS), _keyed(_images_table(path), (*KEYS, "n"))
    if (names := references_in(listed)) and reference not in names:
        raise InputError(
            f"{path} was measured beside the annotators {first_few(names)}, but the ground truth's features were not. "
            "Measure both with the same --gtDir."
        )
    objects, listed = against(objects, reference), against(listed, reference)
    _check_counts(objects, listed, path)
    record = _record(path.parent)
    found = by_method(objects, listed, str(path.parent))
    if not found:  # a shard with no images of its own, or none that it could read
        methods = record.get("methods") or [UNNAMED]
        found = {method: Segmentation(str(path.parent), objects, [], frozenset()) for method in methods}
    return {method: _with_record(own, record) for method, own in found.items()}


def _with_record(own: Segmentation, record: Record) -> Segmentation:
    options, variables = record.get("options", {}), record.get("variables", {})
    return replace(
        own,
        skipped=record.get("skipped", {}),
        variables=variables if variables.keys() == set(own.images) else {},
        requested=frozenset(options.get("features", ())),
        single=bool(split_extension(options.get("segDir") or "")[1]),
        classless=options.get("inputClasses") == 1 and not (options.get("classes") or record.get("classes")),
        record=record,
    )


def _keyed(path: Path, keys: tuple[str, ...]) -> pl.DataFrame:
    table = read_table(path)
    for key in keys:
        if key not in table.columns or table[key].has_nulls():
            raise InputError(f"{path} does not give the {key} of every row. Run `segassess features` again.")
    return table.cast({key: pl.String if key in ("method", "image") else pl.Int64 for key in keys})


def _check_counts(objects: pl.DataFrame, listed: pl.DataFrame, path: Path) -> None:
    """Rows that were lost would look like objects that the method missed."""
    counts = listed.join(objects.group_by(KEYS).len(), on=KEYS, how="full", coalesce=True)
    wrong = counts.with_columns(pl.col("n", "len").fill_null(0)).filter(pl.col("n") != pl.col("len"))
    if len(wrong):
        first = wrong.sort(KEYS).row(0, named=True)
        raise InputError(
            f"{path} has {first['len']} objects of the image {first['image']}, but {_images_table(path).name} counts "
            f"{first['n']}. If you changed the rows on purpose, give the file another name; else measure again."
        )


def _record(folder: Path) -> Record:
    """That of the command that wrote the features."""
    path = next(filter(Path.exists, (folder / "features.json", folder / "run.json")), None)
    try:
        return dict(json.loads(path.read_bytes())) if path else {}
    except (ValueError, TypeError) as error:
        raise InputError(f"{path} is damaged. Measure the features again.") from error
