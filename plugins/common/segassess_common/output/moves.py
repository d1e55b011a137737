"""Exchanges old files for new ones, in a way that can be undone after an error or a kill.

Every old file is set aside before the first new one arrives, so two runs' tables never stand together.
"""

import contextlib
import json
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from segassess_common.errors import InputError
from segassess_common.output.locks import HIDDEN_PREFIX, clear, locked, patiently
from segassess_common.output.records import checksum, stays_inside

EXCHANGE = f"{HIDDEN_PREFIX}exchange"
JOURNAL, OLD = "journal", "old"  # an exchange is unfinished for as long as its journal exists


class Change(NamedTuple):
    folder: Path
    outgoing: Sequence[str]
    staged: Path
    incoming: dict[str, str | None]  # each file's checksum


@contextlib.contextmanager
def exchanging(folder: Path) -> Iterator[None]:
    """Hold `folder` against other exchanges, having undone any that a killed run left unfinished."""
    with locked(folder / EXCHANGE, wait=True):
        _roll_back(folder)
        try:
            yield
        finally:
            _roll_back(folder)


def refuse_open_files(folder: Path, names: Sequence[str]) -> None:
    """Windows cannot move a file that a program has open, as Excel has a table."""
    for name in names if sys.platform == "win32" else ():
        _move(folder / name, folder / name)


def exchange(changes: Sequence[Change]) -> None:
    """Inside `exchanging` for each folder. The first one's files leave first and arrive last."""
    for folder, outgoing, _, incoming in changes:
        draft = folder / EXCHANGE / f"{JOURNAL}.draft"
        draft.write_text(json.dumps({"outgoing": outgoing, "incoming": incoming}))
        _move(draft, folder / EXCHANGE / JOURNAL)
        for name in outgoing:
            _move(folder / name, folder / EXCHANGE / OLD / name)
    for folder, _, staged, incoming in reversed(changes):
        for name in incoming:
            _move(staged / name, folder / name)
    for change in changes:
        patiently((change.folder / EXCHANGE / JOURNAL).unlink)
    for change in changes:
        _remove_empty_folders(change.folder, change.outgoing)


def _roll_back(folder: Path) -> None:
    journal = folder / EXCHANGE / JOURNAL
    if journal.exists():
        _undo(folder, **json.loads(journal.read_text()))
        patiently(journal.unlink)
    clear(folder / EXCHANGE)


def _undo(folder: Path, outgoing: list[str], incoming: dict[str, str]) -> None:
    in_place = {name for name in outgoing if not (folder / EXCHANGE / OLD / name).exists()}
    for name, expected in reversed(incoming.items()):
        if stays_inside(name) and name not in in_place and checksum(folder / name) == expected:
            patiently((folder / name).unlink)
    _remove_empty_folders(folder, list(filter(stays_inside, incoming)))
    for name in filter(stays_inside, reversed(outgoing)):
        if name not in in_place and not os.path.lexists(folder / name):
            _move(folder / EXCHANGE / OLD / name, folder / name)


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        patiently(lambda: source.replace(target))
    except PermissionError as error:
        if sys.platform != "win32":
            raise
        raise InputError(
            f"{source} is open in another program, or protected. Close it there, or choose another output folder."
        ) from error


def _remove_empty_folders(folder: Path, names: Sequence[str]) -> None:
    """Remove the subfolders that held only these files."""
    for parent in sorted({parent for name in names for parent in Path(name).parents[:-1]}, reverse=True):
        with contextlib.suppress(OSError):
            (folder / parent).rmdir()
