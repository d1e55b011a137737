"""Reads the folders that other stages wrote, stacking tables of one name."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import polars as pl

from segassess_common.errors import InputError, raise_all
from segassess_common.output.records import Record
from segassess_common.tables.files import SUFFIXES, read_table
from segassess_common.tables.format_1 import OPTION_TAGS
from segassess_common.tables.reading import column_names
from segassess_common.tables.references import REFERENCE
from segassess_common.tables.schema import KEY_TYPES, TABLES, columns_of_type


class ResultTables(Mapping[str, pl.DataFrame]):
    """The tables of some result folders, by name. Each is read when it is first asked for."""

    def __init__(self, folders: Sequence[Path]) -> None:
        raise_all([f"{folder} (results) does not exist. Check the path." for folder in folders if not folder.exists()])
        listed = {folder: sorted(folder.iterdir()) if folder.is_dir() else [folder] for folder in folders}
        self.files: dict[str, list[Path]] = {}
        self.records: list[Record] = []  # the <stage>.json files
        self._read: dict[str, pl.DataFrame] = {}
        self._unread: dict[str, Collection[str]] = {}
        for folder, paths in listed.items():
            tables = [path for path in paths if path.suffix in SUFFIXES and not path.name.startswith(".")]
            if not tables and not (folder.is_file() and folder.suffix == ".json"):
                raise InputError(f"{folder} holds no result tables. Give the --outDir of an earlier stage.")
            for path in tables:
                self.files.setdefault(path.stem, []).append(path)
            self.records += filter(None, (_record(path) for path in paths if path.suffix == ".json"))

    def columns(self, name: str) -> list[str]:
        """All that a table's files have, without reading their rows."""
        headers = (column_names(path, columns_of_type(name, str)) for path in self.files.get(name, ()))
        return list(dict.fromkeys(column for header in headers for column in header if column))

    def leave_unread(self, name: str, columns: Collection[str]) -> None:
        """From now on, give a table without these columns. With all features, the whole takes gigabytes."""
        self._unread[name] = columns
        self._read.pop(name, None)

    def __getitem__(self, name: str) -> pl.DataFrame:
        if name not in self._read:
            parts = {path: read_table(path, self._unread.get(name, ())) for path in self.files[name]}
            self._read[name] = stack(name, parts)
        return self._read[name]

    def __contains__(self, name: object) -> bool:
        return name in self.files

    def __iter__(self) -> Iterator[str]:
        return iter(self.files)

    def __len__(self) -> int:
        return len(self.files)


def images_of_regions(records: Iterable[Record]) -> dict[str, str]:
    """The image that each region was cut from."""
    return {name: region["image"] for record in records for name, region in record.get("regions", {}).items()}


def tagged_options(record: Record, *tags: str) -> set[str]:
    """The options of a record that have any of these tags, which `Option.tag` explains."""
    return {key for tag in tags for key in record.get("option_tags", OPTION_TAGS).get(tag, ())}


def _record(path: Path) -> Record | None:
    try:
        record = json.loads(path.read_bytes())
    except ValueError:
        return None  # somebody else's file
    return record if isinstance(record, dict) and {"stage", "version"} <= record.keys() else None


def stack(name: str, parts: Mapping[Path, pl.DataFrame]) -> pl.DataFrame:
    """One sorted table of all `parts`, with rows that several of them hold taken once."""
    if len(parts) == 1:
        return next(iter(parts.values()))
    _check_references(parts)
    stacked = pl.concat(
        (part.with_columns(_part=pl.lit(index)) for index, part in enumerate(parts.values())), how="diagonal_relaxed"
    )
    # Two folders may hold rows of the same owner, such as one method on one image, only if those are equal.
    owners = [key for key in dict.fromkeys((REFERENCE, *TABLES[name].keys)) if key in KEY_TYPES and key in stacked]
    owner = [pl.lit(0), *map(pl.col, owners)]
    repeated = stacked.filter(pl.col("_part").n_unique().over(owner) > 1)
    if len(repeated):
        _check_equal(repeated, owners, list(parts))
        stacked = stacked.filter(pl.col("_part") == pl.col("_part").min().over(owner))
    return (stacked.sort(owners, maintain_order=True) if owners else stacked).drop("_part")


def _check_references(parts: Mapping[Path, pl.DataFrame]) -> None:
    kinds = {REFERENCE in part.columns: path for path, part in parts.items()}
    if len(kinds) > 1:
        raise InputError(
            f"{kinds[True]} is against several annotators, but {kinds[False]} is not. Give every run the same --gtDir."
        )


def _check_equal(repeated: pl.DataFrame, owners: list[str], paths: list[Path]) -> None:
    rows = repeated.select(*owners, "_part", _rows=pl.struct(pl.exclude("_part")).hash(), _all=pl.lit(0))
    digests = rows.group_by("_all", *owners, "_part").agg(pl.col("_rows").sort())
    clashes = digests.group_by("_all", *owners).agg("_part", differ=pl.col("_rows").n_unique() > 1).filter("differ")
    if len(clashes):
        clash = clashes.sort("_all", *owners).row(0, named=True)
        first, second = (paths[index] for index in sorted(clash["_part"])[:2])
        whose = ", ".join(f"{owner} {clash[owner]}" for owner in owners)
        raise InputError(
            f"{first} and {second} hold different rows for {whose or 'the same thing'}. If they are different "
            "methods, name them apart with --method; if they are shards, join them with `segassess gather`."
        )
