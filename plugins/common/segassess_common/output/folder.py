"""The output folder, as a stage sees it."""

import contextlib
import errno
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from segassess_common import __version__
from segassess_common.errors import InputError, log
from segassess_common.output.locks import HIDDEN_PREFIX, clear, locked
from segassess_common.output.moves import Change, exchange, exchanging, refuse_open_files
from segassess_common.output.plans import plan
from segassess_common.output.records import checksum, record_name, stays_inside, write_record
from segassess_common.tables.schema import FORMAT

if TYPE_CHECKING:
    import polars as pl

STAGING_PREFIX = f"{HIDDEN_PREFIX}staging-"
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
LONGEST_ON_WINDOWS = 247  # letters in a folder's path, unless long paths are switched on


class OutputFolder:
    """Collects a stage's files in a hidden folder, and moves them into place together."""

    def __init__(
        self,
        folder: Path,
        stage: str,
        staged: Path,
        table_format: str,
        inputs: Iterable[Path],
        stagings: contextlib.ExitStack,
    ) -> None:
        self.folder = folder
        self.record: dict[str, Any] = {}  # becomes <stage>.json
        self.stage = stage
        self._staged = staged
        self._table_format = table_format
        self._inputs = {Path(path).resolve() for path in inputs}
        self._stagings = stagings  # closed once the files are published
        self._others: list[OutputFolder] = []
        self._removal = ""

    def path(self, name: str) -> Path:
        """Where to write the file that will be `name` (which may have folders) in the output."""
        path = self._staged / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def write_tables(self, tables: Mapping[str, "pl.DataFrame"], class_names: Mapping[int, str] | None = None) -> None:
        from segassess_common.tables.class_names import with_class_names
        from segassess_common.tables.files import write_table

        for name, table in with_class_names(tables, class_names or {}).items():
            write_table(table, self.path(f"{name}.{self._table_format}"))

    def full_record(self) -> dict[str, Any]:
        """As a later stage would read it."""
        return {"stage": self.stage, "version": __version__, "format": FORMAT, **self.record}

    def expect(self, names: Iterable[str]) -> None:
        """Refuse now, before the long work, if writing these would cost a user's file. Tables go by bare name."""
        files = [name if "." in name else f"{name}.{self._table_format}" for name in names if stays_inside(name)]
        if self._staged.with_name(self._staged.name.upper()).exists():  # as is usual on Windows and macOS
            _refuse_twins(self.folder, files)
        with exchanging(self.folder):
            planned = plan(self.folder, self.stage, [*files, record_name(self.stage)], self._inputs)
            refuse_open_files(self.folder, planned.outgoing)

    @contextlib.contextmanager
    def second_folder(self, folder: Path, writes: Iterable[str]) -> Iterator[Path]:
        """Where to write files for another folder. They appear together with this one's, or not at all."""
        with _explaining_errors(folder):
            staged = self._stagings.enter_context(_staging(folder, self.stage))
            second = OutputFolder(folder, self.stage, staged, self._table_format, self._inputs, self._stagings)
            second.expect(writes)
        with _explaining_errors(folder, only_full_disk=True):
            yield staged
        self._others.append(second)

    def publish(self) -> None:
        with contextlib.ExitStack() as locks:
            changes = {}
            # All runs lock in one order, so that no two wait for each other.
            for output in sorted([self, *self._others], key=lambda output: output.folder.resolve()):
                with _explaining_errors(output.folder):
                    locks.enter_context(exchanging(output.folder))
                    changes[output] = output._change()
            exchange([changes[output] for output in (self, *self._others)])
        if self._removal:  # only now is it true, and it stays out of the record, whose warnings the next page shows
            log.warning("%s", self._removal)

    def _change(self) -> Change:
        names = [path.relative_to(self._staged).as_posix() for path in sorted(self._staged.rglob("*"))]
        files = {name: value for name in names if (value := checksum(self._staged / name))}
        planned = plan(self.folder, self.stage, [*files, record_name(self.stage)], self._inputs)
        for warning in planned.warnings:
            log.warning("%s", warning)
        self._removal = planned.removal
        own = self.full_record() | {"checksums": files}
        incoming: dict[str, str | None] = dict(files)
        for stage, record in {**planned.amended, self.stage: own}.items():  # its own record comes last
            path = self.path(record_name(stage))
            write_record(path, record, record.pop("checksums"))
            incoming[path.name] = checksum(path)
        return Change(self.folder, planned.outgoing, self._staged, incoming)


@contextlib.contextmanager
def output_folder(
    folder: str | os.PathLike,
    stage: str,
    table_format: str = "csv",
    inputs: Iterable[Path] = (),
    writes: Iterable[str] = (),
) -> Iterator[OutputFolder]:
    """Stage the files written in the block, and publish them only if it ends well.

    They replace what `stage` wrote there before, but none of `inputs`. `writes` is for `OutputFolder.expect`.
    """
    folder = Path(folder)
    with contextlib.ExitStack() as stack:
        with _explaining_errors(folder):
            staged = stack.enter_context(_staging(folder, stage))
            output = OutputFolder(folder, stage, staged, table_format, inputs, stack)
            output.expect(writes)
        with _explaining_errors(folder, only_full_disk=True):
            yield output
        with _explaining_errors(folder):
            output.publish()


@contextlib.contextmanager
def _staging(folder: Path, stage: str) -> Iterator[Path]:
    staging = folder / f"{STAGING_PREFIX}{stage}"
    with locked(staging) as ours:
        if not ours:
            raise InputError(
                f"Another `segassess {stage}` is writing to {folder}. Wait for it, or give each run its own folder."
            )
        try:
            clear(staging)
            _clear_after_killed_runs(folder, staging)
            (staging / "files").mkdir(exist_ok=True)
            yield staging / "files"
        finally:
            clear(staging)


def _refuse_twins(folder: Path, names: Iterable[str]) -> None:
    spellings: dict[str, str] = {}
    for name in names:
        if (twin := spellings.setdefault(name.casefold(), name)) != name:
            raise InputError(f"{twin} and {name} would be one file in {folder}, which ignores case. Rename one image.")


def _clear_after_killed_runs(folder: Path, own: Path) -> None:
    for staging in {*folder.glob(f"{STAGING_PREFIX}*/")} - {own}:
        # A run that is only starting has no files yet, and must not find its lock taken.
        if (staging / "files").exists() and not staging.is_symlink():
            with contextlib.suppress(OSError), locked(staging) as abandoned:
                if abandoned:
                    clear(staging)


@contextlib.contextmanager
def _explaining_errors(folder: Path, *, only_full_disk: bool = False) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        # polars keeps only the text of the system's error, and not always its type.
        if full := next((cause for cause in map(os.strerror, NO_ROOM) if cause in str(error)), None):
            raise InputError(
                f"Cannot write to {folder}: {full}. Free some space, or choose another output folder."
            ) from error
        if _is_too_long(error):
            raise InputError(
                f"Cannot write to {folder}: the paths in it would be too long for Windows. "
                "Choose an output folder with a shorter path, or switch on long paths in Windows."
            ) from error
        if only_full_disk or not isinstance(error, OSError):
            raise
        cause = "it is a file" if folder.is_file() else error.strerror
        raise InputError(f"Cannot write to {folder}: {cause}. Choose another output folder.") from error


def _is_too_long(error: Exception) -> bool:
    """Windows says only that it cannot find such a path."""
    if sys.platform != "win32" or not isinstance(error, FileNotFoundError):
        return False
    return any(
        len(str(Path(path).absolute())) > LONGEST_ON_WINDOWS for path in (error.filename, error.filename2) if path
    )
