"""Decides which files of a folder a run replaces, and refuses it if one of them is the user's."""

import os
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from segassess_common.errors import first_few, raise_all
from segassess_common.output.records import Record, checksum, read_records, record_name
from segassess_common.output.stale import removal_notice, stale_files

TABLE_SUFFIXES = (".csv", ".parquet", ".arrow")
NOT_IMAGES = (*TABLE_SUFFIXES, ".json", ".html", ".svg", ".pdf")
WHOLE_PIPELINE = "run"
WAY_OUT = "Move it away, or choose another output folder."


class Plan(NamedTuple):
    outgoing: list[str]  # the records first, so that no record outlives its files
    amended: dict[str, Record]  # by stage: other stages' records, less the files that this one takes over
    warnings: list[str]
    removal: str  # what to say, once it is done, of the pages and figures that went with their tables


def plan(folder: Path, stage: str, names: Collection[str], inputs: Collection[Path]) -> Plan:
    """What must leave `folder` so that `stage` can put `names` there, its record among them."""
    records = read_records(folder)
    taken = {*names, *(other for name in names for other in _other_formats(name))}
    affected = {
        owner: record for owner, record in records.items() if owner == stage or taken & record["checksums"].keys()
    }
    if stage == WHOLE_PIPELINE:  # it repeats those stages, so none of their tables may stay
        taken |= {name for record in affected.values() for name in record["checksums"] if name.endswith(TABLE_SUFFIXES)}
    leaving = {name for owner, own in affected.items() for name in own["checksums"] if owner == stage or name in taken}
    stale = stale_files({owner: record for owner, record in records.items() if owner != stage}, leaving, names)
    taken |= stale
    replaced = affected
    affected = replaced | {owner: record for owner, record in records.items() if stale & record["checksums"].keys()}
    recorded = {
        name: expected
        for owner, record in affected.items()
        for name, expected in record["checksums"].items()
        if (owner == stage or name in taken) and os.path.lexists(folder / name)
    }
    edited = [name for name, expected in recorded.items() if checksum(folder / name) != expected]
    read = {name for name in recorded if _is_input(folder / name, inputs)}
    replaceable = recorded.keys() - {*edited, *read}
    outgoing = list(dict.fromkeys([*map(record_name, affected), *sorted(replaceable)]))
    raise_all(_conflicts(folder, _in_new_places(folder, names, outgoing), set(edited), read))
    remaining = {owner: _without(record, taken) for owner, record in affected.items() if owner != stage}
    amended = {owner: record for owner, record in remaining.items() if record["checksums"]}
    warnings = _warnings(folder, edited, amended, records, replaced, taken)
    return Plan(outgoing, amended, warnings, removal_notice(folder, stale & replaceable, names))


def _other_formats(name: str) -> list[str]:
    stem, dot, suffix = name.rpartition(".")
    return [stem + other for other in TABLE_SUFFIXES] if dot + suffix in TABLE_SUFFIXES else []


def _is_input(path: Path, inputs: Collection[Path]) -> bool:
    """A folder of inputs offers its images; beside them, it may hold the tables of an earlier run."""
    path = path.resolve()
    return path in inputs or (path.suffix not in NOT_IMAGES and any(parent in inputs for parent in path.parents))


def _in_new_places(folder: Path, names: Collection[str], outgoing: list[str]) -> set[str]:
    """Those of `names` for which no outgoing file makes room. On Windows and macOS, unet/a does so for UNet/a."""
    leaving = {name.casefold(): folder / name for name in outgoing}

    def is_leaving(name: str) -> bool:
        old, new = leaving.get(name.casefold()), folder / name
        return old is not None and new.exists() and not new.is_symlink() and new.samefile(old)

    return {name for name in set(names) - set(outgoing) if not is_leaving(name)}


def _conflicts(folder: Path, names: set[str], edited: set[str], read: set[str]) -> list[str]:
    problems = []
    for name in sorted(names):
        if name in read:
            problems.append(f"{folder / name} is among the inputs and would be overwritten. {WAY_OUT}")
        elif name in edited:
            problems.append(f"{folder / name} was changed after segassess wrote it, and would be lost. {WAY_OUT}")
        elif os.path.lexists(folder / name):
            problems.append(f"{folder / name} is not a file as segassess wrote it, and would be lost. {WAY_OUT}")
    for parent in sorted({parent for name in names for parent in PurePosixPath(name).parents}):
        if os.path.lexists(folder / parent) and not (folder / parent).is_dir():
            problems.append(f"{folder / parent} is a file, where a folder is needed. {WAY_OUT}")
    return problems


def _without(record: Record, taken: set[str]) -> Record:
    return record | {"checksums": {name: value for name, value in record["checksums"].items() if name not in taken}}


def _warnings(
    folder: Path,
    edited: list[str],
    amended: dict[str, Record],
    records: dict[str, Record],
    affected: dict[str, Record],
    taken: set[str],
) -> list[str]:
    """About what stays in the folder from earlier runs."""
    warnings = []
    if edited:
        warnings.append(f"Kept in {folder} from an earlier run, because they were changed since: {first_few(edited)}.")
    measured = {name for record in affected.values() if not _analyses_results(record) for name in record["checksums"]}
    measurements_change = any(name.endswith(TABLE_SUFFIXES) for name in measured & taken)
    for owner, record in records.items():
        earlier = f"an earlier `segassess {owner}` in {folder}"
        rest = first_few(_without(record, taken)["checksums"])
        if owner in affected and owner in amended:
            warnings.append(f"This replaces only some files of {earlier}. The others stay as they were: {rest}.")
        elif rest and measurements_change and owner not in affected and _analyses_results(record):
            warnings.append(f"The files of {earlier} may now be out of date: {rest}.")
    return warnings


def _analyses_results(record: Record) -> bool:
    return "results" in record.get("options", ())
