"""Hidden working folders that one process holds at a time. The system frees the lock of a killed one."""

import contextlib
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")

HIDDEN_PREFIX = ".segassess-"
LOCK = "lock"
PAUSES = (0, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1)  # seconds


def patiently(action: Callable[[], Result], passing: tuple[type[OSError], ...] = ()) -> Result:
    """Try again after errors that may pass. Windows denies access while a file is scanned, synced or being deleted."""
    if sys.platform == "win32":
        passing += (PermissionError,)
    for pause in PAUSES:
        with contextlib.suppress(*passing):
            return action()
        time.sleep(pause)
    return action()


@contextlib.contextmanager
def locked(folder: Path, *, wait: bool = False) -> Iterator[bool]:
    """Whether this process now holds `folder`. Afterwards the folder is removed, if the holder left it empty."""
    import filelock

    lock = filelock.FileLock(folder / LOCK)

    def acquire() -> None:
        folder.mkdir(exist_ok=True)
        with contextlib.suppress(filelock.Timeout):
            lock.acquire(blocking=wait)

    folder.parent.mkdir(parents=True, exist_ok=True)
    patiently(acquire, (FileNotFoundError, FileExistsError))  # the last holder may just have removed the folder
    if not lock.is_locked:
        yield False
        return
    try:
        yield True
    finally:
        with contextlib.suppress(OSError):  # Windows deletes the file on release
            (folder / LOCK).unlink()
        lock.release()
        with contextlib.suppress(OSError):
            folder.rmdir()


def clear(folder: Path) -> None:
    """Remove all that a locked folder contains."""
    for path in patiently(lambda: list(folder.iterdir())):  # the last holder may still be trying to remove it
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        elif path.name != LOCK:
            patiently(path.unlink)
