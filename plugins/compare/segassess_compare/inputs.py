"""What the command takes from folders of results: tables, records, and the file-pattern variables of each image."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from segassess_common.collection.patterns import Variables, match_pattern
from segassess_common.errors import InputError, first_few
from segassess_common.images.formats import EXTENSIONS
from segassess_common.tables import Tables
from segassess_common.tables.comparable import refuse_unlike_options
from segassess_common.tables.files import read_table
from segassess_common.tables.references import AMONG_ANNOTATORS
from segassess_common.tables.results import Record, ResultTables, images_of_regions
from segassess_common.tables.scores import levels_in
from segassess_compare import blocks
from segassess_compare.bias import OBJECT_COLUMNS
from segassess_compare.choosing import unused_histogram_metrics
from segassess_compare.compare import images_in
from segassess_compare.options import Options


def read_results(
    folders: Sequence[Path], pattern: str | None, options: Options
) -> tuple[Tables, dict[str, Variables], list[Record]]:
    """The variables are those that earlier stages recorded, with those of `pattern` on top."""
    results = ResultTables(folders)
    results.leave_unread("histogram", unused_histogram_metrics(options))
    for name in ("objects", AMONG_ANNOTATORS["objects"]):
        results.leave_unread(name, set(results.columns(name)).difference(OBJECT_COLUMNS, blocks.COLUMNS))
    refuse_unlike_options(results.records)
    names = (*levels_in(results), "objects", "region_counts", "confusion_total", "mpq", *AMONG_ANNOTATORS.values())
    tables = {name: results[name] for name in names if name in results}
    if "selection" in results:  # methods that ran apart each bring their own, and all of them count
        tables["selection"] = pl.concat(map(read_table, results.files["selection"]), how="diagonal_relaxed")
    sources = [record.get("variables", {}) for record in results.records]
    if pattern:
        wholes = images_of_regions(results.records)
        whole_of = {image: wholes.get(image, image) for image in images_in(tables)}
        named = _variables_in_names(pattern, sorted(set(whole_of.values())))
        sources.append({image: named[whole] for image, whole in whole_of.items()})
    variables: dict[str, Variables] = {}
    for source in sources:
        for image, found in source.items():
            variables.setdefault(image, {}).update(found)
    return tables, variables, results.records


def _variables_in_names(pattern: str, images: Sequence[str]) -> dict[str, Variables]:
    """Names have lost their extension, which the pattern may still have."""
    extensions = ("", *EXTENSIONS, *map(str.upper, EXTENSIONS))
    variables = {}
    for image in images:
        matches = (match_pattern(pattern, image + extension) for extension in extensions)
        if (found := next((match for match in matches if match is not None), None)) is not None:
            variables[image] = found
    if unfit := [image for image in images if image not in variables]:
        raise InputError(f"--filePattern {pattern} does not fit the images {first_few(unfit)}. Check the pattern.")
    return variables
