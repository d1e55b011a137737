"""The parts to be joined. A part is one run of one stage, known by the record that it left."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from segassess_common.collection.regions import whole_series
from segassess_common.errors import InputError, raise_all
from segassess_common.options import ImageOptions, by_folder
from segassess_common.tables.files import SUFFIXES
from segassess_common.tables.format_1 import series_of
from segassess_common.tables.results import Record, ResultTables


class Part(NamedTuple):
    folder: Path
    record: Record
    as_one_class: bool = False  # its types are to be dropped

    @property
    def stage(self) -> str:
        return self.record["stage"]

    @property
    def options(self) -> dict[str, Any]:
        return self.record["options"]

    @property
    def methods(self) -> list[str]:
        return self.record["methods"]

    @property
    def shard(self) -> tuple[int, int]:
        """i and n of ``--shard i/n``."""
        share = ImageOptions(shard=self.options["shard"]).shard_slice()
        return share.start + 1, share.step

    @property
    def tables(self) -> dict[str, Path]:
        files = (self.folder / name for name in self.record["files"])
        return {file.stem: file for file in files if file.suffix in SUFFIXES}


def read_parts(folders: Sequence[Path]) -> list[Part]:
    """The runs that measured images, in an order that does not depend on that of the shards' folders."""
    raise_all(
        [f"{folder} is a file. Give the whole folder that a stage wrote." for folder in folders if folder.is_file()]
    )
    parts = []
    for folder in dict.fromkeys(folder.resolve() for folder in folders):
        records = ResultTables([folder]).records
        measured = [record for record in records if "shard" in record.get("options", {}) and "methods" in record]
        if not measured:
            raise InputError(
                f"{folder} holds no record of a stage that measures images, such as region.json. "
                "Give the --outDir of each shard, with all its files."
            )
        parts += [Part(folder, record) for record in measured]
    return sorted(parts, key=lambda part: (part.stage, part.shard))


def by_stage(parts: Iterable[Part]) -> dict[str, list[Part]]:
    stages: dict[str, list[Part]] = {}
    for part in parts:
        stages.setdefault(part.stage, []).append(part)
    return stages


def for_folder(text: str | None, folder: str) -> str | None:
    """What an option such as ``--maskType a=binary,labels`` says about one folder, if anything."""
    values = by_folder(text)
    value = values.get(folder) or values.get("")
    return None if value == "auto" else value


def skipped_images(parts: Iterable[Part]) -> dict[str, str]:
    """The reason, for each image that any part skipped."""
    return dict(sorted(entry for part in parts for entry in part.record["skipped"].items()))


def is_skipped(image: str, record: Record, skipped: Mapping[str, str]) -> bool:
    """A file that could not be opened is skipped under its own name, with all its time points and regions."""
    series, region = series_of(image, record), record.get("regions", {}).get(image)
    wholes = (region["image"], whole_series(series or "")) if region else ()
    return any(name in skipped for name in (image, series, *wholes))
