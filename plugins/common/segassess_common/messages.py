"""Hears what one call logs, on whichever threads and processes work for it, and nothing of other calls."""

import contextlib
import logging
from collections.abc import Iterator
from contextvars import ContextVar
from typing import NamedTuple

from segassess_common.errors import log


class _Listener(NamedTuple):
    records: list[logging.LogRecord]
    hold: bool


_listeners: ContextVar[tuple[_Listener, ...]] = ContextVar("listeners", default=())  # the innermost first


@contextlib.contextmanager
def listening(*, hold: bool = False) -> Iterator[list[logging.LogRecord]]:
    """The messages of the block. With `hold` they go no further: to no handler, and to no listener around this one."""
    listener = _Listener([], hold)
    token = _listeners.set((listener, *_listeners.get()))
    try:
        yield listener.records
    finally:
        _listeners.reset(token)


def portable(record: logging.LogRecord) -> logging.LogRecord:
    """As plain text, so that it can be pickled and given to `log.handle` in another process."""
    return logging.makeLogRecord(vars(record) | {"msg": record.getMessage(), "args": None, "exc_info": None})


def _hear(record: logging.LogRecord) -> bool:
    for listener in _listeners.get():
        listener.records.append(record)
        if listener.hold:
            return False
    return True


log.addFilter(_hear)  # a handler would stop Python from showing warnings by itself
