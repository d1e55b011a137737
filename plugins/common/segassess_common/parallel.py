"""Ordered parallel maps: processes for many small jobs, threads for the windows of one image."""

import contextlib
import contextvars
import gc
import logging
import math
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from segassess_common.errors import log
from segassess_common.messages import listening, portable
from segassess_common.program import become_the_program, is_the_program
from segassess_common.progress import progress_log

Item = TypeVar("Item")
Result = TypeVar("Result")

BATCHES_PER_WORKER = 16
LARGEST_BATCH = 64
TRIED_PER_WORKER = 8
SECONDS_WORTH_SPAWNING = 4  # a fresh process takes a second or two to load the libraries
MOST_SPAWNED = 32  # each takes 200 MB, and Windows waits for 63 pipes at most
CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")


def worker_count(requested: int | None) -> int:
    """`requested`, or the cores that this process may use."""
    if requested:
        return requested
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _QUOTA or cores)


def _cpu_quota() -> int | None:
    """A container sees all the host's cores, however few it may keep busy."""
    try:
        quota, period = map(int, CPU_QUOTA.read_text().split())
    except (OSError, ValueError):  # no control group, or "max"
        return None
    return math.ceil(quota / period)


_QUOTA = _cpu_quota()
_working: list[int] = []  # threads


def map_threads(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """Like `map`, on threads that stay only a few items ahead, so that memory stays bounded."""
    if threads == 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads)
    running: deque[Future[Result]] = deque()
    try:
        for item in items:
            running.append(pool.submit(contextvars.copy_context().run, work, item))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def map_processes(
    work: Callable[[Item], Result], items: Sequence[Item], workers: int, *, may_spawn: bool = False
) -> Iterator[Result]:
    """Like `map`, on forked processes; on threads where forking is not safe.

    Workers inherit `work` and `items`, so only results are pickled. `work` must not use polars, whose
    threads do not survive a fork. With `may_spawn` it needs nothing else of this process, and fresh ones can do it.
    """
    if workers == 1 or len(items) <= 2 or not _can_fork():
        # In a user's program, a fresh process would run the script again, and lack the features that it declared.
        spawning = may_spawn and workers > 1 and is_the_program()
        yield from (_map_unforked if spawning else map_threads)(work, items, workers)
        return
    if len(items) > 2 * workers:  # doing one item before the fork loads the kernels once for all workers
        yield work(items[0])
        items = items[1:]
    batches = _batches(items, workers)
    with _workers(multiprocessing.get_context("fork"), min(workers, len(items)), _serve, work, batches) as pipes:
        yield from _results(pipes, len(batches))


def _map_unforked(work: Callable[[Item], Result], items: Sequence[Item], workers: int) -> Iterator[Result]:
    """Threads take turns at Python. If the first items show that the job is long, fresh processes do the rest."""
    warm, tried = workers, TRIED_PER_WORKER * workers
    yield from map_threads(work, items[:warm], workers)  # these load the kernels
    start = time.monotonic()
    yield from map_threads(work, items[warm:tried], workers)
    rest, pace = items[tried:], (time.monotonic() - start) / (tried - warm)
    batches = _batches(rest, workers)
    if pace * len(rest) <= SECONDS_WORTH_SPAWNING or not (job := _pickled(work, batches)):
        yield from map_threads(work, rest, workers)
        return
    with _workers(multiprocessing.get_context("spawn"), min(workers, MOST_SPAWNED), _serve_afresh) as pipes:
        for pipe in pipes:  # not as an argument, for which each would start only when the last is ready
            pipe.send_bytes(job)
        yield from _results(pipes, len(batches))


def _pickled(work: Callable[[Any], Any], batches: list[Sequence[Any]]) -> bytes | None:
    import cloudpickle

    try:
        return cloudpickle.dumps((work, batches, log.level))
    except (TypeError, pickle.PicklingError):  # it holds an open file or a lock
        return None


@contextlib.contextmanager
def at_work() -> Iterator[None]:
    """Keeps other threads from forking during the block."""
    _working.append(thread := threading.get_ident())
    try:
        yield
    finally:
        _working.remove(thread)


def _can_fork() -> bool:
    """Not beside our other threads: a lock that they hold, of Numba's or of an import, would never open in the fork."""
    alone = threading.current_thread() is threading.main_thread() and set(_working) <= {threading.get_ident()}
    return sys.platform == "linux" and alone and not multiprocessing.current_process().daemon


class _Reply(NamedTuple):
    batch: int
    results: list[Any]
    records: list[logging.LogRecord]
    error: BaseException | None


def _batches(items: Sequence[Item], workers: int) -> list[Sequence[Item]]:
    size = max(1, min(len(items) // (workers * BATCHES_PER_WORKER), LARGEST_BATCH))
    return [items[start : start + size] for start in range(0, len(items), size)]


@contextlib.contextmanager
def _workers(context: Any, count: int, serve: Callable[..., None], *arguments: Any) -> Iterator[list[Connection]]:
    """Each has its own pipe. The standard pools share one, and hang if a worker dies while writing to it."""
    processes, pipes = [], []
    try:
        for _ in range(count):
            ours, theirs = context.Pipe()
            process = context.Process(target=serve, args=(theirs, *arguments), daemon=True)
            process.start()
            theirs.close()
            processes.append(process)
            pipes.append(ours)
        yield pipes
    finally:
        for process in processes:
            process.kill()
        for process, pipe in zip(processes, pipes, strict=False):
            process.join()
            pipe.close()


def _results(pipes: list[Connection], batches: int) -> Iterator[Any]:
    for reply in _replies(pipes, batches):
        for record in reply.records:
            log.handle(record)
        yield from reply.results
        if reply.error:
            raise reply.error


def _replies(pipes: list[Connection], count: int) -> Iterator[_Reply]:
    """Give each idle worker the next batch, and yield the replies in the order of the batches."""
    waiting = iter(range(count))
    finished: dict[int, _Reply] = {}
    idle = pipes
    for batch in range(count):
        try:
            while batch not in finished:
                for pipe, number in zip(idle, waiting, strict=False):
                    pipe.send(number)
                ready = wait(pipes)
                idle = [pipe for pipe in pipes if pipe in ready]
                finished |= {reply.batch: reply for reply in (pipe.recv() for pipe in idle)}
        except (EOFError, OSError):
            raise ChildProcessError(
                "A worker process was killed, most likely for lack of memory. Try fewer --workers."
            ) from None
        yield finished.pop(batch)


def _serve_afresh(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    become_the_program()
    work, batches, level = pickle.loads(pipe.recv_bytes())
    log.setLevel(level)
    _serve(pipe, work, batches)


def _serve(pipe: Connection, work: Callable[[Any], Any], batches: list[Sequence[Any]]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    gc.freeze()  # searching inherited objects for cycles would copy their pages
    progress_log.disabled = True
    while True:
        batch, failure = pipe.recv(), None
        results: list[Any] = []
        try:
            with listening(hold=True) as records:
                results.extend(map(work, batches[batch]))
        except Exception as error:
            error.add_note(f"In a worker:\n{''.join(traceback.format_tb(error.__traceback__))}")
            failure = error
        reply = _Reply(batch, results, [*map(portable, records)], failure)
        try:
            pipe.send(reply)
        except Exception as error:  # it cannot be pickled
            pipe.send(reply._replace(results=[], error=RuntimeError(repr(failure or error))))


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
