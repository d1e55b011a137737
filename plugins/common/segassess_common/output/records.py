"""``<stage>.json``. Its checksums tell our own files from those that a user made or changed."""

import json
from pathlib import Path, PurePath
from typing import Any

Record = dict[str, Any]
BLOCK_BYTES = 1 << 20


def checksum(path: Path) -> str | None:
    """The size and CRC-32 of a regular file. Unlike its date, they survive a copy of the folder."""
    from zlib_ng import zlib_ng  # not at the top, which `--help` would wait for

    if path.is_symlink() or not path.is_file():
        return None
    crc = 0
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES):
            crc = zlib_ng.crc32(block, crc)
        return f"{file.tell()}-{crc:08x}"


def record_name(stage: str) -> str:
    return f"{stage}.json"


def write_record(path: Path, record: Record, checksums: dict[str, str]) -> None:
    """Write `record` with the list of its files, and a checksum of its own."""
    record = json.loads(json.dumps(record | {"files": list(checksums), "checksums": checksums}, default=str))
    record["checksums"][path.name] = _own_checksum(record)
    path.write_text(json.dumps(record, indent=2) + "\n", newline="\n")


def read_records(folder: Path) -> dict[str, Record]:
    """The records in `folder` that are as a stage wrote them, by stage."""
    records = {}
    for path in sorted(folder.glob("*.json")):
        try:
            record = json.loads(path.read_bytes()) if path.is_file() and not path.is_symlink() else {}
            unchanged = record["checksums"].pop(path.name) == _own_checksum(record)
            if unchanged and all(map(stays_inside, record["checksums"])):
                records[path.stem] = record
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            continue  # somebody else's file
    return records


def listed_files(folder: Path) -> list[Path]:
    """The files that the records in `folder` say a stage wrote, whatever has happened to either since."""
    found = []
    for path in folder.glob("*.json"):
        try:
            if path.stem.isalpha() and path.is_file() and _starts_like_a_record(path):
                found += [folder / name for name in json.loads(path.read_bytes())["files"]]
        except (OSError, ValueError, LookupError, TypeError):
            continue  # somebody else's file
    return found


def _starts_like_a_record(path: Path) -> bool:
    """Other JSON, such as COCO's annotations, may be too large to read on a guess."""
    with path.open("rb") as file:
        return file.read(64).lstrip(b"{ \t\r\n").startswith(b'"stage"')


def stays_inside(name: str) -> bool:
    """Whether a name that was read from a file stays within the folder."""
    return not PurePath(name).anchor and ".." not in PurePath(name).parts


def _own_checksum(record: Record) -> str:
    from zlib_ng import zlib_ng

    return f"{zlib_ng.crc32(json.dumps(record).encode()):08x}"
