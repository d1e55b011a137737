"""A report goes when the tables that it shows are replaced, so that a folder never holds two verdicts."""

import fnmatch
from collections.abc import Collection, Mapping
from pathlib import Path

from segassess_common.errors import first_few
from segassess_common.output.records import Record
from segassess_common.shell import command_text
from segassess_common.tables.schema import TABLES

PAGE = "report.html"
REPORT_FILES = (PAGE, "figure-*", "table-*", "errors/*")  # among the files of a command that ends in a report
ELSEWHERE = "tables_elsewhere"  # in the record of a report that shows no table of its own folder


def stale_files(records: Mapping[str, Record], leaving: Collection[str], arriving: Collection[str]) -> set[str]:
    """The pages, figures and exports that would be out of date. A first ranking overrules a page's bare means, too."""
    if not _tables(leaving) and "ranking" not in _tables(arriving):
        return set()
    return {
        name
        for stage, record in records.items()
        for name in record["checksums"]
        if not record.get(ELSEWHERE) and (stage == "report" or any(fnmatch.fnmatchcase(name, p) for p in REPORT_FILES))
    }


def removal_notice(folder: Path, removed: Collection[str], arriving: Collection[str]) -> str:
    """Empty if nothing is removed without a successor."""
    gone = sorted(set(removed) - set(arriving), key=lambda name: (name != PAGE, name))
    if not gone:
        return ""
    quoted = command_text([folder])
    return (
        f"Removed from {folder}, as made from the earlier tables: {first_few(gone, 3)}. For new ones, run "
        f"`segassess report --results {quoted} --outDir {quoted}`, with the folders of masks and images for its "
        "pictures, and --saveFigures or --saveErrors as before."
    )


def _tables(names: Collection[str]) -> set[str]:
    return {stem for stem, _, suffix in (name.rpartition(".") for name in names) if suffix != "json"} & TABLES.keys()
