"""Keeps what is made window by window until it can be written in order."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from segassess_common.images.writing import SCRATCH_IN_MEMORY

Place = tuple[int, int]  # offset, length


class Spool:
    """Bytes in a scratch file. For one thread."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def add(self, data: bytes) -> Place:
        return self._file.seek(0, os.SEEK_END), self._file.write(data)

    def read(self, offset: int, length: int) -> bytes:
        self._file.seek(offset)
        return self._file.read(length)


@contextlib.contextmanager
def spool_in(folder: Path) -> Iterator[Spool]:
    with tempfile.SpooledTemporaryFile(SCRATCH_IN_MEMORY, dir=str(folder)) as file:
        yield Spool(file)
